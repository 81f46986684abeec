//! Evaluates the constants that rules are written with, such as `~0`, `1 << 31` and `0.5 / pi`, as Python would.
//!
//! The method is precedence climbing. `expression` reads one operand, and then takes each following operator that
//! binds at least as tightly as its caller allows. It reads that operator's right side by calling itself one level
//! tighter. In `1 << 2 + 3 | 4`, the right side of `<<` takes the `+`, and stops at the looser `|`.

use super::Literal;
use super::tokens::{blank, string, word};
use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::character::complete::{char, one_of};
use nom::combinator::{map_opt, opt, verify};
use nom::error::{Error, ErrorKind};
use nom::number::complete::recognize_float;
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

const DEPTH_LIMIT: usize = 50;

#[derive(Clone, Copy, PartialEq)]
enum Operator {
    Or,
    Xor,
    And,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
}

/// `**` comes before `*`, which is a prefix of it.
const SPELLINGS: [(&str, Operator); 10] = [
    ("**", Operator::Power),
    ("*", Operator::Multiply),
    ("/", Operator::Divide),
    ("+", Operator::Add),
    ("-", Operator::Subtract),
    ("<<", Operator::ShiftLeft),
    (">>", Operator::ShiftRight),
    ("&", Operator::And),
    ("^", Operator::Xor),
    ("|", Operator::Or),
];

const LOOSEST: u8 = 0;
const TIGHTEST: u8 = 6;

impl Operator {
    fn precedence(self) -> u8 {
        match self {
            Operator::Or => LOOSEST,
            Operator::Xor => 1,
            Operator::And => 2,
            Operator::ShiftLeft | Operator::ShiftRight => 3,
            Operator::Add | Operator::Subtract => 4,
            Operator::Multiply | Operator::Divide => 5,
            Operator::Power => TIGHTEST,
        }
    }
}

/// A constant. An integer has to fit in 64 bits, with either sign.
pub fn constant(input: &str) -> IResult<&str, Literal> {
    let fits = |literal: &Literal| match *literal {
        Literal::Int(value) => i64::try_from(value).is_ok() || u64::try_from(value).is_ok(),
        _ => true,
    };
    verify(|input| expression(input, LOOSEST, 0), fits).parse(input)
}

/// An expression whose operators have at least the precedence `loosest`.
fn expression(input: &str, loosest: u8, depth: usize) -> IResult<&str, Literal> {
    if depth > DEPTH_LIMIT {
        return Err(refusal(input));
    }

    let (mut rest, mut left) = operand(input, depth)?;
    while let Some((after_operator, operator)) = next_operator(rest)
        && operator.precedence() >= loosest
    {
        // `**` groups to the right, so its right side may hold another.
        let tighter = (operator.precedence() + 1).min(TIGHTEST);
        let (right_start, _) = blank(after_operator)?;
        let (after_right, right) = expression(right_start, tighter, depth + 1)?;
        left = compute(operator, left, right).ok_or_else(|| refusal(input))?;
        rest = after_right;
    }
    Ok((rest, left))
}

fn next_operator(input: &str) -> Option<(&str, Operator)> {
    let (input, _) = blank(input).ok()?;
    for (spelling, operator) in SPELLINGS {
        if let Some(rest) = input.strip_prefix(spelling) {
            return Some((rest, operator));
        }
    }
    None
}

fn operand(input: &str, depth: usize) -> IResult<&str, Literal> {
    // Only `**` binds more tightly than a sign: `-2 ** 2` is -4.
    let power = |input| expression(input, TIGHTEST, depth + 1);
    let signed = map_opt((one_of("-+~"), blank, power), |(sign, _, value)| {
        apply_sign(sign, value)
    });

    let whole = |input| expression(input, LOOSEST, depth + 1);
    let bracketed = delimited((char('('), blank), whole, (blank, char(')')));

    alt((signed, bracketed, atom)).parse(input)
}

