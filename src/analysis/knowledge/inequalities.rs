//! Proves `sum >= least` by eliminating the terms that are not linear, one at a time, until bounds settle it.
//!
//! - A `min` or `max` is eliminated by a *case split* on its operands. `x + 1 - min(x, y) >= 1` holds because it
//!   holds with `x` in the place of the `min`, which can only be smaller.
//! - A quotient by a constant is *linearized*: `4 · (x / 4)` is `x` less a remainder, for which the worst case is
//!   taken. So `x - 4 · (x / 4) >= 0` for an `x` that is not negative.
//! - A product that does not wrap is bounded by a plane, its *McCormick envelope*: if `a >= 0` and `b >= 1`, then
//!   `a · (b - 1) >= 0`, so `a · b` is at least `a`.
//!
//! This is a depth-first search with a budget. It is sound but not complete, and it is no Fourier-Motzkin
//! elimination: it opens the terms of one inequality, and never adds two inequalities together.

use super::Knowledge;
use crate::algebra::digit::{Digit, Rounding};
use crate::algebra::linear::{Linear, decompose};
use crate::analysis::interval::Interval;
use crate::ir::{Arena, Assumptions, Id, Op};
use num_integer::div_ceil;

/// How many sums the search for one proof may look at.
const BUDGET: u32 = 24;

impl Knowledge {
    /// Whether `sum` is at least `least` here.
    pub fn shows_at_least(
        &mut self,
        arena: &Arena,
        sum: &Linear,
        least: i128,
    ) -> Option<Assumptions> {
        let mut search = Search {
            knowledge: self,
            arena,
            budget: BUDGET,
        };
        search.prove(sum, least)
    }

    /// `sum` with the exact form of `replacement` in the place of `term`, and what that form rests on.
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
}

/// For a term that is a `min` or a `max`: whether a lower bound on the sum has to hold with each of its operands in
/// its place, or with just one. `min(a, b) >= 0` needs each, and so does `-max(a, b) >= 0`.
pub fn needs_each(arena: &Arena, (term, factor): (Id, i128)) -> Option<bool> {
    match arena.op(term) {
        Op::Min => Some(factor > 0),
        Op::Max => Some(factor <= 0),
        _ => None,
    }
}

struct Search<'a> {
    knowledge: &'a mut Knowledge,
    arena: &'a Arena,
    budget: u32,
}

