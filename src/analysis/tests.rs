//! Holds the transfer functions against the evaluator.

use super::Facts;
use super::float::FloatFacts;
use super::integer::IntFacts;
use crate::eval::{self, edges};
use crate::ir::{Op, Scalar, Signature, Value};
use fastrand::Rng;

/// The lane-wise operations on `scalar`, each with its result's type.
fn operations(scalar: Scalar) -> Vec<(Op, Scalar)> {
    let typed = |&op: &Op| match op.signature() {
        _ if !op.domain().has(scalar) => None,
        Signature::Comparison | Signature::FloatTest => Some((op, Scalar::Bool)),
        Signature::Same | Signature::Floating | Signature::Shift | Signature::Part => {
            Some((op, scalar))
        }
        _ => None,
    };
    let targets = Scalar::ALL
        .into_iter()
        .filter(|target| *target != scalar && !target.is_complex());
    Op::ALL
        .iter()
        .filter_map(typed)
        .chain(targets.map(|target| (Op::Cast, target)))
        .collect()
}

/// Checks `op` on every combination of the `values` that `operands` allow.
fn check(op: Op, result: Scalar, operands: &[Facts], values: &[Value]) {
    let (facts, mut inputs) = (
        Facts::transfer(op, result, operands, false),
        vec![Vec::new()],
    );
    for operand in operands {
        let allowed: Vec<Value> = values
            .iter()
            .copied()
            .filter(|&value| operand.allows(value))
            .collect();
        // A third operand takes a spread of its values, or there would be millions of triples.
        let stride = if operands.len() > 2 {
            allowed.len() / 12 + 1
        } else {
            1
        };
        inputs = inputs
            .iter()
            .flat_map(|input| {
                allowed
                    .iter()
                    .step_by(stride)
                    .map(move |&value| [&input[..], &[value]].concat())
            })
            .collect();
    }
    for input in inputs {
        let value = eval::apply(op, result, &input);
        assert!(
            facts.allows(value),
            "{op:?} of {input:?} is {value:?}, but {operands:?} give {facts:?}"
        );
    }
}

fn random_int_facts(rng: &mut Rng, scalar: Scalar) -> Facts {
    let (width, pick) = (scalar.bits(), |rng: &mut Rng| {
        edges::pick(scalar, rng.u64(..))
    });
    let (a, b, known) = (pick(rng).int(), pick(rng).int(), rng.u64(..) & rng.u64(..));
    let (by_range, by_bits) = (
        IntFacts::between(width, (a.min(b), a.max(b))),
        IntFacts::with_bits(width, known & !(a as u64), known & a as u64).unwrap(),
    );
    Facts::of_int(
        scalar,
        [
            by_range,
            by_bits,
            by_range.meet(by_bits).unwrap(),
            IntFacts::exactly(pick(rng)),
        ][rng.usize(..4)],
    )
}

#[test]
fn integer_transfers_allow_the_result_of_every_8_bit_input() {
    let mut rng = Rng::with_seed(1);
    for scalar in [Scalar::I8, Scalar::U8] {
        let values: Vec<Value> = (0..256)
            .map(|bits| Value::from_bits(scalar, bits))
            .collect();
        for (op, result) in operations(scalar) {
            let arity = op.arity().unwrap_or(1);
            check(op, result, &vec![Facts::unknown(scalar); arity], &values);
            for _ in 0..80 {
                check(
                    op,
                    result,
                    &(0..arity)
                        .map(|_| random_int_facts(&mut rng, scalar))
                        .collect::<Vec<_>>(),
                    &values,
                );
            }
        }
    }
}

#[test]
fn integer_transfers_allow_the_results_of_wide_edge_values() {
    let mut rng = Rng::with_seed(2);
    for scalar in [Scalar::I32, Scalar::I64, Scalar::U64] {
        let values: Vec<Value> = (0..24)
            .map(|seed| edges::pick(scalar, seed))
            .chain(edges::edge_values(scalar).iter().copied())
            .collect();
        for (op, result) in operations(scalar) {
            for _ in 0..150 {
                check(
                    op,
                    result,
                    &(0..op.arity().unwrap_or(1))
                        .map(|_| random_int_facts(&mut rng, scalar))
                        .collect::<Vec<_>>(),
                    &values,
                );
            }
        }
    }
}

#[test]
fn float_transfers_allow_the_results_of_edge_values() {
    let mut rng = Rng::with_seed(3);
    for scalar in [Scalar::F16, Scalar::F32, Scalar::F64] {
        let values = edges::edge_values(scalar);
        let mut random_facts = || {
            let mut ends = [(); 2]
                .map(|()| values[rng.usize(..values.len())].float())
                .map(|end| if end.is_nan() { 0.0 } else { end });
            ends.sort_by(f64::total_cmp);
            Facts::of_float(
                scalar,
                FloatFacts::between(ends[0], ends[1])
                    .or_nan(rng.u8(..4) == 0)
                    .whole_if(rng.u8(..6) == 0 && ends.iter().all(|end| end.trunc() == *end)),
            )
        };
        for (op, result) in operations(scalar) {
            for _ in 0..200 {
                check(
                    op,
                    result,
                    &(0..op.arity().unwrap_or(1))
                        .map(|_| random_facts())
                        .collect::<Vec<_>>(),
                    values,
                );
            }
        }
    }
}
