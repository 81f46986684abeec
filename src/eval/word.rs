//! The meaning of the integer operations: two's complement arithmetic on machine words.
//!
//! An integer of any width up to 64 is held in a word, an `i64`. Its high bits are copies of the
//! sign bit if the type is signed, and zeros if not: the bits `0xff` are the word -1 as an `i8`
//! and 255 as a `u8`. An operation computes on the words and then wraps the result back into that
//! form, so `200u8 + 100` is 300, wrapped to 44. Only a `u64` can differ from the number that its
//! word seems to be, which is why unsigned words are ordered and divided as `u64`s.
//!
//! Every operation is total: dividing by zero gives 0, and a count is taken modulo the width.
//! The scalar evaluator, the batch evaluator and the prover's terms all compute through
//! [`apply`]. It is inlined, so that a caller with a constant `op` pays for that arm alone.

use crate::ir::{IntOp, Scalar};

/// The width and the signedness of an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// From 1 to 64, and a power of two where the integer is shifted or rotated.
    pub width: u32,
    pub is_signed: bool,
}

impl Format {
    #[inline(always)]
    pub fn signed(width: u32) -> Format {
        Format {
            width,
            is_signed: true,
        }
    }

    /// The format of a type of up to 64 bits. A `bool` and the bits of a float are unsigned.
    #[inline(always)]
    pub fn of(scalar: Scalar) -> Format {
        Format {
            width: scalar.bits(),
            is_signed: scalar.is_signed(),
        }
    }

    /// The low `width` bits, all set.
    #[inline(always)]
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width)
    }

    /// The least value as a word, which in a signed format is the sign bit and its copies.
    #[inline(always)]
    fn least(self) -> i64 {
        if self.is_signed {
            -1 << (self.width - 1)
        } else {
            0
        }
    }

    /// The word that has the low `width` bits of `word`.
    #[inline(always)]
    pub fn wrap(self, word: i64) -> i64 {
        // Counting up from the least value needs no branch, so loops over it vectorize.
        let above_least = word.wrapping_sub(self.least()) & self.mask() as i64;
        above_least.wrapping_add(self.least())
    }

    /// The number that `word` stands for.
    #[inline(always)]
    pub fn number(self, word: i64) -> i128 {
        if self.is_signed {
            word.into()
        } else {
            (word as u64).into()
        }
    }

    /// The `width` bits of `word`, with zeros above them.
    #[inline(always)]
    fn bits(self, word: i64) -> u64 {
        word as u64 & self.mask()
    }

    #[inline(always)]
    fn is_negative(self, word: i64) -> bool {
        self.is_signed && word < 0
    }

    #[inline(always)]
    fn is_less(self, a: i64, b: i64) -> bool {
        if self.is_signed {
            a < b
        } else {
            (a as u64) < (b as u64)
        }
    }

    /// The value of the format that is nearest to `number`.
    #[inline(always)]
    fn saturate(self, number: i128) -> i64 {
        let least = i128::from(self.least());
        let greatest = least + i128::from(self.mask());
        number.clamp(least, greatest) as i64
    }
}

