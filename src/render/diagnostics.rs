//! Errors and warnings, with their line and a caret.

use super::page::{Page, Style, harmless};
use crate::diagnostic::Diagnostic;
use crate::syntax::RawStatement;
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

/// How much of a long line is kept on each side of the place.
const CONTEXT_BYTES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Copy, Debug)]
pub struct Screen {
    pub width: usize,
    pub is_coloured: bool,
    /// A terminal would break a long message anywhere, but a script wants it on one line.
    pub is_terminal: bool,
}

impl Screen {
    fn fitted(self, text: &str) -> String {
        const LONGEST_LABEL: usize = "   = help: ".len();
        if !self.is_terminal {
            return harmless(text).into_owned();
        }
        let mut page = Page::new(self.width.max(40) - LONGEST_LABEL, false);
        page.paragraph(0, Style::Plain, &harmless(text));
        page.finish().trim_end().to_owned()
    }
}

/// Renders `diagnostic`, at its place in a statement of the named file if it has one.
pub fn render(
    diagnostic: &Diagnostic,
    severity: Severity,
    place: Option<(&RawStatement, &str)>,
    screen: Screen,
) -> String {
    let level = if severity == Severity::Error {
        Level::ERROR
    } else {
        Level::WARNING
    };
    let mut group = Group::with_title(level.primary_title(screen.fitted(&diagnostic.message)));
    if let Some((statement, file)) = place {
        let lines = &*statement.lines;
        let start = lines.floor_char_boundary(
            (statement.range.start + diagnostic.span.start).min(statement.range.end),
        );
        let line_start = lines[..start].rfind('\n').map_or(0, |at| at + 1);
        let line_end = lines[start..]
            .find('\n')
            .map_or(lines.len(), |at| start + at);
        let (from, to) = (
            lines
                .floor_char_boundary(start.saturating_sub(CONTEXT_BYTES))
                .max(line_start),
            lines
                .floor_char_boundary(start + CONTEXT_BYTES)
                .min(line_end),
        );
        let end = lines
            .floor_char_boundary(statement.range.start + diagnostic.span.end)
            .clamp(start, to);
        let (line, column) = statement.position(diagnostic.span.start);
        let snippet = Snippet::source(harmless(&lines[from..to]))
            .line_start(line)
            .annotation(AnnotationKind::Primary.span(start - from..end - from));
        group = match () {
            _ if from > line_start => group.element(snippet).element(
                Level::NOTE.message(
                    harmless(&format!("at column {column} of {file}"))
                        .trim_end_matches(" of ")
                        .to_owned(),
                ),
            ),
            _ if file.is_empty() => group.element(snippet),
            _ => group.element(snippet.path(harmless(file))),
        };
    }
    if let Some(help) = &diagnostic.help {
        group = group.element(Level::HELP.message(screen.fitted(help)));
    }
    let renderer = if screen.is_coloured {
        Renderer::styled()
    } else {
        Renderer::plain()
    };
    renderer.term_width(screen.width.max(40)).render(&[group]) + "\n"
}
