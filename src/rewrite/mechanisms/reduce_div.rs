//! Strength reduction of `x / d`: division by a magic number, the method of Granlund and Montgomery.
//!
//! `x / d` is `x · (2^s / d) / 2^s`. The *magic number* `m` is `2^s / d` rounded up, so the division becomes a product
//! and a shift. On a `u8`, `x / 10` is `(x * 205) >> 11` in a wider type, since 205 / 2048 is just above 1 / 10.
//!
//! Invariant: `s` is so large that the excess of `m`, times the largest dividend, cannot reach the next quotient.

use super::common::build::{shifted, with_constant};
use super::reduce_mul::Saving;
use super::{Mechanism, Stage};
use crate::ir::{Assumptions, Id, Op, Scalar, Value};
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use crate::syntax::value_text;

pub static MECHANISM: Mechanism = Mechanism::new(
    "reduce-div",
    "Dividing by a constant is multiplying by its reciprocal, scaled to a whole number.",
    &[
        Stage::Late.on(&[Op::Div], divide),
        Stage::Late.on(&[Op::Rem], remainder),
    ],
);

/// A quotient without a division, and where its constants come from.
struct Quotient {
    node: Id,
    working: String,
}

fn divide(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let [dividend, divisor] = work.arena.as_op(site.node, Op::Div)?;
    let divisor = work.arena.value(divisor)?;
    if divisor.scalar.is_float() {
        return by_reciprocal(work, site, dividend, divisor);
    }
    let mut quotient = quotient(work, dividend, magnitude(divisor)?);
    let mut after = quotient.node;
    if divisor.int() < 0 {
        after = work.arena.apply(Op::Neg, &[after]);
        quotient.working += " The divisor is negative, so the quotient is negated.";
    }
    let saving = Saving::of(work, site.node, after, dividend)?;
    Some(Proposal::new(after).noting(work, |_| format!("{} {saving}", quotient.working)))
}

/// `x % d` as `x - x / d * d`. The next step replaces the division, so what the two cost together decides.
fn remainder(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let [dividend, divisor] = work.arena.as_op(site.node, Op::Rem)?;
    let divisor = magnitude(work.arena.value(divisor)?)?;
    let left_over = |work: &mut Workspace, quotient: Id| {
        let multiple = with_constant(work, Op::Mul, quotient, divisor as i128);
        work.arena.apply(Op::Sub, &[dividend, multiple])
    };

    let cheap_quotient = quotient(work, dividend, divisor).node;
    let in_the_end = left_over(work, cheap_quotient);
    Saving::of(work, site.node, in_the_end, dividend)?;

    let plain_quotient = with_constant(work, Op::Div, dividend, divisor as i128);
    let after = left_over(work, plain_quotient);
    let note = "The remainder is the dividend minus quotient times divisor, and that division can be made cheap.";
    Some(Proposal::new(after).saying(work, note))
}

/// The absolute value of an integer divisor, if it is above 1 and its type holds it.
fn magnitude(divisor: Value) -> Option<u128> {
    if !divisor.scalar.is_machine_int() || divisor.int() == divisor.scalar.least() {
        return None;
    }
    let magnitude = divisor.int().unsigned_abs();
    (magnitude > 1).then_some(magnitude)
}

/// `x / d` as `x * (1 / d)` on floats. That is exact only for a power of two.
fn by_reciprocal(
    work: &mut Workspace,
    site: Site,
    dividend: Id,
    divisor: Value,
) -> Option<Proposal> {
    let reciprocal = Value::from_float(divisor.scalar, 1.0 / divisor.float());
    if !reciprocal.float().is_normal() {
        return None;
    }
    let needs = if is_power_of_two(divisor.float()) && is_power_of_two(reciprocal.float()) {
        Assumptions::NONE
    } else {
        work.ring_laws(site.node)?
    };

    let lanes = work.arena.ty(dividend).lanes;
    let factor = work.arena.constant(reciprocal, lanes);
    let after = work.arena.apply(Op::Mul, &[dividend, factor]);
    let saving = Saving::of(work, site.node, after, dividend)?;
    Some(Proposal::new(after).assuming(needs).noting(work, |work| {
        let divisor = value_text(divisor);
        let factor = work.text(factor);
        format!("Dividing by {divisor} is multiplying by its reciprocal, {factor}. {saving}")
    }))
}

fn is_power_of_two(number: f64) -> bool {
    const FRACTION: u64 = (1 << (f64::MANTISSA_DIGITS - 1)) - 1;
    number.is_normal() && number.to_bits() & FRACTION == 0
}

fn quotient(work: &mut Workspace, dividend: Id, divisor: u128) -> Quotient {
    let scalar = work.arena.scalar(dividend);
    if divisor.is_power_of_two() {
        return by_shift(work, dividend, divisor);
    }
    if divisor > scalar.signed().greatest() as u128 {
        let reaches = with_constant(work, Op::Ge, dividend, divisor as i128);
        return Quotient {
            node: work.arena.cast(reaches, scalar),
            working: format!(
                "No {scalar} is as large as twice {divisor}, so the quotient is 1 or 0."
            ),
        };
    }
    by_magic_number(work, dividend, divisor)
}

