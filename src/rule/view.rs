//! How patterns see operations, so that one rule covers the several ways to write a thing.

use crate::ir::{Arena, Id, Op, Scalar};
use serde::{Deserialize, Serialize};

/// An operation as patterns see it: `a > b` is `b < a`, and `&&` and `||` are `&` and `|`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View {
    pub op: Op,
    /// Whether the view has the two operands the other way round.
    pub is_mirrored: bool,
}

impl View {
    pub fn of(op: Op) -> View {
        let seen = match op {
            Op::Gt => Op::Lt,
            Op::Ge => Op::Le,
            Op::LogicAnd => Op::And,
            Op::LogicOr => Op::Or,
            _ => op,
        };
        View {
            op: seen,
            is_mirrored: matches!(op, Op::Gt | Op::Ge),
        }
    }

    /// How logic spells a bitwise operation on conditions: `&&`, `||`, and `!=` for `^`.
    pub fn as_logic(op: Op) -> Op {
        match op {
            Op::And => Op::LogicAnd,
            Op::Or => Op::LogicOr,
            Op::Xor => Op::Ne,
            _ => op,
        }
    }

    /// Where the operand that the view has at `position` stands in the node.
    pub fn position(self, position: usize) -> usize {
        if self.is_mirrored {
            1 - position
        } else {
            position
        }
    }
}

/// What the root of a pattern and a node must share to match: the operation as patterns see it,
/// and the type that it computes on, whatever its sign. Rules are filed in buckets by this key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Key {
    pub op: Op,
    pub scalar: Scalar,
}

impl Key {
    pub(super) fn new(op: Op, result: Scalar, first_operand: Option<Scalar>) -> Key {
        // The first operand of `?:` is its condition, and that of a read is what it reads from.
        let scalar = if op == Op::Select || op.is_opaque() {
            result
        } else {
            first_operand.unwrap_or(result)
        };
        Key {
            op: View::of(op).op,
            scalar: scalar.signed(),
        }
    }

    pub fn of(arena: &Arena, id: Id) -> Key {
        let first_operand = arena.args(id).first().map(|&arg| arena.scalar(arg));
        Key::new(arena.op(id), arena.scalar(id), first_operand)
    }

    /// The key of a pattern that is one variable.
    pub fn wildcard(scalar: Scalar) -> Key {
        Key::new(Op::Var, scalar, None)
    }
}
