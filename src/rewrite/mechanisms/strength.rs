//! Replaces multiplication and division by a constant with operations that the cost model finds cheaper.

use super::build::with_constant;
use super::order::Summands;
use crate::ir::{Id, Op, Scalar, Value};
use crate::rewrite::workspace::{Proposal, Site, Workspace};

/// What computing `root` costs, once `operand` is known.
fn cost_above(work: &Workspace, root: Id, operand: Id) -> u64 {
    work.arena
        .walk_until(&[root], |id| id == operand)
        .into_iter()
        .map(|id| work.costs.of_node(&work.arena, id))
        .sum()
}

/// `after` with a note, if it costs less than the operation at `site` on `operand`.
fn if_cheaper(
    work: &mut Workspace,
    site: Site,
    operand: Id,
    after: Id,
    working: impl FnOnce() -> String,
) -> Option<Proposal> {
    let (old, new) = (
        cost_above(work, site.node, operand),
        cost_above(work, after, operand),
    );
    (new < old).then(|| {
        Proposal::new(after).noting(work, |_| {
            format!("{} That costs {new} in place of {old}.", working())
        })
    })
}

pub fn multiply(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let (arena, [a, b]) = (&work.arena, work.arena.as_op(site.node, Op::Mul)?);
    let (operand, factor) = arena
        .value(b)
        .map(|factor| (a, factor))
        .or_else(|| Some((b, arena.value(a)?)))?;
    let factor = factor
        .scalar
        .is_machine_int()
        .then(|| factor.scalar.signed().wrap(factor.int()))?;
    // With digits of -1 too, a run of ones takes two: 7 is 8 - 1.
    let (mut rest, mut digits) = (factor, Vec::new());
    for position in 0..arena.scalar(operand).bits() {
        let digit = if rest & 1 == 0 {
            0
        } else if rest == 3 {
            1
        } else {
            2 - (rest & 3)
        };
        digits.extend((digit != 0).then_some((position, digit < 0)));
        rest = (rest - digit) >> 1;
    }
    digits.sort_by_key(|&(position, is_negative)| (is_negative, std::cmp::Reverse(position)));
    let terms: Summands = digits
        .iter()
        .map(|&(position, is_negative)| (shifted(work, Op::Shl, operand, position), is_negative))
        .collect();
    let (&(first, is_negative), others) = terms.split_first()?;
    let start = if is_negative {
        work.arena.apply(Op::Neg, &[first])
    } else {
        first
    };
    let after = others.iter().fold(start, |sum, &(term, is_negative)| {
        work.arena
            .apply(if is_negative { Op::Sub } else { Op::Add }, &[sum, term])
    });
    if_cheaper(work, site, operand, after, || {
        let powers: String = digits
            .iter()
            .map(|&(position, is_negative)| {
                format!(
                    " {} {}",
                    if is_negative { '-' } else { '+' },
                    1u128 << position
                )
            })
            .collect();
        format!(
            "{factor} is {}.",
            powers.trim_start_matches(" + ").replacen(
                " - ",
                if is_negative { "-" } else { " - " },
                1
            )
        )
    })
}

fn shifted(work: &mut Workspace, op: Op, id: Id, count: u32) -> Id {
    if count == 0 {
        id
    } else {
        with_constant(work, op, id, count.into())
    }
}

pub fn divide(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let (op, [dividend, by]) = (
        work.arena.op(site.node),
        work.arena.as_op(site.node, work.arena.op(site.node))?,
    );
    let divisor = work.arena.value(by)?;
    if divisor.scalar.is_float() {
        return by_reciprocal(work, site, dividend, divisor).filter(|_| op == Op::Div);
    }
    let size = divisor
        .scalar
        .is_machine_int()
        .then(|| divisor.int().unsigned_abs())
        .filter(|&size| size > 1 && divisor.int() != divisor.scalar.least())?;
    let (quotient, working) = quotient(work, dividend, size);
    if op == Op::Div {
        let after = if divisor.int() < 0 {
            work.arena.apply(Op::Neg, &[quotient])
        } else {
            quotient
        };
        return if_cheaper(work, site, dividend, after, || working);
    }
    // This step only brings in the division, which the next one replaces; what they cost together decides.
    let [cheap, plain] = [Some(quotient), None].map(|quotient| {
        let quotient =
            quotient.unwrap_or_else(|| with_constant(work, Op::Div, dividend, size as i128));
        let multiple = with_constant(work, Op::Mul, quotient, size as i128);
        work.arena.apply(Op::Sub, &[dividend, multiple])
    });
    if_cheaper(work, site, dividend, cheap, String::new)?;
    Some(Proposal::new(plain).noting(work, |_| {
        "The remainder is what the whole multiples leave, and the division can be made cheap."
            .to_owned()
    }))
}

