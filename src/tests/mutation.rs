//! Mutation testing of the prover: the built-in rules are broken on purpose, and it has to notice.
//!
//! A mutant may happen to be true, so one that is not refuted goes to the evaluator for a second opinion.

use super::{assert_none, built_in};
use crate::diagnostic::Cancel;
use crate::eval::{Evaluation, Trials};
use crate::ir::{Assumption, Assumptions, Op, Type};
use crate::prove::{Budget, Verdict};
use crate::rewrite::RuleSet;
use crate::rule::{TypedClaim, typed_claims};
use crate::session::checking::Prover;
use crate::syntax::{Tree, parse_claim};
use crate::typing::Declarations;

/// Ways to break a rule's text: another constant or operator, or without its guard or its assumptions.
fn mutants(text: &str) -> Vec<String> {
    const SWAPS: [(&str, &str); 12] = [
        (" 0", " 1"),
        (" 1", " 2"),
        (" + ", " - "),
        (" - ", " + "),
        (" * ", " + "),
        (" & ", " | "),
        (" | ", " ^ "),
        (" < ", " <= "),
        (" >= ", " > "),
        (" == ", " != "),
        (" >> ", " << "),
        ("min(", "max("),
    ];
    let claim_end = text.find(" assuming ").unwrap_or(text.len());
    let (claim, assuming) = text.split_at(claim_end);

    let mut mutants = Vec::new();
    for (old, new) in SWAPS {
        if claim.contains(old) {
            mutants.push(claim.replacen(old, new, 1) + assuming);
        }
    }
    if let Some((unguarded, _)) = claim.split_once(" if ") {
        mutants.push(format!("{unguarded}{assuming}"));
    }
    if !assuming.is_empty() {
        mutants.push(claim.to_owned());
    }
    mutants
}

/// A mutant's claim at its first type, and its assumptions. `None` if the mutant is no valid claim.
fn read(text: &str) -> Option<(TypedClaim, Assumptions)> {
    let mut tree = Tree::default();
    let claim = parse_claim(text, 0, &mut tree).ok()?;
    let typings = typed_claims(&tree, &claim, &Declarations::default()).ok()?;
    Some((typings.into_iter().next()?, claim.assuming))
}

/// Whether the evaluator finds an input that breaks `claim`.
fn has_counterexample(claim: TypedClaim, assuming: Assumptions) -> bool {
    const INPUTS: usize = 5_000;
    let mut arena = claim.arena;
    let always = arena.int(Type::BOOL, 1);
    // `const(c)` and the like have no value, and may hold on any input.
    let condition = arena.transform(
        claim.condition.unwrap_or(always),
        |arena, _, id| match arena.op(id) {
            Op::IsConst | Op::UsedOnce | Op::OptionIsOn => always,
            _ => id,
        },
    );

    let breaks_claim = |values: &Evaluation| {
        values.holds(condition)
            && values.keeps(&arena, claim.left, assuming)
            && !values.allows(&arena, claim.left, claim.right, assuming)
    };
    let trials = Trials::new(&arena, &[claim.left, claim.right, condition]);
    trials.find(INPUTS, breaks_claim).is_some()
}

#[test]
fn a_broken_rule_is_refuted_or_really_true() {
    let rules = RuleSet::new(true);
    let prover = Prover {
        budget: Budget::QUICK,
        timeout: None,
        solver: None,
        cancel: Cancel::default(),
    };
    // An ordinary run takes every fourth rule.
    let is_long_run = std::env::var_os("PLEAT_FUZZ_CASES").is_some();
    let stride = if is_long_run { 1 } else { 4 };

    let mut faults = Vec::new();
    let mut refuted = 0;
    for rule in built_in(&rules).into_iter().step_by(stride) {
        for mutant in mutants(&rules.info(rule).text) {
            let Some((claim, assuming)) = read(&mutant) else {
                continue;
            };
            let verdict = prover
                .outcome(std::slice::from_ref(&claim), assuming)
                .verdict;
            if verdict == Verdict::Refuted {
                refuted += 1;
            } else if !assuming.has(Assumption::RealMath) && has_counterexample(claim, assuming) {
                faults.push(format!("{mutant} is {}, but wrong", verdict.name()));
            }
        }
    }
    assert_none(faults);
    assert!(refuted > 200, "only {refuted} mutants were refuted");
}
