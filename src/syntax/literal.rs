//! Reads and writes numbers.

use crate::diagnostic::{Diagnostic, Result, Span, excerpt};
use crate::ir::{Base, Op, Scalar, Value};
use rustc_apfloat::{Float, ieee};
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq)]
pub struct Literal {
    pub number: Number,
    /// The type that a suffix gives. Without one the literal is weak.
    pub suffix: Option<Scalar>,
}

/// Floats keep their digits, so that each is rounded once, to the type that it meets.
#[derive(Clone, Debug, PartialEq)]
pub enum Number {
    Int(i128),
    /// Written in hex or binary, so it may set a signed type's top bit.
    Bits(i128, Base),
    Float(Rc<str>),
    Imaginary(Rc<str>),
    /// `1.0+2.0j`: a real part, `+` or `-`, and the digits before `j`.
    Complex(Rc<(Number, Op, Rc<str>)>),
}

impl Literal {
    /// Reads the text of the grammar's `number` or `constant`.
    pub(super) fn read(text: &str, span: Span) -> Result<Literal> {
        let weak = |number| {
            Ok(Literal {
                number,
                suffix: None,
            })
        };
        match text {
            "true" | "True" => {
                return Ok(Literal {
                    number: Number::Int(1),
                    suffix: Some(Scalar::Bool),
                });
            }
            "false" | "False" => {
                return Ok(Literal {
                    number: Number::Int(0),
                    suffix: Some(Scalar::Bool),
                });
            }
            "inf" | "Inf" | "∞" => return weak(Number::Float("inf".into())),
            "nan" | "NaN" => return weak(Number::Float("nan".into())),
            _ if text == "0" || !text.starts_with('0') => {
                if let Ok(value) = text.parse::<u64>() {
                    return weak(Number::Int(value.into()));
                }
            }
            _ => {}
        }
        let spelled = text.replace('_', "").replace('−', "-").to_lowercase();
        let (digits, suffix) = spelled.split_at(digits_end(&spelled));
        let malformed = || Diagnostic::new(span, format!("`{}` is not a number", excerpt(text)));
        let (radix, body) = split_radix(digits);
        let is_float = body.contains(if radix == 16 { ['.', 'p'] } else { ['.', 'e'] });
        let scalar = read_suffix(suffix, text, span)?;
        if is_float || suffix == "j" || scalar.is_some_and(Scalar::is_float) {
            if scalar.is_some_and(Scalar::is_int) {
                return Err(malformed().help("a float cannot have an integer's suffix"));
            }
            let well_formed = if radix == 16 {
                body.contains('p') && digits.parse::<ieee::Double>().is_ok()
            } else {
                digits.parse::<f64>().is_ok()
            };
            if !well_formed {
                return Err(if radix == 16 {
                    malformed().help("a hex float has an exponent, as in `0x1.8p3`")
                } else {
                    malformed()
                });
            }
            let number = if suffix == "j" {
                Number::Imaginary(digits.into())
            } else {
                Number::Float(digits.into())
            };
            return Ok(Literal {
                number,
                suffix: scalar,
            });
        }
        let value = i128::from_str_radix(body, radix).map_err(|error| match error.kind() {
            std::num::IntErrorKind::PosOverflow => Diagnostic::new(
                span,
                format!("`{}` does not fit in 128 bits", excerpt(text)),
            ),
            _ => malformed(),
        })?;
        if radix == 10 && body.starts_with('0') && value != 0 {
            let message = format!("`{}` is octal in C and an error in Python", excerpt(text));
            return Err(Diagnostic::new(span, message).help(format!(
                "write `{value}` for decimal, or `0o{value}` for octal"
            )));
        }
        Ok(Literal {
            number: integer_in_radix(value, radix, body.len()),
            suffix: scalar,
        })
    }

    /// The literal with a minus before it, unless that is an operation.
    pub(super) fn negated(&self) -> Option<Literal> {
        let number = match &self.number {
            _ if self.suffix == Some(Scalar::Bool) => return None,
            Number::Int(value) => Number::Int(-value),
            Number::Bits(value, base) => Number::Bits(-value, *base),
            Number::Float(digits) => Number::Float(format!("-{digits}").into()),
            // As in Python, the real part is negated too.
            Number::Imaginary(digits) => Number::Imaginary(format!("-{digits}").into()),
            Number::Complex(_) => return None,
        };
        Some(Literal {
            number,
            suffix: self.suffix,
        })
    }
}

