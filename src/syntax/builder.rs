//! Builds a tree from the grammar's tokens, by operator precedence.

use super::mistakes::{NESTING_LIMIT, too_deep};
use super::parser::Rule;
use super::tree::TreeNode;
use super::{Annotation, Form, Literal, Number, Ref, Tree};
use crate::diagnostic::{Diagnostic, Result, Span, excerpt};
use crate::ir::{Declared, Kinds, Notation, Op, Precedence, Scalar, Type};
use pest::Token;
use pest::iterators::Tokens;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::iter::Peekable;
use std::rc::Rc;
use std::sync::Arc;

/// Types are dropped and printed by recursion, and nobody needs deeper ones.
const TYPE_NESTING_LIMIT: usize = 64;

pub(super) struct Builder<'a, 't> {
    text: &'a str,
    /// Where in `text` the grammar started.
    offset: usize,
    tokens: Peekable<Tokens<'t, Rule>>,
    tree: &'t mut Tree,
    /// What each name that a `let` has bound stands for now.
    bound: FxHashMap<&'a str, Ref>,
    /// Operators that wait for their right operand, across all open brackets.
    waiting: Vec<Waiting<'a>>,
    depth: usize,
}

#[derive(Clone, Copy)]
struct Operand {
    at: Ref,
    /// With its brackets.
    span: Span,
    /// A literal that was just read, and that a minus or an imaginary part may still join.
    is_open_literal: bool,
    is_verbatim: bool,
}

enum Waiting<'a> {
    Infix(Operand, Op),
    Prefix(&'a str, Span),
    Choice(Operand, Operand),
    Let {
        name: &'a str,
        shadowed: Option<Ref>,
        span: Span,
    },
}

impl Waiting<'_> {
    /// Whether the operand just read belongs to this operator, not to one of `next` precedence after it.
    fn binds_before(&self, next: Precedence) -> bool {
        match self {
            Waiting::Infix(_, op) => {
                precedence(*op) > next || (precedence(*op) == next && next != Precedence::Power)
            }
            Waiting::Prefix("not", _) => next < Precedence::Comparison,
            Waiting::Prefix(..) => next < Precedence::Prefix,
            Waiting::Choice(..) | Waiting::Let { .. } => next == Precedence::Let,
        }
    }

    fn nests(&self) -> bool {
        matches!(self, Waiting::Prefix(..) | Waiting::Infix(_, Op::Pow))
    }
}

impl<'a, 't> Builder<'a, 't> {
    pub fn new(text: &'a str, offset: usize, tokens: Tokens<'t, Rule>, tree: &'t mut Tree) -> Self {
        Builder {
            text,
            offset,
            tokens: tokens.peekable(),
            tree,
            bound: FxHashMap::default(),
            waiting: Vec::new(),
            depth: 0,
        }
    }

    /// The rule that starts next, or `None` where the present one ends.
    pub fn peek(&mut self) -> Option<Rule> {
        match self.tokens.peek() {
            Some(Token::Start { rule, .. }) => Some(*rule),
            _ => None,
        }
    }

    /// Steps over the start of a rule, and returns its position.
    pub fn open(&mut self) -> usize {
        self.tokens.next().map_or(
            self.text.len(),
            |(Token::Start { pos, .. } | Token::End { pos, .. })| self.offset + pos.pos(),
        )
    }

    /// Steps over the end of a rule, and returns its position.
    pub fn close(&mut self) -> usize {
        self.open()
    }

    /// Reads a rule that has no others inside.
    pub fn next_token(&mut self) -> (&'a str, Span) {
        let span = Span::new(self.open(), self.close());
        (span.of(self.text), span)
    }

    /// Reads `rule` if it comes next.
    pub fn token(&mut self, rule: Rule) -> Option<(&'a str, Span)> {
        (self.peek() == Some(rule)).then(|| self.next_token())
    }

