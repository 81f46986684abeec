//! Runs a dialect's grammar, and gives its tokens in one form for both dialects.

use super::Dialect;
use crate::diagnostic::Span;
use pest::Parser;

mod c {
    #[derive(pest_derive::Parser)]
    #[grammar = "grammar/c.pest"]
    pub struct Grammar;
}

mod python {
    #[derive(pest_derive::Parser)]
    #[grammar = "grammar/python.pest"]
    pub struct Grammar;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Number,
    Character,
    Name,
    /// An operator, a bracket or a keyword.
    Symbol,
    /// The words of a C type, such as `const unsigned long`.
    TypeName,
    /// A type in brackets.
    Cast,
    SizeOfType,
    /// What the dialect does not read.
    Other,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    start: usize,
}

impl Token<'_> {
    pub fn span(self) -> Span {
        Span::new(self.start, self.start + self.text.len())
    }
}

/// A cursor over the tokens of a statement. The last token is [`Kind::End`], and is never passed.
pub struct Tokens<'a> {
    pub dialect: Dialect,
    /// The whole statement. Every position is one in this.
    pub text: &'a str,
    all: Vec<Token<'a>>,
    next: usize,
}

impl<'a> Tokens<'a> {
    /// The tokens of `text` from `start` on.
    pub fn new(dialect: Dialect, text: &'a str, start: usize) -> Tokens<'a> {
        let rest = &text[start..];
        let all = match dialect {
            Dialect::C => gather(c::Grammar::parse(c::Rule::tokens, rest), start, c_kind),
            _ => {
                let parsed = python::Grammar::parse(python::Rule::tokens, rest);
                gather(parsed, start, python_kind)
            }
        };
        Tokens {
            dialect,
            text,
            all,
            next: 0,
        }
    }

    pub fn peek(&self) -> Token<'a> {
        self.all[self.next]
    }

    /// The token that comes `distance` after the next.
    pub fn ahead(&self, distance: usize) -> Token<'a> {
        self.all[(self.next + distance).min(self.all.len() - 1)]
    }

    pub fn take(&mut self) -> Token<'a> {
        let token = self.peek();
        if token.kind != Kind::End {
            self.next += 1;
        }
        token
    }

    /// Reads `text` if it comes next, and says whether it did.
    pub fn take_if(&mut self, text: &str) -> bool {
        let is_next = self.peek().text == text;
        if is_next {
            self.take();
        }
        is_next
    }

    /// Where the next token starts.
    pub fn position(&self) -> usize {
        self.peek().start
    }

    /// From `start` to the end of the last token that was read.
    pub fn span_from(&self, start: usize) -> Span {
        Span::new(start, self.all[self.next - 1].span().end)
    }

    pub fn text_from(&self, start: usize) -> &'a str {
        self.span_from(start).of(self.text)
    }
}

fn gather<'a, R: pest::RuleType>(
    parsed: Result<pest::iterators::Pairs<'a, R>, pest::error::Error<R>>,
    offset: usize,
    kind_of: fn(R) -> Kind,
) -> Vec<Token<'a>> {
    let pairs = parsed.expect("any character is at least the token `other`");
    let token = |pair: pest::iterators::Pair<'a, R>| Token {
        kind: kind_of(pair.as_rule()),
        text: pair.as_str(),
        start: offset + pair.as_span().start(),
    };
    pairs.map(token).collect()
}

fn c_kind(rule: c::Rule) -> Kind {
    match rule {
        c::Rule::number => Kind::Number,
        c::Rule::character => Kind::Character,
        c::Rule::name => Kind::Name,
        c::Rule::symbol | c::Rule::keyword => Kind::Symbol,
        c::Rule::type_name => Kind::TypeName,
        c::Rule::cast => Kind::Cast,
        c::Rule::size_of_type => Kind::SizeOfType,
        c::Rule::EOI => Kind::End,
        _ => Kind::Other,
    }
}

fn python_kind(rule: python::Rule) -> Kind {
    match rule {
        python::Rule::number => Kind::Number,
        python::Rule::name => Kind::Name,
        python::Rule::symbol | python::Rule::keyword => Kind::Symbol,
        python::Rule::EOI => Kind::End,
        _ => Kind::Other,
    }
}
