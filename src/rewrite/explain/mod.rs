//! What the optimizer tells of its work: the steps that it made, and why it did not make others.

pub mod abbreviating;
pub mod held_back;
mod reasons;
pub mod sentence;
pub mod steps;
mod surroundings;
pub mod why;
mod witness;
pub mod working;
