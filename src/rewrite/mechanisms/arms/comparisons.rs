//! Solves a comparison with a choice of two constants, once for each.
//!
//! `a * 3 == 6` is `a == 2`, and `a * 3 == 9` is `a == 3`. So `a * 3 == (c ? 6 : 9)` is `a == (c ? 2 : 3)`.

use crate::algebra::linear::decompose;
use crate::ir::{Id, Op, Type};
use crate::rewrite::mechanisms::common::{build, lookahead};
use crate::rewrite::workspace::{Proposal, Site, Workspace};

pub fn solve_for_each_arm(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let mut op = arena.op(site.node);
    let [mut sum, mut choice] = arena.as_op(site.node, op)?;
    if arena.op(sum) == Op::Select {
        std::mem::swap(&mut sum, &mut choice);
        op = op.mirrored()?;
    }
    let [condition, if_true, if_false] = arena.as_op(choice, Op::Select)?;
    let has_constants = arena.op(if_true) == Op::Const && arena.op(if_false) == Op::Const;
    if !has_constants || arena.op(sum) == Op::Const {
        return None;
    }
    decompose(arena, sum)?;

    let cases = [if_true, if_false].map(|constant| work.arena.apply(op, &[sum, constant]));
    let first = lookahead::simplified(work, site, cases[0])?;
    let second = lookahead::simplified(work, site, cases[1])?;
    let solved = [first.after, second.after];
    let after = one_comparison(work, condition, solved)
        .unwrap_or_else(|| either_test(work, condition, solved));
    let proposal = work
        .if_smaller(site, after)?
        .assuming(first.assumes | second.assumes);
    Some(proposal.noting(work, |work| {
        let [first, second] = cases.map(|case| work.text(case));
        let [first_solved, second_solved] = solved.map(|case| work.text(case));
        format!("Here {first} is {first_solved}, and {second} is {second_solved}.")
    }))
}

/// `c ? x < 3 : x < 5` as `x < (c ? 3 : 5)`.
fn one_comparison(work: &mut Workspace, condition: Id, [first, second]: [Id; 2]) -> Option<Id> {
    let arena = &work.arena;
    let op = arena.op(first);
    let [subject, first_bound] = arena.as_op(first, op)?;
    let [other_subject, second_bound] = arena.as_op(second, op)?;
    if !op.is_comparison() || subject != other_subject {
        return None;
    }
    let first_bound = arena.value(first_bound)?;
    let second_bound = arena.value(second_bound)?;
    let bound = build::choose(work, condition, first_bound, second_bound);
    Some(work.arena.apply(op, &[subject, bound]))
}

/// `c ? x : y` on conditions, as `&&` or `||` if that is what it is.
fn either_test(work: &mut Workspace, condition: Id, [first, second]: [Id; 2]) -> Id {
    let arena = &mut work.arena;
    match (arena.int_value(first), arena.int_value(second)) {
        (_, Some(0)) if arena.ty(first) == Type::BOOL => {
            arena.apply(Op::LogicAnd, &[condition, first])
        }
        (Some(1), _) if arena.ty(first) == Type::BOOL => {
            arena.apply(Op::LogicOr, &[condition, second])
        }
        _ => arena.apply(Op::Select, &[condition, first, second]),
    }
}
