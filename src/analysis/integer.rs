//! Known bits and signed and unsigned ranges of integers, and how each operation carries them.

use crate::eval;
use crate::ir::{Op, Scalar, Value};

/// What holds of an integer's bits, whichever sign its type has. A `bool` is one unsigned bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntFacts {
    pub zeros: u64,
    pub ones: u64,
    unsigned: (u64, u64),
    signed: (i64, i64),
    width: u8,
}

/// The least and the greatest value, both included.
pub type Range = (i128, i128);

fn low_bits(count: u32) -> u64 {
    u64::MAX.checked_shr(64 - count.min(64)).unwrap_or(0)
}

fn hull(values: impl IntoIterator<Item = i128>) -> Range {
    values
        .into_iter()
        .fold((i128::MAX, i128::MIN), |(low, high), value| {
            (low.min(value), high.max(value))
        })
}

impl IntFacts {
    pub fn unknown(width: u32) -> IntFacts {
        let top = (low_bits(width) >> 1) as i64;
        IntFacts {
            zeros: 0,
            ones: 0,
            unsigned: (0, low_bits(width)),
            signed: (!top, top),
            width: width as u8,
        }
    }

    pub fn exactly(value: Value) -> IntFacts {
        let (bits, unknown) = (value.bits as u64, IntFacts::unknown(value.scalar.bits()));
        let signed = unknown.extend_sign(bits);
        IntFacts {
            zeros: !bits & unknown.mask(),
            ones: bits,
            unsigned: (bits, bits),
            signed: (signed, signed),
            ..unknown
        }
    }

    /// The whole numbers from `low` to `high`, wrapped into `width` bits.
    pub fn between(width: u32, range: Range) -> IntFacts {
        IntFacts::unknown(width).narrowed(range).settled()
    }

    pub fn with_bits(width: u32, zeros: u64, ones: u64) -> Option<IntFacts> {
        IntFacts {
            zeros: zeros & low_bits(width),
            ones: ones & low_bits(width),
            ..IntFacts::unknown(width)
        }
        .normalized()
    }

    pub fn width(&self) -> u32 {
        self.width.into()
    }

    pub fn mask(&self) -> u64 {
        low_bits(self.width())
    }

    pub fn range(&self, signed: bool) -> Range {
        if signed {
            (self.signed.0.into(), self.signed.1.into())
        } else {
            (self.unsigned.0.into(), self.unsigned.1.into())
        }
    }

    /// The bits, if they are all known.
    pub fn constant(&self) -> Option<u64> {
        (self.unsigned.0 == self.unsigned.1).then_some(self.unsigned.0)
    }

    pub fn allows(&self, bits: u64) -> bool {
        bits & self.zeros == 0
            && bits & self.ones == self.ones
            && (self.unsigned.0..=self.unsigned.1).contains(&bits)
            && (self.signed.0..=self.signed.1).contains(&self.extend_sign(bits))
    }

    pub fn trailing_zeros(&self) -> u32 {
        self.zeros.trailing_ones()
    }

    /// What holds when both hold; `None` if no value fits.
    pub fn meet(self, other: IntFacts) -> Option<IntFacts> {
        IntFacts {
            zeros: self.zeros | other.zeros,
            ones: self.ones | other.ones,
            unsigned: (
                self.unsigned.0.max(other.unsigned.0),
                self.unsigned.1.min(other.unsigned.1),
            ),
            signed: (
                self.signed.0.max(other.signed.0),
                self.signed.1.min(other.signed.1),
            ),
            width: self.width,
        }
        .normalized()
    }

    /// What holds when either holds.
    pub fn join(self, other: IntFacts) -> IntFacts {
        IntFacts {
            zeros: self.zeros & other.zeros,
            ones: self.ones & other.ones,
            unsigned: (
                self.unsigned.0.min(other.unsigned.0),
                self.unsigned.1.max(other.unsigned.1),
            ),
            signed: (
                self.signed.0.min(other.signed.0),
                self.signed.1.max(other.signed.1),
            ),
            width: self.width,
        }
    }

    /// The facts without the value `bits`, which helps where that is an end of a range.
    pub fn without(mut self, bits: u64) -> Option<IntFacts> {
        if self.constant() == Some(bits) {
            return None;
        }
        let signed = self.extend_sign(bits);
        self.unsigned = (
            self.unsigned.0 + u64::from(self.unsigned.0 == bits),
            self.unsigned.1 - u64::from(self.unsigned.1 == bits),
        );
        self.signed = (
            self.signed.0 + i64::from(self.signed.0 == signed),
            self.signed.1 - i64::from(self.signed.1 == signed),
        );
        self.normalized()
    }

