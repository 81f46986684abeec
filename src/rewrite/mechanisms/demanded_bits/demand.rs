//! The transfer function of demanded bits: which bits of an operand can reach some bits of the result.

use crate::ir::Op::*;
use crate::ir::{Arena, Id, Scalar, Value};

pub fn all_bits(scalar: Scalar) -> u64 {
    scalar.mask() as u64
}

pub fn sign_bit(scalar: Scalar) -> u64 {
    Value::sign_bit(scalar) as u64
}

pub fn lowest_bit(mask: u64) -> u64 {
    mask & mask.wrapping_neg()
}

/// All bits up to the highest of `mask`: those that can carry into it.
pub fn and_below(mask: u64) -> u64 {
    u64::MAX.checked_shr(mask.leading_zeros()).unwrap_or(0)
}

/// All bits from the lowest of `mask` up: those that a right shift can move into it.
pub fn and_above(mask: u64) -> u64 {
    !and_below(lowest_bit(mask)) | mask
}

pub fn is_subset(bits: u64, of: u64) -> bool {
    bits & !of == 0
}

/// The bits of a value that are known to be 0, and those known to be 1.
#[derive(Clone, Copy, Default)]
pub struct KnownBits {
    pub zeros: u64,
    pub ones: u64,
}

impl KnownBits {
    pub fn of_constant(arena: &Arena, id: Id) -> Option<KnownBits> {
        let value = arena.value(id)?;
        Some(KnownBits {
            zeros: (value.bits ^ value.scalar.mask()) as u64,
            ones: value.bits as u64,
        })
    }
}

/// The bits of `x` that the comparison `id` reads, if that is an inequality of `x` with a constant. `x < 0` reads the
/// sign, and `x < 16` all but the low four bits.
pub fn bits_compared(arena: &Arena, id: Id) -> Option<u64> {
    let past_bound = match arena.op(id) {
        Lt | Ge => 0,
        Le | Gt => 1,
        _ => return None,
    };
    let scalar = arena.scalar(arena.arg(id, 0));
    if !scalar.is_machine_int() {
        return None;
    }
    let values_below = arena.int_value(arena.arg(id, 1))? + past_bound - scalar.least();
    Some(and_above(values_below as u64) & all_bits(scalar))
}

/// The bits of `args[position]` that can reach the bits `mask` of `id`. `other` is about the other operand.
pub fn demand(
    arena: &Arena,
    id: Id,
    args: &[Id],
    position: usize,
    mask: u64,
    other: KnownBits,
) -> Option<u64> {
    let own = arena.scalar(args[position]);
    if !own.is_machine_int() {
        return None;
    }
    let all = all_bits(own);
    let count_bits = arena.scalar(id).bits() - 1;
    let last = arena.value(args[args.len() - 1]);
    let count = last.map(|count| count.bits as u32 & count_bits);
    // The bits past `kept` are copies of the sign.
    let sign_if_past = |kept: u64| {
        if own.is_signed() && !is_subset(mask, kept) {
            sign_bit(own)
        } else {
            0
        }
    };

    let demanded = match (arena.op(id), count) {
        (And, _) => mask & !other.zeros,
        (Or, _) => mask & !other.ones,
        (Xor | Not | Select, _) => mask,
        // Nothing carries out of the low bits to which only zeros are added.
        (op @ (Add | Sub), _) if op == Add || position == 0 => {
            let low_zeros = other.zeros & !other.zeros.wrapping_add(1);
            and_below(mask) & (and_above(mask) | !low_zeros)
        }
        (Sub | Neg, _) => and_below(mask),
        (Rem, _) if position == 0 => {
            let divisor = u64::try_from(last?.int())
                .ok()
                .filter(|divisor| divisor.is_power_of_two())?;
            (divisor - 1) | sign_if_past(0)
        }
        (Mul, _) => {
            let low_zeros = other.zeros.trailing_ones();
            and_below(mask).checked_shr(low_zeros).unwrap_or(0)
        }
        (Shl | Shr | Rotl | Rotr, _) if position == 1 => count_bits.into(),
        (Shl, Some(count)) => mask >> count,
        (Shl, None) => and_below(mask),
        (Shr, Some(count)) => (mask << count) | sign_if_past(all >> count),
        (Shr, None) => and_above(mask),
        (Cast, _) => mask | sign_if_past(all),
        _ => return None,
    };
    Some(demanded & all)
}
