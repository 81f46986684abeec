//! Holds the transfer functions to soundness: their facts have to allow whatever the evaluator gives.

use super::Facts;
use super::float::FloatFacts;
use super::integer::IntFacts;
use super::interval::Interval;
use crate::eval::{self, inputs};
use crate::ir::{Op, Scalar, Signature, Value};
use fastrand::Rng;

/// An operation with three operands takes about this many values for each, or there would be millions of triples.
const VALUES_OF_THREE_OPERANDS: usize = 12;

#[derive(Clone, Copy)]
struct Operation {
    op: Op,
    result: Scalar,
}

impl Operation {
    fn arity(self) -> usize {
        self.op.arity().unwrap_or(1)
    }
}

/// The lane-wise operations on `scalar`, with its conversions to every other real type.
fn operations(scalar: Scalar) -> Vec<Operation> {
    let mut operations = Vec::new();
    for &op in Op::ALL.iter().filter(|op| op.domain().has(scalar)) {
        let result = match op.signature() {
            Signature::Comparison | Signature::FloatTest => Scalar::Bool,
            Signature::Same | Signature::Floating | Signature::Shift | Signature::Part => scalar,
            _ => continue,
        };
        operations.push(Operation { op, result });
    }
    for result in Scalar::ALL {
        if result != scalar && !result.is_complex() {
            operations.push(Operation {
                op: Op::Cast,
                result,
            });
        }
    }
    operations
}

/// The combinations of `values` that `operands` allow.
fn allowed_inputs(operands: &[Facts], values: &[Value]) -> Vec<Vec<Value>> {
    let mut inputs = vec![Vec::new()];
    for operand in operands {
        let mut allowed = values.to_vec();
        allowed.retain(|&value| operand.allows(value));
        let stride = if operands.len() > 2 {
            allowed.len() / VALUES_OF_THREE_OPERANDS + 1
        } else {
            1
        };

        let mut longer = Vec::new();
        for input in &inputs {
            for &value in allowed.iter().step_by(stride) {
                longer.push([&input[..], &[value]].concat());
            }
        }
        inputs = longer;
    }
    inputs
}

fn assert_sound(Operation { op, result }: Operation, operands: &[Facts], values: &[Value]) {
    let facts = Facts::of_operation(op, result, operands);
    for input in allowed_inputs(operands, values) {
        let value = eval::apply(op, result, &input);
        assert!(
            facts.allows(value),
            "{op:?} of {input:?} is {value:?}, but {operands:?} give {facts:?}"
        );
    }
}

/// Checks each operation on `scalar` with `rounds` draws of its operands' facts.
fn assert_all_sound(
    scalar: Scalar,
    values: &[Value],
    rounds: usize,
    mut draw: impl FnMut() -> Facts,
) {
    for operation in operations(scalar) {
        for _ in 0..rounds {
            let operands: Vec<Facts> = (0..operation.arity()).map(|_| draw()).collect();
            assert_sound(operation, &operands, values);
        }
    }
}

/// An interval, some known bits, both, or a constant.
fn random_int_facts(rng: &mut Rng, scalar: Scalar) -> Facts {
    let member = inputs::pick(scalar, rng.u64(..));
    let other_end = inputs::pick(scalar, rng.u64(..));
    let by_interval = Facts::within(scalar, Interval::spanning(member.int(), other_end.int()));

    let known = rng.u64(..) & rng.u64(..);
    let bits = member.bits as u64;
    let by_bits = Facts::with_bits(scalar, known & !bits, known & bits).unwrap();

    match rng.usize(..4) {
        0 => by_interval,
        1 => by_bits,
        2 => by_interval.meet(by_bits).unwrap(),
        _ => Facts::exactly(member),
    }
}

/// An interval between two edge values, which sometimes allows NaN or rules out fractions.
fn random_float_facts(rng: &mut Rng, scalar: Scalar) -> Facts {
    let values = inputs::edge_values(scalar);
    let mut draw_end = || {
        let end = values[rng.usize(..values.len())].float();
        if end.is_nan() { 0.0 } else { end }
    };
    let mut ends = [draw_end(), draw_end()];
    ends.sort_by(f64::total_cmp);

    let has_whole_ends = ends.iter().all(|&end| end.trunc() == end);
    let facts = FloatFacts::between(ends[0], ends[1])
        .or_nan(rng.u8(..4) == 0)
        .whole_if(rng.u8(..6) == 0 && has_whole_ends);
    Facts::of_float(scalar, facts)
}

#[test]
fn integer_transfers_allow_the_result_of_every_8_bit_input() {
    let mut rng = Rng::with_seed(1);
    for scalar in [Scalar::I8, Scalar::U8] {
        let values: Vec<Value> = (0..256)
            .map(|bits| Value::from_bits(scalar, bits))
            .collect();
        assert_all_sound(scalar, &values, 1, || Facts::unknown(scalar));
        assert_all_sound(scalar, &values, 80, || random_int_facts(&mut rng, scalar));
    }
}

#[test]
fn integer_transfers_allow_the_results_of_wide_edge_values() {
    let mut rng = Rng::with_seed(2);
    for scalar in [Scalar::I32, Scalar::I64, Scalar::U64] {
        let mut values: Vec<Value> = (0..24).map(|seed| inputs::pick(scalar, seed)).collect();
        values.extend(inputs::edge_values(scalar));
        assert_all_sound(scalar, &values, 150, || random_int_facts(&mut rng, scalar));
    }
}

#[test]
fn float_transfers_allow_the_results_of_edge_values() {
    let mut rng = Rng::with_seed(3);
    for scalar in [Scalar::F16, Scalar::F32, Scalar::F64] {
        let values = inputs::edge_values(scalar);
        assert_all_sound(scalar, values, 200, || random_float_facts(&mut rng, scalar));
    }
}

#[test]
fn bits_and_intervals_sharpen_each_other() {
    let from_interval = IntFacts::within(8, Interval::new(8, 11));
    assert_eq!(from_interval.zeros, 0b1111_0100);
    assert_eq!(from_interval.ones, 0b0000_1000);

    let from_bits = IntFacts::with_bits(8, 0b1111_0000, 0b0000_0001).unwrap();
    assert_eq!(from_bits.unsigned_interval(), Interval::new(1, 15));
    assert_eq!(from_bits.signed_interval(), Interval::new(1, 15));
}
