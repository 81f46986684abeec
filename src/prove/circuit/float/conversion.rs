//! Between floats and whole numbers: `floor` and its relatives, and the casts.
//!
//! Rounding to a whole number needs no shifter. The exponent says which bits of the fraction lie
//! below the binary point, and clearing those truncates. To round away from zero, they are all
//! set and 1 is added first, which carries into the units, and into the exponent if it has to:
//! `1.1|01 * 2^1`, which is 3.25, becomes `1.1|11` and then `1.0|00 * 2^2`. A float below 1 has no
//! units bit, and becomes 0 or 1.

use super::{Format, field, fraction, magnitude};
use crate::prove::circuit::words::{
    complement, constant, pad_below, sign_bit, top, with_top, zero_extend,
};
use crate::prove::circuit::{Bit, Bits, Circuit};
use crate::prove::term::{Rounding, Sign};

/// What a float of at least 1 has around its binary point.
struct AroundPoint {
    has_fraction: Bit,
    /// The bit that is worth one half.
    guard: Bit,
    /// Whether any bit below that one is set.
    sticky: Bit,
    /// The bit that is worth 1.
    is_odd: Bit,
}

/// Whether rounding moves a float away from zero.
struct RoundsAway {
    if_at_least_one: Bit,
    if_below_one: Bit,
}

impl Circuit {
    /// `floor`, `ceil`, `trunc` or `round`.
    pub fn round_to_whole(&mut self, rounding: Rounding, float: &[Bit]) -> Bits {
        let format = Format::of(float.len());
        let below_point = self.bits_below_point(float);
        let around = self.look_around_point(float, &below_point);
        let rounds_away = self.rounds_away(rounding, float, &around);

        let filled = self.bitwise(magnitude(float), &below_point, Circuit::or);
        let carried = self.increment_if(rounds_away.if_at_least_one, &filled);
        let large = self.bitwise(&carried, &complement(&below_point), Circuit::and);

        let is_below_one = self.exponent_is_below(float, 0);
        let small = self.keep_if(rounds_away.if_below_one, &format.power_of_two(0));

        let whole = self.select(is_below_one, &small, &large);
        let is_nan = self.is_nan(float);
        self.nan_if(is_nan, &with_top(&whole, top(float)))
    }

    fn exponent_is_below(&mut self, float: &[Bit], bound: i128) -> Bit {
        let format = Format::of(float.len());
        let biased_bound = constant(format.bias() + bound, format.field_bits);
        self.less(Sign::Unsigned, field(float), &biased_bound)
    }

    /// A mask of the bits of the magnitude that are worth less than 1, in a float of at least 1.
    fn bits_below_point(&mut self, float: &[Bit]) -> Bits {
        let format = Format::of(float.len());
        let mut mask = Bits::new();
        for position in 0..format.fraction_bits {
            let places_after_hidden_bit = format.fraction_bits - position;
            mask.push(self.exponent_is_below(float, places_after_hidden_bit as i128));
        }
        zero_extend(&mask, format.magnitude_bits())
    }

    fn look_around_point(&mut self, float: &[Bit], below_point: &[Bit]) -> AroundPoint {
        let fraction = fraction(float);
        let below_guard = &below_point[1..];
        let has_fraction = self.overlap(fraction, below_point);
        let sticky = self.overlap(fraction, below_guard);

        let at_guard = self.bitwise(below_point, &complement(below_guard), Circuit::and);
        let guard = self.overlap(fraction, &at_guard);
        // Halving the significand brings its units bit to the guard's position.
        let halved = with_top(&fraction[1..], Bit::TRUE);
        let is_odd = self.overlap(&halved, &at_guard);
        AroundPoint {
            has_fraction,
            guard,
            sticky,
            is_odd,
        }
    }

    fn rounds_away(
        &mut self,
        rounding: Rounding,
        float: &[Bit],
        around: &AroundPoint,
    ) -> RoundsAway {
        let is_negative = top(float);
        let points_away = match rounding {
            Rounding::Floor => is_negative,
            Rounding::Ceil => !is_negative,
            Rounding::Trunc => Bit::FALSE,
            Rounding::Round => return self.nearest_is_away(float, around),
        };
        let is_zero = self.is_zero(float);
        RoundsAway {
            if_at_least_one: self.and(points_away, around.has_fraction),
            if_below_one: self.and(points_away, !is_zero),
        }
    }

    fn nearest_is_away(&mut self, float: &[Bit], around: &AroundPoint) -> RoundsAway {
        let one_half = Format::of(float.len()).power_of_two(-1);
        let is_past_half_or_odd = self.or(around.sticky, around.is_odd);
        RoundsAway {
            if_at_least_one: self.and(around.guard, is_past_half_or_odd),
            if_below_one: self.less(Sign::Unsigned, &one_half, magnitude(float)),
        }
    }

    pub fn int_to_float(&mut self, sign: Sign, word: &[Bit], format: Format) -> Bits {
        let absolute = self.absolute(sign, word);
        let top_exponent = constant(word.len() as i128 - 1, format.exponent_bits());
        let number = self.finite_number(sign_bit(word, sign), &top_exponent, &absolute);
        self.round(&number, format)
    }

    /// Truncates, and saturates at the ends of the integer type. NaN gives 0.
    pub fn float_to_int(&mut self, sign: Sign, float: &[Bit], width: usize) -> Bits {
        let format = Format::of(float.len());
        let is_negative = top(float);
        let field = zero_extend(field(float), format.exponent_bits());
        let field_for = |exponent: usize| constant(format.bias() + exponent as i128, field.len());

        // Read as an integer, the significand has the exponent of its top bit's position. It is
        // shifted right by as much as the float's exponent is less.
        let significand = pad_below(&with_top(fraction(float), Bit::TRUE), width);
        let distance = self.subtract(&field_for(significand.len() - 1), &field);
        let absolute = self.shift_right(&significand, &distance, Bit::FALSE).word;
        let whole = self.negate_if(is_negative, &absolute[..width]);

        let value_bits = match sign {
            Sign::Signed => width - 1,
            Sign::Unsigned => width,
        };
        let is_in_range = self.less(Sign::Unsigned, &field, &field_for(value_bits));
        let is_infinite = self.is_infinite(float);
        let is_nan = self.is_nan(float);
        let fits = self.and(is_in_range, !is_infinite);

        let mut nearest_end = vec![!is_negative; value_bits];
        if sign == Sign::Signed {
            nearest_end.push(is_negative);
        }
        let saturated = self.select(fits, &whole, &nearest_end);

        let gives_zero = match sign {
            Sign::Signed => is_nan,
            Sign::Unsigned => self.or(is_nan, is_negative),
        };
        self.keep_if(!gives_zero, &saturated)
    }
}
