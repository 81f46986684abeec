//! Equations and inequalities between polynomials, and the search for a contradiction among them.

use super::linear::{self, Row};
use super::polynomial::{Atom, Monomial, Polynomial};
use super::products::Products;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};
use std::collections::BTreeMap;

/// A substitution past this size is left out, which only forgets something.
const SUBSTITUTION_LIMIT: f64 = 5000.0;

/// How a polynomial compares with zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Zero,
    NonZero,
    Positive,
    NonNegative,
}

use Relation::*;

pub type Fact = (Polynomial, Relation);

pub fn less(a: &Polynomial, b: &Polynomial) -> Fact {
    (b - a, Positive)
}

pub fn at_most(a: &Polynomial, b: &Polynomial) -> Fact {
    (b - a, NonNegative)
}

/// The least and the greatest value.
pub type Bounds = (BigInt, BigInt);

#[derive(Default)]
pub struct Facts {
    list: Vec<Fact>,
    is_whole: Vec<bool>,
    bounds: Vec<Option<Bounds>>,
}

pub enum Finding {
    Contradiction,
    /// None was found. It may help to know the signs of these polynomials.
    Open(Vec<Polynomial>),
}

impl Facts {
    pub fn unbounded_atom(&mut self, is_whole: bool) -> Polynomial {
        self.is_whole.push(is_whole);
        self.bounds.push(None);
        Polynomial::atom(self.bounds.len() as Atom - 1)
    }

    pub fn whole_atom(&mut self, (least, greatest): Bounds) -> Polynomial {
        let atom = self.unbounded_atom(true);
        self.add(at_most(&Polynomial::constant(least.clone()), &atom));
        self.add(at_most(&atom, &Polynomial::constant(greatest.clone())));
        self.bounds[self.is_whole.len() - 1] = Some((least, greatest));
        atom
    }

    pub fn add(&mut self, fact: Fact) {
        if let Some((atom, factor, constant)) = fact.0.as_linear()
            && let Some((least, greatest)) = &mut self.bounds[atom as usize]
            && matches!(fact.1, Positive | NonNegative)
        {
            let room = (constant - u8::from(fact.1 == Positive)).div_floor(&factor.abs());
            if factor.is_positive() {
                *least = least.clone().max(-room);
            } else {
                *greatest = greatest.clone().min(room);
            }
        }
        if !self.list.contains(&fact) {
            self.list.push(fact);
        }
    }

    pub fn bounds(&self, polynomial: &Polynomial) -> Option<Bounds> {
        polynomial
            .summands()
            .try_fold(Bounds::default(), |sum, (monomial, coefficient)| {
                let product = monomial.iter().try_fold(
                    (coefficient.clone(), coefficient.clone()),
                    |(a, b), &atom| {
                        let (c, d) = self.bounds[atom as usize].as_ref()?;
                        let corners = [&a * c, &a * d, &b * c, &b * d];
                        Some((corners.iter().min()?.clone(), corners.iter().max()?.clone()))
                    },
                )?;
                Some((sum.0 + product.0, sum.1 + product.1))
            })
    }

    /// Whether the atoms' bounds, or a single known fact, rule `fact` out.
    pub fn plainly_excludes(&self, (polynomial, relation): &Fact) -> bool {
        let is_out_of_bounds =
            self.bounds(polynomial)
                .is_some_and(|(least, greatest)| match relation {
                    Zero => least.is_positive() || greatest.is_negative(),
                    NonZero => least.is_zero() && greatest.is_zero(),
                    Positive => !greatest.is_positive(),
                    NonNegative => greatest.is_negative(),
                });
        let negated = -polynomial;
        is_out_of_bounds
            || self.list.iter().any(|(known, own)| match (relation, own) {
                (Zero, NonZero | Positive) | (NonZero | Positive, Zero) => {
                    known == polynomial || *known == negated
                }
                (Positive, Positive | NonNegative) | (NonNegative, Positive) => *known == negated,
                _ => false,
            })
    }

    /// Takes out a fact that says that something is not zero, so that the two signs can be tried in its place.
    pub fn take_disequality(&mut self) -> Option<Polynomial> {
        let at = self
            .list
            .iter()
            .rposition(|(_, relation)| *relation == NonZero)?;
        Some(self.list.remove(at).0)
    }

