//! Asks the prover whether two expressions are equal, and puts its answer into words.

use super::Judge;
use crate::diagnostic::{excerpt, listed};
use crate::ir::Assumptions;
use crate::prove::{self, Budget, Counterexample, Observation, Settings, Verdict};
use crate::rule::TypedClaim;
use crate::teach::mark::{Evidence, Mark, Outcome};
use std::fmt;

/// For an answer that can earn the mark. It counts work and not time, so every machine gives the same mark.
pub const FULL: Budget = Budget {
    conflicts: 30_000,
    enumeration: 1 << 26,
    ..Budget::STANDARD
};

/// How an equality is known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Support {
    Proved,
    Tested { inputs: u64 },
}

impl Support {
    pub fn mark(self, outcome: Outcome, reason: String) -> Mark {
        let evidence = match self {
            Support::Proved => Evidence::Proved,
            Support::Tested { .. } => Evidence::Tested,
        };
        Mark::new(outcome, Some(evidence), reason)
    }
}

impl fmt::Display for Support {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Support::Proved => write!(f, "proved"),
            Support::Tested { inputs } => write!(f, "tested on {inputs} inputs, not proved"),
        }
    }
}

pub enum Equality {
    Holds(Support),
    Fails(Box<Counterexample>),
    /// No input meets the condition.
    Vacuous,
    Unknown(String),
}

impl Judge<'_> {
    pub(super) fn equality(
        &self,
        claim: TypedClaim,
        assuming: Assumptions,
        budget: Budget,
    ) -> Equality {
        let cancel = self.session.cancel.clone();
        let settings = Settings {
            cancel: &|| cancel.is_set(),
            ..Settings::new(budget)
        };
        let outcome = prove::prove(&[claim], assuming, &settings);
        match (outcome.verdict, outcome.counterexample) {
            (Verdict::Refuted, Some(counterexample)) => Equality::Fails(Box::new(counterexample)),
            _ if outcome.is_cancelled => Equality::Unknown("the proof was interrupted".to_owned()),
            (Verdict::Proved, _) => Equality::Holds(Support::Proved),
            (Verdict::Tested, _) => {
                let counts = outcome.typings.iter().map(|typing| typing.inputs_tested);
                Equality::Holds(Support::Tested {
                    inputs: counts.sum(),
                })
            }
            _ if outcome.typings.iter().all(|typing| typing.is_vacuous) => Equality::Vacuous,
            _ => Equality::Unknown(
                outcome
                    .message
                    .unwrap_or_else(|| "the prover could not decide".to_owned()),
            ),
        }
    }

    /// How it is known that the answer on the right of `claim` equals the expression, or else the mark that it gets.
    pub(super) fn equal_answer(&self, claim: TypedClaim, budget: Budget) -> Result<Support, Mark> {
        let wanted = claim.arena.ty(claim.left);
        let found = claim.arena.ty(claim.right);
        if wanted != found {
            return Err(Mark::wrong(format!(
                "the answer has type {found}, and the expression has type {wanted}"
            )));
        }
        match self.equality(claim, self.session.settings.assumptions, budget) {
            Equality::Holds(support) => Ok(support),
            Equality::Fails(found) => Err(Mark::wrong(
                difference(&found, "the expression", "the answer") + &on_the_way(&found),
            )),
            Equality::Vacuous => Err(undecided(
                "no input meets the exercise's facts and assumptions",
            )),
            Equality::Unknown(reason) => Err(undecided(reason)),
        }
    }
}

pub fn undecided(reason: impl Into<String>) -> Mark {
    Mark::new(Outcome::Undecided, None, reason)
}

/// `x = 1, c = 3`.
pub fn input(counterexample: &Counterexample) -> String {
    let values = counterexample
        .inputs
        .iter()
        .map(|input| format!("{} = {}", input.expression, input.value));
    values.collect::<Vec<_>>().join(", ")
}

/// The values inside a small answer, which show a missing bracket or an overflow.
fn on_the_way(counterexample: &Counterexample) -> String {
    const MOST_PARTS: usize = 4;
    let Some((_, inner)) = counterexample.right.split_last() else {
        return String::new();
    };
    if inner.is_empty() || inner.len() > MOST_PARTS {
        return String::new();
    }
    let fact = |part: &Observation| format!("`{}` is {}", excerpt(&part.expression), part.value);
    format!("; in it, {}", listed(inner.iter().map(fact), "and"))
}

/// "at x = -1, the expression is 0 and the answer is -1".
pub fn difference(counterexample: &Counterexample, left: &str, right: &str) -> String {
    let value = |side: &[Observation]| {
        side.last()
            .map(|whole| whole.value.clone())
            .unwrap_or_default()
    };
    let place = if counterexample.inputs.is_empty() {
        String::new()
    } else {
        format!("at {}, ", input(counterexample))
    };
    format!(
        "{place}{left} is {} and {right} is {}",
        value(&counterexample.left),
        value(&counterexample.right)
    )
}