impl Search<'_> {
    fn prove(&mut self, sum: &Linear, least: i128) -> Option<Assumptions> {
        let arena = self.arena;
        self.budget = self.budget.checked_sub(1)?;

        let bounds = self.knowledge.bounds(arena, sum);
        if bounds.low >= least {
            return Some(bounds.rests_on);
        }
        if bounds.high < least || self.knowledge.is_seen_below(arena, sum, least) {
            return None;
        }
        if let Some(rests_on) = self.prove_by_envelope(sum, least) {
            return Some(rests_on);
        }

        // A split that needs each case loses nothing, so it goes first.
        let mut terms = sum.terms.iter().copied();
        if let Some(term) = terms
            .clone()
            .find(|&term| needs_each(arena, term) == Some(true))
        {
            let first = self.prove_case(sum, least, term, 0)?;
            let second = self.prove_case(sum, least, term, 1)?;
            return Some(first | second);
        }
        if let Some(term) = terms
            .clone()
            .find(|&term| needs_each(arena, term) == Some(false))
        {
            for position in 0..2 {
                if let Some(rests_on) = self.prove_case(sum, least, term, position) {
                    return Some(rests_on);
                }
            }
        }

        let quotient = terms.find_map(|term| Quotient::of(arena, term))?;
        if let Some(rests_on) = self.prove_by_twin_quotients(sum, least) {
            return Some(rests_on);
        }
        self.prove_by_dividend(sum, least, quotient)
    }

    /// Proves the claim with the operand at `position` in the place of a `min` or a `max`.
    fn prove_case(
        &mut self,
        sum: &Linear,
        least: i128,
        (extreme, factor): (Id, i128),
        position: usize,
    ) -> Option<Assumptions> {
        let operand = self.arena.arg(extreme, position);
        let (case, rests_on) =
            self.knowledge
                .with_term(self.arena, sum, (extreme, factor), operand)?;
        Some(self.prove(&case, least)? | rests_on)
    }

    /// Proves the claim with a plane in the place of a product: `a · b - (a - p) · (b - q)`, where `p` and `q` are
    /// bounds of `a` and `b` that give the subtracted part the sign of the product's factor.
    fn prove_by_envelope(&mut self, sum: &Linear, least: i128) -> Option<Assumptions> {
        let arena = self.arena;
        let is_product = |&&(term, _): &&(Id, i128)| {
            arena.op(term) == Op::Mul && decompose(arena, term).is_none()
        };
        let &(product, factor) = sum.terms.iter().find(is_product)?;
        let [a, b] = arena.as_op(product, Op::Mul)?;
        let mut rests_on = self.knowledge.is_exact(arena, product)?;
        let of_a = self.knowledge.facts(arena, a);
        let of_b = self.knowledge.facts(arena, b);
        let (a_form, a_rests_on) = self.knowledge.exact_form(arena, a);
        let (b_form, b_rests_on) = self.knowledge.exact_form(arena, b);
        rests_on |= of_a.rests_on | of_b.rests_on | a_rests_on | b_rests_on;

        let of_a = of_a.interval();
        let of_b = of_b.interval();
        let corners = if factor > 0 {
            [(of_a.low, of_b.low), (of_a.high, of_b.high)]
        } else {
            [(of_a.low, of_b.high), (of_a.high, of_b.low)]
        };
        let case_at = |p: i128, q: i128| {
            let corner = Linear::constant(p.checked_mul(-q)?);
            let plane = corner.plus(q, &a_form)?.plus(p, &b_form)?;
            sum.without(product).plus(factor, &plane)
        };
        for (p, q) in corners {
            if let Some(case) = case_at(p, q)
                && let Some(shown) = self.prove(&case, least)
            {
                return Some(rests_on | shown);
            }
        }
        None
    }

    /// Multiplies the claim through, so that the quotient becomes its dividend less the worst remainder.
    fn prove_by_dividend(
        &mut self,
        sum: &Linear,
        least: i128,
        quotient: Quotient,
    ) -> Option<Assumptions> {
        let (remainders, sign_rests_on) = self.remainders(quotient);
        let worst = if quotient.factor > 0 {
            remainders.high
        } else {
            remainders.low
        };
        let scale = match quotient.kind {
            Kind::Truncated | Kind::Floored => quotient.divisor,
            Kind::RoundedDown => 1,
        };

        let (dividend, form_rests_on) = self.knowledge.exact_form(self.arena, quotient.dividend);
        let rest = sum.without(quotient.term).times(scale)?;
        let mut scaled = rest.plus(quotient.factor, &dividend)?;
        scaled.constant -= quotient.factor * worst;

        // A whole number is at least `least` as soon as it is above `least - 1`.
        let scaled_least = least.checked_mul(scale)? - (scale - 1);
        Some(self.prove(&scaled, scaled_least)? | form_rests_on | sign_rests_on)
    }

    /// The remainders that a division can leave, and what those bounds rest on.
    fn remainders(&mut self, quotient: Quotient) -> (Interval, Assumptions) {
        let dividend = self.knowledge.facts(self.arena, quotient.dividend);
        let largest = quotient.divisor - 1;
        if quotient.kind != Kind::Truncated {
            return (Interval::new(0, largest), Assumptions::NONE);
        }

        // Truncation leaves a remainder with the dividend's sign.
        let low = if dividend.interval().low < 0 {
            -largest
        } else {
            0
        };
        let high = if dividend.interval().high > 0 {
            largest
        } else {
            0
        };
        let uses_sign = low == 0 || high == 0;
        let rests_on = if uses_sign {
            dividend.rests_on
        } else {
            Assumptions::NONE
        };
        (Interval::new(low, high), rests_on)
    }

    /// Two quotients by one divisor differ about as their dividends do: `a / 4 - b / 4 >= 0` if `a - b >= 0`.
    fn prove_by_twin_quotients(&mut self, sum: &Linear, least: i128) -> Option<Assumptions> {
        let (added, subtracted) = twin_quotients(self.arena, sum)?;
        let rest = sum.without(added.term).without(subtracted.term);
        let rest = self.knowledge.bounds(self.arena, &rest);
        let (gap, form_rests_on) =
            self.knowledge
                .difference(self.arena, added.dividend, subtracted.dividend)?;

        let quotient_gap = div_ceil(least - rest.low, added.factor);
        let mut least_gap = quotient_gap.checked_mul(added.divisor)?;
        // Truncation makes the quotient 0 last for almost two divisors.
        if added.kind == Kind::Truncated && quotient_gap > 0 {
            least_gap += added.divisor - 1;
        }
        Some(self.prove(&gap, least_gap)? | form_rests_on | rest.rests_on)
    }
}

/// A term of a sum that divides by a constant.
#[derive(Clone, Copy)]
struct Quotient {
    term: Id,
    factor: i128,
    dividend: Id,
    divisor: i128,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// `x / 4`
    Truncated,
    /// `floordiv(x, 4)` or `x >> 2`
    Floored,
    /// `x & -4`, which is the floored quotient times the divisor.
    RoundedDown,
}

impl Quotient {
    fn of(arena: &Arena, (term, factor): (Id, i128)) -> Option<Quotient> {
        let digit = Digit::of(arena, term)?;
        // Divisors stay small, so that the claim can be multiplied by them.
        if digit.high.is_some() || digit.low > u32::MAX.into() {
            return None;
        }
        let kind = match digit.rounding {
            _ if digit.scale != 1 => Kind::RoundedDown,
            Rounding::Down => Kind::Floored,
            Rounding::TowardZero => Kind::Truncated,
        };
        Some(Quotient {
            term,
            factor,
            dividend: digit.number,
            divisor: digit.low,
            kind,
        })
    }
}

/// Two quotients of one kind and divisor, of which `sum` adds the first as often as it subtracts the second.
fn twin_quotients(arena: &Arena, sum: &Linear) -> Option<(Quotient, Quotient)> {
    let quotients = sum
        .terms
        .iter()
        .filter_map(|&term| Quotient::of(arena, term));
    for added in quotients.clone() {
        if added.factor <= 0 || added.kind == Kind::RoundedDown {
            continue;
        }
        let is_twin = |other: &Quotient| {
            other.factor == -added.factor
                && other.divisor == added.divisor
                && other.kind == added.kind
        };
        if let Some(subtracted) = quotients.clone().find(is_twin) {
            return Some((added, subtracted));
        }
    }
    None
}
