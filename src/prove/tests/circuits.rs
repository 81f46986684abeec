//! Every operation, as terms and as gates, gives the evaluator's bits.
//!
//! The formula under test is `op(a, b) == result`, where `result` is one more input. Given the
//! evaluator's result for that input, the formula has to hold.

use super::operations::{Operation, Row, operations};
use crate::eval::Hazard;
use crate::eval::inputs::edge_values;
use crate::ir::{Arena, Assumption, Assumptions, Op, Scalar, Value};
use crate::prove::batch::{Batch, ROWS};
use crate::prove::circuit::{Bit, Blasted, Detail, Gate, blast};
use crate::prove::lower::Goal;
use crate::prove::term::{Formula, Kind, Term, Terms};
use crate::rule::TypedClaim;

/// Operands of up to this many bits in all are tried at every input.
const EXHAUSTIVE_BITS: u32 = 16;
const MANY_SAMPLES: u64 = 3000;
/// For a large circuit, or one of the many with a constant operand.
const FEW_SAMPLES: u64 = 100;
const LARGE_CIRCUIT: usize = 100_000;

/// An operand that is a constant, so that the gates which read it fold away.
#[derive(Clone, Copy)]
struct ConstantOperand {
    position: usize,
    value: Value,
}

/// A truth for each row of a batch, one in each bit.
#[derive(Clone, Copy, Default)]
struct Truths(u64);

impl Truths {
    fn of(condition: Term, batch: &Batch) -> Truths {
        let mut truths = Truths::default();
        for row in batch.rows_where(condition) {
            truths.set(row);
        }
        truths
    }

    fn set(&mut self, row: usize) {
        self.0 |= 1 << row;
    }

    fn at(self, row: usize) -> bool {
        (self.0 >> row) & 1 == 1
    }
}

/// One operation as terms and as gates.
struct Subject<'a> {
    operation: &'a Operation,
    batch: Batch,
    /// The operation gives the last input.
    agrees: Term,
    /// The operands keep `no-overflow` and `no-undefined`.
    premise: Term,
    blasted: Blasted,
    /// False if the gates leave the result uninterpreted.
    has_circuit: bool,
}

