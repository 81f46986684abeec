//! Expansion: the distributive law, used to remove brackets. It makes an expression larger, so only the user asks for it.
//!
//! Each product of sums takes two steps. `(x + 1) * (x + 2)` is first `x ** 2 + 2 * x + x + 2`, with each term of one
//! sum times each of the other, and then `x ** 2 + 3 * x + 2`. A power of a sum is multiplied up one factor at a time.
//!
//! Invariant: only the laws of a ring are used. Integers that wrap obey them exactly; floats need `real-math`.

use super::common::Shared;
use super::common::draft::{Draft, Shape, is_arithmetic};
use super::common::polynomial::{Effort, Monomial, Polynomial, Ring};
use super::common::unknowns::{Unknowns, power, sum_of};
use super::{Mechanism, Stage};
use crate::ir::{Id, Op};
use crate::rewrite::workspace::{Proposal, Site, Waypoint, Workspace};

pub static MECHANISM: Mechanism = Mechanism::new(
    "multiply-out",
    "The distributive law: a product of sums is the sum of the products of their terms.",
    &[Stage::Expanding.on(
        &[Op::Add, Op::Sub, Op::Neg, Op::Mul, Op::Div, Op::Pow],
        expand,
    )],
);

/// With more products than this, they are not written out before they are gathered.
const MOST_PRODUCTS_SHOWN: usize = 32;
const GATHERING: &str = "The like terms add up, and go in the order of their powers.";

fn expand(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let needs = work.ring_laws(site.node)?;
    let proposal = if work.arena.scalar(site.node).is_float() {
        expand_as::<f64>(work, site)?
    } else {
        expand_as::<i64>(work, site)?
    };
    Some(proposal.assuming(needs))
}

/// Whether `id` is a product or a whole power with a sum as a factor.
pub fn has_brackets(work: &Workspace, id: Id) -> bool {
    let arena = &work.arena;
    let is_sum = |&arg: &Id| matches!(arena.op(arg), Op::Add | Op::Sub);
    let is_product = match arena.op(id) {
        Op::Mul => true,
        Op::Pow if arena.scalar(id).is_float() => is_arithmetic::<f64>(arena, id),
        Op::Pow => arena.scalar(id).is_int() && is_arithmetic::<i64>(arena, id),
        _ => false,
    };
    is_product && arena.args(id).iter().any(is_sum)
}

fn expand_as<C: Ring>(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let is_sum = |id: Id| matches!(arena.op(id), Op::Add | Op::Sub);
    // A part of a larger sum is gathered with it.
    if !is_arithmetic::<C>(arena, site.node) || (is_sum(site.node) && site.user.is_some_and(is_sum))
    {
        return None;
    }
    let draft = Draft::<C>::read(work, site.node, Shared::Opened, Effort::Requested);
    let mut expansion = Expansion {
        node: site.node,
        unknowns: Unknowns::in_order(arena, &draft, Effort::Requested)?,
        forms: Vec::new(),
    };

    match &*draft.shape {
        Shape::Product(a, b) if has_brackets(work, site.node) => expansion.product(work, a, b)?,
        Shape::Power(base, exponent) if has_brackets(work, site.node) => {
            expansion.power(work, base, *exponent)?;
        }
        Shape::Quotient(a, b) if b.as_number().is_some() && is_sum(a.origin?) => {
            let quotient = expansion.unknowns.expand(&draft)?;
            expansion.arrive(work, &quotient, "Each term is divided.")?;
        }
        Shape::Sum(terms) if !terms.iter().any(|term| has_sum_inside(&term.draft)) => {
            let sum = expansion.unknowns.expand(&draft)?;
            let has_like_terms = sum.len() < terms.len();
            let mut later_operands = work.arena.args(site.node).iter().rev().take(1);
            if !has_like_terms && !later_operands.any(|&last| is_sum(last)) {
                return None;
            }
            let note = if has_like_terms {
                GATHERING
            } else {
                "The brackets go, and a minus before them changes each sign inside."
            };
            expansion.arrive(work, &sum, note)?;
        }
        _ => return None,
    }
    Proposal::through(site.node, expansion.forms)
}

/// Whether a product in `draft` has yet to be multiplied out.
fn has_sum_inside<C>(draft: &Draft<C>) -> bool {
    match &*draft.shape {
        Shape::Sum(terms) => terms.len() > 1 || has_sum_inside(&terms[0].draft),
        Shape::Product(a, b) => has_sum_inside(a) || has_sum_inside(b),
        Shape::Power(base, _) => has_sum_inside(base),
        Shape::Whole | Shape::Number(_) | Shape::Quotient(..) | Shape::Root(_) => false,
    }
}

/// The forms through which one node is multiplied out.
struct Expansion<C> {
    node: Id,
    unknowns: Unknowns<C>,
    forms: Vec<Waypoint>,
}

impl<C: Ring> Expansion<C> {
    fn product(&mut self, work: &mut Workspace, a: &Draft<C>, b: &Draft<C>) -> Option<()> {
        let left = self.unknowns.expand(a)?;
        let right = self.unknowns.expand(b)?;
        let product = left.times(&right)?;
        let note = match (left.len(), right.len()) {
            (1, _) => format!(
                "The distributive law: each term is multiplied by {}.",
                work.text(a.origin?)
            ),
            (_, 1) => format!(
                "The distributive law: each term is multiplied by {}.",
                work.text(b.origin?)
            ),
            _ => "The distributive law: each term of one sum is multiplied by each of the other."
                .to_owned(),
        };

        let count = left.len() * right.len();
        if product.len() == count || count > MOST_PRODUCTS_SHOWN {
            return self.arrive(work, &product, &note);
        }
        let mut products = Vec::<Monomial<C>>::new();
        for term in left.terms().rev() {
            let row = right.times(&left.with_terms([term]))?;
            products.extend(row.terms().rev());
        }
        let ty = work.arena.ty(self.node);
        let summands = self
            .unknowns
            .summands(&mut work.arena, ty, products.into_iter())?;
        let form = sum_of(&mut work.arena, ty, summands);
        self.forms.push(Waypoint { form, note });
        self.arrive(work, &product, GATHERING)
    }

    fn power(&mut self, work: &mut Workspace, base: &Draft<C>, exponent: u32) -> Option<()> {
        let sum = base.origin?;
        let factor = self.unknowns.expand(base)?;
        if exponent == 2 {
            self.forms.push(Waypoint {
                form: work.arena.apply(Op::Mul, &[sum, sum]),
                note: "A square is a product of two equal factors.".to_owned(),
            });
            return self.product(work, base, base);
        }

        let ty = work.arena.ty(self.node);
        let mut product = factor.clone();
        for used in 2..=exponent {
            product = product.times(&factor)?;
            let mut form = self.unknowns.write(&mut work.arena, ty, &product)?;
            if used < exponent {
                let rest = power(&mut work.arena, sum, (exponent - used) as i32);
                form = work.arena.apply(Op::Mul, &[form, rest]);
            }
            let note = match used {
                2 => format!(
                    "Two of the {exponent} factors {} are multiplied out.",
                    work.text(sum)
                ),
                _ => format!(
                    "One more factor {} is multiplied in, term by term.",
                    work.text(sum)
                ),
            };
            self.forms.push(Waypoint { form, note });
        }
        Some(())
    }

    fn arrive(&mut self, work: &mut Workspace, result: &Polynomial<C>, note: &str) -> Option<()> {
        let ty = work.arena.ty(self.node);
        self.forms.push(Waypoint {
            form: self.unknowns.write(&mut work.arena, ty, result)?,
            note: note.to_owned(),
        });
        Some(())
    }
}
