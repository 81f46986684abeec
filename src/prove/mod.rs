//! Proves or refutes claims. `docs/prover.md` describes the methods and what they trust.

mod arithmetic;
mod cases;
mod circuit;
mod compute;
mod counterexample;
mod coverage;
mod decide;
mod exact;
mod judge;
mod lower;
mod normal;
mod outcome;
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

use crate::ir::{Arena, Assumptions, Id, Notation, Op, Type};
use crate::rule::TypedClaim;
use judge::{Finding, Judge};
use std::borrow::Cow;

/// Starts the name of a variable that stands for `const(…)` or the like. No name of the user's can.
const FREE_TERM: char = '#';

/// The verdict on a claim that stands for all of `typings`.
pub fn prove(typings: &[TypedClaim], assuming: Assumptions, settings: &Settings) -> Outcome {
    let claims: Vec<Cow<TypedClaim>> = typings.iter().map(with_free_terms).collect();
    let (mut judge, mut budget) = (Judge::new(settings), settings.budget);
    let (mut outcomes, mut refuted, mut counterexample) = (Vec::new(), Vec::new(), None);
    for (at, claim) in claims.iter().enumerate() {
        let finding = judge.judge(claim, assuming, Some(budget));
        outcomes.push(TypingOutcome {
            variables: variables(&typings[at]),
            ty: claim.arena.ty(claim.left),
            verdict: finding.verdict(),
            method: finding.method(),
            inputs_tested: judge.tested,
            is_of_floats: judge.is_of_floats,
            is_vacuous: matches!(finding, Finding::Vacuous),
            message: finding.message(),
        });
        // Once the claim as a whole cannot be proved, the other typings are worth less work.
        if !matches!(finding, Finding::Proved(_) | Finding::Vacuous) {
            budget = settings.budget.reduced();
        }
        if let Finding::Refuted(model, _) = finding {
            refuted.push(at);
            counterexample = counterexample.or_else(|| judge.explain(claim, at, model, assuming));
        }
    }
    let decisive = decisive(&outcomes);
    let repairs = match refuted.first() {
        Some(&first) if settings.find_holds_with => {
            repair::find(&mut judge, &claims, first, assuming, settings)
        }
        _ => Default::default(),
    };
    Outcome {
        verdict: decisive.map_or(Verdict::Unknown, |typing| typing.verdict),
        method: decisive.and_then(|typing| typing.method),
        message: decisive.map_or(Some("the claim stands for no type".to_owned()), |typing| {
            typing.message.clone()
        }),
        typings: outcomes,
        counterexample,
        holds_with: repairs.proved,
        tested_with: repairs.tested,
        solver_error: judge.solver_error,
        is_cancelled: (settings.cancel)(),
    }
}

pub fn verdict(claim: &TypedClaim, assuming: Assumptions, settings: &Settings) -> Verdict {
    Judge::new(settings)
        .judge(&with_free_terms(claim), assuming, Some(settings.budget))
        .verdict()
}

/// A script in SMT-LIB 2.6 that is satisfiable where the claim fails. The error names what cannot be modelled.
pub fn smt_lib(claim: &TypedClaim, assuming: Assumptions) -> Result<String, String> {
    let claim = with_free_terms(claim);
    let claim = zero_signs::Choices::of(&claim, assuming).claim;
    let goal = lower::Goal::new(&claim, assuming)
        .map_err(|what| format!("the prover has no model of {what}"))?;
    Ok(smt::script(&goal, &smt::input_notes(&claim.arena, &goal)))
}

/// The typing whose verdict is the claim's.
fn decisive(typings: &[TypingOutcome]) -> Option<&TypingOutcome> {
    let first = |verdict: Verdict| {
        typings
            .iter()
            .find(|typing| typing.verdict == verdict && !typing.is_vacuous)
    };
    let proved = typings
        .iter()
        .filter(|typing| typing.verdict == Verdict::Proved);
    let short_of_proof = [
        Verdict::Refuted,
        Verdict::Unsupported,
        Verdict::Unknown,
        Verdict::Tested,
    ];
    short_of_proof
        .into_iter()
        .find_map(first)
        .or(proved.max_by_key(|typing| typing.method))
        .or(typings.first())
}

fn variables(claim: &TypedClaim) -> Vec<(String, Type)> {
    let arena = &claim.arena;
    let is_variable = |&id: &Id| arena.op(id) == Op::Var && arena.ty(id).lanes > 0;
    let found = claim.nodes().into_iter().filter(is_variable);
    found
        .map(|id| (arena.name(id).to_owned(), arena.ty(id)))
        .collect()
}

/// The claim with a `bool` variable for each of `const`, `used_once` and `option`, which do not bear on its truth.
fn with_free_terms(claim: &TypedClaim) -> Cow<'_, TypedClaim> {
    let is_free = |id: Id| claim.arena.op(id).notation() == Notation::Condition;
    if !claim.nodes().into_iter().any(is_free) {
        return Cow::Borrowed(claim);
    }
    let freed = |arena: &mut Arena, old: Id, new: Id| {
        if is_free(old) {
            arena.variable(&format!("{FREE_TERM}{}", old.index()), Type::BOOL)
        } else {
            new
        }
    };
    Cow::Owned(
        claim
            .clone()
            .map(|arena, root| arena.transform(root, freed)),
    )
}
