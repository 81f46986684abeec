//! Where an operand gets brackets.
//!
//! It gets those that the grammar needs, as in `(a + b) * c`. It also gets those without which
//! someone who knows only C would misread it, or would have to look the order up: to pleat
//! `x & 1 == 0` is `(x & 1) == 0`, and to C it is `x & (1 == 0)`.

use crate::ir::{Notation, Op, Precedence};

/// How tightly the text of an operation holds together.
pub(super) fn precedence(op: Op) -> Precedence {
    match (op, op.notation()) {
        (Op::Select, _) => Precedence::Choice,
        (Op::MixedCompare, _) => Precedence::Comparison,
        (_, Notation::Infix(precedence)) => precedence,
        (_, Notation::Prefix) => Precedence::Prefix,
        _ => Precedence::Atom,
    }
}

/// Whether an operand whose text has the precedence `inner` gets brackets, at `position` of `user`.
pub(super) fn are_written(user: Op, position: usize, inner: Precedence) -> bool {
    if inner == Precedence::Atom {
        return false;
    }
    // In `a ? b ? x : y : z` it is hard to see which `:` goes with which `?`.
    let is_inner_choice = user == Op::Select && position == 1 && inner == Precedence::Choice;
    // In C, `--x` is a decrement.
    let is_second_sign = user == Op::Neg && inner == Precedence::Prefix;
    is_inner_choice
        || is_second_sign
        || are_needed(user, position, inner)
        || are_helpful(precedence(user), inner)
}

/// Whether the text would read back as another expression without them.
fn are_needed(user: Op, position: usize, inner: Precedence) -> bool {
    let outer = precedence(user);
    match (outer, position) {
        (Precedence::Atom, 0) => user.is_opaque() || user == Op::Swizzle,
        (Precedence::Atom, _) => false,
        (Precedence::Choice, 0) => inner <= outer,
        (Precedence::Choice, _) => false,
        (Precedence::Power, 0) => true,
        (Precedence::Power | Precedence::Prefix, _) => inner < Precedence::Prefix,
        (Precedence::Comparison, _) => inner <= outer,
        // The other operators group from the left.
        (_, 0) => inner < outer,
        _ => inner <= outer,
    }
}

/// Whether an operand gets brackets for the reader's sake, though the grammar needs none.
pub(super) fn are_helpful(outer: Precedence, inner: Precedence) -> bool {
    use Precedence::*;
    let is_bitwise = |level| matches!(level, Or | Xor | And | Shift);
    match (outer, inner) {
        // In C no operator binds more tightly than a prefix, so `-x ** 2` looks like `(-x) ** 2`.
        (Prefix, Power) => true,
        (Atom | Prefix, _) | (_, Atom | Prefix) => false,
        (LogicOr, LogicAnd) => true,
        // The order of `a & b & c` does not matter. That of `(x >> 3) << 3` does.
        (Shift, Shift) => true,
        _ => outer != inner && (is_bitwise(outer) || is_bitwise(inner)),
    }
}
