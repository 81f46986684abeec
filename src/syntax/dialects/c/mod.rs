//! C's expressions: its precedences, and the node for each of its operators.

pub(super) mod declarations;
mod literals;
pub(super) mod types;

pub(super) use declarations::declaration;
pub use declarations::{Declarator, Initializer};

use super::builder::{self, Language, Level, Operand, Shape};
use super::tokens::{Kind, Token, Tokens};
use super::{Dialect, Foreign, comments};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::ir::{Op, Scalar};
use crate::syntax::{Annotation, Fallback, Form, Ref, Tree};

/// The infix operators, loosest first.
const LEVELS: [&[Op]; 10] = [
    &[Op::LogicOr],
    &[Op::LogicAnd],
    &[Op::Or],
    &[Op::Xor],
    &[Op::And],
    &[Op::Eq, Op::Ne],
    &[Op::Lt, Op::Le, Op::Gt, Op::Ge],
    &[Op::Shl, Op::Shr],
    &[Op::Add, Op::Sub],
    &[Op::Mul, Op::Div, Op::Rem],
];
const PREFIX: Level = LEVELS.len() as Level + 1;

pub(super) struct C;

/// The type that `text` names, if it is a cast or the name of a type in C.
pub(in crate::syntax) fn scalar_of_c_type(text: &str) -> Option<Scalar> {
    let token = Tokens::new(Dialect::C, text, 0).peek();
    if token.text != text || !matches!(token.kind, Kind::Cast | Kind::TypeName) {
        return None;
    }
    types::of_cast(token).ok()
}

/// Whether `text` starts as `int f(` or `static void *g(` does.
pub fn starts_function(text: &str) -> bool {
    const LONGEST_HEAD: usize = 200;
    let mut tokens = Tokens::new(
        Dialect::C,
        &text[..text.floor_char_boundary(LONGEST_HEAD)],
        0,
    );
    if tokens.take().kind != Kind::TypeName {
        return false;
    }
    while tokens.take_if("*") {}
    tokens.take().kind == Kind::Name && tokens.peek().text.starts_with('(')
}

/// Passes over an expression, and returns its place.
pub fn skip_expression(tokens: &mut Tokens) -> Result<Span> {
    let start = tokens.position();
    builder::expression(tokens, &mut Tree::default())?;
    Ok(tokens.span_from(start))
}

/// `target = value`, or with an operator `target += value`.
pub(super) fn assignment(
    tree: &mut Tree,
    target: Operand,
    op: Option<Op>,
    value: Operand,
) -> Result<Operand> {
    let args = [assignable(tree, target)?, C.value(tree, value)?];
    Ok(Operand::foreign(
        tree,
        Foreign::Assign(op),
        &args,
        target.span.to(value.span),
    ))
}

/// `target++` or `target--`.
pub(super) fn postfix(tree: &mut Tree, target: Operand, operator: Token) -> Result<Operand> {
    let args = [assignable(tree, target)?, one(tree, operator.span()).at];
    let foreign = Foreign::PostAssign(step_of(operator));
    Ok(Operand::foreign(
        tree,
        foreign,
        &args,
        target.span.to(operator.span()),
    ))
}

fn step_of(operator: Token) -> Op {
    if operator.text == "++" {
        Op::Add
    } else {
        Op::Sub
    }
}

fn assignable(tree: &Tree, target: Operand) -> Result<Ref> {
    if matches!(tree[target.at].form, Form::Name(_) | Form::Subscript) {
        return Ok(target.at);
    }
    let error = Diagnostic::new(target.span, "only a variable or an element can be assigned");
    Err(error.help("write `==` to compare"))
}

/// `*p` is `p[0]`.
fn dereference(tree: &mut Tree, pointer: Operand, span: Span) -> Result<Operand> {
    if !matches!(tree[pointer.at].form, Form::Name(_)) {
        let error = Diagnostic::new(span, "pleat does not read pointer arithmetic");
        return Err(error.help("write `p[i]` for an element, or `pow(x, y)` for a power"));
    }
    let first = Operand::literal(tree, literals::integer(0, Scalar::I32), span);
    Ok(Operand::new(
        tree,
        Form::Subscript,
        &[pointer.at, first.at],
        span,
    ))
}

/// The 1 that `++` adds.
pub(super) fn one(tree: &mut Tree, span: Span) -> Operand {
    Operand::literal(tree, literals::integer(1, Scalar::I32), span)
}

impl Language for C {
    fn choice_words(&self) -> [&'static str; 2] {
        ["?", ":"]
    }

    fn infix_of(&self, text: &str) -> Option<(Op, Level)> {
        for (operators, level) in LEVELS.iter().zip(1..) {
            if let Some(&op) = operators.iter().find(|op| op.spelling() == text) {
                return Some((op, level));
            }
        }
        None
    }

    fn prefix_level(&self, token: Token) -> Option<Level> {
        let is_prefix = match token.kind {
            Kind::Cast => !token.text.contains('*'),
            _ => matches!(
                token.text,
                "-" | "+" | "~" | "!" | "*" | "++" | "--" | "sizeof"
            ),
        };
        is_prefix.then_some(PREFIX)
    }

