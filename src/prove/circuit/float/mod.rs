//! Circuits for IEEE 754 floats. This file has their layout, their classes and their comparisons.
//!
//! From the lowest bit up, a float is a fraction, an exponent field and a sign. A normal float is
//! `1.fraction * 2^(field - bias)`. A field of 0 marks zero and the subnormals, which are
//! `0.fraction * 2^(1 - bias)`, and a field of all ones marks infinity and NaN. In `f16` the bias
//! is 15, so 3.0, which is `1.1 * 2^1` in binary, is written `0 10000 1000000000`.
//!
//! The field and the fraction together are the magnitude. Apart from NaNs, magnitudes are ordered
//! as unsigned integers are, and adding 1 to one gives the next float.

mod arithmetic;
mod conversion;
mod rounding;

pub use rounding::Unpacked;

use super::words::{constant, top, without_top};
use super::{Bit, Bits, Circuit};
use crate::prove::term::{Sign, float_type};

/// The layout of a float type.
#[derive(Clone, Copy)]
pub struct Format {
    fraction_bits: usize,
    field_bits: usize,
}

impl Format {
    pub fn of(width: usize) -> Format {
        let precision = float_type(width as u32).precision() as usize;
        Format {
            fraction_bits: precision - 1,
            field_bits: width - precision,
        }
    }

    /// The bits of the significand: the fraction, and the hidden 1 above it.
    fn precision(self) -> usize {
        self.fraction_bits + 1
    }

    fn bias(self) -> i128 {
        (1 << (self.field_bits - 1)) - 1
    }

    /// Enough bits for the signed exponent of any product or quotient.
    fn exponent_bits(self) -> usize {
        self.field_bits + 3
    }

    pub fn magnitude_bits(self) -> usize {
        self.fraction_bits + self.field_bits
    }

    /// The magnitude of 2 to the `exponent`, which has to be a normal float.
    pub fn power_of_two(self, exponent: i128) -> Bits {
        let field = self.bias() + exponent;
        constant(field << self.fraction_bits, self.magnitude_bits())
    }

    /// The magnitude of infinity, whose field is all ones.
    fn infinity(self) -> Bits {
        constant(-1 << self.fraction_bits, self.magnitude_bits())
    }

    /// The canonical NaN: positive, with a field of all ones and the top bit of the fraction.
    fn nan(self) -> Bits {
        let mut nan = self.infinity();
        nan[self.fraction_bits - 1] = Bit::TRUE;
        nan.push(Bit::FALSE);
        nan
    }
}

/// A float without its sign.
pub fn magnitude(float: &[Bit]) -> &[Bit] {
    without_top(float)
}

fn fraction(float: &[Bit]) -> &[Bit] {
    &float[..Format::of(float.len()).fraction_bits]
}

/// The exponent as it is stored, with the bias added.
fn field(float: &[Bit]) -> &[Bit] {
    &magnitude(float)[Format::of(float.len()).fraction_bits..]
}

impl Circuit {
    pub fn is_nan(&mut self, float: &[Bit]) -> Bit {
        let is_special = self.all(field(float));
        let has_fraction = self.any(fraction(float));
        self.and(is_special, has_fraction)
    }

    pub fn is_infinite(&mut self, float: &[Bit]) -> Bit {
        let is_special = self.all(field(float));
        let has_fraction = self.any(fraction(float));
        self.and(is_special, !has_fraction)
    }

    pub fn is_zero(&mut self, float: &[Bit]) -> Bit {
        let has_field = self.any(field(float));
        let has_fraction = self.any(fraction(float));
        self.and(!has_field, !has_fraction)
    }

    /// `condition ? NaN : float`.
    fn nan_if(&mut self, condition: Bit, float: &[Bit]) -> Bits {
        self.select(condition, &Format::of(float.len()).nan(), float)
    }

    /// Equal bits, or two NaNs.
    pub fn float_same(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        let a_is_nan = self.is_nan(a);
        let b_is_nan = self.is_nan(b);
        let same_bits = self.equal(a, b);
        let both_nan = self.and(a_is_nan, b_is_nan);
        self.or(same_bits, both_nan)
    }

    /// `a == b`: the two zeros are equal, and a NaN equals nothing.
    pub fn float_equal(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        let zeros = [self.is_zero(a), self.is_zero(b)];
        let nans = [self.is_nan(a), self.is_nan(b)];

        let same_bits = self.equal(a, b);
        let both_zero = self.all(&zeros);
        let is_equal = self.or(same_bits, both_zero);
        let is_unordered = self.any(&nans);
        self.and(is_equal, !is_unordered)
    }

    /// `a < b`, by the signs and then the magnitudes.
    pub fn float_less(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        let zeros = [self.is_zero(a), self.is_zero(b)];
        let nans = [self.is_nan(a), self.is_nan(b)];

        let a_is_smaller = self.less(Sign::Unsigned, magnitude(a), magnitude(b));
        let a_is_larger = self.less(Sign::Unsigned, magnitude(b), magnitude(a));
        let b_is_positive = !top(b);
        let if_a_is_negative = self.or(b_is_positive, a_is_larger);
        let if_a_is_positive = self.and(b_is_positive, a_is_smaller);
        let is_less = self.mux(top(a), if_a_is_negative, if_a_is_positive);

        let both_zero = self.all(&zeros);
        let is_unordered = self.any(&nans);
        self.all(&[is_less, !both_zero, !is_unordered])
    }
}
