//! Polynomial normal form: merges integer terms that are the same polynomial modulo 2^width.
//!
//! Wrapping `+`, `-` and `*` obey the laws of a ring. So each such term is multiplied out, with
//! any other operation as a variable, and terms with equal polynomials become one term. Both sides
//! of `(a + b) * (a - b) => a * a - b * b` give `a·a - b·b`, so the claim is proved with no
//! circuit, where a SAT solver would have to compare multipliers.
//!
//! The formula that results holds for exactly the same inputs. This is trusted, so it knows the
//! laws of a ring and the few identities in `expand`, and nothing of the rules that it checks.

mod bitwise;
mod conjunctions;

use super::polynomial::{self, Monomial};
use super::term::{Formula, Kind, Sign, Term, Terms, mask};
use crate::eval::binomial;
use conjunctions::Conjunctions;
use rustc_hash::FxHashMap;
use std::num::Wrapping;
use std::rc::Rc;

/// A term whose polynomial would be larger than these counts as a variable.
const SUMMAND_LIMIT: usize = 400;
const DEGREE_LIMIT: usize = 16;

/// Its arithmetic is modulo 2^64, which `reduced` brings down to a term's width.
type Polynomial = polynomial::Polynomial<Term, Wrapping<u64>>;

/// A polynomial with the width that it is reduced to.
type NormalForm = (Rc<Polynomial>, u32);

/// A formula that holds for the same inputs.
pub fn normalise(formula: &Formula) -> Formula {
    normalise_with(formula, None)
}

/// The same, with bitwise operations multiplied out too. `None` if it has none beside arithmetic.
pub fn normalise_over_conjunctions(formula: &Formula) -> Option<Formula> {
    let conjunctions = Conjunctions::of(formula)?;
    Some(normalise_with(formula, Some(conjunctions)))
}

fn normalise_with(formula: &Formula, mut conjunctions: Option<Conjunctions>) -> Formula {
    let mut normaliser = Normaliser::default();
    Formula::rebuild(&formula.terms, formula.root, |terms, _, term| {
        match (terms[term].kind, &mut conjunctions) {
            (Kind::Eq, _) => normaliser.merge_equation(terms, term),
            (Kind::And | Kind::Or | Kind::Xor, Some(known)) if terms.width(term) >= 8 => {
                normaliser.merge_bitwise(known, terms, term)
            }
            _ => normaliser.merge_term(terms, term),
        }
    })
}

#[derive(Default)]
struct Normaliser {
    /// The polynomial of each term that is not a constant or a variable.
    polynomials: FxHashMap<Term, Rc<Polynomial>>,
    /// The first term that had each form.
    representatives: FxHashMap<NormalForm, Term>,
    /// The first equation that said of each form that it is zero.
    equations: FxHashMap<NormalForm, Term>,
}

impl Normaliser {
    /// `a == b` says that `a - b` is zero, so `x + 1 == y` and `y - x == 1` become one term.
    fn merge_equation(&mut self, terms: &mut Terms, equation: Term) -> Term {
        let sides = &terms[equation].args;
        let width = terms.width(sides[0]);
        let a = self.polynomial(terms, sides[0]);
        let b = self.polynomial(terms, sides[1]);

        // Either difference would do. Taking the lesser makes the choice canonical.
        let forward = reduced(&*a - &*b, width);
        let backward = reduced(&*b - &*a, width);
        let difference = forward.min(backward);
        if let Some(Wrapping(constant)) = difference.as_constant() {
            return terms.truth(constant == 0);
        }
        let form = (Rc::new(difference), width);
        *self.equations.entry(form).or_insert(equation)
    }

    /// The term that stands for all with the polynomial of `term`.
    fn merge_term(&mut self, terms: &mut Terms, term: Term) -> Term {
        match self.expand(terms, term) {
            Some(expanded) => self.representative(terms, term, expanded),
            None => term,
        }
    }

    /// The term that stands for all that equal `expanded`, as `term` does.
    fn representative(&mut self, terms: &mut Terms, term: Term, expanded: Polynomial) -> Term {
        let width = terms.width(term);
        let polynomial = reduced(expanded, width);
        if polynomial.count_summands() > SUMMAND_LIMIT {
            return term;
        }

        if let Some(Wrapping(constant)) = polynomial.as_constant() {
            return terms.constant(width, constant);
        }
        if let Some(variable) = polynomial.as_variable() {
            return variable;
        }
        let polynomial = Rc::new(polynomial);
        self.polynomials.insert(term, Rc::clone(&polynomial));
        let form = (polynomial, width);
        *self.representatives.entry(form).or_insert(term)
    }

    fn polynomial(&self, terms: &Terms, term: Term) -> Rc<Polynomial> {
        if let Some(known) = self.polynomials.get(&term) {
            return Rc::clone(known);
        }
        Rc::new(match terms.value(term) {
            Some(bits) => Polynomial::constant(Wrapping(bits)),
            None => Polynomial::variable(term),
        })
    }

