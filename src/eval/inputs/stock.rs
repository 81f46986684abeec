//! A stock of random values for each type, made once and then copied from.
//!
//! Drawing a value takes as long as a batch takes for dozens of operations on it. A search that
//! runs for every statement cannot afford that, and copying a slice costs next to nothing.

use super::{mix, pick};
use crate::ir::{Scalar, Value};
use std::sync::OnceLock;

const STOCK_SIZE: usize = 2048;

/// Fills a batch's column with the run of the stock that `seed` chooses. `scalar` is neither weak
/// nor complex. Columns with different seeds are, row by row, as good as independent.
pub fn fill_from_stock(column: &mut [i64], scalar: Scalar, seed: u64) {
    static STOCKS: [OnceLock<Vec<i64>>; Scalar::ALL.len()] =
        [const { OnceLock::new() }; Scalar::ALL.len()];
    let stock = STOCKS[scalar as usize].get_or_init(|| {
        let entry = |seed: u64| crate::eval::batch::entry(stock_value(scalar, seed));
        (0..STOCK_SIZE as u64).map(entry).collect()
    });

    let start = (mix(seed) % (STOCK_SIZE - column.len()) as u64) as usize;
    column.copy_from_slice(&stock[start..start + column.len()]);
}

/// Half of the integers are where `x * 2ⁿ + c` overflows, for a small `n` and a modest `c`: next to
/// the greatest or the least signed value, divided by a power of two.
fn stock_value(scalar: Scalar, seed: u64) -> Value {
    // Each random choice below takes one byte.
    let [choice, halvings, distance_bits, sign, low, high, ..] = mix(mix(seed)).to_le_bytes();
    if !scalar.is_int() || choice % 2 == 0 {
        return pick(scalar, seed).canonical();
    }

    // `n` is below 7, and more often 0 than not.
    let n = if choice % 4 == 1 { 0 } else { halvings % 7 };
    let end = scalar.signed().least() >> n;
    // The distance from that end has from 1 to 10 random bits.
    let distance = u16::from_le_bytes([low, high]) % (2 << (distance_bits % 10));
    let number = end + i128::from(distance);
    // The complement mirrors the least value to the greatest.
    Value::from_int(scalar, if sign % 2 == 0 { number } else { !number })
}
