//! Finds what an assumption that is not made would gain, and an input that shows why it is needed.
//!
//! The optimizer runs again under each assumption that bears on the expression. If that ends with fewer operations,
//! the note names a step that relied on the assumption. For `i + 1 > i` it is `add-gt-self`, under `no-overflow`.

use super::witness::{self, Confirmed, Suspect};
use crate::diagnostic::Result;
use crate::eval::Hazard;
use crate::ir::{Arena, Assumption, Assumptions, Id, Op};
use crate::rewrite::costs::Costs;
use crate::rewrite::rules::{RuleId, RuleSet};
use crate::rewrite::simplify::Problem;
use crate::syntax::print;
use Assumption::*;

const MOST_NOTES: usize = 3;
/// A witness is looked for against this many of the steps that need an assumption.
const MOST_SUSPECTS: usize = 3;

#[derive(Clone, Debug)]
pub struct HeldBack {
    pub rule: RuleId,
    pub needs: Assumptions,
    pub before: String,
    pub after: String,
    /// What the whole expression would become.
    pub result: String,
    /// An input on which the step is wrong, if one was found: each variable with its value.
    pub breaks_at: Option<Vec<(String, String)>>,
    /// What goes wrong on that input, as a clause to follow "where": `x - x is NaN`.
    pub cause: Option<String>,
}

/// The rewrites that only a missing assumption kept from giving fewer than `operations` operations.
pub fn held_back(problem: &Problem, rules: &RuleSet, operations: usize) -> Result<Vec<HeldBack>> {
    let mut notes = Vec::<HeldBack>::new();
    if operations == 0 || rules.saturates || rules.costs != Costs::OPERATIONS {
        return Ok(notes);
    }
    let allowed = problem.assumptions.implied();
    let mut fewest = operations;
    for more in worth_trying(problem) {
        let Some(mut trial) = Trial::run(problem, rules, more)? else {
            continue;
        };
        // A set that holds others has to do better than they did.
        let is_broad = more.implied().iter().count() > 1;
        let to_beat = if is_broad { fewest } else { operations };
        let reached = trial.arena.count_operations(trial.result);
        if reached >= to_beat {
            continue;
        }
        fewest = fewest.min(reached);
        if is_broad && !more.has(RealMath) {
            trial = trial.with_fewest_assumptions(problem, rules, more)?;
        }

        let result = print(&trial.arena, trial.result);
        if notes.iter().any(|earlier| earlier.result == result) {
            continue;
        }
        let needs = if more.has(RealMath) {
            more
        } else {
            trial.assumes.without(allowed)
        };
        notes.extend(trial.note(problem, needs, result));
        if notes.len() == MOST_NOTES {
            break;
        }
    }
    Ok(notes)
}

/// The sets of assumptions that would promise something new of the expression, the narrowest first.
fn worth_trying(problem: &Problem) -> impl Iterator<Item = Assumptions> {
    let sets: [Assumptions; 7] = [
        NoSignedZero.into(),
        NoNan.into(),
        NoInf.into(),
        NoOverflow.into(),
        NoUndefined.into(),
        Assumptions::from(NoNan) | NoSignedZero | NoInf,
        RealMath.into(),
    ];
    let mut relevant = Assumptions::NONE;
    for node in problem.arena.walk(problem.root) {
        relevant |= bearing_on(&problem.arena, node);
    }
    let missing = relevant.without(problem.assumptions.implied());
    sets.into_iter()
        .filter(move |set| set.iter().any(|assumption| missing.has(assumption)))
}

/// The assumptions that promise anything about the node `id`.
fn bearing_on(arena: &Arena, id: Id) -> Assumptions {
    let op = arena.op(id);
    let scalar = arena.scalar(id);
    if scalar.part().is_float() {
        return Assumptions::from(RealMath).implied();
    }

    let mut assumptions = Assumptions::NONE;
    if Hazard::can_overflow(op, scalar) {
        assumptions |= Assumptions::from(NoOverflow);
    }
    let can_be_undefined = op.is_division() || matches!(op, Op::Shl | Op::Shr | Op::Cast);
    // The divisor, the count or the converted value decides, and a literal is known.
    let deciding = arena.args(id).last();
    if scalar.is_int()
        && can_be_undefined
        && deciding.is_some_and(|&operand| !arena.is_literal(operand))
    {
        assumptions |= Assumptions::from(NoUndefined);
    }
    assumptions
}

