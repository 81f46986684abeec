//! Counterexample shrinking, as in property-based testing.
//!
//! A solver's counterexample is any bits that work, and a reader learns more from a simple one. So
//! each input in turn takes the simplest value at which the claim still fails, and this is repeated
//! until nothing changes. For `x / 1000 => 0`, a 64-bit `x` comes down to 1024. Inputs that are
//! equal are also changed together, since a claim under `a == b` survives no change to one alone.
//!
//! A change is kept only if the replay confirms it, so the result is a counterexample. It is a
//! local minimum, and need not be the simplest of all.

use super::Replay;
use crate::eval::inputs::edge_values;
use crate::ir::{Scalar, Value};
use crate::prove::settings::Cancel;
use crate::prove::term::Model;

/// The nodes that shrinking may evaluate in all.
const WORK_LIMIT: usize = 300_000;

impl Replay<'_> {
    pub(super) fn shrink(&self, model: Model, cancel: Cancel) -> Model {
        let inputs = self.goal.inputs.len();
        let mut shrinker = Shrinker {
            replay: self,
            model,
            tries_left: WORK_LIMIT / (self.nodes.len() + inputs),
            cancel,
        };
        loop {
            let before = shrinker.model.clone();
            for input in 0..inputs {
                if shrinker.simplify(input).is_err() {
                    return shrinker.model;
                }
            }
            if shrinker.model == before {
                return before;
            }
        }
    }
}

struct Shrinker<'a> {
    replay: &'a Replay<'a>,
    /// The simplest counterexample so far.
    model: Model,
    tries_left: usize,
    cancel: Cancel<'a>,
}

/// The tries ran out, or the work was cancelled.
struct Stopped;

impl Shrinker<'_> {
    /// Gives `input` the first simpler value at which the claim still fails, if there is one.
    fn simplify(&mut self, input: usize) -> Result<(), Stopped> {
        let value = self.value_of(input);
        let candidates = simpler_values(value);
        if candidates.is_empty() {
            return Ok(());
        }
        let from_here_on = input..self.replay.goal.inputs.len();
        let equal_inputs = from_here_on.filter(|&other| self.value_of(other) == value);
        let equal_inputs: Vec<usize> = equal_inputs.collect();

        for candidate in candidates {
            if self.try_value(&[input], candidate)? {
                break;
            }
            if equal_inputs.len() > 1 && self.try_value(&equal_inputs, candidate)? {
                break;
            }
        }
        Ok(())
    }

    fn value_of(&self, input: usize) -> Value {
        let scalar = self.replay.goal.inputs[input].scalar;
        Value::from_bits(scalar, self.model.get(input).into())
    }

    /// Gives all of `inputs` this value if the claim then still fails, and says whether it did.
    fn try_value(&mut self, inputs: &[usize], value: Value) -> Result<bool, Stopped> {
        if self.tries_left == 0 || (self.cancel)() {
            return Err(Stopped);
        }
        self.tries_left -= 1;

        let mut changed = self.model.clone();
        for &input in inputs {
            changed.set(input, value.bits as u64);
        }
        let still_fails = self.replay.refutes(&changed);
        if still_fails {
            self.model = changed;
        }
        Ok(still_fails)
    }
}

/// The values that are simpler than `value`, simplest first.
fn simpler_values(value: Value) -> Vec<Value> {
    let mut simpler = well_known_values(value.scalar);
    if let Some(rank) = simpler.iter().position(|&known| known == value) {
        simpler.truncate(rank);
        return simpler;
    }

    if value.scalar.is_float() {
        simpler.extend(with_shorter_fraction(value));
    } else {
        simpler.extend(nearer_to_zero(value));
    }
    simpler.retain(|&other| other != value);
    simpler
}

/// Small integers and powers of two, and then the type's edge values.
fn well_known_values(scalar: Scalar) -> Vec<Value> {
    let mut numbers = Vec::new();
    if scalar.is_int() {
        for size in 0..=8 {
            numbers.extend([size, -size]);
        }
        numbers.retain(|&number| scalar.holds(number));
        numbers.extend((3..scalar.bits()).map(|exponent| 1 << exponent));
    }

    let as_value = |number: i128| Value::from_int(scalar, number);
    let mut values: Vec<Value> = numbers.into_iter().map(as_value).collect();
    values.extend(edge_values(scalar));
    values
}

/// The float with its whole fraction cleared, and then with less and less of it cleared. Clearing
/// a bit of the exponent would give nothing that is simpler to read.
fn with_shorter_fraction(float: Value) -> Vec<Value> {
    let mut values = Vec::new();
    for cleared in (1..float.scalar.precision()).rev() {
        let bits = float.bits >> cleared << cleared;
        values.push(Value::from_bits(float.scalar, bits));
    }
    values
}

/// The integer shifted right, by less and less, and then a positive one with each bit cleared.
fn nearer_to_zero(integer: Value) -> Vec<Value> {
    let scalar = integer.scalar;
    let mut values = Vec::new();
    for count in (1..scalar.bits()).rev() {
        values.push(Value::from_int(scalar, integer.int() >> count));
    }
    if integer.int() > 0 {
        for position in (0..scalar.bits()).rev() {
            values.push(Value::from_bits(scalar, integer.bits & !(1 << position)));
        }
    }
    values
}
