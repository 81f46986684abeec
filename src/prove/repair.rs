//! Finds the fewest assumptions under which a refuted claim holds.

use super::judge::{Finding, Judge};
use super::settings::{Budget, Settings};
use crate::ir::{Assumption, Assumptions};
use crate::rule::TypedClaim;
use std::borrow::Cow;

#[derive(Default)]
pub struct Repairs {
    pub proved: Option<Assumptions>,
    pub tested: Option<Assumptions>,
}

/// `refuted` is the index of a typing that fails under `assumed`.
pub fn find(
    judge: &mut Judge,
    claims: &[Cow<TypedClaim>],
    refuted: usize,
    assumed: Assumptions,
    settings: &Settings,
) -> Repairs {
    let mut order: Vec<&TypedClaim> = claims.iter().map(Cow::as_ref).collect();
    order.swap(0, refuted);
    // More assumptions only help, so a set within one that fails fails too.
    let (mut repairs, mut failed) = (Repairs::default(), vec![assumed.implied()]);
    let everything = [
        Assumption::NoNan,
        Assumption::NoInf,
        Assumption::NoSignedZero,
        Assumption::NoOverflow,
        Assumption::NoUndefined,
    ];
    let everything = everything
        .into_iter()
        .fold(Assumptions::NONE, |set, assumption| set | assumption);
    for set in [everything | Assumption::RealMath, everything] {
        if matches!(judge_all(judge, &order, set, None), Finding::Refuted(..)) {
            failed.push(set);
        }
    }
    for set in candidates(assumed) {
        if (settings.cancel)() || failed.iter().any(|&larger| set.without(larger).is_empty()) {
            continue;
        }
        let budget = if repairs.tested.is_some() {
            settings.budget.reduced()
        } else {
            settings.budget
        };
        if matches!(judge_all(judge, &order, set, None), Finding::Refuted(..)) {
            continue;
        }
        match judge_all(judge, &order, set, Some(budget)) {
            Finding::Proved(_) => {
                return Repairs {
                    proved: Some(set),
                    ..repairs
                };
            }
            // Sets that only add to one that could not be proved are passed over, unless they add `real-math`.
            Finding::Tested => {
                repairs.tested = repairs.tested.or(Some(set));
                failed.push(if set.has(Assumption::RealMath) {
                    everything | set
                } else {
                    everything
                });
            }
            _ => {}
        }
    }
    repairs
}

/// Every set, those without `real-math` first, then the smaller, then those that keep more of `assumed`.
fn candidates(assumed: Assumptions) -> Vec<Assumptions> {
    let members = |subset: u32| {
        Assumption::ALL
            .into_iter()
            .zip(0..)
            .filter(move |(_, at)| subset >> at & 1 == 1)
    };
    let set = |subset: u32| {
        members(subset).fold(Assumptions::NONE, |set, (assumption, _)| set | assumption)
    };
    let is_lean = |set: &Assumptions| {
        let implied = Assumptions::from(Assumption::RealMath)
            .implied()
            .without(Assumption::RealMath);
        !set.has(Assumption::RealMath) || set.without(implied) == *set
    };
    let mut sets: Vec<Assumptions> = (1..1 << Assumption::ALL.len())
        .map(set)
        .filter(is_lean)
        .collect();
    sets.sort_by_key(|set| {
        (
            set.has(Assumption::RealMath),
            set.iter().count(),
            set.without(assumed).iter().count(),
        )
    });
    sets
}

/// The first finding that is no proof. A set that leaves no input at any typing repairs nothing.
fn judge_all(
    judge: &mut Judge,
    claims: &[&TypedClaim],
    assuming: Assumptions,
    budget: Option<Budget>,
) -> Finding {
    let mut overall = Finding::Vacuous;
    for claim in claims {
        match judge.judge(claim, assuming, budget) {
            Finding::Vacuous => {}
            Finding::Tested | Finding::Untested if budget.is_none() => {}
            proved @ Finding::Proved(_) => overall = proved,
            other => return other,
        }
    }
    overall
}
