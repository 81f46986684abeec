//! Narrowing: computes in the narrowest type that gives the same result, and drops conversions that lose nothing.
//!
//! Promotion widens operands that had no need of it. With `n: u8`, `i32(n) < 17` is `n < 17`, and `u8(i32(n) + 1)` is
//! `n + 1`. `conversions` starts from a conversion of a result, `widened` from an operation on widened operands, and
//! `round_trips` from one on truncated operands. `floats` has the cases that involve rounding.

mod conversions;
mod floats;
mod round_trips;
mod widened;

use super::{Mechanism, Stage};
use crate::eval;
use crate::ir::Op::*;
use crate::ir::{Assumptions, Families, Id, Scalar};
use crate::rewrite::workspace::Workspace;

pub static MECHANISM: Mechanism = Mechanism::new(
    "narrow",
    "Computes in the narrowest type that gives the same result, without conversions that lose nothing.",
    &[
        Stage::AfterRules.on(&[Bitcast], conversions::of_bitcast),
        Stage::AfterRules.on(&[Cast], conversions::of_cast),
        Stage::AfterRules
            .on(&[And, Or, Xor, Shr, Min, Max], widened::before_widening)
            .needing(Families::CONVERSION),
        Stage::AfterRules
            .on(&[Add, Sub, Mul, Div, Rem], widened::before_widening)
            .needing(Families::CONVERSION),
        Stage::AfterRules
            .on(&[Eq, Ne, Lt, Le, Gt, Ge], widened::before_widening)
            .needing(Families::CONVERSION),
        Stage::AfterRules
            .on(&[Add, Sub, Mul, And, Or, Xor], round_trips::truncate_once)
            .needing(Families::CONVERSION),
        Stage::AfterRules.on(&[Cast], round_trips::mask_in_place),
        Stage::AfterRules.on(&[Floor, Ceil, Trunc, Round], floats::round_whole),
    ],
);

/// Whether `target` holds every value of `id` exactly, and what that rests on.
fn fits(work: &mut Workspace, id: Id, target: Scalar) -> Option<Assumptions> {
    let own = work.arena.scalar(id);
    if own.is_float() || own.is_complex() {
        let is_wider = own.kind() == target.kind() && target.bits() >= own.bits();
        return is_wider.then_some(Assumptions::NONE);
    }
    if target.is_complex() || target == Scalar::Bool {
        return None;
    }

    let exact = if target.is_float() {
        let limit = 1 << target.precision();
        -limit..=limit
    } else {
        target.least()..=target.greatest()
    };
    if exact.contains(&own.least()) && exact.contains(&own.greatest()) {
        return Some(Assumptions::NONE);
    }
    let facts = work.knowledge.facts(&work.arena, id);
    let (least, greatest) = facts.range();
    (exact.contains(&least) && exact.contains(&greatest)).then_some(facts.rests_on)
}

/// What `id` is converted from, if it is a conversion that does more than change the sign.
fn converted_from(work: &Workspace, id: Id) -> Option<Id> {
    let [inner] = work.arena.as_op(work.arena.under_sign_casts(id), Cast)?;
    Some(inner)
}

/// The value of type `narrow` that `id` is a widened copy of.
fn unwidened(work: &mut Workspace, id: Id, narrow: Scalar) -> Option<Id> {
    if let Some(value) = work.arena.value(id) {
        let narrowed = eval::convert(value, narrow);
        if eval::convert(narrowed, value.scalar) != value {
            return None;
        }
        return Some(work.arena.constant(narrowed, work.arena.ty(id).lanes));
    }
    // A mask of all the narrow type's bits is a conversion there and back.
    if let Some([masked, mask]) = work.arena.as_op(work.arena.under_sign_casts(id), And)
        && narrow.is_unsigned()
        && work.arena.int_value(mask) == Some(narrow.greatest())
    {
        return Some(work.arena.cast(masked, narrow));
    }
    converted_from(work, id).filter(|&inner| work.arena.scalar(inner) == narrow)
}
