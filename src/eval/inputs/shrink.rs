//! Shrinking: the values to try in place of one of a failing input, to make it easier to read.

use super::edge_values;
use crate::ir::Value;

/// The first so many edge values of a type are 0, 1 and the like.
const PLAINEST_EDGES: usize = 5;

/// The values that read more easily than `value`, simplest first: the plainest edge values,
/// then `value` with fewer digits, then the other edge values.
pub fn simpler_values(value: Value) -> Vec<Value> {
    let edges = edge_values(value.scalar);
    let (plainest, others) = edges.split_at(edges.len().min(PLAINEST_EDGES));
    let mut candidates = [plainest, &shortened(value), others].concat();
    if let Some(position) = candidates.iter().position(|&candidate| candidate == value) {
        candidates.truncate(position);
    }
    candidates
}

/// An integer's low bits, which are all that a shift reads of its count, or a float rounded to a
/// few decimals.
fn shortened(value: Value) -> Vec<Value> {
    let scalar = value.scalar;
    let mut shortened = Vec::new();
    if scalar.is_float() {
        for scale in [1.0, 10.0, 100.0] {
            let rounded = (value.float() * scale).round() / scale;
            shortened.push(Value::from_float(scalar, rounded));
        }
    } else if scalar.is_int() {
        for mask in [0x1f, 0x3f, 0x7f, 0xff, 0xffff] {
            shortened.push(Value::from_bits(scalar, value.bits & mask));
        }
    }
    // A huge float is its own rounding, and must not come before the edge values.
    shortened.retain(|candidate| !candidate.any_float(|float| float.abs() > 1e6));
    shortened
}
