//! Rewrites what depends on one integer from its exact function: a condition becomes one test of a range.

use super::{build, chains};
use crate::analysis::Facts;
use crate::analysis::piecewise::{Line, Stretch, Subject, subjects};
use crate::analysis::wiring::Wiring;
use crate::ir::{Id, Op, Scalar, Type, Value};
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use crate::rule::View;
use smallvec::SmallVec;

pub const OPERATIONS: &[Op] = {
    use Op::*;
    &[
        Eq, Ne, Lt, Le, Gt, Ge, And, Or, Xor, LogicAnd, LogicOr, Select, Add, Sub, Shl, Shr, Min,
        Max, Cast, Not,
    ]
};

/// Values of the subject from the first to the second, both included.
type Run = (i128, i128);

pub fn simplify(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let (arena, node) = (&work.arena, site.node);
    let is_condition = arena.ty(node) == Type::BOOL;
    // Arithmetic with a constant, on what has many values, is the business of cheaper rewrites.

    let is_few_valued = |id: Id| {
        let mut chain = std::iter::successors(Some(id), |&id| {
            arena
                .args(id)
                .first()
                .copied()
                .filter(|_| Wiring::may_open(arena, id))
        })
        .take(4);
        chain.any(|id| matches!((arena.op(id), arena.args(id)), (Op::Shl | Op::Shr, &[first, _]) | (Op::Select, &[_, first, _]) if arena.op(first) == Op::Const))
    };
    if !is_condition
        && !arena
            .args(node)
            .iter()
            .chain([&node])
            .any(|&arg| is_few_valued(arg))
        && (arena.args(node).len() < 2
            || arena
                .args(node)
                .iter()
                .any(|&arg| arena.op(arg) == Op::Const))
        && arena.op(node) != Op::Select
    {
        return None;
    }
    let (after, explain) = rewritten(work, node, |work, after| work.gain(site, after))
        .or_else(|| in_chain(work, site))?;
    Some(
        Proposal::new(after)
            .assuming(explain.known.rests_on)
            .noting(work, |work| explain.text(work)),
    )
}

struct Explanation {
    subject: Id,
    known: Facts,
    /// Where a condition holds.
    runs: Option<SmallVec<[Run; 4]>>,
}

/// The best form of `root` as a function of one of its subjects, if `gain` finds it better.
fn rewritten(
    work: &mut Workspace,
    root: Id,
    gain: impl Fn(&mut Workspace, Id) -> i64,
) -> Option<(Id, Explanation)> {
    const MOST_SUBJECTS: usize = 4;
    let mut best = None;
    for subject in subjects(&work.arena, root)
        .iter()
        .filter(|subject| is_worth_trying(work, subject))
        .take(MOST_SUBJECTS)
        .collect::<SmallVec<[_; 4]>>()
    {
        let known = work.knowledge.facts(&work.arena, subject.id);
        let Some(function) = subject.function(&work.arena, &known) else {
            continue;
        };
        let ty = work.arena.ty(root);
        let after = if ty == Type::BOOL {
            test(work, subject.id, &function, 1)
        } else {
            formula(work, subject.id, &function, ty)
        };
        if let Some(after) = after.filter(|&after| after != root) {
            let gain = gain(work, after);
            if gain > best.as_ref().map_or(0, |(gain, _, _)| *gain) {
                let runs = (ty == Type::BOOL).then(|| runs(&function, |line| line.offset == 1));
                best = Some((
                    gain,
                    after,
                    Explanation {
                        subject: subject.id,
                        known,
                        runs,
                    },
                ));
            }
        }
    }
    best.map(|(_, after, explanation)| (after, explanation))
}

