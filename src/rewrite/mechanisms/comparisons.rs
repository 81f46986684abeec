//! Treats a comparison of sums as an equation or an inequality: cancels terms, and drops the operands of a `min` or
//! `max` that cannot change the answer.

use super::sum::{Factor, Sum};
use crate::algebra::linear::{Linear, decompose};
use crate::analysis::needs_each;
use crate::eval::inverse;
use crate::ir::{Assumptions, Id, Op, Scalar, Type};
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use smallvec::SmallVec;

pub const OPERATIONS: &[Op] = &[Op::Eq, Op::Ne, Op::Lt, Op::Le, Op::Gt, Op::Ge];

/// The best of some rewrites, each with what it rests on.
struct Best {
    site: Site,
    found: Option<(i64, Id, Assumptions)>,
}

impl Best {
    fn offer(&mut self, work: &mut Workspace, after: Id, rests_on: Assumptions) {
        let gain = work.gain(self.site, after);
        if gain > self.found.map_or(0, |(gain, ..)| gain) {
            self.found = Some((gain, after, rests_on));
        }
    }

    fn proposal(self) -> Option<Proposal> {
        self.found
            .map(|(_, after, rests_on)| Proposal::new(after).assuming(rests_on))
    }
}

pub fn cancel(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let (arena, op, [a, b]) = (
        &work.arena,
        work.arena.op(site.node),
        work.arena.as_op(site.node, work.arena.op(site.node))?,
    );
    let is_sum = |id: Id| {
        arena.op(id) != Op::Const && (decompose(arena, id).is_some() || arena.op(id) == Op::Cast)
    };
    if !arena.scalar(a).is_machine_int() || !(is_sum(a) || is_sum(b)) {
        return None;
    }
    let mut best = Best { site, found: None };
    if matches!(op, Op::Eq | Op::Ne) {
        solve_modulo(work, &mut best, op, [a, b]);
    }
    let (difference, rests_on) = work.knowledge.difference(&work.arena, a, b)?;
    if difference
        .terms
        .iter()
        .all(|&(term, _)| term != a && term != b)
        || is_cheaper(work, &difference, site)
    {
        balance(work, &mut best, op, &difference, rests_on);
    }
    let note = if best.found?.2.is_empty() && matches!(op, Op::Eq | Op::Ne) {
        "Doing the same to both sides keeps an equation."
    } else {
        "Neither side wraps, so terms can cancel or change sides."
    };
    Some(best.proposal()?.noting(work, |_| note.to_owned()))
}

/// Whether `difference` could be compared in fewer operations than the two sides take.
fn is_cheaper(work: &Workspace, difference: &Linear, site: Site) -> bool {
    work.arena.args(site.node).iter().any(|&side| {
        work.arena.op(side) != Op::Const && difference.terms.iter().all(|&(term, _)| term != side)
    })
}

/// An equation holds modulo the width, so terms can move whether or not anything wraps.
fn solve_modulo(work: &mut Workspace, best: &mut Best, op: Op, [a, b]: [Id; 2]) -> Option<()> {
    let (ty, scalar) = (work.arena.ty(a), work.arena.scalar(a));
    for opens_shared in [false, true] {
        let mut sum = Sum::<i64>::new(ty);
        sum.read(work, a, 1, |_| opens_shared, |_, _| {});
        sum.read(work, b, -1, |_| opens_shared, |_, _| {});
        sum.terms.retain(|(_, factor)| *factor != 0);
        let first = sum.terms.first()?.1;
        // An odd factor has an inverse, and a negative first one reads better turned round.
        let is_common = first & 1 == 1
            && sum
                .terms
                .iter()
                .all(|&(_, factor)| factor == first || factor == first.negated(scalar));
        let scale = if is_common {
            inverse(first as u64) as i64
        } else if sum.terms.iter().all(|&(_, factor)| factor < 0) {
            -1
        } else {
            1
        };
        for moves_negative in [true, false] {
            let (mut left, mut right) = (Sum::<i64>::new(ty), Sum::<i64>::new(ty));
            for factor in sum
                .terms
                .iter()
                .map(|&(term, factor)| (term, factor.times(scale, scalar)))
            {
                if moves_negative && Factor::is_negative(factor.1, scalar) {
                    right.add(factor.0, factor.1.negated(scalar))
                } else {
                    left.add(factor.0, factor.1)
                }
            }
            right.constant = sum.constant.times(scale, scalar).negated(scalar);
            if left.least_operations() + right.least_operations() < sum.operations {
                let sides = [left.write(work)?, right.write(work)?];
                let after = work.arena.apply(op, &sides);
                best.offer(work, after, Assumptions::NONE);
            }
        }
        if !sum.has_shared_sum {
            break;
        }
    }
    Some(())
}

