//! The operator table: each operation's spelling, typing, laws and help, declared once.

use super::Kinds;
use serde::{Deserialize, Serialize};

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Let,
    Choice,
    LogicOr,
    LogicAnd,
    Comparison,
    Or,
    Xor,
    And,
    Shift,
    Sum,
    Product,
    Conversion,
    Prefix,
    Power,
    Atom,
}

/// How an operation is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Infix(Precedence),
    Prefix,
    /// A call with this many arguments.
    Function(usize),
    /// A term that only a rule's condition may use.
    Condition,
    /// Syntax of its own, or none.
    Special,
}

/// How an operation's type follows from its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signature {
    /// Operands are promoted to one type, which the result has.
    Same,
    /// The same, after integers have been promoted to floats.
    Floating,
    /// Like `Floating`, with a `bool` result.
    FloatTest,
    Comparison,
    /// Operands are conditions.
    Logic,
    /// The result has the first operand's type; the count keeps its own.
    Shift,
    /// A complex operand gives the type of its parts; any other type stays.
    Part,
    /// Typed by a rule of its own.
    Own,
}

struct Row {
    spelling: &'static str,
    notation: Notation,
    signature: Signature,
    domain: Kinds,
    help: &'static str,
    example: &'static str,
}

macro_rules! operations {
    ($($op:ident $spelling:literal $notation:expr, $signature:ident $domain:ident $help:literal $example:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum Op { $($op),* }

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
                help: $help,
                example: $example,
            }),*]
        };
    };
}

