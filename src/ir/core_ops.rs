//! The core operations: those that every interpreter of the IR gives a meaning of its own.
//!
//! The rest of the arithmetic is defined from them in [`super::derived`]. They are enums of their
//! own so that an interpreter can match on them with no `_` arm. Add an operation here, and the
//! compiler names each such match. Conversions and `?:` work on all types, and are in neither enum.

use super::Op;

/// Declares an enum of some of the variants of [`Op`], with the conversions each way.
/// After `where` come other operations that mean the same as one of the variants.
macro_rules! subset {
    (
        $(#[$doc:meta])*
        $name:ident { $($variant:ident),* $(,)? }
        $(where $($synonym:ident = $meaning:ident),*)?
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($variant),*
        }

        impl $name {
            /// The core operation that `op` is, if it is one.
            #[inline]
            pub fn of(op: Op) -> Option<$name> {
                match op {
                    $(Op::$variant => Some($name::$variant),)*
                    $($(Op::$synonym => Some($name::$meaning),)*)?
                    _ => None,
                }
            }
        }

        impl From<$name> for Op {
            #[inline]
            fn from(op: $name) -> Op {
                match op {
                    $($name::$variant => Op::$variant),*
                }
            }
        }
    };
}

subset! {
    /// A core operation on integers or `bool`s.
    IntOp {
        Add, Sub, Mul, Div, Rem, Pow, Neg, FloorDiv, Mod, MulHi, AddSat, SubSat,
        Not, And, Or, Xor, Shl, Shr, Rotl, Rotr, Popcount, Clz, Ctz, BitReverse,
        Eq, Ne, Lt, Le, Gt, Ge, Abs, Min, Max, Sign,
    }
    where LogicAnd = And, LogicOr = Or
}

subset! {
    /// A core operation on floats.
    FloatOp {
        Add, Sub, Mul, Div, Rem, Pow, Neg, Fma, Sqrt, Floor, Ceil, Trunc, Round, Copysign,
        Eq, Ne, Lt, Le, Gt, Ge, Abs, Min, Max, Sign, IsNan, IsInf,
        Exp, Exp2, Log, Log2, Sin, Cos, Tan, Atan, Asin, Acos, Atan2, Sinh, Cosh, Tanh,
        Asinh, Acosh, Atanh, Log10, Log1p, Expm1, Cbrt, Hypot, Erf,
    }
}
