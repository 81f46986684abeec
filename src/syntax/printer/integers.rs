//! The base in which an integer constant is printed.
//!
//! A literal keeps the base that the user wrote it in. A constant that pleat has computed is
//! decimal, unless it is a mask, whose bits are what matters: `x % 256` becomes `x & 0xff`.

use super::Place;
use crate::ir::{Arena, Base, Op, Role, Value};
use crate::syntax::Number;

/// Whether a negative constant may be written as its bits. `0xffffff00` is -256 only where it is
/// read as an `i32`, and not where it would choose its own type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Width {
    Known,
    Open,
}

/// The literal for the integer `value`, which stands at `place`.
pub fn integer_literal(arena: &Arena, value: Value, place: Place, width: Width) -> Number {
    let number = value.int();
    let bits = if width == Width::Known && value.scalar.is_machine_int() {
        value.bits as i128
    } else {
        number
    };
    let role = match place {
        Some((user, position)) => Role::of(arena.op(user), position),
        None => Role::Number,
    };

    match arena.bases.of_integer(number, role) {
        Some(Base::Decimal) => return Number::Int(number),
        Some(base) => return Number::Bits(number, base),
        None => {}
    }
    if let Some(base) = arena.bases.in_role(bits, role)
        && base != Base::Decimal
    {
        return Number::Bits(bits, base);
    }

    let is_pattern = role == Role::Mask || is_compared_with_masked(arena, place);
    if is_pattern && bits >= 0 && !is_plain_in_decimal(number) {
        Number::Bits(bits, Base::Hex { digits: 1 })
    } else {
        Number::Int(number)
    }
}

/// Whether the constant at `place` is the `c` of `(x & m) == c`, which is read against the mask.
fn is_compared_with_masked(arena: &Arena, place: Place) -> bool {
    let Some((user, position)) = place else {
        return false;
    };
    matches!(arena.op(user), Op::Eq | Op::Ne)
        && matches!(arena.op(arena.arg(user, 1 - position)), Op::And | Op::Or)
}

/// A single digit gains nothing from hex, and `x & -16` is how C rounds down to a multiple of 16.
fn is_plain_in_decimal(mask: i128) -> bool {
    let size = mask.unsigned_abs();
    size < 10 || (mask < 0 && size <= 64 && size.is_power_of_two())
}
