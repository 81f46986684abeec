//! Float arithmetic on unpacked numbers, before rounding.
//!
//! A sum aligns the smaller operand with the larger, adds or subtracts, and normalises:
//! `1.1 * 2^3 + 1.0 * 2^1` is `(1.1 + 0.01) * 2^3`. A product multiplies the significands and adds
//! the exponents. A quotient, a square root and a remainder use restoring division's step. Each
//! result is exact, or ends in a sticky bit that lies below the guard bit of the rounding.
//!
//! Signs are kept apart from magnitudes, and operands are ordered by magnitude alone. So `-a * b`
//! and `-(a * b)` share every gate but the sign's, and the solver never compares two multipliers.

use super::{Format, Unpacked, magnitude};
use crate::prove::circuit::words::{
    complement, constant, doubled, pad_below, resize, top, with_top, without_top, zero_extend,
};
use crate::prove::circuit::{Bit, Bits, Circuit};
use crate::prove::term::Sign;

/// The guard, round and sticky bits below the last place of a sum. With fewer, a difference could
/// round the wrong way.
const GUARD_BITS: usize = 3;

/// The operands of a sum, shifted to one exponent.
struct Aligned {
    /// Whether the second operand is the one of larger magnitude.
    y_is_larger: Bit,
    /// Whether either operand is zero. `smaller` is then zero.
    has_zero: Bit,
    exponent: Bits,
    larger: Bits,
    smaller: Bits,
}

impl Circuit {
    pub fn sum(&mut self, x: &Unpacked, y: &Unpacked, format: Format) -> Unpacked {
        let width = format
            .precision()
            .max(significant_bits(x).len())
            .max(significant_bits(y).len());
        let x = with_significand_of(width, x);
        let y = with_significand_of(width, y);

        // A canonical order of the wires makes `x + y` and `y + x` the same gates.
        if (&x.exponent, &x.significand) < (&y.exponent, &y.significand) {
            self.sum_of_equal_widths(&y, &x)
        } else {
            self.sum_of_equal_widths(&x, &y)
        }
    }

    fn sum_of_equal_widths(&mut self, x: &Unpacked, y: &Unpacked) -> Unpacked {
        let aligned = self.align(x, y);
        let signs_differ = self.xor(x.is_negative, y.is_negative);
        let subtracts = self.and(signs_differ, !aligned.has_zero);

        // One more bit on top takes the carry.
        let larger = with_top(&aligned.larger, Bit::FALSE);
        let smaller = with_top(&aligned.smaller, Bit::FALSE);
        let addend = self.select(subtracts, &complement(&smaller), &smaller);
        let bits = self.add_with_carry(&larger, &addend, subtracts).sum;
        let exponent = self.increment_if(Bit::TRUE, &aligned.exponent);
        let mut sum = self.finite_number(Bit::FALSE, &exponent, &bits);
        let both_zero = self.and(x.is_zero, y.is_zero);
        sum.is_zero = self.or(sum.is_zero, both_zero);

        // The sum has the sign of the larger operand. A zero is negative only as `-0.0 + -0.0`.
        let sign_of_larger = self.mux(aligned.y_is_larger, y.is_negative, x.is_negative);
        let sign_of_zero = self.and(x.is_negative, y.is_negative);
        let sign_if_finite = self.mux(sum.is_zero, sign_of_zero, sign_of_larger);
        let sign_if_x_is_finite = self.mux(y.is_infinite, y.is_negative, sign_if_finite);

        let infinities_cancel = self.all(&[x.is_infinite, y.is_infinite, signs_differ]);
        sum.is_negative = self.mux(x.is_infinite, x.is_negative, sign_if_x_is_finite);
        sum.is_nan = self.any(&[x.is_nan, y.is_nan, infinities_cancel]);
        sum.is_infinite = self.or(x.is_infinite, y.is_infinite);
        sum
    }

