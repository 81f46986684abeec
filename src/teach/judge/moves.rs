//! Answers about the optimizer's moves: which comes first, and which lead to a goal.

use super::Judge;
use super::reading;
use crate::diagnostic::{Diagnostic, Result, Span, counted, excerpt, listed};
use crate::ir::{Arena, Id, Op, Type};
use crate::prove::Budget;
use crate::rewrite::{Detail, RuleId, Step, Stepper};
use crate::rule::TypedClaim;
use crate::syntax::print;
use crate::teach::exercise::Field;
use crate::teach::mark::{Evidence, Mark, Outcome};
use rustc_hash::{FxHashMap, FxHashSet};

const EVERY_MOVE: Detail = Detail {
    steps: 1000,
    needs_whole: true,
    abbreviates: false,
};
const MOST_MOVES: usize = 50;
/// A rule may apply in several places, and this many moves are tried in the search for the places that were meant.
const MOST_TRIES: usize = 2000;

/// The moves that are possible at the start, the optimizer's own first.
pub struct Opening {
    stepper: Stepper,
    start: Id,
    moves: Vec<Step>,
}

impl Opening {
    pub fn text(&self) -> String {
        print(&self.stepper.arena, self.moves[0].context)
    }
}

/// Numbers expressions of any arena so that those of one form get one number.
struct Forms {
    ignores_order: bool,
    numbers: FxHashMap<(Op, Type, String, Vec<usize>), usize>,
}

impl Forms {
    /// The order of commutative operands is a matter of spelling, unless it is all that tells `start` from `goal`.
    fn telling_apart(start: (&Arena, Id), goal: (&Arena, Id)) -> Forms {
        let mut forms = Forms {
            ignores_order: true,
            numbers: FxHashMap::default(),
        };
        forms.ignores_order = forms.number(start) != forms.number(goal);
        forms
    }

    fn number(&mut self, (arena, root): (&Arena, Id)) -> usize {
        let mut numbered = FxHashMap::<Id, usize>::default();
        for id in arena.walk(root) {
            let mut op = arena.op(id);
            let mut operands: Vec<usize> = arena.args(id).iter().map(|arg| numbered[arg]).collect();
            if let Some(mirrored) = op
                .mirrored()
                .filter(|_| self.ignores_order && operands[0] > operands[1])
            {
                operands.swap(0, 1);
                op = mirrored;
            }
            let detail = match arena.value(id) {
                Some(value) => value.bits.to_string(),
                None if matches!(op, Op::Var | Op::Field | Op::Recurrence) => {
                    arena.name(id).to_owned()
                }
                None => arena[id].detail.to_string(),
            };
            let next = self.numbers.len();
            numbered.insert(
                id,
                *self
                    .numbers
                    .entry((op, arena.ty(id), detail, operands))
                    .or_insert(next),
            );
        }
        numbered[&root]
    }
}

#[derive(Clone, Copy)]
enum Choice {
    Rule(RuleId),
    /// A position in the stepper's list, from 1.
    Number(usize),
}

/// Looks for places at which a list of moves leads to the goal.
struct Search<'a> {
    judge: &'a Judge<'a>,
    stepper: Stepper,
    forms: Forms,
    goal: usize,
    tries: usize,
    /// The first expression that the most moves led to, and their number.
    furthest: (usize, Id),
    /// Moves at different places lead to the same expression in any order, and it is searched from only once.
    searched: FxHashSet<(usize, Id)>,
}

impl Search<'_> {
    fn reaches(&mut self, choices: &[Choice], made: usize) -> Result<bool> {
        let (rules, whole) = (&self.judge.session.rules, self.stepper.whole());
        if made > self.furthest.0 {
            self.furthest = (made, whole);
        }
        let Some(&choice) = choices.get(made) else {
            return Ok(self.forms.number((&self.stepper.arena, whole)) == self.goal);
        };
        // A number means a place in a list whose order depends on the way there.
        let is_by_rules = choices[made..]
            .iter()
            .all(|choice| matches!(choice, Choice::Rule(_)));
        if is_by_rules && !self.searched.insert((made, whole)) {
            return Ok(false);
        }
        for (at, step) in self
            .stepper
            .moves(rules, EVERY_MOVE)?
            .kept
            .iter()
            .enumerate()
        {
            let is_chosen = match choice {
                Choice::Rule(rule) => rules.name(step.rule) == rules.name(rule),
                Choice::Number(number) => number == at + 1,
            };
            if is_chosen && self.tries < MOST_TRIES {
                self.tries += 1;
                self.stepper.apply(rules, at, Detail::NONE)?;
                if self.reaches(choices, made + 1)? {
                    return Ok(true);
                }
                self.stepper.back();
            }
        }
        Ok(false)
    }
}

