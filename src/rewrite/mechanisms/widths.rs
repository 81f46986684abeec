//! Computes in the narrowest type that gives the same result, and takes away conversions that lose nothing.

use super::build;
use crate::eval;
use crate::ir::{Assumptions, Id, Ids, Op, Scalar, Value};
use crate::rewrite::workspace::{Proposal, Site, Workspace};

pub const ON_WIDENED: &[Op] = {
    use Op::*;
    &[
        And, Or, Xor, Add, Sub, Mul, Div, Rem, Min, Max, Shr, Eq, Ne, Lt, Le, Gt, Ge,
    ]
};

const DEEPEST: u32 = 5;

fn offer(
    work: &mut Workspace,
    site: Site,
    after: Id,
    rests_on: Assumptions,
    note: &str,
) -> Option<Proposal> {
    (work.gain(site, after) > 0).then(|| {
        Proposal::new(after)
            .assuming(rests_on)
            .noting(work, |_| note.to_owned())
    })
}

/// What rests on it that every value of `id` is one of `scalar`, if that is known.
fn fits(work: &mut Workspace, id: Id, scalar: Scalar) -> Option<Assumptions> {
    let own = work.arena.scalar(id);
    if own.is_float() || own.is_complex() {
        return (own.kind() == scalar.kind() && scalar.bits() >= own.bits())
            .then_some(Assumptions::NONE);
    }
    let (low, high) = if scalar.is_float() {
        (-1 << scalar.precision(), 1 << scalar.precision())
    } else {
        (scalar.least(), scalar.greatest())
    };
    let (facts, holds) = (
        work.knowledge.facts(&work.arena, id),
        |(least, greatest): (i128, i128)| low <= least && greatest <= high,
    );
    if holds((own.least(), own.greatest())) {
        Some(Assumptions::NONE)
    } else {
        holds(facts.range()).then_some(facts.rests_on)
    }
    .filter(|_| !scalar.is_complex() && scalar != Scalar::Bool)
}

/// A conversion of a conversion, or of arithmetic whose high bits it drops.
pub fn of_conversion(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let (op, operand, target) = (
        arena.op(site.node),
        arena.arg(site.node, 0),
        arena.scalar(site.node),
    );
    let middle = arena.scalar(operand);
    if op == Op::Bitcast {
        let inner = arena
            .as_op(operand, Op::Bitcast)
            .map_or(operand, |[inner]| inner);
        let after = if arena.scalar(inner).signed() == target.signed() {
            work.arena.reinterpret(inner, target)
        } else {
            work.arena.with_args(site.node, &[inner])
        };
        return Some(
            Proposal::new(after).noting(work, |_| "The bits stay the same throughout.".to_owned()),
        );
    }
    if let Some([inner]) = arena
        .as_op(operand, Op::Cast)
        .filter(|&[inner]| !arena.scalar(inner).is_weak())
    {
        let from = arena.scalar(inner);
        let keeps_low_bits = Op::And.domain().has(from)
            && middle.is_int()
            && target.is_int()
            && target.bits() <= middle.bits();
        // A float saturates where an integer wraps, so through a float the value has to fit the target too.
        let saturates = !from.is_float() && middle.is_float() && target.is_int();
        let rests_on = if keeps_low_bits {
            Some(Assumptions::NONE)
        } else {
            fits(work, inner, middle)
        };
        if let Some(rests_on) = rests_on.and_then(|rests_on| {
            Some(
                rests_on
                    | if saturates {
                        fits(work, inner, target)?
                    } else {
                        Assumptions::NONE
                    },
            )
        }) {
            let after = work.arena.cast(inner, target);
            let note = if keeps_low_bits {
                "Only the low bits are kept, and the first conversion keeps those."
            } else {
                "The first conversion changes no value."
            };
            return (work.gain(site, after) >= 0).then(|| {
                Proposal::new(after)
                    .assuming(rests_on)
                    .noting(work, |_| note.to_owned())
            });
        }
    }
    if middle.is_machine_int() && target.is_machine_int() && target.bits() < middle.bits() {
        let mut rests_on = Assumptions::NONE;
        let after = narrowed(work, operand, target, DEEPEST, &mut rests_on);
        return offer(
            work,
            site,
            after,
            rests_on,
            "Only the low bits are kept, and those can be computed in the narrow type.",
        );
    }
    rounded_once(work, site)
}

