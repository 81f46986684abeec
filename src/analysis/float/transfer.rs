//! The transfer functions of float operations: from facts about the operands to facts about the result.
//!
//! Rounding never changes the order of two numbers. So an operation that is monotonic in each operand has its
//! extremes at the corners of their intervals, and the evaluator computes those with the type's own rounding:
//! `1.0..=2.0` times `-3.0..=4.0` is `-6.0..=8.0`. What remains is to tell when IEEE 754 makes a NaN (`inf - inf`,
//! `0 * inf`, `0 / 0`, `inf / inf`), and which zeros can come out.
//!
//! Invariant (soundness): the result's facts allow whatever the operation gives on values that the operands' facts
//! allow. An operation that is not named here gives nothing known, which is always sound.

use super::{FloatFacts, greater, lesser};
use crate::analysis::interval::verdict;
use crate::eval;
use crate::ir::{Op, Scalar, Value};

const INFINITY: f64 = f64::INFINITY;

/// An operation with its types, to be evaluated at the ends of intervals.
#[derive(Clone, Copy)]
struct Operation {
    op: Op,
    operand: Scalar,
    result: Scalar,
}

/// The facts of `op` on floats of type `operand`. An operation with one operand has it as both `a` and `b`.
pub fn apply(op: Op, operand: Scalar, result: Scalar, a: FloatFacts, b: FloatFacts) -> FloatFacts {
    let operation = Operation {
        op,
        operand,
        result,
    };
    let takes_nan = a.may_be_nan || b.may_be_nan;
    let are_whole = a.is_whole && b.is_whole;

    match op {
        Op::Neg => a.negated(),
        Op::Abs => a.absolute(),
        Op::Add | Op::Sub => sum(operation, a, b).or_nan(takes_nan).whole_if(are_whole),
        Op::Mul => product(operation, a, b)
            .or_nan(takes_nan)
            .whole_if(are_whole),
        Op::Div => quotient(operation, a, b).or_nan(takes_nan),
        Op::Rem => remainder(a, b).or_nan(takes_nan).whole_if(are_whole),
        Op::Min | Op::Max => extreme(operation, a, b),
        Op::Floor | Op::Ceil | Op::Trunc | Op::Round => {
            operation.at_corners(a, a).or_nan(takes_nan).whole_if(true)
        }
        // Widening changes no value.
        Op::Cast if result.bits() > operand.bits() => a,
        Op::Cast => operation
            .at_corners(a, a)
            .or_nan(takes_nan)
            .whole_if(a.is_whole),
        Op::Sign => {
            let mut signs = operation.at_corners(a, a);
            if a.may_be_nan {
                signs = signs.join(FloatFacts::exactly(0.0));
            }
            signs.whole_if(true)
        }
        Op::Sqrt => square_root(operation, a),
        Op::Fract if a.is_whole => FloatFacts::exactly(0.0).or_nan(!a.is_finite()),
        Op::Fract => FloatFacts::between(0.0, 1.0).or_nan(!a.is_finite()),
        Op::Copysign => with_sign_of(a, b),
        Op::Exp | Op::Exp2 => not_negative().or_nan(takes_nan),
        Op::Sin | Op::Cos => FloatFacts::between(-1.0, 1.0).or_nan(!a.is_finite()),
        Op::Atan => FloatFacts::between(-2.0, 2.0).or_nan(takes_nan),
        Op::Log | Op::Log2 | Op::Log10 => FloatFacts::NUMBER.or_nan(takes_nan || a.low < 0.0),
        Op::Log1p => FloatFacts::NUMBER.or_nan(takes_nan || a.low < -1.0),
        Op::Expm1 => FloatFacts::between(-1.0, INFINITY).or_nan(takes_nan),
        Op::Sinh | Op::Asinh | Op::Cbrt => same_sign(a, INFINITY).or_nan(takes_nan),
        Op::Tanh | Op::Erf => same_sign(a, 1.0).or_nan(takes_nan),
        Op::Cosh => FloatFacts::between(1.0, INFINITY).or_nan(takes_nan),
        Op::Acosh => not_negative().or_nan(takes_nan || a.low < 1.0),
        Op::Asin => same_sign(a, 2.0).or_nan(takes_nan || a.absolute().high > 1.0),
        Op::Acos => FloatFacts::between(0.0, 4.0).or_nan(takes_nan || a.absolute().high > 1.0),
        Op::Atanh => same_sign(a, INFINITY).or_nan(takes_nan || a.absolute().high > 1.0),
        Op::Atan2 => same_sign(a, 4.0).or_nan(takes_nan),
        // With an infinite operand it is infinite, whatever the other is.
        Op::Hypot => not_negative().or_nan(takes_nan),
        _ => FloatFacts::UNKNOWN,
    }
}

