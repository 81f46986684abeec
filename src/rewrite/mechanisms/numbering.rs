//! Value numbering. The arena already makes equal parts one node; this finds those that differ in order only.

use crate::ir::{Ids, Op};
use crate::rewrite::workspace::{Proposal, Site, Workspace};

pub fn reuse(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let op = arena.op(site.node).mirrored()?;
    let mut args = Ids::from_slice(arena.args(site.node));
    args.swap(0, 1);
    let twin = arena
        .find(op, arena.ty(site.node), &args)
        .filter(|&twin| work.uses.count(twin) > 0 && work.is_settled(twin))?;
    (work.gain(site, twin) > 0).then(|| {
        Proposal::new(twin).noting(work, |work| {
            format!("{} is computed already.", work.text(twin))
        })
    })
}

/// A choice whose opposite condition is computed already uses that, with its arms swapped.
pub fn reuse_opposite(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let [condition, if_true, if_false] = work.arena.as_op(site.node, Op::Select)?;
    let opposite = super::build::opposite(work, condition)
        .filter(|&opposite| work.uses.count(opposite) > 0)?;
    let after = work.arena.apply(Op::Select, &[opposite, if_false, if_true]);
    (work.gain(site, after) > 0).then(|| {
        Proposal::new(after).noting(work, |work| {
            format!("{} is computed already.", work.text(opposite))
        })
    })
}
