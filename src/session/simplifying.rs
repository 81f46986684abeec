//! Hands a typed expression to the optimizer, and takes note of what comes back.

use super::answer::Simplified;
use super::input::Typed;
use super::last_result::LastResult;
use super::{Engine, Session};
use crate::diagnostic::{Result, Span};
use crate::ir::{Arena, Id, Op};
use crate::rewrite::{self, Problem, Trace};
use crate::search::{self, Effort, Prices};
use crate::typing::Findings;
use std::rc::Rc;

/// The most nodes of an expression that gets notes on what is held back. Each assumption costs a run of its own.
const LARGEST_WITH_NOTES: usize = 300;

impl Session {
    pub fn set_engine(&mut self, engine: Engine) {
        self.settings.engine = engine;
        self.rules.saturates = engine != Engine::Greedy;
    }

    /// The task of simplifying `root` under the session's assumptions.
    pub(super) fn problem(&self, arena: Arena, root: Id, givens: Vec<Id>) -> Problem {
        Problem {
            arena,
            root,
            givens,
            assumptions: self.settings.assumptions,
            cancel: self.cancel.clone(),
        }
    }

    /// The same for a typed expression, where nobody needs what typing found.
    pub(super) fn problem_of(&self, typed: Typed<Id>) -> Problem {
        self.problem(typed.arena, typed.roots, typed.givens)
    }

    /// Simplifies an expression with all that the settings ask for: a verdict on each step, and
    /// notes on what further assumptions would gain. Warnings point at `span`.
    pub(super) fn simplify(&mut self, typed: Typed<Id>, span: Span) -> Result<Simplified> {
        if self.settings.engine == Engine::Best {
            return self.superoptimize(typed, None, span);
        }
        self.rewrite(typed, span)
    }

    /// Searches for the cheapest form of an expression, with only the `allowed` operations if there are any.
    pub(super) fn superoptimize(
        &mut self,
        typed: Typed<Id>,
        allowed: Option<&[Op]>,
        span: Span,
    ) -> Result<Simplified> {
        let problem = self.problem(typed.arena, typed.roots, typed.givens);
        let prices = Prices::new(self.rules.costs, allowed);
        let detail = self.settings.optional_detail();
        let (trace, best) = {
            let crew = self.host.crew();
            let mut effort = Effort::new(self.settings.budget, &*crew, &self.cancel);
            search::best(problem, &self.rules, detail, &prices, &mut effort)?
        };

        let mut found = self.conclude(trace, typed.findings, span);
        if self.settings.verifies && !best.is_interrupted {
            found.verdicts = self.verify(&found.trace, span)?;
        }
        found.best = Some(best);
        Ok(found)
    }

    /// The same as [`Session::simplify`], by rewriting alone.
    pub(super) fn rewrite(&mut self, typed: Typed<Id>, span: Span) -> Result<Simplified> {
        let wants_notes = !self.settings.is_quiet && typed.arena.size() <= LARGEST_WITH_NOTES;
        let problem_for_notes = if wants_notes {
            Some(self.problem(typed.arena.clone(), typed.roots, typed.givens.clone()))
        } else {
            None
        };

        let mut found = self.simplify_plainly(typed, span)?;
        let trace = &found.trace;
        if self.settings.verifies {
            found.verdicts = self.verify(trace, span)?;
        }
        if let Some(problem) = problem_for_notes
            && trace.looping.is_empty()
        {
            let operations = trace.arena.count_operations(trace.result);
            found.held_back = rewrite::held_back(&problem, &self.rules, operations)?;
        }
        Ok(found)
    }

    /// Simplifies an expression, with no verdicts and no notes, and makes the result `_`.
    pub fn simplify_plainly(&mut self, typed: Typed<Id>, span: Span) -> Result<Simplified> {
        let findings = typed.findings;
        let problem = self.problem(typed.arena, typed.roots, typed.givens);
        let detail = self.settings.optional_detail();
        let trace = rewrite::simplify(problem, &self.rules, detail)?;
        Ok(self.conclude(trace, findings, span))
    }

    /// Takes note of a finished run, and makes its result `_`.
    pub(super) fn conclude(
        &mut self,
        trace: Trace,
        mut findings: Findings,
        span: Span,
    ) -> Simplified {
        self.tell_of_dialect(&mut findings);
        let trace = Rc::new(trace);
        self.take_note_of(&trace, span);
        self.warn_of_misspelt_variables(&findings.assumed, span);

        let last = LastResult::of_trace(trace.clone(), findings.assumed.clone());
        let result = last.text().clone();
        self.scope.last = Some(last);
        Simplified {
            trace,
            findings,
            held_back: Vec::new(),
            verdicts: Vec::new(),
            result,
            best: None,
        }
    }

    /// Counts what fired, for `:stats`, and warns of what the run met.
    pub(super) fn take_note_of(&mut self, trace: &Trace, span: Span) {
        for (&rule, &count) in &trace.fired {
            *self.fired.entry(rule).or_default() += count;
        }
        self.warn_of_hazards(&trace.arena, &trace.hazards, span);
        self.warn_if_cut_short(trace, span);
    }
}