/// The facts of `x * x`. Unlike a product of two numbers that merely have the same facts, it is never negative.
pub fn square(scalar: Scalar, x: FloatFacts) -> FloatFacts {
    let multiplication = Operation {
        op: Op::Mul,
        operand: scalar,
        result: scalar,
    };
    let corners = multiplication.at_corners(x.absolute(), x.absolute());
    let squares = corners.meet(not_negative()).unwrap_or(not_negative());
    squares.or_nan(x.may_be_nan).whole_if(x.is_whole)
}

impl Operation {
    /// The result at one input. An operation with one operand ignores `b`.
    fn at(self, a: f64, b: f64) -> f64 {
        let operands = [
            Value::from_float(self.operand, a),
            Value::from_float(self.operand, b),
        ];
        let arity = self.op.arity().unwrap_or(1);
        eval::apply(self.op, self.result, &operands[..arity]).float()
    }

    /// The bounds of an operation that is monotonic in each operand.
    fn at_corners(self, a: FloatFacts, b: FloatFacts) -> FloatFacts {
        let corners = [
            self.at(a.low, b.low),
            self.at(a.low, b.high),
            self.at(a.high, b.low),
            self.at(a.high, b.high),
        ];
        if corners.iter().any(|corner| corner.is_nan()) {
            return FloatFacts::NUMBER;
        }
        let low = corners.into_iter().fold(INFINITY, lesser);
        let high = corners.into_iter().fold(-INFINITY, greater);
        FloatFacts::between(low, high)
    }
}

fn not_negative() -> FloatFacts {
    FloatFacts::between(0.0, INFINITY)
}

/// The numbers up to `bound` in size that have the sign of `a`, where that is known.
fn same_sign(a: FloatFacts, bound: f64) -> FloatFacts {
    match sign_of(a) {
        Some(Sign::Positive) => FloatFacts::between(0.0, bound),
        Some(Sign::Negative) => FloatFacts::between(-bound, -0.0),
        None => FloatFacts::between(-bound, bound),
    }
}

/// The facts of `a + b` or `a - b`.
fn sum(operation: Operation, a: FloatFacts, b: FloatFacts) -> FloatFacts {
    let addend = if operation.op == Op::Sub {
        b.negated()
    } else {
        b
    };
    let infinities_may_cancel = (a.high == INFINITY && addend.low == -INFINITY)
        || (a.low == -INFINITY && addend.high == INFINITY);

    let mut sums = operation.at_corners(a, b).or_nan(infinities_may_cancel);
    // Only `-0.0 + -0.0` is -0.0.
    sums.may_be_negative_zero &= a.may_be_negative_zero && addend.may_be_negative_zero;
    sums
}

fn product(operation: Operation, a: FloatFacts, b: FloatFacts) -> FloatFacts {
    let may_be_zero_times_infinity =
        (a.may_be_zero() && b.may_be_infinite()) || (b.may_be_zero() && a.may_be_infinite());
    signed_corners(operation, a, b).or_nan(may_be_zero_times_infinity)
}

fn quotient(operation: Operation, a: FloatFacts, b: FloatFacts) -> FloatFacts {
    let may_be_undefined =
        (a.may_be_zero() && b.may_be_zero()) || (a.may_be_infinite() && b.may_be_infinite());
    // Division is monotonic only while the divisor keeps its sign.
    let quotients = match sign_of(b) {
        Some(_) => signed_corners(operation, a, b),
        None => FloatFacts::NUMBER,
    };
    quotients.or_nan(may_be_undefined)
}

/// The bounds of a product or a quotient. Where the corners bound nothing, the rule of signs may still.
fn signed_corners(operation: Operation, a: FloatFacts, b: FloatFacts) -> FloatFacts {
    let corners = operation.at_corners(a, b);
    if corners.low != -INFINITY || corners.high != INFINITY {
        return corners;
    }
    match (sign_of(a), sign_of(b)) {
        (Some(first), Some(second)) if first == second => not_negative(),
        (Some(_), Some(_)) => not_negative().negated(),
        _ => corners,
    }
}

