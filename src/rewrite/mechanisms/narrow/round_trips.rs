//! Arithmetic on truncated operands, done before the truncation.
//!
//! The low bits of a sum, a product or a bitwise operation come from the low bits of its operands. So `u8(a) * u8(b)`
//! needs only one conversion, as `u8(a * b)`. And where the result is widened again, a mask does for all of them:
//! `u32(u8(a) + 1)` is `(a + 1) & 0xff`.

use super::converted_from;
use crate::eval;
use crate::ir::Op::*;
use crate::ir::{Id, Scalar};
use crate::rewrite::mechanisms::common::{build, lookahead};
use crate::rewrite::workspace::{Proposal, Site, Workspace};

const DEEPEST: u32 = 3;

/// An operation on two truncations, as the truncation of its result.
pub fn truncate_once(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let narrow = work.arena.scalar(site.node);
    let first = converted_from(work, work.arena.arg(site.node, 0))?;
    converted_from(work, work.arena.arg(site.node, 1))?;
    let wide = work.arena.scalar(first);
    if !is_narrower(narrow, wide) {
        return None;
    }
    let widened = in_wide_type(work, site.node, wide, 1)?;
    let after = work.arena.cast(widened, narrow);
    let note = "The low bits of the result come from the low bits of the operands, so one conversion afterwards does.";
    Some(work.if_smaller(site, after)?.saying(work, note))
}

/// The widening of an unsigned value that is computed from truncations, as a mask.
pub fn mask_in_place(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let operand = work.arena.arg(site.node, 0);
    let narrow = work.arena.scalar(operand);
    let wide = work.arena.scalar(site.node);
    // `bit-moves` sees to two conversions in a row.
    let is_computed = converted_from(work, operand).is_none();
    if !narrow.is_unsigned() || !is_narrower(narrow, wide) || !is_computed {
        return None;
    }
    let widened = in_wide_type(work, operand, wide, DEEPEST)?;
    let masked = build::with_constant(work, And, widened, narrow.greatest());
    let note = "The wide type gives the same low bits, and a mask clears the others.";
    lookahead::paying_off(work, site, masked, |_| note.to_owned())
}

fn is_narrower(narrow: Scalar, wide: Scalar) -> bool {
    narrow.is_machine_int() && wide.is_machine_int() && narrow.bits() < wide.bits()
}

/// A value of the type `wide` whose low bits are `id`, if that takes no conversion.
fn in_wide_type(work: &mut Workspace, id: Id, wide: Scalar, depth: u32) -> Option<Id> {
    let arena = &mut work.arena;
    let id = arena.under_sign_casts(id);
    let op = arena.op(id);
    let ty = arena.ty(id);
    let mut operands = arena.operands(id);
    if let Some(value) = arena.value(id) {
        return Some(arena.constant(eval::convert(value, wide), ty.lanes));
    }
    let values = match op {
        Cast if arena.scalar(operands[0]).signed() == wide.signed() => {
            return Some(arena.reinterpret(operands[0], wide));
        }
        Add | Sub | Mul | Neg | Not | And | Or | Xor => &mut operands[..],
        Shl if (0..ty.scalar.bits().into()).contains(&arena.int_value(operands[1])?) => {
            &mut operands[..]
        }
        Select => &mut operands[1..],
        _ => return None,
    };
    for value in values {
        *value = in_wide_type(work, *value, wide, depth.checked_sub(1)?)?;
    }
    Some(work.arena.node(op, ty.with(wide), &operands))
}
