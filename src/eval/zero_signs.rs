//! Tells whether a rewritten expression has a value that the original allows.
//!
//! Under `no-signed-zero` each zero of the original may have either sign, so the original stands for a set of values:
//! `1.0 / x` at zero is `inf` or `-inf`. Most operations turn a zero's sign only into the sign of another zero, so the
//! sets are kept without zeros' signs, and grow only at an operation that shows one ([`Op::shows_zero_sign`]).

use super::expression::apply_node;
use super::{Evaluation, Lanes, apply};
use crate::ir::{Arena, Assumption, Assumptions, Id, Op, Value};
use rustc_hash::FxHashMap;

/// Past this many combinations at one node, its value counts as unknown.
const MOST_COMBINATIONS: usize = 256;

impl Evaluation {
    /// Whether `result` has a value that `original` allows. All NaNs are equal. Where that cannot be told, it does.
    pub fn allows(
        &self,
        arena: &Arena,
        original: Id,
        result: Id,
        assumptions: Assumptions,
    ) -> bool {
        if !assumptions.implied().has(Assumption::NoSignedZero) {
            let canonical = |id: Id| self.value(id).iter().map(|lane| lane.canonical());
            return canonical(original).eq(canonical(result));
        }
        let found = without_zero_signs(self.value(result));
        found == without_zero_signs(self.value(original))
            || self
                .possible_values(arena, original)
                .is_none_or(|possible| possible.contains(&found))
    }

    fn possible_values(&self, arena: &Arena, root: Id) -> Option<Vec<Lanes>> {
        let mut sets = FxHashMap::<Id, Vec<Lanes>>::default();
        for id in arena.walk(root) {
            let mut operands: Vec<Vec<Lanes>> =
                arena.args(id).iter().map(|arg| sets[arg].clone()).collect();
            if let Some(position) = arena.op(id).shows_zero_sign() {
                operands[position] = with_both_zeros(&operands[position])?;
            }
            let mut values = vec![without_zero_signs(self.value(id))];
            if operands.iter().any(|set| set.len() > 1) {
                for combination in combinations(&operands)? {
                    let args: Vec<&[Value]> = combination.iter().map(|lanes| &lanes[..]).collect();
                    let value = without_zero_signs(&apply_node(arena, id, &args)?.0);
                    if !values.contains(&value) {
                        values.push(value);
                    }
                }
            }
            sets.insert(id, values);
        }
        sets.remove(&root)
    }
}

fn without_zero_signs(lanes: &[Value]) -> Lanes {
    // Adding zero changes only -0.0, and makes a NaN the canonical one.
    let plain = |&lane: &Value| {
        if lane.scalar.part().is_float() {
            apply(Op::Add, lane.scalar, &[lane, Value::zero(lane.scalar)])
        } else {
            lane
        }
    };
    lanes.iter().map(plain).collect()
}

/// Each of `values`, with each choice of signs for its zeros.
fn with_both_zeros(values: &[Lanes]) -> Option<Vec<Lanes>> {
    let mut all = Vec::new();
    for lanes in values {
        let choices: Vec<Vec<Value>> = lanes.iter().map(|&lane| either_sign(lane)).collect();
        all.extend(combinations(&choices)?.into_iter().map(Lanes::from_vec));
    }
    Some(all)
}

fn either_sign(value: Value) -> Vec<Value> {
    if value.scalar.is_complex() {
        let (real, imag) = value.parts();
        let with_real = |real: Value| {
            either_sign(imag)
                .into_iter()
                .map(move |imag| Value::from_parts(real, imag))
        };
        either_sign(real).into_iter().flat_map(with_real).collect()
    } else if value.any_float(|float| float == 0.0) {
        vec![
            Value::from_float(value.scalar, 0.0),
            Value::from_float(value.scalar, -0.0),
        ]
    } else {
        vec![value]
    }
}

/// Every way to take one member of each set, if there are not too many.
fn combinations<T: Clone>(sets: &[Vec<T>]) -> Option<Vec<Vec<T>>> {
    let mut all = vec![Vec::new()];
    for set in sets {
        if all.len() * set.len() > MOST_COMBINATIONS {
            return None;
        }
        let extended = |start: &Vec<T>| {
            set.iter()
                .map(|next| [start, std::slice::from_ref(next)].concat())
                .collect()
        };
        all = all.iter().flat_map::<Vec<Vec<T>>, _>(extended).collect();
    }
    Some(all)
}
