//! Reads an expression as a sum of multiples of terms, and writes such a sum with few operations.

use super::order;
use crate::algebra::linear::decompose;
use crate::ir::{Arena, Id, Op, Scalar, Type, Value};
use crate::rewrite::workspace::Workspace;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

/// How many operations that are used elsewhere too one sum may look into.
const SHARED_OPERATIONS: usize = 48;

/// Multiples of an operation's operands, and a constant.
type Split<F> = (SmallVec<[(Id, F); 2]>, F);

/// A factor of a term: an integer modulo the width, or a real number.
pub trait Factor: Copy + PartialEq {
    const ZERO: Self;
    const ONE: Self;

    fn split(arena: &Arena, id: Id) -> Option<Split<Self>>;
    fn plus(self, other: Self, scalar: Scalar) -> Self;
    fn times(self, other: Self, scalar: Scalar) -> Self;
    fn negated(self, scalar: Scalar) -> Self;
    fn reciprocal(self) -> Option<Self>;
    /// Whether it is better written as the subtraction of its negation.
    fn is_negative(self, scalar: Scalar) -> bool;
    /// `None` where the type cannot hold it.
    fn value(self, scalar: Scalar) -> Option<Value>;
    fn key(self) -> u64;
    fn text(self, scalar: Scalar) -> String;
}

impl Factor for i64 {
    const ZERO: i64 = 0;
    const ONE: i64 = 1;

    #[inline]
    fn split(arena: &Arena, id: Id) -> Option<Split<i64>> {
        let (parts, scalar) = (decompose(arena, id)?, arena.scalar(id).signed());
        let mut terms = SmallVec::new();
        for &(term, factor) in parts.terms() {
            terms.push((term, scalar.wrap(factor) as i64));
        }
        Some((terms, scalar.wrap(parts.constant) as i64))
    }

    fn plus(self, other: i64, scalar: Scalar) -> i64 {
        let spare = 64 - scalar.bits();
        self.wrapping_add(other) << spare >> spare
    }

    fn times(self, other: i64, scalar: Scalar) -> i64 {
        self.wrapping_mul(other).plus(0, scalar)
    }

    fn negated(self, scalar: Scalar) -> i64 {
        self.times(-1, scalar)
    }

    fn reciprocal(self) -> Option<i64> {
        None
    }

