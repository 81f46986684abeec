//! Reads nested quotients and remainders as one digit of the number inside, and writes a digit back.

use crate::algebra::digit::{Digit, Rounding};
use crate::ir::{Assumptions, Id, Op};
use crate::rewrite::mechanisms::common::build;
use crate::rewrite::workspace::{Proposal, Site, Workspace};

const DEEPEST: u32 = 4;

/// A digit of a digit as one, where that is shorter.
pub fn merge_nested(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let dividend = work.arena.arg(site.node, 0);
    Digit::of(&work.arena, dividend)?;

    let mut digits = Digits::new(work);
    let digit = digits.read(site.node)?;
    if digit.number == dividend {
        return None;
    }
    let after = digits.write(digit);
    let rests_on = digits.rests_on;
    let proposal = work.if_smaller(site, after)?.assuming(rests_on);
    Some(proposal.noting(work, |work| {
        let expansion = in_quotients(work, digit);
        match digit.high {
            Some(_) => format!("Each divisor divides the next, so both forms are {expansion}."),
            None => format!("Dividing twice is dividing by the product, {}.", digit.low),
        }
    }))
}

/// Reads and writes digits, and keeps what the signs that it looks up rest on.
pub struct Digits<'a> {
    pub work: &'a mut Workspace,
    pub rests_on: Assumptions,
}

impl Digits<'_> {
    pub fn new(work: &mut Workspace) -> Digits<'_> {
        Digits {
            work,
            rests_on: Assumptions::NONE,
        }
    }

    /// `id` as a digit of the innermost number that it is one of. It rounds down wherever that makes no difference.
    pub fn read(&mut self, id: Id) -> Option<Digit> {
        self.read_within(id, DEEPEST)
    }

    fn read_within(&mut self, id: Id, depth: u32) -> Option<Digit> {
        let mut outer = Digit::of(&self.work.arena, id)?;
        if outer.rounding == Rounding::TowardZero && self.is_never_negative(outer.number) {
            outer.rounding = Rounding::Down;
        }
        if depth == 0 {
            return Some(outer);
        }
        Some(self.merged_with_inner(outer, depth - 1).unwrap_or(outer))
    }

    fn merged_with_inner(&mut self, outer: Digit, depth: u32) -> Option<Digit> {
        let operand = self.work.arena.under_sign_casts(outer.number);
        let inner = self.read_within(operand, depth)?;
        let merged = outer.within(inner)?;
        if merged.top() > self.work.arena.scalar(merged.number).greatest() {
            return None;
        }
        // Neither a sign cast nor the way of rounding matters to what is not negative.
        let keeps_value = operand == outer.number
            || (self.is_never_negative(operand) && self.is_never_negative(outer.number));
        let rounds_alike = outer.rounding == inner.rounding || self.is_never_negative(operand);
        (keeps_value && rounds_alike).then_some(merged)
    }

    pub fn is_never_negative(&mut self, id: Id) -> bool {
        let facts = self.work.knowledge.facts(&self.work.arena, id);
        let is_known = facts.interval().low >= 0;
        if is_known {
            self.rests_on |= facts.rests_on;
        }
        is_known
    }

    /// The digit as a quotient, a remainder, or the remainder of a quotient. Its scale is left to the caller.
    pub fn write(&mut self, digit: Digit) -> Id {
        let mut written = digit.number;
        if digit.low > 1 {
            written = self.divide(written, digit.low, digit.rounding);
        }
        match digit.high {
            Some(high) => self.take_remainder(written, high / digit.low, digit.rounding),
            None => written,
        }
    }

    fn divide(&mut self, number: Id, divisor: i128, rounding: Rounding) -> Id {
        if rounding == Rounding::Down && divisor.count_ones() == 1 {
            return build::shifted(self.work, Op::Shr, number, divisor.ilog2());
        }
        let truncates = rounding == Rounding::TowardZero || self.is_never_negative(number);
        let op = if truncates { Op::Div } else { Op::FloorDiv };
        build::with_constant(self.work, op, number, divisor)
    }

    fn take_remainder(&mut self, number: Id, divisor: i128, rounding: Rounding) -> Id {
        if rounding == Rounding::Down && divisor.count_ones() == 1 {
            return build::with_constant(self.work, Op::And, number, divisor - 1);
        }
        let truncates = rounding == Rounding::TowardZero || self.is_never_negative(number);
        let op = if truncates { Op::Rem } else { Op::Mod };
        build::with_constant(self.work, op, number, divisor)
    }
}

/// The digit as text, in quotients alone: `n / 2 - n / 14 * 7`.
pub fn in_quotients(work: &Workspace, digit: Digit) -> String {
    let number = work.text(digit.number);
    let operand = match work.arena.args(digit.number) {
        [] => number.clone(),
        _ => format!("({number})"),
    };
    let is_signed = work.arena.scalar(digit.number).is_signed();
    let multiple = |divisor: i128, factor: i128| {
        let quotient = match digit.rounding {
            _ if divisor == 1 => operand.clone(),
            Rounding::Down if is_signed => format!("floordiv({number}, {divisor})"),
            _ => format!("{operand} / {divisor}"),
        };
        match factor {
            1 => quotient,
            _ => format!("{quotient} * {factor}"),
        }
    };

    let lower = multiple(digit.low, digit.scale);
    match digit.high {
        Some(high) => format!(
            "{lower} - {}",
            multiple(high, high / digit.low * digit.scale)
        ),
        None => lower,
    }
}
