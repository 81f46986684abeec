//! Finds what an assumption that is not made would gain, and an input that shows why it is needed.

use super::rules::{RuleId, RuleSet};
use super::step::Detail;
use super::trace::{Problem, Trace, simplify};
use super::witness::{self, Suspect};
use crate::diagnostic::Result;
use crate::eval::Hazard;
use crate::ir::{Arena, Assumption, Assumptions, Id, Op};
use crate::syntax::print;
use Assumption::*;

const STEPS_SEARCHED: usize = 300;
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
}

/// The rewrites that only a missing assumption kept from giving fewer than `operations` operations.
pub fn held_back(problem: &Problem, rules: &RuleSet, operations: usize) -> Result<Vec<HeldBack>> {
    let arena = &problem.arena;
    if operations == 0 || rules.saturates || rules.costs != super::Costs::OPERATIONS {
        return Ok(Vec::new());
    }
    let nodes = arena.walk(problem.root);
    let trials: [Assumptions; 7] = [
        NoSignedZero.into(),
        NoNan.into(),
        NoInf.into(),
        NoOverflow.into(),
        NoUndefined.into(),
        Assumptions::from(NoNan) | NoSignedZero | NoInf,
        RealMath.into(),
    ];
    let (mut notes, mut least) = (Vec::<HeldBack>::new(), operations);
    for trial in trials {
        let missing = trial.without(problem.assumptions.implied());
        if !missing
            .iter()
            .any(|assumption| nodes.iter().any(|&id| bears_on(assumption, arena, id)))
            || notes.len() == MOST_NOTES
        {
            continue;
        }
        let mut trace = simplify(
            Problem {
                assumptions: problem.assumptions | missing,
                ..problem.clone()
            },
            rules,
            Detail {
                steps: STEPS_SEARCHED,
                needs_whole: true,
            },
        )?;
        let reached = trace.arena.count_operations(trace.result);
        // A set that holds others has to do better than they did.
        let is_broad = trial.implied().iter().count() > 1;
        if reached < if is_broad { least } else { operations } {
            least = least.min(reached);
            let needs = if trial.has(RealMath) {
                trial
            } else {
                trace.assumes.without(problem.assumptions.implied())
            };
            notes.extend(
                note(problem, &mut trace, needs)
                    .filter(|note| notes.iter().all(|earlier| earlier.result != note.result)),
            );
        }
    }
    Ok(notes)
}

/// Whether `assumption` promises anything about the node `id`.
fn bears_on(assumption: Assumption, arena: &Arena, id: Id) -> bool {
    let op = arena.op(id);
    let scalar = arena.scalar(id);
    match assumption {
        NoOverflow => Hazard::can_overflow(op, scalar),
        NoUndefined => {
            let can_be_undefined = op.is_division() || matches!(op, Op::Shl | Op::Shr | Op::Cast);
            // The divisor, the count or the converted value decides, and a literal is known.
            let deciding = arena.args(id).last();
            let is_open = deciding.is_some_and(|&operand| !arena.is_literal(operand));
            scalar.is_int() && can_be_undefined && is_open
        }
        NoNan | NoInf | NoSignedZero | RealMath => scalar.part().is_float(),
    }
}

/// A note on the first step of `trace` that some input shows to need a new assumption, or else on
/// the first that names one.
fn note(problem: &Problem, trace: &mut Trace, needs: Assumptions) -> Option<HeldBack> {
    let mut steps = Vec::new();
    let mut suspects = Vec::new();
    let mut whole = problem.root;
    for step in &trace.steps.kept {
        let missing = step.assumes.without(problem.assumptions.implied());
        if !missing.is_empty() && steps.len() < MOST_SUSPECTS {
            steps.push(step);
            suspects.push(Suspect {
                before: whole,
                after: step.context,
                old_part: step.before,
                new_part: step.after,
            });
        }
        whole = step.context;
    }

    let witness = witness::find(problem, &trace.arena, &suspects);
    let step = match &witness {
        Some(witness) => steps[witness.suspect],
        None => steps.first()?,
    };
    Some(HeldBack {
        rule: step.rule,
        needs,
        before: print(&trace.arena, step.before),
        after: print(&trace.arena, step.after),
        result: print(&trace.arena, trace.result),
        breaks_at: witness.map(|witness| witness.describe(&mut trace.arena)),
    })
}
