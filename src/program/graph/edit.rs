//! Changes to the graph. Each keeps this invariant: a phi has one input for each predecessor of its block.

use super::Graph;
use crate::program::block::{BlockId, End, Phi};
use crate::program::function::Function;
use std::collections::BTreeMap;

impl Function {
    /// Makes the edge `from → old` lead to `new`. The phis of both are the caller's to mend.
    pub fn redirect(&mut self, from: BlockId, old: BlockId, new: BlockId) {
        for target in self.blocks[from].end.targets_mut() {
            if *target == old {
                *target = new;
            }
        }
    }

    /// Tells the phis of `block` that control comes from `new` where it came from `old`.
    pub fn rename_predecessor(&mut self, block: BlockId, old: BlockId, new: BlockId) {
        for phi in &mut self.blocks[block].phis {
            if let Some(input) = phi.inputs.remove(&old) {
                phi.inputs.insert(new, input);
            }
        }
    }

    /// Tells the phis of `block` that control also comes from `new`, with the values that it brings from `like`.
    pub fn add_predecessor_like(&mut self, block: BlockId, like: BlockId, new: BlockId) {
        for phi in &mut self.blocks[block].phis {
            phi.inputs.insert(new, phi.inputs[&like]);
        }
    }

    /// Gives `block` a terminator that leads to no block which the old one did not.
    pub fn narrow_end(&mut self, block: BlockId, end: End) {
        let kept = end.successors();
        let old = std::mem::replace(&mut self.blocks[block].end, end);
        for successor in old.successors() {
            if !kept.contains(&successor) {
                for phi in &mut self.blocks[successor].phis {
                    phi.inputs.remove(&block);
                }
            }
        }
    }

    /// Takes out a block that control no longer reaches.
    pub fn remove_block(&mut self, block: BlockId) {
        self.narrow_end(block, End::Removed);
        self.blocks[block].phis = Vec::new();
        self.blocks[block].statements = Vec::new();
    }

    /// The blocks that are still there and that control cannot reach.
    pub fn unreachable_blocks(&self) -> Vec<BlockId> {
        let graph = Graph::of(self);
        let mut blocks = self.block_ids();
        blocks.retain(|&block| !graph.is_reachable(block));
        blocks
    }

    /// A copy without the blocks that control cannot reach.
    pub fn reachable_part(&self) -> Function {
        let mut copy = self.clone();
        for block in self.unreachable_blocks() {
            copy.remove_block(block);
        }
        copy
    }

    /// Puts a new block on the edges from `sources` to `block`. It has phis only where those edges disagree.
    pub fn insert_before(&mut self, block: BlockId, sources: &[BlockId]) -> BlockId {
        let new = self.add_block(End::Jump(block));
        for &source in sources {
            self.redirect(source, block, new);
        }
        for position in 0..self.blocks[block].phis.len() {
            let Phi { target, inputs } = self.take_inputs(block, position, sources);
            let mut value = inputs[&sources[0]];
            if inputs.values().any(|&input| input != value) {
                value = self.new_version(target);
                self.blocks[new].phis.push(Phi {
                    target: value,
                    inputs,
                });
            }
            self.blocks[block].phis[position].inputs.insert(new, value);
        }
        new
    }

    /// Gives the edges from `sources` a copy of `block` of their own: *tail duplication*.
    ///
    /// The copy assigns the same variables as the original, so the function is no longer in SSA form.
    pub fn duplicate_for(&mut self, block: BlockId, sources: &[BlockId]) -> BlockId {
        let copy = self.add_block(self.blocks[block].end.clone());
        self.blocks[copy].statements = self.blocks[block].statements.clone();
        for position in 0..self.blocks[block].phis.len() {
            let phi = self.take_inputs(block, position, sources);
            self.blocks[copy].phis.push(phi);
        }
        for &source in sources {
            self.redirect(source, block, copy);
        }
        for successor in self.blocks[copy].end.successors() {
            self.add_predecessor_like(successor, block, copy);
        }
        copy
    }

    /// Takes the inputs of `sources` out of a phi, and returns them as a phi with the same target.
    fn take_inputs(&mut self, block: BlockId, position: usize, sources: &[BlockId]) -> Phi {
        let phi = &mut self.blocks[block].phis[position];
        let mut inputs = BTreeMap::new();
        for source in sources {
            inputs.extend(phi.inputs.remove_entry(source));
        }
        Phi {
            target: phi.target,
            inputs,
        }
    }

    /// Moves the statements of `block` from `position` on, with its terminator, to a new block that it jumps to.
    pub fn split_block(&mut self, block: BlockId, position: usize) -> BlockId {
        let rest = self.add_block(self.blocks[block].end.clone());
        self.blocks[rest].statements = self.blocks[block].statements.split_off(position);
        self.blocks[block].end = End::Jump(rest);
        for successor in self.blocks[rest].end.successors() {
            self.rename_predecessor(successor, block, rest);
        }
        rest
    }
}
