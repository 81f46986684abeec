//! Puts together the digits of one number that stand in a sum.
//!
//! Each digit is a difference of two quotients, so the sum is read into quotients alone, where like terms cancel:
//! `n / 14 % 9 * 7 + n / 2 % 7` is `(n / 14 * 7 - n / 126 * 63) + (n / 2 - n / 14 * 7)`. Of the quotients that are left,
//! each two that make a digit are written as one: `n / 2 - n / 126 * 63` is `n / 2 % 63`.

use super::digits::{Digits, in_quotients};
use crate::algebra::digit::{Digit, Rounding};
use crate::algebra::linear::Linear;
use crate::ir::{Arena, Assumptions, Id, Op};
use crate::rewrite::mechanisms::common::coefficient::{Coefficient, wrapped};
use crate::rewrite::mechanisms::common::sum::{Sum, has_term};
use crate::rewrite::mechanisms::common::{Best, Shared};
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use smallvec::SmallVec;

const MOST_DIGITS: usize = 8;

/// A multiple of a digit.
#[derive(Clone, Copy)]
struct Multiple {
    digit: Digit,
    factor: i64,
}

/// A term of the sum that is a digit.
#[derive(Clone, Copy)]
struct DigitTerm {
    node: Id,
    multiple: Multiple,
}

type DigitTerms = SmallVec<[DigitTerm; 4]>;

pub fn recombine(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let is_sum = |id: Id| matches!(arena.op(id), Op::Add | Op::Sub);
    if site.user.is_some_and(is_sum) || !has_term(arena, site.node, is_digit) {
        return None;
    }
    for shared in Shared::BOTH {
        let sum = Sum::<i64>::of(work, site.node, shared);
        if may_cancel(&work.arena, &sum)
            && let Some(proposal) = best_form(work, site, sum.clone(), shared)
        {
            return Some(proposal);
        }
        if !sum.has_shared_sum {
            break;
        }
    }
    None
}

fn is_digit(arena: &Arena, id: Id) -> bool {
    Digit::of(arena, id).is_some()
}

/// Whether the sum has two digits, or one beside a term of its number.
fn may_cancel(arena: &Arena, sum: &Sum<i64>) -> bool {
    let mut digits = sum.terms.iter().filter_map(|&(term, factor)| {
        let digit = Digit::of(arena, arena.under_sign_casts(term))?;
        Some(Multiple { digit, factor })
    });
    let Some(Multiple { digit, factor }) = digits.next() else {
        return false;
    };
    if digits.next().is_some() {
        return true;
    }
    if i128::from(factor) * digit.scale % digit.low != 0 {
        return false;
    }
    let is_in_sum = |id: Id| sum.terms.iter().any(|&(term, _)| term == id);
    let number = Linear::wrapping(arena, digit.number);
    is_in_sum(digit.number) || number.terms.iter().any(|&(term, _)| is_in_sum(term))
}

fn best_form(work: &mut Workspace, site: Site, sum: Sum<i64>, shared: Shared) -> Option<Proposal> {
    let mut digits = Digits::new(work);
    let mut form = InQuotients {
        others: sum,
        quotients: SmallVec::new(),
        shared,
        has_met: false,
    };
    let terms = take_digit_terms(&mut digits, &mut form.others)?;
    for term in &terms {
        form.add_digit(&mut digits, term.multiple);
    }
    form.quotients.retain(|quotient| quotient.factor != 0);
    let paired = form.take_pairs();

    // A quotient that is left may also be written through its remainder, where its number then cancels.
    let mut variants = vec![(form.clone(), paired.clone())];
    for position in 0..form.quotients.len() {
        let mut variant = form.clone();
        if let Some(remainder) = variant.take_as_remainder(digits.work, position) {
            let mut written = paired.clone();
            written.push(remainder);
            variants.push((variant, written));
        }
    }

    let mut best = Best::at(site);
    let mut best_digits = Vec::new();
    for (variant, written) in variants {
        if !variant.has_met {
            continue;
        }
        let after = variant.write(&mut digits, &written)?;
        if best.offer(digits.work, after, digits.rests_on) {
            best_digits = written;
        }
    }
    let proposal = best.proposal()?;
    Some(proposal.noting(work, |work| working(work, &terms, &best_digits)))
}

