//! School algebra on floats, which only `real-math` allows. Each mechanism drafts a form, and keeps it if it saves work.

mod draft;
mod fraction;
mod horner;
mod polynomial;
mod scaling;

use crate::ir::{Id, Op};
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use draft::Draft;
use fraction::Fraction;
use polynomial::Unknowns;

pub const OPERATIONS: &[Op] = &[Op::Add, Op::Sub, Op::Neg, Op::Mul, Op::Div];

pub fn move_constants(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let (proposal, ()) = best_redraft(work, site, |draft| Some((scaling::cheapest(draft), ())))?;
    Some(proposal)
}

pub fn multiply_out(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let scalar = work.arena.scalar(site.node);
    let (proposal, (unknowns, expanded)) = best_redraft(work, site, |draft| {
        let mut unknowns = Unknowns::new(scalar);
        let expanded = unknowns.expand(draft).filter(|_| unknowns.has_repeat)?;
        Some((
            scaling::cheapest(&horner::nest(&expanded, &unknowns)),
            (unknowns, expanded),
        ))
    })?;
    Some(proposal.noting(work, |work| {
        format!("Multiplied out, it is {}.", unknowns.text(work, &expanded))
    }))
}

pub fn join_fractions(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let scalar = work.arena.scalar(site.node);
    let (proposal, (unknowns, joined, has_cancelled)) = best_redraft(work, site, |draft| {
        let mut unknowns = Unknowns::new(scalar);
        let joined =
            Fraction::of(draft, &mut unknowns).filter(|joined| !joined.below.is_empty())?;
        let (lowest, has_cancelled) = joined
            .in_lowest_terms(&mut unknowns)
            .filter(|_| unknowns.has_repeat)?;
        Some((
            scaling::cheapest(&lowest),
            (unknowns, joined, has_cancelled),
        ))
    })?;
    let ending = if has_cancelled {
        ", and a factor of both sides cancels"
    } else {
        ""
    };
    Some(proposal.noting(work, |work| {
        format!(
            "As one fraction it is {}{ending}.",
            joined.text(work, &unknowns)
        )
    }))
}

/// The form that saves most, of those that `redraft` makes with shared parts left whole and with them opened.
fn best_redraft<Working>(
    work: &mut Workspace,
    site: Site,
    redraft: impl Fn(&Draft) -> Option<(Draft, Working)>,
) -> Option<(Proposal, Working)> {
    let needs = work
        .ring_laws(site.node)
        .filter(|needs| !needs.is_empty())?;
    let is_sum = |id: Id| matches!(work.arena.op(id), Op::Add | Op::Sub);
    if is_sum(site.node) && site.user.is_some_and(is_sum) {
        return None;
    }
    let [whole, opened] =
        [false, true].map(|opens_shared| Draft::read(work, site.node, opens_shared));
    let opened = (opened.operations > whole.operations).then_some(opened);
    let saving = [whole]
        .into_iter()
        .chain(opened)
        .filter(|draft| draft.operations > 1)
        .filter_map(|draft| {
            // A draft counts a repeated part each time, so one of equal size may still save.
            let (after, working) =
                redraft(&draft).filter(|(after, _)| after.operations <= draft.operations)?;
            let ty = work.arena.ty(site.node);
            let after = after.build(&mut work.arena, ty)?;
            Some((work.gain(site, after), after, working)).filter(|&(gain, ..)| gain > 0)
        });
    let (_, after, working) = saving.min_by_key(|&(gain, ..)| -gain)?;
    Some((Proposal::new(after).assuming(needs), working))
}
