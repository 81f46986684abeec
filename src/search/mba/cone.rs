//! The operations between a part and its inputs, as a function that can be run on any values.

use crate::eval::word::{self, Format};
use crate::ir::{Arena, Id, IntOp, Op};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::Cell;

/// A table has a row for each setting of their bits.
const MOST_INPUTS: usize = 8;
const MOST_NODES: usize = 5_000;

/// How far down a cone reaches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// Through all sums, products and bitwise operations.
    Ring,
    /// Through a sum of products of sums of bitwise terms.
    Quadratic,
    /// Through a sum of bitwise terms.
    Linear,
}

enum Instruction {
    Input(usize),
    Constant(u64),
    Apply(IntOp, usize, usize),
}

pub struct Cone {
    /// In the order in which they were made.
    pub inputs: Vec<Id>,
    pub width: u32,
    /// Whether it has both bitwise operations and arithmetic.
    pub is_mixed: bool,
    instructions: Vec<Instruction>,
    runs: Cell<u64>,
}

/// What is above a node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Under {
    Sums,
    Product,
    Bitwise,
}

impl Cone {
    pub fn of(arena: &Arena, target: Id, depth: Depth) -> Option<Cone> {
        if !arena.scalar(target).is_machine_int() {
            return None;
        }
        let boundary = boundary(arena, target, depth)?;
        let nodes = arena.walk_until(&[target], |id| boundary.contains(&id));
        let operands = nodes.iter().flat_map(|&id| arena.args(id)).copied();
        let mut inputs: Vec<Id> = operands.filter(|id| boundary.contains(id)).collect();
        inputs.sort_unstable();
        inputs.dedup();
        if inputs.is_empty() || inputs.len() > MOST_INPUTS {
            return None;
        }

        let mut instructions: Vec<Instruction> =
            (0..inputs.len()).map(Instruction::Input).collect();
        let mut places: FxHashMap<Id, usize> = inputs.iter().copied().zip(0..).collect();
        for &id in &nodes {
            let args = arena.args(id);
            let place = |position: usize| places[&args[position]];
            instructions.push(match (arena.value(id), IntOp::of(arena.op(id))) {
                (Some(constant), _) => Instruction::Constant(constant.bits as u64),
                (None, Some(op)) => Instruction::Apply(op, place(0), place(args.len() - 1)),
                // A cast that only changes the sign.
                (None, None) => Instruction::Apply(IntOp::Or, place(0), place(0)),
            });
            places.insert(id, instructions.len() - 1);
        }

        let has = |ops: &[Op]| nodes.iter().any(|&id| ops.contains(&arena.op(id)));
        Some(Cone {
            inputs,
            width: arena.scalar(target).bits(),
            is_mixed: has(&[Op::And, Op::Or, Op::Xor, Op::Not])
                && has(&[Op::Add, Op::Sub, Op::Mul, Op::Neg, Op::Shl]),
            instructions,
            runs: Cell::new(0),
        })
    }

    pub fn value(&self, input: &[u64]) -> u64 {
        let format = Format {
            width: self.width,
            is_signed: false,
        };
        let mut values = Vec::<u64>::with_capacity(self.instructions.len());
        for instruction in &self.instructions {
            values.push(match *instruction {
                Instruction::Input(position) => input[position] & format.mask(),
                Instruction::Constant(bits) => bits,
                Instruction::Apply(op, a, b) => {
                    word::apply_to_bits(op, format, values[a], values[b])
                }
            });
        }
        self.runs.set(self.runs.get() + 1);
        values[values.len() - 1]
    }

    /// The units of work that it has taken so far.
    pub fn work(&self) -> u64 {
        (self.runs.get() + 64) * self.instructions.len() as u64 * 2
    }
}

/// The nodes at which the cone ends. `None` if it is too large.
fn boundary(arena: &Arena, target: Id, depth: Depth) -> Option<FxHashSet<Id>> {
    let mut boundary = FxHashSet::default();
    let mut seen = FxHashSet::default();
    let mut pending = vec![(target, Under::Sums)];
    while let Some((id, under)) = pending.pop() {
        if !seen.insert((id, under)) || arena.is_literal(id) {
            continue;
        }
        if seen.len() > MOST_NODES {
            return None;
        }
        match below(arena, id, under, depth) {
            Some(below) => pending.extend(arena.args(id).iter().map(|&arg| (arg, below))),
            None => drop(boundary.insert(id)),
        }
    }
    Some(boundary)
}

/// What is above the operands of `id`, if the cone goes through it.
fn below(arena: &Arena, id: Id, under: Under, depth: Depth) -> Option<Under> {
    let has_constant = |position: usize| arena.is_literal(arena.arg(id, position));
    let is_sum_allowed = depth == Depth::Ring || under != Under::Bitwise;
    match arena.op(id) {
        Op::And | Op::Or | Op::Xor => Some(Under::Bitwise),
        Op::Not => Some(under),
        Op::Cast if arena.is_sign_cast(id) => Some(under),
        Op::Add | Op::Sub | Op::Neg if is_sum_allowed => Some(under),
        Op::Shl if is_sum_allowed && has_constant(1) => Some(under),
        Op::Mul if is_sum_allowed && (has_constant(0) || has_constant(1)) => Some(under),
        Op::Mul if depth == Depth::Ring => Some(under),
        Op::Mul if depth == Depth::Quadratic && under == Under::Sums => Some(Under::Product),
        _ => None,
    }
}
