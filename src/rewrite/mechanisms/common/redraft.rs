//! The plan that the mechanisms of school algebra share: read a draft, rework it, and keep the result if it saves work.

use super::Shared;
use super::draft::Draft;
use super::polynomial::{Effort, Ring};
use crate::ir::{Assumptions, Id, Op};
use crate::rewrite::workspace::{Proposal, Site, Workspace};

/// A reworked draft, and what a note needs in order to show the working.
pub struct Redraft<C, Working> {
    pub draft: Draft<C>,
    pub working: Working,
}

/// What floats need in order to be treated as real numbers, if `id` is one and that is allowed.
pub fn real_laws(work: &Workspace, id: Id) -> Option<Assumptions> {
    if !work.arena.scalar(id).is_float() {
        return None;
    }
    work.ring_laws(id)
}

/// The form that saves most, of those that `rework` makes with shared parts left whole and with them opened.
pub fn best<C: Ring, Working>(
    work: &mut Workspace,
    site: Site,
    rework: impl Fn(&Draft<C>) -> Option<Redraft<C, Working>>,
) -> Option<(Proposal, Working)> {
    let is_sum = |id: Id| matches!(work.arena.op(id), Op::Add | Op::Sub);
    if is_sum(site.node) && site.user.is_some_and(is_sum) {
        return None;
    }

    let ty = work.arena.ty(site.node);
    let mut best = None;
    let mut best_gain = 0;
    // One operation cannot be reworked, and a reading that opens nothing more is not worth repeating.
    let mut operations_read = 1;
    for shared in Shared::BOTH {
        let draft = Draft::read(work, site.node, shared, Effort::Speculative);
        if draft.operations <= operations_read {
            continue;
        }
        operations_read = draft.operations;

        // A draft counts a repeated part each time, so one of equal size may still save.
        if let Some(redraft) = rework(&draft)
            && redraft.draft.operations <= draft.operations
            && let Some(after) = redraft.draft.build(&mut work.arena, ty)
        {
            let gain = work.gain(site, after);
            // In a tie the fuller reading wins, which takes Horner's scheme to its end.
            if gain > 0 && gain >= best_gain {
                best_gain = gain;
                best = Some((Proposal::new(after), redraft.working));
            }
        }
    }
    best
}
