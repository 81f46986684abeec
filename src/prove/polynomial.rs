//! Polynomials in several variables, as sums of monomials.
//!
//! `(x + 1) * (x + y)` is stored as `{x: 1, x·x: 1, x·y: 1, y: 1}`: a map from each monomial to
//! its coefficient. A monomial's factors are sorted and no coefficient is zero, so the form is
//! canonical: two polynomials are equal by the laws of a ring exactly when their maps are equal.
//!
//! `normal_form/` uses coefficients that wrap, and `arithmetic/` uses whole numbers of any size.
//! The optimizer has a polynomial of its own, so that a mistake there cannot prove itself right.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};
use smallvec::{SmallVec, smallvec};
use std::collections::BTreeMap;
use std::num::Wrapping;
use std::ops::{Add, Mul, Neg, Sub};

/// An element of a commutative ring.
pub trait Coefficient: Clone + Zero + One + Neg<Output = Self> {
    /// The product, with no copy of either operand.
    fn times(&self, other: &Self) -> Self;
}

impl Coefficient for BigInt {
    fn times(&self, other: &BigInt) -> BigInt {
        self * other
    }
}

impl Coefficient for Wrapping<u64> {
    fn times(&self, other: &Wrapping<u64>) -> Wrapping<u64> {
        self * other
    }
}

/// A product of variables, in order. A square has its variable twice, and 1 has none.
pub type Monomial<V> = SmallVec<[V; 4]>;

pub fn monomial_product<V: Copy + Ord>(a: &[V], b: &[V]) -> Monomial<V> {
    let mut factors: Monomial<V> = a.iter().chain(b).copied().collect();
    factors.sort_unstable();
    factors
}

/// A polynomial with variables of type `V` and coefficients of type `C`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Polynomial<V, C> {
    coefficients: BTreeMap<Monomial<V>, C>,
}

impl<V: Copy + Ord, C: Coefficient> Polynomial<V, C> {
    pub fn zero() -> Self {
        Polynomial {
            coefficients: BTreeMap::new(),
        }
    }

    pub fn constant(value: impl Into<C>) -> Self {
        Self::summand(Monomial::new(), value.into())
    }

    pub fn variable(variable: V) -> Self {
        Self::summand(smallvec![variable], C::one())
    }

    pub fn summand(monomial: Monomial<V>, coefficient: C) -> Self {
        let mut polynomial = Self::zero();
        polynomial.add_summand(monomial, coefficient);
        polynomial
    }

    pub fn add_summand(&mut self, monomial: Monomial<V>, coefficient: C) {
        let sum = match self.coefficients.remove(&monomial) {
            Some(earlier) => earlier + coefficient,
            None => coefficient,
        };
        if !sum.is_zero() {
            self.coefficients.insert(monomial, sum);
        }
    }

    pub fn is_zero(&self) -> bool {
        self.coefficients.is_empty()
    }

    pub fn count_summands(&self) -> usize {
        self.coefficients.len()
    }

    /// In the order of the monomials, so the constant comes first if there is one.
    pub fn summands(&self) -> impl Iterator<Item = (&Monomial<V>, &C)> {
        self.coefficients.iter()
    }

    pub fn monomials(&self) -> impl Iterator<Item = &Monomial<V>> {
        self.coefficients.keys()
    }

    pub fn coefficient(&self, monomial: &[V]) -> C {
        let found = self.coefficients.get(monomial);
        found.cloned().unwrap_or_else(C::zero)
    }

    pub fn constant_term(&self) -> C {
        self.coefficient(&[])
    }

    pub fn as_constant(&self) -> Option<C> {
        if self.monomials().all(Monomial::is_empty) {
            Some(self.constant_term())
        } else {
            None
        }
    }

    /// The polynomial as `slope * x + constant`, if it has one variable and is linear in it.
    pub fn as_line(&self) -> Option<Line<'_, V, C>> {
        let mut varying = self.summands().filter(|(monomial, _)| !monomial.is_empty());
        let (monomial, slope) = varying.next()?;
        if monomial.len() > 1 || varying.next().is_some() {
            return None;
        }
        Some(Line {
            variable: monomial[0],
            slope,
            constant: self.constant_term(),
        })
    }

    /// The variable, if the polynomial is one and nothing more.
    pub fn as_variable(&self) -> Option<V>
    where
        C: PartialEq,
    {
        let line = self.as_line()?;
        if line.slope.is_one() && line.constant.is_zero() {
            Some(line.variable)
        } else {
            None
        }
    }

    /// Changes each coefficient, and drops those that become zero.
    pub fn map_coefficients(mut self, change: impl Fn(&C) -> C) -> Self {
        self.coefficients.retain(|_, coefficient| {
            *coefficient = change(coefficient);
            !coefficient.is_zero()
        });
        self
    }

    /// Each summand of this times each of `other`, before like monomials are collected.
    pub fn multiply_out(&self, other: &Self) -> impl Iterator<Item = (Monomial<V>, C)> {
        self.summands().flat_map(move |(a, a_coefficient)| {
            other.summands().map(move |(b, b_coefficient)| {
                (monomial_product(a, b), a_coefficient.times(b_coefficient))
            })
        })
    }
}

