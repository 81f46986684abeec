//! Reads a solver's answer to a script.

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
    let words: Vec<&str> = spaced.split_whitespace().collect();
    // An answer that follows a complaint may be to a part of the script only, so it has to come first.
    match words[..] {
        ["unsat", ..] => Ok(Reply::Unsat),
        ["unknown" | "timeout", ..] => Ok(Reply::Unknown),
        ["sat", ref values @ ..] => model(values, goal),
        [] => Err("the solver gave no answer".to_owned()),
        _ => Err(format!(
            "the solver answered neither `sat` nor `unsat`, but `{}`",
            excerpt(text.trim())
        )),
    }
}

fn model(mut words: &[&str], goal: &Goal) -> Result<Reply, String> {
    let mut model = Model::default();
    for (number, input) in goal.inputs.iter().enumerate() {
        let name = input_name(number);
        let at = words.windows(2).position(|pair| pair == ["(", &name]);
        words = &words[at
            .ok_or_else(|| format!("the solver answered `sat`, and gave no value for {name}"))?
            + 2..];
        let bits = if goal.is_real && input.scalar.is_float() {
            // An irrational number is a fair answer, but no input.
            let Some(value) = real(words) else {
                return Ok(Reply::Unknown);
            };
            Some(Value::from_float(input.scalar, value).bits as u64)
        } else {
            bits(words, input.scalar)
        };
        model.set(
            number,
            bits.ok_or_else(|| format!("the solver's value for {name} is no {}", input.scalar))?,
        );
    }
    Ok(Reply::Sat(model))
}

fn bits(words: &[&str], scalar: Scalar) -> Option<u64> {
    let bits = match words {
        ["true", ..] => 1,
        ["false", ..] => 0,
        ["(", "_", decimal, ..] => decimal.strip_prefix("bv")?.parse().ok()?,
        [hex, ..] if hex.starts_with("#x") => u64::from_str_radix(&hex[2..], 16).ok()?,
        _ => u64::from_str_radix(words.first()?.strip_prefix("#b")?, 2).ok()?,
    };
    (u128::from(bits) <= scalar.mask()).then_some(bits)
}

/// A decimal or a quotient of two, with a minus sign outside or inside.
fn real(words: &[&str]) -> Option<f64> {
    let (mut depth, mut sign, mut numbers) = (0usize, 1.0, Vec::<f64>::new());
    for &word in words {
        match word {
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
    Some(sign * numbers.first()? / numbers.get(1).unwrap_or(&1.0))
}
