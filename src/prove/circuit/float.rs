//! Circuits for float arithmetic and comparisons.
//!
//! Signs are kept apart from sizes, and operands are ordered by size alone. So `-a * b` and `-(a * b)` share
//! every gate but the sign's, and the solver never has to compare two multipliers.

use super::rounding::{Format, Number, size};
use super::words::{complement, constant, pad_below, resize, top};
use super::{Bit, Bits, Circuit};
use crate::prove::term::Sign;

/// Bits below the last digit of a sum. With fewer, a difference could round the wrong way.
const GUARD_BITS: usize = 3;

/// The digits without the constant zeros at their low end.
fn significant(digits: &[Bit]) -> &[Bit] {
    &digits[digits
        .iter()
        .position(|&bit| bit != Bit::FALSE)
        .unwrap_or(0)..]
}

impl Circuit {
    /// Equal bits, or two NaNs.
    pub fn float_same(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        let nans = [a, b].map(|float| self.is_nan(float));
        let cases = [self.equal(a, b), self.all(&nans)];
        self.any(&cases)
    }

    pub fn float_equal(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        let (zeros, nans) = (
            [a, b].map(|float| self.is_zero(float)),
            [a, b].map(|float| self.is_nan(float)),
        );
        let cases = [self.equal(a, b), self.all(&zeros)];
        let (equal, unordered) = (self.any(&cases), self.any(&nans));
        self.and(equal, !unordered)
    }

    pub fn float_less(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        let (zeros, nans) = (
            [a, b].map(|float| self.is_zero(float)),
            [a, b].map(|float| self.is_nan(float)),
        );
        let [smaller, larger] =
            [(a, b), (b, a)].map(|(a, b)| self.less(Sign::Unsigned, size(a), size(b)));
        let (if_negative, if_positive) = (self.or(!top(b), larger), self.and(!top(b), smaller));
        let conditions = [
            self.choose(top(a), if_negative, if_positive),
            !self.all(&zeros),
            !self.any(&nans),
        ];
        self.all(&conditions)
    }

    /// The exact sum, but for one bit that stands for all below it.
    pub fn sum(&mut self, x: &Number, y: &Number, format: Format) -> Number {
        let width = significant(&x.digits)
            .len()
            .max(significant(&y.digits).len())
            .max(format.precision());
        let [x_digits, y_digits] =
            [x, y].map(|number| pad_below(significant(&number.digits), width));
        let (x, x_digits, y, y_digits) = if (&x.exponent, &x_digits) < (&y.exponent, &y_digits) {
            (y, y_digits, x, x_digits)
        } else {
            (x, x_digits, y, y_digits)
        };
        let is_smaller = self.less(
            Sign::Signed,
            &[&x_digits[..], &x.exponent].concat(),
            &[&y_digits[..], &y.exponent].concat(),
        );
        let is_smaller = self.or(x.zero, is_smaller);
        let swap = self.and(!y.zero, is_smaller);
        let [large, small] = [swap, !swap].map(|takes_y| {
            pad_below(
                &self.select(takes_y, &y_digits, &x_digits),
                width + GUARD_BITS,
            )
        });
        let [high, low] =
            [swap, !swap].map(|takes_y| self.select(takes_y, &y.exponent, &x.exponent));
        let (has_zero, distance) = (self.or(x.zero, y.zero), self.subtract(&high, &low));
        let small = self.keep_if(!has_zero, &small);
        let (mut aligned, lost) = self.shift_right(&small, size(&distance), Bit::FALSE);
        aligned[0] = self.or(aligned[0], lost);
        let signs_differ = self.xor(x.negative, y.negative);
        let subtracts = self.and(signs_differ, !has_zero);
        let [large, aligned] =
            [large, aligned].map(|digits| resize(&digits, Sign::Unsigned, digits.len() + 1));
        let addend = self.select(subtracts, &complement(&aligned), &aligned);
        let (digits, exponent) = (
            self.add_carrying(&large, &addend, subtracts).0,
            self.increment_if(Bit::TRUE, &high),
        );
        let mut sum = self.number(Bit::FALSE, &exponent, &digits);
        let both_zero = self.and(x.zero, y.zero);
        sum.zero = self.or(sum.zero, both_zero);
        let (of_larger, of_zero) = (
            self.choose(swap, y.negative, x.negative),
            self.and(x.negative, y.negative),
        );
        let if_finite = self.choose(sum.zero, of_zero, of_larger);
        let if_x_is_finite = self.choose(y.infinite, y.negative, if_finite);
        let infinities_cancel = self.all(&[x.infinite, y.infinite, signs_differ]);
        Number {
            negative: self.choose(x.infinite, x.negative, if_x_is_finite),
            nan: self.any(&[x.nan, y.nan, infinities_cancel]),
            infinite: self.or(x.infinite, y.infinite),
            ..sum
        }
    }

