//! Styled lines of a given width, and how they reach a terminal.

use crate::diagnostic::Span;
use crate::syntax::Printed;
use colored::{ColoredString, Colorize};
use std::borrow::Cow;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Faint,
    Strong,
    Name,
    Type,
    Literal,
    /// The part of an expression that a line is about.
    Marked,
    Caution,
    Good,
    Bad,
}

impl Style {
    pub fn paint(self, text: &str) -> ColoredString {
        match self {
            Style::Plain => text.normal(),
            Style::Faint => text.dimmed(),
            Style::Strong => text.bold(),
            Style::Name => text.cyan(),
            Style::Type => text.blue(),
            Style::Literal => text.magenta(),
            Style::Marked => text.green().bold(),
            Style::Caution => text.yellow(),
            Style::Good => text.green(),
            Style::Bad => text.red().bold(),
        }
    }
}

/// The least width that wrapped text gets, however little is left of a line.
const NARROWEST: usize = 24;

#[derive(Debug)]
pub struct Page {
    pub width: usize,
    is_coloured: bool,
    text: String,
    /// How wide the line in hand is so far.
    column: usize,
}

impl Page {
    pub fn new(width: usize, is_coloured: bool) -> Page {
        Page {
            width,
            is_coloured,
            text: String::new(),
            column: 0,
        }
    }

    pub fn finish(self) -> String {
        self.text
    }

    pub fn column(&self) -> usize {
        self.column
    }

    /// What is left of the line.
    pub fn room(&self) -> usize {
        self.width.saturating_sub(self.column)
    }

    pub fn put(&mut self, style: Style, text: &str) -> &mut Page {
        let text = harmless(text);
        self.column += text.width();
        if self.is_coloured && style != Style::Plain && !text.is_empty() {
            self.text.push_str(&style.paint(&text).to_string());
        } else {
            self.text.push_str(&text);
        }
        self
    }

    pub fn plain(&mut self, text: &str) -> &mut Page {
        self.put(Style::Plain, text)
    }

    /// Moves right to `column`, if the line is not there yet.
    pub fn tab(&mut self, column: usize) -> &mut Page {
        self.plain(&" ".repeat(column.saturating_sub(self.column)))
    }

    pub fn end(&mut self) -> &mut Page {
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push('\n');
        self.column = 0;
        self
    }

    /// Writes pieces of text from here on, wrapped so that later lines start at `indent`, and ends the line.
    pub fn wrap(&mut self, indent: usize, pieces: &[(Style, &str)]) -> &mut Page {
        let (limit, mut is_first) = (self.width.max(indent + NARROWEST), true);
        for &(style, piece) in pieces {
            for word in piece.split_whitespace() {
                if self.column + usize::from(!is_first) + word.width() > limit
                    && self.column > indent
                {
                    self.end().tab(indent);
                } else if !is_first {
                    self.plain(" ");
                }
                self.put(style, word);
                is_first = false;
            }
        }
        self.end()
    }

    /// Writes a paragraph that starts at `indent`.
    pub fn paragraph(&mut self, indent: usize, style: Style, text: &str) -> &mut Page {
        self.tab(indent).wrap(indent, &[(style, text)])
    }

    /// Writes as much of an expression as fits in `room` columns, around its first mark. Returns the marks' columns.
    pub fn marked(&mut self, printed: &Printed, room: usize) -> Vec<Span> {
        let (text, mut columns) = (&printed.text, Vec::new());
        let window = window(
            text,
            printed.marks.first().copied().unwrap_or_default(),
            room.max(NARROWEST),
        );
        self.put(Style::Faint, if window.start > 0 { "…" } else { "" });
        let mut at = window.start;
        for mark in printed.marks.iter().filter(|mark| mark.start < window.end) {
            let (start, end) = (mark.start.max(at), mark.end.min(window.end).max(at));
            let first = self.plain(&text[at..start]).column;
            columns.push(Span::new(
                first,
                self.put(Style::Marked, &text[start..end]).column,
            ));
            at = end;
        }
        self.plain(&text[at..window.end])
            .put(Style::Faint, if window.end < text.len() { "…" } else { "" });
        columns
    }

    /// Starts a line that marks these columns of the one above. The marks also show where there is no colour.
    pub fn underline(&mut self, columns: &[Span]) -> &mut Page {
        for mark in columns {
            self.tab(mark.start)
                .put(Style::Marked, &"‾".repeat(mark.end - mark.start));
        }
        self
    }

    /// Writes a remark after an underline if it fits there, or else below from `indent` on.
    pub fn remark(&mut self, indent: usize, pieces: &[(Style, &str)]) -> &mut Page {
        const ROOMY: usize = 44;
        let length: usize = pieces
            .iter()
            .map(|(_, text)| text.width() + usize::from(!text.is_empty()))
            .sum();
        if length > self.room() && self.room() < ROOMY && self.column > indent {
            self.end();
        }
        let start = if self.column == 0 {
            indent
        } else {
            self.column + 1
        };
        self.tab(start).wrap(start, pieces)
    }
}

/// The bytes of `text` that fit in `room` columns, with `mark` among them and room for an ellipsis at each cut.
fn window(text: &str, mark: Span, room: usize) -> Span {
    let fitting = |characters: &mut dyn Iterator<Item = char>, room: usize| {
        let mut used = 0;
        characters
            .take_while(|c| (used += c.width().unwrap_or(1), used <= room).1)
            .map(char::len_utf8)
            .sum::<usize>()
    };
    if fitting(&mut text.chars(), room) == text.len() {
        return Span::new(0, text.len());
    }
    let rest = fitting(&mut text[mark.start..].chars(), room);
    let (marked, rest) = (
        text[mark.start..mark.end.min(mark.start + rest)].width(),
        text[mark.start..mark.start + rest].width(),
    );
    let before = ((room - 2).saturating_sub(marked) / 2)
        .max((room - 1).saturating_sub(rest))
        .max(4);
    let start = mark.start - fitting(&mut text[..mark.start].chars().rev(), before);
    let room = room - usize::from(start > 0);
    let length = fitting(&mut text[start..].chars(), room);
    Span::new(
        start,
        start
            + if start + length == text.len() {
                length
            } else {
                fitting(&mut text[start..].chars(), room - 1)
            },
    )
}

/// `text` with each character that would steer a terminal replaced by a visible one of as many bytes.
pub fn harmless(text: &str) -> Cow<'_, str> {
    let visible = |c: char| match c {
        '\t' | '\n' | '\r' => ' ',
        _ if steers_terminal(c) => ['?', '¿', '\u{fffd}'][c.len_utf8() - 1],
        _ => c,
    };
    if text.contains(steers_terminal) {
        text.chars().map(visible).collect()
    } else {
        text.into()
    }
}

pub fn steers_terminal(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
