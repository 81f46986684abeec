//! The five kinds of scalar type: `bool`, signed, unsigned, float and complex.
//! Sets of them say what an operation computes on, and what a rule's variable stands for.

use super::Scalar;
use std::ops::BitOr;

/// A set of kinds, one bit each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kinds(u8);

impl Kinds {
    pub const NONE: Kinds = Kinds(0);
    pub const BOOL: Kinds = Kinds(1 << 0);
    pub const SIGNED: Kinds = Kinds(1 << 1);
    pub const UNSIGNED: Kinds = Kinds(1 << 2);
    pub const FLOAT: Kinds = Kinds(1 << 3);
    pub const COMPLEX: Kinds = Kinds(1 << 4);

    pub const INT: Kinds = Kinds::SIGNED.union(Kinds::UNSIGNED);
    pub const BITS: Kinds = Kinds::INT.union(Kinds::BOOL);
    pub const REAL: Kinds = Kinds::INT.union(Kinds::FLOAT);
    pub const INEXACT: Kinds = Kinds::FLOAT.union(Kinds::COMPLEX);
    pub const ORDERED: Kinds = Kinds::REAL.union(Kinds::BOOL);
    pub const NUMBER: Kinds = Kinds::REAL.union(Kinds::COMPLEX);
    pub const ANY: Kinds = Kinds::NUMBER.union(Kinds::BOOL);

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

    const fn union(self, other: Kinds) -> Kinds {
        Kinds(self.0 | other.0)
    }

    pub fn intersect(self, other: Kinds) -> Kinds {
        Kinds(self.0 & other.0)
    }

    /// The types of these kinds that a variable can have.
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
            Kinds::INEXACT => "floats and complex numbers",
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
        self.union(other)
    }
}