// A commutative operation's first two operands may be swapped; see `Op::is_commutative`.
operations! {
    Const "" Special, Own ANY "" "";
    Var "" Special, Own ANY "" "";
    Settle "" Special, Own ANY "" "";
    Splat "" Special, Own ANY "" "";
    Cast "as" Special, Own ANY "Converts to another type, like `T(x)`. Floats truncate and saturate, and NaN gives 0." "300i32 as u8";
    Bitcast "bitcast" Special, Own REAL "Reads the same bits as another type of the same width." "bitcast<u32>(1.0f32)";
    Add "+" Infix(P::Sum), Same NUMBER "Adds. Integers wrap." "255u8 + 1";
    Sub "-" Infix(P::Sum), Same NUMBER "Subtracts. Integers wrap." "0u8 - 1";
    Mul "*" Infix(P::Product), Same NUMBER "Multiplies. Integers wrap." "16u8 * 17";
    Div "/" Infix(P::Product), Same NUMBER "Divides. Integers truncate, and give 0 for a zero divisor." "-7 / 2";
    Rem "%" Infix(P::Product), Same REAL "The remainder, with the dividend's sign." "-7 % 2";
    Pow "**" Infix(P::Power), Same NUMBER "Raises to a power, like `pow(x, y)`." "2 ** 10";
    Neg "-" Prefix, Same NUMBER "Negates. The least signed value stays as it is." "-(1u8)";
    Not "~" Prefix, Same BITS "Flips every bit; `!` does so to a condition." "~5u8";
    And "&" Infix(P::And), Same BITS "The bits that both operands have." "12 & 10";
    Or "|" Infix(P::Or), Same BITS "The bits that either operand has." "12 | 10";
    Xor "^" Infix(P::Xor), Same BITS "The bits in which the operands differ." "12 ^ 10";
    LogicAnd "&&" Infix(P::LogicAnd), Logic BOOL "Whether both conditions hold." "1 < 2 && 2 < 1";
    LogicOr "||" Infix(P::LogicOr), Logic BOOL "Whether either condition holds." "1 < 2 || 2 < 1";
    Shl "<<" Infix(P::Shift), Shift INT "Shifts left, by a count taken modulo the width." "3u8 << 2";
    Shr ">>" Infix(P::Shift), Shift INT "Shifts right: arithmetic on signed types, logical on unsigned ones." "-8i8 >> 1";
    Eq "==" Infix(P::Comparison), Comparison ANY "Whether the operands are equal. NaN equals nothing." "nan == nan";
    Ne "!=" Infix(P::Comparison), Comparison ANY "Whether the operands differ." "0.0 != -0.0";
    Lt "<" Infix(P::Comparison), Comparison ORDERED "Less than. Integers of any two types compare exactly." "-1i32 < 1u32";
    Le "<=" Infix(P::Comparison), Comparison ORDERED "Less than or equal." "2 <= 2";
    Gt ">" Infix(P::Comparison), Comparison ORDERED "Greater than." "2 > 2";
    Ge ">=" Infix(P::Comparison), Comparison ORDERED "Greater than or equal." "nan >= 0.0";
    MixedCompare "" Special, Own INT "" "";
    Select "select" Function(3), Own ANY "The second operand if the first holds, else the third, like `c ? a : b`." "select(1 < 2, 10, 20)";
    Abs "abs" Function(1), Part ANY "The absolute value, or a complex number's modulus." "abs(3.0+4.0j)";
    Min "min" Function(2), Same ORDERED "The lesser operand. A NaN is ignored, and -0.0 is below 0.0." "min(nan, 1.0)";
    Max "max" Function(2), Same ORDERED "The greater operand. A NaN is ignored, and 0.0 is above -0.0." "max(-0.0, 0.0)";
    Clamp "clamp" Function(3), Same REAL "`min(max(x, lo), hi)`." "clamp(12, 0, 9)";
    Sign "sign" Function(1), Same REAL "-1, 0 or 1. A zero keeps its sign, and NaN gives 0." "sign(-2.5)";
    Fma "fma" Function(3), Floating FLOAT "`a * b + c`, rounded once." "fma(0.1, 10.0, -1.0)";
    Lerp "lerp" Function(3), Floating FLOAT "`a * (1 - t) + b * t`." "lerp(2.0, 4.0, 0.25)";
    Sat "sat" Function(1), Floating FLOAT "`min(max(x, 0.0), 1.0)`." "sat(1.5)";
    Sqrt "sqrt" Function(1), Floating FLOAT "The square root." "sqrt(2.0f32)";
    Rsqrt "rsqrt" Function(1), Floating FLOAT "`1.0 / sqrt(x)`." "rsqrt(4.0)";
    Rcp "rcp" Function(1), Floating FLOAT "`1.0 / x`." "rcp(-0.0)";
    Floor "floor" Function(1), Floating FLOAT "Rounds down." "floor(-2.5)";
    Ceil "ceil" Function(1), Floating FLOAT "Rounds up." "ceil(-2.5)";
    Trunc "trunc" Function(1), Floating FLOAT "Rounds toward zero." "trunc(-2.5)";
    Round "round" Function(1), Floating FLOAT "Rounds to the nearest whole number, ties to even." "round(2.5)";
    Fract "fract" Function(1), Floating FLOAT "`x - floor(x)`." "fract(-2.25)";
    Copysign "copysign" Function(2), Floating FLOAT "The first operand's size with the second's sign." "copysign(2.0, -0.0)";
    IsNan "isnan" Function(1), FloatTest FLOAT "Whether a float is NaN." "isnan(inf - inf)";
    IsInf "isinf" Function(1), FloatTest FLOAT "Whether a float is infinite." "isinf(65504.0f16 * 2)";
    Exp "exp" Function(1), Floating FLOAT "e to the power of x." "exp(0.0)";
    Exp2 "exp2" Function(1), Floating FLOAT "2 to the power of x." "exp2(10.0)";
    Log "log" Function(1), Floating FLOAT "The natural logarithm." "log(1.0)";
    Log2 "log2" Function(1), Floating FLOAT "The logarithm to base 2." "log2(1024.0)";
    Sin "sin" Function(1), Floating FLOAT "The sine of an angle in radians." "sin(pi / 2)";
    Cos "cos" Function(1), Floating FLOAT "The cosine of an angle in radians." "cos(pi)";
    Tan "tan" Function(1), Floating FLOAT "The tangent of an angle in radians." "tan(0.0)";
    Atan "atan" Function(1), Floating FLOAT "The angle whose tangent is x." "atan(inf)";
    FloorDiv "floordiv" Function(2), Same INT "Divides and rounds down." "floordiv(-7, 2)";
    Mod "mod" Function(2), Same INT "The remainder, with the divisor's sign." "mod(-7, 2)";
    MulHi "mulhi" Function(2), Same INT "The upper half of the product at twice the width." "mulhi(200u8, 200)";
    Popcount "popcount" Function(1), Same INT "The number of bits that are set." "popcount(-1i16)";
    Clz "clz" Function(1), Same INT "The number of zeros above the highest set bit." "clz(1u8)";
    Ctz "ctz" Function(1), Same INT "The number of zeros below the lowest set bit." "ctz(8u8)";
    Rotl "rotl" Function(2), Shift INT "Rotates the bits left." "rotl(129u8, 1)";
    Rotr "rotr" Function(2), Shift INT "Rotates the bits right." "rotr(129u8, 1)";
    BitReverse "bitreverse" Function(1), Same INT "The bits in reverse order." "bitreverse(1u8)";
    AddSat "add_sat" Function(2), Same INT "Adds, and stops at the ends of the type." "add_sat(200u8, 100)";
    SubSat "sub_sat" Function(2), Same INT "Subtracts, and stops at the ends of the type." "sub_sat(1u8, 2)";
    Pack "pack" Function(2), Own UNSIGNED "Joins a low and a high half into an integer twice as wide." "pack(1u8, 2u8)";
    UnpackLow "unpack_low" Function(1), Own UNSIGNED "The low half of an unsigned integer." "unpack_low(0x1234u16)";
    UnpackHigh "unpack_high" Function(1), Own UNSIGNED "The high half of an unsigned integer." "unpack_high(0x1234u16)";
    Complex "complex" Function(2), Own FLOAT "The complex number with these two parts." "complex(1.0f32, 2.0)";
    FromReal "fromreal" Function(1), Own FLOAT "A real number as a complex one." "fromreal(3i16)";
    Conj "conj" Function(1), Same ANY "Negates the imaginary part." "conj(1.0+2.0j)";
    Real "real" Function(1), Part ANY "The real part, like `dble(x)`." "real(1.0+2.0j)";
    Imag "imag" Function(1), Part ANY "The imaginary part, which is zero for a real number." "imag(1.0+2.0j)";
    Vec "vec" Special, Own ANY "A vector of 2, 3, 4, 8 or 16 lanes." "vec(1, 2, 3).zyx";
    Swizzle "" Special, Own ANY "" "";
    Dot "dot" Function(2), Own NUMBER "The sum of the lanes' products, added left to right." "dot(vec(1, 2), vec(3, 4))";
    Any "any" Function(1), Own BOOL "Whether a condition holds in some lane." "any(vec(1, 5) > 3)";
    All "all" Function(1), Own BOOL "Whether a condition holds in every lane." "all(vec(1, 5) > 3)";
    Index "" Special, Own ANY "" "";
    Field "" Special, Own ANY "" "";
    Call "" Special, Own ANY "" "";
    Recurrence "" Special, Own NUMBER "" "";
    IsConst "const" Condition, Own ANY "" "";
    UsedOnce "used_once" Condition, Own ANY "" "";
    OptionIsOn "option" Condition, Own ANY "" "";
    IsProduct "is_fmul" Condition, Own ANY "" "";
    IsSign "is_fsign" Condition, Own ANY "" "";
    UsedAsFloat "is_only_used_as_float" Condition, Own ANY "" "";
    UsedUnsaturated "is_used_by_non_fsat" Condition, Own ANY "" "";
    OnlyAdded "is_only_added" Condition, Own ANY "" "";
    LowBitsUsed "only_low_bits_used" Condition, Own ANY "" "";
}

