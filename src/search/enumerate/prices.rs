//! What a search minimizes: the user's cost table, and a heavy fine for each forbidden operation.

use crate::ir::{Arena, Id, Op, Scalar};
use crate::rewrite::Costs;

/// More than any expression that a search can reach would cost without one.
const FINE: u64 = 1 << 32;

#[derive(Clone, Debug)]
pub struct Prices {
    costs: Costs,
    /// The only operations that a result should have, if the user named some.
    allowed: Option<Vec<Op>>,
}

impl Prices {
    pub fn new(costs: Costs, allowed: Option<&[Op]>) -> Prices {
        let allowed = allowed.map(|ops| ops.iter().copied().map(family).collect());
        Prices { costs, allowed }
    }

    /// Whether the user named `op`.
    pub fn asks_for(&self, op: Op) -> bool {
        self.allowed.is_some() && self.allows(op)
    }

    pub fn is_limited(&self) -> bool {
        self.allowed.is_some()
    }

    pub fn allows(&self, op: Op) -> bool {
        let allowed = self.allowed.as_ref();
        allowed.is_none_or(|allowed| allowed.contains(&family(op)))
    }

    pub fn of_operation(&self, op: Op, result: Scalar) -> u64 {
        let fine = if self.allows(op) { 0 } else { FINE };
        self.costs.of_operation(op, result) + fine
    }

    pub fn of_node(&self, arena: &Arena, id: Id) -> u64 {
        if !arena.is_operation(id) {
            return 0;
        }
        self.of_operation(arena.op(id), arena.scalar(id))
    }

    /// The cost of an expression, in which a shared part counts once.
    pub fn of(&self, arena: &Arena, root: Id) -> u64 {
        let nodes = arena.walk(root);
        nodes.iter().map(|&id| self.of_node(arena, id)).sum()
    }
}

/// One operation for all those that differ only in how they are written.
fn family(op: Op) -> Op {
    match op {
        Op::Gt => Op::Lt,
        Op::Ge => Op::Le,
        Op::LogicAnd => Op::And,
        Op::LogicOr => Op::Or,
        op => op,
    }
}