impl<'a> Subject<'a> {
    fn new(operation: &'a Operation, constant: Option<ConstantOperand>) -> Subject<'a> {
        let claim = claim_of(operation);
        let assuming = Assumptions::from(Assumption::NoOverflow) | Assumption::NoUndefined;
        let goal = Goal::new(&claim, assuming).unwrap();

        let mut terms = goal.terms.clone();
        let result = goal.words[&claim.left][0].term();
        let expected = terms.input(operation.operands.len(), terms.width(result));
        let agrees = terms.test(Kind::Eq, &[result, expected]);

        let formula = with_constant_operand(&terms, agrees, constant);
        let is_wide_remainder = operation.op == Op::Rem && operation.result == Scalar::F64;
        Subject {
            operation,
            batch: Batch::new(&terms, &[agrees, goal.premise]),
            agrees,
            premise: goal.premise,
            blasted: blast(&formula, Detail::Full, |_| false).unwrap(),
            has_circuit: !formula.has(Kind::is_uninterpreted) && !is_wide_remainder,
        }
    }

    fn check(&mut self, inputs: &[Row]) {
        for rows in inputs.chunks(ROWS) {
            self.check_batch(rows);
        }
    }

    fn check_batch(&mut self, rows: &[Row]) {
        let operation = self.operation;
        let mut with_results = Vec::new();
        for row in rows {
            with_results.push([&row[..], &[operation.evaluate(row)]].concat());
        }
        // A short batch is filled up by repeating it.
        let input = |number: usize, row: usize| with_results[row % rows.len()][number].bits as u64;

        self.batch.run(input);
        let by_terms = Truths::of(self.agrees, &self.batch);
        let premise = Truths::of(self.premise, &self.batch);
        let by_gates = simulate(&self.blasted, input);

        for (index, row) in rows.iter().enumerate() {
            assert!(by_terms.at(index), "the terms of {operation:?} at {row:x?}");
            assert!(
                by_gates.at(index) || !self.has_circuit,
                "the circuit of {operation:?} at {row:x?}"
            );
            assert_eq!(
                premise.at(index),
                keeps_promises(operation, row),
                "the promises of {operation:?} at {row:x?}"
            );
        }
    }
}

/// The claim that the operation on variables gives one more variable.
fn claim_of(operation: &Operation) -> TypedClaim {
    let mut arena = Arena::default();
    let mut args = Vec::new();
    for (&scalar, name) in operation.operands.iter().zip(["a", "b", "c"]) {
        args.push(arena.variable(name, scalar.into()));
    }
    let left = arena.node(operation.op, operation.result.into(), &args);
    let right = arena.variable("result", operation.result.into());
    TypedClaim::new(arena, left, right, None)
}

fn with_constant_operand(terms: &Terms, root: Term, constant: Option<ConstantOperand>) -> Formula {
    let Some(ConstantOperand { position, value }) = constant else {
        return Formula::of(terms, root);
    };
    Formula::rebuild(terms, root, |terms, _, copy| {
        if terms[copy].kind == Kind::Input(position) {
            terms.constant(terms.width(copy), value.bits as u64)
        } else {
            copy
        }
    })
}

fn keeps_promises(operation: &Operation, row: &[Value]) -> bool {
    let reads_sign_of_nan = operation.op == Op::Copysign && row[1].float().is_nan();
    Hazard::of(operation.op, operation.result, row).is_none() && !reads_sign_of_nan
}

/// Bit-parallel simulation: the rows at which all of the circuit's conditions hold. `input` gives
/// the bits for an input's number and a row.
fn simulate(blasted: &Blasted, input: impl Fn(usize, usize) -> u64) -> Truths {
    let gates = blasted.circuit.gates();
    let mut outputs = vec![Truths::default(); gates.len()];
    for word in &blasted.inputs {
        for row in 0..ROWS {
            let value = input(word.number, row);
            for (position, bit) in word.bits.iter().enumerate() {
                if (value >> position) & 1 == 1 {
                    outputs[bit.gate()].set(row);
                }
            }
        }
    }

    for (index, &gate) in gates.iter().enumerate() {
        let wire = |bit: Bit| read_wire(&outputs, bit);
        let output = match gate {
            Gate::False | Gate::Input => continue,
            Gate::And([a, b]) => wire(a) & wire(b),
            Gate::Xor([a, b]) => wire(a) ^ wire(b),
            Gate::Mux([condition, a, b]) => {
                (wire(condition) & wire(a)) | (wire(!condition) & wire(b))
            }
            Gate::Majority([a, b, c]) => (wire(a) & wire(b)) | (wire(c) & (wire(a) | wire(b))),
        };
        outputs[index] = Truths(output);
    }

    let mut all_hold = u64::MAX;
    for &condition in &blasted.conditions {
        all_hold &= read_wire(&outputs, condition);
    }
    Truths(all_hold)
}

fn read_wire(outputs: &[Truths], bit: Bit) -> u64 {
    let Truths(output) = outputs[bit.gate()];
    if bit.is_negated() { !output } else { output }
}

fn check_operations_on(scalar: Scalar) {
    for operation in operations(scalar) {
        let mut subject = Subject::new(&operation, None);
        let inputs = if subject.blasted.circuit.gates().len() > LARGE_CIRCUIT {
            operation.sampled_inputs(FEW_SAMPLES)
        } else if operation.operand_bits() <= EXHAUSTIVE_BITS {
            operation.every_input()
        } else {
            operation.sampled_inputs(MANY_SAMPLES)
        };
        subject.check(&inputs);
    }
}

fn check_with_constant(operation: &Operation, constant: ConstantOperand) {
    let mut inputs = operation.sampled_inputs(FEW_SAMPLES);
    for row in &mut inputs {
        row[constant.position] = constant.value;
    }
    let bits_of = |row: &Row| -> Vec<u128> { row.iter().map(|value| value.bits).collect() };
    inputs.sort_by_cached_key(bits_of);
    inputs.dedup();
    Subject::new(operation, Some(constant)).check(&inputs);
}

#[test]
fn every_8_bit_input() {
    for scalar in [Scalar::Bool, Scalar::I8, Scalar::U8] {
        check_operations_on(scalar);
    }
}

#[test]
fn every_unary_f16_input_and_samples_of_the_rest() {
    check_operations_on(Scalar::F16);
}

#[test]
fn edge_and_seeded_inputs_of_wider_integers() {
    use Scalar::*;
    for scalar in [I16, U16, I32, U32, I64, U64] {
        check_operations_on(scalar);
    }
}

#[test]
fn edge_and_seeded_inputs_of_wider_floats() {
    check_operations_on(Scalar::F32);
    check_operations_on(Scalar::F64);
}

#[test]
fn operations_with_a_constant_operand() {
    use Op::{Add, Div, Fma, Mul, MulHi, Rem, Shr, Sub};
    let scalars = [Scalar::I16, Scalar::U32, Scalar::F16];
    for operation in scalars.into_iter().flat_map(operations) {
        if !matches!(
            operation.op,
            Add | Sub | Mul | Div | Rem | MulHi | Fma | Shr
        ) {
            continue;
        }
        for (position, &scalar) in operation.operands.iter().enumerate() {
            for &value in edge_values(scalar) {
                check_with_constant(&operation, ConstantOperand { position, value });
            }
        }
    }
}