    pub fn expression(&mut self) -> Result<Ref> {
        Ok(self.operators()?.at)
    }

    fn operators(&mut self) -> Result<Operand> {
        self.open();
        let floor = self.waiting.len();
        loop {
            let operand = self.operand(floor)?;
            match self.peek() {
                Some(Rule::infix) => {
                    let (symbol, span) = self.next_token();
                    let op = infix(symbol);
                    let left = self.reduce(operand, floor, precedence(op), span)?;
                    self.wait(Waiting::Infix(left, op), span)?;
                }
                Some(_) => {
                    let start = self.open();
                    let condition = self.reduce(
                        operand,
                        floor,
                        Precedence::Choice,
                        Span::new(start, start + 1),
                    )?;
                    let chosen = self.operators()?;
                    self.next_token();
                    self.close();
                    self.waiting.push(Waiting::Choice(condition, chosen));
                }
                None => {
                    self.close();
                    return self.reduce(operand, floor, Precedence::Let, operand.span);
                }
            }
        }
    }

    fn wait(&mut self, operator: Waiting<'a>, span: Span) -> Result<()> {
        self.depth += usize::from(operator.nests());
        self.waiting.push(operator);
        if self.depth > NESTING_LIMIT {
            Err(too_deep(span))
        } else {
            Ok(())
        }
    }

    /// Applies the waiting operators that bind before one of `next` precedence, which stands at `next_span`.
    fn reduce(
        &mut self,
        mut operand: Operand,
        floor: usize,
        next: Precedence,
        next_span: Span,
    ) -> Result<Operand> {
        while self.waiting.len() > floor {
            let Some(operator) = self.waiting.pop_if(|operator| operator.binds_before(next)) else {
                break;
            };
            self.depth -= usize::from(operator.nests());
            operand = match operator {
                Waiting::Infix(_, op) if op.is_comparison() && next == Precedence::Comparison => {
                    return Err(Diagnostic::new(next_span, "comparisons do not chain")
                        .help("write `a < b && b < c`, or add brackets"));
                }
                Waiting::Infix(left, op) => self.binary(left, op, operand),
                Waiting::Prefix(symbol, span) => self.unary(symbol, span, operand),
                Waiting::Choice(condition, chosen) => self.push(
                    Form::Operator(Op::Select),
                    &[condition, chosen, operand],
                    condition.span.to(operand.span),
                ),
                Waiting::Let {
                    name,
                    shadowed,
                    span,
                } => {
                    match shadowed {
                        Some(outer) => self.bound.insert(name, outer),
                        None => self.bound.remove(name),
                    };
                    Operand {
                        span: span.to(operand.span),
                        is_open_literal: false,
                        ..operand
                    }
                }
            };
        }
        Ok(operand)
    }

    fn binary(&mut self, left: Operand, op: Op, right: Operand) -> Operand {
        let span = left.span.to(right.span);
        if let (Op::Add | Op::Sub, Some(real), Some(imag)) =
            (op, self.open_literal(left), self.open_literal(right))
            && let (None, Number::Imaginary(digits)) = (real.suffix, &imag.number)
            && real.number.weak_type() != Scalar::WeakComplex
        {
            let number = Number::Complex(Rc::new((real.number.clone(), op, digits.clone())));
            self.tree.pop();
            return self.replace_literal(
                left,
                Literal {
                    number,
                    suffix: None,
                },
                span,
            );
        }
        self.push(Form::Operator(op), &[left, right], span)
    }

    fn unary(&mut self, symbol: &str, span: Span, operand: Operand) -> Operand {
        let is_unsigned_text = !operand.span.of(self.text).starts_with(['-', '−', '–']);
        let span = span.to(operand.span);
        let form = match symbol {
            "+" => {
                return Operand {
                    span,
                    is_open_literal: false,
                    ..operand
                };
            }
            "~" => Form::Operator(Op::Not),
            "!" | "not" | "¬" => Form::LogicNot,
            _ => match self
                .open_literal(operand)
                .filter(|_| is_unsigned_text)
                .and_then(Literal::negated)
            {
                Some(negated) => return self.replace_literal(operand, negated, span),
                None => Form::Operator(Op::Neg),
            },
        };
        self.push(form, &[operand], span)
    }