/// `slope * variable + constant`.
pub struct Line<'a, V, C> {
    pub variable: V,
    pub slope: &'a C,
    pub constant: C,
}

impl<V: Copy + Ord> Polynomial<V, BigInt> {
    /// A measure of the memory that it takes.
    pub fn size(&self) -> u64 {
        let mut size = 0;
        for (monomial, coefficient) in self.summands() {
            size += 1 + monomial.len() as u64 / 4 + coefficient.bits() / 512;
        }
        size
    }

    /// The greatest common divisor of the coefficients.
    pub fn content(&self) -> BigInt {
        let mut content = BigInt::zero();
        for coefficient in self.coefficients.values() {
            content = content.gcd(coefficient);
        }
        content
    }

    /// This, negated if `sign` is negative.
    pub fn times_sign_of(&self, sign: &BigInt) -> Self {
        if sign.is_negative() {
            -self
        } else {
            self.clone()
        }
    }

    /// Puts `value / divisor` in place of `variable`, and clears the fractions by multiplying
    /// through by a power of `divisor`. That has to be positive, so that the sign is kept.
    ///
    /// Putting `y / 2` for `x` in `x·x + 1` gives `y·y + 4`.
    pub fn substitute(&self, variable: V, value: &Self, divisor: &BigInt) -> Self {
        let degree_of = |monomial: &Monomial<V>| degree_in(monomial, variable) as u32;
        let highest_degree = self.monomials().map(degree_of).max().unwrap_or(0);

        let mut result = Self::zero();
        for (monomial, coefficient) in self.summands() {
            let degree = degree_of(monomial);
            let mut other_factors = monomial.clone();
            other_factors.retain(|factor| *factor != variable);

            let scaled = coefficient * divisor.pow(highest_degree - degree);
            let mut product = Self::summand(other_factors, scaled);
            for _ in 0..degree {
                product = &product * value;
            }
            for (monomial, coefficient) in product.coefficients {
                result.add_summand(monomial, coefficient);
            }
        }
        result
    }
}

/// How often `variable` is a factor of `monomial`.
pub fn degree_in<V: Copy + Eq>(monomial: &[V], variable: V) -> usize {
    monomial.iter().filter(|&&other| other == variable).count()
}

impl<V: Copy + Ord, C: Coefficient> Add for &Polynomial<V, C> {
    type Output = Polynomial<V, C>;

    fn add(self, other: Self) -> Polynomial<V, C> {
        let mut sum = self.clone();
        for (monomial, coefficient) in other.summands() {
            sum.add_summand(monomial.clone(), coefficient.clone());
        }
        sum
    }
}

impl<V: Copy + Ord, C: Coefficient> Sub for &Polynomial<V, C> {
    type Output = Polynomial<V, C>;

    fn sub(self, other: Self) -> Polynomial<V, C> {
        let mut difference = self.clone();
        for (monomial, coefficient) in other.summands() {
            difference.add_summand(monomial.clone(), -coefficient.clone());
        }
        difference
    }
}

impl<V: Copy + Ord, C: Coefficient> Neg for &Polynomial<V, C> {
    type Output = Polynomial<V, C>;

    fn neg(self) -> Polynomial<V, C> {
        let mut negated = self.clone();
        for coefficient in negated.coefficients.values_mut() {
            *coefficient = -std::mem::replace(coefficient, C::zero());
        }
        negated
    }
}

impl<V: Copy + Ord, C: Coefficient> Mul for &Polynomial<V, C> {
    type Output = Polynomial<V, C>;

    fn mul(self, other: Self) -> Polynomial<V, C> {
        let mut product = Polynomial::zero();
        for (monomial, coefficient) in self.multiply_out(other) {
            product.add_summand(monomial, coefficient);
        }
        product
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    type Whole = Polynomial<char, BigInt>;

    #[test]
    fn equal_polynomials_have_one_form() {
        let x = Whole::variable('x');
        let y = Whole::variable('y');
        let factored = &(&x + &y) * &(&x - &y);
        let expanded = &(&x * &x) - &(&y * &y);
        assert_eq!(factored, expanded);
        assert!((&factored - &expanded).is_zero());
    }

    #[test]
    fn substituting_a_fraction_clears_its_divisor() {
        let x = Whole::variable('x');
        let y = Whole::variable('y');
        let before = &(&x * &x) + &Whole::constant(1);
        let after = before.substitute('x', &y, &BigInt::from(2));
        assert_eq!(after, &(&y * &y) + &Whole::constant(4));
    }
}
