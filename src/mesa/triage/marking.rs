//! Marks to add to the instructions of a rule's search.

use crate::diagnostic::{excerpt, listed};
use crate::ir::{Assumption, Assumptions};
use crate::mesa::inference::{NodeFacts, infer};
use crate::mesa::nir::{Base, Mark, Port};
use crate::mesa::notation::{NodeIndex, Transform};
use crate::rule::Dialect;

#[derive(Clone, Copy, Debug)]
struct Placement {
    at: NodeIndex,
    mark: Mark,
}

/// Marks, each with its instruction, from the leaves to the root.
#[derive(Clone, Debug, Default)]
pub struct Marking(Vec<Placement>);

impl Marking {
    /// The marks that let a rule assume `needed` of every value: `~` at the root, or the others wherever there are floats.
    pub fn everywhere(transform: &Transform, dialect: &Dialect, needed: Assumptions) -> Marking {
        if needed.has(Assumption::RealMath) {
            let at = transform.search;
            let mark = Mark::Inexact;
            return Marking(vec![Placement { at, mark }]);
        }
        let Ok(inference) = infer(transform, dialect) else {
            return Marking::default();
        };

        let mut placements = Vec::new();
        for (at, node) in transform.search_nodes().iter().enumerate() {
            if !is_float_instruction(&inference.facts[at]) {
                continue;
            }
            for mark in Mark::ALL {
                if needed.has(mark.assumption()) && !node.has_mark(mark) {
                    placements.push(Placement { at, mark });
                }
            }
        }
        Marking(placements)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The marks of one instruction.
    pub fn only_at(&self, at: NodeIndex) -> Marking {
        let mut placements = self.0.clone();
        placements.retain(|placement| placement.at == at);
        Marking(placements)
    }

    /// All the marks but the one at this position among them.
    pub fn without(&self, position: usize) -> Marking {
        let mut placements = self.0.clone();
        placements.remove(position);
        Marking(placements)
    }

    pub fn applied_to(&self, transform: &Transform) -> Transform {
        let mut marked = transform.clone();
        for placement in &self.0 {
            marked.nodes[placement.at].add_mark(placement.mark);
        }
        marked
    }

    /// The name of each kind of mark that it has, once.
    pub fn names(&self) -> Vec<&'static str> {
        let is_placed = |mark: &Mark| self.0.iter().any(|placement| placement.mark == *mark);
        Mark::ALL
            .into_iter()
            .filter(is_placed)
            .map(Mark::name)
            .collect()
    }

    /// "the mark `nnan` on `('flt', a, c)`".
    pub fn describe(&self, transform: &Transform) -> String {
        let mut phrases = Vec::new();
        for on_one in self.0.chunk_by(|a, b| a.at == b.at) {
            let names: Vec<&str> = on_one
                .iter()
                .map(|placement| placement.mark.name())
                .collect();
            let instruction = excerpt(&transform.text(on_one[0].at));
            phrases.push(format!("`{}` on `{instruction}`", names.join(",")));
        }
        let noun = if self.count() == 1 { "mark" } else { "marks" };
        format!("the {noun} {}", listed(phrases, "and"))
    }
}

/// Whether the node computes with floats, or passes them on as `bcsel` may.
fn is_float_instruction(facts: &NodeFacts) -> bool {
    let Some(opcode) = facts.opcode else {
        return false;
    };
    let passes_floats = opcode.result.base.is_none() && facts.held_as == Some(Base::Float);
    passes_floats || opcode.ports().any(Port::is_float)
}
