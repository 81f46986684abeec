//! What can be told of an expression without running it.

mod constraints;
pub mod dependencies;
mod facts;
mod float;
pub mod hoist;
mod inequalities;
mod integer;
mod knowledge;
pub mod linear;
pub mod piecewise;
mod relations;
mod samples;
mod shapes;
pub mod sharing;
#[cfg(test)]
mod tests;
pub mod wiring;

pub use facts::Facts;
pub use inequalities::needs_each;
pub use knowledge::Knowledge;
