//! The evaluator covers the operator table. These name the gaps in a new operation that the
//! compiler cannot.

use super::{apply, exact};
use crate::ir::{IntOp, Kinds, Op, Scalar, Signature, Value};

/// The type of `op` on operands of the type `operand`, unless it has a typing rule of its own.
fn result_type(op: Op, operand: Scalar) -> Option<Scalar> {
    match op.signature() {
        Signature::Same | Signature::Floating | Signature::Shift => Some(operand),
        Signature::FloatTest | Signature::Comparison | Signature::Logic => Some(Scalar::Bool),
        Signature::Part => Some(operand.part()),
        Signature::Own => None,
    }
}

#[test]
fn each_operation_is_core_or_derived_on_all_of_its_domain() {
    for &op in Op::ALL {
        for scalar in op.domain().scalars() {
            let Some(result) = result_type(op, scalar) else {
                continue;
            };
            let operands = vec![Value::whole(scalar, 1); op.arity().unwrap()];
            assert_eq!(apply(op, result, &operands).scalar, result, "{op:?}");
        }
    }
}

#[test]
fn an_integer_operation_needs_a_width_or_has_an_exact_result() {
    for &op in Op::ALL {
        let is_on_integers = op.domain().intersect(Kinds::INT) != Kinds::NONE;
        if IntOp::of(op).is_some() && is_on_integers && !op.is_comparison() {
            assert_eq!(exact(op, 6, 2).is_none(), op.needs_width(), "{op:?}");
        }
    }
}
