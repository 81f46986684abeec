//! Arithmetic on whole numbers, where nothing wraps.
//!
//! This is the meaning of constants that have no type yet, as in `2 ** 70 / 2 ** 68`. The analyses
//! also use it, to ask what an operation would give if its type were wide enough.

use crate::ir::Op;

/// The result among the whole numbers, where the operation has one and it fits in 128 bits.
/// An operation with one operand ignores `b`.
pub fn exact(op: Op, a: i128, b: i128) -> Option<i128> {
    match op {
        Op::Add => a.checked_add(b),
        Op::Sub => a.checked_sub(b),
        Op::Mul => a.checked_mul(b),
        Op::Pow => power(a, b),
        Op::Neg => a.checked_neg(),
        Op::Abs => a.checked_abs(),
        Op::Sign => Some(a.signum()),
        Op::Min => Some(a.min(b)),
        Op::Max => Some(a.max(b)),

        Op::Div | Op::Rem | Op::FloorDiv | Op::Mod if b == 0 => Some(0),
        Op::FloorDiv if rounds_up(a, b) => Some(a / b - 1),
        Op::Mod if rounds_up(a, b) => Some(a % b + b),
        Op::Div | Op::FloorDiv => a.checked_div(b),
        Op::Rem | Op::Mod => Some(a.wrapping_rem(b)),

        Op::Not => Some(!a),
        Op::And | Op::LogicAnd => Some(a & b),
        Op::Or | Op::LogicOr => Some(a | b),
        Op::Xor => Some(a ^ b),
        Op::Shl | Op::Shr if b < 0 => None,
        Op::Shl => shift_left(a, b),
        Op::Shr => Some(a >> b.min(127)),
        _ => None,
    }
}

/// Whether truncating `a / b` gives more than the true quotient, as -3 is for `-7 / 2`.
fn rounds_up(a: i128, b: i128) -> bool {
    (a < 0) != (b < 0) && a.wrapping_rem(b) != 0
}

fn power(base: i128, exponent: i128) -> Option<i128> {
    let is_odd = exponent & 1 == 1;
    match base {
        _ if exponent == 0 => Some(1),
        // These three stay small however large the exponent is.
        0 | 1 => Some(base),
        -1 => Some(if is_odd { -1 } else { 1 }),
        // The fraction truncates.
        _ if exponent < 0 => Some(0),
        _ => base.checked_pow(exponent.try_into().ok()?),
    }
}

fn shift_left(value: i128, count: i128) -> Option<i128> {
    if value == 0 {
        return Some(0);
    }
    let shifted = value.checked_shl(count.try_into().ok()?)?;
    let lost_bits = shifted >> count != value;
    if lost_bits { None } else { Some(shifted) }
}
