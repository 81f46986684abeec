//! Every operation, as terms and as gates, gives the evaluator's bits.

use crate::eval::edges::{edge_values, mix, pick};
use crate::eval::{self, Hazard};
use crate::ir::{Arena, Assumption, Assumptions, Notation, Op, Scalar, Signature, Value};
use crate::prove::circuit::{Bit, Detail, Gate, blast};
use crate::prove::compute::{Batch, ROWS};
use crate::prove::lower::Goal;
use crate::prove::term::{Formula, Kind};
use crate::rule::TypedClaim;

#[derive(Clone, Debug)]
pub(super) struct Operation {
    pub op: Op,
    pub operands: Vec<Scalar>,
    pub result: Scalar,
}

/// Every operation whose first operand is a `scalar`, which is not complex.
pub(super) fn operations(scalar: Scalar) -> Vec<Operation> {
    let operation = |op: Op, operands: &[Scalar], result: Scalar| Operation {
        op,
        operands: operands.to_vec(),
        result,
    };
    let mut found = Vec::new();
    for &op in Op::ALL
        .iter()
        .filter(|op| op.domain().has(scalar) && op.notation() != Notation::Condition)
    {
        let Some(arity) = op.arity().filter(|_| op.signature() != Signature::Own) else {
            continue;
        };
        let is_test = matches!(op.signature(), Signature::Comparison | Signature::FloatTest);
        found.push(operation(
            op,
            &vec![scalar; arity],
            if is_test { Scalar::Bool } else { scalar },
        ));
        if scalar.is_int() && (op.is_comparison() || op.signature() == Signature::Shift) {
            let others = [Scalar::I8, Scalar::U64]
                .into_iter()
                .filter(|&other| other != scalar);
            found.extend(others.map(|other| {
                operation(
                    op,
                    &[scalar, other],
                    if is_test { Scalar::Bool } else { scalar },
                )
            }));
        }
    }
    found.extend(
        Scalar::ALL
            .into_iter()
            .filter(|result| !result.is_complex())
            .map(|result| operation(Op::Cast, &[scalar], result)),
    );
    found
}

impl Operation {
    /// The claim that the operation on variables gives one more variable.
    fn claim(&self) -> TypedClaim {
        let mut arena = Arena::default();
        let args: Vec<_> = self
            .operands
            .iter()
            .zip(["a", "b", "c"])
            .map(|(&scalar, name)| arena.variable(name, scalar.into()))
            .collect();
        let (left, right) = (
            arena.node(self.op, self.result.into(), &args),
            arena.variable("result", self.result.into()),
        );
        TypedClaim::new(arena, left, right, None)
    }

    /// Every input of up to 16 bits. Otherwise edge values, and seeded ones of which some are close together.
    pub fn inputs(&self, seeded: u64) -> Vec<Vec<Value>> {
        let is_small = self
            .operands
            .iter()
            .map(|scalar| scalar.bits())
            .sum::<u32>()
            <= 16
            && seeded > 100;
        let mut rows = vec![Vec::new()];
        for &scalar in &self.operands {
            let every = || {
                (0..=scalar.mask())
                    .map(|bits| Value::from_bits(scalar, bits))
                    .collect()
            };
            let values: Vec<Value> = if is_small {
                every()
            } else {
                edge_values(scalar).to_vec()
            };
            let values = &values[..if self.operands.len() > 2 {
                values.len().min(12)
            } else {
                values.len()
            }];
            rows = rows
                .iter()
                .flat_map(|row| {
                    values
                        .iter()
                        .map(move |&value| [&row[..], &[value]].concat())
                })
                .collect();
        }
        rows.extend((0..if is_small { 0 } else { seeded }).map(|seed| self.seeded(seed)));
        rows
    }

    fn seeded(&self, seed: u64) -> Vec<Value> {
        let mut row: Vec<Value> = self
            .operands
            .iter()
            .zip(0..)
            .map(|(&scalar, at)| pick(scalar, seed * 3 + at))
            .collect();
        let last = row.len() - 1;
        if seed.is_multiple_of(2) {
            let near = if self.op == Op::Fma {
                eval::apply(Op::Mul, self.result, &row[..2])
            } else {
                row[0]
            };
            let noise = mix(seed) >> (mix(!seed) % 64) << (mix(seed + 1) % 8 * 4);
            row[last] = Value::from_bits(
                row[last].scalar,
                near.bits
                    ^ u128::from(noise)
                    ^ (Value::sign_bit(near.scalar) * u128::from(seed / 2 % 2)),
            );
        }
        row
    }