/// Offers the ways to write `difference op 0` in which neither side wraps.
fn balance(
    work: &mut Workspace,
    best: &mut Best,
    op: Op,
    difference: &Linear,
    rests_on: Assumptions,
) -> Option<()> {
    let ty = work.arena.ty(difference.terms.first()?.0);
    if difference
        .terms
        .iter()
        .any(|&(term, _)| work.arena.ty(term) != ty)
    {
        return None;
    }
    let is_turned = difference.terms.iter().all(|&(_, factor)| factor < 0);
    let (op, sum) = if is_turned {
        (op.mirrored()?, Linear::default().plus(-1, difference)?)
    } else {
        (op, difference.clone())
    };
    let scale = sum.common_factor();
    let bound = match op {
        Op::Lt | Op::Ge => -sum.constant.div_euclid(scale),
        Op::Le | Op::Gt => (-sum.constant).div_euclid(scale),
        _ => (sum.constant % scale == 0).then(|| -sum.constant / scale)?,
    };
    let side = |sign: i128| Linear {
        terms: sum
            .terms
            .iter()
            .filter(|(_, factor)| factor.signum() == sign)
            .map(|&(term, factor)| (term, factor.abs() / scale))
            .collect(),
        constant: 0,
    };
    let (added, subtracted) = (side(1), side(-1));
    let (op, bound) = match (op, bound) {
        _ if subtracted.terms.is_empty() => (op, bound),
        (Op::Lt, 1) => (Op::Le, 0),
        (Op::Ge, 1) => (Op::Gt, 0),
        (Op::Le, -1) => (Op::Lt, 0),
        (Op::Gt, -1) => (Op::Ge, 0),
        other => other,
    };
    let plus = |sum: &Linear, constant: i128| Linear {
        constant,
        ..sum.clone()
    };
    let splits = [
        [added.clone(), plus(&subtracted, bound)],
        [plus(&added, -bound), subtracted.clone()],
        [
            added.clone().plus(-1, &subtracted)?,
            plus(&Linear::default(), bound),
        ],
    ];
    for sides in splits
        .iter()
        .take(if subtracted.terms.is_empty() { 1 } else { 3 })
    {
        if let Some((after, also)) = written(work, op, sides, ty) {
            best.offer(work, after, rests_on | also);
        }
    }
    Some(())
}

/// The comparison of two sums in the type `ty`, if both stay within it.
fn written(
    work: &mut Workspace,
    op: Op,
    sides: &[Linear; 2],
    ty: Type,
) -> Option<(Id, Assumptions)> {
    let rests_on = work.knowledge.fits_in(&work.arena, &sides[0], ty.scalar)?
        | work.knowledge.fits_in(&work.arena, &sides[1], ty.scalar)?;
    let sides = [write(work, &sides[0], ty)?, write(work, &sides[1], ty)?];
    Some((work.arena.apply(op, &sides), rests_on))
}

/// `linear` modulo the width of `ty`, if all its terms have that type.
pub fn write(work: &mut Workspace, linear: &Linear, ty: Type) -> Option<Id> {
    let (mut sum, wrapped) = (Sum::<i64>::new(ty), |value: i128| {
        ty.scalar.signed().wrap(value) as i64
    });
    for &(term, factor) in &linear.terms {
        sum.add(
            (work.arena.ty(term) == ty).then_some(term)?,
            wrapped(factor),
        );
    }
    sum.constant = wrapped(linear.constant);
    sum.write(work)
}