    /// Shifts the operand of smaller magnitude right, to the exponent of the larger.
    fn align(&mut self, x: &Unpacked, y: &Unpacked) -> Aligned {
        // With the exponent above the significand, one comparison orders the magnitudes.
        let x_key = [&x.significand[..], &x.exponent].concat();
        let y_key = [&y.significand[..], &y.exponent].concat();
        let x_key_is_less = self.less(Sign::Signed, &x_key, &y_key);
        let x_is_zero_or_less = self.or(x.is_zero, x_key_is_less);
        let y_is_larger = self.and(!y.is_zero, x_is_zero_or_less);

        let larger = self.select(y_is_larger, &y.significand, &x.significand);
        let smaller = self.select(y_is_larger, &x.significand, &y.significand);
        let exponent = self.select(y_is_larger, &y.exponent, &x.exponent);
        let smaller_exponent = self.select(y_is_larger, &x.exponent, &y.exponent);

        let width = larger.len() + GUARD_BITS;
        let has_zero = self.or(x.is_zero, y.is_zero);
        let distance = self.subtract(&exponent, &smaller_exponent);
        let smaller = self.keep_if(!has_zero, &pad_below(&smaller, width));
        let shifted = self.shift_right(&smaller, without_top(&distance), Bit::FALSE);
        let mut smaller = shifted.word;
        smaller[0] = self.or(smaller[0], shifted.sticky);

        Aligned {
            y_is_larger,
            has_zero,
            exponent,
            larger: pad_below(&larger, width),
            smaller,
        }
    }

    pub fn product(&mut self, x: &Unpacked, y: &Unpacked) -> Unpacked {
        // Both significands lie in [1, 2), so their product lies in [1, 4).
        let bits = self.multiply_wide(Sign::Unsigned, &x.significand, &y.significand);
        let is_at_least_two = top(&bits);

        let nan_cases = [
            self.and(x.is_zero, y.is_infinite),
            self.and(x.is_infinite, y.is_zero),
            self.or(x.is_nan, y.is_nan),
        ];
        let is_negative = self.xor(x.is_negative, y.is_negative);
        let is_nan = self.any(&nan_cases);
        let is_infinite = self.or(x.is_infinite, y.is_infinite);
        let is_zero = self.or(x.is_zero, y.is_zero);
        let exponent = self.add_with_carry(&x.exponent, &y.exponent, is_at_least_two);
        Unpacked {
            is_negative,
            is_nan,
            is_infinite,
            is_zero,
            exponent: exponent.sum,
            significand: self.normalise_by_one(&bits),
        }
    }

    pub fn quotient(&mut self, x: &Unpacked, y: &Unpacked) -> Unpacked {
        // The quotient lies in (1/2, 2), so it takes one bit more in case the first is 0, and one
        // for the guard.
        let mut bits = constant(0, x.significand.len() + 2);
        let mut remainder = with_top(&x.significand, Bit::FALSE);
        for bit in bits.iter_mut().rev() {
            *bit = self.try_subtract(&mut remainder, &y.significand);
            remainder = doubled(&remainder);
        }
        let is_at_least_one = top(&bits);

        let nan_cases = [
            self.and(x.is_zero, y.is_zero),
            self.and(x.is_infinite, y.is_infinite),
            self.or(x.is_nan, y.is_nan),
        ];
        let is_negative = self.xor(x.is_negative, y.is_negative);
        let is_nan = self.any(&nan_cases);
        let is_infinite = self.or(x.is_infinite, y.is_zero);
        let is_zero = self.or(x.is_zero, y.is_infinite);
        // `x + !y` is `x - y - 1`, which is right for a quotient below 1.
        let exponent = self.add_with_carry(&x.exponent, &complement(&y.exponent), is_at_least_one);

        let sticky = self.any(&remainder);
        let mut significand = self.normalise_by_one(&bits);
        significand.insert(0, sticky);
        Unpacked {
            is_negative,
            is_nan,
            is_infinite,
            is_zero,
            exponent: exponent.sum,
            significand,
        }
    }

