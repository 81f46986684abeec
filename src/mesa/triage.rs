//! Gives a rule its verdict and, if it is refuted, says what kind of wrong it is.

use super::building::join;
use super::templates;
use super::transform::Transform;
use super::translate::{Case, MARKS};
use crate::diagnostic::Result;
use crate::ir::{Assumption, Assumptions, Id, Op, Type};
use crate::prove::{self, Outcome, Settings, Verdict};
use crate::rule::{Dialect, TypedClaim};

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
        ["ordinary", "special", "approximate", "undefined", "preempted"][self as usize]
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
}

#[derive(Clone, Debug)]
pub struct Triage {
    pub class: Class,
    /// The marks that the rule lacks.
    pub marks: Vec<&'static str>,
    /// What would repair or excuse the rule, as sentences.
    pub advice: String,
}

/// The constants for which an earlier rule fires first: its name, and each variable with its bits.
pub type Preemption = (String, Vec<(String, i128)>);

/// `also` is assumed on top of what the rule's marks allow.
pub fn judge(
    transform: &Transform,
    dialect: &Dialect,
    (also, preemptions): (Assumptions, &[Preemption]),
    settings: &Settings,
) -> Result<(Vec<TypedClaim>, Outcome, Option<Triage>)> {
    let (cases, assuming) = (transform.cases(dialect)?, transform.assumptions() | also);
    let settings = &Settings { find_holds_with: false, ..*settings };
    let claims: Vec<TypedClaim> = cases.iter().map(|case| case.claim.clone()).collect();
    let mut outcome = prove::prove(&claims, assuming, settings);
    if cases.is_empty() {
        outcome.message = Some("no bit size fits its search".to_owned());
    }
    let verdicts = outcome.typings.iter().map(|typing| typing.verdict);
    let (mut open, mut refuted) = (Vec::new(), Vec::new());
    for ((at, case), verdict) in cases.iter().enumerate().zip(verdicts) {
        match verdict {
            Verdict::Refuted => refuted.push((at, case)),
            Verdict::Tested | Verdict::Unsupported => open.push((at, case)),
            _ => {}
        }
    }
    let inquiry = Inquiry { cases: [refuted, open].concat(), assuming, settings };
    let everywhere = Inquiry { cases: cases.iter().enumerate().collect(), ..inquiry };
    let mut triage =
        (outcome.verdict == Verdict::Refuted).then(|| inquiry.classify(transform, preemptions, &mut outcome));
    if triage.as_ref().is_none_or(|triage| triage.class > Class::Ordinary) {
        triage = everywhere.undefined_replacement(preemptions, &mut outcome).or(triage);
    }
    if outcome.verdict == Verdict::Proved {
        triage = everywhere.lossy_conversion();
    }
    Ok((claims, outcome, triage))
}

struct Inquiry<'a> {
    /// With their positions among the rule's.
    cases: Vec<(usize, &'a Case)>,
    assuming: Assumptions,
    settings: &'a Settings<'a>,
}

/// How a changed claim fares in all cases.
enum Finding {
    Proved,
    /// Not refuted.
    Open,
    Refuted(Box<Outcome>),
}

impl Finding {
    fn stands(&self) -> bool {
        !matches!(self, Finding::Refuted(_))
    }

    fn holds(&self) -> &'static str {
        if let Finding::Proved = self { "it is proved" } else { "no counterexample is found" }
    }
}

fn special_values() -> Assumptions {
    Assumptions::from(Assumption::NoSignedZero) | Assumption::NoNan | Assumption::NoInf
}

fn given(mut claim: TypedClaim, condition: Option<Id>) -> TypedClaim {
    claim.condition = join(&mut claim.arena, Op::LogicAnd, claim.condition.into_iter().chain(condition));
    claim
}

fn unless(mut claim: TypedClaim, condition: Option<Id>) -> TypedClaim {
    let opposite = condition.map(|condition| claim.arena.apply(Op::Not, &[condition]));
    given(claim, opposite)
}

