//! Edge values (boundary values): those at which rewrites tend to break, such as 0, -1, the ends
//! of a type, -0.0 and NaN.

use crate::ir::{Scalar, Value};
use std::sync::OnceLock;

/// The first so many edge values of a type are the common ones: the small numbers and the ends.
pub(super) const COMMON_EDGES: usize = 11;

/// The edge values of a type that is not weak, simplest first.
pub fn edge_values(scalar: Scalar) -> &'static [Value] {
    static TABLES: [OnceLock<Vec<Value>>; Scalar::ALL.len()] =
        [const { OnceLock::new() }; Scalar::ALL.len()];
    TABLES[scalar as usize].get_or_init(|| distinct_edges(scalar))
}

fn distinct_edges(scalar: Scalar) -> Vec<Value> {
    let candidates = if scalar.is_complex() {
        complex_edges(scalar)
    } else if scalar.is_float() {
        float_edges(scalar)
    } else {
        integer_edges(scalar)
    };
    let mut distinct = Vec::new();
    for value in candidates {
        if !distinct.contains(&value) {
            distinct.push(value);
        }
    }
    distinct
}

fn integer_edges(scalar: Scalar) -> Vec<Value> {
    let width = i128::from(scalar.bits());
    let top_bit = 1 << (scalar.bits() - 1);
    let numbers = [
        [0, 1, -1, 2, 3].as_slice(),
        // The ends of the signed type, where sums overflow.
        &[top_bit - 1, top_bit],
        &[-2, 4, 5, 7, 8, -3, -4, -8],
        // Where a shift's count becomes too large.
        &[width - 1, width, width + 1],
        &[top_bit + 1, top_bit / 2, top_bit - 2, 0x5555_5555_5555_5555],
    ];
    let value = |number: i128| Value::from_int(scalar, number);
    numbers.concat().into_iter().map(value).collect()
}

fn float_edges(scalar: Scalar) -> Vec<Value> {
    let greatest = Value::greatest(scalar).float();
    // From here on, not every whole number is a float.
    let last_exact = f64::from(scalar.precision()).exp2();
    let just_above_one = 1.0 + 2.0 / last_exact;
    let just_below_one = 1.0 - 1.0 / last_exact;
    let least_subnormal = Value::from_bits(scalar, 1).float();
    let least_normal = least_subnormal * last_exact / 2.0;

    let mut floats = vec![0.0, 1.0, -0.0, -1.0, 2.0, 3.0, 0.1];
    floats.extend([f64::INFINITY, f64::NEG_INFINITY, f64::NAN, greatest]);
    let sizes = [
        // The halves are ties for `round`, and `1.0 / 49.0 * 49.0` is not 1.0.
        [0.5, 2.0, 1.5, 2.5, 7.0, 10.0, 49.0].as_slice(),
        &[just_above_one, just_below_one, last_exact],
        &[least_subnormal, least_normal, greatest],
    ];
    for size in sizes.concat() {
        floats.extend([size, -size]);
    }
    let value = |float: f64| Value::from_float(scalar, float);
    floats.into_iter().map(value).collect()
}

fn complex_edges(scalar: Scalar) -> Vec<Value> {
    let parts = &edge_values(scalar.part())[..COMMON_EDGES];
    let mut values = Vec::new();
    for &imag in parts {
        for &real in parts {
            values.push(Value::from_parts(real, imag));
        }
    }
    values
}

/// Every way to give each of some types an edge value, simplest first.
///
/// Level `n` has the combinations that use edge value number `n` and none after it. For two
/// integers, level 0 is (0, 0), and level 1 is (1, 0), (0, 1) and (1, 1).
pub fn edge_combinations(scalars: &[Scalar]) -> impl Iterator<Item = Vec<Value>> + use<> {
    let edges: Vec<&[Value]> = scalars.iter().copied().map(edge_values).collect();
    let levels = edges.iter().map(|own| own.len()).max().unwrap_or(1);
    (0..levels).flat_map(move |level| combinations_at(level, &edges))
}

fn combinations_at(
    level: usize,
    edges: &[&'static [Value]],
) -> impl Iterator<Item = Vec<Value>> + use<> {
    let choices: Vec<&[Value]> = edges
        .iter()
        .map(|own| &own[..own.len().min(level + 1)])
        .collect();
    let lengths = choices.iter().map(|own| own.len());
    let count = lengths.fold(1, usize::saturating_mul);
    (0..count).filter_map(move |number| combination(number, &choices, level))
}

/// Reads `number` as digits that each pick one of `choices`, unless an earlier level has the result.
fn combination(mut number: usize, choices: &[&[Value]], level: usize) -> Option<Vec<Value>> {
    let mut values = Vec::with_capacity(choices.len());
    let mut highest_digit = 0;
    for own in choices {
        let digit = number % own.len();
        number /= own.len();
        values.push(own[digit]);
        highest_digit = highest_digit.max(digit);
    }
    if highest_digit < level {
        return None;
    }
    Some(values)
}
