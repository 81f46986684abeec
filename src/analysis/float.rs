//! Ranges and classes of floats, and how each operation carries them.

use crate::eval;
use crate::ir::{Op, Scalar, Value};

const INFINITY: f64 = f64::INFINITY;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FloatFacts {
    /// Bounds on every value but NaN, with -0.0 below 0.0.
    pub low: f64,
    pub high: f64,
    pub may_be_nan: bool,
    /// For -0.0 and for 0.0.
    pub may_be_zero: [bool; 2],
    /// Whether every finite value is a whole number.
    pub is_whole: bool,
}

fn lesser(a: f64, b: f64) -> f64 {
    std::cmp::min_by(a, b, f64::total_cmp)
}

fn greater(a: f64, b: f64) -> f64 {
    std::cmp::max_by(a, b, f64::total_cmp)
}

impl FloatFacts {
    pub const UNKNOWN: FloatFacts = FloatFacts {
        low: -INFINITY,
        high: INFINITY,
        may_be_nan: true,
        may_be_zero: [true; 2],
        is_whole: false,
    };

    /// The numbers from `low` to `high`.
    pub fn between(low: f64, high: f64) -> FloatFacts {
        let holds = |zero: f64| low.total_cmp(&zero).is_le() && zero.total_cmp(&high).is_le();
        let is_whole = low == high && low.trunc() == low;
        FloatFacts {
            low,
            high,
            may_be_nan: false,
            may_be_zero: [holds(-0.0), holds(0.0)],
            is_whole,
        }
    }

    pub fn exactly(value: f64) -> FloatFacts {
        if value.is_nan() {
            FloatFacts::UNKNOWN
        } else {
            FloatFacts::between(value, value)
        }
    }

    pub fn or_nan(self, may_be_nan: bool) -> FloatFacts {
        FloatFacts {
            may_be_nan: self.may_be_nan || may_be_nan,
            ..self
        }
    }

    pub fn whole_if(self, is_whole: bool) -> FloatFacts {
        FloatFacts {
            is_whole: self.is_whole || is_whole,
            ..self
        }
    }

    pub fn without_zeros(self, zeros: [bool; 2]) -> FloatFacts {
        FloatFacts {
            may_be_zero: [
                self.may_be_zero[0] && !zeros[0],
                self.may_be_zero[1] && !zeros[1],
            ],
            ..self
        }
    }

    pub fn constant(&self) -> Option<f64> {
        (!self.may_be_nan && self.low.to_bits() == self.high.to_bits()).then_some(self.low)
    }

    pub fn may_be_infinite(&self) -> bool {
        self.low == -INFINITY || self.high == INFINITY
    }

    pub fn has_zero(&self) -> bool {
        self.may_be_zero != [false; 2]
    }

    pub fn allows(&self, value: f64) -> bool {
        match value {
            _ if value.is_nan() => self.may_be_nan,
            0.0 => self.may_be_zero[usize::from(value.is_sign_positive())],
            _ => {
                (self.low..=self.high).contains(&value)
                    && (!self.is_whole || value.trunc() == value)
            }
        }
    }

    /// What holds when both hold; `None` if no value fits.
    pub fn meet(self, other: FloatFacts) -> Option<FloatFacts> {
        let (mut low, mut high) = (greater(self.low, other.low), lesser(self.high, other.high));
        let excluded = [0, 1].map(|zero| !self.may_be_zero[zero] || !other.may_be_zero[zero]);
        if low == 0.0 && excluded[0] {
            low = 0.0;
        }
        if high == 0.0 && excluded[1] {
            high = -0.0;
        }
        let may_be_nan = self.may_be_nan && other.may_be_nan;
        let met = FloatFacts::between(low, high)
            .without_zeros(excluded)
            .or_nan(may_be_nan)
            .whole_if(self.is_whole || other.is_whole);
        let has_number =
            low.total_cmp(&high).is_le() && (low != 0.0 || high != 0.0 || met.has_zero());
        // "NaN and nothing else" cannot be said, so it is said loosely.
        if has_number {
            Some(met)
        } else {
            may_be_nan.then_some(self)
        }
    }

