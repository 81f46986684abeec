//! Finds a part of a sum or of another chain that is computed already.
//!
//! Where `a + c` is in use, `a + b + c` is one operation and not two. Where `x * 5` is, `x * -5 + 9` is `9 - x * 5`, and
//! `(x + 2) * 5` is `x * 5 + 10`.

use super::reusing;
use crate::algebra::chain::{self, Summand};
use crate::ir::{Id, Op};
use crate::rewrite::mechanisms::common::build;
use crate::rewrite::mechanisms::common::signed_chain::SignedChain;
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use smallvec::smallvec;

/// The node for `op` on `operands`, if the expression has it.
fn in_use(work: &Workspace, op: Op, operands: [Id; 2]) -> Option<Id> {
    let node = work.arena.find(op, work.arena.ty(operands[0]), &operands)?;
    (work.uses.count(node) > 0).then_some(node)
}

pub fn reuse_pair(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let chain = SignedChain::at(work, site)?;
    for pair in chain.pairs() {
        let joint = chain.joint(pair);
        // An operand of a node elsewhere has that use too.
        if joint
            .operands
            .iter()
            .any(|&operand| work.uses.count(operand) < 2)
        {
            continue;
        }
        for joint in [joint, joint.reversed()] {
            let Some(twin) = in_use(work, joint.op, joint.operands) else {
                continue;
            };
            let after = chain.with_merged(&mut work.arena, pair, joint, twin)?;
            if let Some(proposal) = reusing(
                work,
                site,
                after,
                twin,
                "The operands can be grouped in any way",
            ) {
                return Some(proposal.assuming(chain.needs));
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
