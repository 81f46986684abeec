//! Value numbering. The arena already makes equal parts one node; this finds those that differ in order only.

use crate::ir::Ids;
use crate::rewrite::workspace::{Proposal, Site, Workspace};

pub fn reuse(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let op = arena.op(site.node).mirrored()?;
    let mut args = Ids::from_slice(arena.args(site.node));
    args.swap(0, 1);
    let twin = arena
        .find(op, arena.ty(site.node), &args)
        .filter(|&twin| work.uses.count(twin) > 0 && work.is_settled(twin))?;
    (work.gain(site, twin) > 0)
        .then(|| Proposal::new(twin).noting(work, |work| format!("{} is computed already.", work.text(twin))))
}
