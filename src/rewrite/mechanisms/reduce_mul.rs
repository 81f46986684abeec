//! Strength reduction of `x * c`, by the non-adjacent form of `c`.
//!
//! Each binary digit of `c` that is not zero costs a shift and an addition. Allowing the digit -1 makes a run of ones
//! take two digits, however long it is: 15 is 16 - 1, so `x * 15` is `(x << 4) - x`. The form in which no two
//! neighbouring digits are both non-zero has the fewest.
//!
//! Invariant: the digits add up to `c` modulo 2^width, so the rewrite is exact. The cost table says if it pays.

use super::common::build::shifted;
use super::{Mechanism, Stage};
use crate::algebra::chain::{self, Summand, Summands};
use crate::ir::{Id, Op};
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use std::cmp::Reverse;

pub static MECHANISM: Mechanism = Mechanism::new(
    "reduce-mul",
    "A product with a constant is a sum of shifts.",
    &[Stage::Late.on(&[Op::Mul], multiply)],
);

/// The number `2^position`, or its negation.
#[derive(Clone, Copy)]
struct SignedDigit {
    position: u32,
    is_negative: bool,
}

fn multiply(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let [a, b] = work.arena.as_op(site.node, Op::Mul)?;
    let (operand, constant) = match work.arena.value(b) {
        Some(constant) => (a, constant),
        None => (b, work.arena.value(a)?),
    };
    let scalar = constant.scalar;
    if !scalar.is_machine_int() {
        return None;
    }
    let factor = scalar.signed().wrap(constant.int());
    let mut digits = non_adjacent_form(factor, scalar.bits());
    digits.sort_by_key(|digit| (digit.is_negative, Reverse(digit.position)));

    let mut summands = Summands::new();
    for digit in &digits {
        summands.push(Summand {
            term: shifted(work, Op::Shl, operand, digit.position),
            is_subtracted: digit.is_negative,
        });
    }
    let after = chain::join_summands(&mut work.arena, summands)?;
    let saving = Saving::of(work, site.node, after, operand)?;
    Some(Proposal::new(after).noting(work, |_| {
        let written = constant.int();
        let subject = if written == factor {
            format!("{factor} is")
        } else {
            format!("{written} wraps to {factor}, which is")
        };
        let powers = digits_text(&digits);
        format!("{subject} {powers}, and multiplying by a power of two is a shift left. {saving}")
    }))
}

/// The digits of `number` that are not zero, from the lowest up.
fn non_adjacent_form(number: i128, width: u32) -> Vec<SignedDigit> {
    let mut digits = Vec::new();
    let mut rest = number;
    for position in 0..width {
        if rest & 1 == 1 {
            // At the foot of a run of ones, -1 carries through the run. A final 3 is as short as 2 + 1.
            let is_negative = rest & 3 == 3 && rest != 3;
            digits.push(SignedDigit {
                position,
                is_negative,
            });
            rest += if is_negative { 1 } else { -1 };
        }
        rest >>= 1;
    }
    digits
}

/// `2**4 + 2**2 - 1`.
fn digits_text(digits: &[SignedDigit]) -> String {
    let mut text = String::new();
    for digit in digits {
        text += match (text.is_empty(), digit.is_negative) {
            (true, false) => "",
            (true, true) => "-",
            (false, false) => " + ",
            (false, true) => " - ",
        };
        match digit.position {
            0 => text += "1",
            position => text += &format!("2**{position}"),
        }
    }
    text
}

/// What two ways to compute a value cost by the cost table, where the new one is cheaper.
pub struct Saving {
    old: u64,
    new: u64,
}

impl Saving {
    /// Both are computed from `operand`, which costs nothing.
    pub fn of(work: &Workspace, before: Id, after: Id, operand: Id) -> Option<Saving> {
        let cost = |root: Id| -> u64 {
            let nodes = work.arena.walk_until(&[root], |id| id == operand);
            let costs = nodes.iter().map(|&id| work.costs.of_node(&work.arena, id));
            costs.sum()
        };
        let old = cost(before);
        let new = cost(after);
        (new < old).then_some(Saving { old, new })
    }
}

impl std::fmt::Display for Saving {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Saving { old, new } = self;
        write!(formatter, "That costs {new} in place of {old}.")
    }
}
