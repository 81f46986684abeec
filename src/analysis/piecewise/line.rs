//! Lines with a rounded division, and the arithmetic on them that is the same for every value of `x`.

/// These limits keep all arithmetic on lines within 128 bits. The first holds for divisors too.
pub const LARGEST_SLOPE: i128 = 1 << 30;
const LARGEST_OFFSET: i128 = 1 << 96;

/// The function `⌊(slope · x + offset) / divisor⌋` on the whole numbers. The divisor is positive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line {
    pub slope: i128,
    pub offset: i128,
    pub divisor: i128,
}

/// Why an operation has no one line on a span.
pub enum Obstacle {
    /// It behaves in one way up to just before this value of `x`, and in another from there on.
    BreaksAt(i128),
    /// Splitting the span would not help.
    NoLine,
}

impl Line {
    /// `x` itself.
    pub const IDENTITY: Line = Line {
        slope: 1,
        offset: 0,
        divisor: 1,
    };

    pub fn constant(value: i128) -> Line {
        Line {
            slope: 0,
            offset: value,
            divisor: 1,
        }
    }

    pub fn is_constant(self) -> bool {
        self.slope == 0
    }

    #[inline]
    pub fn at(self, x: i128) -> i128 {
        let numerator = self.slope * x + self.offset;
        if self.divisor == 1 {
            numerator
        } else {
            floored_quotient(numerator, self.divisor as i64)
        }
    }

    /// `-⌊n / d⌋` is `⌊(d - 1 - n) / d⌋`.
    pub(super) fn negated(self) -> Line {
        Line {
            slope: -self.slope,
            offset: self.divisor - 1 - self.offset,
            divisor: self.divisor,
        }
    }

    /// `⌊n / d⌋ + m` is `⌊(n + m · d) / d⌋`. A sum of two rounded lines is no line.
    #[inline]
    pub(super) fn plus(self, other: Line) -> Result<Line, Obstacle> {
        if other.divisor != 1 {
            if self.divisor != 1 {
                return Err(Obstacle::NoLine);
            }
            return other.plus_unrounded(self);
        }
        self.plus_unrounded(other)
    }

    #[inline]
    fn plus_unrounded(mut self, mut other: Line) -> Result<Line, Obstacle> {
        if self.divisor != 1 {
            other.slope *= self.divisor;
            other.offset *= self.divisor;
        }
        self.slope += other.slope;
        self.offset += other.offset;
        self.within_limits()
    }

    pub(super) fn minus(self, other: Line) -> Result<Line, Obstacle> {
        self.plus(other.negated())
    }

    /// `other - self` before either is rounded, times both divisors.
    pub(super) fn unrounded_gap_to(self, other: Line) -> Result<Line, Obstacle> {
        let numerator = |line: Line| Line { divisor: 1, ..line };
        let subtracted = numerator(self).times(other.divisor)?;
        numerator(other).times(self.divisor)?.minus(subtracted)
    }

    pub(super) fn plus_constant(self, constant: i128) -> Result<Line, Obstacle> {
        self.plus_unrounded(Line::constant(constant))
    }

    /// A multiple of a rounded line is no line.
    pub(super) fn times(self, factor: i128) -> Result<Line, Obstacle> {
        if self.divisor != 1 || factor.abs() > LARGEST_SLOPE {
            return Err(Obstacle::NoLine);
        }
        let product = Line {
            slope: self.slope * factor,
            offset: self.offset * factor,
            divisor: 1,
        };
        product.within_limits()
    }

    #[inline]
    pub(super) fn within_limits(self) -> Result<Line, Obstacle> {
        let is_small = (-LARGEST_SLOPE..=LARGEST_SLOPE).contains(&self.slope)
            && (-LARGEST_OFFSET..=LARGEST_OFFSET).contains(&self.offset)
            && self.divisor <= LARGEST_SLOPE;
        if is_small {
            Ok(self)
        } else {
            Err(Obstacle::NoLine)
        }
    }
}

fn floored_quotient(numerator: i128, divisor: i64) -> i128 {
    // Dividing 128 bits is several times slower.
    match i64::try_from(numerator) {
        Ok(small) => small.div_euclid(divisor).into(),
        Err(_) => numerator.div_euclid(divisor.into()),
    }
}
