//! The abstract domain of floats: an interval, and float classes for what an interval cannot say.
//!
//! NaN lies in no interval, so it has a flag. So has each of the two zeros, since `x != 0.0` takes them out of the
//! middle of an interval, and since many identities fail only at -0.0. A last flag says that there is no fraction.
//! For example, `abs(floor(y))` is in `0.0..=inf`, is whole, is not -0.0, and may be NaN.
//!
//! Invariant: no possible value is ruled out. The bounds are in the total order, in which -0.0 is below 0.0.
//! The top of the lattice is [`FloatFacts::UNKNOWN`]. Its bottom, which no value fits, is `None`.

pub mod transfer;

/// What holds of a float of any width.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FloatFacts {
    /// With `high`, the bounds of every value but NaN.
    pub low: f64,
    pub high: f64,
    pub may_be_nan: bool,
    pub may_be_negative_zero: bool,
    pub may_be_positive_zero: bool,
    /// Whether every finite value is a whole number.
    pub is_whole: bool,
}

/// The minimum in the total order.
fn lesser(a: f64, b: f64) -> f64 {
    std::cmp::min_by(a, b, f64::total_cmp)
}

/// The maximum in the total order.
fn greater(a: f64, b: f64) -> f64 {
    std::cmp::max_by(a, b, f64::total_cmp)
}

impl FloatFacts {
    /// Any float but NaN.
    pub const NUMBER: FloatFacts = FloatFacts {
        low: f64::NEG_INFINITY,
        high: f64::INFINITY,
        may_be_nan: false,
        may_be_negative_zero: true,
        may_be_positive_zero: true,
        is_whole: false,
    };

    pub const UNKNOWN: FloatFacts = FloatFacts {
        may_be_nan: true,
        ..FloatFacts::NUMBER
    };

    /// The numbers from `low` to `high`.
    pub fn between(low: f64, high: f64) -> FloatFacts {
        let holds = |zero: f64| low.total_cmp(&zero).is_le() && zero.total_cmp(&high).is_le();
        FloatFacts {
            low,
            high,
            may_be_nan: false,
            may_be_negative_zero: holds(-0.0),
            may_be_positive_zero: holds(0.0),
            is_whole: low == high && low.trunc() == low,
        }
    }

    /// The facts of a constant. The domain cannot say "NaN and nothing else", so of NaN nothing is known.
    pub fn exactly(value: f64) -> FloatFacts {
        if value.is_nan() {
            FloatFacts::UNKNOWN
        } else {
            FloatFacts::between(value, value)
        }
    }

    /// Allows NaN too, if `may_be_nan`.
    pub fn or_nan(mut self, may_be_nan: bool) -> FloatFacts {
        self.may_be_nan |= may_be_nan;
        self
    }

    /// Rules out fractions, if `is_whole`.
    pub fn whole_if(mut self, is_whole: bool) -> FloatFacts {
        self.is_whole |= is_whole;
        self
    }

    /// Rules out both zeros.
    pub fn nonzero(mut self) -> FloatFacts {
        self.may_be_negative_zero = false;
        self.may_be_positive_zero = false;
        self
    }

    /// The one value that the facts leave.
    pub fn constant(&self) -> Option<f64> {
        let is_constant = !self.may_be_nan && self.low.to_bits() == self.high.to_bits();
        is_constant.then_some(self.low)
    }

    pub fn may_be_infinite(&self) -> bool {
        self.low == f64::NEG_INFINITY || self.high == f64::INFINITY
    }

    pub fn may_be_zero(&self) -> bool {
        self.may_be_negative_zero || self.may_be_positive_zero
    }

    /// Whether the bounds leave no number but the zeros.
    pub fn is_bounded_to_zero(&self) -> bool {
        self.low == 0.0 && self.high == 0.0
    }

    fn is_finite(&self) -> bool {
        !self.may_be_nan && !self.may_be_infinite()
    }

    /// Whether `value` is possible.
    pub fn allows(&self, value: f64) -> bool {
        if value.is_nan() {
            self.may_be_nan
        } else if value == 0.0 && value.is_sign_negative() {
            self.may_be_negative_zero
        } else if value == 0.0 {
            self.may_be_positive_zero
        } else {
            let is_in_bounds = self.low <= value && value <= self.high;
            is_in_bounds && (!self.is_whole || value.trunc() == value)
        }
    }

    /// What holds when both hold; `None` if no value fits.
    pub fn meet(self, other: FloatFacts) -> Option<FloatFacts> {
        let may_be_nan = self.may_be_nan && other.may_be_nan;
        let may_be_negative_zero = self.may_be_negative_zero && other.may_be_negative_zero;
        let may_be_positive_zero = self.may_be_positive_zero && other.may_be_positive_zero;

        // A bound at a zero that is ruled out moves on to the other zero.
        let mut low = greater(self.low, other.low);
        if low == 0.0 && !may_be_negative_zero {
            low = 0.0;
        }
        let mut high = lesser(self.high, other.high);
        if high == 0.0 && !may_be_positive_zero {
            high = -0.0;
        }

        let mut met = FloatFacts::between(low, high)
            .or_nan(may_be_nan)
            .whole_if(self.is_whole || other.is_whole);
        met.may_be_negative_zero &= may_be_negative_zero;
        met.may_be_positive_zero &= may_be_positive_zero;

        let is_empty = low.total_cmp(&high).is_gt();
        let has_only_excluded_zeros = met.is_bounded_to_zero() && !met.may_be_zero();
        if !is_empty && !has_only_excluded_zeros {
            Some(met)
        } else if may_be_nan {
            // Only NaN is left, which the domain cannot say. Either side is a sound stand-in.
            Some(self)
        } else {
            None
        }
    }

    /// What holds when either holds.
    pub fn join(self, other: FloatFacts) -> FloatFacts {
        FloatFacts {
            low: lesser(self.low, other.low),
            high: greater(self.high, other.high),
            may_be_nan: self.may_be_nan || other.may_be_nan,
            may_be_negative_zero: self.may_be_negative_zero || other.may_be_negative_zero,
            may_be_positive_zero: self.may_be_positive_zero || other.may_be_positive_zero,
            is_whole: self.is_whole && other.is_whole,
        }
    }

    /// The facts of `-x`, where these are the facts of `x`.
    fn negated(self) -> FloatFacts {
        FloatFacts {
            low: -self.high,
            high: -self.low,
            may_be_negative_zero: self.may_be_positive_zero,
            may_be_positive_zero: self.may_be_negative_zero,
            ..self
        }
    }

    /// The facts of `abs(x)`, where these are the facts of `x`.
    fn absolute(self) -> FloatFacts {
        let nearest_to_zero = if self.low > 0.0 {
            self.low
        } else if self.high < 0.0 {
            -self.high
        } else {
            0.0
        };
        FloatFacts {
            low: nearest_to_zero,
            high: self.low.abs().max(self.high.abs()),
            may_be_negative_zero: false,
            may_be_positive_zero: self.may_be_zero(),
            ..self
        }
    }
}
