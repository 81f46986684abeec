//! `:loop`: how each variable changes, the steps to its recurrence, and the first iterations.

use super::trace::StepWriter;
use super::{omitted, table, typed_text};
use crate::render::page::{MARGIN, Page};
use crate::render::styled::Style;
use crate::rewrite::{RuleSet, Trace};
use crate::session::answer::{Evolution, LoopAnalysis};
use crate::syntax::print_untyped;

pub fn write(page: &mut Page, found: &LoopAnalysis, rules: &RuleSet) {
    for variable in &found.variables {
        start_and_change(page, variable);
        if let Some(trace) = &variable.derivation {
            derivation(page, variable, trace, rules);
        }
        recurrence(page, variable);
        page.end();
    }
    table::write(page, &found.iterations);
}

fn start_and_change(page: &mut Page, variable: &Evolution) {
    let mut text = format!("starts at {}", variable.start);
    if let Some(change) = &variable.change {
        text += &format!(" and gains {change} in each iteration");
    }
    let pieces = [(Style::Name, &*variable.name), (Style::Plain, &text)];
    page.tab(MARGIN).wrap(MARGIN + 2, &pieces);
}

/// The change in terms of the recurrences found so far, and the steps that simplify it.
fn derivation(page: &mut Page, variable: &Evolution, trace: &Trace, rules: &RuleSet) {
    let writer = StepWriter::of(trace, rules);
    let change = print_untyped(&trace.arena, trace.input);
    if variable.change.as_ref() != Some(&change) {
        page.tab(MARGIN).put(Style::Faint, "that is").plain(" ");
        page.tab(writer.columns.expression).plain(&change).end();
    }
    writer.first_definitions(page, trace);
    writer.steps(page, &trace.steps.kept, 1);
    omitted(page, trace.steps.omitted, "step");
}

fn recurrence(page: &mut Page, variable: &Evolution) {
    page.tab(MARGIN);
    match &variable.recurrence {
        Ok(recurrence) => {
            page.put(Style::Name, &variable.name).plain(" = ");
            typed_text(page, recurrence, &variable.ty.to_string());
            page.end();
        }
        Err(reason) => {
            let pieces = [
                (Style::Name, &*variable.name),
                (Style::Caution, "has no recurrence:"),
                (Style::Plain, reason),
            ];
            page.wrap(MARGIN + 2, &pieces);
        }
    }
}
