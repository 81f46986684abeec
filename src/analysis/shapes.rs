//! Integers whose bits have a shape that ranges and known bits cannot express: a single bit, or a mask of low bits.

use crate::ir::{Arena, Id, Op};

const DEEPEST: u32 = 4;

/// Whether `condition` is `popcount(a) == 1` or `a & (a + 1) == 0`, for an `a` that has that shape.
pub fn holds(arena: &Arena, condition: Id) -> bool {
    let Some([tested, wanted]) = arena.as_op(condition, Op::Eq) else {
        return false;
    };
    match (
        arena.op(tested),
        arena.args(tested),
        arena.int_value(wanted),
    ) {
        (Op::Popcount, &[a], Some(1)) => is_single_bit(arena, a, DEEPEST),
        (Op::And, &[a, next], Some(0)) => {
            arena
                .as_op(next, Op::Add)
                .is_some_and(|[own, one]| own == a && arena.int_value(one) == Some(1))
                && is_low_mask(arena, a, DEEPEST)
        }
        _ => false,
    }
}

fn bits(arena: &Arena, id: Id) -> Option<u128> {
    arena.value(id).map(|value| value.bits)
}

fn is_single_bit(arena: &Arena, id: Id, depth: u32) -> bool {
    let id = arena.under_sign_casts(id);
    let (scalar, inner) = (arena.scalar(id), |id: Id| {
        depth > 0 && is_single_bit(arena, id, depth - 1)
    });
    match (arena.op(id), arena.args(id)) {
        (Op::Shl, &[a, _]) => bits(arena, a) == Some(1),
        (Op::Shr, &[a, _]) => {
            scalar.is_unsigned() && bits(arena, a) == Some(1 << (scalar.bits() - 1))
        }
        (Op::Rotl | Op::Rotr | Op::BitReverse, &[a, ..]) => inner(a),
        (Op::Select, &[_, a, b]) | (Op::Min | Op::Max, &[a, b]) => inner(a) && inner(b),
        _ => bits(arena, id).is_some_and(u128::is_power_of_two),
    }
}

fn is_low_mask(arena: &Arena, id: Id, depth: u32) -> bool {
    let id = arena.under_sign_casts(id);
    let (scalar, inner) = (arena.scalar(id), |id: Id| {
        depth > 0 && is_low_mask(arena, id, depth - 1)
    });
    let is_less_one = |less: Id, a: Id| {
        arena
            .as_op(less, Op::Sub)
            .is_some_and(|[own, one]| own == a && bits(arena, one) == Some(1))
    };
    match (arena.op(id), arena.args(id)) {
        (Op::Shr, &[a, _]) => inner(a),
        (Op::Cast, &[a]) => arena.scalar(a).is_machine_int() && inner(a),
        (Op::Sub, &[a, one]) => bits(arena, one) == Some(1) && is_single_bit(arena, a, depth),
        (Op::Not, &[high]) => arena
            .as_op(arena.under_sign_casts(high), Op::Shl)
            .is_some_and(|[ones, _]| bits(arena, ones) == Some(scalar.mask())),
        (Op::Xor, &[a, b]) => is_less_one(a, b) || is_less_one(b, a),
        (Op::Select, &[_, a, b]) | (Op::Min | Op::Max | Op::And | Op::Or, &[a, b]) => {
            inner(a) && inner(b)
        }
        _ => bits(arena, id).is_some_and(|bits| bits & (bits + 1) == 0),
    }
}
