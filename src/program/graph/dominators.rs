//! Dominators, by the iterative algorithm of Cooper, Harvey and Kennedy, and dominance frontiers.
//!
//! A block *dominates* another if every path from the entry to the other goes through it. The nearest one but the
//! block itself is its *immediate dominator*, and those links make a tree. A block's immediate dominator is the
//! nearest common ancestor of its predecessors, so the algorithm guesses a tree and corrects it until that holds
//! everywhere. In the diamond `A → B, C → D`, the predecessors of `D` meet in `A`.
//!
//! Invariant: a block's parent comes before it in reverse postorder, so two blocks find their common ancestor by
//! letting the later one climb.

use super::Graph;
use crate::program::block::{BlockId, ENTRY, PerBlock};
use std::ops::Range;

#[derive(Clone, Debug)]
pub struct Dominators {
    /// `None` at the entry, and for a block that is unreachable.
    pub parents: PerBlock<Option<BlockId>>,
    /// In reverse postorder.
    pub children: PerBlock<Vec<BlockId>>,
    /// A depth-first walk of the tree.
    pub tour: Vec<Visit>,
    /// The part of the tour that is spent in each block's subtree.
    extents: PerBlock<Range<usize>>,
}

/// Between entering a block and leaving it, a walk is in the blocks that it dominates.
#[derive(Clone, Copy, Debug)]
pub enum Visit {
    Enter(BlockId),
    Leave(BlockId),
}

impl Dominators {
    pub fn of(graph: &Graph) -> Dominators {
        let parents = immediate_dominators(graph);
        let mut children = parents.table(Vec::new());
        for &block in &graph.order {
            if let Some(parent) = parents[block] {
                children[parent].push(block);
            }
        }

        let mut tour = Vec::new();
        let mut extents = parents.table(0..0);
        let mut pending = vec![Visit::Enter(ENTRY)];
        while let Some(visit) = pending.pop() {
            match visit {
                Visit::Enter(block) => {
                    extents[block].start = tour.len();
                    pending.push(Visit::Leave(block));
                    pending.extend(
                        children[block]
                            .iter()
                            .rev()
                            .map(|&child| Visit::Enter(child)),
                    );
                }
                Visit::Leave(block) => extents[block].end = tour.len(),
            }
            tour.push(visit);
        }
        Dominators {
            parents,
            children,
            tour,
            extents,
        }
    }

    /// Whether `upper` dominates the reachable block `lower`. A block dominates itself.
    pub fn dominates(&self, upper: BlockId, lower: BlockId) -> bool {
        self.extents[upper].contains(&self.extents[lower].start)
    }

    /// The nearest block that dominates both.
    pub fn common(&self, mut one: BlockId, other: BlockId) -> BlockId {
        while !self.dominates(one, other) {
            one = self.parents[one].unwrap_or(ENTRY);
        }
        one
    }

    /// Each block's *dominance frontier*: the joins where its dominance ends, because another path comes in.
    ///
    /// A join is in the frontier of each block from one of its predecessors up to, and not including, its own
    /// immediate dominator.
    pub fn frontiers(&self, graph: &Graph) -> PerBlock<Vec<BlockId>> {
        self.frontiers_within(graph, usize::MAX)
            .expect("there is no limit")
    }

    /// The same, unless they have more than `most` members in all. In a deep nest of loops that grows as the square.
    pub fn frontiers_within(&self, graph: &Graph, most: usize) -> Option<PerBlock<Vec<BlockId>>> {
        let mut frontiers = self.parents.table(Vec::new());
        let mut room = most;
        for &join in &graph.order {
            for &predecessor in &graph.predecessors[join] {
                let mut runner = Some(predecessor);
                while let Some(block) = runner
                    && runner != self.parents[join]
                    && frontiers[block].last() != Some(&join)
                {
                    room = room.checked_sub(1)?;
                    frontiers[block].push(join);
                    runner = self.parents[block];
                }
            }
        }
        Some(frontiers)
    }
}

fn immediate_dominators(graph: &Graph) -> PerBlock<Option<BlockId>> {
    let mut parents: PerBlock<Option<BlockId>> = graph.predecessors.table(None);
    let mut has_changed = true;
    while has_changed {
        has_changed = false;
        for &block in &graph.order[1..] {
            let mut ancestor = None;
            // From the last predecessor on, the ancestor only climbs, however many of them there are.
            for &predecessor in graph.predecessors[block].iter().rev() {
                let is_in_tree = predecessor == ENTRY || parents[predecessor].is_some();
                if is_in_tree {
                    let so_far = ancestor.unwrap_or(predecessor);
                    ancestor = Some(common_ancestor(graph, &parents, so_far, predecessor));
                }
            }
            has_changed |= parents[block] != ancestor;
            parents[block] = ancestor;
        }
    }
    parents
}

fn common_ancestor(
    graph: &Graph,
    parents: &PerBlock<Option<BlockId>>,
    mut one: BlockId,
    mut other: BlockId,
) -> BlockId {
    while one != other {
        if graph.rank(one) > graph.rank(other) {
            one = parents[one].unwrap_or(ENTRY);
        } else {
            other = parents[other].unwrap_or(ENTRY);
        }
    }
    one
}
