//! The laws that move the negation of a float through products, quotients and choices.
//!
//! Rounding is the same on both sides of zero, so these are exact. They stop at sums: `-(a + b)` and `-a - b` differ in
//! the sign of a zero.

use super::NEGATION_GOES_INSIDE;
use crate::ir::{Arena, Id, Ids, Op};
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use Operand::{Kept, Negated};

const DEEPEST: u32 = 6;

#[derive(Clone, Copy)]
enum Operand {
    Kept(Id),
    Negated(Id),
}

pub fn absorb(work: &mut Workspace, site: Site) -> Option<Proposal> {
    const BOTH_SIDES: &str = "Negating both sides reverses their order and their difference.";
    const SUBTRACTING: &str =
        "Subtracting is adding the negative, so a sign can move out of a term.";
    const ABSOLUTE: &str = "The absolute value does not depend on the sign.";
    const BOTH_FACTORS: &str = "Negating both operands changes nothing.";

    let op = work.arena.op(site.node);
    let args = work.arena.operands(site.node);
    let scalar = work.arena.scalar(args[0]);
    if !scalar.is_float() || scalar.is_weak() {
        return None;
    }
    if op == Op::Neg {
        negations_dropped(&work.arena, args[0], DEEPEST)?;
        let after = negated(work, args[0], DEEPEST);
        let proposal = work.if_smaller(site, after)?;
        return Some(proposal.saying(work, NEGATION_GOES_INSIDE));
    }

    let mut offer = |op: Op, operands: &[Operand], note: &str| {
        let after = with_fewer_negations(work, op, operands)?;
        Some(work.if_smaller(site, after)?.saying(work, note))
    };
    match (op, &args[..]) {
        (Op::Abs, &[a]) => offer(op, &[Negated(a)], ABSOLUTE),
        (Op::Mul | Op::Div, &[a, b]) => offer(op, &[Negated(a), Negated(b)], BOTH_FACTORS),
        (Op::Add, &[a, b]) => offer(Op::Sub, &[Kept(a), Negated(b)], SUBTRACTING)
            .or_else(|| offer(Op::Sub, &[Kept(b), Negated(a)], SUBTRACTING)),
        (Op::Sub, &[a, b]) => offer(Op::Add, &[Kept(a), Negated(b)], SUBTRACTING)
            .or_else(|| offer(op, &[Negated(b), Negated(a)], BOTH_SIDES)),
        (_, &[a, b]) => offer(op, &[Negated(b), Negated(a)], BOTH_SIDES),
        _ => None,
    }
}

/// `op` on `operands`, if those that are negated take the sign in, and some negation cancels.
fn with_fewer_negations(work: &mut Workspace, op: Op, operands: &[Operand]) -> Option<Id> {
    let mut dropped = 0;
    for &operand in operands {
        if let Negated(id) = operand {
            dropped += negations_dropped(&work.arena, id, DEEPEST)?;
        }
    }
    if dropped == 0 {
        return None;
    }

    let mut args = Ids::new();
    for &operand in operands {
        args.push(match operand {
            Kept(id) => id,
            Negated(id) => negated(work, id, DEEPEST),
        });
    }
    Some(work.arena.apply(op, &args))
}

/// How many fewer negations `-id` needs than `id`. `None` if it needs one more.
fn negations_dropped(arena: &Arena, id: Id, depth: u32) -> Option<u32> {
    let inner = |id: Id| negations_dropped(arena, id, depth.checked_sub(1)?);
    match (arena.op(id), arena.args(id)) {
        (Op::Const, _) => Some(0),
        (Op::Neg, _) => Some(1),
        (Op::Mul | Op::Div, &[a, b]) => inner(a).max(inner(b)),
        (Op::Select, &[_, a, b]) => Some(inner(a)? + inner(b)?),
        _ => None,
    }
}

/// `-id`, for which [`negations_dropped`] has an answer.
fn negated(work: &mut Workspace, id: Id, depth: u32) -> Id {
    let op = work.arena.op(id);
    let mut args = work.arena.operands(id);
    let dropped = |operand: Id| negations_dropped(&work.arena, operand, depth - 1);
    let positions = match op {
        Op::Const => return work.build(Op::Neg, &[id]),
        Op::Neg => return args[0],
        Op::Select => 1..3,
        _ if dropped(args[0]) > dropped(args[1]) => 0..1,
        _ => 1..2,
    };
    for arg in &mut args[positions] {
        *arg = negated(work, *arg, depth - 1);
    }
    work.arena.apply(op, &args)
}
