//! The control-flow graph (CFG) of a function, and what follows from its shape: dominators and loops.
//!
//! Most analyses visit blocks in *reverse postorder*, the order in which a depth-first search leaves them, backwards.
//! In it each block comes after all its predecessors, but for those that reach it by going round a cycle.

mod dominators;
mod edit;
mod loops;

pub use dominators::{Dominators, Visit};
pub use loops::{LoopId, Loops};

use super::block::{BlockId, ENTRY, PerBlock};
use super::function::Function;
use crate::diagnostic::{Diagnostic, Result, Span};
use smallvec::SmallVec;

/// The edges between the blocks that control can reach.
#[derive(Clone, Debug)]
pub struct Graph {
    /// In reverse postorder.
    pub order: Vec<BlockId>,
    /// Each list is in reverse postorder too.
    pub predecessors: PerBlock<SmallVec<[BlockId; 2]>>,
    /// Each block's position in `order`.
    ranks: PerBlock<Option<usize>>,
}

impl Graph {
    pub fn of(function: &Function) -> Graph {
        let mut order = postorder(function);
        order.reverse();

        let mut predecessors = function.blocks.table(SmallVec::new());
        let mut ranks = function.blocks.table(None);
        for (rank, &block) in order.iter().enumerate() {
            ranks[block] = Some(rank);
            for successor in function.blocks[block].end.successors() {
                predecessors[successor].push(block);
            }
        }
        Graph {
            order,
            predecessors,
            ranks,
        }
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.ranks[block].is_some()
    }

    /// The position of a reachable block in reverse postorder.
    pub fn rank(&self, block: BlockId) -> usize {
        self.ranks[block].expect("only a reachable block has a rank")
    }

    /// Whether the edge leads back in the order. Each cycle has such an edge.
    pub fn is_retreating(&self, from: BlockId, to: BlockId) -> bool {
        self.rank(to) <= self.rank(from)
    }

    /// Whether a retreating edge leads to `block`.
    pub fn starts_cycle(&self, block: BlockId) -> bool {
        self.predecessors[block]
            .last()
            .is_some_and(|&from| self.is_retreating(from, block))
    }

    pub fn has_cycle(&self) -> bool {
        self.order.iter().any(|&block| self.starts_cycle(block))
    }
}

/// An error for a function whose graph is so tangled that the passes would take quadratic time and room.
pub fn check_is_tractable(function: &Function, span: Span) -> Result<()> {
    const MOST_FRONTIERS: usize = 2_000_000;
    let graph = Graph::of(function);
    if Dominators::of(&graph)
        .frontiers_within(&graph, MOST_FRONTIERS)
        .is_some()
    {
        return Ok(());
    }
    let message = format!(
        "the loops of `{}` nest so deeply that its dominance frontiers pass the limit of {MOST_FRONTIERS} blocks",
        function.name
    );
    Err(Diagnostic::new(span, message))
}

/// The reachable blocks, each after those that a depth-first search finds from it.
fn postorder(function: &Function) -> Vec<BlockId> {
    enum Task {
        Enter(BlockId),
        List(BlockId),
    }
    let mut order = Vec::new();
    let mut is_seen = function.blocks.table(false);
    let mut tasks = vec![Task::Enter(ENTRY)];
    while let Some(task) = tasks.pop() {
        match task {
            Task::List(block) => order.push(block),
            Task::Enter(block) if !is_seen[block] => {
                is_seen[block] = true;
                tasks.push(Task::List(block));
                // The later block is searched first, so that the reversed order follows the text.
                let mut successors = function.blocks[block].end.successors();
                successors.sort();
                tasks.extend(successors.into_iter().map(Task::Enter));
            }
            Task::Enter(_) => {}
        }
    }
    order
}

/// The graph with its dominators and its loops, which is what most passes need.
#[derive(Clone, Debug)]
pub struct Shape {
    pub graph: Graph,
    pub dominators: Dominators,
    pub loops: Loops,
}

impl Shape {
    pub fn of(function: &Function) -> Shape {
        let graph = Graph::of(function);
        let dominators = Dominators::of(&graph);
        let loops = Loops::of(&graph, &dominators);
        Shape {
            graph,
            dominators,
            loops,
        }
    }

    /// The edges that close a cycle whose first block does not dominate the rest.
    pub fn irreducible_edges(&self, function: &Function) -> Vec<[BlockId; 2]> {
        let mut edges = Vec::new();
        for &from in &self.graph.order {
            for to in function.blocks[from].end.successors() {
                if self.graph.is_retreating(from, to) && !self.dominators.dominates(to, from) {
                    edges.push([from, to]);
                }
            }
        }
        edges
    }
}
