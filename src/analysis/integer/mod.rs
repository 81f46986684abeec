//! The abstract domain of integers: the reduced product of known bits and two intervals.
//!
//! Known bits say of each bit that it is 0, is 1, or may be either. One interval bounds the value read as unsigned,
//! and one bounds it read as signed. Each view sees what the others miss: bits know that `x << 2` is a multiple of
//! 4, and intervals know that `x % 10` is below 10. A product keeps all three. It is *reduced* when each has been
//! sharpened by the others: a `u8` in `8..=11` has the bits `000010??`, and one with the bits `0000???1` is in
//! `1..=15`.
//!
//! Invariant: a value is possible only if all three views allow it, and no possible value is ever ruled out.
//! The top of the lattice is [`IntFacts::unknown`]. Its bottom, which no value fits, is `None`.

pub mod transfer;

use super::interval::Interval;
use crate::ir::Value;

/// Reduction stops at a fixed point, or after this many rounds. Stopping early only loses precision.
const REDUCTION_ROUNDS: usize = 2;

/// What holds of an integer's bits, whichever sign its type has. A `bool` is one unsigned bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntFacts {
    /// The bits that are known to be 0.
    pub zeros: u64,
    /// The bits that are known to be 1.
    pub ones: u64,
    unsigned: Interval<u64>,
    signed: Interval<i64>,
    width: u8,
}

/// A mask of the lowest `count` bits.
pub fn low_bits(count: u32) -> u64 {
    if count >= 64 {
        u64::MAX
    } else {
        (1 << count) - 1
    }
}

impl IntFacts {
    /// Any value of this width.
    pub fn unknown(width: u32) -> IntFacts {
        let greatest_signed = (low_bits(width) >> 1) as i64;
        IntFacts {
            zeros: 0,
            ones: 0,
            unsigned: Interval::new(0, low_bits(width)),
            signed: Interval::new(!greatest_signed, greatest_signed),
            width: width as u8,
        }
    }

    pub fn exactly(value: Value) -> IntFacts {
        let bits = value.bits as u64;
        let unknown = IntFacts::unknown(value.scalar.bits());
        IntFacts {
            zeros: !bits & unknown.mask(),
            ones: bits,
            unsigned: Interval::point(bits),
            signed: Interval::point(unknown.extend_sign(bits)),
            width: unknown.width,
        }
    }

    /// The whole numbers in `interval`, wrapped into `width` bits.
    pub fn within(width: u32, interval: Interval) -> IntFacts {
        IntFacts::unknown(width)
            .and_within(interval)
            .reduced_or_unknown()
    }

    /// The values that have these bits; `None` if a bit is to be both 0 and 1.
    pub fn with_bits(width: u32, zeros: u64, ones: u64) -> Option<IntFacts> {
        IntFacts::unknown(width).and_bits(zeros, ones).reduced()
    }

    pub fn width(&self) -> u32 {
        self.width.into()
    }

    /// All bits of the width, set.
    pub fn mask(&self) -> u64 {
        u64::MAX >> (64 - self.width)
    }

    /// The bounds of the value, read as signed or as unsigned.
    pub fn interval(&self, is_signed: bool) -> Interval {
        if is_signed {
            self.signed_interval()
        } else {
            self.unsigned_interval()
        }
    }

    pub fn signed_interval(&self) -> Interval {
        Interval::new(self.signed.low.into(), self.signed.high.into())
    }

    pub fn unsigned_interval(&self) -> Interval {
        Interval::new(self.unsigned.low.into(), self.unsigned.high.into())
    }

    /// The two ends of [`IntFacts::interval`].
    pub fn range(&self, is_signed: bool) -> (i128, i128) {
        let Interval { low, high } = self.interval(is_signed);
        (low, high)
    }

    /// The bits, if they are all known.
    pub fn constant(&self) -> Option<u64> {
        let Interval { low, high } = self.unsigned;
        (low == high).then_some(low)
    }

    /// Whether the value with these bits is possible.
    pub fn allows(&self, bits: u64) -> bool {
        bits & self.zeros == 0
            && bits & self.ones == self.ones
            && self.unsigned.contains(bits)
            && self.signed.contains(self.extend_sign(bits))
    }

    /// The bits that are known, to be 0 or to be 1.
    pub fn known_bits(&self) -> u64 {
        self.zeros | self.ones
    }

    /// How many of the lowest bits are known to be 0.
    pub fn trailing_zeros(&self) -> u32 {
        self.zeros.trailing_ones()
    }

    /// What holds when both hold; `None` if no value fits.
    pub fn meet(self, other: IntFacts) -> Option<IntFacts> {
        let both = IntFacts {
            zeros: self.zeros | other.zeros,
            ones: self.ones | other.ones,
            unsigned: self.unsigned.meet(other.unsigned),
            signed: self.signed.meet(other.signed),
            width: self.width,
        };
        both.reduced()
    }

    /// What holds when either holds.
    pub fn join(self, other: IntFacts) -> IntFacts {
        IntFacts {
            zeros: self.zeros & other.zeros,
            ones: self.ones & other.ones,
            unsigned: self.unsigned.join(other.unsigned),
            signed: self.signed.join(other.signed),
            width: self.width,
        }
    }

