//! One step opened: what it did, the tables of its working, and the prover's verdict.

use super::table;
use crate::diagnostic::{excerpt, listed};
use crate::render::narration;
use crate::render::page::{MARGIN, Page};
use crate::render::proof::text::style;
use crate::render::styled::Style;
use crate::rewrite::RuleSet;
use crate::session::answer::Explanation;

/// The column after the longest label.
const VALUE_COLUMN: usize = MARGIN + "verdict  ".len();

pub fn write(page: &mut Page, found: &Explanation, rules: &RuleSet) {
    let step = &found.step;
    let info = rules.info(step.rule);
    let heading = format!("{}, {}", found.number, info.name);
    field(page, "trace", Style::Faint, &excerpt(&found.input));
    field(page, "step", Style::Name, &heading);
    field(page, "rule", Style::Plain, &info.text);
    field(page, "before", Style::Plain, &found.before);
    field(page, "after", Style::Plain, &found.after);
    for (name, value) in &found.definitions {
        field(page, "where", Style::Plain, &format!("{name} = {value}"));
    }
    field(page, "why", Style::Plain, &narration::sentence(step, rules));
    let assumptions = listed(step.assumes.names(), "and");
    field(page, "assumes", Style::Caution, &assumptions);
    let verdict = style(found.outcome.verdict);
    field(page, "verdict", verdict, &found.verdict_in_words());

    for part in &found.working {
        page.end().paragraph(MARGIN, Style::Plain, &part.caption);
        table::write(page, &part.table);
    }
}

/// A labelled line, unless there is nothing to put there.
fn field(page: &mut Page, label: &str, style: Style, text: &str) {
    if !text.is_empty() {
        page.tab(MARGIN).put(Style::Faint, label);
        page.tab(VALUE_COLUMN).wrap(VALUE_COLUMN, &[(style, text)]);
    }
}
