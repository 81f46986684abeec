//! Equations and inequalities between polynomials, and the search for a contradiction among them.
//!
//! There are two tests. The quick one is interval arithmetic: each whole unknown has bounds, and
//! with `x` in `0..=255` the fact `x - 300 > 0` is plainly false. The thorough one solves equations
//! and substitutes, as Gaussian elimination does, and then linearises: each monomial counts as a
//! variable of its own, so `x·y > 3` and `x·y < 2` go to the linear solver as `t > 3` and `t < 2`.
//!
//! Every step keeps or weakens the facts, so a contradiction that is found is a real one.

use super::fourier_motzkin::{self, Contradiction, Row};
use super::products::Products;
use super::{Atom, Monomial, Polynomial};
use crate::prove::polynomial::degree_in;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};
use std::collections::BTreeMap;

/// A substitution that would make more summands than this is left out.
const SUBSTITUTION_LIMIT: f64 = 5000.0;

/// How a polynomial compares with zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Zero,
    NonZero,
    Positive,
    NonNegative,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fact {
    pub polynomial: Polynomial,
    pub relation: Relation,
}

impl Fact {
    pub fn new(polynomial: Polynomial, relation: Relation) -> Fact {
        Fact {
            polynomial,
            relation,
        }
    }

    pub fn zero(value: Polynomial) -> Fact {
        Fact::new(value, Relation::Zero)
    }

    pub fn nonzero(value: Polynomial) -> Fact {
        Fact::new(value, Relation::NonZero)
    }

    pub fn positive(value: Polynomial) -> Fact {
        Fact::new(value, Relation::Positive)
    }

    pub fn non_negative(value: Polynomial) -> Fact {
        Fact::new(value, Relation::NonNegative)
    }

    pub fn equal(a: &Polynomial, b: &Polynomial) -> Fact {
        Fact::zero(a - b)
    }

    pub fn less(a: &Polynomial, b: &Polynomial) -> Fact {
        Fact::positive(b - a)
    }

    pub fn at_most(a: &Polynomial, b: &Polynomial) -> Fact {
        Fact::non_negative(b - a)
    }

    /// Whether it is an inequality that excludes zero.
    pub fn is_strict(&self) -> bool {
        self.relation == Relation::Positive
    }
}

/// An interval of whole numbers, with both ends in it.
#[derive(Clone)]
pub struct Bounds {
    pub least: BigInt,
    pub greatest: BigInt,
}

impl Bounds {
    pub fn new(least: impl Into<BigInt>, greatest: impl Into<BigInt>) -> Bounds {
        Bounds {
            least: least.into(),
            greatest: greatest.into(),
        }
    }

    /// The two facts which say that `value` is within the bounds.
    pub fn facts_of(&self, value: &Polynomial) -> [Fact; 2] {
        let least = Polynomial::constant(self.least.clone());
        let greatest = Polynomial::constant(self.greatest.clone());
        [
            Fact::at_most(&least, value),
            Fact::at_most(value, &greatest),
        ]
    }

    /// A product is least and greatest where both factors are at an end.
    fn times(&self, other: &Bounds) -> Bounds {
        let mut corners = [
            &self.least * &other.least,
            &self.least * &other.greatest,
            &self.greatest * &other.least,
            &self.greatest * &other.greatest,
        ];
        corners.sort_unstable();
        let [least, _, _, greatest] = corners;
        Bounds { least, greatest }
    }

    /// Whether no number within the bounds has this relation to zero.
    fn exclude(&self, relation: Relation) -> bool {
        match relation {
            Relation::Zero => self.least.is_positive() || self.greatest.is_negative(),
            Relation::NonZero => self.least.is_zero() && self.greatest.is_zero(),
            Relation::Positive => !self.greatest.is_positive(),
            Relation::NonNegative => self.greatest.is_negative(),
        }
    }
}

/// The unknowns of a path, and what is assumed of them.
#[derive(Default)]
pub struct Facts {
    list: Vec<Fact>,
    /// By atom.
    is_whole: Vec<bool>,
    /// By atom. Only a whole one can have bounds.
    bounds: Vec<Option<Bounds>>,
}

impl Facts {
    pub fn new_real(&mut self) -> Polynomial {
        self.is_whole.push(false);
        self.new_atom(None)
    }

    pub fn new_whole(&mut self) -> Polynomial {
        self.is_whole.push(true);
        self.new_atom(None)
    }

    pub fn new_whole_within(&mut self, bounds: Bounds) -> Polynomial {
        self.is_whole.push(true);
        let atom = self.new_atom(Some(bounds.clone()));
        self.list.extend(bounds.facts_of(&atom));
        atom
    }

