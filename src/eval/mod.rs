//! The evaluator: what each operation computes. Rules, analyses and proofs are all held to it.
//!
//! | File | Gives |
//! | --- | --- |
//! | `scalar` | The meaning of one operation, from `word`, `exact`, `float` and `complex`. |
//! | `hazard`, `promises`, `zero_signs` | What the user's assumptions say of an input. |
//! | `expression` | A whole expression at one input, with `lanes` and `recurrence`. |
//! | `batch` | An operation or an expression at many inputs at once. |
//! | `fold` | Constant folding. |
//! | `inputs`, `trials` | The inputs that searches and tests try. |

pub mod batch;
mod complex;
mod exact;
mod expression;
mod float;
mod fold;
mod hazard;
pub mod inputs;
mod lanes;
mod promises;
mod recurrence;
mod scalar;
#[cfg(test)]
mod tests;
mod trials;
pub mod word;
mod zero_signs;

pub use exact::exact;
pub use expression::{Environment, Evaluation, Stopped};
pub use fold::{fold, fold_all, folded, rebuild, substitute};
pub use hazard::Hazard;
pub use lanes::{Lanes, apply_node, lanes_to_node, literal_lanes};
pub use recurrence::{FLOAT_ITERATION_LIMIT, binomial, binomials, inverse};
pub use scalar::{apply, convert};
pub use trials::Trials;
