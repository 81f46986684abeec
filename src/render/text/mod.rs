//! Answers as text for a terminal.

pub mod listings;
mod quiet;
pub mod stepper;
pub mod trace;

pub use listings::plain_help;

use super::page::{Page, Style};
use super::values;
use crate::rewrite::{Reason, Why};
use crate::session::answer::{Assumed, Expectation};
use crate::session::{Answer, Session, ValueStyle};

/// Where an answer's lines start.
const MARGIN: usize = 2;

pub fn write(page: &mut Page, answer: &Answer, session: &Session) {
    if session.settings.is_quiet && quiet::write(page, answer, session) {
        return;
    }
    match answer {
        Answer::Nothing | Answer::Done(_) | Answer::Quit | Answer::Load(_) => {}
        Answer::Simplified(found) => trace::simplified(page, found, session),
        Answer::Type {
            parts: Some(parts), ..
        }
        | Answer::Facts(parts) => listings::outline(page, parts),
        Answer::Type {
            ty, assumed: types, ..
        } => {
            page.tab(MARGIN).put(Style::Type, ty).end();
            assumed(page, types);
        }
        Answer::Value(found) => {
            result(page, &values::text(&found.lanes), &found.ty.to_string(), "");
            if found.style != ValueStyle::Decimal {
                page.paragraph(
                    MARGIN + 2,
                    Style::Literal,
                    &values::pattern(&found.lanes, found.style),
                );
            }
            assumed(page, &found.assumed);
        }
        Answer::Dependencies(found) if found.is_empty() => {
            _ = page.paragraph(MARGIN, Style::Faint, "it depends on nothing")
        }
        Answer::Dependencies(found) => _ = page.paragraph(MARGIN, Style::Plain, &found.join(", ")),
        Answer::Constants { constants, .. } if constants.is_empty() => {
            _ = page.paragraph(MARGIN, Style::Faint, "no compound part is constant")
        }
        Answer::Constants { constants, marked } => {
            let room = page.tab(MARGIN).room();
            let columns = page.marked(marked, room);
            page.end().underline(&columns).end();
            constants
                .iter()
                .for_each(|constant| _ = page.tab(MARGIN).plain(constant).end());
        }
        Answer::Programs { programs, .. } => programs
            .iter()
            .for_each(|program| listings::program(page, program)),
        Answer::Loop(found) => listings::evolutions(page, found, session),
        Answer::State(state) => stepper::state(page, state, session),
        Answer::Why(found) => why(page, found, session),
        Answer::NearMisses(misses) => near_misses(page, misses, session),
        Answer::Expect(found) => expectation(page, found, session),
        Answer::Comparison(found) => trace::comparison(page, found, session),
        Answer::Table(table) => listings::table(page, table),
        Answer::Proof(proof) => {
            super::proof::text::proof(page, proof, MARGIN, session.settings.values)
        }
        Answer::Code { text, .. } => text.lines().for_each(|line| _ = page.plain(line).end()),
        Answer::Picture(picture) => super::teaching::picture(page, picture, session),
        Answer::Help(paragraphs) => listings::help(page, paragraphs),
    }
}

/// `= TEXT : TYPE`, whole however long, with a remark beside or below it.
fn result(page: &mut Page, text: &str, ty: &str, remark: &str) {
    page.tab(MARGIN)
        .put(Style::Faint, "= ")
        .put(Style::Strong, text)
        .put(Style::Faint, " : ")
        .put(Style::Type, ty);
    if !remark.is_empty() {
        let column = if remark.len() + 4 > page.room() {
            page.end().column() + MARGIN + 2
        } else {
            page.column() + 4
        };
        page.tab(column).wrap(MARGIN + 2, &[(Style::Faint, remark)]);
    } else {
        page.end();
    }
}

pub fn assumed(page: &mut Page, types: &Assumed) {
    const MOST_NAMES: usize = 12;
    let mut groups: Vec<(Vec<&str>, _)> = Vec::new();
    for (name, scalar) in types.iter().take(MOST_NAMES) {
        match groups.iter_mut().find(|(_, own)| own == scalar) {
            Some((names, _)) => names.push(name),
            None => groups.push((vec![name], *scalar)),
        }
    }
    if !groups.is_empty() {
        let declarations: Vec<String> = groups
            .iter()
            .map(|(names, scalar)| format!("{}: {scalar}", names.join(", ")))
            .collect();
        let more = if types.len() > MOST_NAMES {
            format!(", and {} more", types.len() - MOST_NAMES)
        } else {
            String::new()
        };
        page.paragraph(
            MARGIN,
            Style::Faint,
            &format!("not declared, so assumed {}{more}", declarations.join("; ")),
        );
    }
}

fn reason_style(reason: Reason) -> Style {
    if reason == Reason::Fires {
        Style::Good
    } else {
        Style::Caution
    }
}

fn why(page: &mut Page, why: &Why, session: &Session) {
    let info = session.rules.info(why.rule);
    page.tab(MARGIN)
        .put(Style::Name, &info.name)
        .plain(": ")
        .wrap(
            MARGIN + 4,
            &[(
                Style::Plain,
                if info.text.is_empty() {
                    &info.description
                } else {
                    &info.text
                },
            )],
        );
    let room = page.tab(MARGIN).room();
    let columns = page.marked(&why.place, room);
    if page.end().underline(&columns).column() > 0 {
        page.end();
    }
    let label = if why.reason == Reason::Fires {
        "yes:".to_owned()
    } else {
        format!("no ({}):", why.reason.name())
    };
    page.tab(MARGIN).wrap(
        MARGIN + 4,
        &[
            (reason_style(why.reason), &label),
            (Style::Plain, &why.message),
        ],
    );
}

fn near_misses(page: &mut Page, misses: &[Why], session: &Session) {
    let column = MARGIN
        + 2
        + misses
            .iter()
            .map(|miss| session.rules.name(miss.rule).len())
            .max()
            .unwrap_or(0);
    for miss in misses {
        page.tab(MARGIN)
            .put(Style::Name, session.rules.name(miss.rule))
            .tab(column);
        let label = if miss.reason == Reason::Fires {
            String::new()
        } else {
            format!("{}:", miss.reason.name())
        };
        let place = miss
            .place
            .marks
            .first()
            .filter(|_| !matches!(miss.reason, Reason::Fires | Reason::Shape | Reason::Type));
        let place = place
            .map(|mark| {
                format!(
                    "at `{}`,",
                    crate::diagnostic::excerpt(mark.of(&miss.place.text))
                )
            })
            .unwrap_or_default();
        page.wrap(
            column,
            &[
                (reason_style(miss.reason), &label),
                (Style::Plain, &place),
                (Style::Plain, &miss.message),
            ],
        );
    }
    if misses.is_empty() {
        page.paragraph(MARGIN, Style::Faint, "no rule comes near");
    }
}

fn expectation(page: &mut Page, expectation: &Expectation, session: &Session) {
    let trace = &expectation.found.trace;
    if expectation.has_passed {
        let input = crate::syntax::print(&trace.arena, trace.input);
        page.tab(MARGIN).put(Style::Good, "passed  ").wrap(
            MARGIN + 8,
            &[(
                Style::Plain,
                &format!("{input} => {}", expectation.expected),
            )],
        );
    } else {
        page.tab(MARGIN).put(Style::Bad, "failed  ").wrap(
            MARGIN + 8,
            &[(
                Style::Plain,
                &format!("expected {}, but:", expectation.expected),
            )],
        );
        trace::simplified(page, &expectation.found, session);
    }
}
