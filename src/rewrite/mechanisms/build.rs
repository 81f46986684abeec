//! Builds the small expressions that several mechanisms end in.

use crate::eval;
use crate::ir::{Id, Op, Scalar, Value};
use crate::rewrite::workspace::Workspace;

/// `id op constant`, with the bits of both read as `scalar`.
pub fn compare(work: &mut Workspace, op: Op, id: Id, scalar: Scalar, constant: i128) -> Id {
    let id = work.arena.reinterpret(id, scalar);
    with_constant(work, op, id, constant)
}

pub fn with_constant(work: &mut Workspace, op: Op, id: Id, constant: i128) -> Id {
    let constant = work.arena.int(work.arena.ty(id), constant);
    work.arena.apply(op, &[id, constant])
}

/// `id + amount`, written as a subtraction where that reads better.
pub fn offset(work: &mut Workspace, id: Id, amount: i128) -> Id {
    let scalar = work.arena.scalar(id).signed();
    match scalar.wrap(amount) {
        0 => id,
        amount if amount < 0 && amount != scalar.least() => {
            with_constant(work, Op::Sub, id, -amount)
        }
        amount => with_constant(work, Op::Add, id, amount),
    }
}

/// The comparison that holds just where `condition` does not, if it is one that has such an opposite.
pub fn opposite(work: &mut Workspace, condition: Id) -> Option<Id> {
    let (op, args) = (work.arena.op(condition), work.arena.operands(condition));
    let negated = op
        .negated()
        .filter(|_| matches!(op, Op::Eq | Op::Ne) || !work.arena.scalar(args[0]).is_float())?;
    Some(work.arena.apply(negated, &args))
}

pub fn not(work: &mut Workspace, id: Id) -> Id {
    let undone = work.arena.as_op(id, Op::Not).map(|[inner]| inner);
    undone
        .or_else(|| opposite(work, id))
        .unwrap_or_else(|| work.build(Op::Not, &[id]))
}

/// One of two constants, as `condition` says.
pub fn choose(work: &mut Workspace, condition: Id, if_true: Value, if_false: Value) -> Id {
    let (scalar, lanes) = (if_true.scalar, work.arena.ty(condition).lanes);
    if (if_true, if_false) == (Value::whole(scalar, 1), Value::zero(scalar)) && !scalar.is_complex()
    {
        return work.arena.cast(condition, scalar);
    }
    let arms = [if_true, if_false].map(|value| work.arena.constant(value, lanes));
    work.arena.apply(Op::Select, &[condition, arms[0], arms[1]])
}

/// `model`'s operation on `args`, folded, or reduced to an operand or a constant where an identity makes that plain.
pub fn reduced(work: &mut Workspace, model: Id, args: &[Id]) -> Id {
    let id = work.arena.with_args(model, args);
    if let Some((literal, _)) = eval::fold(&mut work.arena, id) {
        return literal;
    }
    let (arena, op, ty) = (&work.arena, work.arena.op(model), work.arena.ty(model));
    match *args {
        [condition, a, b] if op == Op::Select => {
            arena
                .value(condition)
                .map_or(if a == b { a } else { id }, |truth| {
                    if truth.is_true() { a } else { b }
                })
        }
        [a, b] if Op::And.domain().has(arena.scalar(a)) && !arena.scalar(a).is_weak() => {
            let (a, b) = if op.is_commutative() && arena.op(a) == Op::Const {
                (b, a)
            } else {
                (a, b)
            };
            let constant = arena.value(b).map(|value| {
                if value.bits == value.scalar.mask() {
                    -1
                } else {
                    value.int()
                }
            });
            match (crate::rule::View::of(op).op, constant) {
                (
                    Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::Shr | Op::Rotl | Op::Rotr,
                    Some(0),
                )
                | (Op::And, Some(-1))
                | (Op::Mul | Op::Div, Some(1)) => a,
                (Op::And | Op::Mul, Some(0)) | (Op::Or, Some(-1)) => b,
                (Op::Shl | Op::Shr | Op::Div | Op::Rem, _) if arena.int_value(a) == Some(0) => a,
                (Op::And | Op::Or | Op::Min | Op::Max, _) if a == b => a,
                (Op::Sub | Op::Xor | Op::Rem | Op::Ne | Op::Lt, _) if a == b => {
                    work.arena.int(ty, 0)
                }
                (Op::Eq | Op::Le, _) if a == b => work.arena.int(ty, 1),
                (Op::Xor, Some(-1)) => {
                    let flipped = work.arena.apply(Op::Not, &[a]);
                    as_one_term(work, flipped)
                }
                (Op::Add | Op::Sub | Op::Mul, _) => as_one_term(work, id),
                _ => id,
            }
        }
        _ => id,
    }
}

/// `id`, or the one term or its negation that it comes to as a sum.
fn as_one_term(work: &mut Workspace, id: Id) -> Id {
    if !work.arena.scalar(id).is_machine_int() {
        return id;
    }
    let sum = crate::algebra::linear::Linear::wrapping(&work.arena, id);
    match (&sum.terms[..], sum.constant) {
        (&[(term, 1)], 0) => term,
        (&[(term, -1)], 0) => work.arena.apply(Op::Neg, &[term]),
        _ => id,
    }
}
