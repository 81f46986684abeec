//! Scalar types, and NumPy's promotion between them.

use super::Kinds;
use serde::{Deserialize, Serialize};
use std::fmt;

/// The type of one lane.
///
/// A weak type is that of a constant that has not met a typed operand yet: `1` is a weak integer,
/// and in `x + 1` it takes the type of `x`. Promotion relies on the order of the variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Scalar {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    F32,
    F64,
    Complex64,
    Complex128,
    WeakInt,
    WeakFloat,
    WeakComplex,
}

use Scalar::*;

impl Scalar {
    /// The types that a variable can have.
    pub const ALL: [Scalar; 14] = [
        Bool, I8, I16, I32, I64, U8, U16, U32, U64, F16, F32, F64, Complex64, Complex128,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Bool => "bool",
            I8 => "i8",
            I16 => "i16",
            I32 => "i32",
            I64 => "i64",
            U8 => "u8",
            U16 => "u16",
            U32 => "u32",
            U64 => "u64",
            F16 => "f16",
            F32 => "f32",
            F64 => "f64",
            Complex64 => "complex64",
            Complex128 => "complex128",
            WeakInt => "weak integer",
            WeakFloat => "weak float",
            WeakComplex => "weak complex",
        }
    }

    /// NumPy's names, where they are not pleat's, in the order of the types.
    pub const NUMPY_NAMES: [&str; 12] = [
        "bool_", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64",
        "float16", "float32", "float64",
    ];

    /// Reads pleat's and NumPy's spellings, in any case.
    pub fn from_name(name: &str) -> Option<Scalar> {
        let is_spelt = |scalar: &Scalar| {
            let numpy_name = Scalar::NUMPY_NAMES.get(*scalar as usize);
            name.eq_ignore_ascii_case(scalar.name())
                || numpy_name.is_some_and(|numpy_name| name.eq_ignore_ascii_case(numpy_name))
        };
        Scalar::ALL.into_iter().find(is_spelt)
    }

    /// The width. A weak integer is computed in 128 bits, and a weak float as an `f64`.
    pub fn bits(self) -> u32 {
        match self {
            Bool => 1,
            I8 | U8 => 8,
            I16 | U16 | F16 => 16,
            I32 | U32 | F32 => 32,
            I64 | U64 | F64 | Complex64 | WeakFloat => 64,
            Complex128 | WeakInt | WeakComplex => 128,
        }
    }

    pub fn kind(self) -> Kinds {
        match self {
            Bool => Kinds::BOOL,
            I8 | I16 | I32 | I64 | WeakInt => Kinds::SIGNED,
            U8 | U16 | U32 | U64 => Kinds::UNSIGNED,
            F16 | F32 | F64 | WeakFloat => Kinds::FLOAT,
            Complex64 | Complex128 | WeakComplex => Kinds::COMPLEX,
        }
    }

    pub fn is_signed(self) -> bool {
        self.kind() == Kinds::SIGNED
    }

    pub fn is_unsigned(self) -> bool {
        self.kind() == Kinds::UNSIGNED
    }

    pub fn is_int(self) -> bool {
        Kinds::INT.has(self)
    }

    pub fn is_float(self) -> bool {
        self.kind() == Kinds::FLOAT
    }

    pub fn is_complex(self) -> bool {
        self.kind() == Kinds::COMPLEX
    }

    pub fn is_weak(self) -> bool {
        matches!(self, WeakInt | WeakFloat | WeakComplex)
    }

    /// Whether it is an integer type of a fixed width.
    pub fn is_machine_int(self) -> bool {
        matches!(self, I8 | I16 | I32 | I64 | U8 | U16 | U32 | U64)
    }

    /// Whether it is a string of bits of a fixed width: such an integer, or a `bool`.
    pub fn is_machine_bits(self) -> bool {
        self == Bool || self.is_machine_int()
    }

    /// The integer type of this signedness and width, if there is one.
    pub fn int(signed: bool, bits: u32) -> Option<Scalar> {
        let family = if signed {
            [I8, I16, I32, I64]
        } else {
            [U8, U16, U32, U64]
        };
        family.into_iter().find(|scalar| scalar.bits() == bits)
    }

    /// The float type of this width, if there is one.
    pub fn float(bits: u32) -> Option<Scalar> {
        [F16, F32, F64]
            .into_iter()
            .find(|scalar| scalar.bits() == bits)
    }

    /// The signed integer type of the same width; any other type stays.
    pub fn signed(self) -> Scalar {
        match self {
            U8 => I8,
            U16 => I16,
            U32 => I32,
            U64 => I64,
            other => other,
        }
    }

    /// The unsigned integer type of the same width; any other type stays.
    pub fn unsigned(self) -> Scalar {
        match self {
            I8 => U8,
            I16 => U16,
            I32 => U32,
            I64 => U64,
            other => other,
        }
    }

    /// The unsigned type for a signed integer, and the other way round.
    pub fn with_other_sign(self) -> Scalar {
        if self.is_signed() {
            self.unsigned()
        } else {
            self.signed()
        }
    }

    /// The type of a complex number's parts; a real type stays.
    pub fn part(self) -> Scalar {
        match self {
            Complex64 => F32,
            Complex128 => F64,
            WeakComplex => WeakFloat,
            other => other,
        }
    }

    /// The smallest complex type that holds this type.
    pub fn complex(self) -> Scalar {
        if self.is_weak() {
            WeakComplex
        } else {
            self.promote(Complex64)
        }
    }

    /// The bits that a value of this type occupies, all set.
    pub fn mask(self) -> u128 {
        u128::MAX >> (128 - self.bits())
    }

    /// The least value of an integer type or `bool`.
    pub fn least(self) -> i128 {
        if self.is_signed() {
            -1 << (self.bits() - 1)
        } else {
            0
        }
    }

    /// The greatest value of an integer type or `bool`.
    pub fn greatest(self) -> i128 {
        if self.is_signed() {
            (self.mask() >> 1) as i128
        } else {
            self.mask() as i128
        }
    }

    /// Whether `value` is in the range of an integer type or `bool`.
    pub fn holds(self, value: i128) -> bool {
        (self.least()..=self.greatest()).contains(&value)
    }

    /// `value` modulo 2 to the width, read with this type's sign.
    pub fn wrap(self, value: i128) -> i128 {
        // Shifting up and down again extends the low bits. It is several times quicker in 64 bits.
        let spare = 64u32.wrapping_sub(self.bits());
        match self {
            I8 | I16 | I32 | I64 => ((value as i64) << spare >> spare).into(),
            Complex128 | WeakInt | WeakComplex => value,
            _ => ((value as u64) << spare >> spare).into(),
        }
    }

    /// The bits of a float's significand, the hidden one included.
    pub fn precision(self) -> u32 {
        match self.part() {
            F16 => 11,
            F32 => 24,
            _ => 53,
        }
    }

    /// The type in which two types that are not weak meet, as `numpy.result_type` has it: the
    /// smallest that holds every value of both, or else `f64` or its complex type.
    pub fn promote(self, other: Scalar) -> Scalar {
        let low = self.min(other);
        let high = self.max(other);
        if low == Bool || low.kind() == high.kind() {
            return high;
        }
        if high.is_unsigned() {
            // `low` is signed, and it takes a signed type twice as wide to hold `high`.
            let bits = low.bits().max(high.bits() * 2);
            return Scalar::int(true, bits).unwrap_or(F64);
        }

        // `high` is a float or complex. It takes a float twice as wide to hold an integer.
        let needed = if low.is_int() {
            low.bits() * 2
        } else {
            low.bits()
        };
        let part = Scalar::float(needed.max(high.part().bits())).unwrap_or(F64);
        if !high.is_complex() {
            part
        } else if part == F64 {
            Complex128
        } else {
            Complex64
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn promotion_follows_numpy() {
        let table = [
            (I32, F32, F64),
            (I16, F16, F32),
            (U8, F16, F16),
            (I32, U32, I64),
            (I64, U8, I64),
            (I8, U64, F64),
            (F64, Complex64, Complex128),
            (U16, Complex64, Complex64),
            (I32, Complex64, Complex128),
            (F16, Complex64, Complex64),
            (Bool, U8, U8),
        ];
        for (a, b, expected) in table {
            assert_eq!(a.promote(b), expected, "{a} with {b}");
            assert_eq!(b.promote(a), expected, "{b} with {a}");
        }
    }
}