/// Drops an operand of a `min` or `max` under an order, where the answer never depends on it.
pub fn prune(work: &mut Workspace, site: Site) -> Option<Proposal> {
    const MOST_OPERANDS: usize = 4;
    let (op, nodes) = (
        work.arena.op(site.node),
        work.arena.as_op::<2>(site.node, work.arena.op(site.node))?,
    );
    let ty = work.arena.ty(nodes[0]);
    if !ty.scalar.is_machine_int() || ty.scalar == Scalar::Bool {
        return None;
    }
    let [(left, of_left), (right, of_right)] =
        nodes.map(|side| work.knowledge.exact_form(&work.arena, side));
    // The comparison holds where `gap` is at least `least`.
    let (sign, least) = (
        if matches!(op, Op::Gt | Op::Ge) { 1 } else { -1 },
        i128::from(matches!(op, Op::Lt | Op::Gt)),
    );
    let gap = Linear::default()
        .plus(sign, &left)?
        .plus(-sign, &right)
        .filter(|gap| gap.terms.len() > 1)?;
    for &term in &gap.terms {
        let Some(is_each) = needs_each(&work.arena, term) else {
            continue;
        };
        let operands = super::chains::operands(
            work,
            Site {
                node: term.0,
                user: None,
                copies: 1,
            },
            true,
        )
        .filter(|operands| operands.len() <= MOST_OPERANDS)
        .unwrap_or_default();
        for (at, &operand) in operands.iter().enumerate() {
            let (with_it, of_operand) =
                work.knowledge.with_term(&work.arena, &gap, term, operand)?;
            let (claim, bound) = if is_each {
                (with_it, least)
            } else {
                (Linear::default().plus(-1, &with_it)?, 1 - least)
            };
            let Some(shown) = work.knowledge.shows_at_least(&work.arena, &claim, bound) else {
                continue;
            };
            let chain = work.arena.op(term.0);
            let rest = operands
                .iter()
                .enumerate()
                .filter(|&(own, _)| own != at)
                .map(|(_, &id)| id)
                .collect::<SmallVec<[Id; 4]>>()
                .into_iter()
                .reduce(|all, id| work.arena.apply(chain, &[all, id]))?;
            let (mut best, rests_on) = (
                Best { site, found: None },
                of_left | of_right | of_operand | shown,
            );
            if let Some((after, also)) =
                with_term_replaced(work, op, nodes, [&left, &right], (term.0, rest))
            {
                best.offer(work, after, rests_on | also);
            }
            let (shorter, also) = work.knowledge.with_term(&work.arena, &gap, term, rest)?;
            balance(
                work,
                &mut best,
                if least == 1 { Op::Gt } else { Op::Ge },
                &shorter,
                rests_on | also,
            );
            if let Some(proposal) = best.proposal() {
                let verdict = if is_each {
                    "always holds"
                } else {
                    "never holds"
                };
                return Some(proposal.noting(work, |work| {
                    format!(
                        "With {} in place of {}, the comparison {verdict}, so the other operands decide.",
                        work.text(operand),
                        work.text(term.0)
                    )
                }));
            }
        }
    }
    None
}

/// The comparison with `new` for the term `old`, each side kept as it is written unless it has that term.
fn with_term_replaced(
    work: &mut Workspace,
    op: Op,
    mut nodes: [Id; 2],
    forms: [&Linear; 2],
    (old, new): (Id, Id),
) -> Option<(Id, Assumptions)> {
    let (ty, mut rests_on) = (work.arena.ty(nodes[0]), Assumptions::NONE);
    for (node, form) in nodes.iter_mut().zip(forms) {
        let Some(&(_, factor)) = form.terms.iter().find(|&&(term, _)| term == old) else {
            continue;
        };
        let shallow = form
            .clone()
            .plus(-factor, &Linear::term(old))?
            .plus(factor, &Linear::term(new))?;
        rests_on |= work
            .knowledge
            .fits_in(&work.arena, &shallow, ty.scalar)
            .or_else(|| {
                let (deep, also) =
                    work.knowledge
                        .with_term(&work.arena, form, (old, factor), new)?;
                Some(work.knowledge.fits_in(&work.arena, &deep, ty.scalar)? | also)
            })?;
        *node = write(work, &shallow, ty)?;
    }
    Some((work.arena.apply(op, &nodes), rests_on))
}
