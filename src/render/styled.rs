//! Text with styles, before anything has chosen colours for them.
//!
//! The characters are kept as one string, with a list of the ranges that are not plain beside it.
//! So output without colour, which is what a pipe gets, is that string and costs no further work.

use std::ops::Range;

/// What a piece of text is for. Whoever shows the text chooses how that looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Ordinary text.
    Plain,
    /// A remark, or punctuation around what matters.
    Faint,
    /// A result or a heading.
    Strong,
    /// The name of a rule, a command or a definition.
    Name,
    /// A type.
    Type,
    /// A value, or code to type in.
    Literal,
    /// The part of an expression that a line is about.
    Marked,
    /// An assumption, or something that is not settled.
    Caution,
    /// What was proved, or passed.
    Good,
    /// What was refuted, or failed.
    Bad,
}

impl Style {
    /// What a style sheet calls it.
    pub fn name(self) -> &'static str {
        match self {
            Style::Plain => "plain",
            Style::Faint => "faint",
            Style::Strong => "strong",
            Style::Name => "name",
            Style::Type => "type",
            Style::Literal => "literal",
            Style::Marked => "marked",
            Style::Caution => "caution",
            Style::Good => "good",
            Style::Bad => "bad",
        }
    }
}

/// Lines of text, in spans that each have a [`Style`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StyledText {
    text: String,
    /// In order, with no overlap and none empty. What lies between them is plain.
    runs: Vec<Run>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Run {
    style: Style,
    bytes: Range<usize>,
}

impl StyledText {
    /// The text without its styles.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The whole text, in order, as pieces of one style each.
    pub fn spans(&self) -> Vec<(Style, &str)> {
        let mut spans = Vec::with_capacity(2 * self.runs.len() + 1);
        let mut done = 0;
        for Run { style, bytes } in &self.runs {
            if done < bytes.start {
                spans.push((Style::Plain, &self.text[done..bytes.start]));
            }
            spans.push((*style, &self.text[bytes.clone()]));
            done = bytes.end;
        }
        if done < self.text.len() {
            spans.push((Style::Plain, &self.text[done..]));
        }
        spans
    }

    pub(super) fn push(&mut self, style: Style, text: &str) {
        let start = self.text.len();
        self.text.push_str(text);
        if style == Style::Plain || text.is_empty() {
            return;
        }
        let end = self.text.len();
        match self.runs.last_mut() {
            Some(last) if last.style == style && last.bytes.end == start => last.bytes.end = end,
            _ => self.runs.push(Run {
                style,
                bytes: start..end,
            }),
        }
    }

    /// Drops every `unwanted` character at the end.
    pub(super) fn trim_end(&mut self, unwanted: char) {
        let length = self.text.trim_end_matches(unwanted).len();
        self.text.truncate(length);
        while self
            .runs
            .last()
            .is_some_and(|run| run.bytes.start >= length)
        {
            self.runs.pop();
        }
        if let Some(last) = self.runs.last_mut() {
            last.bytes.end = last.bytes.end.min(length);
        }
    }

    /// The same text, without the spaces that all of its lines start with.
    pub(super) fn without_indent(&self) -> StyledText {
        let lines = self.text.lines().filter(|line| !line.is_empty());
        let indent_of = |line: &str| line.len() - line.trim_start_matches(' ').len();
        let indent = lines.map(indent_of).min().unwrap_or(0);

        let mut moved = StyledText::default();
        let mut to_drop = indent;
        for (style, span) in self.spans() {
            for piece in span.split_inclusive('\n') {
                let dropped = to_drop.min(indent_of(piece));
                moved.push(style, &piece[dropped..]);
                to_drop = if piece.ends_with('\n') {
                    indent
                } else {
                    to_drop - dropped
                };
            }
        }
        moved
    }

    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.runs.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_of_one_style_join_and_trimming_shortens_them() {
        let mut text = StyledText::default();
        text.push(Style::Plain, "= ");
        text.push(Style::Strong, "x");
        text.push(Style::Strong, " + 1 ");
        text.push(Style::Faint, "  ");
        text.trim_end(' ');
        text.push(Style::Plain, "\n");
        let expected = [
            (Style::Plain, "= "),
            (Style::Strong, "x + 1"),
            (Style::Plain, "\n"),
        ];
        assert_eq!(text.spans(), expected);
    }
}
