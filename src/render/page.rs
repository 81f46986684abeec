//! Lays styled text out in lines of a given width.
//!
//! A page works as a typewriter does: `put` writes at the present column, `tab` moves right, and
//! `end` starts a new line. `wrap` breaks prose greedily: a word goes on this line if it fits.
//! A short formula such as `x - 1 <= 99` counts as one word.
//! Widths are a terminal's columns, of which a character takes none, one or two.

use super::controls::{harmless, is_printable_ascii};
use super::styled::{Style, StyledText};
use super::window;
use crate::diagnostic::Span;
use crate::syntax::Printed;
use unicode_width::UnicodeWidthStr;

/// Where an answer's lines start.
pub const MARGIN: usize = 2;
/// The least width that wrapped text gets, however little is left of a line.
const NARROWEST: usize = 24;

/// A formula that is wider than this may be broken at any space.
const WIDEST_UNBROKEN: usize = 24;

/// A stretch of text, and its style.
pub type Piece<'a> = (Style, &'a str);

#[derive(Debug, Default)]
pub struct Page {
    pub width: usize,
    text: StyledText,
    /// How wide the line in hand is so far.
    column: usize,
}

impl Page {
    pub fn new(width: usize) -> Page {
        Page {
            width,
            ..Page::default()
        }
    }

    /// Empties the page but keeps its memory, so that a long script does not allocate for each answer.
    pub fn restart(&mut self, width: usize) {
        self.width = width;
        self.text.clear();
        self.column = 0;
    }

    /// What has been written.
    pub fn text(&self) -> &StyledText {
        &self.text
    }

    pub fn column(&self) -> usize {
        self.column
    }

    /// What is left of the line.
    pub fn room(&self) -> usize {
        self.width.saturating_sub(self.column)
    }

    pub fn put(&mut self, style: Style, text: &str) -> &mut Page {
        if is_printable_ascii(text) {
            self.column += text.len();
            self.text.push(style, text);
        } else {
            let text = harmless(text);
            self.column += text.width();
            self.text.push(style, &text);
        }
        self
    }

    pub fn plain(&mut self, text: &str) -> &mut Page {
        self.put(Style::Plain, text)
    }

    /// Moves right to `column`, if the line is not there yet.
    pub fn tab(&mut self, column: usize) -> &mut Page {
        self.fill_to(column, Style::Plain, "                                ");
        self
    }

    /// Writes from `filler`, a run of one narrow character, until the line reaches `column`.
    fn fill_to(&mut self, column: usize, style: Style, filler: &str) {
        let character_length = filler.ceil_char_boundary(1);
        while self.column < column {
            let count = (column - self.column).min(filler.len() / character_length);
            self.text.push(style, &filler[..count * character_length]);
            self.column += count;
        }
    }

    /// Ends the line.
    pub fn end(&mut self) -> &mut Page {
        self.text.trim_end(' ');
        self.text.push(Style::Plain, "\n");
        self.column = 0;
        self
    }

    /// Writes the words of `pieces` from here on, and ends the line. Later lines start at `indent`.
    pub fn wrap(&mut self, indent: usize, pieces: &[Piece]) {
        let limit = self.width.max(indent + NARROWEST);
        let mut previous_style = None;
        for &(style, piece) in pieces {
            let mut words = piece.split_whitespace();
            let mut follows_operator = false;
            while let Some(word) = words.next() {
                let start = self.column + usize::from(previous_style.is_some());
                let is_inside_formula = follows_operator || is_operator(word);
                follows_operator = is_operator(word);
                let needed = if is_inside_formula || start + WIDEST_UNBROKEN <= limit {
                    width(word)
                } else {
                    unbroken_width(word, words.clone())
                };

                let overflows = start + needed > limit;
                if overflows && self.column > indent {
                    self.end().tab(indent);
                } else if previous_style == Some(style) {
                    self.put(style, " ");
                } else if previous_style.is_some() {
                    self.plain(" ");
                }
                self.put(style, word);
                previous_style = Some(style);
            }
        }
        self.end();
    }

    /// Writes a paragraph that starts at `indent`.
    pub fn paragraph(&mut self, indent: usize, style: Style, text: &str) {
        self.tab(indent).wrap(indent, &[(style, text)]);
    }

