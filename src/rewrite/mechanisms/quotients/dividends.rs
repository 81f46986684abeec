//! Takes the multiples of the divisor, or of one of its factors, out of a dividend.
//!
//! The dividend is written as `step · steps + rest`. If the step is the divisor, the steps add to the quotient and are
//! lost to the remainder: `floordiv(6 * o + i, 6)` is `o + floordiv(i, 6)`. If the rest is less than one step, it cannot
//! carry into the quotient: for `i` in `0..=3`, `floordiv(4 * o + i, 12)` is `floordiv(o, 3)`.
//!
//! These laws are those of rounding down. Truncation has them where nothing is negative, or where there is no rest.

use super::digits::Digits;
use crate::algebra::digit::{Digit, Rounding};
use crate::algebra::linear::{Linear, decompose};
use crate::analysis::Interval;
use crate::ir::{Assumptions, Id, Op};
use crate::rewrite::mechanisms::common::sum::write_linear;
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use num_integer::gcd;
use smallvec::{SmallVec, smallvec};

pub fn split(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let outer = Digit::of(arena, site.node)?;
    // In `(6 * o + i) % 18 / 6`, it is the division by 6 that drops `i`.
    let digit = match Digit::of(arena, outer.number) {
        Some(inner) if inner.low == 1 && inner.rounding == outer.rounding => outer.within(inner)?,
        _ => outer,
    };
    decompose(arena, digit.number)?;
    let values = work.knowledge.facts(arena, digit.number).interval();
    let may_be_anything = values == Interval::of_type(arena.scalar(site.node));
    if may_be_anything && !work.knowledge.has_statements() {
        return None;
    }

    let (dividend, rests_on) = work.knowledge.exact_form(arena, digit.number);
    for parts in ways_to_split(&dividend, digit) {
        if let Some(proposal) = divide_parts(work, site, digit, parts) {
            return Some(proposal.assuming(rests_on));
        }
    }
    None
}

/// The dividend in steps of the first divisor, and for a quotient also of what that has in common with each term.
fn ways_to_split(dividend: &Linear, digit: Digit) -> SmallVec<[Parts; 2]> {
    let divisor = if digit.low > 1 {
        digit.low
    } else {
        digit.top()
    };
    let mut whole_steps = Parts::of(dividend, divisor);
    let mut ways = smallvec![whole_steps.clone()];
    // `mod(n + 7, 6)` is `mod(n + 1, 6)`, which may be there already.
    let carried = whole_steps.rest.constant.div_euclid(divisor);
    if carried != 0 && digit.rounding == Rounding::Down {
        whole_steps.carry(carried);
        ways.push(whole_steps);
    }
    for &(_, factor) in &dividend.terms {
        let step = gcd(factor, digit.low);
        if step > 1 && ways.iter().all(|parts: &Parts| parts.step != step) {
            ways.push(Parts::of(dividend, step));
        }
    }
    ways
}

/// A dividend as `step · steps + rest`.
#[derive(Clone)]
struct Parts {
    step: i128,
    steps: Linear,
    rest: Linear,
}

impl Parts {
    fn of(dividend: &Linear, step: i128) -> Parts {
        let mut parts = Parts {
            step,
            steps: Linear::default(),
            rest: Linear::constant(dividend.constant),
        };
        for &(term, factor) in &dividend.terms {
            if factor % step == 0 {
                parts.steps.terms.push((term, factor / step));
            } else {
                parts.rest.terms.push((term, factor));
            }
        }
        if dividend.constant % step == 0 {
            parts.carry(dividend.constant / step);
        }
        parts
    }

    /// Moves `count` steps out of the rest.
    fn carry(&mut self, count: i128) {
        self.steps.constant += count;
        self.rest.constant -= count * self.step;
    }
}

