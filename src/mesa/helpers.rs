//! What the helpers of `nir_search_helpers.h` say, in the pleat language. The value that they test is `a`.

use super::transform::Base;

/// A helper on a variable. It reads the variable as the opcode around it does, where it has a test for that type.
pub struct Helper {
    pub name: &'static str,
    pub needs_constant: bool,
    signed: &'static str,
    unsigned: &'static str,
    float: &'static str,
}

const fn by_use(
    name: &'static str,
    signed: &'static str,
    unsigned: &'static str,
    float: &'static str,
) -> Helper {
    Helper {
        name,
        needs_constant: false,
        signed,
        unsigned,
        float,
    }
}

const fn constant(
    name: &'static str,
    signed: &'static str,
    unsigned: &'static str,
    float: &'static str,
) -> Helper {
    Helper {
        name,
        needs_constant: true,
        signed,
        unsigned,
        float,
    }
}

const fn unsigned(name: &'static str, test: &'static str) -> Helper {
    constant(name, "", test, "")
}

const fn signed(name: &'static str, test: &'static str) -> Helper {
    constant(name, test, "", "")
}

const fn float(name: &'static str, test: &'static str) -> Helper {
    constant(name, "", "", test)
}

const fn shape(name: &'static str, test: &'static str) -> Helper {
    by_use(name, test, test, test)
}

/// A range helper lets NaN through, unless its name says `a_number` or `finite`.
pub const HELPERS: &[Helper] = &[
    constant(
        "is_pos_power_of_two",
        "a > 0 && popcount(a) == 1",
        "popcount(a) == 1",
        "false",
    ),
    constant(
        "is_neg_power_of_two",
        "a < 0 && a != minval(a) && popcount(-a) == 1",
        "false",
        "false",
    ),
    constant("is_odd", "a & 1 == 1", "a & 1 == 1", "false"),
    constant("is_zero_to_one", "false", "false", "a >= 0.0 && a <= 1.0"),
    constant("is_gt_0_and_lt_1", "false", "false", "a > 0.0 && a < 1.0"),
    unsigned("is_bitcount2", "popcount(a) == 2"),
    unsigned("is_unsigned_multiple_of_2", "a & 1 == 0"),
    unsigned("is_unsigned_multiple_of_4", "a & 3 == 0"),
    unsigned("is_unsigned_multiple_of_8", "a & 7 == 0"),
    unsigned("is_unsigned_multiple_of_16", "a & 15 == 0"),
    unsigned("is_unsigned_multiple_of_32", "a & 31 == 0"),
    unsigned("is_unsigned_multiple_of_64", "a & 63 == 0"),
    unsigned("is_ult_32", "a < 32"),
    unsigned("is_ult_0xfffc07fc", "u64(a) < 0xfffc07fc"),
    unsigned("is_first_5_bits_uge_2", "a & 31 >= 2"),
    unsigned("is_5lsb_not_zero", "a & 31 != 0"),
    unsigned("is_upper_half_zero", "a >> bitwidth(a) / 2 == 0"),
    unsigned("is_lower_half_zero", "a << bitwidth(a) / 2 == 0"),
    unsigned("is_upper_half_negative_one", "~a >> bitwidth(a) / 2 == 0"),
    unsigned("is_lower_half_negative_one", "~a << bitwidth(a) / 2 == 0"),
    unsigned("is_const_bitmask", "a & (a + 1) == 0 && a != maxval(a)"),
    unsigned(
        "is_const_bfm",
        "a != 0 && a != maxval(a) && a & (a + (a & -a)) == 0",
    ),
    unsigned("is_not_uint_zero", "a != 0"),
    unsigned("is_not_uint_max", "a != maxval(a)"),
    signed("is_16_bits", "i64(a) >= -32768 && i64(a) <= 65535"),
    signed("is_2x_16_bits", "i64(a) >= -16384 && i64(a) <= 32767"),
    signed("is_neg2x_16_bits", "i64(a) >= -32767 && i64(a) <= 16384"),
    float("is_nan", "isnan(a)"),
    float(ANY_LANE, "isnan(a)"),
    float("is_negative_zero", "a == 0.0 && copysign(1.0, a) < 0.0"),
    by_use("is_a_number", "true", "true", "!isnan(a)"),
    by_use("is_finite", "true", "true", "!isnan(a) && !isinf(a)"),
    by_use(
        "is_finite_not_zero",
        "a != 0",
        "a != 0",
        "!isnan(a) && !isinf(a) && a != 0.0",
    ),
    by_use("is_integral", "true", "true", "!(floor(a) < a)"),
    by_use("is_not_zero", "a != 0", "a != 0", "a != 0.0"),
    by_use("is_not_negative", "a >= 0", "true", "!(a < 0.0)"),
    by_use("is_not_positive", "a <= 0", "a == 0", "!(a > 0.0)"),
    by_use("is_gt_zero", "a > 0", "a != 0", "!(a <= 0.0)"),
    by_use("is_ge_zero", "a >= 0", "true", "!(a < 0.0)"),
    by_use("is_le_zero", "a <= 0", "a == 0", "!(a > 0.0)"),
    by_use("is_ne_zero", "a != 0", "a != 0", "a != 0.0"),
    by_use("is_lt_zero", "a < 0", "false", "!(a >= 0.0)"),
    by_use(
        "is_a_number_not_zero",
        "a != 0",
        "a != 0",
        "!isnan(a) && a != 0.0",
    ),
    by_use("is_a_number_not_negative", "a >= 0", "true", "a >= 0.0"),
    by_use("is_a_number_not_positive", "a <= 0", "a == 0", "a <= 0.0"),
    by_use("is_a_number_gt_zero", "a > 0", "a != 0", "a > 0.0"),
    by_use("is_a_number_ge_zero", "a >= 0", "true", "a >= 0.0"),
    by_use("is_a_number_le_zero", "a <= 0", "a == 0", "a <= 0.0"),
    by_use(
        "is_a_number_ne_zero",
        "a != 0",
        "a != 0",
        "!isnan(a) && a != 0.0",
    ),
    by_use("is_a_number_lt_zero", "a < 0", "false", "a < 0.0"),
    by_use(
        "is_a_number_zero_to_one",
        "false",
        "false",
        "a >= 0.0 && a <= 1.0",
    ),
    by_use(
        "is_a_number_gt_0_and_lt_1",
        "false",
        "false",
        "a > 0.0 && a < 1.0",
    ),
    by_use("is_a_number_ge_pos_one", "false", "false", "a >= 1.0"),
    by_use("is_ge_pos_one", "false", "false", "!(a < 1.0)"),
    by_use("is_a_number_le_pos_one", "false", "false", "a <= 1.0"),
    by_use(
        "is_integral_not_negative",
        "a >= 0",
        "true",
        "!(a < 0.0) && !(floor(a) < a)",
    ),
    by_use(
        "is_not_negative_or_negative_zero",
        "a >= 0",
        "true",
        "isnan(a) || copysign(1.0, a) > 0.0",
    ),
    by_use(
        "is_a_number_not_negative_or_negative_zero",
        "a >= 0",
        "true",
        "!isnan(a) && copysign(1.0, a) > 0.0",
    ),
    by_use("is_le_pos_one", "false", "false", "!(a > 1.0)"),
    by_use(
        "is_not_const_zero",
        "!const(a) || a != 0",
        "!const(a) || a != 0",
        "!const(a) || a != 0.0",
    ),
    shape("is_not_const", "!const(a)"),
    shape("is_not_const_and_not_fsign", "!const(a) && !is_fsign(a)"),
    shape("is_fsign", "is_fsign(a)"),
    shape("is_fmul", "is_fmul(a)"),
    shape("is_not_fmul", "!is_fmul(a)"),
];

