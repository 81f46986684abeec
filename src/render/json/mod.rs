//! Answers as JSON objects. Scripts rely on these fields: add to them, and never rename or drop one.

mod explanation;
mod listings;
mod object;
mod reply;
mod steps;
mod trace;

pub use object::{Object, line, list};
pub use reply::Reply;

use super::{Context, proof, tree, values};
use crate::diagnostic::Diagnostic;
use crate::rewrite::{RuleSet, Why};
use crate::session::answer::{Assumed, Evaluated};
use crate::session::commands::pictures::Picture;
use crate::session::{Answer, Report, ValueStyle};
use serde_json::Value;

/// The objects for one report: its answer with any warnings, or else each warning alone.
pub fn objects<'a>(report: &'a Report, context: Context<'a>) -> Vec<Object<'a>> {
    match object_of(report, context) {
        Some(object) => vec![object],
        None => {
            let alone = |warning| located("warning", warning, report);
            report.warnings.iter().map(alone).collect()
        }
    }
}

/// The report's answer or error, with its warnings, unless it has neither.
fn object_of<'a>(report: &'a Report, context: Context<'a>) -> Option<Object<'a>> {
    let object = match &report.answer {
        Ok(found) => answer(found, context)?,
        Err(error) => located("error", error, report),
    };
    let warnings = list(&report.warnings, Diagnostic::full_message);
    Some(object.with_any("warnings", warnings))
}

/// An error or a warning, with its place in the report's statement.
fn located(kind: &str, diagnostic: &Diagnostic, report: &Report) -> Object<'static> {
    let (line, column) = report.statement.position(diagnostic.span.start);
    Object::new(kind)
        .with("message", diagnostic.full_message())
        .with("line", line)
        .with("column", column)
        .with_any("file", &*report.source)
}

/// A failure that belongs to no statement.
pub fn failure(message: &str) -> Object<'static> {
    Object::new("error")
        .with("message", message)
        .with("line", 0)
        .with("column", 0)
}

/// The object for `answer`, unless it has nothing to say.
fn answer<'a>(answer: &'a Answer, context: Context<'a>) -> Option<Object<'a>> {
    let object = match answer {
        Answer::Nothing | Answer::Done(_) | Answer::Quit | Answer::Load(_) => return None,
        Answer::Simplified(found) => trace::simplified(Object::new("simplify"), found, context),
        Answer::Type { ty, assumed, parts } => {
            let object = Object::new("type")
                .with("type", &**ty)
                .with_any("assumed", assumed_types(assumed));
            match parts {
                Some(parts) => listings::with_outline(object, parts, "reason"),
                None => object,
            }
        }
        Answer::Value(found) => value(found),
        Answer::Dependencies(found) => Object::new("deps").with("deps", &found[..]),
        Answer::Constants { constants, .. } => {
            Object::new("constants").with("constants", &constants[..])
        }
        Answer::Facts(parts) => listings::with_outline(Object::new("facts"), parts, "facts"),
        Answer::Programs { kind, programs } => listings::programs(kind, programs),
        Answer::Program(found) => super::program::object(found, context),
        Answer::Loop(found) => trace::loop_analysis(found, context),
        Answer::State(found) => trace::state(found, context),
        Answer::Explanation(found) => explanation::object(found, context.rules),
        Answer::Why(found) => with_why(Object::new("why"), found, context.rules),
        Answer::NearMisses(misses) => near_misses(misses, context.rules),
        Answer::Expect(expectation) => {
            let object = Object::new("expect")
                .with("passed", expectation.has_passed)
                .with("expected", &*expectation.expected);
            trace::simplified(object, &expectation.found, context)
        }
        Answer::Comparison(found) => trace::comparison(found, context),
        Answer::Table(table) => listings::table(table),
        Answer::Proof(found) => proof::json::verdict(found),
        Answer::Found(found) => super::search::object(found),
        Answer::Code { kind, text } => Object::new(kind).with("text", &**text),
        Answer::Picture(Picture::Tree(drawing)) => tree::json::object(drawing),
        // The command answers this request itself, so only a user of the library gets here.
        Answer::Picture(Picture::Export(_)) => failure("only the pleat command can export"),
        Answer::Help(paragraphs) => listings::help(paragraphs),
    };
    Some(object)
}

/// A field for each undeclared variable, with its type.
pub(super) fn assumed_types(assumed: &Assumed) -> Value {
    let fields = assumed.iter().map(|(name, scalar)| (name, scalar.name()));
    fields.collect()
}

fn value(found: &Evaluated) -> Object<'static> {
    let mut object = Object::new("value")
        .with("value", values::text(&found.lanes))
        .with("type", found.ty.to_string())
        .with("hex", values::pattern(&found.lanes, ValueStyle::Hex));
    if found.style == ValueStyle::Bits {
        object = object.with("bits", values::pattern(&found.lanes, ValueStyle::Bits));
    }
    object.with_any("assumed", assumed_types(&found.assumed))
}

fn with_why<'a>(object: Object<'a>, why: &Why, rules: &RuleSet) -> Object<'a> {
    let place = why.place.marks.first().map(|mark| mark.of(&why.place.text));
    object
        .with("reason", why.reason.name())
        .with("message", &*why.message)
        .with("rule", rules.name(why.rule))
        .with_any("at", place)
}

/// The nearest miss as an answer to `:why`, with all of them in a list.
fn near_misses(misses: &[Why], rules: &RuleSet) -> Object<'static> {
    let object = match misses.first() {
        Some(nearest) => with_why(Object::new("why"), nearest, rules),
        None => Object::new("why")
            .with("reason", "shape")
            .with("message", "no rule comes near"),
    };
    let all = list(misses, |miss| with_why(Object::plain(), miss, rules));
    object.with("misses", all)
}