/// Doing one of these in twice the precision and then rounding equals doing it in the narrow type.
fn rounded_once(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let (wide, target) = (work.arena.arg(site.node, 0), work.arena.scalar(site.node));
    let op = work.arena.op(wide);
    let is_innocent = matches!(
        op,
        Op::Add
            | Op::Sub
            | Op::Mul
            | Op::Div
            | Op::Sqrt
            | Op::Neg
            | Op::Abs
            | Op::Min
            | Op::Max
            | Op::Floor
            | Op::Ceil
            | Op::Trunc
            | Op::Round
    );
    if !is_innocent
        || !target.is_float()
        || !work.arena.scalar(wide).is_float()
        || work.arena.scalar(wide).bits() <= target.bits()
    {
        return None;
    }
    let operands: Ids = work
        .arena
        .operands(wide)
        .into_iter()
        .map(|arg| narrow_operand(work, arg, target))
        .collect::<Option<_>>()?;
    let after = work.arena.apply(op, &operands);
    offer(
        work,
        site,
        after,
        Assumptions::NONE,
        "The wide type has more than twice the precision, so rounding twice equals rounding once.",
    )
}

/// The low bits of `id`, as a value of type `target`.
fn narrowed(
    work: &mut Workspace,
    id: Id,
    target: Scalar,
    depth: u32,
    rests_on: &mut Assumptions,
) -> Id {
    let arena = &work.arena;
    let (op, ty, mut args) = (arena.op(id), arena.ty(id).with(target), arena.operands(id));
    if let Some(value) = arena.value(id) {
        return work.arena.constant(eval::convert(value, target), ty.lanes);
    }
    let small_count = args
        .last()
        .and_then(|&count| arena.int_value(count))
        .filter(|count| (0..target.bits().into()).contains(count));
    let is_open = depth > 0 && work.is_unshared(id);
    let typed = match op {
        Op::Cast
            if Op::And.domain().has(arena.scalar(args[0]))
                && arena.scalar(args[0]).bits() > target.bits()
                && depth > 0 =>
        {
            return narrowed(work, args[0], target, depth - 1, rests_on);
        }
        Op::Cast
            if Op::And.domain().has(arena.scalar(args[0])) && !arena.scalar(args[0]).is_weak() =>
        {
            return work.arena.cast(args[0], target);
        }
        Op::Add | Op::Sub | Op::Mul | Op::Neg | Op::Not | Op::And | Op::Or | Op::Xor if is_open => {
            Some((0..args.len(), target))
        }
        Op::Select if is_open => Some((1..3, target)),
        Op::Shl if is_open && small_count.is_some() => Some((0..2, target)),
        // These read the high bits too, so their operands have to be narrow already.
        Op::Shr | Op::Div | Op::Rem | Op::Min | Op::Max
            if is_open && (op != Op::Shr || small_count.is_some()) =>
        {
            [target.unsigned(), target.signed()]
                .into_iter()
                .find_map(|own| {
                    *rests_on |= fits(work, args[0], own)? | fits(work, args[1], own)?;
                    Some((0..2, own))
                })
        }
        _ => None,
    };
    let Some((positions, own)) = typed else {
        return work.arena.cast(id, target);
    };
    positions.for_each(|at| args[at] = narrowed(work, args[at], own, depth - 1, rests_on));
    let model = work.arena.node(op, ty.with(own), &args);
    let result = build::reduced(work, model, &args);
    work.arena.reinterpret(result, target)
}

/// The value of type `narrow` that `id` is a widened copy of.
fn narrow_operand(work: &mut Workspace, id: Id, narrow: Scalar) -> Option<Id> {
    let arena = &work.arena;
    if let Some(value) = arena.value(id) {
        let narrowed = eval::convert(value, narrow);
        return (eval::convert(narrowed, value.scalar) == value)
            .then(|| work.arena.constant(narrowed, work.arena.ty(id).lanes));
    }
    arena
        .as_op(arena.under_sign_casts(id), Op::Cast)
        .map(|[inner]| inner)
        .filter(|&inner| arena.scalar(inner) == narrow)
}

