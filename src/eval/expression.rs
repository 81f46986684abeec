//! The value of a whole expression at one input, for every type and every kind of node.
//!
//! Arrays, records and functions are uninterpreted: all that is known of them is that equal reads
//! give equal values. Hashing the name and the operands of a read gives just such a function, and
//! a different one for each seed.

use super::inputs::{mix, pick};
use super::lanes::apply_node;
use super::zero_signs::without_zero_sign;
use super::{Lanes, recurrence};
use crate::diagnostic::Cancel;
use crate::ir::{Arena, Id, Op, Scalar, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::{SmallVec, smallvec};
use std::hash::BuildHasher;

/// The inputs of an evaluation.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    /// The values of variables, and of any opaque reads or recurrences that are given one.
    pub variables: FxHashMap<Id, Lanes>,
    /// The iteration that each loop is in, by the loop's number.
    pub iterations: FxHashMap<u32, u64>,
    /// When set, arrays, records and functions hold arbitrary values that this seed picks.
    pub opaque_seed: Option<u64>,
    /// Stops the additions of float recurrences.
    pub cancel: Option<Cancel>,
}

/// Why an evaluation could not finish.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stopped {
    /// The environment has no value for this node.
    Unknown(Id),
    /// This float recurrence needs too many additions.
    TooManyIterations(Id),
    Interrupted,
}

/// The value of every node of some expressions, for one input.
#[derive(Clone, Debug)]
pub struct Evaluation {
    values: FxHashMap<Id, Lanes>,
}

impl Evaluation {
    /// Evaluates `order`, which lists operands first, as [`Arena::walk`] does.
    pub fn run(arena: &Arena, order: &[Id], inputs: &Environment) -> Result<Evaluation, Stopped> {
        let mut evaluation = Evaluation {
            values: FxHashMap::with_capacity_and_hasher(order.len(), FxBuildHasher),
        };
        for &id in order {
            let lanes = evaluation.compute(arena, id, inputs)?;
            evaluation.values.insert(id, lanes);
        }
        Ok(evaluation)
    }

    fn compute(&self, arena: &Arena, id: Id, inputs: &Environment) -> Result<Lanes, Stopped> {
        let args = self.operands(arena, id);
        match apply_node(arena, id, &args) {
            Some(lanes) => Ok(lanes),
            None => inputs.read(arena, id, &args),
        }
    }

    pub fn value(&self, id: Id) -> &[Value] {
        &self.values[&id]
    }

    /// The values of the operands of `id`.
    pub(super) fn operands(&self, arena: &Arena, id: Id) -> SmallVec<[&[Value]; 3]> {
        arena.args(id).iter().map(|&arg| self.value(arg)).collect()
    }

    /// Whether `condition` is true in every lane.
    pub fn holds(&self, condition: Id) -> bool {
        self.value(condition).iter().all(|lane| lane.is_true())
    }
}

impl Environment {
    /// The value of a variable, a recurrence or an opaque read, whose operands have the values `args`.
    fn read(&self, arena: &Arena, id: Id, args: &[&[Value]]) -> Result<Lanes, Stopped> {
        if let Some(lanes) = self.variables.get(&id) {
            return Ok(lanes.clone());
        }
        match arena.op(id) {
            Op::Recurrence => self.recurrence(arena, id, args),
            Op::Var if arena.ty(id).lanes > 0 => Err(Stopped::Unknown(id)),
            _ => {
                let seed = self.opaque_seed.ok_or(Stopped::Unknown(id))?;
                Ok(opaque_value(arena, id, args, seed))
            }
        }
    }

    fn recurrence(&self, arena: &Arena, id: Id, terms: &[&[Value]]) -> Result<Lanes, Stopped> {
        let Some(&iteration) = self.iterations.get(&arena[id].detail) else {
            return Err(Stopped::Unknown(id));
        };
        let mut lanes = Lanes::new();
        for lane in 0..usize::from(arena.ty(id).lanes) {
            if self.cancel.as_ref().is_some_and(Cancel::is_set) {
                return Err(Stopped::Interrupted);
            }
            let terms: Vec<Value> = terms.iter().map(|term| term[lane]).collect();
            let value = recurrence::at(&terms, iteration).ok_or(Stopped::TooManyIterations(id))?;
            lanes.push(value);
        }
        Ok(lanes)
    }
}

/// An arbitrary value that depends on nothing but `seed`, the node's name and its operands' values.
fn opaque_value(arena: &Arena, id: Id, args: &[&[Value]], seed: u64) -> Lanes {
    let mut key = seed;
    if matches!(arena.op(id), Op::Var | Op::Field) {
        for byte in arena.name(id).bytes() {
            key = mix(key ^ u64::from(byte));
        }
    }
    for &value in args.iter().copied().flatten() {
        // Operands that some assumption counts as equal must read the same element.
        key = mix(key ^ without_zero_sign(value).bits as u64);
    }

    let ty = arena.ty(id);
    if ty.lanes == 0 {
        // An array, record or function has no value. The key stands in, for the reads from it.
        return smallvec![Value::from_bits(Scalar::U64, key.into())];
    }
    let lane_value = |lane: u8| pick(ty.scalar, FxBuildHasher.hash_one((key, lane)));
    (0..ty.lanes).map(lane_value).collect()
}
