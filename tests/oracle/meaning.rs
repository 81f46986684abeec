//! What a claim means at one input.

use super::claims::{Claim, Domain, Expression};
use num_rational::BigRational;
use num_traits::{One, Signed, Zero};

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Bool(bool),
    Byte {
        value: i32,
        is_signed: bool,
    },
    Half(f64),
    /// With whether it is -0.0, which only `copysign` can tell.
    Real(BigRational, bool),
}

/// `x` and `y`, or the two lanes of `v`.
pub type Input = [Value; 2];

/// Whether a zero that stands twice in the left side has one sign, or may have two.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    Strict,
    Lenient,
}

pub fn half_from_bits(bits: u16) -> f64 {
    let exponent = i32::from(bits >> 10 & 31);
    let fraction = f64::from(bits & 1023);
    let size = match exponent {
        0 => fraction * 2f64.powi(-24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => (1024.0 + fraction) * 2f64.powi(exponent - 25),
    };
    if bits >> 15 == 1 { -size } else { size }
}

/// The nearest `f16`, ties to even.
fn round_to_half(value: f64) -> f64 {
    if !value.is_finite() {
        return value;
    }
    let exponent = ((value.to_bits() >> 52 & 2047) as i64 - 1023).max(-14);
    let last_place = f64::from_bits(((exponent - 10 + 1023) as u64) << 52);
    let rounded = (value / last_place).round_ties_even() * last_place;
    if rounded.abs() > 65504.0 {
        value * f64::INFINITY
    } else {
        rounded
    }
}

impl Value {
    pub fn byte(value: i32, is_signed: bool) -> Value {
        Value::Byte {
            value: if is_signed {
                (value as i8).into()
            } else {
                (value as u8).into()
            },
            is_signed,
        }
    }

    pub fn real(value: f64) -> Value {
        Value::Real(
            BigRational::from_float(value).unwrap(),
            value.is_sign_negative(),
        )
    }

    fn is_true(&self) -> bool {
        *self == Value::Bool(true)
    }

    fn other_zero(&self) -> Option<Value> {
        match self {
            Value::Half(value) if *value == 0.0 => Some(Value::Half(-value)),
            Value::Real(value, is_negative) if value.is_zero() => {
                Some(Value::Real(value.clone(), !is_negative))
            }
            _ => None,
        }
    }

    /// Their bits are, except that all NaNs are equal.
    fn equals(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Half(a), Value::Half(b)) => {
                a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
            }
            (Value::Real(a, _), Value::Real(b, _)) => a == b,
            _ => self == other,
        }
    }
}

fn compare<T: PartialOrd>(head: &str, a: T, b: T) -> Option<Value> {
    Some(Value::Bool(match head {
        "==" => a == b,
        "!=" => a != b,
        "<" => a < b,
        ">" => a > b,
        ">=" => a >= b,
        _ => return None,
    }))
}

fn on_halves(head: &str, a: f64, b: f64) -> f64 {
    let is_below = a < b || (a == b && a.is_sign_negative());
    round_to_half(match head {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "**" if b == 2.0 => a * a,
        "**" => 1.0 / a,
        "neg" => -a,
        "abs" => a.abs(),
        "copysign" => a.copysign(b),
        "sign" if a.is_nan() => 0.0,
        "sign" if a == 0.0 => a,
        "sign" => a.signum(),
        "min" | "max" if a.is_nan() => b,
        "min" | "max" if b.is_nan() || is_below == (head == "min") => a,
        _ => b,
    })
}

/// `None` where there is no real value.
fn on_reals(
    head: &str,
    a: &BigRational,
    b: &BigRational,
    is_b_negative: bool,
) -> Option<BigRational> {
    Some(match head {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" if b.is_zero() => return None,
        "/" => a / b,
        "**" if b.is_positive() => a * a,
        "**" if a.is_zero() => return None,
        "**" => BigRational::one() / a,
        "neg" => -a,
        "abs" => a.abs(),
        "copysign" if b.is_negative() || (b.is_zero() && is_b_negative) => -a.abs(),
        "copysign" => a.abs(),
        "sign" => a.signum(),
        "min" => a.min(b).clone(),
        _ => a.max(b).clone(),
    })
}

/// The result before it wraps.
fn on_bytes(head: &str, a: i32, b: i32) -> i32 {
    match head {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" | "%" if b == 0 => 0,
        "/" => a / b,
        "%" => a % b,
        "&" => a & b,
        "<<" => a << (b & 7),
        ">>" => a >> (b & 7),
        "neg" => -a,
        _ => a.abs(),
    }
}

fn apply(head: &str, operands: &[Value]) -> Option<Value> {
    match (&operands[0], &operands[operands.len() - 1]) {
        (Value::Half(a), Value::Half(b)) => {
            compare(head, a, b).or_else(|| Some(Value::Half(on_halves(head, *a, *b))))
        }
        (Value::Real(a, _), Value::Real(b, is_negative)) => compare(head, a, b)
            .or_else(|| Some(Value::Real(on_reals(head, a, b, *is_negative)?, false))),
        (
            &Value::Byte {
                value: a,
                is_signed,
            },
            &Value::Byte { value: b, .. },
        ) => compare(head, a, b).or_else(|| Some(Value::byte(on_bytes(head, a, b), is_signed))),
        _ => unreachable!("{head} on {operands:?}"),
    }
}

/// One evaluation of an expression, in the order and with the short cuts of C.
struct Run<'a> {
    claim: &'a Claim,
    input: &'a Input,
    breaks_a_promise: bool,
    /// Which of the zeros that are met get their other sign, one bit each.
    flips: u32,
    /// The number of the part that gave each zero so far.
    zeros: Vec<usize>,
    reading: Reading,
}

