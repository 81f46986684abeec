//! Bounds on sums of integers, which say how values relate where their ranges alone cannot.
//!
//! A bound is kept for the sum, not for the nodes that spell it, so it outlives any regrouping.

use super::facts::Facts;
use super::integer::{self, IntFacts};
use super::knowledge::Knowledge;
use super::linear::{Linear, decompose};
use crate::ir::{Arena, Assumption, Assumptions, Id, Op, Scalar};

/// Beyond any sum of terms, and far from overflowing.
const UNBOUNDED: i128 = 1 << 125;
const EXACT_FORM_DEPTH: u32 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub low: i128,
    pub high: i128,
    pub rests_on: Assumptions,
}

impl Bounds {
    fn meet(self, other: Bounds) -> Bounds {
        let is_sharper = other.low > self.low || other.high < self.high;
        let rests_on = if is_sharper {
            self.rests_on | other.rests_on
        } else {
            self.rests_on
        };
        Bounds {
            low: self.low.max(other.low),
            high: self.high.min(other.high),
            rests_on,
        }
    }

    /// The bounds of `factor · x + offset`.
    fn scaled(self, factor: i128, offset: i128) -> Bounds {
        let ends =
            [self.low, self.high].map(|end| end.saturating_mul(factor).saturating_add(offset));
        Bounds {
            low: ends[0].min(ends[1]).clamp(-UNBOUNDED, UNBOUNDED),
            high: ends[0].max(ends[1]).clamp(-UNBOUNDED, UNBOUNDED),
            ..self
        }
    }
}

impl Knowledge {
    /// The least and the greatest value that `sum` can have here.
    pub fn bounds(&mut self, arena: &Arena, sum: &Linear) -> Bounds {
        let mut bounds = Bounds {
            low: sum.constant,
            high: sum.constant,
            rests_on: Assumptions::NONE,
        };
        for &(id, factor) in &sum.terms {
            let facts = self.facts(arena, id);
            let (low, high) = if factor > 0 {
                facts.range()
            } else {
                (facts.range().1, facts.range().0)
            };
            bounds = Bounds {
                low: bounds.low + low * factor,
                high: bounds.high + high * factor,
                rests_on: bounds.rests_on | facts.rests_on,
            };
        }
        if sum.terms.len() < 2 || self.relations.is_empty() {
            return bounds;
        }
        let (direction, scale) = sum.direction();
        self.relations
            .get(&direction, self.here())
            .fold(bounds, |bounds, stated| {
                bounds.meet(stated.scaled(scale, sum.constant))
            })
    }

    /// States that `sum` lies within `bounds`. Returns false if it cannot.
    fn bound(&mut self, arena: &Arena, sum: &Linear, bounds: Bounds) -> bool {
        let (direction, scale) = sum.direction();
        let Bounds {
            low,
            high,
            rests_on,
        } = bounds.scaled(scale.signum(), -sum.constant * scale.signum());
        let stated = Bounds {
            low: -(-low).div_euclid(scale.abs()),
            high: high.div_euclid(scale.abs()),
            rests_on,
        };
        let known = self.bounds(
            arena,
            &Linear {
                terms: direction.clone(),
                constant: 0,
            },
        );
        let met = known.meet(stated);
        match direction[..] {
            _ if met.low > met.high => return false,
            _ if met == known => {}
            [(id, _)] => {
                let facts = Facts::of_int(
                    arena.scalar(id),
                    IntFacts::between(arena.scalar(id).bits(), (met.low, met.high)),
                );
                return self.narrow(arena, id, facts.resting_on(met.rests_on), 2);
            }
            _ => {
                self.relations.set(direction, met, self.here());
                self.note_statement();
            }
        }
        true
    }

    /// Whether the ranges of its operands keep the operation `id` from wrapping.
    pub(super) fn never_wraps(&mut self, arena: &Arena, id: Id) -> Option<Assumptions> {
        let (scalar, args) = (arena.scalar(id), arena.args(id));
        let (first, last) = (
            self.facts(arena, *args.first()?),
            self.facts(arena, *args.last()?),
        );
        if arena.op(id) == Op::Shl && !(0..scalar.bits().into()).contains(&last.range().1) {
            return None;
        }
        let (low, high) = integer::exact_range(arena.op(id), first.range(), last.range())?;
        (scalar.holds(low) && scalar.holds(high)).then_some(first.rests_on | last.rests_on)
    }

    fn is_promised_exact(&self, id: Id) -> Option<Assumptions> {
        self.exact
            .get(&id, self.here())
            .next()
            .map(|()| Assumption::NoOverflow.into())
    }

