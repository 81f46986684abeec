//! Proves or refutes claims. `docs/prover.md` describes the methods and what they trust.
//!
//! A claim goes through these stages, once for each choice of types that it stands for:
//!
//! 1. `lower/` turns it into the terms of `term/`: a miter, which holds where the claim fails.
//! 2. `judge.rs` runs `search.rs`, which tries inputs, and `decide/`, which picks among
//!    `normal_form/`, enumeration, `circuit/` with `sat/`, `arithmetic/` and `cases.rs`.
//! 3. For a failure, `counterexample/` replays and shrinks it, and `repair.rs` looks for
//!    assumptions under which the claim holds.
//!
//! The prover checks the optimizer, so it uses none of its analyses or rules. The two share only
//! the definitions of the operations, in `ir/` and `eval/`.

mod arithmetic;
mod batch;
mod bit_functions;
mod cases;
mod circuit;
mod compute;
mod counterexample;
mod coverage;
mod decide;
mod exact;
mod free_terms;
mod judge;
mod lower;
mod normal_form;
mod outcome;
mod polynomial;
mod repair;
mod sat;
mod search;
mod settings;
mod smt;
mod term;
#[cfg(test)]
mod tests;
mod zero_signs;

pub use coverage::types_in_words;
pub use outcome::{Counterexample, Method, Observation, Outcome, TypingOutcome, Verdict};
pub use settings::{Budget, OutsideSolver, Settings};
pub use zero_signs::negated_where_zero;

use crate::ir::{Assumptions, Id, Op, Type, Value};
use crate::rule::TypedClaim;
use free_terms::with_free_variables;
use judge::{Aim, Finding, Judge, Judgement};
use repair::Repairs;
use std::borrow::Cow;

/// The verdict on a claim that stands for all of `typings`.
pub fn prove(typings: &[TypedClaim], assuming: Assumptions, settings: &Settings) -> Outcome {
    let claims: Vec<Cow<TypedClaim>> = typings.iter().map(with_free_variables).collect();
    let mut judge = Judge::new(settings);
    let mut budget = settings.budget;
    let mut outcomes = Vec::new();
    let mut counterexample = None;
    for (typing, claim) in claims.iter().enumerate() {
        let judgement = judge.judge(claim, assuming, Aim::Prove(budget));
        outcomes.push(typing_outcome(&typings[typing], &judgement));

        // Once the claim as a whole cannot be proved, the other typings are worth less work.
        if !matches!(judgement.finding, Finding::Proved(_) | Finding::Vacuous) {
            budget = settings.budget.reduced();
        }
        if let Finding::Refuted(model, _) = judgement.finding
            && counterexample.is_none()
        {
            counterexample = counterexample::explain(claim, typing, model, assuming, settings);
        }
    }

    let is_refuted = |typing: &TypingOutcome| typing.verdict == Verdict::Refuted;
    let repairs = match outcomes.iter().position(is_refuted) {
        Some(refuted) if settings.find_holds_with => {
            repair::find(&mut judge, &claims, refuted, assuming, settings)
        }
        _ => Repairs::default(),
    };

    let decisive = decisive(&outcomes);
    let message = match decisive {
        Some(typing) => typing.message.clone(),
        None => Some("the claim stands for no type".to_owned()),
    };
    Outcome {
        verdict: decisive.map_or(Verdict::Unknown, |typing| typing.verdict),
        method: decisive.and_then(|typing| typing.method),
        message,
        typings: outcomes,
        counterexample,
        holds_with: repairs.proved,
        tested_with: repairs.tested,
        solver_error: judge.solver_error,
        is_cancelled: (settings.cancel)(),
    }
}

/// The verdict alone, on a claim at one choice of types.
pub fn verdict(claim: &TypedClaim, assuming: Assumptions, settings: &Settings) -> Verdict {
    let claim = with_free_variables(claim);
    let judgement = Judge::new(settings).judge(&claim, assuming, Aim::Prove(settings.budget));
    judgement.finding.verdict()
}

/// What a search learns from one question to the prover.
pub struct Attempt {
    pub verdict: Verdict,
    /// The variables' values in the counterexample, if there is one.
    pub input: Vec<(Id, Value)>,
    /// The work that it took.
    pub conflicts: u64,
}

/// Whether a counterexample is shrunk. A raw one tells a search more, and a simple one a person.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Values {
    Raw,
    Simplest,
}

/// The verdict on a claim about real scalars, with a counterexample that can be computed with.
pub fn attempt(
    claim: &TypedClaim,
    assuming: Assumptions,
    settings: &Settings,
    values: Values,
) -> Attempt {
    let claim = with_free_variables(claim);
    let mut judge = Judge::new(settings);
    let judgement = judge.judge(&claim, assuming, Aim::Prove(settings.budget));
    let verdict = judgement.finding.verdict();
    let mut input = Vec::new();
    if let Finding::Refuted(model, _) = judgement.finding {
        input = counterexample::variables(&claim, model, assuming, settings, values);
    }
    Attempt {
        verdict,
        input,
        conflicts: judge.conflicts,
    }
}

/// A script in SMT-LIB 2.6 that is satisfiable where the claim fails. The error says what has no
/// model.
pub fn smt_lib(claim: &TypedClaim, assuming: Assumptions) -> Result<String, String> {
    let claim = with_free_variables(claim);
    let claim = zero_signs::Choices::of(&claim, assuming).claim;
    let goal = lower::Goal::new(&claim, assuming).map_err(|what| judge::no_model_of(&what))?;
    Ok(smt::script(&goal, &smt::input_notes(&claim.arena, &goal)))
}

fn typing_outcome(claim: &TypedClaim, judgement: &Judgement) -> TypingOutcome {
    let finding = &judgement.finding;
    TypingOutcome {
        variables: variables(claim),
        ty: claim.arena.ty(claim.left),
        verdict: finding.verdict(),
        method: finding.method(),
        inputs_tested: judgement.tested,
        is_of_floats: judgement.is_of_floats,
        is_vacuous: matches!(finding, Finding::Vacuous),
        message: finding.message(),
    }
}

/// The name and type of each variable that is not an array, a record or a function.
fn variables(claim: &TypedClaim) -> Vec<(String, Type)> {
    let arena = &claim.arena;
    let mut variables = Vec::new();
    for id in claim.nodes() {
        if arena.op(id) == Op::Var && arena.ty(id).lanes > 0 {
            variables.push((arena.name(id).to_owned(), arena.ty(id)));
        }
    }
    variables
}

/// The typing whose verdict is the claim's: the worst, or if all are proved, the one that took the
/// costliest method. A vacuous typing counts only if there is no other.
fn decisive(typings: &[TypingOutcome]) -> Option<&TypingOutcome> {
    let with_verdict = |verdict: Verdict| {
        let has_verdict = move |typing: &&TypingOutcome| typing.verdict == verdict;
        typings.iter().filter(has_verdict)
    };

    let worst_first = [
        Verdict::Refuted,
        Verdict::Unsupported,
        Verdict::Unknown,
        Verdict::Tested,
    ];
    for verdict in worst_first {
        if let Some(typing) = with_verdict(verdict).find(|typing| !typing.is_vacuous) {
            return Some(typing);
        }
    }

    let costliest = with_verdict(Verdict::Proved).max_by_key(|typing| typing.method);
    costliest.or(typings.first())
}
