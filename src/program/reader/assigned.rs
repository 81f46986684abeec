//! Definite assignment: every path to a read of a variable has to assign it first.
//!
//! That is liveness read the other way round: a variable that is live at the entry can be read with no value. In
//! `if c { x = 1 }; return x`, the path that skips the assignment shows it. For a bare block, those are its inputs.

use super::lowering::Read;
use crate::diagnostic::{Diagnostic, Result};
use crate::program::block::{BlockId, ENTRY, End, Var};
use crate::program::function::Function;
use crate::program::graph::{Dominators, Graph};
use crate::program::ssa::{Liveness, Occurrences};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;
use std::collections::hash_map::Entry;

/// Gives a bare block its inputs, and a function an error for the first variable that may have no value.
pub(super) fn check(function: &mut Function, graph: &Graph, reads: &[Read]) -> Result<()> {
    let dominators = Dominators::of(graph);
    let mut liveness = Liveness::new(graph);
    for (variable, occurrences) in Occurrences::of_all(function, graph) {
        let is_covered = |&reader: &BlockId| {
            let first = occurrences.assigned_in.first();
            first.is_some_and(|&home| home != reader && dominators.dominates(home, reader))
        };
        if occurrences.exposed_in.iter().all(is_covered) {
            continue;
        }
        liveness.explore(&occurrences);
        if !liveness.is_live_at_start(ENTRY) {
            continue;
        }
        if function.outputs.is_none() {
            return Err(may_have_no_value(function, variable, &occurrences, reads));
        }
        function.parameters.push(variable);
    }
    Ok(())
}

fn may_have_no_value(
    function: &Function,
    variable: Var,
    occurrences: &Occurrences,
    reads: &[Read],
) -> Diagnostic {
    const MOST_BLOCKS_SHOWN: usize = 12;
    let name = function.arena.name(variable);
    let path = path_to_read(function, occurrences);
    let own_reads: Vec<&Read> = reads.iter().filter(|read| read.name == name).collect();
    let on_path = own_reads
        .iter()
        .find(|read| path.last() == Some(&read.block));
    let span = on_path
        .or(own_reads.last())
        .map(|read| read.span)
        .unwrap_or_default();
    if path.len() == 1 {
        return Diagnostic::new(span, format!("`{name}` is read before it has a value"));
    }

    let mut steps: Vec<String> = path
        .windows(2)
        .map(|edge| edge_text(function, edge[0], edge[1]))
        .collect();
    if steps.len() > MOST_BLOCKS_SHOWN {
        steps.splice(
            MOST_BLOCKS_SHOWN / 2..steps.len() - MOST_BLOCKS_SHOWN / 2,
            ["…".to_owned()],
        );
    }
    let help = format!(
        "nothing assigns it on the path {} → {}",
        function.label(ENTRY),
        steps.join(" → ")
    );
    Diagnostic::new(span, format!("`{name}` may have no value here")).help(help)
}

/// The block `to`, with the outcome of the branch that leads there.
fn edge_text(function: &Function, from: BlockId, to: BlockId) -> String {
    match function.blocks[from].end {
        End::Branch {
            condition, then, ..
        } => {
            format!(
                "{} (where {} is {})",
                function.label(to),
                function.show(condition),
                then == to
            )
        }
        _ => function.label(to).to_owned(),
    }
}

/// A shortest path from the entry to a read, with no assignment on it: a breadth-first search.
fn path_to_read(function: &Function, occurrences: &Occurrences) -> Vec<BlockId> {
    let assigning: FxHashSet<&BlockId> = occurrences.assigned_in.iter().collect();
    let reading: FxHashSet<&BlockId> = occurrences.exposed_in.iter().collect();
    let mut came_from = FxHashMap::default();
    let mut queue = VecDeque::from([ENTRY]);
    while let Some(block) = queue.pop_front() {
        if reading.contains(&block) {
            let mut path: Vec<BlockId> =
                std::iter::successors(Some(block), |own| came_from.get(own).copied()).collect();
            path.reverse();
            return path;
        }
        if assigning.contains(&block) {
            continue;
        }
        for successor in function.blocks[block].end.successors() {
            if let Entry::Vacant(unseen) = came_from.entry(successor) {
                unseen.insert(block);
                queue.push_back(successor);
            }
        }
    }
    unreachable!("the variable is live at the entry")
}
