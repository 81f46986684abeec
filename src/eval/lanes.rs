//! The meaning of one node on all its lanes, and the passage between literals and values.

use super::{Hazard, apply};
use crate::ir::{Arena, Id, Ids, Op, Scalar, Swizzle, Type, Value};
use smallvec::{SmallVec, smallvec};

/// The value of a node: one scalar a lane.
pub type Lanes = SmallVec<[Value; 1]>;

/// The lanes of a constant, or of a vector of constants.
pub fn literal_lanes(arena: &Arena, id: Id) -> Option<Lanes> {
    if let Some(value) = arena.value(id) {
        return Some(smallvec![value; arena.ty(id).lanes.into()]);
    }
    if !arena.is_literal(id) {
        return None;
    }
    let mut lanes = Lanes::new();
    for &part in arena.args(id) {
        lanes.extend(literal_lanes(arena, part)?);
    }
    Some(lanes)
}

/// The literal that has these lanes.
pub fn lanes_to_node(arena: &mut Arena, lanes: &[Value]) -> Id {
    let parts: Ids = lanes.iter().map(|&lane| arena.constant(lane, 1)).collect();
    if let [only] = parts[..] {
        return only;
    }
    let ty = Type::new(lanes[0].scalar, lanes.len() as u8);
    arena.node(Op::Vec, ty, &parts)
}

/// What the operation at `id` gives for these operand values. Variables, opaque reads and
/// recurrences need more than their operands, and give `None`.
pub fn apply_node(arena: &Arena, id: Id, args: &[&[Value]]) -> Option<Lanes> {
    let node = arena[id];
    let count = usize::from(node.ty.lanes);
    let lanes = match node.op {
        Op::Var | Op::Index | Op::Field | Op::Call | Op::Recurrence => return None,
        Op::Const => literal_lanes(arena, id)?,
        Op::Splat => smallvec![args[0][0]; count],
        Op::Vec => args.iter().flat_map(|part| part.iter().copied()).collect(),
        Op::Swizzle => {
            let sources = Swizzle(node.detail).lanes(node.ty.lanes);
            sources.map(|lane| args[0][usize::from(lane)]).collect()
        }
        Op::Any => smallvec![Value::from_bool(args[0].iter().any(|lane| lane.is_true()))],
        Op::All => smallvec![Value::from_bool(args[0].iter().all(|lane| lane.is_true()))],
        Op::Dot => smallvec![dot_product(node.ty.scalar, args[0], args[1])?],
        _ => {
            let op = lane_operation(arena, id);
            (0..count)
                .map(|lane| apply(op, node.ty.scalar, &lane_operands(args, lane)))
                .collect()
        }
    };
    Some(lanes)
}

/// The hazard that the operation at `id` runs into in one lane, for these operand values.
pub(super) fn lane_hazard(arena: &Arena, id: Id, args: &[&[Value]], lane: usize) -> Option<Hazard> {
    if !arena.op(id).needs_only_operands() {
        return None;
    }
    Hazard::of(arena.op(id), arena.scalar(id), &lane_operands(args, lane))
}

/// What a lane-wise node does in each lane: its own operation, or a mixed comparison's operator.
pub(super) fn lane_operation(arena: &Arena, id: Id) -> Op {
    match arena.op(id) {
        Op::MixedCompare => arena[id].comparison(),
        op => op,
    }
}

fn lane_operands(args: &[&[Value]], lane: usize) -> SmallVec<[Value; 3]> {
    args.iter().map(|arg| arg[lane]).collect()
}

/// The products of the lanes, added left to right.
fn dot_product(scalar: Scalar, first: &[Value], second: &[Value]) -> Option<Value> {
    let pairs = first.iter().zip(second);
    let products = pairs.map(|(&a, &b)| apply(Op::Mul, scalar, &[a, b]));
    products.reduce(|sum, product| apply(Op::Add, scalar, &[sum, product]))
}
