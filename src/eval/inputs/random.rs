//! Pseudo-random values that depend on a seed alone, and so are the same on every machine.

use super::edge_values;
use crate::eval::word::Format;
use crate::ir::{Scalar, Value};

/// 2⁶⁴ divided by the golden ratio. Its multiples spread evenly over the 64-bit numbers.
const GOLDEN_GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;
const FIRST_MULTIPLIER: u64 = 0xbf58_476d_1ce4_e5b9;
const SECOND_MULTIPLIER: u64 = 0x94d0_49bb_1331_11eb;

/// One round of SplitMix64: nearby seeds give unrelated bits.
pub fn mix(seed: u64) -> u64 {
    let bits = seed.wrapping_add(GOLDEN_GAMMA);
    let bits = (bits ^ bits >> 30).wrapping_mul(FIRST_MULTIPLIER);
    let bits = (bits ^ bits >> 27).wrapping_mul(SECOND_MULTIPLIER);
    bits ^ bits >> 31
}

/// An edge value, a small number or random bits, as `seed` decides.
pub fn pick(scalar: Scalar, seed: u64) -> Value {
    let choice = mix(seed);
    let bits = mix(!seed);
    if scalar.is_complex() {
        return Value::from_parts(pick(scalar.part(), choice), pick(scalar.part(), bits));
    }

    let width = u64::from(scalar.bits());
    // From -16 to 64, which has every shift count.
    let small = (bits % 81) as i32 - 16;
    match choice % 8 {
        0..=2 => {
            let edges = edge_values(scalar);
            edges[(bits % edges.len() as u64) as usize]
        }
        3 | 4 => Value::whole(scalar, small),
        // Sevenths have to be rounded.
        5 if scalar.is_float() => Value::from_float(scalar, f64::from(small) / 7.0),
        // A power of two.
        5 => Value::from_bits(scalar, 1 << (bits % width)),
        // Random bits are nearly always huge, so these have a random length.
        6 if scalar.is_int() => {
            let leading_zeros = (choice >> 8) % width;
            Value::from_bits(scalar, (u128::from(bits) & scalar.mask()) >> leading_zeros)
        }
        _ => Value::from_bits(scalar, bits.into()),
    }
}

/// The number of fixed inputs at which the optimizer knows the value of each integer node.
pub const SAMPLE_COUNT: usize = 8;

/// The words that the integer or `bool` variable with the name numbered `name` has at those inputs.
///
/// The first are small, so that they keep promises and meet conditions. The last are large, so
/// that arithmetic wraps.
pub fn sample_words(name: u32, scalar: Scalar) -> [i64; SAMPLE_COUNT] {
    // The size of the word at each input.
    const RANDOM_BITS: [u32; SAMPLE_COUNT] = [3, 3, 5, 5, 9, 15, 64, 4];
    // The words at the first so many inputs have no sign.
    const NEVER_NEGATIVE: usize = 3;

    let mut words = [0; SAMPLE_COUNT];
    let mut state = (u64::from(name) + 1).wrapping_mul(GOLDEN_GAMMA);
    for (input, word) in words.iter_mut().enumerate() {
        state = (state ^ state >> 29).wrapping_mul(FIRST_MULTIPLIER);
        let dropped_bits = 64 - RANDOM_BITS[input];
        *word = if input < NEVER_NEGATIVE {
            (state >> dropped_bits) as i64
        } else {
            state as i64 >> dropped_bits
        };
    }

    // The last lies around the greatest signed value.
    let last = &mut words[SAMPLE_COUNT - 1];
    *last = last.wrapping_add(scalar.signed().greatest() as i64);
    words.map(|word| Format::of(scalar).wrap(word))
}
