//! Value numbering: finds a value that is computed already, in another spelling.
//!
//! Hash-consing gives equal expressions one id, which is their value number. This adds what it cannot see: `b * a` is
//! the `a * b` that is in use, and `a >= b ? x : y` can use an `a < b` by swapping its arms. `ceil(-x)` is the
//! negation of `floor(x)`. `chains` looks for the parts of sums.

mod chains;

use super::common::build;
use super::{Mechanism, Stage};
use crate::ir::Op::{self, *};
use crate::ir::{Assumptions, Id};
use crate::rewrite::workspace::{Proposal, Site, Workspace};

pub static MECHANISM: Mechanism = Mechanism::new(
    "value-number",
    "A value that is computed already, in another spelling, can be used again.",
    &[
        Stage::Tidying.on(Op::ALL, reuse_mirrored),
        Stage::AfterRules.on(&[Select], reuse_opposite),
        Stage::AfterRules.on(
            &[Floor, Ceil, Trunc, Round, Sin, Tan, Atan],
            reuse_reflection,
        ),
        Stage::AfterRules.on(
            &[Add, Sub, Mul, And, Or, Xor, Min, Max],
            chains::reuse_pairs,
        ),
        Stage::AfterRules.on(&[Add, Sub], chains::reuse_opposite_multiple),
        Stage::AfterRules.on(&[Mul], chains::reuse_multiple),
    ],
);

fn reuse_mirrored(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let mirrored = arena.op(site.node).mirrored()?;
    let mut args = arena.operands(site.node);
    args.swap(0, 1);
    let twin = arena.find(mirrored, arena.ty(site.node), &args)?;
    // A twin that the sweep has yet to reach may still change.
    if work.uses.count(twin) == 0 || !work.is_settled(twin) {
        return None;
    }
    let law = if mirrored == arena.op(site.node) {
        "The commutative law lets the operands swap"
    } else {
        "A comparison can be read from right to left"
    };
    reusing(work, site, twin, twin, law)
}

fn reuse_opposite(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let [condition, if_true, if_false] = work.arena.as_op(site.node, Select)?;
    let opposite = build::opposite(work, condition)?;
    if work.uses.count(opposite) == 0 {
        return None;
    }
    let after = work.arena.apply(Select, &[opposite, if_false, if_true]);
    reusing(
        work,
        site,
        after,
        opposite,
        "The opposite condition swaps the arms",
    )
}

/// `f(-x)` as `-g(x)`, where `g` is `f` reflected through the origin.
fn reuse_reflection(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let [operand] = arena.as_op(arena.arg(site.node, 0), Neg)?;
    let (reflected, needs) = match arena.op(site.node) {
        Floor => (Ceil, Assumptions::NONE),
        Ceil => (Floor, Assumptions::NONE),
        op @ (Trunc | Round) => (op, Assumptions::NONE),
        // The library's functions need not round both ways alike.
        op => (op, work.ring_laws(site.node)?),
    };
    let twin = arena.find(reflected, arena.ty(site.node), &[operand])?;
    let after = work.arena.apply(Neg, &[twin]);
    Some(
        reusing(
            work,
            site,
            after,
            twin,
            "The minus sign can move out of the function",
        )?
        .assuming(needs),
    )
}

fn reusing(work: &mut Workspace, site: Site, after: Id, reused: Id, law: &str) -> Option<Proposal> {
    let proposal = work.if_smaller(site, after)?;
    Some(proposal.noting(work, |work| {
        let reused = work.text(reused);
        format!("{law}, and {reused} is computed already.")
    }))
}
