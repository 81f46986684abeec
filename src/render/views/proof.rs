//! The view of a counterexample: the input, and each side worked out with its bits.

use super::written;
use crate::prove::Observation;
use crate::render::proof::text::without_counterexample;
use crate::session::checking::Proof;
use serde_json::{Value, json};

/// `None` if the claim has no counterexample.
pub fn counterexample(proof: &Proof, width: usize) -> Option<Value> {
    let found = proof.outcome.counterexample.as_ref()?;
    let side = |own: &[Observation], other: &[Observation]| {
        let mut rows: Vec<Value> = own.iter().map(|seen| row(seen, None)).collect();
        // A side's last row is the whole side, and there the bits that differ are marked.
        if let (Some(last), Some(whole)) = (rows.last_mut(), own.last()) {
            *last = row(whole, other.last());
        }
        rows
    };
    Some(json!({
        "kind": "counterexample",
        "heading": if found.is_real_math { "refuted, in exact arithmetic" } else { "refuted" },
        "inputs": found.inputs.iter().map(|seen| row(seen, None)).collect::<Value>(),
        "left": side(&found.left, &found.right),
        "right": side(&found.right, &found.left),
        "rest": written(width, |page| without_counterexample(page, proof, 0)),
    }))
}

fn row(seen: &Observation, rival: Option<&Observation>) -> Value {
    let bits = seen.bits.as_deref().unwrap_or_default();
    let rivals = rival
        .and_then(|rival| rival.bits.as_deref())
        .unwrap_or(bits);
    let pairs: Vec<(char, char)> = bits.chars().zip(rivals.chars()).collect();
    let span = |run: &[(char, char)]| {
        let style = if run[0].0 == run[0].1 {
            "plain"
        } else {
            "marked"
        };
        json!([style, run.iter().map(|&(own, _)| own).collect::<String>()])
    };
    let runs = pairs.chunk_by(|a, b| (a.0 == a.1) == (b.0 == b.1));
    json!({
        "expression": seen.expression,
        "type": seen.ty.to_string(),
        "value": seen.value,
        "bits": runs.map(span).collect::<Value>(),
    })
}
