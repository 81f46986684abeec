//! Value numbering: finds a value that is computed already, in another spelling.
//!
//! Hash-consing gives equal expressions one id, which is their value number. This adds what it cannot see: `b * a` is
//! the `a * b` that is in use, and `a >= b ? x : y` can use an `a < b` by swapping its arms.

use super::common::build;
use super::{Mechanism, Stage};
use crate::ir::{Id, Op};
use crate::rewrite::workspace::{Proposal, Site, Workspace};

pub static MECHANISM: Mechanism = Mechanism::new(
    "value-number",
    "The same operands in the other order give a value that is computed already.",
    &[
        Stage::Tidying.on(Op::ALL, reuse_mirrored),
        Stage::AfterRules.on(&[Op::Select], reuse_opposite),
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
    reusing(work, site, twin, twin)
}

fn reuse_opposite(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let [condition, if_true, if_false] = work.arena.as_op(site.node, Op::Select)?;
    let opposite = build::opposite(work, condition)?;
    if work.uses.count(opposite) == 0 {
        return None;
    }
    let after = work.arena.apply(Op::Select, &[opposite, if_false, if_true]);
    reusing(work, site, after, opposite)
}

fn reusing(work: &mut Workspace, site: Site, after: Id, reused: Id) -> Option<Proposal> {
    let proposal = work.if_smaller(site, after)?;
    Some(proposal.noting(work, |work| {
        format!("{} is computed already.", work.text(reused))
    }))
}
