//! Gives a rule its verdict and, if it is refuted, says what kind of wrong it is.

use super::marks::Marking;
use super::transform::{Form, Transform};
use super::translate::Case;
use super::variants::{self, Preemption, where_defined, where_lossless};
use crate::diagnostic::{Result, excerpt, listed};
use crate::ir::{Assumption, Assumptions};
use crate::prove::{self, Budget, Counterexample, Method, Outcome, Settings, Verdict};
use crate::rule::{Dialect, TypedClaim};
use crate::syntax::print;

/// In the order in which a maintainer would look at them.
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
        [
            "ordinary",
            "special",
            "approximate",
            "undefined",
            "preempted",
        ][self as usize]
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
    /// The marks that the rule lacks.
    pub marks: Vec<&'static str>,
    pub repair: Option<Repair>,
    /// What would repair or excuse the rule, as a sentence.
    pub advice: String,
}

#[derive(Clone, Debug)]
pub struct Repair {
    /// The marks that the rule lacks and their instructions, in words.
    pub lacks: String,
    /// The rule with them.
    pub rule: String,
}

/// A rule's claims and what became of them. `also` is assumed on top of what its marks allow.
pub fn judge(
    transform: &Transform,
    dialect: &Dialect,
    (also, preemptions): (Assumptions, &[Preemption]),
    settings: &Settings,
) -> Result<(Vec<TypedClaim>, Outcome, Option<Triage>)> {
    let (cases, assuming) = (transform.cases(dialect)?, transform.tolerance() | also);
    let settings = &Settings {
        find_holds_with: false,
        ..*settings
    };
    let claims: Vec<TypedClaim> = cases.iter().map(|case| case.claim.clone()).collect();
    let mut outcome = prove::prove(&claims, assuming, settings);
    if cases.is_empty() {
        outcome.message = Some("no bit size fits its search".to_owned());
    }
    for typing in &mut outcome.typings {
        typing
            .variables
            .retain(|(name, _)| transform.first_use(name).is_some());
    }
    let all = cases.iter().enumerate().collect();
    let mut inquiry = Inquiry {
        transform,
        dialect,
        cases: all,
        assuming,
        settings,
        known: None,
    };
    let triage = if outcome.verdict == Verdict::Refuted {
        // Leaving inputs out cannot harm a case that is proved.
        inquiry.cases.retain(|&(at, _)| {
            outcome.typings[at].verdict != Verdict::Proved && !outcome.typings[at].is_vacuous
        });
        inquiry
            .cases
            .sort_by_key(|&(at, _)| outcome.typings[at].verdict != Verdict::Refuted);
        inquiry.known = outcome.counterexample.clone().zip(outcome.method);
        let triage = inquiry.excuse(preemptions, &mut outcome);
        (outcome.counterexample, outcome.method) = inquiry.known.clone().unzip();
        let triage = triage.or_else(|| inquiry.approximation(&mut outcome));
        let mut triage = triage.unwrap_or_else(|| Class::Ordinary.because("No mark repairs it."));
        triage.advice.extend(
            remarks(transform, &cases, &outcome)
                .into_iter()
                .map(|remark| format!(" {remark}")),
        );
        Some(triage)
    } else {
        let triage = inquiry.undefined_replacement(preemptions, &mut outcome);
        triage
            .or_else(|| (outcome.verdict == Verdict::Proved).then(|| inquiry.lossy_conversion())?)
    };
    Ok((claims, outcome, triage))
}

/// What a counterexample owes to the way that NIR matches and builds, which the tuple does not show.
fn remarks(transform: &Transform, cases: &[Case], outcome: &Outcome) -> Vec<String> {
    let Some(case) = outcome
        .counterexample
        .as_ref()
        .map(|found| &cases[found.typing])
    else {
        return Vec::new();
    };
    let is_proved_where = |is_wanted: fn(&Case) -> bool| {
        let wanted = || {
            cases
                .iter()
                .zip(&outcome.typings)
                .filter(|(case, typing)| is_wanted(case) && !typing.is_vacuous)
        };
        wanted().count() > 0 && wanted().all(|(_, typing)| typing.verdict == Verdict::Proved)
    };
    let mut remarks = Vec::new();
    if let Some((at, rest)) = &case.widened {
        remarks.push(match transform.nodes[*at].variable() {
            Some(name) => format!(
                "The replacement reads more lanes of {name} than the search matched. NIR fills them with {rest}: lane 0 \
                 of the vector that {name} was taken from."
            ),
            None => format!("The replacement reads a lane that `{}` lacks: {rest}.", excerpt(&transform.text(*at))),
        });
    }
    if case.lanes > 1 && is_proved_where(|case| case.lanes == 1) {
        remarks.push(
            "It is right where the root has one lane, and NIR also matches it on vectors."
                .to_owned(),
        );
    }
    if case.has_either_zero && is_proved_where(|case| !case.has_either_zero) {
        remarks.push(
            "It fails only because Mesa 24 lets a zero in a search match either zero. Mesa 26 does not: choose it with \
             `:set mesa 26` or `--mesa 26`."
                .to_owned(),
        );
    }
    remarks
}

