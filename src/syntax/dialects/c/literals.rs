//! C's literals and the constants of its headers, each with its C type.

use crate::diagnostic::{Diagnostic, Result, excerpt};
use crate::ir::Scalar::{self, F32, F64, I32, I64, U32, U64};
use crate::syntax::dialects::tokens::Token;
use crate::syntax::{Literal, Number, Tree};
use std::f64::consts;

pub(super) fn integer(value: i128, scalar: Scalar) -> Literal {
    Literal {
        number: Number::Int(value),
        suffix: Some(scalar),
    }
}

fn float(value: f64, scalar: Scalar) -> Literal {
    Literal {
        number: Number::Float(format!("{value:e}").to_lowercase().into()),
        suffix: Some(scalar),
    }
}

fn fault(token: Token, fault: &str) -> Diagnostic {
    Diagnostic::new(token.span(), format!("`{}` {fault}", excerpt(token.text)))
}

pub(super) fn number(token: Token, tree: &mut Tree) -> Result<Literal> {
    let text = token.text.to_lowercase();
    let exponent_letter = if text.starts_with("0x") { 'p' } else { 'e' };
    if text.contains(['.', exponent_letter]) {
        return floating(token, &text);
    }

    let digits = text.trim_end_matches(['u', 'l']);
    let is_decimal = !digits.starts_with('0') || digits == "0";
    let spelling = match digits.strip_prefix('0') {
        Some(octal) if octal.starts_with(|c: char| c.is_ascii_digit()) => {
            tree.remark("in C a number that starts with 0 is octal");
            format!("0o{octal}")
        }
        _ => digits.to_owned(),
    };
    let number = read_digits(token, &spelling)?;
    let (Number::Int(value) | Number::Bits(value, _)) = number else {
        return Err(fault(token, "is not a number in C"));
    };

    // The type is the first of a list that holds the value.
    let types: &[Scalar] = match &text[digits.len()..] {
        "" if is_decimal => &[I32, I64, U64],
        "" => &[I32, U32, I64, U64],
        "u" => &[U32, U64],
        "l" | "ll" => &[I64, U64],
        "ul" | "lu" | "ull" | "llu" => &[U64],
        _ => return Err(fault(token, "is not a number in C")),
    };
    let Some(&scalar) = types.iter().find(|scalar| scalar.holds(value)) else {
        return Err(fault(token, "is too large for any of C's types"));
    };
    if scalar == U64 && is_decimal && !text.contains('u') {
        return Err(fault(token, "is too large for `long long`").help("add the suffix `u`"));
    }
    Ok(Literal {
        number,
        suffix: Some(scalar),
    })
}

fn floating(token: Token, text: &str) -> Result<Literal> {
    if text.ends_with('l') {
        return Err(fault(token, "is a `long double`, which pleat lacks"));
    }
    let (digits, scalar) = match text.strip_suffix('f') {
        Some(digits) => (digits, F32),
        None => (text, F64),
    };
    let number = read_digits(token, digits)?;
    if !matches!(number, Number::Float(_)) {
        return Err(fault(token, "is not a number in C"));
    }
    Ok(Literal {
        number,
        suffix: Some(scalar),
    })
}

/// The number that `digits`, which have no suffix, are in pleat's language.
fn read_digits(token: Token, digits: &str) -> Result<Number> {
    match Literal::read(digits, token.span()) {
        Ok(literal) if literal.suffix.is_none() => Ok(literal.number),
        _ => Err(fault(token, "is not a number in C")),
    }
}

/// `'A'` is an `int`, with the value of a signed `char`.
pub(super) fn character(token: Token) -> Result<Literal> {
    let inner = &token.text[1..token.text.len() - 1];
    let byte = match inner.as_bytes() {
        &[plain] => Some(plain),
        [b'\\', b'x', ..] => u8::from_str_radix(&inner[2..], 16).ok(),
        [b'\\', b'0'..=b'7', ..] if inner.len() <= 4 => u8::from_str_radix(&inner[1..], 8).ok(),
        &[b'\\', letter] => escaped(letter),
        _ => None,
    };
    let byte = byte.ok_or_else(|| fault(token, "is not one `char`"))?;
    Ok(integer(byte.cast_signed().into(), I32))
}

fn escaped(letter: u8) -> Option<u8> {
    Some(match letter {
        b'a' => 7,
        b'b' => 8,
        b't' => 9,
        b'n' => 10,
        b'v' => 11,
        b'f' => 12,
        b'r' => 13,
        b'\\' | b'\'' | b'"' | b'?' => letter,
        _ => return None,
    })
}

/// The value of a macro of `<stdint.h>`, `<limits.h>`, `<float.h>` or `<math.h>`.
pub(super) fn of_macro(name: &str) -> Option<Literal> {
    let double = match name {
        "CHAR_BIT" => return Some(integer(8, I32)),
        "INFINITY" | "HUGE_VALF" => return Some(float(f64::INFINITY, F32)),
        "NAN" => return Some(float(f64::NAN, F32)),
        "FLT_MAX" => return Some(float(f32::MAX.into(), F32)),
        "FLT_MIN" => return Some(float(f32::MIN_POSITIVE.into(), F32)),
        "FLT_EPSILON" => return Some(float(f32::EPSILON.into(), F32)),
        "HUGE_VAL" => f64::INFINITY,
        "DBL_MAX" => f64::MAX,
        "DBL_MIN" => f64::MIN_POSITIVE,
        "DBL_EPSILON" => f64::EPSILON,
        "M_E" => consts::E,
        "M_LOG2E" => consts::LOG2_E,
        "M_LOG10E" => consts::LOG10_E,
        "M_LN2" => consts::LN_2,
        "M_LN10" => consts::LN_10,
        "M_PI" => consts::PI,
        "M_PI_2" => consts::FRAC_PI_2,
        "M_PI_4" => consts::FRAC_PI_4,
        "M_1_PI" => consts::FRAC_1_PI,
        "M_2_PI" => consts::FRAC_2_PI,
        "M_2_SQRTPI" => consts::FRAC_2_SQRT_PI,
        "M_SQRT2" => consts::SQRT_2,
        "M_SQRT1_2" => consts::FRAC_1_SQRT_2,
        _ => return limit(name),
    };
    Some(float(double, F64))
}

/// `INT_MAX`, `UINT8_MAX` and the like. The limit of a narrow type is an `int`.
fn limit(name: &str) -> Option<Literal> {
    let (stem, end) = name.rsplit_once('_')?;
    let scalar = match stem {
        "CHAR" | "SCHAR" | "INT8" => Scalar::I8,
        "UCHAR" | "UINT8" => Scalar::U8,
        "SHRT" | "INT16" => Scalar::I16,
        "USHRT" | "UINT16" => Scalar::U16,
        "INT" | "INT32" => I32,
        "UINT" | "UINT32" => U32,
        "LONG" | "LLONG" | "INT64" | "INTMAX" | "INTPTR" | "PTRDIFF" => I64,
        "ULONG" | "ULLONG" | "UINT64" | "UINTMAX" | "UINTPTR" | "SIZE" => U64,
        _ => return None,
    };
    let value = match end {
        "MAX" => scalar.greatest(),
        "MIN" if scalar.is_signed() => scalar.least(),
        _ => return None,
    };
    Some(integer(
        value,
        if scalar.bits() < 32 { I32 } else { scalar },
    ))
}
