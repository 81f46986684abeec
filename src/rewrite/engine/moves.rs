//! The rewrites that are possible at one site, in the optimizer's order of preference.
//!
//! The order is: constant folding; the user's rules; folding by one deciding operand, as in `x * 0`; the built-in
//! rules; what the facts decide; and then the other mechanisms. So a step with a name that a student knows comes before
//! a general method that would give the same.

use crate::ir::Id;
use crate::rewrite::matching::{Candidate, Features, Matcher, Mode, Shape};
use crate::rewrite::mechanisms::Stage;
use crate::rewrite::mechanisms::regroup::bring_together;
use crate::rewrite::rules::{MAIN, RuleId, RuleSet};
use crate::rewrite::workspace::{Proposal, Site, Workspace};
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
}

/// The move that the optimizer prefers.
pub fn first(work: &mut Workspace, rules: &RuleSet, site: Site, pass: usize) -> Option<Move> {
    let mut search = Search {
        work,
        rules,
        site,
        pass,
        offer: &mut ControlFlow::Break,
    };
    search.everything().break_value()
}

/// A move that only uses what is known of the node's value, and so cannot undo any sharing.
pub fn by_facts(work: &mut Workspace, rules: &RuleSet, site: Site, pass: usize) -> Option<Move> {
    let mut search = Search {
        work,
        rules,
        site,
        pass,
        offer: &mut ControlFlow::Break,
    };
    search.mechanisms(Stage::Facts).break_value()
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
    let mut keep_if_new = |found: Move| {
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
        let _ = search.everything();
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
    offer: &'a mut dyn FnMut(Move) -> ControlFlow<Move>,
}

impl Search<'_> {
    fn everything(&mut self) -> ControlFlow<Move> {
        self.mechanisms(Stage::Constants)?;

        let shape = Shape::of(self.work, self.site.node, self.pass);
        let candidates = self.rules.candidates(shape);
        let user_rules = candidates.partition_point(|candidate| candidate.rule.is_users());
        self.rules(&candidates[..user_rules])?;
        self.mechanisms(Stage::DecidingOperand)?;
        self.rules(&candidates[user_rules..])?;
        self.mechanisms(Stage::Facts)?;

        if self.pass == MAIN {
            self.work.case_rules = Some(self.rules.plan().case_rules.clone());
            self.mechanisms(Stage::AfterRules)?;
            self.pairing()
        } else {
            self.work.costs = self.rules.costs;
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
        for &(rule, run) in self.rules.plan().attempts(stage, op, self.pass) {
            let Some(proposal) = run(self.work, self.site) else {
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

    fn offer(&mut self, rule: RuleId, proposal: Proposal) -> ControlFlow<Move> {
        (self.offer)(Move {
            rule,
            pass: self.pass,
            before: self.site.node,
            proposal,
        })
    }
}
