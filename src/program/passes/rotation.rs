//! Loop rotation: `while c { S }` becomes `if c { do { S } while c }`.
//!
//! The way in gets a copy of the header, which is the *guard*, and the old header is left as the test at the bottom.
//! An iteration then takes one branch where it took a branch and a jump. And behind the guard the body is sure to run,
//! so `licm` may hoist a load from it.
//!
//! Invariant: a rotated loop is left from its latch, so it is not rotated again.

use super::work::Work;
use crate::program::block::BlockId;
use crate::program::function::Function;
use crate::program::graph::{LoopId, Shape};
use rustc_hash::FxHashSet;

/// The most instructions of a header that is copied.
const LARGEST_HEADER: usize = 8;

pub fn run(work: &mut Work) {
    let shape = Shape::of(&work.function);
    // The blocks that have gained a predecessor, which `shape` does not know of.
    let mut disturbed = FxHashSet::<BlockId>::default();
    for id in Work::loops(&shape) {
        let header = shape.loops[id].header;
        if disturbed.contains(&header) || !is_worth_rotating(&work.function, &shape, id) {
            continue;
        }
        let cost = work.function.cost_of_block(&work.function.blocks[header]);
        if cost > LARGEST_HEADER || !work.can_afford(cost) {
            continue;
        }
        let guard = work
            .function
            .duplicate_for(header, &shape.loops.entrances(id, &shape.graph));
        disturbed.extend(work.function.blocks[header].end.successors());
        work.step("rotate", |function| {
            let [guard, header] = [guard, header].map(|own| function.label(own));
            format!("The loop's first test is made in a copy, {guard}. That leaves {header} as a test at the bottom, which can jump straight back to the body.")
        });
    }
    if !disturbed.is_empty() {
        work.enter_ssa();
    }
}

fn is_worth_rotating(function: &Function, shape: &Shape, id: LoopId) -> bool {
    let own = &shape.loops[id];
    let is_exiting = |&block: &BlockId| shape.loops.is_exiting(id, block, function);
    let successors = function.blocks[own.header].end.successors();
    // The body's first block becomes the header, so it must not be that of an inner loop.
    let starts_plainly = |&next: &BlockId| {
        shape.loops.contains(id, next) && shape.graph.predecessors[next].len() == 1
    };
    is_exiting(&own.header)
        && !own.latches.iter().any(is_exiting)
        && successors.iter().any(starts_plainly)
}