    fn extend_sign(&self, bits: u64) -> i64 {
        (bits << (64 - self.width)) as i64 >> (64 - self.width)
    }

    /// Adds that the value is one of the whole numbers in `range`, wrapped.
    fn narrowed(mut self, (low, high): Range) -> IntFacts {
        if high
            .checked_sub(low)
            .is_some_and(|span| (0..=self.mask().into()).contains(&span))
        {
            let (first, last) = (low as u64 & self.mask(), high as u64 & self.mask());
            if first <= last {
                self.unsigned = (self.unsigned.0.max(first), self.unsigned.1.min(last));
            }
            let (first, last) = (self.extend_sign(first), self.extend_sign(last));
            if first <= last {
                self.signed = (self.signed.0.max(first), self.signed.1.min(last));
            }
        }
        self
    }

    fn known(mut self, zeros: u64, ones: u64) -> IntFacts {
        (self.zeros, self.ones) = (
            self.zeros | zeros & self.mask(),
            self.ones | ones & self.mask(),
        );
        self
    }

    /// Like `normalized`, for facts that came from true ones. They can clash only where no input leads.
    fn settled(self) -> IntFacts {
        self.normalized().unwrap_or(IntFacts::unknown(self.width()))
    }

    /// Lets the bits and the two ranges sharpen each other.
    fn normalized(mut self) -> Option<IntFacts> {
        let (mask, sign) = (self.mask(), 1 << (self.width - 1));
        for _ in 0..2 {
            let before = self;
            let possible = !self.zeros & mask;
            self.unsigned = (
                self.unsigned.0.max(self.ones),
                self.unsigned.1.min(possible),
            );
            let lowest = self.extend_sign(self.ones | possible & sign);
            let highest = self.extend_sign(possible & !sign | self.ones & sign);
            self.signed = (self.signed.0.max(lowest), self.signed.1.min(highest));
            // A range that crosses the other view's seam is two pieces there, and one of them may be ruled out.
            if self.signed.0 < 0 && self.unsigned.1 < self.signed.0 as u64 & mask {
                self.signed.0 = 0;
            }
            if self.signed.1 >= 0 && self.unsigned.0 > self.signed.1 as u64 {
                self.signed.1 = -1;
            }
            if self.zeros & self.ones != 0
                || self.unsigned.0 > self.unsigned.1
                || self.signed.0 > self.signed.1
            {
                return None;
            }
            self = self.narrowed(self.range(true)).narrowed(self.range(false));
            let shared = !low_bits(64 - (self.unsigned.0 ^ self.unsigned.1).leading_zeros());
            self = self.known(!self.unsigned.0 & shared, self.unsigned.0 & shared);
            if self == before {
                break;
            }
        }
        (self.zeros & self.ones == 0
            && self.unsigned.0 <= self.unsigned.1
            && self.signed.0 <= self.signed.1)
            .then_some(self)
    }

    fn not(self) -> IntFacts {
        let mask = self.mask();
        IntFacts {
            zeros: self.ones,
            ones: self.zeros,
            unsigned: (mask - self.unsigned.1, mask - self.unsigned.0),
            signed: (!self.signed.1, !self.signed.0),
            width: self.width,
        }
    }
}

/// The range of `op` among the whole numbers, before any wrapping.
pub fn exact_range(op: Op, (a0, a1): Range, (b0, b1): Range) -> Option<Range> {
    let corners = |b0: i128, b1: i128| {
        Some(hull([
            eval::exact(op, a0, b0)?,
            eval::exact(op, a0, b1)?,
            eval::exact(op, a1, b0)?,
            eval::exact(op, a1, b1)?,
        ]))
    };
    match op {
        Op::Add => Some((a0 + b0, a1 + b1)),
        Op::Sub => Some((a0 - b1, a1 - b0)),
        Op::Neg => Some((-a1, -a0)),
        Op::Abs => Some((0.max(a0).max(-a1), a1.max(-a0))),
        Op::Mul | Op::Min | Op::Max | Op::Sign | Op::Shl | Op::Shr => corners(b0, b1),
        Op::Div | Op::FloorDiv => {
            let pieces = [(b0, b1.min(-1)), (b0.max(0), b1.min(0)), (b0.max(1), b1)];
            let ranges = pieces
                .into_iter()
                .filter(|(low, high)| low <= high)
                .filter_map(|(low, high)| corners(low, high));
            Some(hull(ranges.flat_map(|(low, high)| [low, high])))
        }
        Op::Rem => {
            let largest = (b0.abs().max(b1.abs()) - 1).max(0);
            Some((a0.min(0).max(-largest), a1.max(0).min(largest)))
        }
        Op::Mod => Some(((b0 + 1).min(0), (b1 - 1).max(0))),
        _ => None,
    }
}