    /// Whether the operation `id` gives what it would among the whole numbers, and what that rests on.
    pub fn is_exact(&mut self, arena: &Arena, id: Id) -> Option<Assumptions> {
        self.never_wraps(arena, id)
            .or_else(|| self.is_promised_exact(id))
            .or_else(|| {
                if self.is_seen_to_wrap(arena, id) {
                    return None;
                }
                let (sum, rests_on) = self.unwrapped_form(arena, id, EXACT_FORM_DEPTH)?;
                Some(self.fits(arena, &sum, id)? | rests_on)
            })
    }

    /// Whether every value of `sum` is one that the type of `id` holds.
    fn fits(&mut self, arena: &Arena, sum: &Linear, id: Id) -> Option<Assumptions> {
        self.fits_in(arena, sum, arena.scalar(id))
    }

    pub fn fits_in(&mut self, arena: &Arena, sum: &Linear, scalar: Scalar) -> Option<Assumptions> {
        let bounds = self.bounds(arena, sum);
        (scalar.holds(bounds.low) && scalar.holds(bounds.high)).then_some(bounds.rests_on)
    }

    /// A sum that equals the integer `id` among the whole numbers, and what that rests on.
    pub fn exact_form(&mut self, arena: &Arena, id: Id) -> (Linear, Assumptions) {
        self.exact_form_within(arena, id, EXACT_FORM_DEPTH)
    }

    fn exact_form_within(&mut self, arena: &Arena, id: Id, depth: u32) -> (Linear, Assumptions) {
        let itself = (Linear::term(id), Assumptions::NONE);
        if let Some(constant) = arena.int_value(id) {
            return (
                Linear {
                    constant,
                    ..Linear::default()
                },
                Assumptions::NONE,
            );
        }
        if let Some([inner]) = arena
            .as_op(id, Op::Cast)
            .filter(|&[inner]| depth > 0 && arena.scalar(inner).is_machine_int())
        {
            let Some(rests_on) = self.fits(arena, &Linear::term(inner), id) else {
                return itself;
            };
            let (sum, also) = self.exact_form_within(arena, inner, depth - 1);
            return (sum, rests_on | also);
        }
        if depth == 0 || decompose(arena, id).is_none() {
            return itself;
        }
        let wrapping = Linear::wrapping(arena, id);
        let has_casts = wrapping
            .terms
            .iter()
            .any(|&(term, _)| arena.op(term) == Op::Cast);
        let whole = self
            .fits(arena, &wrapping, id)
            .filter(|_| wrapping != itself.0)
            .map(|rests_on| (wrapping, rests_on));
        let by_operands = |knowledge: &mut Knowledge| {
            let rests_on = knowledge
                .never_wraps(arena, id)
                .or_else(|| knowledge.is_promised_exact(id))?;
            knowledge
                .unwrapped_form(arena, id, depth)
                .map(|(sum, also)| (sum, rests_on | also))
        };
        if has_casts {
            by_operands(self).or(whole)
        } else {
            whole.or_else(|| by_operands(self))
        }
        .unwrap_or(itself)
    }

    /// What the operation `id` would give if it did not wrap, as a sum.
    fn unwrapped_form(
        &mut self,
        arena: &Arena,
        id: Id,
        depth: u32,
    ) -> Option<(Linear, Assumptions)> {
        let parts = decompose(arena, id)?;
        // A large unsigned factor is read as negative, which is right only modulo the width.
        if arena.op(id) == Op::Mul && arena.scalar(id).is_unsigned() && parts.terms()[0].1 < 0 {
            return None;
        }
        let start = (
            Linear {
                constant: parts.constant,
                ..Linear::default()
            },
            Assumptions::NONE,
        );
        parts
            .terms()
            .iter()
            .try_fold(start, |(sum, rests_on), &(part, factor)| {
                let (form, also) = self.exact_form_within(arena, part, depth - 1);
                Some((sum.plus(factor, &form)?, rests_on | also))
            })
    }

    /// States that the operation `id` does not overflow.
    pub(super) fn promise_relation(&mut self, arena: &Arena, id: Id) {
        let scalar = arena.scalar(id);
        if let Some((sum, rests_on)) = self.unwrapped_form(arena, id, EXACT_FORM_DEPTH) {
            self.bound(
                arena,
                &sum,
                Bounds {
                    low: scalar.least(),
                    high: scalar.greatest(),
                    rests_on: rests_on | Assumption::NoOverflow,
                },
            );
        }
    }

