//! Path conditions: what the branches above a block say about it.
//!
//! If the only way into a block is one side of `if x < 10`, then `x < 10` holds in every block that it dominates. In
//! SSA form nothing can assign that `x` again, so the fact needs no killing.

use crate::analysis::Knowledge;
use crate::ir::{Arena, Id, Op};
use crate::program::block::{BlockId, End, PerBlock};
use crate::program::function::{Function, copy_with_names};
use crate::program::graph::{Dominators, Graph};
use crate::program::ssa::{Definitions, Reach};

/// Only this many branches above a place are consulted, which keeps the cost of a question constant.
const MOST_GUARDS: usize = 8;

/// A branch, and the side of it that was taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guard {
    pub condition: Id,
    pub holds: bool,
    /// The block that ends in the branch.
    pub block: BlockId,
}

impl Guard {
    /// What is known on the edge `from → to`.
    pub fn of_edge(function: &Function, from: BlockId, to: BlockId) -> Option<Guard> {
        match function.blocks[from].end {
            End::Branch {
                condition,
                then,
                otherwise,
            } if then != otherwise => Some(Guard {
                condition,
                holds: to == then,
                block: from,
            }),
            _ => None,
        }
    }

    /// A condition that is true, with the definitions of its variables put in.
    pub fn fact(self, function: &mut Function, definitions: &Definitions, reach: Reach) -> Id {
        let condition = definitions.expand(function, self.condition, reach).root;
        if self.holds {
            condition
        } else {
            function.arena.apply(Op::Not, &[condition])
        }
    }

    /// "x < 10 is true here, by the branch in B0".
    pub fn describe(self, function: &Function) -> String {
        format!(
            "{} is {} here, by the branch in {}",
            function.show(self.condition),
            self.holds,
            function.label(self.block)
        )
    }
}

/// For each block, the nearest guard above it.
pub struct Guards(PerBlock<Option<Guard>>);

impl Guards {
    pub fn of(function: &Function, graph: &Graph, dominators: &Dominators) -> Guards {
        let mut nearest = function.blocks.table(None);
        for &block in &graph.order {
            let own = match graph.predecessors[block][..] {
                [only] => Guard::of_edge(function, only, block),
                _ => None,
            };
            nearest[block] = own.or_else(|| nearest[dominators.parents[block]?]);
        }
        Guards(nearest)
    }

    /// The guards that hold in `block`, the nearest first.
    pub fn at(&self, block: BlockId) -> Vec<Guard> {
        std::iter::successors(self.0[block], |guard| self.0[guard.block])
            .take(MOST_GUARDS)
            .collect()
    }

    /// The guards that hold on the edge `from → to`.
    pub fn on_edge(&self, function: &Function, from: BlockId, to: BlockId) -> Vec<Guard> {
        Guard::of_edge(function, from, to)
            .into_iter()
            .chain(self.at(from))
            .collect()
    }
}

/// The truth of `condition` under `guards`, if the analyses of the expression optimizer can tell.
pub fn decide(
    function: &mut Function,
    definitions: &Definitions,
    guards: &[Guard],
    condition: Id,
) -> Option<bool> {
    for reach in [Reach::Conditions, Reach::Values] {
        let question = definitions.expand(function, condition, reach).root;
        let mut arena = Arena::default();
        let question = copy_with_names(&function.arena, question, &mut arena);
        let mut givens = Vec::new();
        for guard in guards {
            let fact = guard.fact(function, definitions, reach);
            givens.push(copy_with_names(&function.arena, fact, &mut arena));
        }
        let mut knowledge = Knowledge::default();
        knowledge.assume_all(&arena, &givens);
        if let Some((truth, _)) = knowledge.decide(&arena, question) {
            return Some(truth);
        }
    }
    None
}
