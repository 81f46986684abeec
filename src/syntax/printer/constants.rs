//! The text of one constant, with the suffix or the conversion that its place calls for.

use super::suffixes::Typing;
use super::{Place, Width, integer_literal};
use crate::ir::{Arena, Op, Precedence, Scalar, Value};
use crate::syntax::Number;
use crate::syntax::literal::{complex_sum_text, integer_text, value_text};

pub(super) struct ConstantText {
    pub text: String,
    /// `-1` holds together as a prefix does, and `1.0+2.0j` as a sum.
    pub precedence: Precedence,
}

impl ConstantText {
    pub fn of(arena: &Arena, value: Value, typing: Typing, place: Place) -> ConstantText {
        let scalar = value.scalar;
        if scalar.is_complex() {
            return ConstantText::of_complex(arena, value, typing, place);
        }
        // Its digits without the minus would not fit in 128 bits.
        if scalar == Scalar::WeakInt && value.int() == i128::MIN {
            let text = format!("{} - 1", i128::MIN + 1);
            return ConstantText {
                text,
                precedence: Precedence::Sum,
            };
        }

        let width = if typing == Typing::Weak {
            Width::Open
        } else {
            Width::Known
        };
        let mut text = real_text(arena, value, place, width);
        if states_type(scalar, typing) {
            // `inf` and `nan` take no suffix.
            if value.any_float(|float| !float.is_finite()) {
                return ConstantText::atom(format!("{scalar}({text})"));
            }
            text.push_str(scalar.name());
        }
        if text.starts_with('-') {
            return ConstantText {
                text,
                precedence: Precedence::Prefix,
            };
        }
        ConstantText::atom(text)
    }

    fn of_complex(arena: &Arena, value: Value, typing: Typing, place: Place) -> ConstantText {
        let scalar = value.scalar;
        let (real, imag) = value.parts();
        let is_lane = place.is_some_and(|(user, _)| matches!(arena.op(user), Op::Vec | Op::Dot));
        if typing == Typing::Beside && imag.bits == 0 && !scalar.is_weak() && !is_lane {
            return ConstantText::of(arena, real, typing, None);
        }

        let Some(text) = complex_sum_text(value) else {
            // Some readers take `complex(1.0, 2.0)` as typed, so it states its type even beside a typed operand.
            let real = ConstantText::of(arena, real, Typing::Anchored, None).text;
            return ConstantText::atom(format!("complex({real}, {})", value_text(imag)));
        };
        if states_type(scalar, typing) {
            ConstantText::atom(format!("{scalar}({text})"))
        } else if real.bits == 0 && imag.float() >= 0.0 {
            ConstantText::atom(text)
        } else {
            ConstantText {
                text,
                precedence: Precedence::Sum,
            }
        }
    }

    fn atom(text: String) -> ConstantText {
        ConstantText {
            text,
            precedence: Precedence::Atom,
        }
    }

    /// Whether a minus before it would be read as part of the literal.
    pub fn would_take_minus(&self) -> bool {
        self.precedence == Precedence::Atom && !self.text.ends_with(')')
    }
}

fn states_type(scalar: Scalar, typing: Typing) -> bool {
    typing == Typing::Anchored && scalar != Scalar::Bool && !scalar.is_weak()
}

/// A `bool`, an integer or a float, in its base and without a suffix.
pub(super) fn real_text(arena: &Arena, value: Value, place: Place, width: Width) -> String {
    if value.scalar.is_int()
        && let Number::Bits(bits, base) = integer_literal(arena, value, place, width)
    {
        return integer_text(bits, base);
    }
    if value.scalar.is_float()
        && let Some(digits) = arena.bases.of_hex_float(value.float())
    {
        return digits.to_owned();
    }
    value_text(value)
}
