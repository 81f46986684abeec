//! Finds the rules that fire at a node, through three filters, each dearer and more exact than the one before.
//!
//! The `index` lists the rules whose root fits the node. `features` rules out most of those with one comparison of
//! bit masks. The `matcher` runs on what is left.

mod assumptions;
mod conditions;
mod features;
mod index;
mod logic;
mod matcher;
mod miss;
mod nir;

pub use features::Features;
pub use index::{Candidate, Candidates, Entry, Index, Shape, SharedPatterns};
pub use matcher::{Bindings, Matcher, Mode};
pub use miss::{Miss, Nearness};
