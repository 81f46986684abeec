//! Writes down a counterexample: the inputs, and the value of each operation of both sides.

use super::Replay;
use crate::eval::Evaluation;
use crate::ir::{Id, Op, Scalar, Type, Value};
use crate::prove::exact::{self, Exact};
use crate::prove::free_terms::is_free_variable;
use crate::prove::outcome::{Counterexample, Observation};
use crate::prove::term::{Model, Term};
use crate::syntax::{print, value_text};
use rustc_hash::FxHashSet;

/// The operations of one side that are written down.
const OBSERVATION_LIMIT: usize = 200;
/// The nodes that their texts may have in all.
const OBSERVED_NODE_LIMIT: usize = 100_000;
/// Rounding can account for a difference of this many units in the last place.
const ROUNDING_ULPS: f64 = 16.0;

/// The value of every node at the counterexample.
enum Run {
    Evaluated(Evaluation),
    /// Under `real-math`.
    Exact(exact::Values),
}

impl Replay<'_> {
    /// What `model`, which refutes the claim, makes of each part of it.
    pub(super) fn describe(&self, typing: usize, model: &Model) -> Option<Counterexample> {
        let run = if self.goal.is_real {
            Run::Exact(self.evaluate_exactly(model))
        } else {
            Run::Evaluated(self.evaluate(model)?)
        };
        let is_within_rounding = match &run {
            Run::Exact(values) => self.is_within_rounding(values),
            Run::Evaluated(_) => false,
        };

        Some(Counterexample {
            typing,
            inputs: self.observe_inputs(&run, model),
            left: self.observe_side(&run, self.claim.left),
            right: self.observe_side(&run, self.claim.right),
            is_real_math: self.goal.is_real,
            is_within_rounding,
        })
    }

    fn evaluate_exactly(&self, model: &Model) -> exact::Values {
        let goal = self.goal;
        let mut roots = self.terms_of(&self.nodes);
        roots.extend(goal.undefined.values().flatten());
        roots.extend(goal.zero_signs.values());
        exact::evaluate(&goal.terms, &goal.terms.cone(&roots), model)
    }

    /// The variables and reads that the user wrote, and then each loop's iteration.
    fn observe_inputs(&self, run: &Run, model: &Model) -> Vec<Observation> {
        let arena = &self.claim.arena;
        let written: FxHashSet<Id> = self.claim.nodes().into_iter().collect();
        let mut inputs = Vec::new();
        for &leaf in &self.leaves {
            if written.contains(&leaf) && !is_free_variable(arena, leaf) {
                inputs.push(self.observe(run, leaf));
            }
        }

        for (loop_number, iteration) in self.iterations(model) {
            let name = arena.loops()[loop_number as usize].to_string();
            let iteration = Value::from_bits(Scalar::U64, iteration.into());
            inputs.push(observation(name, Scalar::U64.into(), &[iteration]));
        }
        inputs
    }

    /// The operations of one side, operands first. Of a huge side, only the outermost.
    fn observe_side(&self, run: &Run, root: Id) -> Vec<Observation> {
        let mut shown = self.claim.arena.walk(root);
        shown.retain(|&id| id == root || self.is_worth_showing(id));

        let most = (OBSERVED_NODE_LIMIT / self.nodes.len()).clamp(1, OBSERVATION_LIMIT);
        let outermost = &shown[shown.len().saturating_sub(most)..];
        outermost.iter().map(|&id| self.observe(run, id)).collect()
    }

    /// Whether the node is an operation that the user can see, with a value that is not obvious.
    fn is_worth_showing(&self, id: Id) -> bool {
        let arena = &self.claim.arena;
        let is_value = arena.ty(id).lanes > 0;
        let is_constant = arena.scalar(id).is_weak() || arena.is_literal(id);
        is_value && !is_constant && arena.op(id) != Op::Var && !arena.op(id).is_invisible()
    }

    fn observe(&self, run: &Run, id: Id) -> Observation {
        let expression = print(&self.claim.arena, id);
        let ty = self.claim.arena.ty(id);
        match run {
            Run::Evaluated(evaluation) => {
                observation_with_bits(expression, ty, evaluation.value(id))
            }
            Run::Exact(values) => Observation {
                value: self.exact_text(id, values),
                ..observation(expression, ty, &[])
            },
        }
    }

    fn exact_text(&self, id: Id, values: &exact::Values) -> String {
        if self.is_undefined(id, values) {
            return "undefined".to_owned();
        }
        let mut lanes = Vec::new();
        for word in &self.goal.words[&id] {
            let text = |part: Term| self.exact_part_text(part, word.scalar, values);
            lanes.push(joined("complex", word.parts().map(text).collect()));
        }
        joined("vec", lanes)
    }

    fn exact_part_text(&self, term: Term, scalar: Scalar, values: &exact::Values) -> String {
        let zero_sign = self.goal.zero_signs.get(&term);
        let zero_is_negative = zero_sign.is_some_and(|&sign| values.is_true(sign));
        match values.get(term) {
            Some(Exact::Real(real)) if real.is_zero() && zero_is_negative => "-0.0".to_owned(),
            Some(Exact::Real(real)) => real.text(),
            Some(&Exact::Bits(bits)) => value_text(Value::from_bits(scalar, bits.into())),
            None => "unknown".to_owned(),
        }
    }

    fn is_undefined(&self, id: Id, values: &exact::Values) -> bool {
        let lanes = &self.goal.undefined[&id];
        lanes.iter().any(|&lane| values.is_true(lane))
    }

    /// Whether the sides differ by only a few last places of the largest value that they compute.
    fn is_within_rounding(&self, values: &exact::Values) -> bool {
        let claim = self.claim;
        if self.is_undefined(claim.right, values) {
            return false;
        }

        let mut largest: f64 = 0.0;
        for &id in &self.nodes {
            let is_computed = !claim.arena.args(id).is_empty();
            if is_computed || id == claim.left || id == claim.right {
                for number in self.approximations(id, values) {
                    largest = largest.max(number.abs());
                }
            }
        }

        let precision = claim.arena.scalar(claim.left).precision();
        let tolerance = largest * ROUNDING_ULPS / f64::from(precision).exp2();
        let left = self.approximations(claim.left, values);
        let right = self.approximations(claim.right, values);
        left.zip(right).all(|(a, b)| (a - b).abs() <= tolerance)
    }

    /// A float near each real number of the node. Anything else is NaN, which is near nothing.
    fn approximations(&self, id: Id, values: &exact::Values) -> impl Iterator<Item = f64> {
        self.goal.terms_of(id).map(|term| match values.get(term) {
            Some(Exact::Real(real)) => real.nearby_float(),
            Some(Exact::Bits(_)) | None => f64::NAN,
        })
    }
}