/// `op` on the words `a` and `b` of `format`. A comparison gives 0 or 1, and any other operation a
/// word of `format`. An operation with one operand ignores `b`. A count may have any format.
#[inline(always)]
pub fn apply(op: IntOp, format: Format, a: i64, b: i64) -> i64 {
    let width = format.width;
    let count = b as u32 & (width - 1);
    let unwrapped = match op {
        IntOp::Eq => return (a == b).into(),
        IntOp::Ne => return (a != b).into(),
        IntOp::Lt => return format.is_less(a, b).into(),
        IntOp::Gt => return format.is_less(b, a).into(),
        IntOp::Le => return (!format.is_less(b, a)).into(),
        IntOp::Ge => return (!format.is_less(a, b)).into(),
        IntOp::Min => return if format.is_less(a, b) { a } else { b },
        IntOp::Max => return if format.is_less(a, b) { b } else { a },

        IntOp::Add => a.wrapping_add(b),
        IntOp::Sub => a.wrapping_sub(b),
        IntOp::Mul => a.wrapping_mul(b),
        IntOp::Neg => a.wrapping_neg(),
        IntOp::Abs if format.is_negative(a) => a.wrapping_neg(),
        IntOp::Abs => a,
        IntOp::Sign if format.is_negative(a) => -1,
        IntOp::Sign => (a != 0).into(),
        IntOp::MulHi => (format.number(a).wrapping_mul(format.number(b)) >> width) as i64,
        IntOp::AddSat => format.saturate(format.number(a) + format.number(b)),
        IntOp::SubSat => format.saturate(format.number(a) - format.number(b)),
        IntOp::Pow => power(format, a, b),

        IntOp::Div => quotient(format, a, b),
        IntOp::Rem => remainder(format, a, b),
        IntOp::FloorDiv if rounds_up(format, a, b) => quotient(format, a, b) - 1,
        IntOp::FloorDiv => quotient(format, a, b),
        IntOp::Mod if rounds_up(format, a, b) => remainder(format, a, b) + b,
        IntOp::Mod => remainder(format, a, b),

        IntOp::Not => !a,
        IntOp::And => a & b,
        IntOp::Or => a | b,
        IntOp::Xor => a ^ b,
        IntOp::Shl => a << count,
        IntOp::Shr if format.is_signed => a >> count,
        IntOp::Shr => (a as u64 >> count) as i64,
        IntOp::Rotl => rotate_left(format, a, count),
        IntOp::Rotr => rotate_left(format, a, (width - count) % width),
        IntOp::Popcount => format.bits(a).count_ones().into(),
        IntOp::Clz => (format.bits(a).leading_zeros() - (64 - width)).into(),
        IntOp::Ctz => a.trailing_zeros().min(width).into(),
        IntOp::BitReverse => a.reverse_bits() >> (64 - width),
    };
    format.wrap(unwrapped)
}

/// [`apply`], for operands and a result that have zeros above their width whatever their sign.
#[inline(always)]
pub fn apply_to_bits(op: IntOp, format: Format, a: u64, b: u64) -> u64 {
    if format.is_signed {
        let a = format.wrap(a as i64);
        let b = format.wrap(b as i64);
        format.bits(apply(op, format, a, b))
    } else {
        apply(op, format, a as i64, b as i64) as u64
    }
}

/// Whether `+`, `-`, `*`, `/`, negation or `abs` on signed words of `width` bits has a true result
/// that does not fit. No other operation counts as overflowing.
#[inline(always)]
pub fn overflows(op: IntOp, width: u32, a: i64, b: i64) -> bool {
    let in_64_bits = match op {
        IntOp::Add => a.checked_add(b),
        IntOp::Sub => a.checked_sub(b),
        IntOp::Mul => a.checked_mul(b),
        IntOp::Div if b == -1 => a.checked_neg(),
        IntOp::Neg => a.checked_neg(),
        IntOp::Abs => a.checked_abs(),
        _ => return false,
    };
    in_64_bits.is_none_or(|result| Format::signed(width).wrap(result) != result)
}

/// `a / b`, rounded toward zero.
#[inline(always)]
fn quotient(format: Format, a: i64, b: i64) -> i64 {
    if b == 0 {
        0
    } else if format.is_signed {
        a.wrapping_div(b)
    } else {
        (a as u64 / b as u64) as i64
    }
}

/// What [`quotient`] leaves over, which has the sign of `a`.
#[inline(always)]
fn remainder(format: Format, a: i64, b: i64) -> i64 {
    if b == 0 {
        0
    } else if format.is_signed {
        a.wrapping_rem(b)
    } else {
        (a as u64 % b as u64) as i64
    }
}

/// Whether [`quotient`] is above the true quotient, as -3 is for `-7 / 2`.
#[inline(always)]
fn rounds_up(format: Format, a: i64, b: i64) -> bool {
    format.is_negative(a) != format.is_negative(b) && remainder(format, a, b) != 0
}

/// `count` is below the width.
#[inline(always)]
fn rotate_left(format: Format, word: i64, count: u32) -> i64 {
    let bits = format.bits(word);
    let fallen_off = bits.unbounded_shr(format.width - count);
    (bits << count | fallen_off) as i64
}

