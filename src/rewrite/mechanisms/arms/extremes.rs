//! Finds the `min` or `max` in a choice whose condition compares something other than its arms.
//!
//! In `p < n ? p : n - 1`, the first arm is at most the second where the condition holds, and at least the second where
//! it fails. So the choice always takes the lesser, if `n - 1` does not wrap.

use crate::ir::{Assumptions, Id, Op, Type};
use crate::rewrite::workspace::{Proposal, Site, Workspace};

pub fn as_extreme(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let [condition, if_true, if_false] = arena.as_op(site.node, Op::Select)?;
    let is_inequality = matches!(arena.op(condition), Op::Lt | Op::Le | Op::Gt | Op::Ge);
    if !is_inequality
        || arena.ty(condition) != Type::BOOL
        || !arena.scalar(site.node).is_machine_int()
    {
        return None;
    }

    for (op, [lesser, greater]) in [
        (Op::Min, [if_true, if_false]),
        (Op::Max, [if_false, if_true]),
    ] {
        let after = work.arena.apply(op, &[if_true, if_false]);
        if work
            .knowledge
            .are_seen_to_differ(&work.arena, site.node, after)
        {
            continue;
        }
        let where_true = is_ordered(work, condition, true, [lesser, greater]);
        let where_false =
            where_true.and_then(|_| is_ordered(work, condition, false, [greater, lesser]));
        if let (Some(where_true), Some(where_false)) = (where_true, where_false) {
            let proposal = work.if_smaller(site, after)?;
            let which = if op == Op::Min { "lesser" } else { "greater" };
            return Some(proposal.assuming(where_true | where_false).noting(work, |work| {
                let condition = work.text(condition);
                format!("Neither arm wraps, so whether or not {condition} holds, the {which} is chosen.")
            }));
        }
    }
    None
}

/// Whether `lesser <= greater` where the condition has this truth.
fn is_ordered(
    work: &mut Workspace,
    condition: Id,
    truth: bool,
    [lesser, greater]: [Id; 2],
) -> Option<Assumptions> {
    let arena = &work.arena;
    let knowledge = &mut work.knowledge;
    knowledge.enter_guarded();
    knowledge.assume(arena, condition, truth);
    let decision = knowledge.compare_linearly(arena, Op::Le, lesser, greater);
    knowledge.leave();
    let (holds, rests_on) = decision?;
    holds.then_some(rests_on)
}
