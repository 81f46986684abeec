//! Takes floats apart, and rounds exact results back into them.

use super::words::{complement, constant, pad_below, resize, top};
use super::{Bit, Bits, Circuit};
use crate::ir::Op;
use crate::prove::compute::float_type;
use crate::prove::term::Sign;

/// The layout of an IEEE 754 float.
#[derive(Clone, Copy)]
pub struct Format {
    pub fraction: usize,
    pub exponent: usize,
}

impl Format {
    pub fn of(width: usize) -> Format {
        let precision = float_type(width as u32).precision() as usize;
        Format {
            fraction: precision - 1,
            exponent: width - precision,
        }
    }

    pub fn precision(self) -> usize {
        self.fraction + 1
    }

    pub fn bias(self) -> i128 {
        (1 << (self.exponent - 1)) - 1
    }

    /// Enough bits for the signed exponent of any product or quotient.
    pub fn working_width(self) -> usize {
        self.exponent + 3
    }

    /// The size with this exponent field and no fraction.
    pub fn power(self, field: i128) -> Bits {
        constant(field << self.fraction, self.fraction + self.exponent)
    }

    fn nan(self) -> Bits {
        constant(
            ((2 << self.exponent) - 1) << (self.fraction - 1),
            self.fraction + self.exponent + 1,
        )
    }
}

/// A number of any precision. `nan` overrides `infinite`, that `zero`, and that the digits.
#[derive(Clone)]
pub struct Number {
    pub negative: Bit,
    pub nan: Bit,
    pub infinite: Bit,
    pub zero: Bit,
    /// The power of two that the top digit stands for, with a sign.
    pub exponent: Bits,
    /// The top one is set. The lowest may stand for all that an inexact result has below it.
    pub digits: Bits,
}

/// A float without its sign.
pub fn size(float: &[Bit]) -> &[Bit] {
    &float[..float.len() - 1]
}

fn fraction_and_field(float: &[Bit]) -> (&[Bit], &[Bit]) {
    size(float).split_at(Format::of(float.len()).fraction)
}

impl Circuit {
    pub fn is_nan(&mut self, float: &[Bit]) -> Bit {
        let (fraction, field) = fraction_and_field(float);
        let (is_special, has_fraction) = (self.all(field), self.any(fraction));
        self.and(is_special, has_fraction)
    }

    pub fn is_infinite(&mut self, float: &[Bit]) -> Bit {
        let (fraction, field) = fraction_and_field(float);
        let (is_special, has_fraction) = (self.all(field), self.any(fraction));
        self.and(is_special, !has_fraction)
    }

    pub fn is_zero(&mut self, float: &[Bit]) -> Bit {
        let (fraction, field) = fraction_and_field(float);
        let (is_normal, has_fraction) = (self.any(field), self.any(fraction));
        self.and(!is_normal, !has_fraction)
    }

    pub fn nan_if(&mut self, condition: Bit, float: &[Bit]) -> Bits {
        self.select(condition, &Format::of(float.len()).nan(), float)
    }

    pub fn unpack(&mut self, float: &[Bit]) -> Number {
        let (format, (fraction, field)) = (Format::of(float.len()), fraction_and_field(float));
        let (is_normal, width) = (self.any(field), format.working_width());
        let (shifted, distance) = self.normalise(&[fraction, &[Bit::FALSE]].concat());
        let normal = self.subtract(
            &resize(field, Sign::Unsigned, width),
            &constant(format.bias(), width),
        );
        let subnormal = self.subtract(
            &constant(1 - format.bias(), width),
            &resize(&distance, Sign::Unsigned, width),
        );
        Number {
            negative: top(float),
            nan: self.is_nan(float),
            infinite: self.is_infinite(float),
            zero: self.is_zero(float),
            exponent: self.select(is_normal, &normal, &subnormal),
            digits: [self.select(is_normal, fraction, &shifted), vec![Bit::TRUE]].concat(),
        }
    }

    /// The finite number with these digits, of which the top one stands for 2 to the `exponent` but may be clear.
    pub fn number(&mut self, negative: Bit, exponent: &[Bit], digits: &[Bit]) -> Number {
        let (mut normal, distance) = self.normalise(digits);
        normal[digits.len() - 1] = Bit::TRUE;
        let exponent = self.subtract(exponent, &resize(&distance, Sign::Unsigned, exponent.len()));
        Number {
            negative,
            nan: Bit::FALSE,
            infinite: Bit::FALSE,
            zero: !self.any(digits),
            exponent,
            digits: normal,
        }
    }

