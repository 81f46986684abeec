//! Runs the grammar of programs, and reads definitions out of its tokens by recursive descent.

use super::outline::{Assigned, Assignment, Definition, Kind, Line, Outline, Parameter, PhiInput};
use super::{c_parser, mistakes};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::ir::{Declared, Notation, Op, Type};
use crate::syntax::{self, Annotation, Dialect, Ref, Tree, unknown_type};
use pest::Parser;
use pest::iterators::{Pair, Pairs};
use std::sync::Arc;

#[derive(pest_derive::Parser)]
#[grammar = "grammar/program.pest"]
struct Grammar;

/// Statements are read and lowered by recursion, so their nesting has a limit.
pub(super) const DEEPEST_NESTING: usize = 200;

/// The text of some definitions.
#[derive(Clone, Debug)]
pub struct Source {
    /// It has a plain space for each byte of a comment, or of white space that is no line break.
    pub(super) code: String,
    /// pleat's own, or C.
    pub dialect: Dialect,
}

impl Source {
    pub fn new(text: &str) -> Source {
        let mut code = String::with_capacity(text.len());
        let mut is_in_comment = false;
        for character in text.chars() {
            is_in_comment = character == '#' || (is_in_comment && character != '\n');
            if is_in_comment || (character != '\n' && syntax::is_space(character)) {
                code.extend(std::iter::repeat_n(' ', character.len_utf8()));
            } else {
                code.push(character);
            }
        }
        let dialect = Dialect::Pleat;
        Source { code, dialect }
    }

    /// The text of a function in C, if `dialect` is C.
    pub fn in_dialect(text: &str, dialect: Dialect) -> Source {
        if dialect != Dialect::C {
            return Source::new(text);
        }
        let code = text.to_owned();
        Source { code, dialect }
    }

    pub fn text(&self, span: Span) -> &str {
        span.of(&self.code)
    }
}

/// Parses the expression that fills `span` of `code`.
pub(super) fn parse_expression(
    code: &str,
    dialect: Dialect,
    span: Span,
    tree: &mut Tree,
) -> Result<Ref> {
    let (root, next) = dialect.parse_argument(&code[..span.end], span.start, tree)?;
    if !code[next..span.end].trim().is_empty() {
        return Err(Diagnostic::new(
            Span::new(next, span.end),
            "expected the end of the expression",
        ));
    }
    let mut annotations = tree.annotations.iter();
    if let Some((.., span)) =
        annotations.find(|(_, own, _)| !matches!(own, Annotation::Fallback(_)))
    {
        let error = Diagnostic::new(
            *span,
            "a program does not declare variables inside expressions",
        );
        return Err(error.help("give the type where the variable is assigned, as in `x: u8 = 0`"));
    }
    Ok(root)
}

/// All the definitions of a text.
pub fn parse(source: &Source) -> Result<Vec<Definition>> {
    if source.dialect == Dialect::C {
        return Ok(vec![Definition::Function(c_parser::function(
            &source.code,
        )?)]);
    }
    check_nesting(&source.code)?;
    let pairs = Grammar::parse(Rule::file, &source.code)
        .map_err(|error| mistakes::explain(source, &error))?;
    let mut definitions = Vec::new();
    for pair in pairs {
        match pair.as_rule() {
            Rule::function => definitions.push(Definition::Function(function(pair)?)),
            Rule::bare_block => definitions.push(Definition::Function(bare_block(pair)?)),
            Rule::formula => definitions.push(formula(pair)),
            _ => {}
        }
    }
    Ok(definitions)
}

pub(super) fn too_deep(at: usize) -> Diagnostic {
    let message =
        format!("a program may nest {DEEPEST_NESTING} levels, and this one passes that limit");
    Diagnostic::new(Span::new(at, at + 1), message)
}

