//! Evaluates whole expressions.

use super::{Hazard, apply, recurrence};
use crate::diagnostic::Cancel;
use crate::ir::{Arena, Id, Ids, Op, Scalar, Swizzle, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::{SmallVec, smallvec};
use std::hash::BuildHasher;

/// The value of a node: one scalar a lane.
pub type Lanes = SmallVec<[Value; 1]>;

/// The lanes of a constant, or of a vector of constants.
pub fn literal_lanes(arena: &Arena, id: Id) -> Option<Lanes> {
    match arena.value(id) {
        Some(value) => Some(smallvec![value; arena.ty(id).lanes.into()]),
        None if arena.is_literal(id) => Some(
            arena
                .args(id)
                .iter()
                .filter_map(|&part| literal_lanes(arena, part))
                .flatten()
                .collect(),
        ),
        None => None,
    }
}

/// The literal that has these lanes.
pub fn lanes_to_node(arena: &mut Arena, lanes: &[Value]) -> Id {
    let parts: Ids = lanes.iter().map(|&lane| arena.constant(lane, 1)).collect();
    match parts[..] {
        [only] => only,
        _ => arena.node(
            Op::Vec,
            crate::ir::Type::new(lanes[0].scalar, lanes.len() as u8),
            &parts,
        ),
    }
}

/// What the operation at `id` gives for these operand values, and the first hazard that it runs into.
/// Variables, opaque reads and recurrences need more than their operands, and give `None`.
pub fn apply_node(arena: &Arena, id: Id, args: &[&[Value]]) -> Option<(Lanes, Option<Hazard>)> {
    let node = arena[id];
    let (scalar, lanes) = (node.ty.scalar, usize::from(node.ty.lanes));
    let mut hazard = None;
    let mut compute = |op: Op, operands: &[Value]| {
        hazard = hazard.or(Hazard::of(op, scalar, operands));
        apply(op, scalar, operands)
    };
    let values = match node.op {
        Op::Var | Op::Index | Op::Field | Op::Call | Op::Recurrence => return None,
        Op::Const => literal_lanes(arena, id)?,
        Op::Splat => smallvec![args[0][0]; lanes],
        Op::Vec => args.iter().flat_map(|part| part.iter().copied()).collect(),
        Op::Swizzle => Swizzle(node.detail)
            .lanes(node.ty.lanes)
            .map(|lane| args[0][usize::from(lane)])
            .collect(),
        Op::Any => smallvec![Value::from_bool(args[0].iter().any(|lane| lane.is_true()))],
        Op::All => smallvec![Value::from_bool(args[0].iter().all(|lane| lane.is_true()))],
        Op::Dot => {
            let products = args[0]
                .iter()
                .zip(args[1])
                .map(|(&a, &b)| apply(Op::Mul, scalar, &[a, b]));
            smallvec![products.reduce(|sum, product| apply(Op::Add, scalar, &[sum, product]))?]
        }
        op => (0..lanes)
            .map(|lane| {
                let operands: SmallVec<[Value; 3]> = args.iter().map(|arg| arg[lane]).collect();
                compute(
                    if op == Op::MixedCompare {
                        node.comparison()
                    } else {
                        op
                    },
                    &operands,
                )
            })
            .collect(),
    };
    Some((values, hazard))
}

/// The inputs of an evaluation.
#[derive(Clone, Debug, Default)]
pub struct Environment {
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
#[derive(Debug)]
pub struct Evaluation {
    values: FxHashMap<Id, Lanes>,
}

impl Evaluation {
    /// Evaluates `order`, which lists operands first, as [`Arena::walk`] does.
    pub fn run(arena: &Arena, order: &[Id], inputs: &Environment) -> Result<Evaluation, Stopped> {
        let mut done = Evaluation {
            values: FxHashMap::with_capacity_and_hasher(order.len(), FxBuildHasher),
        };
        for &id in order {
            let args: SmallVec<[&[Value]; 3]> =
                arena.args(id).iter().map(|&arg| done.value(arg)).collect();
            let lanes = match apply_node(arena, id, &args) {
                Some((lanes, _)) => lanes,
                None => read_input(arena, id, &args, inputs)?,
            };
            drop(args);
            done.values.insert(id, lanes);
        }
        Ok(done)
    }

    pub fn value(&self, id: Id) -> &[Value] {
        &self.values[&id]
    }

    /// Whether `condition` is true in every lane.
    pub fn holds(&self, condition: Id) -> bool {
        self.value(condition).iter().all(|lane| lane.is_true())
    }
}

fn read_input(
    arena: &Arena,
    id: Id,
    args: &[&[Value]],
    inputs: &Environment,
) -> Result<Lanes, Stopped> {
    let node = arena[id];
    if let Some(value) = inputs.variables.get(&id) {
        return Ok(value.clone());
    }
    if node.op == Op::Recurrence {
        let iteration = *inputs
            .iterations
            .get(&node.detail)
            .ok_or(Stopped::Unknown(id))?;
        let lane_value = |lane: usize| {
            if inputs.cancel.as_ref().is_some_and(Cancel::is_set) {
                return Err(Stopped::Interrupted);
            }
            let terms: Vec<Value> = args.iter().map(|term| term[lane]).collect();
            recurrence::at(&terms, iteration).ok_or(Stopped::TooManyIterations(id))
        };
        return (0..node.ty.lanes.into()).map(lane_value).collect();
    }
    let is_value_variable = node.op == Op::Var && node.ty.lanes > 0;
    let seed = inputs
        .opaque_seed
        .filter(|_| !is_value_variable)
        .ok_or(Stopped::Unknown(id))?;
    let name = if matches!(node.op, Op::Var | Op::Field) {
        arena.name(id)
    } else {
        ""
    };
    // Operands that some assumption counts as equal must read the same element.
    let keys = args.iter().flat_map(|arg| arg.iter()).map(|&value| {
        apply(Op::Add, value.scalar, &[value, Value::zero(value.scalar)]).bits as u64
    });
    let key = name
        .bytes()
        .map(u64::from)
        .chain(keys)
        .fold(seed, |key, part| super::edges::mix(key ^ part));
    Ok(match node.ty.lanes {
        0 => smallvec![Value::from_bits(Scalar::U64, key.into())],
        lanes => (0..lanes)
            .map(|lane| super::edges::pick(node.ty.scalar, FxBuildHasher.hash_one((key, lane))))
            .collect(),
    })
}

/// The literal that `id` computes if all its operands are literals, and the hazard that this runs into.
pub fn fold(arena: &mut Arena, id: Id) -> Option<(Id, Option<Hazard>)> {
    let args = arena.args(id);
    if args.is_empty()
        || arena.op(id).notation() == crate::ir::Notation::Condition
        || !args.iter().all(|&arg| arena.is_literal(arg))
        || arena.is_literal(id)
    {
        return None;
    }
    // Nearly all operations are on scalars, which need no lists of lanes.
    if let (&[a, b], op, ty) = (args, arena.op(id), arena.ty(id))
        && op.needs_only_operands()
        && ty.lanes == 1
        && let (Some(a), Some(b)) = (arena.value(a), arena.value(b))
    {
        return Some((
            arena.constant(apply(op, ty.scalar, &[a, b]), 1),
            Hazard::of(op, ty.scalar, &[a, b]),
        ));
    }
    let mut operands = SmallVec::<[Lanes; 3]>::new();
    for &arg in args {
        operands.push(literal_lanes(arena, arg)?);
    }
    let (lanes, hazard) = apply_node(
        arena,
        id,
        &operands
            .iter()
            .map(|lanes| &lanes[..])
            .collect::<SmallVec<[_; 3]>>(),
    )?;
    Some((lanes_to_node(arena, &lanes), hazard))
}

/// `root` with every operation on literals computed.
pub fn fold_all(arena: &mut Arena, root: Id) -> Id {
    arena.transform(root, |arena, _, id| {
        fold(arena, id).map_or(id, |(literal, _)| literal)
    })
}

/// `id` on other operands. A weak constant that has become a literal takes its type here, as a written one does in typing.
pub fn rebuild(arena: &mut Arena, id: Id, args: &[Id]) -> Id {
    let rebuilt = arena.with_args(id, args);
    if arena.op(rebuilt) == Op::Settle {
        fold(arena, rebuilt).map_or(rebuilt, |(literal, _)| literal)
    } else {
        rebuilt
    }
}

/// `root` with each node for which `replacement` has one replaced.
pub fn substitute(arena: &mut Arena, root: Id, replacement: impl Fn(Id) -> Option<Id>) -> Id {
    let mut results = FxHashMap::<Id, Id>::default();
    for id in arena.walk_until(&[root], |id| replacement(id).is_some()) {
        let args: Ids = arena
            .args(id)
            .iter()
            .map(|&arg| replacement(arg).unwrap_or_else(|| results[&arg]))
            .collect();
        results.insert(id, rebuild(arena, id, &args));
    }
    replacement(root).unwrap_or_else(|| results[&root])
}
