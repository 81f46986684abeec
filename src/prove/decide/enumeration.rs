//! Exhaustive enumeration: evaluates a formula at every input.
//!
//! One counter runs through all the inputs together, and each is a bit field of it. For two bytes
//! the counter has 16 bits, and `0x0203` stands for the inputs 3 and 2. This runs the real math
//! library, so it is the only method that can prove a claim about `exp` or `sin` from their values.

use super::{Answer, Decider, OPERATIONS_PER_CONFLICT};
use crate::prove::batch::{Batch, ROWS};
use crate::prove::outcome::Method;
use crate::prove::term::{Formula, Kind, mask};

/// More input bits than this are beyond every budget.
const BIT_LIMIT: u32 = 40;
const INPUTS_PER_CANCEL_CHECK: u64 = 1 << 12;

/// Where an input lies in the counter.
#[derive(Clone, Copy, Default)]
struct Field {
    offset: u32,
    mask: u64,
}

struct Counter {
    /// By the input's number.
    fields: Vec<Field>,
    bits: u32,
}

impl Counter {
    /// `None` if the formula has too many inputs, or a real one.
    fn for_inputs_of(formula: &Formula) -> Option<Counter> {
        if formula.has_real_numbers() {
            return None;
        }
        let mut fields = Vec::new();
        let mut bits = 0;
        for term in formula.cone() {
            let node = &formula.terms[term];
            let Kind::Input(number) = node.kind else {
                continue;
            };
            if fields.len() <= number {
                fields.resize(number + 1, Field::default());
            }
            fields[number] = Field {
                offset: bits,
                mask: mask(node.width),
            };
            bits += node.width;
            if bits > BIT_LIMIT {
                return None;
            }
        }
        Some(Counter { fields, bits })
    }

    fn input_at(&self, count: u64, number: usize) -> u64 {
        let field = self.fields[number];
        (count >> field.offset) & field.mask
    }
}

impl Decider<'_> {
    /// Tries every input, if that takes no more than `limit` operations.
    pub(super) fn by_enumeration(&mut self, formula: &Formula, limit: u64) -> Option<Answer> {
        let counter = Counter::for_inputs_of(formula)?;
        let inputs = 1u64 << counter.bits;
        let mut batch = Batch::new(&formula.terms, &[formula.root]);
        let operations = batch.cost().checked_mul(inputs)?;
        if operations > limit.min(self.budget.enumeration) {
            return None;
        }
        self.charge(operations / OPERATIONS_PER_CONFLICT);

        for first in (0..inputs).step_by(ROWS) {
            if first.is_multiple_of(INPUTS_PER_CANCEL_CHECK) && (self.cancel)() {
                return None;
            }
            batch.run(|number, row| counter.input_at(first + row as u64, number));
            if let Some(row) = batch.rows_where(formula.root).next() {
                return Some(Answer::Holds(batch.model(row), Method::Enumeration));
            }
        }
        Some(Answer::Never(Method::Enumeration))
    }
}
