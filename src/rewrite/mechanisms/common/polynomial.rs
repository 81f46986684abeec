//! Sparse polynomials in a few *unknowns*, which are the parts of an expression that are no sum or product.
//!
//! `(x + sin(y)) * x` is `x² + x·u`, with `u` for `sin(y)`. A polynomial is a map from exponents to coefficients, so
//! two that are equal have one form. The map is in lexicographic order, and its last term is the *leading* one.
//!
//! Invariant: no coefficient is zero. An operation gives `None` where its result would pass the limits, or be inexact.

use super::coefficient::{self, Coefficient};
use crate::ir::{Op, Scalar, Value};
use std::collections::BTreeMap;

pub const MOST_UNKNOWNS: usize = 12;
const HIGHEST_POWER: u8 = 100;

/// How much work a polynomial may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// The optimizer is looking for a gain, and gives up soon.
    Speculative,
    /// The user has asked for it, and accepts that coefficients round.
    Requested,
}

impl Effort {
    pub fn most_terms(self) -> usize {
        match self {
            Effort::Speculative => 32,
            Effort::Requested => 500,
        }
    }

    /// What lies beyond this many operations stays whole.
    pub fn most_operations_read(self) -> usize {
        match self {
            Effort::Speculative => 48,
            Effort::Requested => 2_000,
        }
    }
}

/// The exponent of each unknown.
pub type Powers = [u8; MOST_UNKNOWNS];

/// What polynomials need of their coefficients, beyond what sums do.
pub trait Ring: Coefficient {
    /// The operations that a draft looks into, besides whole powers.
    const OPERATIONS: &[Op];

    fn of_constant(value: Value) -> Option<Self>;
    /// `self + a · b`, unless that loses too much.
    fn plus_product(self, a: Self, b: Self, scalar: Scalar) -> Option<Self>;
    /// `self / divisor`, if the ring has it.
    fn quotient(self, divisor: Self) -> Option<Self>;
    /// Whether the type holds the product of the two exactly.
    fn multiplies_exactly(self, other: Self, scalar: Scalar) -> bool;
    fn of_whole(number: i64, scalar: Scalar) -> Self;
    fn as_whole(self) -> Option<i64>;
}

impl Ring for i64 {
    const OPERATIONS: &[Op] = &[Op::Add, Op::Sub, Op::Neg, Op::Mul];

    fn of_constant(value: Value) -> Option<i64> {
        Some(coefficient::wrapped(value.int(), value.scalar))
    }

    fn plus_product(self, a: i64, b: i64, scalar: Scalar) -> Option<i64> {
        Some(self.plus(a.times(b, scalar), scalar))
    }

    fn quotient(self, divisor: i64) -> Option<i64> {
        (self.checked_rem(divisor)? == 0).then(|| self / divisor)
    }

    fn multiplies_exactly(self, _: i64, _: Scalar) -> bool {
        true
    }

    fn of_whole(number: i64, scalar: Scalar) -> i64 {
        coefficient::wrapped(number.into(), scalar)
    }

    fn as_whole(self) -> Option<i64> {
        Some(self)
    }
}

impl Ring for f64 {
    const OPERATIONS: &[Op] = &[Op::Add, Op::Sub, Op::Neg, Op::Mul, Op::Div, Op::Sqrt];

    fn of_constant(value: Value) -> Option<f64> {
        value.float().is_normal().then(|| value.float())
    }

    /// Neither part may drown the other: the large one may cancel later, and the small one would be lost.
    fn plus_product(self, a: f64, b: f64, _: Scalar) -> Option<f64> {
        const WIDEST_RATIO: f64 = 1e6;
        let added = a * b;
        let total = self + added;
        let drowns = self != 0.0 && total.abs() > self.abs().min(added.abs()) * WIDEST_RATIO;
        (added.is_normal() && total.is_finite() && !drowns).then_some(total)
    }

    fn quotient(self, divisor: f64) -> Option<f64> {
        let quotient = self / divisor;
        quotient.is_normal().then_some(quotient)
    }

    fn multiplies_exactly(self, other: f64, scalar: Scalar) -> bool {
        const HIDDEN_BIT: u64 = 1 << (f64::MANTISSA_DIGITS - 1);
        let digits = |x: f64| f64::MANTISSA_DIGITS - (x.to_bits() | HIDDEN_BIT).trailing_zeros();
        digits(self) + digits(other) <= scalar.precision()
    }

    fn of_whole(number: i64, _: Scalar) -> f64 {
        number as f64
    }

    fn as_whole(self) -> Option<i64> {
        let is_exact = self.abs() < f64::from(f64::MANTISSA_DIGITS).exp2();
        (is_exact && self.fract() == 0.0).then_some(self as i64)
    }
}

/// One term of a polynomial.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Monomial<C> {
    pub coefficient: C,
    pub powers: Powers,
}

impl<C: Ring> Monomial<C> {
    pub fn number(coefficient: C) -> Self {
        Monomial {
            coefficient,
            powers: Powers::default(),
        }
    }

    pub fn is_number(self) -> bool {
        self.powers == Powers::default()
    }

    pub fn negated(mut self, scalar: Scalar) -> Self {
        self.coefficient = self.coefficient.negated(scalar);
        self
    }

