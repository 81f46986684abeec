//! The shift-and-add multiplier.
//!
//! This is long multiplication in base 2. Each bit of one operand selects a row, which is the
//! other operand shifted to that bit's position, and the rows are added up: `x * 0b101` is
//! `x + (x << 2)`. The result is exact modulo 2 to the width, for either sign.
//!
//! The gates grow with the square of the width, and a SAT solver can rarely show that two
//! different wide multipliers agree. So the operands are put in a canonical order, which makes
//! `a * b` and `b * a` the same gates.

use super::words::{constant, resize};
use super::{Bit, Bits, Circuit};
use crate::prove::term::Sign;

impl Circuit {
    /// The low half of the product.
    pub fn multiply(&mut self, a: &[Bit], b: &[Bit]) -> Bits {
        if rank(a) < rank(b) {
            return self.multiply(b, a);
        }

        // `x * -1` would take a row for every bit, and `-(x * 1)` takes one and a negation.
        if is_constant(b) {
            let negated = self.negate(b);
            if count_rows(&negated) + 1 < count_rows(b) {
                let product = self.multiply(a, &negated);
                return self.negate(&product);
            }
        }

        let width = a.len();
        let mut product = constant(0, width);
        for (position, &digit) in b.iter().enumerate() {
            if digit == Bit::FALSE {
                continue;
            }
            let row = self.keep_if(digit, &a[..width - position]);
            let sum = self.add(&product[position..], &row);
            product[position..].copy_from_slice(&sum);
        }
        product
    }

    /// The whole product, which is as wide as both operands together.
    pub fn multiply_wide(&mut self, sign: Sign, a: &[Bit], b: &[Bit]) -> Bits {
        let width = a.len() + b.len();
        self.multiply(&resize(a, sign, width), &resize(b, sign, width))
    }

    /// Whether the signed product does not overflow: it is its own low half, sign-extended.
    pub fn product_fits(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        let product = self.multiply_wide(Sign::Signed, a, b);
        let from_low_half = resize(&product[..a.len()], Sign::Signed, product.len());
        self.equal(&product, &from_low_half)
    }
}

/// The operand of lower rank selects the rows, and a constant ranks lowest. Other words compare
/// by their low bits first, so that a wider product shares the gates of a narrower one.
fn rank(word: &[Bit]) -> impl Ord {
    (!is_constant(word), word)
}

fn is_constant(word: &[Bit]) -> bool {
    word.iter().all(|bit| bit.is_constant())
}

fn count_rows(multiplier: &[Bit]) -> usize {
    multiplier.iter().filter(|&&bit| bit != Bit::FALSE).count()
}
