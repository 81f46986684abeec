//! Canonicalization of commutative operations: `3 * x` becomes `x * 3`, and `0 < x` becomes `x > 0`.
//!
//! It saves nothing by itself. But equal values become one node, and the other mechanisms need to look for a constant
//! in one place only.

use super::{Mechanism, Stage};
use crate::ir::Op::*;
use crate::rewrite::workspace::{Proposal, Site, Workspace};

pub static MECHANISM: Mechanism = Mechanism::new(
    "constant-last",
    "The operands swap: a constant goes second, so that equal operations look alike.",
    &[Stage::AfterRules.on(&[Mul, And, Or, Xor, Min, Max, Eq, Ne, Lt, Le, Gt, Ge], swap)],
);

fn swap(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let op = arena.op(site.node);
    let [first, second] = arena.as_op(site.node, op)?;
    let constant = arena.value(first)?;
    if !constant.scalar.is_machine_int() || arena.is_literal(second) {
        return None;
    }
    let swapped = work.arena.apply(op.mirrored()?, &[second, first]);
    Some(Proposal::new(swapped))
}
