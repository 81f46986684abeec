//! A verdict as text, with its grounds.
//!
//! A claim about undeclared variables is tried at several types, each of which is a "typing" with
//! a verdict of its own. Typings with the same verdict and grounds share a line.

use super::counterexample;
use crate::diagnostic::{counted, listed};
use crate::ir::Assumptions;
use crate::prove::{Method, Outcome, TypingOutcome, Verdict, types_in_words};
use crate::render::page::Page;
use crate::render::styled::Style;
use crate::session::ValueStyle;
use crate::session::checking::Proof;
use rustc_hash::FxHashMap;

const OF_FLOATS: &str = "It holds for floats as they round, so real-math allows it. \
    This is not a statement about real numbers.";
const OUT_OF_TIME: &str = "The time ran out before the budget did.";

pub fn style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Proved => Style::Good,
        Verdict::Refuted => Style::Bad,
        _ => Style::Caution,
    }
}

/// A verdict with its grounds, from column `indent` on.
pub fn proof(page: &mut Page, proof: &Proof, indent: usize, values: ValueStyle) {
    if let Some(found) = &proof.outcome.counterexample {
        counterexample::write(page, proof, found, indent, values);
    }
    without_counterexample(page, proof, indent);
}

/// All but the counterexample.
pub fn without_counterexample(page: &mut Page, proof: &Proof, indent: usize) {
    let outcome = &proof.outcome;
    let mut typings = weakest_typings(outcome);
    if outcome.counterexample.is_none() {
        by_type(page, &typings, proof.assuming, indent);
    }
    if outcome.verdict == Verdict::Refuted {
        // The claim may still hold at other types.
        typings.retain(|typing| typing.verdict != Verdict::Refuted && !typing.is_vacuous);
        by_type(page, &typings, proof.assuming, indent);
    }
    if outcome.is_of_floats() {
        page.paragraph(indent, Style::Caution, OF_FLOATS);
    }

    if let Some(triage) = &proof.triage {
        let advice = format!("{}. {}", triage.class.heading(), triage.advice);
        page.paragraph(indent, Style::Plain, &advice);
    } else if let Some(message) = &outcome.message
        && outcome.typings.is_empty()
    {
        verdict_line(page, outcome.verdict, &format!("since {message}"), indent);
    } else {
        repairs(page, outcome, indent);
    }
    if let Some(guard) = &proof.guard {
        page.paragraph(indent, Style::Plain, &format!("It holds if {guard}."));
    }
    if outcome.is_cancelled && outcome.verdict != Verdict::Proved {
        page.paragraph(indent, Style::Faint, OUT_OF_TIME);
    }
}

fn verdict_line(page: &mut Page, verdict: Verdict, rest: &str, indent: usize) {
    let pieces = [(style(verdict), verdict.name()), (Style::Plain, rest)];
    page.tab(indent).wrap(indent + 2, &pieces);
}

/// The typings, without those that read like one with a weaker verdict. Two can read alike since a
/// conversion's result or a zero's sign tells typings apart where the variables' types do not.
fn weakest_typings(outcome: &Outcome) -> Vec<&TypingOutcome> {
    let mut worst_by_label = FxHashMap::<String, u8>::default();
    for typing in &outcome.typings {
        let worst = worst_by_label.entry(typing.label()).or_default();
        *worst = weakness(typing).max(*worst);
    }
    let is_worst = |typing: &&TypingOutcome| weakness(typing) == worst_by_label[&typing.label()];
    outcome.typings.iter().filter(is_worst).collect()
}

fn weakness(typing: &TypingOutcome) -> u8 {
    match typing.verdict {
        _ if typing.is_vacuous => 0,
        Verdict::Proved => 1,
        Verdict::Tested => 2,
        Verdict::Unknown | Verdict::Unsupported => 3,
        Verdict::Refuted => 4,
    }
}

/// A line for each verdict and method, with the types that it covers.
fn by_type(page: &mut Page, typings: &[&TypingOutcome], assuming: Assumptions, indent: usize) {
    let mut groups: Vec<Vec<&TypingOutcome>> = Vec::new();
    for &typing in typings {
        match groups.iter_mut().find(|group| are_alike(group[0], typing)) {
            Some(group) => group.push(typing),
            None => groups.push(vec![typing]),
        }
    }
    for group in groups {
        let mut text = format!("for {}, ", types_in_words(&group));
        if !assuming.is_empty() {
            text += &format!("assuming {}, ", listed(assuming.names(), "and"));
        }
        text += &grounds(&group);
        verdict_line(page, group[0].verdict, &text, indent);
    }
}

fn are_alike(one: &TypingOutcome, other: &TypingOutcome) -> bool {
    one.verdict == other.verdict && one.method == other.method && one.message == other.message
}

/// Why typings that are alike got their verdict.
fn grounds(group: &[&TypingOutcome]) -> String {
    let first = group[0];
    if first.verdict == Verdict::Tested {
        let inputs = group.iter().map(|typing| typing.inputs_tested as usize);
        return format!("on {}; that is no proof", counted(inputs.sum(), "input"));
    }
    match &first.message {
        Some(message) => format!("since {message}"),
        None => format!("by {}", first.method.map_or("", Method::description)),
    }
}

/// The assumptions under which a refuted claim would stand.
fn repairs(page: &mut Page, outcome: &Outcome, indent: usize) {
    if let Some(needed) = outcome.tested_with {
        let names = listed(needed.names(), "and");
        let text = format!("Assuming {names}, it is tested but not proved.");
        page.paragraph(indent, Style::Plain, &text);
    }
    if let Some(needed) = outcome.holds_with {
        let text = format!("It holds assuming {}.", listed(needed.names(), "and"));
        page.paragraph(indent, Style::Plain, &text);
    }
}
