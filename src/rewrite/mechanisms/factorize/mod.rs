//! Factorization: writes a polynomial as a product, one split at a time. Only the user asks for it.
//!
//! `2 * x ** 3 - 2 * x` is `2 * x * (x ** 2 - 1)`, and then `2 * x * (x - 1) * (x + 1)`. `splitting` finds the factors,
//! over the whole numbers.
//!
//! Invariant: each split is multiplied out again in the expression's own ring, and has to give what was split.

mod splitting;

use super::common::Shared;
use super::common::draft::{Draft, Shape, is_arithmetic};
use super::common::polynomial::{Effort, Monomial, Polynomial, Ring};
use super::common::unknowns::{Unknowns, power};
use super::{Mechanism, Stage};
use crate::algebra::chain::{self, Operands};
use crate::ir::{Id, Op, Scalar, Type};
use crate::rewrite::workspace::{Proposal, Site, Waypoint, Workspace};
use splitting::Method;

pub static MECHANISM: Mechanism = Mechanism::new(
    "factorize",
    "A polynomial can be written as the product of its factors.",
    &[Stage::Factoring.on(&[Op::Add, Op::Sub, Op::Neg, Op::Mul, Op::Pow], factorize)],
);

fn factorize(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let needs = work.ring_laws(site.node)?;
    let proposal = if work.arena.scalar(site.node).is_float() {
        factorize_as::<f64>(work, site)?
    } else {
        factorize_as::<i64>(work, site)?
    };
    Some(proposal.assuming(needs))
}

fn factorize_as<C: Ring>(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let is_polynomial =
        |id: Id| is_arithmetic::<C>(arena, id) && !matches!(arena.op(id), Op::Div | Op::Sqrt);
    if !is_polynomial(site.node) || site.user.is_some_and(is_polynomial) {
        return None;
    }
    let draft = Draft::<C>::read(work, site.node, Shared::Opened, Effort::Requested);
    let mut product = Product {
        ty: arena.ty(site.node),
        unknowns: Unknowns::in_order(arena, &draft, Effort::Requested)?,
        monomial: Monomial::number(C::ONE),
        sums: Vec::new(),
    };
    let mut has_brackets = false;
    for (factor, exponent) in factors_of(&draft, 1) {
        let expanded = product.unknowns.expand(factor)?;
        has_brackets |=
            matches!(&*factor.shape, Shape::Sum(terms) if terms.len() != expanded.len());
        product.multiply(expanded, exponent)?;
    }

    let mut forms = Vec::new();
    if has_brackets {
        forms.push(Waypoint {
            form: product.write(work)?,
            note: "Each sum is multiplied out, and its like terms add up.".to_owned(),
        });
    }
    let mut has_split = false;
    while let Some(note) = product.split_one(work) {
        has_split = true;
        let form = product.write(work)?;
        forms.push(Waypoint { form, note });
    }
    // Multiplying out is worth showing alone only if a sum has collapsed to one term.
    if !has_split && !product.sums.is_empty() {
        return None;
    }
    Proposal::through(site.node, forms)
}

/// The factors of `draft` as it is written, each with its exponent.
fn factors_of<C>(draft: &Draft<C>, exponent: u32) -> Vec<(&Draft<C>, u32)> {
    match &*draft.shape {
        Shape::Product(a, b) => [factors_of(a, exponent), factors_of(b, exponent)].concat(),
        Shape::Power(base, own) => factors_of(base, exponent.saturating_mul(*own)),
        _ => vec![(draft, exponent)],
    }
}

/// One monomial times powers of sums.
struct Product<C> {
    ty: Type,
    unknowns: Unknowns<C>,
    monomial: Monomial<C>,
    sums: Vec<Factor<C>>,
}

struct Factor<C> {
    sum: Polynomial<C>,
    exponent: u32,
    is_irreducible: bool,
}

impl<C: Ring> Product<C> {
    fn multiply(&mut self, factor: Polynomial<C>, exponent: u32) -> Option<()> {
        const HIGHEST_EXPONENT: u32 = 100;
        if exponent > HIGHEST_EXPONENT {
            return None;
        }
        if factor.len() <= 1 {
            let mut product = factor.with_terms([self.monomial]);
            for _ in 0..exponent {
                product = product.times(&factor)?;
            }
            self.monomial = product.leading().unwrap_or(Monomial::number(C::ZERO));
        } else if let Some(equal) = self.sums.iter_mut().find(|own| own.sum == factor) {
            equal.exponent += exponent;
        } else {
            self.sums.push(Factor {
                sum: factor,
                exponent,
                is_irreducible: false,
            });
        }
        Some(())
    }

