//! Finds faults in how the rules of one pass work together. It works on the tuples, as NIR's matcher sees them.
//!
//! `overlap.rs` finds rules that an earlier one repeats or hides, with the test in `subsumption.rs`. `cycles.rs` finds
//! rules that undo each other, by running the pass on a model of a shader (`shader.rs` and `matcher.rs`).

mod cycles;
mod matcher;
mod overlap;
mod shader;
mod subsumption;

pub use cycles::cycles;
pub use overlap::{Earlier, Overlap, Preemption};
pub use subsumption::TakenConstant;

use super::inference::{Inference, infer};
use super::nir::{Opcode, Trait};
use super::notation::{Node, NodeIndex, Transform};
use crate::rule::Dialect;

/// The comparisons of nodes that one match may take. Each commutative opcode doubles the orders to try.
const WORK_LIMIT: u32 = 20_000;

/// A rule of a pass, with what inference knows of it.
pub struct Entry {
    name: String,
    transform: Transform,
    inference: Inference,
    /// The family of the opcode at the root of the search. Only rules of one family can match the same instruction.
    root_family: &'static str,
}

impl Entry {
    /// `None` for a rule of which pleat cannot tell what it matches.
    pub fn new(name: &str, transform: Transform, dialect: &Dialect) -> Option<Entry> {
        if transform.when.is_some() {
            return None;
        }
        let inference = infer(&transform, dialect).ok()?;
        Some(Entry {
            name: name.to_owned(),
            root_family: inference.facts[transform.search].opcode?.family,
            transform,
            inference,
        })
    }

    /// Whether some choice of sizes and lanes fits its search.
    fn can_match(&self) -> bool {
        !self.inference.sizings.is_empty() && !self.inference.by_lanes.is_empty()
    }

    fn node(&self, at: NodeIndex) -> &Node {
        &self.transform.nodes[at]
    }

    fn opcode(&self, at: NodeIndex) -> Option<&'static Opcode> {
        self.inference.facts[at].opcode
    }

    fn family(&self, at: NodeIndex) -> Option<&'static str> {
        Some(self.opcode(at)?.family)
    }

    fn commutes(&self, at: NodeIndex) -> bool {
        self.opcode(at)
            .is_some_and(|opcode| opcode.is(Trait::Commutes))
    }
}

/// The other order in which a commutative opcode may take its sources. Only the first two swap, also for `ffma`.
fn commuted(sources: &[usize]) -> Vec<usize> {
    let mut sources = sources.to_vec();
    sources.swap(0, 1);
    sources
}