    pub fn join(self, other: FloatFacts) -> FloatFacts {
        FloatFacts {
            low: lesser(self.low, other.low),
            high: greater(self.high, other.high),
            may_be_nan: self.may_be_nan || other.may_be_nan,
            may_be_zero: [0, 1].map(|zero| self.may_be_zero[zero] || other.may_be_zero[zero]),
            is_whole: self.is_whole && other.is_whole,
        }
    }

    fn negated(self) -> FloatFacts {
        FloatFacts {
            low: -self.high,
            high: -self.low,
            may_be_zero: [self.may_be_zero[1], self.may_be_zero[0]],
            ..self
        }
    }

    fn absolute(self) -> FloatFacts {
        let low = if self.low > 0.0 {
            self.low
        } else if self.high < 0.0 {
            -self.high
        } else {
            0.0
        };
        FloatFacts {
            low,
            high: self.low.abs().max(self.high.abs()),
            may_be_zero: [false, self.has_zero()],
            ..self
        }
    }
}

/// What follows for `op` on floats of type `operand`. An operation with one operand ignores `b`;
/// `are_same` says that both operands are one value.
pub fn transfer(
    op: Op,
    operand: Scalar,
    result: Scalar,
    a: FloatFacts,
    b: FloatFacts,
    are_same: bool,
) -> FloatFacts {
    let at = |a: f64, b: f64| {
        eval::apply(
            op,
            result,
            &[Value::from_float(operand, a), Value::from_float(operand, b)]
                [..op.arity().unwrap_or(1)],
        )
        .float()
    };
    // Rounding never reorders, so an operation that is monotonic in each operand has its extremes at the corners.
    let corners = |a: FloatFacts, b: FloatFacts| {
        let values = [
            at(a.low, b.low),
            at(a.low, b.high),
            at(a.high, b.low),
            at(a.high, b.high),
        ];
        match values.iter().any(|value| value.is_nan()) {
            true => FloatFacts::between(-INFINITY, INFINITY),
            false => FloatFacts::between(
                values.into_iter().fold(INFINITY, lesser),
                values.into_iter().fold(-INFINITY, greater),
            ),
        }
    };
    let (takes_nan, are_whole) = (a.may_be_nan || b.may_be_nan, a.is_whole && b.is_whole);
    let is_finite = !a.may_be_nan && !a.may_be_infinite();
    let nonnegative = |may_be_nan: bool| FloatFacts::between(0.0, INFINITY).or_nan(may_be_nan);
    let signed_like_product = |facts: FloatFacts| match (sign_of(a), sign_of(b)) {
        (Some(a), Some(b)) if facts.low == -INFINITY && facts.high == INFINITY => {
            if a == b {
                nonnegative(false)
            } else {
                nonnegative(false).negated()
            }
        }
        _ => facts,
    };
    match op {
        Op::Neg => a.negated(),
        Op::Abs => a.absolute(),
        Op::Add | Op::Sub => {
            let addend = if op == Op::Sub { b.negated() } else { b };
            let cancels = (a.high == INFINITY && addend.low == -INFINITY)
                || (a.low == -INFINITY && addend.high == INFINITY);
            let lacks_negative_zero = !a.may_be_zero[0] || !addend.may_be_zero[0];
            corners(a, b)
                .or_nan(takes_nan || cancels)
                .whole_if(are_whole)
                .without_zeros([lacks_negative_zero, false])
        }
        Op::Mul if are_same => corners(a.absolute(), a.absolute())
            .meet(nonnegative(false))
            .unwrap_or(nonnegative(false))
            .or_nan(takes_nan)
            .whole_if(are_whole),
        Op::Mul => {
            let is_undefined =
                (a.has_zero() && b.may_be_infinite()) || (b.has_zero() && a.may_be_infinite());
            signed_like_product(corners(a, b))
                .or_nan(takes_nan || is_undefined)
                .whole_if(are_whole)
        }
        Op::Div => {
            let is_undefined =
                (a.has_zero() && b.has_zero()) || (a.may_be_infinite() && b.may_be_infinite());
            let range = if sign_of(b).is_some() {
                signed_like_product(corners(a, b))
            } else {
                FloatFacts::between(-INFINITY, INFINITY)
            };
            range.or_nan(takes_nan || is_undefined)
        }
        Op::Rem => {
            let bound = b.absolute().high;
            let range = FloatFacts::between(
                greater(lesser(a.low, 0.0), -bound),
                lesser(greater(a.high, -0.0), bound),
            );
            range
                .or_nan(takes_nan || !is_finite || b.has_zero())
                .whole_if(are_whole)
        }
        Op::Min | Op::Max => {
            let mut facts = corners(a, b)
                .whole_if(are_whole)
                .without_zeros(a.join(b).may_be_zero.map(|may_be| !may_be));
            for (ignored, other) in [(a, b), (b, a)] {
                if ignored.may_be_nan {
                    facts = facts.join(other);
                }
            }
            FloatFacts {
                may_be_nan: a.may_be_nan && b.may_be_nan,
                ..facts
            }
        }
        Op::Floor | Op::Ceil | Op::Trunc | Op::Round => {
            corners(a, a).or_nan(takes_nan).whole_if(true)
        }
        Op::Cast if result.bits() > operand.bits() => a,
        Op::Cast => corners(a, a).or_nan(takes_nan).whole_if(a.is_whole),
        Op::Sign if a.may_be_nan => corners(a, a).join(FloatFacts::exactly(0.0)).whole_if(true),
        Op::Sign => corners(a, a).whole_if(true),
        Op::Sqrt => {
            let root = |value: f64| {
                at(
                    greater(value, if a.may_be_zero[0] { -0.0 } else { 0.0 }),
                    0.0,
                )
            };
            FloatFacts::between(root(a.low), root(a.high)).or_nan(takes_nan || a.low < 0.0)
        }
        Op::Fract if a.is_whole => FloatFacts::exactly(0.0).or_nan(!is_finite),
        Op::Fract => FloatFacts::between(0.0, 1.0).or_nan(!is_finite),
        Op::Copysign => match sign_of(b).filter(|_| !b.may_be_nan) {
            Some(true) => a.absolute(),
            Some(false) => a.absolute().negated(),
            None => a.absolute().join(a.absolute().negated()),
        },
        Op::Exp | Op::Exp2 => nonnegative(takes_nan),
        Op::Sin | Op::Cos => FloatFacts::between(-1.0, 1.0).or_nan(!is_finite),
        Op::Atan => FloatFacts::between(-2.0, 2.0).or_nan(takes_nan),
        Op::Log | Op::Log2 => {
            FloatFacts::between(-INFINITY, INFINITY).or_nan(takes_nan || a.low < 0.0)
        }
        _ => FloatFacts::UNKNOWN,
    }
}

