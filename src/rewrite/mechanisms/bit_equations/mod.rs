//! Equations between bitwise expressions of up to three integers, solved bit by bit.
//!
//! Two integers are equal if they agree at each bit, so an [`Equation`] only rules out some rows of a truth table.
//!
//! | Move | Before | After |
//! | --- | --- | --- |
//! | write it anew | `(a \| b) == (a & b)` | `a == b` |
//! | order as an equation | `(a & b) >= (a \| b)`, unsigned | `a == b` |
//! | join two | `(a & b) == b && (a & c) == c` | `(a & (b \| c)) == (b \| c)` |
//! | drop what follows | `a != 0 && (a & b) != 0` | `(a & b) != 0` |
//! | drop a special case | `(a & b) == 0 ? a ^ b : a \| b` | `a \| b` |
//!
//! Invariant: both forms rule out the same rows.

mod chains;

use super::arms::own_arm_first;
use super::common::bitwise::{Inputs, is_bitwise};
use super::common::equation::{Equation, sides};
use super::truth_table::recipes::{COLUMNS, Function, Recipes, uses_only};
use super::{Mechanism, Stage};
use crate::diagnostic::listed;
use crate::ir::Op::{self, And, Const, Eq, Ge, Gt, Le, LogicAnd, LogicOr, Lt, Ne, Or, Select};
use crate::ir::{Arena, Families, Id, Scalar, Type};
use crate::rewrite::workspace::{Proposal, Site, Workspace};

pub static MECHANISM: Mechanism = Mechanism::new(
    "bit-equations",
    "An equation between bitwise expressions holds if it holds at each bit.",
    &[
        Stage::AfterRules
            .on(&[Eq, Ne], shorten)
            .needing(Families::BITWISE),
        Stage::AfterRules
            .on(&[Lt, Le, Gt, Ge], order_by_bits)
            .needing(Families::BITWISE),
        Stage::AfterRules
            .on(&[And, Or, LogicAnd, LogicOr], chains::merge)
            .needing(Families::BITWISE),
        Stage::AfterRules
            .on(&[Select], drop_special_case)
            .needing(Families::BITWISE),
    ],
);

/// Whether an operand of `id` is a bitwise operation that may have an input in common with another.
fn has_bitwise_operand(arena: &Arena, id: Id) -> bool {
    let is_promising = |&operand: &Id| {
        let operand = arena.under_sign_casts(operand);
        is_bitwise(arena, operand) && arena.op(arena.arg(operand, 1)) != Const
    };
    arena.args(id).iter().any(is_promising)
}

fn shorten(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    if !has_bitwise_operand(arena, site.node) {
        return None;
    }
    let mut inputs = Inputs::default();
    let equation = Equation::read(arena, site.node, &mut inputs)?;
    let ty = arena.ty(arena.arg(site.node, 0));
    let after = write(work, &inputs, equation, ty);
    Some(work.if_smaller(site, after)?.noting(work, |work| {
        let breach = breach_text(work, &inputs, equation.difference);
        format!("In both forms, the sides differ just if {breach}.")
    }))
}

/// An unsigned number is at most another that has all its bits, and is not less only if they are equal.
fn order_by_bits(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let operands = arena.operands(site.node);
    let ty = arena.ty(operands[0]);
    if !ty.scalar.is_unsigned() || !has_bitwise_operand(arena, site.node) {
        return None;
    }
    let mut inputs = Inputs::default();
    let [left, right] = sides(arena, site.node, &mut inputs)?;
    let (op, [lesser, greater]) = if left & !right == 0 {
        (arena.op(site.node), [operands[0], operands[1]])
    } else if right & !left == 0 {
        (arena.op(site.node).mirrored()?, [operands[1], operands[0]])
    } else {
        return None;
    };

    let equation = Equation {
        difference: if matches!(op, Le | Gt) {
            0
        } else {
            left ^ right
        },
        holds_if_equal: matches!(op, Le | Ge),
    };
    let after = write(work, &inputs, equation, ty);
    Some(work.if_smaller(site, after)?.noting(work, |work| {
        let [lesser, greater] = [lesser, greater].map(|side| work.text(side));
        let order = format!("{greater} has every bit of {lesser}, so it is never less");
        if equation.difference == 0 {
            return format!("{order}.");
        }
        let breach = breach_text(work, &inputs, equation.difference);
        format!("{order}, and it is greater just if {breach}.")
    }))
}

