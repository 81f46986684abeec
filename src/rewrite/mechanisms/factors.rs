//! Products as lists of factors: merges equal ones, and takes a common one out of a sum.
//!
//! A product is read as a constant times powers of its other factors, with negative exponents for divisors. So
//! `x * 2.0 * y / x * 3.0` is `6 · x⁰ · y¹`, which is `y * 6.0`. Powers are written by repeated squaring. In a sum, the
//! distributive law takes out what several products have: `a * b + c + a * d` is `a * (b + d) + c`.
//!
//! Invariant: only the laws of a ring are used, and on floats those of a field, under `real-math`.

use super::common::coefficient::Coefficient;
use super::common::sum::Sum;
use super::common::{Best, Shared};
use super::{Mechanism, Stage, polynomial};
use crate::algebra::chain::{self, ChainReader, Operands};
use crate::ir::{Assumptions, Id, Op};
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use smallvec::SmallVec;

pub static MECHANISM: Mechanism = Mechanism::new(
    "factors",
    "Factors can meet in any order: constants merge, equal ones cancel or are squared, and one that several terms have is taken out.",
    &[
        Stage::AfterRules.on(&[Op::Mul, Op::Div], merge),
        Stage::AfterRules.on(&[Op::Add, Op::Sub], factor_out),
    ],
);

/// How many nodes are read for one product.
const MOST_PARTS: usize = 63;
const MOST_TERMS: usize = 16;

#[derive(Clone, Debug)]
struct Product<C> {
    constant: C,
    /// In the order in which they came.
    powers: SmallVec<[Power; 4]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Power {
    base: Id,
    exponent: i32,
}

impl Power {
    /// The base once, as a factor or as a divisor.
    fn once(self) -> Power {
        Power {
            base: self.base,
            exponent: self.exponent.signum(),
        }
    }
}

impl<C: Coefficient> Product<C> {
    /// `constant · root`. Quotients are looked into only for floats, since those of integers round.
    fn of(work: &Workspace, root: Id, constant: C, shared: Shared) -> Option<Product<C>> {
        let arena = &work.arena;
        let scalar = arena.scalar(root);
        let mut product = Product {
            constant,
            powers: SmallVec::new(),
        };
        let mut reader = ChainReader::new(root, 1);
        let mut parts_read = 0;
        while let Some((id, exponent)) = reader.next_part() {
            parts_read += 1;
            if parts_read > MOST_PARTS {
                return None;
            }
            let is_open = id == root || shared == Shared::Opened || work.uses.count(id) <= 1;
            match (arena.op(id), arena.args(id)) {
                (Op::Const, _) => {
                    let mut factor = C::split(arena, id)?.constant;
                    if exponent < 0 {
                        factor = factor.reciprocal()?;
                    }
                    product.constant = product.constant.times(factor, scalar);
                }
                (Op::Neg, &[a]) if is_open => {
                    product.constant = product.constant.negated(scalar);
                    reader.open([(a, exponent)]);
                }
                (Op::Mul, &[a, b]) if is_open => reader.open([(a, exponent), (b, exponent)]),
                (Op::Div, &[a, b]) if is_open && scalar.is_float() => {
                    reader.open([(a, exponent), (b, -exponent)]);
                }
                _ => product.multiply(id, exponent),
            }
        }
        product.powers.retain(|power| power.exponent != 0);
        Some(product)
    }

    fn multiply(&mut self, base: Id, exponent: i32) {
        match self.powers.iter_mut().find(|power| power.base == base) {
            Some(power) => power.exponent += exponent,
            None => self.powers.push(Power { base, exponent }),
        }
    }

    fn has(&self, factor: Power) -> bool {
        self.powers.iter().any(|power| power.once() == factor)
    }

    /// The product of the factors whose exponents have this sign, by square-and-multiply: `x³·y²` is `(x·y)²·x`.
    fn side(&self, work: &mut Workspace, sign: i32) -> Option<Id> {
        let exponent = |power: &Power| (power.exponent * sign).max(0);
        let highest = self.powers.iter().map(exponent).max()?;
        let mut product = None;
        for bit in (0..=highest.checked_ilog2()?).rev() {
            let mut factors = Operands::new();
            if let Some(so_far) = product {
                factors.push(work.arena.apply(Op::Mul, &[so_far, so_far]));
            }
            for power in &self.powers {
                if exponent(power) >> bit & 1 == 1 {
                    factors.push(power.base);
                }
            }
            product = chain::join(&mut work.arena, Op::Mul, factors);
        }
        product
    }

