//! Gives a rule its verdict and, if it is refuted, says what kind of wrong it is.
//!
//! Mesa has hundreds of rules that are not exact, and most are meant to be so. To tell those from mistakes, the prover
//! is asked again about weaker claims, and the first one that stands names the [`Class`]. `(('udiv', a, a), 1)` is
//! refuted by `a = 0`, and stands once the inputs that NIR leaves undefined are left out: its class is `Undefined`.
//! A rule for which no weaker claim stands is `Ordinary`, and likely a bug.
//!
//! `variants.rs` makes the weaker claims and `inquiry.rs` proves them. `refuted.rs` has the order of the questions,
//! `repair.rs` finds the marks that a rule lacks, `helpers.rs` the helper, and `unrefuted.rs` takes
//! a second look at rules that stand.

mod helpers;
mod inquiry;
mod marking;
mod refuted;
mod remarks;
mod repair;
mod unrefuted;
mod variants;

pub use marking::Marking;

use super::lints::Preemption;
use super::notation::Transform;
use super::translate::NO_SIZE_FITS;
use crate::diagnostic::Result;
use crate::ir::Assumptions;
use crate::prove::{self, Outcome, Settings, Verdict};
use crate::rule::{Dialect, TypedClaim};
use inquiry::Inquiry;

/// The kinds of wrong, in the order in which a maintainer would look at them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Ordinary,
    Special,
    Approximate,
    Undefined,
    Preempted,
}

impl Class {
    pub fn name(self) -> &'static str {
        match self {
            Class::Ordinary => "ordinary",
            Class::Special => "special",
            Class::Approximate => "approximate",
            Class::Undefined => "undefined",
            Class::Preempted => "preempted",
        }
    }

    pub fn heading(self) -> &'static str {
        match self {
            Class::Ordinary => "Wrong on ordinary values",
            Class::Special => "Differs only in a zero's sign, a NaN or an infinity",
            Class::Approximate => "Approximates",
            Class::Undefined => "Differs only where NIR is undefined",
            Class::Preempted => "Wrong only for constants that an earlier rule takes",
        }
    }

    /// A triage of this class, with no marks to offer.
    fn because(self, advice: impl Into<String>) -> Triage {
        Triage {
            class: self,
            marks: Vec::new(),
            repair: None,
            advice: advice.into(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Triage {
    pub class: Class,
    /// The names of the marks that the rule lacks.
    pub marks: Vec<&'static str>,
    pub repair: Option<Repair>,
    /// What would repair or excuse the rule, in sentences.
    pub advice: String,
}

#[derive(Clone, Debug)]
pub struct Repair {
    /// The marks that the rule lacks and their instructions, in words.
    pub lacks: String,
    /// The rule with them.
    pub rule: String,
}

/// All that is found about one rule.
pub struct Judgement {
    /// The claim of each case, in the order of the outcome's typings.
    pub claims: Vec<TypedClaim>,
    pub outcome: Outcome,
    pub triage: Option<Triage>,
}

impl Transform {
    /// Proves or refutes the rule. `also` is assumed on top of what its marks allow, and `preemptions` are the
    /// constants that earlier rules of its pass take from it.
    pub fn judge(
        &self,
        dialect: &Dialect,
        also: Assumptions,
        preemptions: &[Preemption],
        settings: &Settings,
    ) -> Result<Judgement> {
        let cases = self.cases(dialect)?;
        let claims: Vec<TypedClaim> = cases.iter().map(|case| case.claim.clone()).collect();
        let assuming = self.tolerance() | also;
        // Triage looks for the assumptions that would repair a rule by itself.
        let settings = Settings {
            find_holds_with: false,
            ..*settings
        };

        let mut outcome = prove::prove(&claims, assuming, &settings);
        if cases.is_empty() {
            outcome.message = Some(NO_SIZE_FITS.to_owned());
        }
        // The translation adds variables of its own, such as `zero1`.
        for typing in &mut outcome.typings {
            typing
                .variables
                .retain(|(name, _)| self.first_use(name).is_some());
        }

        let inquiry = Inquiry::new(self, dialect, &cases, assuming, &settings);
        let triage = if outcome.verdict == Verdict::Refuted {
            let mut triage = inquiry.classify(preemptions, &mut outcome);
            for remark in remarks::on_counterexample(self, &cases, &outcome) {
                triage.advice += &format!(" {remark}");
            }
            Some(triage)
        } else {
            inquiry.second_look(preemptions, &mut outcome)
        };
        Ok(Judgement {
            claims,
            outcome,
            triage,
        })
    }
}
