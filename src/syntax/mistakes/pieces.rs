//! A rough reading of text that does not parse: its words and signs, and what is open at a place.

use crate::diagnostic::Span;
use crate::syntax::grammar::Source;
use crate::syntax::splitter::{is_space, is_word_char};

/// The reserved words that are no operands.
pub(super) const KEYWORDS: [&str; 8] = ["let", "in", "as", "if", "assuming", "and", "or", "not"];

/// A word, or any other character.
#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    pub at: usize,
    pub text: &'a str,
}

impl Piece<'_> {
    pub fn span(self) -> Span {
        Span::new(self.at, self.at + self.text.len())
    }
}

/// The pieces of `text` from `at` on, without spaces and comments.
pub(super) struct Pieces<'a> {
    pub text: &'a str,
    pub at: usize,
}

impl<'a> Iterator for Pieces<'a> {
    type Item = Piece<'a>;

    fn next(&mut self) -> Option<Piece<'a>> {
        loop {
            let at = self.at;
            let rest = &self.text[at..];
            let first = rest.chars().next()?;
            let length = match first {
                '#' => rest.find('\n').unwrap_or(rest.len()),
                _ if is_word_char(first) => rest.find(|c| !is_word_char(c)).unwrap_or(rest.len()),
                _ => first.len_utf8(),
            };
            self.at += length;
            if first != '#' && !is_space(first) {
                return Some(Piece {
                    at,
                    text: &rest[..length],
                });
            }
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Opener {
    /// A `(` that groups.
    Group,
    /// The same, after the `:` of `(x: …)`, whose type starts at this position.
    Annotation(usize),
    /// The `(` of a call, or a `[`.
    List,
    Brace,
    Choice,
    Let,
}

/// What is open at a place.
#[derive(Default)]
pub(super) struct Nesting {
    open: Vec<Opener>,
    /// Whether the statement is sure to be neither a declaration nor a rule, which have a `:` of their own.
    is_expression: bool,
    /// A `,` or a `:` before the place that cannot stand where it does. The reading stops there.
    pub misplaced: Option<usize>,
}

impl Nesting {
    pub fn before(source: &Source, place: usize) -> Nesting {
        let pieces = Pieces {
            text: source.text,
            at: source.start,
        };
        let mut nesting = Nesting::default();
        let is_rule = source.text[source.start..].starts_with("rule ");
        let mut follows_operand = false;
        for piece in pieces.take_while(|piece| piece.at < place) {
            nesting.read(piece, follows_operand);
            if nesting.misplaced.is_some() {
                break;
            }
            let may_be_declaration = piece
                .text
                .starts_with(|c: char| c.is_alphabetic() || "_,:".contains(c));
            nesting.is_expression |= !is_rule && !may_be_declaration;
            follows_operand = ends_operand(piece.text);
        }
        nesting
    }

    fn read(&mut self, piece: Piece, follows_operand: bool) {
        use Opener::*;
        match (piece.text, self.innermost()) {
            ("(", _) if !follows_operand => self.open.push(Group),
            ("(" | "[", _) => self.open.push(List),
            ("{", _) => self.open.push(Brace),
            ("?", _) => self.open.push(Choice),
            ("let", _) => self.open.push(Let),
            (")" | "]" | "}", _) | (":", Some(Choice)) | ("in", Some(Let)) => {
                self.open.pop();
            }
            (":", Some(Group)) => {
                self.open.pop();
                self.open.push(Annotation(piece.span().end));
            }
            (",", Some(Group | Choice)) | (":", Some(List)) | ("in", _) => {
                self.misplaced = Some(piece.at)
            }
            (":", None) if self.is_expression => self.misplaced = Some(piece.at),
            _ => {}
        }
    }

    pub fn innermost(&self) -> Option<Opener> {
        self.open.last().copied()
    }

    /// Where the type starts, if the place is inside `(x: …)`.
    pub fn open_annotation(&self) -> Option<usize> {
        self.open.iter().find_map(|opener| match opener {
            Opener::Annotation(start) => Some(*start),
            _ => None,
        })
    }
}

fn ends_operand(piece: &str) -> bool {
    let is_operand_word =
        piece.starts_with(is_word_char) && !KEYWORDS.contains(&piece) && piece != "given";
    is_operand_word || matches!(piece, ")" | "]")
}
