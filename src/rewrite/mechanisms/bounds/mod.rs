//! Reasoning about `min` and `max` with linear forms, as loop bounds need it.
//!
//! An operand that another always beats can go: `min(x, y, x + 1)` is `min(x, y)`. What both operands have can be done
//! afterwards: `min(x + 3, y + 3)` is `min(x, y) + 3`. `comparisons` drops an operand that never decides a comparison,
//! `operands` compares operand by operand, and `monotonic` divides afterwards.
//!
//! Invariant: these are laws of the whole numbers, so each is used only where the analyses show that nothing wraps.

mod comparisons;
mod monotonic;
mod operands;

use super::common::Shared;
use super::common::chains::Chain;
use super::common::sum::write_linear;
use super::{Mechanism, Stage};
use crate::algebra::linear::Linear;
use crate::ir::Families;
use crate::ir::Id;
use crate::ir::Op::*;
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use num_integer::gcd;

pub static MECHANISM: Mechanism = Mechanism::new(
    "bounds",
    "An operand of min or max that never decides can go, and what all of them share can be done afterwards.",
    &[
        Stage::AfterRules
            .on(&[Lt, Le, Gt, Ge], comparisons::prune)
            .needing(Families::EXTREME),
        Stage::AfterRules.on(&[Min, Max], drop_beaten),
        Stage::AfterRules.on(&[Min, Max], take_out_common),
        Stage::AfterRules.on(&[Min, Max], monotonic::divide_once),
        Stage::AfterRules
            .on(&[Eq, Ne], operands::by_winner)
            .needing(Families::EXTREME),
        Stage::AfterRules
            .on(&[Eq, Ne, Lt, Le, Gt, Ge], operands::split_comparison)
            .needing(Families::EXTREME),
    ],
);

/// Drops an operand of a chain that another always beats. The rules do so for two operands.
fn drop_beaten(work: &mut Workspace, site: Site) -> Option<Proposal> {
    if !work.arena.scalar(site.node).is_machine_int() {
        return None;
    }
    let chain = Chain::at(work, site, Shared::Opened)?;
    if !(3..=5).contains(&chain.len()) {
        return None;
    }

    let wants_least = chain.op == Min;
    for pair in chain.pairs() {
        let [mut kept, mut dropped] = chain.get(pair);
        let Some((is_less, rests_on)) = work.knowledge.order_of(&work.arena, kept, dropped) else {
            continue;
        };
        if is_less != wants_least {
            std::mem::swap(&mut kept, &mut dropped);
        }
        let after = chain.with_merged(work, pair, kept);
        if let Some(proposal) = work.if_smaller(site, after) {
            let side = if wants_least { "below" } else { "above" };
            return Some(proposal.assuming(rests_on).noting(work, |work| {
                let dropped = work.text(dropped);
                format!("{dropped} is never {side} {}.", work.text(kept))
            }));
        }
    }
    None
}

/// `min(k·a + t, k·b + t)` as `k · min(a, b) + t`.
fn take_out_common(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let op = arena.op(site.node);
    let ty = arena.ty(site.node);
    let [left, right] = arena.as_op(site.node, op)?;
    let is_sum = |id: Id| matches!(arena.op(id), Add | Sub | Mul | Shl | Neg);
    if !ty.scalar.is_machine_int() || !(is_sum(left) || is_sum(right)) {
        return None;
    }
    let (left, left_is_exact) = work.knowledge.exact_form(arena, left);
    let (right, right_is_exact) = work.knowledge.exact_form(arena, right);
    let mut rests_on = left_is_exact | right_is_exact;

    let has_lone_constant = left.terms.is_empty() || right.terms.is_empty();
    let common = common_part(&left, &right);
    let mut rests = [left.plus(-1, &common)?, right.plus(-1, &common)?];
    let scale = if has_lone_constant {
        1
    } else {
        common_scale(&rests)
    };
    if common == Linear::default() && scale == 1 {
        return None;
    }
    for rest in &mut rests {
        divide(rest, scale);
        rests_on |= work.knowledge.fits_in(&work.arena, rest, ty.scalar)?;
    }

    let left = write_linear(work, &rests[0], ty)?;
    let right = write_linear(work, &rests[1], ty)?;
    // A negative factor reverses the order.
    let inner_op = if (scale > 0) == (op == Min) { Min } else { Max };
    let inner = work.arena.apply(inner_op, &[left, right]);
    let after = write_linear(work, &common.clone().plus(scale, &Linear::term(inner))?, ty)?;

    // `min(x + 3, 9)` as `min(x, 6) + 3` saves nothing yet, but lets the 3 meet the constants outside.
    let takes_constants = |user: Id| {
        let op = work.arena.op(user);
        matches!(op, Add | Sub | Min | Max) || op.is_comparison()
    };
    // Likewise, the `a` of `min(a, a + b) - a` can then cancel.
    let has_common_term = |user: Id| {
        let operands = work.arena.args(user);
        common.terms.iter().any(|(term, _)| operands.contains(term))
    };
    let meets_its_like =
        |user: Id| takes_constants(user) && (has_lone_constant || has_common_term(user));
    let proposal = if site.user.is_some_and(meets_its_like) {
        work.if_no_larger(site, after)?
    } else {
        work.if_smaller(site, after)?
    };
    let note = "Neither operand wraps, so what they have in common can be done afterwards.";
    Some(proposal.assuming(rests_on).saying(work, note))
}

/// The terms that both sums have, and a constant whose removal leaves one of them without.
fn common_part(left: &Linear, right: &Linear) -> Linear {
    let mut common = Linear::default();
    for term in &left.terms {
        if right.terms.contains(term) {
            common.terms.push(*term);
        }
    }
    if left.terms.is_empty() {
        common.constant = right.constant;
    } else if right.terms.is_empty() || right.constant != 0 {
        common.constant = left.constant;
    }
    common
}

/// The greatest number that divides both sums, negative if all their factors are.
fn common_scale(sums: &[Linear; 2]) -> i128 {
    let mut divisor = 0;
    let mut are_all_negative = true;
    for sum in sums {
        divisor = gcd(divisor, sum.constant);
        for &(_, factor) in &sum.terms {
            divisor = gcd(divisor, factor);
            are_all_negative &= factor < 0;
        }
    }
    let divisor = divisor.max(1);
    if are_all_negative { -divisor } else { divisor }
}

fn divide(sum: &mut Linear, divisor: i128) {
    for (_, factor) in &mut sum.terms {
        *factor /= divisor;
    }
    sum.constant /= divisor;
}