/// `left == right ? x : y` as `y`, where `x` and `y` differ only in rows that the equation rules out.
fn drop_special_case(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let [condition, if_true, if_false] = arena.as_op(site.node, Select)?;
    if !has_bitwise_operand(arena, site.node) && !has_bitwise_operand(arena, condition) {
        return None;
    }
    let mut inputs = Inputs::default();
    let equation = Equation::read(arena, condition, &mut inputs)?;
    let compared = arena.ty(arena.arg(condition, 0));
    if arena.ty(site.node).with(compared.scalar) != compared
        || arena.scalar(site.node).signed() != compared.scalar.signed()
    {
        return None;
    }
    let difference = inputs.read(arena, if_true)? ^ inputs.read(arena, if_false)?;
    if difference & !equation.difference != 0 {
        return None;
    }
    let [_, general] = own_arm_first(equation.holds_if_equal, [if_true, if_false]);
    Some(Proposal::new(general).noting(work, |work| {
        let breach = breach_text(work, &inputs, difference);
        format!("The arms differ only if {breach}, and then the test picks this one.")
    }))
}

/// The shortest comparison for `equation`, with sides of the type `ty`.
fn write(work: &mut Workspace, inputs: &Inputs, equation: Equation, ty: Type) -> Id {
    if matches!(equation.difference, 0 | Function::MAX) {
        let truth = (equation.difference == 0) == equation.holds_if_equal;
        return work.arena.int(ty.with(Scalar::Bool), truth.into());
    }
    let plan = cheapest_sides(equation.difference, inputs.nodes.len());
    let right = inputs.write(work, plan.right, ty);
    let left = match plan.built_on_right {
        Some((op, input)) => {
            let input = inputs.write(work, input, ty);
            work.arena.apply(op, &[input, right])
        }
        None => inputs.write(work, plan.right ^ equation.difference, ty),
    };
    let op = if equation.holds_if_equal { Eq } else { Ne };
    work.arena.apply(op, &[left, right])
}

/// How to write the sides of an equation.
struct Sides {
    cost: u8,
    right: Function,
    /// The operation and the input that make the left side of the right one, which is then computed once.
    built_on_right: Option<(Op, Function)>,
}

fn cheapest_sides(difference: Function, inputs: usize) -> Sides {
    let recipes = Recipes::for_bits();
    let mut best = Sides {
        cost: recipes.cost(difference),
        right: 0,
        built_on_right: None,
    };
    for right in (0..=Function::MAX).rev() {
        let right_cost = recipes.cost(right);
        if right_cost >= best.cost || !uses_only(right, inputs) {
            continue;
        }
        let left = right ^ difference;
        let mut sides = Sides {
            cost: right_cost + recipes.cost(left),
            right,
            built_on_right: None,
        };
        for &input in &COLUMNS[..inputs] {
            for (op, built) in [(And, input & right), (Or, input | right)] {
                if built == left && right_cost + 1 < sides.cost {
                    sides.cost = right_cost + 1;
                    sides.built_on_right = Some((op, input));
                }
            }
        }
        if sides.cost < best.cost {
            best = sides;
        }
    }
    best
}

/// "some bit of a and b is 01 or 10"
fn breach_text(work: &Workspace, inputs: &Inputs, difference: Function) -> String {
    let mut settings = Vec::new();
    for (row, setting) in inputs.rows() {
        if difference >> row & 1 == 1 {
            settings.push(setting);
        }
    }
    if settings.is_empty() {
        return "a bit differs from itself".to_owned();
    }
    let names = inputs.names(work);
    format!("{names} have {} at some bit", listed(settings, "or"))
}
