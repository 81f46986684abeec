//! The batch evaluator agrees with the scalar one.

use super::column::apply_one_by_one;
use super::*;
use crate::eval::inputs::{edge_combinations, edge_values};
use crate::eval::{Environment, Evaluation};
use crate::ir::{IntOp, Kinds, Signature, Type};

/// Checks the loop of `op` on every combination of edge values of the types `scalars`.
fn assert_agrees(op: Op, result: Scalar, scalars: &[Scalar]) {
    let mut entries = vec![Vec::new(); scalars.len()];
    for input in edge_combinations(scalars) {
        for (column, value) in entries.iter_mut().zip(input) {
            column.push(entry(value));
        }
    }
    let mut operands = Vec::new();
    for (&scalar, values) in scalars.iter().zip(&entries) {
        operands.push(Column { scalar, values });
    }

    let mut found = vec![0; entries[0].len()];
    let mut expected = found.clone();
    apply(op, result, &operands, &mut found);
    apply_one_by_one(op, result, &operands, &mut expected);
    assert!(found == expected, "{op:?} of {scalars:?} as {result}");
}

#[test]
fn each_integer_operation_agrees() {
    for &op in Op::ALL.iter().filter(|&&op| IntOp::of(op).is_some()) {
        for scalar in op.domain().intersect(Kinds::BITS).scalars() {
            match op.signature() {
                Signature::Comparison => assert_agrees(op, Scalar::Bool, &[scalar, scalar]),
                Signature::Shift => {
                    for count in [scalar, Scalar::I8, Scalar::U64] {
                        assert_agrees(op, scalar, &[scalar, count]);
                    }
                }
                _ => assert_agrees(op, scalar, &vec![scalar; op.arity().unwrap()]),
            }
        }
    }
    assert_agrees(Op::Lt, Scalar::Bool, &[Scalar::I64, Scalar::U64]);
}

#[test]
fn choices_and_conversions_agree() {
    for scalar in Kinds::ORDERED.scalars() {
        assert_agrees(Op::Select, scalar, &[Scalar::Bool, scalar, scalar]);
        for result in Kinds::ORDERED.scalars() {
            assert_agrees(Op::Cast, result, &[scalar]);
        }
    }
}

/// `n != 0 ? i32(x * x) / n + n : bitcast<i32>(x)`, which can break every promise, under a guard.
fn guarded_division(arena: &mut Arena, x: Id, n: Id) -> Id {
    let ty = arena.ty(n);
    let zero = arena.int(ty, 0);
    let guard = arena.apply(Op::Ne, &[n, zero]);
    let square = arena.apply(Op::Mul, &[x, x]);
    let truncated = arena.cast(square, ty.scalar);
    let quotient = arena.apply(Op::Div, &[truncated, n]);
    let sum = arena.apply(Op::Add, &[quotient, n]);
    let bits = arena.node(Op::Bitcast, ty, &[x]);
    arena.apply(Op::Select, &[guard, sum, bits])
}

#[test]
fn values_and_promises_of_an_expression_agree() {
    let mut arena = Arena::default();
    let x = arena.variable("x", Scalar::F32.into());
    let n = arena.variable("n", Scalar::I32.into());
    let root = guarded_division(&mut arena, x, n);
    let nodes = arena.walk(root);
    let floats = edge_values(Scalar::F32);
    let mut batch = Batch::new(&arena, &nodes, floats.len()).unwrap();
    for (row, &float) in floats.iter().enumerate() {
        batch.column_mut(x)[row] = entry(float);
    }

    for &integer in edge_values(Scalar::I32) {
        batch.column_mut(n).fill(entry(integer));
        batch.run(floats.len());
        for (row, &float) in floats.iter().enumerate() {
            let mut input = Environment::default();
            input.variables.insert(x, [float].into());
            input.variables.insert(n, [integer].into());
            let evaluation = Evaluation::run(&arena, &nodes, &input).unwrap();
            assert_eq!(evaluation.value(root), [batch.value(root, row)]);

            for assumption in Assumption::ALL {
                let kept = batch.rows_that_keep(root, assumption.into(), 1 << row);
                let expected = evaluation.keeps(&arena, root, assumption.into());
                assert_eq!(
                    kept >> row & 1 == 1,
                    expected,
                    "{assumption:?} at {input:?}"
                );
            }
        }
    }
}

#[test]
fn a_vector_has_no_column() {
    let mut arena = Arena::default();
    let vector = arena.variable("v", Type::new(Scalar::I32, 4));
    assert!(Batch::new(&arena, &[vector], 8).is_none());
}
