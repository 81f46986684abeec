//! The rewrites that are possible at one site, in the optimizer's order of preference.
//!
//! The order is: constant folding; the user's rules; folding by one deciding operand, as in `x * 0`; the built-in
//! rules; what the facts decide; and then the other mechanisms. So a step with a name that a student knows comes before
//! a general method that would give the same. Moves that only put operands in order come last.

use crate::ir::Id;
use crate::rewrite::matching::{Candidate, Features, Matcher, Mode, Shape};
use crate::rewrite::mechanisms::regroup::bring_together;
use crate::rewrite::mechanisms::{Stage, constant_last};
use crate::rewrite::rules::{MAIN, RuleId, RuleSet};
use crate::rewrite::workspace::{Proposal, Site, Waypoint, Workspace};
use std::ops::ControlFlow;
use std::sync::Arc;

/// A rewrite that could be made, with the rule or mechanism that proposes it.
#[derive(Clone, Debug)]
pub struct Move {
    pub rule: RuleId,
    /// The position of its pass in the plan.
    pub pass: usize,
    /// The node that it replaces.
    pub before: Id,
    pub proposal: Proposal,
    /// The move that has to follow at the same site, where this one is only a part of the way.
    pub sequel: Option<Box<Move>>,
}

impl Move {
    /// The same rewrite, as a move to each waypoint of its proposal and one to its end.
    pub fn in_steps(mut self) -> Move {
        let start = self.before;
        let mut waypoints = std::mem::take(&mut self.proposal.waypoints);
        while let Some(Waypoint { form, note }) = waypoints.pop() {
            let mut proposal = Proposal::new(form).assuming(self.proposal.assumes);
            proposal.note = note;
            self.before = form;
            self = Move {
                rule: self.rule,
                pass: self.pass,
                before: start,
                proposal,
                sequel: Some(Box::new(self)),
            };
        }
        self
    }
}

/// The move that the optimizer prefers, but for those that only tidy.
///
/// A built-in rule that saves nothing gives way to any later move that does, since it would be a detour on the way
/// there: `47 - (c ? 5 : 10)` needs no xor in order to become `c ? 42 : 37`.
pub fn first(work: &mut Workspace, rules: &RuleSet, site: Site, pass: usize) -> Option<Move> {
    let mut neutral = None;
    let mut take_if_direct = |work: &mut Workspace, found: Move| {
        let may_give_way = matches!(found.rule, RuleId::BuiltIn(_)) && pass == MAIN;
        let must_save = may_give_way || neutral.is_some();
        if !must_save || work.gain(site, found.proposal.after) > 0 {
            return ControlFlow::Break(found);
        }
        neutral.get_or_insert(found);
        ControlFlow::Continue(())
    };
    let mut search = Search {
        work,
        rules,
        site,
        pass,
        offer: &mut take_if_direct,
    };
    search.simplifying().break_value().or(neutral)
}

/// The first move of a mechanism of this stage, in the main pass.
pub fn of_stage(work: &mut Workspace, rules: &RuleSet, site: Site, stage: Stage) -> Option<Move> {
    let mut search = Search {
        work,
        rules,
        site,
        pass: MAIN,
        offer: &mut |_, found| ControlFlow::Break(found),
    };
    search.mechanisms(stage).break_value()
}

/// The moves of every pass that the default engine runs.
pub fn all(work: &mut Workspace, rules: &RuleSet, site: Site) -> Vec<Move> {
    of_passes(work, rules, site, 0..rules.plan().ordinary_passes())
}

/// The moves that saturation tries: those of the main pass, and of its own.
pub fn exploring(work: &mut Workspace, rules: &RuleSet, site: Site) -> Vec<Move> {
    let passes = [MAIN].into_iter().chain(rules.plan().exploring_pass());
    of_passes(work, rules, site, passes)
}

fn of_passes(
    work: &mut Workspace,
    rules: &RuleSet,
    site: Site,
    passes: impl Iterator<Item = usize>,
) -> Vec<Move> {
    let mut moves: Vec<Move> = Vec::new();
    let mut keep_if_new = |_: &mut Workspace, found: Move| {
        if !moves.iter().any(|listed| repeats(rules, &found, listed)) {
            moves.push(found);
        }
        ControlFlow::Continue(())
    };
    for pass in passes {
        let mut search = Search {
            work,
            rules,
            site,
            pass,
            offer: &mut keep_if_new,
        };
        let _ = search.simplifying();
        let _ = search.mechanisms(Stage::Tidying);
    }
    moves
}

