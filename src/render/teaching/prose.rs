//! Wraps a lesson's prose, in which code stands between backticks.
//!
//! This is the page's greedy wrapping with another idea of a word. A short piece of code is never
//! broken, and it sticks to the punctuation beside it, so one word may have several styles.

use crate::render::code_spans::{self, Stretch};
use crate::render::page::{Page, Piece, width};
use crate::render::styled::Style;

/// Longer lines of prose are hard to read.
const WIDEST: usize = 88;
const BACKTICK: Piece = (Style::Faint, "`");

/// What stays together on a line.
type Word<'a> = Vec<Piece<'a>>;

/// Writes `text` from column `indent` on, after `label` if there is one.
pub fn write(page: &mut Page, indent: usize, label: Option<Piece>, (style, text): Piece) {
    let limit = page.width.min(WIDEST);
    page.tab(indent);
    if let Some((style, label)) = label {
        page.put(style, label);
    }
    for word in words(style, text, limit / 2) {
        let word_width: usize = word.iter().map(|(_, piece)| width(piece)).sum();
        if word_width > 0 && page.column() > indent {
            if page.column() + 1 + word_width > limit {
                page.end().tab(indent);
            } else {
                page.plain(" ");
            }
        }
        for (style, piece) in word {
            page.put(style, piece);
        }
    }
    page.end();
}

/// Cuts `text` at its spaces, but for those in code that is no wider than `widest_unbroken`.
fn words(style: Style, text: &str, widest_unbroken: usize) -> Vec<Word<'_>> {
    let mut words = Words::default();
    for stretch in code_spans::split(text) {
        match stretch {
            Stretch::Prose(prose) => words.add_breakable(style, prose),
            Stretch::Code(code) => {
                words.last.push(BACKTICK);
                if width(code) > widest_unbroken {
                    words.add_breakable(Style::Literal, code);
                } else {
                    words.last.push((Style::Literal, code));
                }
                words.last.push(BACKTICK);
            }
        }
    }
    words.finished.push(words.last);
    words.finished
}

#[derive(Default)]
struct Words<'a> {
    finished: Vec<Word<'a>>,
    last: Word<'a>,
}

impl<'a> Words<'a> {
    /// Adds `text` to the last word, and starts a new one at each space.
    fn add_breakable(&mut self, style: Style, text: &'a str) {
        for (spaces_before, piece) in text.split(' ').enumerate() {
            if spaces_before > 0 {
                self.finished.push(std::mem::take(&mut self.last));
            }
            self.last.push((style, piece));
        }
    }
}