    /// The facts without the value `bits`; `None` if that was the only one. An interval cannot have a hole, so this
    /// helps only where the value is at one of its ends.
    pub fn without(mut self, bits: u64) -> Option<IntFacts> {
        if self.constant() == Some(bits) {
            return None;
        }

        if self.unsigned.low == bits {
            self.unsigned.low += 1;
        }
        if self.unsigned.high == bits {
            self.unsigned.high -= 1;
        }

        let signed = self.extend_sign(bits);
        if self.signed.low == signed {
            self.signed.low += 1;
        }
        if self.signed.high == signed {
            self.signed.high -= 1;
        }
        self.reduced()
    }

    /// The facts of `~x`, where these are the facts of `x`.
    fn not(self) -> IntFacts {
        let mask = self.mask();
        IntFacts {
            zeros: self.ones,
            ones: self.zeros,
            unsigned: Interval::new(mask - self.unsigned.high, mask - self.unsigned.low),
            signed: Interval::new(!self.signed.high, !self.signed.low),
            width: self.width,
        }
    }

    /// The number that `bits` stand for, read as signed.
    fn extend_sign(&self, bits: u64) -> i64 {
        let spare = 64 - self.width;
        (bits << spare) as i64 >> spare
    }

    /// Adds that the value is one of the whole numbers in `interval`, wrapped. The result is not reduced.
    fn and_within(mut self, interval: Interval) -> IntFacts {
        let Some(length) = interval.high.checked_sub(interval.low) else {
            return self;
        };
        // A longer interval wraps onto every value.
        if length < 0 || length > self.mask().into() {
            return self;
        }

        let first = interval.low as u64 & self.mask();
        let last = interval.high as u64 & self.mask();
        self.bound_unsigned(first, last);
        self.bound_signed(first, last);
        self
    }

    /// Adds that the value is met in counting up from the bits `first` to the bits `last`. If the count wraps on
    /// the way, as 250 to 3 does in 8 bits, then no interval of this view can say so.
    fn bound_unsigned(&mut self, first: u64, last: u64) {
        if first <= last {
            self.unsigned = self.unsigned.meet(Interval::new(first, last));
        }
    }

    /// The same for the signed view, in which 250 to 3 is `-6..=3`.
    fn bound_signed(&mut self, first: u64, last: u64) {
        let interval = Interval::new(self.extend_sign(first), self.extend_sign(last));
        if !interval.is_empty() {
            self.signed = self.signed.meet(interval);
        }
    }

    /// Adds known bits. The result is not reduced.
    fn and_bits(mut self, zeros: u64, ones: u64) -> IntFacts {
        self.zeros |= zeros & self.mask();
        self.ones |= ones & self.mask();
        self
    }

    /// Adds that the bits under `mask` are those of `value`. The result is not reduced.
    fn and_bits_of(self, value: u64, mask: u64) -> IntFacts {
        self.and_bits(!value & mask, value & mask)
    }

    fn is_contradictory(&self) -> bool {
        self.zeros & self.ones != 0 || self.unsigned.is_empty() || self.signed.is_empty()
    }

    /// Reduces facts that were derived from true ones. They can contradict each other only in a part that no input
    /// reaches, and there any facts are right.
    fn reduced_or_unknown(self) -> IntFacts {
        self.reduced().unwrap_or(IntFacts::unknown(self.width()))
    }

    /// Lets the three views sharpen each other; `None` if they leave no value.
    fn reduced(mut self) -> Option<IntFacts> {
        for _ in 0..REDUCTION_ROUNDS {
            let before = self;
            self.bound_by_bits();
            self.rule_out_a_sign();
            if self.is_contradictory() {
                return None;
            }

            self.exchange_intervals();
            self = self.and_leading_bits();
            if self == before {
                return Some(self);
            }
        }

        if self.is_contradictory() {
            return None;
        }
        Some(self)
    }

    /// The least value has every unknown bit clear, and the greatest has it set. The sign bit counts the other way.
    fn bound_by_bits(&mut self) {
        let may_be_one = !self.zeros & self.mask();
        self.unsigned = self.unsigned.meet(Interval::new(self.ones, may_be_one));

        let sign = 1 << (self.width - 1);
        let least = self.extend_sign(self.ones | (may_be_one & sign));
        let greatest = self.extend_sign((may_be_one & !sign) | (self.ones & sign));
        self.signed = self.signed.meet(Interval::new(least, greatest));
    }

    /// A signed interval around 0 is two pieces when read as unsigned: `-2..=5` in 8 bits is `254..=255` and
    /// `0..=5`. The unsigned interval may miss one of them.
    fn rule_out_a_sign(&mut self) {
        let first_negative = self.signed.low as u64 & self.mask();
        if self.signed.low < 0 && self.unsigned.high < first_negative {
            self.signed.low = 0;
        }
        if self.signed.high >= 0 && self.unsigned.low > self.signed.high as u64 {
            self.signed.high = -1;
        }
    }

    /// Bounds each interval by the other.
    fn exchange_intervals(&mut self) {
        let unsigned = self.unsigned;
        let first = self.signed.low as u64 & self.mask();
        let last = self.signed.high as u64 & self.mask();
        self.bound_unsigned(first, last);
        self.bound_signed(unsigned.low, unsigned.high);
    }

    /// Every value of an interval has the leading bits that its two ends share.
    fn and_leading_bits(self) -> IntFacts {
        let Interval { low, high } = self.unsigned;
        let varying = 64 - (low ^ high).leading_zeros();
        self.and_bits_of(low, !low_bits(varying))
    }
}
