//! Answers that list the moves from an expression to a goal.
//!
//! A rule's name does not say where the rule is applied: `add-zero` fits `(x + 0) * (y + 0)` twice. So a
//! depth-first search with backtracking tries each place, and the answer is right if some way reaches the goal.

use super::Judge;
use super::equality::undecided;
use super::first_step::{EVERY_MOVE, Opening};
use super::forms::{Form, Forms};
use super::reading;
use crate::diagnostic::{Diagnostic, Result, Span, counted, excerpt};
use crate::ir::Id;
use crate::rewrite::{Detail, RuleId, RuleSet, Stepper};
use crate::rule::TypedClaim;
use crate::syntax::print;
use crate::teach::exercise::Field;
use crate::teach::mark::{Evidence, Mark, Outcome};
use rustc_hash::FxHashSet;

const MOST_MOVES: usize = 50;
/// The search makes no more moves than this.
const MOST_TRIES: usize = 2000;
const SEPARATORS: [char; 6] = [',', ';', ' ', '\t', '\n', '\u{a0}'];

/// One move of an answer.
#[derive(Clone, Copy)]
enum Choice {
    Rule(RuleId),
    /// A position in the stepper's list, from 1.
    Number(usize),
}

/// The expression after some of the answer's moves.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Position {
    moves_made: usize,
    whole: Id,
}

struct Search<'a> {
    rules: &'a RuleSet,
    choices: &'a [Choice],
    stepper: Stepper,
    forms: Forms,
    goal: Form,
    tries: usize,
    /// The first position that the most moves led to.
    furthest: Position,
    /// Moves at different places lead to the same expression in any order, and it is searched from only once.
    searched: FxHashSet<Position>,
}

impl Search<'_> {
    /// Whether the choices after the first `moves_made` lead from where the stepper stands to the goal.
    fn reaches_goal(&mut self, moves_made: usize) -> Result<bool> {
        let whole = self.stepper.whole();
        let here = Position { moves_made, whole };
        if moves_made > self.furthest.moves_made {
            self.furthest = here;
        }
        let rest = &self.choices[moves_made..];
        let Some(&choice) = rest.first() else {
            return Ok(self.forms.of(&self.stepper.arena, whole) == self.goal);
        };
        // A number means a place in a list whose order depends on the way there.
        let is_by_rules = rest.iter().all(|choice| matches!(choice, Choice::Rule(_)));
        if is_by_rules && !self.searched.insert(here) {
            return Ok(false);
        }

        let rules = self.rules;
        let moves = self.stepper.moves(rules, EVERY_MOVE)?.kept;
        for (index, step) in moves.iter().enumerate() {
            let is_chosen = match choice {
                Choice::Rule(rule) => rules.name(step.rule) == rules.name(rule),
                Choice::Number(number) => number == index + 1,
            };
            if is_chosen && self.tries < MOST_TRIES {
                self.tries += 1;
                self.stepper.apply(rules, index, Detail::NONE)?;
                if self.reaches_goal(moves_made + 1)? {
                    return Ok(true);
                }
                self.stepper.back();
            }
        }
        Ok(false)
    }

    /// The mark after a search that has not reached the goal.
    fn failure(&self) -> Mark {
        if self.tries == MOST_TRIES {
            return undecided(
                "the rules apply in too many places to try; give the moves by their numbers",
            );
        }
        let Position { moves_made, whole } = self.furthest;
        let last = excerpt(&print(&self.stepper.arena, whole));
        Mark::wrong(match self.choices.get(moves_made) {
            Some(&Choice::Rule(rule)) => {
                let rule = self.rules.name(rule);
                format!(
                    "move {}, {rule}, does not apply to `{last}`",
                    moves_made + 1
                )
            }
            Some(Choice::Number(number)) => format!("`{last}` has no move numbered {number}"),
            None => format!("it ends at `{last}`, which is not the goal"),
        })
    }
}

impl Judge<'_> {
    /// The start on the left and the goal on the right.
    pub(super) fn goal(&self, field: &Field) -> Result<TypedClaim> {
        let claim = self.typed_beside(field.value())?;
        let start = claim.arena.ty(claim.left);
        let goal = claim.arena.ty(claim.right);
        if start != goal {
            return Err(field.error(format!("the goal has type {goal}, and the start {start}")));
        }
        if claim.left == claim.right {
            return Err(field.error("the goal is the start"));
        }
        Ok(claim)
    }

    pub(super) fn mark_moves(&self, answer: &str) -> Result<Mark> {
        let choices = self.choices(answer)?;
        let Some(field) = self.exercise.field("goal") else {
            return Err(reading::error(answer, "the exercise has no goal"));
        };
        let claim = self.goal(field)?;
        let Opening { stepper, start, .. } = self.first_step()?;
        let mut forms = Forms::telling_apart(&stepper.arena, start, &claim.arena, claim.right);
        let mut search = Search {
            rules: &self.session.rules,
            choices: &choices,
            goal: forms.of(&claim.arena, claim.right),
            stepper,
            forms,
            tries: 0,
            furthest: Position {
                moves_made: 0,
                whole: start,
            },
            searched: FxHashSet::default(),
        };
        if !search.reaches_goal(0)? {
            return Ok(search.failure());
        }

        let count = counted(choices.len(), "move");
        Ok(match self.exercise.limits.count {
            Some(most) if choices.len() > most => {
                let reason =
                    format!("it reaches the goal, but takes {count}, and the limit is {most}");
                Mark::new(Outcome::TooLarge, Some(Evidence::Proved), reason)
            }
            _ => Mark::right(format!("it reaches the goal in {count}")),
        })
    }

    fn choices(&self, answer: &str) -> Result<Vec<Choice>> {
        let mut choices = Vec::new();
        let mut start = 0;
        for piece in answer.split_inclusive(SEPARATORS) {
            let word = piece.trim_end_matches(SEPARATORS);
            if !word.is_empty() {
                choices.push(self.choice(word, Span::new(start, start + word.len()))?);
            }
            start += piece.len();
        }
        if choices.len() > MOST_MOVES {
            let message = format!("the answer passes the limit of {MOST_MOVES} moves");
            return Err(reading::error(answer, message));
        }
        Ok(choices)
    }

    fn choice(&self, word: &str, span: Span) -> Result<Choice> {
        let rules = &self.session.rules;
        if let Ok(number) = word.parse() {
            return Ok(Choice::Number(number));
        }
        if let Some(rule) = rules.find(&word.replace(['−', '–'], "-")) {
            return Ok(Choice::Rule(rule));
        }
        let example = rules.name(self.first_step()?.moves[0].rule);
        let message = format!("`{}` is not the name of a rule", excerpt(word));
        let help = format!(
            "a move is a rule's name, such as `{example}`, or its number in the stepper's list"
        );
        let error = Diagnostic::new(span, message).help(help);
        Err(error.suggest(word, rules.ids().map(|rule| rules.name(rule))))
    }
}
