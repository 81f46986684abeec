//! Canonicalization of commutative operations: `3 * x` becomes `x * 3`, and `0 < x` becomes `x > 0`.
//!
//! It saves nothing by itself. But equal values become one node, and the other mechanisms need to look for a constant
//! in one place only.

use super::{Mechanism, Stage};
use crate::ir::Op::{self, *};
use crate::ir::{Arena, Id};
use crate::rewrite::workspace::{Proposal, Site, Workspace};

pub static MECHANISM: Mechanism = Mechanism::new(
    "constant-last",
    "The operands swap: a constant goes second, so that equal operations look alike.",
    &[Stage::Tidying.on(OPERATIONS, swap)],
);

const OPERATIONS: &[Op] = &[Mul, And, Or, Xor, Min, Max, Eq, Ne, Lt, Le, Gt, Ge];

fn swap(work: &mut Workspace, site: Site) -> Option<Proposal> {
    swapped(&mut work.arena, site.node).map(Proposal::new)
}

/// `id` with its operands the other way round, if the first is an integer constant and belongs second.
pub fn swapped(arena: &mut Arena, id: Id) -> Option<Id> {
    let op = arena.op(id);
    let [first, second] = arena.as_op(id, op)?;
    let constant = arena.value(first)?;
    if !OPERATIONS.contains(&op) || !constant.scalar.is_machine_int() || arena.is_literal(second) {
        return None;
    }
    Some(arena.apply(op.mirrored()?, &[second, first]))
}
