//! Differential testing: on seeded claims, each trusted method has to agree with trying inputs.
//!
//! A method that never answered would agree too, so each test also counts its answers.

use super::Claim;
use super::grammars::{FLOATS, Grammar, INTEGERS, RING};
use crate::eval::{Evaluation, Trials};
use crate::ir::{Assumption, Assumptions};
use crate::prove::arithmetic::is_impossible;
use crate::prove::batch::{Batch, ROWS};
use crate::prove::cases::structural_split;
use crate::prove::circuit::{Detail, blast};
use crate::prove::compute::holds;
use crate::prove::exact;
use crate::prove::lower::{Goal, Source};
use crate::prove::normal_form::normalise;
use crate::prove::sat::{Encoding, Satisfiability};
use crate::prove::search::search;
use crate::prove::term::{Formula, Model};
use crate::prove::zero_signs::Choices;
use crate::rule::TypedClaim;
use fastrand::Rng;

/// The values of two 8-bit inputs together.
const INPUT_COUNT: usize = 1 << 16;

/// A claim about two 8-bit integers.
struct Sample {
    text: String,
    miter: Formula,
}

fn never_cancel() -> bool {
    false
}

fn goal_of(text: &str) -> Goal {
    let claim = Claim::parse(text);
    Goal::new(&claim.typings[0], claim.assuming).unwrap()
}

fn integer_samples(grammar: &Grammar, count: usize) -> Vec<Sample> {
    let types = ["i8", "u8"];
    let assumptions = ["", "", "assuming no-overflow", "assuming no-undefined"];

    let mut samples = Vec::new();
    for seed in 0..count {
        let ty = types[seed % types.len()];
        let assuming = assumptions[seed / types.len() % assumptions.len()];
        let text = grammar.claim(&mut Rng::with_seed(seed as u64), ty, assuming);
        let goal = goal_of(&text);
        let miter = Formula::of(&goal.terms, goal.failure);
        samples.push(Sample { text, miter });
    }
    samples
}

/// For each value of two 8-bit inputs, whether the formula holds.
fn truth_table(formula: &Formula) -> Vec<bool> {
    let mut batch = Batch::new(&formula.terms, &[formula.root]);
    let mut table = vec![false; INPUT_COUNT];
    for first in (0..INPUT_COUNT).step_by(ROWS) {
        batch.run(|number, row| (first + row).to_le_bytes()[number].into());
        for row in batch.rows_where(formula.root) {
            table[first + row] = true;
        }
    }
    table
}

fn arithmetic_rules_out(formula: &Formula) -> bool {
    let mut effort = 1000;
    is_impossible(formula, &mut effort, &never_cancel)
}

fn outline_rules_out(formula: &Formula) -> bool {
    let blasted = blast(formula, Detail::Outline, |_| false).unwrap();
    let mut encoding = Encoding::new(&blasted, &[], &never_cancel);
    let mut effort = 2000;
    encoding.solve(&mut effort) == Satisfiability::Unsatisfiable
}

#[test]
fn normalising_keeps_the_meaning() {
    let mut shortened = 0;
    for Sample { text, miter } in integer_samples(&RING, 500) {
        let normal = normalise(&miter);
        assert!(truth_table(&miter) == truth_table(&normal), "{text}");
        if normal.size() < miter.size() {
            shortened += 1;
        }
    }
    assert!(shortened > 50, "{shortened}");
}

#[test]
fn the_cases_of_a_split_make_up_the_whole() {
    let mut splits = 0;
    for Sample { text, miter } in integer_samples(&RING, 100) {
        let Some(split) = structural_split(&miter) else {
            continue;
        };
        let mut union = vec![false; INPUT_COUNT];
        for case in split.cases(&miter) {
            for (in_union, in_case) in union.iter_mut().zip(truth_table(&case)) {
                *in_union |= in_case;
            }
        }
        assert!(union == truth_table(&miter), "{text}");
        splits += 1;
    }
    assert!(splits > 20, "{splits}");
}

