//! Reads a rule by recursive descent, from the part of Python that Mesa's rules are written in.
//!
//! ```text
//! rule   = "(" value "," value { "," extra } ")"
//! value  = [ "ignore_exact" ] "(" string { "," value } ")"  |  constant  |  string  |  identifier
//! extra  = string  |  identifier  |  "when(" string ")"  |  "TestStatus." word
//! ```
//!
//! As in Python, a comma may follow the last item of a tuple. `labels.rs` reads the strings of a value, and
//! `constants.rs` its constants.

use super::constants::constant;
use super::labels::{self, OPCODE_SYNTAX, VARIABLE_SYNTAX};
use super::tokens::{blank, identifier, string, word};
use super::{DEPTH_LIMIT, Exactness, Form, NODE_LIMIT, Node, NodeIndex, Transform};
use crate::diagnostic::{Diagnostic, Result, Span, excerpt};
use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::character::complete::{char, one_of};
use nom::combinator::{eof, opt, peek};
use nom::multi::many1;
use nom::sequence::{delimited, terminated};
use nom::{IResult, Parser};

const EXAMPLE: &str = "a rule is written `(('fadd', a, 0.0), a)`";

/// Whether `text` starts as a tuple does, with brackets and then a quote. Nothing in the pleat language starts so.
pub fn is_tuple(text: &str) -> bool {
    let mut start = (many1((opening, blank)), one_of("'\""));
    start.parse(text).is_ok()
}

/// Reads the rule that runs from the byte `start` to the end of `text`.
pub fn read(text: &str, start: usize) -> Result<Transform> {
    let mut reader = Reader {
        text,
        offset: start,
        transform: Transform::default(),
    };
    reader.rule()?;
    Ok(reader.transform)
}

/// `(` or `ignore_exact(`, as the exactness that it gives an opcode.
fn opening(input: &str) -> IResult<&str, Exactness> {
    let plain = char('(').map(|_| Exactness::Plain);
    let ignored = (tag("ignore_exact"), blank, char('(')).map(|_| Exactness::Ignored);
    alt((plain, ignored)).parse(input)
}

/// C code in one or more strings, with or without `+` between them. It is joined into one line.
fn c_code(input: &str) -> IResult<&str, String> {
    let separator = (blank, opt(char('+')), blank);
    let (rest, parts) = many1(terminated(string, separator)).parse(input)?;
    let joined = parts.concat().replace("\\\n", " ");
    let words: Vec<&str> = joined.split_whitespace().collect();
    Ok((rest, words.join(" ")))
}

struct Reader<'a> {
    text: &'a str,
    /// The first byte that has not been read.
    offset: usize,
    transform: Transform,
}

impl<'a> Reader<'a> {
    fn rule(&mut self) -> Result<()> {
        self.require('(', "`(`")?;
        if let Some((_, span)) = self.take(string) {
            let message = "this is one side of a rule, and a rule has two";
            return Err(Diagnostic::new(span, message).help(EXAMPLE));
        }

        self.transform.search = self.value(0)?;
        self.require(',', "`,` and the replacement")?;
        self.value(0)?;
        self.extras()?;
        self.require(')', "`)`")?;

        // A rule that is copied from a list brings its comma along.
        self.skip(',');
        if self.take(eof).is_none() {
            return Err(self.expected("the end of the rule"));
        }
        Ok(())
    }