impl Judge<'_> {
    pub(super) fn first_step(&self) -> Result<Opening> {
        let mut stepper = self.session.separate_stepper(self.typed(self.subject())?);
        let (start, moves) = (
            stepper.whole(),
            stepper.moves(&self.session.rules, EVERY_MOVE)?.kept,
        );
        if moves.is_empty() {
            return Err(reading::error(
                self.subject(),
                "no rewrite applies to this, so there is no step",
            ));
        }
        Ok(Opening {
            stepper,
            start,
            moves,
        })
    }

    pub(super) fn mark_next(&self, answer: &str) -> Result<Mark> {
        let (
            Opening {
                stepper,
                start,
                moves,
            },
            rules,
        ) = (self.first_step()?, &self.session.rules);
        let (arena, word) = (&stepper.arena, answer.trim());
        let judged = |position: usize| match (position, rules.name(moves[position].rule)) {
            (0, rule) => Mark::right(format!(
                "{rule} gives `{}`",
                excerpt(&print(arena, moves[0].context))
            )),
            (_, rule) => Mark::wrong(format!(
                "{rule} is a possible move, but the optimizer takes another first"
            )),
        };
        if rules.find(word).is_some() && self.session.names().all(|name| name != word) {
            let position = moves.iter().position(|step| rules.name(step.rule) == word);
            return Ok(position.map_or_else(
                || Mark::wrong(format!("{word} does not apply here")),
                judged,
            ));
        }
        let claim = self
            .typed_beside(answer)
            .map_err(|error| error.suggest(word, rules.ids().map(|rule| rules.name(rule))))?;
        let mut forms = Forms::telling_apart((arena, start), (arena, moves[0].context));
        let form = forms.number((&claim.arena, claim.right));
        if form == forms.number((arena, start)) {
            return Ok(Mark::wrong("that is the expression before the step"));
        }
        if let Some(position) = moves
            .iter()
            .position(|step| forms.number((arena, step.context)) == form)
        {
            return Ok(judged(position));
        }
        Ok(match self.equal_answer(claim, Budget::QUICK) {
            Ok((evidence, how)) => {
                let reason = format!("it is equal ({how}), but no single step leads there");
                Mark::new(Outcome::Wrong, Some(evidence), reason)
            }
            Err(mark) if mark.outcome == Outcome::Wrong => Mark {
                reason: format!(
                    "a step keeps the whole expression equal, but {}",
                    mark.reason
                ),
                ..mark
            },
            Err(_) => Mark::wrong("no single step leads there"),
        })
    }

    /// The start on the left and the goal on the right.
    pub(super) fn goal(&self, field: &Field) -> Result<TypedClaim> {
        let claim = self.typed_beside(field.value())?;
        match [claim.left, claim.right].map(|side| claim.arena.ty(side)) {
            [start, goal] if start != goal => {
                Err(field.error(format!("the goal has type {goal}, and the start {start}")))
            }
            _ if claim.left == claim.right => Err(field.error("the goal is the start")),
            _ => Ok(claim),
        }
    }

    pub(super) fn mark_moves(&self, answer: &str) -> Result<Mark> {
        let (choices, rules) = (self.choices(answer)?, &self.session.rules);
        let field = self
            .exercise
            .field("goal")
            .ok_or_else(|| reading::error(answer, "the exercise has no goal"))?;
        let (claim, Opening { stepper, start, .. }) = (self.goal(field)?, self.first_step()?);
        let mut forms = Forms::telling_apart((&stepper.arena, start), (&claim.arena, claim.right));
        let goal = forms.number((&claim.arena, claim.right));
        let mut search = Search {
            judge: self,
            stepper,
            forms,
            goal,
            tries: 0,
            furthest: (0, start),
            searched: FxHashSet::default(),
        };
        let (is_reached, count) = (search.reaches(&choices, 0)?, counted(choices.len(), "move"));
        let (made, last) = (
            search.furthest.0,
            excerpt(&print(&search.stepper.arena, search.furthest.1)),
        );
        Ok(
            match (
                self.exercise.at_most.filter(|&most| choices.len() > most),
                choices.get(made),
            ) {
                (Some(most), _) if is_reached => {
                    let reason =
                        format!("it reaches the goal, but takes {count}, and the limit is {most}");
                    Mark::new(Outcome::TooLarge, Some(Evidence::Proved), reason)
                }
                _ if is_reached => Mark::right(format!("it reaches the goal in {count}")),
                _ if search.tries == MOST_TRIES => super::equality::undecided(
                    "the rules apply in too many places to try; give the moves by their numbers",
                ),
                (_, Some(Choice::Rule(rule))) => Mark::wrong(format!(
                    "move {}, {}, does not apply to `{last}`",
                    made + 1,
                    rules.name(*rule)
                )),
                (_, Some(Choice::Number(number))) => {
                    Mark::wrong(format!("`{last}` has no move numbered {number}"))
                }
                (_, None) => Mark::wrong(format!("it ends at `{last}`, which is not the goal")),
            },
        )
    }

    fn choices(&self, answer: &str) -> Result<Vec<Choice>> {
        let (rules, mut at, mut choices) = (&self.session.rules, 0, Vec::new());
        for word in answer.split([',', ';', ' ', '\t', '\n', '\u{a0}']) {
            let span = Span::new(at, at + word.len());
            at = span.end + answer[span.end..].chars().next().map_or(0, char::len_utf8);
            choices.push(match (word.parse(), rules.find(&word.replace(['−', '–'], "-"))) {
                _ if word.is_empty() => continue,
                (Ok(number), _) => Choice::Number(number),
                (_, Some(rule)) => Choice::Rule(rule),
                _ => {
                    let opening = self.first_step()?.moves;
                    let first = listed(opening.iter().take(1).map(|step| rules.name(step.rule)), "or");
                    return Err(Diagnostic::new(span, format!("`{}` is not the name of a rule", excerpt(word)))
                        .help(format!(
                            "a move is a rule's name, such as `{first}`, or its number in the stepper's list"
                        ))
                        .suggest(word, rules.ids().map(|rule| rules.name(rule))));
                }
            });
        }
        if choices.len() > MOST_MOVES {
            return Err(reading::error(
                answer,
                format!("the answer passes the limit of {MOST_MOVES} moves"),
            ));
        }
        Ok(choices)
    }
}
