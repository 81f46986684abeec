//! The laws that move a `~` or a negation through integer and logical operations. `~x` is `-x - 1`.

use super::NEGATION_GOES_INSIDE;
use crate::eval;
use crate::ir::Op::{self, *};
use crate::ir::{Arena, Id};
use crate::rewrite::mechanisms::common::build;
use crate::rewrite::workspace::{Proposal, Site, Workspace};

const DEEPEST: u32 = 4;

pub fn absorb(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let op = arena.op(site.node);
    let args = arena.operands(site.node);
    if !arena.scalar(args[0]).is_machine_bits() {
        return None;
    }

    let after;
    let note;
    match op {
        Not => {
            note = law_of_flip(arena.op(args[0]));
            after =
                flipped(work, args[0], DEEPEST).or_else(|| with_flipped_operands(work, args[0]))?;
        }
        Neg => {
            after = negated(work, args[0], DEEPEST)?;
            note = NEGATION_GOES_INSIDE;
        }
        Select => {
            let is_weak = arena.scalar(args[1]).is_weak();
            if is_weak || arena.op(args[0]) == Not || !has_flipped_operand(arena, args[0]) {
                return None;
            }
            let opposite = flipped(work, args[0], DEEPEST)?;
            after = work.arena.apply(Select, &[opposite, args[2], args[1]]);
            note = "The opposite condition is simpler, so the arms swap.";
        }
        _ => {
            let has_flip = |&arg: &Id| {
                let bare = arena.under_sign_casts(arg);
                arena.op(bare) == Not || has_flipped_operand(arena, bare)
            };
            if !args.iter().any(has_flip) {
                return None;
            }
            let left = flipped(work, args[1], DEEPEST)?;
            let right = flipped(work, args[0], DEEPEST)?;
            after = work.arena.apply(op, &[left, right]);
            note = "Flipping all bits of both operands reverses their order and their difference.";
        }
    }
    Some(work.if_smaller(site, after)?.saying(work, note))
}

/// `a - b` as `a + -b`, where that minus sign cancels with one inside `b`.
pub fn add_the_negation(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let [left, right] = arena.as_op(site.node, Sub)?;
    let has_negation = arena.args(right).iter().any(|&arg| arena.op(arg) == Neg);
    if !has_negation || !arena.scalar(right).is_machine_int() {
        return None;
    }
    let negation = negated(work, right, DEEPEST)?;
    let after = work.arena.apply(Add, &[left, negation]);
    Some(
        work.if_smaller(site, after)?
            .saying(work, NEGATION_GOES_INSIDE),
    )
}

/// `~id`, if that costs no more than `id`: for a constant, a comparison, or some operations with a constant.
pub fn flipped_for_free(work: &mut Workspace, id: Id) -> Option<Id> {
    let flipped = flipped(work, id, 1)?;
    let operands = work.arena.operands(flipped);
    match (work.arena.op(flipped), &operands[..]) {
        (Sub, &[zero, operand]) if work.arena.int_value(zero) == Some(0) => {
            Some(work.arena.apply(Neg, &[operand]))
        }
        _ => Some(flipped),
    }
}

/// `~min(~a, b)` as `max(a, ~b)`, and likewise for a choice: two flips become one.
fn with_flipped_operands(work: &mut Workspace, id: Id) -> Option<Id> {
    let mut operands = work.arena.operands(id);
    let (op, values) = match work.arena.op(id) {
        _ if !has_flipped_operand(&work.arena, id) => return None,
        Select => (Select, &mut operands[1..]),
        op => (dual(op)?, &mut operands[..]),
    };
    for value in values {
        *value = build::not(work, *value);
    }
    Some(work.arena.apply(op, &operands))
}

/// The law by which a flip enters `op`.
fn law_of_flip(op: Op) -> &'static str {
    match op {
        And | Or | LogicAnd | LogicOr => {
            "De Morgan's law: an and becomes an or, or the other way round, and each operand becomes its opposite."
        }
        Min | Max => "Flipping all bits reverses the order, so min and max change places.",
        Add | Sub => "Flipping all bits is negating and subtracting 1, which the terms can absorb.",
        Select => "The opposite of a choice is the choice between the opposites.",
        _ => "The flip moves inward, until it cancels with another or merges with a constant.",
    }
}

fn has_flipped_operand(arena: &Arena, id: Id) -> bool {
    arena.args(id).iter().any(|&arg| arena.op(arg) == Not)
}

/// The operation that `op` becomes when its operands and its result are flipped.
fn dual(op: Op) -> Option<Op> {
    match op {
        And => Some(Or),
        Or => Some(And),
        LogicAnd => Some(LogicOr),
        LogicOr => Some(LogicAnd),
        Min => Some(Max),
        Max => Some(Min),
        _ => None,
    }
}