    fn new_atom(&mut self, bounds: Option<Bounds>) -> Polynomial {
        let atom = self.bounds.len() as Atom;
        self.bounds.push(bounds);
        Polynomial::variable(atom)
    }

    pub fn add(&mut self, fact: Fact) {
        self.tighten_bounds(&fact);
        if !self.list.contains(&fact) {
            self.list.push(fact);
        }
    }

    /// An inequality in one bounded atom moves one of its bounds: `2x - 5 >= 0` gives `x >= 3`.
    fn tighten_bounds(&mut self, fact: &Fact) {
        let Some(line) = fact.polynomial.as_line() else {
            return;
        };
        let Some(bounds) = &mut self.bounds[line.variable as usize] else {
            return;
        };
        let constant = match fact.relation {
            Relation::NonNegative => line.constant,
            Relation::Positive => line.constant - 1,
            Relation::Zero | Relation::NonZero => return,
        };

        let slack = constant.div_floor(&line.slope.abs());
        if line.slope.is_positive() {
            bounds.least = bounds.least.clone().max(-slack);
        } else {
            bounds.greatest = bounds.greatest.clone().min(slack);
        }
    }

    /// The bounds of `polynomial` by interval arithmetic, if each of its atoms has some.
    pub fn bounds(&self, polynomial: &Polynomial) -> Option<Bounds> {
        let mut sum = Bounds::new(0, 0);
        for (monomial, coefficient) in polynomial.summands() {
            let mut product = Bounds::new(coefficient.clone(), coefficient.clone());
            for &atom in monomial {
                product = product.times(self.bounds[atom as usize].as_ref()?);
            }
            sum.least += product.least;
            sum.greatest += product.greatest;
        }
        Some(sum)
    }

    /// The quick test: whether the atoms' bounds, or a single known fact, rule `fact` out.
    pub fn plainly_excludes(&self, fact: &Fact) -> bool {
        use Relation::{NonNegative, NonZero, Positive};
        if let Some(bounds) = self.bounds(&fact.polynomial)
            && bounds.exclude(fact.relation)
        {
            return true;
        }

        let negated = -&fact.polynomial;
        let clashes = |known: &Fact| match (fact.relation, known.relation) {
            (Relation::Zero, NonZero | Positive) | (NonZero | Positive, Relation::Zero) => {
                known.polynomial == fact.polynomial || known.polynomial == negated
            }
            (Positive, Positive | NonNegative) | (NonNegative, Positive) => {
                known.polynomial == negated
            }
            _ => false,
        };
        self.list.iter().any(clashes)
    }

    /// Takes out the latest fact of the form `p != 0`, so that the two signs of `p` can be tried
    /// in its place. The linear solver has no use for it as it stands.
    pub fn take_disequality(&mut self) -> Option<Polynomial> {
        let is_disequality = |fact: &Fact| fact.relation == Relation::NonZero;
        let position = self.list.iter().rposition(is_disequality)?;
        Some(self.list.remove(position).polynomial)
    }

    /// The thorough test.
    pub fn check(&self, work: &mut u64) -> Result<(), Contradiction> {
        let inequalities = self.inequalities(work)?;
        self.check_linearised(&inequalities, work)
    }

    /// The thorough test, with products of the inequalities too. If it finds no contradiction, it
    /// gives the polynomials whose signs would allow more products.
    pub fn check_with_products(&self, work: &mut u64) -> Result<Vec<Polynomial>, Contradiction> {
        let mut inequalities = self.inequalities(work)?;
        let products = Products::new(&inequalities, &self.is_whole);
        let unknown_signs = products.unknown_signs();

        *work += (inequalities.len() * inequalities.len() / 8) as u64;
        let consequences = products.multiply();
        inequalities.extend(consequences);
        self.check_linearised(&inequalities, work)?;
        Ok(unknown_signs)
    }

    /// The facts as inequalities alone.
    fn inequalities(&self, work: &mut u64) -> Result<Vec<Fact>, Contradiction> {
        let mut inequalities = Vec::new();
        for fact in self.with_equations_solved(work) {
            match fact.relation {
                Relation::NonZero if fact.polynomial.is_zero() => return Err(Contradiction),
                Relation::NonZero => {}
                Relation::Zero => {
                    inequalities.push(Fact::non_negative(-&fact.polynomial));
                    inequalities.push(Fact::non_negative(fact.polynomial));
                }
                // A whole number above zero is at least 1, which makes stronger products.
                Relation::Positive if self.has_only_whole_atoms(&fact.polynomial) => {
                    let one = Polynomial::constant(1);
                    inequalities.push(Fact::at_most(&one, &fact.polynomial));
                }
                Relation::Positive | Relation::NonNegative => inequalities.push(fact),
            }
        }
        Ok(inequalities)
    }

