//! Makes the tree's node for each operator that the builder applies.

use crate::diagnostic::Span;
use crate::ir::{Op, Scalar};
use crate::syntax::tree::TreeNode;
use crate::syntax::{Form, Literal, Number, Ref, Tree};
use smallvec::SmallVec;
use std::rc::Rc;

/// A part of an expression that has been read.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub at: Ref,
    /// With its brackets.
    pub span: Span,
    /// A literal that was just read, and that a minus or an imaginary part may still join.
    is_open_literal: bool,
    /// See [`TreeNode::is_verbatim`].
    pub is_verbatim: bool,
}

impl Operand {
    /// A use of the name that a `let` gave to `value`.
    pub fn bound_to(value: Ref, span: Span) -> Operand {
        Operand {
            at: value,
            span,
            is_open_literal: false,
            is_verbatim: false,
        }
    }

    /// The same, with text around it that makes no node: brackets, a `+` or a `let`.
    pub fn enclosed_by(self, span: Span) -> Operand {
        Operand {
            span,
            is_open_literal: false,
            ..self
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Prefix {
    Plus,
    Minus,
    Tilde,
    Bang,
    /// Python's `not`, which unlike `!` takes in a whole comparison.
    Not,
}

impl Prefix {
    /// Reads the text of the grammar's `prefix`.
    pub fn read(text: &str) -> Prefix {
        match text {
            "-" | "−" | "–" => Prefix::Minus,
            "+" => Prefix::Plus,
            "~" => Prefix::Tilde,
            "!" | "¬" => Prefix::Bang,
            "not" => Prefix::Not,
            _ => unreachable!("the grammar has no other prefix"),
        }
    }
}

/// The operation that the text of the grammar's `infix` stands for, unless it is punctuation.
#[inline]
pub(super) fn infix_operation(text: &str) -> Option<Op> {
    Some(match text {
        "+" => Op::Add,
        "-" | "−" | "–" => Op::Sub,
        "*" | "×" | "·" | "⋅" | "∗" => Op::Mul,
        "/" | "÷" => Op::Div,
        "%" => Op::Rem,
        "**" => Op::Pow,
        "&" => Op::And,
        "|" => Op::Or,
        "^" => Op::Xor,
        "<<" => Op::Shl,
        ">>" => Op::Shr,
        "==" => Op::Eq,
        "!=" | "≠" => Op::Ne,
        "<" => Op::Lt,
        "<=" | "≤" => Op::Le,
        ">" => Op::Gt,
        ">=" | "≥" => Op::Ge,
        "&&" | "and" | "∧" => Op::LogicAnd,
        "||" | "or" | "∨" => Op::LogicOr,
        _ => return None,
    })
}

#[inline]
pub(super) fn node(tree: &mut Tree, form: Form, operands: &[Operand], span: Span) -> Operand {
    let mut args = SmallVec::new();
    let mut is_verbatim = true;
    for operand in operands {
        args.push(operand.at);
        is_verbatim &= operand.is_verbatim;
    }
    let is_open_literal = matches!(form, Form::Literal(_));
    let at = tree.add(TreeNode {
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

/// `left op right`. The two parts of `1.0 + 2.0j` become one literal.
pub(super) fn binary(tree: &mut Tree, left: Operand, op: Op, right: Operand) -> Operand {
    let span = left.span.to(right.span);
    if matches!(op, Op::Add | Op::Sub)
        && let Some(real) = open_literal(tree, left)
        && let Some(imag) = open_literal(tree, right)
        && let Number::Imaginary(digits) = &imag.number
        && real.suffix.is_none()
        && real.number.weak_type() != Scalar::WeakComplex
    {
        let number = Number::Complex(Rc::new((real.number.clone(), op, digits.clone())));
        tree.pop();
        return replace_literal(
            tree,
            left,
            Literal {
                number,
                suffix: None,
            },
            span,
        );
    }
    node(tree, Form::Operator(op), &[left, right], span)
}

/// `operand` under a prefix that stands at `start` of `text`. One minus is part of a literal.
pub(super) fn unary(
    tree: &mut Tree,
    text: &str,
    prefix: Prefix,
    start: usize,
    operand: Operand,
) -> Operand {
    let span = Span::new(start, operand.span.end);
    let form = match prefix {
        Prefix::Plus => return operand.enclosed_by(span),
        Prefix::Tilde => Form::Operator(Op::Not),
        Prefix::Bang | Prefix::Not => Form::LogicNot,
        Prefix::Minus => {
            if let Some(literal) = open_literal(tree, operand)
                && !operand.span.of(text).starts_with(['-', '−', '–'])
                && let Some(negated) = literal.negated()
            {
                return replace_literal(tree, operand, negated, span);
            }
            Form::Operator(Op::Neg)
        }
    };
    node(tree, form, &[operand], span)
}

fn open_literal(tree: &Tree, operand: Operand) -> Option<&Literal> {
    if !operand.is_open_literal {
        return None;
    }
    match &tree[operand.at].form {
        Form::Literal(literal) => Some(literal),
        _ => None,
    }
}

fn replace_literal(tree: &mut Tree, operand: Operand, literal: Literal, span: Span) -> Operand {
    let node = tree.node_mut(operand.at);
    node.form = Form::Literal(literal);
    node.span = span;
    Operand { span, ..operand }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Notation;

    #[test]
    fn each_infix_of_the_operator_table_is_read() {
        for &op in Op::ALL {
            if let Notation::Infix(_) = op.notation() {
                assert_eq!(infix_operation(op.spelling()), Some(op));
            }
        }
    }
}
