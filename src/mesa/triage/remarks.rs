//! Explains what a counterexample owes to the way that NIR matches and builds, which the tuple does not show.

use crate::diagnostic::excerpt;
use crate::mesa::notation::Transform;
use crate::mesa::translate::{Case, MissingLanes};
use crate::prove::{Outcome, Verdict};

const ONLY_ON_VECTORS: &str =
    "It is right where the root has one lane, and NIR also matches it on vectors.";
const ONLY_FOR_THE_OTHER_ZERO: &str = "It fails only because Mesa 24 lets a zero in a search match either zero. \
    Mesa 26 does not: choose it with `:set mesa 26` or `--mesa 26`.";

/// The sentences to add to the advice.
pub fn on_counterexample(transform: &Transform, cases: &[Case], outcome: &Outcome) -> Vec<String> {
    let Some(counterexample) = &outcome.counterexample else {
        return Vec::new();
    };
    let refuted = &cases[counterexample.typing];

    let mut remarks = Vec::new();
    if let Some(missing) = &refuted.missing_lanes {
        remarks.push(on_missing_lanes(transform, missing));
    }
    if refuted.lanes > 1 && is_proved_where(cases, outcome, |case| case.lanes == 1) {
        remarks.push(ONLY_ON_VECTORS.to_owned());
    }
    if refuted.has_either_zero && is_proved_where(cases, outcome, |case| !case.has_either_zero) {
        remarks.push(ONLY_FOR_THE_OTHER_ZERO.to_owned());
    }
    remarks
}

fn on_missing_lanes(transform: &Transform, missing: &MissingLanes) -> String {
    let filler = &missing.filler;
    if let Some(name) = transform.nodes[missing.at].variable_name() {
        return format!(
            "The replacement reads more lanes of {name} than the search matched. NIR fills them with {filler}: lane 0 \
             of the vector that {name} was taken from."
        );
    }
    let instruction = excerpt(&transform.text(missing.at));
    format!("The replacement reads a lane that `{instruction}` lacks: {filler}.")
}

/// Whether there are such cases, and all of them are proved.
fn is_proved_where(cases: &[Case], outcome: &Outcome, is_wanted: fn(&Case) -> bool) -> bool {
    let mut verdicts = Vec::new();
    for (case, typing) in cases.iter().zip(&outcome.typings) {
        if is_wanted(case) && !typing.is_vacuous {
            verdicts.push(typing.verdict);
        }
    }
    !verdicts.is_empty() && verdicts.iter().all(|&verdict| verdict == Verdict::Proved)
}
