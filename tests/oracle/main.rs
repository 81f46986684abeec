//! Holds the prover against an oracle that shares none of its code.
//!
//! Seeded claims on `f16` and 8-bit types go to the `pleat` command under each assumption. The oracle decides the same
//! claims by trying every input, from the words of `docs/language.md`. `PLEAT_FUZZ_CASES` and `PLEAT_FUZZ_SEED` make the
//! run longer or different.

mod claims;
mod meaning;

use claims::{Claim, Domain};
use meaning::{Input, Reading, Value};
use serde_json::Value as Json;
use std::process::Command;

fn seeds(default: u64) -> std::ops::Range<u64> {
    let setting = |name: &str| {
        std::env::var(name)
            .ok()
            .map(|text| text.parse::<u64>().unwrap())
    };
    let first = setting("PLEAT_FUZZ_SEED").unwrap_or(0);
    first..first + setting("PLEAT_FUZZ_CASES").unwrap_or(default)
}

fn verdicts(claims: &[Claim]) -> Vec<Json> {
    let script = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(
        &script,
        claims
            .iter()
            .map(|claim| format!("{claim}\n"))
            .collect::<String>(),
    )
    .unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_pleat"))
        .arg("--json")
        .arg(script.path())
        .output()
        .unwrap();
    let lines = String::from_utf8(output.stdout).unwrap();
    let verdicts: Vec<Json> = lines
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(verdicts.len(), claims.len());
    verdicts
}

fn every_input(domain: Domain) -> impl Iterator<Item = Input> {
    (0..=u16::MAX).map(move |bits| match domain {
        Domain::Half => [
            Value::Half(meaning::half_from_bits(bits)),
            Value::Bool(false),
        ],
        Domain::Integers { is_signed } => bits
            .to_le_bytes()
            .map(|byte| Value::byte(byte.into(), is_signed)),
        Domain::Vector => bits
            .to_le_bytes()
            .map(|byte| Value::byte(byte.into(), true)),
    })
}

/// What is wrong with pleat's answer to a claim that is not about real numbers.
fn fault(claim: &Claim, answer: &Json) -> Option<String> {
    let failure = |reading| {
        every_input(claim.domain).find(|input| claim.holds_at(input, reading) == Some(false))
    };
    let is_vacuous =
        || every_input(claim.domain).all(|input| claim.holds_at(&input, Reading::Strict).is_none());
    match answer["verdict"].as_str().unwrap_or("an error") {
        "proved" if is_vacuous() => Some("is proved, and no input meets it".to_owned()),
        "proved" => {
            failure(Reading::Strict).map(|input| format!("is proved, and false at {input:?}"))
        }
        "refuted" => failure(Reading::Lenient)
            .is_none()
            .then(|| "is refuted, and true".to_owned()),
        "unknown" if is_vacuous() => None,
        // Only a claim that the two readings part on may stay open.
        "tested" if failure(Reading::Strict).is_some() && failure(Reading::Lenient).is_none() => {
            None
        }
        other => Some(format!(
            "is {other}, though every input can be tried: {answer}"
        )),
    }
}

/// The real numbers cannot all be tried. A proof is held against some thousands, and a counterexample is run again.
fn fault_under_real_math(claim: &Claim, answer: &Json) -> Option<String> {
    let of_floats = claim.of_floats();
    let fails_at = |x: f64| {
        x.is_finite()
            && claim.holds_at(&[Value::real(x), Value::Bool(false)], Reading::Strict) == Some(false)
    };
    match answer["verdict"].as_str().unwrap_or("an error") {
        "proved" if answer["holds_for"].is_string() => fault(&of_floats, answer),
        "proved" => {
            let mut inputs = (0..=u16::MAX).step_by(32).map(meaning::half_from_bits);
            inputs
                .find(|&x| fails_at(x))
                .map(|x| format!("is proved, and false at {x}"))
        }
        "refuted" => {
            let x = answer["counterexample"]["x"]
                .as_str()
                .map_or(0.0, |text| text.parse().unwrap());
            (!fails_at(x)).then(|| format!("is refuted at {x}, and true there"))
        }
        "tested" | "unknown" => None,
        other => Some(format!("is {other}: {answer}")),
    }
}

fn check(domains: &[Domain], assumptions: &[&[&'static str]], count: u64) {
    let claims: Vec<Claim> = seeds(count)
        .map(|seed| Claim::seeded(seed, domains, assumptions))
        .collect();
    let answers = verdicts(&claims);
    let judged = |(claim, answer): (&Claim, &Json)| {
        let judge = if claim.assumes("real-math") {
            fault_under_real_math
        } else {
            fault
        };
        judge(claim, answer).map(|fault| format!("{claim}\n    {fault}"))
    };
    let faults: Vec<String> = claims.iter().zip(&answers).filter_map(judged).collect();
    assert!(
        faults.is_empty(),
        "{} faults:\n{}",
        faults.len(),
        faults.join("\n")
    );
    for verdict in ["proved", "refuted"] {
        let count = answers
            .iter()
            .filter(|answer| answer["verdict"] == verdict)
            .count();
        eprintln!("{count} of {} are {verdict}", claims.len());
        assert!(
            count > claims.len() / 16,
            "only {count} claims are {verdict}"
        );
    }
}

#[test]
fn verdicts_on_floats_are_those_of_trying_every_input() {
    const ZERO: &str = "no-signed-zero";
    let assumptions: &[&[&str]] = &[
        &[],
        &["no-nan"],
        &["no-inf"],
        &[ZERO],
        &[ZERO],
        &[ZERO],
        &[ZERO, "no-nan"],
        &[ZERO, "no-inf"],
        &[ZERO, "no-nan", "no-inf"],
    ];
    check(&[Domain::Half], assumptions, 200);
}

#[test]
fn verdicts_under_real_math_rule_out_only_what_has_no_value() {
    check(&[Domain::Half], &[&["real-math"]], 100);
}

#[test]
fn verdicts_on_integers_and_their_vectors_are_those_of_trying_every_input() {
    let domains = [
        Domain::Integers { is_signed: true },
        Domain::Integers { is_signed: false },
        Domain::Vector,
        Domain::Vector,
    ];
    check(
        &domains,
        &[
            &[],
            &["no-overflow"],
            &["no-undefined"],
            &["no-overflow", "no-undefined"],
        ],
        240,
    );
}
