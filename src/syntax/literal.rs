//! Reads and writes numbers.

use crate::diagnostic::{Diagnostic, Result, Span, excerpt};
use crate::eval;
use crate::ir::{Base, Op, Scalar, Value};
use rustc_apfloat::{Float, ieee};
use std::num::IntErrorKind;
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Literal {
    pub number: Number,
    /// The type that a suffix gives. Without one the literal is weak.
    pub suffix: Option<Scalar>,
}

/// Floats keep their digits, so that each is rounded once, to the type that it meets.
#[derive(Clone, Debug, PartialEq, Eq)]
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
        // Most literals are small decimal integers.
        if (text == "0" || !text.starts_with('0'))
            && let Ok(value) = text.parse::<u64>()
        {
            return Ok(Literal {
                number: Number::Int(value.into()),
                suffix: None,
            });
        }
        if let Some(constant) = Literal::constant(text) {
            return Ok(constant);
        }

        let plain = text.replace('_', "").replace('−', "-").to_lowercase();
        let (digits, letters) = plain.split_at(digits_end(&plain));
        let written = Written {
            text,
            span,
            digits,
            letters,
        };
        let suffix = written.suffix()?;
        let number = if written.is_float() || suffix.is_some_and(Scalar::is_float) {
            written.float(suffix)?
        } else {
            written.integer()?
        };
        Ok(Literal { number, suffix })
    }

    pub(super) fn constant(word: &str) -> Option<Literal> {
        let (number, suffix) = match word {
            "true" | "True" => (Number::Int(1), Some(Scalar::Bool)),
            "false" | "False" => (Number::Int(0), Some(Scalar::Bool)),
            "inf" | "Inf" | "∞" => (Number::Float("inf".into()), None),
            "nan" | "NaN" => (Number::Float("nan".into()), None),
            _ => return None,
        };
        Some(Literal { number, suffix })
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
                eval::convert(Value::from_int(Scalar::WeakInt, *value), scalar)
            }
            Number::Float(digits) => eval::convert(read_float(digits, part), scalar),
            Number::Imaginary(digits) => {
                let real = if digits.starts_with('-') { -0.0 } else { 0.0 };
                Value::from_parts(Value::from_float(part, real), read_float(digits, part))
            }
            Number::Complex(parts) => {
                let (real, op, imag) = &**parts;
                let imag = Number::Imaginary(imag.clone());
                eval::apply(*op, scalar, &[real.value(scalar), imag.value(scalar)])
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
    match digits.split_at_checked(2) {
        Some(("0x", body)) => (16, body),
        Some(("0o", body)) => (8, body),
        Some(("0b", body)) => (2, body),
        _ => (10, digits),
    }
}

/// Where the digits of a lower-case number end and its suffix starts.
fn digits_end(text: &str) -> usize {
    fn after_digits(text: &str, radix: u32) -> &str {
        text.trim_start_matches(|c: char| c.is_digit(radix) || c == '.')
    }
    let (radix, body) = split_radix(text);
    // The 2 of `0b12` is a wrong digit, and not the start of a suffix.
    let mut rest = after_digits(body, radix.max(10));
    if let Some(exponent) = rest.strip_prefix(exponent_letter(radix)) {
        let exponent = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
        if exponent.starts_with(|c: char| c.is_ascii_digit()) {
            rest = after_digits(exponent, 10);
        }
    }
    text.len() - rest.len()
}

/// A number that is being read.
struct Written<'a> {
    /// As the user wrote it, for messages.
    text: &'a str,
    span: Span,
    /// In lower case and without `_`, with any `0x` and exponent.
    digits: &'a str,
    /// What follows the digits, in lower case.
    letters: &'a str,
}

