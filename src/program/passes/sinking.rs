//! Code sinking, the simplest elimination of *partially* dead code: a value that only one side of a branch needs is
//! computed on that side.
//!
//! In `t = a * b; if c { print t }`, the product moves inside the braces. A block is read from its end, so that what a
//! statement reads can follow it down.
//!
//! Invariant: a statement moves only to a block that has no other way in and is in the same loop, so it never runs
//! more often than it did.

use super::work::Work;
use crate::program::block::{BlockId, Statement, Var};
use crate::program::graph::Shape;
use crate::program::ssa::Definitions;
use rustc_hash::FxHashMap;

/// For each variable, the nearest block that dominates all the reads that have been noted.
struct Demand<'a> {
    shape: &'a Shape,
    blocks: FxHashMap<Var, BlockId>,
}

impl Demand<'_> {
    fn note(&mut self, variable: Var, block: BlockId) {
        let common = self.blocks.entry(variable).or_insert(block);
        *common = self.shape.dominators.common(*common, block);
    }
}

pub fn run(work: &mut Work) {
    let shape = Shape::of(&work.function);
    let definitions = Definitions::of(&work.function);
    let mut demand = Demand {
        shape: &shape,
        blocks: FxHashMap::default(),
    };
    // Reads in a variable's own block are noted later, when it is known where they end up.
    for &block in &shape.graph.order {
        for variable in work
            .function
            .sites(block)
            .flat_map(|site| work.function.reads(site))
        {
            if definitions.home(variable) != block {
                demand.note(variable, block);
            }
        }
        for variable in work.function.phi_reads(block) {
            demand.note(variable, block);
        }
    }
    for &block in shape.graph.order.iter().rev() {
        sink_from(work, block, &mut demand);
    }
}

fn sink_from(work: &mut Work, block: BlockId, demand: &mut Demand) {
    let shape = demand.shape;
    let mut sides = work.function.blocks[block].end.successors();
    if sides.len() < 2 {
        return;
    }
    sides.retain(|side| {
        shape.graph.predecessors[*side].len() == 1
            && shape.loops.around(*side) == shape.loops.around(block)
    });

    // A load may not pass anything that could change what it reads.
    let mut has_passed_write = false;
    for site in work.function.sites(block).rev() {
        let target = match work.function.statement(site) {
            Some(&Statement::Assign { target, value }) if !work.function.is_atom(value) => {
                Some(target)
            }
            Some(&Statement::Load { target, .. }) if !has_passed_write => Some(target),
            Some(Statement::Store { .. } | Statement::Call { .. } | Statement::Free(_)) => {
                has_passed_write = true;
                None
            }
            _ => None,
        };
        let needed_in = target.and_then(|target| demand.blocks.get(&target));
        let side = sides
            .iter()
            .copied()
            .find(|&side| needed_in.is_some_and(|&own| shape.dominators.dominates(side, own)));
        for variable in work.function.reads(site) {
            demand.note(variable, side.unwrap_or(block));
        }
        if let (Some(side), Some(target)) = (side, target) {
            let statement = work.function.replace(site, Statement::Gap);
            work.function.blocks[side].statements.insert(0, statement);
            work.step("sink", |function| {
                let [from, to] = [block, side].map(|own| function.label(own));
                format!("Only the paths through {to} read {}, so the other side of the branch in {from} need not compute it.", function.show(target))
            });
        }
    }
}
