//! Multiplies inequalities, where that brings in no monomial that the facts do not have already.

use super::facts::Fact;
use super::facts::Relation::{NonNegative, Positive};
use super::polynomial::{Atom, Monomial, Polynomial, monomial_product};
use num_bigint::BigInt;
use num_traits::{One, Signed, Zero};
use std::collections::{BTreeMap, BTreeSet};

/// Products past these limits are left out, which only forgets something.
const DEGREE_LIMIT: usize = 6;
const PRODUCT_LIMIT: usize = 250;

pub struct Products {
    monomials: BTreeSet<Monomial>,
    /// For each atom of known sign, whether it is negative, and whether it is known not to be zero.
    signs: BTreeMap<Atom, (bool, bool)>,
}

impl Products {
    pub fn new(inequalities: &[Fact], is_whole: &[bool]) -> Products {
        let mut signs = BTreeMap::new();
        for (polynomial, relation) in inequalities {
            let Some((atom, factor, constant)) = polynomial.as_linear() else {
                continue;
            };
            let rounds_to_zero = is_whole[atom as usize]
                && &constant - u8::from(*relation == Positive) < factor.abs();
            if !constant.is_positive() || rounds_to_zero {
                let is_strict =
                    constant.is_negative() || constant.is_zero() && *relation == Positive;
                let known = signs
                    .entry(atom)
                    .or_insert((factor.is_negative(), is_strict));
                if is_strict {
                    *known = (factor.is_negative(), true);
                }
            }
        }
        let monomials = inequalities
            .iter()
            .flat_map(|(polynomial, _)| polynomial.monomials());
        let mut monomials: BTreeSet<Monomial> = monomials
            .filter(|monomial| monomial.len() > 1)
            .cloned()
            .collect();
        // Two squares are compared by way of the product of their roots.
        let is_square = |monomial: &&Monomial| {
            monomial
                .chunks(2)
                .all(|pair| matches!(pair, [a, b] if a == b))
        };
        let roots: Vec<Monomial> = monomials
            .iter()
            .filter(is_square)
            .take(4)
            .map(|square| square.iter().copied().step_by(2).collect())
            .collect();
        monomials.extend(
            roots
                .iter()
                .flat_map(|a| roots.iter().map(|b| monomial_product(a, b))),
        );
        Products { monomials, signs }
    }

    /// Polynomials whose signs would allow more products, the most promising first.
    pub fn open_signs(&self, inequalities: &[Fact]) -> Vec<Polynomial> {
        let mut open = Vec::new();
        // What a divisor is multiplied by, in the bounds of a remainder, is the difference of two quotients.
        for (polynomial, _) in inequalities {
            let products = polynomial
                .summands()
                .filter(|(monomial, _)| monomial.len() > 1);
            let Some((first, _)) = products
                .clone()
                .next()
                .filter(|_| products.clone().count() > 1)
            else {
                continue;
            };
            for &shared in first.iter().filter(|atom| {
                self.signs
                    .get(atom)
                    .is_some_and(|(_, is_strict)| *is_strict)
            }) {
                let cofactor = products.clone().try_fold(
                    Polynomial::default(),
                    |sum, (monomial, coefficient)| {
                        let mut rest = monomial.clone();
                        rest.remove(monomial.iter().position(|&atom| atom == shared)?);
                        Some(&sum + &Polynomial::of(rest, coefficient.clone()))
                    },
                );
                open.extend(
                    cofactor.map(|cofactor| cofactor.signed_as(&polynomial.coefficient(first))),
                );
            }
        }
        open.sort_by_key(|cofactor| std::cmp::Reverse(cofactor.summands().len()));
        let mut atoms: Vec<Atom> = self.monomials.iter().flatten().copied().collect();
        atoms.retain(|atom| self.signs.get(atom).is_none_or(|(_, is_strict)| !is_strict));
        atoms.sort_by_key(|atom| (self.signs.contains_key(atom), *atom));
        let (unsigned, weak) =
            atoms.split_at(atoms.partition_point(|atom| !self.signs.contains_key(atom)));
        let atom = |&atom: &Atom| Polynomial::atom(atom);
        unsigned
            .iter()
            .map(atom)
            .chain(open.into_iter().take(2))
            .chain(weak.iter().map(atom))
            .collect()
    }

    /// The inequality that the atoms' signs give of `monomial`.
    fn sign_of(&self, monomial: Monomial) -> Option<Fact> {
        let (mut is_negative, mut is_strict) = (false, true);
        for power in monomial.chunk_by(|a, b| a == b) {
            let sign = self.signs.get(&power[0]);
            is_strict &= sign.is_some_and(|(_, is_strict)| *is_strict);
            is_negative ^= power.len() % 2 == 1 && sign?.0;
        }
        let factor = if is_negative {
            -BigInt::one()
        } else {
            BigInt::one()
        };
        Some((
            Polynomial::of(monomial, factor),
            if is_strict { Positive } else { NonNegative },
        ))
    }

    pub fn of(&self, inequalities: &[Fact]) -> Vec<Fact> {
        let mut divisors = BTreeSet::<Monomial>::new();
        for monomial in self
            .monomials
            .iter()
            .filter(|monomial| monomial.len() <= DEGREE_LIMIT)
        {
            for subset in 1..1 << monomial.len() {
                divisors.insert(
                    (0..monomial.len())
                        .filter(|at| subset >> at & 1 == 1)
                        .map(|at| monomial[at])
                        .collect(),
                );
            }
        }
        let multipliers: Vec<Fact> = divisors
            .into_iter()
            .filter_map(|divisor| self.sign_of(divisor))
            .collect();
        let is_known =
            |monomial: &Monomial| monomial.len() <= 1 || self.monomials.contains(monomial);
        let mut found: Vec<Fact> = multipliers
            .iter()
            .filter(|fact| fact.0.monomials().all(is_known))
            .cloned()
            .collect();
        // The ends of a type's range would only swell the system.
        let is_useful = |fact: &&Fact| match fact.0.as_linear() {
            Some((_, factor, constant)) => constant <= factor.abs(),
            None => fact.0.as_constant().is_none(),
        };
        let factors: Vec<&Fact> = inequalities.iter().filter(is_useful).collect();
        for (at, (a, a_relation)) in factors.iter().enumerate() {
            for (b, b_relation) in multipliers.iter().chain(factors[at..].iter().copied()) {
                let fits = a
                    .monomials()
                    .all(|a| b.monomials().all(|b| is_known(&monomial_product(a, b))));
                if fits && found.len() < PRODUCT_LIMIT {
                    let is_strict = *a_relation == Positive && *b_relation == Positive;
                    let product = (a * b, if is_strict { Positive } else { NonNegative });
                    if !found.contains(&product) {
                        found.push(product);
                    }
                }
            }
        }
        found
    }
}
