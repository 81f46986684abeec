//! Scalar, vector and declared types, and NumPy's promotion between them.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::BitOr;
use std::sync::Arc;

/// The type of one lane. The weak types are those of constants that have not met a typed operand yet.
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
        const NAMES: [&str; 17] = [
            "bool",
            "i8",
            "i16",
            "i32",
            "i64",
            "u8",
            "u16",
            "u32",
            "u64",
            "f16",
            "f32",
            "f64",
            "complex64",
            "complex128",
            "weak integer",
            "weak float",
            "weak complex",
        ];
        NAMES[self as usize]
    }

    /// NumPy's names, where they are not pleat's, in the order of the types.
    pub const NUMPY_NAMES: [&str; 12] = [
        "bool_", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64",
        "float16", "float32", "float64",
    ];

    /// Reads pleat's and NumPy's spellings, in any case.
    pub fn from_name(name: &str) -> Option<Scalar> {
        let spells = |spelling: &str| spelling.eq_ignore_ascii_case(name);
        Scalar::ALL.into_iter().find(|&scalar| {
            spells(scalar.name())
                || Scalar::NUMPY_NAMES
                    .get(scalar as usize)
                    .is_some_and(|long| spells(long))
        })
    }

    pub fn bits(self) -> u32 {
        const BITS: [u32; 17] = [
            1, 8, 16, 32, 64, 8, 16, 32, 64, 16, 32, 64, 64, 128, 128, 64, 128,
        ];
        BITS[self as usize]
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
        self >= WeakInt
    }

    /// An integer type of a fixed width.
    pub fn is_machine_int(self) -> bool {
        matches!(self, I8 | I16 | I32 | I64 | U8 | U16 | U32 | U64)
    }

    pub fn int(signed: bool, bits: u32) -> Option<Scalar> {
        let family = if signed {
            [I8, I16, I32, I64]
        } else {
            [U8, U16, U32, U64]
        };
        family.into_iter().find(|scalar| scalar.bits() == bits)
    }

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
        (self.mask() >> u32::from(self.is_signed())) as i128
    }

    pub fn holds(self, value: i128) -> bool {
        (self.least()..=self.greatest()).contains(&value)
    }

    /// `value` modulo 2 to the width, read with this type's sign.
    pub fn wrap(self, value: i128) -> i128 {
        // Shifts of 128 bits are several times slower.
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

    /// `numpy.result_type` of two types that are not weak.
    pub fn promote(self, other: Scalar) -> Scalar {
        let (low, high) = (self.min(other), self.max(other));
        if low == Bool || low.kind() == high.kind() {
            high
        } else if high.is_unsigned() {
            Scalar::int(true, low.bits().max(high.bits() * 2)).unwrap_or(F64)
        } else {
            let needed = if low.is_int() {
                (low.bits() * 2).min(64)
            } else {
                low.bits()
            };
            let part = Scalar::float(needed.max(high.part().bits())).unwrap_or(F64);
            match (high.is_complex(), part) {
                (false, _) => part,
                (true, F64) => Complex128,
                (true, _) => Complex64,
            }
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name())
    }
}

/// A set of kinds of scalar type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kinds(u8);

impl Kinds {
    pub const NONE: Kinds = Kinds(0);
    pub const BOOL: Kinds = Kinds(1);
    pub const SIGNED: Kinds = Kinds(2);
    pub const UNSIGNED: Kinds = Kinds(4);
    pub const FLOAT: Kinds = Kinds(8);
    pub const COMPLEX: Kinds = Kinds(16);
    pub const INT: Kinds = Kinds(2 | 4);
    pub const BITS: Kinds = Kinds(1 | 2 | 4);
    pub const REAL: Kinds = Kinds(2 | 4 | 8);
    pub const ORDERED: Kinds = Kinds(1 | 2 | 4 | 8);
    pub const NUMBER: Kinds = Kinds(2 | 4 | 8 | 16);
    pub const ANY: Kinds = Kinds(31);

    /// The kinds that a rule can name, as in `(a: signed)`.
    pub const NAMED: [(&str, Kinds); 9] = [
        ("int", Kinds::INT),
        ("signed", Kinds::SIGNED),
        ("unsigned", Kinds::UNSIGNED),
        ("float", Kinds::FLOAT),
        ("complex", Kinds::COMPLEX),
        ("number", Kinds::NUMBER),
        ("real", Kinds::REAL),
        ("bits", Kinds::BITS),
        ("any", Kinds::ANY),
    ];