/// The only part, or a call of `function` on them all.
fn joined(function: &str, parts: Vec<String>) -> String {
    match &parts[..] {
        [only] => only.clone(),
        _ => format!("{function}({})", parts.join(", ")),
    }
}

fn observation(expression: String, ty: Type, lanes: &[Value]) -> Observation {
    let texts = lanes.iter().copied().map(value_text).collect();
    Observation {
        expression,
        ty,
        value: joined("vec", texts),
        lanes: lanes.to_vec(),
        hex: None,
        bits: None,
    }
}

/// An observation that also spells out the bits of a scalar integer or float.
fn observation_with_bits(expression: String, ty: Type, lanes: &[Value]) -> Observation {
    let mut observation = observation(expression, ty, lanes);
    if !ty.is_vector() && (ty.scalar.is_machine_int() || ty.scalar.is_float()) {
        let digits = ty.scalar.bits() as usize / 4;
        observation.hex = Some(format!("0x{:0digits$x}", lanes[0].bits));
        observation.bits = Some(grouped_bits(lanes[0]));
    }
    observation
}

/// The bits from the top down, in bytes or in a float's sign, exponent and fraction.
fn grouped_bits(value: Value) -> String {
    let scalar = value.scalar;
    let ends_group = |position: u32| {
        if scalar.is_float() {
            position == scalar.bits() - 1 || position == scalar.precision() - 1
        } else {
            position > 0 && position.is_multiple_of(8)
        }
    };

    let mut text = String::new();
    for position in (0..scalar.bits()).rev() {
        let is_set = (value.bits >> position) & 1 == 1;
        text.push(if is_set { '1' } else { '0' });
        if ends_group(position) {
            text.push(' ');
        }
    }
    text
}