/// `~id`, in no more operations than `id` has.
fn flipped(work: &mut Workspace, id: Id, depth: u32) -> Option<Id> {
    let op = work.arena.op(id);
    let scalar = work.arena.scalar(id);
    let args = work.arena.operands(id);
    let flip = |work: &mut Workspace, part: Id| flipped(work, part, depth.checked_sub(1)?);

    let (op, operands) = match (op, &args[..]) {
        (Const, _) => return Some(work.build(Not, &[id])),
        (Not, &[a]) => return Some(a),
        (Neg, &[a]) => return Some(build::offset(work, a, -1)),
        _ if op.is_comparison() => return build::opposite(work, id),
        (Cast, &[a]) => {
            // The zeros that widen an unsigned value would not flip.
            let from = work.arena.scalar(a);
            let commutes = from.is_signed() || from.bits() >= scalar.bits();
            if !from.is_machine_int() || !scalar.is_int() || !commutes {
                return None;
            }
            let inner = flip(work, a)?;
            return Some(work.arena.cast(inner, scalar));
        }
        (Select, &[condition, a, b]) => {
            let operands = [condition, flip(work, a)?, flip(work, b)?];
            return Some(on_folded(work, Select, operands));
        }
        (Xor, &[a, b]) => match flip(work, b) {
            Some(not_b) => (Xor, [a, not_b]),
            None => (Xor, [flip(work, a)?, b]),
        },
        // `~(a + b)` is `~b - a`.
        (Add, &[a, b]) => match flip(work, b) {
            Some(not_b) => (Sub, [not_b, a]),
            None => (Sub, [flip(work, a)?, b]),
        },
        (Sub, &[a, b]) if work.arena.op(b) == Const => (Sub, [build::offset(work, b, -1), a]),
        (Sub, &[a, b]) => (Add, [flip(work, a)?, b]),
        (Shr, &[a, count]) if scalar.is_signed() => (Shr, [flip(work, a)?, count]),
        (_, &[a, b]) => (dual(op)?, [flip(work, a)?, flip(work, b)?]),
        _ => return None,
    };
    Some(on_folded(work, op, operands))
}

fn on_folded<const N: usize>(work: &mut Workspace, op: Op, operands: [Id; N]) -> Id {
    let operands = operands.map(|operand| eval::folded(&mut work.arena, operand));
    work.arena.apply(op, &operands)
}

/// `-id`, in no more operations than `id` has.
fn negated(work: &mut Workspace, id: Id, depth: u32) -> Option<Id> {
    let scalar = work.arena.scalar(id);
    let top_bit = i128::from(scalar.bits()) - 1;
    let args = work.arena.operands(id);
    let negate = |work: &mut Workspace, part: Id| negated(work, part, depth.checked_sub(1)?);

    let (op, operands) = match (work.arena.op(id), &args[..]) {
        (Const, _) => return Some(work.build(Neg, &[id])),
        (Neg, &[a]) => return Some(a),
        (Cast, &[a]) => {
            let from = work.arena.scalar(a);
            if !from.is_machine_int() || from.bits() < scalar.bits() {
                return None;
            }
            let inner = negate(work, a)?;
            return Some(work.arena.cast(inner, scalar));
        }
        // One kind of shift gives the sign as 0 or 1, and the other as 0 or -1.
        (Shr, &[a, count]) if work.arena.int_value(count) == Some(top_bit) => {
            let other_sign = work.arena.reinterpret(a, scalar.with_other_sign());
            let shifted = build::with_constant(work, Shr, other_sign, top_bit);
            return Some(work.arena.reinterpret(shifted, scalar));
        }
        (Select, &[condition, a, b]) => {
            let operands = [condition, negate(work, a)?, negate(work, b)?];
            return Some(work.arena.apply(Select, &operands));
        }
        (Not, &[a]) => return Some(build::offset(work, a, 1)),
        (Xor, _) if has_flipped_operand(&work.arena, id) => {
            let opposite = flipped(work, id, depth)?;
            return Some(build::offset(work, opposite, 1));
        }
        (Sub, &[a, b]) => (Sub, [b, a]),
        (Add, &[a, b]) => match negate(work, b) {
            Some(minus_b) => (Sub, [minus_b, a]),
            None => (Sub, [negate(work, a)?, b]),
        },
        (Mul, &[a, b]) => match negate(work, b) {
            Some(minus_b) => (Mul, [a, minus_b]),
            None => (Mul, [negate(work, a)?, b]),
        },
        (Shl, &[a, count]) => (Shl, [negate(work, a)?, count]),
        _ => return None,
    };
    Some(work.arena.apply(op, &operands))
}