/// `base ** exponent` modulo 2⁶⁴, by square-and-multiply.
fn power(format: Format, base: i64, exponent: i64) -> i64 {
    // A negative power is a fraction that truncates to 0, unless the base is its own reciprocal.
    if format.is_negative(exponent) && base != 1 && base != -1 {
        return 0;
    }

    let mut product: i64 = 1;
    let mut square = base;
    let mut bits = exponent as u64;
    while bits != 0 {
        if bits & 1 == 1 {
            product = product.wrapping_mul(square);
        }
        square = square.wrapping_mul(square);
        bits >>= 1;
    }
    product
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::eval::exact;
    use crate::eval::inputs::edge_values;
    use crate::ir::{Kinds, Op, Signature};

    /// Calls `check` with each integer type and each pair of its edge values.
    fn for_edge_pairs(check: impl Fn(Scalar, i128, i128)) {
        for scalar in Kinds::INT.scalars() {
            for a in edge_values(scalar) {
                for b in edge_values(scalar) {
                    check(scalar, a.int(), b.int());
                }
            }
        }
    }

    #[test]
    fn a_result_is_the_exact_one_wrapped() {
        for_edge_pairs(|scalar, a, b| {
            let format = Format::of(scalar);
            let is_oversized = !(0..scalar.bits().into()).contains(&b);
            for &op in Op::ALL {
                let (Some(int_op), Some(whole)) = (IntOp::of(op), exact(op, a, b)) else {
                    continue;
                };
                if op.signature() == Signature::Shift && is_oversized {
                    continue;
                }
                let word = apply(int_op, format, a as i64, b as i64);
                let case = format!("{op:?} of {a} and {b} in {scalar}");
                assert_eq!(format.number(word), scalar.wrap(whole), "{case}");
            }
        });
    }

    #[test]
    fn an_operation_overflows_when_the_exact_result_does_not_fit() {
        for_edge_pairs(|scalar, a, b| {
            if !scalar.is_signed() {
                return;
            }
            for &op in Op::ALL.iter().filter(|op| op.can_overflow()) {
                let fits = scalar.holds(exact(op, a, b).unwrap());
                let int_op = IntOp::of(op).unwrap();
                let found = overflows(int_op, scalar.bits(), a as i64, b as i64);
                assert_eq!(found, !fits, "{op:?} of {a} and {b} in {scalar}");
            }
        });
    }

    #[test]
    fn operations_on_bits_agree_with_those_of_rust() {
        for format in [Format::signed(8), Format::of(Scalar::U8)] {
            for a in 0..=u8::MAX {
                let found = |op: IntOp, b: u8| apply_to_bits(op, format, a.into(), b.into());
                assert_eq!(found(IntOp::Popcount, 0), u64::from(a.count_ones()));
                assert_eq!(found(IntOp::Clz, 0), u64::from(a.leading_zeros()));
                assert_eq!(found(IntOp::Ctz, 0), u64::from(a.trailing_zeros()));
                assert_eq!(found(IntOp::BitReverse, 0), u64::from(a.reverse_bits()));
                for b in [0, 1, 7, 8, 9, 255] {
                    assert_eq!(found(IntOp::Shl, b), u64::from(a.wrapping_shl(b.into())));
                    assert_eq!(found(IntOp::Rotl, b), u64::from(a.rotate_left(b.into())));
                    assert_eq!(found(IntOp::Rotr, b), u64::from(a.rotate_right(b.into())));
                }
            }
        }
    }

    #[test]
    fn wide_results_are_right_at_64_bits() {
        let signed = Format::signed(64);
        let unsigned = Format::of(Scalar::U64);
        assert_eq!(apply(IntOp::MulHi, signed, -1, -1), 0);
        assert_eq!(apply(IntOp::MulHi, unsigned, -1, -1), -2);
        assert_eq!(apply(IntOp::AddSat, signed, i64::MAX, 1), i64::MAX);
        assert_eq!(apply(IntOp::AddSat, unsigned, -1, 1), -1);
        assert_eq!(apply(IntOp::SubSat, signed, i64::MIN, 1), i64::MIN);
        assert_eq!(apply(IntOp::SubSat, unsigned, 1, 2), 0);
        assert_eq!(apply(IntOp::Rotl, unsigned, i64::MIN, 64), i64::MIN);
        assert_eq!(apply(IntOp::Rotl, unsigned, i64::MIN, 1), 1);
    }
}