    fn open_literal(&self, operand: Operand) -> Option<&Literal> {
        match &self.tree[operand.at].form {
            Form::Literal(literal) if operand.is_open_literal => Some(literal),
            _ => None,
        }
    }

    fn replace_literal(&mut self, operand: Operand, literal: Literal, span: Span) -> Operand {
        let node = self.tree.node_mut(operand.at);
        (node.form, node.span) = (Form::Literal(literal), span);
        Operand { span, ..operand }
    }

    fn push(&mut self, form: Form, operands: &[Operand], span: Span) -> Operand {
        let (mut args, mut is_verbatim) = (SmallVec::new(), true);
        for operand in operands {
            args.push(operand.at);
            is_verbatim &= operand.is_verbatim;
        }
        let is_open_literal = matches!(form, Form::Literal(_));
        let at = self.tree.add(TreeNode {
            form,
            args,
            span,
            is_verbatim,
        });
        Operand {
            at,
            span,
            is_open_literal,
            is_verbatim,
        }
    }

    /// Reads prefixes, a primary and its postfixes.
    fn operand(&mut self, floor: usize) -> Result<Operand> {
        loop {
            if let Some((symbol, span)) = self.token(Rule::prefix) {
                self.wait(Waiting::Prefix(symbol, span), span)?;
            } else if self.peek() == Some(Rule::binding) {
                self.binding()?;
            } else {
                break;
            }
        }
        let mut operand = self.primary()?;
        while let Some(
            rule @ (Rule::arguments | Rule::subscript | Rule::lookup | Rule::conversion),
        ) = self.peek()
        {
            let start = self.open();
            let mut operands = vec![operand];
            let form = match rule {
                Rule::lookup => {
                    let field = self.next_token().0;
                    Form::Lookup(self.tree.intern(field))
                }
                Rule::conversion => {
                    let keyword = self.next_token().1;
                    operands[0] = self.reduce(operand, floor, Precedence::Conversion, keyword)?;
                    Form::Conversion(self.value_type()?)
                }
                Rule::subscript => {
                    operands.extend(self.nested(start)?);
                    Form::Subscript
                }
                _ => {
                    let message = format!(
                        "`{}` is not a function",
                        excerpt(operand.span.of(self.text))
                    );
                    let help = match self.tree[operand.at].form {
                        Form::Lookup(_) => {
                            "there are no methods or modules; `:help functions` lists the functions"
                        }
                        _ => "write `*` to multiply",
                    };
                    return Err(Diagnostic::new(Span::new(start, start + 1), message).help(help));
                }
            };
            let span = Span::new(operands[0].span.start, self.close());
            operand = self.push(form, &operands, span);
        }
        Ok(operand)
    }

    fn binding(&mut self) -> Result<()> {
        self.open();
        let ((_, span), (name, _), _) = (self.next_token(), self.next_token(), self.next_token());
        let value = self.expression()?;
        self.next_token();
        self.close();
        let shadowed = self.bound.insert(name, value);
        self.waiting.push(Waiting::Let {
            name,
            shadowed,
            span,
        });
        Ok(())
    }