    /// The polynomial of `term`, from those of its operands. `None` makes it a variable.
    fn expand(&self, terms: &mut Terms, term: Term) -> Option<Polynomial> {
        let node = &terms[term];
        let kind = node.kind;
        let width = node.width;
        let first = *node.args.first()?;
        let last = *node.args.last()?;
        let is_on_integers = width >= 8 && terms.width(first) >= 8;
        if !is_on_integers {
            return None;
        }

        let a = self.polynomial(terms, first);
        let b = self.polynomial(terms, last);
        match kind {
            Kind::Add => Some(&*a + &*b),
            Kind::Sub => Some(&*a - &*b),
            Kind::Mul => product(terms, &a, &b, width),
            // ~a = -1 - a
            Kind::Not => Some(&Polynomial::constant(Wrapping(u64::MAX)) - &*a),
            // a << n = a * (1 << n)
            Kind::Shl => {
                let one = terms.constant(width, 1);
                let power = terms.op(Kind::Shl, &[one, last]);
                let power = self.polynomial(terms, power);
                product(terms, &a, &power, width)
            }
            // a % c = a - a / c * c. That fails where c is zero, so c has to be a known constant.
            Kind::Rem(sign) if terms.value(last).is_some_and(|divisor| divisor != 0) => {
                let quotient = terms.op(Kind::Div(sign), &[first, last]);
                let multiple = &*self.polynomial(terms, quotient) * &*b;
                Some(&*a - &multiple)
            }
            Kind::Truncate => self.truncate(terms, &a, width),
            _ => None,
        }
    }

    /// The low bits of a sum or a product depend only on the low bits of its operands, so a
    /// truncation moves down to the variables: `u8(a * b + 1)` is `u8(a) * u8(b) + 1`.
    fn truncate(&self, terms: &mut Terms, wide: &Polynomial, width: u32) -> Option<Polynomial> {
        let mut sum = Polynomial::zero();
        for (monomial, &coefficient) in wide.summands() {
            let mut summand = reduced(Polynomial::constant(coefficient), width);
            for &factor in monomial {
                let narrow = truncate_variable(terms, factor, width);
                let narrow = self.polynomial(terms, narrow);
                summand = product(terms, &summand, &narrow, width)?;
            }
            sum = &sum + &summand;
        }
        Some(sum)
    }
}

fn truncate_variable(terms: &mut Terms, variable: Term, width: u32) -> Term {
    let node = &terms[variable];
    match (node.kind, &node.args[..]) {
        (Kind::Extend(sign), &[inner]) => terms.resize(inner, sign, width),
        (Kind::Truncate, &[inner]) => terms.resize(inner, Sign::Unsigned, width),
        (Kind::Binomial(k), &[n]) => terms.make(Kind::Binomial(k), width, &[n]),
        _ => terms.resize(variable, Sign::Unsigned, width),
    }
}

/// `polynomial` modulo 2 to the `width`.
fn reduced(polynomial: Polynomial, width: u32) -> Polynomial {
    polynomial.map_coefficients(|coefficient| coefficient & Wrapping(mask(width)))
}

/// `a * b`, unless that is too large.
fn product(terms: &mut Terms, a: &Polynomial, b: &Polynomial, width: u32) -> Option<Polynomial> {
    if a.count_summands() * b.count_summands() > 4 * SUMMAND_LIMIT {
        return None;
    }
    let mut product = Polynomial::zero();
    for (monomial, coefficient) in a.multiply_out(b) {
        if monomial.len() > DEGREE_LIMIT {
            return None;
        }
        match BinomialPair::find(terms, &monomial) {
            Some(pair) => pair.add_as_sum(terms, &mut product, &monomial, coefficient),
            None => product.add_summand(monomial, coefficient),
        }
    }
    Some(reduced(product, width))
}

/// Two factors C(n, i) and C(n, j) of a monomial, which come from multiplying recurrences.
struct BinomialPair {
    /// Their positions in the monomial.
    first: usize,
    second: usize,
    n: Term,
    i: usize,
    j: usize,
}

impl BinomialPair {
    fn find(terms: &Terms, factors: &[Term]) -> Option<BinomialPair> {
        for second in 0..factors.len() {
            for first in 0..second {
                let a = &terms[factors[first]];
                let b = &terms[factors[second]];
                if let (Kind::Binomial(i), Kind::Binomial(j)) = (a.kind, b.kind)
                    && a.args == b.args
                    && i + j <= DEGREE_LIMIT
                {
                    let n = a.args[0];
                    return Some(BinomialPair {
                        first,
                        second,
                        n,
                        i,
                        j,
                    });
                }
            }
        }
        None
    }

    /// Adds `coefficient * monomial` to `sum`, with this pair written as a sum of single binomials.
    ///
    /// C(n, i) C(n, j) counts pairs of subsets. Counting them by the size k of their union gives
    /// the sum over k of C(k, i) C(i, k - j) C(n, k). So C(n, 1)² is C(n, 1) + 2 C(n, 2).
    fn add_as_sum(
        &self,
        terms: &mut Terms,
        sum: &mut Polynomial,
        monomial: &Monomial<Term>,
        coefficient: Wrapping<u64>,
    ) {
        let BinomialPair { n, i, j, .. } = *self;
        let width = terms.width(monomial[self.first]);
        for k in i.max(j)..=i + j {
            let mut factors = monomial.clone();
            factors[self.first] = terms.make(Kind::Binomial(k), width, &[n]);
            factors.remove(self.second);
            factors.sort();

            let pairs_per_union = binomial(k as u64, i) * binomial(i as u64, k - j);
            sum.add_summand(factors, coefficient * Wrapping(pairs_per_union));
        }
    }
}
