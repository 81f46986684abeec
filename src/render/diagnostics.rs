//! Errors and warnings, with their line and a caret. The crate annotate-snippets draws them.

use super::controls::harmless;
use super::page::Page;
use super::styled::Style;
use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::RawStatement;
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

/// How much of a long line is kept on each side of the place.
const CONTEXT_BYTES: usize = 200;
/// A narrower screen is taken to be this wide.
const NARROWEST: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

/// The statement that a diagnostic's span points into.
#[derive(Clone, Copy, Debug)]
pub struct Place<'a> {
    pub statement: &'a RawStatement,
    /// Empty for what was typed or piped in.
    pub file: &'a str,
}

#[derive(Clone, Copy, Debug)]
pub struct Screen {
    pub width: usize,
    pub is_coloured: bool,
    /// A terminal would break a long message anywhere, but a script wants it on one line.
    pub is_terminal: bool,
}

impl Screen {
    /// `message`, broken between words if it goes to a terminal.
    fn fitted(self, message: &str) -> String {
        const LONGEST_LABEL: usize = "   = help: ".len();
        let message = harmless(message);
        if !self.is_terminal {
            return message.into_owned();
        }
        let mut page = Page::new(self.width.max(NARROWEST) - LONGEST_LABEL);
        page.paragraph(0, Style::Plain, &message);
        page.text().as_str().trim_end().to_owned()
    }
}

pub fn render(
    diagnostic: &Diagnostic,
    severity: Severity,
    place: Option<Place>,
    screen: Screen,
) -> String {
    let level = match severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    let mut group = Group::with_title(level.primary_title(screen.fitted(&diagnostic.message)));
    if let Some(place) = place {
        group = with_source(group, place, diagnostic.span);
    }
    if let Some(help) = &diagnostic.help {
        group = group.element(Level::HELP.message(screen.fitted(help)));
    }

    let renderer = if screen.is_coloured {
        Renderer::styled()
    } else {
        Renderer::plain()
    };
    let renderer = renderer.term_width(screen.width.max(NARROWEST));
    renderer.render(&[group]) + "\n"
}

/// Adds the line on which `span` starts, with carets under the span.
fn with_source<'a>(group: Group<'a>, place: Place<'a>, span: Span) -> Group<'a> {
    let Place { statement, file } = place;
    let lines = &*statement.lines;
    let offset = statement.range.start;
    let start = lines.floor_char_boundary((offset + span.start).min(statement.range.end));

    let line = line_around(lines, start);
    let shown_start = lines.floor_char_boundary(start.saturating_sub(CONTEXT_BYTES));
    let shown_end = lines.floor_char_boundary(start + CONTEXT_BYTES);
    let shown = Span::new(shown_start.max(line.start), shown_end.min(line.end));
    let end = lines.floor_char_boundary(offset + span.end);
    let carets = start - shown.start..end.clamp(start, shown.end) - shown.start;

    let (line_number, column) = statement.position(span.start);
    let snippet = Snippet::source(harmless(shown.of(lines)))
        .line_start(line_number)
        .annotation(AnnotationKind::Primary.span(carets));

    if shown.start > line.start {
        // The snippet would count its columns from the cut.
        let mut note = format!("at column {column}");
        if !file.is_empty() {
            note += &format!(" of {}", harmless(file));
        }
        group.element(snippet).element(Level::NOTE.message(note))
    } else if file.is_empty() {
        group.element(snippet)
    } else {
        group.element(snippet.path(harmless(file)))
    }
}

/// The line of `text` that holds the byte at `position`, without its ending.
fn line_around(text: &str, position: usize) -> Span {
    let (before, after) = text.split_at(position);
    let start = before.rfind('\n').map_or(0, |newline| newline + 1);
    let end = position + after.find('\n').unwrap_or(after.len());
    Span::new(start, end)
}
