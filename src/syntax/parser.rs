//! Runs the grammar, and reads statements out of its tokens.

use super::builder::Builder;
use super::mistakes;
use super::splitter::is_space;
use super::{Ref, Tree};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::ir::{Assumption, Assumptions, Declared};
use pest::Parser;
use std::borrow::Cow;

#[derive(pest_derive::Parser)]
#[grammar = "grammar/pleat.pest"]
pub(super) struct Grammar;

#[derive(Debug)]
pub enum Statement<'a> {
    Declaration {
        names: Vec<(&'a str, Span)>,
        declared: Declared,
    },
    Naming {
        name: &'a str,
        span: Span,
        value: Ref,
    },
    Given(Ref),
    Pass(&'a str),
    Rule {
        name: &'a str,
        span: Span,
        claim: Claim,
    },
    Expression(Ref),
}

/// `LHS => RHS if CONDITION assuming A, B`.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    pub left: Ref,
    pub right: Ref,
    pub condition: Option<Ref>,
    pub assuming: Assumptions,
}

/// `name(parameter: kind, …) -> result = body`.
#[derive(Debug)]
pub struct FunctionDefinition<'a> {
    pub parameters: Vec<(&'a str, &'a str)>,
    pub result: Option<&'a str>,
    pub body: Ref,
}

/// Parses all of `text`, and adds its expressions to `tree`.
pub fn parse_statement<'a>(text: &'a str, tree: &mut Tree) -> Result<Statement<'a>> {
    parse(Rule::statement, text, 0, tree, |builder| {
        let Some(kind) = builder.peek().filter(|&kind| kind != Rule::expression) else {
            return Ok(Statement::Expression(builder.expression()?));
        };
        builder.open();
        Ok(match kind {
            Rule::declaration => {
                let names = std::iter::from_fn(|| builder.token(Rule::name)).collect();
                Statement::Declaration {
                    names,
                    declared: builder.declared()?,
                }
            }
            Rule::naming => {
                builder.token(Rule::let_keyword);
                let (name, span) = builder.next_token();
                builder.token(Rule::equals);
                Statement::Naming {
                    name,
                    span,
                    value: builder.expression()?,
                }
            }
            _ => {
                builder.next_token();
                match builder.token(Rule::label) {
                    None => Statement::Given(builder.expression()?),
                    Some((name, _)) if kind == Rule::pass => Statement::Pass(name),
                    Some((name, span)) => Statement::Rule {
                        name,
                        span,
                        claim: claim(builder)?,
                    },
                }
            }
        })
    })
}

/// Parses the expression that starts at `start`, and returns it with the position of what follows.
pub fn parse_argument(text: &str, start: usize, tree: &mut Tree) -> Result<(Ref, usize)> {
    parse(Rule::argument, text, start, tree, |builder| {
        Ok((builder.expression()?, builder.next_token().1.start))
    })
}

/// Parses a claim from `start` to the end.
pub fn parse_claim(text: &str, start: usize, tree: &mut Tree) -> Result<Claim> {
    parse(Rule::claim_argument, text, start, tree, claim)
}

pub fn parse_definition<'a>(text: &'a str, tree: &mut Tree) -> Result<FunctionDefinition<'a>> {
    parse(Rule::definition, text, 0, tree, |builder| {
        builder.next_token();
        let mut parameters = Vec::new();
        while builder.peek() == Some(Rule::parameter) {
            builder.open();
            parameters.push((builder.next_token().0, builder.next_token().0));
            builder.close();
        }
        let result = builder.token(Rule::name).map(|(name, _)| name);
        Ok(FunctionDefinition {
            parameters,
            result,
            body: builder.expression()?,
        })
    })
}

fn claim(builder: &mut Builder) -> Result<Claim> {
    let left = builder.expression()?;
    builder.token(Rule::arrow);
    let right = builder.expression()?;
    let condition = builder
        .token(Rule::if_keyword)
        .map(|_| builder.expression())
        .transpose()?;
    builder.token(Rule::assuming_keyword);
    let mut assuming = Assumptions::NONE;
    while let Some((name, span)) = builder.token(Rule::label) {
        assuming |= assumption(name, span)?;
    }
    Ok(Claim {
        left,
        right,
        condition,
        assuming,
    })
}

/// The assumption called `name`, or an error that helps to find it.
pub fn assumption(name: &str, span: Span) -> Result<Assumption> {
    Assumption::from_name(name).ok_or_else(|| {
        let names = Assumption::ALL.map(Assumption::name);
        let unknown = Diagnostic::new(
            span,
            format!("unknown assumption `{}`", crate::diagnostic::excerpt(name)),
        );
        unknown
            .help(format!(
                "the assumptions are {}",
                crate::diagnostic::listed(names, "and")
            ))
            .suggest(name, names)
    })
}

fn parse<'a, T>(
    entry: Rule,
    text: &'a str,
    start: usize,
    tree: &mut Tree,
    read: impl FnOnce(&mut Builder<'a, '_>) -> Result<T>,
) -> Result<T> {
    // The grammar and the builder recurse on nesting. This is several times what an unoptimized build needs.
    const STACK_PER_LEVEL: usize = 24 << 10;
    let code = with_plain_spaces(&text[start..]);
    tree.reserve(code.len().min(1024) / 4);
    let stack = (mistakes::nesting(text, start, &code)? + 8) * STACK_PER_LEVEL;
    stacker::maybe_grow(stack, stack, || {
        let pairs =
            Grammar::parse(entry, &code).map_err(|error| mistakes::explain(text, start, &error))?;
        read(&mut Builder::new(text, start, pairs.tokens(), tree))
    })
}

/// `text` with a plain space for each byte of a comment or of white space, so that positions stay as they are.
fn with_plain_spaces(text: &str) -> Cow<'_, str> {
    if text.bytes().fold(true, |is_plain, byte| {
        is_plain & matches!(byte, b' '..=b'"' | b'$'..=b'~')
    }) {
        return text.into();
    }
    let (mut code, mut is_in_comment) = (String::with_capacity(text.len()), false);
    for c in text.chars() {
        is_in_comment = c == '#' || (is_in_comment && c != '\n');
        match is_in_comment || is_space(c) {
            true => code.extend(std::iter::repeat_n(' ', c.len_utf8())),
            false => code.push(c),
        }
    }
    code.into()
}
