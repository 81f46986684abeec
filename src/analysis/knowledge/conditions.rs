//! Refinement by a condition: what follows for its parts when it is known to hold, or to fail.
//!
//! The condition is taken apart as far as its truth decides theirs. If `i >= 0 && i < n` holds, so do both sides.
//! Each comparison then narrows its two operands by each other's bounds, and bounds their difference: for an `n`
//! in `0..=64`, `i` is in `0..=63`, and `i - n` is at most -1.
//!
//! Each function here that states something returns false if that contradicts what is known.

use super::Knowledge;
use super::backward::BACKWARD_DEPTH;
use crate::analysis::facts::{Domain, Facts};
use crate::analysis::float::FloatFacts;
use crate::analysis::integer::IntFacts;
use crate::analysis::interval::Interval;
use crate::ir::{Arena, Id, Op, Scalar, Value};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// How many parts of a guarding condition are read. A chain of `&&` guards each of its links, so reading
/// all of it every time would be quadratic.
const MOST_PARTS_OF_A_GUARD: usize = 24;
/// A second round over the `given` facts lets each profit from those after it.
const ROUNDS_OVER_GIVENS: usize = 2;

/// A condition, and the value that it is known to have.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Literal {
    condition: Id,
    truth: bool,
}

type Literals = SmallVec<[Literal; 8]>;

impl Knowledge {
    /// States that `condition` has the value `truth` in this scope. Returns false if it cannot have.
    pub fn assume(&mut self, arena: &Arena, condition: Id, truth: bool) -> bool {
        let literal = Literal { condition, truth };
        let is_consistent = self.assume_parts(arena, literal, MOST_PARTS_OF_A_GUARD);
        self.forget_cached_facts();
        is_consistent
    }

    /// States the user's `given` facts. Returns false if they cannot all hold.
    pub fn assume_all(&mut self, arena: &Arena, conditions: &[Id]) -> bool {
        for _ in 0..ROUNDS_OVER_GIVENS {
            for &condition in conditions {
                let literal = Literal {
                    condition,
                    truth: true,
                };
                if !self.assume_parts(arena, literal, usize::MAX) {
                    self.forget_cached_facts();
                    return false;
                }
            }
            self.forget_cached_facts();
        }
        true
    }

    /// States `whole`, and the parts whose truth follows from it, up to `most` in all.
    fn assume_parts(&mut self, arena: &Arena, whole: Literal, most: usize) -> bool {
        let mut pending = Literals::new();
        let mut is_consistent = self.assume_literal(arena, whole, &mut pending);

        let mut parts_read = FxHashSet::default();
        while let Some(part) = pending.pop() {
            if parts_read.len() + 1 >= most {
                break;
            }
            if parts_read.insert(part) {
                is_consistent &= self.assume_literal(arena, part, &mut pending);
            }
        }
        is_consistent
    }

    /// States one literal, and adds those that follow from it to `pending`.
    fn assume_literal(&mut self, arena: &Arena, literal: Literal, pending: &mut Literals) -> bool {
        let Literal { condition, truth } = literal;
        let mut is_consistent = self.state(arena, condition, Facts::of_truth(Some(truth)));

        let mut follows = |condition: Id, truth: bool| pending.push(Literal { condition, truth });
        match (arena.op(condition), arena.args(condition), truth) {
            (Op::Not, &[inner], _) => follows(inner, !truth),
            (Op::All, &[lanes], true) | (Op::Any, &[lanes], false) | (Op::Splat, &[lanes], _) => {
                follows(lanes, truth);
            }
            (Op::And | Op::LogicAnd, &[a, b], true) | (Op::Or | Op::LogicOr, &[a, b], false) => {
                follows(a, truth);
                follows(b, truth);
            }
            (Op::Cast, &[number], _) if !arena.scalar(number).is_complex() => {
                let zero = Facts::exactly(Value::zero(arena.scalar(number)));
                is_consistent &= self.constrain(arena, number, Op::Ne, truth, zero);
            }
            (Op::IsNan, &[number], false) => {
                is_consistent &= self.state(arena, number, Facts::not_nan(arena.scalar(number)));
            }
            (Op::IsInf, &[number], false) => {
                is_consistent &=
                    self.state(arena, number, Facts::not_infinite(arena.scalar(number)));
            }
            (op, &[a, b], _) if op.is_comparison() && !arena.scalar(a).is_complex() => {
                is_consistent &= self.assume_comparison(arena, op, truth, a, b);
            }
            _ => {}
        }
        is_consistent
    }

