//! The parser that pest generates from the grammar, and a cursor over the tokens that it gives.

use super::splitter::is_space;
use crate::diagnostic::Span;
use pest::error::{ErrorVariant, InputLocation};
use pest::{Parser, iterators};
use std::borrow::Cow;

#[derive(pest_derive::Parser)]
#[grammar = "grammar/pleat.pest"]
struct Grammar;

/// The part of a statement that is to be parsed.
pub(super) struct Source<'a> {
    /// The whole statement. Every position is one in this.
    pub text: &'a str,
    pub start: usize,
    /// The text from `start` on, with a plain space for each byte of a comment or of white space.
    code: Cow<'a, str>,
}

/// Why the grammar did not match.
pub(super) enum Failure {
    /// It got no further than `at`, where one of the rules `expected` would have let it go on.
    Stuck { at: usize, expected: Vec<Rule> },
    /// It ran out of stack, which only a type can make it do.
    TooDeep { at: usize },
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str, start: usize) -> Source<'a> {
        let code = with_plain_spaces(&text[start..]);
        Source { text, start, code }
    }

    pub fn run(&self, entry: Rule) -> Result<Tokens<'a, '_>, Failure> {
        let error = match Grammar::parse(entry, &self.code) {
            Ok(pairs) => return Ok(Tokens::new(self, pairs.tokens())),
            Err(error) => error,
        };
        let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
        let at = self.start + offset;
        Err(match error.variant {
            ErrorVariant::ParsingError { positives, .. } => Failure::Stuck {
                at,
                expected: positives,
            },
            ErrorVariant::CustomError { .. } => Failure::TooDeep { at },
        })
    }
}

fn with_plain_spaces(text: &str) -> Cow<'_, str> {
    // A fold has no early exit, so the compiler tests many bytes at a time.
    let is_plain = |byte| matches!(byte, b' '..=b'"' | b'$'..=b'~');
    if text.bytes().fold(true, |all, byte| all & is_plain(byte)) {
        return text.into();
    }

    let mut code = String::with_capacity(text.len());
    let mut is_in_comment = false;
    for c in text.chars() {
        is_in_comment = c == '#' || (is_in_comment && c != '\n');
        if is_in_comment || is_space(c) {
            code.extend(std::iter::repeat_n(' ', c.len_utf8()));
        } else {
            code.push(c);
        }
    }
    code.into()
}

/// The match of a rule that has no other inside.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    pub span: Span,
}

/// A cursor over the starts and ends of the rules that matched, in the order of the text.
pub(super) struct Tokens<'a, 's> {
    pub source: &'s Source<'a>,
    rest: iterators::Tokens<'s, Rule>,
    /// The rule that starts next, or `None` if one ends next.
    next_rule: Option<Rule>,
    next_position: usize,
    /// How far the text has been read. From here to `next_position` is text that left no token.
    read_up_to: usize,
}

impl<'a, 's> Tokens<'a, 's> {
    fn new(source: &'s Source<'a>, rest: iterators::Tokens<'s, Rule>) -> Self {
        let mut tokens = Tokens {
            source,
            rest,
            next_rule: None,
            next_position: source.start,
            read_up_to: source.start,
        };
        tokens.advance();
        tokens
    }

    /// The rule that starts next, or `None` where the present one ends.
    pub fn peek(&self) -> Option<Rule> {
        self.next_rule
    }

    /// Where the next rule starts, or the present one ends.
    pub fn position(&self) -> usize {
        self.next_position
    }

    /// Steps over the start of a rule, and returns its position.
    #[inline]
    pub fn enter(&mut self) -> usize {
        self.advance()
    }

    /// Steps over the end of a rule, and returns its position.
    #[inline]
    pub fn leave(&mut self) -> usize {
        self.advance()
    }

    #[inline]
    fn advance(&mut self) -> usize {
        self.read_up_to = self.next_position;
        self.next_rule = None;
        match self.rest.next() {
            Some(pest::Token::Start { rule, pos }) => {
                self.next_rule = Some(rule);
                self.next_position = self.source.start + pos.pos();
            }
            Some(pest::Token::End { pos, .. }) => {
                self.next_position = self.source.start + pos.pos()
            }
            None => {}
        }
        self.read_up_to
    }

    /// Reads a rule that has no other inside.
    #[inline]
    pub fn take(&mut self) -> Token<'a> {
        let start = self.enter();
        let span = Span::new(start, self.leave());
        let text = span.of(self.source.text);
        Token { text, span }
    }

    /// Reads `rule`, if it comes next.
    pub fn take_if(&mut self, rule: Rule) -> Option<Token<'a>> {
        if self.peek() == Some(rule) {
            Some(self.take())
        } else {
            None
        }
    }

    /// Reads a round bracket that stands before the next token, and returns its position.
    /// In an expression, only those and spaces leave no token.
    #[inline]
    pub fn take_round_bracket(&mut self) -> Option<usize> {
        while self.read_up_to < self.next_position {
            let at = self.read_up_to;
            self.read_up_to += 1;
            if self.byte_at(at) != Some(b' ') {
                return Some(at);
            }
        }
        None
    }

    /// The first byte that is not read yet, and is no space.
    #[inline]
    pub fn next_byte(&self) -> Option<u8> {
        let mut at = self.read_up_to;
        while self.byte_at(at) == Some(b' ') {
            at += 1;
        }
        self.byte_at(at)
    }

    #[inline]
    fn byte_at(&self, at: usize) -> Option<u8> {
        let code = self.source.code.as_bytes();
        code.get(at - self.source.start).copied()
    }
}
