//! What each operation computes.

pub mod columns;
mod complex;
pub mod edges;
mod expression;
mod float;
mod integer;
mod promises;
mod recurrence;
mod zero_signs;

pub use expression::{
    Environment, Evaluation, Lanes, Stopped, fold, fold_all, lanes_to_node, literal_lanes, rebuild,
    substitute,
};
pub use integer::exact;
pub use recurrence::{FLOAT_ITERATION_LIMIT, binomial, binomials, inverse};

use crate::ir::derived::{self, Machine};
use crate::ir::{Assumption, Op, Scalar, Value};

/// The result of a lane-wise operation on scalars, as a value of type `result`.
pub fn apply(op: Op, result: Scalar, args: &[Value]) -> Value {
    let first = args[0];
    let operand = first.scalar;
    match op {
        Op::Select => return if first.is_true() { args[1] } else { args[2] },
        Op::Bitcast => return Value::from_bits(result, first.bits),
        Op::Complex => return Value::from_parts(first, args[1]),
        Op::Settle => return apply(Op::Cast, result, args),
        _ => {}
    }
    if let Some(value) = derived::expand(&mut Evaluator, op, operand, result, args) {
        value
    } else if operand.is_complex() {
        complex::apply(op, args)
    } else if operand.is_float() {
        float::apply(op, result, args)
    } else {
        integer::apply(op, result, args)
    }
}

/// `value` converted to `scalar`.
pub fn convert(value: Value, scalar: Scalar) -> Value {
    apply(Op::Cast, scalar, &[value])
}

struct Evaluator;

impl Machine for Evaluator {
    type Word = Value;

    fn constant(&mut self, value: Value) -> Value {
        value
    }

    fn apply(&mut self, op: Op, result: Scalar, operands: &[Value]) -> Value {
        apply(op, result, operands)
    }
}

/// Something that pleat gives a result for and C does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hazard {
    DivisionByZero,
    OversizedShift,
    OutOfRange,
    SignedOverflow,
}

impl Hazard {
    /// The hazard that computing this operation runs into, if any.
    pub fn of(op: Op, result: Scalar, args: &[Value]) -> Option<Hazard> {
        if !result.is_int() {
            return None;
        }
        let (first, last) = (args[0], args[args.len() - 1]);
        match op {
            Op::Div | Op::Rem | Op::FloorDiv | Op::Mod if last.bits == 0 => {
                Some(Hazard::DivisionByZero)
            }
            Op::Shl | Op::Shr
                if !result.is_weak() && !(0..result.bits().into()).contains(&last.int()) =>
            {
                Some(Hazard::OversizedShift)
            }
            Op::Cast
                if first.scalar.is_float()
                    && (first.float().is_nan() || !result.holds(first.float() as i128)) =>
            {
                Some(Hazard::OutOfRange)
            }
            _ if Hazard::can_overflow(op, result) => {
                let fits =
                    exact(op, first.int(), last.int()).is_some_and(|value| result.holds(value));
                (!fits).then_some(Hazard::SignedOverflow)
            }
            _ => None,
        }
    }

    /// Whether `no-overflow` says anything of this operation.
    pub fn can_overflow(op: Op, result: Scalar) -> bool {
        result.is_signed()
            && !result.is_weak()
            && matches!(
                op,
                Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Neg | Op::Abs
            )
    }

    /// The assumption that rules the hazard out.
    pub fn excluded_by(self) -> Assumption {
        if self == Hazard::SignedOverflow {
            Assumption::NoOverflow
        } else {
            Assumption::NoUndefined
        }
    }

    /// What the user is told. Wrapping is the ordinary meaning of an integer operation, and draws no warning.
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