/// A choice within a choice, both about one integer, as tests of where that lies from below.
pub fn sort_choices(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let [outer, if_true, if_false] = work.arena.as_op(site.node, Op::Select)?;
    let nested = |id: Id| work.arena.as_op::<3>(id, Op::Select);
    let (is_first, [inner, a, b]) = nested(if_true)
        .map(|own| (true, own))
        .or(nested(if_false).map(|own| (false, own)))?;
    (work.arena.ty(outer) == Type::BOOL && work.arena.ty(inner) == Type::BOOL).then_some(())?;
    // The same choice among the numbers of its arms is a function of the subject.
    let (arms, numbers) = (
        [a, b, if is_first { if_false } else { if_true }],
        [0, 1, 2].map(|at| work.arena.int(Scalar::U8.into(), at)),
    );
    let within = work
        .arena
        .apply(Op::Select, &[inner, numbers[0], numbers[1]]);
    let whole = work.arena.apply(
        Op::Select,
        &if is_first {
            [outer, within, numbers[2]]
        } else {
            [outer, numbers[2], within]
        },
    );
    let subject = subjects(&work.arena, whole)
        .into_iter()
        .find(|subject| subject.operations.contains(&within))?;
    let known = work.knowledge.facts(&work.arena, subject.id);
    let is_level = |function: &Vec<Stretch>| function.iter().all(|stretch| stretch.line.slope == 0);
    let function = subject.function(&work.arena, &known).filter(is_level)?;
    let runs: SmallVec<[&[Stretch]; 3]> = function.chunk_by(|a, b| a.line == b.line).collect();
    let (last, earlier) = runs.split_last().filter(|_| runs.len() <= arms.len())?;
    let arm = |run: &[Stretch]| arms[run[0].line.offset as usize];
    let after = earlier.iter().rev().fold(arm(last), |rest, run| {
        let is_in_run = build::with_constant(work, Op::Lt, subject.id, run[run.len() - 1].to + 1);
        work.arena.apply(Op::Select, &[is_in_run, arm(run), rest])
    });
    let note = |work: &mut Workspace| {
        Explanation {
            subject: subject.id,
            known,
            runs: None,
        }
        .text(work)
        .replacen("This", "The choice", 1)
    };
    (work.gain(site, after) > 0).then(|| {
        Proposal::new(after)
            .assuming(known.rests_on)
            .noting(work, note)
    })
}

fn is_worth_trying(work: &Workspace, subject: &Subject) -> bool {
    subject
        .operations
        .iter()
        .filter(|&&id| work.arena.is_operation(id))
        .count()
        > 1
}

/// Merges two conditions of a longer chain that are about one subject.
fn in_chain(work: &mut Workspace, site: Site) -> Option<(Id, Explanation)> {
    let op = work.arena.op(site.node);
    if !matches!(View::of(op).op, Op::And | Op::Or) || work.arena.ty(site.node) != Type::BOOL {
        return None;
    }
    let operands = chains::operands(work, site, false)
        .filter(|operands| (3..=chains::MOST_PAIRED).contains(&operands.len()))?;
    let roots: SmallVec<[_; 8]> = operands
        .iter()
        .map(|&id| {
            subjects(&work.arena, id)
                .into_iter()
                .map(|subject| subject.id)
                .collect::<SmallVec<[Id; 2]>>()
        })
        .collect();
    chains::pairs(operands.len())
        .filter(|&(a, b)| roots[a].iter().any(|id| roots[b].contains(id)))
        .find_map(|(a, b)| {
            let pair = work.arena.apply(op, &[operands[a], operands[b]]);
            let (merged, explanation) = rewritten(work, pair, |work, merged| {
                let after = chains::with_merged(work, op, &operands, (a, b), merged);
                work.gain(site, after)
            })?;
            Some((
                chains::with_merged(work, op, &operands, (a, b), merged),
                explanation,
            ))
        })
}

/// The longest runs on which `is_wanted` holds. A value that cannot occur does not end one.
fn runs(function: &[Stretch], is_wanted: impl Fn(Line) -> bool) -> SmallVec<[Run; 4]> {
    let chunks = function
        .chunk_by(|a, b| is_wanted(a.line) == is_wanted(b.line))
        .filter(|chunk| is_wanted(chunk[0].line));
    chunks
        .map(|chunk| (chunk[0].from, chunk[chunk.len() - 1].to))
        .collect()
}

