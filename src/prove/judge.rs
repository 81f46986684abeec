//! Gives a claim its verdict at one choice of types.
//!
//! The steps go from cheap to costly, and the first that settles the claim ends the work:
//!
//! 1. A short search, since most wrong claims fail at a simple input.
//! 2. If no input met the premise, a solver looks for one, or shows that the claim is vacuous.
//! 3. The outside solver if there is one, and then the methods of `decide/` on a small budget.
//! 4. The whole search.
//! 5. The methods again, on the whole budget.
//!
//! A counterexample counts only once it has been replayed, and a proof only if some input has been
//! seen to meet the premise.

use super::counterexample::Replay;
use super::decide::{Answer, Decider};
use super::lower::Goal;
use super::outcome::{Method, Verdict};
use super::search::{Searched, search};
use super::settings::{Budget, SOLVER_LIMIT, Settings};
use super::smt::{self, Reply};
use super::term::{Formula, Model, Node, Term};
use super::zero_signs::Choices;
use crate::ir::{Assumption, Assumptions};
use crate::rule::TypedClaim;
use rustc_hash::FxHashMap;

/// The first search tries one in this many of the budget's inputs.
const SHORT_SEARCH_SHARE: u64 = 8;

/// How far to go with a claim.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    /// Only the short search.
    Refute,
    Prove(Budget),
}

#[derive(Clone, Debug)]
pub enum Finding {
    Proved(Method),
    Refuted(Model, Method),
    Tested,
    /// No input meets the condition and the promises.
    Vacuous,
    /// No input was found that does.
    Untested,
    /// With what has no model.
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
            Finding::Vacuous | Finding::Untested | Finding::Unsupported(_) => None,
        }
    }

    pub fn message(&self) -> Option<String> {
        let message = match self {
            Finding::Vacuous => "no input can meet the condition and the assumptions",
            Finding::Untested => "no input was found that meets the condition and the assumptions",
            Finding::Unsupported(what) => return Some(no_model_of(what)),
            Finding::Proved(_) | Finding::Refuted(..) | Finding::Tested => return None,
        };
        Some(message.to_owned())
    }
}

pub fn no_model_of(what: &str) -> String {
    format!("the prover has no model of {what}")
}

pub struct Judgement {
    pub finding: Finding,
    /// The inputs that the search tried and that met the premise.
    pub tested: u64,
    /// Whether a finding under `real-math` is about floats, and not about real numbers.
    pub is_of_floats: bool,
}

impl Judgement {
    fn new(finding: Finding, tested: u64) -> Judgement {
        Judgement {
            finding,
            tested,
            is_of_floats: false,
        }
    }

    /// For a claim that was not refuted. `proof` is the method that proved it, if one did.
    fn unrefuted(proof: Option<Method>, tested: u64) -> Judgement {
        let finding = match proof {
            _ if tested == 0 => Finding::Untested,
            Some(method) => Finding::Proved(method),
            None => Finding::Tested,
        };
        Judgement::new(finding, tested)
    }
}

/// An earlier answer, and the budget that it had.
struct Memo {
    answer: Answer,
    budget: Budget,
}

/// Judges the typings of one claim, and remembers what they have in common.
pub struct Judge<'a> {
    settings: &'a Settings<'a>,
    /// By a formula's terms and root. A signed and an unsigned typing are often one formula.
    memos: FxHashMap<(Vec<Node>, Term), Memo>,
    /// What went wrong with the outside solver, which is then not asked again.
    pub solver_error: Option<String>,
    /// The conflicts that all judgements so far have taken.
    pub conflicts: u64,
}