/// A remainder lies between the dividend and zero, and is no larger than the divisor.
fn remainder(dividend: FloatFacts, divisor: FloatFacts) -> FloatFacts {
    let largest = divisor.absolute().high;
    let low = greater(lesser(dividend.low, 0.0), -largest);
    let high = lesser(greater(dividend.high, -0.0), largest);
    FloatFacts::between(low, high).or_nan(!dividend.is_finite() || divisor.may_be_zero())
}

/// The facts of `min` or `max`, which give one of their operands and ignore a NaN.
fn extreme(operation: Operation, a: FloatFacts, b: FloatFacts) -> FloatFacts {
    let either = a.join(b);
    let mut facts = operation.at_corners(a, b).whole_if(either.is_whole);
    facts.may_be_negative_zero &= either.may_be_negative_zero;
    facts.may_be_positive_zero &= either.may_be_positive_zero;

    if a.may_be_nan {
        facts = facts.join(b);
    }
    if b.may_be_nan {
        facts = facts.join(a);
    }
    facts.may_be_nan = a.may_be_nan && b.may_be_nan;
    facts
}

/// The root of a negative number is NaN, but that of -0.0 is -0.0.
fn square_root(operation: Operation, a: FloatFacts) -> FloatFacts {
    let least_with_a_root = if a.may_be_negative_zero { -0.0 } else { 0.0 };
    let root = |bound: f64| operation.at(greater(bound, least_with_a_root), 0.0);
    FloatFacts::between(root(a.low), root(a.high)).or_nan(a.may_be_nan || a.low < 0.0)
}

/// The facts of `copysign(size, sign)`.
fn with_sign_of(size: FloatFacts, sign: FloatFacts) -> FloatFacts {
    let positive = size.absolute();
    match sign_of(sign) {
        Some(Sign::Positive) if !sign.may_be_nan => positive,
        Some(Sign::Negative) if !sign.may_be_nan => positive.negated(),
        _ => positive.join(positive.negated()),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sign {
    Positive,
    Negative,
}

/// The sign bit, if it is the same for every value but NaN.
fn sign_of(facts: FloatFacts) -> Option<Sign> {
    match (facts.low.is_sign_positive(), facts.high.is_sign_positive()) {
        (true, true) => Some(Sign::Positive),
        (false, false) => Some(Sign::Negative),
        _ => None,
    }
}

/// The result of a comparison or a test, if it is the same for all values. A test of one operand ignores `b`.
pub fn test(op: Op, a: FloatFacts, b: FloatFacts) -> Option<bool> {
    // A NaN makes every comparison but `!=` fail, so it stands in the way of "always" and not of "never".
    let are_numbers = !a.may_be_nan && !b.may_be_nan;
    match op {
        Op::Lt => verdict(are_numbers && is_below(a, b), a.low >= b.high),
        Op::Le => verdict(are_numbers && a.high <= b.low, is_below(b, a)),
        Op::Gt => test(Op::Lt, b, a),
        Op::Ge => test(Op::Le, b, a),
        Op::Eq => {
            let are_one_number = are_numbers && a.low == b.high && a.high == b.low;
            verdict(are_one_number, misses(a, b) || misses(b, a))
        }
        Op::Ne => test(Op::Eq, a, b).map(|is_equal| !is_equal),
        Op::Cast => test(Op::Ne, a, FloatFacts::exactly(0.0)),
        Op::IsNan => verdict(false, !a.may_be_nan),
        Op::IsInf => {
            let is_infinite = a.low == INFINITY || a.high == -INFINITY;
            verdict(are_numbers && is_infinite, !a.may_be_infinite())
        }
        _ => None,
    }
}

/// Whether every number of `a` is below every number of `b`.
fn is_below(a: FloatFacts, b: FloatFacts) -> bool {
    // Intervals that touch at zero share no number if one of them is without the zeros.
    let touch_at_zero = a.high == 0.0 && b.low == 0.0;
    a.high < b.low || (touch_at_zero && !(a.may_be_zero() && b.may_be_zero()))
}

/// Whether `a` lies below `b`, or lacks the one number that `b` has.
fn misses(a: FloatFacts, b: FloatFacts) -> bool {
    if is_below(a, b) {
        true
    } else if b.is_bounded_to_zero() {
        !a.may_be_zero()
    } else {
        b.low == b.high && !a.allows(b.low)
    }
}