#[derive(Clone)]
struct Inquiry<'a> {
    transform: &'a Transform,
    dialect: &'a Dialect,
    /// With their positions among the rule's.
    cases: Vec<(usize, &'a Case)>,
    assuming: Assumptions,
    settings: &'a Settings<'a>,
    /// The counterexample that has outlived the most excuses.
    known: Option<(Counterexample, Method)>,
}

/// How a variant of the claim fares in all cases.
enum Finding {
    Proved,
    Tested,
    /// No input is left, or none is found.
    Empty,
    /// The prover has no model of it.
    Unsupported,
    Refuted(Counterexample, Method),
}

impl Finding {
    /// What to say of a variant that stands.
    fn standing(&self) -> Option<&'static str> {
        match self {
            Finding::Proved => Some("it is proved"),
            Finding::Tested => Some("no counterexample is found"),
            _ => None,
        }
    }
}

fn special_values() -> Assumptions {
    Assumptions::from(Assumption::NoSignedZero) | Assumption::NoNan | Assumption::NoInf
}

impl Inquiry<'_> {
    /// Proves what `variant` makes of each case, up to the first that is refuted.
    fn ask(&self, also: Assumptions, variant: impl Fn(&Case) -> TypedClaim) -> Finding {
        let (mut finding, mut budget) = (Finding::Empty, self.settings.budget.reduced());
        let prove = |claim, budget| {
            prove::prove(
                &[claim],
                self.assuming | also,
                &Settings {
                    budget,
                    ..*self.settings
                },
            )
        };
        // What took the solver long to find, a shorter run might miss.
        if let Some((known, method)) = self
            .known
            .as_ref()
            .filter(|_| !(self.assuming | also).has(Assumption::RealMath))
            && let Some((_, case)) = self.cases.iter().find(|&&(at, _)| at == known.typing)
            && variants::at_input(variant(case), known)
                .is_some_and(|claim| prove(claim, budget).verdict == Verdict::Refuted)
        {
            return Finding::Refuted(known.clone(), *method);
        }
        let mut is_sure = true;
        for &(typing, case) in &self.cases {
            let outcome = prove(variant(case), budget);
            if let Some((found, method)) = outcome.counterexample.zip(outcome.method) {
                return Finding::Refuted(Counterexample { typing, ..found }, method);
            }
            match (outcome.verdict, &finding) {
                _ if outcome.typings.iter().all(|typing| typing.is_vacuous) => {}
                (Verdict::Unknown, _) => is_sure = false,
                (Verdict::Proved, Finding::Empty) => finding = Finding::Proved,
                (Verdict::Proved, _) | (_, Finding::Unsupported) => {}
                (Verdict::Tested, _) => {
                    (finding, budget) = (Finding::Tested, budget.min(Budget::QUICK))
                }
                _ => finding = Finding::Unsupported,
            }
        }
        if !is_sure && matches!(finding, Finding::Proved) {
            Finding::Tested
        } else {
            finding
        }
    }

    /// Asks, and keeps the counterexample if there is one.
    fn narrow(&mut self, also: Assumptions, variant: impl Fn(&Case) -> TypedClaim) -> Finding {
        let finding = self.ask(also, variant);
        if let Finding::Refuted(found, method) = &finding {
            self.known = Some((found.clone(), *method));
        }
        finding
    }

    fn any(&self, test: impl Fn(&Case) -> bool) -> bool {
        self.cases.iter().any(|(_, case)| test(case))
    }

    fn is_partial(&self) -> bool {
        self.any(|case| case.undefined[0].is_some())
    }

    fn has_floats(&self) -> bool {
        self.any(|Case { claim, .. }| {
            claim
                .arena
                .walk(claim.left)
                .into_iter()
                .any(|id| claim.arena.scalar(id).is_float())
        })
    }

    /// The promises about special values that the rule does not make of every value.
    fn lacking(&self) -> Assumptions {
        if self.has_floats() {
            special_values().without(self.assuming.implied())
        } else {
            Assumptions::NONE
        }
    }

    /// The same cases, with floats that round.
    fn rounding(&self, is_wanted: impl Fn(&Case) -> bool) -> Self {
        let cases = self
            .cases
            .iter()
            .copied()
            .filter(|(_, case)| is_wanted(case))
            .collect();
        Inquiry {
            cases,
            assuming: self.assuming.implied().without(Assumption::RealMath),
            ..self.clone()
        }
    }

    /// Leaves out one kind of input after another, until the rule stands.
    fn excuse(&mut self, preemptions: &[Preemption], outcome: &mut Outcome) -> Option<Triage> {
        if self.is_partial() {
            let finding = self.narrow(Assumptions::NONE, where_defined);
            if let Some(holds) =
                finding.standing().or(matches!(finding, Finding::Empty)
                    .then_some("no input is found that it matches"))
            {
                return Some(
                    Class::Undefined.because(format!("Where NIR defines the search, {holds}.")),
                );
            }
        }
        let lacking = self.lacking();
        if !lacking.is_empty() {
            match self.narrow(lacking, where_defined) {
                // The search itself has a NaN or an infinity, which says nothing of the inputs that break it.
                Finding::Empty
                    if !matches!(
                        self.narrow(Assumptions::NONE, variants::on_plain_inputs),
                        Finding::Refuted(..)
                    ) =>
                {
                    return Some(Class::Special.because(
                        "No mark repairs it, but no other input is found that breaks it.",
                    ));
                }
                finding if finding.standing().is_some() => {
                    let (needed, finding) = self.fewest(lacking, finding);
                    return self.repaired(Class::Special, needed, &finding, outcome);
                }
                _ => {}
            }
        }
        if self.has_floats()
            && !self.assuming.has(Assumption::RealMath)
            && let Some(holds) = self
                .narrow(lacking, variants::without_negative_zero)
                .standing()
        {
            return Some(Class::Special.because(format!(
                "No mark repairs it, but where no input is -0.0, {holds}."
            )));
        }
        if preemptions.is_empty() {
            return None;
        }
        let holds = self
            .narrow(lacking, |case| {
                variants::past(where_defined(case), preemptions)
            })
            .standing()?;
        let names = listed(preemptions.iter().map(|(name, _)| name), "or");
        Some(Class::Preempted.because(format!("For the constants that get past {names}, {holds}.")))
    }

    /// Whether the rule is wrong only in its precision. That is meant where it is a lowering or is about `mp` values.
    fn approximation(&self, outcome: &mut Outcome) -> Option<Triage> {
        let transform = self.transform;
        if self.any(|case| case.lossless.is_some())
            && let Some(holds) = self.ask(self.lacking(), where_lossless).standing()
        {
            return Some(
                Class::Approximate.because(format!("Where its conversions lose nothing, {holds}.")),
            );
        }
        let is_inexact = self.assuming.has(Assumption::RealMath);
        let may_round = transform.is_lowering()
            || transform
                .nodes
                .iter()
                .filter_map(|node| node.opcode())
                .any(|name| name.ends_with("mp"));
        if may_round && self.only_truncates() {
            return Some(
                Class::Approximate
                    .because("It rounds toward zero where the search rounds to nearest."),
            );
        }
        if self.has_floats() && !is_inexact {
            let (class, needed) = (
                if may_round {
                    Class::Approximate
                } else {
                    Class::Ordinary
                },
                Assumption::RealMath.into(),
            );
            if let Some(triage) =
                self.repaired(class, needed, &self.ask(needed, where_defined), outcome)
            {
                return Some(triage);
            }
        }
        let nearly = |case: &Case| variants::nearly(case).unwrap_or_else(|| case.claim.clone());
        let is_near = (may_round || is_inexact)
            && self
                .rounding(|_| true)
                .ask(Assumptions::NONE, nearly)
                .standing()
                .is_some();
        is_near.then(|| Class::Approximate.because(variants::NEARLY))
    }

    /// Whether the rule would be right without the `_rtz` of its replacement.
    fn only_truncates(&self) -> bool {
        let mut nearest = self.transform.clone();
        for node in &mut nearest.nodes[self.transform.search + 1..] {
            if let Form::Operation { opcode, .. } = &mut node.form {
                *opcode = opcode.replace("_rtz", "");
            }
        }
        nearest.to_string() != self.transform.to_string()
            && matches!(self.ask_of(&nearest), Finding::Proved)
    }

    /// How another rule fares where NIR defines its search.
    fn ask_of(&self, other: &Transform) -> Finding {
        let Ok(cases) = other.cases(self.dialect) else {
            return Finding::Unsupported;
        };
        let inquiry = Inquiry {
            cases: cases.iter().enumerate().collect(),
            known: None,
            ..*self
        };
        inquiry.ask(other.tolerance(), where_defined)
    }

    /// The smallest part of `enough` that repairs the rule.
    fn fewest(&self, enough: Assumptions, finding: Finding) -> (Assumptions, Finding) {
        let singles = || enough.iter().map(Assumptions::from);
        let pairs = singles()
            .map(|one| enough.without(one))
            .filter(|rest| rest.iter().count() > 1);
        let mut findings = singles()
            .chain(pairs)
            .filter(|&set| set != enough)
            .map(|set| (set, self.ask(set, where_defined)));
        findings
            .find(|(_, finding)| finding.standing().is_some())
            .unwrap_or((enough, finding))
    }

    /// Names the marks for `needed` and their instructions, if the rule stands with `needed` assumed of every value.
    fn repaired(
        &self,
        class: Class,
        needed: Assumptions,
        finding: &Finding,
        outcome: &mut Outcome,
    ) -> Option<Triage> {
        let mut holds = finding.standing()?;
        let is_inexact = needed.has(Assumption::RealMath);
        let assumed = self.assuming | self.transform.assumptions();
        let kept = if is_inexact {
            assumed.without(special_values())
        } else {
            assumed
        };
        let slot = if let Finding::Proved = finding {
            &mut outcome.holds_with
        } else {
            &mut outcome.tested_with
        };
        // No assumption of pleat's says all that NIR leaves undefined.
        *slot = (!self.is_partial()).then_some(kept | needed);
        let scope = if self.is_partial() {
            " where NIR defines the search"
        } else {
            ""
        };
        let marking = Marking::everywhere(self.transform, self.dialect, needed).fewest(
            self.transform,
            |marked| {
                let standing = if is_inexact {
                    Some(holds)
                } else {
                    self.ask_of(marked).standing()
                };
                holds = standing.unwrap_or(holds);
                standing.is_some()
            },
        );
        let Some(marking) = marking else {
            let names = listed(needed.names(), "and");
            return Some(class.because(format!(
                "No mark is found to repair it, but assuming {names}, {holds}{scope}."
            )));
        };
        let lacks = marking.describe(self.transform);
        let advice = format!("With {lacks}, {holds}{scope}.");
        let repair = Repair {
            lacks,
            rule: marking.applied_to(self.transform).to_string(),
        };
        Some(Triage {
            class,
            marks: marking.names(),
            repair: Some(repair),
            advice,
        })
    }

    /// Refutes a rule whose sides agree only because pleat gives a value to what NIR leaves undefined.
    fn undefined_replacement(
        &self,
        preemptions: &[Preemption],
        outcome: &mut Outcome,
    ) -> Option<Triage> {
        let inquiry = self.rounding(|case| case.undefined[1].is_some());
        let (mut found, method) = match inquiry.ask(Assumptions::NONE, |case| {
            variants::past(variants::stays_defined(case), preemptions)
        }) {
            Finding::Refuted(found, method) => (found, method),
            Finding::Tested | Finding::Unsupported if outcome.verdict == Verdict::Proved => {
                (outcome.verdict, outcome.method) = (Verdict::Tested, Some(Method::Search));
                for typing in inquiry.cases.iter().map(|&(at, _)| at) {
                    (
                        outcome.typings[typing].verdict,
                        outcome.typings[typing].method,
                    ) = (outcome.verdict, outcome.method);
                }
                return None;
            }
            _ => return None,
        };
        let claim = &self.cases[found.typing].1.claim;
        let search = print(&claim.arena, claim.left);
        found.left.truncate(
            found
                .left
                .iter()
                .position(|seen| seen.expression == search)
                .map_or(0, |at| at + 1),
        );
        found.right.drain(..found.right.len().saturating_sub(1));
        for seen in &mut found.right {
            (seen.expression, seen.ty) = (
                print(&claim.arena, claim.right),
                claim.arena.ty(claim.right),
            );
            "undefined".clone_into(&mut seen.value);
        }
        let typing = &mut outcome.typings[found.typing];
        (typing.verdict, typing.method) = (Verdict::Refuted, Some(method));
        (outcome.verdict, outcome.method, outcome.message) = (Verdict::Refuted, Some(method), None);
        outcome.counterexample = Some(found);
        Some(
            Class::Undefined
                .because("NIR defines the search here, and leaves the replacement undefined."),
        )
    }

    /// Notes a rule that `real-math` proves only because a conversion loses nothing among real numbers.
    fn lossy_conversion(&self) -> Option<Triage> {
        let floats = self
            .rounding(|case| case.lossless.is_some() && self.assuming.has(Assumption::RealMath));
        let is_lossy = matches!(
            floats.ask(Assumptions::NONE, where_defined),
            Finding::Refuted(..)
        );
        is_lossy.then(|| Class::Approximate.because("It takes its conversions to lose nothing."))
    }
}
