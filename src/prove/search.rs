//! Looks for a failure among edge values and seeded inputs.

use super::compute::{Batch, ROWS};
use super::exact;
use super::lower::{Goal, Input, Source};
use super::settings::Cancel;
use super::term::{Kind, Model, REAL};
use crate::eval::convert;
use crate::eval::edges::{edge_values, mix, pick};
use crate::ir::{Scalar, Value};

/// A claim of more terms than this gets fewer inputs, in proportion.
const USUAL_SIZE: u64 = 200;
/// Exact rationals are this much slower than bits.
const RATIONAL_COST: u64 = 16;
/// Failures of the terms that may turn out to be none of the claim, before the search gives up.
const FALSE_ALARMS: usize = 256;
const POOL_SIZE: usize = 32;
const PACKED: [u64; 5] = [
    0x8000_8000_8000_8000,
    0x8080_8080_8080_8080,
    0x7fff_7fff_7fff_7fff,
    0x7f7f_7f7f_7f7f_7f7f,
    0x8000_0000_8000_0000,
];

pub struct Searched {
    pub failure: Option<Model>,
    /// The inputs that met the premise.
    pub tested: u64,
}

/// Tries about `samples` inputs, some of them near `start`. A failure counts if `confirms` says so.
pub fn search(
    goal: &Goal,
    samples: u64,
    start: Option<Model>,
    cancel: Cancel,
    confirms: impl Fn(&Model) -> bool,
) -> Searched {
    let samples = samples * USUAL_SIZE
        / USUAL_SIZE.max(goal.terms.size() as u64)
        / if goal.is_real { RATIONAL_COST } else { 1 };
    let (mut source, mut tested, mut alarms) = (Inputs::new(goal, start), 0, 0);
    let roots = [goal.premise, goal.failure];
    let (cone, mut batch) = (goal.terms.cone(&roots), Batch::new(&goal.terms, &roots));
    for _ in 0..samples.div_ceil(ROWS as u64).max(1) {
        if cancel() || alarms > FALSE_ALARMS {
            break;
        }
        let models: Vec<Model> = (0..ROWS).map(|_| source.next()).collect();
        let [met, failed]: [Vec<usize>; 2] = if goal.is_real {
            let holding = |model: &Model| {
                let values = exact::evaluate(&goal.terms, &cone, model);
                roots.map(|root| exact::is_true(&values, root))
            };
            let rows: Vec<[bool; 2]> = models
                .iter()
                .take_while(|_| !cancel())
                .map(holding)
                .collect();
            [0, 1].map(|root| (0..rows.len()).filter(|&row| rows[row][root]).collect())
        } else {
            batch.run(|input, row| models[row].get(input));
            roots.map(|root| batch.rows_where(root).collect())
        };
        tested += met.len() as u64;
        alarms += failed.len();
        if let Some(row) = failed.into_iter().find(|&row| confirms(&models[row])) {
            return Searched {
                failure: Some(models[row].clone()),
                tested,
            };
        }
        met.into_iter()
            .take(4)
            .for_each(|row| source.remember(models[row].clone()));
    }
    Searched {
        failure: None,
        tested,
    }
}

/// A repeatable series of inputs.
struct Inputs<'a> {
    goal: &'a Goal,
    /// The claim's own constants, whose neighbours are edges too.
    constants: Vec<Value>,
    /// Inputs that met the premise. Where few do, changing one value of these is the way to more.
    pool: Vec<Model>,
    count: u64,
    state: u64,
}