    /// `a - b` among the whole numbers.
    pub fn difference(&mut self, arena: &Arena, a: Id, b: Id) -> Option<(Linear, Assumptions)> {
        let ((a, of_a), (b, of_b)) = (self.exact_form(arena, a), self.exact_form(arena, b));
        Some((a.plus(-1, &b)?, of_a | of_b))
    }

    /// States that `a op b` holds. Returns false if it cannot.
    pub(super) fn assume_relation(&mut self, arena: &Arena, op: Op, a: Id, b: Id) -> bool {
        let Some((difference, rests_on)) = self.difference(arena, a, b) else {
            return true;
        };
        let (low, high) = match op {
            Op::Lt => (-UNBOUNDED, -1),
            Op::Le => (-UNBOUNDED, 0),
            Op::Gt => (1, UNBOUNDED),
            Op::Ge => (0, UNBOUNDED),
            Op::Eq => (0, 0),
            _ => return difference != Linear::default(),
        };
        self.bound(
            arena,
            &difference,
            Bounds {
                low,
                high,
                rests_on,
            },
        )
    }

    /// Whether `a op b` is decided by the bounds of their difference.
    pub fn compare_linearly(
        &mut self,
        arena: &Arena,
        op: Op,
        a: Id,
        b: Id,
    ) -> Option<(bool, Assumptions)> {
        if let Some(stated) = self.stated_otherwise(arena, op, a, b) {
            return Some(stated);
        }
        if !arena.scalar(a).is_machine_int() || self.is_seen_both_ways(arena, op, a, b) {
            return None;
        }
        let (difference, rests_on) = self.difference(arena, a, b)?;
        let bounds = self.bounds(arena, &difference);
        if let Some(truth) = integer::compare_ranges(op, (bounds.low, bounds.high), (0, 0)) {
            return Some((truth, rests_on | bounds.rests_on));
        }
        let is_equation = matches!(op, Op::Eq | Op::Ne);
        if is_equation && difference.constant % difference.common_factor() != 0 {
            return Some((op == Op::Ne, rests_on));
        }
        if !has_inner_bounds(arena, &difference) {
            return None;
        }
        // The least values of the difference and of its negation that settle the matter.
        let (above, below) = if is_equation {
            (1, 1)
        } else if matches!(op, Op::Lt | Op::Ge) {
            (0, 1)
        } else {
            (1, 0)
        };
        if let Some(shown) = self.shows_at_least(arena, &difference, above) {
            return Some((matches!(op, Op::Gt | Op::Ge | Op::Ne), rests_on | shown));
        }
        let shown = self.shows_at_least(arena, &Linear::default().plus(-1, &difference)?, below)?;
        Some((matches!(op, Op::Lt | Op::Le | Op::Ne), rests_on | shown))
    }

    /// What was stated of the same comparison the other way round, or of its opposite.
    fn stated_otherwise(&self, arena: &Arena, op: Op, a: Id, b: Id) -> Option<(bool, Assumptions)> {
        let ty = self
            .has_statements()
            .then(|| arena.ty(a).with(Scalar::Bool))?;
        let opposite = op
            .negated()
            .filter(|_| matches!(op, Op::Eq | Op::Ne) || !arena.scalar(a).is_float());
        let forms = [
            (op.mirrored(), [b, a], true),
            (opposite, [a, b], false),
            (opposite.and_then(Op::mirrored), [b, a], false),
        ];
        forms.into_iter().find_map(|(op, operands, is_same)| {
            let facts = self
                .stated
                .get(&arena.find(op?, ty, &operands)?, self.here())
                .next()?;
            Some((facts.truth()? == is_same, facts.rests_on))
        })
    }

    /// True if `a` is never above `b`, and false if it is never below.
    pub fn order_of(&mut self, arena: &Arena, a: Id, b: Id) -> Option<(bool, Assumptions)> {
        if let [true, _, true] = self.seen_orders(arena, a, b) {
            return None;
        }
        let (difference, rests_on) = self.difference(arena, b, a)?;
        let rising = self
            .shows_at_least(arena, &difference, 0)
            .map(|shown| (true, rests_on | shown));
        rising.or_else(|| {
            Some((
                false,
                rests_on
                    | self.shows_at_least(arena, &Linear::default().plus(-1, &difference)?, 0)?,
            ))
        })
    }
}

fn has_inner_bounds(arena: &Arena, sum: &Linear) -> bool {
    sum.terms.len() > 1
        && sum.terms.iter().any(|&(term, _)| {
            matches!(
                arena.op(term),
                Op::Min | Op::Max | Op::Div | Op::FloorDiv | Op::Shr | Op::And
            )
        })
}
