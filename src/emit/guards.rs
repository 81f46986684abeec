//! The conditions under which an expression reads arrays and calls functions.
//!
//! To pleat a read is a value like any other, so the optimizer may turn `i < n ? a[i] : 0` into a form that always
//! reads. On a machine that crashes. So emitted code reads only where C would, and a result is emitted in place of its
//! input only if it reads no more.

use crate::ir::{Arena, Id, Op, Scalar, Type};
use crate::rule::TypedClaim;
use rustc_hash::{FxHashMap, FxHashSet};

/// The pairs of reads that [`reads_no_more`] may compare.
const MOST_PAIRS: usize = 10_000;

pub fn is_read(arena: &Arena, id: Id) -> bool {
    matches!(arena.op(id), Op::Index | Op::Call)
}

/// Those of `nodes`, which lists operands first, that are a read or have one under them.
pub fn reading(arena: &Arena, nodes: &[Id]) -> FxHashSet<Id> {
    let mut found = FxHashSet::default();
    for &id in nodes {
        if is_read(arena, id) || arena.args(id).iter().any(|arg| found.contains(arg)) {
            found.insert(id);
        }
    }
    found
}

pub fn has_guarded_read(arena: &Arena, root: Id) -> bool {
    if !arena.ids_from(0).any(|id| is_read(arena, id)) {
        return false;
    }
    let nodes = arena.walk(root);
    let reading = reading(arena, &nodes);
    nodes.into_iter().any(|id| {
        let mut operands = arena.args(id).iter().enumerate();
        operands.any(|(position, operand)| {
            arena.op(id).guard_of(position).is_some() && reading.contains(operand)
        })
    })
}

/// `root`, with a choice for each `&&` and `||` whose second operand reads. So too for `&` and `|` on conditions of which
/// just one reads, since the optimizer writes those for the others.
pub fn with_short_circuits(arena: &mut Arena, root: Id) -> Id {
    let reading = reading(arena, &arena.walk(root));
    arena.transform(root, |arena, old, new| {
        let &[a, b] = arena.args(new) else {
            return new;
        };
        if arena.scalar(new) != Scalar::Bool {
            return new;
        }
        let op = arena.op(new);
        let reads = [0, 1].map(|position| reading.contains(&arena.arg(old, position)));
        let [guard, guarded] = match (op, reads) {
            (Op::LogicAnd | Op::LogicOr, [_, true]) | (Op::And | Op::Or, [false, true]) => [a, b],
            (Op::And | Op::Or, [true, false]) => [b, a],
            _ => return new,
        };
        if matches!(op, Op::And | Op::LogicAnd) {
            let never = arena.int(arena.ty(new), 0);
            arena.apply(Op::Select, &[guard, guarded, never])
        } else {
            let always = arena.int(arena.ty(new), 1);
            arena.apply(Op::Select, &[guard, always, guarded])
        }
    })
}

/// The claim that code for `result` makes only reads that code for `input` makes. `None` if they have too many.
pub fn reads_no_more(
    mut arena: Arena,
    result: Id,
    input: Id,
    condition: Option<Id>,
) -> Option<TypedClaim> {
    let made = reads_of(&mut arena, result, Op::Any);
    let allowed = reads_of(&mut arena, input, Op::All);
    if made.len() * allowed.len() > MOST_PAIRS {
        return None;
    }
    let always = arena.int(Type::BOOL, 1);
    let mut are_all_allowed = always;
    for read in made {
        let mut is_allowed = arena.apply(Op::Not, &[read.is_made]);
        for other in &allowed {
            if let Some(is_same) = same_read(&mut arena, read.node, other.node) {
                let is_made_anyway = arena.apply(Op::And, &[other.is_made, is_same]);
                is_allowed = arena.apply(Op::Or, &[is_allowed, is_made_anyway]);
            }
        }
        are_all_allowed = arena.apply(Op::And, &[are_all_allowed, is_allowed]);
    }
    Some(TypedClaim::new(arena, always, are_all_allowed, condition))
}

struct Read {
    node: Id,
    /// Its path condition: true just when the code reaches it.
    is_made: Id,
}

/// Each read under `root`. A vector guard counts as `over_lanes` of its lanes.
fn reads_of(arena: &mut Arena, root: Id, over_lanes: Op) -> Vec<Read> {
    let root = with_short_circuits(arena, root);
    let mut path_conditions = FxHashMap::from_iter([(root, arena.int(Type::BOOL, 1))]);
    let mut reads = Vec::new();
    // Users come before their operands, so a node's condition is complete when its turn comes.
    for node in arena.walk(root).into_iter().rev() {
        let is_made = path_conditions[&node];
        if is_read(arena, node) {
            reads.push(Read { node, is_made });
        }
        for (position, operand) in arena.operands(node).into_iter().enumerate() {
            let mut is_reached = is_made;
            if let Some(guard) = guard_of(arena, node, position, over_lanes) {
                is_reached = arena.apply(Op::And, &[is_reached, guard]);
            }
            if let Some(&by_another_path) = path_conditions.get(&operand) {
                is_reached = arena.apply(Op::Or, &[by_another_path, is_reached]);
            }
            path_conditions.insert(operand, is_reached);
        }
    }
    reads
}

/// The condition under which `user` evaluates its operand at `position`, unless it always does.
fn guard_of(arena: &mut Arena, user: Id, position: usize, over_lanes: Op) -> Option<Id> {
    let has_to_hold = arena.op(user).guard_of(position)?;
    let mut guard = arena.arg(user, 0);
    if !has_to_hold {
        guard = arena.apply(Op::Not, &[guard]);
    }
    if arena.ty(guard).is_vector() {
        guard = arena.node(over_lanes, Type::BOOL, &[guard]);
    }
    Some(guard)
}

/// When two reads are of the same element, if they can be.
fn same_read(arena: &mut Arena, first: Id, second: Id) -> Option<Id> {
    let first = arena.operands(first);
    let second = arena.operands(second);
    if first.len() != second.len() {
        return None;
    }
    let mut is_same = arena.int(Type::BOOL, 1);
    for (&a, &b) in first.iter().zip(&second).filter(|(a, b)| a != b) {
        if arena.ty(a) != arena.ty(b) || arena.ty(a).lanes != 1 {
            return None;
        }
        let is_equal = arena.apply(Op::Eq, &[a, b]);
        is_same = arena.apply(Op::And, &[is_same, is_equal]);
    }
    Some(is_same)
}
