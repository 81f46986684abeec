//! Reassociation: writes a sum from left to right, with its terms in the canonical order.
//!
//! `b + (1 + a)` becomes `a + b + 1`. It saves nothing by itself, but two sums of the same terms are then one node.

use super::common::order;
use super::{Mechanism, Stage};
use crate::algebra::chain;
use crate::ir::{Id, Op};
use crate::rewrite::workspace::{Proposal, Site, Workspace};

pub static MECHANISM: Mechanism = Mechanism::new(
    "order-terms",
    "Terms go in one order, so that equal sums look alike.",
    &[Stage::Tidying.on(&[Op::Add, Op::Sub], sort_terms)],
);

pub(super) fn sort_terms(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let ty = arena.ty(site.node);
    let is_sum = |id: Id| matches!(arena.op(id), Op::Add | Op::Sub) && arena.ty(id) == ty;
    if site.user.is_some_and(is_sum) {
        return None;
    }
    let needs = work.ring_laws(site.node)?;
    // Reordering floats changes their rounding, which a mere matter of form does not justify.
    if !needs.is_empty() && !arena.varies_in_any_loop(site.node) {
        return None;
    }

    let is_link = |id: Id| is_sum(id) && (id == site.node || work.uses.count(id) <= 1);
    let summands = chain::summands(arena, site.node, is_link);
    let after = order::join(&mut work.arena, summands)?;
    if after == site.node || work.gain(site, after) < 0 {
        return None;
    }
    Some(Proposal::new(after).assuming(needs))
}
