//! Asks the prover about one variant of a rule's claim, in all of the rule's cases.

use super::variants::{self, where_defined};
use crate::ir::{Assumption, Assumptions};
use crate::mesa::notation::Transform;
use crate::mesa::translate::Case;
use crate::prove::{self, Budget, Counterexample, Method, Outcome, Settings, Verdict};
use crate::rule::{Dialect, TypedClaim};
use std::fmt;

/// A rule that is being asked about.
#[derive(Clone)]
pub struct Inquiry<'a> {
    pub transform: &'a Transform,
    pub dialect: &'a Dialect,
    /// All the cases of the rule.
    pub cases: &'a [Case],
    /// The positions of the cases that are asked about, in the order of asking.
    pub asked: Vec<usize>,
    /// What every question assumes.
    pub assuming: Assumptions,
    pub settings: &'a Settings<'a>,
    /// The counterexample that has outlived the most questions. It is the one to show.
    pub best_refutation: Option<Refutation>,
}

#[derive(Clone)]
pub struct Refutation {
    pub counterexample: Counterexample,
    pub method: Method,
}

impl Refutation {
    pub fn of(outcome: &Outcome) -> Option<Refutation> {
        Some(Refutation {
            counterexample: outcome.counterexample.clone()?,
            method: outcome.method?,
        })
    }
}

/// How a variant of the claim fares in all cases.
pub enum Finding {
    Stands(Standing),
    /// No input meets its condition, or none is found.
    NoInputs,
    /// The prover has no model of it.
    Unsupported,
    Refuted(Refutation),
}

/// How sure it is that a claim stands. It prints as the end of a sentence of advice.
#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Proved,
    Tested,
}

impl fmt::Display for Standing {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Standing::Proved => "it is proved",
            Standing::Tested => "no counterexample is found",
        })
    }
}

impl Finding {
    pub fn standing(&self) -> Option<Standing> {
        match self {
            Finding::Stands(standing) => Some(*standing),
            _ => None,
        }
    }

    pub fn is_refuted(&self) -> bool {
        matches!(self, Finding::Refuted(_))
    }
}

/// That no value is a NaN or an infinity, and that a zero's sign does not matter.
pub fn no_special_values() -> Assumptions {
    Assumptions::from(Assumption::NoSignedZero) | Assumption::NoNan | Assumption::NoInf
}