/// Whether `found` adds nothing to `listed`. A general mechanism that gives a rule's result is no other choice.
fn repeats(rules: &RuleSet, found: &Move, listed: &Move) -> bool {
    let is_general = matches!(found.rule, RuleId::Mechanism(_)) && !rules.is_folding(found.rule);
    found.proposal.after == listed.proposal.after && (is_general || found.rule == listed.rule)
}

/// A search for moves at one site, in one pass.
struct Search<'a> {
    work: &'a mut Workspace,
    rules: &'a RuleSet,
    site: Site,
    pass: usize,
    /// Gets each move that is found, and ends the search by breaking.
    offer: &'a mut dyn FnMut(&mut Workspace, Move) -> ControlFlow<Move>,
}

impl Search<'_> {
    fn simplifying(&mut self) -> ControlFlow<Move> {
        self.work.adopt(self.rules);
        self.mechanisms(Stage::Constants)?;

        let shape = Shape::of(self.work, self.site.node, self.pass);
        let candidates = self.rules.candidates(shape);
        let user_rules = candidates.partition_point(|candidate| candidate.rule.is_users());
        self.rules(&candidates[..user_rules])?;
        self.mechanisms(Stage::DecidingOperand)?;
        self.mechanisms(Stage::BeforeRules)?;
        self.rules(&candidates[user_rules..])?;
        self.mechanisms(Stage::Facts)?;

        if self.pass == MAIN {
            self.mechanisms(Stage::AfterRules)?;
            self.pairing()
        } else {
            self.mechanisms(Stage::Late)
        }
    }

    fn rules(&mut self, candidates: &[Candidate]) -> ControlFlow<Move> {
        if candidates.is_empty() {
            return ControlFlow::Continue(());
        }
        let features = Features::of_node(&self.work.arena, self.site.node);
        // Rules often differ in their conditions only, and share a pattern that need not fail twice.
        let mut failed_pattern = None;
        for candidate in candidates {
            if !features.include(candidate.needs) {
                continue;
            }
            let pattern = &candidate.instance.pattern;
            if failed_pattern.is_some_and(|failed| Arc::ptr_eq(failed, pattern)) {
                continue;
            }
            let mut matcher = Matcher::new(self.work, self.rules, candidate, self.site, Mode::Fire);
            if let Some(proposal) = matcher.run() {
                self.offer(candidate.rule, proposal)?;
            } else if !matcher.has_shape && candidate.instance.is_lanewise {
                failed_pattern = Some(pattern);
            }
        }
        ControlFlow::Continue(())
    }

    fn mechanisms(&mut self, stage: Stage) -> ControlFlow<Move> {
        let node = self.site.node;
        let op = self.work.arena.op(node);
        let families = self.work.arena.families(node);
        for &(rule, attempt) in self.rules.plan().attempts(stage, op, self.pass) {
            if !families.overlaps(attempt.needs) {
                continue;
            }
            let Some(proposal) = (attempt.run)(self.work, self.site) else {
                continue;
            };
            if proposal.after == node {
                continue;
            }
            // No proof stands behind a mechanism, so its result is held against the samples.
            let work = &mut *self.work;
            let is_wrong = work
                .knowledge
                .are_seen_to_differ(&work.arena, node, proposal.after);
            debug_assert!(
                !is_wrong,
                "{} changes the value of {}",
                self.rules.name(rule),
                work.text(node)
            );
            if !is_wrong {
                self.offer(rule, proposal)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Regroups a chain so that two operands meet, for which there is a move that saves something.
    fn pairing(&mut self) -> ControlFlow<Move> {
        let rules = self.rules;
        let Some(regroup) = rules.plan().regrouping else {
            return ControlFlow::Continue(());
        };
        let rewrite_pair = |work: &mut Workspace, pair: Site| {
            let found = first(work, rules, pair, MAIN)?;
            Some(found.proposal.after)
        };
        match bring_together(self.work, self.site, rewrite_pair) {
            Some(proposal) => self.offer(regroup, proposal),
            None => ControlFlow::Continue(()),
        }
    }

    fn offer(&mut self, rule: RuleId, mut proposal: Proposal) -> ControlFlow<Move> {
        // A built-in rule's result is written as it will stay, which spares a step.
        if matches!(rule, RuleId::BuiltIn(_))
            && self.pass == MAIN
            && self.rules.plan().puts_constants_last
            && let Some(swapped) = constant_last::swapped(&mut self.work.arena, proposal.after)
            && swapped != self.site.node
        {
            proposal.after = swapped;
        }
        let found = Move {
            rule,
            pass: self.pass,
            before: self.site.node,
            proposal,
            sequel: None,
        };
        (self.offer)(self.work, found)
    }
}
