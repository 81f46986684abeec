//! Computes what constants decide.

use crate::analysis::Facts;
use crate::eval::{self, Hazard};
use crate::ir::Op::{self, *};
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use smallvec::SmallVec;

/// The operations that one operand can decide.
pub const DECIDABLE: &[Op] = &[
    Mul,
    Div,
    Rem,
    FloorDiv,
    Mod,
    And,
    Or,
    LogicAnd,
    LogicOr,
    Shl,
    Shr,
    Lt,
    Le,
    Gt,
    Ge,
    MixedCompare,
    Min,
    Max,
    MulHi,
    Select,
];

pub fn constants(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let (after, hazard) = eval::fold(&mut work.arena, site.node)?;
    Some(
        Proposal {
            hazard,
            ..Proposal::new(after)
        }
        .noting(work, |work| {
            format!("{} is {}.", work.text(site.node), work.text(after))
        }),
    )
}

pub fn deciding_operand(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let (arena, node) = (&work.arena, site.node);
    let (op, ty, args) = (arena.op(node), arena.ty(node), arena.args(node));
    if op == Select {
        let truth = arena.value(args[0])?.is_true();
        return Some(
            Proposal::new(args[if truth { 1 } else { 2 }])
                .noting(work, |_| format!("The condition is {truth}.")),
        );
    }
    let position = args.iter().position(|&arg| arena.op(arg) == Const)?;
    let constant = arena.value(args[position])?;
    // Only zero, one and the ends of a type decide anything.
    let is_extreme = |value: i128| {
        (-1..=1).contains(&value)
            || value == constant.scalar.least()
            || value == constant.scalar.greatest()
    };
    if op != MixedCompare && (constant.scalar.part().is_float() || !is_extreme(constant.int())) {
        return None;
    }
    let value = if matches!(op, Rem | Mod | Div | FloorDiv | Shl | Shr)
        && position == 0
        && constant.bits == 0
        && !ty.scalar.is_weak()
    {
        constant
    } else if op == MixedCompare {
        let other = arena.scalar(args[1 - position]);
        let at = |end: i128| {
            let mut operands = [constant; 2];
            operands[1 - position] = crate::ir::Value::from_int(other, end);
            eval::apply(arena[node].comparison(), ty.scalar, &operands)
        };
        (!other.holds(constant.int())).then(|| at(other.least()))?
    } else {
        let operands: SmallVec<[Facts; 2]> = args
            .iter()
            .map(|&arg| {
                arena
                    .value(arg)
                    .map_or(Facts::unknown(arena.scalar(arg)), Facts::exactly)
            })
            .collect();
        Facts::of_operation(op, ty.scalar, &operands).constant()?
    };
    let hazard = (matches!(op, Div | Rem | FloorDiv | Mod) && position == 1 && constant.bits == 0)
        .then_some(Hazard::DivisionByZero);
    let (other, after) = (args[1 - position], work.arena.constant(value, ty.lanes));
    let note = |work: &mut Workspace| {
        format!(
            "This is {} whatever {} is.",
            work.text(after),
            work.text(other)
        )
    };
    Some(
        Proposal {
            hazard,
            ..Proposal::new(after)
        }
        .noting(work, note),
    )
}