    fn primary(&mut self) -> Result<Operand> {
        let rule = self.peek();
        if matches!(rule, Some(Rule::name)) {
            return self.name();
        }
        if matches!(rule, Some(Rule::number | Rule::constant)) {
            let (text, span) = self.next_token();
            return Ok(self.push(Form::Literal(Literal::read(text, span)?), &[], span));
        }
        let start = self.open();
        let target = if rule == Some(Rule::bitcast) {
            Some(self.value_type()?)
        } else {
            None
        };
        let operands = self.nested(start)?;
        let form = match (target, self.peek()) {
            (Some(target), _) => Some(Form::Bitcast(target)),
            (_, Some(Rule::name)) => {
                let name = self.next_token().0;
                Some(Form::Recurrence(self.tree.intern(name)))
            }
            (_, Some(_)) => {
                self.annotate(operands[0])?;
                None
            }
            (_, None) => None,
        };
        let span = Span::new(start, self.close());
        Ok(match form {
            Some(form) => self.push(form, &operands, span),
            None => Operand {
                span,
                is_open_literal: false,
                ..operands[0]
            },
        })
    }

    /// A variable, a use of a `let`, or a call.
    fn name(&mut self) -> Result<Operand> {
        let (mut name, mut span) = self.next_token();
        if matches!(name, "np" | "numpy" | "math")
            && self.peek() == Some(Rule::lookup)
            && is_library_use(&self.text[span.end..])
        {
            self.open();
            name = self.next_token().0;
            span.end = self.close();
        }
        if self.peek() == Some(Rule::arguments) {
            let start = self.open();
            let operands = self.nested(start)?;
            span.end = self.close();
            let form = Form::Call(self.tree.intern(name));
            return Ok(self.push(form, &operands, span));
        }
        if let Some(&at) = self.bound.get(name) {
            return Ok(Operand {
                at,
                span,
                is_open_literal: false,
                is_verbatim: false,
            });
        }
        let form = Form::Name(self.tree.intern(name));
        Ok(self.push(form, &[], span))
    }

    /// The expressions inside the bracket that opens at `start`.
    fn nested(&mut self, start: usize) -> Result<SmallVec<[Operand; 3]>> {
        self.depth += 1;
        if self.depth > NESTING_LIMIT {
            return Err(too_deep(Span::new(start, start + 1)));
        }
        let mut operands = SmallVec::new();
        while self.peek() == Some(Rule::expression) {
            operands.push(self.operators()?);
        }
        self.depth -= 1;
        Ok(operands)
    }

    fn annotate(&mut self, variable: Operand) -> Result<()> {
        let (Form::Name(symbol), true) = (&self.tree[variable.at].form, variable.is_verbatim)
        else {
            let error = Diagnostic::new(variable.span, "only a variable can be declared in place");
            return Err(error.help("to convert, write `u8(…)` or `… as u8`"));
        };
        let symbol = *symbol;
        let start = self
            .tokens
            .peek()
            .map_or(0, |(Token::Start { pos, .. } | Token::End { pos, .. })| {
                self.offset + pos.pos()
            });
        let word = self.text[start..]
            .split(|c: char| !c.is_alphanumeric())
            .next()
            .unwrap_or_default();
        let annotation = match Kinds::from_name(word).filter(|_| {
            self.text[start + word.len()..]
                .trim_start()
                .starts_with(')')
        }) {
            Some(kinds) => {
                self.open();
                self.next_token();
                self.close();
                Annotation::Kind(kinds)
            }
            None => Annotation::Type(self.declared()?),
        };
        self.tree
            .annotations
            .push((symbol, annotation, variable.span));
        Ok(())
    }

    pub fn declared(&mut self) -> Result<Declared> {
        self.declared_within(0)
    }

    fn declared_within(&mut self, mut depth: usize) -> Result<Declared> {
        let start = self.open();
        let too_deep = || {
            Diagnostic::new(
                Span::new(start, start + 1),
                format!(
                    "a type may nest {TYPE_NESTING_LIMIT} levels, and this one passes that limit"
                ),
            )
        };
        if depth > TYPE_NESTING_LIMIT {
            return Err(too_deep());
        }
        let mut declared = match self.peek() {
            Some(Rule::function) => self.function_type(depth + 1)?,
            Some(Rule::record) => self.record_type(depth + 1)?,
            _ => Declared::Value(self.value_type()?),
        };
        while self.token(Rule::dimension).is_some() {
            depth += 1;
            if depth > TYPE_NESTING_LIMIT {
                return Err(too_deep());
            }
            declared = Declared::Array(Arc::new(declared));
        }
        self.close();
        Ok(declared)
    }