    /// With `fixed`, the operand at that position is that constant, for which gates fold away.
    fn check(&self, fixed: Option<(usize, Value)>) {
        let claim = self.claim();
        let goal = Goal::new(
            &claim,
            Assumptions::from(Assumption::NoOverflow) | Assumption::NoUndefined,
        )
        .unwrap();
        let (mut terms, result) = (goal.terms.clone(), goal.words[&claim.left][0].term());
        let expected = terms.make(Kind::Input(self.operands.len()), terms.width(result), &[]);
        let root = terms.test(Kind::Eq, &[result, expected]);
        let formula = Formula::rebuild(&terms, root, |terms, _, copy| match fixed {
            Some((at, value)) if terms[copy].kind == Kind::Input(at) => {
                terms.constant(terms.width(copy), value.bits as u64)
            }
            _ => copy,
        });
        let has_circuit = !formula.has(|node| {
            node.kind.is_uninterpreted() || node.kind == Kind::FRem && node.width == 64
        });
        let blasted = blast(&formula, Detail::Full, |_| false).unwrap();
        let mut batch = Batch::new(&terms, &[root, goal.premise]);
        let mut inputs = self.inputs(
            if fixed.is_some() || blasted.circuit.gates().len() > 100_000 {
                100
            } else {
                3000
            },
        );
        if let Some((at, value)) = fixed {
            inputs.iter_mut().for_each(|row| row[at] = value);
            inputs.sort_by_key(|row| row.iter().map(|value| value.bits).collect::<Vec<_>>());
            inputs.dedup();
        }
        for rows in inputs.chunks(ROWS) {
            let results: Vec<Value> = rows
                .iter()
                .map(|row| eval::apply(self.op, self.result, row))
                .collect();
            let input = |number: usize, at: usize| {
                rows[at % rows.len()]
                    .get(number)
                    .unwrap_or(&results[at % rows.len()])
                    .bits as u64
            };
            batch.run(input);
            let [agreeing, promised] = [root, goal.premise].map(|root| {
                batch
                    .rows_where(root)
                    .fold(0u64, |rows, row| rows | 1 << row)
            });
            let mut wires = vec![0u64; blasted.circuit.gates().len()];
            for (number, bits) in &blasted.inputs {
                for (place, bit) in bits.iter().enumerate() {
                    wires[bit.gate()] = (0..ROWS)
                        .map(|at| (input(*number, at) >> place & 1) << at)
                        .sum();
                }
            }
            simulate(blasted.circuit.gates(), &mut wires);
            let wired = blasted
                .conditions
                .iter()
                .fold(u64::MAX, |all, &bit| all & read(&wires, bit));
            for (at, row) in rows.iter().enumerate() {
                let reads_nan = self.op == Op::Copysign && row[1].float().is_nan();
                let is_promised = Hazard::of(self.op, self.result, row).is_none() && !reads_nan;
                assert!(agreeing >> at & 1 == 1, "the terms of {self:?} at {row:x?}");
                assert!(
                    wired >> at & 1 == 1 || !has_circuit,
                    "the circuit of {self:?} at {row:x?}"
                );
                assert_eq!(
                    promised >> at & 1 == 1,
                    is_promised,
                    "the promises of {self:?} at {row:x?}"
                );
            }
        }
    }
}

fn read(wires: &[u64], bit: Bit) -> u64 {
    if bit.is_negated() {
        !wires[bit.gate()]
    } else {
        wires[bit.gate()]
    }
}

/// Runs 64 inputs through the gates at once.
fn simulate(gates: &[Gate], wires: &mut [u64]) {
    for (at, gate) in gates.iter().enumerate() {
        let wire = |bit: Bit| read(wires, bit);
        wires[at] = match *gate {
            Gate::False | Gate::Input => wires[at],
            Gate::And([a, b]) => wire(a) & wire(b),
            Gate::Xor([a, b]) => wire(a) ^ wire(b),
            Gate::Choice([c, a, b]) => wire(c) & wire(a) | !wire(c) & wire(b),
            Gate::Majority([a, b, c]) => wire(a) & wire(b) | wire(c) & (wire(a) | wire(b)),
        };
    }
}

fn check_all(scalars: &[Scalar]) {
    scalars
        .iter()
        .flat_map(|&scalar| operations(scalar))
        .for_each(|operation| operation.check(None));
}

#[test]
fn every_8_bit_input() {
    check_all(&[Scalar::Bool, Scalar::I8, Scalar::U8]);
}

#[test]
fn every_unary_f16_input_and_samples_of_the_rest() {
    check_all(&[Scalar::F16]);
}

#[test]
fn edge_and_seeded_inputs_of_wider_integers() {
    check_all(&[
        Scalar::I16,
        Scalar::U16,
        Scalar::I32,
        Scalar::U32,
        Scalar::I64,
        Scalar::U64,
    ]);
}

#[test]
fn edge_and_seeded_inputs_of_wider_floats() {
    check_all(&[Scalar::F32, Scalar::F64]);
}

#[test]
fn operations_with_a_constant_operand() {
    let is_arithmetic = |op: Op| {
        matches!(
            op,
            Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Rem | Op::MulHi | Op::Fma | Op::Shr
        )
    };
    for operation in [Scalar::I16, Scalar::U32, Scalar::F16]
        .into_iter()
        .flat_map(operations)
        .filter(|operation| is_arithmetic(operation.op))
    {
        for (at, &scalar) in operation.operands.iter().enumerate() {
            edge_values(scalar)
                .iter()
                .for_each(|&value| operation.check(Some((at, value))));
        }
    }
}
