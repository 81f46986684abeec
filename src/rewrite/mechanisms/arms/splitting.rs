//! Splits an operation into the two cases of a condition, where each case then simplifies.
//!
//! A choice has many spellings: `c ? 1 : 0` is `i32(c)`, and `x < 0 ? -1 : 0` is `x >> 31`. So `((x >> 31) | 1) * x` is
//! `x < 0 ? -1 * x : 1 * x`. That is larger, but a lookahead finds that it leads to `abs(x)`.

use super::{Substitution, is_movable};
use crate::ir::{Arena, Id, Op, Scalar, Type};
use crate::rewrite::mechanisms::common::{build, lookahead};
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use smallvec::SmallVec;

/// How far below the site a choice may be.
const DEEPEST: u32 = 3;

pub fn split_in_two(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let [left, right] = arena.as_op(site.node, arena.op(site.node))?;
    if !arena.scalar(left).is_machine_int() || arena.ty(left).is_vector() {
        return None;
    }
    for [own, other] in [[left, right], [right, left]] {
        if let Some(choice) = choice_under(&work.arena, own, DEEPEST - 1)
            && may_simplify(&work.arena, site.node, choice, [own, other])
            && let Some(proposal) = split_on(work, site, choice)
        {
            return Some(proposal);
        }
    }
    None
}

fn is_sign_shift(arena: &Arena, id: Id) -> bool {
    let top_bit = i128::from(arena.scalar(id).bits()) - 1;
    arena
        .as_op(id, Op::Shr)
        .is_some_and(|[_, count]| arena.int_value(count) == Some(top_bit))
}

/// The choice that `id` is, or is made from by conversions and bitwise operations.
fn choice_under(arena: &Arena, id: Id, depth: u32) -> Option<Id> {
    let id = arena.under_sign_casts(id);
    match (arena.op(id), arena.args(id)) {
        (Op::Select, _) => Some(id),
        (Op::Cast, &[operand]) if arena.scalar(operand) == Scalar::Bool => Some(id),
        (Op::Shr, _) if is_sign_shift(arena, id) => Some(id),
        (Op::Cast | Op::Not | Op::Neg, &[operand]) => {
            choice_under(arena, operand, depth.checked_sub(1)?)
        }
        (Op::And | Op::Or | Op::Xor, &[first, second]) => {
            let depth = depth.checked_sub(1)?;
            choice_under(arena, first, depth).or_else(|| choice_under(arena, second, depth))
        }
        _ => None,
    }
}

/// Whether knowing the choice may help: it has constant values, or a part in common with the `other` operand.
fn may_simplify(arena: &Arena, node: Id, choice: Id, [own, other]: [Id; 2]) -> bool {
    if arena.op(other) == Op::Const {
        if arena.op(choice) == Op::Select {
            return arena.op(node).is_comparison();
        }
        return choice != arena.under_sign_casts(own);
    }
    let is_constant = |&arm: &Id| arena.op(arm) == Op::Const;
    if arena.op(choice) != Op::Select || arena.args(choice).iter().any(is_constant) {
        return true;
    }
    let of_other = near_parts(arena, other);
    near_parts(arena, choice)
        .iter()
        .any(|part| of_other.contains(part))
}

/// `id` and two levels under it, but for constants.
fn near_parts(arena: &Arena, id: Id) -> SmallVec<[Id; 16]> {
    let id = arena.under_sign_casts(id);
    let mut parts = SmallVec::from_slice(&[id]);
    for &operand in arena.args(id) {
        let operand = arena.under_sign_casts(operand);
        parts.push(operand);
        parts.extend_from_slice(arena.args(operand));
    }
    parts.retain(|&mut part| arena.op(part) != Op::Const);
    parts
}

fn split_on(work: &mut Workspace, site: Site, choice: Id) -> Option<Proposal> {
    let mut condition = work.arena.arg(choice, 0);
    let ty = work.arena.ty(choice);
    // What stands for the condition, and its value where that holds.
    let (old, if_true) = if work.arena.op(choice) == Op::Shr {
        condition = build::compare(work, Op::Lt, condition, ty.scalar.signed(), 0);
        (choice, if ty.scalar.is_signed() { -1 } else { 1 })
    } else {
        (condition, 1)
    };
    if work.arena.ty(condition) != Type::BOOL || !is_movable(work, site.node) {
        return None;
    }

    let [first, mut second] = [(true, if_true), (false, 0)].map(|(truth, value)| {
        let new = work.arena.int(work.arena.ty(old), value);
        let case = Substitution { old, new }.apply(work, site.node, DEEPEST + 2);
        match known_constant(work, condition, truth) {
            Some(equality) => equality.apply(work, case, DEEPEST),
            None => case,
        }
    });
    if are_mirrored(&work.arena, first, second) {
        second = first;
    }
    let split = work.arena.apply(Op::Select, &[condition, first, second]);
    lookahead::paying_off(work, site, split, |work| {
        let condition = work.text(condition);
        format!("It is worked out once with {condition} true, and once with it false.")
    })
}

/// Whether the two are one operation with its operands swapped, as `a + b` and `b + a` are.
fn are_mirrored(arena: &Arena, first: Id, second: Id) -> bool {
    match (arena.op(first).mirrored(), arena.args(first)) {
        (Some(mirrored), &[a, b]) => arena.as_op(second, mirrored) == Some([b, a]),
        _ => false,
    }
}

/// The constant that an integer equals, where `condition` has this truth.
fn known_constant(work: &mut Workspace, condition: Id, truth: bool) -> Option<Substitution> {
    let [compared, constant] = work
        .arena
        .as_op(condition, if truth { Op::Eq } else { Op::Ne })?;
    let value = work.arena.int_value(constant)?;
    let old = work.arena.under_sign_casts(compared);
    if !work.arena.scalar(old).is_machine_int() {
        return None;
    }
    let new = work.arena.int(work.arena.ty(old), value);
    Some(Substitution { old, new })
}
