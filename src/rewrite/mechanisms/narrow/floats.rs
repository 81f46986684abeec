//! Narrowing where floats are involved, and so rounding.

use super::{fits, unwidened};
use crate::eval;
use crate::ir::Op::{self, *};
use crate::ir::{Id, Scalar, Value};
use crate::rewrite::mechanisms::common::build;
use crate::rewrite::workspace::{Proposal, Site, Workspace};

/// `f32(f64(a) + f64(b))` as `a + b`.
///
/// Rounding twice can differ from rounding once. For these operations it never does, if the wide type has at least two
/// bits more than twice the precision, as each of pleat's has over the next smaller one.
pub fn rounded_once(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let operation = work.arena.arg(site.node, 0);
    let op = work.arena.op(operation);
    let wide = work.arena.scalar(operation);
    let narrow = work.arena.scalar(site.node);
    let rounds_alike = matches!(op, Add | Sub | Mul | Div | Sqrt);
    let never_rounds = matches!(op, Neg | Abs | Min | Max | Floor | Ceil | Trunc | Round);
    let is_narrowing = wide.is_float() && narrow.is_float() && narrow.bits() < wide.bits();
    if !is_narrowing || !(rounds_alike || never_rounds) {
        return None;
    }

    let mut args = work.arena.operands(operation);
    for arg in &mut args {
        *arg = unwidened(work, *arg, narrow)?;
    }
    let after = work.arena.apply(op, &args);
    let note =
        "The wide type has more than twice the precision, so rounding twice equals rounding once.";
    Some(work.if_smaller(site, after)?.saying(work, note))
}

/// A comparison of `integer`, converted to a float, with a constant or with another such integer.
pub fn compare_as_integers(work: &mut Workspace, site: Site, integer: Id) -> Option<Proposal> {
    let arena = &work.arena;
    let op = arena.op(site.node);
    let [a, b] = arena.as_op(site.node, op)?;
    match (arena.value(a), arena.value(b)) {
        (Some(bound), _) => with_bound(work, site, op.mirrored()?, integer, bound),
        (_, Some(bound)) => with_bound(work, site, op, integer, bound),
        (None, None) => {
            let float = arena.scalar(a);
            let scalar = arena.scalar(integer);
            let a = unwidened(work, a, scalar)?;
            let b = unwidened(work, b, scalar)?;
            let rests_on = fits(work, a, float)? | fits(work, b, float)?;
            let after = work.arena.apply(op, &[a, b]);
            let note = "Both integers convert exactly, so they can be compared as they are.";
            let proposal = work.if_smaller(site, after)?;
            Some(proposal.assuming(rests_on).saying(work, note))
        }
    }
}

/// `f32(n) < 2.5` as `n < 3`.
fn with_bound(
    work: &mut Workspace,
    site: Site,
    op: Op,
    integer: Id,
    bound: Value,
) -> Option<Proposal> {
    let limit = bound.float();
    if limit.is_nan() {
        return None;
    }
    let scalar = work.arena.scalar(integer);
    let reaching = least_integer(scalar, bound.scalar, |converted| converted >= limit);
    let passing = least_integer(scalar, bound.scalar, |converted| converted > limit);

    let after = match op {
        Lt | Ge if scalar.holds(reaching) => build::with_constant(work, op, integer, reaching),
        Le | Gt if scalar.holds(passing - 1) => {
            build::with_constant(work, op, integer, passing - 1)
        }
        Eq | Ne if passing == reaching + 1 => build::with_constant(work, op, integer, reaching),
        Eq | Ne if passing == reaching => {
            let ty = work.arena.ty(site.node);
            work.arena.int(ty, (op == Ne).into())
        }
        _ => return None,
    };
    let note = "Converting keeps the order, so the integer can be compared with the bound where the answer changes.";
    Some(work.if_smaller(site, after)?.saying(work, note))
}

/// The least value of `scalar` that is large enough as a `float`, or one past its greatest.
/// Converting never reorders, so a binary search finds it.
fn least_integer(scalar: Scalar, float: Scalar, is_large_enough: impl Fn(f64) -> bool) -> i128 {
    let mut low = scalar.least();
    let mut high = scalar.greatest() + 1;
    while low < high {
        let middle = (low + high) >> 1;
        let converted = eval::convert(Value::from_int(scalar, middle), float);
        if is_large_enough(converted.float()) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    low
}

/// Rounding a float that is known to be whole.
pub fn round_whole(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let operand = work.arena.arg(site.node, 0);
    let facts = work.knowledge.facts(&work.arena, operand);
    if !facts.is_whole() {
        return None;
    }
    let proposal = Proposal::new(operand).assuming(facts.rests_on);
    Some(proposal.noting(work, |work| {
        format!("{} is a whole number already.", work.text(operand))
    }))
}
