//! Finds what an assumption that is not made would gain, and an input that shows why it is needed.

use super::rules::{RuleId, RuleSet};
use super::step::Detail;
use super::trace::{Problem, Trace, simplify};
use crate::diagnostic::Result;
use crate::eval::{self, Hazard, edges::Trials};
use crate::ir::{Arena, Assumption, Assumptions, Id, Op};
use crate::syntax::{print, value_text};
use Assumption::*;

const STEPS_SEARCHED: usize = 300;
const MOST_NOTES: usize = 3;
const NODES_EVALUATED: usize = 30_000;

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

fn bears_on(assumption: Assumption, arena: &Arena, id: Id) -> bool {
    let (op, scalar) = (arena.op(id), arena.scalar(id));
    match assumption {
        NoOverflow => Hazard::can_overflow(op, scalar),
        NoUndefined => {
            scalar.is_int()
                && matches!(
                    op,
                    Op::Div | Op::Rem | Op::FloorDiv | Op::Mod | Op::Shl | Op::Shr | Op::Cast
                )
                && arena
                    .args(id)
                    .last()
                    .is_some_and(|&last| !arena.is_literal(last))
        }
        _ => scalar.part().is_float(),
    }
}

/// The first step of `trace` that some input shows to need a new assumption, or else the first that names one.
fn note(problem: &Problem, trace: &mut Trace, needs: Assumptions) -> Option<HeldBack> {
    let steps = &trace.steps.kept;
    let mut needing = (0..steps.len()).filter(|&at| {
        !steps[at]
            .assumes
            .without(problem.assumptions.implied())
            .is_empty()
    });
    let shown = needing.clone().take(3).find_map(|at| {
        let before = at
            .checked_sub(1)
            .map_or(problem.root, |earlier| steps[earlier].context);
        Some((
            at,
            Some(witness(
                problem,
                &mut trace.arena,
                before,
                steps[at].context,
            )?),
        ))
    });
    let (at, breaks_at) = shown.or_else(|| Some((needing.next()?, None)))?;
    let step = &steps[at];
    let text = |id: Id| print(&trace.arena, id);
    Some(HeldBack {
        rule: step.rule,
        needs,
        before: text(step.before),
        after: text(step.after),
        result: text(trace.result),
        breaks_at,
    })
}

/// An input at which the expression is still right before a step, and wrong after it.
fn witness(
    problem: &Problem,
    arena: &mut Arena,
    before: Id,
    after: Id,
) -> Option<Vec<(String, String)>> {
    let trials = Trials::new(
        arena,
        &[&[problem.root, before, after], &problem.givens[..]].concat(),
    );
    let (inputs, _) = trials.find(NODES_EVALUATED / trials.cost(), |values| {
        let is_right = |form: Id| values.allows(arena, problem.root, form, problem.assumptions);
        problem.givens.iter().all(|&given| values.holds(given))
            && !is_right(after)
            && is_right(before)
            && values.keeps(arena, problem.root, problem.assumptions)
    })?;
    let variables = trials.variables().to_vec();
    let text = |variable: Id| {
        let value = match &inputs.variables[&variable][..] {
            &[only] if !only.scalar.is_complex() => value_text(only),
            lanes => {
                let literal = eval::lanes_to_node(arena, lanes);
                print(arena, literal)
            }
        };
        (arena.name(variable).to_owned(), value)
    };
    Some(variables.into_iter().map(text).collect())
}