impl Op {
    fn row(self) -> &'static Row {
        &TABLE[self as usize]
    }

    pub fn spelling(self) -> &'static str {
        self.row().spelling
    }

    pub fn notation(self) -> Notation {
        self.row().notation
    }

    pub fn signature(self) -> Signature {
        self.row().signature
    }

    /// The kinds of operand that the operation computes on.
    pub fn domain(self) -> Kinds {
        self.row().domain
    }

    pub fn help(self) -> &'static str {
        self.row().help
    }

    pub fn example(self) -> &'static str {
        self.row().example
    }

    /// The operation that `name(…)` calls.
    pub fn function(name: &str) -> Option<Op> {
        match name {
            "pow" => Some(Op::Pow),
            "dble" => Some(Op::Real),
            _ => Op::functions().find(|op| op.spelling() == name),
        }
    }

    pub fn functions() -> impl Iterator<Item = Op> {
        Op::ALL
            .iter()
            .copied()
            .filter(|&op| matches!(op.notation(), Notation::Function(_)) || op == Op::Vec)
    }

    /// The number of operands, where it is fixed.
    pub fn arity(self) -> Option<usize> {
        match self.notation() {
            Notation::Infix(_) => Some(2),
            Notation::Prefix | Notation::Condition => Some(1),
            Notation::Function(arity) => Some(arity),
            Notation::Special => None,
        }
    }

    pub fn is_commutative(self) -> bool {
        use Op::*;
        matches!(
            self,
            Add | Mul
                | And
                | Or
                | Xor
                | LogicAnd
                | LogicOr
                | Eq
                | Ne
                | Min
                | Max
                | Fma
                | MulHi
                | AddSat
                | Dot
        )
    }

    pub fn is_comparison(self) -> bool {
        self.signature() == Signature::Comparison
    }

    /// The operation that gives the same result with its first two operands swapped.
    pub fn mirrored(self) -> Option<Op> {
        match self {
            Op::Lt => Some(Op::Gt),
            Op::Le => Some(Op::Ge),
            Op::Gt => Some(Op::Lt),
            Op::Ge => Some(Op::Le),
            _ => self.is_commutative().then_some(self),
        }
    }

    /// The comparison that holds on integers exactly when this one does not.
    pub fn negated(self) -> Option<Op> {
        const OPPOSITES: [(Op, Op); 3] = [(Op::Eq, Op::Ne), (Op::Lt, Op::Ge), (Op::Le, Op::Gt)];
        OPPOSITES.iter().find_map(|&(a, b)| {
            if self == a {
                Some(b)
            } else {
                (self == b).then_some(a)
            }
        })
    }

    /// Whether signed and unsigned operands of the same bits give the same bits.
    pub fn ignores_sign(self) -> bool {
        use Op::*;
        matches!(
            self,
            Add | Sub
                | Mul
                | Neg
                | Not
                | And
                | Or
                | Xor
                | Shl
                | Eq
                | Ne
                | Select
                | Popcount
                | Clz
                | Ctz
                | Rotl
                | Rotr
                | BitReverse
        )
    }

    /// An array element, a field or a call: a value that pleat knows nothing about.
    pub fn is_opaque(self) -> bool {
        matches!(self, Op::Index | Op::Field | Op::Call)
    }

    /// Whether each lane of the result comes from the same lane of the operands.
    pub fn is_lanewise(self) -> bool {
        use Op::*;
        !self.is_opaque() && !matches!(self, Const | Var | Splat | Vec | Swizzle | Dot | Any | All)
    }

    /// Whether each lane's value follows from that lane of the operands alone, with no loop and no detail of the node.
    pub fn needs_only_operands(self) -> bool {
        self.is_lanewise() && !matches!(self, Op::Recurrence | Op::MixedCompare)
    }

    /// Whether the node has no text of its own: a weak constant taking its type, or a broadcast.
    pub fn is_invisible(self) -> bool {
        matches!(self, Op::Settle | Op::Splat)
    }

    /// The operand for which -0.0 and 0.0 give results that differ by more than a zero's sign.
    pub fn shows_zero_sign(self) -> Option<usize> {
        match self {
            Op::Div | Op::Copysign => Some(1),
            Op::Rcp | Op::Rsqrt | Op::Pow | Op::Bitcast => Some(0),
            _ => None,
        }
    }

    /// When C would evaluate the operand at `position` only if the first operand has some value, that value.
    pub fn guard_of(self, position: usize) -> Option<bool> {
        match (self, position) {
            (Op::Select | Op::LogicAnd, 1) => Some(true),
            (Op::Select, 2) | (Op::LogicOr, 1) => Some(false),
            _ => None,
        }
    }
}
