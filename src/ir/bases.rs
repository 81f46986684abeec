//! The bases in which a statement's literals were written, so that `0xff` is not printed as `255`.
//!
//! A base cannot be part of a node: hash-consing has to make `0xff` and `255` one constant, or
//! `x & 0xff` and `x & 255` would count as different. So the arena keeps the bases beside its
//! nodes, by value. They bear on printing only.

use super::{Op, Signature};
use rustc_hash::FxHashMap;

/// How the digits of a number are written. `digits` counts leading zeros: `0x00ff` has 4.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Decimal,
    Hex { digits: u8 },
    Octal { digits: u8 },
    Binary { digits: u8 },
}

/// What a constant is to its user. It tells the two 16s of `(x & 0x10) + 16` apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Number,
    /// An operand of `&`, `|`, `^` or `~`.
    Mask,
    /// The count of a shift or a rotation.
    Count,
}

impl Role {
    /// The role of the operand of `user` at `position`.
    pub fn of(user: Op, position: usize) -> Role {
        match user {
            Op::And | Op::Or | Op::Xor | Op::Not => Role::Mask,
            _ if user.signature() == Signature::Shift && position == 1 => Role::Count,
            _ => Role::Number,
        }
    }
}

/// The first base in which each value was written, in each role.
#[derive(Clone, Debug, Default)]
pub struct Bases {
    /// For each integer, a base for each [`Role`].
    integers: FxHashMap<i128, [Option<Base>; 3]>,
    /// The digits of each float that was written in hex, by its bits as an `f64`.
    hex_floats: FxHashMap<u64, String>,
}

impl Bases {
    pub fn note_integer(&mut self, value: i128, role: Role, base: Base) {
        let by_role = self.integers.entry(value).or_default();
        by_role[role as usize].get_or_insert(base);
    }

    pub fn note_hex_float(&mut self, value: f64, digits: &str) {
        self.hex_floats.insert(value.to_bits(), digits.to_owned());
    }

    /// The base in which `value` was written in this very role, if it was.
    pub fn in_role(&self, value: i128, role: Role) -> Option<Base> {
        self.integers.get(&value)?[role as usize]
    }

    /// The base in which `value` was written, if it was.
    pub fn of_integer(&self, value: i128, role: Role) -> Option<Base> {
        let [number, mask, count] = *self.integers.get(&value)?;
        // A rewrite may turn a mask into a number. A count that equals either does so by chance.
        match role {
            Role::Number => number.or(mask),
            Role::Mask => mask.or(number),
            Role::Count => count,
        }
    }

    pub fn of_hex_float(&self, value: f64) -> Option<&str> {
        self.hex_floats.get(&value.to_bits()).map(String::as_str)
    }
}