impl Number {
    /// The type that the number has until it meets another.
    pub fn weak_type(&self) -> Scalar {
        match self {
            Number::Int(_) | Number::Bits(..) => Scalar::WeakInt,
            Number::Float(_) => Scalar::WeakFloat,
            Number::Imaginary(_) | Number::Complex(_) => Scalar::WeakComplex,
        }
    }

    /// Whether this is a float that was written with digits, and not as `inf`.
    pub fn is_finite_float(&self) -> bool {
        matches!(self, Number::Float(digits) if !digits.ends_with("inf"))
    }

    pub fn is_hex_float(&self) -> bool {
        matches!(self, Number::Float(digits) if digits.trim_start_matches('-').starts_with("0x"))
    }

    /// The number as a `scalar` of its own kind or a wider one. An integer wraps.
    pub fn value(&self, scalar: Scalar) -> Value {
        let part = scalar.part();
        match self {
            Number::Int(value) | Number::Bits(value, _) => {
                crate::eval::convert(Value::from_int(Scalar::WeakInt, *value), scalar)
            }
            Number::Float(digits) => crate::eval::convert(read_float(digits, part), scalar),
            Number::Imaginary(digits) => {
                let real = if digits.starts_with('-') { -0.0 } else { 0.0 };
                Value::from_parts(Value::from_float(part, real), read_float(digits, part))
            }
            Number::Complex(parts) => {
                let (real, op, imag) = &**parts;
                crate::eval::apply(
                    *op,
                    scalar,
                    &[
                        real.value(scalar),
                        Number::Imaginary(imag.clone()).value(scalar),
                    ],
                )
            }
        }
    }
}

fn integer_in_radix(value: i128, radix: u32, digits: usize) -> Number {
    let digits = digits.min(i128::BITS as usize) as u8;
    match radix {
        2 => Number::Bits(value, Base::Binary { digits }),
        8 => Number::Bits(value, Base::Octal { digits }),
        16 => Number::Bits(value, Base::Hex { digits }),
        _ => Number::Int(value),
    }
}

pub(super) fn integer_text(value: i128, base: Base) -> String {
    let sign = if value < 0 { "-" } else { "" };
    let size = value.unsigned_abs();
    match base {
        Base::Decimal => value.to_string(),
        Base::Hex { digits } => format!("{sign}0x{size:0width$x}", width = digits.into()),
        Base::Octal { digits } => format!("{sign}0o{size:0width$o}", width = digits.into()),
        Base::Binary { digits } => format!("{sign}0b{size:0width$b}", width = digits.into()),
    }
}

fn split_radix(digits: &str) -> (u32, &str) {
    let prefixes = [("0x", 16), ("0b", 2), ("0o", 8)];
    prefixes
        .iter()
        .find_map(|&(prefix, radix)| Some((radix, digits.strip_prefix(prefix)?)))
        .unwrap_or((10, digits))
}

/// Where the digits of a lower-case number end and its suffix starts.
fn digits_end(text: &str) -> usize {
    let (radix, body) = split_radix(text);
    let after_digits = |text: &'_ str, radix: u32| {
        text.trim_start_matches(|c: char| c.is_digit(radix) || c == '.')
            .len()
    };
    let mut rest = &text[text.len() - after_digits(body, radix.max(10))..];
    if let Some(exponent) = rest.strip_prefix(if radix == 16 { 'p' } else { 'e' }) {
        let exponent = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
        if exponent.starts_with(|c: char| c.is_ascii_digit()) {
            rest = &exponent[exponent.len() - after_digits(exponent, 10)..];
        }
    }
    text.len() - rest.len()
}

fn read_suffix(suffix: &str, text: &str, span: Span) -> Result<Option<Scalar>> {
    Ok(Some(match suffix {
        "" | "j" => return Ok(None),
        "u" => Scalar::U32,
        "f" => Scalar::F32,
        "l" | "ll" => Scalar::I64,
        "ul" | "ull" | "lu" | "llu" => Scalar::U64,
        _ => Scalar::from_name(suffix)
            .filter(|scalar| suffix.len() <= 3 && (scalar.is_int() || scalar.is_float()))
            .ok_or_else(|| {
                let split = text
                    .char_indices()
                    .rev()
                    .nth(suffix.chars().count() - 1)
                    .map_or(0, |(at, _)| at);
                let (digits, letters) = (excerpt(&text[..split]), excerpt(&text[split..]));
                let help = match suffix {
                    "i" => format!(
                        "write `{digits}j` for an imaginary number, or `{digits} * i` to multiply"
                    ),
                    _ if suffix.starts_with(['i', 'u', 'f'])
                        && suffix[1..].parse::<u32>().is_ok() =>
                    {
                        "the suffixes are i8 to i64, u8 to u64 and f16 to f64".to_owned()
                    }
                    _ => format!("write `{digits} * {letters}` to multiply"),
                };
                Diagnostic::new(span, format!("`{}` is not a number", excerpt(text))).help(help)
            })?,
    }))
}

