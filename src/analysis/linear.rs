//! Integer expressions as sums of multiples of other nodes.

use crate::ir::{Arena, Id, Op};
use smallvec::SmallVec;

/// Nodes with their factors, none of them zero.
pub type Terms = SmallVec<[(Id, i128); 4]>;

/// Factors stay this small, so that their products with 64-bit values, and sums of those, fit in 128 bits.
const LARGEST_FACTOR: i128 = 1 << 56;
const LARGEST_CONSTANT: i128 = 1 << 120;
const MOST_TERMS: usize = 16;

/// A sum over the whole numbers, with terms in the order in which they came.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Linear {
    pub terms: Terms,
    pub constant: i128,
}

/// One operation as `Σ factor · operand + constant`.
#[derive(Clone, Copy)]
pub struct Parts {
    terms: [(Id, i128); 2],
    count: usize,
    pub constant: i128,
}

impl Parts {
    pub fn terms(&self) -> &[(Id, i128)] {
        &self.terms[..self.count]
    }
}

/// The parts of a sum that equals `id` modulo its width.
#[inline]
pub fn decompose(arena: &Arena, id: Id) -> Option<Parts> {
    let scalar = arena.scalar(id);
    let sum = |terms: &[(Id, i128)], constant: i128| {
        let count = terms.len();
        Some(Parts {
            terms: std::array::from_fn(|at| terms.get(at).copied().unwrap_or((id, 0))),
            count,
            constant,
        })
    };
    let constant = |id: Id| arena.int_value(id).map(|value| scalar.signed().wrap(value));
    match (arena.op(id), arena.args(id)) {
        _ if !scalar.is_machine_int() => None,
        (Op::Const, _) => sum(&[], arena.int_value(id)?),
        (Op::Add, &[a, b]) => sum(&[(a, 1), (b, 1)], 0),
        (Op::Sub, &[a, b]) => sum(&[(a, 1), (b, -1)], 0),
        (Op::Neg, &[a]) => sum(&[(a, -1)], 0),
        (Op::Not, &[a]) => sum(&[(a, -1)], -1),
        (Op::Mul, &[a, b]) => sum(
            &[constant(b)
                .map(|factor| (a, factor))
                .or_else(|| Some((b, constant(a)?)))?],
            0,
        ),
        (Op::Shl, &[a, count]) => sum(
            &[(
                a,
                1 << (arena.value(count)?.bits as u32 & (scalar.bits() - 1)),
            )],
            0,
        ),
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
    pub fn term(id: Id) -> Linear {
        Linear {
            terms: smallvec::smallvec![(id, 1)],
            constant: 0,
        }
    }

    /// A sum that equals `id` modulo its width. It is `id` alone where the sum would be too long.
    pub fn wrapping(arena: &Arena, id: Id) -> Linear {
        const MOST_OPERATIONS: usize = 48;
        let scalar = arena.scalar(id);
        let mut pending: SmallVec<[(Id, i128); 8]> = smallvec::smallvec![(id, 1)];
        let mut sum = Linear::default();
        for _ in 0..MOST_OPERATIONS {
            let Some((next, factor)) = pending.pop() else {
                sum.terms
                    .iter_mut()
                    .for_each(|(_, factor)| *factor = scalar.signed().wrap(*factor));
                sum.terms.retain(|(_, factor)| *factor != 0);
                sum.constant = if sum.terms.is_empty() {
                    scalar
                } else {
                    scalar.signed()
                }
                .wrap(sum.constant);
                return sum.checked().unwrap_or_else(|| Linear::term(id));
            };
            match decompose(arena, next) {
                Some(parts) => {
                    sum.constant = sum
                        .constant
                        .wrapping_add(parts.constant.wrapping_mul(factor));
                    for &(part, own) in parts.terms().iter().rev() {
                        pending.push((part, scalar.signed().wrap(own.wrapping_mul(factor))));
                    }
                }
                None => sum.add_term(next, factor),
            }
        }
        Linear::term(id)
    }

    fn add_term(&mut self, id: Id, factor: i128) {
        match self.terms.iter_mut().find(|(known, _)| *known == id) {
            Some((_, total)) => *total += factor,
            None => self.terms.push((id, factor)),
        }
    }

    fn checked(self) -> Option<Linear> {
        let is_small = self.terms.len() <= MOST_TERMS
            && self
                .terms
                .iter()
                .all(|(_, factor)| factor.abs() <= LARGEST_FACTOR);
        (is_small && self.constant.unsigned_abs() <= LARGEST_CONSTANT as u128).then_some(self)
    }

    /// `self + factor · other`, unless that grows too large.
    pub fn plus(mut self, factor: i128, other: &Linear) -> Option<Linear> {
        // Both are small, so their product fits.
        i64::try_from(factor).ok()?;
        for &(id, own) in &other.terms {
            self.add_term(id, own * factor);
        }
        self.terms.retain(|(_, factor)| *factor != 0);
        self.constant = self
            .constant
            .checked_add(other.constant.checked_mul(factor)?)?;
        self.checked()
    }

    pub fn without(&self, term: Id) -> Linear {
        let mut rest = self.clone();
        rest.terms.retain(|(id, _)| *id != term);
        rest
    }

    /// The terms in a form that all their multiples share, and the factor that gives these terms from that form.
    pub fn direction(&self) -> (Terms, i128) {
        let mut terms = Terms::from_slice(&self.terms);
        terms.sort_unstable();
        let scale = self.common_factor() * terms.first().map_or(1, |(_, factor)| factor.signum());
        if scale != 1 {
            terms.iter_mut().for_each(|(_, factor)| *factor /= scale);
        }
        (terms, scale)
    }

    /// The greatest common divisor of the factors; 1 if there are none.
    pub fn common_factor(&self) -> i128 {
        self.terms
            .iter()
            .fold(0, |common, &(_, factor)| gcd(common, factor.abs()))
            .max(1)
    }
}

pub fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 {
        a
    } else if b == 1 {
        1
    } else {
        gcd(b, a % b)
    }
}
