//! A second look at a rule whose sides agree, for the two ways in which pleat's model is kinder than NIR.
//!
//! pleat gives every operation a value, so the sides may agree where NIR defines the search and leaves the replacement
//! undefined. And among real numbers a conversion loses nothing, so `(('~f2f32', ('f2f16', 'a@32')), a)` is proved.

use super::inquiry::{Finding, Inquiry, Refutation, Standing};
use super::variants::{self, where_defined};
use super::{Class, Triage};
use crate::ir::Assumptions;
use crate::mesa::lints::Preemption;
use crate::mesa::translate::Case;
use crate::prove::{Counterexample, Method, Outcome, Verdict};
use crate::rule::TypedClaim;
use crate::syntax::print;

impl Inquiry<'_> {
    /// The triage of a rule that `outcome` does not refute, if it needs one. This may lower the verdict in `outcome`.
    pub fn second_look(&self, preemptions: &[Preemption], outcome: &mut Outcome) -> Option<Triage> {
        if let Some(triage) = self.undefined_replacement(preemptions, outcome) {
            return Some(triage);
        }
        if outcome.verdict == Verdict::Proved && self.loses_in_conversions() {
            return Some(Class::Approximate.because("It takes its conversions to lose nothing."));
        }
        None
    }

    /// Refutes a rule that makes a defined value undefined.
    fn undefined_replacement(
        &self,
        preemptions: &[Preemption],
        outcome: &mut Outcome,
    ) -> Option<Triage> {
        let inquiry = self
            .with_rounding()
            .only_where(|case| case.replacement_undefined.is_some());
        let variant =
            |case: &Case| variants::unless_preempted(variants::stays_defined(case), preemptions);

        match inquiry.ask(Assumptions::NONE, variant) {
            Finding::Refuted(mut refutation) => {
                let claim = &self.cases[refutation.counterexample.typing].claim;
                restate(&mut refutation.counterexample, claim);
                record_refutation(outcome, refutation);
                Some(
                    Class::Undefined.because(
                        "NIR defines the search here, and leaves the replacement undefined.",
                    ),
                )
            }
            Finding::Stands(Standing::Tested) | Finding::Unsupported => {
                if outcome.verdict == Verdict::Proved {
                    lower_to_tested(outcome, &inquiry.asked);
                }
                None
            }
            Finding::Stands(Standing::Proved) | Finding::NoInputs => None,
        }
    }

    /// Whether an inexact rule has conversions that can lose something, and fails once floats round.
    fn loses_in_conversions(&self) -> bool {
        if !self.is_inexact() {
            return false;
        }
        let inquiry = self
            .with_rounding()
            .only_where(|case| case.lossless.is_some());
        inquiry.ask(Assumptions::NONE, where_defined).is_refuted()
    }
}

/// Makes a counterexample to [`variants::stays_defined`] speak of the rule's own `claim`: it shows the search up to its
/// value, and the replacement as undefined.
fn restate(counterexample: &mut Counterexample, claim: &TypedClaim) {
    let search = print(&claim.arena, claim.left);
    let steps = &mut counterexample.left;
    match steps.iter().position(|step| step.expression == search) {
        Some(last) => steps.truncate(last + 1),
        None => steps.clear(),
    }

    if let Some(mut whole) = counterexample.right.pop() {
        whole.expression = print(&claim.arena, claim.right);
        whole.ty = claim.arena.ty(claim.right);
        whole.value = "undefined".to_owned();
        counterexample.right = vec![whole];
    }
}

fn record_refutation(outcome: &mut Outcome, refutation: Refutation) {
    let typing = &mut outcome.typings[refutation.counterexample.typing];
    typing.verdict = Verdict::Refuted;
    typing.method = Some(refutation.method);

    outcome.verdict = Verdict::Refuted;
    outcome.method = Some(refutation.method);
    outcome.message = None;
    outcome.counterexample = Some(refutation.counterexample);
}

/// Takes back the proof of these cases, for which it is not proved that the replacement is defined.
fn lower_to_tested(outcome: &mut Outcome, cases: &[usize]) {
    outcome.verdict = Verdict::Tested;
    outcome.method = Some(Method::Search);
    for &case in cases {
        outcome.typings[case].verdict = Verdict::Tested;
        outcome.typings[case].method = Some(Method::Search);
    }
}
