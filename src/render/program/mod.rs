//! The answers about programs, as text and as JSON.

mod analyses;
pub(super) mod dataflow;
pub mod drawing;
mod json;
mod sentences;
pub mod trace;

pub use json::object;
pub use sentences::expansions;

use super::page::{MARGIN, Page, widest};
use super::styled::Style;
use super::text::omitted;
use super::{Context, proof};
use crate::diagnostic::counted;
use crate::program::Function;
use crate::prove::Verdict;
use crate::session::programs::findings::{Call, Equivalence, Finding};

pub fn write(page: &mut Page, finding: &Finding, context: Context) {
    if context.settings.is_quiet && write_quietly(page, finding) {
        return;
    }
    let most = context.settings.steps_shown;
    match finding {
        Finding::Call(found) => call(page, found),
        Finding::Graph(function) => analyses::graph(page, function, most),
        Finding::Dominators(function) => analyses::dominators(page, function, most),
        Finding::Dataflow(function, solution) => dataflow::write(page, function, solution, most),
        Finding::Ssa(found) => analyses::ssa(page, found, most),
        Finding::OutOfSsa(found) => {
            listing(page, &found.function, MARGIN);
            page.paragraph(
                MARGIN,
                Style::Faint,
                &found.departure.describe(&found.function),
            );
        }
        Finding::Numbering(function, tables) => analyses::numbering(page, function, tables, most),
        Finding::Optimization(found) => trace::optimization(page, found, context),
        Finding::Why(found) => trace::why(page, found, context),
        Finding::Comparison(found) => trace::comparison(page, found, context),
        Finding::Equivalence(found) => equivalence(page, found),
        Finding::State(found) => trace::state(page, found, context),
    }
}

/// Writes the answer alone, and says whether it has such a form. A table has none.
fn write_quietly(page: &mut Page, finding: &Finding) -> bool {
    match finding {
        Finding::Call(found) => {
            for line in found
                .printed
                .iter()
                .chain(found.result.iter().map(|(value, _)| value))
            {
                page.plain(line).end();
            }
            for (name, value) in &found.variables {
                page.plain(&format!("{name} = {value}")).end();
            }
        }
        Finding::Ssa(found) => listing(page, &found.function, 0),
        Finding::OutOfSsa(found) => listing(page, &found.function, 0),
        Finding::Optimization(found) => listing(page, &found.optimized.result, 0),
        Finding::State(found) => listing(page, &found.function, 0),
        Finding::Equivalence(found) => {
            page.plain(found.judgement.verdict.name()).end();
        }
        _ => return false,
    }
    true
}

/// A whole function, from column `indent` on.
pub fn listing(page: &mut Page, function: &Function, indent: usize) {
    for line in function.text().lines() {
        let style = if line.starts_with(' ') {
            Style::Plain
        } else {
            Style::Strong
        };
        page.tab(indent).put(style, line).end();
    }
}

/// Rows in columns under `headings`. A cell that is too wide for its column goes on over several lines.
fn table(page: &mut Page, indent: usize, headings: &[&str], rows: &[Vec<String>]) {
    const GAP: usize = 3;
    const NARROWEST: usize = 12;
    let needs = |column: usize| {
        widest(
            rows.iter()
                .map(|row| &*row[column])
                .chain([headings[column]]),
        )
    };
    let mut widths: Vec<usize> = (0..headings.len()).map(needs).collect();
    let room = page
        .width
        .saturating_sub(indent + GAP * (headings.len() - 1));
    let mut cap = room;
    while cap > NARROWEST && widths.iter().map(|&own| own.min(cap)).sum::<usize>() > room {
        cap -= 1;
    }
    for own in &mut widths {
        *own = cap.max(NARROWEST).min(*own);
    }

    let headings: Vec<String> = headings.iter().map(ToString::to_string).collect();
    for (number, row) in [&headings].into_iter().chain(rows).enumerate() {
        let cells: Vec<Vec<String>> = row
            .iter()
            .zip(&widths)
            .map(|(cell, &width)| folded(cell, width))
            .collect();
        for line in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
            let mut start = indent;
            for (column, (cell, width)) in cells.iter().zip(&widths).enumerate() {
                let style = match (number, column) {
                    (0, _) => Style::Faint,
                    (_, 0) => Style::Name,
                    _ => Style::Plain,
                };
                if let Some(text) = cell.get(line) {
                    page.tab(start.max(page.column() + usize::from(column > 0)))
                        .put(style, text);
                }
                start += width + GAP;
            }
            page.end();
        }
    }
}

/// `text` in lines of at most `width` columns, broken after a comma where that is enough, and else between words.
fn folded(text: &str, width: usize) -> Vec<String> {
    let mut lines = vec![String::new()];
    for item in text.split_inclusive(", ") {
        let pieces = if item.len() > width {
            item.split_inclusive(' ').collect()
        } else {
            vec![item]
        };
        for piece in pieces {
            match lines.last_mut() {
                Some(last)
                    if last.is_empty()
                        || super::page::width(last) + super::page::width(piece.trim_end())
                            <= width =>
                {
                    *last += piece
                }
                _ => lines.push(piece.to_owned()),
            }
        }
    }
    lines
}

/// "a, b", or a dash for no items.
pub(super) fn set_text<S: AsRef<str>>(items: impl IntoIterator<Item = S>) -> String {
    let items: Vec<String> = items
        .into_iter()
        .map(|item| item.as_ref().to_owned())
        .collect();
    if items.is_empty() {
        "-".to_owned()
    } else {
        items.join(", ")
    }
}

fn call(page: &mut Page, found: &Call) {
    for line in &found.printed {
        page.tab(MARGIN).plain(line).end();
    }
    for (name, value) in &found.variables {
        page.tab(MARGIN)
            .put(Style::Name, name)
            .put(Style::Faint, " = ")
            .put(Style::Strong, value)
            .end();
    }
    page.tab(MARGIN);
    if let Some((value, ty)) = &found.result {
        page.put(Style::Faint, "= ")
            .put(Style::Strong, value)
            .put(Style::Faint, " : ")
            .put(Style::Type, ty)
            .plain("    ");
    }
    page.put(
        Style::Faint,
        &format!(
            "{} executed",
            counted(found.executed as usize, "instruction")
        ),
    )
    .end();
}

fn equivalence(page: &mut Page, found: &Equivalence) {
    let judgement = &found.judgement;
    let [left, right] = &found.names;
    let verdict = (
        proof::text::style(judgement.verdict),
        judgement.verdict.name(),
    );
    page.tab(MARGIN);
    if let Some(difference) = &judgement.difference {
        page.wrap(
            MARGIN + 2,
            &[
                verdict,
                (Style::Plain, &format!("at {}", difference.input_text())),
            ],
        );
        for (name, deed) in [(left, &difference.left), (right, &difference.right)] {
            page.tab(MARGIN + 2)
                .wrap(MARGIN + 4, &[(Style::Name, name), (Style::Plain, deed)]);
        }
    } else if let (Verdict::Proved, Some(method)) = (judgement.verdict, judgement.method) {
        let grounds = format!(
            "by {}: wherever {left} comes to its end, {right} prints, stores and returns the same",
            method.description()
        );
        page.wrap(MARGIN + 2, &[verdict, (Style::Plain, &grounds)]);
    } else {
        page.wrap(MARGIN + 2, &[verdict, (Style::Plain, &judgement.message)]);
    }
}
