//! Finds the fewest assumptions under which a refuted claim holds.
//!
//! There are few assumptions, so every set of them is tried, smallest first. `a * 0.0 => 0.0` fails
//! under `no-nan` at a negative `a`, and under `no-signed-zero` at a NaN, and is proved under both.
//!
//! More assumptions only rule out more inputs, so a claim that fails under a set fails under each
//! subset too. A search under the largest sets therefore comes first, and often ends the work.

use super::judge::{Aim, Finding, Judge};
use super::settings::Settings;
use crate::ir::{Assumption, Assumptions};
use crate::rule::TypedClaim;
use std::borrow::Cow;

#[derive(Default)]
pub struct Repairs {
    /// The first set under which the claim is proved.
    pub proved: Option<Assumptions>,
    /// The first set before that one under which it is neither proved nor refuted.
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
    // The typing that failed is the likeliest to fail again.
    let mut claims: Vec<&TypedClaim> = claims.iter().map(Cow::as_ref).collect();
    claims.swap(0, refuted);

    let every_assumption = set_of(u32::MAX);
    let all_but_real_math = every_assumption.without(Assumption::RealMath);
    // No subset of one of these is tried.
    let mut hopeless = vec![assumed.implied()];
    for set in [every_assumption, all_but_real_math] {
        if search_refutes(judge, &claims, set) {
            hopeless.push(set);
        }
    }

    let mut repairs = Repairs::default();
    let mut budget = settings.budget;
    for set in candidates(assumed) {
        let is_hopeless = hopeless.iter().any(|&other| set.without(other).is_empty());
        if (settings.cancel)() || is_hopeless || search_refutes(judge, &claims, set) {
            continue;
        }

        match judge_all(judge, &claims, set, Aim::Prove(budget)) {
            Finding::Proved(_) => {
                repairs.proved = Some(set);
                break;
            }
            // A larger set is unlikely to be easier to prove, unless it adds `real-math`.
            Finding::Tested => {
                repairs.tested = repairs.tested.or(Some(set));
                hopeless.push(all_but_real_math | set);
                budget = settings.budget.reduced();
            }
            _ => {}
        }
    }
    repairs
}

/// Every set that lists nothing which its `real-math` implies. Those without `real-math` come
/// first, then the smaller, then those that add less to `assumed`.
fn candidates(assumed: Assumptions) -> Vec<Assumptions> {
    let real_math = Assumptions::from(Assumption::RealMath);
    let implied_by_real_math = real_math.implied().without(real_math);

    let mut sets = Vec::new();
    for members in 1..1 << Assumption::ALL.len() {
        let set = set_of(members);
        let is_redundant =
            set.has(Assumption::RealMath) && set.without(implied_by_real_math) != set;
        if !is_redundant {
            sets.push(set);
        }
    }

    sets.sort_by_key(|set| {
        let size = set.iter().count();
        let added = set.without(assumed).iter().count();
        (set.has(Assumption::RealMath), size, added)
    });
    sets
}

/// The assumptions whose positions in [`Assumption::ALL`] are the set bits of `members`.
fn set_of(members: u32) -> Assumptions {
    let mut set = Assumptions::NONE;
    for (position, assumption) in Assumption::ALL.into_iter().enumerate() {
        if (members >> position) & 1 == 1 {
            set |= assumption;
        }
    }
    set
}

fn search_refutes(judge: &mut Judge, claims: &[&TypedClaim], assuming: Assumptions) -> bool {
    let finding = judge_all(judge, claims, assuming, Aim::Refute);
    matches!(finding, Finding::Refuted(..))
}

/// The first finding that stands in the way of a proof, or else a proof. A set that leaves no input
/// at any typing repairs nothing, and gives `Vacuous`.
fn judge_all(
    judge: &mut Judge,
    claims: &[&TypedClaim],
    assuming: Assumptions,
    aim: Aim,
) -> Finding {
    let mut overall = Finding::Vacuous;
    for claim in claims {
        match judge.judge(claim, assuming, aim).finding {
            Finding::Vacuous => {}
            Finding::Tested | Finding::Untested if aim == Aim::Refute => {}
            proved @ Finding::Proved(_) => overall = proved,
            obstacle => return obstacle,
        }
    }
    overall
}