fn check_nesting(code: &str) -> Result<()> {
    let mut depth = 0;
    for (at, byte) in code.bytes().enumerate() {
        match byte {
            b'(' | b'[' | b'{' if depth == DEEPEST_NESTING => return Err(too_deep(at)),
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}

fn span_of(pair: &Pair<Rule>) -> Span {
    Span::new(pair.as_span().start(), pair.as_span().end())
}

/// The tokens inside one of the grammar's rules.
struct Parts<'a>(Pairs<'a, Rule>);

impl<'a> Parts<'a> {
    fn of(pair: Pair<'a, Rule>) -> Parts<'a> {
        Parts(pair.into_inner())
    }

    fn take(&mut self) -> Pair<'a, Rule> {
        self.0.next().expect("the grammar has a token here")
    }

    fn take_if(&mut self, rule: Rule) -> Option<Pair<'a, Rule>> {
        if self.0.peek()?.as_rule() == rule {
            self.0.next()
        } else {
            None
        }
    }

    fn span(&mut self) -> Span {
        span_of(&self.take())
    }

    /// The places of all the tokens that are left.
    fn spans(self) -> Vec<Span> {
        self.0.map(|pair| span_of(&pair)).collect()
    }

    fn optional_type(&mut self) -> Result<Option<Declared>> {
        self.take_if(Rule::type_).map(declared).transpose()
    }

    /// The label of a `goto`, if one comes next.
    fn goto(&mut self) -> Option<Span> {
        Some(Parts::of(self.take_if(Rule::goto)?).span())
    }
}

fn declared(pair: Pair<Rule>) -> Result<Declared> {
    let text = pair.as_str();
    let name = text.split(['[', ' ']).next().unwrap_or(text);
    let start = span_of(&pair).start;
    let ty = Type::from_name(name)
        .ok_or_else(|| unknown_type(name, Span::new(start, start + name.len())))?;
    let dimensions = text.matches('[').count();
    if dimensions > DEEPEST_NESTING {
        return Err(too_deep(start));
    }
    Ok((0..dimensions).fold(Declared::Value(ty), |element, _| {
        Declared::Array(Arc::new(element))
    }))
}

fn closing_brace(body: &Pair<Rule>) -> Span {
    let end = span_of(body).end;
    Span::new(end - 1, end)
}

fn function(pair: Pair<Rule>) -> Result<Outline> {
    let span = span_of(&pair);
    let mut parts = Parts::of(pair);
    let name = parts.span();
    let mut parameters = Vec::new();
    let mut list = Parts::of(parts.take());
    while let Some(parameter) = list.take_if(Rule::parameter) {
        let mut own = Parts::of(parameter);
        let name = own.span();
        own.take_if(Rule::colon);
        parameters.push(Parameter {
            name,
            declared: declared(own.take())?,
        });
    }
    let result = parts.optional_type()?;
    let braces = parts.take();
    let end = closing_brace(&braces);
    Ok(Outline {
        span,
        name,
        parameters,
        result,
        outputs: None,
        body: body(braces, 0)?,
        end,
    })
}

fn bare_block(pair: Pair<Rule>) -> Result<Outline> {
    let span = span_of(&pair);
    let mut parts = Parts::of(pair);
    let braces = parts.take();
    Ok(Outline {
        span,
        name: Span::new(span.start, span.start + "block".len()),
        parameters: Vec::new(),
        result: None,
        outputs: Some(parts.spans()),
        end: closing_brace(&braces),
        body: body(braces, 0)?,
    })
}

fn formula(pair: Pair<Rule>) -> Definition {
    let mut parts = Parts::of(pair);
    let mut names = Parts::of(parts.take());
    parts.take_if(Rule::equals);
    Definition::Formula {
        name: names.span(),
        parameters: names.spans(),
        value: parts.span(),
    }
}

