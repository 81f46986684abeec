//! The core operations on integers and `bool`s.

use crate::ir::{Op, Scalar, Value};

/// The result among the whole numbers, where the operation has one that fits in 128 bits.
/// An operation with one operand ignores `b`.
pub fn exact(op: Op, a: i128, b: i128) -> Option<i128> {
    match op {
        Op::Div | Op::Rem | Op::FloorDiv | Op::Mod if b == 0 => Some(0),
        Op::Add => a.checked_add(b),
        Op::Sub => a.checked_sub(b),
        Op::Mul => a.checked_mul(b),
        Op::Div => a.checked_div(b),
        Op::Rem => Some(a.wrapping_rem(b)),
        Op::FloorDiv => Some(a.checked_div(b)? - i128::from(rounds_up(a, b))),
        Op::Mod => Some(a.wrapping_rem(b) + if rounds_up(a, b) { b } else { 0 }),
        Op::Pow if a.unsigned_abs() <= 1 && b != 0 => Some(if b & 1 == 0 { a * a } else { a }),
        Op::Pow if b < 0 => Some(0),
        Op::Pow => a.checked_pow(b.try_into().ok()?),
        Op::Neg => a.checked_neg(),
        Op::Abs => a.checked_abs(),
        Op::Sign => Some(a.signum()),
        Op::Min => Some(a.min(b)),
        Op::Max => Some(a.max(b)),
        Op::Not => Some(!a),
        Op::And | Op::LogicAnd => Some(a & b),
        Op::Or | Op::LogicOr => Some(a | b),
        Op::Xor => Some(a ^ b),
        Op::Shl | Op::Shr if b < 0 => None,
        Op::Shl if a == 0 => Some(0),
        Op::Shl => a
            .checked_shl(b.try_into().ok()?)
            .filter(|shifted| shifted >> b == a),
        Op::Shr => Some(a >> b.min(127)),
        _ => None,
    }
}

/// Whether truncating `a / b` gives more than the true quotient.
fn rounds_up(a: i128, b: i128) -> bool {
    a.wrapping_rem(b) != 0 && (a < 0) != (b < 0)
}

pub(super) fn apply(op: Op, result: Scalar, args: &[Value]) -> Value {
    let (first, last) = (args[0], args[args.len() - 1]);
    let (a, b, width) = (first.int(), last.int(), first.scalar.bits());
    let count = last.bits as u32 & (width - 1);
    let value = match op {
        Op::Cast => return convert(a, result),
        Op::Eq => (a == b).into(),
        Op::Ne => (a != b).into(),
        Op::Lt => (a < b).into(),
        Op::Le => (a <= b).into(),
        Op::Gt => (a > b).into(),
        Op::Ge => (a >= b).into(),
        Op::Mul => a.wrapping_mul(b),
        Op::Pow if b > 0 && !result.is_weak() => wrapping_power(a, b as u128),
        Op::Shl if !result.is_weak() => a << count,
        Op::Shr if !result.is_weak() => a >> count,
        Op::Rotl => (first.bits << count | first.bits >> (width - count)) as i128,
        Op::Rotr => (first.bits >> count | first.bits << (width - count)) as i128,
        Op::MulHi => a.wrapping_mul(b) >> width,
        Op::Popcount => first.bits.count_ones().into(),
        Op::Clz => (first.bits.leading_zeros() - (128 - width)).into(),
        Op::Ctz => first.bits.trailing_zeros().min(width).into(),
        Op::BitReverse => (first.bits.reverse_bits() >> (128 - width)) as i128,
        Op::AddSat => (a + b).clamp(result.least(), result.greatest()),
        Op::SubSat => (a - b).clamp(result.least(), result.greatest()),
        // Operands of 64 bits cannot overflow here, and typing has refused the weak constants that do.
        _ => exact(op, a, b).unwrap_or(0),
    };
    Value::from_int(result, value)
}

fn wrapping_power(mut base: i128, mut exponent: u128) -> i128 {
    let mut power: i128 = 1;
    while exponent != 0 {
        if exponent & 1 == 1 {
            power = power.wrapping_mul(base);
        }
        base = base.wrapping_mul(base);
        exponent >>= 1;
    }
    power
}

fn convert(value: i128, result: Scalar) -> Value {
    match result {
        Scalar::Bool => Value::from_bool(value != 0),
        // Going through `f64` would round twice. For `f16` it does not: what `f64` rounds is far out of range.
        Scalar::F32 => Value::from_float(result, (value as f32).into()),
        _ if result.is_float() => Value::from_float(result, value as f64),
        _ => Value::from_int(result, value),
    }
}
