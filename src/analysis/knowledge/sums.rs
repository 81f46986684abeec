//! A relational domain: bounds on linear forms, which say how values relate where their own intervals cannot.
//!
//! `i < j` hardly narrows `i` or `j`, but it bounds the form `i - j` by -1. The bound is stored under the form's
//! direction, not under any node. So it is found again for `j - i`, for `2 * i - 2 * j + 5`, and for every other
//! grouping of those terms. A bound on a form with one term is simply a fact about that node.
//!
//! Invariant: a form is a sum over the whole numbers, in which nothing wraps. Bounds are looked up and never
//! combined with each other: from `i < j` and `j < k`, nothing follows for `i - k`.

use super::Knowledge;
use super::exact_forms::ExactForm;
use crate::algebra::digit::Digit;
use crate::algebra::linear::{Direction, Linear, decompose};
use crate::analysis::facts::Facts;
use crate::analysis::interval::Interval;
use crate::ir::{Arena, Assumption, Assumptions, Id, Op, Scalar};
use num_integer::{div_ceil, div_floor};

/// Beyond any sum of terms, and far from overflowing.
const UNBOUNDED: i128 = 1 << 125;
/// How far a bound on one term is carried down to its operands.
const BACKWARD_DEPTH: u32 = 2;

/// The least and the greatest value of a form, and what they rest on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub low: i128,
    pub high: i128,
    pub rests_on: Assumptions,
}

impl Bounds {
    fn new(Interval { low, high }: Interval, rests_on: Assumptions) -> Bounds {
        Bounds {
            low,
            high,
            rests_on,
        }
    }

    pub fn interval(&self) -> Interval {
        Interval::new(self.low, self.high)
    }

    /// Both bounds together. They rest on the assumptions of `other` only if it adds something.
    fn meet(self, other: Bounds) -> Bounds {
        if self.interval().is_within(other.interval()) {
            return self;
        }
        Bounds::new(
            self.interval().meet(other.interval()),
            self.rests_on | other.rests_on,
        )
    }

    /// The bounds of `factor · x + offset`, where these are the bounds of `x`.
    fn scaled(self, factor: i128, offset: i128) -> Bounds {
        let scale = |end: i128| {
            let scaled = end.saturating_mul(factor).saturating_add(offset);
            scaled.clamp(-UNBOUNDED, UNBOUNDED)
        };
        Bounds::new(
            Interval::spanning(scale(self.low), scale(self.high)),
            self.rests_on,
        )
    }

    /// The bounds of the whole number `x`, where these are the bounds of `factor · x + offset`.
    fn unscaled(self, factor: i128, offset: i128) -> Bounds {
        let sign = factor.signum();
        let mut bounds = self.scaled(sign, -offset * sign);
        if factor != sign {
            bounds.low = div_ceil(bounds.low, factor.abs());
            bounds.high = div_floor(bounds.high, factor.abs());
        }
        bounds
    }
}

impl Knowledge {
    /// The bounds of `sum` here: by the intervals of its terms, and by what is stated of the sum itself.
    pub fn bounds(&mut self, arena: &Arena, sum: &Linear) -> Bounds {
        let mut bounds = Bounds::new(Interval::point(sum.constant), Assumptions::NONE);
        for &(term, factor) in &sum.terms {
            let facts = self.facts(arena, term);
            let Interval { low, high } = facts.interval();
            if factor > 0 {
                bounds.low += low * factor;
                bounds.high += high * factor;
            } else {
                bounds.low += high * factor;
                bounds.high += low * factor;
            }
            bounds.rests_on |= facts.rests_on;
        }
        if sum.terms.len() < 2 || self.stated_bounds.is_empty() {
            return bounds;
        }

        let direction = sum.direction();
        for stated in self.stated_bounds.get(&direction.terms, self.here()) {
            bounds = bounds.meet(stated.scaled(direction.scale, sum.constant));
        }
        bounds
    }

