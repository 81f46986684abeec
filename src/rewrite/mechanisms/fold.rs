//! Constant folding: computes now what would give the same value at every run.
//!
//! `3 - 2` is `1`. One constant can be enough: `x * 0` is `0`, and `true ? a : b` is `a`.
//!
//! Invariant: the value comes from the evaluator, so folding cannot disagree with `:eval`.

use super::{Mechanism, Stage};
use crate::analysis::Facts;
use crate::eval::{self, Hazard};
use crate::ir::Op::{self, *};
use crate::ir::{Arena, Id, Scalar, Value};
use crate::rewrite::workspace::{Proposal, Site, Workspace};

pub static MECHANISM: Mechanism = Mechanism::new(
    "fold",
    "Computes an operation whose operands are constants, or which one constant operand decides.",
    &[
        Stage::Constants.on(Op::ALL, constants),
        Stage::DecidingOperand.on(&[Select], constant_condition),
        Stage::DecidingOperand.on(&[Mul, MulHi, Div, Rem, FloorDiv, Mod], deciding_operand),
        Stage::DecidingOperand.on(&[And, Or, LogicAnd, LogicOr, Shl, Shr], deciding_operand),
        Stage::DecidingOperand.on(&[Lt, Le, Gt, Ge, MixedCompare, Min, Max], deciding_operand),
    ],
);

fn constants(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let (after, hazard) = eval::fold(&mut work.arena, site.node)?;
    let mut proposal = Proposal::new(after);
    proposal.hazard = hazard;
    Some(proposal.noting(work, |work| folding_note(work, site.node, after)))
}

/// "3 - 2 is 1.", with a word on whatever makes the value differ from that of school arithmetic.
fn folding_note(work: &Workspace, node: Id, after: Id) -> String {
    let arena = &work.arena;
    let before = work.text(node);
    let value = work.text(after);
    let scalar = arena.scalar(node);
    let integer = |id: &Id| arena.int_value(*id).filter(|_| arena.scalar(*id).is_int());
    let args = arena.args(node);
    let first = args.first().and_then(integer);
    let last = args.last().and_then(integer);
    let (Some(first), Some(last), true) = (first, last, scalar.is_int()) else {
        return format!("{before} is {value}.");
    };

    let op = arena.op(node);
    let exact = match op {
        Add | Sub | Mul | Pow | Neg | Abs | Div => eval::exact(op, first, last),
        Cast => Some(first),
        _ => None,
    };
    match exact {
        Some(exact) if !scalar.is_weak() && !scalar.holds(exact) && op == Cast => {
            format!("{exact} does not fit {scalar}, and wraps to {value}.")
        }
        Some(exact) if !scalar.is_weak() && !scalar.holds(exact) => {
            format!("{before} would be {exact}, which wraps to {value} in {scalar}.")
        }
        _ if op == Div && last != 0 && first.wrapping_rem(last) != 0 => {
            format!("{before} is {value}, since dividing integers rounds toward 0.")
        }
        _ => format!("{before} is {value}."),
    }
}

fn constant_condition(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let [condition, if_true, if_false] = work.arena.as_op(site.node, Select)?;
    let truth = work.arena.value(condition)?.is_true();
    let chosen = if truth { if_true } else { if_false };
    Some(Proposal::new(chosen).noting(work, |_| format!("The condition is {truth}.")))
}

fn deciding_operand(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let op = arena.op(site.node);
    let args = arena.args(site.node);
    let position = args.iter().position(|&arg| arena.op(arg) == Const)?;
    let constant = arena.value(args[position])?;
    let other = args[1 - position];

    let value = if op == MixedCompare {
        comparison_out_of_range(arena, site.node, position, constant)?
    } else {
        decided_value(arena, site.node, position, constant)?
    };
    let after = work.arena.constant(value, arena.ty(site.node).lanes);
    let mut proposal = Proposal::new(after);
    if op.is_division() && position == 1 && constant.bits == 0 {
        proposal.hazard = Some(Hazard::DivisionByZero);
    }
    Some(proposal.noting(work, |work| deciding_note(work, site.node, other, after)))
}

/// Why `node` is `after`, whatever its operand `other` is.
fn deciding_note(work: &Workspace, node: Id, other: Id, after: Id) -> String {
    let op = work.arena.op(node);
    let scalar = work.arena.scalar(other);
    let name = work.text(other);
    let value = work.text(after);
    if scalar == Scalar::Bool && matches!(op, And | LogicAnd | Or | LogicOr) {
        return format!("One operand is {value}, and that decides it, whatever {name} is.");
    }
    let is_by_order = op.is_comparison() || matches!(op, MixedCompare | Min | Max);
    if is_by_order && scalar.is_machine_int() {
        let least = scalar.least();
        let greatest = scalar.greatest();
        return format!(
            "{name} has type {scalar}, which holds {least} to {greatest}, so this is always {value}."
        );
    }
    format!("{} is {value}, whatever {name} is.", work.text(node))
}

/// The value of `node`, if its operand at `position`, which is `constant`, leaves it only one.
fn decided_value(arena: &Arena, node: Id, position: usize, constant: Value) -> Option<Value> {
    if !can_decide(constant) {
        return None;
    }
    let op = arena.op(node);
    let scalar = arena.scalar(node);
    let keeps_zero = op.is_division() || matches!(op, Shl | Shr);
    if keeps_zero && position == 0 && constant.bits == 0 && !scalar.is_weak() {
        return Some(constant);
    }

    let facts = |position: usize| {
        let operand = arena.arg(node, position);
        match arena.value(operand) {
            Some(value) => Facts::exactly(value),
            None => Facts::unknown(arena.scalar(operand)),
        }
    };
    Facts::of_operation(op, scalar, &[facts(0), facts(1)]).constant()
}

/// Only 0, 1, -1 and the ends of an integer type decide anything.
fn can_decide(constant: Value) -> bool {
    let scalar = constant.scalar;
    if scalar.part().is_float() {
        return false;
    }
    [0, 1, -1, scalar.least(), scalar.greatest()].contains(&constant.int())
}

/// A constant outside the other side's type compares alike with all its values: every `u8` is below 300.
fn comparison_out_of_range(
    arena: &Arena,
    node: Id,
    position: usize,
    constant: Value,
) -> Option<Value> {
    let other = arena.scalar(arena.arg(node, 1 - position));
    if other.holds(constant.int()) {
        return None;
    }
    let mut operands = [Value::least(other); 2];
    operands[position] = constant;
    let comparison = arena[node].comparison();
    Some(eval::apply(comparison, arena.scalar(node), &operands))
}
