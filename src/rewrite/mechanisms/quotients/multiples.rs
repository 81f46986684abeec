//! Merges two tests of divisibility, by the least common multiple of their divisors.
//!
//! The numbers that both 4 and 6 divide are those that 12 divides, so `n % 4 == 0 && n % 6 == 0` is `n % 12 == 0`. And
//! every multiple of 12 is one of 4, which settles `n % 12 == 0 && n % 4 != 0`. De Morgan's law gives the same for `||`.
//!
//! Invariant: a remainder is 0 just for a multiple, whichever way the division rounds.

use crate::algebra::digit::Digit;
use crate::ir::{Arena, Id, Op};
use crate::rewrite::mechanisms::common::build;
use crate::rewrite::mechanisms::common::chains::MOST_PAIRED;
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use crate::rule::View;
use num_integer::lcm;

/// A condition that asks whether a remainder is 0.
#[derive(Clone, Copy)]
struct Test {
    node: Id,
    remainder: Digit,
    /// Whether a multiple lets the chain go on to its next condition.
    wants_multiple: bool,
}

/// What two tests come to.
struct Merged {
    node: Id,
    divisors: [i128; 2],
}

impl Test {
    fn of(arena: &Arena, node: Id, is_conjunction: bool) -> Option<Test> {
        let op = arena.op(node);
        if !matches!(op, Op::Eq | Op::Ne) || arena.int_value(arena.arg(node, 1)) != Some(0) {
            return None;
        }
        let remainder = Digit::of(arena, arena.arg(node, 0)).filter(|digit| digit.low == 1)?;
        Some(Test {
            node,
            remainder,
            wants_multiple: (op == Op::Eq) == is_conjunction,
        })
    }

    fn divisor(self) -> i128 {
        self.remainder.top()
    }
}

pub fn merge_tests(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let op = work.arena.op(site.node);
    let [earlier, last] = work.arena.as_op(site.node, op)?;
    let is_conjunction = View::of(op).op == Op::And;
    let test = Test::of(&work.arena, last, is_conjunction)?;
    let merged = merge_into(work, earlier, op, test, MOST_PAIRED)?;
    Some(work.if_smaller(site, merged.node)?.noting(work, |_| {
        let [lesser, greater] = merged.divisors;
        if greater % lesser == 0 {
            return format!("Every multiple of {greater} is a multiple of {lesser}.");
        }
        let common = lcm(lesser, greater);
        format!("A multiple of both {lesser} and {greater} is one of {common}, their least common multiple.")
    }))
}

/// The chain `id` of the operation `op`, with `test` merged into one of its last few conditions.
fn merge_into(work: &mut Workspace, id: Id, op: Op, test: Test, links: usize) -> Option<Merged> {
    let is_conjunction = View::of(op).op == Op::And;
    if let Some(own) = Test::of(&work.arena, id, is_conjunction) {
        return merge_pair(work, [own, test], is_conjunction);
    }
    let mut operands: [Id; 2] = work.arena.as_op(id, op)?;
    for position in [1, 0] {
        if let Some(merged) = merge_into(work, operands[position], op, test, links.checked_sub(1)?)
        {
            operands[position] = merged.node;
            let node = work.arena.apply(op, &operands);
            return Some(Merged { node, ..merged });
        }
    }
    None
}

fn merge_pair(work: &mut Workspace, mut tests: [Test; 2], is_conjunction: bool) -> Option<Merged> {
    tests.sort_by_key(|test| test.divisor());
    let [lesser, greater] = tests;
    let number = lesser.remainder.number;
    if number != greater.remainder.number || lesser.divisor() == greater.divisor() {
        return None;
    }
    let common = lcm(lesser.divisor(), greater.divisor());
    let is_nested = common == greater.divisor();

    let node = match (lesser.wants_multiple, greater.wants_multiple) {
        (true, true) if is_nested => greater.node,
        (false, false) if is_nested => lesser.node,
        (false, true) if is_nested => {
            let ty = work.arena.ty(lesser.node);
            work.arena.int(ty, (!is_conjunction).into())
        }
        (true, true) if common <= work.arena.scalar(number).greatest() => {
            let remainder = build::with_constant(work, Op::Rem, number, common);
            build::with_constant(work, work.arena.op(lesser.node), remainder, 0)
        }
        _ => return None,
    };
    let divisors = tests.map(Test::divisor);
    Some(Merged { node, divisors })
}
