//! What can be told of an expression without running it.

mod constraints;
pub mod dependencies;
mod facts;
mod float;
pub mod hoist;
mod integer;
mod knowledge;
pub mod linear;
mod relations;
pub mod sharing;
#[cfg(test)]
mod tests;

pub use facts::Facts;
pub use integer::IntFacts;
pub use knowledge::Knowledge;
