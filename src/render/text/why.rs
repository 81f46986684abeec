//! `:why`: whether a rule fires on an expression and, if not, what stands in its way.

use crate::diagnostic::excerpt;
use crate::render::page::{MARGIN, Page, widest};
use crate::render::styled::Style;
use crate::rewrite::{Reason, RuleSet, Why};

/// The rule, the expression with the nearest place marked, and the answer.
pub fn one_rule(page: &mut Page, why: &Why, rules: &RuleSet) {
    const INDENT: usize = MARGIN + 4;
    let info = rules.info(why.rule);
    // A mechanism has no pattern to show.
    let statement = if info.text.is_empty() {
        &info.description
    } else {
        &info.text
    };
    page.tab(MARGIN).put(Style::Name, &info.name).plain(": ");
    page.wrap(INDENT, &[(Style::Plain, statement)]);

    page.tab(MARGIN);
    let marks = page.marked(&why.place, page.room());
    page.end();
    if !marks.is_empty() {
        page.underline(&marks).end();
    }

    let label = match why.reason {
        Reason::Fires => "yes:".to_owned(),
        reason => format!("no ({}):", reason.name()),
    };
    let answer = [(style(why.reason), &*label), (Style::Plain, &why.message)];
    page.tab(MARGIN).wrap(INDENT, &answer);
}

/// A line for each rule that fires or nearly does.
pub fn near_misses(page: &mut Page, misses: &[Why], rules: &RuleSet) {
    if misses.is_empty() {
        page.paragraph(MARGIN, Style::Faint, "no rule comes near");
        return;
    }
    let column = MARGIN + widest(misses.iter().map(|miss| rules.name(miss.rule))) + 2;
    for miss in misses {
        let label = match miss.reason {
            Reason::Fires => String::new(),
            reason => format!("{}:", reason.name()),
        };
        let pieces = [
            (style(miss.reason), &*label),
            (Style::Plain, &place(miss).unwrap_or_default()),
            (Style::Plain, &miss.message),
        ];
        page.tab(MARGIN).put(Style::Name, rules.name(miss.rule));
        page.tab(column).wrap(column, &pieces);
    }
}

/// "at `x + 1`,", unless the message itself names the place.
fn place(miss: &Why) -> Option<String> {
    if matches!(miss.reason, Reason::Fires | Reason::Shape | Reason::Type) {
        return None;
    }
    let mark = miss.place.marks.first()?;
    Some(format!("at `{}`,", excerpt(mark.of(&miss.place.text))))
}

fn style(reason: Reason) -> Style {
    match reason {
        Reason::Fires => Style::Good,
        _ => Style::Caution,
    }
}
