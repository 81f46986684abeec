//! Python's constants, and the arithmetic on them that rules are written with, such as `~0`, `1 << 31` and `0.5 / pi`.

use super::notation::{blank, string, word};
use super::transform::Literal;
use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::character::complete::{char, one_of};
use nom::combinator::{map_opt, opt};
use nom::error::{Error, ErrorKind};
use nom::number::complete::recognize_float;
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

const DEPTH_LIMIT: usize = 50;
/// Loosest first. Signs bind between the last two.
const LEVELS: [&[&str]; 7] = [
    &["|"],
    &["^"],
    &["&"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/"],
    &["**"],
];
const POWER: usize = LEVELS.len() - 1;

/// A constant that fits in 64 bits, with either sign.
pub fn constant(input: &str) -> IResult<&str, Literal> {
    let fits = |literal: &Literal| !matches!(literal, Literal::Int(value) if !(-(1 << 63)..1 << 64).contains(value));
    nom::combinator::verify(|input| binary(input, 0, 0), fits).parse(input)
}

fn binary(input: &str, loosest: usize, depth: usize) -> IResult<&str, Literal> {
    let refusal = || nom::Err::Error(Error::new(input, ErrorKind::Verify));
    if depth > DEPTH_LIMIT {
        return Err(refusal());
    }
    let signed = map_opt(
        (one_of("-+~"), blank, |input| {
            binary(input, POWER, depth + 1)
        }),
        |(sign, _, operand)| match (sign, operand) {
            ('-', Literal::Float(value)) => Some(Literal::Float(-value)),
            ('-', Literal::Int(value)) => value.checked_neg().map(Literal::Int),
            ('~', Literal::Int(value)) => Some(Literal::Int(!value)),
            _ => (sign == '+').then_some(operand),
        },
    );
    let bracketed = delimited(
        (char('('), blank),
        |input| binary(input, 0, depth + 1),
        (blank, char(')')),
    );
    let (mut rest, mut left) = alt((signed, bracketed, atom)).parse(input)?;
    loop {
        let (next, _) = blank(rest)?;
        let mut operators = LEVELS
            .iter()
            .enumerate()
            .rev()
            .flat_map(|(level, own)| own.iter().map(move |op| (level, *op)));
        let Some((level, op)) = operators
            .find(|(_, op)| next.starts_with(op))
            .filter(|&(level, _)| level >= loosest)
        else {
            return Ok((rest, left));
        };
        let (after, right) = binary(
            blank(&next[op.len()..])?.0,
            (level + 1).min(POWER),
            depth + 1,
        )?;
        (rest, left) = (after, compute(op, left, right).ok_or_else(refusal)?);
    }
}

fn atom(input: &str) -> IResult<&str, Literal> {
    let spelt = map_opt(delimited(tag("float("), string, char(')')), |text| {
        text.parse().ok().map(Literal::Float)
    });
    let named = map_opt(preceded(opt(tag("math.")), word), |name| match name {
        "True" | "False" => Some(Literal::Bool(name == "True")),
        "NAN" | "nan" => Some(Literal::Float(f64::NAN)),
        "inf" => Some(Literal::Float(f64::INFINITY)),
        "pi" => Some(Literal::Float(std::f64::consts::PI)),
        _ => None,
    });
    let float = map_opt(recognize_float, |text: &str| {
        text.parse()
            .ok()
            .filter(|_| text.contains(['.', 'e', 'E']))
            .map(Literal::Float)
    });
    let integer = map_opt(word, |text| {
        let text = text.replace('_', "").to_lowercase();
        let mut prefixed = [("0x", 16), ("0o", 8), ("0b", 2), ("", 10)].into_iter();
        let (digits, radix) =
            prefixed.find_map(|(prefix, radix)| Some((text.strip_prefix(prefix)?, radix)))?;
        i128::from_str_radix(digits, radix).ok().map(Literal::Int)
    });
    // nom takes a float with no digits after its `e` for a failure that ends all parsing.
    alt((spelt, named, float, integer))
        .parse(input)
        .map_err(|_| nom::Err::Error(Error::new(input, ErrorKind::Digit)))
}

fn compute(op: &str, left: Literal, right: Literal) -> Option<Literal> {
    if let (Literal::Int(a), Literal::Int(b)) = (left, right)
        && op != "/"
        && (op != "**" || b >= 0)
    {
        let count = u32::try_from(b).ok();
        let value = match op {
            "|" => Some(a | b),
            "^" => Some(a ^ b),
            "&" => Some(a & b),
            "<<" => a.checked_mul(2i128.checked_pow(count?)?),
            ">>" => a.checked_shr(count?),
            "+" => a.checked_add(b),
            "-" => a.checked_sub(b),
            "*" => a.checked_mul(b),
            _ => a.checked_pow(count?),
        };
        return value.map(Literal::Int);
    }
    let float = |literal| match literal {
        Literal::Int(value) => Some(value as f64),
        Literal::Float(value) => Some(value),
        Literal::Bool(_) => None,
    };
    let (a, b) = (float(left)?, float(right)?);
    Some(Literal::Float(match op {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" if b != 0.0 => a / b,
        "**" => libm::pow(a, b),
        _ => return None,
    }))
}
