//! Verdicts and findings as JSON objects.

use super::Tally;
use crate::prove::{Method, Observation, TypingOutcome};
use crate::render::json::{Object, list};
use crate::rewrite::{Lint, RuleSet};
use crate::session::checking::{Proof, Subject};
use serde_json::Value;

pub fn verdict(proof: &Proof) -> Object {
    let outcome = &proof.outcome;
    let typing = |typing: &TypingOutcome| {
        let variables: Value = typing
            .variables
            .iter()
            .map(|(name, ty)| (name, ty.to_string()))
            .collect();
        let object = Object::plain()
            .with("variables", variables)
            .with("type", typing.ty.to_string())
            .with("verdict", typing.verdict.name());
        object
            .with_any("method", typing.method.map(Method::name))
            .with_any("message", typing.message.as_deref())
    };
    let observation = |seen: &Observation| {
        Object::plain()
            .with("expression", &*seen.expression)
            .with("type", seen.ty.to_string())
            .with("value", &*seen.value)
            .with_any("hex", seen.hex.as_deref())
    };
    let mut object = Object::new("verdict")
        .with("verdict", outcome.verdict.name())
        .with("method", outcome.method.map_or("none", Method::name));
    if let Some(found) = &outcome.counterexample {
        let values: Value = found
            .inputs
            .iter()
            .map(|input| (&input.expression, &*input.value))
            .collect();
        let types: Value = found
            .inputs
            .iter()
            .map(|input| (&input.expression, input.ty.to_string()))
            .collect();
        object = object
            .with("counterexample", values)
            .with("counterexample_types", types)
            .with("left", list(&found.left, observation))
            .with("right", list(&found.right, observation));
    }
    object
        .with_any(
            "holds_with",
            outcome.holds_with.map(|needed| needed.names()),
        )
        .with_any(
            "tested_with",
            outcome.tested_with.map(|needed| needed.names()),
        )
        .with_any(
            "class",
            proof.triage.as_ref().map(|triage| triage.class.name()),
        )
        .with_any(
            "marks",
            proof.triage.as_ref().map(|triage| triage.marks.clone()),
        )
        .with_any(
            "repaired",
            proof
                .triage
                .as_ref()
                .and_then(|triage| Some(&*triage.repair.as_ref()?.rule)),
        )
        .with_any(
            "advice",
            proof.triage.as_ref().map(|triage| &*triage.advice),
        )
        .with_any("assuming", proof.assuming.names())
        .with_any("message", outcome.message.as_deref())
        .with_any(
            "holds_for",
            outcome.is_of_floats().then_some("floats, not real numbers"),
        )
        .with("types", list(&outcome.typings, typing))
}

pub fn checked(subject: &Subject, proof: &Proof) -> Object {
    let info = &subject.info;
    verdict(proof)
        .with("rule", &*info.name)
        .with("text", &*info.text)
        .with("file", &*info.file)
        .with("line", info.line)
        .with("pass", &*info.pass)
        .with("index", subject.index)
}

pub fn lint(lint: &Lint, rules: &RuleSet) -> Object {
    Object::new("lint")
        .with("lint", lint.kind.name())
        .with("rules", list(&lint.rules, |&rule| rules.name(rule)))
        .with("lines", list(&lint.rules, |&rule| rules.info(rule).line))
        .with(
            "texts",
            list(&lint.rules, |&rule| rules.info(rule).text.to_string()),
        )
        .with("message", &*lint.message)
}

pub fn summary(tally: &Tally) -> Object {
    tally.counts().fold(
        Object::new("summary").with("rules", tally.total()),
        |object, (verdict, count)| object.with(verdict.name(), count),
    )
}