fn where_defined(case: &Case) -> TypedClaim {
    unless(case.claim.clone(), case.undefined[0])
}

/// The claim without the constants that earlier rules take.
fn past(mut claim: TypedClaim, preemptions: &[Preemption]) -> TypedClaim {
    for (_, constants) in preemptions {
        let variables = claim.arena.walk(claim.left);
        let arena = &mut claim.arena;
        let mut is_taken = |(name, bits): &(String, i128)| {
            let is_named = |&id: &Id| arena.op(id) == Op::Var && arena.name(id) == name && !arena.ty(id).is_vector();
            let variable = variables.iter().copied().find(is_named).filter(|&id| !arena.scalar(id).is_float())?;
            let constant = arena.int(arena.ty(variable), *bits);
            Some(arena.apply(Op::Eq, &[variable, constant]))
        };
        let taken: Option<Vec<Id>> = constants.iter().map(&mut is_taken).collect();
        let taken = taken.and_then(|taken| join(arena, Op::LogicAnd, taken));
        claim = unless(claim, taken);
    }
    claim
}

/// That the sides are within a hundredth of each other, on inputs of moderate size.
fn nearly(case: &Case) -> Option<TypedClaim> {
    let mut claim = where_defined(case);
    if !claim.arena.scalar(claim.left).is_float() {
        return None;
    }
    let on_lanes = |claim: &mut TypedClaim, test: &str, operands: &[Id]| {
        let is_vector = claim.arena.ty(operands[0]).is_vector();
        templates::build(&mut claim.arena, &if is_vector { format!("all({test})") } else { test.to_owned() }, operands)
            .ok()
    };
    for id in claim.arena.walk(claim.left) {
        if claim.arena.op(id) == Op::Var && claim.arena.scalar(id).is_float() {
            let is_moderate = on_lanes(&mut claim, "a >= 0.125 && a <= 2.0", &[id]);
            claim = given(claim, is_moderate);
        }
    }
    let sides = [claim.left, claim.right];
    let is_finite = on_lanes(&mut claim, "abs(a) < inf", &sides[..1]);
    claim.left = on_lanes(&mut claim, "abs(a - b) <= 0.01 * max(abs(a), 1.0)", &sides)?;
    claim.right = claim.arena.int(Type::BOOL, 1);
    Some(given(claim, is_finite))
}