/// Checks each proof that `rules_out` gives of an integer claim, and counts them.
fn count_sound_proofs(rules_out: fn(&Formula) -> bool) -> usize {
    let mut proofs = 0;
    for Sample { text, miter } in integer_samples(&INTEGERS, 1200) {
        if !miter.is_false() && rules_out(&miter) {
            assert!(!truth_table(&miter).contains(&true), "{text}");
            proofs += 1;
        }
    }
    proofs
}

#[test]
fn arithmetic_rules_out_only_what_cannot_hold() {
    let proofs = count_sound_proofs(arithmetic_rules_out);
    assert!(proofs > 100, "{proofs}");
}

#[test]
fn an_outline_rules_out_only_what_cannot_hold() {
    let proofs = count_sound_proofs(outline_rules_out);
    assert!(proofs > 50, "{proofs}");
}

#[test]
fn arithmetic_rules_out_no_failure_among_the_rationals() {
    let mut proved = 0;
    let mut refuted = 0;
    for seed in 0..500 {
        let text = FLOATS.claim(&mut Rng::with_seed(seed), "f32", "assuming real-math");
        let goal = goal_of(&text);
        let cone = goal.terms.cone(&[goal.failure]);
        let fails =
            |model: &Model| exact::evaluate(&goal.terms, &cone, model).is_true(goal.failure);

        let searched = search(&goal, 2048, None, &never_cancel, fails);
        let is_refuted = searched.counterexample.is_some();
        let is_proved = arithmetic_rules_out(&Formula::of(&goal.terms, goal.failure));
        assert!(!(is_refuted && is_proved), "{text}");
        proved += usize::from(is_proved);
        refuted += usize::from(is_refuted);
    }
    assert!(proved > 50 && refuted > 50, "{proved}, {refuted}");
}

/// Any set without `real-math`, which the evaluator does not compute in.
fn random_assumptions(rng: &mut Rng) -> Assumptions {
    let mut assuming = Assumptions::NONE;
    for assumption in Assumption::ALL {
        if assumption != Assumption::RealMath && rng.bool() {
            assuming |= assumption;
        }
    }
    assuming
}

/// Whether the goal's premise and miter say of an input what the evaluator's `run` of it does.
fn agrees(goal: &Goal, claim: &TypedClaim, assuming: Assumptions, run: &Evaluation) -> bool {
    let mut model = Model::default();
    for (number, input) in goal.inputs.iter().enumerate() {
        if let Source::Node { id, .. } = input.source {
            model.set(number, run.value(id)[0].bits as u64);
        }
    }

    let meets_condition = run.holds(claim.condition.unwrap());
    let premise = meets_condition && run.keeps(&claim.arena, claim.left, assuming);
    let failure = premise && !run.allows(&claim.arena, claim.left, claim.right, assuming);
    holds(&goal.terms, goal.premise, &model) == premise
        && holds(&goal.terms, goal.failure, &model) == failure
}

#[test]
fn the_promises_are_the_evaluators() {
    for seed in 0..600 {
        let mut rng = Rng::with_seed(seed);
        let text = if seed % 3 == 0 {
            INTEGERS.claim(&mut rng, "i16", "")
        } else {
            FLOATS.claim(&mut rng, "f16", "")
        };
        let assuming = random_assumptions(&mut rng);
        let claim = &Claim::parse(&text).typings[0];
        let goal = Goal::new(&Choices::of(claim, assuming).claim, assuming).unwrap();

        let roots = [claim.left, claim.right, claim.condition.unwrap()];
        let trials = Trials::new(&claim.arena, &roots);
        let disagrees = |run: &Evaluation| !agrees(&goal, claim, assuming, run);
        if let Some((input, _)) = trials.find(200, disagrees) {
            panic!("{text} assuming {assuming}: {input:?}");
        }
    }
}
