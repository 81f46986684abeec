//! Products and quotients as lists of factors: cancels them, merges their constants, and takes a common one out of a sum.

use super::sum::{Factor, Sum};
use crate::ir::{Id, Op, Type};
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use smallvec::{SmallVec, smallvec};

const MOST_FACTORS: usize = 16;
const MOST_TERMS: usize = 16;

/// Factors in the order in which they came, each with its exponent.
type Powers = SmallVec<[(Id, i32); 4]>;

#[derive(Clone, Debug)]
struct Product<F> {
    constant: F,
    powers: Powers,
}

impl<F: Factor> Product<F> {
    /// It looks into shared parts only if `opens_shared`, and into quotients only for floats.
    fn of(work: &Workspace, root: Id, constant: F, opens_shared: bool) -> Option<Product<F>> {
        let (arena, scalar) = (&work.arena, work.arena.scalar(root));
        let (mut product, mut pending): (_, SmallVec<[(Id, i32); 8]>) = (
            Product {
                constant,
                powers: Powers::new(),
            },
            smallvec![(root, 1)],
        );
        for _ in 0..4 * MOST_FACTORS {
            let Some((id, exponent)) = pending.pop() else {
                product.powers.retain(|(_, exponent)| *exponent != 0);
                return Some(product);
            };
            let is_open = id == root || opens_shared || work.uses.count(id) <= 1;
            match (arena.op(id), arena.args(id)) {
                (Op::Const, _) => {
                    let (_, factor) = F::split(arena, id)?;
                    product.constant = product.constant.times(
                        if exponent > 0 {
                            factor
                        } else {
                            factor.reciprocal()?
                        },
                        scalar,
                    );
                }
                (Op::Neg, &[a]) if is_open => {
                    product.constant = product.constant.negated(scalar);
                    pending.push((a, exponent));
                }
                (Op::Mul, &[a, b]) if is_open => pending.extend([(b, exponent), (a, exponent)]),
                (Op::Div, &[a, b]) if is_open && scalar.is_float() => {
                    pending.extend([(b, -exponent), (a, exponent)])
                }
                _ => match product.powers.iter_mut().find(|(own, _)| *own == id) {
                    Some((_, total)) => *total += exponent,
                    None => product.powers.push((id, exponent)),
                },
            }
        }
        None
    }

    /// The factors whose exponents have this sign, multiplied by repeated squaring.
    fn side(&self, work: &mut Workspace, sign: i32) -> Option<Id> {
        let highest = self
            .powers
            .iter()
            .map(|&(_, exponent)| exponent * sign)
            .max()
            .filter(|&highest| highest > 0)?;
        (0..=highest.ilog2())
            .rev()
            .fold(None, |product: Option<Id>, bit| {
                let squared = product.map(|product| work.arena.apply(Op::Mul, &[product, product]));
                let factors = self
                    .powers
                    .iter()
                    .filter(|&&(_, exponent)| (exponent * sign).max(0) >> bit & 1 == 1)
                    .map(|&(id, _)| id);
                squared
                    .into_iter()
                    .chain(factors)
                    .reduce(|product, id| work.arena.apply(Op::Mul, &[product, id]))
            })
    }

    /// Adds the product to `sum`.
    fn add_to(&self, work: &mut Workspace, sum: &mut Sum<F>) -> Option<()> {
        let ty = sum.ty;
        match (self.side(work, 1), self.side(work, -1)) {
            (None, None) => sum.constant = sum.constant.plus(self.constant, ty.scalar),
            (Some(above), None) => sum.add(above, self.constant),
            (Some(above), Some(below)) => {
                sum.add(work.arena.apply(Op::Div, &[above, below]), self.constant)
            }
            (None, Some(below)) => {
                let above = work
                    .arena
                    .constant(self.constant.value(ty.scalar)?, ty.lanes);
                sum.add(work.arena.apply(Op::Div, &[above, below]), F::ONE);
            }
        }
        Some(())
    }
}

pub fn merge(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let needs = work.ring_laws(site.node)?;
    let arena = &work.arena;
    let is_product = |id: Id| matches!(arena.op(id), Op::Mul | Op::Div | Op::Neg);
    let is_int = arena.scalar(site.node).is_int();
    let has_constant = arena
        .args(site.node)
        .iter()
        .any(|&arg| arena.op(arg) == Op::Const);
    if !arena.args(site.node).iter().any(|&arg| is_product(arg))
        || (is_int && (has_constant || arena.op(site.node) == Op::Div))
    {
        return None;
    }
    let after = [false, true].into_iter().find_map(|opens_shared| {
        let after = if is_int {
            merged::<i64>(work, site.node, opens_shared)
        } else {
            merged::<f64>(work, site.node, opens_shared)
        }?;
        (work.gain(site, after) > 0).then_some(after)
    })?;
    Some(Proposal::new(after).assuming(needs))
}

