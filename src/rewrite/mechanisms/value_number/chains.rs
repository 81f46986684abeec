//! Finds a part of a sum or of another chain that is computed already.
//!
//! Where `a + c` is in use, `a + b + c` is one operation and not two. Where `x * 5` is, `x * -5 + 9` is `9 - x * 5`, and
//! `(x + 2) * 5` is `x * 5 + 10`.

use super::reusing;
use crate::algebra::chain::{self, Summand};
use crate::diagnostic::listed;
use crate::ir::{Assumptions, Id, Op};
use crate::rewrite::mechanisms::common::build;
use crate::rewrite::mechanisms::common::signed_chain::SignedChain;
use crate::rewrite::mechanisms::{constant_last, order_terms};
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use smallvec::smallvec;

/// The node for `op` on `operands`, if the expression has it.
fn in_use(work: &Workspace, op: Op, operands: [Id; 2]) -> Option<Id> {
    let node = work.arena.find(op, work.arena.ty(operands[0]), &operands)?;
    (work.uses.count(node) > 0).then_some(node)
}

/// Regroups a chain around the pairs that are computed already. It is one step, since each pair may lead to the next.
pub fn reuse_pairs(work: &mut Workspace, site: Site) -> Option<Proposal> {
    const MOST_PAIRS: usize = 4;
    let first = with_pair_reused(work, site)?;
    let mut after = first.after;
    let mut twins = vec![first.twin];
    while twins.len() < MOST_PAIRS {
        let later = Site {
            node: after,
            ..site
        };
        let Some(next) = work.as_if(site, after, |work| with_pair_reused(work, later)) else {
            break;
        };
        after = next.after;
        twins.retain(|twin| !work.arena.args(next.twin).contains(twin));
        twins.push(next.twin);
    }
    if matches!(work.arena.op(after), Op::Add | Op::Sub) {
        let later = Site {
            node: after,
            ..site
        };
        let sorted = work.as_if(site, after, |work| order_terms::sort_terms(work, later));
        after = sorted.map_or(after, |sorted| sorted.after);
    }

    let mut proposal = Proposal::new(after).assuming(first.needs);
    proposal.can_wait = true;
    Some(proposal.noting(work, |work| {
        let verb = if twins.len() == 1 { "is" } else { "are" };
        let twins = listed(twins.iter().map(|&twin| work.text(twin)), "and");
        format!("The operands can be grouped in any way, and {twins} {verb} computed already.")
    }))
}

/// A chain in which `twin` stands for two operands.
struct Reuse {
    after: Id,
    twin: Id,
    needs: Assumptions,
}

fn with_pair_reused(work: &mut Workspace, site: Site) -> Option<Reuse> {
    let chain = SignedChain::at(work, site)?;
    for pair in chain.pairs() {
        let joint = chain.joint(pair);
        // An operand of a node elsewhere has that use too.
        let has_one_use = |&operand: &Id| work.uses.count(operand) < 2;
        if joint.operands.iter().any(has_one_use) {
            continue;
        }
        for joint in [joint, joint.reversed()] {
            let Some(twin) = in_use(work, joint.op, joint.operands) else {
                continue;
            };
            // Its copy here would be swapped at once, and found again. It can be shared once it is swapped itself.
            if constant_last::swapped(&mut work.arena, twin).is_some() {
                work.has_put_off_site = true;
                continue;
            }
            let after = chain.with_merged(&mut work.arena, pair, joint, twin)?;
            if work.gain(site, after) > 0 {
                let needs = chain.needs;
                return Some(Reuse { after, twin, needs });
            }
        }
    }
    None
}

/// An integer sum of two terms, with the opposite of a multiple in it.
pub fn reuse_opposite_multiple(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let op = work.arena.op(site.node);
    let [left, right] = work.arena.as_op(site.node, op)?;
    let summands: chain::Summands = smallvec![
        Summand {
            term: left,
            is_subtracted: false
        },
        Summand {
            term: right,
            is_subtracted: op == Op::Sub
        },
    ];
    for (position, summand) in summands.iter().enumerate() {
        let Some(twin) = opposite_multiple(work, summand.term) else {
            continue;
        };
        let mut changed = summands.clone();
        changed[position] = Summand {
            term: twin,
            is_subtracted: !summand.is_subtracted,
        };
        let after = chain::join_summands(&mut work.arena, changed)?;
        if let Some(proposal) = reusing(
            work,
            site,
            after,
            twin,
            "A sign can move from a factor to its term",
        ) {
            return Some(proposal);
        }
    }
    None
}

fn opposite_multiple(work: &mut Workspace, id: Id) -> Option<Id> {
    let [term, factor] = work.arena.as_op(id, Op::Mul)?;
    if work.uses.count(term) < 2 || !work.arena.scalar(id).is_machine_int() {
        return None;
    }
    let opposite = -work.arena.int_value(factor)?;
    let opposite = work.arena.int(work.arena.ty(id), opposite);
    in_use(work, Op::Mul, [term, opposite])
}

/// `(x + k) * c` as `x * c + k * c`.
pub fn reuse_multiple(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let [sum, factor] = arena.as_op(site.node, Op::Mul)?;
    let ([term, constant], sign) = match arena.op(sum) {
        Op::Add => (arena.as_op(sum, Op::Add)?, 1),
        _ => (arena.as_op(sum, Op::Sub)?, -1),
    };
    let amount = (sign * arena.int_value(constant)?).wrapping_mul(arena.int_value(factor)?);
    let twin = in_use(work, Op::Mul, [term, factor])?;
    let after = build::offset(work, twin, amount);
    reusing(
        work,
        site,
        after,
        twin,
        "The distributive law multiplies the bracket out",
    )
}
