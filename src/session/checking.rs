//! Puts claims and rules to the prover.

use super::Session;
use super::clock::Clock;
use crate::diagnostic::{Cancel, Diagnostic, Result, Span};
use crate::ir::{Arena, Assumptions, Id, Op};
use crate::mesa::{self, Overlap, Preemption, Triage};
use crate::prove::{self, Budget, Outcome, OutsideSolver, Verdict};
use crate::rewrite::{Lint, LintKind, RuleId};
use crate::rule::{RuleInfo, TypedClaim, typed_claims};
use crate::syntax::{self, Tree};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

/// How proofs are made. It can be shared between threads.
#[derive(Clone)]
pub struct Prover {
    pub budget: Budget,
    /// A clock on top of the budget, for each claim.
    pub timeout: Option<Duration>,
    pub solver: Option<Arc<dyn OutsideSolver + Send>>,
    pub cancel: Cancel,
}

/// What the prover found for a claim.
#[derive(Clone, Debug)]
pub struct Proof {
    pub outcome: Outcome,
    pub assuming: Assumptions,
    /// Whether the claim works on bits, so that values are worth showing as bits.
    pub is_about_bits: bool,
    /// For one of Mesa's rules, what kind of wrong it is.
    pub triage: Option<Triage>,
}

/// A rule to check.
#[derive(Clone, Debug)]
pub struct Subject {
    pub rule: RuleId,
    pub info: RuleInfo<'static>,
    /// Its position in its pass.
    pub index: usize,
    /// For one of Mesa's rules, the constants that earlier rules take from it.
    pub preemptions: Vec<Preemption>,
}

fn is_about_bits(typings: &[TypedClaim]) -> bool {
    let works_on_bits = |claim: &TypedClaim, id: Id| {
        use Op::*;
        claim.arena.scalar(id).is_int()
            && matches!(
                claim.arena.op(id),
                And | Or
                    | Xor
                    | Not
                    | Shl
                    | Shr
                    | Rotl
                    | Rotr
                    | Bitcast
                    | Popcount
                    | Clz
                    | Ctz
                    | BitReverse
            )
    };
    typings.first().is_some_and(|claim| {
        claim
            .arena
            .walk_until(&[claim.left, claim.right], |_| false)
            .into_iter()
            .any(|id| works_on_bits(claim, id))
    })
}

impl Prover {
    /// Starts the clock, if there is one, and runs `work`.
    fn with_settings<T>(
        &self,
        find_holds_with: bool,
        work: impl FnOnce(&prove::Settings) -> T,
    ) -> T {
        let mut solver = self
            .solver
            .as_deref()
            .map(|solver| solver as &dyn OutsideSolver);
        let clock = self.timeout.map(|timeout| Clock::start(timeout, solver));
        if let Some(clock) = &clock {
            solver = solver.and(Some(clock as &dyn OutsideSolver));
        }
        let cancel = || self.cancel.is_set() || clock.as_ref().is_some_and(Clock::has_run_out);
        work(&prove::Settings {
            cancel: &cancel,
            find_holds_with,
            solver,
            ..prove::Settings::new(self.budget)
        })
    }

    pub fn prove(
        &self,
        typings: &[TypedClaim],
        assuming: Assumptions,
        find_holds_with: bool,
    ) -> Proof {
        let outcome = self.with_settings(find_holds_with, |settings| {
            prove::prove(typings, assuming, settings)
        });
        Proof {
            outcome,
            assuming,
            is_about_bits: is_about_bits(typings),
            triage: None,
        }
    }

    /// The verdict alone, which spares shrinking and describing a counterexample.
    pub fn verdict(&self, claim: TypedClaim, assuming: Assumptions) -> Verdict {
        self.with_settings(false, |settings| prove::verdict(&claim, assuming, settings))
    }

    /// Proves a rule from its text, under its own assumptions and `also`.
    pub fn check(&self, info: &RuleInfo, also: Assumptions) -> Result<Proof> {
        match info.dialect {
            Some(_) => Ok(self.check_tuple(info, also, &[])),
            None => Ok(self.prove(&rule_typings(info)?, info.assuming | also, true)),
        }
    }