fn atom(input: &str) -> IResult<&str, Literal> {
    let spelt_out = map_opt(delimited(tag("float("), string, char(')')), any_float);
    let named = map_opt(preceded(opt(tag("math.")), word), named_constant);
    let float = map_opt(recognize_float, float_literal);
    let integer = map_opt(word, integer_literal);

    // On `1e`, nom gives the kind of failure that ends all parsing. Here it only means that there is no constant.
    alt((spelt_out, named, float, integer))
        .parse(input)
        .map_err(|_| refusal(input))
}

fn refusal(input: &str) -> nom::Err<Error<&str>> {
    nom::Err::Error(Error::new(input, ErrorKind::Verify))
}

fn named_constant(name: &str) -> Option<Literal> {
    match name {
        "True" => Some(Literal::Bool(true)),
        "False" => Some(Literal::Bool(false)),
        "NAN" | "nan" => Some(Literal::Float(f64::NAN)),
        "inf" => Some(Literal::Float(f64::INFINITY)),
        "pi" => Some(Literal::Float(std::f64::consts::PI)),
        _ => None,
    }
}

fn any_float(text: &str) -> Option<Literal> {
    text.parse().ok().map(Literal::Float)
}

/// Digits are a float only with a point or an exponent.
fn float_literal(text: &str) -> Option<Literal> {
    if text.contains(['.', 'e', 'E']) {
        any_float(text)
    } else {
        None
    }
}

fn integer_literal(text: &str) -> Option<Literal> {
    let text = text.replace('_', "").to_lowercase();
    let value = match text.split_at_checked(2) {
        Some(("0x", digits)) => i128::from_str_radix(digits, 16),
        Some(("0o", digits)) => i128::from_str_radix(digits, 8),
        Some(("0b", digits)) => i128::from_str_radix(digits, 2),
        _ => text.parse(),
    };
    value.ok().map(Literal::Int)
}

fn apply_sign(sign: char, operand: Literal) -> Option<Literal> {
    match (sign, operand) {
        ('+', _) => Some(operand),
        ('-', Literal::Float(value)) => Some(Literal::Float(-value)),
        ('-', Literal::Int(value)) => value.checked_neg().map(Literal::Int),
        ('~', Literal::Int(value)) => Some(Literal::Int(!value)),
        _ => None,
    }
}

/// Two integers give an integer, except in a quotient or a negative power.
fn compute(operator: Operator, left: Literal, right: Literal) -> Option<Literal> {
    if let (Literal::Int(a), Literal::Int(b)) = (left, right) {
        let gives_float = operator == Operator::Divide || (operator == Operator::Power && b < 0);
        if !gives_float {
            return compute_integer(operator, a, b).map(Literal::Int);
        }
    }
    compute_float(operator, as_float(left)?, as_float(right)?).map(Literal::Float)
}

fn compute_integer(operator: Operator, a: i128, b: i128) -> Option<i128> {
    let count = u32::try_from(b).ok();
    match operator {
        Operator::Or => Some(a | b),
        Operator::Xor => Some(a ^ b),
        Operator::And => Some(a & b),
        // Unlike a shift, a product tells when it overflows.
        Operator::ShiftLeft => a.checked_mul(2i128.checked_pow(count?)?),
        Operator::ShiftRight => a.checked_shr(count?),
        Operator::Add => a.checked_add(b),
        Operator::Subtract => a.checked_sub(b),
        Operator::Multiply => a.checked_mul(b),
        Operator::Power => a.checked_pow(count?),
        Operator::Divide => None,
    }
}

fn compute_float(operator: Operator, a: f64, b: f64) -> Option<f64> {
    match operator {
        Operator::Add => Some(a + b),
        Operator::Subtract => Some(a - b),
        Operator::Multiply => Some(a * b),
        Operator::Divide if b != 0.0 => Some(a / b),
        Operator::Power => Some(libm::pow(a, b)),
        _ => None,
    }
}

fn as_float(literal: Literal) -> Option<f64> {
    match literal {
        Literal::Int(value) => Some(value as f64),
        Literal::Float(value) => Some(value),
        Literal::Bool(_) => None,
    }
}
