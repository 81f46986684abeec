//! Which literals state their type, so that the text reads back with the types that it had.
//!
//! This is the typer's rule for weak literals, run backwards. With `x: u8`, the `1` of `x + 1` gets
//! its type from `x`. In `1u8 + 2` nothing else has a type, so one literal anchors the operation.

use super::survey::Survey;
use crate::eval::{Environment, Evaluation};
use crate::ir::{Arena, Id, Op, Scalar, Signature};
use std::ops::Range;

/// What a node's text has to do about its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Typing {
    /// A typed operand beside it gives the type.
    Beside,
    /// It may be weak, but has to be of the right kind.
    Weak,
    /// It has to state the type.
    Anchored,
}

/// What gives the operands of an operation their common type.
#[derive(Clone, Copy)]
pub(super) enum Anchor {
    TypedOperand,
    /// The whole operation stays weak.
    Outside,
    /// The operand at this position states the type.
    Suffix(usize),
}

impl Typing {
    /// For a node that nothing gives a type to: weak only where the default type is the right one.
    pub fn alone(arena: &Arena, id: Id) -> Typing {
        let scalar = arena.scalar(id);
        let is_default = match (scalar, arena.int_value(id)) {
            _ if arena.op(id) == Op::Settle => settles_alone_as(arena, arena.arg(id, 0), scalar),
            (Scalar::I64, Some(value)) => !Scalar::I32.holds(value),
            (Scalar::U64, Some(value)) => !Scalar::I64.holds(value),
            _ => matches!(scalar, Scalar::I32 | Scalar::F64 | Scalar::Complex128),
        };
        if is_default {
            Typing::Weak
        } else {
            Typing::Anchored
        }
    }
}

impl Anchor {
    /// For the operation `id`, whose own text has to do as `typing` says.
    pub fn of(survey: &Survey, id: Id, typing: Typing) -> Anchor {
        let arena = survey.arena;
        let positions = promoted(arena, id);
        let operands = &arena.args(id)[positions.clone()];
        if operands.iter().any(|&operand| !survey.can_be_weak(operand)) {
            return Anchor::TypedOperand;
        }
        if typing != Typing::Anchored && survey.can_be_weak(id) {
            return Anchor::Outside;
        }
        let has_default_type = |&operand: &Id| Typing::alone(arena, operand) == Typing::Weak;
        if arena.op(id) == Op::Recurrence && operands.iter().all(has_default_type) {
            return Anchor::Outside;
        }
        let literal = operands
            .iter()
            .position(|&operand| arena.op(operand) == Op::Const);
        Anchor::Suffix(positions.start + literal.unwrap_or(0))
    }

    /// What the text of the operand of `user` at `position` has to do.
    pub fn typing(self, arena: &Arena, user: Id, position: usize) -> Typing {
        if promoted(arena, user).contains(&position) {
            return match self {
                Anchor::Outside => Typing::Weak,
                Anchor::Suffix(suffixed) if suffixed == position => Typing::Anchored,
                Anchor::Suffix(_) | Anchor::TypedOperand => Typing::Beside,
            };
        }
        let operand = arena.arg(user, position);
        let has_users_type = arena.scalar(operand) == arena.scalar(user);
        match arena.op(user) {
            Op::Index => Typing::alone(arena, operand),
            Op::Call => Typing::Beside,
            op if op.signature() == Signature::Shift && has_users_type => Typing::Beside,
            _ => Typing::Anchored,
        }
    }
}

/// The positions of the operands that are promoted to one type.
#[inline]
fn promoted(arena: &Arena, id: Id) -> Range<usize> {
    match arena.op(id) {
        Op::Select => 1..3,
        op if op.signature() == Signature::Shift => 0..1,
        op if op.is_opaque() || op == Op::MixedCompare => 0..0,
        _ => 0..arena.args(id).len(),
    }
}

/// Whether the weak constant `id` is sure to get the type `scalar` where it meets none.
fn settles_alone_as(arena: &Arena, id: Id, scalar: Scalar) -> bool {
    match (arena.scalar(id), scalar) {
        (Scalar::WeakFloat, Scalar::F64) => true,
        (Scalar::WeakInt, Scalar::I32) => {
            let Ok(values) = Evaluation::run(arena, &arena.walk(id), &Environment::default())
            else {
                return false;
            };
            values.value(id).iter().all(|lane| scalar.holds(lane.int()))
        }
        _ => false,
    }
}
