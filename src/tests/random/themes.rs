//! What random expressions are made of.
//!
//! Operations drawn evenly would seldom form the shapes that rewrites look for. So each expression
//! follows a theme: a few types and operations that belong together. An entry that is listed twice
//! is drawn twice as often.

use crate::ir::Op::{self, *};
use crate::ir::Scalar::{self, *};

pub struct Theme {
    pub scalars: &'static [Scalar],
    /// Those that a type does not have are left out for it.
    pub operations: &'static [Op],
    /// How many variables there are of each type.
    pub variables: usize,
    /// How many of 10 second operands are constants.
    pub constants: u32,
    /// If there are any, they are the only constants, and the expression is plain arithmetic.
    pub decimals: &'static [f64],
}

const INTEGERS: &[Scalar] = &[I8, I8, U8, U8, I16, U16, I32, I32, U32, I64, U64];

pub const THEMES: &[Theme] = &[
    // Anything at all.
    Theme {
        scalars: &Scalar::ALL,
        operations: Op::ALL,
        variables: 2,
        constants: 3,
        decimals: &[],
    },
    // Any operation on integers.
    Theme {
        scalars: INTEGERS,
        operations: Op::ALL,
        variables: 2,
        constants: 4,
        decimals: &[],
    },
    // Bitwise logic on many variables.
    Theme {
        scalars: INTEGERS,
        operations: &[And, Or, Xor, Not, And, Or, Xor, Not, Add, Sub, Neg],
        variables: 4,
        constants: 1,
        decimals: &[],
    },
    // Masks and shifts of one variable.
    Theme {
        scalars: INTEGERS,
        operations: &[
            And, And, Or, Xor, Not, Shl, Shr, Shr, Cast, Cast, Rotl, Select, Neg, Add, Mul,
        ],
        variables: 1,
        constants: 7,
        decimals: &[],
    },
    // Shifts by the same few counts.
    Theme {
        scalars: INTEGERS,
        operations: &[Shl, Shl, Shr, Shr, And, Or, Xor, Add],
        variables: 3,
        constants: 5,
        decimals: &[2.0, 3.0],
    },
    // Functions of one integer, and so ranges.
    Theme {
        scalars: INTEGERS,
        operations: &[
            Add, Sub, Min, Max, Div, Mul, Neg, Abs, Select, Shr, And, Xor, Rem, Cast, AddSat,
        ],
        variables: 1,
        constants: 7,
        decimals: &[],
    },
    // Index arithmetic: sums, extremes and division.
    Theme {
        scalars: &[I8, I8, I16, I32, U8],
        operations: &[Add, Add, Add, Sub, Sub, Mul, Min, Max, Min, Max, Div, Shr],
        variables: 3,
        constants: 5,
        decimals: &[],
    },
    // Polynomials.
    Theme {
        scalars: INTEGERS,
        operations: &[Add, Sub, Mul, Mul, Neg, Shl, Not, Div, Rem],
        variables: 3,
        constants: 3,
        decimals: &[],
    },
    // Quotients and remainders of one number.
    Theme {
        scalars: INTEGERS,
        operations: &[Add, Sub, Mul, Div, Rem, FloorDiv, Mod, Shr, And],
        variables: 1,
        constants: 7,
        decimals: &[],
    },
    // Changes of width.
    Theme {
        scalars: INTEGERS,
        operations: &[
            Cast, Cast, Cast, Add, Mul, And, Or, Shr, Shl, Div, Rem, Min, Select,
        ],
        variables: 2,
        constants: 3,
        decimals: &[],
    },
    // Choices and shifts, as in tests of a sign.
    Theme {
        scalars: &[I8, U8, I8, U16],
        operations: &[Select, Select, Shr, Shr, Shl, Sub, And, Cast],
        variables: 2,
        constants: 5,
        decimals: &[],
    },
    // Any operation on floats.
    Theme {
        scalars: &[F16, F32, F64],
        operations: Op::ALL,
        variables: 2,
        constants: 4,
        decimals: &[],
    },
    // Conversions between floats and integers.
    Theme {
        scalars: &[F16, F32, F64, I8, U16, I32, Bool],
        operations: &[
            Cast, Cast, Add, Sub, Mul, Div, Neg, Abs, Min, Max, Floor, Select,
        ],
        variables: 2,
        constants: 3,
        decimals: &[],
    },
    // The signs of floats.
    Theme {
        scalars: &[F16, F32, F64],
        operations: &[
            Neg, Neg, Neg, Mul, Mul, Div, Add, Sub, Abs, Select, Copysign,
        ],
        variables: 3,
        constants: 3,
        decimals: &[],
    },
    // Recurrences.
    Theme {
        scalars: &[I8, U8, I32],
        operations: &[
            Recurrence, Recurrence, Add, Sub, Mul, Neg, Not, Shl, Cast, Min,
        ],
        variables: 2,
        constants: 5,
        decimals: &[],
    },
    // Vectors.
    Theme {
        scalars: &[I8, U16, F32],
        operations: &[
            Vec, Vec, Swizzle, Swizzle, Splat, Dot, Add, Mul, Select, And, Min,
        ],
        variables: 2,
        constants: 4,
        decimals: &[],
    },
];

/// Only `+`, `-`, `*` and `/` on floats, for which exact arithmetic tells what `real-math` allows.
pub const RATIONAL: Theme = Theme {
    scalars: &[F64],
    operations: &[Add, Add, Sub, Mul, Mul, Mul, Div, Neg],
    variables: 3,
    constants: 2,
    decimals: &[0.5, 1.0, 2.0, -1.0, 4.0, -2.0, 0.25],
};

/// Roots too, and constants that round.
pub const ALGEBRAIC: Theme = Theme {
    scalars: &[F32, F64, F64],
    operations: &[Add, Add, Sub, Sub, Mul, Mul, Mul, Mul, Div, Div, Neg, Sqrt],
    variables: 2,
    constants: 4,
    decimals: &[1.0, 1.0, -1.0, 2.0, 3.0, -6.0, 0.5, 0.1, -0.7, 1.11, 331.4],
};

pub const POLYNOMIAL: Theme = Theme {
    scalars: INTEGERS,
    operations: &[Add, Add, Sub, Sub, Mul, Mul, Mul, Neg],
    variables: 2,
    constants: 3,
    decimals: &[1.0, 1.0, 2.0, 3.0, 4.0, 6.0, 100.0],
};

pub const SMOOTH: Theme = Theme {
    scalars: &[F64],
    operations: &[
        Add, Sub, Mul, Mul, Div, Neg, Pow, Sqrt, Rsqrt, Rcp, Exp, Exp2, Log, Log2, Sin, Cos, Tan,
        Atan, Abs, Min, Max, Clamp, Sat, Fma, Fract, Asin, Acos, Atan2, Sinh, Cosh, Tanh, Asinh,
        Acosh, Atanh, Log10, Log1p, Expm1, Cbrt, Hypot, Erf,
    ],
    variables: 2,
    constants: 3,
    decimals: &[1.0, 2.0, 3.0, -1.0, 0.5],
};
