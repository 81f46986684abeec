//! Writes a piecewise linear function as a short formula: a choice of two constants, a clamped line, or a shift.

use super::conditions;
use crate::analysis::piecewise::Stretch;
use crate::eval;
use crate::ir::{Id, Op, Type, Value};
use crate::rewrite::mechanisms::common::sum::Sum;
use crate::rewrite::mechanisms::common::{build, coefficient};
use crate::rewrite::workspace::Workspace;

pub fn formula(work: &mut Workspace, subject: Id, function: &[Stretch], ty: Type) -> Option<Id> {
    match two_levels(function) {
        Some([low, high]) if low == high => Some(work.arena.int(ty, low)),
        Some([low, high]) => {
            let is_high = conditions::test(work, subject, function, high)?;
            let [low, high] = [low, high].map(|level| Value::from_int(ty.scalar, level));
            Some(build::choose(work, is_high, high, low))
        }
        None => clamped_line(work, subject, function, ty)
            .or_else(|| shifted_constant(work, subject, function, ty)),
    }
}

/// The least and the greatest value of a step function that has no others.
fn two_levels(function: &[Stretch]) -> Option<[i128; 2]> {
    if !function.iter().all(|stretch| stretch.line.is_constant()) {
        return None;
    }
    let mut levels = function.iter().map(|stretch| stretch.line.offset);
    let ends = [levels.clone().min()?, levels.clone().max()?];
    levels.all(|level| ends.contains(&level)).then_some(ends)
}

/// `slope · subject + offset`, with the subject kept within bounds if the function is level beyond them.
fn clamped_line(work: &mut Workspace, subject: Id, function: &[Stretch], ty: Type) -> Option<Id> {
    let scalar = ty.scalar;
    let sloped = function
        .iter()
        .find(|stretch| !stretch.line.is_constant())?;
    let line = sloped.line;
    if line.divisor != 1 || work.arena.scalar(subject).signed() != scalar.signed() {
        return None;
    }

    let is_on_line_at = |value: i128, x: i128| scalar.wrap(value - line.at(x)) == 0;
    // Two points fix a line.
    let is_on_line = |stretch: &&Stretch| {
        let points = [stretch.from, (stretch.from + 1).min(stretch.to)];
        let agrees = |x: i128| is_on_line_at(stretch.line.at(x), x);
        stretch.line.divisor == 1 && points.into_iter().all(agrees)
    };
    let start = function.iter().find(is_on_line)?.from;
    let end = function.iter().rfind(is_on_line)?.to;

    // The line meets a level part at its own last point, or at the next.
    let first = function[0];
    let last = function[function.len() - 1];
    let meeting = |points: [i128; 2], level: Stretch| {
        let height = level.line.at(level.from);
        points.into_iter().find(|&x| is_on_line_at(height, x))
    };
    let mut low = start;
    if start > first.from {
        low = meeting([start, start - 1], first)?;
    }
    let mut high = end;
    if end < last.to {
        high = meeting([end, end + 1], last)?;
    }

    for stretch in function {
        let is_level_at =
            |x: i128| stretch.line.is_constant() && is_on_line_at(stretch.line.offset, x);
        let agrees = if stretch.to < start {
            is_level_at(low)
        } else if stretch.from > end {
            is_level_at(high)
        } else {
            is_on_line(&stretch)
        };
        if !agrees {
            return None;
        }
    }

    let mut clamped = subject;
    if low > first.from {
        clamped = build::with_constant(work, Op::Max, clamped, low);
    }
    if high < last.to {
        clamped = build::with_constant(work, Op::Min, clamped, high);
    }
    let mut sum = Sum::new(ty);
    sum.add(work.arena.reinterpret(clamped, scalar), line.slope as i64);
    sum.constant = coefficient::wrapped(line.offset, scalar);
    sum.write(work)
}

/// A constant, shifted by the subject.
fn shifted_constant(
    work: &mut Workspace,
    subject: Id,
    function: &[Stretch],
    ty: Type,
) -> Option<Id> {
    let greatest = function[function.len() - 1].to;
    if function[0].from != 0 || greatest >= ty.scalar.bits().into() {
        return None;
    }
    let unshifted = function[0].line.at(0);

    for (op, scalar) in [
        (Op::Shl, ty.scalar),
        (Op::Shr, ty.scalar.unsigned()),
        (Op::Shr, ty.scalar.signed()),
    ] {
        let value = |number: i128| Value::from_int(scalar, number);
        let shifted_by = |count: i128| eval::apply(op, scalar, &[value(unshifted), value(count)]);
        let agrees = |stretch: &Stretch| {
            (stretch.from..=stretch.to).all(|x| shifted_by(x) == value(stretch.line.at(x)))
        };
        if function.iter().all(agrees) {
            let constant = work.arena.int(ty.with(scalar), unshifted);
            let shifted = work.arena.apply(op, &[constant, subject]);
            return Some(work.arena.reinterpret(shifted, ty.scalar));
        }
    }
    None
}
