//! Moves operations into and out of the arms of a choice, and uses what its condition says is equal.
//!
//! | Move | Before | After |
//! | --- | --- | --- |
//! | push in | `(c ? 1 : 2) + 3` | `c ? 4 : 5` |
//! | pull out | `c ? a * x : a * y` | `a * (c ? x : y)` |
//! | choose the operand | `(x & 4) != 0 ? a \| 4 : a` | `a \| (x & 4)` |
//! | drop a special case | `x == 0 ? y : x + y` | `x + y` |
//! | drop an inner choice | `(s < k ? s : b)` where `s` is `isnan(a) ? b : a` | `a < k ? a : b` |
//! | solve for each arm | `a * 3 == (c ? 6 : 9)` | `a == (c ? 2 : 3)` |
//! | find an extreme | `p < n ? p : n - 1`, for a positive `n` | `min(p, n - 1)` |
//! | split in two | `((x >> 31) \| 1) * x` | `abs(x)` |
//!
//! The first two undo each other, so each is made only where it saves an operation.

mod comparisons;
mod extremes;
mod splitting;

use super::common::build;
use super::{Mechanism, Stage, bit_moves};
use crate::ir::{Families, Id, Op, Type};
use crate::rewrite::workspace::{Proposal, Site, Workspace};

/// A shift by all but one bit chooses by the sign.
const CHOICES: Families = Families::LOGIC.or(Families::SHIFT);

pub static MECHANISM: Mechanism = Mechanism::new(
    "arms",
    "An operation can move into or out of both arms of a choice, and a special case that the general one covers can go.",
    &[
        Stage::AfterRules
            .on(Op::ALL, push_in)
            .needing(Families::LOGIC),
        Stage::AfterRules.on(&[Op::Select], pull_out),
        Stage::AfterRules.on(&[Op::Select], choose_operand),
        Stage::AfterRules.on(&[Op::Select], drop_special_case),
        Stage::AfterRules.on(&[Op::Select], drop_inner_choice),
        Stage::AfterRules
            .on(COMPARISONS, comparisons::solve_for_each_arm)
            .needing(Families::LOGIC),
        Stage::AfterRules.on(&[Op::Select], extremes::as_extreme),
        Stage::AfterRules
            .on(COMPARISONS, splitting::split_in_two)
            .needing(CHOICES),
        Stage::AfterRules
            .on(
                &[Op::Add, Op::Sub, Op::Mul, Op::And, Op::Or, Op::Xor],
                splitting::split_in_two,
            )
            .needing(CHOICES),
    ],
);

const COMPARISONS: &[Op] = &[Op::Eq, Op::Ne, Op::Lt, Op::Le, Op::Gt, Op::Ge];

fn is_movable(work: &Workspace, id: Id) -> bool {
    let op = work.arena.op(id);
    op.is_lanewise()
        && !matches!(op, Op::Recurrence | Op::Settle)
        && !work.arena.scalar(id).is_weak()
}

/// `f(c ? a : b, …)` as `c ? f(a, …) : f(b, …)`.
fn push_in(work: &mut Workspace, site: Site) -> Option<Proposal> {
    const DEEPEST: u32 = 3;
    let arena = &work.arena;
    let as_choice = |&arg: &Id| arena.as_op(arena.under_sign_casts(arg), Op::Select);
    let [condition, _, _] = arena.args(site.node).iter().find_map(as_choice)?;
    if !is_movable(work, site.node) || arena.is_sign_cast(site.node) {
        return None;
    }

    let mut arm = |truth: bool| {
        let known = Substitution {
            old: condition,
            new: work.arena.int(work.arena.ty(condition), truth.into()),
        };
        known.apply(work, site.node, DEEPEST)
    };
    let choice = [condition, arm(true), arm(false)];
    let after = work.arena.apply(Op::Select, &choice);
    Some(work.if_smaller(site, after)?.noting(work, |work| {
        let condition = work.text(condition);
        format!(
            "The operation is done in each arm, once with {condition} true and once with it false."
        )
    }))
}

