//! Integers whose bits have a shape that intervals and known bits cannot express.
//!
//! `1 << n` has a single bit set, and `(1 << n) - 1` is a mask of low bits, though no one bit of either is known.
//! A rule asks for these shapes with the conditions `popcount(a) == 1` and `a & (a + 1) == 0`.

use crate::ir::{Arena, Id, Op};

/// How many operations deep a shape is looked for.
const DEEPEST: u32 = 4;

/// Whether `condition` asks for one of the two shapes, of an integer that has it.
pub fn holds(arena: &Arena, condition: Id) -> bool {
    let Some([tested, wanted]) = arena.as_op(condition, Op::Eq) else {
        return false;
    };
    match (arena.op(tested), arena.args(tested)) {
        (Op::Popcount, &[a]) => has_bits(arena, wanted, 1) && is_single_bit(arena, a, DEEPEST),
        (Op::And, &[a, next]) => {
            has_bits(arena, wanted, 0)
                && is_with_one(arena, next, Op::Add, a)
                && is_low_mask(arena, a, DEEPEST)
        }
        _ => false,
    }
}

/// Whether `id` is the constant with these bits.
fn has_bits(arena: &Arena, id: Id, bits: u128) -> bool {
    arena.value(id).is_some_and(|value| value.bits == bits)
}

/// Whether `id` is `operand op 1`.
fn is_with_one(arena: &Arena, id: Id, op: Op, operand: Id) -> bool {
    match arena.as_op(id, op) {
        Some([first, second]) => first == operand && has_bits(arena, second, 1),
        None => false,
    }
}

fn is_single_bit(arena: &Arena, id: Id, depth: u32) -> bool {
    let id = arena.under_sign_casts(id);
    let scalar = arena.scalar(id);
    let has_shape = |operand: Id| depth > 0 && is_single_bit(arena, operand, depth - 1);

    match (arena.op(id), arena.args(id)) {
        // A count is taken modulo the width, so the bit is never shifted out.
        (Op::Shl, &[a, _]) => has_bits(arena, a, 1),
        (Op::Shr, &[a, _]) => scalar.is_unsigned() && has_bits(arena, a, 1 << (scalar.bits() - 1)),
        (Op::Rotl | Op::Rotr | Op::BitReverse, &[a, ..]) => has_shape(a),
        (Op::Select, &[_, a, b]) | (Op::Min | Op::Max, &[a, b]) => has_shape(a) && has_shape(b),
        _ => arena
            .value(id)
            .is_some_and(|value| value.bits.is_power_of_two()),
    }
}

/// Whether `id` is some zeros above some ones. There may be none of either.
fn is_low_mask(arena: &Arena, id: Id, depth: u32) -> bool {
    let id = arena.under_sign_casts(id);
    let has_shape = |operand: Id| depth > 0 && is_low_mask(arena, operand, depth - 1);

    match (arena.op(id), arena.args(id)) {
        (Op::Shr, &[a, _]) => has_shape(a),
        (Op::Cast, &[a]) => arena.scalar(a).is_machine_int() && has_shape(a),
        (Op::Sub, &[a, one]) => has_bits(arena, one, 1) && is_single_bit(arena, a, depth),
        // `~(-1 << n)`
        (Op::Not, &[high]) => match arena.as_op(arena.under_sign_casts(high), Op::Shl) {
            Some([ones, _]) => has_bits(arena, ones, arena.scalar(id).mask()),
            None => false,
        },
        // `a ^ (a - 1)`
        (Op::Xor, &[a, b]) => {
            is_with_one(arena, a, Op::Sub, b) || is_with_one(arena, b, Op::Sub, a)
        }
        (Op::Select, &[_, a, b]) | (Op::Min | Op::Max | Op::And | Op::Or, &[a, b]) => {
            has_shape(a) && has_shape(b)
        }
        _ => arena
            .value(id)
            .is_some_and(|value| value.bits & (value.bits + 1) == 0),
    }
}
