//! Jump threading: if the edge by which control enters a block decides the branch at its end, that edge gets a copy of
//! the block that ends in a jump.
//!
//! In `if c { p = true } else { p = x < y }; if p { … }`, the first side need not test `p`. The edge can decide by the
//! value that it brings to a phi, or by the branches that lead to it.
//!
//! Invariant: all threads are found before any is made. A copy runs exactly when the original would have, so making
//! one leaves the others right. A loop's header is never copied, since that could give the loop a second way in.

use super::work::Work;
use crate::eval::substitute;
use crate::program::block::{BlockId, End, Statement};
use crate::program::facts::{Guards, decide};
use crate::program::function::Function;
use crate::program::graph::{Dominators, Graph};
use crate::program::ssa::{Definitions, Reach};

/// The most instructions of a block that is copied.
const LARGEST_COPY: usize = 6;

struct Thread {
    source: BlockId,
    block: BlockId,
    outcome: bool,
}

pub fn run(work: &mut Work) {
    let threads = find(&mut work.function);
    let before = work.changes;
    for Thread {
        source,
        block,
        outcome,
    } in threads
    {
        let End::Branch {
            condition,
            then,
            otherwise,
        } = work.function.blocks[block].end
        else {
            continue;
        };
        if !work.can_afford(work.function.cost_of_block(&work.function.blocks[block])) {
            continue;
        }
        let target = if outcome { then } else { otherwise };
        let copy = work.function.duplicate_for(block, &[source]);
        work.function.narrow_end(copy, End::Jump(target));
        work.step("thread", |function| {
            let [source, block, target] = [source, block, target].map(|own| function.label(own));
            let condition = function.show(condition);
            format!("Coming from {source}, {condition} is always {outcome}. So that path gets a copy of {block} that goes straight to {target}.")
        });
    }
    if work.changes != before {
        work.remove_unreachable();
        work.enter_ssa();
    }
}

fn find(function: &mut Function) -> Vec<Thread> {
    let graph = Graph::of(function);
    let guards = Guards::of(function, &graph, &Dominators::of(&graph));
    let definitions = Definitions::of(function);
    let mut threads = Vec::new();
    for &block in &graph.order {
        let own = &function.blocks[block];
        let End::Branch { condition, .. } = own.end else {
            continue;
        };
        if graph.predecessors[block].len() < 2
            || graph.starts_cycle(block)
            || function.cost_of_block(own) > LARGEST_COPY
        {
            continue;
        }
        // What the block computes itself has to be written out, down to its phis.
        let mut question = condition;
        for statement in own.statements.clone().iter().rev() {
            if let Statement::Assign { target, value } = *statement
                && function.arena.ty(target).lanes > 0
            {
                question = substitute(&mut function.arena, question, |id| {
                    (id == target).then_some(value)
                });
            }
        }
        question = definitions
            .expand(function, question, Reach::Conditions)
            .root;

        for &source in &graph.predecessors[block] {
            let phis = &function.blocks[block].phis;
            let brought = |id| Some(phis.iter().find(|phi| phi.target == id)?.inputs[&source]);
            let on_edge = substitute(&mut function.arena, question, brought);
            let known = guards.on_edge(function, source, block);
            if let Some(outcome) = decide(function, &definitions, &known, on_edge) {
                threads.push(Thread {
                    source,
                    block,
                    outcome,
                });
            }
        }
    }
    threads
}
