//! Gives a claim its verdict at one choice of types.

use super::counterexample::Replay;
use super::decide::{Answer, Decider};
use super::lower::Goal;
use super::outcome::{Counterexample, Method, Verdict};
use super::search::search;
use super::settings::{Budget, SOLVER_LIMIT, Settings};
use super::smt::{self, Reply};
use super::term::{Formula, Model, Node, Term};
use super::zero_signs::Choices;
use crate::ir::{Assumption, Assumptions};
use crate::rule::TypedClaim;
use rustc_hash::FxHashMap;

#[derive(Clone, Debug)]
pub enum Finding {
    Proved(Method),
    Refuted(Model, Method),
    Tested,
    /// No input meets the condition and the promises.
    Vacuous,
    /// No input was found that does.
    Untested,
    Unsupported(String),
}

impl Finding {
    pub fn verdict(&self) -> Verdict {
        match self {
            Finding::Proved(_) => Verdict::Proved,
            Finding::Refuted(..) => Verdict::Refuted,
            Finding::Tested => Verdict::Tested,
            Finding::Vacuous | Finding::Untested => Verdict::Unknown,
            Finding::Unsupported(_) => Verdict::Unsupported,
        }
    }

    pub fn method(&self) -> Option<Method> {
        match self {
            Finding::Proved(method) | Finding::Refuted(_, method) => Some(*method),
            Finding::Tested => Some(Method::Search),
            _ => None,
        }
    }

    pub fn message(&self) -> Option<String> {
        match self {
            Finding::Vacuous => {
                Some("no input can meet the condition and the assumptions".to_owned())
            }
            Finding::Untested => {
                Some("no input was found that meets the condition and the assumptions".to_owned())
            }
            Finding::Unsupported(what) => Some(format!("the prover has no model of {what}")),
            _ => None,
        }
    }
}

pub struct Judge<'a> {
    settings: &'a Settings<'a>,
    /// What has been tried, and with what budget. A signed and an unsigned typing are often one formula.
    answers: FxHashMap<(Vec<Node>, Term), (Answer, Budget)>,
    pub solver_error: Option<String>,
    /// The inputs that met the premise in the last search.
    pub tested: u64,
    /// Whether the last finding under `real-math` is about floats, and not about real numbers.
    pub is_of_floats: bool,
}