    /// The quotient, if it has no negative exponent.
    pub fn over(mut self, divisor: Self) -> Option<Self> {
        self.coefficient = self.coefficient.quotient(divisor.coefficient)?;
        for (power, lost) in self.powers.iter_mut().zip(divisor.powers) {
            *power = power.checked_sub(lost)?;
        }
        Some(self)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Polynomial<C> {
    pub scalar: Scalar,
    effort: Effort,
    terms: BTreeMap<Powers, C>,
}

impl<C: Ring> Polynomial<C> {
    pub fn zero(scalar: Scalar, effort: Effort) -> Self {
        Polynomial {
            scalar,
            effort,
            terms: BTreeMap::new(),
        }
    }

    /// A polynomial over the same ring, of these terms. No two may have the same powers.
    pub fn with_terms(&self, terms: impl IntoIterator<Item = Monomial<C>>) -> Self {
        let mut polynomial = Polynomial::zero(self.scalar, self.effort);
        for term in terms {
            if term.coefficient != C::ZERO {
                polynomial.terms.insert(term.powers, term.coefficient);
            }
        }
        polynomial
    }

    pub fn len(&self) -> usize {
        self.terms.len()
    }

    /// The leading term comes last.
    pub fn terms(&self) -> impl DoubleEndedIterator<Item = Monomial<C>> + Clone {
        self.terms.iter().map(|(&powers, &coefficient)| Monomial {
            coefficient,
            powers,
        })
    }

    pub fn leading(&self) -> Option<Monomial<C>> {
        self.terms().next_back()
    }

    fn take_leading(&mut self) -> Option<Monomial<C>> {
        let leading = self.leading()?;
        self.terms.pop_last();
        Some(leading)
    }

    pub fn is_number(&self) -> bool {
        self.terms().all(Monomial::is_number)
    }

    /// Adds `factor · other`.
    pub fn add_multiple(&mut self, other: &Self, factor: Monomial<C>) -> Option<()> {
        for term in other.terms() {
            let powers: Powers = std::array::from_fn(|at| term.powers[at] + factor.powers[at]);
            if powers.iter().any(|&power| power > HIGHEST_POWER) {
                return None;
            }
            let present = self.terms.remove(&powers).unwrap_or(C::ZERO);
            let total = present.plus_product(term.coefficient, factor.coefficient, self.scalar)?;
            if total != C::ZERO {
                self.terms.insert(powers, total);
            }
        }
        if self.len() > self.effort.most_terms() {
            return None;
        }
        Some(())
    }

    /// Two sums are multiplied out only if no product of their coefficients rounds. The terms may nearly cancel, and
    /// an error in one would then be all that is left.
    pub fn times(&self, other: &Self) -> Option<Self> {
        let must_be_exact = self.len() > 1 && other.len() > 1 && self.effort == Effort::Speculative;
        let mut product = self.with_terms([]);
        for factor in other.terms() {
            let is_exact = |own: &C| own.multiplies_exactly(factor.coefficient, self.scalar);
            if must_be_exact && !self.terms.values().all(is_exact) {
                return None;
            }
            product.add_multiple(self, factor)?;
        }
        Some(product)
    }

    /// Long division. `None` if it leaves a remainder.
    pub fn divided_by(&self, divisor: &Self) -> Option<Self> {
        let mut lower_terms = divisor.clone();
        let leading = lower_terms.take_leading()?;
        let mut rest = self.clone();
        let mut quotient = self.with_terms([]);
        while let Some(highest) = rest.take_leading() {
            if quotient.len() == self.effort.most_terms() {
                return None;
            }
            let term = highest.over(leading)?;
            rest.add_multiple(&lower_terms, term.negated(self.scalar))?;
            quotient.terms.insert(term.powers, term.coefficient);
        }
        Some(quotient)
    }

    pub fn divided_by_number(&self, divisor: C) -> Option<Self> {
        self.divided_by(&self.with_terms([Monomial::number(divisor)]))
    }

    /// The number and the sum whose square it multiplies, if the polynomial has that form.
    pub fn as_square(&self) -> Option<(C, Self)> {
        if self.len() <= 2 {
            return None;
        }
        let factor = self.leading()?.coefficient;
        let root = self.divided_by_number(factor)?.square_root(C::ONE)?;
        Some((factor, root))
    }

    /// The square root whose leading coefficient is `first`, found term by term as a number's is digit by digit.
    pub fn square_root(mut self, first: C) -> Option<Self> {
        let scalar = self.scalar;
        let highest = self.take_leading()?;
        if highest.powers.iter().any(|power| power % 2 == 1)
            || highest.coefficient != first.times(first, scalar)
        {
            return None;
        }
        let leading = Monomial {
            coefficient: first,
            powers: highest.powers.map(|power| power / 2),
        };
        let doubled = |mut term: Monomial<C>| {
            term.coefficient = term.coefficient.plus(term.coefficient, scalar);
            term
        };

        let mut root = self.with_terms([leading]);
        // Each new term t of the root r accounts for 2rt + t² of what is left.
        while let Some(highest) = self.leading() {
            let term = highest.over(doubled(leading))?;
            let is_new = root.terms().all(|earlier| term.powers < earlier.powers);
            if !is_new || root.len() >= MOST_UNKNOWNS {
                return None;
            }
            self.add_multiple(&root, doubled(term).negated(scalar))?;
            self.add_multiple(&self.with_terms([term]), term.negated(scalar))?;
            root.terms.insert(term.powers, term.coefficient);
        }
        Some(root)
    }
}
