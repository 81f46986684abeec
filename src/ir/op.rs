//! The operator table: each operation is one row, and all that is known of it by name is there.
//!
//! ```text
//! Sub "-" Infix(P::Sum), Same NUMBER, Add / FloatAdd, [IgnoresSign, Overflows]
//!     "Subtracts. Integers wrap." "0u8 - 1";
//! ```
//!
//! A row gives the variant of [`Op`], its spelling and [`Notation`], its [`Signature`] and the
//! [`Kinds`] that it computes on, its [`CostClass`] (with a second one if floats differ), and its
//! [`Property`] list. An operation that users can look up also has a help text and an example.

mod columns;
mod queries;

pub use columns::{Notation, Precedence, Signature};

use super::{CostClass, Kinds};
use columns::{Property, Row};
use serde::{Deserialize, Serialize};

/// Declares [`Op`] and `TABLE` from the same rows, so that `TABLE[op as usize]` is the row of `op`.
macro_rules! operations {
    ($(
        $(#[$doc:meta])*
        $op:ident $spelling:literal $notation:expr, $signature:ident $domain:ident,
        $cost:ident $(/ $float_cost:ident)?, [$($property:ident),*]
        $($help:literal $example:literal)?;
    )*) => {
        /// What a node does.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum Op {
            $($(#[$doc])* $op),*
        }

        impl Op {
            pub const ALL: &[Op] = &[$(Op::$op),*];
        }

        const TABLE: &[Row] = {
            use Notation::*;
            use Precedence as P;
            &[$(Row {
                spelling: $spelling,
                notation: $notation,
                signature: Signature::$signature,
                domain: Kinds::$domain,
                cost: CostClass::$cost,
                float_cost: first!($(CostClass::$float_cost,)? CostClass::$cost),
                properties: 0 $(| Property::$property.bit())*,
                help: first!($($help,)? ""),
                example: first!($($example,)? ""),
            }),*]
        };
    };
}

/// A column that a row may leave out: what the row says, or else the default that follows it.
macro_rules! first {
    ($first:expr $(, $default:expr)?) => {
        $first
    };
}

operations! {
    // Leaves and conversions.
    /// A constant, the same in every lane.
    Const "" Special, Own ANY, Convert, [];
    /// A variable, or the name of an array, a record or a function.
    Var "" Special, Own ANY, Convert, [];
    /// A weak constant taking a type, as `c ? 1 : 2` does in `x + (c ? 1 : 2)`.
    Settle "" Special, Own ANY, Convert, [];
    /// A scalar copied to every lane.
    Splat "" Special, Own ANY, Convert, [];
    Cast "as" Special, Own ANY, Convert, []
        "Converts to another type, like `T(x)`. Floats truncate and saturate, and NaN gives 0."
        "300i32 as u8";
    Bitcast "bitcast" Special, Own REAL, Convert, [OnBits]
        "Reads the same bits as another type of the same width." "bitcast<u32>(1.0f32)";

    // Arithmetic.
    Add "+" Infix(P::Sum), Same NUMBER, Add / FloatAdd,
        [Commutative, Associative, IgnoresSign, Overflows]
        "Adds. Integers wrap." "255u8 + 1";
    Sub "-" Infix(P::Sum), Same NUMBER, Add / FloatAdd, [IgnoresSign, Overflows]
        "Subtracts. Integers wrap." "0u8 - 1";
    Mul "*" Infix(P::Product), Same NUMBER, Mul / FloatMul,
        [Commutative, Associative, IgnoresSign, Overflows]
        "Multiplies. Integers wrap." "16u8 * 17";
    Div "/" Infix(P::Product), Same NUMBER, Div / FloatDiv, [Division, Overflows]
        "Divides. Integers truncate, and give 0 for a zero divisor." "-7 / 2";
    Rem "%" Infix(P::Product), Same REAL, Div / FloatDiv, [Division]
        "The remainder, with the dividend's sign." "-7 % 2";
    Pow "**" Infix(P::Power), Same NUMBER, Div / Library, []
        "Raises to a power, like `pow(x, y)`." "2 ** 10";
    Neg "-" Prefix, Same NUMBER, Add, [IgnoresSign, Overflows]
        "Negates. The least signed value stays as it is." "-(1u8)";

    // Bits and conditions.
    Not "~" Prefix, Same BITS, Logic, [IgnoresSign, OnBits]
        "Flips every bit; `!` does so to a condition." "~5u8";
    And "&" Infix(P::And), Same BITS, Logic, [Commutative, Associative, IgnoresSign, OnBits]
        "The bits that both operands have." "12 & 10";
    Or "|" Infix(P::Or), Same BITS, Logic, [Commutative, Associative, IgnoresSign, OnBits]
        "The bits that either operand has." "12 | 10";
    Xor "^" Infix(P::Xor), Same BITS, Logic, [Commutative, Associative, IgnoresSign, OnBits]
        "The bits in which the operands differ." "12 ^ 10";
    LogicAnd "&&" Infix(P::LogicAnd), Logic BOOL, Logic, [Commutative, Associative]
        "Whether both conditions hold." "1 < 2 && 2 < 1";
    LogicOr "||" Infix(P::LogicOr), Logic BOOL, Logic, [Commutative, Associative]
        "Whether either condition holds." "1 < 2 || 2 < 1";
    Shl "<<" Infix(P::Shift), Shift INT, Shift, [IgnoresSign, OnBits]
        "Shifts left, by a count taken modulo the width." "3u8 << 2";
    Shr ">>" Infix(P::Shift), Shift INT, Shift, [OnBits]
        "Shifts right: arithmetic on signed types, logical on unsigned ones." "-8i8 >> 1";

    // Comparisons and choices.
    Eq "==" Infix(P::Comparison), Comparison ANY, Compare, [Commutative, IgnoresSign]
        "Whether the operands are equal. NaN equals nothing." "nan == nan";
    Ne "!=" Infix(P::Comparison), Comparison ANY, Compare, [Commutative, IgnoresSign]
        "Whether the operands differ." "0.0 != -0.0";
    Lt "<" Infix(P::Comparison), Comparison ORDERED, Compare, []
        "Less than. Integers of any two types compare exactly." "-1i32 < 1u32";
    Le "<=" Infix(P::Comparison), Comparison ORDERED, Compare, []
        "Less than or equal." "2 <= 2";
    Gt ">" Infix(P::Comparison), Comparison ORDERED, Compare, []
        "Greater than." "2 > 2";
    Ge ">=" Infix(P::Comparison), Comparison ORDERED, Compare, []
        "Greater than or equal." "nan >= 0.0";
    /// An exact comparison of integers that no one type holds, such as an `i64` and a `u64`.
    MixedCompare "" Special, Own INT, Compare, [];
    Select "select" Function(3), Own ANY, Select, [IgnoresSign]
        "The second operand if the first holds, else the third, like `c ? a : b`."
        "select(1 < 2, 10, 20)";
    Abs "abs" Function(1), Part ANY, Select, [Overflows]
        "The absolute value, or a complex number's modulus." "abs(3.0+4.0j)";
    Min "min" Function(2), Same ORDERED, Select, [Commutative, Associative]
        "The lesser operand. A NaN is ignored, and -0.0 is below 0.0." "min(nan, 1.0)";
    Max "max" Function(2), Same ORDERED, Select, [Commutative, Associative]
        "The greater operand. A NaN is ignored, and 0.0 is above -0.0." "max(-0.0, 0.0)";
    Clamp "clamp" Function(3), Same REAL, Select, []
        "`min(max(x, lo), hi)`." "clamp(12, 0, 9)";
    Sign "sign" Function(1), Same REAL, Select, []
        "-1, 0 or 1. A zero keeps its sign, and NaN gives 0." "sign(-2.5)";

    // Functions of floats.
    Fma "fma" Function(3), Floating FLOAT, Fma, [Commutative]
        "`a * b + c`, rounded once." "fma(0.1, 10.0, -1.0)";
    Lerp "lerp" Function(3), Floating FLOAT, FloatMul, []
        "`a * (1 - t) + b * t`." "lerp(2.0, 4.0, 0.25)";
    Sat "sat" Function(1), Floating FLOAT, Select, []
        "`min(max(x, 0.0), 1.0)`." "sat(1.5)";
    Sqrt "sqrt" Function(1), Floating INEXACT, FloatDiv, []
        "The square root. On a complex number's cut, the negative reals, the sign of zero picks the side."
        "sqrt(2.0f32)";
    Rsqrt "rsqrt" Function(1), Floating FLOAT, FloatDiv, []
        "`1.0 / sqrt(x)`." "rsqrt(4.0)";
    Rcp "rcp" Function(1), Floating FLOAT, FloatDiv, []
        "`1.0 / x`." "rcp(-0.0)";
    Floor "floor" Function(1), Floating FLOAT, FloatAdd, []
        "Rounds down." "floor(-2.5)";
    Ceil "ceil" Function(1), Floating FLOAT, FloatAdd, []
        "Rounds up." "ceil(-2.5)";
    Trunc "trunc" Function(1), Floating FLOAT, FloatAdd, []
        "Rounds toward zero." "trunc(-2.5)";
    Round "round" Function(1), Floating FLOAT, FloatAdd, []
        "Rounds to the nearest whole number, ties to even." "round(2.5)";
    Fract "fract" Function(1), Floating FLOAT, FloatAdd, []
        "`x - floor(x)`." "fract(-2.25)";
    Copysign "copysign" Function(2), Floating FLOAT, Logic, []
        "The first operand's size with the second's sign." "copysign(2.0, -0.0)";
    IsNan "isnan" Function(1), FloatTest FLOAT, Compare, []
        "Whether a float is NaN." "isnan(inf - inf)";
    IsInf "isinf" Function(1), FloatTest FLOAT, Compare, []
        "Whether a float is infinite." "isinf(65504.0f16 * 2)";
    Exp "exp" Function(1), Floating INEXACT, Library, []
        "e to the power of x." "exp(0.0)";
    Exp2 "exp2" Function(1), Floating FLOAT, Library, []
        "2 to the power of x." "exp2(10.0)";
    Log "log" Function(1), Floating INEXACT, Library, []
        "The natural logarithm. That of a complex number has an imaginary part from -pi to pi."
        "log(1.0)";
    Log2 "log2" Function(1), Floating FLOAT, Library, []
        "The logarithm to base 2." "log2(1024.0)";
    Sin "sin" Function(1), Floating INEXACT, Library, []
        "The sine of an angle in radians." "sin(pi / 2)";
    Cos "cos" Function(1), Floating INEXACT, Library, []
        "The cosine of an angle in radians." "cos(pi)";
    Tan "tan" Function(1), Floating INEXACT, Library, []
        "The tangent of an angle in radians." "tan(0.0)";
    Atan "atan" Function(1), Floating FLOAT, Library, []
        "The angle whose tangent is x." "atan(inf)";
    Asin "asin" Function(1), Floating FLOAT, Library, []
        "The angle from -pi/2 to pi/2 whose sine is x." "asin(1.0)";
    Acos "acos" Function(1), Floating FLOAT, Library, []
        "The angle from 0 to pi whose cosine is x." "acos(-1.0)";
    Atan2 "atan2" Function(2), Floating FLOAT, Library, []
        "`atan2(y, x)` is the angle of the point (x, y), from -pi to pi." "atan2(-0.0, -1.0)";
    Sinh "sinh" Function(1), Floating INEXACT, Library, []
        "The hyperbolic sine, `(exp(x) - exp(-x)) / 2`." "sinh(1.0)";
    Cosh "cosh" Function(1), Floating INEXACT, Library, []
        "The hyperbolic cosine, `(exp(x) + exp(-x)) / 2`." "cosh(0.0)";
    Tanh "tanh" Function(1), Floating INEXACT, Library, []
        "The hyperbolic tangent, `sinh(x) / cosh(x)`." "tanh(inf)";
    Asinh "asinh" Function(1), Floating FLOAT, Library, []
        "The number whose sinh is x." "asinh(1.0)";
    Acosh "acosh" Function(1), Floating FLOAT, Library, []
        "The number from 0 up whose cosh is x." "acosh(1.0)";
    Atanh "atanh" Function(1), Floating FLOAT, Library, []
        "The number whose tanh is x." "atanh(1.0)";
    Log10 "log10" Function(1), Floating FLOAT, Library, []
        "The logarithm to base 10." "log10(1000.0)";
    Log1p "log1p" Function(1), Floating FLOAT, Library, []
        "`log(1 + x)`, without losing a small x in the sum." "log1p(1e-20)";
    Expm1 "expm1" Function(1), Floating FLOAT, Library, []
        "`exp(x) - 1`, without losing a small result in the difference." "expm1(1e-20)";
    Cbrt "cbrt" Function(1), Floating FLOAT, Library, []
        "The cube root, which has the sign of x." "cbrt(-8.0)";
    Hypot "hypot" Function(2), Floating FLOAT, Library, [Commutative]
        "`sqrt(x * x + y * y)`, without overflow in the squares." "hypot(3e200, 4e200)";
    Erf "erf" Function(1), Floating FLOAT, Library, []
        "The error function: the integral of `2 / sqrt(pi) * exp(-t * t)` from 0 to x." "erf(1.0)";

    // Functions of integers.
    FloorDiv "floordiv" Function(2), Same INT, Div, [Division]
        "Divides and rounds down." "floordiv(-7, 2)";
    Mod "mod" Function(2), Same INT, Div, [Division]
        "The remainder, with the divisor's sign." "mod(-7, 2)";
    MulHi "mulhi" Function(2), Same INT, Mul, [Commutative, NeedsWidth]
        "The upper half of the product at twice the width." "mulhi(200u8, 200)";
    Popcount "popcount" Function(1), Same INT, Count, [IgnoresSign, OnBits, NeedsWidth]
        "The number of bits that are set." "popcount(-1i16)";
    Clz "clz" Function(1), Same INT, Count, [IgnoresSign, OnBits, NeedsWidth]
        "The number of zeros above the highest set bit." "clz(1u8)";
    Ctz "ctz" Function(1), Same INT, Count, [IgnoresSign, OnBits, NeedsWidth]
        "The number of zeros below the lowest set bit." "ctz(8u8)";
    Rotl "rotl" Function(2), Shift INT, Shift, [IgnoresSign, OnBits, NeedsWidth]
        "Rotates the bits left." "rotl(129u8, 1)";
    Rotr "rotr" Function(2), Shift INT, Shift, [IgnoresSign, OnBits, NeedsWidth]
        "Rotates the bits right." "rotr(129u8, 1)";
    BitReverse "bitreverse" Function(1), Same INT, Count, [IgnoresSign, OnBits, NeedsWidth]
        "The bits in reverse order." "bitreverse(1u8)";
    AddSat "add_sat" Function(2), Same INT, Add, [Commutative, NeedsWidth]
        "Adds, and stops at the ends of the type." "add_sat(200u8, 100)";
    SubSat "sub_sat" Function(2), Same INT, Add, [NeedsWidth]
        "Subtracts, and stops at the ends of the type." "sub_sat(1u8, 2)";
    Pack "pack" Function(2), Own UNSIGNED, Convert, []
        "Joins a low and a high half into an integer twice as wide." "pack(1u8, 2u8)";
    UnpackLow "unpack_low" Function(1), Own UNSIGNED, Convert, []
        "The low half of an unsigned integer." "unpack_low(0x1234u16)";
    UnpackHigh "unpack_high" Function(1), Own UNSIGNED, Convert, []
        "The high half of an unsigned integer." "unpack_high(0x1234u16)";

    // Complex numbers.
    Complex "complex" Function(2), Own FLOAT, Convert, []
        "The complex number with these two parts." "complex(1.0f32, 2.0)";
    FromReal "fromreal" Function(1), Own FLOAT, Convert, []
        "A real number as a complex one." "fromreal(3i16)";
    Conj "conj" Function(1), Same ANY, Logic, []
        "Negates the imaginary part." "conj(1.0+2.0j)";
    Real "real" Function(1), Part ANY, Convert, []
        "The real part, like `dble(x)`." "real(1.0+2.0j)";
    Imag "imag" Function(1), Part ANY, Convert, []
        "The imaginary part, which is zero for a real number." "imag(1.0+2.0j)";

    // Vectors.
    Vec "vec" Special, Own ANY, Convert, []
        "A vector of 2, 3, 4, 8 or 16 lanes." "vec(1, 2, 3).zyx";
    /// Some lanes of a vector, as in `v.zyx`.
    Swizzle "" Special, Own ANY, Convert, [];
    Dot "dot" Function(2), Own NUMBER, Mul / FloatMul, [Commutative]
        "The sum of the lanes' products, added left to right." "dot(vec(1, 2), vec(3, 4))";
    Any "any" Function(1), Own BOOL, Logic, []
        "Whether a condition holds in some lane." "any(vec(1, 5) > 3)";
    All "all" Function(1), Own BOOL, Logic, []
        "Whether a condition holds in every lane." "all(vec(1, 5) > 3)";

    // Opaque reads, and loops.
    /// An element of an array.
    Index "" Special, Own ANY, Load, [];
    /// A field of a record.
    Field "" Special, Own ANY, Load, [];
    /// A call of a function of which only the type is known.
    Call "" Special, Own ANY, Call, [];
    /// A chain of recurrences: a value that each iteration of a loop adds to.
    Recurrence "" Special, Own NUMBER, Add / FloatAdd, [];

    // Terms that guide the matcher and have no value.
    /// In a rule's condition: the operand matched a literal.
    IsConst "const" Condition, Own ANY, Convert, [];
    /// In a rule's condition: nothing else uses what the operand matched.
    UsedOnce "used_once" Condition, Own ANY, Convert, [];
    /// In a rule's condition: an option is on.
    OptionIsOn "option" Condition, Own ANY, Convert, [];
    /// In a rule's condition: a [`Predicate`](super::Predicate) holds of what the operand matched.
    Predicate "" Condition, Own ANY, Convert, [];
}