/// `c ? f(a, x) : f(a, y)` as `f(a, c ? x : y)`.
fn pull_out(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let [condition, if_true, if_false] = arena.as_op(site.node, Op::Select)?;
    let op = arena.op(if_true);
    let is_same_operation =
        op == arena.op(if_false) && arena[if_true].detail == arena[if_false].detail;
    let is_mirrored = op.mirrored() == Some(arena.op(if_false));
    if !(is_same_operation || is_mirrored) || !is_movable(work, if_true) {
        return None;
    }

    let mut args = arena.operands(if_true);
    let mut others = arena.operands(if_false);
    if is_mirrored && (!is_same_operation || args[0] == others[1] || args[1] == others[0]) {
        others.swap(0, 1);
    }
    let mut differing = (0..args.len()).filter(|&position| args[position] != others[position]);
    let position = differing.next()?;
    if differing.next().is_some() || arena.ty(args[position]) != arena.ty(others[position]) {
        return None;
    }

    let choice = [condition, args[position], others[position]];
    args[position] = work.arena.apply(Op::Select, &choice);
    let after = work.arena.with_args(if_true, &args);
    let note = "Both arms do the same operation, so only its operand has to be chosen.";
    Some(work.if_smaller(site, after)?.saying(work, note))
}

/// `c ? f(a, k) : a` as `f(a, c ? k : 0)`, where that choice is just a bit moved into place.
fn choose_operand(work: &mut Workspace, site: Site) -> Option<Proposal> {
    choose_operand_of_arm(work, site, true).or_else(|| choose_operand_of_arm(work, site, false))
}

/// The same, where `f` is in the arm for this truth of the condition.
fn choose_operand_of_arm(work: &mut Workspace, site: Site, truth: bool) -> Option<Proposal> {
    use Op::*;
    let arena = &work.arena;
    let [condition, if_true, if_false] = arena.as_op(site.node, Select)?;
    let [changed, plain] = own_arm_first(truth, [if_true, if_false]);
    let changed = arena.under_sign_casts(changed);
    let &[operand, constant] = arena.args(changed) else {
        return None;
    };
    let identity = match arena.op(changed) {
        _ if !arena.scalar(changed).is_machine_int() => return None,
        Or | Xor | Add | Sub | Shl | Shr => 0,
        And => -1,
        _ => return None,
    };
    let changes_other_arm = arena.under_sign_casts(operand) == arena.under_sign_casts(plain);
    if !changes_other_arm || arena.op(constant) != Const {
        return None;
    }

    let identity = work.arena.int(arena.ty(constant), identity);
    let [if_true, if_false] = own_arm_first(truth, [constant, identity]);
    let choice = work.arena.apply(Select, &[condition, if_true, if_false]);
    let moved = bit_moves::rewired(work, choice)?.after;
    let applied = work.arena.with_args(changed, &[operand, moved]);
    let scalar = work.arena.scalar(site.node);
    let after = work.arena.reinterpret(applied, scalar);
    Some(work.if_smaller(site, after)?.noting(work, |work| {
        let moved = work.text(moved);
        let constant = work.text(constant);
        let identity = work.text(identity);
        format!("{moved} is {constant} when that arm is taken, and else {identity}, which changes nothing.")
    }))
}

/// The arm that a condition with this truth takes, and then the other.
pub fn own_arm_first(truth: bool, [if_true, if_false]: [Id; 2]) -> [Id; 2] {
    if truth {
        [if_true, if_false]
    } else {
        [if_false, if_true]
    }
}

