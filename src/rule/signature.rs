//! A pattern's signature: the types at its root, and the operations just under the root.
//!
//! That of `(a << c) + 1` at `i32` is "an `i32` from a shift and a constant, in either order". The
//! index compares it with a node's shape, to pass over most rules without reading their patterns.
//!
//! Invariant: a signature asks no more of a node than its pattern does.

use super::{Instance, Part, Payload, View};
use crate::ir::{Op, Scalar};
use serde::{Deserialize, Serialize};

/// The operands of a root that a signature describes.
pub const OPERANDS_SEEN: usize = 3;

/// What a pattern asks of a node. A field is `None` where anything will do.
#[derive(Debug, Serialize, Deserialize)]
pub struct PatternSignature {
    /// The root's type, without its sign.
    pub result: Scalar,
    /// The type of the root's [first value operand](first_value_operand).
    pub computes_on: Option<Scalar>,
    operands: [Option<Op>; OPERANDS_SEEN],
    is_commutative: bool,
}

impl PatternSignature {
    pub fn of(instance: &Instance) -> PatternSignature {
        let root = instance.node(instance.left());
        let mut signature = PatternSignature {
            result: root.ty.scalar.signed(),
            computes_on: None,
            operands: [None; OPERANDS_SEEN],
            is_commutative: false,
        };
        if root.payload == Payload::Wildcard || instance.is_sign_cast(instance.left()) {
            return signature;
        }

        let view = View::of(root.op);
        for position in 0..root.args.len().min(OPERANDS_SEEN) {
            let operand = root.args[view.position(position)];
            signature.operands[position] = operation_wanted(instance, operand);
        }
        let typed = match root.args.get(first_value_operand(root.op)) {
            Some(&operand) => instance.node(operand),
            None => root,
        };
        signature.computes_on = Some(typed.ty.scalar);
        signature.is_commutative = view.op.is_commutative();
        signature
    }

    /// Whether the pattern may match a node whose operands have these operations.
    pub fn takes(&self, operands: [Op; OPERANDS_SEEN]) -> bool {
        let [first, second, third] = operands;
        self.takes_in_order(operands)
            || (self.is_commutative && self.takes_in_order([second, first, third]))
    }

    fn takes_in_order(&self, operands: [Op; OPERANDS_SEEN]) -> bool {
        let mut pairs = self.operands.iter().zip(operands);
        pairs.all(|(&wanted, found)| match wanted {
            None => true,
            // A vector of constants is seen as a constant.
            Some(Op::Vec) => matches!(found, Op::Vec | Op::Const),
            Some(op) => op == found,
        })
    }
}

/// The position of the first operand of `op` that is not the condition of a choice.
pub fn first_value_operand(op: Op) -> usize {
    if op == Op::Select { 1 } else { 0 }
}

fn operation_wanted(instance: &Instance, operand: Part) -> Option<Op> {
    let operand = instance.under_sign_casts(operand);
    let node = instance.node(operand);
    if node.payload != Payload::Wildcard {
        Some(View::of(node.op).op)
    } else if instance.must_be_constant(operand) {
        Some(Op::Const)
    } else {
        None
    }
}
