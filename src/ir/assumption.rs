//! What a user can promise, to unlock rewrites that are not right for every input.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::{BitOr, BitOrAssign};

/// One promise. [`Assumption::meaning`] says what each one promises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assumption {
    NoNan,
    NoInf,
    NoSignedZero,
    RealMath,
    NoOverflow,
    NoUndefined,
}

use Assumption::*;

impl Assumption {
    pub const ALL: [Assumption; 6] = [
        NoNan,
        NoInf,
        NoSignedZero,
        RealMath,
        NoOverflow,
        NoUndefined,
    ];

    pub fn name(self) -> &'static str {
        match self {
            NoNan => "no-nan",
            NoInf => "no-inf",
            NoSignedZero => "no-signed-zero",
            RealMath => "real-math",
            NoOverflow => "no-overflow",
            NoUndefined => "no-undefined",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            NoNan => "No input, and no value that the expression computes, is NaN.",
            NoInf => "No input, and no value that the expression computes, is infinite.",
            NoSignedZero => {
                "-0.0 and 0.0 count as equal: each zero of the expression may have either sign."
            }
            RealMath => {
                "Floats behave as real numbers, so rounding may change. Implies no-nan, no-inf and no-signed-zero."
            }
            NoOverflow => "No signed +, -, *, /, negation or abs of the expression overflows.",
            NoUndefined => {
                "The expression does not divide an integer by zero, shift by the width or more, or convert a float that is out of range."
            }
        }
    }

    /// Reads a name in any case, with `-` or `_`.
    pub fn from_name(name: &str) -> Option<Assumption> {
        let name = name.replace('_', "-");
        Assumption::ALL
            .into_iter()
            .find(|assumption| assumption.name().eq_ignore_ascii_case(&name))
    }
}

/// A set of assumptions, one bit each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Assumptions(u8);

impl Assumptions {
    pub const NONE: Assumptions = Assumptions(0);

    pub fn has(self, assumption: Assumption) -> bool {
        self.0 & Assumptions::from(assumption).0 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn without(self, other: impl Into<Assumptions>) -> Assumptions {
        Assumptions(self.0 & !other.into().0)
    }

    /// The set with all that its members imply.
    pub fn implied(self) -> Assumptions {
        if self.has(RealMath) {
            self | NoNan | NoInf | NoSignedZero
        } else {
            self
        }
    }

    pub fn iter(self) -> impl Iterator<Item = Assumption> {
        Assumption::ALL
            .into_iter()
            .filter(move |&assumption| self.has(assumption))
    }

    pub fn names(self) -> Vec<&'static str> {
        self.iter().map(Assumption::name).collect()
    }
}

impl From<Assumption> for Assumptions {
    fn from(assumption: Assumption) -> Assumptions {
        Assumptions(1 << assumption as u8)
    }
}

impl<T: Into<Assumptions>> BitOr<T> for Assumptions {
    type Output = Assumptions;

    fn bitor(self, other: T) -> Assumptions {
        Assumptions(self.0 | other.into().0)
    }
}

impl<T: Into<Assumptions>> BitOrAssign<T> for Assumptions {
    fn bitor_assign(&mut self, other: T) {
        *self = *self | other;
    }
}

impl fmt::Display for Assumptions {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.names().join(", "))
    }
}
