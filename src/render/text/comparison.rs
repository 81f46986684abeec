//! `:compare`: the steps that two traces share, and then the rest of each.

use super::omitted;
use super::trace::{Columns, StepWriter, outcome};
use crate::render::page::{MARGIN, Page};
use crate::render::styled::Style;
use crate::rewrite::{RuleSet, Trace};
use crate::session::answer::Comparison;
use crate::syntax::print;
use crate::typing::Findings;

pub fn write(page: &mut Page, comparison: &Comparison, rules: &RuleSet) {
    let [(_, first), (_, second)] = &comparison.sides;
    let shared = comparison.shared_steps;
    let longest = first.steps.kept.len().max(second.steps.kept.len());
    let all_steps = first.steps.kept.iter().chain(&second.steps.kept);
    let columns = Columns::fitting(all_steps, longest, rules);
    let writer_for = |trace| StepWriter {
        columns,
        ..StepWriter::of(trace, rules)
    };

    let writer = writer_for(first);
    writer.typed(page, first, &Findings::default());
    writer.steps(page, &first.steps.kept[..shared], 1);

    if longest == shared && result_text(first) == result_text(second) {
        outcome(page, first, &result_text(first), rules.costs);
        let verdict = "The traces are the same under both settings.";
        page.paragraph(MARGIN, Style::Caution, verdict);
        return;
    }

    let parting = match shared {
        0 => "The traces part at once.".to_owned(),
        _ => format!("The traces part after step {shared}."),
    };
    page.paragraph(MARGIN, Style::Caution, &parting);
    for (setting, trace) in &comparison.sides {
        page.end();
        page.paragraph(MARGIN, Style::Strong, &format!("{setting}:"));
        writer_for(trace).steps(page, &trace.steps.kept[shared..], shared + 1);
        omitted(page, trace.steps.omitted, "step");
        outcome(page, trace, &result_text(trace), rules.costs);
    }
}

fn result_text(trace: &Trace) -> String {
    print(&trace.arena, trace.result)
}