fn body(pair: Pair<Rule>, depth: usize) -> Result<Vec<Line>> {
    let mut lines = Vec::new();
    for own in pair.into_inner() {
        if !matches!(own.as_rule(), Rule::open_brace | Rule::close_brace) {
            lines.push(line(own, depth + 1)?);
        }
    }
    Ok(lines)
}

fn line(pair: Pair<Rule>, depth: usize) -> Result<Line> {
    let span = span_of(&pair);
    if depth > DEEPEST_NESTING {
        return Err(too_deep(span.start));
    }
    let rule = pair.as_rule();
    let mut parts = Parts::of(pair);
    let kind = match rule {
        Rule::label => Kind::Label(parts.span()),
        Rule::line_number => Kind::Number(parts.span()),
        Rule::goto => Kind::Goto(parts.span()),
        Rule::if_goto => Kind::IfGoto {
            condition: parts.span(),
            then: Parts::of(parts.take()).span(),
            otherwise: parts.goto(),
        },
        Rule::if_else => if_else(parts, depth)?,
        Rule::while_loop => Kind::While {
            condition: parts.span(),
            body: body(parts.take(), depth)?,
        },
        Rule::for_loop => {
            let counter = parts.span();
            let start = parts.span();
            parts.take_if(Rule::range);
            Kind::For {
                counter,
                start,
                end: parts.span(),
                body: body(parts.take(), depth)?,
            }
        }
        Rule::break_ => Kind::Break,
        Rule::continue_ => Kind::Continue,
        Rule::return_ => Kind::Return(parts.spans().pop()),
        Rule::print => Kind::Print(parts.spans()),
        Rule::free => Kind::Free(parts.span()),
        Rule::assignment => Kind::Assign(assignment(parts)?),
        Rule::store => Kind::Store {
            element: parts.span(),
            operator: operator(&parts.take()),
            value: parts.span(),
        },
        _ => Kind::Expression(span),
    };
    Ok(Line { span, kind })
}

fn if_else(mut parts: Parts, depth: usize) -> Result<Kind> {
    let condition = parts.span();
    let then = body(parts.take(), depth)?;
    let mut otherwise = None;
    if let Some(braces) = parts.take_if(Rule::body) {
        otherwise = Some(body(braces, depth)?);
    } else if let Some(chained) = parts.take_if(Rule::if_else) {
        otherwise = Some(vec![line(chained, depth + 1)?]);
    }
    Ok(Kind::If {
        condition,
        then,
        otherwise,
    })
}

fn assignment(mut parts: Parts) -> Result<Assignment> {
    let name = parts.span();
    let annotated = parts.optional_type()?;
    let sign = parts.take();
    let value = parts.take();
    let span = span_of(&value);
    let rule = value.as_rule();
    if rule != Rule::expression && operator(&sign).is_some() {
        return Err(Diagnostic::new(span_of(&sign), "expected a plain `=` here"));
    }

    let mut own = Parts::of(value);
    let source = match rule {
        Rule::phi => {
            let mut inputs = Vec::new();
            while let Some(input) = own.take_if(Rule::phi_input) {
                let mut input = Parts::of(input);
                inputs.push(PhiInput {
                    label: input.span(),
                    value: input.span(),
                });
            }
            Assigned::Phi(inputs)
        }
        Rule::allocation => Assigned::Allocation {
            element: declared(own.take())?,
            length: own.span(),
        },
        Rule::undefined => Assigned::Undefined(declared(own.take())?),
        Rule::address => Assigned::Address(own.span()),
        _ => Assigned::Expression(span),
    };
    Ok(Assignment {
        name,
        declared: annotated,
        operator: operator(&sign),
        source,
    })
}

/// The `+` of `+=`.
fn operator(pair: &Pair<Rule>) -> Option<Op> {
    let spelling = pair.as_str().trim_end_matches('=');
    let is_it = |op: &Op| op.spelling() == spelling && matches!(op.notation(), Notation::Infix(_));
    Op::ALL.iter().copied().find(is_it)
}