fn merged<F: Factor>(work: &mut Workspace, node: Id, opens_shared: bool) -> Option<Id> {
    let mut sum = Sum::new(work.arena.ty(node));
    Product::of(work, node, F::ONE, opens_shared)?.add_to(work, &mut sum)?;
    sum.write(work)
}

pub fn factor_out(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let needs = work.ring_laws(site.node).filter(|_| {
        !site
            .user
            .is_some_and(|user| matches!(work.arena.op(user), Op::Add | Op::Sub))
    })?;
    let (after, factor) = if work.arena.scalar(site.node).is_int() {
        factored::<i64>(work, site)
    } else {
        factored::<f64>(work, site)
    }?;
    Some(Proposal::new(after).assuming(needs).noting(work, |work| {
        format!(
            "Several terms have {}, so it can be applied once.",
            work.text(factor)
        )
    }))
}

/// The sum with the factor or divisor taken out that saves most.
fn factored<F: Factor>(work: &mut Workspace, site: Site) -> Option<(Id, Id)> {
    let ty = work.arena.ty(site.node);
    let mut sum = Sum::<F>::new(ty);
    sum.read(work, site.node, F::ONE, |_| false, |_, _| {});
    let is_product = |id: Id| {
        work.arena.op(id) == Op::Mul || (work.arena.op(id) == Op::Div && ty.scalar.is_float())
    };
    if sum.terms.len() > MOST_TERMS || !sum.terms.iter().any(|&(term, _)| is_product(term)) {
        return None;
    }
    let mut best = None;
    for opens_shared in [false, true] {
        let products: Vec<Product<F>> = sum
            .terms
            .iter()
            .map(|&(term, factor)| Product::of(work, term, factor, opens_shared))
            .collect::<Option<_>>()?;
        let mut tried = SmallVec::<[(Id, i32); 8]>::new();
        for common in products
            .iter()
            .flat_map(|product| &product.powers)
            .map(|&(id, exponent)| (id, exponent.signum()))
        {
            let has_it = |product: &&Product<F>| {
                product
                    .powers
                    .iter()
                    .any(|&(id, exponent)| (id, exponent.signum()) == common)
            };
            if tried.contains(&common) || products.iter().filter(has_it).count() < 2 {
                continue;
            }
            tried.push(common);
            let (mut inner, mut outer) = (Sum::<F>::new(ty), Sum::<F>::new(ty));
            outer.constant = sum.constant;
            for (product, &(term, factor)) in products.iter().zip(&sum.terms) {
                if has_it(&product) {
                    let mut rest = product.clone();
                    rest.powers
                        .iter_mut()
                        .filter(|(id, _)| *id == common.0)
                        .for_each(|(_, exponent)| *exponent -= common.1);
                    rest.add_to(work, &mut inner)?;
                } else {
                    outer.add(term, factor);
                }
            }
            let after = joined(work, inner, common, outer, ty)?;
            let gain = work.gain(site, after);
            best = best
                .filter(|&(most, _, _)| most >= gain)
                .or((gain > 0).then_some((gain, after, common.0)));
        }
    }
    best.map(|(_, after, factor)| (after, factor))
}

/// `outer + inner · common`, with a sign that all of `inner` has taken out too.
fn joined<F: Factor>(
    work: &mut Workspace,
    mut inner: Sum<F>,
    (common, sign): (Id, i32),
    mut outer: Sum<F>,
    ty: Type,
) -> Option<Id> {
    let is_negative = inner
        .terms
        .iter()
        .all(|&(_, factor)| factor.is_negative(ty.scalar))
        && (inner.constant == F::ZERO || inner.constant.is_negative(ty.scalar));
    let scale = if is_negative {
        F::ONE.negated(ty.scalar)
    } else {
        F::ONE
    };
    inner
        .terms
        .iter_mut()
        .map(|(_, factor)| factor)
        .chain([&mut inner.constant])
        .for_each(|factor| *factor = factor.times(scale, ty.scalar));
    let inner = inner.write(work)?;
    outer.add(
        if sign > 0 {
            work.arena.apply(Op::Mul, &[common, inner])
        } else {
            work.arena.apply(Op::Div, &[inner, common])
        },
        scale,
    );
    outer.write(work)
}