    fn refusal(&self, token: Token) -> Option<Diagnostic> {
        let (message, help) = match token.text {
            _ if token.kind == Kind::Cast => return types::of_cast(token).err(),
            "&" | "->" => (
                "pleat does not read this use of a pointer",
                "a pointer is an array here: write `p[i]` or `*p`",
            ),
            "struct" | "union" | "enum" | "typedef" | "switch" => {
                let message = format!("pleat does not read C's `{}`", token.text);
                return Some(Diagnostic::new(token.span(), message));
            }
            "if" | "while" | "for" | "do" | "goto" | "return" | "break" | "continue" => (
                "this starts a statement of a function",
                "write one as in `int f(int x) { … }`, and end each statement before it with `;`",
            ),
            "\"" => (
                "pleat does not read strings",
                "a character is written `'A'`",
            ),
            text if comments::is_directive(text) => {
                return Some(comments::no_preprocessor(token.span()));
            }
            _ => return None,
        };
        Some(Diagnostic::new(token.span(), message).help(help))
    }

    fn value(&self, tree: &mut Tree, operand: Operand) -> Result<Ref> {
        if matches!(operand.shape, Shape::Comparison { .. } | Shape::Logic) {
            return Ok(Operand::foreign(tree, Foreign::Promotion, &[operand.at], operand.span).at);
        }
        Ok(operand.at)
    }

    fn condition(&self, _: &mut Tree, operand: Operand) -> Result<Ref> {
        Ok(operand.at)
    }

    fn atom(&self, tree: &mut Tree, token: Token) -> Result<Option<Operand>> {
        let literal = match token.kind {
            Kind::Number => literals::number(token, tree)?,
            Kind::Character => literals::character(token)?,
            Kind::SizeOfType => literals::integer(types::size_of(token)?.into(), Scalar::U64),
            Kind::Name => {
                if let Some(constant) = literals::of_macro(token.text) {
                    let fallback = Annotation::Fallback(Fallback::Constant(constant));
                    let symbol = tree.intern(token.text);
                    tree.annotations.push((symbol, fallback, token.span()));
                }
                return Operand::name(tree, token).map(Some);
            }
            _ => return Ok(None),
        };
        Ok(Some(Operand::literal(tree, literal, token.span())))
    }

    fn prefix(&self, tree: &mut Tree, token: Token, operand: Operand) -> Result<Operand> {
        let span = token.span().to(operand.span);
        if token.kind == Kind::Cast {
            let form = Form::Conversion(types::of_cast(token)?.into());
            return Ok(Operand::new(tree, form, &[operand.at], span));
        }
        let foreign = match token.text {
            "!" => {
                return Ok(
                    Operand::new(tree, Form::LogicNot, &[operand.at], span).with(Shape::Logic)
                );
            }
            "-" => match operand.negated(tree, span) {
                Some(literal) => return Ok(literal),
                None => Foreign::Operator(Op::Neg),
            },
            "*" => return dereference(tree, operand, span),
            "++" | "--" => {
                let step = one(tree, token.span());
                return assignment(tree, operand, Some(step_of(token)), step);
            }
            "~" => Foreign::Operator(Op::Not),
            "+" => Foreign::Promotion,
            _ => Foreign::SizeOf,
        };
        let arg = self.value(tree, operand)?;
        Ok(Operand::foreign(tree, foreign, &[arg], span))
    }

    fn infix(&self, tree: &mut Tree, left: Operand, op: Op, right: Operand) -> Result<Operand> {
        let span = left.span.to(right.span);
        if matches!(op, Op::LogicAnd | Op::LogicOr) {
            let logic = Operand::new(tree, Form::Operator(op), &[left.at, right.at], span);
            return Ok(logic.with(Shape::Logic));
        }
        if left.is_bare_comparison() || right.is_bare_comparison() {
            tree.remark(if op.is_comparison() {
                "C's comparisons do not chain: one compares the 0 or 1 of the other"
            } else {
                "in C a comparison binds tighter than &, ^ and |"
            });
        }

        let args = [self.value(tree, left)?, self.value(tree, right)?];
        let applied = Operand::foreign(tree, Foreign::Operator(op), &args, span);
        if op.is_comparison() {
            return Ok(applied.with(Shape::Comparison { right: args[1] }));
        }
        Ok(applied)
    }

    fn choice(
        &self,
        tree: &mut Tree,
        [condition, then, otherwise]: [Operand; 3],
    ) -> Result<Operand> {
        let args = [
            condition.at,
            self.value(tree, then)?,
            self.value(tree, otherwise)?,
        ];
        let span = condition.span.to(otherwise.span);
        Ok(Operand::foreign(
            tree,
            Foreign::Operator(Op::Select),
            &args,
            span,
        ))
    }

    fn call(
        &self,
        tree: &mut Tree,
        callee: Token,
        args: &[Operand],
        span: Span,
    ) -> Result<Operand> {
        let values = self.values(tree, args)?;
        let callee = tree.intern(callee.text);
        Ok(Operand::foreign(tree, Foreign::Call(callee), &values, span))
    }

    fn tuple(&self, _: &mut Tree, _: &[Operand], span: Span) -> Result<Operand> {
        let error = Diagnostic::new(span, "pleat does not read the comma operator");
        Err(error.help("make each part a statement of its own"))
    }

    fn finish(&self, _: &mut Tree, _: usize) {}
}