/// Takes the digits out of `sum`.
fn take_digit_terms(digits: &mut Digits, sum: &mut Sum<i64>) -> Option<DigitTerms> {
    let mut terms = DigitTerms::new();
    for (term, factor) in &mut sum.terms {
        let node = digits.work.arena.under_sign_casts(*term);
        if let Some(digit) = digits.read(node) {
            let multiple = Multiple {
                digit,
                factor: std::mem::take(factor),
            };
            terms.push(DigitTerm { node, multiple });
        }
    }
    if terms.len() > MOST_DIGITS {
        return None;
    }

    // A mask gives the same bits with either sign, so it takes the sign with which its number is divided.
    let arena = &digits.work.arena;
    let (masks, divisions): (Vec<_>, Vec<_>) = terms.iter_mut().partition(|term| {
        arena
            .as_op(term.node, Op::And)
            .is_some_and(|[operand, _]| operand == term.multiple.digit.number)
    });
    for mask in masks {
        let number = &mut mask.multiple.digit.number;
        for division in &divisions {
            let divided = division.multiple.digit.number;
            if arena.under_sign_casts(divided) == arena.under_sign_casts(*number) {
                *number = divided;
            }
        }
    }
    Some(terms)
}

/// A sum whose only digits are quotients.
#[derive(Clone)]
struct InQuotients {
    others: Sum<i64>,
    quotients: SmallVec<[Multiple; 4]>,
    shared: Shared,
    /// Whether like terms have met, without which there is nothing to gain.
    has_met: bool,
}

impl InQuotients {
    fn add_digit(&mut self, digits: &mut Digits, Multiple { digit, factor }: Multiple) {
        let scalar = self.others.ty.scalar;
        let factor = factor.times(wrapped(digit.scale, scalar), scalar);
        let by = |divisor: i128| Digit::quotient(digit.number, divisor, digit.rounding);
        self.add_quotient(digits, by(digit.low), factor);
        if let Some(high) = digit.high {
            let size = wrapped(-high / digit.low, scalar);
            self.add_quotient(digits, by(high), factor.times(size, scalar));
        }
    }

    fn add_quotient(&mut self, digits: &mut Digits, digit: Digit, factor: i64) {
        let scalar = self.others.ty.scalar;
        if digit.low == 1 {
            return self.add_number(digits.work, digit.number, factor);
        }
        for quotient in &mut self.quotients {
            self.has_met |= quotient.digit.number == digit.number;
            let Some((gap, rests_on)) = whole_gap(digits.work, quotient.digit, digit) else {
                continue;
            };
            digits.rests_on |= rests_on;
            self.has_met = true;
            quotient.factor = quotient.factor.plus(factor, scalar);
            for &(term, own) in &gap.terms {
                let term = digits.work.arena.reinterpret(term, scalar);
                self.others
                    .add(term, factor.times(wrapped(own, scalar), scalar));
            }
            let constant = factor.times(wrapped(gap.constant, scalar), scalar);
            self.others.constant = self.others.constant.plus(constant, scalar);
            return;
        }
        self.quotients.push(Multiple { digit, factor });
    }

    fn add_number(&mut self, work: &mut Workspace, number: Id, factor: i64) {
        let number = work.arena.reinterpret(number, self.others.ty.scalar);
        let is_known = |term: Id| self.others.terms.iter().any(|&(known, _)| known == term);
        if is_known(number) {
            self.has_met = true;
            return self.others.add(number, factor);
        }
        let own = Sum::<i64>::of(work, number, self.shared);
        self.has_met |= own.terms.iter().any(|&(term, _)| is_known(term));
        self.others.read(work, number, factor, self.shared);
    }

