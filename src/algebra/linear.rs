//! Linear forms: an integer expression as `c₁·t₁ + … + cₙ·tₙ + c₀`, where the *terms* `t` are other nodes.
//!
//! The form is read through `+`, `-`, negation, `~`, constant factors and constant left shifts, and like terms are
//! added up on the way. `(a << 2) - (a - b) * 3 + 1` is `1·a + 3·b + 1`. Expressions that differ only in grouping
//! have the same terms and factors, so a fact about a form holds for all of them.
//!
//! Invariant: no factor is 0, and no node is a term twice. A form is a sum over the whole numbers, so one that is
//! read from a node equals it only modulo the width. To show that nothing wraps is the job of the analyses.

use super::chain::ChainReader;
use crate::ir::{Arena, Id, Op};
use smallvec::{SmallVec, smallvec};

/// Nodes, each with its factor.
pub type Terms = SmallVec<[(Id, i128); 4]>;

/// Factors stay this small, so that their products with 64-bit values, and sums of those, fit in 128 bits.
const LARGEST_FACTOR: u128 = 1 << 56;
const LARGEST_CONSTANT: u128 = 1 << 120;
const MOST_TERMS: usize = 16;
/// How many nodes are read for one form.
const MOST_PARTS: usize = 47;

/// A sum over the whole numbers, with its terms in the order in which they came.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Linear {
    pub terms: Terms,
    pub constant: i128,
}

/// One operation as a linear form of its operands: `a - b` is `1·a + -1·b`, and `~a` is `-1·a + -1`.
#[derive(Clone, Copy)]
pub struct Parts {
    /// Only the first `count` are in use.
    terms: [(Id, i128); 2],
    count: usize,
    pub constant: i128,
}

impl Parts {
    #[inline]
    pub fn terms(&self) -> &[(Id, i128)] {
        &self.terms[..self.count]
    }
}

/// The operation `id` as a linear form of its operands, if it equals one modulo its width.
#[inline]
pub fn decompose(arena: &Arena, id: Id) -> Option<Parts> {
    let scalar = arena.scalar(id);
    if !scalar.is_machine_int() {
        return None;
    }
    let sum = |terms: &[(Id, i128)], constant: i128| {
        let mut parts = Parts {
            terms: [(id, 0); 2],
            count: terms.len(),
            constant,
        };
        parts.terms[..terms.len()].copy_from_slice(terms);
        Some(parts)
    };
    // A factor is read as signed, so that `x * 255` on a `u8` is `-x`.
    let as_factor = |id: Id| Some(scalar.signed().wrap(arena.int_value(id)?));

    match (arena.op(id), arena.args(id)) {
        (Op::Const, _) => sum(&[], arena.int_value(id)?),
        (Op::Add, &[a, b]) => sum(&[(a, 1), (b, 1)], 0),
        (Op::Sub, &[a, b]) => sum(&[(a, 1), (b, -1)], 0),
        (Op::Neg, &[a]) => sum(&[(a, -1)], 0),
        (Op::Not, &[a]) => sum(&[(a, -1)], -1),
        (Op::Mul, &[a, b]) => match as_factor(b) {
            Some(factor) => sum(&[(a, factor)], 0),
            None => sum(&[(b, as_factor(a)?)], 0),
        },
        (Op::Shl, &[a, count]) => {
            let count = arena.value(count)?.bits as u32 & (scalar.bits() - 1);
            sum(&[(a, 1 << count)], 0)
        }
        _ => None,
    }
}

// A derived `clone` would copy the terms one by one.
impl Clone for Linear {
    fn clone(&self) -> Linear {
        Linear {
            terms: Terms::from_slice(&self.terms),
            constant: self.constant,
        }
    }
}

impl Linear {
    /// The form `1·id`.
    pub fn term(id: Id) -> Linear {
        Linear {
            terms: smallvec![(id, 1)],
            constant: 0,
        }
    }

    pub fn constant(constant: i128) -> Linear {
        Linear {
            terms: Terms::new(),
            constant,
        }
    }

    /// Whether this is the form `1·id`.
    pub fn is_term(&self, id: Id) -> bool {
        self.constant == 0 && self.terms[..] == [(id, 1)]
    }

    /// A form that equals `id` modulo its width. It is `1·id` where the form would be too large.
    pub fn wrapping(arena: &Arena, id: Id) -> Linear {
        let scalar = arena.scalar(id);
        let wrap = |number: i128| scalar.signed().wrap(number);

        let mut sum = Linear::default();
        let mut reader = ChainReader::new(id, 1);
        let mut parts_read = 0;
        while let Some((part, factor)) = reader.next_part() {
            parts_read += 1;
            if parts_read > MOST_PARTS {
                return Linear::term(id);
            }
            let Some(parts) = decompose(arena, part) else {
                sum.add_term(part, factor);
                continue;
            };
            let scaled = |own: i128| own.wrapping_mul(factor);
            sum.constant = sum.constant.wrapping_add(scaled(parts.constant));
            reader.open(
                parts
                    .terms()
                    .iter()
                    .map(|&(term, own)| (term, wrap(scaled(own)))),
            );
        }

        for (_, factor) in &mut sum.terms {
            *factor = wrap(*factor);
        }
        sum.drop_cancelled_terms();
        // A constant alone is the node's value, which has the type's own sign.
        sum.constant = if sum.terms.is_empty() {
            scalar.wrap(sum.constant)
        } else {
            wrap(sum.constant)
        };

        if sum.is_within_limits() {
            sum
        } else {
            Linear::term(id)
        }
    }

