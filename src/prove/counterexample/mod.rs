//! Replays a failure, to confirm that it is a counterexample.
//!
//! A model of the miter is only a candidate: the terms may over-approximate the claim, and a solver
//! may be wrong. So the claim itself is run at that input in the evaluator, which knows nothing of
//! terms or circuits. Under `real-math` the miter is run in exact rationals instead.

mod description;
mod shrinking;

use super::lower::{Access, Goal, Source, Word};
use super::outcome::Counterexample;
use super::settings::Settings;
use super::term::{Model, Term};
use super::zero_signs::Choices;
use super::{Values, compute, exact};
use crate::eval::{self, Environment, Evaluation};
use crate::ir::{Assumption, Assumptions, Id, Op, Value};
use crate::rule::TypedClaim;
use rustc_hash::FxHashMap;

/// Shrinks `model`, which refutes `claim`, and says what each part of the claim is there.
/// `typing` is the claim's index among its typings.
pub fn explain(
    claim: &TypedClaim,
    typing: usize,
    model: Model,
    assuming: Assumptions,
    settings: &Settings,
) -> Option<Counterexample> {
    let claim = Choices::of(claim, assuming).claim;
    let goal = Goal::new(&claim, assuming).ok()?;
    let replay = Replay::new(&claim, &goal, assuming);
    let simplest = replay.shrink(model, settings.cancel);
    replay.describe(typing, &simplest)
}

/// The value of each variable of `claim` in `model`, which refutes it.
pub fn variables(
    claim: &TypedClaim,
    mut model: Model,
    assuming: Assumptions,
    settings: &Settings,
    values: Values,
) -> Vec<(Id, Value)> {
    let claim = Choices::of(claim, assuming).claim;
    let Ok(goal) = Goal::new(&claim, assuming) else {
        return Vec::new();
    };
    if values == Values::Simplest {
        model = Replay::new(&claim, &goal, assuming).shrink(model, settings.cancel);
    }

    let mut variables = Vec::new();
    for (number, input) in goal.inputs.iter().enumerate() {
        if let Source::Node { id, .. } = input.source
            && claim.arena.op(id) == Op::Var
        {
            let bits = model.get(number).into();
            variables.push((id, Value::from_bits(input.scalar, bits)));
        }
    }
    variables
}

/// A claim and its goal, ready to be run at the goal's inputs.
pub struct Replay<'a> {
    claim: &'a TypedClaim,
    pub goal: &'a Goal,
    assuming: Assumptions,
    /// The claim's nodes, operands first.
    nodes: Vec<Id>,
    /// The variables and the opaque reads, whose values come from the model.
    leaves: Vec<Id>,
}

impl<'a> Replay<'a> {
    pub fn new(claim: &'a TypedClaim, goal: &'a Goal, assuming: Assumptions) -> Replay<'a> {
        let arena = &claim.arena;
        let nodes = claim.nodes_with_alternatives();
        let is_leaf = |&id: &Id| {
            let op = arena.op(id);
            arena.ty(id).lanes > 0 && (op == Op::Var || op.is_opaque())
        };
        let leaves = nodes.iter().copied().filter(is_leaf).collect();
        Replay {
            claim,
            goal,
            assuming,
            nodes,
            leaves,
        }
    }

    /// Whether the input meets the condition and the promises, and the sides differ on it.
    pub fn refutes(&self, model: &Model) -> bool {
        if self.goal.is_real {
            return self.refutes_among_reals(model);
        }
        let Some(run) = self.evaluate(model) else {
            return false;
        };

        let claim = self.claim;
        let allows_right = |&side: &Id| run.allows(&claim.arena, side, claim.right, self.assuming);
        claim.condition.is_none_or(|condition| run.holds(condition))
            && !allows_right(&claim.left)
            && !claim.alternatives.iter().any(allows_right)
            && run.keeps(&claim.arena, claim.left, self.assuming)
            && self.reads_are_consistent(&run)
    }

    fn refutes_among_reals(&self, model: &Model) -> bool {
        let goal = self.goal;
        // Nothing but the terms has a value here, so they have to mean just what the claim does.
        if goal.over_approximates {
            return false;
        }
        let cone = goal.terms.cone(&[goal.failure]);
        exact::evaluate(&goal.terms, &cone, model).is_true(goal.failure)
    }

    /// Whether a zero may have either sign. The evaluator then allows more than the terms do.
    pub fn leaves_signs_open(&self) -> bool {
        self.assuming.implied().has(Assumption::NoSignedZero)
    }

    fn terms_of(&self, nodes: &[Id]) -> Vec<Term> {
        let terms = nodes.iter().flat_map(|&id| self.goal.terms_of(id));
        terms.collect()
    }

    fn evaluate(&self, model: &Model) -> Option<Evaluation> {
        // An opaque read is more than an input: it has an earlier read's value at an equal index.
        let bits = compute::evaluate(&self.goal.terms, &self.terms_of(&self.leaves), model);
        let mut environment = Environment {
            iterations: self.iterations(model).into_iter().collect(),
            opaque_seed: Some(0),
            ..Environment::default()
        };
        for &leaf in &self.leaves {
            let words = &self.goal.words[&leaf];
            let lanes = words.iter().map(|word| value_of(word, &bits)).collect();
            environment.variables.insert(leaf, lanes);
        }
        Evaluation::run(&self.claim.arena, &self.nodes, &environment).ok()
    }

    /// The number of each loop, with the iteration that it is in.
    fn iterations(&self, model: &Model) -> Vec<(u32, u64)> {
        let mut iterations = Vec::new();
        for (number, input) in self.goal.inputs.iter().enumerate() {
            if let Source::Loop(loop_number) = input.source {
                iterations.push((loop_number, model.get(number)));
            }
        }
        iterations
    }

    /// Whether all reads of one element gave the same value.
    fn reads_are_consistent(&self, run: &Evaluation) -> bool {
        let mut elements = FxHashMap::default();
        for &leaf in &self.leaves {
            let access = Access::of(&self.claim.arena, leaf);
            let mut keys = Vec::new();
            for &operand in &access.operands {
                keys.extend(run.value(operand).iter().map(|&lane| self.key(lane)));
            }

            let value = run.value(leaf);
            let first_value = *elements.entry((access.path, keys)).or_insert(value);
            if value != first_value {
                return false;
            }
        }
        true
    }

    /// A number that is the same for operands which pick the same element. Where signs are open, a
    /// counterexample may only use a function that is the same at both zeros.
    fn key(&self, operand: Value) -> i128 {
        let scalar = operand.scalar;
        if !scalar.part().is_float() {
            return operand.int();
        }
        let representative = if self.leaves_signs_open() {
            // Adding 0.0 changes only -0.0 and NaNs.
            eval::apply(Op::Add, scalar, &[operand, Value::zero(scalar)])
        } else {
            operand.canonical()
        };
        representative.bits as i128
    }
}

/// The value of `word`, given the bits of each term.
fn value_of(word: &Word, bits: &[u64]) -> Value {
    let part = |term: Term| Value::from_bits(word.scalar.part(), bits[term.index()].into());
    if word.scalar.is_complex() {
        Value::from_parts(part(word.term()), part(word.imag()))
    } else {
        part(word.term())
    }
}