    /// The nearest float, ties to even.
    pub fn round(&mut self, number: &Number, format: Format) -> Bits {
        let width = format.working_width().max(number.exponent.len());
        let exponent = resize(&number.exponent, Sign::Signed, width);
        let digits = pad_below(&number.digits, format.precision() + 1);
        let (below, kept) = digits.split_at(digits.len() - format.precision() - 1);
        let shortfall = self.subtract(&constant(-format.bias(), width), &exponent);
        let is_subnormal = !top(&shortfall);
        let (shifted, lost) = self.shift_right(
            &[&kept[1..], &[Bit::FALSE]].concat(),
            size(&shortfall),
            Bit::FALSE,
        );
        let lost = self.or(lost, kept[0]);
        let (lost, below) = (self.and(is_subnormal, lost), self.any(below));
        let kept = self.select(is_subnormal, &shifted, kept);
        let breaks_tie = self.any(&[below, lost, kept[1]]);
        let rounds_up = self.and(kept[0], breaks_tie);
        let biased = self.add(&exponent, &constant(format.bias(), width));
        let field = self.keep_if(!is_subnormal, &biased[..format.exponent]);
        // A carry out of the fraction raises the exponent, up to infinity.
        let rounded =
            self.increment_if(rounds_up, &[&kept[1..format.precision()], &field].concat());
        let overflows = self.less(Sign::Signed, &constant(format.bias(), width), &exponent);
        let finite = self.select(overflows, &format.power(-1), &rounded);
        let finite = self.keep_if(!number.zero, &finite);
        let mut float = self.select(number.infinite, &format.power(-1), &finite);
        float.push(number.negative);
        self.nan_if(number.nan, &float)
    }

    /// `floor`, `ceil`, `trunc` or `round`.
    pub fn round_to_whole(&mut self, op: Op, float: &[Bit]) -> Bits {
        let (format, (fraction, field), negative) = (
            Format::of(float.len()),
            fraction_and_field(float),
            top(float),
        );
        let field_is_below = |circuit: &mut Circuit, bound: i128| {
            circuit.less(
                Sign::Unsigned,
                field,
                &constant(format.bias() + bound, format.exponent),
            )
        };
        // Which bits stand for less than 1, in a float that is at least 1.
        let dropped: Bits = (1..=format.fraction)
            .rev()
            .map(|bound| field_is_below(self, bound as i128))
            .collect();
        let dropped = resize(&dropped, Sign::Unsigned, float.len() - 1);
        let mut any_among = |digits: &[Bit], places: &[Bit]| {
            let found = self.bitwise(digits, places, Circuit::and);
            self.any(&found)
        };
        let has_fraction = any_among(fraction, &dropped);
        let is_past_half = any_among(fraction, &dropped[1..]);
        let halves = self.bitwise(&dropped, &complement(&dropped[1..]), Circuit::and);
        let [has_half, is_odd] =
            [fraction.to_vec(), [&fraction[1..], &[Bit::TRUE]].concat()].map(|digits| {
                let found = self.bitwise(&digits, &halves, Circuit::and);
                self.any(&found)
            });
        let (grows, becomes_one) = if op == Op::Round {
            let breaks_tie = self.or(is_past_half, is_odd);
            (
                self.and(has_half, breaks_tie),
                self.less(
                    Sign::Unsigned,
                    &format.power(format.bias() - 1),
                    size(float),
                ),
            )
        } else {
            let outwards = if op == Op::Trunc {
                Bit::FALSE
            } else {
                negative.negated_if(op == Op::Ceil)
            };
            let is_zero = self.is_zero(float);
            (
                self.and(outwards, has_fraction),
                self.and(outwards, !is_zero),
            )
        };
        let filled = self.bitwise(size(float), &dropped, Circuit::or);
        let grown = self.increment_if(grows, &filled);
        let large = self.bitwise(&grown, &complement(&dropped), Circuit::and);
        let (is_small, small) = (
            field_is_below(self, 0),
            self.keep_if(becomes_one, &format.power(format.bias())),
        );
        let (whole, is_nan) = (self.select(is_small, &small, &large), self.is_nan(float));
        self.nan_if(is_nan, &[whole, vec![negative]].concat())
    }

    pub fn int_to_float(&mut self, sign: Sign, word: &[Bit], format: Format) -> Bits {
        let negative = if sign == Sign::Signed {
            top(word)
        } else {
            Bit::FALSE
        };
        let digits = self.negate_if(negative, word);
        let number = self.number(
            negative,
            &constant(word.len() as i128 - 1, format.working_width()),
            &digits,
        );
        self.round(&number, format)
    }

    /// Truncates and saturates. NaN gives 0.
    pub fn float_to_int(&mut self, sign: Sign, float: &[Bit], width: usize) -> Bits {
        let (format, (fraction, field), negative) = (
            Format::of(float.len()),
            fraction_and_field(float),
            top(float),
        );
        let field = resize(field, Sign::Unsigned, format.working_width());
        let field_for = |exponent: usize| constant(format.bias() + exponent as i128, field.len());
        let digits = pad_below(&[fraction, &[Bit::TRUE]].concat(), width);
        let distance = self.subtract(&field_for(digits.len() - 1), &field);
        let whole = self.shift_right(&digits, &distance, Bit::FALSE).0;
        let whole = self.negate_if(negative, &whole[..width]);
        let is_in_range = self.less(
            Sign::Unsigned,
            &field,
            &field_for(width - usize::from(sign == Sign::Signed)),
        );
        let (is_infinite, is_nan) = (self.is_infinite(float), self.is_nan(float));
        let fits = self.and(is_in_range, !is_infinite);
        let mut end = vec![!negative; width];
        end[width - 1] = negative.negated_if(sign == Sign::Unsigned);
        let saturated = self.select(fits, &whole, &end);
        let gives_zero = if sign == Sign::Signed {
            is_nan
        } else {
            self.or(is_nan, negative)
        };
        self.keep_if(!gives_zero, &saturated)
    }
}
