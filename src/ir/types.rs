//! The types of nodes.

use super::Scalar;
use serde::{Deserialize, Serialize};
use std::fmt;

/// The type of a node: a scalar, or a vector of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Type {
    pub scalar: Scalar,
    pub lanes: u8,
}

impl Type {
    pub const BOOL: Type = Type {
        scalar: Scalar::Bool,
        lanes: 1,
    };
    /// An array, record or function: a node that can be read from, but has no value of its own.
    pub const AGGREGATE: Type = Type {
        scalar: Scalar::Bool,
        lanes: 0,
    };
    /// The lengths that a vector can have.
    pub const LANE_COUNTS: [u8; 5] = [2, 3, 4, 8, 16];

    pub fn new(scalar: Scalar, lanes: u8) -> Type {
        Type { scalar, lanes }
    }

    /// As many lanes of another scalar type.
    pub fn with(self, scalar: Scalar) -> Type {
        Type { scalar, ..self }
    }

    /// The type of one lane.
    pub fn lane(self) -> Type {
        self.scalar.into()
    }

    pub fn is_vector(self) -> bool {
        self.lanes > 1
    }

    /// Reads `f32`, `float32` or `f32x4`.
    pub fn from_name(name: &str) -> Option<Type> {
        if let Some(scalar) = Scalar::from_name(name) {
            return Some(scalar.into());
        }
        let (scalar, lanes) = name.rsplit_once(['x', 'X'])?;
        let lanes = lanes.parse().ok()?;
        if !Type::LANE_COUNTS.contains(&lanes) {
            return None;
        }
        Some(Type::new(Scalar::from_name(scalar)?, lanes))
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

#[cfg(test)]
mod tests {
    use super::*;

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