impl Inquiry<'_> {
    /// Proves what `claim_of` makes of each case, up to the first that is refuted. A change that leaves no input helps nothing.
    fn ask(&self, also: Assumptions, claim_of: impl Fn(&Case) -> TypedClaim) -> Finding {
        let claims: Vec<TypedClaim> = self.cases.iter().map(|(_, case)| claim_of(case)).collect();
        let (mut finding, mut budget) = (Finding::Proved, self.settings.budget.reduced());
        for (claim, &(at, _)) in claims.iter().zip(&self.cases) {
            let settings = Settings { budget, ..*self.settings };
            let mut outcome = prove::prove(std::slice::from_ref(claim), self.assuming | also, &settings);
            if let Some(counterexample) = &mut outcome.counterexample {
                counterexample.typing = at;
                return Finding::Refuted(outcome.into());
            }
            if outcome.verdict != Verdict::Proved && !outcome.typings.iter().all(|typing| typing.is_vacuous) {
                (finding, budget) = (Finding::Open, budget.min(prove::Budget::QUICK));
            }
        }
        finding
    }

    /// Also gives `outcome` the counterexample that shows the class best, and what the rule holds with.
    fn classify(&self, transform: &Transform, preemptions: &[Preemption], outcome: &mut Outcome) -> Triage {
        let unmarked = |class, advice| Triage { class, marks: Vec::new(), advice };
        let mut attempt = |also: Assumptions, claim_of: &dyn Fn(&Case) -> TypedClaim| match self.ask(also, claim_of) {
            Finding::Refuted(found) => {
                (outcome.counterexample, outcome.method) = (found.counterexample, found.method);
                None
            }
            finding => Some(finding),
        };
        let is_partial = self.cases.iter().any(|(_, case)| case.undefined[0].is_some());
        if is_partial && let Some(finding) = attempt(Assumptions::NONE, &where_defined) {
            return unmarked(Class::Undefined, format!("Where NIR defines the search, {}.", finding.holds()));
        }
        let has_floats = self.cases.iter().any(|(_, Case { claim, .. })| {
            claim.arena.walk(claim.left).into_iter().any(|id| claim.arena.scalar(id).is_float())
        });
        let lacking = if has_floats { special_values().without(self.assuming.implied()) } else { Assumptions::NONE };
        if !lacking.is_empty()
            && let Some(finding) = attempt(lacking, &where_defined)
        {
            let (needed, finding) = self.fewest(lacking, finding);
            return self.repaired(Class::Special, needed, &finding, outcome);
        }
        if !preemptions.is_empty()
            && let Some(finding) = attempt(lacking, &|case| past(where_defined(case), preemptions))
        {
            let names = crate::diagnostic::listed(preemptions.iter().map(|(name, _)| name), "or");
            return unmarked(
                Class::Preempted,
                format!("For the constants that get past {names}, {}.", finding.holds()),
            );
        }
        if self.cases.iter().any(|(_, case)| case.lossless.is_some()) {
            let finding = self.ask(lacking, |case| given(where_defined(case), case.lossless));
            if finding.stands() {
                return unmarked(
                    Class::Approximate,
                    format!("Where its conversions lose nothing, {}.", finding.holds()),
                );
            }
        }
        let may_round = transform.is_lowering()
            || transform.nodes.iter().any(|node| node.opcode().is_some_and(|name| name.ends_with("mp")));
        if has_floats && !self.assuming.has(Assumption::RealMath) {
            let finding = self.ask(Assumption::RealMath.into(), where_defined);
            if finding.stands() {
                let class = if may_round { Class::Approximate } else { Class::Ordinary };
                return self.repaired(class, Assumption::RealMath.into(), &finding, outcome);
            }
        }
        let floats =
            Inquiry { cases: self.cases.clone(), assuming: self.assuming.without(Assumption::RealMath), ..*self };
        if (may_round || self.assuming.has(Assumption::RealMath))
            && self.cases.iter().all(|(_, case)| nearly(case).is_some())
            && floats.ask(Assumptions::NONE, |case| nearly(case).unwrap_or_else(|| case.claim.clone())).stands()
        {
            let advice = "On inputs from 1/8 to 2, none is found at which the sides are more than a hundredth apart.";
            return unmarked(Class::Approximate, advice.to_owned());
        }
        unmarked(Class::Ordinary, "No mark repairs it.".to_owned())
    }

    /// The smallest part of `enough` that repairs the rule.
    fn fewest(&self, enough: Assumptions, finding: Finding) -> (Assumptions, Finding) {
        let singles = || enough.iter().map(Assumptions::from);
        let smaller = singles().chain(singles().map(|one| enough.without(one)).filter(|rest| rest.iter().count() > 1));
        let mut findings = smaller.filter(|&set| set != enough).map(|set| (set, self.ask(set, where_defined)));
        findings.find(|(_, finding)| finding.stands()).unwrap_or((enough, finding))
    }

    fn repaired(&self, class: Class, needed: Assumptions, finding: &Finding, outcome: &mut Outcome) -> Triage {
        let marks: Vec<&str> = MARKS.into_iter().filter(|&(_, own)| needed.has(own)).map(|(mark, _)| mark).collect();
        let is_partial = self.cases.iter().any(|(_, case)| case.undefined[0].is_some());
        let mut all =
            if needed.has(Assumption::RealMath) { self.assuming.without(special_values()) } else { self.assuming }
                | needed;
        if is_partial {
            all |= Assumption::NoUndefined;
        }
        *if let Finding::Proved = finding { &mut outcome.holds_with } else { &mut outcome.tested_with } = Some(all);
        let scope = if is_partial { " where NIR defines the search" } else { "" };
        Triage { class, advice: format!("With the mark `{}`, {}{scope}.", marks.join(","), finding.holds()), marks }
    }

    /// Refutes a rule whose sides agree only because pleat gives a value to what NIR leaves undefined.
    fn undefined_replacement(&self, preemptions: &[Preemption], outcome: &mut Outcome) -> Option<Triage> {
        let partial = self.cases.iter().copied().filter(|(_, case)| case.undefined[1].is_some()).collect();
        let inquiry =
            Inquiry { cases: partial, assuming: self.assuming.implied().without(Assumption::RealMath), ..*self };
        let stays_defined = |case: &Case| {
            let mut claim = past(where_defined(case), preemptions);
            let (search, never) = (claim.left, claim.arena.int(Type::BOOL, 0));
            // The search stays on the left, so that the marks' promises about it count.
            let computed = claim.arena.apply(Op::Ne, &[search, search]);
            let computed = if claim.arena.ty(computed).is_vector() {
                claim.arena.node(Op::Any, Type::BOOL, &[computed])
            } else {
                computed
            };
            claim.left = claim.arena.apply(Op::And, &[computed, never]);
            TypedClaim { right: case.undefined[1].unwrap_or(never), ..claim }
        };
        let mut found = match inquiry.ask(Assumptions::NONE, stays_defined) {
            Finding::Refuted(found) => found,
            Finding::Open if outcome.verdict == Verdict::Proved => {
                (outcome.verdict, outcome.method) = (Verdict::Tested, Some(prove::Method::Search));
                return None;
            }
            _ => return None,
        };
        let is_special = inquiry.ask(special_values(), stays_defined).stands();
        if is_special && outcome.verdict == Verdict::Refuted {
            return None;
        }
        let counterexample = found.counterexample.as_mut()?;
        let claim = &self.cases[counterexample.typing].1.claim;
        let search = crate::syntax::print(&claim.arena, claim.left);
        counterexample
            .left
            .truncate(counterexample.left.iter().position(|seen| seen.expression == search).map_or(0, |at| at + 1));
        counterexample.right.drain(..counterexample.right.len().saturating_sub(1));
        for seen in &mut counterexample.right {
            (seen.expression, seen.ty) = (crate::syntax::print(&claim.arena, claim.right), claim.arena.ty(claim.right));
            "undefined".clone_into(&mut seen.value);
        }
        outcome.typings[counterexample.typing].verdict = Verdict::Refuted;
        (outcome.verdict, outcome.method, outcome.counterexample) =
            (Verdict::Refuted, found.method, found.counterexample);
        (outcome.holds_with, outcome.tested_with) = (None, None);
        let advice = "NIR defines the search here, and leaves the replacement undefined.".to_owned();
        Some(Triage { class: if is_special { Class::Special } else { Class::Ordinary }, marks: Vec::new(), advice })
    }

    /// Notes a rule that `real-math` proves only because a conversion loses nothing among real numbers.
    fn lossy_conversion(&self) -> Option<Triage> {
        let lossy = self.cases.iter().copied().filter(|(_, case)| case.lossless.is_some()).collect();
        let floats = Inquiry { cases: lossy, assuming: self.assuming.implied().without(Assumption::RealMath), ..*self };
        let needs_it = self.assuming.has(Assumption::RealMath)
            && !floats.ask(Assumptions::NONE, where_defined).stands()
            && floats.ask(Assumptions::NONE, |case| given(where_defined(case), case.lossless)).stands();
        let advice = "It is exact only where its conversions lose nothing.".to_owned();
        needs_it.then_some(Triage { class: Class::Approximate, marks: Vec::new(), advice })
    }
}