    /// Judges one of Mesa's rules. One that pleat cannot read or model is unsupported.
    pub fn check_tuple(
        &self,
        info: &RuleInfo,
        also: Assumptions,
        preemptions: &[Preemption],
    ) -> Proof {
        let (dialect, assuming) = (
            info.dialect.clone().unwrap_or_default(),
            info.assuming | also,
        );
        let judged = mesa::read(&info.text, 0).and_then(|transform| {
            self.with_settings(false, |settings| {
                mesa::judge(&transform, &dialect, (also, preemptions), settings)
            })
        });
        match judged {
            Ok((typings, outcome, triage)) => Proof {
                outcome,
                assuming,
                is_about_bits: is_about_bits(&typings),
                triage,
            },
            Err(error) => {
                let mut proof = self.prove(&[], assuming, false);
                (proof.outcome.verdict, proof.outcome.message) =
                    (Verdict::Unsupported, Some(error.message));
                proof
            }
        }
    }

    /// For the checks that nobody asked for, which must not keep anyone waiting.
    pub fn quick(&self) -> Prover {
        Prover {
            budget: Budget::QUICK,
            solver: None,
            ..self.clone()
        }
    }
}

pub fn rule_typings(info: &RuleInfo) -> Result<Vec<TypedClaim>> {
    if let Some(dialect) = &info.dialect {
        return Ok(mesa::read(&info.text, 0)?
            .cases(dialect)?
            .into_iter()
            .map(|case| case.claim)
            .collect());
    }
    let mut tree = Tree::default();
    let claim = syntax::parse_claim(&info.text, 0, &mut tree)?;
    typed_claims(&tree, &claim, &info.functions)
}

/// The lints on Mesa's rules among `subjects`, each of which also learns what earlier ones take from it.
pub fn tuple_lints(subjects: &mut [Subject], cancel: &Cancel) -> Vec<Lint> {
    let mut passes = BTreeMap::<_, Vec<(usize, mesa::Entry)>>::new();
    for (at, Subject { info, .. }) in subjects.iter().enumerate() {
        let read = |dialect| mesa::Entry::new(&info.name, mesa::read(&info.text, 0).ok()?, dialect);
        if let Some(entry) = info.dialect.as_ref().and_then(read) {
            passes
                .entry((info.file.clone(), info.pass.clone()))
                .or_default()
                .push((at, entry));
        }
    }
    let mut lints = Vec::new();
    for pass in passes.into_values() {
        let entries: Vec<&mesa::Entry> = pass.iter().map(|(_, entry)| entry).collect();
        for cycle in mesa::cycles(&entries, cancel) {
            let members: Vec<&Subject> = cycle
                .into_iter()
                .map(|position| &subjects[pass[position].0])
                .collect();
            lints.push(Lint::cycle(
                members
                    .iter()
                    .map(|subject| (subject.rule, &*subject.info.name)),
            ));
        }
        lints.extend(overlaps(subjects, pass));
    }
    lints.sort_by_key(|lint| lint.rules.last().copied());
    lints
}

fn overlaps(subjects: &mut [Subject], pass: Vec<(usize, mesa::Entry)>) -> Vec<Lint> {
    let mut earlier_rules = mesa::Earlier::default();
    let mut lints = Vec::new();
    for (at, entry) in pass {
        let (overlap, preemptions) = earlier_rules.add(at, entry);
        subjects[at].preemptions = preemptions;
        let Some((earlier, overlap)) = overlap else {
            continue;
        };
        let [first, name] = [earlier, at].map(|at| &subjects[at].info.name);
        let (kind, message) = match overlap {
            Overlap::Exact => (
                LintKind::Duplicate,
                format!("{name} is {first} again, word for word"),
            ),
            Overlap::Renamed => (
                LintKind::Duplicate,
                format!("{name} is {first} again, but for names and the order of operands"),
            ),
            Overlap::Shadowed => (
                LintKind::Shadowed,
                format!(
                    "{name} is never reached: {first} comes first, and takes all that it matches"
                ),
            ),
        };
        lints.push(Lint {
            rules: vec![subjects[earlier].rule, subjects[at].rule],
            kind,
            message,
        });
    }
    lints
}

