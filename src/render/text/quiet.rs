//! `--quiet`: answers alone, one a line.

use crate::render::{search, values};
use crate::rewrite::RuleSet;
use crate::session::answer::{LoopAnalysis, Program};
use crate::session::{Answer, ValueStyle};
use crate::syntax::print;
use std::borrow::Cow;

/// `answer` as one line. A listing has none, and is written as always.
pub fn line<'a>(answer: &'a Answer, rules: &RuleSet) -> Option<Cow<'a, str>> {
    let line = match answer {
        Answer::Simplified(found) => return Some(Cow::Borrowed(&found.result)),
        Answer::Type {
            ty, parts: None, ..
        } => ty.clone(),
        Answer::Value(found) if found.style == ValueStyle::Decimal => values::text(&found.lanes),
        Answer::Value(found) => values::pattern(&found.lanes, found.style),
        Answer::Dependencies(parts) => parts.join(", "),
        Answer::Constants { constants, .. } => constants.join(", "),
        Answer::Programs { programs, .. } => {
            let expressions: Vec<String> = programs.iter().map(as_expression).collect();
            expressions.join("; ")
        }
        Answer::Loop(found) => recurrences(found),
        Answer::Proof(proof) => proof.outcome.verdict.name().to_owned(),
        Answer::Found(found) => search::line(found),
        Answer::State(state) => print(&state.arena, state.whole),
        Answer::Why(why) => format!("{}: {}", why.reason.name(), why.message),
        Answer::NearMisses(misses) => {
            let names: Vec<&str> = misses.iter().map(|miss| rules.name(miss.rule)).collect();
            names.join(", ")
        }
        Answer::Expect(expectation) if expectation.has_passed => "passed".to_owned(),
        Answer::Expect(expectation) => {
            let expected = &expectation.expected;
            let found = &expectation.found.result;
            format!("failed: expected {expected}, found {found}")
        }
        Answer::Comparison(found) => {
            let sides = found.sides.each_ref();
            let results = sides.map(|(_, trace)| print(&trace.arena, trace.result));
            results.join("; ")
        }
        _ => return None,
    };
    Some(Cow::Owned(line))
}

/// `let a = … in let b = … in RESULT`.
fn as_expression(program: &Program) -> String {
    let mut text = String::new();
    for definition in &program.definitions {
        text += &format!("let {} = {} in ", definition.name, definition.value);
    }
    if program.definitions_omitted > 0 {
        text += &format!("… {} more … ", program.definitions_omitted);
    }
    let results: Vec<&str> = program.results.iter().map(|one| &*one.text).collect();
    text + &results.join(", ")
}

/// `i = {0, +, 1}<L>; …`, for each variable that has a recurrence.
fn recurrences(found: &LoopAnalysis) -> String {
    let mut solved = Vec::new();
    for variable in &found.variables {
        if let Ok(recurrence) = &variable.recurrence {
            solved.push(format!("{} = {recurrence}", variable.name));
        }
    }
    solved.join("; ")
}