fn by_reciprocal(
    work: &mut Workspace,
    site: Site,
    dividend: Id,
    divisor: Value,
) -> Option<Proposal> {
    let (scalar, reciprocal) = (
        divisor.scalar,
        Value::from_float(divisor.scalar, 1.0 / divisor.float()),
    );
    let is_power_of_two =
        |value: Value| value.float().is_normal() && value.float().to_bits() << 12 == 0;
    let needs = if is_power_of_two(divisor) && is_power_of_two(reciprocal) {
        Default::default()
    } else {
        work.ring_laws(site.node)
            .filter(|_| reciprocal.float().is_normal() && !scalar.is_weak())?
    };
    let factor = work
        .arena
        .constant(reciprocal, work.arena.ty(dividend).lanes);
    let after = work.arena.apply(Op::Mul, &[dividend, factor]);
    Some(
        if_cheaper(work, site, dividend, after, || {
            "Dividing is multiplying by the reciprocal.".to_owned()
        })?
        .assuming(needs),
    )
}

/// `dividend / size` without a division, and where its constants come from.
fn quotient(work: &mut Workspace, dividend: Id, size: u128) -> (Id, String) {
    let scalar = work.arena.scalar(dividend);
    let width = scalar.bits();
    if size.is_power_of_two() {
        let count = size.trailing_zeros();
        if scalar.is_unsigned() {
            return (
                shifted(work, Op::Shr, dividend, count),
                format!("{size} is 2^{count}."),
            );
        }
        let signs = shifted(work, Op::Shr, dividend, width - 1);
        let bias = with_constant(work, Op::And, signs, size as i128 - 1);
        let biased = work.arena.apply(Op::Add, &[dividend, bias]);
        return (
            shifted(work, Op::Shr, biased, count),
            format!(
                "A shift rounds down, so a negative dividend gets {} added first.",
                size - 1
            ),
        );
    }
    if size > scalar.signed().greatest() as u128 {
        let reaches = with_constant(work, Op::Ge, dividend, size as i128);
        return (
            work.arena.cast(reaches, scalar),
            format!("{size} goes into no {scalar} twice."),
        );
    }
    // `factor / 2^shift` is a little above `1 / size`. The excess must stay below one step for the largest dividend.
    let largest = if scalar.is_signed() {
        1 << (width - 1)
    } else {
        scalar.mask()
    };
    let factor_for = |shift: u32| (1u128 << shift).div_ceil(size);
    let shift = (width..127)
        .find(|&shift| (factor_for(shift) * size - (1 << shift)) * largest < 1 << shift)
        .unwrap_or(127);
    let factor = factor_for(shift);
    let working = format!(
        "{factor} is 2^{shift} / {size} rounded up, and the excess is too small to change the quotient of any {scalar}."
    );
    let floored = match Scalar::int(
        scalar.is_signed(),
        if width == 8 || factor <= scalar.mask() && width == 16 {
            32
        } else {
            0
        },
    ) {
        Some(wide) => {
            let widened = work.arena.cast(dividend, wide);
            let product = with_constant(work, Op::Mul, widened, factor as i128);
            let lowered = shifted(work, Op::Shr, product, shift);
            work.arena.cast(lowered, scalar)
        }
        None => high_product(work, dividend, factor, shift - width),
    };
    if scalar.is_unsigned() {
        return (floored, working);
    }
    let signs = shifted(work, Op::Shr, dividend, width - 1);
    (
        work.arena.apply(Op::Sub, &[floored, signs]),
        working + " A negative dividend then gets 1 added, to round toward zero.",
    )
}

/// `(dividend · factor) >> (width + shift)`, for a factor that may be one bit too wide for the type.
fn high_product(work: &mut Workspace, dividend: Id, factor: u128, shift: u32) -> Id {
    let scalar = work.arena.scalar(dividend);
    let high = with_constant(work, Op::MulHi, dividend, factor as i128);
    if scalar.holds(factor as i128) {
        return shifted(work, Op::Shr, high, shift);
    }
    // The bit that wrapped stands for the dividend once more. Unsigned, that sum could overflow, so it is halved first.
    let (rest, shift) = if scalar.is_signed() {
        (dividend, shift)
    } else {
        let difference = work.arena.apply(Op::Sub, &[dividend, high]);
        (shifted(work, Op::Shr, difference, 1), shift - 1)
    };
    let sum = work.arena.apply(Op::Add, &[rest, high]);
    shifted(work, Op::Shr, sum, shift)
}
