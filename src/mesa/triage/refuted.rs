//! The questions that sort a refuted rule into its class, in the order in which they are asked.
//!
//! The first ones leave out inputs: those that NIR leaves undefined, special floats, and the constants that earlier
//! rules take. Each keeps the counterexample that it finds, so the user sees one that none of these explains. The
//! later ones ask whether the rule is wrong only in its precision.

use super::inquiry::{Finding, Inquiry, Refutation, Standing};
use super::variants::{self, where_defined, where_lossless};
use super::{Class, Repair, Triage};
use crate::diagnostic::listed;
use crate::ir::{Assumption, Assumptions};
use crate::mesa::lints::Preemption;
use crate::mesa::nir::{Opcode, Trait};
use crate::mesa::notation::Form;
use crate::mesa::translate::Case;
use crate::prove::{Outcome, Verdict};

impl Inquiry<'_> {
    /// The class of a rule that `outcome` refutes. Puts the most telling counterexample into `outcome`.
    pub fn classify(mut self, preemptions: &[Preemption], outcome: &mut Outcome) -> Triage {
        // Leaving inputs out cannot harm a case that is proved. A case that is refuted is the likeliest to be again.
        let typings = &outcome.typings;
        self.asked
            .retain(|&case| typings[case].verdict != Verdict::Proved && !typings[case].is_vacuous);
        self.asked
            .sort_by_key(|&case| typings[case].verdict != Verdict::Refuted);
        self.best_refutation = Refutation::of(outcome);

        let excuse = self.excuse_by_inputs(preemptions, outcome);
        if let Some(refutation) = self.best_refutation.clone() {
            outcome.counterexample = Some(refutation.counterexample);
            outcome.method = Some(refutation.method);
        }
        excuse
            .or_else(|| self.excuse_by_precision(outcome))
            .unwrap_or_else(|| self.ordinary())
    }

    /// The triage of a rule that nothing excuses, with the helper that it lacks if there is one.
    fn ordinary(&self) -> Triage {
        let mut triage = Class::Ordinary.because("No mark repairs it.");
        let variables = self.transform.variable_names();
        if let Some(found) = self
            .transform
            .helper_guard(self.dialect, &variables, self.settings)
            && found.verdict == Verdict::Proved
        {
            triage.advice += &format!(" With {found}, it is proved.");
            triage.repair = Some(Repair {
                lacks: format!("{} on {}", found.helper, found.variable),
                rule: found.rule,
            });
        }
        triage
    }

    fn excuse_by_inputs(
        &mut self,
        preemptions: &[Preemption],
        outcome: &mut Outcome,
    ) -> Option<Triage> {
        if let Some(triage) = self.without_undefined_inputs() {
            return Some(triage);
        }
        if let Some(triage) = self.without_special_values(outcome) {
            return Some(triage);
        }
        if let Some(triage) = self.without_negative_zero() {
            return Some(triage);
        }
        self.without_preempted_constants(preemptions)
    }

    /// `(('udiv', a, a), 1)` fails only for a division by zero.
    fn without_undefined_inputs(&mut self) -> Option<Triage> {
        if !self.is_partial() {
            return None;
        }
        let advice = match self.ask_and_remember(Assumptions::NONE, where_defined) {
            Finding::Stands(standing) => format!("Where NIR defines the search, {standing}."),
            Finding::NoInputs => {
                "Where NIR defines the search, no input is found that it matches.".to_owned()
            }
            Finding::Unsupported | Finding::Refuted(_) => return None,
        };
        Some(Class::Undefined.because(advice))
    }

    /// `(('feq', a, a), True)` fails only for a NaN.
    fn without_special_values(&mut self, outcome: &mut Outcome) -> Option<Triage> {
        let lacking = self.lacking_assumptions();
        if lacking.is_empty() {
            return None;
        }

        match self.ask_and_remember(lacking, where_defined) {
            Finding::Stands(standing) => {
                let (needed, standing) = self.fewest_assumptions(lacking, standing);
                Some(self.repair(Class::Special, needed, standing, outcome))
            }
            // The search itself has a NaN or an infinity, so the assumptions rule out every input. What is left to ask
            // is whether plain inputs break it.
            Finding::NoInputs => {
                let on_plain_inputs =
                    self.ask_and_remember(Assumptions::NONE, variants::on_plain_inputs);
                if on_plain_inputs.is_refuted() {
                    return None;
                }
                Some(
                    Class::Special
                        .because("No mark repairs it, but no other input is found that breaks it."),
                )
            }
            Finding::Unsupported | Finding::Refuted(_) => None,
        }
    }

    /// `nsz` does not help a rule that turns a zero's sign into something else, such as a bit of an integer.
    fn without_negative_zero(&mut self) -> Option<Triage> {
        if !self.has_floats() || self.is_inexact() {
            return None;
        }
        let finding =
            self.ask_and_remember(self.lacking_assumptions(), variants::without_negative_zero);
        let standing = finding.standing()?;
        let advice = format!("No mark repairs it, but where no input is -0.0, {standing}.");
        Some(Class::Special.because(advice))
    }

    /// A rule for `('imul', a, '#b')` may be wrong for 0, if one for `('imul', a, 0)` comes before it.
    fn without_preempted_constants(&mut self, preemptions: &[Preemption]) -> Option<Triage> {
        if preemptions.is_empty() {
            return None;
        }
        let variant = |case: &Case| variants::unless_preempted(where_defined(case), preemptions);
        let standing = self
            .ask_and_remember(self.lacking_assumptions(), variant)
            .standing()?;

        let rules = listed(preemptions.iter().map(|preemption| &preemption.rule), "or");
        let advice = format!("For the constants that get past {rules}, {standing}.");
        Some(Class::Preempted.because(advice))
    }

    fn excuse_by_precision(&self, outcome: &mut Outcome) -> Option<Triage> {
        if self.any_case(|case| case.lossless.is_some())
            && let Finding::Stands(standing) = self.ask(self.lacking_assumptions(), where_lossless)
        {
            let advice = format!("Where its conversions lose nothing, {standing}.");
            return Some(Class::Approximate.because(advice));
        }

        let may_round = self.may_round_differently();
        if may_round && self.only_truncates() {
            return Some(
                Class::Approximate
                    .because("It rounds toward zero where the search rounds to nearest."),
            );
        }

        let real_math = Assumptions::from(Assumption::RealMath);
        if self.has_floats()
            && !self.is_inexact()
            && let Finding::Stands(standing) = self.ask(real_math, where_defined)
        {
            let class = if may_round {
                Class::Approximate
            } else {
                Class::Ordinary
            };
            return Some(self.repair(class, real_math, standing, outcome));
        }

        if (may_round || self.is_inexact()) && self.is_nearly_right() {
            return Some(Class::Approximate.because(variants::NEARLY));
        }
        None
    }

    /// Whether Mesa lets the rule round differently without a `~`: it is a lowering, or is about medium precision.
    fn may_round_differently(&self) -> bool {
        let names = self
            .transform
            .nodes
            .iter()
            .filter_map(|node| node.opcode_name());
        let mut opcodes = names.filter_map(Opcode::find);
        self.transform.is_lowering() || opcodes.any(|opcode| opcode.is(Trait::MediumPrecision))
    }

    /// Whether the rule would be right if its replacement rounded to nearest where it rounds toward zero.
    fn only_truncates(&self) -> bool {
        let mut rounding = self.transform.clone();
        for node in &mut rounding.nodes[self.transform.search + 1..] {
            if let Form::Operation { opcode, .. } = &mut node.form
                && let Some(twin) = Opcode::find(opcode).and_then(Opcode::nearest_twin)
            {
                *opcode = twin.to_owned();
            }
        }
        rounding != *self.transform
            && self.ask_about(&rounding).standing() == Some(Standing::Proved)
    }

    fn is_nearly_right(&self) -> bool {
        // A result that is not a float has to be exact.
        let variant = |case: &Case| variants::nearly(case).unwrap_or_else(|| case.claim.clone());
        let finding = self.with_rounding().ask(Assumptions::NONE, variant);
        finding.standing().is_some()
    }
}
