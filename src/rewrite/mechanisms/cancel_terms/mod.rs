//! Solves a comparison of sums as one does at school: the same is done to both sides.
//!
//! `x + y + 3 == y + 5` is `x == 2`. An equation holds modulo the width, so its terms can always move, and an odd
//! factor can be divided out, by its modular inverse. An inequality is another matter: `x + 1 > x` is false for the
//! greatest `x`. So its terms move only where the analyses show that no side wraps, before or after.

mod note;

use super::common::coefficient::Coefficient;
use super::common::sum::{Sum, write_linear};
use super::common::{Best, Shared, build};
use super::{Mechanism, Stage};
use crate::algebra::linear::{Linear, decompose};
use crate::eval::inverse;
use crate::ir::Op::{self, Cast, Const, Eq, Ge, Gt, Le, Lt, Ne};
use crate::ir::{Assumptions, Id, Type, Value};
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use note::Arithmetic;

pub static MECHANISM: Mechanism = Mechanism::new(
    "cancel-terms",
    "In an equation, or an inequality whose sides do not wrap, terms can cancel or change sides.",
    &[
        Stage::AfterRules.on(&[Eq, Ne, Lt, Le, Gt, Ge], cancel),
        Stage::AfterRules.on(&[Lt, Le, Gt, Ge], compare_equal_sums),
        Stage::AfterRules.on(&[Eq, Ne], solve_low_bits),
    ],
);

fn cancel(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let op = arena.op(site.node);
    let [a, b] = arena.as_op(site.node, op)?;
    let may_be_sum = |id: Id| match arena.op(id) {
        Const => false,
        Cast => true,
        _ => decompose(arena, id).is_some(),
    };
    if !arena.scalar(a).is_machine_int() || !(may_be_sum(a) || may_be_sum(b)) {
        return None;
    }

    let mut best = Best::at(site);
    if matches!(op, Eq | Ne) {
        solve_modulo(work, &mut best, op, [a, b]);
    }
    let modular_solution = best.form();
    let (difference, rests_on) = work.knowledge.difference(&work.arena, a, b)?;
    let is_opened = |side: Id| {
        let is_term = difference.terms.iter().any(|&(term, _)| term == side);
        work.arena.op(side) != Const && !is_term
    };
    if is_opened(a) || is_opened(b) {
        balance(work, &mut best, op, &difference, rests_on);
    }

    let proposal = best.proposal()?;
    let after = proposal.after;
    let arithmetic = if modular_solution == Some(after) {
        Arithmetic::Modular
    } else {
        Arithmetic::Whole
    };
    Some(proposal.noting(work, |work| {
        note::describe(work, site.node, after, arithmetic)
    }))
}

/// An inequality of two sums with the same terms. They may wrap, but then they do so alike.
fn compare_equal_sums(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let op = arena.op(site.node);
    let [a, b] = arena.as_op(site.node, op)?;
    let is_sum = |id: Id| matches!(arena.op(id), Op::Add | Op::Sub);
    if !arena.scalar(a).is_machine_int() || !is_sum(a) || !is_sum(b) {
        return None;
    }
    if work.knowledge.are_seen_to_differ(arena, a, b) {
        return None;
    }

    let mut difference = Sum::<i64>::of(work, a, Shared::Opened);
    difference.read(work, b, -1, Shared::Opened);
    if difference.constant != 0 || difference.coefficients().any(|factor| factor != 0) {
        return None;
    }
    let truth = Value::from_bool(matches!(op, Le | Ge));
    let after = work.arena.constant(truth, work.arena.ty(a).lanes);
    let note = "Both sides add up the same terms, so they are equal, even where they wrap.";
    Some(Proposal::new(after).saying(work, note))
}

/// Offers the ways to write an equation with its constant on the right.
fn solve_modulo(work: &mut Workspace, best: &mut Best, op: Op, [a, b]: [Id; 2]) {
    for shared in Shared::BOTH {
        let mut difference = Sum::<i64>::of(work, a, shared);
        difference.read(work, b, -1, shared);
        difference.terms.retain(|(_, factor)| *factor != 0);
        let Some(scale) = simplifying_scale(&difference) else {
            return;
        };
        difference.scale(scale);

        for negatives in [Negatives::MoveRight, Negatives::Stay] {
            let [left, right] = sides_of(&difference, negatives);
            if left.least_operations() + right.least_operations() < difference.operations
                && let Some(left) = left.write(work)
                && let Some(right) = right.write(work)
            {
                let after = work.arena.apply(op, &[left, right]);
                best.offer(work, after, Assumptions::NONE);
            }
        }
        if !difference.has_shared_sum {
            return;
        }
    }
}

/// `((5 - x) & 3) == 0` as `(x & 3) == 1`: an equation of low bits holds modulo a smaller power of two.
fn solve_low_bits(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let op = arena.op(site.node);
    let [masked, wanted] = arena.as_op(site.node, op)?;
    let [sum, mask] = arena.as_op(masked, Op::And)?;
    decompose(arena, sum)?;
    let wanted = arena.int_value(wanted)?;
    let modulus = arena.int_value(mask)? + 1;
    if modulus.count_ones() != 1 || !(0..modulus).contains(&wanted) {
        return None;
    }

    let mut left = Sum::<i64>::of(work, sum, Shared::KeptWhole);
    left.terms
        .retain(|(_, factor)| i128::from(*factor) % modulus != 0);
    left.constant = left.constant.wrapping_sub(wanted as i64);
    left.scale(simplifying_scale(&left)?);
    let right = (-i128::from(std::mem::take(&mut left.constant))).rem_euclid(modulus);
    let left = left.write(work)?;
    let masked = work.arena.apply(Op::And, &[left, mask]);
    let after = build::with_constant(work, op, masked, right);
    Some(work.if_smaller(site, after)?.noting(work, |_| {
        format!("The mask takes the remainder by {modulus}, and modulo {modulus} the same can be done to both sides.")
    }))
}

