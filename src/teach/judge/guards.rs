//! Answers that repair a wrong rule with a guard.
//!
//! Two proofs judge one. It is strong enough if the rule holds wherever the guard does, and weak enough if it holds
//! wherever the exercise's `covers:` does. For `x / 2 => x >> 1`, the guard `x >= 0` passes both, and `x == 0` the first.

use super::Judge;
use super::equality::{self, Equality, Support, undecided};
use super::reading::{self, TypedRule};
use super::simplifying::{Excess, budget_for, listed_words};
use crate::diagnostic::{Result, excerpt};
use crate::ir::{Assumptions, Id, Op, Type};
use crate::prove::Budget;
use crate::rule::TypedClaim;
use crate::teach::exercise::Field;
use crate::teach::mark::{Mark, Outcome};

impl Judge<'_> {
    pub(super) fn check_about(&self, field: &Field) -> Result<()> {
        match field.words().find(|word| !self.declares(word)) {
            Some(word) => {
                Err(field.error(format!("this exercise has no variable `{}`", excerpt(word))))
            }
            None => Ok(()),
        }
    }

    pub(super) fn mark_guard(&self, answer: &str) -> Result<Mark> {
        let answer = reading::without_keyword(answer, "if");
        if answer.contains("=>") || answer.split_whitespace().any(|word| word == "assuming") {
            let help =
                "the rule and its assumptions stay as they are; write only what would follow `if`";
            return Err(reading::error(&answer, "a guard is a condition alone").help(help));
        }
        let mut conditions = vec![answer.as_str()];
        conditions.extend(self.exercise.field("covers").map(Field::value));
        let rule = self.typed_rule(&conditions)?;

        let guard = rule.conditions[0];
        if let Some(reason) = self.overreach(&rule.claim, guard) {
            return Ok(Mark::wrong(reason));
        }
        let excess = self.excess(&rule.claim.arena, guard);
        let support = match self.prove_guard(&rule, budget_for(excess.as_ref())) {
            Ok(support) => support,
            Err(mark) => return Ok(mark),
        };
        let success = format!("the guard makes the rule right ({support})");
        Ok(match excess {
            Some(Excess { outcome, complaint }) => {
                support.mark(outcome, format!("{success}, but {complaint}"))
            }
            None => support.mark(Outcome::Right, success),
        })
    }

    /// Makes both proofs, or gives the mark for the one that fails. The conditions of `rule` are the guard and `covers:`.
    fn prove_guard(&self, rule: &TypedRule, budget: Budget) -> std::result::Result<Support, Mark> {
        let guard = rule.conditions[0];
        let support = match self.equality(under(&rule.claim, guard), rule.assuming, budget) {
            Equality::Holds(support) => support,
            Equality::Fails(found) => {
                let difference = equality::difference(&found, "the left side", "the right side");
                return Err(Mark::wrong(format!(
                    "the guard lets a wrong case through: {difference}"
                )));
            }
            Equality::Vacuous => {
                return Err(Mark::wrong(
                    "the guard can never hold, so the rule would never fire",
                ));
            }
            Equality::Unknown(reason) => return Err(undecided(reason)),
        };
        let Some(&covered) = rule.conditions.get(1) else {
            return Ok(support);
        };

        let mut guard_holds = under(&rule.claim, covered);
        guard_holds.left = guard_holds.arena.int(Type::BOOL, 1);
        guard_holds.right = guard;
        match self.equality(guard_holds, Assumptions::NONE, budget) {
            Equality::Holds(Support::Proved) | Equality::Vacuous => Ok(support),
            Equality::Holds(tested) => Ok(tested),
            Equality::Fails(found) => {
                let input = equality::input(&found);
                Err(Mark::wrong(format!(
                    "the guard is too strict: it must allow {input}, and does not"
                )))
            }
            Equality::Unknown(reason) => Err(undecided(reason)),
        }
    }

    /// What a guard reads that it may not.
    fn overreach(&self, claim: &TypedClaim, guard: Id) -> Option<String> {
        let arena = &claim.arena;
        let parts = arena.walk(guard);
        if let Some(about) = self.exercise.field("about") {
            let variables = parts.iter().filter(|&&id| arena.op(id) == Op::Var);
            let mut names = variables.map(|&id| arena.name(id));
            if let Some(barred) = names.find(|&name| about.words().all(|word| word != name)) {
                let allowed = listed_words(about);
                return Some(format!(
                    "the guard reads `{barred}`, and may read only {allowed}"
                ));
            }
        }
        if arena.is_operation(claim.left) && parts.contains(&claim.left) {
            let reason =
                "the guard computes the left side itself, which is what the rule is there to save";
            return Some(reason.to_owned());
        }
        None
    }
}

/// `claim` with one more condition.
fn under(claim: &TypedClaim, condition: Id) -> TypedClaim {
    let mut claim = claim.clone();
    let conditions = claim.condition.into_iter().chain([condition]);
    claim.condition = claim.arena.conjunction(conditions);
    claim
}
