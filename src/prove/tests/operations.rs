//! Each operation at each of its types, with the inputs to try it at.

use crate::eval;
use crate::eval::inputs::{edge_values, mix, pick};
use crate::ir::{Notation, Op, Scalar, Signature, Value};

/// An operation with three operands gets only this many edge values for each.
const EDGES_OF_THREE: usize = 12;

#[derive(Clone, Debug)]
pub struct Operation {
    pub op: Op,
    pub operands: Vec<Scalar>,
    pub result: Scalar,
}

/// A value for each operand.
pub type Row = Vec<Value>;

/// Every operation whose first operand is a `scalar`, which is not complex.
pub fn operations(scalar: Scalar) -> Vec<Operation> {
    let mut operations = Vec::new();
    for &op in Op::ALL {
        let applies = op.domain().has(scalar) && op.notation() != Notation::Condition;
        if !applies || op.signature() == Signature::Own {
            continue;
        }
        let result = match op.signature() {
            Signature::Comparison | Signature::FloatTest => Scalar::Bool,
            _ => scalar,
        };
        for operands in operand_types(op, scalar) {
            operations.push(Operation {
                op,
                operands,
                result,
            });
        }
    }

    for result in Scalar::ALL {
        if !result.is_complex() {
            operations.push(Operation {
                op: Op::Cast,
                operands: vec![scalar],
                result,
            });
        }
    }
    operations
}

/// Operands that are all of type `first`, and mixed ones where `op` allows those.
fn operand_types(op: Op, first: Scalar) -> Vec<Vec<Scalar>> {
    let Some(arity) = op.arity() else {
        return Vec::new();
    };
    let mut choices = vec![vec![first; arity]];
    let may_mix = op.is_comparison() || op.signature() == Signature::Shift;
    if may_mix && first.is_int() {
        for second in [Scalar::I8, Scalar::U64] {
            if second != first {
                choices.push(vec![first, second]);
            }
        }
    }
    choices
}

impl Operation {
    pub fn evaluate(&self, row: &[Value]) -> Value {
        eval::apply(self.op, self.result, row)
    }

    pub fn operand_bits(&self) -> u32 {
        self.operands.iter().map(|scalar| scalar.bits()).sum()
    }

    pub fn every_input(&self) -> Vec<Row> {
        self.combinations(|scalar| {
            let every_pattern = 0..=scalar.mask();
            let values = every_pattern.map(|bits| Value::from_bits(scalar, bits));
            values.collect()
        })
    }

    /// Every combination of edge values, and then `count` seeded inputs.
    pub fn sampled_inputs(&self, count: u64) -> Vec<Row> {
        let mut rows = self.combinations(|scalar| {
            let mut edges = edge_values(scalar).to_vec();
            if self.operands.len() > 2 {
                edges.truncate(EDGES_OF_THREE);
            }
            edges
        });
        for seed in 0..count {
            rows.push(self.seeded_input(seed));
        }
        rows
    }

    /// The Cartesian product of each operand's values.
    fn combinations(&self, values_of: impl Fn(Scalar) -> Vec<Value>) -> Vec<Row> {
        let mut rows = vec![Row::new()];
        for &scalar in &self.operands {
            let values = values_of(scalar);
            let mut longer_rows = Vec::new();
            for row in &rows {
                for &value in &values {
                    longer_rows.push([&row[..], &[value]].concat());
                }
            }
            rows = longer_rows;
        }
        rows
    }

    /// Cancellation needs operands that are close together, which random ones never are. So for
    /// every other seed, the last operand is the first with some bits flipped.
    fn seeded_input(&self, seed: u64) -> Row {
        let mut row = Row::new();
        for (position, &scalar) in self.operands.iter().enumerate() {
            row.push(pick(scalar, seed * 3 + position as u64));
        }
        if !seed.is_multiple_of(2) {
            return row;
        }

        // What the last operand of an `fma` can cancel is the product.
        let near = if self.op == Op::Fma {
            eval::apply(Op::Mul, self.result, &row[..2])
        } else {
            row[0]
        };
        let some_bits = mix(seed) >> (mix(!seed) % 64);
        let noise = some_bits << (mix(seed + 1) % 8 * 4);
        let mut bits = near.bits ^ u128::from(noise);
        if !seed.is_multiple_of(4) {
            bits ^= Value::sign_bit(near.scalar);
        }
        let last = row.len() - 1;
        row[last] = Value::from_bits(row[last].scalar, bits);
        row
    }
}