fn by_shift(work: &mut Workspace, dividend: Id, divisor: u128) -> Quotient {
    let count = divisor.trailing_zeros();
    if work.arena.scalar(dividend).is_unsigned() {
        return Quotient {
            node: shifted(work, Op::Shr, dividend, count),
            working: format!("{divisor} is 2**{count}, so dividing by it is a shift right."),
        };
    }
    let bias = divisor as i128 - 1;
    let signs = sign_mask(work, dividend);
    let bias_if_negative = with_constant(work, Op::And, signs, bias);
    let biased = work.arena.apply(Op::Add, &[dividend, bias_if_negative]);
    Quotient {
        node: shifted(work, Op::Shr, biased, count),
        working: format!(
            "{divisor} is 2**{count}, but a shift rounds down and / rounds toward 0. So a negative dividend gets {bias} added first: >> {} gives all ones for it, and else 0.",
            work.arena.scalar(dividend).bits() - 1
        ),
    }
}

/// -1 where `id` is negative, and else 0.
fn sign_mask(work: &mut Workspace, id: Id) -> Id {
    let width = work.arena.scalar(id).bits();
    shifted(work, Op::Shr, id, width - 1)
}

/// `factor / 2^shift` is a little above `1 / divisor`.
#[derive(Clone, Copy)]
struct Magic {
    factor: u128,
    shift: u32,
}

impl Magic {
    /// The one with the least shift that is right for every dividend of the type.
    fn of(divisor: u128, scalar: Scalar) -> Magic {
        let largest_dividend = scalar.least().abs().max(scalar.greatest()) as u128;
        let mut shift = scalar.bits();
        // This ends by a shift of twice the width, less one: the excess is below the divisor.
        loop {
            let scale = 1u128 << shift;
            let factor = scale.div_ceil(divisor);
            let excess = factor * divisor - scale;
            if excess * largest_dividend < scale {
                return Magic { factor, shift };
            }
            shift += 1;
        }
    }

    /// Where the constants of [`high_product`] come from.
    fn high_product_note(self, scalar: Scalar) -> String {
        let width = scalar.bits();
        let factor = self.factor as i128;
        let mut note = format!(" mulhi does {width} places of the shift.");
        if !scalar.holds(factor) {
            let wrapped = scalar.wrap(factor);
            note += &format!(
                " In {scalar} the factor wraps to {wrapped}, which is 2**{width} less, so the dividend is added back"
            );
            note += if scalar.is_signed() {
                "."
            } else {
                ", in halves so that the sum cannot wrap."
            };
        }
        note
    }

    /// A 32-bit type that holds the whole product, if there is one.
    fn wide_type(self, scalar: Scalar) -> Option<Scalar> {
        let fits = match scalar.bits() {
            8 => true,
            16 => self.factor <= scalar.mask(),
            _ => false,
        };
        if !fits {
            return None;
        }
        Scalar::int(scalar.is_signed(), 32)
    }
}

fn by_magic_number(work: &mut Workspace, dividend: Id, divisor: u128) -> Quotient {
    let scalar = work.arena.scalar(dividend);
    let magic = Magic::of(divisor, scalar);
    let Magic { factor, shift } = magic;
    let mut working = format!(
        "Dividing by {divisor} is multiplying by 2**{shift} / {divisor} and shifting right by {shift}. That factor rounds up to {factor}, by too little to change any quotient."
    );

    let mut node = match magic.wide_type(scalar) {
        Some(wide) => {
            let widened = work.arena.cast(dividend, wide);
            let product = with_constant(work, Op::Mul, widened, factor as i128);
            let lowered = shifted(work, Op::Shr, product, shift);
            work.arena.cast(lowered, scalar)
        }
        None => {
            working += &magic.high_product_note(scalar);
            high_product(work, dividend, magic)
        }
    };
    if scalar.is_signed() {
        let signs = sign_mask(work, dividend);
        node = work.arena.apply(Op::Sub, &[node, signs]);
        working += " The last term adds 1 for a negative dividend, to round toward 0.";
    }
    Quotient { node, working }
}

/// `(dividend · factor) >> shift` by `mulhi`, for a factor that may be one bit too wide for the type.
fn high_product(work: &mut Workspace, dividend: Id, magic: Magic) -> Id {
    let scalar = work.arena.scalar(dividend);
    let shift = magic.shift - scalar.bits();
    let high = with_constant(work, Op::MulHi, dividend, magic.factor as i128);
    if scalar.holds(magic.factor as i128) {
        return shifted(work, Op::Shr, high, shift);
    }

    // The bit that wrapped stands for the dividend once more.
    if scalar.is_signed() {
        let sum = work.arena.apply(Op::Add, &[dividend, high]);
        return shifted(work, Op::Shr, sum, shift);
    }
    // Unsigned, that sum could overflow. Half of it cannot.
    let difference = work.arena.apply(Op::Sub, &[dividend, high]);
    let half_difference = shifted(work, Op::Shr, difference, 1);
    let half_sum = work.arena.apply(Op::Add, &[half_difference, high]);
    shifted(work, Op::Shr, half_sum, shift - 1)
}
