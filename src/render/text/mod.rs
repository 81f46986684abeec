//! Answers as styled text. This file sends each kind of answer to the file that lays it out, and
//! holds the lines that several of them share.

mod comparison;
mod explanation;
mod help;
mod loops;
pub mod outline;
mod quiet;
pub mod stepper;
mod table;
pub(super) mod trace;
mod why;

pub use help::plain_help;

use super::page::{MARGIN, Page};
use super::styled::Style;
use super::{Context, narration, proof, tree, values};
use crate::rewrite::RuleSet;
use crate::session::answer::{Assumed, Evaluated, Expectation, Program};
use crate::session::commands::pictures::Picture;
use crate::session::{Answer, ValueStyle};
use crate::syntax::{Printed, print};

pub fn write(page: &mut Page, answer: &Answer, context: Context) {
    let Context { rules, settings } = context;
    if settings.is_quiet
        && let Some(line) = quiet::line(answer, rules)
    {
        page.plain(&line).end();
        return;
    }
    match answer {
        Answer::Nothing | Answer::Done(_) | Answer::Quit | Answer::Load(_) => {}
        Answer::Simplified(found) => trace::simplified(page, found, rules),
        Answer::Type {
            parts: Some(parts), ..
        }
        | Answer::Facts(parts) => outline::write(page, parts),
        Answer::Type { ty, assumed, .. } => {
            page.tab(MARGIN).put(Style::Type, ty).end();
            assumed_types(page, assumed);
        }
        Answer::Value(found) => value(page, found),
        Answer::Dependencies(found) => dependencies(page, found),
        Answer::Constants { constants, marked } => constant_parts(page, constants, marked),
        Answer::Programs { programs, .. } => {
            for found in programs {
                program(page, found);
            }
        }
        Answer::Program(found) => super::program::write(page, found, context),
        Answer::Loop(found) => loops::write(page, found, rules),
        Answer::State(state) => stepper::state(page, state, rules),
        Answer::Explanation(found) => explanation::write(page, found, rules),
        Answer::Why(found) => why::one_rule(page, found, rules),
        Answer::NearMisses(misses) => why::near_misses(page, misses, rules),
        Answer::Expect(found) => expectation(page, found, rules),
        Answer::Comparison(found) => comparison::write(page, found, rules),
        Answer::Table(found) => table::write(page, found),
        Answer::Proof(found) => proof::text::proof(page, found, MARGIN, settings.values),
        Answer::Found(found) => super::search::write(page, found),
        Answer::Code { text, .. } => {
            for line in text.lines() {
                page.plain(line).end();
            }
        }
        Answer::Picture(Picture::Tree(drawing)) => tree::text::draw(page, drawing),
        Answer::Picture(Picture::Export(_)) => {}
        Answer::Help(paragraphs) => help::write(page, paragraphs),
    }
}

/// `= TEXT : TYPE`, whole however long, with a remark beside it or, if there is no room, below.
fn result(page: &mut Page, text: &str, ty: &str, remark: &str) {
    const GAP: usize = 4;
    page.tab(MARGIN).put(Style::Faint, "= ");
    typed_text(page, text, ty);
    if remark.is_empty() {
        page.end();
        return;
    }
    if GAP + remark.len() > page.room() {
        page.end().tab(MARGIN + 2);
    } else {
        page.tab(page.column() + GAP);
    }
    page.wrap(MARGIN + 2, &[(Style::Faint, remark)]);
}

/// `TEXT : TYPE`.
fn typed_text(page: &mut Page, text: &str, ty: &str) {
    page.put(Style::Strong, text)
        .put(Style::Faint, " : ")
        .put(Style::Type, ty);
}

/// Says which types the undeclared variables got, if there are any.
pub fn assumed_types(page: &mut Page, assumed: &Assumed) {
    if let Some(text) = narration::assumed_types(assumed) {
        page.paragraph(MARGIN, Style::Faint, &text);
    }
}

pub(super) fn omitted(page: &mut Page, count: usize, noun: &str) {
    if let Some(text) = narration::omission(count, noun) {
        page.paragraph(MARGIN, Style::Faint, &text);
    }
}

fn value(page: &mut Page, found: &Evaluated) {
    result(page, &values::text(&found.lanes), &found.ty.to_string(), "");
    if found.style != ValueStyle::Decimal {
        let pattern = values::pattern(&found.lanes, found.style);
        page.paragraph(MARGIN + 2, Style::Literal, &pattern);
    }
    assumed_types(page, &found.assumed);
}

fn dependencies(page: &mut Page, found: &[String]) {
    if found.is_empty() {
        page.paragraph(MARGIN, Style::Faint, "it depends on nothing");
    } else {
        page.paragraph(MARGIN, Style::Plain, &found.join(", "));
    }
}

fn constant_parts(page: &mut Page, constants: &[String], expression: &Printed) {
    if constants.is_empty() {
        page.paragraph(MARGIN, Style::Faint, "no compound part is constant");
        return;
    }
    page.tab(MARGIN);
    let marks = page.marked(expression, page.room());
    page.end().underline(&marks).end();
    for constant in constants {
        page.tab(MARGIN).plain(constant).end();
    }
}

/// Definitions, one a line with their `=` signs in one column, and then the result.
fn program(page: &mut Page, program: &Program) {
    if !program.title.is_empty() {
        page.paragraph(MARGIN, Style::Strong, program.title);
    }
    let definitions = &program.definitions;
    let heads = definitions
        .iter()
        .map(|one| format!("{}: {} ", one.name, one.ty));
    let equals_column = MARGIN + super::page::widest(heads);
    for definition in definitions {
        page.tab(MARGIN)
            .put(Style::Name, &definition.name)
            .put(Style::Faint, ": ")
            .put(Style::Type, &definition.ty.to_string());
        page.tab(equals_column).plain("= ");
        page.plain(&definition.value).end();
    }
    omitted(page, program.definitions_omitted, "definition");
    for (one, number) in program.results.iter().zip(1..) {
        let is_last = number == program.results.len();
        let remark = if is_last { &program.remark } else { "" };
        result(page, &one.text, &one.ty.to_string(), remark);
    }
}

fn expectation(page: &mut Page, expectation: &Expectation, rules: &RuleSet) {
    let Expectation {
        has_passed,
        expected,
        found,
    } = expectation;
    page.tab(MARGIN);
    if *has_passed {
        let input = print(&found.trace.arena, found.trace.input);
        let text = format!("{input} => {expected}");
        page.put(Style::Good, "passed  ");
        page.wrap(page.column(), &[(Style::Plain, &text)]);
    } else {
        let text = format!("expected {expected}, but:");
        page.put(Style::Bad, "failed  ");
        page.wrap(page.column(), &[(Style::Plain, &text)]);
        trace::simplified(page, found, rules);
    }
}
