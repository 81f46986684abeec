//! The helpers of Mesa's `nir_search_helpers.h`, said in the pleat language.
//!
//! A helper is a named test on a variable of a search: `('imul', a, '#b(is_pos_power_of_two)')` matches `x * 8` and not
//! `x * 6`. NIR's values have no types, so a helper reads the bits as the opcode around the variable does:
//! `is_not_negative` is `a >= 0` under `iadd`, and `!(a < 0.0)` under `fadd`. In each text here, `a` is the variable.

use super::Base;

#[derive(Debug, PartialEq)]
pub struct Helper {
    pub name: &'static str,
    /// Whether it holds of constants only.
    pub needs_constant: bool,
    meaning: Meaning,
}

#[derive(Debug, PartialEq)]
enum Meaning {
    /// A test for each way that an opcode may read the variable.
    ByUse {
        signed: &'static str,
        unsigned: &'static str,
        float: &'static str,
    },
    /// One test, which reads the variable in its own way whatever the opcode does.
    Fixed(Test),
    /// A test of the instruction that computes the value, and not of the value.
    Shape(&'static str),
}

/// A condition on `a`, and how it reads the bits of `a`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Test {
    pub base: Base,
    pub text: &'static str,
}

impl Helper {
    pub fn find(name: &str) -> Option<&'static Helper> {
        HELPERS.iter().find(|helper| helper.name == name)
    }

    /// Its test of a variable that an opcode reads as `used_as`. Booleans and bare bits count as unsigned.
    pub fn test(&self, used_as: Option<Base>) -> Test {
        let base = match used_as {
            None | Some(Base::Bool) => Base::Uint,
            Some(base) => base,
        };
        let text = match self.meaning {
            Meaning::Fixed(test) => return test,
            Meaning::Shape(text) => text,
            Meaning::ByUse { signed, .. } if base == Base::Int => signed,
            Meaning::ByUse { float, .. } if base == Base::Float => float,
            Meaning::ByUse { unsigned, .. } => unsigned,
        };
        Test { base, text }
    }

    /// Whether it asks how the value is computed, and not what it is.
    pub fn is_about_shape(&self) -> bool {
        matches!(self.meaning, Meaning::Shape(_))
    }

    /// Whether it holds of a shader's input, of which nothing is known but that no instruction computes it.
    pub fn holds_of_any_input(&self) -> bool {
        let holding = [
            IS_NOT_CONST,
            IS_NOT_CONST_ZERO,
            IS_NOT_CONST_AND_NOT_FSIGN,
            IS_NOT_FMUL,
        ];
        holding.contains(self)
    }
}

/// A helper on any value, with its tests for signed integers, unsigned integers and floats.
const fn value(
    name: &'static str,
    signed: &'static str,
    unsigned: &'static str,
    float: &'static str,
) -> Helper {
    Helper {
        name,
        needs_constant: false,
        meaning: Meaning::ByUse {
            signed,
            unsigned,
            float,
        },
    }
}

/// The same, on constants only.
const fn constant(
    name: &'static str,
    signed: &'static str,
    unsigned: &'static str,
    float: &'static str,
) -> Helper {
    Helper {
        needs_constant: true,
        ..value(name, signed, unsigned, float)
    }
}

const fn fixed_constant(name: &'static str, base: Base, text: &'static str) -> Helper {
    Helper {
        name,
        needs_constant: true,
        meaning: Meaning::Fixed(Test { base, text }),
    }
}

const fn unsigned_constant(name: &'static str, text: &'static str) -> Helper {
    fixed_constant(name, Base::Uint, text)
}

const fn signed_constant(name: &'static str, text: &'static str) -> Helper {
    fixed_constant(name, Base::Int, text)
}

const fn float_constant(name: &'static str, text: &'static str) -> Helper {
    fixed_constant(name, Base::Float, text)
}

const fn shape(name: &'static str, text: &'static str) -> Helper {
    Helper {
        name,
        needs_constant: false,
        meaning: Meaning::Shape(text),
    }
}

/// The one helper that holds of a vector if it holds of some lane. The others have to hold of every lane.
pub const IS_ANY_LANE_NAN: Helper = float_constant("is_any_comp_nan", "isnan(a)");
pub const IS_POS_POWER_OF_TWO: Helper = constant(
    "is_pos_power_of_two",
    "a > 0 && popcount(a) == 1",
    "popcount(a) == 1",
    "false",
);
pub const IS_NOT_CONST: Helper = shape("is_not_const", "!const(a)");
const IS_NOT_CONST_ZERO: Helper = value(
    "is_not_const_zero",
    "!const(a) || a != 0",
    "!const(a) || a != 0",
    "!const(a) || a != 0.0",
);
const IS_NOT_CONST_AND_NOT_FSIGN: Helper =
    shape("is_not_const_and_not_fsign", "!const(a) && !is_fsign(a)");
const IS_NOT_FMUL: Helper = shape("is_not_fmul", "!is_fmul(a)");