impl Written<'_> {
    fn error(&self, fault: &str) -> Diagnostic {
        Diagnostic::new(self.span, format!("`{}` {fault}", excerpt(self.text)))
    }

    fn malformed(&self) -> Diagnostic {
        self.error("is not a number")
    }

    fn is_imaginary(&self) -> bool {
        self.letters == "j"
    }

    fn is_float(&self) -> bool {
        let (radix, body) = split_radix(self.digits);
        body.contains(['.', exponent_letter(radix)]) || self.is_imaginary()
    }

    fn float(&self, suffix: Option<Scalar>) -> Result<Number> {
        if suffix.is_some_and(Scalar::is_int) {
            return Err(self
                .malformed()
                .help("a float cannot have an integer's suffix"));
        }
        let (radix, body) = split_radix(self.digits);
        if radix == 16 {
            if !body.contains('p') || self.digits.parse::<ieee::Double>().is_err() {
                return Err(self
                    .malformed()
                    .help("a hex float has an exponent, as in `0x1.8p3`"));
            }
        } else if self.digits.parse::<f64>().is_err() {
            return Err(self.malformed());
        }

        if self.is_imaginary() {
            Ok(Number::Imaginary(self.digits.into()))
        } else {
            Ok(Number::Float(self.digits.into()))
        }
    }

    fn integer(&self) -> Result<Number> {
        let (radix, body) = split_radix(self.digits);
        let value = i128::from_str_radix(body, radix).map_err(|error| match error.kind() {
            IntErrorKind::PosOverflow => self.error("does not fit in 128 bits"),
            _ => self.malformed(),
        })?;
        if radix == 10 && body.starts_with('0') && value != 0 {
            let help = format!(
                "write `{value}` for decimal, or `0o{value}` for octal, as `:dialect c` reads it"
            );
            return Err(self
                .error("is octal in C and an error in Python")
                .help(help));
        }
        Ok(integer_in_radix(value, radix, body.len()))
    }

    /// The type that the letters give.
    fn suffix(&self) -> Result<Option<Scalar>> {
        const LONGEST_SUFFIX: usize = "u64".len();
        match self.letters {
            "" | "j" => Ok(None),
            "u" => Ok(Some(Scalar::U32)),
            "f" => Ok(Some(Scalar::F32)),
            "l" | "ll" => Ok(Some(Scalar::I64)),
            "ul" | "ull" | "lu" | "llu" => Ok(Some(Scalar::U64)),
            name => match Scalar::from_name(name) {
                Some(scalar)
                    if name.len() <= LONGEST_SUFFIX && (scalar.is_int() || scalar.is_float()) =>
                {
                    Ok(Some(scalar))
                }
                _ => Err(self.malformed().help(self.help_for_letters())),
            },
        }
    }

    fn help_for_letters(&self) -> String {
        let count = self.letters.chars().count();
        let first_letter = self.text.char_indices().nth_back(count - 1);
        let (digits, letters) = self.text.split_at(first_letter.map_or(0, |(at, _)| at));
        let digits = excerpt(digits);
        let width = self.letters.strip_prefix(['i', 'u', 'f']);
        if self.letters == "i" {
            format!("write `{digits}j` for an imaginary number, or `{digits} * i` to multiply")
        } else if let Some(exponent) = self.letters.strip_prefix('d')
            && exponent.bytes().all(|byte| byte.is_ascii_digit())
            && (self.digits.contains('.') || !exponent.is_empty())
        {
            // The sign of `1.5d-3` ends the number here.
            let respelt = match exponent {
                "" => "e".to_owned(),
                _ => format!("{digits}e{}", excerpt(exponent)),
            };
            format!("`d` is Fortran's letter for an exponent: write `{respelt}`")
        } else if width.is_some_and(|width| width.parse::<u32>().is_ok()) {
            "the suffixes are i8 to i64, u8 to u64 and f16 to f64".to_owned()
        } else {
            format!("write `{digits} * {}` to multiply", excerpt(letters))
        }
    }
}

fn exponent_letter(radix: u32) -> char {
    if radix == 16 { 'p' } else { 'e' }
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
        // Writing a 128-bit number takes several times as long.
        scalar if scalar.is_int() => match i64::try_from(value.int()) {
            Ok(small) => small.to_string(),
            Err(_) => value.int().to_string(),
        },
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
