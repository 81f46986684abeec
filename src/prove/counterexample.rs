//! Replays a failure in the evaluator, shrinks it, and writes down what happened.

use super::exact::{self, Exact};
use super::lower::{Goal, Source, Word, path_of};
use super::outcome::{Counterexample, Observation};
use super::settings::Cancel;
use super::term::{Model, Term};
use crate::eval::edges::edge_values;
use crate::eval::{Environment, Evaluation};
use crate::ir::{Assumption, Assumptions, Id, Op, Scalar, Type, Value};
use crate::rule::TypedClaim;
use crate::syntax::{print, value_text};
use rustc_hash::{FxHashMap, FxHashSet};

/// The nodes that shrinking may evaluate.
const SHRINKING_WORK: usize = 300_000;
/// The operations of one side that are written down.
const OBSERVATION_LIMIT: usize = 200;
/// The nodes that their texts may have in all.
const OBSERVED_NODES: usize = 100_000;

pub struct Replay<'a> {
    claim: &'a TypedClaim,
    goal: &'a Goal,
    assuming: Assumptions,
    order: Vec<Id>,
    /// The variables and the opaque reads.
    leaves: Vec<Id>,
}

impl<'a> Replay<'a> {
    pub fn new(claim: &'a TypedClaim, goal: &'a Goal, assuming: Assumptions) -> Replay<'a> {
        let arena = &claim.arena;
        let order = claim.nodes_with_alternatives();
        let is_leaf = |&id: &Id| {
            arena.ty(id).lanes > 0 && (arena.op(id) == Op::Var || arena.op(id).is_opaque())
        };
        Replay {
            claim,
            goal,
            assuming,
            leaves: order.iter().copied().filter(is_leaf).collect(),
            order,
        }
    }

    /// Whether the input meets the condition and the promises, and the sides differ on it.
    pub fn refutes(&self, model: &Model) -> bool {
        let TypedClaim {
            ref arena,
            left,
            right,
            condition,
            ref alternatives,
        } = *self.claim;
        if self.goal.is_real {
            let values = exact::evaluate(
                &self.goal.terms,
                &self.goal.terms.cone(&[self.goal.failure]),
                model,
            );
            return !self.goal.is_loose && exact::is_true(&values, self.goal.failure);
        }
        self.evaluate(model).is_some_and(|run| {
            let is_allowed = |&original: &Id| run.allows(arena, original, right, self.assuming);
            condition.is_none_or(|condition| run.holds(condition))
                && !is_allowed(&left)
                && !alternatives.iter().any(is_allowed)
                && run.keeps(arena, left, self.assuming)
                && self.reads_are_consistent(&run)
        })
    }

    /// Whether a zero may have either sign. The evaluator then allows more values than the terms do.
    pub fn leaves_signs_open(&self) -> bool {
        self.assuming.implied().has(Assumption::NoSignedZero)
    }

    fn terms_of(&self, nodes: &[Id]) -> Vec<Term> {
        nodes
            .iter()
            .flat_map(|id| &self.goal.words[id])
            .flat_map(Word::parts)
            .collect()
    }

    fn evaluate(&self, model: &Model) -> Option<Evaluation> {
        let bits = super::compute::evaluate(&self.goal.terms, &self.terms_of(&self.leaves), model);
        let value = |word: &Word| {
            let parts = word.parts().zip([0, word.scalar.part().bits()]);
            Value::from_bits(
                word.scalar,
                parts
                    .map(|(part, shift)| u128::from(bits[part.index()]) << shift)
                    .sum(),
            )
        };
        let variables = self
            .leaves
            .iter()
            .map(|&id| (id, self.goal.words[&id].iter().map(value).collect()))
            .collect();
        let inputs = Environment {
            variables,
            iterations: self.iterations(model).collect(),
            opaque_seed: Some(0),
            cancel: None,
        };
        Evaluation::run(&self.claim.arena, &self.order, &inputs).ok()
    }

    fn iterations(&self, model: &Model) -> impl Iterator<Item = (u32, u64)> {
        self.goal
            .inputs
            .iter()
            .enumerate()
            .filter_map(|(number, input)| match input.source {
                Source::Loop(index) => Some((index, model.get(number))),
                Source::Node { .. } | Source::ZeroSign => None,
            })
    }

    /// Whether reads of the same element gave the same value. Where signs are open, a counterexample may only use a
    /// function that is the same at both zeros.
    fn reads_are_consistent(&self, run: &Evaluation) -> bool {
        let merges_zeros = self.leaves_signs_open();
        let class = |&value: &Value| match value.scalar.part().is_float() {
            true if merges_zeros => {
                crate::eval::apply(Op::Add, value.scalar, &[value, Value::zero(value.scalar)]).bits
                    as i128
            }
            true => value.canonical().bits as i128,
            false => value.int(),
        };
        let mut elements = FxHashMap::default();
        self.leaves.iter().all(|&id| {
            let (path, operands) = path_of(&self.claim.arena, id);
            let operands: Vec<i128> = operands
                .iter()
                .flat_map(|&operand| run.value(operand))
                .map(class)
                .collect();
            *elements
                .entry((path, self.claim.arena.ty(id), operands))
                .or_insert(run.value(id))
                == run.value(id)
        })
    }

    /// A failure with values as simple as changing one, or all equal ones together, can make them.
    pub fn shrink(&self, mut model: Model, cancel: Cancel) -> Model {
        let inputs = &self.goal.inputs;
        let mut tries = SHRINKING_WORK / (self.order.len() + inputs.len());
        loop {
            let before = model.clone();
            for (number, input) in inputs.iter().enumerate() {
                let own = model.get(number);
                let candidates = simpler_values(Value::from_bits(input.scalar, own.into()));
                if candidates.is_empty() {
                    continue;
                }
                let is_twin = |&other: &usize| {
                    inputs[other].scalar == input.scalar && model.get(other) == own
                };
                let twins: Vec<usize> = (number..inputs.len()).filter(is_twin).collect();
                'candidates: for candidate in candidates {
                    for group in [&twins[..1], &twins].into_iter().take(twins.len()) {
                        if tries == 0 || cancel() {
                            return model;
                        }
                        tries -= 1;
                        let mut changed = model.clone();
                        group
                            .iter()
                            .for_each(|&member| changed.set(member, candidate.bits as u64));
                        if self.refutes(&changed) {
                            model = changed;
                            break 'candidates;
                        }
                    }
                }
            }
            if model == before {
                return model;
            }
        }
    }

    /// What `model`, which refutes the claim, makes of each part of it.
    pub fn describe(&self, typing: usize, model: &Model) -> Option<Counterexample> {
        let (arena, goal) = (&self.claim.arena, self.goal);
        let mut is_within_rounding = false;
        let observe: Box<dyn Fn(Id) -> Observation> = if goal.is_real {
            let mut roots = self.terms_of(&self.order);
            roots.extend(goal.undefined.values().flatten());
            roots.extend(goal.zero_signs.values());
            let values = exact::evaluate(&goal.terms, &goal.terms.cone(&roots), model);
            is_within_rounding = self.is_within_rounding(&values);
            Box::new(move |id| self.observe_real(id, &values))
        } else {
            let run = self.evaluate(model)?;
            Box::new(move |id| observation(print(arena, id), arena.ty(id), run.value(id)))
        };
        let side = |root: Id| {
            let is_shown = |&id: &Id| {
                id == root
                    || arena.ty(id).lanes > 0
                        && !arena.scalar(id).is_weak()
                        && !arena.is_literal(id)
                        && arena.op(id) != Op::Var
                        && !arena.op(id).is_invisible()
            };
            let shown: Vec<Id> = arena.walk(root).into_iter().filter(is_shown).collect();
            let most = (OBSERVED_NODES / self.order.len()).clamp(1, OBSERVATION_LIMIT);
            shown[shown.len().saturating_sub(most)..]
                .iter()
                .map(|&id| observe(id))
                .collect()
        };
        let is_named =
            |id: &&Id| arena.op(**id) != Op::Var || !arena.name(**id).starts_with(super::FREE_TERM);
        let written: FxHashSet<Id> = self.claim.nodes().into_iter().collect();
        let leaves = self.leaves.iter().filter(|id| written.contains(id));
        let mut inputs: Vec<Observation> = leaves.filter(is_named).map(|&id| observe(id)).collect();
        inputs.extend(self.iterations(model).map(|(index, count)| {
            let count = [Value::from_bits(Scalar::U64, count.into())];
            Observation {
                hex: None,
                bits: None,
                ..observation(
                    arena.loops()[index as usize].to_string(),
                    Scalar::U64.into(),
                    &count,
                )
            }
        }));
        Some(Counterexample {
            typing,
            inputs,
            left: side(self.claim.left),
            right: side(self.claim.right),
            is_real_math: goal.is_real,
            is_within_rounding,
        })
    }

    /// Whether the sides differ by a few last places of the largest value that they compute.
    fn is_within_rounding(&self, values: &[Option<Exact>]) -> bool {
        const LAST_PLACES: f64 = 16.0;
        let TypedClaim {
            arena, left, right, ..
        } = self.claim;
        let numbers = |id: Id| {
            let terms = self
                .goal
                .words
                .get(&id)
                .into_iter()
                .flatten()
                .flat_map(Word::parts);
            terms.map(|term| match values.get(term.index()) {
                Some(Some(Exact::Real(real))) => real.nearby_float(),
                _ => f64::NAN,
            })
        };
        let computed = self
            .order
            .iter()
            .filter(|&&id| !arena.args(id).is_empty() || [*left, *right].contains(&id));
        let largest = computed
            .flat_map(|&id| numbers(id))
            .map(f64::abs)
            .fold(0.0, f64::max);
        let tolerance = largest * LAST_PLACES / f64::from(arena.scalar(*left).precision()).exp2();
        !self.is_undefined(*right, values)
            && numbers(*left)
                .zip(numbers(*right))
                .all(|(a, b)| (a - b).abs() <= tolerance)
    }

    fn is_undefined(&self, id: Id, values: &[Option<Exact>]) -> bool {
        self.goal.undefined[&id]
            .iter()
            .any(|&lane| exact::is_true(values, lane))
    }

    fn observe_real(&self, id: Id, values: &[Option<Exact>]) -> Observation {
        let (expression, ty) = (print(&self.claim.arena, id), self.claim.arena.ty(id));
        let has_minus = |term: Term| {
            self.goal
                .zero_signs
                .get(&term)
                .is_some_and(|&sign| exact::is_true(values, sign))
        };
        let part_text = |term: Term| match &values[term.index()] {
            Some(Exact::Real(real)) if real.is_zero() && has_minus(term) => "-0.0".to_owned(),
            Some(Exact::Bits(bits)) => value_text(Value::from_bits(ty.scalar, (*bits).into())),
            Some(Exact::Real(real)) => real.text(),
            None => "unknown".to_owned(),
        };
        let lane_text = |word: &Word| joined("complex", word.parts().map(part_text).collect());
        let value = if self.is_undefined(id, values) {
            "undefined".to_owned()
        } else {
            joined("vec", self.goal.words[&id].iter().map(lane_text).collect())
        };
        Observation {
            expression,
            ty,
            value,
            lanes: Vec::new(),
            hex: None,
            bits: None,
        }
    }
}