pub const HELPERS: &[Helper] = &[
    // Tests of a constant.
    IS_POS_POWER_OF_TWO,
    constant(
        "is_neg_power_of_two",
        "a < 0 && a != minval(a) && popcount(-a) == 1",
        "false",
        "false",
    ),
    constant("is_odd", "a & 1 == 1", "a & 1 == 1", "false"),
    constant("is_zero_to_one", "false", "false", "a >= 0.0 && a <= 1.0"),
    constant("is_gt_0_and_lt_1", "false", "false", "a > 0.0 && a < 1.0"),
    unsigned_constant("is_bitcount2", "popcount(a) == 2"),
    unsigned_constant("is_unsigned_multiple_of_2", "a & 1 == 0"),
    unsigned_constant("is_unsigned_multiple_of_4", "a & 3 == 0"),
    unsigned_constant("is_unsigned_multiple_of_8", "a & 7 == 0"),
    unsigned_constant("is_unsigned_multiple_of_16", "a & 15 == 0"),
    unsigned_constant("is_unsigned_multiple_of_32", "a & 31 == 0"),
    unsigned_constant("is_unsigned_multiple_of_64", "a & 63 == 0"),
    unsigned_constant("is_ult_32", "a < 32"),
    unsigned_constant("is_ult_0xfffc07fc", "u64(a) < 0xfffc07fc"),
    unsigned_constant("is_first_5_bits_uge_2", "a & 31 >= 2"),
    unsigned_constant("is_5lsb_not_zero", "a & 31 != 0"),
    unsigned_constant("is_upper_half_zero", "a >> bitwidth(a) / 2 == 0"),
    unsigned_constant("is_lower_half_zero", "a << bitwidth(a) / 2 == 0"),
    unsigned_constant("is_upper_half_negative_one", "~a >> bitwidth(a) / 2 == 0"),
    unsigned_constant("is_lower_half_negative_one", "~a << bitwidth(a) / 2 == 0"),
    unsigned_constant("is_const_bitmask", "a & (a + 1) == 0 && a != maxval(a)"),
    unsigned_constant(
        "is_const_bfm",
        "a != 0 && a != maxval(a) && a & (a + (a & -a)) == 0",
    ),
    unsigned_constant("is_not_uint_zero", "a != 0"),
    unsigned_constant("is_not_uint_max", "a != maxval(a)"),
    signed_constant("is_16_bits", "i64(a) >= -32768 && i64(a) <= 65535"),
    signed_constant("is_2x_16_bits", "i64(a) >= -16384 && i64(a) <= 32767"),
    signed_constant("is_neg2x_16_bits", "i64(a) >= -32767 && i64(a) <= 16384"),
    float_constant("is_nan", "isnan(a)"),
    IS_ANY_LANE_NAN,
    float_constant("is_negative_zero", "a == 0.0 && copysign(1.0, a) < 0.0"),
    // Range tests. One lets NaN through, unless its name says `a_number` or `finite`.
    value("is_a_number", "true", "true", "!isnan(a)"),
    value("is_finite", "true", "true", "!isnan(a) && !isinf(a)"),
    value(
        "is_finite_not_zero",
        "a != 0",
        "a != 0",
        "!isnan(a) && !isinf(a) && a != 0.0",
    ),
    value("is_integral", "true", "true", "!(floor(a) < a)"),
    value("is_not_zero", "a != 0", "a != 0", "a != 0.0"),
    value("is_not_negative", "a >= 0", "true", "!(a < 0.0)"),
    value("is_not_positive", "a <= 0", "a == 0", "!(a > 0.0)"),
    value("is_gt_zero", "a > 0", "a != 0", "!(a <= 0.0)"),
    value("is_ge_zero", "a >= 0", "true", "!(a < 0.0)"),
    value("is_le_zero", "a <= 0", "a == 0", "!(a > 0.0)"),
    value("is_ne_zero", "a != 0", "a != 0", "a != 0.0"),
    value("is_lt_zero", "a < 0", "false", "!(a >= 0.0)"),
    value(
        "is_a_number_not_zero",
        "a != 0",
        "a != 0",
        "!isnan(a) && a != 0.0",
    ),
    value("is_a_number_not_negative", "a >= 0", "true", "a >= 0.0"),
    value("is_a_number_not_positive", "a <= 0", "a == 0", "a <= 0.0"),
    value("is_a_number_gt_zero", "a > 0", "a != 0", "a > 0.0"),
    value("is_a_number_ge_zero", "a >= 0", "true", "a >= 0.0"),
    value("is_a_number_le_zero", "a <= 0", "a == 0", "a <= 0.0"),
    value(
        "is_a_number_ne_zero",
        "a != 0",
        "a != 0",
        "!isnan(a) && a != 0.0",
    ),
    value("is_a_number_lt_zero", "a < 0", "false", "a < 0.0"),
    value(
        "is_a_number_zero_to_one",
        "false",
        "false",
        "a >= 0.0 && a <= 1.0",
    ),
    value(
        "is_a_number_gt_0_and_lt_1",
        "false",
        "false",
        "a > 0.0 && a < 1.0",
    ),
    value("is_a_number_ge_pos_one", "false", "false", "a >= 1.0"),
    value("is_ge_pos_one", "false", "false", "!(a < 1.0)"),
    value("is_a_number_le_pos_one", "false", "false", "a <= 1.0"),
    value(
        "is_integral_not_negative",
        "a >= 0",
        "true",
        "!(a < 0.0) && !(floor(a) < a)",
    ),
    value(
        "is_not_negative_or_negative_zero",
        "a >= 0",
        "true",
        "isnan(a) || copysign(1.0, a) > 0.0",
    ),
    value(
        "is_a_number_not_negative_or_negative_zero",
        "a >= 0",
        "true",
        "!isnan(a) && copysign(1.0, a) > 0.0",
    ),
    value("is_le_pos_one", "false", "false", "!(a > 1.0)"),
    // Tests of how the value is computed.
    IS_NOT_CONST_ZERO,
    IS_NOT_CONST,
    IS_NOT_CONST_AND_NOT_FSIGN,
    shape("is_fsign", "is_fsign(a)"),
    shape("is_fmul", "is_fmul(a)"),
    IS_NOT_FMUL,
];
