//! Reads a rule from the Python that Mesa's file is written in: tuples, strings, and arithmetic on constants.

use super::constants::constant;
use super::transform::{At, Base, Exactness, Form, Node, Transform, lane_of};
use crate::diagnostic::{Diagnostic, Result, Span, excerpt};
use nom::branch::alt;
use nom::bytes::complete::{is_not, tag, take_till, take_while1};
use nom::character::complete::{alpha1, char, multispace1, one_of, u32 as number};
use nom::combinator::{all_consuming, map_opt, opt, recognize, verify};
use nom::multi::{many0, many1, separated_list1};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

/// Everything that walks a rule recurses on its depth.
const DEPTH_LIMIT: usize = 200;
const NODE_LIMIT: usize = 5_000;
const EXAMPLE: &str = "a rule is written `(('fadd', a, 0.0), a)`";

pub(super) fn blank(input: &str) -> IResult<&str, &str> {
    recognize(many0(alt((
        multispace1,
        tag("\\\n"),
        recognize((char('#'), take_till(|c| c == '\n'))),
    ))))
    .parse(input)
}

pub(super) fn word(input: &str) -> IResult<&str, &str> {
    take_while1(|c: char| c.is_ascii_alphanumeric() || c == '_').parse(input)
}

pub(super) fn string(input: &str) -> IResult<&str, &str> {
    let quoted = |quote: char| delimited(char(quote), take_till(move |c| c == quote), char(quote));
    alt((quoted('\''), quoted('"'))).parse(input)
}

fn identifier(input: &str) -> IResult<&str, &str> {
    verify(word, |name: &str| {
        !name.starts_with(|c: char| c.is_ascii_digit())
    })
    .parse(input)
}

/// The start of an expression, and whether it is wrapped in `ignore_exact`.
fn opening(input: &str) -> IResult<&str, bool> {
    terminated(
        opt((tag("ignore_exact"), blank)).map(|found| found.is_some()),
        char('('),
    )
    .parse(input)
}

/// `(is_used_once,nsz).xy`, or any part of it.
fn conditions_and_swizzle(input: &str) -> IResult<&str, (Vec<String>, Vec<u8>)> {
    let names = separated_list1(
        char(','),
        is_not(",)").map(|name: &str| name.trim().to_owned()),
    );
    let lanes = preceded(
        char('.'),
        map_opt(alpha1, |letters: &str| {
            letters.chars().map(lane_of).collect()
        }),
    );
    (
        opt(delimited(char('('), names, char(')'))).map(Option::unwrap_or_default),
        opt(lanes).map(Option::unwrap_or_default),
    )
        .parse(input)
}

/// `#a@bool32(helper).x`
fn variable(label: &str) -> Option<Node> {
    let base = map_opt(alpha1, |name| {
        Base::NAMED
            .iter()
            .find(|(own, _)| *own == name)
            .map(|&(_, base)| base)
    });
    let annotation = opt(preceded(char('@'), (opt(base), opt(number))));
    let mut whole = all_consuming((opt(char('#')), alpha1, annotation, conditions_and_swizzle));
    let (_, (hash, name, annotation, (conditions, swizzle))) = whole.parse(label).ok()?;
    let (base, size) = annotation.unwrap_or_default();
    let form = Form::Variable {
        name: name.to_owned(),
        is_constant: hash.is_some(),
        base,
    };
    (!matches!(name, "True" | "False")).then_some(Node {
        size,
        conditions,
        swizzle,
        ..Node::new(form)
    })
}

/// `~fadd@32(nsz).x`
fn operation(label: &str, ignores_exact: bool, sources: Vec<At>) -> Option<Node> {
    let mut whole = all_consuming((
        opt(one_of("~!")),
        word,
        opt(preceded(char('@'), number)),
        conditions_and_swizzle,
    ));
    let (_, (mark, opcode, size, (conditions, swizzle))) = whole.parse(label).ok()?;
    let exactness = match mark {
        Some('~') => Exactness::Inexact,
        Some(_) => Exactness::Exact,
        None if ignores_exact => Exactness::Ignored,
        None => Exactness::Plain,
    };
    let form = Form::Operation {
        opcode: opcode.to_owned(),
        exactness,
        sources,
    };
    Some(Node {
        size,
        conditions,
        swizzle,
        ..Node::new(form)
    })
}

/// Whether `text` starts as a tuple does, and as nothing in the pleat language can.
pub fn is_tuple(text: &str) -> bool {
    preceded(
        many1((opening, blank)),
        one_of::<_, _, nom::error::Error<&str>>("'\""),
    )
    .parse(text)
    .is_ok()
}

