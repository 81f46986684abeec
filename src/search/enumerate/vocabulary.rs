//! The gates and the constants that a search builds with, chosen to suit what it looks at.

use super::{Gate, Prices, sort_of};
use crate::ir::{Arena, Id, Op, Scalar, Signature, Value};
use Op::*;
use std::vec::Vec;

/// Of two forms that cost the same, the one with the earlier operation is found first.
const ON_INTEGERS: [Op; 31] = [
    Not, Neg, And, Or, Xor, Add, Sub, Eq, Ne, Lt, Le, Shr, Shl, Select, Min, Max, Abs, Mul,
    Popcount, Clz, Ctz, Sign, Rotl, Rotr, AddSat, SubSat, BitReverse, MulHi, Div, Rem, Mod,
];
const ON_CONDITIONS: [Op; 6] = [Not, And, Or, Ne, Eq, Select];
/// Those that never round, which the prover decides quickly.
const ON_FLOATS: [Op; 13] = [
    Neg, Abs, Eq, Ne, Lt, Le, IsNan, IsInf, Select, Min, Max, Copysign, Sat,
];

/// Every operation that a search may put into a result.
pub fn searchable_operations() -> Vec<Op> {
    let mut operations = [&ON_INTEGERS[..], &ON_FLOATS, &[Cast]].concat();
    operations.sort_unstable();
    operations.dedup();
    operations
}

/// The gates among the types of `nodes`.
pub fn gates_for(arena: &Arena, nodes: &[Id], prices: &Prices) -> Vec<Gate> {
    let types = types_of(arena, nodes);
    let has = |wanted: fn(Op) -> bool| nodes.iter().any(|&id| wanted(arena.op(id)));
    // `x / x` for `x != 0` helps nobody, so a costly operation comes in only where one goes out.
    let is_worth_trying = |op: Op| match op {
        _ if prices.is_limited() => prices.asks_for(op),
        Div | Rem => has(Op::is_division),
        Mod => has(|op| op == Mod || op == FloorDiv),
        MulHi => has(|op| op.is_division() || op == Mul || op == MulHi),
        _ => true,
    };

    let mut gates = Vec::new();
    for &scalar in &types {
        let operations: &[Op] = match scalar {
            Scalar::Bool => &ON_CONDITIONS,
            _ if scalar.is_float() => &ON_FLOATS,
            _ => &ON_INTEGERS,
        };
        for &op in operations.iter().filter(|&&op| is_worth_trying(op)) {
            for reads in readings(op, scalar) {
                add_with_counts(&mut gates, Gate::new(op, reads, prices), &types);
            }
        }
    }
    if is_worth_trying(Cast) {
        add_casts(&mut gates, &types, prices);
    }
    gates
}

/// One type of each sort among `nodes`, and `bool`.
fn types_of(arena: &Arena, nodes: &[Id]) -> Vec<Scalar> {
    let mut types = Vec::<Scalar>::new();
    let own = nodes.iter().map(|&id| arena.scalar(id));
    for scalar in own.chain([Scalar::Bool]) {
        let is_new = types.iter().all(|&known| sort_of(known) != sort_of(scalar));
        if is_new && !scalar.is_weak() {
            types.push(scalar);
        }
    }
    types
}

/// The types of one sort in which `op` does different things, `usual` first.
fn readings(op: Op, usual: Scalar) -> Vec<Scalar> {
    match op {
        _ if !usual.is_int() || op.ignores_sign() => vec![usual],
        // On unsigned numbers these do what others do.
        Abs | Mod | Sign => vec![usual.signed()],
        _ => vec![usual, usual.with_other_sign()],
    }
}

/// A shift's count may have any integer type.
fn add_with_counts(gates: &mut Vec<Gate>, gate: Gate, types: &[Scalar]) {
    if gate.op.signature() != Signature::Shift {
        return gates.push(gate);
    }
    let counts = types.iter().filter(|count| count.is_int());
    gates.extend(counts.map(|&count| gate.by_count(count)));
}

fn add_casts(gates: &mut Vec<Gate>, types: &[Scalar], prices: &Prices) {
    for &from in types {
        for &to in types.iter().filter(|&&to| to != from && to != Scalar::Bool) {
            gates.push(Gate::cast(from, to, prices));
            if from.is_int() && to.is_int() && to.bits() > from.bits() {
                gates.push(Gate::cast(from.with_other_sign(), to, prices));
            }
        }
    }
}

/// The constants that any search on this type should have: 0, 1, all ones, the greatest shift
/// count and the top bit.
pub fn common_constants(scalar: Scalar) -> Vec<Value> {
    if scalar == Scalar::Bool {
        return vec![Value::from_bool(false), Value::from_bool(true)];
    }
    if scalar.is_float() {
        return [0, 1].map(|whole| Value::whole(scalar, whole)).to_vec();
    }
    let top = i128::from(scalar.bits() - 1);
    let numbers = [0, 1, -1, top, 1 << top];
    numbers
        .map(|number| Value::from_int(scalar, number))
        .to_vec()
}
