//! Polynomials with whole coefficients of any size.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};
use smallvec::{SmallVec, smallvec};
use std::collections::BTreeMap;
use std::ops::{Add, Mul, Neg, Sub};

/// An unknown number.
pub type Atom = u32;

/// Sorted factors.
pub type Monomial = SmallVec<[Atom; 4]>;

pub fn monomial_product(a: &[Atom], b: &[Atom]) -> Monomial {
    let mut factors: Monomial = a.iter().chain(b).copied().collect();
    factors.sort_unstable();
    factors
}

/// No coefficient is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Polynomial(BTreeMap<Monomial, BigInt>);

impl Polynomial {
    pub fn constant(value: impl Into<BigInt>) -> Polynomial {
        Polynomial::of(Monomial::new(), value.into())
    }

    pub fn atom(atom: Atom) -> Polynomial {
        Polynomial::of(smallvec![atom], BigInt::one())
    }

    pub fn of(monomial: Monomial, coefficient: BigInt) -> Polynomial {
        let mut polynomial = Polynomial::default();
        polynomial.accumulate(monomial, coefficient);
        polynomial
    }

    fn accumulate(&mut self, monomial: Monomial, coefficient: BigInt) {
        let sum = self.0.remove(&monomial).unwrap_or_default() + coefficient;
        if !sum.is_zero() {
            self.0.insert(monomial, sum);
        }
    }

    /// The constant comes first, if there is one.
    pub fn summands(&self) -> impl ExactSizeIterator<Item = (&Monomial, &BigInt)> + Clone {
        self.0.iter()
    }

    pub fn monomials(&self) -> impl Iterator<Item = &Monomial> + Clone {
        self.0.keys()
    }

    /// A measure of the memory that it takes.
    pub fn size(&self) -> u64 {
        self.summands()
            .map(|(monomial, coefficient)| 1 + monomial.len() as u64 / 4 + coefficient.bits() / 512)
            .sum()
    }

    pub fn coefficient(&self, monomial: &[Atom]) -> BigInt {
        self.0.get(monomial).cloned().unwrap_or_default()
    }

    pub fn as_constant(&self) -> Option<BigInt> {
        self.monomials()
            .all(Monomial::is_empty)
            .then(|| self.coefficient(&[]))
    }

    /// `(x, a, b)` where this is `a * x + b`.
    pub fn as_linear(&self) -> Option<(Atom, &BigInt, BigInt)> {
        let mut varying = self.summands().filter(|(monomial, _)| !monomial.is_empty());
        let (monomial, coefficient) = varying.next()?;
        (monomial.len() == 1 && varying.next().is_none())
            .then(|| (monomial[0], coefficient, self.coefficient(&[])))
    }

    /// The greatest common divisor of the coefficients.
    pub fn content(&self) -> BigInt {
        self.0
            .values()
            .fold(BigInt::zero(), |content, coefficient| {
                content.gcd(coefficient)
            })
    }

    /// `divisor` has to divide every coefficient.
    pub fn divided(&self, divisor: &BigInt) -> Polynomial {
        Polynomial(
            self.summands()
                .map(|(monomial, coefficient)| (monomial.clone(), coefficient / divisor))
                .collect(),
        )
    }

    /// A positive multiple of this, with `value / divisor` in place of `atom`. `divisor` has to be positive.
    pub fn substitute(&self, atom: Atom, value: &Polynomial, divisor: &BigInt) -> Polynomial {
        let degree_of =
            |monomial: &Monomial| monomial.iter().filter(|&&factor| factor == atom).count() as u32;
        let degree = self.monomials().map(degree_of).max().unwrap_or(0);
        let mut result = Polynomial::default();
        for (monomial, coefficient) in self.summands() {
            let rest = monomial
                .iter()
                .copied()
                .filter(|&factor| factor != atom)
                .collect();
            let start = Polynomial::of(
                rest,
                coefficient * divisor.pow(degree - degree_of(monomial)),
            );
            let product = (0..degree_of(monomial)).fold(start, |product, _| &product * value);
            product
                .0
                .into_iter()
                .for_each(|(monomial, coefficient)| result.accumulate(monomial, coefficient));
        }
        result
    }

    /// This, or its negation.
    pub fn signed_as(&self, sign: &BigInt) -> Polynomial {
        if sign.is_negative() {
            -self
        } else {
            self.clone()
        }
    }
}

impl Add for &Polynomial {
    type Output = Polynomial;

    fn add(self, other: &Polynomial) -> Polynomial {
        let mut sum = self.clone();
        other.summands().for_each(|(monomial, coefficient)| {
            sum.accumulate(monomial.clone(), coefficient.clone())
        });
        sum
    }
}

impl Neg for &Polynomial {
    type Output = Polynomial;

    fn neg(self) -> Polynomial {
        Polynomial(
            self.summands()
                .map(|(monomial, coefficient)| (monomial.clone(), -coefficient))
                .collect(),
        )
    }
}

impl Sub for &Polynomial {
    type Output = Polynomial;

    fn sub(self, other: &Polynomial) -> Polynomial {
        self + &-other
    }
}

impl Mul for &Polynomial {
    type Output = Polynomial;

    fn mul(self, other: &Polynomial) -> Polynomial {
        let mut product = Polynomial::default();
        for (a, a_coefficient) in self.summands() {
            for (b, b_coefficient) in other.summands() {
                product.accumulate(monomial_product(a, b), a_coefficient * b_coefficient);
            }
        }
        product
    }
}