    pub fn from_name(name: &str) -> Option<Kinds> {
        Kinds::NAMED
            .iter()
            .find(|(known, _)| *known == name)
            .map(|&(_, kinds)| kinds)
    }

    pub fn has(self, scalar: Scalar) -> bool {
        self.0 & scalar.kind().0 != 0
    }

    pub fn intersect(self, other: Kinds) -> Kinds {
        Kinds(self.0 & other.0)
    }

    pub fn scalars(self) -> impl Iterator<Item = Scalar> {
        Scalar::ALL
            .into_iter()
            .filter(move |&scalar| self.has(scalar))
    }

    /// The set in words, for messages.
    pub fn describe(self) -> &'static str {
        match self {
            Kinds::BOOL => "bools",
            Kinds::SIGNED => "signed integers",
            Kinds::UNSIGNED => "unsigned integers",
            Kinds::INT => "integers",
            Kinds::FLOAT => "floats",
            Kinds::COMPLEX => "complex numbers",
            Kinds::BITS => "integers and bools",
            Kinds::REAL | Kinds::ORDERED => "integers and floats",
            Kinds::ANY => "all types",
            _ => "numbers",
        }
    }
}

impl BitOr for Kinds {
    type Output = Kinds;

    fn bitor(self, other: Kinds) -> Kinds {
        Kinds(self.0 | other.0)
    }
}

/// The type of a node: a scalar, or a vector of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Type {
    pub scalar: Scalar,
    pub lanes: u8,
}

impl Type {
    pub const BOOL: Type = Type {
        scalar: Bool,
        lanes: 1,
    };
    /// An array, record or function: a node that can be read from, but has no value of its own.
    pub const AGGREGATE: Type = Type {
        scalar: Bool,
        lanes: 0,
    };
    pub const LANE_COUNTS: [u8; 5] = [2, 3, 4, 8, 16];

    pub fn new(scalar: Scalar, lanes: u8) -> Type {
        Type { scalar, lanes }
    }

    pub fn with(self, scalar: Scalar) -> Type {
        Type { scalar, ..self }
    }

    pub fn lane(self) -> Type {
        self.scalar.into()
    }

    pub fn is_vector(self) -> bool {
        self.lanes > 1
    }

    /// Reads `f32`, `float32` or `f32x4`.
    pub fn from_name(name: &str) -> Option<Type> {
        Scalar::from_name(name).map(Type::from).or_else(|| {
            let (scalar, lanes) = name.rsplit_once(['x', 'X'])?;
            let lanes = lanes
                .parse()
                .ok()
                .filter(|lanes| Type::LANE_COUNTS.contains(lanes))?;
            Some(Type::new(Scalar::from_name(scalar)?, lanes))
        })
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Type {
        Type { scalar, lanes: 1 }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.is_vector() {
            write!(out, "{}x{}", self.scalar, self.lanes)
        } else {
            self.scalar.fmt(out)
        }
    }
}

/// What a declaration can say of a name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Declared {
    Value(Type),
    Array(Arc<Declared>),
    Record(Arc<Vec<(String, Declared)>>),
    Function(Arc<(Vec<Type>, Declared)>),
}

impl Declared {
    /// The type of a node that stands for such a thing.
    pub fn node_type(&self) -> Type {
        match self {
            Declared::Value(ty) => *ty,
            _ => Type::AGGREGATE,
        }
    }
}

impl fmt::Display for Declared {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Declared::Value(ty) => ty.fmt(out),
            Declared::Array(element) => write!(out, "{element}[]"),
            Declared::Record(fields) => {
                let fields: Vec<String> = fields
                    .iter()
                    .map(|(name, ty)| format!("{name}: {ty}"))
                    .collect();
                write!(out, "{{{}}}", fields.join(", "))
            }
            Declared::Function(signature) => {
                let parameters: Vec<String> = signature.0.iter().map(Type::to_string).collect();
                write!(out, "fn({}) -> {}", parameters.join(", "), signature.1)
            }
        }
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
            assert_eq!(
                (a.promote(b), b.promote(a)),
                (expected, expected),
                "{a} with {b}"
            );
        }
    }

    #[test]
    fn names_read_back() {
        for scalar in Scalar::ALL {
            for lanes in [1, 3, 16] {
                let ty = Type::new(scalar, lanes);
                assert_eq!(Type::from_name(&ty.to_string()), Some(ty));
            }
        }
        assert_eq!(Type::from_name("f32x5"), None);
    }
}
