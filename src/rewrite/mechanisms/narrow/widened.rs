//! An operation on widened operands, done before the widening: `i32(a) & i32(b)` is `i32(a & b)`.

use super::{converted_from, fits, floats, unwidened};
use crate::ir::Op::*;
use crate::ir::{Assumptions, Id, Scalar};
use crate::rewrite::workspace::{Proposal, Site, Workspace};

pub fn before_widening(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let op = work.arena.op(site.node);
    let mut args = work.arena.operands(site.node);
    let wide = work.arena.scalar(args[0]);
    let mut sources = args.iter().filter_map(|&arg| converted_from(work, arg));
    let first_source = sources.next()?;
    let mut narrow = work.arena.scalar(first_source);

    if wide.is_float() {
        // Arithmetic would round differently.
        if !op.is_comparison() {
            return None;
        }
        if narrow.is_machine_int() {
            return floats::compare_as_integers(work, site, first_source);
        }
    } else if let Some(second_source) = sources.next() {
        narrow = wider_of(narrow, work.arena.scalar(second_source));
    }
    let are_alike = (wide.is_float() && narrow.is_float())
        || (wide.is_machine_int() && narrow.is_machine_int());
    if !are_alike || narrow.bits() >= wide.bits() {
        return None;
    }

    let mut rests_on = Assumptions::NONE;
    for arg in &mut args {
        let (narrowed, fitting) = in_narrow_type(work, *arg, narrow)?;
        *arg = narrowed;
        rests_on |= fitting;
    }
    // Read as unsigned, a sign-extended value keeps its order and its bits, but not its size.
    let keeps_size = narrow.is_unsigned() || !wide.is_unsigned();
    if !keeps_size && matches!(op, Add | Sub | Mul | Div | Rem | Shr) {
        return None;
    }
    if !keeps_size && !matches!(op, And | Or | Xor) {
        for arg in &mut args {
            *arg = work.arena.reinterpret(*arg, narrow.unsigned());
        }
    }

    let mut after = work.arena.apply(op, &args);
    rests_on |= is_exact(work, after)?;
    if !op.is_comparison() {
        after = work.arena.reinterpret(after, narrow);
        after = work.arena.cast(after, wide);
    }
    let note = "Converting to a wider type changes no value, so the operation can be done in the narrow one.";
    let proposal = work.if_smaller(site, after)?;
    Some(proposal.assuming(rests_on).saying(work, note))
}

/// At equal width, the signed one.
fn wider_of(first: Scalar, second: Scalar) -> Scalar {
    let rank = |scalar: Scalar| (scalar.bits(), scalar.is_signed());
    if rank(second) > rank(first) {
        second
    } else {
        first
    }
}

/// The widened operand `id` in the type `narrow`, if that holds it, and what that rests on.
fn in_narrow_type(work: &mut Workspace, id: Id, narrow: Scalar) -> Option<(Id, Assumptions)> {
    if let Some(original) = unwidened(work, id, narrow) {
        return Some((original, Assumptions::NONE));
    }
    let source = converted_from(work, id)?;
    if !work.arena.scalar(source).is_machine_int() || !narrow.is_int() {
        return None;
    }
    let fitting = fits(work, source, narrow)?;
    Some((work.arena.cast(source, narrow), fitting))
}

/// Whether the narrow operation `id` gives what it would in a wider type.
fn is_exact(work: &mut Workspace, id: Id) -> Option<Assumptions> {
    let arena = &work.arena;
    match arena.op(id) {
        Add | Sub | Mul | Div => work.knowledge.is_exact(arena, id),
        Shr => {
            let count = arena.int_value(arena.arg(id, 1))?;
            let is_in_range = (0..arena.scalar(id).bits().into()).contains(&count);
            is_in_range.then_some(Assumptions::NONE)
        }
        _ => Some(Assumptions::NONE),
    }
}