    /// Looks for a contradiction. With `multiplies`, products of inequalities count too.
    pub fn examine(&self, multiplies: bool, work: &mut u64) -> Finding {
        let mut inequalities = Vec::new();
        for (polynomial, relation) in self.without_solved_atoms(work) {
            match relation {
                NonZero if polynomial.summands().len() == 0 => return Finding::Contradiction,
                NonZero => {}
                Zero => {
                    inequalities.extend([(-&polynomial, NonNegative), (polynomial, NonNegative)])
                }
                // Before any multiplying: a whole number above zero is at least 1.
                Positive if self.is_whole(&polynomial) => {
                    inequalities.push((&polynomial - &Polynomial::constant(1), NonNegative))
                }
                _ => inequalities.push((polynomial, relation)),
            }
        }
        let mut unsigned = Vec::new();
        if multiplies {
            let products = Products::new(&inequalities, &self.is_whole);
            unsigned = products.open_signs(&inequalities);
            *work += (inequalities.len() * inequalities.len() / 8) as u64;
            let found = products.of(&inequalities);
            inequalities.extend(found);
        }
        let (mut variables, mut is_whole) = (BTreeMap::new(), Vec::new());
        for monomial in inequalities
            .iter()
            .flat_map(|(polynomial, _)| polynomial.monomials())
        {
            variables.entry(monomial).or_insert_with(|| {
                is_whole.push(monomial.iter().all(|&atom| self.is_whole[atom as usize]));
                is_whole.len() - 1
            });
        }
        let row = |(polynomial, relation): &Fact| {
            let varying = polynomial
                .summands()
                .filter(|(monomial, _)| !monomial.is_empty());
            let mut sum: linear::Sum = varying
                .map(|(monomial, factor)| (variables[monomial], factor.clone()))
                .collect();
            sum.sort_by_key(|(variable, _)| *variable);
            Row {
                sum,
                constant: polynomial.coefficient(&[]),
                is_strict: *relation == Positive,
            }
        };
        if linear::is_contradictory(inequalities.iter().map(row).collect(), &is_whole, work) {
            Finding::Contradiction
        } else {
            Finding::Open(unsigned)
        }
    }

    /// The facts, after solving each equation that can be solved for an atom and putting that in everywhere.
    fn without_solved_atoms(&self, work: &mut u64) -> Vec<Fact> {
        let mut facts = self.list.clone();
        let solvable = |(at, fact): (usize, &Fact)| Some((at, self.solvable_atom(fact)?));
        while let Some((at, atom)) = facts.iter().enumerate().find_map(solvable) {
            let factor = facts[at].0.coefficient(&[atom]);
            let value = (&Polynomial::of(Monomial::from_slice(&[atom]), factor.clone())
                - &facts[at].0)
                .signed_as(&factor);
            let growth = |monomial: &Monomial| {
                (value.size() as f64)
                    .powi(monomial.iter().filter(|&&other| other == atom).count() as i32)
            };
            if facts
                .iter()
                .flat_map(|fact| fact.0.monomials())
                .map(growth)
                .sum::<f64>()
                > SUBSTITUTION_LIMIT
            {
                break;
            }
            facts.remove(at);
            for (polynomial, _) in facts
                .iter_mut()
                .filter(|fact| fact.0.monomials().any(|known| known.contains(&atom)))
            {
                *polynomial = polynomial.substitute(atom, &value, &factor.abs());
                *work += polynomial.size();
            }
        }
        facts
    }

    fn is_whole(&self, polynomial: &Polynomial) -> bool {
        polynomial
            .monomials()
            .flatten()
            .all(|&atom| self.is_whole[atom as usize])
    }

    /// An atom that stands alone in an equation. A whole one has to stay whole.
    fn solvable_atom(&self, (polynomial, relation): &Fact) -> Option<Atom> {
        if *relation != Zero {
            return None;
        }
        let atoms = polynomial.monomials().flatten();
        let is_all_whole = self.is_whole(polynomial);
        polynomial
            .summands()
            .find_map(|(monomial, factor)| match monomial[..] {
                [atom] if atoms.clone().filter(|&&other| other == atom).count() == 1 => {
                    (!self.is_whole[atom as usize] || is_all_whole && factor.magnitude().is_one())
                        .then_some(atom)
                }
                _ => None,
            })
    }
}
