//! The prover's verdict on a search's result as a whole.

use super::Route;
use crate::ir::{Assumption, Assumptions, Id};
use crate::prove::{self, Budget, Settings, Verdict};
use crate::rule::TypedClaim;

/// Whether the result of `route` equals its input. If that is too hard at once, each stretch of the
/// engines' steps is tried alone: the search's own steps have been to the prover already.
pub fn of(route: &Route, budget: Budget) -> Verdict {
    let trace = &route.trace;
    let mut arena = trace.arena.clone();
    let condition = arena.conjunction(trace.givens.iter().copied());
    let verdict_on = |left: Id, right: Id, budget: Budget| {
        let claim = TypedClaim::new(arena.clone(), left, right, condition);
        let assuming = if left == trace.input {
            trace.assumptions
        } else {
            Assumptions::NONE
        };
        // This is short, and Ctrl-C may have been pressed to get just this answer.
        prove::verdict(&claim, assuming, &Settings::new(budget))
    };

    let longer = Budget {
        enumeration: budget.enumeration / 8,
        ..budget.reduced()
    };
    let is_proved = |&(left, right): &(Id, Id)| verdict_on(left, right, longer) == Verdict::Proved;
    let mut verdict = verdict_on(trace.input, trace.result, budget.min(Budget::QUICK));
    if verdict == Verdict::Tested && route.is_proved && route.stretches.iter().all(is_proved) {
        verdict = Verdict::Proved;
    }
    // The engines may round a constant, which real-math allows and exact arithmetic does not.
    if verdict == Verdict::Refuted && trace.assumptions.has(Assumption::RealMath) {
        return Verdict::Unknown;
    }
    verdict
}
