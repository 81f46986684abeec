//! Random testing with feedback: looks for a counterexample among edge values and seeded inputs.
//!
//! Most wrong claims fail at a simple input, such as 0, the least integer or -0.0, and trying those
//! is far cheaper than a solver. An input that meets the premise is handed back to the generator,
//! which then tries its neighbours. So `if a * b == 12` is tested well once one such pair is found.
//!
//! The search never proves. It counts the inputs that met the premise, since a claim for which
//! there are none holds only vacuously.

use super::batch::{Batch, ROWS};
use super::exact;
use super::lower::{Goal, Input, Source};
use super::settings::Cancel;
use super::term::{Kind, Model, REAL, Term};
use crate::eval::inputs::{Domain, Generator, Slot};
use crate::ir::{Scalar, Value};

/// A claim of more terms than this gets fewer inputs, in proportion.
const USUAL_SIZE: u64 = 200;
/// Exact rationals are this much slower than bits.
const RATIONAL_COST: u64 = 16;
/// The search gives up once the miter has held at this many inputs that were not confirmed.
const FALSE_ALARM_LIMIT: usize = 256;
const REMEMBERED_PER_BATCH: usize = 4;

pub struct Searched {
    pub counterexample: Option<Model>,
    /// The inputs that met the premise.
    pub tested: u64,
}

/// Tries about `samples` inputs, some of them near `start`. An input at which the miter holds is a
/// counterexample if `confirms` says so.
pub fn search(
    goal: &Goal,
    samples: u64,
    start: Option<&Model>,
    cancel: Cancel,
    confirms: impl Fn(&Model) -> bool,
) -> Searched {
    let slots = goal.inputs.iter().map(|input| slot(goal, input));
    let mut generator = Generator::new(slots.collect(), constants(goal));
    if let Some(start) = start {
        generator.remember(&values_of(goal, start));
    }

    let mut runner = Runner::new(goal);
    let mut tested = 0;
    let mut false_alarms = 0;
    for _ in 0..count_batches(goal, samples) {
        if cancel() || false_alarms > FALSE_ALARM_LIMIT {
            break;
        }
        let mut models = Vec::with_capacity(ROWS);
        for _ in 0..ROWS {
            models.push(model_of(generator.next_input()));
        }

        let rows = runner.run(&models, cancel);
        tested += rows.meeting_premise.len() as u64;
        for row in rows.failing {
            if confirms(&models[row]) {
                return Searched {
                    counterexample: Some(models.swap_remove(row)),
                    tested,
                };
            }
            false_alarms += 1;
        }
        for &row in rows.meeting_premise.iter().take(REMEMBERED_PER_BATCH) {
            generator.remember(&values_of(goal, &models[row]));
        }
    }

    Searched {
        counterexample: None,
        tested,
    }
}

fn count_batches(goal: &Goal, samples: u64) -> u64 {
    let size = goal.terms.size() as u64;
    let mut affordable = samples * USUAL_SIZE / size.max(USUAL_SIZE);
    if goal.is_real {
        affordable /= RATIONAL_COST;
    }
    affordable.div_ceil(ROWS as u64).max(1)
}

fn slot(goal: &Goal, input: &Input) -> Slot {
    // A goal with a float recurrence over-approximates, and replaying one runs its loop.
    let domain = if matches!(input.source, Source::Loop(_)) && goal.over_approximates {
        Domain::FewIterations
    } else if goal.is_real {
        Domain::Real
    } else {
        Domain::Any
    };
    Slot {
        scalar: input.scalar,
        domain,
    }
}

/// The claim's own constants, whose neighbours are edge values too.
fn constants(goal: &Goal) -> Vec<Value> {
    let mut constants = Vec::new();
    for node in goal.terms.nodes() {
        let Kind::Const(bits) = node.kind else {
            continue;
        };
        if node.width == REAL {
            constants.push(Value::from_bits(Scalar::F64, bits.into()));
        } else if let Some(scalar) = Scalar::int(true, node.width) {
            constants.push(Value::from_bits(scalar, bits.into()));
        }
    }
    constants
}

/// Each input's value, cut to its type, since `model` may come from another goal.
fn values_of(goal: &Goal, model: &Model) -> Vec<Value> {
    let mut values = Vec::with_capacity(goal.inputs.len());
    for (number, input) in goal.inputs.iter().enumerate() {
        values.push(Value::from_bits(input.scalar, model.get(number).into()));
    }
    values
}

fn model_of(values: &[Value]) -> Model {
    let mut model = Model::default();
    for (number, value) in values.iter().enumerate() {
        model.set(number, value.bits as u64);
    }
    model
}

/// What became of a batch of inputs, by their positions in it.
#[derive(Default)]
struct Rows {
    meeting_premise: Vec<usize>,
    failing: Vec<usize>,
}

/// Evaluates a goal's premise and miter.
struct Runner<'a> {
    goal: &'a Goal,
    cone: Vec<Term>,
    batch: Batch,
}

impl<'a> Runner<'a> {
    fn new(goal: &'a Goal) -> Runner<'a> {
        let roots = [goal.premise, goal.failure];
        Runner {
            goal,
            cone: goal.terms.cone(&roots),
            batch: Batch::new(&goal.terms, &roots),
        }
    }

    fn run(&mut self, models: &[Model], cancel: Cancel) -> Rows {
        if self.goal.is_real {
            return self.run_exactly(models, cancel);
        }
        self.batch.run(|input, row| models[row].get(input));
        Rows {
            meeting_premise: self.batch.rows_where(self.goal.premise).collect(),
            failing: self.batch.rows_where(self.goal.failure).collect(),
        }
    }

    fn run_exactly(&self, models: &[Model], cancel: Cancel) -> Rows {
        let mut rows = Rows::default();
        for (row, model) in models.iter().enumerate() {
            if cancel() {
                break;
            }
            let values = exact::evaluate(&self.goal.terms, &self.cone, model);
            if values.is_true(self.goal.premise) {
                rows.meeting_premise.push(row);
            }
            if values.is_true(self.goal.failure) {
                rows.failing.push(row);
            }
        }
        rows
    }
}
