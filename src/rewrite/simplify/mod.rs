//! Runs the optimizer to its end, and keeps the steps that someone will look at.

mod outside;
mod requests;
mod run;

pub use outside::{Finder, OutsideStep};
pub use requests::{differentiate, expand, factor};
pub(super) use run::Run;

use super::engine::Engine;
use super::explain::steps::{Detail, Recorder, Steps};
use super::rules::{RuleId, RuleSet};
use super::saturation::{self, Search};
use crate::analysis::Knowledge;
use crate::diagnostic::{Cancel, Result};
use crate::eval::Hazard;
use crate::ir::{Arena, Assumptions, Id};
use rustc_hash::FxHashMap;

/// An expression to simplify, and what may be relied on.
#[derive(Clone, Debug)]
pub struct Problem {
    pub arena: Arena,
    pub root: Id,
    /// The user's facts, as conditions.
    pub givens: Vec<Id>,
    pub assumptions: Assumptions,
    pub cancel: Cancel,
}

#[derive(Clone, Debug)]
pub struct Trace {
    pub arena: Arena,
    pub input: Id,
    pub result: Id,
    /// The facts and the assumptions that the run was given.
    pub givens: Vec<Id>,
    pub assumptions: Assumptions,
    pub steps: Steps,
    /// How often each rule fired, in the omitted steps too.
    pub fired: FxHashMap<RuleId, usize>,
    /// The first operations whose folding met something that C leaves undefined.
    pub hazards: Vec<(Id, Hazard)>,
    /// Rules that undo each other, or that kept going until the budget ran out.
    pub looping: Vec<RuleId>,
    pub is_out_of_budget: bool,
    /// Whether rewriting stopped at the limit on nodes.
    pub is_out_of_room: bool,
    /// How saturation went, if it was asked for.
    pub search: Option<Search>,
}

impl Trace {
    /// The problem that was solved, in this trace's arena. Solving it again gives the same ids.
    pub fn problem(&self, cancel: &Cancel) -> Problem {
        Problem {
            arena: self.arena.clone(),
            root: self.input,
            givens: self.givens.clone(),
            assumptions: self.assumptions,
            cancel: cancel.clone(),
        }
    }

    /// The form that all later ones equal: the input, or a derivative once it is worked out.
    pub fn first_equal_form(&self) -> Id {
        let derived = self.steps.kept.iter().rfind(|step| step.differentiates());
        derived.map_or(self.input, |step| step.context)
    }

    /// This trace, and then one that starts from its result and has taken over its arena.
    fn followed_by(mut self, mut next: Trace) -> Trace {
        self.steps.kept.append(&mut next.steps.kept);
        self.steps.omitted += next.steps.omitted;
        for (rule, count) in self.fired {
            *next.fired.entry(rule).or_default() += count;
        }
        Trace {
            input: self.input,
            steps: self.steps,
            ..next
        }
    }
}

impl Problem {
    pub(super) fn engine(self) -> Engine {
        let mut knowledge = Knowledge::default();
        if !self.givens.is_empty() {
            knowledge.assume_all(&self.arena, &self.givens);
        }
        Engine::new(
            self.arena,
            self.root,
            knowledge,
            self.assumptions,
            self.cancel,
        )
    }

    /// The steps that rewriting may take.
    pub(super) fn budget(&self) -> usize {
        const STEPS_PER_NODE: usize = 40;
        // A product of recurrences grows before it shrinks.
        let least = if self.arena.loops().is_empty() {
            2_000
        } else {
            50_000
        };
        least + STEPS_PER_NODE * self.arena.size()
    }

    /// The same problem, with its nodes left out.
    fn without_arena(&self) -> Problem {
        Problem {
            arena: Arena::default(),
            root: self.root,
            givens: self.givens.clone(),
            assumptions: self.assumptions,
            cancel: self.cancel.clone(),
        }
    }
}

/// Simplifies `problem`, and keeps the steps that `detail` asks for.
pub fn simplify(problem: Problem, rules: &RuleSet, detail: Detail) -> Result<Trace> {
    let recorder = Recorder::new(detail, &problem.arena);
    simplify_with(problem, rules, recorder)
}

fn simplify_with(problem: Problem, rules: &RuleSet, empty_recorder: Recorder) -> Result<Trace> {
    let input = problem.root;
    let cancel = problem.cancel.clone();
    let budget = problem.budget();
    let mut again = problem.without_arena();

    let mut run = Run::new(problem, empty_recorder.clone(), budget);
    run.engine.stays_in_main_pass = rules.saturates;
    run.go_on(rules);
    cancel.check()?;

    let mut search = None;
    if rules.saturates {
        search = saturation::improve(&mut run, rules, input, &empty_recorder, &cancel);
    }

    let looping = run.engine.looping();
    let is_out_of_budget = run.is_out_of_budget;
    if !looping.is_empty() && search.is_none() && (is_out_of_budget || run.has_passed_cheapest()) {
        // A run repeats itself exactly, so stopping it earlier gives the best expression with its own trace.
        let steps = run.step_of_cheapest();
        again.arena = run.engine.work.arena;
        run = Run::new(again, empty_recorder, steps);
        run.go_on(rules);
    }
    cancel.check()?;

    Ok(Trace {
        looping,
        is_out_of_budget,
        search,
        ..run.into_trace()
    })
}
