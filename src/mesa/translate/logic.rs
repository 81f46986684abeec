//! Joins conditions, and leaves out the parts that are constant or repeated.

use crate::eval;
use crate::ir::{Arena, Id, Op, Type};

/// `parts` joined by `&&`. `None` if no part is left, which is to say that it always holds.
pub fn conjunction(arena: &mut Arena, parts: impl IntoIterator<Item = Id>) -> Option<Id> {
    join(arena, Op::LogicAnd, parts)
}

/// `parts` joined by `||`. `None` if no part is left, which is to say that it never holds.
pub fn disjunction(arena: &mut Arena, parts: impl IntoIterator<Item = Id>) -> Option<Id> {
    join(arena, Op::LogicOr, parts)
}

/// The constant that decides `&&` or `||` whatever the other operand is.
pub fn absorbing_truth(op: Op) -> i128 {
    if op == Op::LogicOr { 1 } else { 0 }
}

fn join(arena: &mut Arena, op: Op, parts: impl IntoIterator<Item = Id>) -> Option<Id> {
    let mut kept = Vec::new();
    for part in parts {
        let truth = arena.int_value(part);
        if truth == Some(absorbing_truth(op)) {
            return Some(part);
        }
        if truth.is_none() && !kept.contains(&part) {
            kept.push(part);
        }
    }
    kept.into_iter()
        .reduce(|joined, part| arena.apply(op, &[joined, part]))
}

/// That `condition` holds in every lane.
pub fn all_lanes(arena: &mut Arena, condition: Id) -> Id {
    reduce_lanes(arena, Op::All, condition)
}

/// That `condition` holds in some lane.
pub fn any_lane(arena: &mut Arena, condition: Id) -> Id {
    reduce_lanes(arena, Op::Any, condition)
}

fn reduce_lanes(arena: &mut Arena, op: Op, condition: Id) -> Id {
    if arena.ty(condition).is_vector() {
        folded(arena, op, Type::BOOL, &[condition])
    } else {
        condition
    }
}

pub fn negation(arena: &mut Arena, condition: Id) -> Id {
    folded(arena, Op::Not, Type::BOOL, &[condition])
}

/// A new operation, or its value if the operands are constants.
pub fn folded(arena: &mut Arena, op: Op, ty: Type, operands: &[Id]) -> Id {
    let id = arena.node(op, ty, operands);
    fold_if_constant(arena, id)
}

pub fn fold_if_constant(arena: &mut Arena, id: Id) -> Id {
    match eval::fold(arena, id) {
        Some((literal, _)) => literal,
        None => id,
    }
}
