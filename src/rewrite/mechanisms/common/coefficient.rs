//! The numbers that multiply the terms of a sum: integers modulo the width, or real numbers.
//!
//! Both are rings, so one algorithm gathers terms for both. An integer is kept sign-extended in an `i64`, whatever its
//! type's sign: on a `u8`, 255 is -1. A real number is kept in an `f64`, and rounded to its type when it is written.

use crate::algebra::linear::decompose;
use crate::ir::{Arena, Id, Op, Scalar, Value};
use crate::syntax::value_text;
use smallvec::{SmallVec, smallvec};
use std::fmt::Debug;

/// One operation as multiples of its operands, and a constant: `a - b` is `1·a + -1·b + 0`.
pub struct Split<C> {
    pub terms: SmallVec<[(Id, C); 2]>,
    pub constant: C,
}

pub trait Coefficient: Copy + PartialEq + Debug {
    const ZERO: Self;
    const ONE: Self;
    const MINUS_ONE: Self;

    /// `id` as multiples of its operands, if it is such a sum.
    fn split(arena: &Arena, id: Id) -> Option<Split<Self>>;
    fn plus(self, other: Self, scalar: Scalar) -> Self;
    fn times(self, other: Self, scalar: Scalar) -> Self;
    fn negated(self, scalar: Scalar) -> Self;
    fn reciprocal(self) -> Option<Self>;
    /// Whether it is better written as the subtraction of its negation.
    fn is_negative(self, scalar: Scalar) -> bool;
    /// `None` where the type cannot hold it.
    fn value(self, scalar: Scalar) -> Option<Value>;
    /// A key that sorts equal coefficients together.
    fn key(self) -> u64;
    fn text(self, scalar: Scalar) -> String;

    fn magnitude(self, scalar: Scalar) -> Self {
        if self.is_negative(scalar) {
            self.negated(scalar)
        } else {
            self
        }
    }

    /// Whether it takes no multiplication.
    fn is_unit(self) -> bool {
        self == Self::ONE || self == Self::MINUS_ONE
    }
}

impl Coefficient for i64 {
    const ZERO: i64 = 0;
    const ONE: i64 = 1;
    const MINUS_ONE: i64 = -1;

    #[inline]
    fn split(arena: &Arena, id: Id) -> Option<Split<i64>> {
        let parts = decompose(arena, id)?;
        let scalar = arena.scalar(id);
        let mut terms = SmallVec::new();
        for &(term, factor) in parts.terms() {
            terms.push((term, wrapped(factor, scalar)));
        }
        let constant = wrapped(parts.constant, scalar);
        Some(Split { terms, constant })
    }

    fn plus(self, other: i64, scalar: Scalar) -> i64 {
        sign_extended(self.wrapping_add(other), scalar)
    }

    fn times(self, other: i64, scalar: Scalar) -> i64 {
        sign_extended(self.wrapping_mul(other), scalar)
    }

    fn negated(self, scalar: Scalar) -> i64 {
        self.times(-1, scalar)
    }

    fn reciprocal(self) -> Option<i64> {
        None
    }

    fn is_negative(self, scalar: Scalar) -> bool {
        // The least value is its own negation.
        self < 0 && self.negated(scalar) != self
    }

    fn value(self, scalar: Scalar) -> Option<Value> {
        Some(Value::from_int(scalar, self.into()))
    }

    fn key(self) -> u64 {
        self as u64
    }

    fn text(self, _: Scalar) -> String {
        self.to_string()
    }
}

/// A whole number as a coefficient of the type `scalar`.
#[inline]
pub fn wrapped(number: i128, scalar: Scalar) -> i64 {
    sign_extended(number as i64, scalar)
}

#[inline]
fn sign_extended(bits: i64, scalar: Scalar) -> i64 {
    let spare = 64 - scalar.bits();
    bits << spare >> spare
}

impl Coefficient for f64 {
    const ZERO: f64 = 0.0;
    const ONE: f64 = 1.0;
    const MINUS_ONE: f64 = -1.0;

    fn split(arena: &Arena, id: Id) -> Option<Split<f64>> {
        let finite = |id: Id| {
            let value = arena.value(id)?.float();
            value.is_finite().then_some(value)
        };
        let mut constant = 0.0;
        let terms = match (arena.op(id), arena.args(id)) {
            (Op::Const, _) => {
                constant = finite(id)?;
                smallvec![]
            }
            (Op::Add, &[a, b]) => smallvec![(a, 1.0), (b, 1.0)],
            (Op::Sub, &[a, b]) => smallvec![(a, 1.0), (b, -1.0)],
            (Op::Neg, &[a]) => smallvec![(a, -1.0)],
            (Op::Mul, &[a, b]) => match finite(b) {
                Some(factor) => smallvec![(a, factor)],
                None => smallvec![(b, finite(a)?)],
            },
            (Op::Div, &[a, b]) => smallvec![(a, finite(b)?.reciprocal()?)],
            _ => return None,
        };
        Some(Split { terms, constant })
    }

    fn plus(self, other: f64, _: Scalar) -> f64 {
        self + other
    }

    fn times(self, other: f64, _: Scalar) -> f64 {
        self * other
    }

    fn negated(self, _: Scalar) -> f64 {
        -self
    }

    fn reciprocal(self) -> Option<f64> {
        (self != 0.0).then(|| 1.0 / self)
    }

    fn is_negative(self, _: Scalar) -> bool {
        self < 0.0
    }

    fn value(self, scalar: Scalar) -> Option<Value> {
        let rounded = Value::from_float(scalar, self);
        // A larger error means that the number overflowed the type, or underflowed it.
        let last_place = self.abs() / f64::from(scalar.precision() - 1).exp2();
        let is_close = (rounded.float() - self).abs() <= last_place;
        (rounded.float().is_finite() && is_close).then_some(rounded)
    }

    fn key(self) -> u64 {
        self.to_bits()
    }

    fn text(self, scalar: Scalar) -> String {
        value_text(Value::from_float(scalar, self))
    }
}
