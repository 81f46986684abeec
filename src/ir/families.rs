//! A summary of the operations in an expression, by their families.
//!
//! The arena keeps one for each node: its own family, with those of its operands. So a mechanism for shifts can turn
//! away from an expression that has none with one test, however deep that is.

use super::Op;

/// A set of families of operations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Families(u8);

impl Families {
    /// Every operation is in this one, and so is every leaf.
    pub const ANY: Families = Families(1);
    pub const BITWISE: Families = Families(1 << 1);
    /// Rotations too.
    pub const SHIFT: Families = Families(1 << 2);
    pub const QUOTIENT: Families = Families(1 << 3);
    pub const REMAINDER: Families = Families(1 << 4);
    pub const CONVERSION: Families = Families(1 << 5);
    /// `min` and `max`.
    pub const EXTREME: Families = Families(1 << 6);
    /// Every operation whose first operand is a condition, such as `&&`, `?:` and `i32(c)`.
    pub const LOGIC: Families = Families(1 << 7);

    /// The families of `op`, but for `LOGIC`, which depends on the types.
    pub(super) fn of(op: Op) -> Families {
        use Op::*;
        let own = match op {
            And | Or | Xor | Not => Families::BITWISE,
            Shl | Shr | Rotl | Rotr | BitReverse => Families::SHIFT,
            Div | FloorDiv => Families::QUOTIENT,
            Rem | Mod => Families::REMAINDER,
            Cast | Bitcast | UnpackLow | UnpackHigh => Families::CONVERSION,
            Min | Max => Families::EXTREME,
            _ => Families::ANY,
        };
        own.or(Families::ANY)
    }

    pub const fn or(self, other: Families) -> Families {
        Families(self.0 | other.0)
    }

    pub fn overlaps(self, other: Families) -> bool {
        self.0 & other.0 != 0
    }
}