    fn add_term(&mut self, id: Id, factor: i128) {
        match self.terms.iter_mut().find(|(known, _)| *known == id) {
            Some((_, total)) => *total += factor,
            None => self.terms.push((id, factor)),
        }
    }

    fn drop_cancelled_terms(&mut self) {
        // Looking is cheaper than `retain`, and there are seldom any.
        if self.terms.iter().any(|&(_, factor)| factor == 0) {
            self.terms.retain(|(_, factor)| *factor != 0);
        }
    }

    fn is_within_limits(&self) -> bool {
        let is_small = |&(_, factor): &(Id, i128)| factor.unsigned_abs() <= LARGEST_FACTOR;
        self.terms.len() <= MOST_TERMS
            && self.terms.iter().all(is_small)
            && self.constant.unsigned_abs() <= LARGEST_CONSTANT
    }

    /// `self + factor · other`, unless that grows too large.
    pub fn plus(mut self, factor: i128, other: &Linear) -> Option<Linear> {
        // With a factor of 64 bits, no product with another factor overflows.
        let factor = i128::from(i64::try_from(factor).ok()?);
        for &(id, own) in &other.terms {
            self.add_term(id, own * factor);
        }
        self.drop_cancelled_terms();

        let added = other.constant.checked_mul(factor)?;
        self.constant = self.constant.checked_add(added)?;
        self.is_within_limits().then_some(self)
    }

    /// `factor · self`, unless that grows too large.
    pub fn times(&self, factor: i128) -> Option<Linear> {
        Linear::default().plus(factor, self)
    }

    /// The form with `term` left out.
    pub fn without(&self, term: Id) -> Linear {
        let mut rest = self.clone();
        rest.terms.retain(|(id, _)| *id != term);
        rest
    }

    /// The terms as a multiple of their direction.
    pub fn direction(&self) -> Direction {
        let mut terms = Terms::from_slice(&self.terms);
        terms.sort_unstable_by_key(|&(id, _)| id);

        let mut scale = self.common_factor();
        if terms.first().is_some_and(|&(_, factor)| factor < 0) {
            scale = -scale;
        }
        if scale != 1 {
            for (_, factor) in &mut terms {
                *factor /= scale;
            }
        }
        Direction { terms, scale }
    }

    /// The greatest common divisor of the factors; 1 if there are none.
    pub fn common_factor(&self) -> i128 {
        let mut common = 0;
        for &(_, factor) in &self.terms {
            if factor.abs() == 1 {
                return 1;
            }
            common = num_integer::gcd(common, factor);
        }
        common.max(1)
    }
}

/// A normal form that all multiples of some terms share: `6·b - 4·a` is -2 times `2·a - 3·b`.
pub struct Direction {
    /// In the order of their ids, with no common factor, and with a positive first factor.
    pub terms: Terms,
    /// What to multiply those by, to get the terms back.
    pub scale: i128,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Scalar;

    fn with_constant(arena: &mut Arena, op: Op, id: Id, constant: i128) -> Id {
        let constant = arena.int(arena.ty(id), constant);
        arena.apply(op, &[id, constant])
    }

    #[test]
    fn like_terms_are_added_up() {
        let mut arena = Arena::default();
        let a = arena.variable("a", Scalar::I32.into());
        let b = arena.variable("b", Scalar::I32.into());
        let shifted = with_constant(&mut arena, Op::Shl, a, 2);
        let difference = arena.apply(Op::Sub, &[a, b]);
        let tripled = with_constant(&mut arena, Op::Mul, difference, 3);
        let sum = arena.apply(Op::Sub, &[shifted, tripled]);
        let root = with_constant(&mut arena, Op::Add, sum, 1);

        let form = Linear::wrapping(&arena, root);
        assert_eq!(form.terms[..], [(a, 1), (b, 3)]);
        assert_eq!(form.constant, 1);
    }

    #[test]
    fn factors_wrap_at_the_width() {
        let mut arena = Arena::default();
        let x = arena.variable("x", Scalar::U8.into());
        let negated = with_constant(&mut arena, Op::Mul, x, 255);
        assert_eq!(Linear::wrapping(&arena, negated).terms[..], [(x, -1)]);

        let cancelled = arena.apply(Op::Add, &[negated, x]);
        assert_eq!(Linear::wrapping(&arena, cancelled), Linear::constant(0));
    }

    #[test]
    fn multiples_share_a_direction() {
        let mut arena = Arena::default();
        let a = arena.variable("a", Scalar::I32.into());
        let b = arena.variable("b", Scalar::I32.into());
        let form = Linear {
            terms: smallvec![(b, 6), (a, -4)],
            constant: 5,
        };

        let direction = form.direction();
        assert_eq!(direction.terms[..], [(a, 2), (b, -3)]);
        assert_eq!(direction.scale, -2);
    }
}