/// The one helper that holds of a vector if it holds of some lane.
pub const ANY_LANE: &str = "is_any_comp_nan";

/// The helpers on an operation, which ask how it is used. Those that `promises` and `translate` know by name also change the claim.
const ON_OPERATIONS: [(&str, &str); 21] = [
    ("is_used_once", "used_once(a)"),
    ("is_not_used_by_if", "true"),
    ("is_used_by_if", "false"),
    ("is_only_used_by_if", "false"),
    ("is_used_by_non_fsat", "is_used_by_non_fsat(a)"),
    ("is_only_used_as_float", "is_only_used_as_float(a)"),
    ("is_only_used_as_float_nsz", "is_only_used_as_float(a)"),
    ("is_only_used_by_fadd", "is_only_added(a)"),
    ("is_only_used_by_iadd", "is_only_added(a)"),
    ("is_not_only_used_by_fadd", "!is_only_added(a)"),
    ("only_lower_8_bits_used", "only_low_bits_used(a)"),
    ("only_lower_16_bits_used", "only_low_bits_used(a)"),
    ("no_signed_wrap", "true"),
    ("no_unsigned_wrap", "true"),
    ("many-comm-expr", "true"),
    ("nsz", "true"),
    ("nnan", "true"),
    ("ninf", "true"),
    ("contract", "true"),
    ("is_used_more_than_once", "!used_once(a)"),
    ("has_multiple_uses", "!used_once(a)"),
];

/// What a replacement may say of the instructions that it makes. None of it bears on their values.
pub const ON_REPLACEMENTS: [&str; 3] = ["preserve_sz", "preserve_nan_inf", "preserve_nan_inf_sz"];

impl Helper {
    pub fn find(name: &str) -> Option<&'static Helper> {
        HELPERS.iter().find(|helper| helper.name == name)
    }

    /// How it reads a variable that its opcode reads as `used_as`, and its test.
    pub fn test(&self, used_as: Base) -> (Base, &'static str) {
        let tests = [
            (Base::Int, self.signed),
            (Base::Uint, self.unsigned),
            (Base::Float, self.float),
        ];
        let mut known = tests.into_iter().filter(|(_, test)| !test.is_empty());
        let wanted = if used_as == Base::Bool {
            Base::Uint
        } else {
            used_as
        };
        known
            .clone()
            .find(|&(base, _)| base == wanted)
            .or(known.next())
            .unwrap_or((wanted, "false"))
    }

    /// Whether it asks how the value is computed, and not what it is.
    pub fn is_about_shape(&self) -> bool {
        self.signed == self.float && self.signed == self.unsigned
    }
}

pub fn on_operation(name: &str) -> Option<&'static str> {
    ON_OPERATIONS
        .iter()
        .find(|(own, _)| *own == name)
        .map(|&(_, test)| test)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    HELPERS
        .iter()
        .map(|helper| helper.name)
        .chain(ON_OPERATIONS.map(|(name, _)| name))
}
