//! Puts each step of a trace to the prover.

use super::Session;
use super::answer::Simplified;
use super::checking::{Prover, conjunction};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval::substitute;
use crate::ir::{Arena, Assumption, Assumptions, Id, Op};
use crate::prove::{Budget, Outcome, Verdict};
use crate::rewrite::Step;
use crate::rule::TypedClaim;
use rustc_hash::{FxHashMap, FxHashSet};

impl Session {
    /// Gives each step of a trace its verdict.
    pub(super) fn verify(
        &mut self,
        found: &mut Simplified,
        givens: &[Id],
        span: Span,
    ) -> Result<()> {
        let (prover, trace, mut has_rounded) = (self.prover(), &found.trace, false);
        let is_close = |outcome: &Outcome| {
            outcome
                .counterexample
                .as_ref()
                .is_some_and(|wrong| wrong.is_within_rounding)
        };
        for (step, number) in trace.steps.kept.iter().zip(1..) {
            let (local, assuming) = local_claim(&trace.arena, step);
            let mut outcome = prover.quick().prove(&[local], assuming, false).outcome;
            let rounds =
                |outcome: &Outcome| is_close(outcome) && makes_a_constant(&trace.arena, step);
            if outcome.verdict != Verdict::Proved && !rounds(&outcome) && step.is_whole {
                // What a step rests on may lie anywhere in the input, and promises are about the input only.
                let mut arena = trace.arena.clone();
                let condition = conjunction(&mut arena, givens);
                let earlier = trace.steps.kept[..number - 1]
                    .last()
                    .filter(|_| self.settings.assumptions.is_empty());
                let left = earlier.map_or(trace.input, |earlier| earlier.context);
                let claim = TypedClaim::new(arena, left, step.context, condition);
                outcome = Prover {
                    budget: Budget::QUICK,
                    ..prover.clone()
                }
                .prove(&[claim], self.settings.assumptions, false)
                .outcome;
            } else if outcome.verdict == Verdict::Refuted {
                outcome.verdict = Verdict::Unknown;
            }
            self.cancel.check()?;
            let name = self.rules.name(step.rule).to_owned();
            if rounds(&outcome) && !std::mem::replace(&mut has_rounded, true) {
                let message = format!(
                    "step {number}, {name}, rounds a constant, so exact arithmetic cannot confirm it"
                );
                self.warn(
                    Diagnostic::new(span, message).help("`real-math` allows rounding to change"),
                );
            }
            // Past a rounded constant, a small difference from the input shows nothing, nor does one in a comparison.
            let is_excused =
                has_rounded && (is_close(&outcome) || !trace.arena.scalar(trace.input).is_float());
            if outcome.verdict == Verdict::Refuted && is_excused {
                outcome.verdict = Verdict::Unknown;
            }
            if let Some(wrong) = outcome.counterexample.as_ref().filter(|_| {
                outcome.verdict == Verdict::Refuted && !found.verdicts.contains(&Verdict::Refuted)
            }) {
                let inputs: Vec<String> = wrong
                    .inputs
                    .iter()
                    .map(|input| format!("{} = {}", input.expression, input.value))
                    .collect();
                self.warn(Diagnostic::new(
                    span,
                    format!("step {number}, {name}, is refuted at {}", inputs.join(", ")),
                ));
            }
            found.verdicts.push(outcome.verdict);
        }
        Ok(())
    }
}

fn makes_a_constant(arena: &Arena, step: &Step) -> bool {
    let before: FxHashSet<Id> = arena.walk(step.before).into_iter().collect();
    arena
        .walk_until(&[step.after], |id| before.contains(&id))
        .into_iter()
        .any(|id| arena.op(id) == Op::Const)
}

/// A step alone, with a variable for each part that it carries over unchanged. Most steps can be proved so, and cheaply.
fn local_claim(arena: &Arena, step: &Step) -> (TypedClaim, Assumptions) {
    let mut arena = arena.clone();
    let before: FxHashSet<Id> = arena.walk(step.before).into_iter().collect();
    let is_kept = |arena: &Arena, id: Id| {
        id != step.before
            && before.contains(&id)
            && crate::analysis::sharing::can_be_named(arena, id)
    };
    let mut kept = Vec::new();
    arena.walk_until(&[step.after], |id| {
        (
            is_kept(&arena, id),
            kept.extend(is_kept(&arena, id).then_some(id)),
        )
            .0
    });
    let variables: FxHashMap<Id, Id> = kept
        .into_iter()
        .map(|id| {
            (
                id,
                arena.variable(&format!("part {}", id.index()), arena.ty(id)),
            )
        })
        .collect();
    let [left, right] = [step.before, step.after]
        .map(|side| substitute(&mut arena, side, |id| variables.get(&id).copied()));
    let tolerances = step
        .assumes
        .iter()
        .filter(|assumption| matches!(assumption, Assumption::RealMath | Assumption::NoSignedZero));
    (
        TypedClaim::new(arena, left, right, None),
        tolerances.fold(Assumptions::NONE, |all, one| all | one),
    )
}
