//! Unpacking a float, and rounding to nearest with guard and sticky bits.
//!
//! An operation unpacks its operands, computes with more bits than the format has, and rounds
//! once. Rounding needs only two facts about the bits that it drops. The guard bit is the first
//! of them, and is worth half of the last place. The sticky bit says whether any below it is set.
//! A result rounds up if the guard bit is set and so is the sticky bit (it is past the half) or
//! the last kept bit (it is a tie, and ties go to even).
//!
//! To three bits, `1.00|11` rounds up to `1.01`. The tie `1.00|10` stays `1.00`, and the tie
//! `1.01|10` becomes `1.10`. So an operation need not be exact: it may replace everything below
//! the guard bit by one sticky bit.

use super::{Format, field, fraction};
use crate::prove::circuit::words::{
    constant, pad_below, resize, top, with_top, without_top, zero_extend,
};
use crate::prove::circuit::{Bit, Bits, Circuit};
use crate::prove::term::Sign;

/// A number of any precision, with no bias and no subnormals.
///
/// `is_nan` overrides `is_infinite`, that overrides `is_zero`, and that the significand.
#[derive(Clone)]
pub struct Unpacked {
    pub is_negative: Bit,
    pub is_nan: Bit,
    pub is_infinite: Bit,
    pub is_zero: Bit,
    /// The power of two that the significand's top bit stands for, in two's complement.
    pub exponent: Bits,
    /// Normalised: its top bit is set. Its lowest may be a sticky bit.
    pub significand: Bits,
}

/// A significand that is cut to a format's precision.
struct Cut {
    /// The guard bit, and the kept bits above it.
    bits: Bits,
    is_subnormal: Bit,
    sticky: Bit,
}

impl Circuit {
    pub fn unpack(&mut self, float: &[Bit]) -> Unpacked {
        let format = Format::of(float.len());
        let width = format.exponent_bits();
        let is_normal = self.any(field(float));

        // A subnormal has a hidden 0. It is shifted up, and its exponent lowered to match.
        let subnormal = self.normalise(&with_top(fraction(float), Bit::FALSE));
        let bias = constant(format.bias(), width);
        let normal_exponent = self.subtract(&zero_extend(field(float), width), &bias);
        let least_exponent = constant(1 - format.bias(), width);
        let distance = zero_extend(&subnormal.distance, width);
        let subnormal_exponent = self.subtract(&least_exponent, &distance);

        let is_nan = self.is_nan(float);
        let is_infinite = self.is_infinite(float);
        let is_zero = self.is_zero(float);
        let exponent = self.select(is_normal, &normal_exponent, &subnormal_exponent);
        let below_top = self.select(is_normal, fraction(float), without_top(&subnormal.word));
        Unpacked {
            is_negative: top(float),
            is_nan,
            is_infinite,
            is_zero,
            exponent,
            significand: with_top(&below_top, Bit::TRUE),
        }
    }

    /// The finite number with these `bits`, whose top one stands for 2 to the `exponent` but may
    /// be clear.
    pub(super) fn finite_number(
        &mut self,
        is_negative: Bit,
        exponent: &[Bit],
        bits: &[Bit],
    ) -> Unpacked {
        let normalised = self.normalise(bits);
        let distance = zero_extend(&normalised.distance, exponent.len());
        let exponent = self.subtract(exponent, &distance);
        Unpacked {
            is_negative,
            is_nan: Bit::FALSE,
            is_infinite: Bit::FALSE,
            is_zero: !self.any(bits),
            exponent,
            significand: with_top(without_top(&normalised.word), Bit::TRUE),
        }
    }

    /// The nearest float, ties to even.
    pub fn round(&mut self, number: &Unpacked, format: Format) -> Bits {
        let width = format.exponent_bits().max(number.exponent.len());
        let exponent = resize(&number.exponent, Sign::Signed, width);
        let bias = constant(format.bias(), width);

        let cut = self.cut(&number.significand, &exponent, format);
        let guard = cut.bits[0];
        let fraction = &cut.bits[1..format.precision()];
        let is_past_half_or_odd = self.or(cut.sticky, fraction[0]);
        let rounds_up = self.and(guard, is_past_half_or_odd);

        let biased = self.add(&exponent, &bias);
        let field = self.keep_if(!cut.is_subnormal, &biased[..format.field_bits]);
        // A carry out of the fraction raises the exponent, up to infinity.
        let magnitude = self.increment_if(rounds_up, &[fraction, &field].concat());

        let overflows = self.less(Sign::Signed, &bias, &exponent);
        let magnitude = self.select(overflows, &format.infinity(), &magnitude);
        let magnitude = self.keep_if(!number.is_zero, &magnitude);
        let magnitude = self.select(number.is_infinite, &format.infinity(), &magnitude);
        self.nan_if(number.is_nan, &with_top(&magnitude, number.is_negative))
    }

    /// Keeps the bits of `significand` that `format` has room for. A subnormal has room for
    /// fewer, so it is first shifted right until its exponent is the least that the format has.
    fn cut(&mut self, significand: &[Bit], exponent: &[Bit], format: Format) -> Cut {
        let kept_and_guard = format.precision() + 1;
        let significand = pad_below(significand, kept_and_guard);
        let (below_guard, normal) = significand.split_at(significand.len() - kept_and_guard);

        // The least normal exponent is `1 - bias`. So a subnormal shifts by one place, which is
        // wiring, and then by `-bias - exponent` more.
        let distance = self.subtract(&constant(-format.bias(), exponent.len()), exponent);
        let is_subnormal = !top(&distance);
        let halved = with_top(&normal[1..], Bit::FALSE);
        let subnormal = self.shift_right(&halved, without_top(&distance), Bit::FALSE);
        let shifted_out = self.or(subnormal.sticky, normal[0]);
        let subnormal_loses_bits = self.and(is_subnormal, shifted_out);

        let any_below_guard = self.any(below_guard);
        let bits = self.select(is_subnormal, &subnormal.word, normal);
        let sticky = self.or(any_below_guard, subnormal_loses_bits);
        Cut {
            bits,
            is_subnormal,
            sticky,
        }
    }
}