/// The only part, or a call of `function` on them all.
fn joined(function: &str, parts: Vec<String>) -> String {
    if parts.len() == 1 {
        parts.concat()
    } else {
        format!("{function}({})", parts.join(", "))
    }
}

fn observation(expression: String, ty: Type, lanes: &[Value]) -> Observation {
    let (scalar, bits, width) = (ty.scalar, lanes[0].bits, ty.scalar.bits() as usize);
    let has_bits = !ty.is_vector() && (scalar.is_machine_int() || scalar.is_float());
    let starts_group = |at: usize| match scalar.is_float() {
        true => at == 1 || at == width + 1 - scalar.precision() as usize,
        false => at > 0 && at.is_multiple_of(8),
    };
    let digit = |at: usize| {
        [" ", ""][usize::from(!starts_group(at))].to_owned()
            + ["0", "1"][(bits >> (width - 1 - at)) as usize & 1]
    };
    Observation {
        expression,
        ty,
        value: joined("vec", lanes.iter().copied().map(value_text).collect()),
        lanes: lanes.to_vec(),
        hex: has_bits.then(|| format!("0x{bits:00$x}", width / 4)),
        bits: has_bits.then(|| (0..width).map(digit).collect()),
    }
}

/// The values that are simpler than `value`, simplest first: plain numbers, edges, then itself with fewer bits set.
fn simpler_values(value: Value) -> Vec<Value> {
    let scalar = value.scalar;
    let mut simple = Vec::new();
    if scalar.is_int() {
        let wholes = (0..=8)
            .flat_map(|size| [size, -size])
            .filter(|&whole| scalar.holds(whole));
        let powers = (3..scalar.bits()).map(|exponent| 1 << exponent);
        simple.extend(
            wholes
                .chain(powers)
                .map(|whole| Value::from_int(scalar, whole)),
        );
    }
    simple.extend(edge_values(scalar));
    if let Some(rank) = simple.iter().position(|&known| known == value) {
        simple.truncate(rank);
        return simple;
    }
    // Clearing a bit of a float's exponent, or of a negative number, gives nothing simpler to read.
    let places = if scalar.is_float() {
        scalar.precision() - 1
    } else {
        scalar.bits()
    };
    let truncations = (1..=places).rev().map(|place| value.bits >> place << place);
    let smaller: Vec<u128> = if scalar.is_float() {
        truncations.collect()
    } else {
        let halves = (1..places)
            .rev()
            .map(|place| (value.int() >> place) as u128);
        halves
            .chain(
                (0..places)
                    .rev()
                    .map(|place| value.bits & !(1 << place))
                    .filter(|_| value.int() > 0),
            )
            .collect()
    };
    simple.extend(
        smaller
            .into_iter()
            .map(|bits| Value::from_bits(scalar, bits))
            .filter(|&smaller| smaller != value),
    );
    simple
}
