//! Tables, outlines, programs and help.

use super::trace::{self, Columns};
use super::{MARGIN, result};
use crate::render::page::{Page, Style};
use crate::session::Session;
use crate::session::answer::{Cell, Layout, LoopAnalysis, Outline, Paragraph, Program, Table};
use crate::syntax::print_untyped;
use unicode_width::UnicodeWidthStr;

fn cell_text(cell: &Cell) -> String {
    match cell {
        Cell::Text(text) => text.clone(),
        Cell::Count(count) => count.to_string(),
    }
}

pub fn table(page: &mut Page, table: &Table) {
    let mut rows: Vec<Vec<String>> = table
        .rows
        .iter()
        .map(|row| row.iter().map(cell_text).collect())
        .collect();
    match table.layout {
        _ if rows.is_empty() => _ = page.paragraph(MARGIN, Style::Faint, &table.if_empty),
        Layout::Record => {
            let fields = table
                .columns
                .iter()
                .zip(&rows[0])
                .filter(|(_, value)| !value.is_empty());
            columns(
                page,
                &fields
                    .map(|(name, value)| vec![name.clone(), value.clone()])
                    .collect::<Vec<_>>(),
                |_, at| if at == 0 { Style::Faint } else { Style::Plain },
            );
        }
        Layout::Headed => {
            rows.insert(0, table.columns.clone());
            columns(page, &rows, |row, _| {
                if row == 0 { Style::Faint } else { Style::Plain }
            });
        }
        Layout::Plain => columns(page, &rows, |_, at| {
            if at == 0 { Style::Name } else { Style::Plain }
        }),
    }
    trace::omitted(page, table.rows_omitted, "line");
}

/// Lines up cells. From the first column that does not fit, the rest of a row is wrapped as one text.
fn columns(page: &mut Page, rows: &[Vec<String>], style: impl Fn(usize, usize) -> Style) {
    const LAST_COLUMN: usize = 30;
    let mut starts = vec![MARGIN];
    for at in 0..rows.first().map_or(0, Vec::len).saturating_sub(1) {
        let widths = rows.iter().map(|row| row[at].width());
        let fitting = widths
            .clone()
            .filter(|width| starts[at] + width + 2 + LAST_COLUMN <= page.width)
            .max();
        let rest: usize = (at + 1..rows[0].len())
            .map(|later| {
                rows.iter()
                    .map(|row| row[later].width() + 2)
                    .max()
                    .unwrap_or(0)
            })
            .sum();
        match widths.max() {
            Some(widest) if starts[at] + widest + rest.min(LAST_COLUMN + 2) <= page.width => {
                starts.push(starts[at] + widest + 2)
            }
            _ if at == 0 => starts.push(MARGIN + fitting.unwrap_or(0) + 2),
            _ => break,
        }
    }
    let last = starts.len() - 1;
    for (number, row) in rows.iter().enumerate() {
        (0..last).for_each(|at| {
            _ = page
                .tab(starts[at])
                .put(style(number, at), &row[at])
                .plain(" ")
        });
        let rest: Vec<(Style, &str)> = (last..row.len())
            .map(|at| (style(number, at), &*row[at]))
            .collect();
        page.tab(starts[last]).wrap(starts[last], &rest);
    }
}

pub fn outline(page: &mut Page, outline: &Outline) {
    let parts = &outline.parts;
    let (mut branches, mut has_later) = (vec![String::new(); parts.len()], Vec::<bool>::new());
    for (part, branch) in parts.iter().zip(&mut branches).rev() {
        has_later.resize(part.depth + 1, false);
        let stems = (1..part.depth).map(|depth| if has_later[depth] { "│ " } else { "  " });
        *branch = stems
            .chain((part.depth > 0).then(|| {
                if has_later[part.depth] {
                    "├ "
                } else {
                    "└ "
                }
            }))
            .collect();
        has_later[part.depth] = true;
    }
    let room = page.width * 2 / 5;
    let shown = |at: usize| {
        if branches[at].width() + parts[at].text.width() <= room {
            &parts[at].text
        } else {
            &parts[at].label
        }
    };
    let type_column = MARGIN
        + 2
        + (0..parts.len())
            .map(|at| branches[at].width() + shown(at).width())
            .max()
            .unwrap_or(0)
            .min(room);
    let note_column = type_column + 2 + parts.iter().map(|part| part.ty.len()).max().unwrap_or(0);
    for (at, part) in parts.iter().enumerate() {
        page.tab(MARGIN)
            .put(Style::Faint, &branches[at])
            .plain(shown(at))
            .plain(" ")
            .tab(type_column)
            .put(Style::Type, &part.ty)
            .plain(" ")
            .tab(note_column);
        let style = if part.facts.is_some() {
            Style::Plain
        } else {
            Style::Faint
        };
        page.wrap(
            note_column,
            &[
                (style, &part.note),
                (
                    Style::Faint,
                    if part.same_as.is_some() {
                        "(shared, see above)"
                    } else {
                        ""
                    },
                ),
            ],
        );
    }
    trace::omitted(page, outline.parts_omitted, "part");
}

