//! `:verify`: translation validation, which proves the steps of one run and not the optimizer.
//!
//! Each step is first tried alone, with a fresh variable for each part that it only carries over:
//! `(a * b) + 0 → a * b` becomes the claim `p + 0 => p`, which is cheap to prove. A step may rest on
//! more than it shows, such as a `given` or the condition of the arm that it is in. So if the local
//! claim is not proved, the whole expression before the step is compared with the whole after it.
//! Only that second claim can refute a step.

use super::Prover;
use crate::analysis::sharing::can_be_named;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval::substitute;
use crate::ir::{Arena, Assumption, Assumptions, Id, Op};
use crate::prove::{Budget, Outcome, Verdict};
use crate::rewrite::{Step, Trace};
use crate::rule::TypedClaim;
use crate::session::Session;
use rustc_hash::{FxHashMap, FxHashSet};

impl Session {
    /// The verdict on each step of a trace. Warnings point at `span`.
    pub(in crate::session) fn verify(&mut self, trace: &Trace, span: Span) -> Result<Vec<Verdict>> {
        let mut verdicts = Vec::new();
        let mut has_rounded = false;
        for (position, step) in trace.steps.kept.iter().enumerate() {
            let mut outcome = self.check_step(trace, position);
            self.cancel.check()?;
            let subject = format!("step {}, {},", position + 1, self.rules.name(step.rule));

            if !has_rounded && rounds_a_constant(&trace.arena, step, &outcome) {
                has_rounded = true;
                self.warn(rounding_warning(&subject, span));
            }
            if has_rounded {
                allow_for_rounding(trace, &mut outcome);
            }

            let is_first_refuted =
                outcome.verdict == Verdict::Refuted && !verdicts.contains(&Verdict::Refuted);
            if is_first_refuted && let Some(inputs) = failing_inputs(&outcome) {
                let message = format!("{subject} is refuted at {inputs}");
                self.warn(Diagnostic::new(span, message));
            }
            verdicts.push(outcome.verdict);
        }
        Ok(verdicts)
    }

    /// What [`Session::verify`] finds of the step at `position`. Earlier steps are checked only if it seems refuted.
    pub(in crate::session) fn outcome_of_step(
        &self,
        trace: &Trace,
        position: usize,
    ) -> Result<Outcome> {
        let mut outcome = self.check_step(trace, position);
        let rounds = |at: usize| {
            rounds_a_constant(
                &trace.arena,
                &trace.steps.kept[at],
                &self.check_step(trace, at),
            )
        };
        let may_round = trace.assumptions.has(Assumption::RealMath);
        if outcome.verdict == Verdict::Refuted && may_round && (0..=position).any(rounds) {
            allow_for_rounding(trace, &mut outcome);
        }
        self.cancel.check()?;
        Ok(outcome)
    }

    /// Tries the step at `position` alone, and then in the whole expression.
    fn check_step(&self, trace: &Trace, position: usize) -> Outcome {
        let step = &trace.steps.kept[position];
        let prover = self.prover();
        let local = local_claim(&trace.arena, step);
        let mut outcome = prover.quick().outcome(&[local], tolerances(step));
        if step.differentiates() {
            outcome.verdict = Verdict::Unknown;
            outcome.message = Some("the prover knows no calculus".to_owned());
            return outcome;
        }

        let is_settled =
            outcome.verdict == Verdict::Proved || rounds_a_constant(&trace.arena, step, &outcome);
        if !is_settled && step.is_whole {
            // Unlike `quick`, this keeps the outside solver.
            let prover = Prover {
                budget: Budget::QUICK,
                ..prover
            };
            let whole = whole_claim(trace, position);
            return prover.outcome(&[whole], trace.assumptions);
        }

        // The local claim says more than the step does, so its counterexample refutes nothing.
        if outcome.verdict == Verdict::Refuted {
            outcome.verdict = Verdict::Unknown;
        }
        outcome
    }
}

