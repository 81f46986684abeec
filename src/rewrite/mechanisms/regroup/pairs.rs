//! Lets a rule on two operands find them anywhere in a chain, and under a negation.
//!
//! Matching modulo associativity is too costly to do for every rule. So each two operands that look related are joined
//! on trial, and the chain is regrouped if a rewrite then saves something: `c - min(a, b) - max(a, b)` becomes
//! `c - (min(a, b) + max(a, b))`, for which there is a rule.

use crate::ir::{Arena, Id, Op};
use crate::rewrite::mechanisms::common::signed_chain::{Joint, SignedChain};
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use crate::rule::View;
use smallvec::SmallVec;

/// The chain with two related operands side by side, where `rewrite` makes something smaller of that pair.
pub fn bring_together(
    work: &mut Workspace,
    site: Site,
    mut rewrite: impl FnMut(&mut Workspace, Site) -> Option<Id>,
) -> Option<Proposal> {
    let chain = SignedChain::at(work, site)?;
    for pair in chain.pairs() {
        let joint = chain.joint(pair);
        if !are_related(&work.arena, joint) {
            continue;
        }
        let joined = work.arena.apply(joint.op, &joint.operands);
        // A pair that stands side by side has been tried.
        if work.uses.count(joined) > 0 {
            continue;
        }
        let regrouped = chain.with_merged(&mut work.arena, pair, joint, joined)?;

        // The pair is tried as it would stand, with the use counts that it would have.
        let saves = work.as_if(site, regrouped, |work| {
            let place = Site {
                user: if regrouped == joined {
                    site.user
                } else {
                    Some(regrouped)
                },
                ..Site::root(joined)
            };
            rewrite(work, place).is_some_and(|rewritten| work.gain(place, rewritten) > 0)
        });
        if saves && work.gain(site, regrouped) >= 0 {
            let proposal = Proposal::new(regrouped).assuming(chain.needs);
            return Some(proposal.noting(work, |work| {
                let [first, second] = joint.operands.map(|operand| work.text(operand));
                format!("This brings {first} and {second} together.")
            }));
        }
    }
    None
}

/// Whether a rule might join the two: they are made from a common part, or are the same function of two parts.
fn are_related(arena: &Arena, joint: Joint) -> bool {
    let [a, b] = joint
        .operands
        .map(|operand| arena.under_sign_casts(operand));
    let is_arithmetic = matches!(joint.op, Op::Add | Op::Sub | Op::Min | Op::Max);
    if View::of(arena.op(a)).op == View::of(arena.op(b)).op {
        // Sums are full of multiples and quotients by one constant, and other mechanisms see to those.
        let is_telling = |&part: &Id| !is_arithmetic || arena.op(part) != Op::Const;
        let mut common = arena
            .args(a)
            .iter()
            .filter(|part| arena.args(b).contains(part));
        if arena.args(a).len() == 1 || common.any(is_telling) {
            return true;
        }
    }
    let of_b = parts(arena, b);
    parts(arena, a).iter().any(|part| of_b.contains(part))
}

/// `id` and its operands, but for constants. It looks through what only changes a sign or scales.
fn parts(arena: &Arena, id: Id) -> SmallVec<[Id; 8]> {
    let mut parts = SmallVec::new();
    parts.push(id);
    for &operand in arena.args(id) {
        let operand = arena.under_sign_casts(operand);
        parts.push(operand);
        if matches!(arena.op(operand), Op::Neg | Op::Not) || arena.op(id) == Op::Mul {
            parts.extend_from_slice(arena.args(operand));
        }
    }
    parts.retain(|&mut part| arena.op(part) != Op::Const);
    parts
}
