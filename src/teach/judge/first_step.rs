//! Answers that say which move the optimizer makes first: by its rule, or by the expression that it gives.

use super::Judge;
use super::forms::Forms;
use super::reading;
use crate::diagnostic::{Result, excerpt};
use crate::ir::Id;
use crate::prove::Budget;
use crate::rewrite::{Detail, RuleSet, Step, Stepper};
use crate::rule::TypedClaim;
use crate::syntax::print;
use crate::teach::mark::{Mark, Outcome};

pub const EVERY_MOVE: Detail = Detail {
    steps: 1000,
    needs_whole: true,
    abbreviates: false,
};

/// The stepper at the start of an exercise.
pub struct Opening {
    pub stepper: Stepper,
    pub start: Id,
    /// At least one, and the optimizer's own first.
    pub moves: Vec<Step>,
}

impl Opening {
    /// The expression after the optimizer's own move.
    pub fn text(&self) -> String {
        print(&self.stepper.arena, self.moves[0].context)
    }

    /// The mark for naming the move at `position`.
    fn mark(&self, position: usize, rules: &RuleSet) -> Mark {
        let rule = rules.name(self.moves[position].rule);
        if position == 0 {
            return Mark::right(format!("{rule} gives `{}`", excerpt(&self.text())));
        }
        Mark::wrong(format!(
            "{rule} is a possible move, but the optimizer takes another first"
        ))
    }
}

impl Judge<'_> {
    pub(super) fn first_step(&self) -> Result<Opening> {
        let mut stepper = self.session.separate_stepper(self.typed(self.subject())?);
        let start = stepper.whole();
        let moves = stepper.moves(&self.session.rules, EVERY_MOVE)?.kept;
        if moves.is_empty() {
            let message = "no rewrite applies to this, so there is no step";
            return Err(reading::error(self.subject(), message));
        }
        Ok(Opening {
            stepper,
            start,
            moves,
        })
    }

    pub(super) fn mark_next(&self, answer: &str) -> Result<Mark> {
        let opening = self.first_step()?;
        let rules = &self.session.rules;
        let word = answer.trim();
        if rules.find(word).is_some() && !self.declares(word) {
            let mut moves = opening.moves.iter();
            return Ok(match moves.position(|step| rules.name(step.rule) == word) {
                Some(position) => opening.mark(position, rules),
                None => Mark::wrong(format!("{word} does not apply here")),
            });
        }

        let rule_names = rules.ids().map(|rule| rules.name(rule));
        match self.typed_beside(answer) {
            Ok(claim) => Ok(self.mark_next_expression(&opening, claim)),
            Err(error) => Err(error.suggest(word, rule_names)),
        }
    }

    /// The answer is on the right of `claim`.
    fn mark_next_expression(&self, opening: &Opening, claim: TypedClaim) -> Mark {
        let arena = &opening.stepper.arena;
        let mut forms = Forms::telling_apart(arena, opening.start, arena, opening.moves[0].context);
        let answer = forms.of(&claim.arena, claim.right);
        if answer == forms.of(arena, opening.start) {
            return Mark::wrong("that is the expression before the step");
        }
        for (position, step) in opening.moves.iter().enumerate() {
            if answer == forms.of(arena, step.context) {
                return opening.mark(position, &self.session.rules);
            }
        }

        match self.equal_answer(claim, Budget::QUICK) {
            Ok(support) => {
                let reason = format!("it is equal ({support}), but no single step leads there");
                support.mark(Outcome::Wrong, reason)
            }
            Err(mark) if mark.outcome == Outcome::Wrong => Mark {
                reason: format!(
                    "a step keeps the whole expression equal, but {}",
                    mark.reason
                ),
                ..mark
            },
            Err(_) => Mark::wrong("no single step leads there"),
        }
    }
}