/// The claim that the whole expression has the same value after the step at `position` as before.
fn whole_claim(trace: &Trace, position: usize) -> TypedClaim {
    let steps = &trace.steps.kept;
    // An assumption is a promise about the input only, so under one the claim starts from there.
    let before = if position == 0 || !trace.assumptions.is_empty() {
        trace.first_equal_form()
    } else {
        steps[position - 1].context
    };
    let mut arena = trace.arena.clone();
    let condition = arena.conjunction(trace.givens.iter().copied());
    TypedClaim::new(arena, before, steps[position].context, condition)
}

/// Once a constant has been rounded, a small difference from the input shows nothing. Nor does any
/// difference in a result that is no float, such as that of a comparison.
fn allow_for_rounding(trace: &Trace, outcome: &mut Outcome) {
    let is_float = trace.arena.scalar(trace.input).is_float();
    if outcome.verdict == Verdict::Refuted && (is_within_rounding(outcome) || !is_float) {
        outcome.verdict = Verdict::Unknown;
        outcome.message = Some("a constant was rounded, as real-math allows".to_owned());
    }
}

/// A step alone, with a variable for each part that it carries over unchanged.
fn local_claim(arena: &Arena, step: &Step) -> TypedClaim {
    let carried_over = parts_carried_over(arena, step);
    let mut arena = arena.clone();
    let mut variables = FxHashMap::<Id, Id>::default();
    for part in carried_over {
        let name = format!("part {}", part.index());
        variables.insert(part, arena.variable(&name, arena.ty(part)));
    }

    let replacement = |id: Id| variables.get(&id).copied();
    let left = substitute(&mut arena, step.before, replacement);
    let right = substitute(&mut arena, step.after, replacement);
    TypedClaim::new(arena, left, right, None)
}

/// The largest parts of what a step gives that are proper parts of what it was given.
fn parts_carried_over(arena: &Arena, step: &Step) -> Vec<Id> {
    let before: FxHashSet<Id> = arena.walk(step.before).into_iter().collect();
    let mut parts = Vec::new();
    let mut seen = FxHashSet::default();
    let mut pending = vec![step.after];
    while let Some(id) = pending.pop() {
        if !seen.insert(id) {
            continue;
        }
        if id != step.before && before.contains(&id) && can_be_named(arena, id) {
            parts.push(id);
        } else {
            pending.extend(arena.args(id).iter().rev());
        }
    }
    parts
}

/// Those assumptions of a step that loosen what counts as equal. The others are promises about the
/// input, and say nothing of the variables of a local claim.
fn tolerances(step: &Step) -> Assumptions {
    let mut tolerances = Assumptions::NONE;
    for tolerance in [Assumption::RealMath, Assumption::NoSignedZero] {
        if step.assumes.has(tolerance) {
            tolerances |= tolerance;
        }
    }
    tolerances
}

/// Whether a step makes a new constant, and is off by no more than rounding: `0.1 + 0.2` under `real-math`.
fn rounds_a_constant(arena: &Arena, step: &Step, outcome: &Outcome) -> bool {
    if !is_within_rounding(outcome) {
        return false;
    }
    let before: FxHashSet<Id> = arena.walk(step.before).into_iter().collect();
    let new_nodes = arena.walk_until(&[step.after], |id| before.contains(&id));
    new_nodes.into_iter().any(|id| arena.op(id) == Op::Const)
}

fn is_within_rounding(outcome: &Outcome) -> bool {
    let counterexample = outcome.counterexample.as_ref();
    counterexample.is_some_and(|found| found.is_within_rounding)
}

fn rounding_warning(subject: &str, span: Span) -> Diagnostic {
    let message = format!("{subject} rounds a constant, so exact arithmetic cannot confirm it");
    Diagnostic::new(span, message).help("`real-math` allows rounding to change")
}

/// A counterexample's inputs, as in "x = 1, y = 2".
pub fn failing_inputs(outcome: &Outcome) -> Option<String> {
    let inputs = outcome.counterexample.as_ref()?.inputs.iter();
    let bindings: Vec<String> = inputs
        .map(|input| format!("{} = {}", input.expression, input.value))
        .collect();
    Some(bindings.join(", "))
}
