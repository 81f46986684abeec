//! Runs the optimizer to its end, and keeps the steps that someone will look at.

use super::engine::Engine;
use super::rules::{RuleId, RuleSet};
use super::step::{Detail, Recorder, Steps};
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
    pub steps: Steps,
    pub fired: FxHashMap<RuleId, usize>,
    /// What the steps rest on, all together.
    pub assumes: Assumptions,
    pub hazards: Vec<(Id, Hazard)>,
    /// Rules that undo each other, or that kept going until the budget ran out.
    pub looping: Vec<RuleId>,
    pub is_out_of_budget: bool,
}

impl Problem {
    pub(super) fn engine(self) -> Engine {
        let mut knowledge = Knowledge::default();
        if !self.givens.is_empty() {
            knowledge.assume_all(&self.arena, &self.givens);
        }
        Engine::new(self.arena, self.root, knowledge, self.assumptions, self.cancel)
    }

    /// The steps that rewriting may take.
    pub(super) fn budget(&self) -> usize {
        2_000 + 40 * self.arena.size()
    }
}

/// Simplifies `problem`, and keeps the steps that `detail` asks for.
pub fn simplify(problem: Problem, rules: &RuleSet, detail: Detail) -> Result<Trace> {
    let (budget, cancel) = (problem.budget(), problem.cancel.clone());
    let recorder = Recorder::new(detail, &problem.arena);
    let again = Problem { arena: Arena::default(), givens: problem.givens.clone(), cancel: cancel.clone(), ..problem };
    let (mut trace, cheapest_step) = run(problem, rules, recorder.clone(), budget);
    cancel.check()?;
    if !trace.looping.is_empty() && cheapest_step < trace.steps.kept.len() + trace.steps.omitted {
        // The run repeats itself exactly, so stopping it earlier gives the best expression with its own trace.
        let Trace { arena, looping, is_out_of_budget, .. } = trace;
        trace =
            Trace { looping, is_out_of_budget, ..run(Problem { arena, ..again }, rules, recorder, cheapest_step).0 };
    }
    cancel.check().map(|()| trace)
}

/// Runs for at most `budget` steps. Also returns the step to stop at, should the rules loop.
fn run(problem: Problem, rules: &RuleSet, mut recorder: Recorder, budget: usize) -> (Trace, usize) {
    let (input, mut engine) = (problem.root, problem.engine());
    let mut fired = FxHashMap::default();
    let (mut cheapest, mut assumes, mut is_out_of_budget) =
        ((engine.work.uses.operations(), 0), Assumptions::NONE, false);
    engine.work.explains = recorder.has_room();
    while let Some(made) = engine.next_move(rules) {
        if engine.steps == budget {
            is_out_of_budget = true;
            break;
        }
        recorder.record(&mut engine, rules, &made);
        *fired.entry(made.rule).or_default() += 1;
        assumes |= made.proposal.assumes;
        engine.apply(&made);
        cheapest = cheapest.min((engine.work.uses.operations(), engine.steps));
    }
    let mut looping = engine.looping.clone();
    looping.extend(if is_out_of_budget { engine.rules_since(0) } else { Vec::new() });
    let stop_at =
        if is_out_of_budget || cheapest.0 < engine.work.uses.operations() { cheapest.1 } else { engine.steps };
    let (result, looping) = (engine.whole(), looping.into_iter().collect());
    (
        Trace {
            arena: engine.work.arena,
            input,
            result,
            steps: recorder.steps,
            fired,
            assumes,
            hazards: engine.hazards,
            looping,
            is_out_of_budget,
        },
        stop_at,
    )
}
