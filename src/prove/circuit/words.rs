//! Words of wires, and the ripple-carry adder with its relatives.
//!
//! A ripple-carry adder adds as one does by hand, from the lowest bit up. Each position is a full
//! adder: its sum is `a ^ b ^ carry`, and its carry out is the majority of the three. For
//! `011 + 001` the two low positions carry, which gives `100`. Hardware avoids this adder for its
//! depth, but a solver cares about the number of gates, and it takes only three a bit.
//!
//! Subtraction is `a + !b + 1`, and a comparison is a subtractor's chain of borrows with no sums.
//! Words are lowest bit first, and both operands of an operation have one width.

use super::{Bit, Bits, Circuit};
use crate::prove::term::Sign;

/// `value` in two's complement.
pub fn constant(value: i128, width: usize) -> Bits {
    // Past the top of an `i128`, each bit is its sign.
    let is_set = |position: usize| (value >> position.min(127)) & 1 == 1;
    (0..width).map(is_set).map(Bit::constant).collect()
}

pub fn top(word: &[Bit]) -> Bit {
    word[word.len() - 1]
}

pub fn without_top(word: &[Bit]) -> &[Bit] {
    &word[..word.len() - 1]
}

/// `word` with one more bit above it.
pub fn with_top(word: &[Bit], top: Bit) -> Bits {
    [word, &[top]].concat()
}

/// Whether `word` is negative when it is read with `sign`.
pub fn sign_bit(word: &[Bit], sign: Sign) -> Bit {
    match sign {
        Sign::Signed => top(word),
        Sign::Unsigned => Bit::FALSE,
    }
}

/// `word` at another width: extended as `sign` says, or truncated.
pub fn resize(word: &[Bit], sign: Sign, width: usize) -> Bits {
    let mut resized = word.to_vec();
    resized.resize(width, sign_bit(word, sign));
    resized
}

/// `word` with zeros above it, to make `width` bits. A longer word is truncated.
pub fn zero_extend(word: &[Bit], width: usize) -> Bits {
    resize(word, Sign::Unsigned, width)
}

/// `word` with zeros below it, to make at least `width` bits.
pub fn pad_below(word: &[Bit], width: usize) -> Bits {
    let mut padded = constant(0, width.saturating_sub(word.len()));
    padded.extend(word);
    padded
}

/// `word << 1`, which drops its top bit.
pub fn doubled(word: &[Bit]) -> Bits {
    pad_below(without_top(word), word.len())
}

pub fn complement(word: &[Bit]) -> Bits {
    word.iter().map(|&bit| !bit).collect()
}

/// What comes out of an adder.
pub struct Addition {
    pub sum: Bits,
    pub carry: Bit,
}

impl Circuit {
    /// One `gate` for each position of `a` and `b`, as far as the shorter goes.
    pub fn bitwise(
        &mut self,
        a: &[Bit],
        b: &[Bit],
        gate: impl Fn(&mut Circuit, Bit, Bit) -> Bit,
    ) -> Bits {
        let mut result = Bits::with_capacity(a.len());
        for (&a, &b) in a.iter().zip(b) {
            result.push(gate(self, a, b));
        }
        result
    }

    /// `condition ? then : otherwise`.
    pub fn select(&mut self, condition: Bit, then: &[Bit], otherwise: &[Bit]) -> Bits {
        self.bitwise(then, otherwise, |circuit, then, otherwise| {
            circuit.mux(condition, then, otherwise)
        })
    }

    /// `condition ? word : 0`.
    pub fn keep_if(&mut self, condition: Bit, word: &[Bit]) -> Bits {
        let mut kept = Bits::with_capacity(word.len());
        for &bit in word {
            kept.push(self.and(condition, bit));
        }
        kept
    }

    /// `a & b != 0`.
    pub fn overlap(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        let common = self.bitwise(a, b, Circuit::and);
        self.any(&common)
    }

    pub fn equal(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        let differences = self.bitwise(a, b, Circuit::xor);
        !self.any(&differences)
    }

    /// `a < b`, which is whether `a - b` borrows.
    pub fn less(&mut self, sign: Sign, a: &[Bit], b: &[Bit]) -> Bit {
        let mut borrow = Bit::FALSE;
        for position in 0..a.len() {
            let is_sign_bit = sign == Sign::Signed && position == a.len() - 1;
            borrow = if is_sign_bit {
                // A set sign bit makes a number smaller, so the two operands trade places.
                self.majority([a[position], !b[position], borrow])
            } else {
                self.majority([!a[position], b[position], borrow])
            };
        }
        borrow
    }

    /// `a + b + carry`, by a ripple-carry adder.
    pub fn add_with_carry(&mut self, a: &[Bit], b: &[Bit], mut carry: Bit) -> Addition {
        let mut sum = Bits::with_capacity(a.len());
        for (&a, &b) in a.iter().zip(b) {
            let half_sum = self.xor(a, b);
            sum.push(self.xor(half_sum, carry));
            carry = self.majority([a, b, carry]);
        }
        Addition { sum, carry }
    }

    pub fn add(&mut self, a: &[Bit], b: &[Bit]) -> Bits {
        self.add_with_carry(a, b, Bit::FALSE).sum
    }

    pub fn subtract(&mut self, a: &[Bit], b: &[Bit]) -> Bits {
        self.add_with_carry(a, &complement(b), Bit::TRUE).sum
    }

    pub fn increment_if(&mut self, condition: Bit, word: &[Bit]) -> Bits {
        let zero = constant(0, word.len());
        self.add_with_carry(word, &zero, condition).sum
    }

    pub fn negate(&mut self, word: &[Bit]) -> Bits {
        self.negate_if(Bit::TRUE, word)
    }

    /// Negation flips every bit above the lowest one that is set: `0110` becomes `1010`.
    pub fn negate_if(&mut self, condition: Bit, word: &[Bit]) -> Bits {
        let mut result = Bits::with_capacity(word.len());
        let mut any_below = Bit::FALSE;
        for &bit in word {
            let flips = self.and(condition, any_below);
            any_below = self.or(any_below, bit);
            result.push(self.xor(bit, flips));
        }
        result
    }

    /// The absolute value of `word` when it is read with `sign`, as an unsigned word.
    pub fn absolute(&mut self, sign: Sign, word: &[Bit]) -> Bits {
        self.negate_if(sign_bit(word, sign), word)
    }
}
