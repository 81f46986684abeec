//! Quotients and remainders by constants, read as the digits of a number in a mixed radix.
//!
//! An index is taken apart as a time is: `s / 60 % 60` is the minutes in `s` seconds. Such a *digit* is what lies between
//! two place values, here 60 and 3600. A quotient has no upper place, and a remainder has the lower place 1. Shifts and
//! masks are digits whose places are powers of two.
//!
//! Invariant: a digit's node equals `scale · (number / low - number / high · (high / low))` among the whole numbers,
//! where both divisions round in the digit's way, and `low` divides `high`.

use crate::ir::{Arena, Id, Op};

/// Places stay this small, so that they can be the factors of a linear form.
const LARGEST_PLACE: i128 = 1 << 56;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    /// As `floordiv` and `>>` round, and `/` on unsigned integers.
    Down,
    /// As `/` rounds on signed integers.
    TowardZero,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Digit {
    pub number: Id,
    pub low: i128,
    pub high: Option<i128>,
    pub rounding: Rounding,
    /// It is 1, except that a mask leaves its digit in place: `n & 12` is 4 times `n / 4 % 4`.
    pub scale: i128,
}

impl Digit {
    pub fn quotient(number: Id, divisor: i128, rounding: Rounding) -> Digit {
        Digit {
            number,
            low: divisor,
            high: None,
            rounding,
            scale: 1,
        }
    }

    pub fn remainder(number: Id, divisor: i128, rounding: Rounding) -> Digit {
        Digit {
            high: Some(divisor),
            ..Digit::quotient(number, 1, rounding)
        }
    }

    /// The operation `id` as a digit of its first operand.
    #[inline]
    pub fn of(arena: &Arena, id: Id) -> Option<Digit> {
        use Op::*;
        if !matches!(arena.op(id), Div | FloorDiv | Shr | Rem | Mod | And) {
            return None;
        }
        let digit = Digit::of_division(arena, id)?;
        (2..=LARGEST_PLACE).contains(&digit.top()).then_some(digit)
    }

    fn of_division(arena: &Arena, id: Id) -> Option<Digit> {
        let op = arena.op(id);
        let scalar = arena.scalar(id);
        if !scalar.is_machine_int() {
            return None;
        }
        let number = arena.arg(id, 0);
        let constant = arena.int_value(arena.arg(id, 1))?;
        let rounding = match op {
            Op::Div | Op::Rem if scalar.is_signed() => Rounding::TowardZero,
            _ => Rounding::Down,
        };
        match op {
            Op::Div | Op::FloorDiv => Some(Digit::quotient(number, constant, rounding)),
            Op::Rem | Op::Mod => Some(Digit::remainder(number, constant, rounding)),
            Op::Shr if (0..scalar.bits().into()).contains(&constant) => {
                Some(Digit::quotient(number, 1 << constant, rounding))
            }
            Op::And => Digit::of_mask(number, scalar.signed().wrap(constant)),
            _ => None,
        }
    }

    /// `number & mask`, if the mask is one run of ones. It is read as signed, so a run may go on without end.
    fn of_mask(number: Id, mask: i128) -> Option<Digit> {
        let low = mask & -mask;
        let high = match mask + low {
            0 => None,
            end if end.count_ones() == 1 => Some(end),
            _ => return None,
        };
        Some(Digit {
            number,
            low,
            high,
            rounding: Rounding::Down,
            scale: low,
        })
    }

    /// The greatest divisor in it.
    pub fn top(self) -> i128 {
        self.high.unwrap_or(self.low)
    }

    /// This digit of `inner`, as one digit of the number in `inner`: `n / 4 % 6 / 2` lies between 8 and 24.
    /// The caller sees to it that both round alike.
    pub fn within(self, inner: Digit) -> Option<Digit> {
        let top = inner.low * self.top();
        let lines_up = inner.high.is_none_or(|high| high % top == 0);
        if inner.scale != 1 || !lines_up || top > LARGEST_PLACE {
            return None;
        }
        Some(Digit {
            low: inner.low * self.low,
            high: self.high.map(|_| top).or(inner.high),
            scale: self.scale,
            ..inner
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Scalar;

    fn digit(scalar: Scalar, op: Op, constant: i128) -> Option<Digit> {
        let mut arena = Arena::default();
        let number = arena.variable("n", scalar.into());
        let constant = arena.int(scalar.into(), constant);
        let id = arena.apply(op, &[number, constant]);
        Digit::of(&arena, id)
    }

    fn places(digit: Option<Digit>) -> Option<(i128, Option<i128>)> {
        digit.map(|digit| (digit.low, digit.high))
    }

    #[test]
    fn a_mask_is_a_digit_if_it_is_one_run() {
        assert_eq!(places(digit(Scalar::U8, Op::And, 12)), Some((4, Some(16))));
        assert_eq!(places(digit(Scalar::U8, Op::And, 248)), Some((8, None)));
        assert_eq!(places(digit(Scalar::U8, Op::And, 10)), None);
        assert_eq!(places(digit(Scalar::U8, Op::And, 0)), None);
    }

    #[test]
    fn digits_nest_only_where_their_places_line_up() {
        let of_24 = digit(Scalar::I32, Op::Rem, 24).unwrap();
        let by_4 = digit(Scalar::I32, Op::Div, 4).unwrap();
        let by_5 = digit(Scalar::I32, Op::Div, 5).unwrap();
        assert_eq!(places(by_4.within(of_24)), Some((4, Some(24))));
        assert_eq!(places(of_24.within(by_5)), Some((5, Some(120))));
        assert_eq!(places(by_5.within(of_24)), None);
    }
}
