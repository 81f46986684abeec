//! Tests of the same bits of two integers, as one test of a bitwise operation on both.
//!
//! `(a & 8) != 0 && (b & 8) != 0` is `(a & b & 8) != 0`, and `(a < 0) != (b < 0)` is `(a ^ b) < 0`.

use crate::analysis::wiring::BitTest;
use crate::ir::{Id, Op};
use crate::rewrite::workspace::Workspace;

/// The one test that holds where both do.
pub fn both(work: &mut Workspace, first: BitTest, second: BitTest) -> Option<BitTest> {
    let first = first.as_equation();
    let second = second.as_equation();
    if !first.holds_if_equal || !second.holds_if_equal || first.value != second.value {
        return None;
    }
    let op = match first.value {
        0 => Op::Or,
        value if value == first.mask => Op::And,
        _ => return None,
    };
    let subject = joined(work, op, first, second)?;
    Some(BitTest { subject, ..first })
}

/// The one test that holds where just one of two tests of a single bit does.
pub fn just_one(work: &mut Workspace, first: BitTest, second: BitTest) -> Option<BitTest> {
    if !first.mask.is_power_of_two() {
        return None;
    }
    let subject = joined(work, Op::Xor, first, second)?;
    Some(BitTest {
        subject,
        value: first.as_equation().value ^ second.as_equation().value,
        holds_if_equal: false,
        ..first
    })
}

fn joined(work: &mut Workspace, op: Op, first: BitTest, second: BitTest) -> Option<Id> {
    let arena = &mut work.arena;
    let scalar = arena.scalar(first.subject);
    let are_alike =
        first.mask == second.mask && scalar.signed() == arena.scalar(second.subject).signed();
    if !are_alike || first.other.is_some() || second.other.is_some() {
        return None;
    }
    let second = arena.reinterpret(second.subject, scalar);
    Some(arena.apply(op, &[first.subject, second]))
}

/// What a bit of `joined` says of the same bit of its two operands.
pub fn law(work: &Workspace, joined: Id) -> String {
    let condition = match work.arena.op(joined) {
        Op::And => "is 1 just if it is 1 in both operands",
        Op::Or => "is 0 just if it is 0 in both operands",
        _ => "is 1 just if the operands differ there",
    };
    format!("A bit of {} {condition}.", work.text(joined))
}