/// A run of the optimizer under more assumptions than the user made. It keeps no trace, but for the suspects.
struct Trial {
    arena: Arena,
    result: Id,
    /// What its steps rest on, all together.
    assumes: Assumptions,
    /// The first steps that needed one of the new assumptions, and their rules.
    suspects: Vec<Suspect>,
    rules: Vec<RuleId>,
}

impl Trial {
    /// `None` if the rules go on without end.
    fn run(problem: &Problem, rules: &RuleSet, more: Assumptions) -> Result<Option<Trial>> {
        let allowed = problem.assumptions.implied();
        let budget = problem.budget();
        let mut bolder = problem.clone();
        bolder.assumptions |= more;
        let mut engine = bolder.engine();

        let mut assumes = Assumptions::NONE;
        let mut suspects = Vec::new();
        let mut suspect_rules = Vec::new();
        while let Some(made) = engine.next_move(rules) {
            if engine.steps == budget {
                return Ok(None);
            }
            let new_part = made.proposal.after;
            let needs_more = !made.proposal.assumes.without(allowed).is_empty();
            if needs_more && suspects.len() < MOST_SUSPECTS {
                let before = engine.context(None, usize::MAX);
                let after = engine.context(Some(new_part), usize::MAX);
                suspects.push(Suspect {
                    before: before.root,
                    after: after.root,
                    old_part: made.before,
                    new_part,
                });
                suspect_rules.push(made.rule);
            }
            assumes |= made.proposal.assumes;
            engine.apply(&made);
        }
        problem.cancel.check()?;

        let result = engine.whole();
        Ok(Some(Trial {
            arena: engine.work.arena,
            result,
            assumes,
            suspects,
            rules: suspect_rules,
        }))
    }

    /// This trial, which was made under `more`, or one that gets as far without some of those.
    fn with_fewest_assumptions(
        mut self,
        problem: &Problem,
        rules: &RuleSet,
        mut more: Assumptions,
    ) -> Result<Trial> {
        let reached = self.arena.count_operations(self.result);
        for assumption in [NoInf, NoNan, NoSignedZero] {
            let fewer = more.without(Assumptions::from(assumption));
            if let Some(trial) = Trial::run(problem, rules, fewer)?
                && trial.arena.count_operations(trial.result) <= reached
            {
                self = trial;
                more = fewer;
            }
        }
        Ok(self)
    }

    /// An input on which a suspect is wrong, and if possible one that calls for just the cure that is offered.
    /// So for `no-nan` it has no infinity, and for `real-math` it shows rounding.
    fn witness(&self, problem: &Problem, needs: Assumptions) -> Option<Confirmed> {
        let misleading = if needs.has(RealMath) {
            Assumptions::from(NoNan) | NoInf | NoSignedZero
        } else if needs.has(NoNan) && !needs.has(NoInf) {
            NoInf.into()
        } else {
            Assumptions::NONE
        };
        if !misleading.without(problem.assumptions.implied()).is_empty() {
            let mut narrower = problem.clone();
            narrower.assumptions |= misleading;
            if let Some(found) = witness::find(&narrower, &self.arena, &self.suspects) {
                return Some(found);
            }
        }
        witness::find(problem, &self.arena, &self.suspects)
    }

    /// A note on the first suspect that some input shows to be wrong, or else on the first.
    fn note(mut self, problem: &Problem, needs: Assumptions, result: String) -> Option<HeldBack> {
        let found = self.witness(problem, needs);
        let position = found.as_ref().map_or(0, |found| found.witness.suspect);
        let suspect = *self.suspects.get(position)?;
        let mut note = HeldBack {
            rule: self.rules[position],
            needs,
            before: print(&self.arena, suspect.old_part),
            after: print(&self.arena, suspect.new_part),
            result,
            breaks_at: None,
            cause: None,
        };
        if let Some(found) = found {
            note.breaks_at = Some(found.witness.describe(&mut self.arena));
            note.cause = Some(found.cause(&mut self.arena, problem.root, suspect, needs));
        }
        Some(note)
    }
}
