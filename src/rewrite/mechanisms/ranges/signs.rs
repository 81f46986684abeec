//! The sign of a bitwise operation, from the signs of its operands.
//!
//! `x & -x` is no line, but its sign bit is set just where `x < 0 && -x < 0`, and that is a matter of ranges: `x` is the
//! least value of its type.

use super::best_form;
use crate::analysis::piecewise::subjects;
use crate::ir::{Id, Op, Type, Value};
use crate::rewrite::mechanisms::common::bitwise::is_bitwise;
use crate::rewrite::mechanisms::common::build;
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use crate::rule::View;

const DEEPEST: u32 = 3;

/// `x < 0`, `x >= 0` or `x >> 31`, where `x` is a bitwise function of sums in one integer.
pub fn of_bitwise(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let op = arena.op(site.node);
    let [operand, constant] = arena.as_op(site.node, op)?;
    let bitwise = arena.under_sign_casts(operand);
    let scalar = arena.scalar(operand);
    if !is_bitwise(arena, bitwise) || arena.op(arena.arg(bitwise, 1)) == Op::Const {
        return None;
    }
    let top_bit = i128::from(scalar.bits()) - 1;
    let [if_set, if_clear] = match (op, arena.int_value(constant)?) {
        (Op::Lt, 0) if scalar.is_signed() => [1, 0],
        (Op::Ge, 0) if scalar.is_signed() => [0, 1],
        (Op::Shr, count) if count == top_bit && scalar.is_signed() => [-1, 0],
        (Op::Shr, count) if count == top_bit => [1, 0],
        _ => return None,
    };
    if subjects(arena, bitwise).is_empty() {
        return None;
    }

    let ty = arena.ty(site.node);
    let is_set = top_bit_of(work, bitwise, DEEPEST);
    let expanded = if ty == Type::BOOL && op == Op::Ge {
        work.arena.apply(Op::Not, &[is_set])
    } else {
        let [if_set, if_clear] =
            [if_set, if_clear].map(|number| Value::from_int(ty.scalar, number));
        build::choose(work, is_set, if_set, if_clear)
    };
    let found = best_form(work, expanded, |work, after| work.gain(site, after))?;
    let proposal = Proposal::new(found.after).assuming(found.known.rests_on);
    Some(proposal.noting(work, |work| {
        format!(
            "The top bit is set where {}. {}",
            work.text(is_set),
            found.explain(work)
        )
    }))
}

/// The condition that the top bit of `id` is set.
fn top_bit_of(work: &mut Workspace, id: Id, depth: u32) -> Id {
    let id = work.arena.under_sign_casts(id);
    let op = work.arena.op(id);
    if depth == 0 || !matches!(op, Op::And | Op::Or | Op::Xor | Op::Not) {
        return build::compare(work, Op::Lt, id, work.arena.scalar(id).signed(), 0);
    }
    let mut operands = work.arena.operands(id);
    for operand in &mut operands {
        *operand = top_bit_of(work, *operand, depth - 1);
    }
    work.arena.apply(View::as_logic(op), &operands)
}