    fn value(&mut self, depth: usize) -> Result<NodeIndex> {
        if depth > DEPTH_LIMIT || self.transform.nodes.len() > NODE_LIMIT {
            let message =
                format!("this rule passes the limit of {DEPTH_LIMIT} levels or {NODE_LIMIT} parts");
            return Err(Diagnostic::new(
                Span::new(self.offset, self.offset),
                message,
            ));
        }

        if let Some(((exactness, _, label), span)) = self.take((opening, blank, string)) {
            let quoted_label = Span::new(span.end - label.len() - 2, span.end);
            let sources = self.sources(depth + 1)?;
            let Some(node) = labels::operation(label, exactness, sources) else {
                return Err(malformed(label, quoted_label, "an opcode", OPCODE_SYNTAX));
            };
            return Ok(self.push(node, quoted_label));
        }
        if let Some((literal, span)) = self.take(constant) {
            return Ok(self.push(Node::new(Form::Literal(literal)), span));
        }
        if let Some((label, span)) = self.take(alt((string, identifier))) {
            let Some(node) = labels::variable(label) else {
                return Err(malformed(label, span, "a variable", VARIABLE_SYNTAX));
            };
            return Ok(self.push(node, span));
        }
        Err(self.expected("a tuple, a variable or a constant"))
    }

    /// Reads the rest of a tuple, after its opcode.
    fn sources(&mut self, depth: usize) -> Result<Vec<NodeIndex>> {
        let mut sources = Vec::new();
        while self.skip(',') {
            if self.take(peek(char(')'))).is_some() {
                break;
            }
            sources.push(self.value(depth)?);
        }
        self.require(')', "`,` or `)`")?;
        Ok(sources)
    }

    /// Reads what may follow the replacement.
    fn extras(&mut self) -> Result<()> {
        while self.skip(',') {
            let when = delimited((tag("when("), blank), c_code, char(')'));
            if self.take((tag("TestStatus."), word)).is_some() {
                // This tells Mesa's own tests what to expect.
                continue;
            } else if let Some((code, span)) = self.take(when) {
                set_condition(&mut self.transform.when, code, span)?;
            } else if let Some((code, span)) = self.take(c_code) {
                set_condition(&mut self.transform.condition, code, span)?;
            } else if let Some((name, span)) = self.take(identifier) {
                // Mesa's file keeps a long condition in a Python variable, named after the option that it is about.
                let code = format!("options->{name}");
                set_condition(&mut self.transform.condition, code, span)?;
            } else {
                break;
            }
        }
        Ok(())
    }

    fn push(&mut self, node: Node, span: Span) -> NodeIndex {
        self.transform.push(Node { span, ..node })
    }

    /// Skips blanks, and then reads what `parser` reads, if it can. Gives that and its place.
    fn take<T>(
        &mut self,
        mut parser: impl Parser<&'a str, Output = T, Error = nom::error::Error<&'a str>>,
    ) -> Option<(T, Span)> {
        if let Ok((_, skipped)) = blank(self.rest()) {
            self.offset += skipped.len();
        }
        let start = self.offset;
        let (rest, output) = parser.parse(self.rest()).ok()?;
        self.offset = self.text.len() - rest.len();
        Some((output, Span::new(start, self.offset)))
    }

    fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    /// Reads `symbol` if it is next, and says whether it was.
    fn skip(&mut self, symbol: char) -> bool {
        self.take(char(symbol)).is_some()
    }

    fn require(&mut self, symbol: char, what: &str) -> Result<()> {
        if self.skip(symbol) {
            Ok(())
        } else {
            Err(self.expected(what))
        }
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let found = self.rest().split_whitespace().next().unwrap_or_default();
        let message = if found.is_empty() {
            format!("expected {what}")
        } else {
            format!("expected {what}, found `{}`", excerpt(found))
        };
        let span = Span::new(self.offset, self.offset + found.len());
        Diagnostic::new(span, message).help(EXAMPLE)
    }
}

/// Stores a condition. `'true'` is Mesa's way to write none.
fn set_condition(slot: &mut Option<String>, code: String, span: Span) -> Result<()> {
    if slot.is_some() {
        return Err(Diagnostic::new(span, "a rule has one condition").help("join them with `&&`"));
    }
    if code != "true" {
        *slot = Some(code);
    }
    Ok(())
}

fn malformed(label: &str, span: Span, what: &str, syntax: &str) -> Diagnostic {
    let message = format!("`{}` is not {what}", excerpt(label));
    Diagnostic::new(span, message).help(format!("{what} is written `{syntax}`"))
}