/// An operation on widened operands, done before the widening.
pub fn before_widening(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let (arena, op, args) = (
        &work.arena,
        work.arena.op(site.node),
        work.arena.args(site.node),
    );
    let wide = arena.scalar(args[0]);
    let inner = args
        .iter()
        .find_map(|&arg| arena.as_op::<1>(arena.under_sign_casts(arg), Op::Cast))?[0];
    let source = |&arg: &Id| {
        arena
            .as_op::<1>(arena.under_sign_casts(arg), Op::Cast)
            .map(|[inner]| arena.scalar(inner))
    };
    let narrow = args
        .iter()
        .filter_map(source)
        .rev()
        .max_by_key(|scalar| (scalar.bits(), scalar.is_signed()))
        .filter(|_| !wide.is_float())
        .unwrap_or(arena.scalar(inner));
    if wide.is_float() && narrow.is_machine_int() && op.is_comparison() {
        return against_float(work, site, inner);
    }
    let own_operands = arena.operands(site.node);
    let is_widened = narrow.bits() < wide.bits()
        && (if wide.is_float() {
            narrow.is_float() && op.is_comparison()
        } else {
            wide.is_machine_int() && narrow.is_machine_int()
        });
    // Read as unsigned, a sign-extended value keeps its order and its bits, but not its size.
    let keeps_size = narrow.is_unsigned() || !wide.is_unsigned();
    let mut fitting = Assumptions::NONE;
    let mut in_narrow_type = |arg: Id| {
        narrow_operand(work, arg, narrow).or_else(|| {
            let [inner] = work
                .arena
                .as_op(work.arena.under_sign_casts(arg), Op::Cast)
                .filter(|&[inner]| work.arena.scalar(inner).is_machine_int() && wide.is_int())?;
            fitting |= fits(work, inner, narrow)?;
            Some(work.arena.cast(inner, narrow))
        })
    };
    let operands: Ids = is_widened
        .then_some(own_operands)?
        .into_iter()
        .map(&mut in_narrow_type)
        .collect::<Option<_>>()?;
    let own = if keeps_size || matches!(op, Op::And | Op::Or | Op::Xor) {
        narrow
    } else {
        narrow.unsigned()
    };
    let operands: Ids = operands
        .into_iter()
        .map(|id| work.arena.reinterpret(id, own))
        .collect();
    let result = work.arena.apply(op, &operands);
    let rests_on = match op {
        Op::Add | Op::Sub | Op::Mul | Op::Div if keeps_size => {
            work.knowledge.is_exact(&work.arena, result)?
        }
        Op::Shr
            if keeps_size
                && work
                    .arena
                    .int_value(operands[1])
                    .is_some_and(|count| (0..narrow.bits().into()).contains(&count)) =>
        {
            Assumptions::NONE
        }
        Op::Rem if keeps_size => Assumptions::NONE,
        Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Rem | Op::Shr => return None,
        _ => Assumptions::NONE,
    };
    let after = if op.is_comparison() {
        result
    } else {
        let result = work.arena.reinterpret(result, narrow);
        work.arena.cast(result, wide)
    };
    offer(
        work,
        site,
        after,
        rests_on | fitting,
        "Widening changes no value, so it can wait or be left out.",
    )
}

/// A comparison of a converted integer with a constant, or with another such integer, as one of integers.
fn against_float(work: &mut Workspace, site: Site, integer: Id) -> Option<Proposal> {
    let arena = &work.arena;
    let (op, [a, b]) = (
        arena.op(site.node),
        arena.as_op(site.node, arena.op(site.node))?,
    );
    let (op, float, other) = if arena.op(a) == Op::Const {
        (op.mirrored()?, b, a)
    } else {
        (op, a, b)
    };
    let (scalar, float_type) = (arena.scalar(integer), arena.scalar(float));
    let Some(bound) = arena
        .value(other)
        .map(Value::float)
        .filter(|bound| !bound.is_nan())
    else {
        let operands = [
            narrow_operand(work, a, scalar)?,
            narrow_operand(work, b, scalar)?,
        ];
        let (rests_on, after) = (
            fits(work, operands[0], float_type)? | fits(work, operands[1], float_type)?,
            work.arena.apply(op, &operands),
        );
        return offer(
            work,
            site,
            after,
            rests_on,
            "Both integers convert exactly, so they can be compared as they are.",
        );
    };
    // Converting never reorders, so the first integer that reaches or passes the bound can be searched for.
    let first = |is_far_enough: fn(f64, f64) -> bool| {
        let (mut low, mut high) = (scalar.least(), scalar.greatest() + 1);
        while low < high {
            let middle = (low + high) >> 1;
            if is_far_enough(
                eval::convert(Value::from_int(scalar, middle), float_type).float(),
                bound,
            ) {
                high = middle
            } else {
                low = middle + 1
            }
        }
        low
    };
    let (reaching, passing) = (
        first(|value, bound| value >= bound),
        first(|value, bound| value > bound),
    );
    let after = match op {
        Op::Lt | Op::Ge if scalar.holds(reaching) => {
            build::with_constant(work, op, integer, reaching)
        }
        Op::Le | Op::Gt if scalar.holds(passing - 1) => {
            build::with_constant(work, op, integer, passing - 1)
        }
        Op::Eq | Op::Ne if passing == reaching + 1 => {
            build::with_constant(work, op, integer, reaching)
        }
        Op::Eq | Op::Ne if passing == reaching => work
            .arena
            .int(work.arena.ty(site.node), (op == Op::Ne).into()),
        _ => return None,
    };
    offer(
        work,
        site,
        after,
        Assumptions::NONE,
        "Converting keeps the order, so the integer can be compared with the bound where the answer changes.",
    )
}

/// Rounding a float that is known to be whole.
pub fn round_whole(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let operand = work.arena.arg(site.node, 0);
    let facts = work.knowledge.facts(&work.arena, operand);
    facts.is_whole().then(|| {
        Proposal::new(operand)
            .assuming(facts.rests_on)
            .noting(work, |work| {
                format!("{} is a whole number already.", work.text(operand))
            })
    })
}
