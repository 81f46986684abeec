//! Sparse polynomials in a few *unknowns*, which are the parts of an expression that are no sum or product.
//!
//! `(x + sin(y)) * x` is `x² + x·u`, with `u` for `sin(y)`. A polynomial is a map from exponents to coefficients, so
//! two that are equal have one form. The map is in lexicographic order, and its last term is the *leading* one.
//!
//! Invariant: no coefficient is zero. An operation gives `None` where its result would pass the limits, or be inexact.

use super::coefficient::Coefficient;
use super::draft::{Draft, Shape};
use crate::ir::{Op, Scalar, Value};
use crate::rewrite::workspace::Workspace;
use std::collections::BTreeMap;

pub const MOST_UNKNOWNS: usize = 12;
const MOST_TERMS: usize = 32;
const HIGHEST_POWER: u8 = 24;

/// The exponent of each unknown.
pub type Powers = [u8; MOST_UNKNOWNS];

/// What polynomials need of their coefficients, beyond what sums do.
pub trait Ring: Coefficient {
    /// The operations that a draft looks into.
    const OPERATIONS: &[Op];

    fn of_constant(value: Value) -> Option<Self>;
    /// `self + a · b`, unless that loses too much.
    fn plus_product(self, a: Self, b: Self, scalar: Scalar) -> Option<Self>;
    /// `self / divisor`, if the ring has it.
    fn quotient(self, divisor: Self) -> Option<Self>;
    /// Whether the type holds the product of the two exactly.
    fn multiplies_exactly(self, other: Self, scalar: Scalar) -> bool;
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
    terms: BTreeMap<Powers, C>,
}

impl<C: Ring> Polynomial<C> {
    pub fn zero(scalar: Scalar) -> Self {
        let terms = BTreeMap::new();
        Polynomial { scalar, terms }
    }

    pub fn of(term: Monomial<C>, scalar: Scalar) -> Self {
        let mut polynomial = Polynomial::zero(scalar);
        if term.coefficient != C::ZERO {
            polynomial.terms.insert(term.powers, term.coefficient);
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
        if self.len() > MOST_TERMS {
            return None;
        }
        Some(())
    }

    /// Two sums are multiplied out only if no product of their coefficients rounds. The terms may nearly cancel, and
    /// an error in one would then be all that is left.
    pub fn times(&self, other: &Self) -> Option<Self> {
        let are_sums = self.len() > 1 && other.len() > 1;
        let mut product = Polynomial::zero(self.scalar);
        for factor in other.terms() {
            let is_exact = |own: &C| own.multiplies_exactly(factor.coefficient, self.scalar);
            if are_sums && !self.terms.values().all(is_exact) {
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
        let mut quotient = Polynomial::zero(self.scalar);
        while let Some(highest) = rest.take_leading() {
            if quotient.len() == MOST_TERMS {
                return None;
            }
            let term = highest.over(leading)?;
            rest.add_multiple(&lower_terms, term.negated(self.scalar))?;
            quotient.terms.insert(term.powers, term.coefficient);
        }
        Some(quotient)
    }

    pub fn divided_by_number(&self, divisor: C) -> Option<Self> {
        self.divided_by(&Polynomial::of(Monomial::number(divisor), self.scalar))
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
        if highest.powers.iter().any(|power| power % 2 == 1) {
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

        let mut root = Polynomial::of(leading, scalar);
        // Each new term t of the root r accounts for 2rt + t² of what is left.
        while let Some(highest) = self.leading() {
            if root.len() >= MOST_UNKNOWNS {
                return None;
            }
            let term = highest.over(doubled(leading))?;
            self.add_multiple(&root, doubled(term).negated(scalar))?;
            self.add_multiple(&Polynomial::of(term, scalar), term.negated(scalar))?;
            root.terms.insert(term.powers, term.coefficient);
        }
        Some(root)
    }
}

/// The parts that the unknowns of some polynomials stand for.
pub struct Unknowns<C> {
    pub scalar: Scalar,
    pub parts: Vec<Draft<C>>,
    /// Whether one was met twice. Only then can anything merge or cancel.
    pub has_repeat: bool,
}

impl<C: Ring> Unknowns<C> {
    pub fn new(scalar: Scalar) -> Self {
        Unknowns {
            scalar,
            parts: Vec::new(),
            has_repeat: false,
        }
    }

    /// `draft`, multiplied out.
    pub fn expand(&mut self, draft: &Draft<C>) -> Option<Polynomial<C>> {
        match &*draft.shape {
            &Shape::Number(value) => Some(Polynomial::of(Monomial::number(value), self.scalar)),
            Shape::Sum(terms) => {
                let mut sum = Polynomial::zero(self.scalar);
                for term in terms {
                    let expanded = self.expand(&term.draft)?;
                    sum.add_multiple(&expanded, Monomial::number(term.sign()))?;
                }
                Some(sum)
            }
            Shape::Product(a, b) if a.is(b) => {
                self.has_repeat = true;
                let base = self.expand(a)?;
                base.times(&base)
            }
            Shape::Product(a, b) => self.expand(a)?.times(&self.expand(b)?),
            Shape::Quotient(a, b) => match b.as_number() {
                Some(divisor) => self.expand(a)?.divided_by_number(divisor),
                None => self.unknown(draft),
            },
            Shape::Whole | Shape::Root(_) => self.unknown(draft),
        }
    }

    fn unknown(&mut self, draft: &Draft<C>) -> Option<Polynomial<C>> {
        let position = match self.parts.iter().position(|part| part.is(draft)) {
            Some(position) => {
                self.has_repeat = true;
                position
            }
            None if self.parts.len() == MOST_UNKNOWNS => return None,
            None => {
                self.parts.push(draft.clone());
                self.parts.len() - 1
            }
        };
        let mut term = Monomial::number(C::ONE);
        term.powers[position] = 1;
        Some(Polynomial::of(term, self.scalar))
    }

    pub fn text(&self, work: &Workspace, polynomial: &Polynomial<C>) -> String {
        const MOST_SHOWN: usize = 12;
        if polynomial.len() == 0 {
            return C::ZERO.text(self.scalar);
        }
        let mut text = String::new();
        for term in polynomial.terms().rev().take(MOST_SHOWN) {
            text += match (text.is_empty(), term.coefficient.is_negative(self.scalar)) {
                (true, false) => "",
                (true, true) => "-",
                (false, false) => " + ",
                (false, true) => " - ",
            };
            text += &self.magnitude_text(work, term);
        }
        if polynomial.len() > MOST_SHOWN {
            text += " + …";
        }
        text
    }

    fn magnitude_text(&self, work: &Workspace, term: Monomial<C>) -> String {
        let mut factors = Vec::new();
        if !term.coefficient.is_unit() || term.is_number() {
            factors.push(term.coefficient.magnitude(self.scalar).text(self.scalar));
        }
        for (part, power) in self.parts.iter().zip(term.powers) {
            match power {
                0 => {}
                1 => factors.push(part.text_as_factor(work)),
                _ => factors.push(format!("{} ** {power}", part.text_as_factor(work))),
            }
        }
        factors.join(" * ")
    }
}