/// What follows for `op` on integers of type `operand`. An operation with one operand ignores `b`.
pub fn transfer(op: Op, operand: Scalar, result: Scalar, a: IntFacts, b: IntFacts) -> IntFacts {
    let (width, signed) = (result.bits(), operand.is_signed());
    let unknown = IntFacts::unknown(width);
    let ranged = |facts: IntFacts, op: Op, signed: bool| {
        exact_range(op, a.range(signed), b.range(signed))
            .map_or(facts, |range| facts.narrowed(range))
    };
    let both_ranges = |facts: IntFacts| ranged(ranged(facts, op, true), op, false);
    let facts = match op {
        Op::Add => both_ranges(sum_bits(a, b, false)),
        Op::Sub => both_ranges(sum_bits(a, b.not(), true)),
        Op::Neg => both_ranges(sum_bits(
            a.not(),
            IntFacts::exactly(Value::zero(result)),
            true,
        )),
        Op::Mul => both_ranges(product_bits(a, b)),
        Op::Not => return a.not(),
        Op::And | Op::LogicAnd => and(a, b),
        Op::Or | Op::LogicOr => and(a.not(), b.not()).settled().not(),
        Op::Xor => unknown.known(
            a.zeros & b.zeros | a.ones & b.ones,
            a.zeros & b.ones | a.ones & b.zeros,
        ),
        Op::Shl | Op::Shr | Op::Rotl | Op::Rotr => return shift(op, signed, a, b),
        Op::Min | Op::Max => ranged(a.join(b), op, signed),
        Op::Div | Op::FloorDiv | Op::Sign => ranged(unknown, op, signed),
        Op::Abs => ranged(unknown.known(low_bits(a.trailing_zeros()), 0), op, signed),
        Op::Rem | Op::Mod => {
            // Taking away multiples of the divisor leaves the bits below its lowest one.
            let kept = low_bits(b.trailing_zeros());
            ranged(
                unknown.known(a.zeros & kept, if b.allows(0) { 0 } else { a.ones & kept }),
                op,
                signed,
            )
        }
        Op::AddSat | Op::SubSat => {
            let plain = if op == Op::AddSat { Op::Add } else { Op::Sub };
            let clamp = |value: i128| value.clamp(result.least(), result.greatest());
            exact_range(plain, a.range(signed), b.range(signed)).map_or(unknown, |(low, high)| {
                unknown.narrowed((clamp(low), clamp(high)))
            })
        }
        Op::MulHi => exact_range(Op::Mul, a.range(signed), b.range(signed))
            .map_or(unknown, |(low, high)| {
                unknown.narrowed((low >> width, high >> width))
            }),
        Op::Popcount => {
            let least = a.ones.count_ones().max(u32::from(!a.allows(0)));
            unknown.narrowed((least.into(), (width - a.zeros.count_ones()).into()))
        }
        Op::Clz => unknown.narrowed(hull(
            [a.unsigned.0, a.unsigned.1].map(|end| (end.leading_zeros() - (64 - width)).into()),
        )),
        Op::Ctz => unknown.narrowed((
            a.trailing_zeros().into(),
            a.ones
                .trailing_zeros()
                .min(width - u32::from(!a.allows(0)))
                .into(),
        )),
        Op::BitReverse => unknown.known(
            a.zeros.reverse_bits() >> (64 - width),
            a.ones.reverse_bits() >> (64 - width),
        ),
        Op::Cast | Op::Bitcast => {
            let extend = |bits: u64| {
                if signed {
                    a.extend_sign(bits) as u64
                } else {
                    bits
                }
            };
            let facts = unknown
                .known(
                    extend(a.zeros) | if signed { 0 } else { !a.mask() },
                    extend(a.ones),
                )
                .narrowed(a.range(signed));
            if width <= a.width() {
                facts.narrowed(a.range(!signed))
            } else {
                facts
            }
        }
        _ => return unknown,
    };
    facts.settled()
}

