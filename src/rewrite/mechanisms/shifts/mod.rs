//! Moves a shift across sums and bitwise operations, by the distributive law.
//!
//! A shift left is a multiplication, so it distributes over `+` and `-`. Every shift only moves bits, so it distributes
//! over `&`, `|` and `^`. `common` does one shift afterwards in place of several. The other way round, a shift goes into
//! the operands where it meets another: `((x >> 3) & y) << 3` is `x & (y << 3)`.

mod common;

use super::common::lookahead;
use super::{Mechanism, Stage};
use crate::ir::Op::{self, *};
use crate::ir::{Arena, Families, Id};
use crate::rewrite::workspace::{Proposal, Site, Workspace};

pub static MECHANISM: Mechanism = Mechanism::new(
    "shifts",
    "A shift distributes over bitwise operations, and a shift left over sums too.",
    &[
        Stage::AfterRules
            .on(&[And, Or, Xor, Add, Sub], common::shift_afterwards)
            .needing(Families::SHIFT),
        Stage::AfterRules.on(&[Shl, Shr], shift_operands),
    ],
);

fn distributes(shift: Op, op: Op) -> bool {
    matches!((shift, op), (_, And | Or | Xor) | (Shl, Add | Sub))
}

/// Whether `id` is a shift by a constant, perhaps under an operation with another constant.
fn is_shifted(arena: &Arena, id: Id) -> bool {
    let with_constant = |id: Id| match *arena.args(arena.under_sign_casts(id)) {
        [operand, constant] if arena.op(constant) == Const => Some(operand),
        _ => None,
    };
    let is_shift = |id: Id| matches!(arena.op(arena.under_sign_casts(id)), Shl | Shr);
    with_constant(id)
        .is_some_and(|inner| is_shift(id) || (is_shift(inner) && with_constant(inner).is_some()))
}

fn shift_operands(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let shift = arena.op(site.node);
    let scalar = arena.scalar(site.node);
    let [shifted, count] = arena.as_op(site.node, shift)?;
    let inner = arena.under_sign_casts(shifted);
    let op = arena.op(inner);
    if !distributes(shift, op) || arena.op(count) != Const || !scalar.is_machine_int() {
        return None;
    }
    let operands: [Id; 2] = arena.as_op(inner, op)?;
    if !operands.iter().any(|&operand| is_shifted(arena, operand)) || !work.is_unshared(shifted) {
        return None;
    }

    let operands = operands.map(|operand| {
        let operand = work.arena.reinterpret(operand, scalar);
        work.build(shift, &[operand, count])
    });
    let distributed = work.arena.apply(op, &operands);
    let note = "The distributive law: each operand is shifted.";
    lookahead::paying_off(work, site, distributed, |_| note.to_owned())
}
