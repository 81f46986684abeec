//! A verdict as a JSON object.

use crate::prove::{Counterexample, Method, Observation, Outcome, TypingOutcome};
use crate::render::json::{Object, list};
use crate::session::checking::Proof;
use serde_json::{Map, Value};

pub fn verdict(proof: &Proof) -> Object<'static> {
    let outcome = &proof.outcome;
    let mut object = Object::new("verdict")
        .with("verdict", outcome.verdict.name())
        .with("method", outcome.method.map_or("none", Method::name));
    if let Some(found) = &outcome.counterexample {
        object = with_counterexample(object, found);
    }
    if let Some(needed) = outcome.holds_with {
        object = object.with_any("holds_with", needed.names());
    }
    if let Some(needed) = outcome.tested_with {
        object = object.with_any("tested_with", needed.names());
    }
    if let Some(triage) = &proof.triage {
        let repaired = triage.repair.as_ref().map(|repair| &*repair.rule);
        object = object
            .with("class", triage.class.name())
            .with_any("marks", triage.marks.clone())
            .with_any("repaired", repaired)
            .with_any("advice", &*triage.advice);
    }
    object = object
        .with_any("assuming", proof.assuming.names())
        .with_any("message", outcome.message.as_deref());
    if outcome.is_of_floats() {
        object = object.with("holds_for", "floats, not real numbers");
    }
    object
        .with_some("guard", proof.guard.as_deref())
        .with("types", typings(outcome))
}

/// The verdict at each choice of types.
pub fn typings(outcome: &Outcome) -> Value {
    list(&outcome.typings, typing)
}

fn with_counterexample<'a>(object: Object<'a>, found: &Counterexample) -> Object<'a> {
    let mut values = Map::new();
    let mut types = Map::new();
    for input in &found.inputs {
        values.insert(input.expression.clone(), input.value.as_str().into());
        types.insert(input.expression.clone(), input.ty.to_string().into());
    }
    object
        .with("counterexample", values)
        .with("counterexample_types", types)
        .with("left", list(&found.left, observation))
        .with("right", list(&found.right, observation))
}

fn observation(seen: &Observation) -> Object<'static> {
    Object::plain()
        .with("expression", &*seen.expression)
        .with("type", seen.ty.to_string())
        .with("value", &*seen.value)
        .with_any("hex", seen.hex.as_deref())
}

/// The verdict for one choice of the variables' types.
fn typing(typing: &TypingOutcome) -> Object<'static> {
    let variables = typing.variables.iter();
    let types: Value = variables.map(|(name, ty)| (name, ty.to_string())).collect();
    Object::plain()
        .with("variables", types)
        .with("type", typing.ty.to_string())
        .with("verdict", typing.verdict.name())
        .with_any("method", typing.method.map(Method::name))
        .with_any("message", typing.message.as_deref())
}
