//! Merges conditions on the bits of one integer into one test under a mask.
//!
//! Each condition is read as `subject & mask == value`, or its opposite. Two that must both hold are one such test,
//! with the masks and the values joined: `(x & 7) == 7 && (x & 48) == 48` is `(x & 55) == 55`. A lone comparison may
//! be shorter in that form too, as `(x >> 4) == 0` is `x < 16` on an unsigned type.

mod sign_copies;
mod two_subjects;

use super::common::chains::{Chain, MOST_PAIRED};
use super::common::{Shared, bits, build};
use super::{Mechanism, Stage};
use crate::analysis::wiring::{BitTest, Wiring};
use crate::ir::Op::{self, *};
use crate::ir::{Families, Id, Scalar};
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use crate::rule::View;
use smallvec::SmallVec;

pub static MECHANISM: Mechanism = Mechanism::new(
    "bit-tests",
    "Conditions on the bits of one integer make one test under a mask.",
    &[
        Stage::AfterRules.on(&[Eq, Ne, Lt, Le, Gt, Ge], rewrite_test),
        Stage::AfterRules.on(&[And, Or, LogicAnd, LogicOr], merge_tests),
        Stage::AfterRules
            .on(&[Xor, Eq, Ne], compare_tests)
            .needing(Families::LOGIC),
        Stage::AfterRules
            .on(&[Eq, Ne], sign_copies::as_range_check)
            .needing(Families::SHIFT.or(Families::CONVERSION)),
    ],
);

fn rewrite_test(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let sides = arena.args(site.node);
    let moves_bits = |&side: &Id| Wiring::may_open(arena, arena.under_sign_casts(side));
    if !sides.iter().any(moves_bits) {
        return None;
    }
    let test = BitTest::of(arena, site.node)?;
    let had_constant = sides.iter().any(|&side| arena.op(side) == Const);

    let after = write(work, test);
    // At equal cost, a comparison with a constant is the plainer one.
    let proposal = if had_constant || test.other.is_some() {
        work.if_smaller(site, after)?
    } else {
        work.if_no_larger(site, after)?
    };
    Some(proposal.noting(work, |work| describe(work, test)))
}

fn merge_tests(work: &mut Workspace, site: Site) -> Option<Proposal> {
    if work.arena.scalar(site.node) != Scalar::Bool {
        return None;
    }
    let chain = Chain::at(work, site, Shared::KeptWhole)?;
    if chain.len() > MOST_PAIRED {
        return None;
    }
    let mut tests = SmallVec::<[Option<BitTest>; MOST_PAIRED]>::new();
    for &operand in &chain.operands {
        tests.push(BitTest::of(&work.arena, operand));
    }

    for pair in chain.pairs() {
        let Some(test) = merged(work, chain.op, tests[pair.first], tests[pair.second]) else {
            continue;
        };
        let written = write(work, test);
        let after = chain.with_merged(work, pair, written);
        if let Some(proposal) = work.if_smaller(site, after) {
            let parts = [tests[pair.first]?, tests[pair.second]?];
            return Some(proposal.noting(work, |work| describe_merged(work, parts, test)));
        }
    }
    None
}

fn merged(
    work: &mut Workspace,
    op: Op,
    first: Option<BitTest>,
    second: Option<BitTest>,
) -> Option<BitTest> {
    let mut both = |first: BitTest, second: BitTest| {
        first
            .and(second)
            .or_else(|| two_subjects::both(work, first, second))
    };
    if View::of(op).op == And {
        return both(first?, second?);
    }
    // By De Morgan's law.
    let neither = both(first?.negated(), second?.negated())?;
    Some(neither.negated())
}

/// Whether two tests differ, or agree, as one test.
fn compare_tests(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let op = arena.op(site.node);
    let [first, second] = arena.as_op(site.node, op)?;
    if !arena.op(first).is_comparison() || !arena.op(second).is_comparison() {
        return None;
    }
    let first = BitTest::of(arena, first)?;
    let second = BitTest::of(arena, second)?;
    let differ = first
        .xor(second)
        .or_else(|| two_subjects::just_one(work, first, second))?;
    let test = if op == Eq { differ.negated() } else { differ };
    let after = write(work, test);
    Some(
        work.if_smaller(site, after)?
            .noting(work, |work| describe_merged(work, [first, second], test)),
    )
}

/// The shortest comparison for `test`.
pub fn write(work: &mut Workspace, test: BitTest) -> Id {
    let subject = match test.other {
        Some(other) => work.arena.apply(Xor, &[test.subject, other]),
        None => test.subject,
    };
    let ty = work.arena.ty(subject);
    let scalar = ty.scalar;
    let mask = i128::from(test.mask);
    let value = i128::from(test.value);
    let ignored = !mask & scalar.mask() as i128;
    let oriented = |op: Op| match op.negated() {
        Some(opposite) if !test.holds_if_equal => opposite,
        _ => op,
    };

    if mask == 0 {
        let truth = test.holds_if_equal.into();
        return work.arena.int(ty.with(Scalar::Bool), truth);
    }
    if ignored == 0 {
        return match test.other {
            Some(other) if value == 0 => work.arena.apply(oriented(Eq), &[test.subject, other]),
            _ => build::compare(work, oriented(Eq), subject, scalar, value),
        };
    }

    // A test of the top bits is one of order, which needs no mask.
    let tests_top_bits = ignored & (ignored + 1) == 0;
    if tests_top_bits && mask.count_ones() == 1 {
        let op = if value == 0 { Ge } else { Lt };
        build::compare(work, oriented(op), subject, scalar.signed(), 0)
    } else if tests_top_bits && value == 0 {
        build::compare(work, oriented(Lt), subject, scalar.unsigned(), ignored + 1)
    } else if tests_top_bits && value == mask {
        build::compare(work, oriented(Ge), subject, scalar.unsigned(), mask)
    } else {
        let masked = build::with_constant(work, And, subject, mask);
        build::compare(work, oriented(Eq), masked, scalar, value)
    }
}

/// What `test` asks, and for a test of two integers, why it asks for both.
fn describe_merged(work: &Workspace, parts: [BitTest; 2], test: BitTest) -> String {
    let question = describe(work, test);
    if parts.iter().any(|part| part.subject == test.subject) {
        return question;
    }
    format!("{} {question}", two_subjects::law(work, test.subject))
}

fn describe(work: &Workspace, test: BitTest) -> String {
    let BitTest { mask, value, .. } = test;
    let mut subject = work.text(test.subject);
    if mask == 0 {
        return format!(
            "Followed bit by bit, the answer is the same whatever the bits of {subject} are."
        );
    }
    let truth = test.holds_if_equal;
    let mut wanted = format!("{value:#x}");
    let mut is_against_constant = true;
    match test.other {
        Some(other) if value == 0 => {
            wanted = work.text(other);
            is_against_constant = false;
        }
        Some(other) => subject = format!("the xor of {subject} and {}", work.text(other)),
        None => {}
    }

    let ignored = !mask & work.arena.scalar(test.subject).mask() as u64;
    let place = if ignored == 0 {
        "every bit".to_owned()
    } else if ignored.count_ones() < mask.count_ones() {
        format!("all but {}", bits::mask_text(ignored))
    } else {
        bits::mask_text(mask)
    };
    if is_against_constant && (value == 0 || value == mask) {
        let digit = u8::from(value != 0);
        return format!("This is {truth} just when {subject} has {digit} in {place}.");
    }
    format!("This is {truth} just when {subject} agrees with {wanted} in {place}.")
}
