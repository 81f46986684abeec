//! Moves operations into and out of the arms of a choice, and uses what its condition says is equal.

use super::build;
use crate::ir::{Id, Ids, Op, Type};
use crate::rewrite::workspace::{Proposal, Site, Workspace};

fn is_movable(work: &Workspace, id: Id) -> bool {
    let op = work.arena.op(id);
    op.is_lanewise()
        && !matches!(op, Op::Recurrence | Op::Settle)
        && !work.arena.scalar(id).is_weak()
}

/// `f(c ? a : b, …)` as `c ? f(a, …) : f(b, …)`, where the arms then shrink.
pub fn push_in(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let chosen_by = |&id: &Id| {
        arena
            .as_op::<3>(arena.under_sign_casts(id), Op::Select)
            .map(|[condition, ..]| condition)
    };
    let condition = arena.args(site.node).iter().find_map(chosen_by)?;
    if !is_movable(work, site.node) || arena.is_sign_cast(site.node) {
        return None;
    }
    let arms = [1, 0].map(|truth| {
        let known = work.arena.int(work.arena.ty(condition), truth);
        substituted(work, site.node, (condition, known), 3)
    });
    let after = work.arena.apply(Op::Select, &[condition, arms[0], arms[1]]);
    let note = |work: &mut Workspace| {
        format!(
            "The cases where {} holds and fails are each simpler.",
            work.text(condition)
        )
    };
    (work.gain(site, after) > 0).then(|| Proposal::new(after).noting(work, note))
}

/// `c ? f(a, k) : a` as `f(a, c ? k : 0)`, where that choice is just a bit moved into place.
pub fn choose_operand(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let [condition, if_true, if_false] = work.arena.as_op(site.node, Op::Select)?;
    [(if_true, if_false), (if_false, if_true)]
        .into_iter()
        .find_map(|(changed, plain)| {
            let (arena, inner) = (&work.arena, work.arena.under_sign_casts(changed));
            let (op, &[operand, constant]) = (arena.op(inner), arena.args(inner)) else {
                return None;
            };
            let has_zero_identity =
                matches!(op, Op::Or | Op::Xor | Op::Add | Op::Sub | Op::Shl | Op::Shr)
                    && arena.scalar(inner).is_machine_int();
            (has_zero_identity
                && arena.under_sign_casts(operand) == arena.under_sign_casts(plain)
                && arena.op(constant) == Op::Const)
                .then_some(())?;
            let zero = work.arena.int(work.arena.ty(constant), 0);
            let choice = work.arena.apply(
                Op::Select,
                &if changed == if_true {
                    [condition, constant, zero]
                } else {
                    [condition, zero, constant]
                },
            );
            let (moved, ..) = super::bit_moves::rewired(work, choice)?;
            let applied = work.arena.with_args(inner, &[operand, moved]);
            let after = work
                .arena
                .reinterpret(applied, work.arena.scalar(site.node));
            let note = |work: &mut Workspace| {
                format!(
                    "{} is {} or 0, just as the condition says.",
                    work.text(moved),
                    work.text(constant)
                )
            };
            (work.gain(site, after) > 0).then(|| Proposal::new(after).noting(work, note))
        })
}

/// `c ? f(a, x) : f(a, y)` as `f(a, c ? x : y)`.
pub fn pull_out(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let (arena, [condition, if_true, if_false]) =
        (&work.arena, work.arena.as_op(site.node, Op::Select)?);
    let (own, other) = (arena[if_true], arena[if_false]);
    if (own.op, own.detail) != (other.op, other.detail) || !is_movable(work, if_true) {
        return None;
    }
    let (mut first, mut second) = (arena.operands(if_true), arena.operands(if_false));
    if own.op.is_commutative() && (first[0] == second[1] || first[1] == second[0]) {
        second.swap(0, 1);
    }
    let mut differing = (0..first.len()).filter(|&at| first[at] != second[at]);
    let at = differing
        .next()
        .filter(|&at| differing.next().is_none() && arena.ty(first[at]) == arena.ty(second[at]))?;
    first[at] = work
        .arena
        .apply(Op::Select, &[condition, first[at], second[at]]);
    let after = work.arena.with_args(if_true, &first);
    (work.gain(site, after) > 0).then(|| {
        Proposal::new(after).noting(work, |_| {
            "Both arms do the same operation, so only its operand has to be chosen.".to_owned()
        })
    })
}

/// `a == b ? x : y` as `y`, where `y` is `x` anyway when they are equal.
pub fn drop_special_case(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let [condition, if_true, if_false] = arena.as_op(site.node, Op::Select)?;
    let (special, general) = if arena.op(condition) == Op::Eq {
        (if_true, if_false)
    } else {
        (if_false, if_true)
    };
    let sides: [Id; 2] = arena
        .as_op(condition, Op::Eq)
        .or_else(|| arena.as_op(condition, Op::Ne))?;
    if !arena.scalar(sides[0]).is_machine_int() || arena.ty(condition) != Type::BOOL {
        return None;
    }
    let [a, b] = sides.map(|side| arena.under_sign_casts(side));
    let (old, new) = [(a, b), (b, a)].into_iter().find(|&(old, new)| {
        let new = work.arena.reinterpret(new, work.arena.scalar(old));
        work.arena.op(old) != Op::Const
            && substituted(work, general, (old, new), 4)
                == substituted(work, special, (old, new), 4)
    })?;
    Some(Proposal::new(general).noting(work, |work| {
        format!(
            "With {} for {}, both arms are the same, so the test is not needed.",
            work.text(new),
            work.text(old)
        )
    }))
}

fn substituted(work: &mut Workspace, id: Id, (old, new): (Id, Id), depth: u32) -> Id {
    if id == old || depth == 0 || !is_movable(work, id) {
        return if id == old { new } else { id };
    }
    let args: Ids = work
        .arena
        .operands(id)
        .into_iter()
        .map(|arg| substituted(work, arg, (old, new), depth - 1))
        .collect();
    if work.arena.args(id) == &args[..] {
        id
    } else {
        build::reduced(work, id, &args)
    }
}
