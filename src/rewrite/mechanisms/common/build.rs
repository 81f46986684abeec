//! Builds the small expressions that several mechanisms end in.

use crate::algebra::linear::Linear;
use crate::eval;
use crate::ir::{Id, Op, Scalar, Value};
use crate::rewrite::workspace::Workspace;
use crate::rule::View;

/// `id op constant`.
pub fn with_constant(work: &mut Workspace, op: Op, id: Id, constant: i128) -> Id {
    let constant = work.arena.int(work.arena.ty(id), constant);
    work.arena.apply(op, &[id, constant])
}

/// `id op constant`, with the bits of both read as `scalar`.
pub fn compare(work: &mut Workspace, op: Op, id: Id, scalar: Scalar, constant: i128) -> Id {
    let id = work.arena.reinterpret(id, scalar);
    with_constant(work, op, id, constant)
}

/// `id << count` or `id >> count`, or `id` itself for a count of 0.
pub fn shifted(work: &mut Workspace, op: Op, id: Id, count: u32) -> Id {
    if count == 0 {
        return id;
    }
    with_constant(work, op, id, count.into())
}

/// `id + amount`, written as a subtraction where that reads better.
pub fn offset(work: &mut Workspace, id: Id, amount: i128) -> Id {
    let scalar = work.arena.scalar(id).signed();
    let amount = scalar.wrap(amount);
    if amount == 0 {
        id
    } else if amount < 0 && amount != scalar.least() {
        with_constant(work, Op::Sub, id, -amount)
    } else {
        with_constant(work, Op::Add, id, amount)
    }
}

/// The comparison that holds just where `condition` does not, if there is one.
pub fn opposite(work: &mut Workspace, condition: Id) -> Option<Id> {
    let op = work.arena.op(condition);
    let negated = op.negated()?;
    let sides = work.arena.operands(condition);
    // `a < b` and `a >= b` are both false for a NaN.
    let is_order = !matches!(op, Op::Eq | Op::Ne);
    if is_order && work.arena.scalar(sides[0]).is_float() {
        return None;
    }
    Some(work.arena.apply(negated, &sides))
}

/// `~id`, without the `~` where that is possible.
pub fn not(work: &mut Workspace, id: Id) -> Id {
    if let Some([inner]) = work.arena.as_op(id, Op::Not) {
        return inner;
    }
    opposite(work, id).unwrap_or_else(|| work.build(Op::Not, &[id]))
}

/// One of two constants, as `condition` says.
pub fn choose(work: &mut Workspace, condition: Id, if_true: Value, if_false: Value) -> Id {
    let scalar = if_true.scalar;
    let is_one_or_zero = if_true == Value::whole(scalar, 1) && if_false == Value::zero(scalar);
    if is_one_or_zero && !scalar.is_complex() {
        return work.arena.cast(condition, scalar);
    }
    let lanes = work.arena.ty(condition).lanes;
    let if_true = work.arena.constant(if_true, lanes);
    let if_false = work.arena.constant(if_false, lanes);
    work.arena
        .apply(Op::Select, &[condition, if_true, if_false])
}

/// The operation of `model` on `args`: folded, or reduced by an identity such as `a + 0` or `a & a`.
///
/// A mechanism that changes something deep down rebuilds with this, so that it sees all that the change saves.
pub fn reduced(work: &mut Workspace, model: Id, args: &[Id]) -> Id {
    let id = work.arena.with_args(model, args);
    if let Some((literal, _)) = eval::fold(&mut work.arena, id) {
        return literal;
    }
    match *args {
        [condition, if_true, if_false] if work.arena.op(model) == Op::Select => {
            match work.arena.value(condition) {
                Some(truth) if truth.is_true() => if_true,
                Some(_) => if_false,
                None if if_true == if_false => if_true,
                None => id,
            }
        }
        [a, b] if work.arena.scalar(a).is_machine_bits() => by_identity(work, id, [a, b]),
        _ => id,
    }
}

/// The integer or `bool` operation `id`, reduced by an identity if one applies.
fn by_identity(work: &mut Workspace, id: Id, [mut a, mut b]: [Id; 2]) -> Id {
    use Op::*;
    const ALL_ONES: i128 = -1;

    let arena = &work.arena;
    let op = arena.op(id);
    let ty = arena.ty(id);
    if op.is_commutative() && arena.op(a) == Const {
        std::mem::swap(&mut a, &mut b);
    }
    let constant = match arena.value(b) {
        Some(value) if value.bits == value.scalar.mask() => Some(ALL_ONES),
        Some(value) => Some(value.int()),
        None => None,
    };

    match (View::of(op).op, constant) {
        (Add | Sub | Or | Xor | Shl | Shr | Rotl | Rotr, Some(0)) => a,
        (And, Some(ALL_ONES)) | (Mul | Div, Some(1)) => a,
        (And | Mul, Some(0)) | (Or, Some(ALL_ONES)) => b,
        (Shl | Shr | Div | Rem, _) if arena.int_value(a) == Some(0) => a,
        (And | Or | Min | Max, _) if a == b => a,
        (Sub | Xor | Rem | Ne | Lt, _) if a == b => work.arena.int(ty, 0),
        (Eq | Le, _) if a == b => work.arena.int(ty, 1),
        (Xor, Some(ALL_ONES)) => {
            let flipped = work.arena.apply(Not, &[a]);
            as_one_term(work, flipped)
        }
        (Add | Sub | Mul, _) => as_one_term(work, id),
        _ => id,
    }
}

/// `id`, or the one term or its negation that it comes to as a sum.
fn as_one_term(work: &mut Workspace, id: Id) -> Id {
    if !work.arena.scalar(id).is_machine_int() {
        return id;
    }
    let sum = Linear::wrapping(&work.arena, id);
    match (&sum.terms[..], sum.constant) {
        (&[(term, 1)], 0) => term,
        (&[(term, -1)], 0) => work.arena.apply(Op::Neg, &[term]),
        _ => id,
    }
}
