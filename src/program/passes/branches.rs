//! Cleans up the graph: folds branches, joins blocks that always run together, and skips blocks that only jump.
//!
//! Each change can open another. Once both sides of a branch lead to one block it is a jump, and then that block may
//! have a single predecessor, and can be joined to it. So `if c { } else { }; x = 1` ends as one block.

use super::work::Work;
use crate::ir::{Op, Table};
use crate::program::block::{BlockId, End, Statement};
use crate::program::function::Function;
use crate::program::graph::Graph;
use crate::program::ssa::{Definitions, count_reads};

/// Each sweep can undo one more level of nested empty branches.
const MOST_SWEEPS: usize = 32;

pub fn run(work: &mut Work) {
    for _ in 0..MOST_SWEEPS {
        let before = work.changes;
        let definitions = Definitions::of(&work.function);
        for block in work.function.block_ids() {
            fold_constant_branch(work, block);
            simplify_branch(work, &definitions, block);
        }
        work.remove_unreachable();
        join_blocks(work);
        skip_empty_blocks(work);
        if work.changes == before {
            break;
        }
    }
}

pub fn fold_constant_branch(work: &mut Work, block: BlockId) {
    if let End::Branch {
        condition,
        then,
        otherwise,
    } = work.function.blocks[block].end
        && let Some(value) = work.function.arena.value(condition)
    {
        let taken = if value.is_true() { then } else { otherwise };
        work.function.narrow_end(block, End::Jump(taken));
        work.step("constant-branch", |function| {
            format!(
                "The condition is always {}, so control always goes to {}.",
                value.is_true(),
                function.label(taken)
            )
        });
    }
}

fn simplify_branch(work: &mut Work, definitions: &Definitions, block: BlockId) {
    let function = &mut work.function;
    let End::Branch {
        condition,
        then,
        otherwise,
    } = function.blocks[block].end
    else {
        return;
    };
    if then == otherwise {
        function.blocks[block].end = End::Jump(then);
        return work.step("same-target", |function| {
            format!(
                "Both sides lead to {}, so the condition does not matter.",
                function.label(then)
            )
        });
    }
    let value = definitions.value(function, condition).unwrap_or(condition);
    if let Some([opposite]) = function.arena.as_op(value, Op::Not)
        && (value == condition || function.is_variable(opposite))
    {
        function.blocks[block].end = End::Branch {
            condition: opposite,
            then: otherwise,
            otherwise: then,
        };
        work.step("swap-targets", |function| {
            format!(
                "{} is the opposite of {}, so the targets can change places instead.",
                function.show(condition),
                function.show(opposite)
            )
        });
    }
}

fn join_blocks(work: &mut Work) {
    let graph = Graph::of(&work.function);
    for &block in &graph.order {
        while let End::Jump(next) = work.function.blocks[block].end
            && graph.predecessors[next].len() == 1
        {
            let function = &mut work.function;
            for phi in std::mem::take(&mut function.blocks[next].phis) {
                function.append(
                    block,
                    Statement::Assign {
                        target: phi.target,
                        value: phi.inputs[&block],
                    },
                );
            }
            let statements = std::mem::take(&mut function.blocks[next].statements);
            function.blocks[block].statements.extend(statements);
            function.blocks[block].end =
                std::mem::replace(&mut function.blocks[next].end, End::Removed);
            function.blocks[block].falls_through = function.blocks[next].falls_through;
            for successor in function.blocks[block].end.successors() {
                function.rename_predecessor(successor, next, block);
            }
            work.step("join", |function| {
                let [first, second] = [block, next].map(|own| function.label(own));
                format!("{first} always goes on to {second}, and nothing else does, so they are one block.")
            });
        }
    }
}

fn skip_empty_blocks(work: &mut Work) {
    let graph = Graph::of(&work.function);
    let mut readers = count_reads(&work.function);
    // From the last block on, so that each edge is moved once.
    for &block in graph.order[1..].iter().rev() {
        let End::Jump(target) = work.function.blocks[block].end else {
            continue;
        };
        let sources = &graph.predecessors[block];
        // A loop keeps its header, its one way in and its one latch, which the loop passes rely on.
        let shapes_loop =
            graph.starts_cycle(block) || (graph.starts_cycle(target) && sources.len() > 1);
        if shapes_loop || !only_passes_on(&work.function, block, target, &readers) {
            continue;
        }
        let mut remaining = sources.len();
        for &source in sources {
            if !skip(&mut work.function, source, block, target, &mut readers) {
                continue;
            }
            remaining -= 1;
            if remaining == 0 {
                work.function.remove_block(block);
            }
            work.step("skip", |function| {
                let [source, block, target] =
                    [source, block, target].map(|own| function.label(own));
                format!(
                    "{block} does nothing but go to {target}, so {source} can go there directly."
                )
            });
        }
    }
}

/// Whether `block` has no statements, and only the phis of `target` read its own.
fn only_passes_on(
    function: &Function,
    block: BlockId,
    target: BlockId,
    readers: &Table<usize>,
) -> bool {
    let own = &function.blocks[block];
    let later_phis = &function.blocks[target].phis;
    let is_only_passed_on = |variable| {
        later_phis
            .iter()
            .filter(|later| later.inputs[&block] == variable)
            .count()
            == readers[variable]
    };
    own.statements
        .iter()
        .all(|statement| *statement == Statement::Gap)
        && own.phis.iter().all(|phi| is_only_passed_on(phi.target))
}

/// Leads the edge `source → block` to `target`, unless `source` has an edge there that brings other values.
fn skip(
    function: &mut Function,
    source: BlockId,
    block: BlockId,
    target: BlockId,
    readers: &mut Table<usize>,
) -> bool {
    let own_phis = &function.blocks[block].phis;
    let mut values = Vec::new();
    for phi in &function.blocks[target].phis {
        let input = phi.inputs[&block];
        let value = own_phis
            .iter()
            .find(|own| own.target == input)
            .map_or(input, |own| own.inputs[&source]);
        if phi.inputs.get(&source).is_some_and(|&other| other != value) {
            return false;
        }
        values.push(value);
    }
    for (phi, value) in function.blocks[target].phis.iter_mut().zip(values) {
        phi.inputs.insert(source, value);
        readers[value] += 1;
    }
    for phi in &mut function.blocks[block].phis {
        phi.inputs.remove(&source);
    }
    function.redirect(source, block, target);
    true
}
