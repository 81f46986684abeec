//! Multiplies inequalities, to give the linear solver what linearising loses.
//!
//! To the linear solver `a·c` and `b·c` are unrelated variables, so it sees no contradiction in
//! `b - a > 0`, `c > 0` and `a·c - b·c >= 0`. But a product of positive numbers is positive, and
//! the first two multiply to `b·c - a·c > 0`, which contradicts the third. A proof that adds up
//! such products is a simple case of a Positivstellensatz certificate.
//!
//! Every product follows from the facts, so leaving one out can only cost a proof. To keep them
//! few, a product is made only if it brings in no new monomial.

use super::facts::Fact;
use super::{Atom, Monomial, Polynomial};
use crate::prove::polynomial::monomial_product;
use num_bigint::BigInt;
use num_traits::{Signed, Zero};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// The factors of a monomial of a higher degree are not used as multipliers.
const DEGREE_LIMIT: usize = 6;
const PRODUCT_LIMIT: usize = 250;
/// The squares whose roots are multiplied with each other.
const SQUARE_LIMIT: usize = 4;
/// The cofactors that are offered for a fork on their sign.
const COFACTOR_LIMIT: usize = 2;

/// The side of zero that an atom is on.
#[derive(Clone, Copy)]
struct KnownSign {
    is_negative: bool,
    /// Whether the atom is known not to be zero.
    is_strict: bool,
}

pub struct Products<'a> {
    inequalities: &'a [Fact],
    /// The monomials of degree 2 or more that a product may have.
    monomials: BTreeSet<Monomial>,
    signs: BTreeMap<Atom, KnownSign>,
}

