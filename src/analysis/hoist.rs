//! Moves what does not depend on some variables out of an expression, as out of a loop.

use super::sharing::{Program, count_uses, name_parts};
use crate::ir::{Arena, Id, Ids, Op, Table};
use rustc_hash::FxHashMap;

/// Names the largest parts of `root` in which no name of `varying` occurs. Before that, it regroups chains so that
/// their fixed operands meet: for floats only if `may_round`. Also returns the regrouped expression.
pub fn hoist(arena: &mut Arena, root: Id, varying: &[&str], may_round: bool) -> (Program, Id) {
    let regrouped = regroup(arena, root, &varying_parts(arena, root, varying), may_round);
    let varies = varying_parts(arena, regrouped, varying);
    let mut is_largest = Table::<bool>::default();
    is_largest[regrouped] = !varies[regrouped];
    for id in arena.walk(regrouped).into_iter().rev() {
        // A broadcast has no text to name, so its scalar is named.
        if varies[id] || (is_largest[id] && arena.op(id) == Op::Splat) {
            arena
                .args(id)
                .iter()
                .for_each(|&arg| is_largest[arg] = !varies[arg]);
        }
    }
    (
        name_parts(arena, regrouped, "k", |id| is_largest[id]),
        regrouped,
    )
}

fn varying_parts(arena: &Arena, root: Id, varying: &[&str]) -> Table<bool> {
    let mut varies = Table::<bool>::default();
    for id in arena.walk(root) {
        let is_named =
            matches!(arena.op(id), Op::Var | Op::Recurrence) && varying.contains(&arena.name(id));
        varies[id] = is_named || arena.args(id).iter().any(|&arg| varies[arg]);
    }
    varies
}

/// The associative operation whose chain `id` belongs to.
fn chain_of(arena: &Arena, id: Id, may_round: bool) -> Option<Op> {
    let scalar = arena.scalar(id);
    let is_ring = scalar.is_machine_int() || (may_round && !scalar.is_weak());
    match arena.op(id) {
        Op::Add | Op::Sub if is_ring => Some(Op::Add),
        Op::Mul if is_ring => Some(Op::Mul),
        op @ (Op::And | Op::Or | Op::Xor | Op::LogicAnd | Op::LogicOr | Op::Min | Op::Max) => {
            Some(op)
        }
        _ => None,
    }
}

fn regroup(arena: &mut Arena, root: Id, varies: &Table<bool>, may_round: bool) -> Id {
    let (order, uses) = (arena.walk(root), count_uses(arena, root));
    let mut is_inner_link = Table::<bool>::default();
    for &id in &order {
        let chain = chain_of(arena, id, may_round).filter(|_| varies[id]);
        for &arg in arena.args(id) {
            is_inner_link[arg] |= chain.is_some()
                && varies[arg]
                && uses[arg] == 1
                && chain_of(arena, arg, may_round) == chain;
        }
    }
    let mut results = FxHashMap::<Id, Id>::default();
    for &id in &order {
        let args: Ids = arena.args(id).iter().map(|arg| results[arg]).collect();
        let mut result = arena.with_args(id, &args);
        if let Some(op) =
            chain_of(arena, id, may_round).filter(|_| varies[id] && !is_inner_link[id])
        {
            let (mut moving, mut fixed, mut pending) = (Vec::new(), Vec::new(), vec![(id, false)]);
            while let Some((next, is_subtracted)) = pending.pop() {
                match arena.args(next) {
                    &[a, b] if next == id || is_inner_link[next] => pending.extend([
                        (b, is_subtracted ^ (arena.op(next) == Op::Sub)),
                        (a, is_subtracted),
                    ]),
                    _ => if varies[next] {
                        &mut moving
                    } else {
                        &mut fixed
                    }
                    .push((results[&next], is_subtracted)),
                }
            }
            if fixed.len() > 1 {
                moving.push(join(arena, op, fixed));
                let (joined, is_subtracted) = join(arena, op, moving);
                result = if is_subtracted {
                    arena.apply(Op::Neg, &[joined])
                } else {
                    joined
                };
            }
        }
        results.insert(id, result);
    }
    results[&root]
}

/// The operands joined by `op`, and whether the whole is subtracted, as it is where all of them are.
fn join(arena: &mut Arena, op: Op, mut operands: Vec<(Id, bool)>) -> (Id, bool) {
    let first_added = operands
        .iter()
        .position(|&(_, is_subtracted)| !is_subtracted)
        .unwrap_or(0);
    let (first, is_subtracted) = operands.remove(first_added);
    (
        operands.into_iter().fold(first, |chain, (id, own)| {
            arena.apply(
                if own == is_subtracted { op } else { Op::Sub },
                &[chain, id],
            )
        }),
        is_subtracted,
    )
}
