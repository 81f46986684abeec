//! Carries a trace on with steps that were found outside the engine, by a search.

use super::{Problem, Trace, simplify};
use crate::diagnostic::{Cancel, Result};
use crate::eval::substitute;
use crate::ir::{Assumptions, Id};
use crate::rewrite::engine::moves::Move;
use crate::rewrite::explain::steps::{Change, Detail, Recorder, Steps};
use crate::rewrite::mechanisms::{mba, search};
use crate::rewrite::rules::{MAIN, RuleSet};
use crate::rewrite::workspace::Proposal;
use rustc_hash::FxHashMap;

/// The method whose name a step has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finder {
    Enumeration,
    Mba,
}

/// A part of a trace's result, and what takes its place wherever it stands.
#[derive(Clone, Debug)]
pub struct OutsideStep {
    pub finder: Finder,
    pub before: Id,
    pub after: Id,
    pub assumes: Assumptions,
    pub note: String,
}

impl Trace {
    /// A trace of `problem` with no step yet.
    pub fn unstarted(problem: Problem) -> Trace {
        Trace {
            arena: problem.arena,
            input: problem.root,
            result: problem.root,
            givens: problem.givens,
            assumptions: problem.assumptions,
            steps: Steps::default(),
            fired: FxHashMap::default(),
            hazards: Vec::new(),
            looping: Vec::new(),
            is_out_of_budget: false,
            is_out_of_room: false,
            search: None,
        }
    }

    pub fn add_step(&mut self, step: OutsideStep, rules: &RuleSet, detail: Detail) {
        let replacement = |id: Id| (id == step.before).then_some(step.after);
        let whole = Change {
            before: self.result,
            after: substitute(&mut self.arena, self.result, replacement),
        };
        let mut proposal = Proposal::new(step.after).assuming(step.assumes);
        proposal.note = step.note;
        let made = Move {
            rule: match step.finder {
                Finder::Enumeration => search::MECHANISM.id(),
                Finder::Mba => mba::MECHANISM.id(),
            },
            pass: MAIN,
            before: step.before,
            proposal,
            sequel: None,
        };

        let mut recorder = Recorder::new(self.detail_left(detail), &self.arena);
        recorder.record_change(&self.arena, rules, whole, &[step.before], &made);
        for mut kept in recorder.steps.kept {
            // A shared part has changed in several places, and the path stops above them all.
            kept.changed = (step.after, None);
            self.steps.kept.push(kept);
        }
        self.steps.omitted += recorder.steps.omitted;
        *self.fired.entry(made.rule).or_default() += 1;
        self.result = whole.after;
    }

    /// This trace, and then the engine's steps from its result. The user did not write that, so it promises nothing.
    pub fn resumed(&self, rules: &RuleSet, detail: Detail, cancel: &Cancel) -> Result<Trace> {
        let rest = Problem {
            root: self.result,
            assumptions: Assumptions::NONE,
            ..self.problem(cancel)
        };
        let next = simplify(rest, rules, self.detail_left(detail))?;
        Ok(Trace {
            assumptions: self.assumptions,
            hazards: self.hazards.clone(),
            ..self.clone().followed_by(next)
        })
    }

    fn detail_left(&self, detail: Detail) -> Detail {
        let room = detail.steps.saturating_sub(self.steps.kept.len());
        Detail {
            steps: if self.steps.omitted > 0 { 0 } else { room },
            abbreviates: false,
            ..detail
        }
    }
}