    /// Normalises `bits`, of which the top one or the next is set.
    fn normalise_by_one(&mut self, bits: &[Bit]) -> Bits {
        let shifted = doubled(bits);
        let below_top = self.select(top(bits), without_top(bits), without_top(&shifted));
        with_top(&below_top, Bit::TRUE)
    }

    /// The digit-by-digit method. Each step brings down two bits of the radicand. Appending a 1
    /// to the root r adds `4r + 1` to its square, so that is what the step tries to subtract.
    pub fn square_root(&mut self, x: &Unpacked) -> Unpacked {
        // The exponent is halved, so an odd one first gives a factor of 2 to the radicand.
        let width = 2 * x.significand.len() + 2;
        let exponent_is_odd = x.exponent[0];
        let if_odd = pad_below(&x.significand, width);
        let if_even = pad_below(&with_top(&x.significand, Bit::FALSE), width);
        let radicand = self.select(exponent_is_odd, &if_odd, &if_even);

        let mut root = Bits::new();
        let mut remainder = Bits::new();
        for pair in radicand.rchunks(2) {
            remainder = zero_extend(&[pair, &remainder].concat(), root.len() + 3);
            let four_r_plus_one = [&[Bit::TRUE, Bit::FALSE], &root[..]].concat();
            let bit = self.try_subtract(&mut remainder, &four_r_plus_one);
            root.insert(0, bit);
        }

        let is_below_zero = self.and(x.is_negative, !x.is_zero);
        let is_nan = self.or(x.is_nan, is_below_zero);
        let sticky = self.any(&remainder);
        Unpacked {
            is_nan,
            exponent: resize(&x.exponent[1..], Sign::Signed, x.exponent.len()),
            significand: [&[sticky], without_top(&root), &[Bit::TRUE]].concat(),
            ..*x
        }
    }

    /// C's `fmod`, with its special cases. `reduced` is the magnitude of the remainder where both
    /// operands are finite and that of `a` is not the smaller.
    pub fn float_remainder(&mut self, a: &[Bit], b: &[Bit], reduced: &[Bit]) -> Bits {
        let a_is_smaller = self.less(Sign::Unsigned, magnitude(a), magnitude(b));
        let nan_cases = [
            self.is_nan(a),
            self.is_nan(b),
            self.is_infinite(a),
            self.is_zero(b),
        ];
        let is_nan = self.any(&nan_cases);
        let remainder = self.select(a_is_smaller, magnitude(a), reduced);
        self.nan_if(is_nan, &with_top(&remainder, top(a)))
    }

    /// The `reduced` of [`Circuit::float_remainder`], by long division. There is a step for each
    /// power of two by which the operands can differ, and those that are not needed do nothing.
    pub fn reduced_magnitude(&mut self, x: &Unpacked, y: &Unpacked, format: Format) -> Bits {
        let distance = self.subtract(&x.exponent, &y.exponent);
        let greatest_distance = 2 * format.bias() + format.fraction_bits as i128;

        let mut remainder = with_top(&x.significand, Bit::FALSE);
        self.try_subtract(&mut remainder, &y.significand);
        for step in 0..greatest_distance {
            let is_needed = self.less(Sign::Signed, &constant(step, distance.len()), &distance);
            remainder = self.select(is_needed, &doubled(&remainder), &remainder);
            self.try_subtract(&mut remainder, &y.significand);
        }

        let number = self.finite_number(Bit::FALSE, &y.exponent, without_top(&remainder));
        let packed = self.round(&number, format);
        magnitude(&packed).to_vec()
    }
}

/// The significand without the constant zeros at its low end.
fn significant_bits(number: &Unpacked) -> &[Bit] {
    let bits = &number.significand;
    let lowest = bits.iter().position(|&bit| bit != Bit::FALSE);
    &bits[lowest.unwrap_or(0)..]
}

/// The same number, with zeros added or dropped at the low end of its significand.
fn with_significand_of(width: usize, number: &Unpacked) -> Unpacked {
    Unpacked {
        exponent: number.exponent.clone(),
        significand: pad_below(significant_bits(number), width),
        ..*number
    }
}
