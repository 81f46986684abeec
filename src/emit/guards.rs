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
        let (&[a, b], Scalar::Bool) = (arena.args(new), arena.scalar(new)) else {
            return new;
        };
        let reads = [0, 1].map(|position| reading.contains(&arena.arg(old, position)));
        let (first, second) = match (arena.op(new), reads) {
            (Op::LogicAnd | Op::LogicOr, [_, true]) | (Op::And | Op::Or, [false, true]) => (a, b),
            (Op::And | Op::Or, [true, false]) => (b, a),
            _ => return new,
        };
        let is_and = matches!(arena.op(new), Op::And | Op::LogicAnd);
        let decided = arena.int(arena.ty(new), (!is_and).into());
        arena.apply(
            Op::Select,
            &if is_and {
                [first, second, decided]
            } else {
                [first, decided, second]
            },
        )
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
    for (read, is_made) in made {
        let mut is_allowed = arena.apply(Op::Not, &[is_made]);
        for &(other, is_other_made) in &allowed {
            if let Some(is_same) = same_read(&mut arena, read, other) {
                let is_made_anyway = arena.apply(Op::And, &[is_other_made, is_same]);
                is_allowed = arena.apply(Op::Or, &[is_allowed, is_made_anyway]);
            }
        }
        are_all_allowed = arena.apply(Op::And, &[are_all_allowed, is_allowed]);
    }
    Some(TypedClaim::new(arena, always, are_all_allowed, condition))
}

/// Each read under `root`, and when it is made. A vector guard counts as `over_lanes` of its lanes.
fn reads_of(arena: &mut Arena, root: Id, over_lanes: Op) -> Vec<(Id, Id)> {
    let root = with_short_circuits(arena, root);
    let mut evaluated = FxHashMap::from_iter([(root, arena.int(Type::BOOL, 1))]);
    let mut reads = Vec::new();
    for id in arena.walk(root).into_iter().rev() {
        let own = evaluated[&id];
        reads.extend(is_read(arena, id).then_some((id, own)));
        for (position, operand) in arena.operands(id).into_iter().enumerate() {
            let mut when = own;
            if let Some(wanted) = arena.op(id).guard_of(position) {
                let guard = arena.arg(id, 0);
                let guard = if wanted {
                    guard
                } else {
                    arena.apply(Op::Not, &[guard])
                };
                let guard = if arena.ty(guard).is_vector() {
                    arena.node(over_lanes, Type::BOOL, &[guard])
                } else {
                    guard
                };
                when = arena.apply(Op::And, &[own, guard]);
            }
            let either = evaluated
                .get(&operand)
                .map_or(when, |&earlier| arena.apply(Op::Or, &[earlier, when]));
            evaluated.insert(operand, either);
        }
    }
    reads
}

/// When two reads are of the same element, if they can be.
fn same_read(arena: &mut Arena, a: Id, b: Id) -> Option<Id> {
    let (own, other) = (arena.operands(a), arena.operands(b));
    let mut is_same = arena.int(Type::BOOL, 1);
    for (&own, &other) in own.iter().zip(&other).filter(|(own, other)| own != other) {
        if arena.ty(own) != arena.ty(other) || arena.ty(own).lanes != 1 {
            return None;
        }
        let is_equal = arena.apply(Op::Eq, &[own, other]);
        is_same = arena.apply(Op::And, &[is_same, is_equal]);
    }
    (own.len() == other.len()).then_some(is_same)
}
