//! Interval arithmetic: what an operation can give when each operand lies between two bounds.
//!
//! If `a` is in `0..=9` and `b` in `2..=3`, then `a - b` is in `-3..=7`. An operation that only rises or only
//! falls with each operand has its extremes where the operands have theirs, so four corners are enough.
//!
//! The arithmetic here is that of the whole numbers. Nothing wraps: the caller fits the result into a type.

use crate::eval;
use crate::ir::{Op, Scalar};

/// The numbers from `low` to `high`, both included. It is empty if `low > high`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval<T = i128> {
    pub low: T,
    pub high: T,
}

impl<T: Copy + Ord> Interval<T> {
    pub fn new(low: T, high: T) -> Self {
        Interval { low, high }
    }

    pub fn point(value: T) -> Self {
        Interval::new(value, value)
    }

    /// The interval between two ends that may come in either order.
    pub fn spanning(a: T, b: T) -> Self {
        Interval::new(a.min(b), a.max(b))
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn contains(self, value: T) -> bool {
        self.low <= value && value <= self.high
    }

    /// Whether all of `self` lies in `other`.
    pub fn is_within(self, other: Self) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    /// The intersection.
    pub fn meet(self, other: Self) -> Self {
        Interval::new(self.low.max(other.low), self.high.min(other.high))
    }

    /// The smallest interval that holds both.
    pub fn join(self, other: Self) -> Self {
        Interval::new(self.low.min(other.low), self.high.max(other.high))
    }
}

impl Interval {
    /// All values of an integer type.
    pub fn of_type(scalar: Scalar) -> Interval {
        Interval::new(scalar.least(), scalar.greatest())
    }
}

/// The results of `op` among the whole numbers, if they can be bounded. An operation with one operand ignores `b`.
pub fn apply(op: Op, a: Interval, b: Interval) -> Option<Interval> {
    match op {
        Op::Add => Some(Interval::new(a.low + b.low, a.high + b.high)),
        Op::Sub => Some(Interval::new(a.low - b.high, a.high - b.low)),
        Op::Neg => Some(Interval::new(-a.high, -a.low)),
        Op::Abs => {
            let nearest_to_zero = a.low.max(-a.high).max(0);
            Some(Interval::new(nearest_to_zero, a.high.max(-a.low)))
        }
        Op::Min => Some(Interval::new(a.low.min(b.low), a.high.min(b.high))),
        Op::Max => Some(Interval::new(a.low.max(b.low), a.high.max(b.high))),
        Op::Mul | Op::Sign | Op::Shl | Op::Shr => at_corners(op, a, b),
        Op::Div | Op::FloorDiv => quotients(op, a, b),
        Op::Rem => {
            // A remainder is smaller than the divisor, and lies between the dividend and 0.
            let largest_divisor = b.low.abs().max(b.high.abs());
            let largest = (largest_divisor - 1).max(0);
            let toward_zero = a.join(Interval::point(0));
            Some(toward_zero.meet(Interval::new(-largest, largest)))
        }
        Op::Mod => Some(Interval::new((b.low + 1).min(0), (b.high - 1).max(0))),
        _ => None,
    }
}

/// The results of an operation that is monotonic in each operand.
fn at_corners(op: Op, a: Interval, b: Interval) -> Option<Interval> {
    let along_a = |b: i128| {
        let at_low = eval::exact(op, a.low, b)?;
        let at_high = eval::exact(op, a.high, b)?;
        Some(Interval::spanning(at_low, at_high))
    };

    let at_low = along_a(b.low)?;
    if b.low == b.high {
        return Some(at_low);
    }
    Some(at_low.join(along_a(b.high)?))
}

/// Division is monotonic only while the divisor keeps its sign, so each sign is taken apart.
fn quotients(op: Op, dividends: Interval, divisors: Interval) -> Option<Interval> {
    let negative = Interval::new(i128::MIN, -1);
    let positive = Interval::new(1, i128::MAX);

    let mut all: Option<Interval> = None;
    for sign in [negative, Interval::point(0), positive] {
        let piece = divisors.meet(sign);
        if !piece.is_empty() {
            let own = at_corners(op, dividends, piece)?;
            all = Some(all.map_or(own, |all| all.join(own)));
        }
    }
    all
}

/// The result of the comparison `op`, if it is the same for all values of `a` and `b`.
pub fn compare(op: Op, a: Interval, b: Interval) -> Option<bool> {
    match op {
        Op::Lt => verdict(a.high < b.low, a.low >= b.high),
        Op::Le => verdict(a.high <= b.low, a.low > b.high),
        Op::Gt => compare(Op::Lt, b, a),
        Op::Ge => compare(Op::Le, b, a),
        Op::Eq => {
            let are_one_number = a.low == b.high && a.high == b.low;
            let are_apart = a.high < b.low || a.low > b.high;
            verdict(are_one_number, are_apart)
        }
        Op::Ne => compare(Op::Eq, a, b).map(|is_equal| !is_equal),
        _ => None,
    }
}

/// The truth of a condition that always holds or never does; `None` for any other.
pub fn verdict(always_holds: bool, never_holds: bool) -> Option<bool> {
    if always_holds {
        Some(true)
    } else if never_holds {
        Some(false)
    } else {
        None
    }
}
