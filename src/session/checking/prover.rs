//! The prover under a session's settings: its budget, its timeout and its outside solver.

use super::deadline::{Deadline, Timeout};
use super::written::Written;
use crate::diagnostic::{Cancel, Result};
use crate::ir::{Assumptions, Id};
use crate::mesa::{self, Preemption, Triage};
use crate::prove::{self, Budget, Outcome, OutsideSolver, Verdict};
use crate::rule::{RuleInfo, TypedClaim};
use crate::session::Session;
use std::sync::Arc;

/// How proofs are made. Unlike a session, it can be shared between threads.
#[derive(Clone)]
pub struct Prover {
    pub budget: Budget,
    /// On top of the budget, for each claim.
    pub timeout: Option<Timeout>,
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
    /// For a refuted claim, a short condition under which it is proved.
    pub guard: Option<String>,
}

impl Session {
    pub fn prover(&self) -> Prover {
        let timeout = match (self.settings.timeout, self.host.clock()) {
            (Some(limit), Some(clock)) => Some(Timeout { limit, clock }),
            _ => None,
        };
        Prover {
            budget: self.settings.budget,
            timeout,
            solver: self.solver.clone(),
            cancel: self.cancel.clone(),
        }
    }
}

impl Prover {
    /// For the checks that nobody asked for, which must not keep anyone waiting.
    pub fn quick(&self) -> Prover {
        Prover {
            budget: Budget::QUICK,
            solver: None,
            ..self.clone()
        }
    }

    /// Proves a claim at each of its types. If it is wrong, this also looks for assumptions under which it holds.
    pub fn prove(&self, typings: &[TypedClaim], assuming: Assumptions) -> Proof {
        let outcome = self.with_settings(|mut settings| {
            settings.find_holds_with = true;
            prove::prove(typings, assuming, &settings)
        });
        Proof {
            outcome,
            assuming,
            is_about_bits: is_about_bits(typings),
            triage: None,
            guard: None,
        }
    }

    /// The same for a claim as it was written. If it is wrong, this also looks for a guard, but for
    /// a claim on floats that an assumption repairs.
    pub(in crate::session) fn prove_written(
        &self,
        written: &Written,
        assuming: Assumptions,
    ) -> Result<Proof> {
        let typings = written.typings()?;
        let mut proof = self.prove(&typings, assuming);
        let has_floats = |claim: &TypedClaim| {
            claim
                .nodes()
                .iter()
                .any(|&id| claim.arena.scalar(id).is_float())
        };
        let is_repaired = proof.outcome.holds_with.is_some() && has_floats(&typings[0]);
        if proof.outcome.verdict == Verdict::Refuted && !is_repaired {
            proof.guard = self.offer_guard(written, &typings, assuming);
        }
        Ok(proof)
    }

    /// The verdict, with a counterexample if there is one.
    pub fn outcome(&self, typings: &[TypedClaim], assuming: Assumptions) -> Outcome {
        self.with_settings(|settings| prove::prove(typings, assuming, &settings))
    }

    /// The verdict alone, which spares shrinking and describing a counterexample.
    pub fn verdict(&self, claim: &TypedClaim, assuming: Assumptions) -> Verdict {
        self.with_settings(|settings| prove::verdict(claim, assuming, &settings))
    }

    /// Proves a rule from its text, under its own assumptions and `also`.
    pub fn check(&self, info: &RuleInfo, also: Assumptions) -> Result<Proof> {
        if info.dialect.is_some() {
            return Ok(self.check_tuple(info, also, &[]));
        }
        self.prove_written(
            &Written::parse(&info.text, &info.functions)?,
            info.assuming | also,
        )
    }

    /// Judges one of Mesa's rules. One that pleat cannot read or model is unsupported.
    pub fn check_tuple(
        &self,
        info: &RuleInfo,
        also: Assumptions,
        preemptions: &[Preemption],
    ) -> Proof {
        let dialect = info.dialect.clone().unwrap_or_default();
        let assuming = info.assuming | also;
        let judged = mesa::read(&info.text, 0).and_then(|transform| {
            self.with_settings(|settings| transform.judge(&dialect, also, preemptions, &settings))
        });
        match judged {
            Ok(judgement) => Proof {
                outcome: judgement.outcome,
                assuming,
                is_about_bits: is_about_bits(&judgement.claims),
                triage: judgement.triage,
                guard: None,
            },
            Err(error) => self.unsupported(assuming, error.message),
        }
    }

    fn unsupported(&self, assuming: Assumptions, reason: String) -> Proof {
        let mut outcome = self.outcome(&[], assuming);
        outcome.verdict = Verdict::Unsupported;
        outcome.message = Some(reason);
        Proof {
            outcome,
            assuming,
            is_about_bits: false,
            triage: None,
            guard: None,
        }
    }

    /// Starts the timeout, if there is one, and runs `work`.
    pub fn with_settings<T>(&self, work: impl FnOnce(prove::Settings) -> T) -> T {
        let mut solver: Option<&dyn OutsideSolver> = None;
        if let Some(own) = &self.solver {
            solver = Some(&**own);
        }
        let deadline = self.timeout.map(|timeout| Deadline::start(timeout, solver));
        if solver.is_some()
            && let Some(deadline) = &deadline
        {
            solver = Some(deadline);
        }

        let is_late = || deadline.as_ref().is_some_and(Deadline::has_passed);
        let should_stop = || self.cancel.is_set() || is_late();
        work(prove::Settings {
            cancel: &should_stop,
            find_holds_with: false,
            solver,
            ..prove::Settings::new(self.budget)
        })
    }
}

/// The claim that a rule's text makes, at each type that it stands for.
pub fn rule_typings(info: &RuleInfo) -> Result<Vec<TypedClaim>> {
    if let Some(dialect) = &info.dialect {
        let cases = mesa::read(&info.text, 0)?.cases(dialect)?;
        return Ok(cases.into_iter().map(|case| case.claim).collect());
    }
    Written::parse(&info.text, &info.functions)?.typings()
}

/// Whether either side has a bitwise operation on integers. All typings have the same operations, so the first tells.
fn is_about_bits(typings: &[TypedClaim]) -> bool {
    let Some(claim) = typings.first() else {
        return false;
    };
    let arena = &claim.arena;
    let works_on_bits = |id: Id| arena.scalar(id).is_int() && arena.op(id).works_on_bits();
    let nodes = arena.walk_until(&[claim.left, claim.right], |_| false);
    nodes.into_iter().any(works_on_bits)
}