impl<'a> Products<'a> {
    /// `is_whole` says of each atom whether it is a whole number.
    pub fn new(inequalities: &'a [Fact], is_whole: &[bool]) -> Products<'a> {
        Products {
            inequalities,
            monomials: allowed_monomials(inequalities),
            signs: known_signs(inequalities, is_whole),
        }
    }

    /// Polynomials whose signs would allow more products, the most promising first: atoms of
    /// unknown sign, then cofactors, then atoms that may still be zero.
    pub fn unknown_signs(&self) -> Vec<Polynomial> {
        let atoms: BTreeSet<Atom> = self.monomials.iter().flatten().copied().collect();
        let mut unknown = Vec::new();
        let mut may_be_zero = Vec::new();
        for atom in atoms {
            match self.signs.get(&atom) {
                None => unknown.push(Polynomial::variable(atom)),
                Some(sign) if !sign.is_strict => may_be_zero.push(Polynomial::variable(atom)),
                Some(_) => {}
            }
        }

        let mut cofactors = Vec::new();
        for fact in self.inequalities {
            cofactors.extend(self.cofactors(&fact.polynomial));
        }
        cofactors.sort_by_key(|cofactor| Reverse(cofactor.count_summands()));
        cofactors.truncate(COFACTOR_LIMIT);

        unknown.extend(cofactors);
        unknown.extend(may_be_zero);
        unknown
    }

    /// What is left of the nonlinear summands when a nonzero atom that they share is factored out.
    /// Two divisions by `b` give `q1·b - q2·b`, where the sign to ask for is that of `q1 - q2`.
    fn cofactors(&self, polynomial: &Polynomial) -> Vec<Polynomial> {
        let mut nonlinear = polynomial
            .summands()
            .filter(|(factors, _)| factors.len() > 1);
        let (Some((first, first_coefficient)), Some(_)) = (nonlinear.next(), nonlinear.next())
        else {
            return Vec::new();
        };

        let mut cofactors = Vec::new();
        for &atom in first {
            if self.is_nonzero(atom)
                && let Some(cofactor) = factor_out(polynomial, atom)
            {
                cofactors.push(cofactor.times_sign_of(first_coefficient));
            }
        }
        cofactors
    }

    fn is_nonzero(&self, atom: Atom) -> bool {
        self.signs.get(&atom).is_some_and(|sign| sign.is_strict)
    }

    /// The inequalities that follow from the atoms' signs, and from multiplying an inequality by
    /// one of those or by another inequality.
    pub fn multiply(&self) -> Vec<Fact> {
        let multipliers = self.monomials_of_known_sign();
        let mut products = multipliers.clone();
        products.retain(|fact| fact.polynomial.monomials().all(|own| self.allows(own)));

        let inequalities = self.inequalities.iter();
        let factors: Vec<&Fact> = inequalities.filter(|fact| is_useful_factor(fact)).collect();
        for (position, a) in factors.iter().enumerate() {
            let later_factors = factors[position..].iter().copied();
            for b in multipliers.iter().chain(later_factors) {
                if products.len() >= PRODUCT_LIMIT {
                    return products;
                }
                if !self.allows_product(&a.polynomial, &b.polynomial) {
                    continue;
                }
                let product = product_of(a, b);
                if !products.contains(&product) {
                    products.push(product);
                }
            }
        }
        products
    }

    fn allows(&self, monomial: &Monomial) -> bool {
        monomial.len() <= 1 || self.monomials.contains(monomial)
    }

    fn allows_product(&self, a: &Polynomial, b: &Polynomial) -> bool {
        for of_a in a.monomials() {
            for of_b in b.monomials() {
                if !self.allows(&monomial_product(of_a, of_b)) {
                    return false;
                }
            }
        }
        true
    }

    /// The sign of each divisor of an allowed monomial, where it is known.
    fn monomials_of_known_sign(&self) -> Vec<Fact> {
        let mut divisors = BTreeSet::<Monomial>::new();
        for monomial in &self.monomials {
            if monomial.len() > DEGREE_LIMIT {
                continue;
            }
            for subset in 1..1u32 << monomial.len() {
                let chosen = (0..monomial.len()).filter(|position| (subset >> position) & 1 == 1);
                divisors.insert(chosen.map(|position| monomial[position]).collect());
            }
        }
        let divisors = divisors.into_iter();
        divisors
            .filter_map(|divisor| self.sign_of(divisor))
            .collect()
    }

    /// The inequality that the atoms' signs give of `monomial`. An even power needs no sign.
    fn sign_of(&self, monomial: Monomial) -> Option<Fact> {
        let mut sign = 1;
        let mut is_strict = true;
        for power in monomial.chunk_by(|a, b| a == b) {
            let atom = power[0];
            is_strict &= self.is_nonzero(atom);
            if power.len() % 2 == 1 && self.signs.get(&atom)?.is_negative {
                sign = -sign;
            }
        }

        let absolute = Polynomial::summand(monomial, BigInt::from(sign));
        if is_strict {
            Some(Fact::positive(absolute))
        } else {
            Some(Fact::non_negative(absolute))
        }
    }
}

/// The signs that follow from inequalities in one atom.
fn known_signs(inequalities: &[Fact], is_whole: &[bool]) -> BTreeMap<Atom, KnownSign> {
    let mut signs = BTreeMap::new();
    for fact in inequalities {
        // The fact is `slope * atom >= -constant`, so a constant of at most 0 gives a sign.
        let Some(line) = fact.polynomial.as_line() else {
            continue;
        };
        // So does one that is too small for a whole atom to use: `3x + 2 >= 0` means `x >= 0`.
        let slack = &line.constant - u8::from(fact.is_strict());
        let rounds_to_zero = is_whole[line.variable as usize] && slack < line.slope.abs();
        if line.constant.is_positive() && !rounds_to_zero {
            continue;
        }

        let sign = KnownSign {
            is_negative: line.slope.is_negative(),
            is_strict: line.constant.is_negative() || (line.constant.is_zero() && fact.is_strict()),
        };
        if sign.is_strict || !signs.contains_key(&line.variable) {
            signs.insert(line.variable, sign);
        }
    }
    signs
}

/// The nonlinear monomials of the inequalities, and the products of the roots of their squares:
/// comparing `x·x` with `y·y` goes by way of `x·y`.
fn allowed_monomials(inequalities: &[Fact]) -> BTreeSet<Monomial> {
    let mut monomials = BTreeSet::new();
    for fact in inequalities {
        let nonlinear = fact.polynomial.monomials().filter(|own| own.len() > 1);
        monomials.extend(nonlinear.cloned());
    }

    let roots = monomials.iter().filter_map(square_root).take(SQUARE_LIMIT);
    let roots: Vec<Monomial> = roots.collect();
    for a in &roots {
        for b in &roots {
            monomials.insert(monomial_product(a, b));
        }
    }
    monomials
}

fn square_root(monomial: &Monomial) -> Option<Monomial> {
    let mut root = Monomial::new();
    for pair in monomial.chunks(2) {
        match *pair {
            [a, b] if a == b => root.push(a),
            _ => return None,
        }
    }
    Some(root)
}

/// The nonlinear summands of `polynomial` divided by `atom`, if it divides them all.
fn factor_out(polynomial: &Polynomial, atom: Atom) -> Option<Polynomial> {
    let mut cofactor = Polynomial::zero();
    for (monomial, coefficient) in polynomial.summands() {
        if monomial.len() > 1 {
            let position = monomial.iter().position(|&factor| factor == atom)?;
            let mut rest = monomial.clone();
            rest.remove(position);
            cofactor.add_summand(rest, coefficient.clone());
        }
    }
    Some(cofactor)
}

/// A constant, or a loose bound such as `255 - x >= 0`, would only swell the system.
fn is_useful_factor(fact: &Fact) -> bool {
    match fact.polynomial.as_line() {
        Some(line) => line.constant <= line.slope.abs(),
        None => fact.polynomial.as_constant().is_none(),
    }
}

fn product_of(a: &Fact, b: &Fact) -> Fact {
    let product = &a.polynomial * &b.polynomial;
    if a.is_strict() && b.is_strict() {
        Fact::positive(product)
    } else {
        Fact::non_negative(product)
    }
}