pub fn program(page: &mut Page, program: &Program) {
    if !program.title.is_empty() {
        page.paragraph(MARGIN, Style::Strong, program.title);
    }
    let column = MARGIN
        + 3
        + program
            .definitions
            .iter()
            .map(|one| one.name.len() + one.ty.to_string().len())
            .max()
            .unwrap_or(0);
    for one in &program.definitions {
        page.tab(MARGIN)
            .put(Style::Name, &one.name)
            .put(Style::Faint, ": ")
            .put(Style::Type, &one.ty.to_string())
            .tab(column)
            .plain("= ")
            .plain(&one.value)
            .end();
    }
    trace::omitted(page, program.definitions_omitted, "definition");
    result(
        page,
        &program.result,
        &program.ty.to_string(),
        &program.remark,
    );
}

pub fn evolutions(page: &mut Page, found: &LoopAnalysis, session: &Session) {
    for variable in &found.variables {
        let name = &*variable.name;
        let gain = variable
            .change
            .as_ref()
            .map(|change| format!("and gains {change} in each iteration"))
            .unwrap_or_default();
        page.tab(MARGIN).wrap(
            MARGIN + 2,
            &[
                (Style::Name, name),
                (
                    Style::Plain,
                    &format!("starts at {} {gain}", variable.start),
                ),
            ],
        );
        if let Some(derivation) = &variable.derivation {
            let (columns, change) = (
                Columns::fitting(&derivation.steps.kept, derivation.steps.kept.len(), session),
                print_untyped(&derivation.arena, derivation.input),
            );
            if Some(&change) != variable.change.as_ref() {
                page.tab(MARGIN)
                    .put(Style::Faint, "that is")
                    .plain(" ")
                    .tab(columns.expression)
                    .plain(&change)
                    .end();
            }
            trace::all_steps(page, derivation, 0, columns, session);
        }
        match &variable.recurrence {
            Ok(recurrence) => page
                .tab(MARGIN)
                .put(Style::Name, name)
                .plain(" = ")
                .put(Style::Strong, recurrence)
                .put(Style::Faint, " : ")
                .put(Style::Type, &variable.ty.to_string())
                .end(),
            Err(reason) => page.tab(MARGIN).wrap(
                MARGIN + 2,
                &[
                    (Style::Name, name),
                    (Style::Caution, "has no recurrence:"),
                    (Style::Plain, reason),
                ],
            ),
        }
        .end();
    }
    table(page, &found.iterations);
}

pub fn help(page: &mut Page, paragraphs: &[Paragraph]) {
    for (at, paragraph) in paragraphs.iter().enumerate() {
        let follows_terms = at > 0 && matches!(paragraphs[at - 1], Paragraph::Terms(_));
        if follows_terms || (at > 0 && matches!(paragraph, Paragraph::Heading(_))) {
            page.end();
        }
        match paragraph {
            Paragraph::Heading(text) => _ = page.paragraph(MARGIN, Style::Strong, text),
            Paragraph::Text(text) => _ = page.paragraph(MARGIN, Style::Plain, text),
            Paragraph::Example(text) => {
                _ = page
                    .tab(MARGIN + 2)
                    .put(Style::Faint, "» ")
                    .put(Style::Literal, text)
                    .end()
            }
            Paragraph::Terms(terms) => {
                let rows: Vec<Vec<String>> = terms
                    .iter()
                    .map(|(term, meaning)| vec![term.clone(), meaning.clone()])
                    .collect();
                columns(page, &rows, |_, at| {
                    if at == 0 { Style::Name } else { Style::Plain }
                });
            }
        }
    }
}

pub fn plain_help(paragraphs: &[Paragraph]) -> String {
    let mut page = Page::new(100, false);
    help(&mut page, paragraphs);
    page.finish()
}
