//! Normal forms for arithmetic, which the analyses and the optimizer share.
//!
//! Nothing here knows a fact about a value, and nothing here decides whether a rewrite pays. The prover does not use
//! this folder: it has algebra of its own, so that a mistake here cannot also hide itself.

pub mod chain;
pub mod digit;
pub mod linear;