    /// Whether every value that `sum` can have here is one that `scalar` holds.
    pub fn fits_in(&mut self, arena: &Arena, sum: &Linear, scalar: Scalar) -> Option<Assumptions> {
        let bounds = self.bounds(arena, sum);
        if bounds.interval().is_within(Interval::of_type(scalar)) {
            return Some(bounds.rests_on);
        }
        if self.stated_bounds.is_empty() {
            return None;
        }

        // What was promised of `n / 8 * 8` holds for the `n - n % 8` that it has become.
        let (with_quotient, form_rests_on) = self.without_remainder(arena, sum)?;
        let bounds = self.bounds(arena, &with_quotient);
        let fits = bounds.interval().is_within(Interval::of_type(scalar));
        fits.then_some(bounds.rests_on | form_rests_on)
    }

    /// `sum` with its first remainder `n % c` written as `n - c · (n / c)`, if that quotient is a node.
    fn without_remainder(&mut self, arena: &Arena, sum: &Linear) -> Option<ExactForm> {
        let is_remainder = |&&(term, _): &&(Id, i128)| arena.op(term) == Op::Rem;
        let &(remainder, factor) = sum.terms.iter().find(is_remainder)?;
        let digit = Digit::of(arena, remainder)?;
        let quotient = arena.find(Op::Div, arena.ty(remainder), arena.args(remainder))?;
        let (dividend, rests_on) = self.exact_form(arena, digit.number);
        let expanded = dividend.plus(-digit.top(), &Linear::term(quotient))?;
        Some((sum.without(remainder).plus(factor, &expanded)?, rests_on))
    }

    /// The facts of `id`, narrowed by what is stated of it as a sum.
    pub fn facts_as_sum(&mut self, arena: &Arena, id: Id) -> Facts {
        let facts = self.facts(arena, id);
        if self.stated_bounds.is_empty() || decompose(arena, id).is_none() {
            return facts;
        }
        let (sum, form_rests_on) = self.exact_form(arena, id);
        let bounds = self.bounds(arena, &sum);
        let narrowed = bounds.interval().meet(facts.interval());
        if narrowed.is_empty() || narrowed == facts.interval() {
            return facts;
        }
        let stated =
            Facts::within(facts.scalar, narrowed).resting_on(bounds.rests_on | form_rests_on);
        facts.meet(stated).unwrap_or(facts)
    }

    /// States that the comparison `a op b` of two integers holds. Returns false if it cannot.
    pub(super) fn bound_difference(&mut self, arena: &Arena, op: Op, a: Id, b: Id) -> bool {
        let Some((difference, rests_on)) = self.difference(arena, a, b) else {
            return true;
        };
        let interval = match op {
            Op::Lt => Interval::new(-UNBOUNDED, -1),
            Op::Le => Interval::new(-UNBOUNDED, 0),
            Op::Gt => Interval::new(1, UNBOUNDED),
            Op::Ge => Interval::new(0, UNBOUNDED),
            Op::Eq => Interval::point(0),
            Op::Ne => return difference != Linear::constant(0),
            _ => return true,
        };
        self.state_bounds(arena, &difference, Bounds::new(interval, rests_on))
    }

    /// States that the exact result of the operation `id` fits its type, as `no-overflow` promises.
    pub(super) fn bound_by_type(&mut self, arena: &Arena, id: Id) {
        if let Some((sum, rests_on)) = self.unwrapped_form(arena, id) {
            let of_type = Interval::of_type(arena.scalar(id));
            let bounds = Bounds::new(of_type, rests_on | Assumption::NoOverflow);
            self.state_bounds(arena, &sum, bounds);
        }
    }

    /// States that `sum` lies within `bounds`. Returns false if it cannot.
    fn state_bounds(&mut self, arena: &Arena, sum: &Linear, bounds: Bounds) -> bool {
        let Direction { terms, scale } = sum.direction();
        let direction = Linear { terms, constant: 0 };
        let known = self.bounds(arena, &direction);
        let bounds = known.meet(bounds.unscaled(scale, sum.constant));
        if bounds.interval().is_empty() {
            return false;
        }
        if bounds == known {
            return true;
        }

        if let [(term, _)] = direction.terms[..] {
            let facts = Facts::within(arena.scalar(term), bounds.interval());
            return self.state_backward(
                arena,
                term,
                facts.resting_on(bounds.rests_on),
                BACKWARD_DEPTH,
            );
        }
        self.stated_bounds
            .insert(direction.terms, bounds, self.here());
        self.note_statement();
        true
    }
}
