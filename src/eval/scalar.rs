//! The meaning of one operation on one lane: the reference that everything else is checked against.

use super::word::{self, Format};
use super::{complex, exact, float};
use crate::ir::derived::{self, Machine};
use crate::ir::{FloatOp, IntOp, Notation, Op, Scalar, Value};

/// The result of a lane-wise operation on scalars, as a value of type `result`.
pub fn apply(op: Op, result: Scalar, args: &[Value]) -> Value {
    let first = args[0];
    match op {
        Op::Select if first.is_true() => args[1],
        Op::Select => args[2],
        Op::Bitcast => Value::from_bits(result, first.bits),
        Op::Cast | Op::Settle => convert(first, result),
        Op::Complex => Value::from_parts(first, args[1]),
        _ => arithmetic(op, result, args),
    }
}

/// `value` converted to `scalar`.
pub fn convert(value: Value, scalar: Scalar) -> Value {
    if value.scalar.is_complex() || scalar.is_complex() {
        non_core(Op::Cast, scalar, &[value])
    } else if value.scalar.is_float() {
        float::convert(value.float(), scalar)
    } else {
        convert_integer(value.int(), scalar)
    }
}

fn convert_integer(number: i128, result: Scalar) -> Value {
    match result {
        Scalar::Bool => Value::from_bool(number != 0),
        // Going through `f64` would round twice. For `f16` it does no harm: an integer that `f64`
        // has to round is far out of range.
        Scalar::F32 => Value::from_float(result, (number as f32).into()),
        _ if result.is_float() => Value::from_float(result, number as f64),
        _ => Value::from_int(result, number),
    }
}

/// An operation whose meaning depends on the kind of its operands.
fn arithmetic(op: Op, result: Scalar, args: &[Value]) -> Value {
    let operand = args[0].scalar;
    if operand.is_float() {
        if let Some(op) = FloatOp::of(op) {
            return float::apply(op, result, args);
        }
    } else if !operand.is_complex()
        && let Some(op) = IntOp::of(op)
    {
        return integer(op, result, args[0], args[args.len() - 1]);
    }
    non_core(op, result, args)
}

/// A core operation on integers or `bool`s. One with a single operand gets it twice.
fn integer(op: IntOp, result: Scalar, a: Value, b: Value) -> Value {
    if Op::from(op).is_comparison() && (a.scalar.is_weak() || a.scalar != b.scalar) {
        // No one format holds both. But `a < b` is `order < 0`, and so for each comparison.
        let order = a.int().cmp(&b.int()) as i64;
        let holds = word::apply(op, Format::signed(64), order, 0);
        return Value::from_bool(holds == 1);
    }
    if a.scalar.is_weak() {
        // Typing has refused the weak constants that have no exact result.
        let number = exact(op.into(), a.int(), b.int()).unwrap_or(0);
        return Value::from_int(result, number);
    }

    let format = Format::of(a.scalar);
    let word = word::apply(op, format, a.int() as i64, b.int() as i64);
    Value::from_int(result, format.number(word))
}

/// A derived operation, or any on complex numbers.
fn non_core(op: Op, result: Scalar, args: &[Value]) -> Value {
    let operand = args[0].scalar;
    if let Some(value) = derived::expand(&mut Evaluator, op, operand, result, args) {
        value
    } else if op.notation() == Notation::Condition {
        // It asks about a match, and there is none here.
        Value::from_bool(false)
    } else if operand.is_complex() {
        complex::apply(op, args)
    } else {
        unreachable!("{op:?} on {operand} is neither a core operation nor a derived one")
    }
}

/// Runs the definitions of the derived operations on values.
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