    /// Adds the product to `sum`. It is `None` if the type cannot hold the constant.
    fn add_to(&self, work: &mut Workspace, sum: &mut Sum<C>) -> Option<()> {
        let ty = sum.ty;
        let numerator = self.side(work, 1);
        let denominator = self.side(work, -1);
        match (numerator, denominator) {
            (None, None) => sum.constant = sum.constant.plus(self.constant, ty.scalar),
            (Some(above), None) => sum.add(above, self.constant),
            (Some(above), Some(below)) => {
                let quotient = work.arena.apply(Op::Div, &[above, below]);
                sum.add(quotient, self.constant);
            }
            (None, Some(below)) => {
                let constant = self.constant.value(ty.scalar)?;
                let above = work.arena.constant(constant, ty.lanes);
                sum.add(work.arena.apply(Op::Div, &[above, below]), C::ONE);
            }
        }
        Some(())
    }
}

fn merge(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let needs = work.ring_laws(site.node)?;
    let arena = &work.arena;
    let args = arena.args(site.node);
    let is_product = |&id: &Id| matches!(arena.op(id), Op::Mul | Op::Div | Op::Neg);
    if !args.iter().any(is_product) {
        return None;
    }
    let is_int = arena.scalar(site.node).is_int();
    // An integer multiple is the business of `like-terms`.
    let has_constant = args.iter().any(|&arg| arena.op(arg) == Op::Const);
    if is_int && (has_constant || arena.op(site.node) == Op::Div) {
        return None;
    }

    for shared in Shared::BOTH {
        let after = if is_int {
            merged::<i64>(work, site.node, shared)
        } else {
            merged::<f64>(work, site.node, shared)
        };
        if let Some(after) = after
            && let Some(proposal) = work.if_smaller(site, after)
        {
            let note = merging_note(work, after);
            return Some(proposal.assuming(needs).saying(work, note));
        }
    }
    None
}

fn merging_note(work: &Workspace, product: Id) -> &'static str {
    let is_square = |id: Id| work.arena.as_op(id, Op::Mul).is_some_and(|[a, b]| a == b);
    if is_square(product) || work.arena.args(product).iter().any(|&arg| is_square(arg)) {
        "Equal factors are paired into a square, so that their product is computed only once."
    } else {
        "Factors can meet in any order: constants merge, and a factor cancels an equal divisor."
    }
}

fn merged<C: Coefficient>(work: &mut Workspace, node: Id, shared: Shared) -> Option<Id> {
    let mut sum = Sum::new(work.arena.ty(node));
    Product::of(work, node, C::ONE, shared)?.add_to(work, &mut sum)?;
    sum.write(work)
}

fn factor_out(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let is_sum = |id: Id| matches!(work.arena.op(id), Op::Add | Op::Sub);
    if site.user.is_some_and(is_sum) {
        return None;
    }
    let needs = work.ring_laws(site.node)?;
    let proposal = if work.arena.scalar(site.node).is_int() {
        best_factoring::<i64>(work, site, needs)?
    } else {
        best_factoring::<f64>(work, site, needs)?
    };
    // The way to a square would have to multiply the factor in again.
    if polynomial::finds_square(work, site) {
        return None;
    }
    Some(proposal)
}

/// The sum with that factor or divisor taken out which saves most.
fn best_factoring<C: Coefficient>(
    work: &mut Workspace,
    site: Site,
    needs: Assumptions,
) -> Option<Proposal> {
    let sum = Sum::<C>::of(work, site.node, Shared::KeptWhole);
    let is_product = |&(term, _): &(Id, C)| match work.arena.op(term) {
        Op::Mul => true,
        Op::Div => sum.ty.scalar.is_float(),
        _ => false,
    };
    if sum.terms.len() > MOST_TERMS || !sum.terms.iter().any(is_product) {
        return None;
    }

    let mut best = Best::at(site);
    let mut taken_out = None;
    for shared in Shared::BOTH {
        let mut products = Vec::new();
        for &(term, factor) in &sum.terms {
            products.push(Product::of(work, term, factor, shared)?);
        }
        for common in common_factors(&products) {
            let after = with_taken_out(work, &sum, &products, common)?;
            if best.offer(work, after, needs) {
                taken_out = Some(common.base);
            }
        }
    }

    let taken_out = taken_out?;
    Some(best.proposal()?.noting(work, |work| {
        let factor = work.text(taken_out);
        format!("The distributive law: several terms have {factor}, and it comes out.")
    }))
}

/// The factors and divisors that at least two of the products have.
fn common_factors<C: Coefficient>(products: &[Product<C>]) -> SmallVec<[Power; 8]> {
    let mut common = SmallVec::new();
    for power in products.iter().flat_map(|product| &product.powers) {
        let factor = power.once();
        let users = products.iter().filter(|product| product.has(factor));
        if !common.contains(&factor) && users.count() > 1 {
            common.push(factor);
        }
    }
    common
}

/// `sum`, whose terms are `products`, as `outer + common · inner`.
fn with_taken_out<C: Coefficient>(
    work: &mut Workspace,
    sum: &Sum<C>,
    products: &[Product<C>],
    common: Power,
) -> Option<Id> {
    let mut inner = Sum::<C>::new(sum.ty);
    let mut outer = Sum::<C>::new(sum.ty);
    outer.constant = sum.constant;
    for (product, &(term, factor)) in products.iter().zip(&sum.terms) {
        if product.has(common) {
            let mut rest = product.clone();
            rest.multiply(common.base, -common.exponent);
            rest.add_to(work, &mut inner)?;
        } else {
            outer.add(term, factor);
        }
    }

    // A sign that all of the inner sum has is taken out too.
    let scalar = sum.ty.scalar;
    let is_negative = inner.coefficients().all(|own| own.is_negative(scalar))
        && (inner.constant == C::ZERO || inner.constant.is_negative(scalar));
    let sign = if is_negative { C::MINUS_ONE } else { C::ONE };
    inner.scale(sign);

    let inner = inner.write(work)?;
    let factored = if common.exponent > 0 {
        work.arena.apply(Op::Mul, &[common.base, inner])
    } else {
        work.arena.apply(Op::Div, &[inner, common.base])
    };
    outer.add(factored, sign);
    outer.write(work)
}
