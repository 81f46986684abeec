//! An e-node: an operation whose operands are classes of equal expressions, and not expressions.

use crate::ir::{Arena, Id, Op, Type, Value};
use smallvec::SmallVec;

/// egg's name for an e-node that was added, and for the class that it is in.
pub type Class = egg::Id;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ENode {
    pub op: Op,
    pub ty: Type,
    /// A constant's bits, or the node's detail.
    payload: u128,
    pub operands: SmallVec<[Class; 3]>,
}

impl ENode {
    /// The operation of `id`, on these classes.
    pub fn new(arena: &Arena, id: Id, operands: SmallVec<[Class; 3]>) -> ENode {
        let payload = match arena.value(id) {
            Some(value) => value.bits,
            None => arena[id].detail.into(),
        };
        ENode {
            op: arena.op(id),
            ty: arena.ty(id),
            payload,
            operands,
        }
    }

    /// This operation in the arena, on one expression of each operand's class.
    pub fn build(&self, arena: &mut Arena, operands: &[Id]) -> Id {
        if self.op == Op::Const {
            let value = Value {
                scalar: self.ty.scalar,
                bits: self.payload,
            };
            return arena.constant(value, self.ty.lanes);
        }
        arena.detailed(self.op, self.ty, self.payload as u32, operands)
    }
}

impl egg::Language for ENode {
    type Discriminant = Op;

    fn discriminant(&self) -> Op {
        self.op
    }

    fn matches(&self, other: &ENode) -> bool {
        self.op == other.op
            && self.ty == other.ty
            && self.payload == other.payload
            && self.operands.len() == other.operands.len()
    }

    fn children(&self) -> &[Class] {
        &self.operands
    }

    fn children_mut(&mut self) -> &mut [Class] {
        &mut self.operands
    }
}