fn divide_parts(
    work: &mut Workspace,
    site: Site,
    digit: Digit,
    mut parts: Parts,
) -> Option<Proposal> {
    let mut digits = Digits::new(work);
    let has_rest = parts.rest != Linear::default();
    let truncates = digit.rounding == Rounding::TowardZero;
    if truncates && has_rest && !digits.is_never_negative(digit.number) {
        return None;
    }

    let bounds = digits
        .work
        .knowledge
        .bounds(&digits.work.arena, &parts.rest);
    let carried = bounds.low.div_euclid(parts.step);
    let is_rest_small = bounds.high.div_euclid(parts.step) == carried;
    let after = if is_rest_small {
        digits.rests_on |= bounds.rests_on;
        parts.carry(carried);
        without_rest(&mut digits, digit, &parts)?
    } else {
        with_rest(&mut digits, digit, &parts)?
    };

    let rests_on = digits.rests_on;
    let proposal = if meets_a_constant(work, site) && parts.steps.constant != 0 {
        work.if_no_larger(site, after)?
    } else {
        work.if_smaller(site, after)?
    };
    Some(proposal.assuming(rests_on).noting(work, |work| {
        let step = parts.step;
        let steps = form_text(work, &parts.steps);
        let rest = form_text(work, &parts.rest);
        let split = format!("{} is {step} * {steps}", work.text(digit.number));
        if parts.rest == Linear::default() {
            format!("{split}, and does not wrap.")
        } else if is_rest_small {
            format!("{split}, plus {rest}, which is in 0..{}.", step - 1)
        } else {
            format!("{split}, plus {rest}, and does not wrap.")
        }
    }))
}

/// The form as text, in brackets if it is a sum.
fn form_text(work: &Workspace, form: &Linear) -> String {
    let mut summands = Vec::new();
    for &(term, factor) in &form.terms {
        let mut text = work.text(term);
        if !work.arena.args(term).is_empty() {
            text = format!("({text})");
        }
        summands.push(match factor {
            1 => text,
            _ => format!("{text} * {factor}"),
        });
    }
    if form.constant != 0 || summands.is_empty() {
        summands.push(form.constant.to_string());
    }
    match &summands[..] {
        [only] => only.clone(),
        _ => format!("({})", summands.join(" + ")),
    }
}

/// Whether a constant that comes out of the quotient can merge with another.
fn meets_a_constant(work: &Workspace, site: Site) -> bool {
    let arena = &work.arena;
    site.user.is_some_and(|user| {
        matches!(arena.op(user), Op::Add | Op::Sub) && arena.op(arena.arg(user, 1)) == Op::Const
    })
}

/// The digit, where the rest is less than one step.
fn without_rest(digits: &mut Digits, digit: Digit, parts: &Parts) -> Option<Id> {
    let ty = digits.work.arena.ty(digit.number);
    if digit.low == 1 {
        return write_linear(digits.work, &parts.rest, ty);
    }
    // The steps are a quotient of the dividend, so they fit its type.
    let number = write_linear(digits.work, &parts.steps, ty)?;
    Some(digits.write(Digit {
        number,
        low: digit.low / parts.step,
        high: digit.high.map(|high| high / parts.step),
        ..digit
    }))
}

/// The digit, where the rest has to be divided too.
fn with_rest(digits: &mut Digits, digit: Digit, parts: &Parts) -> Option<Id> {
    if parts.step != digit.top() || parts.steps == Linear::default() {
        return None;
    }
    let ty = digits.work.arena.ty(digit.number);
    digits.rests_on |= can_be_divided(digits.work, &parts.rest, digit)?;
    let number = write_linear(digits.work, &parts.rest, ty)?;
    let of_rest = digits.write(Digit { number, ..digit });
    if digit.high.is_some() {
        return Some(of_rest);
    }
    let quotient = parts.steps.clone().plus(1, &Linear::term(of_rest))?;
    write_linear(digits.work, &quotient, ty)
}

/// Whether `rest` can take the place of the digit's number: it fits the type, and is not negative if that matters.
fn can_be_divided(work: &mut Workspace, rest: &Linear, digit: Digit) -> Option<Assumptions> {
    let mut allowed = Interval::of_type(work.arena.scalar(digit.number));
    if digit.rounding == Rounding::TowardZero {
        allowed.low = 0;
    }
    let bounds = work.knowledge.bounds(&work.arena, rest);
    let fits = bounds.interval().is_within(allowed);
    fits.then_some(bounds.rests_on)
}
