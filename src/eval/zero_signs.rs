//! Tells whether a rewritten expression has a value that the original allows (refinement).
//!
//! Without assumptions the two have to be equal. Under `no-signed-zero` each zero of the original
//! may have either sign, so the original stands for a set of values: `1.0 / x` at zero is `inf` or
//! `-inf`, and a rewrite may give either.
//!
//! The sets are computed node by node. Most operations turn a zero's sign only into the sign of
//! another zero, so a set holds every zero as `0.0`, and grows only at an operation that shows
//! the sign in some other way ([`Op::shows_zero_sign`]).

use super::lanes::apply_node;
use super::{Evaluation, Lanes, apply};
use crate::ir::{Arena, Assumption, Assumptions, Id, Op, Value};
use rustc_hash::FxHashMap;

/// Past this many combinations at one node, its value counts as unknown.
const MOST_COMBINATIONS: usize = 256;

/// The values that a node may have.
type ValueSet = Vec<Lanes>;

impl Evaluation {
    /// Whether `result` has a value that `original` allows. All NaNs count as equal.
    /// Where there are too many values to tell, the answer is yes.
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
        if found == without_zero_signs(self.value(original)) {
            return true;
        }
        self.possible_values(arena, original)
            .is_none_or(|possible| possible.contains(&found))
    }

    fn possible_values(&self, arena: &Arena, root: Id) -> Option<ValueSet> {
        let mut sets = FxHashMap::<Id, ValueSet>::default();
        for id in arena.walk(root) {
            let operands = arena.args(id).iter().map(|arg| sets[arg].clone()).collect();
            sets.insert(id, self.possible_results(arena, id, operands)?);
        }
        sets.remove(&root)
    }

    /// What `id` may give, if its operands may have these values.
    fn possible_results(
        &self,
        arena: &Arena,
        id: Id,
        mut operands: Vec<ValueSet>,
    ) -> Option<ValueSet> {
        for (position, &arg) in arena.args(id).iter().enumerate() {
            if arena.op(id).shows_zero_sign(position, arena.scalar(arg)) {
                operands[position] = with_both_zeros(&operands[position])?;
            }
        }
        let mut results = vec![without_zero_signs(self.value(id))];
        if operands.iter().all(|set| set.len() == 1) {
            return Some(results);
        }

        for combination in combinations(&operands)? {
            let args: Vec<&[Value]> = combination.iter().map(Lanes::as_slice).collect();
            let result = without_zero_signs(&apply_node(arena, id, &args)?);
            if !results.contains(&result) {
                results.push(result);
            }
        }
        Some(results)
    }
}

fn without_zero_signs(lanes: &[Value]) -> Lanes {
    lanes.iter().copied().map(without_zero_sign).collect()
}

/// `value`, with `0.0` for `-0.0` and the canonical NaN for any other. Adding zero does just that.
pub(super) fn without_zero_sign(value: Value) -> Value {
    if !value.scalar.part().is_float() {
        return value;
    }
    apply(Op::Add, value.scalar, &[value, Value::zero(value.scalar)])
}

/// Each of `values`, with each choice of signs for its zeros.
fn with_both_zeros(values: &[Lanes]) -> Option<ValueSet> {
    let mut all = Vec::new();
    for lanes in values {
        let choices: Vec<Vec<Value>> = lanes.iter().copied().map(either_sign).collect();
        for signed in combinations(&choices)? {
            all.push(Lanes::from_vec(signed));
        }
    }
    Some(all)
}

/// `value`, with each choice of signs for its parts that are zero.
fn either_sign(value: Value) -> Vec<Value> {
    if value.scalar.is_complex() {
        let (real, imag) = value.parts();
        let mut all = Vec::new();
        for real in either_sign(real) {
            for imag in either_sign(imag) {
                all.push(Value::from_parts(real, imag));
            }
        }
        all
    } else if value.any_float(|float| float == 0.0) {
        vec![
            Value::from_float(value.scalar, 0.0),
            Value::from_float(value.scalar, -0.0),
        ]
    } else {
        vec![value]
    }
}

/// The Cartesian product: every way to take one member of each set, if there are not too many.
fn combinations<T: Clone>(sets: &[Vec<T>]) -> Option<Vec<Vec<T>>> {
    let mut prefixes = vec![Vec::new()];
    for set in sets {
        if prefixes.len() * set.len() > MOST_COMBINATIONS {
            return None;
        }
        let mut longer = Vec::new();
        for prefix in &prefixes {
            for member in set {
                let mut combination = prefix.clone();
                combination.push(member.clone());
                longer.push(combination);
            }
        }
        prefixes = longer;
    }
    Some(prefixes)
}
