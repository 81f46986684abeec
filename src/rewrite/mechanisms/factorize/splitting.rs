//! Finds a factor of a polynomial with whole coefficients, by the methods that are taught at school.
//!
//! They are tried in turn: a factor of all terms; a perfect square; a factor of two terms; the quadratic formula. The
//! third is the *rational root theorem*, for several unknowns: the first term of a factor divides the polynomial's
//! first term, and its last term the last. So `x² - 5xy + 6y²` needs only trial division by `x ± y`, `x ± 2y`, ….
//!
//! The search is not complete: `x⁴ + 4` has two factors of three terms each, and they are not found.

use crate::rewrite::mechanisms::common::horner::common_powers;
use crate::rewrite::mechanisms::common::polynomial::{self, MOST_UNKNOWNS};
use num_integer::gcd;

type Polynomial = polynomial::Polynomial<i64>;
type Monomial = polynomial::Monomial<i64>;

/// The most trial divisions for one polynomial.
const MOST_TRIALS: usize = 20_000;
/// Coefficients are not searched for divisors above this.
const LARGEST_DIVISOR: i64 = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    CommonFactor,
    Square,
    DifferenceOfSquares,
    Binomial,
    Quadratic,
}

/// A factor of `sum` other than 1 and itself, and how it was found.
pub fn find_factor(sum: &Polynomial) -> Option<(Method, Polynomial)> {
    if sum.terms().any(|term| term.coefficient == i64::MIN) {
        return None;
    }
    let content = content(sum)?;
    if content != Monomial::number(1) {
        return Some((Method::CommonFactor, sum.with_terms([content])));
    }
    if let Some(root) = square_root(sum) {
        return Some((Method::Square, root));
    }
    if let Some(factor) = difference_of_squares(sum) {
        return Some((Method::DifferenceOfSquares, factor));
    }
    if let Some(factor) = binomial_factor(sum) {
        return Some((Method::Binomial, factor));
    }
    let factor = (0..MOST_UNKNOWNS).find_map(|unknown| by_quadratic_formula(sum, unknown))?;
    Some((Method::Quadratic, factor))
}

/// The greatest monomial that divides every term. It is negative if they all are.
fn content(sum: &Polynomial) -> Option<Monomial> {
    let terms: Vec<Monomial> = sum.terms().collect();
    let mut coefficient = 0;
    for term in &terms {
        coefficient = gcd(coefficient, term.coefficient.checked_abs()?);
    }
    if terms.iter().all(|term| term.coefficient < 0) {
        coefficient = -coefficient;
    }
    let powers = common_powers(&terms);
    Some(Monomial {
        coefficient,
        powers,
    })
}

fn square_root(square: &Polynomial) -> Option<Polynomial> {
    let first = square.leading()?.coefficient.checked_isqrt()?;
    square.clone().square_root(first)
}

/// `a - b`, for `a² - b²`.
fn difference_of_squares(sum: &Polynomial) -> Option<Polynomial> {
    if sum.len() != 2 {
        return None;
    }
    let mut roots = Vec::new();
    for mut term in sum.terms() {
        let sign = term.coefficient.signum();
        term.coefficient *= sign;
        let mut root = square_root(&sum.with_terms([term]))?.leading()?;
        root.coefficient *= sign;
        roots.push(root);
    }
    let has_both_signs = roots[0].coefficient.signum() != roots[1].coefficient.signum();
    has_both_signs.then(|| sum.with_terms(roots))
}

/// A factor of two terms. Those of the lowest degree are tried first.
fn binomial_factor(sum: &Polynomial) -> Option<Polynomial> {
    let firsts = divisors(sum.leading()?);
    let lasts = divisors(sum.terms().next()?);
    let mut trials = 0;
    for &first in &firsts {
        for &last in &lasts {
            trials += 1;
            if trials > MOST_TRIALS {
                return None;
            }
            if last.powers >= first.powers {
                continue;
            }
            for last in [last.negated(sum.scalar), last] {
                let factor = sum.with_terms([first, last]);
                if sum.divided_by(&factor).is_some_and(|rest| rest.len() > 1) {
                    return Some(factor);
                }
            }
        }
    }
    None
}

/// The positive monomials that divide `term`, by rising degree.
fn divisors(term: Monomial) -> Vec<Monomial> {
    let size = term.coefficient.abs();
    let numbers = (1..=size.min(LARGEST_DIVISOR)).filter(|number| size % number == 0);
    let mut divisors: Vec<Monomial> = numbers.map(Monomial::number).collect();
    for (unknown, highest) in term.powers.into_iter().enumerate() {
        let without = divisors.clone();
        for power in 1..=highest {
            for mut divisor in without
                .iter()
                .copied()
                .take(MOST_TRIALS.saturating_sub(divisors.len()))
            {
                divisor.powers[unknown] = power;
                divisors.push(divisor);
            }
        }
    }
    divisors.sort_by_key(|divisor| divisor.powers.iter().copied().map(u32::from).sum::<u32>());
    divisors
}

/// For `a·x² + b·x + c`, where `a`, `b` and `c` are polynomials in the other unknowns: `2a·x + b - √(b² - 4ac)`.
fn by_quadratic_formula(sum: &Polynomial, unknown: usize) -> Option<Polynomial> {
    if sum.terms().map(|term| term.powers[unknown]).max()? != 2 {
        return None;
    }
    let [c, b, a] = [0, 1, 2].map(|power| {
        let terms = sum.terms().filter(|term| term.powers[unknown] == power);
        sum.with_terms(terms.map(|mut term| {
            term.powers[unknown] = 0;
            term
        }))
    });
    let mut discriminant = b.times(&b)?;
    discriminant.add_multiple(&a.times(&c)?, Monomial::number(-4))?;

    let mut twice_x = Monomial::number(2);
    twice_x.powers[unknown] = 1;
    let mut factor = b;
    factor.add_multiple(&a, twice_x)?;
    factor.add_multiple(&square_root(&discriminant)?, Monomial::number(-1))?;

    let primitive = factor.divided_by(&sum.with_terms([content(&factor)?]))?;
    let rest = sum.divided_by(&primitive)?;
    (primitive.len() > 1 && rest.len() > 1).then_some(primitive)
}
