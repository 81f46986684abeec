//! Puts claims, rules and the steps of a trace to the prover.

mod deadline;
mod generalizing;
mod guards;
mod prover;
mod rules;
mod steps;
mod tuple_lints;
pub(super) mod written;

pub use generalizing::General;
pub use guards::Guarded;
pub(super) use guards::Request;
pub use prover::{Proof, Prover, rule_typings};
pub use rules::Subject;
pub(super) use steps::failing_inputs;
pub use tuple_lints::tuple_lints;