impl<'a> Judge<'a> {
    pub fn new(settings: &'a Settings<'a>) -> Judge<'a> {
        Judge {
            settings,
            memos: FxHashMap::default(),
            solver_error: None,
            conflicts: 0,
        }
    }

    pub fn judge(&mut self, claim: &TypedClaim, assuming: Assumptions, aim: Aim) -> Judgement {
        use Finding::*;
        let as_stated = self.judge_as_stated(claim, assuming, aim, None);
        if !assuming.has(Assumption::RealMath) || matches!(as_stated.finding, Proved(_)) {
            return as_stated;
        }

        // `real-math` allows rounding to change and does not demand it, so a claim that is right
        // of floats is right under it too.
        let without_real_math = assuming.implied().without(Assumption::RealMath);
        let of_floats = self.judge_as_stated(claim, without_real_math, aim, None);
        match (&as_stated.finding, &of_floats.finding) {
            (_, Proved(_)) | (Unsupported(_) | Vacuous | Untested, Tested) => Judgement {
                is_of_floats: true,
                ..of_floats
            },
            // No proof was tried for floats, so there may still be one.
            (Refuted(..), Tested | Untested) if aim == Aim::Refute => {
                Judgement::new(Tested, of_floats.tested)
            }
            // The counterexample for floats may meet a narrow condition that the search among
            // real numbers missed.
            (Tested | Untested, Refuted(model, _)) => {
                self.judge_as_stated(claim, assuming, aim, Some(model.clone()))
            }
            _ => as_stated,
        }
    }

    /// The search begins at `start`.
    fn judge_as_stated(
        &mut self,
        claim: &TypedClaim,
        assuming: Assumptions,
        aim: Aim,
        mut start: Option<Model>,
    ) -> Judgement {
        let choices = Choices::of(claim, assuming);
        let mut goal = match Goal::new(&choices.claim, assuming) {
            Ok(goal) => goal,
            Err(what) => return Judgement::new(Finding::Unsupported(what), 0),
        };
        goal.over_approximates |= !choices.is_complete;
        let replay = Replay::new(&choices.claim, &goal, assuming);

        let samples = self.settings.budget.samples;
        let mut searched = self.search(&replay, samples / SHORT_SEARCH_SHARE, start.as_ref());
        if let Aim::Prove(budget) = aim
            && searched.tested == 0
        {
            let premise = Formula::of(&goal.terms, goal.premise);
            match self.decide(&premise, budget.reduced(), || None) {
                Answer::Never(_) => return Judgement::new(Finding::Vacuous, 0),
                Answer::Holds(model, _) => start = Some(model),
                Answer::Spurious | Answer::OutOfBudget => {}
            }
            searched = self.search(&replay, samples, start.as_ref());
        }

        if let Some(model) = searched.counterexample {
            return Judgement::new(Finding::Refuted(model, Method::Search), searched.tested);
        }
        match aim {
            Aim::Refute => Judgement::unrefuted(None, searched.tested),
            Aim::Prove(budget) => self.seek_proof(&replay, budget, start.as_ref(), searched.tested),
        }
    }

    /// Steps 3 to 5. So far, `tested` inputs have met the premise.
    fn seek_proof(
        &mut self,
        replay: &Replay,
        budget: Budget,
        start: Option<&Model>,
        mut tested: u64,
    ) -> Judgement {
        let goal = replay.goal;
        let miter = Formula::of(&goal.terms, goal.failure);
        let small_budget = budget.min(Budget::QUICK);
        let mut answer = match self.ask_outside_solver(replay) {
            Some(answer) => answer,
            None => self.decide(&miter, small_budget, || goal.with_cut_points()),
        };

        if !answer.is_decided() {
            let searched = self.search(replay, self.settings.budget.samples, start);
            tested = tested.max(searched.tested);
            if let Some(model) = searched.counterexample {
                answer = Answer::Holds(model, Method::Search);
            } else if budget != small_budget {
                answer = self.decide(&miter, budget, || goal.with_cut_points());
            }
        }

        match answer {
            Answer::Holds(model, method) if replay.refutes(&model) => {
                Judgement::new(Finding::Refuted(model, method), tested)
            }
            Answer::Never(method) => Judgement::unrefuted(Some(method), tested),
            _ => Judgement::unrefuted(None, tested),
        }
    }

    fn search(&self, replay: &Replay, samples: u64, start: Option<&Model>) -> Searched {
        let confirms = |model: &Model| replay.refutes(model);
        search(replay.goal, samples, start, self.settings.cancel, confirms)
    }

    /// [`Decider::decide`], unless the formula is decided already or has had as large a budget.
    fn decide(
        &mut self,
        formula: &Formula,
        budget: Budget,
        abstraction: impl FnOnce() -> Option<Formula>,
    ) -> Answer {
        let key = (formula.terms.nodes().to_vec(), formula.root);
        if let Some(memo) = self.memos.get(&key) {
            let had_as_much = budget.min(memo.budget) == budget;
            if memo.answer.is_decided() || had_as_much {
                return memo.answer.clone();
            }
        }

        let mut decider = Decider::new(budget, self.settings.cancel);
        let answer = decider.decide(formula, abstraction);
        self.conflicts += decider.spent();
        let memo = Memo {
            answer: answer.clone(),
            budget,
        };
        self.memos.insert(key, memo);
        answer
    }

    /// The outside solver's answer, if there is one and it decides the claim.
    fn ask_outside_solver(&mut self, replay: &Replay) -> Option<Answer> {
        let solver = self.settings.solver?;
        if self.solver_error.is_some() {
            return None;
        }

        let output = solver.run(&smt::script(replay.goal, &[]), SOLVER_LIMIT);
        let error = match output.and_then(|text| smt::read(&text, replay.goal)) {
            Ok(Reply::Unsat) => return Some(Answer::Never(Method::OutsideSolver)),
            Ok(Reply::Sat(model)) if replay.refutes(&model) => {
                return Some(Answer::Holds(model, Method::OutsideSolver));
            }
            Ok(Reply::Sat(_)) if script_is_exact(replay) => {
                "the solver's counterexample is none: the evaluator does not confirm it".to_owned()
            }
            Ok(Reply::Sat(_) | Reply::Unknown) => return None,
            Err(error) => error,
        };
        self.solver_error = Some(error);
        None
    }
}

/// Whether every model of the goal's script has to be a counterexample.
fn script_is_exact(replay: &Replay) -> bool {
    let goal = replay.goal;
    let is_uninterpreted = |node: &Node| node.kind.is_uninterpreted();
    !goal.is_real
        && !goal.over_approximates
        && !goal.terms.nodes().iter().any(is_uninterpreted)
        && !replay.leaves_signs_open()
}
