//! Takes away casts between signed and unsigned around operations that ignore the sign.
//!
//! In two's complement, `+`, `*`, `&` and `==` give the same bits for either sign. So with `x, y: i32`,
//! `i32(u32(x) + u32(y))` is `x + y`. The mechanism counts the casts that an operand needs with the other sign, and
//! changes over if they are fewer.

use super::{Mechanism, Stage};
use crate::ir::{Arena, Families, Id, Op, Scalar};
use crate::rewrite::workspace::{Proposal, Site, Workspace};

pub static MECHANISM: Mechanism = Mechanism::new(
    "sign-casts",
    "This operation gives the same bits on signed and unsigned operands, so casts between the two can go.",
    &[
        Stage::AfterRules
            .on(&[Op::Cast, Op::Eq, Op::Ne], change_sign)
            .needing(Families::CONVERSION),
        Stage::AfterRules.on(&[Op::Shl, Op::Shr, Op::Rotl, Op::Rotr], bare_count),
    ],
);

const DEEPEST: u32 = 6;

fn change_sign(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let is_cast = arena.op(site.node) == Op::Cast;
    if !work.uses.has_sign_casts() || (is_cast && !arena.is_sign_cast(site.node)) {
        return None;
    }
    let mut args = arena.operands(site.node);
    let own = arena.scalar(args[0]);
    if !own.is_machine_int() {
        return None;
    }

    let mut casts_added = if is_cast { -1 } else { 0 };
    for &arg in &args {
        casts_added += cheapest_change(work, arg, DEEPEST).casts_added;
    }
    if casts_added >= 0 {
        return None;
    }

    for arg in &mut args {
        *arg = retyped(work, *arg, own.with_other_sign(), DEEPEST);
    }
    let after = if is_cast {
        args[0]
    } else {
        work.arena.with_args(site.node, &args)
    };
    (work.gain(site, after) >= 0).then(|| Proposal::new(after))
}

/// Only the low bits of a count matter, so its sign does not.
fn bare_count(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let &[value, count] = work.arena.args(site.node) else {
        return None;
    };
    let bare = work.arena.under_sign_casts(count);
    if bare == count {
        return None;
    }
    let after = work.arena.with_args(site.node, &[value, bare]);
    Some(Proposal::new(after))
}

/// A way to give a part the other sign.
struct Change {
    casts_added: i32,
    /// Whether the operation itself changes its type. Otherwise a cast around it comes or goes.
    is_inside: bool,
}

fn cheapest_change(work: &Workspace, id: Id, depth: u32) -> Change {
    let arena = &work.arena;
    let outside = |casts_added: i32| Change {
        casts_added,
        is_inside: false,
    };
    if arena.op(id) == Op::Const {
        return outside(0);
    }
    if arena.is_sign_cast(id) {
        return outside(-1);
    }

    if depth > 0
        && work.uses.count(id) <= 1
        && let Some(operands) = signless_operands(arena, id)
    {
        let mut casts_added = 0;
        for &operand in operands {
            if arena.scalar(operand) == arena.scalar(id) {
                casts_added += cheapest_change(work, operand, depth - 1).casts_added;
            }
        }
        if casts_added < 1 {
            return Change {
                casts_added,
                is_inside: true,
            };
        }
    }
    outside(1)
}

/// The operands whose sign is that of the result, if the result's bits do not depend on it.
fn signless_operands(arena: &Arena, id: Id) -> Option<&[Id]> {
    let args = arena.args(id);
    match arena.op(id) {
        Op::Cast if !arena.scalar(args[0]).part().is_float() => Some(&[]),
        Op::Select => Some(&args[1..]),
        op if op.ignores_sign() => Some(args),
        _ => None,
    }
}

fn retyped(work: &mut Workspace, id: Id, scalar: Scalar, depth: u32) -> Id {
    if !cheapest_change(work, id, depth).is_inside {
        return work.arena.reinterpret(id, scalar);
    }
    let ty = work.arena.ty(id);
    let mut args = work.arena.operands(id);
    for arg in &mut args {
        if work.arena.scalar(*arg) == ty.scalar {
            *arg = retyped(work, *arg, scalar, depth - 1);
        }
    }
    work.arena.node(work.arena.op(id), ty.with(scalar), &args)
}