    /// Takes out each two quotients that make a digit, and returns those digits.
    fn take_pairs(&mut self) -> Vec<Multiple> {
        let scalar = self.others.ty.scalar;
        self.quotients.sort_by_key(|quotient| quotient.digit.low);
        let mut paired = Vec::new();
        let mut position = 0;
        while let Some(&lower) = self.quotients.get(position) {
            let completes = |upper: &Multiple| {
                let size = upper.digit.low / lower.digit.low;
                let expected = Digit::quotient(
                    lower.digit.number,
                    size * lower.digit.low,
                    lower.digit.rounding,
                );
                upper.digit == expected
                    && size > 1
                    && upper.factor == lower.factor.times(wrapped(-size, scalar), scalar)
            };
            let Some(partner) = self.quotients.iter().position(completes) else {
                position += 1;
                continue;
            };
            let upper = self.quotients.remove(partner);
            let mut multiple = self.quotients.remove(position);
            multiple.digit.high = Some(upper.digit.low);
            paired.push(multiple);
        }
        paired
    }

    /// Writes a multiple of `n / c * c` as one of `n - n % c`, and returns the remainder's part of that.
    fn take_as_remainder(&mut self, work: &mut Workspace, position: usize) -> Option<Multiple> {
        let Multiple { digit, factor } = self.quotients.remove(position);
        if i128::from(factor) % digit.low != 0 {
            return None;
        }
        let scalar = self.others.ty.scalar;
        let times = wrapped(i128::from(factor) / digit.low, scalar);
        self.add_number(work, digit.number, times);
        Some(Multiple {
            digit: Digit::remainder(digit.number, digit.low, digit.rounding),
            factor: times.negated(scalar),
        })
    }

    /// The sum with the digits that were taken out of it.
    fn write(mut self, digits: &mut Digits, taken: &[Multiple]) -> Option<Id> {
        for multiple in self.quotients.iter().chain(taken) {
            let written = digits.write(multiple.digit);
            let term = digits
                .work
                .arena
                .reinterpret(written, self.others.ty.scalar);
            self.others.add(term, multiple.factor);
        }
        self.others.write(digits.work)
    }
}

/// `second - first`, for two quotients whose dividends differ by a multiple of their divisor.
fn whole_gap(work: &mut Workspace, first: Digit, second: Digit) -> Option<(Linear, Assumptions)> {
    if first == second {
        return Some((Linear::default(), Assumptions::NONE));
    }
    let round_down = first.rounding == Rounding::Down && second.rounding == Rounding::Down;
    if first.low != second.low || !round_down {
        return None;
    }
    let arena = &work.arena;
    let (mut gap, rests_on) = work
        .knowledge
        .difference(arena, second.number, first.number)?;
    for (term, factor) in &mut gap.terms {
        if *factor % first.low != 0
            || arena.scalar(*term).signed() != arena.scalar(first.number).signed()
        {
            return None;
        }
        *factor /= first.low;
    }
    if gap.constant % first.low != 0 {
        return None;
    }
    gap.constant /= first.low;
    Some((gap, rests_on))
}

/// Each remainder of both forms as quotients, so that the reader can cancel them.
fn working(work: &Workspace, terms: &[DigitTerm], written: &[Multiple]) -> String {
    let mut clauses = Vec::new();
    for term in terms {
        let text = work.text(term.node);
        let expansion = in_quotients(work, term.multiple.digit);
        if text != expansion {
            clauses.push(format!("{text} is {expansion}"));
        }
    }
    for multiple in written {
        let expansion = in_quotients(work, multiple.digit);
        clauses.push(format!("{expansion} is a remainder"));
    }
    if clauses.is_empty() {
        return "Dividends that differ by a multiple of the divisor have quotients that differ by that many."
            .to_owned();
    }
    format!("Here {}. Like terms cancel.", clauses.join("; "))
}