impl Subject {
    /// The finding that a proof gives where no input meets the rule's condition.
    pub fn vacuity(&self, proof: &Proof) -> Option<Lint> {
        let has_no_type = proof.outcome.typings.is_empty();
        let reason = proof
            .outcome
            .message
            .as_deref()
            .filter(|_| has_no_type)
            .unwrap_or("no input meets its condition");
        let message = format!("{} cannot fire: {reason}", self.info.name);
        let is_unread = proof.outcome.verdict == Verdict::Unsupported;
        (!is_unread && proof.outcome.typings.iter().all(|typing| typing.is_vacuous)).then(|| Lint {
            rules: vec![self.rule],
            kind: LintKind::NeverFires,
            message,
        })
    }
}

impl Session {
    pub fn prover(&self) -> Prover {
        Prover {
            budget: self.settings.budget,
            timeout: self.settings.timeout,
            solver: self.solver.clone(),
            cancel: self.cancel.clone(),
        }
    }

    /// Every rule, without the mechanisms.
    pub fn subjects(&self) -> Vec<Subject> {
        let mut counts = FxHashMap::<String, usize>::default();
        let subject = |rule: RuleId| {
            let info = self.rules.info(rule).into_owned();
            let count = counts.entry(info.pass.to_string()).or_default();
            *count += 1;
            Subject {
                rule,
                info,
                index: *count - 1,
                preemptions: Vec::new(),
            }
        };
        self.rules
            .ids()
            .filter(|rule| !matches!(rule, RuleId::Mechanism(_)))
            .map(subject)
            .collect()
    }

    /// Checks a rule that was just typed, warns if it is wrong, and says in a few words how the check went.
    pub(super) fn check_typed_rule(&mut self, rule: RuleId, span: Span) -> Result<String> {
        let info = self.rules.info(rule).into_owned();
        let Proof {
            outcome, triage, ..
        } = self.prover().quick().check(&info, Assumptions::NONE)?;
        if let Some(found) = &outcome.counterexample {
            let inputs: Vec<String> = found
                .inputs
                .iter()
                .map(|input| format!("{}: {} = {}", input.expression, input.ty, input.value))
                .collect();
            let [left, right] = [&found.left, &found.right]
                .map(|side| side.last().map_or("", |whole| &whole.value));
            let at = if inputs.is_empty() {
                String::new()
            } else {
                format!(" at {}", inputs.join(", "))
            };
            let help = outcome.holds_with.map_or(
                format!("`:prove {}` shows the working", info.name),
                |needed| format!("it holds `assuming {needed}`"),
            );
            let repair = triage.and_then(|triage| triage.repair);
            let help = repair.map_or(help, |repair| format!("it lacks {}", repair.lacks));
            self.warn(
                Diagnostic::new(
                    span,
                    format!(
                        "the rule {} is refuted{at}: the left side is {left}, and the right side {right}",
                        info.name
                    ),
                )
                .help(help),
            );
        } else if outcome.verdict != Verdict::Unsupported
            && outcome.typings.iter().all(|typing| typing.is_vacuous)
        {
            self.warn(Diagnostic::new(
                span,
                format!(
                    "the rule {} cannot fire: no input meets its condition",
                    info.name
                ),
            ));
        }
        Ok(match outcome.verdict {
            Verdict::Proved => format!("it is proved for {}", outcome.coverage()),
            Verdict::Refuted => "it is refuted".to_owned(),
            _ => format!(
                "a quick check neither proved nor refuted it; `:prove {}` tries harder",
                info.name
            ),
        })
    }
}

/// All of `conditions`, in every lane.
pub(super) fn conjunction(arena: &mut Arena, conditions: &[Id]) -> Option<Id> {
    let scalars: Vec<Id> = conditions
        .iter()
        .map(|&id| {
            if arena.ty(id).is_vector() {
                arena.node(Op::All, crate::ir::Type::BOOL, &[id])
            } else {
                id
            }
        })
        .collect();
    scalars
        .into_iter()
        .reduce(|all, id| arena.apply(Op::And, &[all, id]))
}
