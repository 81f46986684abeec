//! Hazards: the cases that are undefined behaviour in C. In pleat each of them has a result, and
//! the user may promise that it does not happen.

use super::word;
use crate::ir::{Assumption, IntOp, Op, Scalar, Value};

/// Something that pleat gives a result for and C does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hazard {
    DivisionByZero,
    /// A shift by a negative count, or by the width or more.
    OversizedShift,
    /// A conversion of a float to an integer type that cannot hold it.
    OutOfRange,
    SignedOverflow,
}

impl Hazard {
    /// The hazard that computing this operation runs into, if any.
    pub fn of(op: Op, result: Scalar, args: &[Value]) -> Option<Hazard> {
        if !result.is_int() {
            return None;
        }
        let first = args[0];
        let last = args[args.len() - 1];
        match op {
            _ if op.is_division() && last.bits == 0 => Some(Hazard::DivisionByZero),
            Op::Shl | Op::Shr if is_oversized(last, result) => Some(Hazard::OversizedShift),
            Op::Cast if is_out_of_range(first, result) => Some(Hazard::OutOfRange),
            _ if overflows(op, result, first, last) => Some(Hazard::SignedOverflow),
            _ => None,
        }
    }

    /// Whether `no-overflow` says anything of this operation.
    pub fn can_overflow(op: Op, result: Scalar) -> bool {
        op.can_overflow() && result.is_signed() && !result.is_weak()
    }

    /// The assumption that rules the hazard out.
    pub fn excluded_by(self) -> Assumption {
        match self {
            Hazard::SignedOverflow => Assumption::NoOverflow,
            Hazard::DivisionByZero | Hazard::OversizedShift | Hazard::OutOfRange => {
                Assumption::NoUndefined
            }
        }
    }

    /// What the user is told. Wrapping is the ordinary meaning of an integer operation, and draws
    /// no warning.
    pub fn warning(self) -> Option<&'static str> {
        match self {
            Hazard::DivisionByZero => Some("division by zero, which gives 0"),
            Hazard::OversizedShift => Some("oversized shift: the count is taken modulo the width"),
            Hazard::OutOfRange => {
                Some("conversion out of range: the result saturates, and NaN gives 0")
            }
            Hazard::SignedOverflow => None,
        }
    }
}

fn is_oversized(count: Value, shifted: Scalar) -> bool {
    let counts = 0..i128::from(shifted.bits());
    !shifted.is_weak() && !counts.contains(&count.int())
}

fn is_out_of_range(value: Value, result: Scalar) -> bool {
    value.scalar.is_float() && (value.float().is_nan() || !result.holds(value.float() as i128))
}

fn overflows(op: Op, result: Scalar, a: Value, b: Value) -> bool {
    if !Hazard::can_overflow(op, result) {
        return false;
    }
    IntOp::of(op)
        .is_some_and(|op| word::overflows(op, result.bits(), a.int() as i64, b.int() as i64))
}
