//! Takes away casts between signed and unsigned that surround operations which ignore the sign.

use crate::ir::{Arena, Id, Ids, Op, Scalar};
use crate::rewrite::workspace::{Proposal, Site, Workspace};

const DEEPEST: u32 = 6;

pub fn drop(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let (arena, node) = (&work.arena, site.node);
    let (op, args) = (arena.op(node), arena.operands(node));
    let own = arena.scalar(args[0]);
    if !own.is_machine_int()
        || !work.uses.has_sign_casts()
        || (op == Op::Cast && !arena.is_sign_cast(node))
    {
        return None;
    }
    let other = if own.is_signed() {
        own.unsigned()
    } else {
        own.signed()
    };
    let added: i32 = args
        .iter()
        .map(|&arg| casts_added(work, arg, DEEPEST).0)
        .sum();
    if added >= i32::from(op == Op::Cast) {
        return None;
    }
    let retyped: Ids = args
        .iter()
        .map(|&arg| retype(work, arg, other, DEEPEST))
        .collect();
    let after = if op == Op::Cast {
        retyped[0]
    } else {
        work.arena.with_args(node, &retyped)
    };
    (work.gain(site, after) >= 0).then(|| Proposal::new(after))
}

/// Only the low bits of a count matter.
pub fn drop_from_count(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let [value, count] = work.arena.as_op(site.node, work.arena.op(site.node))?;
    let bare = work.arena.under_sign_casts(count);
    (bare != count).then(|| Proposal::new(work.arena.with_args(site.node, &[value, bare])))
}

/// The operands whose sign is that of the result, where the result's bits do not depend on it.
fn signless_operands(arena: &Arena, id: Id) -> Option<&[Id]> {
    let args = arena.args(id);
    match arena.op(id) {
        Op::Cast if !arena.scalar(args[0]).part().is_float() => Some(&[]),
        Op::Select => Some(&args[1..]),
        op if op.ignores_sign() => Some(args),
        _ => None,
    }
}

/// How many more casts `id` has with the other sign, and whether the best way is to change its operation.
fn casts_added(work: &Workspace, id: Id, depth: u32) -> (i32, bool) {
    let arena = &work.arena;
    match signless_operands(arena, id) {
        _ if arena.op(id) == Op::Const => (0, false),
        _ if arena.is_sign_cast(id) => (-1, false),
        Some(operands) if depth > 0 && work.uses.count(id) <= 1 => {
            let same_type = operands
                .iter()
                .filter(|&&arg| arena.scalar(arg) == arena.scalar(id));
            let inside: i32 = same_type
                .map(|&arg| casts_added(work, arg, depth - 1).0)
                .sum();
            if inside < 1 {
                (inside, true)
            } else {
                (1, false)
            }
        }
        _ => (1, false),
    }
}

fn retype(work: &mut Workspace, id: Id, scalar: Scalar, depth: u32) -> Id {
    if !casts_added(work, id, depth).1 {
        return work.arena.reinterpret(id, scalar);
    }
    let (op, ty) = (work.arena.op(id), work.arena.ty(id));
    let mut args = work.arena.operands(id);
    for arg in &mut args {
        if work.arena.scalar(*arg) == ty.scalar {
            *arg = retype(work, *arg, scalar, depth - 1);
        }
    }
    work.arena.node(op, ty.with(scalar), &args)
}