    fn function_type(&mut self, depth: usize) -> Result<Declared> {
        let start = self.open();
        let (mut parameters, mut last) = (Vec::new(), self.declared_within(depth)?);
        while self.peek().is_some() {
            let Declared::Value(parameter) = last else {
                return Err(Diagnostic::new(
                    Span::new(start, start + 2),
                    format!("a function takes scalars and vectors, not `{last}`"),
                ));
            };
            parameters.push(parameter);
            last = self.declared_within(depth)?;
        }
        self.close();
        Ok(Declared::Function(Arc::new((parameters, last))))
    }

    fn record_type(&mut self, depth: usize) -> Result<Declared> {
        self.open();
        let (mut fields, mut names) = (Vec::new(), rustc_hash::FxHashSet::default());
        while let Some((name, span)) = self.token(Rule::name) {
            if !names.insert(name) {
                return Err(Diagnostic::new(
                    span,
                    format!("the record has two fields called `{}`", excerpt(name)),
                ));
            }
            fields.push((name.to_owned(), self.declared_within(depth)?));
        }
        self.close();
        Ok(Declared::Record(Arc::new(fields)))
    }

    fn value_type(&mut self) -> Result<Type> {
        let (name, span) = self.next_token();
        Type::from_name(name).ok_or_else(|| unknown_type(name, span))
    }
}

/// Whether `rest`, after `np` or `math`, goes on as `.abs(` or `.pi` does, and not as a record's field.
fn is_library_use(rest: &str) -> bool {
    let member = rest.trim_start_matches('.');
    let after = member.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
    after.starts_with('(') || &member[..member.len() - after.len()] == "pi"
}

/// The error for a word that names no type.
pub fn unknown_type(name: &str, span: Span) -> Diagnostic {
    let unknown = Diagnostic::new(span, format!("unknown type `{}`", excerpt(name)));
    let sized = match name {
        "int" | "signed" => "`i32` or `i64`",
        "long" => "`i64`",
        "short" => "`i16`",
        "char" | "byte" => "`i8` or `u8`",
        "uint" | "unsigned" | "usize" | "size_t" => "`u32` or `u64`",
        "half" => "`f16`",
        "float" => "`f32` or `f64`",
        "double" => "`f64`",
        "complex" => "`complex64` or `complex128`",
        _ if name
            .rsplit_once('x')
            .is_some_and(|(scalar, _)| Scalar::from_name(scalar).is_some()) =>
        {
            return unknown.help("a vector has 2, 3, 4, 8 or 16 lanes");
        }
        _ => {
            return unknown.help("`:help types` lists the types").suggest(
                name,
                Scalar::ALL
                    .map(Scalar::name)
                    .into_iter()
                    .chain(Scalar::NUMPY_NAMES),
            );
        }
    };
    unknown.help(format!("types name their width: write {sized}"))
}

fn precedence(op: Op) -> Precedence {
    match op.notation() {
        Notation::Infix(precedence) => precedence,
        _ => Precedence::Atom,
    }
}

fn infix(symbol: &str) -> Op {
    let symbol = match symbol {
        "−" | "–" => "-",
        "×" | "·" | "⋅" | "∗" => "*",
        "÷" => "/",
        "≤" => "<=",
        "≥" => ">=",
        "≠" => "!=",
        "and" | "∧" => "&&",
        "or" | "∨" => "||",
        plain => plain,
    };
    let is_spelled = |op: &Op| {
        matches!(op.notation(), Notation::Infix(_)) && op.spelling().bytes().eq(symbol.bytes())
    };
    Op::ALL
        .iter()
        .copied()
        .find(is_spelled)
        .expect("the operator table has every infix of the grammar")
}
