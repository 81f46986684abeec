//! Liveness of one variable at a time, by *path exploration*.
//!
//! A variable is *live* where some path leads on to a read of it with no assignment on the way. So start at each
//! read, and walk against the edges until an assignment stops the walk. After `B0: x = 1`, `B1: …`, `B2: print x`,
//! the walk from `B2` marks `B2` and `B1`.
//!
//! Invariant: a phi reads its input at the end of the predecessor, and assigns at the start of its own block.

use crate::program::block::{BlockId, PerBlock, Statement, Var};
use crate::program::function::Function;
use crate::program::graph::Graph;
use std::collections::BTreeMap;

/// Where one variable is assigned and read, among the reachable blocks.
#[derive(Clone, Debug, Default)]
pub struct Occurrences {
    /// A block for each assignment, in reverse postorder. Being a parameter is one, in the entry.
    pub assigned_in: Vec<BlockId>,
    /// The blocks that read it before they assign it.
    pub exposed_in: Vec<BlockId>,
}

impl Occurrences {
    pub fn of_all(function: &Function, graph: &Graph) -> BTreeMap<Var, Occurrences> {
        let mut all = BTreeMap::<Var, Occurrences>::new();
        for &parameter in function.parameters.iter().chain(&function.unassigned) {
            all.entry(parameter)
                .or_default()
                .assigned_in
                .push(graph.order[0]);
        }
        for &block in &graph.order {
            for phi in &function.blocks[block].phis {
                all.entry(phi.target).or_default().assigned_in.push(block);
            }
            for site in function.sites(block) {
                for variable in function.reads(site) {
                    all.entry(variable).or_default().note_read(block);
                }
                if let Some(target) = function.statement(site).and_then(Statement::target) {
                    all.entry(target).or_default().assigned_in.push(block);
                }
            }
            for variable in function.phi_reads(block) {
                all.entry(variable).or_default().note_read(block);
            }
        }
        all
    }

    fn note_read(&mut self, block: BlockId) {
        if self.assigned_in.last() != Some(&block) && self.exposed_in.last() != Some(&block) {
            self.exposed_in.push(block);
        }
    }
}

/// Explores one variable after another. A mark is the number of the variable's turn, so none has to be cleared.
pub struct Liveness<'a> {
    graph: &'a Graph,
    turn: usize,
    assigns: PerBlock<usize>,
    is_live: PerBlock<usize>,
    /// The blocks that have the mark.
    live: Vec<BlockId>,
}

impl<'a> Liveness<'a> {
    pub fn new(graph: &'a Graph) -> Liveness<'a> {
        let marks = graph.predecessors.table(0);
        Liveness {
            graph,
            turn: 0,
            assigns: marks.clone(),
            is_live: marks,
            live: Vec::new(),
        }
    }

    /// Turns to another variable, and returns the blocks at whose start it is live.
    pub fn explore(&mut self, occurrences: &Occurrences) -> &[BlockId] {
        self.turn += 1;
        for &block in &occurrences.assigned_in {
            self.assigns[block] = self.turn;
        }
        for &block in &occurrences.exposed_in {
            self.is_live[block] = self.turn;
        }
        self.live.clone_from(&occurrences.exposed_in);
        let mut done = 0;
        while let Some(&block) = self.live.get(done) {
            done += 1;
            for &predecessor in &self.graph.predecessors[block] {
                if self.assigns[predecessor] != self.turn && self.is_live[predecessor] != self.turn
                {
                    self.is_live[predecessor] = self.turn;
                    self.live.push(predecessor);
                }
            }
        }
        &self.live
    }

    pub fn is_live_at_start(&self, block: BlockId) -> bool {
        self.is_live[block] == self.turn
    }
}

impl Function {
    /// The variables that the phis of its successors take from `block`.
    pub fn phi_reads(&self, block: BlockId) -> Vec<Var> {
        let mut variables = Vec::new();
        for successor in self.blocks[block].end.successors() {
            for phi in &self.blocks[successor].phis {
                let input = phi.inputs[&block];
                if self.is_variable(input) {
                    variables.push(input);
                }
            }
        }
        variables
    }
}