/// The condition that the function has the constant value `wanted`.
fn test(work: &mut Workspace, subject: Id, function: &[Stretch], wanted: i128) -> Option<Id> {
    let (inside, outside) = (
        runs(function, |line| line.offset == wanted),
        runs(function, |line| line.offset != wanted),
    );
    let (scalar, first) = (work.arena.scalar(subject), function[0].from);
    let is_point = |runs: &[Run]| matches!(runs, [(from, to)] if from == to);
    let seam = if scalar.is_signed() {
        0
    } else {
        scalar.signed().greatest() + 1
    };
    let flipped = if scalar.is_signed() {
        scalar.unsigned()
    } else {
        scalar.signed()
    };
    // The run in the middle, and the two around it.
    let (middle, ends, holds) = if inside.len() == 1 {
        (&inside, &outside, true)
    } else {
        (&outside, &inside, false)
    };
    let either = |op: Op| if holds { Some(op) } else { op.negated() };
    Some(match (&middle[..], &ends[..]) {
        _ if inside.is_empty() || outside.is_empty() => {
            work.arena.int(Type::BOOL, outside.is_empty().into())
        }
        _ if is_point(&inside) => build::compare(work, Op::Eq, subject, scalar, inside[0].0),
        _ if is_point(&outside) => build::compare(work, Op::Ne, subject, scalar, outside[0].0),
        (&[(from, to)], [_]) if from == first => {
            build::compare(work, Op::Lt, subject, scalar, to + 1)
        }
        (&[(from, _)], [_]) => build::compare(work, Op::Ge, subject, scalar, from),
        // With the other sign, the order starts at the seam, so a run that starts or ends there has one bound.
        (&[(from, to)], &[(_, before), _]) if before < seam && seam <= from => {
            build::compare(work, either(Op::Le)?, subject, flipped, to)
        }
        (&[(from, to)], &[_, (after, _)]) if to < seam && seam <= after => {
            build::compare(work, either(Op::Ge)?, subject, flipped, from)
        }
        (&[(from, to)], _) => {
            let moved = build::offset(work, subject, -from);
            build::compare(work, either(Op::Le)?, moved, scalar.unsigned(), to - from)
        }
        _ => return masked_test(work, subject, function, wanted),
    })
}

/// `subject & mask == value`, or its opposite, where the function is known at each of few values.
fn masked_test(
    work: &mut Workspace,
    subject: Id,
    function: &[Stretch],
    wanted: i128,
) -> Option<Id> {
    const MOST_VALUES: i128 = 256;
    let (ty, bits) = (work.arena.ty(subject), |stretch: &Stretch| {
        stretch.from..=stretch.to
    });
    let size = |holds: bool| {
        function
            .iter()
            .filter(|stretch| (stretch.line.offset == wanted) == holds)
            .map(|stretch| stretch.to - stretch.from + 1)
            .sum::<i128>()
    };
    let holds = size(true) <= size(false);
    let side = |holds: bool| {
        function
            .iter()
            .filter(move |stretch| (stretch.line.offset == wanted) == holds)
            .flat_map(bits)
    };
    let value = side(holds).next().filter(|_| size(holds) <= MOST_VALUES)?;
    let free = side(holds).fold(0, |free, x| free | (x ^ value)) & ty.scalar.mask() as i128;
    let is_whole_cube = Some(size(holds)) == 1i128.checked_shl(free.count_ones());
    if !is_whole_cube
        && (size(!holds) > MOST_VALUES
            || side(!holds).any(|x| (x ^ value) & !free & ty.scalar.mask() as i128 == 0))
    {
        return None;
    }
    let mask = work.arena.int(ty, !free);
    let masked = work.arena.apply(Op::And, &[subject, mask]);
    Some(build::compare(
        work,
        if holds { Op::Eq } else { Op::Ne },
        masked,
        ty.scalar,
        value & !free,
    ))
}

/// A short expression of type `ty` for the function: a choice of two constants, a line with bounds, or a shift.
fn formula(work: &mut Workspace, subject: Id, function: &[Stretch], ty: Type) -> Option<Id> {
    let (first, scalar) = (function[0].line, ty.scalar);
    if function.iter().all(|stretch| stretch.line.slope == 0) {
        let Some(other) = function
            .iter()
            .map(|stretch| stretch.line)
            .find(|&line| line != first)
        else {
            return Some(work.arena.int(ty, first.offset));
        };
        if function
            .iter()
            .all(|stretch| stretch.line == first || stretch.line == other)
        {
            let (low, high) = (
                first.offset.min(other.offset),
                first.offset.max(other.offset),
            );
            let choice = test(work, subject, function, high).map(|condition| {
                build::choose(
                    work,
                    condition,
                    Value::from_int(scalar, high),
                    Value::from_int(scalar, low),
                )
            });
            if choice.is_some() && function.len() > 2 {
                return choice;
            }
            return as_line(work, subject, function, ty).or(choice);
        }
    }
    as_line(work, subject, function, ty).or_else(|| as_shift(work, subject, function, ty))
}

