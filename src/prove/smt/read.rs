//! Reads a solver's answer to a script, such as `sat ((x0 #x0000002a) (x1 true))`.

use super::input_name;
use crate::diagnostic::excerpt;
use crate::ir::{Scalar, Value};
use crate::prove::lower::Goal;
use crate::prove::term::Model;

pub enum Reply {
    Unsat,
    Sat(Model),
    Unknown,
}

pub fn read(text: &str, goal: &Goal) -> Result<Reply, String> {
    let spaced = text.replace('(', " ( ").replace(')', " ) ");
    let tokens: Vec<&str> = spaced.split_whitespace().collect();

    // An answer that follows a complaint may be to a part of the script only, so it has to be first.
    match tokens[..] {
        ["unsat", ..] => Ok(Reply::Unsat),
        ["unknown" | "timeout", ..] => Ok(Reply::Unknown),
        ["sat", ref values @ ..] => read_model(values, goal),
        [] => Err("the solver gave no answer".to_owned()),
        _ => Err(format!(
            "the solver answered neither `sat` nor `unsat`, but `{}`",
            excerpt(text.trim())
        )),
    }
}

/// The values come in the order in which the script asked for them.
fn read_model(mut tokens: &[&str], goal: &Goal) -> Result<Reply, String> {
    let mut model = Model::default();
    for (number, input) in goal.inputs.iter().enumerate() {
        let name = input_name(number);
        let scalar = input.scalar;
        let Some(start) = tokens.windows(2).position(|pair| pair == ["(", &name]) else {
            return Err(format!(
                "the solver answered `sat`, and gave no value for {name}"
            ));
        };
        tokens = &tokens[start + 2..];

        let bits = if goal.is_real && scalar.is_float() {
            match read_real(tokens) {
                Some(value) => Value::from_float(scalar, value).bits as u64,
                // An irrational number is a fair answer, but no float is that input.
                None => return Ok(Reply::Unknown),
            }
        } else {
            match read_bits(tokens, scalar) {
                Some(bits) => bits,
                None => return Err(format!("the solver's value for {name} is no {scalar}")),
            }
        };
        model.set(number, bits);
    }
    Ok(Reply::Sat(model))
}

/// The value that `tokens` start with: `true`, `false`, `(_ bv42 32)`, `#x2a` or `#b101010`.
fn read_bits(tokens: &[&str], scalar: Scalar) -> Option<u64> {
    let bits = match tokens {
        ["true", ..] => 1,
        ["false", ..] => 0,
        ["(", "_", decimal, ..] => decimal.strip_prefix("bv")?.parse().ok()?,
        [literal, ..] => match literal.split_at_checked(2)? {
            ("#x", digits) => u64::from_str_radix(digits, 16).ok()?,
            ("#b", digits) => u64::from_str_radix(digits, 2).ok()?,
            _ => return None,
        },
        [] => return None,
    };
    if u128::from(bits) > scalar.mask() {
        return None;
    }
    Some(bits)
}

/// The decimal or quotient that `tokens` start with. Solvers put a minus sign outside a quotient or
/// inside: `(- (/ 1.0 3.0))` or `(/ (- 1) 3)`.
fn read_real(tokens: &[&str]) -> Option<f64> {
    let mut depth: usize = 0;
    let mut sign = 1.0;
    let mut numbers: Vec<f64> = Vec::new();
    for &token in tokens {
        match token {
            "(" => depth += 1,
            ")" => depth = depth.checked_sub(1)?,
            "-" => sign = -sign,
            "/" => {}
            number => numbers.push(number.parse().ok()?),
        }
        if depth == 0 {
            break;
        }
    }

    let numerator = numbers.first()?;
    let denominator = numbers.get(1).unwrap_or(&1.0);
    Some(sign * numerator / denominator)
}
