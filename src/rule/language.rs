//! The languages that a rule can come from, and how that changes the way it matches and builds.

use crate::ir::{Arena, Id, Op, Scalar};
use serde::{Deserialize, Serialize};

/// The language in which a rule was written. Its patterns use pleat's operations in either case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Language {
    Pleat,
    /// Mesa's intermediate representation, in some [`Dialect`](super::Dialect).
    Nir,
}

impl Language {
    /// Whether `i32` and `u32` are two types. In NIR they are one, and an opcode says which is meant.
    pub fn types_have_signs(self) -> bool {
        self == Language::Pleat
    }

    /// Whether every shift's count has one width, whatever is shifted. In NIR it is 32 bits, while
    /// the 3 in pleat's `x << 3` has the type of `x`.
    pub fn counts_have_one_width(self) -> bool {
        self == Language::Nir
    }

    /// The bits of the integer `id`, as `scalar` of the same width.
    pub fn with_sign(self, arena: &mut Arena, id: Id, scalar: Scalar) -> Id {
        match self {
            Language::Pleat => arena.reinterpret(id, scalar),
            Language::Nir => with_sign(arena, id, scalar),
        }
    }
}

/// The integer `id` as `scalar` of the same width. If `id` converts another integer or a `bool`,
/// that one is converted directly: `i32(x)` as a `u32` is `u32(x)`, and not `u32(i32(x))`.
pub fn with_sign(arena: &mut Arena, id: Id, scalar: Scalar) -> Id {
    if scalar.is_int()
        && let Some([operand]) = arena.as_op(arena.under_sign_casts(id), Op::Cast)
        && (arena.scalar(operand).is_int() || arena.scalar(operand) == Scalar::Bool)
    {
        return arena.cast(operand, scalar);
    }
    arena.reinterpret(id, scalar)
}
