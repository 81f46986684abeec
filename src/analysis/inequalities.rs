//! Shows that a sum is at least some number, by looking into its `min`, `max` and divisions by constants.

use super::knowledge::Knowledge;
use super::linear::Linear;
use crate::ir::{Arena, Assumptions, Id, Op};

/// The sums that one question may look at.
const EFFORT: u32 = 24;

/// A term as `(dividend - remainder) / divisor`.
#[derive(Clone, Copy)]
struct Quotient {
    dividend: Id,
    divisor: i128,
    is_truncated: bool,
}

fn quotient(arena: &Arena, id: Id) -> Option<Quotient> {
    let &[dividend, by] = arena.args(id) else {
        return None;
    };
    let divisor = match (arena.op(id), arena.int_value(by)?) {
        (Op::Div | Op::FloorDiv, divisor @ 2..0x1_0000_0000) => divisor,
        (Op::Shr, count @ 1..32) if count < arena.scalar(id).bits().into() => 1 << count,
        _ => return None,
    };
    Some(Quotient {
        dividend,
        divisor,
        is_truncated: arena.op(id) == Op::Div,
    })
}

/// Whether a sum with this term is at least a number just where it is so with each of the term's operands in its place.
/// Otherwise one of them is enough. `None` for a term that is no `min` or `max`.
pub fn needs_each(arena: &Arena, (id, factor): (Id, i128)) -> Option<bool> {
    matches!(arena.op(id), Op::Min | Op::Max).then(|| (arena.op(id) == Op::Min) == (factor > 0))
}

impl Knowledge {
    /// What shows that `sum` is at least `least` here, if anything does.
    pub fn shows_at_least(
        &mut self,
        arena: &Arena,
        sum: &Linear,
        least: i128,
    ) -> Option<Assumptions> {
        self.at_least(arena, sum, least, &mut { EFFORT })
    }

    /// `sum` with `replacement` for its term `term`.
    pub fn with_term(
        &mut self,
        arena: &Arena,
        sum: &Linear,
        (term, factor): (Id, i128),
        replacement: Id,
    ) -> Option<(Linear, Assumptions)> {
        let (form, rests_on) = self.exact_form(arena, replacement);
        Some((sum.without(term).plus(factor, &form)?, rests_on))
    }

    fn at_least(
        &mut self,
        arena: &Arena,
        sum: &Linear,
        least: i128,
        effort: &mut u32,
    ) -> Option<Assumptions> {
        *effort = effort.checked_sub(1)?;
        let bounds = self.bounds(arena, sum);
        if bounds.low >= least || bounds.high < least {
            return (bounds.low >= least).then_some(bounds.rests_on);
        }
        let choice = |each: bool| {
            sum.terms
                .iter()
                .copied()
                .find(|&term| needs_each(arena, term) == Some(each))
        };
        // A lone term has nothing to cancel against, and its range says all.
        if sum.terms.len() < 2 || self.is_seen_below(arena, sum, least) {
            return None;
        }
        // Splitting where each operand counts loses nothing, so that goes first.
        if let Some(term) = choice(true).or_else(|| choice(false)) {
            let mut with = |position: usize| {
                let (part, rests_on) =
                    self.with_term(arena, sum, term, arena.arg(term.0, position))?;
                Some(self.at_least(arena, &part, least, effort)? | rests_on)
            };
            return if needs_each(arena, term)? {
                Some(with(0)? | with(1)?)
            } else {
                with(0).or_else(|| with(1))
            };
        }
        let (term, own) = sum.terms.iter().find_map(|&term| {
            Some((
                term,
                quotient(arena, term.0).or_else(|| rounded_down(arena, term.0))?,
            ))
        })?;
        self.by_twin_quotients(arena, sum, least, effort)
            .or_else(|| self.by_dividend(arena, sum, least, (term, own), effort))
    }

    /// A quotient is its dividend over its divisor, give or take the remainder.
    fn by_dividend(
        &mut self,
        arena: &Arena,
        sum: &Linear,
        least: i128,
        ((id, factor), own): ((Id, i128), Quotient),
        effort: &mut u32,
    ) -> Option<Assumptions> {
        let (facts, spare) = (self.facts(arena, own.dividend), own.divisor - 1);
        let (low, high) = facts.range();
        let remainders = if own.is_truncated {
            (
                if low < 0 { -spare } else { 0 },
                if high > 0 { spare } else { 0 },
            )
        } else {
            (0, spare)
        };
        let scale = if arena.op(id) == Op::And {
            1
        } else {
            own.divisor
        };
        let (dividend, rests_on) = self.exact_form(arena, own.dividend);
        let mut scaled = Linear::default()
            .plus(scale, &sum.without(id))?
            .plus(factor, &dividend)?;
        scaled.constant -= factor
            * if factor > 0 {
                remainders.1
            } else {
                remainders.0
            };
        let by_sign = if own.is_truncated && remainders != (-spare, spare) {
            facts.rests_on
        } else {
            Assumptions::NONE
        };
        Some(
            self.at_least(
                arena,
                &scaled,
                least.checked_mul(scale)? - (scale - 1),
                effort,
            )? | rests_on
                | by_sign,
        )
    }

    /// Two quotients by one divisor differ about as their dividends do, whatever the signs.
    fn by_twin_quotients(
        &mut self,
        arena: &Arena,
        sum: &Linear,
        least: i128,
        effort: &mut u32,
    ) -> Option<Assumptions> {
        let quotients = || {
            sum.terms
                .iter()
                .filter_map(|&(id, factor)| Some((id, factor, quotient(arena, id)?)))
        };
        let ((added, factor, first), (subtracted, _, second)) = quotients()
            .filter(|&(_, factor, _)| factor > 0)
            .find_map(|own| {
                let is_twin = |other: &(Id, i128, Quotient)| {
                    other.1 == -own.1
                        && (other.2.divisor, other.2.is_truncated)
                            == (own.2.divisor, own.2.is_truncated)
                };
                Some((own, quotients().find(is_twin)?))
            })?;
        let rest = sum.without(added).without(subtracted);
        let (bounds, (gap, rests_on)) = (
            self.bounds(arena, &rest),
            self.difference(arena, first.dividend, second.dividend)?,
        );
        let steps = -(bounds.low - least).div_euclid(factor);
        // Truncation makes the quotient 0 last for almost two divisors.
        let needed = steps.checked_mul(first.divisor)?
            + if first.is_truncated && steps > 0 {
                first.divisor - 1
            } else {
                0
            };
        Some(self.at_least(arena, &gap, needed, effort)? | rests_on | bounds.rests_on)
    }
}

/// `x & -2ⁿ`, which is `x` less its remainder.
fn rounded_down(arena: &Arena, id: Id) -> Option<Quotient> {
    let [dividend, mask] = arena.as_op(id, Op::And)?;
    let divisor = -arena.scalar(id).signed().wrap(arena.int_value(mask)?);
    ((2..0x4000_0000).contains(&divisor) && (divisor as u128).is_power_of_two()).then_some(
        Quotient {
            dividend,
            divisor,
            is_truncated: false,
        },
    )
}
