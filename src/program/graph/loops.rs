//! Natural loops, and how they nest.
//!
//! A *back edge* leads from a block, the *latch*, to one that dominates it, the *header*. The header's loop is all
//! the blocks that can reach one of its latches without passing it. So `B1 → B2 → B1` is a loop if the only way in is
//! through `B1`. A cycle with two ways in has no back edge: it is *irreducible*, and no loop.
//!
//! Invariant: two loops are disjoint, or one is inside the other. Headers are taken from the last to the first, so
//! inner loops are found first, and the search for an outer one steps over each of them in one move.

use super::{Dominators, Graph};
use crate::program::block::{BlockId, End, PerBlock};
use crate::program::function::Function;
use std::ops::{Index, Range};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LoopId(usize);

#[derive(Clone, Debug)]
pub struct Loop {
    pub header: BlockId,
    pub latches: Vec<BlockId>,
    pub parent: Option<LoopId>,
    /// 1 for an outermost loop.
    pub depth: usize,
    /// 1 for a loop that has none inside it.
    pub height: usize,
    /// Its blocks that are in no inner loop, in reverse postorder.
    pub own_blocks: Vec<BlockId>,
    children: Vec<LoopId>,
    /// The numbers that it and the loops inside it get in a preorder walk.
    extent: Range<usize>,
}

#[derive(Clone, Debug)]
pub struct Loops {
    /// Inner loops come before those around them.
    loops: Vec<Loop>,
    innermost: PerBlock<Option<LoopId>>,
}

impl Index<LoopId> for Loops {
    type Output = Loop;

    fn index(&self, id: LoopId) -> &Loop {
        &self.loops[id.0]
    }
}

impl Loops {
    pub fn of(graph: &Graph, dominators: &Dominators) -> Loops {
        let mut found = Loops {
            loops: Vec::new(),
            innermost: graph.predecessors.table(None),
        };
        // For each loop, one that is around it or is itself: a union-find forest.
        let mut outer = Vec::new();
        for &header in graph.order.iter().rev() {
            let mut latches = graph.predecessors[header].to_vec();
            latches.retain(|&from| dominators.dominates(header, from));
            if !latches.is_empty() {
                found.add(graph, header, latches, &mut outer);
            }
        }
        for &block in &graph.order {
            if let Some(id) = found.innermost[block] {
                found.loops[id.0].own_blocks.push(block);
            }
        }
        found.number();
        found
    }

    /// Adds the loop of `header`, by a search against the edges from its latches.
    fn add(
        &mut self,
        graph: &Graph,
        header: BlockId,
        latches: Vec<BlockId>,
        outer: &mut Vec<LoopId>,
    ) {
        let id = LoopId(self.loops.len());
        outer.push(id);
        self.innermost[header] = Some(id);
        let mut children = Vec::new();
        let mut pending = latches.clone();
        while let Some(block) = pending.pop() {
            let Some(inner) = self.innermost[block] else {
                self.innermost[block] = Some(id);
                pending.extend(&graph.predecessors[block]);
                continue;
            };
            let child = outermost(outer, inner);
            if child != id {
                outer[child.0] = id;
                self.loops[child.0].parent = Some(id);
                children.push(child);
                pending.extend(&graph.predecessors[self[child].header]);
            }
        }

        let heights = children.iter().map(|&child| self[child].height);
        let sizes = children.iter().map(|&child| self[child].extent.len());
        self.loops.push(Loop {
            header,
            latches,
            parent: None,
            depth: 1,
            height: 1 + heights.max().unwrap_or(0),
            own_blocks: Vec::new(),
            extent: 0..1 + sizes.sum::<usize>(),
            children,
        });
    }

    /// Gives each loop its depth, and moves its extent to its place inside its parent's.
    fn number(&mut self) {
        let mut next_outermost = 0;
        for position in (0..self.loops.len()).rev() {
            let own = &mut self.loops[position];
            if own.parent.is_none() {
                own.extent = next_outermost..next_outermost + own.extent.len();
                next_outermost = own.extent.end;
            }
            let depth = own.depth;
            let mut next = own.extent.start + 1;
            for child in own.children.clone() {
                let child = &mut self.loops[child.0];
                child.depth = depth + 1;
                child.extent = next..next + child.extent.len();
                next = child.extent.end;
            }
        }
    }

    /// All loops in the order of the program, but each after those inside it.
    pub fn inner_first(&self) -> Vec<LoopId> {
        let mut ids: Vec<LoopId> = (0..self.loops.len()).rev().map(LoopId).collect();
        ids.sort_by_key(|&id| self[id].height);
        ids
    }

    /// The innermost loop that holds `block`. A block that is newer than this analysis is in none.
    pub fn around(&self, block: BlockId) -> Option<LoopId> {
        *self.innermost.0.get(block.0)?
    }

    /// The number of loops that hold `block`.
    pub fn depth(&self, block: BlockId) -> usize {
        self.around(block).map_or(0, |id| self[id].depth)
    }

    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        self.around(block)
            .is_some_and(|inner| self[id].extent.contains(&self[inner].extent.start))
    }

    /// All blocks of a loop, those of inner loops included, in reverse postorder.
    pub fn blocks(&self, id: LoopId, graph: &Graph) -> Vec<BlockId> {
        let mut blocks = Vec::new();
        let mut pending = vec![id];
        while let Some(next) = pending.pop() {
            blocks.extend(&self[next].own_blocks);
            pending.extend(&self[next].children);
        }
        blocks.sort_by_key(|&block| graph.rank(block));
        blocks
    }

    /// Whether an edge leads from `block` out of the loop.
    pub fn is_exiting(&self, id: LoopId, block: BlockId, function: &Function) -> bool {
        let successors = function.blocks[block].end.successors();
        successors.iter().any(|&next| !self.contains(id, next))
    }

    /// The blocks outside the loop that lead into it.
    pub fn entrances(&self, id: LoopId, graph: &Graph) -> Vec<BlockId> {
        let mut entrances = graph.predecessors[self[id].header].to_vec();
        entrances.retain(|&from| !self.contains(id, from));
        entrances
    }

    /// The *preheader*: the one way into the loop, if it leads nowhere else. It runs once for each run of the loop.
    pub fn preheader(&self, id: LoopId, graph: &Graph, function: &Function) -> Option<BlockId> {
        match self.entrances(id, graph)[..] {
            [only] if matches!(function.blocks[only].end, End::Jump(_)) => Some(only),
            _ => None,
        }
    }
}

/// The outermost loop that has been found around `id`. It halves the path, so that the next search is shorter.
fn outermost(outer: &mut [LoopId], mut id: LoopId) -> LoopId {
    while outer[id.0] != id {
        outer[id.0] = outer[outer[id.0].0];
        id = outer[id.0];
    }
    id
}