/// `subject + c` or `c - subject`, with the subject kept within bounds if the function is level beyond them.
fn as_line(work: &mut Workspace, subject: Id, function: &[Stretch], ty: Type) -> Option<Id> {
    let own = work.arena.scalar(subject);
    let sloped = function
        .iter()
        .find(|stretch| stretch.line.slope != 0)
        .filter(|stretch| stretch.line.divisor == 1 && own.signed() == ty.scalar.signed())?
        .line;
    let (least, greatest) = (function[0].from, function[function.len() - 1].to);
    let is_same = |a: i128, b: i128| ty.scalar.wrap(a - b) == 0;
    let is_on_line = |stretch: &&Stretch| {
        stretch.line.divisor == 1
            && [stretch.from, (stretch.from + 1).min(stretch.to)]
                .iter()
                .all(|&x| is_same(stretch.line.at(x), sloped.at(x)))
    };
    let (from, to) = (
        function.iter().find(is_on_line)?.from,
        function.iter().rfind(is_on_line)?.to,
    );
    let bound = |end: i128, beyond: i128, level: &Stretch| {
        [end, end + beyond].into_iter().find(|&x| {
            (least..=greatest).contains(&x) && is_same(level.line.at(level.from), sloped.at(x))
        })
    };
    let low = if from == least {
        least
    } else {
        bound(from, -1, &function[0])?
    };
    let high = if to == greatest {
        greatest
    } else {
        bound(to, 1, &function[function.len() - 1])?
    };
    let is_level_at = |stretch: &Stretch, x: i128| {
        stretch.line.slope == 0 && is_same(stretch.line.offset, sloped.at(x))
    };
    if !function.iter().all(|stretch| {
        if stretch.to < from {
            is_level_at(stretch, low)
        } else if stretch.from > to {
            is_level_at(stretch, high)
        } else {
            is_on_line(&stretch)
        }
    }) {
        return None;
    }
    let mut bounded = subject;
    for (op, end, is_needed) in [
        (Op::Max, low, low > least),
        (Op::Min, high, high < greatest),
    ] {
        if is_needed {
            let end = work.arena.int(work.arena.ty(subject), end);
            bounded = work.arena.apply(op, &[bounded, end]);
        }
    }
    let mut sum = super::sum::Sum::<i64>::new(ty);
    sum.add(
        work.arena.reinterpret(bounded, ty.scalar),
        sloped.slope as i64,
    );
    sum.constant = ty.scalar.signed().wrap(sloped.offset) as i64;
    sum.write(work)
}

/// A constant shifted by the subject.
fn as_shift(work: &mut Workspace, subject: Id, function: &[Stretch], ty: Type) -> Option<Id> {
    let scalar = ty.scalar;
    let is_count = function[0].from == 0 && function[function.len() - 1].to < scalar.bits().into();
    let start = is_count.then(|| function[0].line.at(0))?;
    let shifts: [(Op, Scalar); 3] = [
        (Op::Shl, scalar),
        (Op::Shr, scalar.unsigned()),
        (Op::Shr, scalar.signed()),
    ];
    let (op, own) = shifts.into_iter().find(|&(op, own)| {
        let at = |x: i128| {
            crate::eval::apply(
                op,
                own,
                &[Value::from_int(own, start), Value::from_int(own, x)],
            )
            .bits
        };
        function.iter().all(|stretch| {
            (stretch.from..=stretch.to)
                .all(|x| at(x) == Value::from_int(own, stretch.line.at(x)).bits)
        })
    })?;
    let constant = work.arena.int(ty.with(own), start);
    let shifted = work.arena.apply(op, &[constant, subject]);
    Some(work.arena.reinterpret(shifted, scalar))
}

impl Explanation {
    fn text(&self, work: &mut Workspace) -> String {
        const MOST_RUNS: usize = 4;
        let (subject, (least, greatest)) = (work.text(self.subject), self.known.range());
        let within = self
            .known
            .bounds_text()
            .map(|(low, high)| format!(", which is in {low}..{high}"))
            .unwrap_or_default();
        let run = |&(from, to): &Run| match (from == least, to == greatest) {
            _ if from == to => from.to_string(),
            (true, false) => format!("{to} or less"),
            (false, true) => format!("{from} or more"),
            _ => format!("{from} to {to}"),
        };
        match self.runs.as_deref() {
            Some([]) => {
                format!("This depends only on {subject}{within}, and holds for none of its values.")
            }
            Some(&[all]) if all == (least, greatest) => {
                format!("This depends only on {subject}{within}, and holds for all its values.")
            }
            Some(runs) if runs.len() <= MOST_RUNS => format!(
                "This depends only on {subject}{within}, and holds just for {}.",
                crate::diagnostic::listed(runs.iter().map(run), "and")
            ),
            _ => format!(
                "This depends only on {subject}{within}, and both forms agree on each of its values."
            ),
        }
    }
}
