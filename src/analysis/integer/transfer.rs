//! The transfer functions of integer operations: from facts about the operands to facts about the result.
//!
//! Each works out the known bits and the intervals apart, and reduction then lets them sharpen each other. For
//! `x & 12` with an unknown `x: u8`, the bits are `0000??00` and the interval is `0..=12`.
//!
//! Invariant (soundness): the result's facts allow whatever the operation gives on values that the operands' facts
//! allow. An operation that is not named here gives nothing known, which is always sound.

use super::{IntFacts, low_bits};
use crate::analysis::interval::{self, Interval};
use crate::ir::{Op, Scalar, Value};

/// The facts of `op` on integers of type `operand`. An operation with one operand ignores `b`.
pub fn apply(op: Op, operand: Scalar, result: Scalar, a: IntFacts, b: IntFacts) -> IntFacts {
    let is_signed = operand.is_signed();
    let unknown = IntFacts::unknown(result.bits());
    let bounded =
        |bits: IntFacts| bits.and_result_of(op, a.interval(is_signed), b.interval(is_signed));
    // These operations give the same bits whichever sign their operands have, so both views bound them.
    let bounded_both_ways = |bits: IntFacts| {
        bits.and_result_of(op, a.signed_interval(), b.signed_interval())
            .and_result_of(op, a.unsigned_interval(), b.unsigned_interval())
    };

    let facts = match op {
        Op::Add => bounded_both_ways(sum_bits(a, b, 0)),
        // `a - b` is `a + ~b + 1`.
        Op::Sub => bounded_both_ways(sum_bits(a, b.not(), 1)),
        Op::Neg => {
            let zero = IntFacts::exactly(Value::zero(result));
            bounded_both_ways(sum_bits(zero, a.not(), 1))
        }
        Op::Mul => bounded_both_ways(product_bits(a, b)),
        Op::Div | Op::FloorDiv | Op::Sign => bounded(unknown),
        Op::Rem | Op::Mod => bounded(remainder_bits(a, b)),
        Op::Min | Op::Max => bounded(a.join(b)),
        Op::Abs => bounded(unknown.and_bits(low_bits(a.trailing_zeros()), 0)),
        Op::AddSat => saturated(Op::Add, result, a, b),
        Op::SubSat => saturated(Op::Sub, result, a, b),
        Op::MulHi => upper_half_of_product(result, a, b),
        Op::Not => return a.not(),
        Op::And | Op::LogicAnd => and(a, b),
        // De Morgan's law.
        Op::Or | Op::LogicOr => and(a.not(), b.not()).reduced_or_unknown().not(),
        Op::Xor => unknown.and_bits_of(a.ones ^ b.ones, a.known_bits() & b.known_bits()),
        Op::Shl => shift(Shift::Left, operand, a, b),
        Op::Shr if is_signed => shift(Shift::Arithmetic, operand, a, b),
        Op::Shr => shift(Shift::Logical, operand, a, b),
        Op::Rotl => shift(Shift::RotateLeft, operand, a, b),
        Op::Rotr => shift(Shift::RotateRight, operand, a, b),
        Op::Popcount => unknown.and_within(count_of_ones(a)),
        Op::Clz => unknown.and_within(count_of_leading_zeros(a)),
        Op::Ctz => unknown.and_within(count_of_trailing_zeros(a)),
        Op::BitReverse => {
            let reversed = |bits: u64| bits.reverse_bits() >> (64 - a.width());
            unknown.and_bits(reversed(a.zeros), reversed(a.ones))
        }
        Op::Cast | Op::Bitcast => resized(a, operand, result),
        _ => return unknown,
    };
    facts.reduced_or_unknown()
}

/// The result of the comparison `op` on integers of type `operand`, if it is the same for all values.
pub fn compare(op: Op, operand: Scalar, a: IntFacts, b: IntFacts) -> Option<bool> {
    if matches!(op, Op::Eq | Op::Ne) && a.meet(b).is_none() {
        return Some(op == Op::Ne);
    }
    let is_signed = operand.is_signed();
    interval::compare(op, a.interval(is_signed), b.interval(is_signed))
}

