//! Merges integer terms that are the same polynomial modulo 2 to their width.
//!
//! This is trusted, so it knows the laws of a ring and nothing of the rules that it helps to prove.

use super::term::{Formula, Kind, Sign, Term, Terms, mask};
use crate::eval::binomial;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use std::collections::BTreeMap;
use std::rc::Rc;

/// A term whose polynomial would be larger counts as a variable.
const MONOMIAL_LIMIT: usize = 400;
const DEGREE_LIMIT: usize = 16;

/// Sorted factors.
type Monomial = SmallVec<[Term; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Polynomial {
    width: u32,
    /// None is zero.
    coefficients: BTreeMap<Monomial, u64>,
}

impl Polynomial {
    fn of(width: u32, monomial: Monomial, coefficient: u64) -> Polynomial {
        let mut polynomial = Polynomial::zero(width);
        polynomial.add(monomial, coefficient);
        polynomial
    }

    fn zero(width: u32) -> Polynomial {
        Polynomial {
            width,
            coefficients: BTreeMap::new(),
        }
    }

    fn add(&mut self, monomial: Monomial, coefficient: u64) {
        let sum = self
            .coefficients
            .remove(&monomial)
            .unwrap_or(0)
            .wrapping_add(coefficient)
            & mask(self.width);
        if sum != 0 {
            self.coefficients.insert(monomial, sum);
        }
    }

    /// This plus `factor` times `other`.
    fn plus(&self, factor: u64, other: &Polynomial) -> Polynomial {
        let mut sum = self.clone();
        other
            .coefficients
            .iter()
            .for_each(|(monomial, own)| sum.add(monomial.clone(), own.wrapping_mul(factor)));
        sum
    }

    fn as_constant(&self) -> Option<u64> {
        self.coefficients
            .keys()
            .all(Monomial::is_empty)
            .then(|| self.coefficients.values().sum())
    }

    fn times(&self, other: &Polynomial, terms: &mut Terms) -> Option<Polynomial> {
        if self.coefficients.len() * other.coefficients.len() > 4 * MONOMIAL_LIMIT {
            return None;
        }
        let mut product = Polynomial::zero(self.width);
        for (a, a_coefficient) in &self.coefficients {
            for (b, b_coefficient) in &other.coefficients {
                let mut factors: Monomial = a.iter().chain(b).copied().collect();
                if factors.len() > DEGREE_LIMIT {
                    return None;
                }
                factors.sort();
                product.add_joining_binomials(
                    factors,
                    a_coefficient.wrapping_mul(*b_coefficient),
                    terms,
                );
            }
        }
        Some(product)
    }

    /// C(n, i) C(n, j) is the sum over k of C(k, i) C(i, k - j) C(n, k): pairs of subsets, counted by their union.
    fn add_joining_binomials(&mut self, factors: Monomial, coefficient: u64, terms: &mut Terms) {
        let pair = |a: usize, b: usize| match (&terms[factors[a]], &terms[factors[b]]) {
            (first, second) if first.args != second.args => None,
            (first, second) => match (first.kind, second.kind) {
                (Kind::Binomial(i), Kind::Binomial(j)) if i + j <= DEGREE_LIMIT => {
                    Some((a, b, i, j, first.args[0]))
                }
                _ => None,
            },
        };
        let Some((a, b, i, j, n)) =
            (0..factors.len()).find_map(|b| (0..b).find_map(|a| pair(a, b)))
        else {
            return self.add(factors, coefficient);
        };
        for k in i.max(j)..=i + j {
            let mut joined = factors.clone();
            joined[a] = terms.make(Kind::Binomial(k), self.width, &[n]);
            joined.remove(b);
            joined.sort();
            self.add(
                joined,
                coefficient.wrapping_mul(binomial(k as u64, i) * binomial(i as u64, k - j)),
            );
        }
    }
}

#[derive(Default)]
struct Normaliser {
    polynomials: FxHashMap<Term, Rc<Polynomial>>,
    /// The first term that had each polynomial.
    representatives: FxHashMap<Rc<Polynomial>, Term>,
    /// The first equation that said of each polynomial that it is zero.
    equations: FxHashMap<Polynomial, Term>,
}

/// A formula that holds for the same inputs.
pub fn normalise(formula: &Formula) -> Formula {
    let mut normaliser = Normaliser::default();
    Formula::rebuild(&formula.terms, formula.root, |terms, _, term| {
        normaliser.merged(terms, term)
    })
}

impl Normaliser {
    fn merged(&mut self, terms: &mut Terms, term: Term) -> Term {
        if let (Kind::Eq, &[a, b]) = (terms[term].kind, &terms[term].args[..]) {
            let [a, b] = [a, b].map(|side| self.polynomial(terms, side));
            let difference = a.plus(u64::MAX, &b).min(b.plus(u64::MAX, &a));
            return match difference.as_constant() {
                Some(constant) => terms.truth(constant == 0),
                None => *self.equations.entry(difference).or_insert(term),
            };
        }
        let Some(polynomial) = self
            .expand(terms, term)
            .filter(|found| found.coefficients.len() <= MONOMIAL_LIMIT)
        else {
            return term;
        };
        if let Some(constant) = polynomial.as_constant() {
            return terms.constant(polynomial.width, constant);
        }
        if let (1, Some((monomial, 1))) = (
            polynomial.coefficients.len(),
            polynomial.coefficients.first_key_value(),
        ) && let [only] = monomial[..]
        {
            return only;
        }
        let polynomial = Rc::new(polynomial);
        self.polynomials.insert(term, polynomial.clone());
        *self.representatives.entry(polynomial).or_insert(term)
    }

    fn polynomial(&self, terms: &Terms, term: Term) -> Rc<Polynomial> {
        self.polynomials.get(&term).cloned().unwrap_or_else(|| {
            Rc::new(match terms.value(term) {
                Some(bits) => Polynomial::of(terms.width(term), Monomial::new(), bits),
                None => Polynomial::of(terms.width(term), smallvec![term], 1),
            })
        })
    }

    fn expand(&self, terms: &mut Terms, term: Term) -> Option<Polynomial> {
        let node = terms[term].clone();
        let (width, &first, &last) = (node.width, node.args.first()?, node.args.last()?);
        if width < 8 || terms.width(first) < 8 {
            return None;
        }
        let (a, b) = (self.polynomial(terms, first), self.polynomial(terms, last));
        match node.kind {
            Kind::Add => Some(a.plus(1, &b)),
            Kind::Sub => Some(a.plus(u64::MAX, &b)),
            Kind::Not => Some(Polynomial::of(width, Monomial::new(), u64::MAX).plus(u64::MAX, &a)),
            Kind::Mul => a.times(&b, terms),
            Kind::Shl => {
                let one = terms.constant(width, 1);
                let power = terms.op(Kind::Shl, &[one, last]);
                a.times(&self.polynomial(terms, power), terms)
            }
            // A remainder by zero is 0 and not the dividend, so this holds of other constants only.
            Kind::Rem(sign) => {
                let divisor = terms.value(last).filter(|&divisor| divisor != 0)?;
                let quotient = terms.op(Kind::Div(sign), &[first, last]);
                Some(a.plus(divisor.wrapping_neg(), &self.polynomial(terms, quotient)))
            }
            Kind::Truncate => a.coefficients.iter().try_fold(
                Polynomial::zero(width),
                |sum, (monomial, &coefficient)| {
                    let start = Polynomial::of(width, Monomial::new(), coefficient);
                    let product = monomial.iter().try_fold(start, |product, &factor| {
                        let narrow = truncated(terms, factor, width);
                        product.times(&self.polynomial(terms, narrow), terms)
                    })?;
                    Some(sum.plus(1, &product))
                },
            ),
            _ => None,
        }
    }
}

fn truncated(terms: &mut Terms, term: Term, width: u32) -> Term {
    match (terms[term].kind, terms[term].args.first().copied()) {
        (Kind::Extend(sign), Some(inner)) => terms.resize(inner, sign, width),
        (Kind::Truncate, Some(inner)) => terms.resize(inner, Sign::Unsigned, width),
        (kind @ Kind::Binomial(_), Some(inner)) => terms.make(kind, width, &[inner]),
        _ => terms.resize(term, Sign::Unsigned, width),
    }
}
