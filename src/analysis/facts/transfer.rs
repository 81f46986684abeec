//! The transfer function of a lane-wise operation: from the facts of its operands to those of its result.
//!
//! This file handles `select`, complex numbers and the conversions between the two domains, and hands the rest to
//! the integer or the float domain. A derived operation such as `clamp` needs no transfer function of its own: its
//! definition, `min(max(x, lo), hi)`, is run on facts in place of values.

use super::{Domain, Facts};
use crate::analysis::float::{self, FloatFacts};
use crate::analysis::integer::{self, IntFacts};
use crate::analysis::interval::Interval;
use crate::eval;
use crate::ir::derived::{self, Machine};
use crate::ir::{Assumptions, Op, Scalar, Value};
use smallvec::SmallVec;

/// How the first two operands of an operation are related, which their facts alone do not tell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operands {
    Unrelated,
    /// They are one value, as in `x * x`.
    Same,
}

impl Facts {
    /// The facts of a lane-wise operation on unrelated operands, of which there is at least one.
    pub fn of_operation(op: Op, result: Scalar, args: &[Facts]) -> Facts {
        Facts::of_operation_on(op, result, args, Operands::Unrelated)
    }

    /// The facts of a lane-wise operation. They rest on the operands' assumptions only if those made a difference.
    pub(in crate::analysis) fn of_operation_on(
        op: Op,
        result: Scalar,
        args: &[Facts],
        operands: Operands,
    ) -> Facts {
        let mut facts = apply(op, result, args, operands);
        facts.rests_on = Assumptions::NONE;

        let mut assumed = Assumptions::NONE;
        for arg in args {
            assumed |= arg.rests_on;
        }
        if assumed.is_empty() || facts.is_unknown() {
            return facts;
        }

        let unassumed: SmallVec<[Facts; 3]> = args.iter().map(without_assumptions).collect();
        if apply(op, result, &unassumed, operands).domain == facts.domain {
            facts
        } else {
            facts.resting_on(assumed)
        }
    }
}

/// What is left of `facts` when no assumption may be used.
fn without_assumptions(facts: &Facts) -> Facts {
    if facts.rests_on.is_empty() {
        *facts
    } else {
        Facts::unknown(facts.scalar)
    }
}

/// The transfer function proper, which leaves the assumptions to its caller.
fn apply(op: Op, result: Scalar, args: &[Facts], operands: Operands) -> Facts {
    let first = &args[0];
    let last = &args[args.len() - 1];
    let operand = first.scalar;

    match (op, &first.domain, &last.domain) {
        (Op::Select, ..) => match first.truth() {
            Some(true) => args[1],
            Some(false) => args[2],
            None => args[1].join(args[2]),
        },
        (Op::Real | Op::Imag, &Domain::Float(parts), _) if operand.is_complex() => {
            Facts::of_float(result, parts)
        }
        (Op::Abs, Domain::Float(parts), _) if operand.is_complex() => {
            let modulus = FloatFacts::between(0.0, f64::INFINITY);
            Facts::of_float(result, modulus.or_nan(parts.may_be_nan))
        }
        (Op::Complex, &Domain::Float(real), &Domain::Float(imaginary)) => {
            Facts::of_float(result, real.join(imaginary))
        }
        // Its definition, `x - floor(x)`, would lose that both sides are the same `x`.
        (Op::Fract, Domain::Float(_), _) => apply_core(op, result, first, last, operands),
        (_, Domain::Weak, _) | (_, _, Domain::Weak) => Facts::unknown(result),
        _ => match derived::expand(&mut AbstractMachine, op, operand, result, args) {
            Some(facts) => facts,
            None => apply_core(op, result, first, last, operands),
        },
    }
}

/// The transfer function of an operation that is not defined by others.
fn apply_core(op: Op, result: Scalar, first: &Facts, last: &Facts, operands: Operands) -> Facts {
    let operand = first.scalar;
    let reinterprets = op == Op::Bitcast && operand.is_int() != result.is_int();
    if operand.is_complex() || reinterprets {
        return Facts::unknown(result);
    }

    match (&first.domain, &last.domain) {
        (&Domain::Int(a), &Domain::Int(b)) => on_integers(op, operand, result, a, b),
        (&Domain::Float(a), _) if op == Op::Mul && operands == Operands::Same => {
            Facts::of_float(result, float::transfer::square(operand, a))
        }
        (&Domain::Float(a), &Domain::Float(b)) => on_floats(op, operand, result, a, b),
        _ => Facts::unknown(result),
    }
}

fn on_integers(op: Op, operand: Scalar, result: Scalar, a: IntFacts, b: IntFacts) -> Facts {
    match op {
        _ if op.is_comparison() => Facts::of_truth(integer::transfer::compare(op, operand, a, b)),
        Op::Cast if result == Scalar::Bool => {
            let zero = IntFacts::exactly(Value::zero(operand));
            Facts::of_truth(integer::transfer::compare(Op::Ne, operand, a, zero))
        }
        Op::Cast if result.is_float() => Facts::of_float(result, to_float(a, operand, result)),
        _ if result.part().is_float() => Facts::unknown(result),
        _ => Facts::of_int(result, integer::transfer::apply(op, operand, result, a, b)),
    }
}

fn on_floats(op: Op, operand: Scalar, result: Scalar, a: FloatFacts, b: FloatFacts) -> Facts {
    match op {
        _ if result == Scalar::Bool => Facts::of_truth(float::transfer::test(op, a, b)),
        Op::Cast if result.is_int() => Facts::within(result, to_integer(a, operand, result)),
        _ if result.is_int() => Facts::unknown(result),
        Op::Bitcast => Facts::of_float(operand, a),
        _ => Facts::of_float(result, float::transfer::apply(op, operand, result, a, b)),
    }
}

/// A conversion keeps the order, so the ends of the interval give the new ends. No integer becomes -0.0.
fn to_float(integer: IntFacts, from: Scalar, to: Scalar) -> FloatFacts {
    let convert = |value: i128| eval::convert(Value::from_int(from, value), to).float();
    let Interval { low, high } = integer.interval(from.is_signed());

    let mut floats = FloatFacts::between(convert(low), convert(high)).whole_if(true);
    floats.may_be_negative_zero = false;
    floats.may_be_positive_zero &= integer.allows(0);
    floats
}

/// A conversion saturates, so it keeps the order. NaN becomes 0.
fn to_integer(float: FloatFacts, from: Scalar, to: Scalar) -> Interval {
    let convert = |value: f64| eval::convert(Value::from_float(from, value), to).int();
    let integers = Interval::new(convert(float.low), convert(float.high));
    if float.may_be_nan {
        integers.join(Interval::point(0))
    } else {
        integers
    }
}

/// Runs the definitions of derived operations on facts.
struct AbstractMachine;

impl Machine for AbstractMachine {
    type Word = Facts;

    fn constant(&mut self, value: Value) -> Facts {
        Facts::exactly(value)
    }

    fn apply(&mut self, op: Op, result: Scalar, args: &[Facts]) -> Facts {
        if op == Op::Cast && args[0].scalar == result {
            args[0]
        } else {
            apply(op, result, args, Operands::Unrelated)
        }
    }
}
