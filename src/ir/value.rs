//! One scalar value, kept as its bits.

use super::Scalar;
use half::f16;
use serde::{Deserialize, Serialize};

/// Values compare by type and bits, so `0.0`, `-0.0` and `0` all differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Value {
    pub scalar: Scalar,
    /// Those above the type's width are zero. A complex value has its real part in the low half.
    pub bits: u128,
}

impl Value {
    /// Keeps as many of the low `bits` as the type has.
    pub fn from_bits(scalar: Scalar, bits: u128) -> Value {
        Value {
            scalar,
            bits: bits & scalar.mask(),
        }
    }

    pub fn from_bool(value: bool) -> Value {
        Value {
            scalar: Scalar::Bool,
            bits: value.into(),
        }
    }

    /// Wraps `value` into an integer type.
    pub fn from_int(scalar: Scalar, value: i128) -> Value {
        Value::from_bits(scalar, value as u128)
    }

    /// Rounds `value` once to a float type. A NaN becomes the canonical quiet one.
    pub fn from_float(scalar: Scalar, value: f64) -> Value {
        if value.is_nan() {
            return Value::canonical_nan(scalar);
        }
        let bits = match scalar {
            Scalar::F16 => f16::from_f32(round_to_odd(value)).to_bits().into(),
            Scalar::F32 => (value as f32).to_bits().into(),
            _ => value.to_bits().into(),
        };
        Value { scalar, bits }
    }

    /// The NaN that stands for all of them: positive and quiet, with no payload.
    fn canonical_nan(scalar: Scalar) -> Value {
        let bits = match scalar {
            Scalar::F16 => 0x7e00,
            Scalar::F32 => 0x7fc0_0000,
            _ => 0x7ff8_0000_0000_0000,
        };
        Value { scalar, bits }
    }

    /// Joins two floats of one type.
    pub fn from_parts(real: Value, imag: Value) -> Value {
        Value {
            scalar: real.scalar.complex(),
            bits: real.bits | imag.bits << real.scalar.bits(),
        }
    }

    /// A small whole number, in any type.
    pub fn whole(scalar: Scalar, value: i32) -> Value {
        if scalar.is_complex() {
            let part = scalar.part();
            Value::from_parts(Value::whole(part, value), Value::zero(part))
        } else if scalar.is_float() {
            Value::from_float(scalar, value.into())
        } else {
            Value::from_int(scalar, value.into())
        }
    }

    pub fn zero(scalar: Scalar) -> Value {
        Value { scalar, bits: 0 }
    }

    /// The least finite value of a real type.
    pub fn least(scalar: Scalar) -> Value {
        if scalar.is_float() {
            Value::from_float(scalar, -Value::greatest(scalar).float())
        } else {
            Value::from_int(scalar, scalar.least())
        }
    }

    /// The greatest finite value of a real type.
    pub fn greatest(scalar: Scalar) -> Value {
        if scalar.is_float() {
            // Positive floats are ordered as their bits are.
            let infinity = Value::from_float(scalar, f64::INFINITY);
            Value::from_bits(scalar, infinity.bits - 1)
        } else {
            Value::from_int(scalar, scalar.greatest())
        }
    }

    pub fn is_true(self) -> bool {
        self.bits != 0
    }

    /// The number that an integer or `bool` stands for.
    pub fn int(self) -> i128 {
        self.scalar.wrap(self.bits as i128)
    }

    /// The number that a float stands for; every float type fits in `f64`.
    pub fn float(self) -> f64 {
        match self.scalar {
            Scalar::F16 => f16::from_bits(self.bits as u16).to_f32().into(),
            Scalar::F32 => f32::from_bits(self.bits as u32).into(),
            _ => f64::from_bits(self.bits as u64),
        }
    }

    /// The real and the imaginary part of a complex value.
    pub fn parts(self) -> (Value, Value) {
        let part = self.scalar.part();
        let real = Value::from_bits(part, self.bits);
        let imag = Value::from_bits(part, self.bits >> part.bits());
        (real, imag)
    }

    /// The bit that holds a float's or an integer's sign.
    pub fn sign_bit(scalar: Scalar) -> u128 {
        1 << (scalar.bits() - 1)
    }

    /// The same value with any NaN replaced by the canonical one.
    pub fn canonical(self) -> Value {
        if self.scalar.is_complex() {
            let (real, imag) = self.parts();
            Value::from_parts(real.canonical(), imag.canonical())
        } else if self.scalar.is_float() && self.float().is_nan() {
            Value::canonical_nan(self.scalar)
        } else {
            self
        }
    }

    /// Whether `test` holds for a float, or for either part of a complex value.
    pub fn any_float(self, test: impl Fn(f64) -> bool) -> bool {
        if self.scalar.is_complex() {
            let (real, imag) = self.parts();
            test(real.float()) || test(imag.float())
        } else {
            self.scalar.is_float() && test(self.float())
        }
    }
}

/// Narrows to `f32` by rounding to odd: an inexact result takes the neighbour whose last bit is 1.
///
/// Rounding to nearest twice can go wrong, when the first rounding lands on a tie of the second.
/// An odd `f32` is never a tie of `f16`, so rounding it again gives what one rounding would have.
fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    let is_exact = f64::from(nearest) == value;
    let is_odd = nearest.to_bits() & 1 == 1;
    if is_exact || is_odd || nearest.is_infinite() {
        nearest
    } else if f64::from(nearest) < value {
        nearest.next_up()
    } else {
        nearest.next_down()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn f16_rounds_once_around_every_midpoint() {
        for low in 0..0x7bffu128 {
            let float = |bits| Value::from_bits(Scalar::F16, bits).float();
            let middle = (float(low) + float(low + 1)) / 2.0;
            let rounded = |value| Value::from_float(Scalar::F16, value).bits;
            assert_eq!(rounded(middle.next_down()), low);
            assert_eq!(rounded(middle), low + (low & 1));
            assert_eq!(rounded(middle.next_up()), low + 1);
            assert_eq!(rounded(-middle.next_up()), (low + 1) | 0x8000);
        }
    }
}