/// Whether `op` holds between all values of `a` and `b`, or between none.
pub fn compare(op: Op, signed: bool, a: IntFacts, b: IntFacts) -> Option<bool> {
    match op {
        Op::Eq | Op::Ne if a.meet(b).is_none() => Some(op == Op::Ne),
        _ => compare_ranges(op, a.range(signed), b.range(signed)),
    }
}

pub fn compare_ranges(op: Op, (a0, a1): Range, (b0, b1): Range) -> Option<bool> {
    let (always, never) = match op {
        Op::Lt => (a1 < b0, a0 >= b1),
        Op::Le => (a1 <= b0, a0 > b1),
        Op::Gt => (a0 > b1, a1 <= b0),
        Op::Ge => (a0 >= b1, a1 < b0),
        Op::Eq => (a0 == b1 && a1 == b0, a1 < b0 || a0 > b1),
        _ => return compare_ranges(Op::Eq, (a0, a1), (b0, b1)).map(|equal| !equal),
    };
    (always || never).then_some(always)
}

/// A bit of a sum is known where both operands' bits are, and the least and the greatest sum carry alike into it.
fn sum_bits(a: IntFacts, b: IntFacts, carry: bool) -> IntFacts {
    let add = |a: u64, b: u64| a.wrapping_add(b).wrapping_add(carry.into());
    let (least, greatest) = (add(a.ones, b.ones), add(!a.zeros, !b.zeros));
    let known = (a.zeros | a.ones) & (b.zeros | b.ones) & !(least ^ greatest);
    IntFacts::unknown(a.width()).known(!least & known, least & known)
}

fn product_bits(a: IntFacts, b: IntFacts) -> IntFacts {
    let known_low = |facts: IntFacts| (facts.zeros | facts.ones).trailing_ones();
    let known =
        low_bits((known_low(a) + b.trailing_zeros()).min(known_low(b) + a.trailing_zeros()));
    let product = a.ones.wrapping_mul(b.ones);
    IntFacts::unknown(a.width()).known(!product & known, product & known)
}

fn and(a: IntFacts, b: IntFacts) -> IntFacts {
    IntFacts::unknown(a.width())
        .known(a.zeros | b.zeros, a.ones & b.ones)
        .narrowed((0, a.unsigned.1.min(b.unsigned.1).into()))
}

fn shift(op: Op, signed: bool, a: IntFacts, count: IntFacts) -> IntFacts {
    let (width, unknown) = (a.width(), IntFacts::unknown(a.width()));
    let moved = |count: u32| {
        let rotated = |bits: u64, left: u32| bits << left | bits >> ((width - left) % width);
        match op {
            Op::Shl => (a.zeros << count | low_bits(count), a.ones << count),
            Op::Shr if signed => (
                (a.extend_sign(a.zeros) >> count) as u64,
                (a.extend_sign(a.ones) >> count) as u64,
            ),
            Op::Shr => (a.zeros >> count | !(a.mask() >> count), a.ones >> count),
            _ => {
                let left = if op == Op::Rotl {
                    count
                } else {
                    (width - count) % width
                };
                (rotated(a.zeros, left), rotated(a.ones, left))
            }
        }
    };
    let low = u64::from(width - 1);
    let is_possible = |&own: &u64| {
        if count.unsigned.1 <= low {
            count.allows(own)
        } else {
            own & count.zeros == 0 && count.ones & low & !own == 0
        }
    };
    let candidates = count
        .constant()
        .map_or(0..=low, |count| count & low..=count & low);
    let (mut zeros, mut ones, mut counts) = (!0, !0, None);
    for count in candidates.filter(is_possible) {
        let (own_zeros, own_ones) = moved(count as u32);
        (zeros, ones) = (zeros & own_zeros, ones & own_ones);
        counts = Some((
            counts.map_or(count.into(), |(least, _)| least),
            count.into(),
        ));
    }
    let Some(counts) = counts else { return unknown };
    let ranged = |facts: IntFacts, signed: bool| {
        exact_range(op, a.range(signed), counts).map_or(facts, |range| facts.narrowed(range))
    };
    let facts = ranged(unknown.known(zeros, ones), signed);
    if op == Op::Shl {
        ranged(facts, !signed)
    } else {
        facts
    }
    .settled()
}
