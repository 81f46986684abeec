//! Moves operations into and out of the arms of a choice, and uses what its condition says is equal.

use super::build;
use crate::ir::{Id, Ids, Op, Type};
use crate::rewrite::workspace::{Proposal, Site, Workspace};

fn is_movable(work: &Workspace, id: Id) -> bool {
    let op = work.arena.op(id);
    op.is_lanewise() && !matches!(op, Op::Recurrence | Op::Settle) && !work.arena.scalar(id).is_weak()
}

/// `f(c ? a : b, …)` as `c ? f(a, …) : f(b, …)`, where the arms then shrink.
pub fn push_in(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let args = arena.args(site.node);
    let condition = args.iter().find_map(|&arg| arena.as_op::<3>(arena.under_sign_casts(arg), Op::Select))?[0];
    if !is_movable(work, site.node) || arena.is_sign_cast(site.node) || arena.op(site.node) == Op::Select {
        return None;
    }
    let arms = [1, 2].map(|arm| {
        let chosen = work.arena.operands(site.node).into_iter().map(|arg| {
            match work.arena.as_op::<3>(work.arena.under_sign_casts(arg), Op::Select) {
                Some(choice) if choice[0] == condition => work.arena.reinterpret(choice[arm], work.arena.scalar(arg)),
                _ if arg == condition => work.arena.int(work.arena.ty(arg), (arm == 1).into()),
                _ => arg,
            }
        });
        let chosen: Ids = chosen.collect();
        build::reduced(work, site.node, &chosen)
    });
    let after = work.arena.apply(Op::Select, &[condition, arms[0], arms[1]]);
    (work.gain(site, after) > 0).then(|| {
        Proposal::new(after).noting(work, |_| "The operation can be done in each arm, where it is simpler.".to_owned())
    })
}

/// `c ? f(a, x) : f(a, y)` as `f(a, c ? x : y)`.
pub fn pull_out(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let (arena, [condition, if_true, if_false]) = (&work.arena, work.arena.as_op(site.node, Op::Select)?);
    let (own, other) = (arena[if_true], arena[if_false]);
    if (own.op, own.detail) != (other.op, other.detail) || !is_movable(work, if_true) {
        return None;
    }
    let (mut first, mut second) = (arena.operands(if_true), arena.operands(if_false));
    if own.op.is_commutative() && (first[0] == second[1] || first[1] == second[0]) {
        second.swap(0, 1);
    }
    let mut differing = (0..first.len()).filter(|&at| first[at] != second[at]);
    let at =
        differing.next().filter(|&at| differing.next().is_none() && arena.ty(first[at]) == arena.ty(second[at]))?;
    first[at] = work.arena.apply(Op::Select, &[condition, first[at], second[at]]);
    let after = work.arena.with_args(if_true, &first);
    (work.gain(site, after) > 0).then(|| {
        Proposal::new(after)
            .noting(work, |_| "Both arms do the same operation, so only its operand has to be chosen.".to_owned())
    })
}

/// `a == b ? x : y` as `y`, where `y` is `x` anyway when they are equal.
pub fn drop_special_case(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let [condition, if_true, if_false] = arena.as_op(site.node, Op::Select)?;
    let (special, general) = if arena.op(condition) == Op::Eq { (if_true, if_false) } else { (if_false, if_true) };
    let sides: [Id; 2] = arena.as_op(condition, Op::Eq).or_else(|| arena.as_op(condition, Op::Ne))?;
    if !arena.scalar(sides[0]).is_machine_int() || arena.ty(condition) != Type::BOOL {
        return None;
    }
    let [a, b] = sides.map(|side| arena.under_sign_casts(side));
    let (old, new) = [(a, b), (b, a)].into_iter().find(|&(old, new)| {
        let new = work.arena.reinterpret(new, work.arena.scalar(old));
        work.arena.op(old) != Op::Const
            && substituted(work, general, (old, new), 4) == substituted(work, special, (old, new), 4)
    })?;
    Some(Proposal::new(general).noting(work, |work| {
        format!("With {} for {}, both arms are the same, so the test is not needed.", work.text(new), work.text(old))
    }))
}

fn substituted(work: &mut Workspace, id: Id, (old, new): (Id, Id), depth: u32) -> Id {
    if id == old || depth == 0 || !is_movable(work, id) {
        return if id == old { new } else { id };
    }
    let args: Ids =
        work.arena.operands(id).into_iter().map(|arg| substituted(work, arg, (old, new), depth - 1)).collect();
    build::reduced(work, id, &args)
}
