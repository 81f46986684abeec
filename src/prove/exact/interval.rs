//! Interval arithmetic with rational ends.
//!
//! A real number is held as two rationals that it lies between, and an operation gives an interval
//! that holds every possible result: `[1, 2] * [-3, 1]` is `[-6, 2]`. A rational number has equal
//! ends, and `+ - * /` keep it exact. A function such as `exp` is computed in `f64` at the ends,
//! and the result is widened by far more than the math library's error.
//!
//! The true value is always within the interval. `None` means that no interval was found.

use crate::ir::{Op, Scalar, Value};
use crate::prove::term::Rounding;
use crate::syntax::value_text;
use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive, Zero};

/// An end that takes more bits than this is too slow to compute with.
const BIT_LIMIT: u64 = 8192;
/// A fraction that takes more bits than this is shown as a rounded decimal.
const SHOWN_BIT_LIMIT: u64 = 256;
/// Far more than the math library's relative error.
const MARGIN: f64 = 1e-13;

#[derive(Clone, Debug, PartialEq)]
pub struct Interval {
    low: BigRational,
    high: BigRational,
}

impl From<BigRational> for Interval {
    fn from(value: BigRational) -> Interval {
        Interval {
            low: value.clone(),
            high: value,
        }
    }
}

impl Interval {
    pub fn whole(value: i128) -> Interval {
        BigRational::from(BigInt::from(value)).into()
    }

    /// `None` for an infinity or a NaN.
    pub fn of_float(value: f64) -> Option<Interval> {
        BigRational::from_float(value).map(Interval::from)
    }

    /// The number, if it is known exactly.
    fn exact(&self) -> Option<&BigRational> {
        if self.low == self.high {
            Some(&self.low)
        } else {
            None
        }
    }

    pub fn is_zero(&self) -> bool {
        self.low.is_zero() && self.high.is_zero()
    }

    pub fn is_too_long(&self) -> bool {
        count_bits(&self.low) > BIT_LIMIT || count_bits(&self.high) > BIT_LIMIT
    }

    pub fn is_less(&self, other: &Interval) -> Option<bool> {
        if self.high < other.low {
            Some(true)
        } else if self.low >= other.high {
            Some(false)
        } else {
            None
        }
    }

    pub fn is_equal(&self, other: &Interval) -> Option<bool> {
        if self.high < other.low || other.high < self.low {
            Some(false)
        } else if self.exact().is_some() && other.exact().is_some() {
            Some(true)
        } else {
            None
        }
    }

    /// Truncates and saturates, if both ends give the same integer.
    pub fn to_integer(&self, scalar: Scalar) -> Option<Value> {
        let convert = |end: &BigRational| {
            let whole = end.to_integer();
            whole.clamp(scalar.least().into(), scalar.greatest().into())
        };
        let integer = convert(&self.low);
        if integer != convert(&self.high) {
            return None;
        }
        Some(Value::from_int(scalar, integer.to_i128()?))
    }

    pub fn negated(&self) -> Interval {
        Interval {
            low: -&self.high,
            high: -&self.low,
        }
    }

    pub fn absolute(&self) -> Interval {
        if !self.low.is_negative() {
            self.clone()
        } else if !self.high.is_positive() {
            self.negated()
        } else {
            Interval {
                low: BigRational::zero(),
                high: self.high.clone().max(-&self.low),
            }
        }
    }

    pub fn plus(&self, other: &Interval) -> Interval {
        if let (Some(a), Some(b)) = (self.exact(), other.exact()) {
            return (a + b).into();
        }
        Interval {
            low: &self.low + &other.low,
            high: &self.high + &other.high,
        }
    }

    pub fn times(&self, other: &Interval) -> Interval {
        if let (Some(a), Some(b)) = (self.exact(), other.exact()) {
            return (a * b).into();
        }
        let mut corners = [
            &self.low * &other.low,
            &self.low * &other.high,
            &self.high * &other.low,
            &self.high * &other.high,
        ];
        corners.sort_unstable();
        let [low, _, _, high] = corners;
        Interval { low, high }
    }

