//! Block layout: the order that lets the most jumps be left out, because control falls through.
//!
//! A branch in Bril names both its targets, so only a jump can be saved, and only one jump into each block. Blocks are
//! linked into chains greedily, the jumps of the deepest loops first. So a loop's test is placed after its body, and
//! the jump that is paid for is the one into the loop, once, and not the one back to the test, each time.
//!
//! Invariant: a chain never closes into a cycle, and the entry is the head of the first.

use crate::program::block::{BlockId, End};
use crate::program::function::Function;
use crate::program::graph::Shape;
use std::cmp::Reverse;

pub fn layout(function: &Function, shape: &Shape) -> Vec<BlockId> {
    let mut jumps = Vec::new();
    for &from in &shape.graph.order {
        if let End::Jump(to) = function.blocks[from].end {
            jumps.push((from, to));
        }
    }
    // Among equals, a jump that the source did not need comes first, and then one from later in the text.
    jumps.sort_by_key(|&(from, _)| {
        Reverse((
            shape.loops.depth(from),
            function.blocks[from].falls_through,
            from,
        ))
    });

    let mut next = function.blocks.table(None);
    let mut is_head = function.blocks.table(true);
    // For the two ends of a chain, the other end.
    let mut other_end = function.blocks.table(None);
    for (from, to) in jumps {
        let head = other_end[from].unwrap_or(from);
        if !is_head[to] || head == to {
            continue;
        }
        let tail = other_end[to].unwrap_or(to);
        next[from] = Some(to);
        is_head[to] = false;
        other_end[head] = Some(tail);
        other_end[tail] = Some(head);
    }

    let mut heads = shape.graph.order.clone();
    heads.retain(|&block| is_head[block]);
    // The last block can return without an instruction.
    let returns = |head: &BlockId| {
        function.blocks[other_end[*head].unwrap_or(*head)].end == End::Return(None)
    };
    if let Some(position) = heads
        .iter()
        .rposition(returns)
        .filter(|&position| position > 0)
    {
        heads[position..].rotate_left(1);
    }
    heads
        .into_iter()
        .flat_map(|head| std::iter::successors(Some(head), |&block| next[block]))
        .collect()
}