    /// States that `a op b` has the value `truth`.
    fn assume_comparison(&mut self, arena: &Arena, op: Op, truth: bool, a: Id, b: Id) -> bool {
        let of_b = self.facts(arena, b);
        let mut is_consistent = self.constrain(arena, a, op, truth, of_b);

        let of_a = self.facts(arena, a);
        let mirrored = op.mirrored().unwrap_or(op);
        is_consistent &= self.constrain(arena, b, mirrored, truth, of_a);

        if arena.scalar(a).is_machine_int() {
            is_consistent &= self.bound_difference(arena, relation(op, truth), a, b);
        }
        is_consistent
    }

    /// States that `id op other` has the value `truth`, for some value that `other` allows.
    fn constrain(&mut self, arena: &Arena, id: Id, op: Op, truth: bool, other: Facts) -> bool {
        let own = self.facts(arena, id);
        let scalar = other.scalar;
        let facts = match (own.domain, other.domain) {
            (Domain::Int(own), Domain::Int(other)) => {
                match integers_related_to(relation(op, truth), scalar, own, other) {
                    Some(related) => Facts::of_int(scalar, related),
                    None => return false,
                }
            }
            (Domain::Float(_), Domain::Float(other)) => {
                // With a NaN, `!=` holds and every other comparison fails.
                let nan_would_do = truth == (op == Op::Ne);
                if nan_would_do && other.may_be_nan {
                    return true;
                }
                let related = floats_related_to(relation(op, truth), scalar, other);
                Facts::of_float(scalar, related.or_nan(nan_would_do))
            }
            _ => return true,
        };

        let facts = facts.resting_on(own.rests_on | other.rests_on);
        self.state_backward(arena, id, facts, BACKWARD_DEPTH)
    }
}

/// The comparison that holds between two numbers for which `op` has the value `truth`.
fn relation(op: Op, truth: bool) -> Op {
    if truth {
        op
    } else {
        op.negated().unwrap_or(op)
    }
}

/// Facts about a value of `own` that stands in the relation `op` to some value of `other`; `None` if none can.
fn integers_related_to(op: Op, scalar: Scalar, own: IntFacts, other: IntFacts) -> Option<IntFacts> {
    let Interval { low, high } = other.interval(scalar.is_signed());
    let related = match (op, other.constant()) {
        (Op::Lt, _) => Interval::new(scalar.least(), high - 1),
        (Op::Le, _) => Interval::new(scalar.least(), high),
        (Op::Gt, _) => Interval::new(low + 1, scalar.greatest()),
        (Op::Ge, _) => Interval::new(low, scalar.greatest()),
        (Op::Eq, _) => return Some(other),
        (Op::Ne, Some(bits)) => return own.without(bits),
        _ => return Some(own),
    };
    if related.is_empty() {
        return None;
    }
    Some(IntFacts::within(scalar.bits(), related))
}

/// The numbers that stand in the relation `op` to some number of `other`.
fn floats_related_to(op: Op, scalar: Scalar, other: FloatFacts) -> FloatFacts {
    // The zeros compare equal, so a bound at either admits both, or neither.
    let low = if other.low == 0.0 { -0.0 } else { other.low };
    let high = if other.high == 0.0 { 0.0 } else { other.high };
    match op {
        Op::Lt => FloatFacts::between(f64::NEG_INFINITY, -next_up(scalar, -high)),
        Op::Le => FloatFacts::between(f64::NEG_INFINITY, high),
        Op::Gt => FloatFacts::between(next_up(scalar, low), f64::INFINITY),
        Op::Ge => FloatFacts::between(low, f64::INFINITY),
        Op::Eq => FloatFacts::between(low, high).whole_if(other.is_whole),
        Op::Ne if other.is_bounded_to_zero() => FloatFacts::NUMBER.nonzero(),
        _ => FloatFacts::NUMBER,
    }
}

/// The least float of the type that is above `value`. Infinity stays as it is.
fn next_up(scalar: Scalar, value: f64) -> f64 {
    if value == f64::INFINITY {
        return value;
    }
    // Floats of one sign are in the order of their bits, by size.
    let bits = Value::from_float(scalar, value).bits;
    let next = if value == 0.0 {
        1
    } else if value > 0.0 {
        bits + 1
    } else {
        bits - 1
    };
    Value::from_bits(scalar, next).float()
}
