//! Moves the negation of a float through products, quotients and choices, to where it cancels or a constant takes it in.
//!
//! Rounding is the same on both sides of zero, so this is exact. It stops at sums, where a zero's sign would change.

use crate::ir::{Arena, Id, Ids, Op};
use crate::rewrite::workspace::{Proposal, Site, Workspace};

pub const OPERATIONS: &[Op] = {
    use Op::*;
    &[Neg, Add, Sub, Mul, Div, Abs, Eq, Ne, Lt, Le, Gt, Ge]
};

const DEEPEST: u32 = 6;

/// An operation if one is left, its operands with whether each is negated, and why that is the same.
type Form<'a> = (Option<Op>, &'a [(Id, bool)], &'a str);

pub fn absorb(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let (op, args) = (work.arena.op(site.node), work.arena.operands(site.node));
    let (a, b, scalar) = (args[0], args[args.len() - 1], work.arena.scalar(args[0]));
    if !scalar.is_float() || scalar.is_weak() {
        return None;
    }
    const BOTH_SIDES: &str = "Negating both sides reverses their order and their difference.";
    const SUBTRACTING: &str =
        "Subtracting is adding the negative, so a sign can move out of a term.";
    let forms: &[Form] = match op {
        Op::Neg => &[(
            None,
            &[(a, true)],
            "The negation can go inside, where constants and other signs take it in.",
        )],
        Op::Abs => &[(
            Some(op),
            &[(a, true)],
            "The absolute value does not depend on the sign.",
        )],
        Op::Mul | Op::Div => &[(
            Some(op),
            &[(a, true), (b, true)],
            "Negating both operands changes nothing.",
        )],
        Op::Add => &[
            (Some(Op::Sub), &[(a, false), (b, true)], SUBTRACTING),
            (Some(Op::Sub), &[(b, false), (a, true)], SUBTRACTING),
        ],
        Op::Sub => &[
            (Some(Op::Add), &[(a, false), (b, true)], SUBTRACTING),
            (Some(op), &[(b, true), (a, true)], BOTH_SIDES),
        ],
        _ => &[(Some(op), &[(b, true), (a, true)], BOTH_SIDES)],
    };
    forms.iter().find_map(|&(outer, operands, note)| {
        let changed = operands.iter().filter(|(_, is_negated)| *is_negated);
        let dropped: u32 = changed
            .map(|&(id, _)| negations_dropped(&work.arena, id, DEEPEST))
            .sum::<Option<_>>()?;
        (dropped > 0 || outer.is_none()).then_some(())?;
        let written = |&(id, is_negated): &(Id, bool)| {
            if is_negated {
                negated(work, id, DEEPEST)
            } else {
                id
            }
        };
        let operands: Ids = operands.iter().map(written).collect();
        let after = outer.map_or(operands[0], |outer| work.arena.apply(outer, &operands));
        (work.gain(site, after) > 0).then(|| Proposal::new(after).noting(work, |_| note.to_owned()))
    })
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

/// `-id`, for which `negations_dropped` has an answer.
fn negated(work: &mut Workspace, id: Id, depth: u32) -> Id {
    let (op, mut args) = (work.arena.op(id), work.arena.operands(id));
    let dropped = |at: usize| negations_dropped(&work.arena, args[at], depth - 1);
    let changed = match op {
        Op::Const => return work.build(Op::Neg, &[id]),
        Op::Neg => return args[0],
        Op::Select => 1..3,
        _ if dropped(0) > dropped(1) => 0..1,
        _ => 1..2,
    };
    changed.for_each(|at| args[at] = negated(work, args[at], depth - 1));
    work.arena.apply(op, &args)
}
