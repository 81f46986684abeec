//! Tells a `^` that was likely meant as a power from one that is meant as xor.
//!
//! Both are valid on integers, so only the spelling can tell. A power has small decimal numbers, hugs its operands, or
//! stands in a sum without brackets, as in `x^2 + 1`. An xor has a mask in hex, declared integers, or spaces around it.

use super::Typer;
use crate::ir::Op;
use crate::syntax::{Form, Literal, Number, Ref};
use std::ops::RangeInclusive;

const USUAL_BASES: [i128; 2] = [2, 10];
const USUAL_EXPONENTS: RangeInclusive<i128> = 2..=9;

impl Typer<'_> {
    /// Whether the `^` at `at` looks like a power.
    pub(super) fn looks_like_power(&self, at: Ref) -> bool {
        let tree = self.tree;
        if self.setting.is_generic || !tree.annotations.is_empty() {
            return false;
        }
        // `^` binds loosely, so `3 * x ^ 2 + 1` has the operands `3 * x` and `2 + 1`.
        let base = self.operand_beside(at, Side::Left);
        let exponent = self.operand_beside(at, Side::Right);
        let is_in_sum = exponent != tree[at].args[1];
        let is_tight = self.has_no_spaces(at);

        match (self.plain_number(base), self.plain_number(exponent)) {
            (Some(base), Some(exponent)) => {
                base >= 2 && (is_tight || USUAL_BASES.contains(&base) || exponent == 2)
            }
            (Some(base), None) => {
                USUAL_BASES.contains(&base) && (is_tight || self.is_algebraic(exponent))
            }
            (None, Some(exponent)) if USUAL_EXPONENTS.contains(&exponent) => {
                is_tight || is_in_sum || self.is_algebraic(base)
            }
            (None, Some(exponent)) => exponent >= 2 && self.is_undeclared(base),
            (None, None) => false,
        }
    }

    /// What stands right beside the operator at `at`, inside any arithmetic that has no brackets.
    fn operand_beside(&self, at: Ref, side: Side) -> Ref {
        let tree = self.tree;
        let mut operand = tree[at].args[side as usize];
        let mut is_bare = self.is_unbracketed(at, side);
        while is_bare && self.is_arithmetic(operand) {
            is_bare = self.is_unbracketed(operand, side.other());
            operand = tree[operand].args[side.other() as usize];
        }
        operand
    }

    /// Whether the text of the binary operator at `at` ends, on this side, where that of its operand does.
    fn is_unbracketed(&self, at: Ref, side: Side) -> bool {
        let node = &self.tree[at];
        let operand = self.tree[node.args[side as usize]].span;
        match side {
            Side::Left => operand.start == node.span.start,
            Side::Right => operand.end == node.span.end,
        }
    }

    /// Whether nothing but brackets stands between the binary operator at `at` and its operands.
    fn has_no_spaces(&self, at: Ref) -> bool {
        let node = &self.tree[at];
        let left = self.tree[node.args[0]].span;
        let right = self.tree[node.args[1]].span;
        let brackets = left.start.abs_diff(node.span.start) + right.end.abs_diff(node.span.end);
        left.end + brackets + 1 == right.start
    }

    /// The value of a decimal integer with no suffix.
    fn plain_number(&self, at: Ref) -> Option<i128> {
        match self.tree[at].form {
            Form::Literal(Literal {
                number: Number::Int(value),
                suffix: None,
            }) => Some(value),
            _ => None,
        }
    }

    fn is_arithmetic(&self, at: Ref) -> bool {
        use Op::*;
        matches!(self.tree[at].form, Form::Operator(Add | Sub | Mul | Div))
    }

    fn is_undeclared(&self, at: Ref) -> bool {
        match self.tree[at].form {
            Form::Name(symbol) => !self.declarations.contains_key(self.tree.name(symbol)),
            _ => false,
        }
    }

    /// Whether `at` is an undeclared variable or arithmetic on one, as a student of algebra would write it.
    fn is_algebraic(&self, at: Ref) -> bool {
        let mut operands = self.tree[at].args.iter();
        self.is_undeclared(at)
            || (self.is_arithmetic(at) && operands.any(|&operand| self.is_undeclared(operand)))
    }
}

/// The position of an operand of a binary operator.
#[derive(Clone, Copy)]
enum Side {
    Left,
    Right,
}

impl Side {
    fn other(self) -> Side {
        match self {
            Side::Left => Side::Right,
            Side::Right => Side::Left,
        }
    }
}