impl Inputs<'_> {
    fn new(goal: &Goal, start: Option<Model>) -> Inputs<'_> {
        let constant = |node: &super::term::Node| match node.kind {
            Kind::Const(bits) if node.width == REAL => {
                Some(Value::from_bits(Scalar::F64, bits.into()))
            }
            Kind::Const(bits) => Some(Value::from_bits(
                Scalar::int(true, node.width)?,
                bits.into(),
            )),
            _ => None,
        };
        let constants = goal.terms.nodes().iter().filter_map(constant).collect();
        // The start may be an input of another goal, in which these numbers have other widths.
        let fitted = |model: Model| {
            let inputs = goal.inputs.iter().enumerate();
            inputs
                .map(|(number, input)| (number, model.get(number) & input.scalar.mask() as u64))
                .collect()
        };
        Inputs {
            goal,
            constants,
            pool: start.into_iter().map(fitted).collect(),
            count: 0,
            state: 0,
        }
    }

    fn random(&mut self) -> u64 {
        self.state += 1;
        mix(self.state)
    }

    fn below(&mut self, bound: usize) -> usize {
        (self.random() % bound as u64) as usize
    }

    fn remember(&mut self, model: Model) {
        if self.pool.len() < POOL_SIZE {
            self.pool.push(model);
        } else {
            let at = self.below(POOL_SIZE);
            self.pool[at] = model;
        }
    }

    fn next(&mut self) -> Model {
        let (inputs, turn, round) = (&self.goal.inputs, self.count % 4, (self.count / 4) as usize);
        self.count += 1;
        let mut model = Model::default();
        if turn == 0 && !self.pool.is_empty() {
            let at = self.below(self.pool.len());
            model = self.pool[at].clone();
            if round > 0 && !inputs.is_empty() {
                let changed = self.below(inputs.len());
                let value = self.any_value(changed, &model);
                model.set(changed, self.admitted(&inputs[changed], value));
            }
            return model;
        }
        // One turn in four counts through the edge values, which reaches every pair of them.
        let mut rest = round;
        for (number, input) in inputs.iter().enumerate() {
            let edges = edge_values(input.scalar);
            let value = match turn {
                1 if inputs.len() <= 2 || round == 0 => edges[rest % edges.len()],
                1 => edges[self.below(edges.len().min(11))],
                _ => self.any_value(number, &model),
            };
            // Now and then every wide integer is one edge value, repeated in each of its bytes or halves.
            let is_packed =
                turn == 3 && round % 8 == 7 && input.scalar.is_int() && input.scalar.bits() >= 32;
            let value = if is_packed
                && matches!(input.source, Source::Node { .. })
                && round / 8 < PACKED.len()
            {
                Value::from_bits(input.scalar, PACKED[round / 8].into())
            } else {
                value
            };
            rest /= edges.len();
            model.set(number, self.admitted(input, value));
        }
        model
    }

    /// Real numbers are finite, and a float recurrence takes as long to evaluate as its loop has run.
    fn admitted(&mut self, input: &Input, value: Value) -> u64 {
        match input.source {
            Source::Loop(_) if self.goal.is_loose => value.bits as u64 % 64,
            _ if self.goal.is_real
                && value
                    .any_float(|float| float != 0.0 && !(1e-20..1e20).contains(&float.abs())) =>
            {
                Value::from_float(input.scalar, self.below(41) as f64 / 4.0 - 5.0).bits as u64
            }
            _ => value.bits as u64,
        }
    }

    fn any_value(&mut self, number: usize, model: &Model) -> Value {
        let (scalar, bits) = (self.goal.inputs[number].scalar, self.random());
        let borrowed = match self.below(8) {
            0 | 1 if number > 0 => {
                let other = self.below(number);
                Value::from_bits(self.goal.inputs[other].scalar, model.get(other).into())
            }
            2 if !self.constants.is_empty() => {
                self.constants[(bits % self.constants.len() as u64) as usize]
            }
            3 if scalar.is_float() => {
                return Value::from_float(
                    scalar,
                    bits as i64 as f64 / (1u64 << (48 + self.below(16))) as f64,
                );
            }
            _ => return pick(scalar, bits),
        };
        let is_same_width = borrowed.scalar.bits() == scalar.bits();
        let bits = if is_same_width {
            borrowed.bits
        } else {
            convert(borrowed, scalar).bits
        };
        let negated = if scalar.is_float() {
            bits ^ Value::sign_bit(scalar)
        } else {
            bits.wrapping_neg()
        };
        Value::from_bits(
            scalar,
            [bits, bits, bits + 1, bits.wrapping_sub(1), !bits, negated][self.below(6)],
        )
    }
}
