//! Precondition inference: finds a short condition on a claim's constants under which it holds.
//!
//! Values of the constants are sorted into good and bad (`examples.rs`). Small comparisons are
//! enumerated (`predicates.rs`), and joined by `&&` and `||` into a formula that accepts no bad value
//! and as many good ones as it can (`learning.rs`). For `x / c => x >> ctz(c)` on bytes, the good
//! values are 1, 2, 4, …, 128, and `popcount(c) == 1` is the cheapest formula that accepts just those.
//! This is the method of Alive-Infer.
//!
//! The prover then checks the claim under the formula, and looks for a good value outside it. What
//! it finds becomes an example for the next round.

mod examples;
mod learning;
mod predicates;

use super::question::{Label, Point, Question};
use super::solve::{Solution, solve_where};
use super::{Effort, Prices};
use crate::ir::{Id, Op, Type};
use crate::prove::Verdict;
use crate::rewrite::Costs;
use examples::Examples;
pub(super) use examples::drawn;
use predicates::{Predicates, Reach};

const MOST_ROUNDS: usize = 24;
/// After this many rounds with a formula that leaves good points out, only plain predicates are
/// tried: an odd one fits any few examples, and so never stops being corrected.
const PATIENCE: usize = 8;

/// What kind of guard is wanted.
#[derive(Clone, Debug)]
pub struct Wish {
    pub most_operations: usize,
    /// Whether a guard that leaves good values out is better than none.
    pub takes_part: bool,
    /// Whether its literals have to mean something at every width.
    pub is_generic: bool,
    /// A point that it has to accept.
    pub point: Option<Point>,
}

/// How a guard stands to the weakest one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Strength {
    /// It is proved that the claim fails at every point outside it.
    Weakest,
    /// The claim holds at this point outside it.
    Misses(Point),
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Guard {
    pub condition: Id,
    /// On the claim under it.
    pub verdict: Verdict,
    pub strength: Strength,
}

/// A guard for `question`, in its arena. The error says whether it is proved that none exists.
pub fn find_guard(
    question: &mut Question,
    wish: &Wish,
    effort: &mut Effort,
) -> Result<Guard, bool> {
    let always = question.claim.arena.int(Type::BOOL, 1);
    let mut examples = Examples::gather(question, wish.point.as_ref(), effort);
    if !examples.has(Label::Bad) {
        match question.check(always, effort) {
            (_, Some(bad)) => examples.add(question, bad, Label::Bad, effort),
            (verdict @ (Verdict::Proved | Verdict::Tested), _) => {
                return Ok(Guard {
                    condition: always,
                    verdict,
                    strength: Strength::Weakest,
                });
            }
            _ => return Err(false),
        }
    }
    if !examples.has(Label::Good) {
        match effort.within(effort.left() / 2, |effort| {
            solve_where(question, Vec::new(), effort)
        }) {
            Solution::Found(good, _) => examples.add(question, good, Label::Good, effort),
            solution => return Err(matches!(solution, Solution::None)),
        }
    }

    let mut learner = Learner {
        question,
        wish,
        examples,
        best: None,
    };
    learner.run(effort);
    learner.best.ok_or(false)
}

/// How `guard` stands to the weakest one.
pub fn strength(question: &mut Question, guard: Id, effort: &mut Effort) -> Strength {
    let outside = question.claim.arena.apply(Op::Not, &[guard]);
    match solve_where(question, vec![outside], effort) {
        Solution::None => Strength::Weakest,
        Solution::Found(point, Verdict::Proved) => Strength::Misses(point),
        Solution::Found(..) | Solution::Unknown => Strength::Unknown,
    }
}

struct Learner<'a> {
    question: &'a mut Question,
    wish: &'a Wish,
    examples: Examples,
    /// Of the guards that the prover has passed, the one that accepts the most.
    best: Option<Guard>,
}

impl Learner<'_> {
    fn run(&mut self, effort: &mut Effort) {
        let prices = Prices::new(Costs::OPERATIONS, None);
        let mut inexact_rounds = 0;
        for _ in 0..MOST_ROUNDS {
            let is_short_of_work = effort.left() < effort.total() / 4;
            let reach = if inexact_rounds >= PATIENCE || is_short_of_work {
                Reach::Plain
            } else {
                Reach::Far
            };
            let shown = self.examples.shown();
            let predicates =
                Predicates::enumerate(self.question, &shown, self.wish, reach, &prices, effort);
            let Some(formula) = learning::learn(&predicates, &shown, self.wish, effort) else {
                return;
            };
            let condition = formula.build(&predicates, &mut self.question.claim.arena, &prices);
            inexact_rounds += usize::from(!formula.is_exact);
            if self.judge(condition, formula.is_exact, effort) || effort.is_spent() {
                return;
            }
        }
    }

    /// Tries a formula on all the examples, and then by the prover. Returns whether the search is over.
    fn judge(&mut self, condition: Id, is_exact: bool, effort: &mut Effort) -> bool {
        let mistakes = self.examples.mistakes(self.question, condition, effort);
        let is_too_strong = is_exact && !mistakes.rejected.is_empty();
        if !mistakes.accepted.is_empty() || is_too_strong {
            self.examples.show_more(&mistakes);
            return false;
        }

        let verdict = match self.question.check(condition, effort) {
            (_, Some(bad)) => {
                self.examples.add(self.question, bad, Label::Bad, effort);
                return false;
            }
            (verdict @ (Verdict::Proved | Verdict::Tested), _) => verdict,
            _ => return true,
        };
        let guard = |strength| Guard {
            condition,
            verdict,
            strength,
        };
        let Some(strength) = self.strength(condition, &mistakes.rejected, effort) else {
            self.keep_if_best(guard(Strength::Unknown), effort);
            return false;
        };
        let missed = match &strength {
            Strength::Misses(point) if is_exact => Some(point.clone()),
            _ => None,
        };
        self.keep_if_best(guard(strength), effort);
        let Some(good) = missed else {
            return true;
        };
        self.examples.add(self.question, good, Label::Good, effort);
        false
    }

    /// `None` if a point that the guard rejects has turned out to be bad after all.
    fn strength(
        &mut self,
        condition: Id,
        rejected: &[usize],
        effort: &mut Effort,
    ) -> Option<Strength> {
        if let Some(point) = self.examples.plainest(rejected) {
            return match self.question.check_at(&point, effort) {
                Verdict::Proved => Some(Strength::Misses(point)),
                Verdict::Refuted => {
                    self.examples.add(self.question, point, Label::Bad, effort);
                    None
                }
                _ => Some(Strength::Unknown),
            };
        }
        if self.examples.are_conclusive(self.question) {
            return Some(Strength::Weakest);
        }
        let allowance = effort.total() / 6;
        Some(effort.within(allowance, |effort| {
            strength(self.question, condition, effort)
        }))
    }

    fn keep_if_best(&mut self, guard: Guard, effort: &mut Effort) {
        let mut missed = |guard: &Guard| {
            self.examples
                .mistakes(self.question, guard.condition, effort)
                .rejected
                .len()
        };
        if self
            .best
            .as_ref()
            .is_none_or(|best| missed(&guard) <= missed(best))
        {
            self.best = Some(guard);
        }
    }
}
