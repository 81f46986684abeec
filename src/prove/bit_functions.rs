//! The functions that count or reorder the bits of one integer.
//!
//! All that the prover knows of each is in this file: its operation, its range, its circuit and
//! its SMT-LIB. To add one, add a variant, and the compiler names the rest. An operation that
//! existing terms can spell needs no variant: `lower/integer.rs` writes `ctz(x)` as
//! `clz(bitreverse(x))`.

use super::circuit::words::{constant, zero_extend};
use super::circuit::{Bit, Bits, Circuit};
use super::smt::text::{extended, extract, literal};
use super::term::Sign;
use crate::ir::IntOp;

/// A function of one integer, whose result has the same width and does not depend on the sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BitFunction {
    Popcount,
    Clz,
    Reverse,
}

impl BitFunction {
    /// The operation that gives the function its meaning.
    pub fn op(self) -> IntOp {
        match self {
            BitFunction::Popcount => IntOp::Popcount,
            BitFunction::Clz => IntOp::Clz,
            BitFunction::Reverse => IntOp::BitReverse,
        }
    }

    /// Whether the result is a number of bits, and so lies between 0 and the width.
    pub fn is_count(self) -> bool {
        match self {
            BitFunction::Popcount | BitFunction::Clz => true,
            BitFunction::Reverse => false,
        }
    }

    pub fn circuit(self, circuit: &mut Circuit, word: &[Bit]) -> Bits {
        match self {
            BitFunction::Popcount => {
                // Order does not matter, so the same bits in another order can share the gates.
                let mut sorted = word.to_vec();
                sorted.sort();
                adder_tree(circuit, &sorted)
            }
            BitFunction::Clz => priority_encoder(circuit, word),
            BitFunction::Reverse => word.iter().rev().copied().collect(),
        }
    }

    /// The function of the bit-vector `word`, spelled out bit by bit, since SMT-LIB lacks it.
    pub fn smt_lib(self, word: &str, width: u32) -> String {
        let bit = |position: u32| extract(position, position, word);
        match self {
            BitFunction::Popcount => {
                let mut sum = literal(width, 0);
                for position in 0..width {
                    let summand = extended(Sign::Unsigned, width - 1, &bit(position));
                    sum = format!("(bvadd {sum} {summand})");
                }
                sum
            }
            BitFunction::Clz => {
                let mut count = literal(width, width.into());
                for position in 0..width {
                    let zeros_above = literal(width, (width - 1 - position).into());
                    count = format!("(ite (= {} #b1) {zeros_above} {count})", bit(position));
                }
                count
            }
            BitFunction::Reverse => {
                let mut reversed = bit(0);
                for position in 1..width {
                    reversed = format!("(concat {reversed} {})", bit(position));
                }
                reversed
            }
        }
    }
}

/// The number of set bits: that of the low half plus that of the high half.
fn adder_tree(circuit: &mut Circuit, word: &[Bit]) -> Bits {
    let width = word.len();
    if width == 1 {
        return word.to_vec();
    }
    let (low, high) = word.split_at(width / 2);
    let in_low = adder_tree(circuit, low);
    let in_high = adder_tree(circuit, high);
    circuit.add(&zero_extend(&in_low, width), &zero_extend(&in_high, width))
}

/// The number of leading zeros. Each set bit overrides the answer of those below it.
fn priority_encoder(circuit: &mut Circuit, word: &[Bit]) -> Bits {
    let width = word.len();
    let mut count = constant(width as i128, width);
    for (position, &bit) in word.iter().enumerate() {
        let zeros_above = constant((width - 1 - position) as i128, width);
        count = circuit.select(bit, &zeros_above, &count);
    }
    count
}