    pub fn product(&mut self, x: &Number, y: &Number) -> Number {
        let digits = self.multiply_wide(Sign::Unsigned, &x.digits, &y.digits);
        let (is_long, doubled) = (top(&digits), pad_below(size(&digits), digits.len()));
        let undefined = [
            self.and(x.zero, y.infinite),
            self.and(x.infinite, y.zero),
            self.or(x.nan, y.nan),
        ];
        Number {
            negative: self.xor(x.negative, y.negative),
            nan: self.any(&undefined),
            infinite: self.or(x.infinite, y.infinite),
            zero: self.or(x.zero, y.zero),
            exponent: self.add_carrying(&x.exponent, &y.exponent, is_long).0,
            digits: [
                self.select(is_long, size(&digits), &doubled),
                vec![Bit::TRUE],
            ]
            .concat(),
        }
    }

    pub fn quotient(&mut self, x: &Number, y: &Number) -> Number {
        let mut remainder = resize(&x.digits, Sign::Unsigned, x.digits.len() + 1);
        let mut digits = constant(0, x.digits.len() + 2);
        for digit in digits.iter_mut().rev() {
            *digit = self.reduce(&mut remainder, &y.digits);
            remainder = pad_below(size(&remainder), remainder.len());
        }
        let (is_long, doubled) = (top(&digits), pad_below(size(&digits), digits.len()));
        let undefined = [
            self.and(x.zero, y.zero),
            self.and(x.infinite, y.infinite),
            self.or(x.nan, y.nan),
        ];
        Number {
            negative: self.xor(x.negative, y.negative),
            nan: self.any(&undefined),
            infinite: self.or(x.infinite, y.zero),
            zero: self.or(x.zero, y.infinite),
            exponent: self
                .add_carrying(&x.exponent, &complement(&y.exponent), is_long)
                .0,
            digits: [
                vec![self.any(&remainder)],
                self.select(is_long, size(&digits), &doubled),
                vec![Bit::TRUE],
            ]
            .concat(),
        }
    }

    /// Finds the root a digit at a time, as by hand.
    pub fn square_root(&mut self, x: &Number) -> Number {
        let width = 2 * x.digits.len() + 2;
        let halved = pad_below(&[&x.digits[..], &[Bit::FALSE]].concat(), width);
        let radicand = self.select(x.exponent[0], &pad_below(&x.digits, width), &halved);
        let (mut root, mut remainder) = (Bits::new(), Bits::new());
        for pair in radicand.rchunks(2) {
            remainder = resize(&[pair, &remainder].concat(), Sign::Unsigned, root.len() + 3);
            let digit = self.reduce(
                &mut remainder,
                &[&[Bit::TRUE, Bit::FALSE], &root[..]].concat(),
            );
            root.insert(0, digit);
        }
        let is_below_zero = self.and(x.negative, !x.zero);
        Number {
            nan: self.or(x.nan, is_below_zero),
            exponent: resize(&x.exponent[1..], Sign::Signed, x.exponent.len()),
            digits: [&[self.any(&remainder)], size(&root), &[Bit::TRUE]].concat(),
            ..*x
        }
    }

    /// C's `fmod`. `reduced` gives the size of the remainder where both operands are finite and the first is the larger.
    pub fn float_remainder(&mut self, a: &[Bit], b: &[Bit], reduced: &[Bit]) -> Bits {
        let is_smaller = self.less(Sign::Unsigned, size(a), size(b));
        let undefined = [
            self.is_nan(a),
            self.is_nan(b),
            self.is_infinite(a),
            self.is_zero(b),
        ];
        let (is_nan, rest) = (
            self.any(&undefined),
            self.select(is_smaller, size(a), reduced),
        );
        self.nan_if(is_nan, &[rest, vec![top(a)]].concat())
    }

    /// Long division, with a step for each power of two by which the operands can differ.
    pub fn reduced_size(&mut self, x: &Number, y: &Number, format: Format) -> Bits {
        let distance = self.subtract(&x.exponent, &y.exponent);
        let mut remainder = resize(&x.digits, Sign::Unsigned, x.digits.len() + 1);
        self.reduce(&mut remainder, &y.digits);
        for step in 0..2 * format.bias() + format.fraction as i128 {
            let goes_on = self.less(Sign::Signed, &constant(step, distance.len()), &distance);
            remainder = self.select(
                goes_on,
                &pad_below(size(&remainder), remainder.len()),
                &remainder,
            );
            self.reduce(&mut remainder, &y.digits);
        }
        let number = self.number(Bit::FALSE, &y.exponent, size(&remainder));
        size(&self.round(&number, format)).to_vec()
    }
}
