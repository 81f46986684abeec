//! The small pieces of SMT-LIB text: sorts, literals and bit-vector plumbing.

use crate::prove::term::{REAL, Sign, float_type, mask};
use num_rational::BigRational;
use num_traits::Signed;

/// The sort, which is SMT-LIB's word for a type, of a term of this width.
pub fn sort(width: u32) -> String {
    match width {
        REAL => "Real".to_owned(),
        1 => "Bool".to_owned(),
        _ => format!("(_ BitVec {width})"),
    }
}

pub fn float_sort(width: u32) -> String {
    format!("(_ FloatingPoint {})", float_format(width))
}

/// The bits of the exponent and of the significand: "8 24" for an `f32`.
pub fn float_format(width: u32) -> String {
    let precision = float_type(width).precision();
    format!("{} {precision}", width - precision)
}

/// A constant of the sort for `width`. A real number is given as the bits of an `f64`.
pub fn literal(width: u32, bits: u64) -> String {
    match width {
        REAL => real_literal(f64::from_bits(bits)),
        1 => (bits == 1).to_string(),
        _ => {
            let digits = width as usize / 4;
            format!("#x{:0digits$x}", bits & mask(width))
        }
    }
}

pub fn real_literal(value: f64) -> String {
    let exact = BigRational::from_float(value).unwrap_or_default();
    let magnitude = format!("(/ {}.0 {}.0)", exact.numer().abs(), exact.denom());
    if exact.is_negative() {
        format!("(- {magnitude})")
    } else {
        magnitude
    }
}

/// The float that the bit-vector `bits` encodes.
pub fn float_of_bits(width: u32, bits: &str) -> String {
    format!("((_ to_fp {}) {bits})", float_format(width))
}

/// One of two function names.
pub fn by_sign<'a>(sign: Sign, unsigned: &'a str, signed: &'a str) -> &'a str {
    match sign {
        Sign::Unsigned => unsigned,
        Sign::Signed => signed,
    }
}

/// `word`, made wider by `extra` bits.
pub fn extended(sign: Sign, extra: u32, word: &str) -> String {
    let function = by_sign(sign, "zero_extend", "sign_extend");
    format!("((_ {function} {extra}) {word})")
}

/// The bits of `word` from `high` down to `low`, both included.
pub fn extract(high: u32, low: u32, word: &str) -> String {
    format!("((_ extract {high} {low}) {word})")
}