impl IntFacts {
    /// Adds that the value is a result of `op` on two intervals, wrapped.
    #[inline]
    fn and_result_of(self, op: Op, a: Interval, b: Interval) -> IntFacts {
        match interval::apply(op, a, b) {
            Some(results) => self.and_within(results),
            None => self,
        }
    }
}

/// The known bits of `a + b + carry`.
///
/// The least sum has every unknown bit clear, and the greatest has it set. Where both carry alike into a bit, every
/// sum does, and the bit is known if both operands' bits are.
fn sum_bits(a: IntFacts, b: IntFacts, carry: u64) -> IntFacts {
    let least = a.ones.wrapping_add(b.ones).wrapping_add(carry);
    let greatest = (!a.zeros).wrapping_add(!b.zeros).wrapping_add(carry);
    let known = a.known_bits() & b.known_bits() & !(least ^ greatest);
    IntFacts::unknown(a.width()).and_bits_of(least, known)
}

/// The low bits of a product come from the low bits of its factors. The lowest unknown bit of one factor spoils the
/// product from there up, moved left by the trailing zeros of the other.
fn product_bits(a: IntFacts, b: IntFacts) -> IntFacts {
    let spoilt_by_a = a.known_bits().trailing_ones() + b.trailing_zeros();
    let spoilt_by_b = b.known_bits().trailing_ones() + a.trailing_zeros();
    let known = low_bits(spoilt_by_a.min(spoilt_by_b));
    IntFacts::unknown(a.width()).and_bits_of(a.ones.wrapping_mul(b.ones), known)
}

/// Taking away multiples of the divisor leaves the bits below its lowest 1 as they are.
fn remainder_bits(dividend: IntFacts, divisor: IntFacts) -> IntFacts {
    let kept = low_bits(divisor.trailing_zeros());
    // The remainder by 0 is 0.
    let ones = if divisor.allows(0) { 0 } else { dividend.ones };
    IntFacts::unknown(dividend.width()).and_bits(dividend.zeros & kept, ones & kept)
}

/// The facts of `op`, stopped at the ends of the type.
fn saturated(op: Op, scalar: Scalar, a: IntFacts, b: IntFacts) -> IntFacts {
    let unknown = IntFacts::unknown(scalar.bits());
    let is_signed = scalar.is_signed();
    let Some(exact) = interval::apply(op, a.interval(is_signed), b.interval(is_signed)) else {
        return unknown;
    };
    let clamp = |value: i128| value.clamp(scalar.least(), scalar.greatest());
    unknown.and_within(Interval::new(clamp(exact.low), clamp(exact.high)))
}

fn upper_half_of_product(scalar: Scalar, a: IntFacts, b: IntFacts) -> IntFacts {
    let width = scalar.bits();
    let unknown = IntFacts::unknown(width);
    let is_signed = scalar.is_signed();
    match interval::apply(Op::Mul, a.interval(is_signed), b.interval(is_signed)) {
        Some(exact) => unknown.and_within(Interval::new(exact.low >> width, exact.high >> width)),
        None => unknown,
    }
}

/// Read as unsigned, `a & b` is no greater than either operand.
fn and(a: IntFacts, b: IntFacts) -> IntFacts {
    let greatest = a.unsigned.high.min(b.unsigned.high);
    IntFacts::unknown(a.width())
        .and_bits(a.zeros | b.zeros, a.ones & b.ones)
        .and_within(Interval::new(0, greatest.into()))
}

fn count_of_ones(a: IntFacts) -> Interval {
    let mut least = a.ones.count_ones();
    if !a.allows(0) {
        least = least.max(1);
    }
    let most = a.width() - a.zeros.count_ones();
    Interval::new(least.into(), most.into())
}

fn count_of_leading_zeros(a: IntFacts) -> Interval {
    let count = |bits: u64| i128::from(bits.leading_zeros() - (64 - a.width()));
    Interval::spanning(count(a.unsigned.high), count(a.unsigned.low))
}