impl Run<'_> {
    fn value(&mut self, expression: &Expression, lane: usize) -> Option<Value> {
        let value = self.unflipped(expression, lane)?;
        let Some(other) = value.other_zero() else {
            return Some(value);
        };
        let earlier = self
            .zeros
            .iter()
            .position(|&number| number == expression.number);
        let zero = earlier
            .filter(|_| self.reading == Reading::Strict)
            .unwrap_or_else(|| {
                self.zeros.push(expression.number);
                self.zeros.len() - 1
            });
        Some(
            if self
                .flips
                .checked_shr(zero as u32)
                .is_some_and(|flips| flips & 1 == 1)
            {
                other
            } else {
                value
            },
        )
    }

    fn unflipped(&mut self, expression: &Expression, lane: usize) -> Option<Value> {
        let is_vector = self.claim.domain == Domain::Vector;
        let other_lane = if is_vector { 1 - lane } else { lane };
        let value = match (expression.head, &expression.operands[..]) {
            ("x", _) => self.input[lane].clone(),
            ("y", _) => self.input[1 - lane].clone(),
            ("true", _) => Value::Bool(true),
            (literal, []) => match self.input[0] {
                Value::Byte { is_signed, .. } => Value::byte(literal.parse().unwrap(), is_signed),
                Value::Half(_) => Value::Half(literal.parse().unwrap()),
                _ => Value::real(literal.parse().unwrap()),
            },
            ("?", [condition, a, b]) => {
                let arm = if self.value(condition, lane)?.is_true() {
                    a
                } else {
                    b
                };
                self.value(arm, lane)?
            }
            ("&&", [a, b]) => {
                Value::Bool(self.value(a, lane)?.is_true() && self.value(b, lane)?.is_true())
            }
            ("||", [a, b]) => {
                Value::Bool(self.value(a, lane)?.is_true() || self.value(b, lane)?.is_true())
            }
            ("swap", [a]) => self.value(a, other_lane)?,
            (head @ ("first" | "all" | "any"), [a]) => {
                let lanes = [self.value(a, 0)?, self.value(a, is_vector.into())?];
                match head {
                    "all" => Value::Bool(lanes.iter().all(Value::is_true)),
                    "any" => Value::Bool(lanes.iter().any(Value::is_true)),
                    _ => lanes[0].clone(),
                }
            }
            (head, operands) => {
                let values: Vec<Value> = operands
                    .iter()
                    .map(|operand| self.value(operand, lane))
                    .collect::<Option<_>>()?;
                self.breaks_a_promise |= self.is_ruled_out(head, &values);
                apply(head, &values)?
            }
        };
        if let Value::Half(float) = value {
            self.breaks_a_promise |= float.is_nan() && self.claim.assumes("no-nan");
            self.breaks_a_promise |= float.is_infinite() && self.claim.assumes("no-inf");
        }
        Some(value)
    }

    fn is_ruled_out(&self, head: &str, operands: &[Value]) -> bool {
        match (head, &operands[0], &operands[operands.len() - 1]) {
            ("copysign", _, Value::Half(sign)) => sign.is_nan(),
            (
                _,
                &Value::Byte {
                    value: a,
                    is_signed,
                },
                &Value::Byte { value: b, .. },
            ) => {
                let can_overflow =
                    is_signed && matches!(head, "+" | "-" | "*" | "/" | "neg" | "abs");
                let overflows = can_overflow && i8::try_from(on_bytes(head, a, b)).is_err();
                let is_undefined = (matches!(head, "/" | "%") && b == 0)
                    || (matches!(head, "<<" | ">>") && !(0..8).contains(&b));
                (overflows && self.claim.assumes("no-overflow"))
                    || (is_undefined && self.claim.assumes("no-undefined"))
            }
            _ => false,
        }
    }

    fn lanes(&mut self, expression: &Expression) -> Option<Vec<Value>> {
        let count = if self.claim.domain == Domain::Vector {
            2
        } else {
            1
        };
        (0..count)
            .map(|lane| self.value(expression, lane))
            .collect()
    }
}

impl Claim {
    /// Whether the right side has a value that the left side allows. `None` where nothing is promised.
    pub fn holds_at(&self, input: &Input, reading: Reading) -> Option<bool> {
        let run = |flips: u32| Run {
            claim: self,
            input,
            breaks_a_promise: false,
            flips,
            zeros: Vec::new(),
            reading,
        };
        if !run(0).lanes(&self.condition)?.iter().all(Value::is_true) {
            return None;
        }
        let mut plain = run(0);
        plain
            .lanes(&self.left)
            .filter(|_| !plain.breaks_a_promise)?;
        // Among real numbers a computed zero has no sign, so the right side has to hold with either.
        let right_flips: &[u32] = if self.assumes("real-math") {
            &[0, u32::MAX]
        } else {
            &[0]
        };
        let signs_are_open = self.assumes("no-signed-zero") || self.assumes("real-math");
        let is_allowed = |right: Vec<Value>| {
            let mut flips = 0;
            let mut most_zeros = 0;
            while flips >> most_zeros == 0 {
                let mut left = run(flips);
                if left
                    .lanes(&self.left)
                    .is_some_and(|lanes| lanes.iter().zip(&right).all(|(a, b)| a.equals(b)))
                {
                    return true;
                }
                most_zeros = if signs_are_open {
                    most_zeros.max(left.zeros.len())
                } else {
                    0
                };
                flips += 1;
            }
            false
        };
        Some(
            right_flips
                .iter()
                .all(|&flips| run(flips).lanes(&self.right).is_some_and(is_allowed)),
        )
    }
}
