//! Where NIR's opcodes are undefined, and where they overflow.
//!
//! pleat's operations have a value for every input, and NIR's do not: `('udiv', a, 0)` may be anything. Each table
//! here gives some opcodes a text in the pleat language, in which the sources are `a`, `b`, `c` and `d`.

use super::Base;

/// Rows of opcodes' names, with spaces between, and their text.
type Table = &'static [(&'static str, &'static str)];

const UNDEFINED: Table = &[
    ("udiv umod", "b == 0"),
    (
        "idiv irem imod",
        "b == 0 || (signed(a) == minval(signed(a)) && signed(b) == -1)",
    ),
    ("udiv_aligned_4", "a & 3 != 0"),
    (
        "extract_u8 extract_i8 insert_u8",
        "unsigned(b) > (bitwidth(a) - 1) / 8",
    ),
    (
        "extract_u16 extract_i16 insert_u16",
        "unsigned(b) > (bitwidth(a) - 1) / 16",
    ),
    (
        "ubitfield_extract ibitfield_extract",
        "unsigned(b) > 32 || unsigned(c) > 32 - unsigned(b)",
    ),
    (
        "bitfield_insert",
        "unsigned(c) > 32 || unsigned(d) > 32 - unsigned(c)",
    ),
    (
        "imul24_relaxed",
        "_signed24(a) != signed(a) || _signed24(b) != signed(b)",
    ),
    (
        "umul24_relaxed umad24_relaxed",
        "unsigned(a) > 0xffffff || unsigned(b) > 0xffffff",
    ),
    ("ldexp", "a != 0.0 && !fisnormal(_scaled(a, b))"),
    ("f2i8", "!(f64(a) > -129.0 && f64(a) < 128.0)"),
    ("f2i16 f2imp", "!(f64(a) > -32769.0 && f64(a) < 32768.0)"),
    (
        "f2i32 f2i32_rtne",
        "!(f64(a) > -2147483649.0 && f64(a) < 0x1p31)",
    ),
    ("f2i64", "!(f64(a) >= -0x1p63 && f64(a) < 0x1p63)"),
    ("f2u8", "!(a > -1.0 && f64(a) < 0x1p8)"),
    ("f2u16 f2ump", "!(a > -1.0 && f64(a) < 0x1p16)"),
    ("f2u32", "!(a > -1.0 && f64(a) < 0x1p32)"),
    ("f2u64", "!(a > -1.0 && f64(a) < 0x1p64)"),
];

const PAST_THE_END: Table = &[
    ("extract_u8 extract_u16 insert_u8 insert_u16", "a & 0"),
    ("extract_i8 extract_i16", "signed(a) >> bitwidth(a) - 1"),
];

const SIGNED_OVERFLOW: Table = &[
    ("iadd", "add_sat(a, b) != a + b"),
    ("isub", "sub_sat(a, b) != a - b"),
    ("imul amul", "mulhi(a, b) != (a * b) >> (bitwidth(a) - 1)"),
    ("ishl", "(a << b) >> b != a"),
    ("ineg iabs", "a == minval(a)"),
];

const UNSIGNED_OVERFLOW: Table = &[
    ("iadd", "a > ~b"),
    ("isub", "a < b"),
    ("imul amul", "mulhi(a, b) != 0"),
    ("ishl", "(a << b) >> b != a"),
    ("ineg", "a != 0"),
];

/// The condition under which NIR promises no result for this function, if there is one.
pub fn undefined_when(function: &str) -> Option<&'static str> {
    look_up(UNDEFINED, function)
}

/// What NIR's constant folder gives for an index past the end of the value, where pleat's shift would wrap around.
pub fn past_the_end(function: &str) -> Option<&'static str> {
    look_up(PAST_THE_END, function)
}

/// The condition under which the true result does not fit, for sources that are read as `base`.
pub fn wraps_when(function: &str, base: Base) -> Option<&'static str> {
    if base == Base::Uint {
        look_up(UNSIGNED_OVERFLOW, function)
    } else {
        look_up(SIGNED_OVERFLOW, function)
    }
}

fn look_up(table: Table, function: &str) -> Option<&'static str> {
    for &(names, text) in table {
        if names.split(' ').any(|name| name == function) {
            return Some(text);
        }
    }
    None
}
