//! The operations that terms are made of.

use crate::ir::{Op, Scalar};
use crate::prove::bit_functions::BitFunction;

/// How an operation reads the top bit of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    Unsigned,
    Signed,
}

impl Sign {
    pub fn of(scalar: Scalar) -> Sign {
        if scalar.is_signed() {
            Sign::Signed
        } else {
            Sign::Unsigned
        }
    }
}

/// One of the two floats that make a complex number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Real,
    Imaginary,
}

/// A way to round to a whole number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    Floor,
    Ceil,
    Trunc,
    /// To the nearest, ties to even.
    Round,
}

impl Rounding {
    pub fn op(self) -> Op {
        match self {
            Rounding::Floor => Op::Floor,
            Rounding::Ceil => Op::Ceil,
            Rounding::Trunc => Op::Trunc,
            Rounding::Round => Op::Round,
        }
    }
}

/// Each operation means what the evaluator's does: division by zero is 0, and float arithmetic
/// gives the canonical NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Const(u64),
    /// An unknown, by its number in a [`Model`](super::Model).
    Input(usize),

    Not,
    And,
    Or,
    Xor,
    Add,
    Sub,
    Mul,
    /// The upper half of the product at twice the width.
    MulHigh(Sign),
    /// Whether the signed product does not overflow.
    ProductFits,
    Div(Sign),
    Rem(Sign),
    /// A count has the width of what it shifts, and is taken modulo that width.
    Shl,
    Shr(Sign),
    Eq,
    Less(Sign),
    Select,
    Extend(Sign),
    Truncate,
    OfBits(BitFunction),
    /// The binomial coefficient C(n, k), where n is the 64-bit operand and k is this number.
    Binomial(usize),

    FNeg,
    FAbs,
    FAdd,
    FMul,
    FDiv,
    FRem,
    Fma,
    FSqrt,
    /// Rounds to a whole number, which is still a float.
    FWhole(Rounding),
    FLess,
    /// IEEE equality: -0.0 equals 0.0, and a NaN equals nothing.
    FEq,
    /// Equal bits, or two NaNs.
    FSame,
    IsNan,
    IsInf,
    /// From one float type to another, or to the same.
    FConvert,
    FromInt(Sign),
    ToInt(Sign),
    /// A function of the math library, such as `exp`.
    Library(Op),
    /// One part of such a function of complex operands, which are given as their parts.
    ComplexLibrary(Op, Part),
    /// The real number that a finite float stands for.
    ToReal,
}

use Kind::*;

impl Kind {
    /// Whether the first two operands may be swapped.
    pub fn is_commutative(self) -> bool {
        let on_integers = matches!(
            self,
            And | Or | Xor | Add | Mul | MulHigh(_) | ProductFits | Eq
        );
        let on_floats = matches!(self, FAdd | FMul | Fma | FEq | FSame);
        on_integers || on_floats
    }

    /// Whether no circuit computes it. A solver knows of an uninterpreted function only that
    /// equal operands give equal results.
    pub fn is_uninterpreted(self) -> bool {
        matches!(self, Library(_) | ComplexLibrary(..) | Binomial(2..))
    }

    /// Whether its circuit is an integer multiplier or divider.
    pub fn multiplies_integers(self) -> bool {
        matches!(self, Mul | MulHigh(_) | ProductFits | Div(_) | Rem(_))
    }

    pub fn is_float_arithmetic(self) -> bool {
        matches!(self, FAdd | FMul | FDiv | FRem | Fma | FSqrt)
    }

    /// Whether a SAT solver has trouble with it: its circuit is large, or it has none.
    pub fn is_costly(self) -> bool {
        self.multiplies_integers() || self.is_float_arithmetic() || self.is_uninterpreted()
    }
}