impl<'a> Judge<'a> {
    pub fn new(settings: &'a Settings<'a>) -> Judge<'a> {
        Judge {
            settings,
            answers: FxHashMap::default(),
            solver_error: None,
            tested: 0,
            is_of_floats: false,
        }
    }

    /// With no budget, only searches.
    pub fn judge(
        &mut self,
        claim: &TypedClaim,
        assuming: Assumptions,
        budget: Option<Budget>,
    ) -> Finding {
        self.tested = 0;
        self.is_of_floats = false;
        let finding = self.judge_as_stated(claim, assuming, budget, None);
        if !assuming.has(Assumption::RealMath) || matches!(finding, Finding::Proved(_)) {
            return finding;
        }
        // `real-math` allows rounding to change and does not demand it, so what is right of floats stays right.
        let tested = self.tested;
        let of_floats = self.judge_as_stated(
            claim,
            assuming.implied().without(Assumption::RealMath),
            budget,
            None,
        );
        match (finding, of_floats) {
            (_, of_floats @ Finding::Proved(_))
            | (
                Finding::Unsupported(_) | Finding::Vacuous | Finding::Untested,
                of_floats @ Finding::Tested,
            ) => {
                self.is_of_floats = true;
                of_floats
            }
            (Finding::Refuted(..), Finding::Tested | Finding::Untested) if budget.is_none() => {
                Finding::Tested
            }
            // A solver's input for floats may meet a narrow condition that the search among real numbers missed.
            (Finding::Tested | Finding::Untested, Finding::Refuted(model, _)) => {
                self.judge_as_stated(claim, assuming, budget, Some(model))
            }
            (finding, _) => {
                self.tested = tested;
                finding
            }
        }
    }

    /// The search begins at `start`.
    fn judge_as_stated(
        &mut self,
        claim: &TypedClaim,
        assuming: Assumptions,
        budget: Option<Budget>,
        mut start: Option<Model>,
    ) -> Finding {
        let choices = Choices::of(claim, assuming);
        let claim = &*choices.claim;
        let mut goal = match Goal::new(claim, assuming) {
            Ok(goal) => goal,
            Err(what) => return Finding::Unsupported(what),
        };
        goal.is_loose |= !choices.is_complete;
        let (
            replay,
            Settings {
                cancel,
                budget: Budget { samples, .. },
                ..
            },
        ) = (Replay::new(claim, &goal, assuming), *self.settings);
        let failure = Formula::of(&goal.terms, goal.failure);
        // A first look is short, since most proofs are cheaper than the whole search.
        let search = |samples: u64, start: Option<Model>| {
            search(&goal, samples, start, cancel, |model| replay.refutes(model))
        };
        let mut searched = search(samples / 8, start.clone());
        if let Some(budget) = budget.filter(|_| searched.tested == 0) {
            match self.decide(
                Formula::of(&goal.terms, goal.premise),
                budget.reduced(),
                || None,
            ) {
                Answer::Never(_) => return Finding::Vacuous,
                Answer::Holds(model, _) => start = Some(model),
                _ => {}
            }
            searched = search(samples, start.clone());
        }
        let (mut proof, mut found) = (None, searched.failure.map(|model| (model, Method::Search)));
        self.tested = searched.tested;
        if let Some(budget) = budget.filter(|_| found.is_none()) {
            let mut answer = self.ask_outside(&goal, &replay).unwrap_or_else(|| {
                self.decide(failure.clone(), Budget::QUICK.min(budget), || {
                    goal.generalised()
                })
            });
            if matches!(answer, Answer::Unsure | Answer::OutOfBudget) {
                let searched = search(samples, start);
                self.tested = self.tested.max(searched.tested);
                answer = match searched.failure {
                    Some(model) => Answer::Holds(model, Method::Search),
                    None if budget == Budget::QUICK.min(budget) => answer,
                    None => self.decide(failure, budget, || goal.generalised()),
                };
            }
            match answer {
                Answer::Never(method) => proof = Some(method),
                Answer::Holds(model, method) if replay.refutes(&model) => {
                    found = Some((model, method))
                }
                _ => {}
            }
        }
        match (found, proof) {
            (Some((model, method)), _) => Finding::Refuted(model, method),
            _ if self.tested == 0 => Finding::Untested,
            (_, Some(method)) => Finding::Proved(method),
            _ => Finding::Tested,
        }
    }

    fn decide(
        &mut self,
        formula: Formula,
        budget: Budget,
        general: impl FnOnce() -> Option<Formula>,
    ) -> Answer {
        let key = (formula.terms.nodes().to_vec(), formula.root);
        if let Some((known, spent)) = self.answers.get(&key)
            && (matches!(known, Answer::Never(_) | Answer::Holds(..))
                || budget.min(*spent) == budget)
        {
            return known.clone();
        }
        let answer = Decider::new(budget, self.settings.cancel).decide(&formula, general);
        self.answers.insert(key, (answer.clone(), budget));
        answer
    }

    fn ask_outside(&mut self, goal: &Goal, replay: &Replay) -> Option<Answer> {
        let solver = self
            .settings
            .solver
            .filter(|_| self.solver_error.is_none())?;
        let reply = solver
            .run(&smt::script(goal, &[]), SOLVER_LIMIT)
            .and_then(|text| smt::read(&text, goal));
        let has_unknown_function = goal
            .terms
            .nodes()
            .iter()
            .any(|node| node.kind.is_uninterpreted());
        let is_exact =
            !goal.is_real && !goal.is_loose && !has_unknown_function && !replay.leaves_signs_open();
        match reply {
            Ok(Reply::Unsat) => return Some(Answer::Never(Method::OutsideSolver)),
            Ok(Reply::Sat(model)) if replay.refutes(&model) => {
                return Some(Answer::Holds(model, Method::OutsideSolver));
            }
            Ok(Reply::Sat(_)) if is_exact => {
                self.solver_error = Some(
                    "the solver's counterexample is none: the evaluator does not confirm it"
                        .to_owned(),
                );
            }
            Ok(_) => {}
            Err(error) => self.solver_error = Some(error),
        }
        None
    }

    /// The simplest form of a failure that `judge` found.
    pub fn explain(
        &self,
        claim: &TypedClaim,
        typing: usize,
        model: Model,
        assuming: Assumptions,
    ) -> Option<Counterexample> {
        let claim = &*Choices::of(claim, assuming).claim;
        let goal = Goal::new(claim, assuming).ok()?;
        let replay = Replay::new(claim, &goal, assuming);
        replay.describe(typing, &replay.shrink(model, self.settings.cancel))
    }
}