/// `a == b ? x : y` as `y`, where `y` is `x` anyway when they are equal.
fn drop_special_case(work: &mut Workspace, site: Site) -> Option<Proposal> {
    const DEEPEST: u32 = 4;
    let arena = &work.arena;
    let [condition, if_true, if_false] = arena.as_op(site.node, Op::Select)?;
    let op = arena.op(condition);
    if !matches!(op, Op::Eq | Op::Ne) || arena.ty(condition) != Type::BOOL {
        return None;
    }
    let [special, general] = own_arm_first(op == Op::Eq, [if_true, if_false]);
    let a = arena.under_sign_casts(arena.arg(condition, 0));
    let b = arena.under_sign_casts(arena.arg(condition, 1));
    // Floats that compare equal may still differ, as 0.0 and -0.0 do.
    if !arena.scalar(a).is_machine_int() {
        return None;
    }

    for (old, new) in [(a, b), (b, a)] {
        if work.arena.op(old) == Op::Const {
            continue;
        }
        let equality = Substitution {
            old,
            new: work.arena.reinterpret(new, work.arena.scalar(old)),
        };
        let when_equal = equality.apply(work, special, DEEPEST);
        if equality.apply(work, general, DEEPEST) == when_equal {
            return Some(Proposal::new(general).noting(work, |work| {
                let old = work.text(old);
                let new = work.text(new);
                format!("When {old} is {new}, both arms give the same, so the test is not needed.")
            }));
        }

        let [if_true, if_false] = own_arm_first(op == Op::Eq, [when_equal, general]);
        let after = work
            .arena
            .apply(Op::Select, &[condition, if_true, if_false]);
        if let Some(proposal) = work.if_smaller(site, after) {
            return Some(proposal.noting(work, |work| {
                let [old, new, special, when_equal] =
                    [old, new, special, when_equal].map(|part| work.text(part));
                format!("When {old} is {new}, {special} is {when_equal}.")
            }));
        }
    }
    None
}

/// A choice without the choice that it tests and returns, where the outer one covers that case anyway.
fn drop_inner_choice(work: &mut Workspace, site: Site) -> Option<Proposal> {
    const DEEPEST: u32 = 5;
    let arena = &work.arena;
    let is_shared_choice = |&&arm: &&Id| arena.op(arm) == Op::Select && work.uses.count(arm) > 1;
    let &inner = arena.args(site.node)[1..].iter().find(is_shared_choice)?;
    let condition = arena.arg(inner, 0);
    if arena.ty(condition) != Type::BOOL {
        return None;
    }
    let cases = [true, false].map(|truth| {
        let known = Substitution {
            old: condition,
            new: work.arena.int(Type::BOOL, truth.into()),
        };
        known.apply(work, site.node, DEEPEST)
    });

    for truth in [true, false] {
        let [special, general] = own_arm_first(truth, cases);
        let Some([test, if_true, if_false]) = work.arena.as_op(general, Op::Select) else {
            continue;
        };
        work.knowledge.enter_guarded();
        work.knowledge.assume(&work.arena, condition, truth);
        let decision = work.knowledge.decide(&work.arena, test);
        work.knowledge.leave();
        let Some((outcome, rests_on)) = decision else {
            continue;
        };
        let [chosen, _] = own_arm_first(outcome, [if_true, if_false]);
        if chosen == special {
            let proposal = work.if_smaller(site, general)?.assuming(rests_on);
            return Some(proposal.noting(work, |work| {
                let [condition, test, special] = [condition, test, special].map(|part| work.text(part));
                format!("Where {condition} is {truth}, {test} is {outcome}, so both forms give {special}.")
            }));
        }
    }
    None
}

#[derive(Clone, Copy)]
struct Substitution {
    old: Id,
    new: Id,
}

impl Substitution {
    /// `id` with `new` for each `old` within `depth` levels, reduced on the way up.
    fn apply(self, work: &mut Workspace, id: Id, depth: u32) -> Id {
        if id == self.old {
            return self.new;
        }
        if depth == 0 || !is_movable(work, id) {
            return id;
        }
        let mut args = work.arena.operands(id);
        for arg in &mut args {
            *arg = self.apply(work, *arg, depth - 1);
        }
        if work.arena.args(id) == &args[..] {
            return id;
        }
        build::reduced(work, id, &args)
    }
}