    /// Writes code from `indent` on. One line is wrapped, and several keep their own breaks and spaces.
    pub fn code(&mut self, indent: usize, style: Style, text: &str) {
        if !text.contains('\n') {
            return self.paragraph(indent, style, text);
        }
        for line in text.lines() {
            self.tab(indent)
                .put(style, &line.replace('\t', "    "))
                .end();
        }
    }

    /// Writes as much of an expression as fits in `room` columns, around its first mark.
    /// Returns the columns of the marks that are in sight.
    pub fn marked(&mut self, printed: &Printed, room: usize) -> Vec<Span> {
        let text = &printed.text;
        let first_mark = printed.marks.first().copied().unwrap_or_default();
        let shown = window::around(text, first_mark, room.max(NARROWEST));
        if shown.start > 0 {
            self.put(Style::Faint, "…");
        }

        let mut columns = Vec::new();
        let mut done = shown.start;
        for mark in printed.marks.iter().filter(|mark| mark.start < shown.end) {
            let start = mark.start.max(done);
            let end = mark.end.min(shown.end).max(done);
            self.plain(&text[done..start]);
            let first_column = self.column;
            self.put(Style::Marked, &text[start..end]);
            columns.push(Span::new(first_column, self.column));
            done = end;
        }

        self.plain(&text[done..shown.end]);
        if shown.end < text.len() {
            self.put(Style::Faint, "…");
        }
        columns
    }

    /// Starts a line that marks these columns of the one above, so that marks show without colour.
    pub fn underline(&mut self, columns: &[Span]) -> &mut Page {
        for mark in columns {
            self.tab(mark.start);
            self.fill_to(mark.end, Style::Marked, "‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾");
        }
        self
    }

    /// Writes a remark after an underline if there is room for it, or else below from `indent` on.
    pub fn remark(&mut self, indent: usize, pieces: &[Piece]) {
        /// With this much room, a remark may take several lines beside the underline.
        const ROOMY: usize = 44;
        let texts = pieces.iter().filter(|(_, text)| !text.is_empty());
        let length: usize = texts.map(|(_, text)| 1 + width(text)).sum();
        let is_cramped = self.room() < length.min(ROOMY);
        if is_cramped && self.column > indent {
            self.end();
        }

        let start = if self.column == 0 {
            indent
        } else {
            self.column + 1
        };
        self.tab(start).wrap(start, pieces);
    }
}

fn is_operator(word: &str) -> bool {
    word.bytes().all(|byte| b"+-*/%&|^<>=!?:".contains(&byte))
}

/// The width of the formula that starts with the word `first`. If that is too wide, or there is none, the word's own.
fn unbroken_width<'a>(first: &str, mut rest: impl Iterator<Item = &'a str>) -> usize {
    let mut total = width(first);
    while let Some(operator) = rest.next()
        && is_operator(operator)
        && let Some(operand) = rest.next()
    {
        total += 1 + operator.len() + 1 + width(operand);
        if total > WIDEST_UNBROKEN {
            return width(first);
        }
    }
    total
}

/// The columns that `text` takes.
pub fn width(text: &str) -> usize {
    if is_printable_ascii(text) {
        text.len()
    } else {
        text.width()
    }
}

/// The columns that the widest of `texts` takes.
pub fn widest(texts: impl IntoIterator<Item = impl AsRef<str>>) -> usize {
    let widths = texts.into_iter().map(|text| width(text.as_ref()));
    widths.max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wrapped(text: &str) -> String {
        let mut page = Page::new(30);
        page.paragraph(0, Style::Plain, text);
        page.text().as_str().to_owned()
    }

    #[test]
    fn a_short_formula_stays_on_one_line() {
        assert_eq!(
            wrapped("It is wrong for the input x = -1, alas."),
            "It is wrong for the input\nx = -1, alas.\n"
        );
    }

    #[test]
    fn a_long_formula_fills_its_lines() {
        assert_eq!(
            wrapped("It was alpha + beta + gamma + delta + epsilon."),
            "It was alpha + beta + gamma +\ndelta + epsilon.\n"
        );
    }
}
