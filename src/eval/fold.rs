//! Constant folding: computing an operation whose operands are all literals, as `2 + 3` to `5`.
//! Substitution is here too, since it folds the weak constants that it makes literal.

use super::lanes::{apply_node, lane_hazard};
use super::{Hazard, Lanes, apply, lanes_to_node, literal_lanes};
use crate::ir::{Arena, Id, Ids, Notation, Op, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The literal that `id` computes if all its operands are literals, with the first hazard that
/// computing it runs into.
pub fn fold(arena: &mut Arena, id: Id) -> Option<(Id, Option<Hazard>)> {
    if !can_fold(arena, id) {
        return None;
    }
    let op = arena.op(id);
    let ty = arena.ty(id);

    // Nearly all operations are on two scalars, which need no lists of lanes.
    if let &[a, b] = arena.args(id)
        && op.needs_only_operands()
        && ty.lanes == 1
        && let Some(a) = arena.value(a)
        && let Some(b) = arena.value(b)
    {
        let literal = arena.constant(apply(op, ty.scalar, &[a, b]), 1);
        return Some((literal, Hazard::of(op, ty.scalar, &[a, b])));
    }

    let mut operands = SmallVec::<[Lanes; 3]>::new();
    for &arg in arena.args(id) {
        operands.push(literal_lanes(arena, arg)?);
    }
    let operands: SmallVec<[&[Value]; 3]> = operands.iter().map(Lanes::as_slice).collect();
    let lanes = apply_node(arena, id, &operands)?;
    let hazard = (0..lanes.len()).find_map(|lane| lane_hazard(arena, id, &operands, lane));
    Some((lanes_to_node(arena, &lanes), hazard))
}

#[inline]
fn can_fold(arena: &Arena, id: Id) -> bool {
    let args = arena.args(id);
    !args.is_empty()
        && args.iter().all(|&arg| arena.is_literal(arg))
        && arena.op(id).notation() != Notation::Condition
        && !arena.is_literal(id)
}

/// The literal that `id` folds to, or else `id` itself.
pub fn folded(arena: &mut Arena, id: Id) -> Id {
    match fold(arena, id) {
        Some((literal, _)) => literal,
        None => id,
    }
}

/// `root` with every operation on literals computed.
pub fn fold_all(arena: &mut Arena, root: Id) -> Id {
    arena.transform(root, |arena, _, rebuilt| folded(arena, rebuilt))
}

/// The operation of `id` on other operands. A weak constant that has become a literal takes its
/// type here, as a written one does in typing.
pub fn rebuild(arena: &mut Arena, id: Id, args: &[Id]) -> Id {
    let rebuilt = arena.with_args(id, args);
    if arena.op(rebuilt) == Op::Settle {
        folded(arena, rebuilt)
    } else {
        rebuilt
    }
}

/// `root` with each node for which `replacement` has one replaced. Replacements are not searched.
pub fn substitute(arena: &mut Arena, root: Id, replacement: impl Fn(Id) -> Option<Id>) -> Id {
    let mut rebuilt = FxHashMap::<Id, Id>::default();
    for id in arena.walk_until(&[root], |id| replacement(id).is_some()) {
        let new_operand = |&arg: &Id| replacement(arg).unwrap_or_else(|| rebuilt[&arg]);
        let args: Ids = arena.args(id).iter().map(new_operand).collect();
        rebuilt.insert(id, rebuild(arena, id, &args));
    }
    replacement(root).unwrap_or_else(|| rebuilt[&root])
}