/// Rounds well-formed digits straight to `scalar`.
fn read_float(digits: &str, scalar: Scalar) -> Value {
    fn exactly<F: Float>(digits: &str, scalar: Scalar) -> Value {
        Value::from_bits(scalar, digits.parse::<F>().unwrap_or(F::NAN).to_bits())
    }
    match (scalar, digits.parse::<f64>()) {
        (Scalar::F16, Ok(wide)) if !wide.is_normal() => Value::from_float(scalar, wide),
        (Scalar::F16, _) => exactly::<ieee::Half>(digits, scalar),
        (Scalar::F32, Ok(_)) => {
            Value::from_float(scalar, digits.parse::<f32>().map_or(f64::NAN, f64::from))
        }
        (Scalar::F32, Err(_)) => exactly::<ieee::Single>(digits, scalar),
        (_, Ok(wide)) => Value::from_float(scalar, wide),
        (_, Err(_)) => exactly::<ieee::Double>(digits, scalar),
    }
}

/// The shortest text that gives `value` when it is read at the value's type.
pub fn value_text(value: Value) -> String {
    match value.scalar {
        Scalar::Bool => value.is_true().to_string(),
        scalar if scalar.is_int() => value.int().to_string(),
        scalar if scalar.is_float() => float_text(value),
        _ => complex_sum_text(value).unwrap_or_else(|| {
            let (real, imag) = value.parts();
            format!("complex({}, {})", float_text(real), float_text(imag))
        }),
    }
}

fn float_text(value: Value) -> String {
    let float = value.float();
    if float.is_nan() {
        return "nan".to_owned();
    }
    // Other programs read a narrow float through `f64`, so the text has to survive that as well.
    let reads_back = |text: &String| {
        read_float(text, value.scalar) == value
            && text
                .parse()
                .is_ok_and(|wide| Value::from_float(value.scalar, wide) == value)
    };
    let shortest = match value.scalar {
        Scalar::F32 => Some(format!("{:?}", float as f32)).filter(reads_back),
        Scalar::F16 if float.fract() != 0.0 => {
            let rounded = |digits: usize| format!("{float:.digits$e}").parse::<f64>().ok();
            (0..5)
                .filter_map(rounded)
                .map(|short| format!("{short:?}"))
                .find(reads_back)
        }
        _ => None,
    };
    shortest.unwrap_or_else(|| format!("{float:?}"))
}

/// `1.0+2.0j` or `2.0j`, where that gives the value: it cannot for an infinite part, or for most negative zeros.
pub fn complex_sum_text(value: Value) -> Option<String> {
    let (real, imag) = value.parts();
    let is_negative_zero = |part: Value| part.bits == Value::sign_bit(part.scalar);
    if value.any_float(|part| !part.is_finite()) || is_negative_zero(real) || is_negative_zero(imag)
    {
        return None;
    }
    Some(match (real.bits, imag.float() < 0.0) {
        (0, false) => format!("{}j", float_text(imag)),
        (_, false) => format!("{}+{}j", float_text(real), float_text(imag)),
        (_, true) => format!("{}{}j", float_text(real), float_text(imag)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_f16_reads_back() {
        for bits in 0..=0xffff {
            let value = Value::from_bits(Scalar::F16, bits).canonical();
            assert_eq!(
                read_float(&float_text(value), Scalar::F16),
                value,
                "{}",
                float_text(value)
            );
        }
    }

    #[test]
    fn a_narrow_float_survives_being_read_through_f64() {
        let value = Value::from_float(Scalar::F32, 7.038531e-26f32.into());
        assert_eq!(
            Value::from_float(Scalar::F32, float_text(value).parse().unwrap()),
            value
        );
    }
}