impl<'a> Inquiry<'a> {
    pub fn new(
        transform: &'a Transform,
        dialect: &'a Dialect,
        cases: &'a [Case],
        assuming: Assumptions,
        settings: &'a Settings<'a>,
    ) -> Inquiry<'a> {
        Inquiry {
            transform,
            dialect,
            cases,
            asked: (0..cases.len()).collect(),
            assuming,
            settings,
            best_refutation: None,
        }
    }

    /// Proves what `variant` makes of each case, with `also` assumed too, up to the first case that is refuted.
    pub fn ask(&self, also: Assumptions, variant: impl Fn(&Case) -> TypedClaim) -> Finding {
        let assuming = self.assuming | also;
        let mut budget = self.settings.budget.reduced();
        if let Some(refutation) = self.replay_best_refutation(assuming, budget, &variant) {
            return Finding::Refuted(refutation.clone());
        }

        let mut finding = Finding::NoInputs;
        let mut has_unknown_case = false;
        for &position in &self.asked {
            let outcome = self.prove(variant(&self.cases[position]), assuming, budget);
            if let Some(mut refutation) = Refutation::of(&outcome) {
                refutation.counterexample.typing = position;
                return Finding::Refuted(refutation);
            }
            if outcome.typings.iter().all(|typing| typing.is_vacuous) {
                continue;
            }

            // The finding is that of the case that fares worst.
            match (outcome.verdict, &finding) {
                (Verdict::Unknown, _) => has_unknown_case = true,
                (Verdict::Proved, Finding::NoInputs) => finding = Finding::Stands(Standing::Proved),
                (Verdict::Proved, _) | (_, Finding::Unsupported) => {}
                (Verdict::Tested, _) => {
                    finding = Finding::Stands(Standing::Tested);
                    // A proof of the other cases would change nothing, so they are not worth much work.
                    budget = budget.min(Budget::QUICK);
                }
                _ => finding = Finding::Unsupported,
            }
        }

        match finding {
            Finding::Stands(_) if has_unknown_case => Finding::Stands(Standing::Tested),
            _ => finding,
        }
    }

    /// Asks, and keeps the counterexample if there is one.
    pub fn ask_and_remember(
        &mut self,
        also: Assumptions,
        variant: impl Fn(&Case) -> TypedClaim,
    ) -> Finding {
        let finding = self.ask(also, variant);
        if let Finding::Refuted(refutation) = &finding {
            self.best_refutation = Some(refutation.clone());
        }
        finding
    }

    /// How another rule fares where NIR defines its search.
    pub fn ask_about(&self, other: &Transform) -> Finding {
        let Ok(cases) = other.cases(self.dialect) else {
            return Finding::Unsupported;
        };
        let inquiry = Inquiry::new(other, self.dialect, &cases, self.assuming, self.settings);
        inquiry.ask(other.tolerance(), where_defined)
    }

    /// The best refutation so far, if it refutes this variant too. What took the solver long to find, a run with a
    /// reduced budget might miss.
    fn replay_best_refutation(
        &self,
        assuming: Assumptions,
        budget: Budget,
        variant: impl Fn(&Case) -> TypedClaim,
    ) -> Option<&Refutation> {
        let refutation = self.best_refutation.as_ref()?;
        let position = refutation.counterexample.typing;
        // With the input put in, the sides are folded as floats, which says nothing about real numbers.
        if assuming.has(Assumption::RealMath) || !self.asked.contains(&position) {
            return None;
        }

        let claim = variants::at_input(variant(&self.cases[position]), &refutation.counterexample)?;
        match self.prove(claim, assuming, budget).verdict {
            Verdict::Refuted => Some(refutation),
            _ => None,
        }
    }

    fn prove(&self, claim: TypedClaim, assuming: Assumptions, budget: Budget) -> Outcome {
        let settings = Settings {
            budget,
            ..*self.settings
        };
        prove::prove(&[claim], assuming, &settings)
    }

    /// The same inquiry, with floats that round even if the rule has `~`.
    pub fn with_rounding(&self) -> Inquiry<'a> {
        Inquiry {
            assuming: self.assuming.implied().without(Assumption::RealMath),
            ..self.clone()
        }
    }

    /// The same inquiry, about some of its cases.
    pub fn only_where(mut self, is_wanted: impl Fn(&Case) -> bool) -> Inquiry<'a> {
        self.asked
            .retain(|&position| is_wanted(&self.cases[position]));
        self
    }

    pub fn any_case(&self, test: impl Fn(&Case) -> bool) -> bool {
        self.asked
            .iter()
            .any(|&position| test(&self.cases[position]))
    }

    /// Whether the rule may treat floats as real numbers.
    pub fn is_inexact(&self) -> bool {
        self.assuming.has(Assumption::RealMath)
    }

    /// Whether NIR leaves the search undefined for some inputs.
    pub fn is_partial(&self) -> bool {
        self.any_case(|case| case.search_undefined.is_some())
    }

    pub fn has_floats(&self) -> bool {
        self.any_case(|case| {
            let arena = &case.claim.arena;
            let search = arena.walk(case.claim.left);
            search.into_iter().any(|id| arena.scalar(id).is_float())
        })
    }

    /// The assumptions about special values that could help the rule, and that it does not make of every value.
    pub fn lacking_assumptions(&self) -> Assumptions {
        if self.has_floats() {
            no_special_values().without(self.assuming.implied())
        } else {
            Assumptions::NONE
        }
    }
}