/// What to multiply both sides by. It is odd, so it loses nothing. `None` if no term is left.
fn simplifying_scale(difference: &Sum<i64>) -> Option<i64> {
    let first = difference.coefficients().next()?;
    let opposite = first.negated(difference.ty.scalar);
    let is_common = |factor: i64| factor == first || factor == opposite;
    if first & 1 == 1 && difference.coefficients().all(is_common) {
        Some(inverse(first as u64) as i64)
    } else if difference.coefficients().all(|factor| factor < 0) {
        Some(-1)
    } else {
        Some(1)
    }
}

/// Where the subtracted terms of an equation go.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Negatives {
    MoveRight,
    Stay,
}

/// The two sides of the equation `difference == 0`.
fn sides_of(difference: &Sum<i64>, negatives: Negatives) -> [Sum<i64>; 2] {
    let scalar = difference.ty.scalar;
    let mut left = Sum::new(difference.ty);
    let mut right = Sum::new(difference.ty);
    for &(term, factor) in &difference.terms {
        if negatives == Negatives::MoveRight && Coefficient::is_negative(factor, scalar) {
            right.add(term, factor.negated(scalar));
        } else {
            left.add(term, factor);
        }
    }
    right.constant = difference.constant.negated(scalar);
    [left, right]
}

/// Offers the ways to write `difference op 0` in which neither side wraps.
pub fn balance(
    work: &mut Workspace,
    best: &mut Best,
    op: Op,
    difference: &Linear,
    rests_on: Assumptions,
) {
    let Some(&(first, _)) = difference.terms.first() else {
        return;
    };
    let ty = work.arena.ty(first);
    let has_other_type = |&(term, _): &(Id, i128)| work.arena.ty(term) != ty;
    if difference.terms.iter().any(has_other_type) {
        return;
    }
    let Some(comparison) = Balanced::of(op, difference) else {
        return;
    };
    for sides in comparison.arrangements().unwrap_or_default() {
        if let Some((after, fitting)) = written(work, comparison.op, &sides, ty) {
            best.offer(work, after, rests_on | fitting);
        }
    }
}

/// The comparison `added - subtracted op bound` of whole numbers, in lowest terms.
struct Balanced {
    added: Linear,
    subtracted: Linear,
    op: Op,
    bound: i128,
}

impl Balanced {
    /// `difference op 0`. It is `None` for an equation with no whole solution, which `known-value` decides.
    fn of(mut op: Op, difference: &Linear) -> Option<Balanced> {
        let mut sum = difference.clone();
        if sum.terms.iter().all(|&(_, factor)| factor < 0) {
            op = op.mirrored()?;
            sum = sum.times(-1)?;
        }

        // `2x < 5` is `x < 3`, and `2x <= 5` is `x <= 2`.
        let scale = sum.common_factor();
        let bound = match op {
            Lt | Ge => -sum.constant.div_euclid(scale),
            Le | Gt => (-sum.constant).div_euclid(scale),
            _ if sum.constant % scale == 0 => -sum.constant / scale,
            _ => return None,
        };

        let mut balanced = Balanced {
            added: Linear::default(),
            subtracted: Linear::default(),
            op,
            bound,
        };
        for &(term, factor) in &sum.terms {
            let side = if factor > 0 {
                &mut balanced.added
            } else {
                &mut balanced.subtracted
            };
            side.terms.push((term, factor.abs() / scale));
        }
        if !balanced.subtracted.terms.is_empty() {
            balanced.prefer_zero_bound();
        }
        Some(balanced)
    }

    /// `a - b < 1` is `a - b <= 0`, which needs no constant.
    fn prefer_zero_bound(&mut self) {
        self.op = match (self.op, self.bound) {
            (Lt, 1) => Le,
            (Ge, 1) => Gt,
            (Le, -1) => Lt,
            (Gt, -1) => Ge,
            _ => return,
        };
        self.bound = 0;
    }

    /// The ways to share the terms and the bound between two sides.
    fn arrangements(&self) -> Option<Vec<[Linear; 2]>> {
        let plus = |side: &Linear, constant: i128| Linear {
            constant,
            ..side.clone()
        };
        let mut ways = vec![[self.added.clone(), plus(&self.subtracted, self.bound)]];
        if !self.subtracted.terms.is_empty() {
            let all_terms = self.added.clone().plus(-1, &self.subtracted)?;
            ways.push([plus(&self.added, -self.bound), self.subtracted.clone()]);
            ways.push([all_terms, Linear::constant(self.bound)]);
        }
        Some(ways)
    }
}

/// The comparison of two sums in the type `ty`, if both stay within it, and what that rests on.
fn written(
    work: &mut Workspace,
    op: Op,
    [left, right]: &[Linear; 2],
    ty: Type,
) -> Option<(Id, Assumptions)> {
    let left_fits = work.knowledge.fits_in(&work.arena, left, ty.scalar)?;
    let right_fits = work.knowledge.fits_in(&work.arena, right, ty.scalar)?;
    let left = write_linear(work, left, ty)?;
    let right = write_linear(work, right, ty)?;
    let comparison = work.arena.apply(op, &[left, right]);
    Some((comparison, left_fits | right_fits))
}
