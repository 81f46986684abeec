//! Moves a `~` or a negation into an expression that can take it in for free.

use super::build;
use crate::ir::{Id, Op, Scalar};
use crate::rewrite::workspace::{Proposal, Site, Workspace};

const DEEPEST: u32 = 4;

pub fn absorb(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let (op, args) = (work.arena.op(site.node), work.arena.operands(site.node));
    let scalar = work.arena.scalar(args[0]);
    let has = |op: Op| {
        let operands = args.iter().map(|&arg| work.arena.under_sign_casts(arg));
        operands
            .flat_map(|arg| work.arena.args(arg).iter().copied().chain([arg]))
            .any(|id| work.arena.op(id) == op)
    };
    let (after, note) = match op {
        _ if !scalar.is_machine_int() && scalar != Scalar::Bool => return None,
        Op::Not => (
            flipped(work, args[0], DEEPEST)?,
            "The ~ can go inside, where constants and other flips take it in.",
        ),
        Op::Neg => (
            negated(work, args[0], DEEPEST)?,
            "The negation can go inside, where constants and other signs take it in.",
        ),
        Op::Select
            if work.arena.op(args[0]) != Op::Not
                && !args[1..]
                    .iter()
                    .any(|&arg| work.arena.scalar(arg).is_weak()) =>
        {
            let has_not = work
                .arena
                .args(args[0])
                .iter()
                .any(|&arg| work.arena.op(arg) == Op::Not);
            let condition = has_not.then(|| flipped(work, args[0], DEEPEST))??;
            (
                work.arena.apply(op, &[condition, args[2], args[1]]),
                "The opposite condition is simpler, so the arms swap.",
            )
        }
        Op::Select => return None,
        _ if has(Op::Not) => {
            let operands = [
                flipped(work, args[1], DEEPEST)?,
                flipped(work, args[0], DEEPEST)?,
            ];
            (
                work.arena.apply(op, &operands),
                "Flipping all bits of both operands reverses their order and their difference.",
            )
        }
        _ => return None,
    };
    (work.gain(site, after) > 0).then(|| Proposal::new(after).noting(work, |_| note.to_owned()))
}

/// `~id`, in no more operations than `id` has.
fn flipped(work: &mut Workspace, id: Id, depth: u32) -> Option<Id> {
    let (op, args, scalar) = (
        work.arena.op(id),
        work.arena.operands(id),
        work.arena.scalar(id),
    );
    let inner = |work: &mut Workspace, at: usize| flipped(work, args[at], depth.checked_sub(1)?);
    let (op, operands): (Op, &[Id]) = match op {
        Op::Const => return Some(work.build(Op::Not, &[id])),
        Op::Not => return Some(args[0]),
        _ if op.is_comparison() => return build::opposite(work, id),
        Op::Cast
            if work.arena.scalar(args[0]).is_machine_int()
                && scalar.is_int()
                && (work.arena.scalar(args[0]).is_signed()
                    || work.arena.scalar(args[0]).bits() >= scalar.bits()) =>
        {
            return inner(work, 0).map(|operand| work.arena.cast(operand, scalar));
        }
        Op::Xor => (
            op,
            &inner(work, 1)
                .map(|b| [args[0], b])
                .or_else(|| Some([inner(work, 0)?, args[1]]))?,
        ),
        Op::Add => (
            Op::Sub,
            &inner(work, 1)
                .map(|b| [b, args[0]])
                .or_else(|| Some([inner(work, 0)?, args[1]]))?,
        ),
        Op::Sub if work.arena.op(args[1]) == Op::Const => {
            (Op::Sub, &[build::offset(work, args[1], -1), args[0]])
        }
        Op::Sub => (Op::Add, &[inner(work, 0)?, args[1]]),
        Op::Shr if scalar.is_signed() => (op, &[inner(work, 0)?, args[1]]),
        Op::Select => (op, &[args[0], inner(work, 1)?, inner(work, 2)?]),
        _ => {
            const DUALS: [(Op, Op); 3] = [
                (Op::And, Op::Or),
                (Op::LogicAnd, Op::LogicOr),
                (Op::Min, Op::Max),
            ];
            (
                DUALS.into_iter().find_map(|(a, b)| {
                    if op == a {
                        Some(b)
                    } else {
                        (op == b).then_some(a)
                    }
                })?,
                &[inner(work, 0)?, inner(work, 1)?],
            )
        }
    };
    let operands: crate::ir::Ids = operands
        .iter()
        .map(|&operand| {
            crate::eval::fold(&mut work.arena, operand).map_or(operand, |(literal, _)| literal)
        })
        .collect();
    Some(work.arena.apply(op, &operands))
}

/// `-id`, in no more operations than `id` has.
fn negated(work: &mut Workspace, id: Id, depth: u32) -> Option<Id> {
    let (op, args, scalar) = (
        work.arena.op(id),
        work.arena.operands(id),
        work.arena.scalar(id),
    );
    let inner = |work: &mut Workspace, at: usize| negated(work, args[at], depth.checked_sub(1)?);
    let (op, operands): (Op, &[Id]) = match op {
        Op::Const => return Some(work.build(Op::Neg, &[id])),
        Op::Neg => return Some(args[0]),
        Op::Cast
            if work.arena.scalar(args[0]).is_machine_int()
                && work.arena.scalar(args[0]).bits() >= scalar.bits() =>
        {
            return inner(work, 0).map(|operand| work.arena.cast(operand, scalar));
        }
        Op::Shr if work.arena.int_value(args[1]) == Some(i128::from(scalar.bits()) - 1) => {
            let other = work.arena.reinterpret(
                args[0],
                if scalar.is_signed() {
                    scalar.unsigned()
                } else {
                    scalar.signed()
                },
            );
            let shifted = build::with_constant(work, op, other, i128::from(scalar.bits()) - 1);
            return Some(work.arena.reinterpret(shifted, scalar));
        }
        Op::Sub => (op, &[args[1], args[0]]),
        Op::Add => (
            Op::Sub,
            &inner(work, 1)
                .map(|b| [b, args[0]])
                .or_else(|| Some([inner(work, 0)?, args[1]]))?,
        ),
        Op::Mul => (
            op,
            &inner(work, 1)
                .map(|b| [args[0], b])
                .or_else(|| Some([inner(work, 0)?, args[1]]))?,
        ),
        Op::Shl => (op, &[inner(work, 0)?, args[1]]),
        Op::Select => (op, &[args[0], inner(work, 1)?, inner(work, 2)?]),
        _ => return None,
    };
    Some(work.arena.apply(op, operands))
}
