//! A conversion of a conversion, or of arithmetic whose high bits it drops.
//!
//! The low bits of a sum, a product or a bitwise operation come from the low bits of its operands. So a truncation
//! moves down through those, until it meets a constant, or cancels with a widening.

use super::{fits, floats};
use crate::analysis::Interval;
use crate::eval;
use crate::ir::Op::*;
use crate::ir::{Assumption, Assumptions, Id, Scalar};
use crate::rewrite::mechanisms::common::build;
use crate::rewrite::workspace::{Proposal, Site, Workspace};

const DEEPEST: u32 = 5;

pub fn of_bitcast(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &mut work.arena;
    let target = arena.scalar(site.node);
    let mut operand = arena.arg(site.node, 0);
    if let Some([inner]) = arena.as_op(operand, Bitcast) {
        operand = inner;
    }
    let after = if arena.scalar(operand).signed() == target.signed() {
        arena.reinterpret(operand, target)
    } else {
        arena.with_args(site.node, &[operand])
    };
    Some(Proposal::new(after).saying(work, "The bits stay the same throughout."))
}

pub fn of_cast(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let operand = work.arena.arg(site.node, 0);
    let middle = work.arena.scalar(operand);
    let target = work.arena.scalar(site.node);
    if let Some([inner]) = work.arena.as_op(operand, Cast)
        && let Some((rests_on, note)) = can_skip(work, inner, middle, target)
    {
        let after = work.arena.cast(inner, target);
        let proposal = work.if_no_larger(site, after)?;
        return Some(proposal.assuming(rests_on).saying(work, note));
    }

    if !middle.is_machine_int() || !target.is_machine_int() {
        return floats::rounded_once(work, site);
    }
    if target.bits() >= middle.bits() {
        return None;
    }
    let mut truncation = Truncation {
        work,
        rests_on: Assumptions::NONE,
    };
    let after = truncation.low_bits(operand, target, DEEPEST);
    let rests_on = truncation.rests_on;
    let note = "Only the low bits are kept, and those can be computed in the narrow type.";
    let proposal = work.if_smaller(site, after)?;
    Some(proposal.assuming(rests_on).saying(work, note))
}

/// Whether converting `id` through `middle` to `target` equals converting it straight: on what, and why.
fn can_skip(
    work: &mut Workspace,
    id: Id,
    middle: Scalar,
    target: Scalar,
) -> Option<(Assumptions, &'static str)> {
    let from = work.arena.scalar(id);
    if from.is_weak() {
        return None;
    }
    let are_integers = from.is_machine_bits() && middle.is_int() && target.is_int();
    if are_integers && target.bits() <= middle.bits() {
        let note = "Only the low bits are kept, and the first conversion keeps those.";
        return Some((Assumptions::NONE, note));
    }

    let is_exact = fits(work, id, middle);
    let mut rests_on = is_exact.or_else(|| without_rounding(work, from, middle, target))?;
    // A float saturates where an integer wraps, so through a float the value has to fit the target too.
    if !from.is_float() && middle.is_float() && target.is_int() {
        rests_on |= fits(work, id, target)?;
    }
    let note = match is_exact {
        Some(_) => "The first conversion changes no value.",
        None => "Among the real numbers, the first conversion would not round.",
    };
    Some((rests_on, note))
}

/// Whether `real-math` lets a conversion from `from` to the float `middle` count as exact.
fn without_rounding(
    work: &Workspace,
    from: Scalar,
    middle: Scalar,
    target: Scalar,
) -> Option<Assumptions> {
    // Rounding a fraction up to a whole number would change the integer that it truncates to.
    let keeps_result = from.is_machine_int() || (from.is_float() && target.is_float());
    let is_allowed = middle.is_float() && work.assumptions.has(Assumption::RealMath);
    (keeps_result && is_allowed).then_some(Assumption::RealMath.into())
}

struct Truncation<'a> {
    work: &'a mut Workspace,
    rests_on: Assumptions,
}

impl Truncation<'_> {
    /// The low bits of `id`, as a value of type `target`.
    fn low_bits(&mut self, id: Id, target: Scalar, depth: u32) -> Id {
        let arena = &mut self.work.arena;
        let op = arena.op(id);
        let ty = arena.ty(id);
        let mut args = arena.operands(id);
        if let Some(value) = arena.value(id) {
            return arena.constant(eval::convert(value, target), ty.lanes);
        }
        if op == Cast && And.domain().has(arena.scalar(args[0])) {
            let from = arena.scalar(args[0]);
            if from.bits() > target.bits() && depth > 0 {
                return self.low_bits(args[0], target, depth - 1);
            }
            if !from.is_weak() {
                return arena.cast(args[0], target);
            }
        }

        let is_open = depth > 0 && self.work.is_unshared(id);
        let narrow = if is_open {
            self.type_for(id, target)
        } else {
            None
        };
        let Some(narrow) = narrow else {
            return self.work.arena.cast(id, target);
        };
        let first_value = if op == Select { 1 } else { 0 };
        for arg in &mut args[first_value..] {
            *arg = self.low_bits(*arg, narrow, depth - 1);
        }
        let model = self.work.arena.node(op, ty.with(narrow), &args);
        let result = build::reduced(self.work, model, &args);
        self.work.arena.reinterpret(result, target)
    }

    /// The type of the width of `target` in which the operation `id` gives the same low bits, if there is one.
    fn type_for(&mut self, id: Id, target: Scalar) -> Option<Scalar> {
        let arena = &self.work.arena;
        let op = arena.op(id);
        let args = arena.operands(id);
        if matches!(op, Shl | Shr) {
            let count = self.work.knowledge.facts(arena, args[1]);
            let plain_counts = Interval::new(0, i128::from(target.bits()) - 1);
            if !count.interval().is_within(plain_counts) {
                return None;
            }
            self.rests_on |= count.rests_on;
        }
        match op {
            Add | Sub | Mul | Neg | Not | And | Or | Xor | Select | Shl => Some(target),
            // These read the high bits too, so their operands have to be narrow already.
            Shr | Div | Rem | Min | Max => {
                for narrow in [target.unsigned(), target.signed()] {
                    if let Some(first) = fits(self.work, args[0], narrow)
                        && let Some(second) = fits(self.work, args[1], narrow)
                    {
                        self.rests_on |= first | second;
                        return Some(narrow);
                    }
                }
                None
            }
            _ => None,
        }
    }
}