    /// `None` if the divisor may be zero.
    pub fn over(&self, divisor: &Interval) -> Option<Interval> {
        if !divisor.low.is_positive() && !divisor.high.is_negative() {
            return None;
        }
        let reciprocal = Interval {
            low: divisor.high.recip(),
            high: divisor.low.recip(),
        };
        Some(self.times(&reciprocal))
    }

    pub fn rounded(&self, rounding: Rounding) -> Interval {
        Interval {
            low: round(rounding, &self.low),
            high: round(rounding, &self.high),
        }
    }

    pub fn square_root(&self) -> Option<Interval> {
        if let Some(value) = self.exact() {
            let root = BigRational::new(value.numer().abs().sqrt(), value.denom().sqrt());
            if &root * &root == *value {
                return Some(root.into());
            }
        }
        self.through_increasing(f64::sqrt)
    }

    /// `op` of this number. Only `pow` and `atan2` have a second operand.
    pub fn library_function(&self, op: Op, second: &Interval) -> Option<Interval> {
        if let Some(value) = self.exact()
            && let Some(result) = rational_result(op, value)
        {
            return Some(result);
        }
        match op {
            Op::Exp => self.through_increasing(libm::exp),
            Op::Exp2 => self.through_increasing(libm::exp2),
            Op::Log => self.through_increasing(libm::log),
            Op::Log2 => self.through_increasing(libm::log2),
            Op::Atan => self.through_increasing(libm::atan),
            Op::Log10 => self.through_increasing(libm::log10),
            Op::Asin => self.through_increasing(libm::asin),
            Op::Sinh => self.through_increasing(libm::sinh),
            Op::Tanh => self.through_increasing(libm::tanh),
            Op::Asinh => self.through_increasing(libm::asinh),
            Op::Acosh => self.through_increasing(libm::acosh),
            Op::Atanh => self.through_increasing(libm::atanh),
            Op::Cbrt => self.through_increasing(libm::cbrt),
            Op::Erf => self.through_increasing(libm::erf),
            Op::Acos => self.negated().through_increasing(|x| libm::acos(-x)),
            Op::Cosh => self.absolute().through_increasing(libm::cosh),
            Op::Atan2 => self.angle(second),
            Op::Sin => self.through_wave(libm::sin),
            Op::Cos => self.through_wave(libm::cos),
            Op::Tan => {
                let sine = self.through_wave(libm::sin)?;
                let cosine = self.through_wave(libm::cos)?;
                sine.over(&cosine)
            }
            Op::Pow => self.power(second),
            _ => None,
        }
    }

    /// The angle of the point (`x`, this number). `None` on the cut, where the sign of a zero would decide.
    fn angle(&self, x: &Interval) -> Option<Interval> {
        if x.low.is_positive() {
            return self.over(x)?.library_function(Op::Atan, x);
        }
        let from_axis = x.over(self)?.through_increasing(libm::atan)?;
        let quarter = std::f64::consts::FRAC_PI_2;
        let axis = if self.low.is_positive() {
            quarter
        } else {
            -quarter
        };
        Some(Interval::widened(axis, axis)?.plus(&from_axis.negated()))
    }

    fn power(&self, exponent: &Interval) -> Option<Interval> {
        if let Some(base) = self.exact()
            && let Some(whole) = exponent.exact().and_then(small_integer)
            && (whole >= 0 || !base.is_zero())
        {
            return Some(base.pow(whole).into());
        }
        let logarithm = self.through_increasing(libm::log)?;
        logarithm.times(exponent).through_increasing(libm::exp)
    }

    /// An increasing function takes the ends of an interval to the ends of its image.
    fn through_increasing(&self, function: fn(f64) -> f64) -> Option<Interval> {
        let [low, high] = self.enclosing_floats()?;
        Interval::widened(function(low), function(high))
    }