/// Whether the sign bit is clear, where it is the same for every number.
fn sign_of(facts: FloatFacts) -> Option<bool> {
    (facts.low.is_sign_positive() == facts.high.is_sign_positive())
        .then_some(facts.low.is_sign_positive())
}

/// The result of a test, where it is the same for all values. A test of one operand ignores `b`.
pub fn test(op: Op, a: FloatFacts, b: FloatFacts) -> Option<bool> {
    let is_zero = |facts: FloatFacts| facts.low == 0.0 && facts.high == 0.0;
    let are_ordered = !a.may_be_nan && !b.may_be_nan;
    // With both zeros ruled out, a bound of zero is never reached.
    let is_below = |a: FloatFacts, b: FloatFacts| {
        a.high < b.low || (a.high == 0.0 && b.low == 0.0 && !(a.has_zero() && b.has_zero()))
    };
    let (always, never) = match op {
        Op::Lt => (are_ordered && is_below(a, b), a.low >= b.high),
        Op::Le => (are_ordered && a.high <= b.low, is_below(b, a)),
        Op::Gt | Op::Ge => return test(op.mirrored()?, b, a),
        Op::Eq => {
            let misses = |a: FloatFacts, b: FloatFacts| {
                is_below(a, b)
                    || (is_zero(b) && !a.has_zero())
                    || (b.low == b.high && !is_zero(b) && !a.allows(b.low))
            };
            (
                are_ordered && a.low == b.high && a.high == b.low,
                misses(a, b) || misses(b, a),
            )
        }
        Op::Ne => return test(Op::Eq, a, b).map(|equal| !equal),
        Op::Cast => return test(Op::Ne, a, FloatFacts::exactly(0.0)),
        Op::IsNan => (false, !a.may_be_nan),
        Op::IsInf => (
            are_ordered && (a.low == INFINITY || a.high == -INFINITY),
            !a.may_be_infinite(),
        ),
        _ => return None,
    };
    (always || never).then_some(always)
}