fn count_of_trailing_zeros(a: IntFacts) -> Interval {
    let limit = if a.allows(0) {
        a.width()
    } else {
        a.width() - 1
    };
    let most = a.ones.trailing_zeros().min(limit);
    Interval::new(a.trailing_zeros().into(), most.into())
}

/// The facts of a conversion between integer types.
fn resized(a: IntFacts, from: Scalar, to: Scalar) -> IntFacts {
    let unknown = IntFacts::unknown(to.bits());
    let extended = if from.is_signed() {
        // What is known of the sign bit is known of its copies.
        unknown.and_bits(a.extend_sign(a.zeros) as u64, a.extend_sign(a.ones) as u64)
    } else {
        unknown.and_bits(a.zeros | !a.mask(), a.ones)
    };

    let facts = extended.and_within(a.interval(from.is_signed()));
    if to.bits() > a.width() {
        return facts;
    }
    // With no bits to fill in, the operand's sign makes no difference.
    facts.and_within(a.interval(!from.is_signed()))
}

#[derive(Clone, Copy)]
enum Shift {
    Left,
    /// To the right, filling with the sign bit.
    Arithmetic,
    /// To the right, filling with zeros.
    Logical,
    RotateLeft,
    RotateRight,
}

/// The facts of a shift or a rotation. Its bits are the join over every count that is possible.
fn shift(kind: Shift, scalar: Scalar, a: IntFacts, count: IntFacts) -> IntFacts {
    let unknown = IntFacts::unknown(a.width());
    // A count is taken modulo the width.
    let count_mask = u64::from(a.width() - 1);
    let candidates = match count.constant() {
        Some(count) => Interval::point(count & count_mask),
        None => Interval::new(0, count_mask),
    };

    let mut zeros = u64::MAX;
    let mut ones = u64::MAX;
    let mut counts: Option<Interval> = None;
    for candidate in candidates.low..=candidates.high {
        if !may_leave(count, count_mask, candidate) {
            continue;
        }
        let moved = shifted_bits(kind, a, candidate as u32);
        zeros &= moved.zeros;
        ones &= moved.ones;
        let own = Interval::point(i128::from(candidate));
        counts = Some(counts.map_or(own, |counts| counts.join(own)));
    }
    let Some(counts) = counts else {
        return unknown;
    };

    let bits = unknown.and_bits(zeros, ones);
    match kind {
        Shift::Left => bits
            .and_result_of(Op::Shl, a.signed_interval(), counts)
            .and_result_of(Op::Shl, a.unsigned_interval(), counts),
        Shift::Arithmetic | Shift::Logical => {
            bits.and_result_of(Op::Shr, a.interval(scalar.is_signed()), counts)
        }
        Shift::RotateLeft | Shift::RotateRight => bits,
    }
}

/// Whether `value & mask` may be `rest`, for a mask of low bits.
fn may_leave(value: IntFacts, mask: u64, rest: u64) -> bool {
    if value.unsigned.high <= mask {
        return value.allows(rest);
    }
    rest & value.zeros == 0 && value.ones & mask & !rest == 0
}

/// Known bits alone, which may have stray bits above the width.
struct KnownBits {
    zeros: u64,
    ones: u64,
}

/// The known bits of `a`, moved by a count that is less than the width.
fn shifted_bits(kind: Shift, a: IntFacts, count: u32) -> KnownBits {
    let width = a.width();
    let rotated_left = |count: u32| {
        let rotate = |bits: u64| bits << count | bits >> ((width - count) % width);
        KnownBits {
            zeros: rotate(a.zeros),
            ones: rotate(a.ones),
        }
    };

    match kind {
        Shift::Left => KnownBits {
            zeros: a.zeros << count | low_bits(count),
            ones: a.ones << count,
        },
        Shift::Arithmetic => KnownBits {
            zeros: (a.extend_sign(a.zeros) >> count) as u64,
            ones: (a.extend_sign(a.ones) >> count) as u64,
        },
        Shift::Logical => KnownBits {
            zeros: a.zeros >> count | !(a.mask() >> count),
            ones: a.ones >> count,
        },
        Shift::RotateLeft => rotated_left(count),
        Shift::RotateRight => rotated_left((width - count) % width),
    }
}
