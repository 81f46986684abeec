//! Drops an operand of a `min` or `max` in a comparison, where the answer never depends on it.
//!
//! `min(a, b) >= c` holds if both `a >= c` and `b >= c` do, so an operand that always passes can go. `max(a, b) >= c`
//! holds if either does, so an operand that never passes can go. In `min(x + 1, y) > x`, that leaves `y > x`.

use crate::algebra::linear::Linear;
use crate::analysis::needs_each;
use crate::ir::{Assumptions, Id, Op, Type};
use crate::rewrite::mechanisms::cancel_terms::balance;
use crate::rewrite::mechanisms::common::chains::Chain;
use crate::rewrite::mechanisms::common::sum::write_linear;
use crate::rewrite::mechanisms::common::{Best, Shared};
use crate::rewrite::workspace::{Proposal, Site, Workspace};

const MOST_OPERANDS: usize = 4;

/// A node with its factor in a sum.
type Term = (Id, i128);

/// A comparison, as the claim that `gap` is at least `least`.
struct Inequality {
    site: Site,
    /// The exact forms of the two sides.
    sides: [Linear; 2],
    gap: Linear,
    least: i128,
    rests_on: Assumptions,
}

pub fn prune(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let inequality = Inequality::at(work, site)?;
    for &term in &inequality.gap.terms {
        if let Some(needs_each) = needs_each(&work.arena, term)
            && let Some(proposal) = inequality.prune_term(work, term, needs_each)
        {
            return Some(proposal);
        }
    }
    None
}

impl Inequality {
    fn at(work: &mut Workspace, site: Site) -> Option<Inequality> {
        let arena = &work.arena;
        let op = arena.op(site.node);
        let [left, right] = arena.as_op(site.node, op)?;
        if !arena.scalar(left).is_machine_int() {
            return None;
        }
        let (left, left_is_exact) = work.knowledge.exact_form(arena, left);
        let (right, right_is_exact) = work.knowledge.exact_form(arena, right);

        let sign = if matches!(op, Op::Gt | Op::Ge) { 1 } else { -1 };
        let gap = left.times(sign)?.plus(-sign, &right)?;
        Some(Inequality {
            site,
            sides: [left, right],
            gap,
            least: matches!(op, Op::Lt | Op::Gt).into(),
            rests_on: left_is_exact | right_is_exact,
        })
    }

    /// The comparison without one operand of `term`, which is a `min` or a `max`.
    fn prune_term(&self, work: &mut Workspace, term: Term, needs_each: bool) -> Option<Proposal> {
        let (extreme, _) = term;
        let chain = Chain::at(work, Site::root(extreme), Shared::Opened)?;
        if chain.len() > MOST_OPERANDS {
            return None;
        }
        for (position, &operand) in chain.operands.iter().enumerate() {
            let Some(shown) = self.never_decides(work, term, operand, needs_each) else {
                continue;
            };
            let rest = chain.without(work, position)?;
            if let Some(proposal) = self.with_term(work, term, rest, self.rests_on | shown) {
                let how_often = if needs_each { "always" } else { "never" };
                return Some(proposal.noting(work, |work| {
                    let operand = work.text(operand);
                    let extreme = work.text(extreme);
                    format!(
                        "With {operand} in place of {extreme}, the comparison {how_often} holds, so the other operands decide."
                    )
                }));
            }
        }
        None
    }

    /// Whether, with `operand` for `term`, the comparison always holds (if it needs each operand) or else never does.
    fn never_decides(
        &self,
        work: &mut Workspace,
        term: Term,
        operand: Id,
        needs_each: bool,
    ) -> Option<Assumptions> {
        let arena = &work.arena;
        let knowledge = &mut work.knowledge;
        let (gap, is_exact) = knowledge.with_term(arena, &self.gap, term, operand)?;
        let shown = if needs_each {
            knowledge.shows_at_least(arena, &gap, self.least)?
        } else {
            knowledge.shows_at_least(arena, &gap.times(-1)?, 1 - self.least)?
        };
        Some(is_exact | shown)
    }

    /// The smallest comparison with `new` in the place of `term`, if one is smaller than the present one.
    fn with_term(
        &self,
        work: &mut Workspace,
        term: Term,
        new: Id,
        rests_on: Assumptions,
    ) -> Option<Proposal> {
        let (old, _) = term;
        let mut best = Best::at(self.site);
        if let Some((after, fitting)) = self.with_sides_kept(work, old, new) {
            best.offer(work, after, rests_on | fitting);
        }
        let (gap, is_exact) = work
            .knowledge
            .with_term(&work.arena, &self.gap, term, new)?;
        let op = if self.least == 1 { Op::Gt } else { Op::Ge };
        balance(work, &mut best, op, &gap, rests_on | is_exact);
        best.proposal()
    }

    /// The comparison with `new` for the term `old`. A side without that term stays as it is written.
    fn with_sides_kept(&self, work: &mut Workspace, old: Id, new: Id) -> Option<(Id, Assumptions)> {
        let mut nodes = work.arena.operands(self.site.node);
        let ty = work.arena.ty(nodes[0]);
        let mut rests_on = Assumptions::NONE;
        for (node, side) in nodes.iter_mut().zip(&self.sides) {
            let Some(&(_, factor)) = side.terms.iter().find(|&&(term, _)| term == old) else {
                continue;
            };
            let changed = side.without(old).plus(factor, &Linear::term(new))?;
            rests_on |= match work.knowledge.fits_in(&work.arena, &changed, ty.scalar) {
                Some(fitting) => fitting,
                None => fits_when_opened(work, side, (old, factor), new, ty)?,
            };
            *node = write_linear(work, &changed, ty)?;
        }
        Some((work.arena.with_args(self.site.node, &nodes), rests_on))
    }
}

/// Whether `side` stays within `ty` with `new` for `term`, seen from the terms inside `new`, which may cancel.
fn fits_when_opened(
    work: &mut Workspace,
    side: &Linear,
    term: Term,
    new: Id,
    ty: Type,
) -> Option<Assumptions> {
    let (opened, is_exact) = work.knowledge.with_term(&work.arena, side, term, new)?;
    let fitting = work.knowledge.fits_in(&work.arena, &opened, ty.scalar)?;
    Some(is_exact | fitting)
}
