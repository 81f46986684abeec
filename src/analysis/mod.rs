//! Static analysis: what can be told of an expression without running it.
//!
//! Most of this folder is an *abstract interpretation*, after Cousot and Cousot: the expression is evaluated on
//! descriptions of values, such as "in `0..=63`", in place of values. A good order to read it in:
//!
//! 1. `facts` is the lattice of descriptions. `interval`, `integer` and `float` are its abstract domains, each with
//!    the transfer functions that carry a description through an operation.
//! 2. `knowledge` runs the interpretation over the nodes, and adds what conditions and promises say.
//! 3. `samples` evaluates at a few inputs, to refute most questions before any reasoning.
//! 4. `piecewise`, `wiring` and `shapes` are exact analyses, each for one kind of expression.
//! 5. `sharing`, `hoist` and `dependencies` look only at an expression's structure.
//!
//! An answer that may rest on the user's promises comes with the `Assumptions` that it used. Where a function returns
//! `Option<Assumptions>`, `Some` means "yes, given these", and `None` means "not known", never "no".

pub mod dependencies;
mod facts;
mod float;
pub mod hoist;
mod integer;
mod interval;
mod knowledge;
pub mod piecewise;
mod samples;
mod shapes;
pub mod sharing;
#[cfg(test)]
mod tests;
pub mod wiring;

pub use facts::Facts;
pub use interval::Interval;
pub use knowledge::{Knowledge, needs_each};