    /// Splits the first sum that can be split, and says how.
    fn split_one(&mut self, work: &Workspace) -> Option<String> {
        loop {
            let position = self.sums.iter().position(|factor| !factor.is_irreducible)?;
            let Some((method, [first, second])) = split(&self.sums[position].sum) else {
                self.sums[position].is_irreducible = true;
                continue;
            };
            let old = self.sums.remove(position);
            let note = self.describe(work, method, &old.sum, &first);
            let followers = self.sums.len() - position;
            self.multiply(first, old.exponent)?;
            self.multiply(second, old.exponent)?;
            // The new factors stand where the old one stood.
            self.sums[position..].rotate_left(followers);
            return Some(note);
        }
    }

    fn describe(
        &self,
        work: &Workspace,
        method: Method,
        sum: &Polynomial<C>,
        factor: &Polynomial<C>,
    ) -> String {
        let sum = self.unknowns.text(work, sum);
        let factor = self.unknowns.text(work, factor);
        match method {
            Method::CommonFactor => format!("Each term of {sum} has the factor {factor}."),
            Method::Square => format!("The binomial formula: {sum} is the square of {factor}."),
            Method::DifferenceOfSquares => {
                format!("{sum} is a difference of two squares: a sum times a difference.")
            }
            Method::Binomial => {
                format!("The factor theorem: {sum} is 0 wherever {factor} is, so that divides it.")
            }
            Method::Quadratic => {
                format!("The quadratic formula: {sum} has a square as its discriminant.")
            }
        }
    }

    fn write(&self, work: &mut Workspace) -> Option<Id> {
        let arena = &mut work.arena;
        let front = self.unknowns.polynomial([self.monomial]);
        if front.len() == 0 || self.sums.is_empty() {
            return self.unknowns.write(arena, self.ty, &front);
        }

        let front = self.unknowns.summands(arena, self.ty, front.terms())?[0];
        let mut factors = Operands::new();
        if !(self.monomial.is_number() && self.monomial.coefficient.is_unit()) {
            factors.push(front.term);
        }
        for factor in &self.sums {
            let sum = self.unknowns.write(arena, self.ty, &factor.sum)?;
            factors.push(power(arena, sum, factor.exponent as i32));
        }
        let product = chain::join(arena, Op::Mul, factors)?;
        if front.is_subtracted {
            return Some(arena.apply(Op::Neg, &[product]));
        }
        Some(product)
    }
}

/// Two factors of `sum` in its own ring, and how they were found.
fn split<C: Ring>(sum: &Polynomial<C>) -> Option<(Method, [Polynomial<C>; 2])> {
    let (method, first) = match as_whole(sum) {
        Some(whole) => {
            let (method, factor) = splitting::find_factor(&whole)?;
            let convert = |term: Monomial<i64>| Monomial {
                coefficient: C::of_whole(term.coefficient, sum.scalar),
                powers: term.powers,
            };
            (method, sum.with_terms(factor.terms().map(convert)))
        }
        None => (
            Method::CommonFactor,
            sum.with_terms([fractional_content(sum)?]),
        ),
    };
    let second = sum.divided_by(&first)?;
    let is_one = |factor: &Polynomial<C>| factor.terms().eq([Monomial::number(C::ONE)]);
    let is_sound = first.times(&second)? == *sum;
    (is_sound && !is_one(&first) && !is_one(&second)).then_some((method, [first, second]))
}

/// `sum` over the whole numbers, if its coefficients are whole.
fn as_whole<C: Ring>(sum: &Polynomial<C>) -> Option<Polynomial<i64>> {
    let mut terms = Vec::new();
    for term in sum.terms() {
        terms.push(Monomial {
            coefficient: term.coefficient.as_whole()?,
            powers: term.powers,
        });
    }
    Some(Polynomial::zero(Scalar::I64, Effort::Requested).with_terms(terms))
}

/// A number whose removal leaves whole coefficients, such as the 0.5 of `0.5 * x + 1.5`, or else the common powers.
fn fractional_content<C: Ring>(sum: &Polynomial<C>) -> Option<Monomial<C>> {
    const FINEST_BITS: u32 = 10;
    let own = sum
        .terms()
        .map(|term| term.coefficient.magnitude(sum.scalar));
    let halves =
        (1..=FINEST_BITS).filter_map(|bits| C::ONE.quotient(C::of_whole(1 << bits, sum.scalar)));
    for divisor in own.chain(halves) {
        if sum
            .divided_by_number(divisor)
            .is_some_and(|rest| as_whole(&rest).is_some())
        {
            return Some(Monomial::number(divisor));
        }
    }
    Some(Monomial {
        coefficient: C::ONE,
        powers: super::common::horner::common_powers(&sum.terms().collect::<Vec<_>>()),
    })
}
