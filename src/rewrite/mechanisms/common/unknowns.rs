//! From an expression to a polynomial and back: the parts that its unknowns stand for.

use super::draft::{Draft, Shape};
use super::order;
use super::polynomial::{Effort, MOST_UNKNOWNS, Monomial, Polynomial, Ring};
use crate::algebra::chain::{self, Operands, Summand, Summands};
use crate::ir::{Arena, Id, Op, Scalar, Type, Value};
use crate::rewrite::workspace::Workspace;
use std::cmp::Ordering;

/// The parts that the unknowns of some polynomials stand for.
pub struct Unknowns<C> {
    pub scalar: Scalar,
    effort: Effort,
    pub parts: Vec<Draft<C>>,
    /// Whether one was met twice. Only then can anything merge or cancel.
    pub has_repeat: bool,
}

impl<C: Ring> Unknowns<C> {
    pub fn new(scalar: Scalar, effort: Effort) -> Self {
        Unknowns {
            scalar,
            effort,
            parts: Vec::new(),
            has_repeat: false,
        }
    }

    pub fn polynomial(&self, terms: impl IntoIterator<Item = Monomial<C>>) -> Polynomial<C> {
        Polynomial::zero(self.scalar, self.effort).with_terms(terms)
    }

    /// `draft`, multiplied out.
    pub fn expand(&mut self, draft: &Draft<C>) -> Option<Polynomial<C>> {
        match &*draft.shape {
            &Shape::Number(value) => Some(self.polynomial([Monomial::number(value)])),
            Shape::Sum(terms) => {
                let mut sum = self.polynomial([]);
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
            Shape::Power(base, exponent) => {
                self.has_repeat = true;
                let base = self.expand(base)?;
                let mut power = base.clone();
                for _ in 1..*exponent {
                    power = power.times(&base)?;
                }
                Some(power)
            }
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
        Some(self.polynomial([term]))
    }

    /// Numbers the unknowns of `draft` in the canonical order of terms, so that `x` comes before `y` in what is written.
    pub fn in_order(arena: &Arena, draft: &Draft<C>, effort: Effort) -> Option<Self> {
        let mut unknowns = Unknowns::new(arena.scalar(draft.origin?), effort);
        unknowns.expand(draft)?;
        let parts = &mut unknowns.parts;
        parts.sort_by(|a, b| match (a.origin, b.origin) {
            (Some(a), Some(b)) => order::compare(arena, a, b),
            _ => Ordering::Equal,
        });
        Some(unknowns)
    }

    /// The terms as a textbook writes them, such as `3 * x ** 2 * y`.
    pub fn summands(
        &self,
        arena: &mut Arena,
        ty: Type,
        terms: impl Iterator<Item = Monomial<C>>,
    ) -> Option<Summands> {
        let mut summands = Summands::new();
        for term in terms {
            let mut factors = Operands::new();
            if !term.coefficient.is_unit() || term.is_number() {
                let magnitude = term.coefficient.magnitude(self.scalar);
                factors.push(arena.constant(magnitude.value(self.scalar)?, ty.lanes));
            }
            for (part, exponent) in self.parts.iter().zip(term.powers) {
                if exponent > 0 {
                    factors.push(power(arena, part.origin?, exponent.into()));
                }
            }
            summands.push(Summand {
                term: chain::join(arena, Op::Mul, factors)?,
                is_subtracted: term.coefficient.is_negative(self.scalar),
            });
        }
        Some(summands)
    }

    /// The polynomial as a textbook writes it, from its leading term down.
    pub fn write(&self, arena: &mut Arena, ty: Type, polynomial: &Polynomial<C>) -> Option<Id> {
        let summands = self.summands(arena, ty, polynomial.terms().rev())?;
        Some(sum_of(arena, ty, summands))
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

/// `base ** exponent`, or `base` itself for an exponent of 1.
pub fn power(arena: &mut Arena, base: Id, exponent: i32) -> Id {
    if exponent == 1 {
        return base;
    }
    let ty = arena.ty(base);
    let exponent = arena.constant(Value::whole(ty.scalar, exponent), ty.lanes);
    arena.apply(Op::Pow, &[base, exponent])
}

/// The sum of `summands`, which is 0 if there are none.
pub fn sum_of(arena: &mut Arena, ty: Type, summands: Summands) -> Id {
    match chain::join_summands(arena, summands) {
        Some(sum) => sum,
        None => arena.constant(Value::zero(ty.scalar), ty.lanes),
    }
}
