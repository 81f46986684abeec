//! Destruction of SSA form: each phi becomes a copy on each edge that leads to it.
//!
//! Two things make that harder than it sounds. The *lost-copy problem*: a copy at the end of a block that branches
//! would also run on the way to the other successor, so such an edge is first split by a block of its own. The *swap
//! problem*: the phis of a block act at once, so `a = phi(…, b)` with `b = phi(…, a)` is a swap, and `a = b; b = a`
//! is not. The copies are put in an order in which none overwrites what another still has to read, and a cycle is
//! broken with a temporary: `t1 = a; a = b; b = t1`.
//!
//! Invariant: variables that `coalescing` gave one name are never live at once, so a copy between them can go.

use super::coalescing::coalesce;
use crate::ir::Id;
use crate::program::block::{BlockId, End, Statement, Var};
use crate::program::function::Function;
use crate::program::graph::Shape;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// What [`out_of_ssa`] had to add.
#[derive(Clone, Debug, Default)]
pub struct Departure {
    pub copies: usize,
    /// The blocks that were put on edges.
    pub split_edges: Vec<BlockId>,
    /// The temporaries that break cycles of copies.
    pub swaps: Vec<Var>,
}

/// Assignments that act at once: the value of each target.
type ParallelCopy = BTreeMap<Var, Id>;

/// Takes the phis out of a function that is in SSA form and has no unreachable blocks.
pub fn out_of_ssa(function: &mut Function) -> Departure {
    let shape = Shape::of(function);
    let names = coalesce(function, &shape);
    let name = |id: Id| names.get(&id).copied().unwrap_or(id);
    for &block in &shape.graph.order {
        rename_statements(function, block, name);
    }

    let mut departure = Departure::default();
    for &block in &shape.graph.order {
        let phis = std::mem::take(&mut function.blocks[block].phis);
        for &from in &shape.graph.predecessors[block] {
            let copies = phis
                .iter()
                .map(|phi| (name(phi.target), name(phi.inputs[&from])));
            let statements = sequence(function, copies.collect(), &mut departure);
            if statements.is_empty() {
                continue;
            }
            let mut place = from;
            if !matches!(function.blocks[from].end, End::Jump(_)) {
                place = function.insert_before(block, &[from]);
                departure.split_edges.push(place);
            }
            function.blocks[place].statements.extend(statements);
        }

        if let End::Exit(held_in) = function.blocks[block].end.clone() {
            let outputs = function.outputs.clone().unwrap_or_default();
            let copies = outputs
                .iter()
                .zip(held_in)
                .map(|(&output, held)| (output, name(held)));
            let statements = sequence(function, copies.collect(), &mut departure);
            function.blocks[block].statements.extend(statements);
            function.blocks[block].end = End::Exit(outputs);
        }
    }
    function.close_gaps();
    departure
}

fn rename_statements(function: &mut Function, block: BlockId, name: impl Fn(Id) -> Id) {
    for site in function.sites(block) {
        function.substitute_at(site, |id| Some(name(id)).filter(|&new| new != id));
    }
    for statement in &mut function.blocks[block].statements {
        if let Some(target) = statement.target_mut() {
            *target = name(*target);
        }
        if matches!(statement, Statement::Assign { target, value } if target == value) {
            *statement = Statement::Gap;
        }
    }
}

/// Statements that do one after another what `copies` do at once.
fn sequence(
    function: &mut Function,
    mut copies: ParallelCopy,
    departure: &mut Departure,
) -> Vec<Statement> {
    copies.retain(|target, value| target != value);
    departure.copies += copies.len();
    let mut readers = FxHashMap::<Id, usize>::default();
    for &value in copies.values() {
        *readers.entry(value).or_default() += 1;
    }
    // A copy is ready once no other still has to read its target.
    let mut ready: Vec<Var> = copies.keys().rev().copied().collect();
    ready.retain(|target| !readers.contains_key(target));

    let mut saved_in = FxHashMap::<Id, Var>::default();
    let mut statements = Vec::new();
    while let Some((&first, _)) = copies.first_key_value() {
        let target = ready.pop().unwrap_or(first);
        if readers.get(&target).is_some_and(|&count| count > 0) {
            let temporary = function.temporary_for(target);
            statements.push(Statement::Assign {
                target: temporary,
                value: target,
            });
            saved_in.insert(target, temporary);
            departure.swaps.push(temporary);
        }

        let source = copies
            .remove(&target)
            .expect("a copy is made ready only once");
        let value = saved_in.get(&source).copied().unwrap_or(source);
        statements.push(Statement::Assign { target, value });
        let waiting = readers.entry(source).or_default();
        *waiting -= 1;
        if *waiting == 0 && copies.contains_key(&source) {
            ready.push(source);
        }
    }
    statements
}