    /// Asks the linear solver, with a variable for each monomial.
    fn check_linearised(&self, inequalities: &[Fact], work: &mut u64) -> Result<(), Contradiction> {
        let mut variables = BTreeMap::<&Monomial, usize>::new();
        let mut is_whole = Vec::new();
        let mut rows = Vec::new();
        for fact in inequalities {
            let mut sum = Vec::new();
            for (monomial, coefficient) in fact.polynomial.summands() {
                let variable = *variables.entry(monomial).or_insert(is_whole.len());
                if variable == is_whole.len() {
                    is_whole.push(self.is_whole_product(monomial));
                }
                if !monomial.is_empty() {
                    sum.push((variable, coefficient.clone()));
                }
            }
            sum.sort_by_key(|&(variable, _)| variable);
            rows.push(Row {
                sum,
                constant: fact.polynomial.constant_term(),
                is_strict: fact.is_strict(),
            });
        }
        fourier_motzkin::check(rows, &is_whole, work)
    }

    /// The facts, after solving each equation that can be solved for an atom and putting the
    /// solution in for that atom everywhere.
    fn with_equations_solved(&self, work: &mut u64) -> Vec<Fact> {
        let mut facts = self.list.clone();
        while let Some(solution) = self.solve_one_equation(&facts) {
            if solution.growth(&facts) > SUBSTITUTION_LIMIT {
                break;
            }
            facts.remove(solution.position);

            let has_atom = |monomial: &Monomial| monomial.contains(&solution.atom);
            for Fact { polynomial, .. } in &mut facts {
                if polynomial.monomials().any(has_atom) {
                    *polynomial =
                        polynomial.substitute(solution.atom, &solution.value, &solution.divisor);
                    *work += polynomial.size();
                }
            }
        }
        facts
    }

    fn solve_one_equation(&self, facts: &[Fact]) -> Option<Solution> {
        for (position, fact) in facts.iter().enumerate() {
            if fact.relation == Relation::Zero
                && let Some(atom) = self.isolated_atom(&fact.polynomial)
            {
                // `c·x + rest = 0` gives `x = -rest / c`.
                let coefficient = fact.polynomial.coefficient(&[atom]);
                let mut minus_rest = -&fact.polynomial;
                minus_rest.add_summand(Monomial::from_slice(&[atom]), coefficient.clone());
                return Some(Solution {
                    position,
                    atom,
                    value: minus_rest.times_sign_of(&coefficient),
                    divisor: coefficient.abs(),
                });
            }
        }
        None
    }

    /// An atom that stands once in `polynomial`, in a summand of its own. A whole atom counts only
    /// if its solution is plainly whole too, since that knowledge would otherwise be lost.
    fn isolated_atom(&self, polynomial: &Polynomial) -> Option<Atom> {
        let is_all_whole = self.has_only_whole_atoms(polynomial);
        for (monomial, coefficient) in polynomial.summands() {
            let [atom] = monomial[..] else {
                continue;
            };
            let with_atom = polynomial.monomials().filter(|other| other.contains(&atom));
            let has_whole_solution = is_all_whole && coefficient.magnitude().is_one();
            if with_atom.count() == 1 && (has_whole_solution || !self.is_whole[atom as usize]) {
                return Some(atom);
            }
        }
        None
    }

    fn is_whole_product(&self, monomial: &Monomial) -> bool {
        monomial.iter().all(|&atom| self.is_whole[atom as usize])
    }

    fn has_only_whole_atoms(&self, polynomial: &Polynomial) -> bool {
        let mut monomials = polynomial.monomials();
        monomials.all(|monomial| self.is_whole_product(monomial))
    }
}

/// An equation, solved: `atom = value / divisor`, with a positive divisor.
struct Solution {
    /// The equation's place among the facts.
    position: usize,
    atom: Atom,
    value: Polynomial,
    divisor: BigInt,
}

impl Solution {
    /// About how many summands `facts` would have after the substitution.
    fn growth(&self, facts: &[Fact]) -> f64 {
        let size = self.value.size() as f64;
        let monomials = facts.iter().flat_map(|fact| fact.polynomial.monomials());
        let degrees = monomials.map(|monomial| degree_in(monomial, self.atom));
        degrees.map(|degree| size.powi(degree as i32)).sum()
    }
}