    fn is_negative(self, scalar: Scalar) -> bool {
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

impl Factor for f64 {
    const ZERO: f64 = 0.0;
    const ONE: f64 = 1.0;

    fn split(arena: &Arena, id: Id) -> Option<Split<f64>> {
        let constant = |id: Id| {
            arena
                .value(id)
                .map(Value::float)
                .filter(|value| value.is_finite())
        };
        Some(match (arena.op(id), arena.args(id)) {
            (Op::Const, _) => (SmallVec::new(), constant(id)?),
            (Op::Add, &[a, b]) => (smallvec![(a, 1.0), (b, 1.0)], 0.0),
            (Op::Sub, &[a, b]) => (smallvec![(a, 1.0), (b, -1.0)], 0.0),
            (Op::Neg, &[a]) => (smallvec![(a, -1.0)], 0.0),
            (Op::Mul, &[a, b]) => (
                smallvec![
                    constant(b)
                        .map(|factor| (a, factor))
                        .or_else(|| Some((b, constant(a)?)))?
                ],
                0.0,
            ),
            (Op::Div, &[a, b]) => (
                smallvec![(a, 1.0 / constant(b).filter(|&divisor| divisor != 0.0)?)],
                0.0,
            ),
            _ => return None,
        })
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
        let value = Value::from_float(scalar, self);
        let is_close =
            (value.float() - self).abs() <= self.abs() / f64::from(scalar.precision() - 1).exp2();
        (value.float().is_finite() && is_close).then_some(value)
    }

    fn key(self) -> u64 {
        self.to_bits()
    }

    fn text(self, scalar: Scalar) -> String {
        crate::syntax::value_text(Value::from_float(scalar, self))
    }
}

#[derive(Clone, Debug)]
pub struct Sum<F> {
    pub ty: Type,
    /// Each term once, in the order in which they came. A factor may be zero.
    pub terms: SmallVec<[(Id, F); 8]>,
    pub constant: F,
    /// The operations that were read, and how many of them have no other user.
    pub operations: usize,
    pub own_operations: usize,
    /// Whether an operation that is used elsewhere too was left as a term.
    pub has_shared_sum: bool,
    /// Whether a sum inside was multiplied out.
    pub has_scaled_sum: bool,
    positions: FxHashMap<Id, usize>,
}

impl<F: Factor> Sum<F> {
    pub fn new(ty: Type) -> Sum<F> {
        Sum {
            ty,
            terms: SmallVec::new(),
            constant: F::ZERO,
            operations: 0,
            own_operations: 0,
            has_shared_sum: false,
            has_scaled_sum: false,
            positions: FxHashMap::default(),
        }
    }

    /// Adds `factor · root`. It looks into a shared part only where `opens` says so, and tells `seen` each term and
    /// constant that it comes to.
    pub fn read(
        &mut self,
        work: &Workspace,
        root: Id,
        factor: F,
        opens: impl Fn(Id) -> bool,
        mut seen: impl FnMut(Option<Id>, F),
    ) {
        let (arena, scalar) = (&work.arena, self.ty.scalar);
        let mut pending: SmallVec<[(Id, F, bool); 8]> = smallvec![(root, factor, true)];
        while let Some((id, factor, is_under_own)) = pending.pop() {
            let is_own = id == root || (is_under_own && work.uses.count(id) <= 1);
            let is_constant = arena.op(id) == Op::Const;
            let may_open =
                || opens(id) && self.operations - self.own_operations < SHARED_OPERATIONS;
            match F::split(arena, id) {
                Some((parts, constant)) if is_own || is_constant || may_open() => {
                    self.operations += usize::from(!is_constant);
                    self.own_operations += usize::from(is_own && !is_constant);
                    self.has_scaled_sum |=
                        parts.len() > 1 && factor != F::ONE && factor != F::ONE.negated(scalar);
                    if constant != F::ZERO {
                        seen(None, constant.times(factor, scalar));
                        self.constant = self.constant.plus(constant.times(factor, scalar), scalar);
                    }
                    for &(part, own) in parts.iter().rev() {
                        pending.push((part, own.times(factor, scalar), is_own));
                    }
                }
                parts => {
                    self.has_shared_sum |= parts.is_some();
                    seen(Some(id), factor);
                    self.add(id, factor);
                }
            }
        }
    }

    pub fn add(&mut self, term: Id, factor: F) {
        const SEARCHED_IN_ORDER: usize = 16;
        let position = if self.terms.len() < SEARCHED_IN_ORDER {
            self.terms.iter().position(|&(known, _)| known == term)
        } else {
            let indexed = self.positions.len();
            self.positions.extend(
                self.terms[indexed..]
                    .iter()
                    .map(|&(term, _)| term)
                    .zip(indexed..),
            );
            self.positions.get(&term).copied()
        };
        match position {
            Some(at) => self.terms[at].1 = self.terms[at].1.plus(factor, self.ty.scalar),
            None => self.terms.push((term, factor)),
        }
    }

    /// The fewest operations that `write` can need for the sum.
    pub fn least_operations(&self) -> usize {
        let scalar = self.ty.scalar;
        let mut factors = self
            .terms
            .iter()
            .map(|&(_, factor)| factor)
            .filter(|&factor| factor != F::ZERO);
        let summands = factors.clone().count() + usize::from(self.constant != F::ZERO);
        summands.saturating_sub(1)
            + usize::from(
                factors.any(|factor| factor != F::ONE && factor != F::ONE.negated(scalar)),
            )
    }

    /// The sum as an expression. Terms whose factors are of one size share a multiplication.
    pub fn write(&self, work: &mut Workspace) -> Option<Id> {
        let scalar = self.ty.scalar;
        let size = |factor: F| {
            if factor.is_negative(scalar) {
                factor.negated(scalar)
            } else {
                factor
            }
        };
        let mut terms: SmallVec<[(Id, F); 8]> = self
            .terms
            .iter()
            .copied()
            .filter(|&(_, factor)| factor != F::ZERO)
            .collect();
        terms.sort_by_key(|&(_, factor)| size(factor).key());
        let has_positive = terms.iter().any(|&(_, factor)| !factor.is_negative(scalar));
        let mut needs_positive = !has_positive && self.constant == F::ZERO;
        let mut summands = order::Summands::new();
        for group in terms.chunk_by(|a, b| size(a.1) == size(b.1)) {
            let mut factor = size(group[0].1);
            let mut members: order::Summands = group
                .iter()
                .map(|&(term, own)| (term, own.is_negative(scalar)))
                .collect();
            if factor == F::ONE {
                summands.extend(members);
                continue;
            }
            let mut is_subtracted = members.iter().all(|&(_, is_subtracted)| is_subtracted);
            members
                .iter_mut()
                .for_each(|member| member.1 ^= is_subtracted);
            if is_subtracted && std::mem::take(&mut needs_positive) {
                (factor, is_subtracted) = (factor.negated(scalar), false);
            }
            let inner = order::join(&mut work.arena, members)?;
            summands.push((multiple(work, inner, factor.value(scalar)?), is_subtracted));
        }
        if self.constant != F::ZERO || summands.is_empty() {
            let is_subtracted = self.constant.is_negative(scalar)
                && summands.iter().any(|&(_, is_subtracted)| !is_subtracted);
            let constant = if is_subtracted {
                size(self.constant)
            } else {
                self.constant.plus(F::ZERO, scalar)
            };
            summands.push((
                work.arena.constant(constant.value(scalar)?, self.ty.lanes),
                is_subtracted,
            ));
        }
        order::join(&mut work.arena, summands)
    }
}

/// `term · factor`, as the shift that is in use already if there is one.
fn multiple(work: &mut Workspace, term: Id, factor: Value) -> Id {
    let ty = work.arena.ty(term);
    if ty.scalar.is_int() && factor.bits.is_power_of_two() {
        let count = work.arena.int(ty, factor.bits.trailing_zeros().into());
        if let Some(shift) = work
            .arena
            .find(Op::Shl, ty, &[term, count])
            .filter(|&shift| work.uses.count(shift) > 0)
        {
            return shift;
        }
    }
    let factor = work.arena.constant(factor, ty.lanes);
    work.arena.node(Op::Mul, ty, &[term, factor])
}