    /// For `sin` and `cos`, which change no faster than their operand does.
    fn through_wave(&self, function: fn(f64) -> f64) -> Option<Interval> {
        let [low, high] = self.enclosing_floats()?;
        let at_low = function(low);
        let reach = high - low + MARGIN;
        Interval::widened(at_low - reach, at_low + reach)
    }

    fn enclosing_floats(&self) -> Option<[f64; 2]> {
        let low = self.low.to_f64()?.next_down();
        let high = self.high.to_f64()?.next_up();
        Some([low, high])
    }

    /// From `low` to `high`, with room for the error in computing them.
    fn widened(low: f64, high: f64) -> Option<Interval> {
        let margin = |end: f64| end.abs() * MARGIN + f64::MIN_POSITIVE;
        Some(Interval {
            low: BigRational::from_float(low - margin(low))?,
            high: BigRational::from_float(high + margin(high))?,
        })
    }

    pub fn nearby_float(&self) -> f64 {
        self.low.to_f64().unwrap_or(f64::NAN)
    }

    /// The shortest text that is true of the number: "0.5", "1/3" or "about 1.414213562".
    pub fn text(&self) -> String {
        let near = self.nearby_float();
        if let Some(exact) = self.exact() {
            if BigRational::from_float(near).as_ref() == Some(exact) {
                return value_text(Value::from_float(Scalar::F64, near));
            }
            if count_bits(exact) <= SHOWN_BIT_LIMIT {
                return exact.to_string();
            }
        }
        let to_ten_digits: f64 = format!("{near:.9e}").parse().unwrap_or(near);
        format!("about {to_ten_digits:?}")
    }
}

fn count_bits(value: &BigRational) -> u64 {
    value.numer().bits() + value.denom().bits()
}

fn round(rounding: Rounding, value: &BigRational) -> BigRational {
    match rounding {
        Rounding::Floor => value.floor(),
        Rounding::Ceil => value.ceil(),
        Rounding::Trunc => value.trunc(),
        Rounding::Round => {
            // The library rounds a tie away from zero. If that is odd, the even one is toward zero.
            let nearest = value.round();
            let is_tie = *value.denom() == BigInt::from(2);
            if is_tie && nearest.numer().is_odd() {
                value.trunc()
            } else {
                nearest
            }
        }
    }
}

/// `value`, if it is a whole number that is small enough to be an exponent.
fn small_integer(value: &BigRational) -> Option<i32> {
    if !value.is_integer() {
        return None;
    }
    value.numer().to_i8().map(i32::from)
}

/// The exact result, at the few points where a library function has a rational one.
fn rational_result(op: Op, value: &BigRational) -> Option<Interval> {
    let is_power_of_two = |n: &BigInt| n.is_positive() && n.magnitude().count_ones() == 1;
    match op {
        Op::Sin | Op::Tan | Op::Atan if value.is_zero() => Some(Interval::whole(0)),
        Op::Asin | Op::Sinh | Op::Tanh if value.is_zero() => Some(Interval::whole(0)),
        Op::Asinh | Op::Atanh | Op::Cbrt | Op::Erf if value.is_zero() => Some(Interval::whole(0)),
        Op::Exp | Op::Cos | Op::Cosh if value.is_zero() => Some(Interval::whole(1)),
        Op::Log | Op::Log10 | Op::Acos | Op::Acosh if value.is_one() => Some(Interval::whole(0)),
        Op::Exp2 => {
            let two = BigRational::from(BigInt::from(2));
            Some(two.pow(small_integer(value)?).into())
        }
        Op::Log2 if is_power_of_two(value.numer()) && is_power_of_two(value.denom()) => {
            let exponent = i128::from(value.numer().bits()) - i128::from(value.denom().bits());
            Some(Interval::whole(exponent))
        }
        _ => None,
    }
}
