//! The rewrites that are possible at one site, in the optimizer's order of preference.

use super::features::Features;
use super::index::{Candidate, Shape};
use super::matcher::{Matcher, Mode};
use super::mechanisms::{Stage, bring_together};
use super::rules::{RuleId, RuleSet};
use super::workspace::{Proposal, Site, Workspace};
use std::ops::ControlFlow;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Move {
    pub rule: RuleId,
    /// The position of its pass in the plan.
    pub pass: usize,
    pub proposal: Proposal,
}

pub fn first(work: &mut Workspace, rules: &RuleSet, site: Site, pass: usize) -> Option<Move> {
    each(work, rules, site, pass, &mut ControlFlow::Break).break_value()
}

/// The moves of every pass that the default engine runs.
pub fn all(work: &mut Workspace, rules: &RuleSet, site: Site) -> Vec<Move> {
    of_passes(work, rules, site, 0..rules.plan().ordinary_passes())
}

/// The moves that saturation tries: those of the main pass, and of its own.
pub fn exploring(work: &mut Workspace, rules: &RuleSet, site: Site) -> Vec<Move> {
    of_passes(
        work,
        rules,
        site,
        [0].into_iter()
            .chain(rules.plan().ordinary_passes()..rules.plan().passes.len()),
    )
}

fn of_passes(
    work: &mut Workspace,
    rules: &RuleSet,
    site: Site,
    passes: impl Iterator<Item = usize>,
) -> Vec<Move> {
    let mut moves: Vec<Move> = Vec::new();
    for pass in passes {
        let _ = each(work, rules, site, pass, &mut |found| {
            // A mechanism that only finds again what is listed adds nothing.
            let is_general =
                matches!(found.rule, RuleId::Mechanism(_)) && !rules.is_folding(found.rule);
            if !moves.iter().any(|known| {
                (is_general || known.rule == found.rule)
                    && known.proposal.after == found.proposal.after
            }) {
                moves.push(found);
            }
            ControlFlow::Continue(())
        });
    }
    moves
}

/// A move that only uses what is known of the node's value, and so cannot undo any sharing.
pub fn by_facts(work: &mut Workspace, rules: &RuleSet, site: Site, pass: usize) -> Option<Move> {
    mechanisms(
        work,
        rules,
        site,
        pass,
        Stage::Facts,
        &mut ControlFlow::Break,
    )
    .break_value()
}

type Visit<'a> = &'a mut dyn FnMut(Move) -> ControlFlow<Move>;

fn each(
    work: &mut Workspace,
    rules: &RuleSet,
    site: Site,
    pass: usize,
    visit: Visit,
) -> ControlFlow<Move> {
    mechanisms(work, rules, site, pass, Stage::Constants, visit)?;
    let candidates = rules.candidates(Shape::of(
        &work.arena,
        site.node,
        pass,
        work.uses.has_sign_casts(),
    ));
    let (user, built_in) = candidates.split_at(
        candidates.partition_point(|candidate| matches!(candidate.rule, RuleId::User(_))),
    );
    matches(work, rules, site, pass, user, visit)?;
    mechanisms(work, rules, site, pass, Stage::DecidingOperand, visit)?;
    matches(work, rules, site, pass, built_in, visit)?;
    mechanisms(work, rules, site, pass, Stage::Facts, visit)?;
    if pass == 0 {
        work.case_rules = Some(rules.plan().case_rules.clone());
        mechanisms(work, rules, site, pass, Stage::AfterRules, visit)?;
        return pairing(work, rules, site).map_or(ControlFlow::Continue(()), visit);
    }
    work.costs = rules.costs;
    mechanisms(work, rules, site, pass, Stage::Late, visit)
}

/// Regroups a chain so that two operands meet, for which there is a move that saves something.
fn pairing(work: &mut Workspace, rules: &RuleSet, site: Site) -> Option<Move> {
    let rule = rules.plan().regrouping?;
    let proposal = bring_together(work, site, |work, pair| {
        first(work, rules, pair, 0).map(|found| found.proposal.after)
    })?;
    Some(Move {
        rule,
        pass: 0,
        proposal,
    })
}

fn matches(
    work: &mut Workspace,
    rules: &RuleSet,
    site: Site,
    pass: usize,
    candidates: &[Candidate],
    visit: Visit,
) -> ControlFlow<Move> {
    let mut unmatched = None;
    let features = if candidates.is_empty() {
        Features::default()
    } else {
        Features::of_node(&work.arena, site.node)
    };
    for candidate in candidates
        .iter()
        .filter(|candidate| features.include(candidate.needs))
    {
        let pattern = &candidate.instance.pattern;
        if unmatched.is_some_and(|unmatched| Arc::ptr_eq(unmatched, pattern)) {
            continue;
        }
        let mut matcher = Matcher::new(work, rules, candidate, site, Mode::Fire);
        match matcher.run() {
            Some(proposal) => visit(Move {
                rule: candidate.rule,
                pass,
                proposal,
            })?,
            None if !matcher.has_shape && candidate.instance.is_lanewise => {
                unmatched = Some(pattern)
            }
            None => {}
        }
    }
    ControlFlow::Continue(())
}

fn mechanisms(
    work: &mut Workspace,
    rules: &RuleSet,
    site: Site,
    pass: usize,
    stage: Stage,
    visit: Visit,
) -> ControlFlow<Move> {
    for &(rule, run) in rules.plan().attempts(stage, work.arena.op(site.node), pass) {
        if let Some(proposal) = run(work, site).filter(|proposal| proposal.after != site.node) {
            // No proof stands behind a mechanism, so its result is held against the samples. Tests fail where it differs.
            if work
                .knowledge
                .are_seen_to_differ(&work.arena, site.node, proposal.after)
            {
                debug_assert!(
                    false,
                    "{} changes the value of {}",
                    rules.name(rule),
                    work.text(site.node)
                );
                continue;
            }
            visit(Move {
                rule,
                pass,
                proposal,
            })?;
        }
    }
    ControlFlow::Continue(())
}