/// Reads the rule that runs from `start` to the end of `text`.
pub fn read(text: &str, start: usize) -> Result<Transform> {
    let mut reader = Reader {
        text,
        at: start,
        transform: Transform::default(),
    };
    reader.require('(', "`(`")?;
    if let Some((_, span)) = reader.take(string) {
        return Err(
            Diagnostic::new(span, "this is one side of a rule, and a rule has two").help(EXAMPLE),
        );
    }
    reader.transform.search = reader.value(0)?;
    reader.require(',', "`,` and the replacement")?;
    reader.value(0)?;
    while reader.take(char(',')).is_some() && reader.extra()? {}
    reader.require(')', "`)`")?;
    reader.take(char(','));
    reader
        .take(nom::combinator::eof)
        .ok_or_else(|| reader.expected("the end of the rule"))?;
    Ok(reader.transform)
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    transform: Transform,
}

impl<'a> Reader<'a> {
    fn take<T>(
        &mut self,
        mut parser: impl Parser<&'a str, Output = T, Error = nom::error::Error<&'a str>>,
    ) -> Option<(T, Span)> {
        self.at += blank(&self.text[self.at..]).map_or(0, |(_, skipped)| skipped.len());
        let (rest, output) = parser.parse(&self.text[self.at..]).ok()?;
        let start = std::mem::replace(&mut self.at, self.text.len() - rest.len());
        Some((output, Span::new(start, self.at)))
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let found = self.text[self.at..]
            .split_whitespace()
            .next()
            .unwrap_or_default();
        let message = match found {
            "" => format!("expected {what}"),
            _ => format!("expected {what}, found `{}`", excerpt(found)),
        };
        Diagnostic::new(Span::new(self.at, self.at + found.len()), message).help(EXAMPLE)
    }

    fn require(&mut self, symbol: char, what: &str) -> Result<()> {
        self.take(char(symbol))
            .map(drop)
            .ok_or_else(|| self.expected(what))
    }

    fn value(&mut self, depth: usize) -> Result<At> {
        if depth > DEPTH_LIMIT || self.transform.nodes.len() > NODE_LIMIT {
            let message =
                format!("this rule passes the limit of {DEPTH_LIMIT} levels or {NODE_LIMIT} parts");
            return Err(Diagnostic::new(Span::new(self.at, self.at), message));
        }
        let (node, span) =
            if let Some(((ignores_exact, _, label), span)) = self.take((opening, blank, string)) {
                let mut sources = Vec::new();
                while self.take(char(',')).is_some()
                    && self.take(nom::combinator::peek(char(')'))).is_none()
                {
                    sources.push(self.value(depth + 1)?);
                }
                self.require(')', "`,` or `)`")?;
                let span = Span::new(span.end - label.len() - 2, span.end);
                let malformed = || {
                    malformed(
                        label,
                        span,
                        "an opcode",
                        "[~!]name[@size][(conditions)][.lane]",
                    )
                };
                (
                    operation(label, ignores_exact, sources).ok_or_else(malformed)?,
                    span,
                )
            } else if let Some((literal, span)) = self.take(constant) {
                (Node::new(Form::Literal(literal)), span)
            } else if let Some((label, span)) = self.take(alt((string, identifier))) {
                let malformed = || {
                    malformed(
                        label,
                        span,
                        "a variable",
                        "[#]letters[@type][(helper)][.lanes]",
                    )
                };
                (variable(label).ok_or_else(malformed)?, span)
            } else {
                return Err(self.expected("a tuple, a variable or a constant"));
            };
        Ok(self.transform.push(Node { span, ..node }))
    }

    /// Reads one of the things that may follow the replacement, and says whether there was one.
    fn extra(&mut self) -> Result<bool> {
        let joined = || {
            many1(terminated(string, (blank, opt(char('+')), blank))).map(|parts| {
                parts
                    .concat()
                    .replace("\\\n", " ")
                    .split_whitespace()
                    .collect::<Vec<_>>()
                    .join(" ")
            })
        };
        if self.take((tag("TestStatus."), word)).is_some() {
            return Ok(true);
        }
        let (slot, (text, span)) =
            if let Some(found) = self.take(delimited((tag("when("), blank), joined(), char(')'))) {
                (&mut self.transform.when, found)
            } else if let Some(found) = self.take(joined()) {
                (&mut self.transform.condition, found)
            } else if let Some((name, span)) = self.take(identifier) {
                // Mesa's file names a long condition after the option that it is about.
                (
                    &mut self.transform.condition,
                    (format!("options->{name}"), span),
                )
            } else {
                return Ok(false);
            };
        if slot.is_some() {
            return Err(
                Diagnostic::new(span, "a rule has one condition").help("join them with `&&`")
            );
        }
        *slot = Some(text).filter(|text| text != "true");
        Ok(true)
    }
}

fn malformed(label: &str, span: Span, what: &str, form: &str) -> Diagnostic {
    Diagnostic::new(span, format!("`{}` is not {what}", excerpt(label)))
        .help(format!("{what} is written `{form}`"))
}
