//! Restoring division.
//!
//! This is long division in base 2. Each step brings down the dividend's next bit and tries to
//! subtract the divisor from the remainder. If that borrows, the remainder is restored and the
//! quotient's bit is 0; otherwise the bit is 1. For 7 / 3, which is `111 / 11`, the steps try
//! `1 - 11`, `11 - 11` and `1 - 11`, which gives the quotient `010` and leaves `1`.
//!
//! After each step the remainder is below the divisor, unless that is zero. Signed division
//! divides the absolute values and then puts the signs back, so it truncates toward zero.

use super::words::{complement, constant, sign_bit, zero_extend};
use super::{Bit, Bits, Circuit};
use crate::prove::term::Sign;

pub struct Division {
    pub quotient: Bits,
    pub remainder: Bits,
}

impl Circuit {
    /// The truncated quotient and the remainder. Both are 0 for a zero divisor.
    pub fn divide(&mut self, sign: Sign, a: &[Bit], b: &[Bit]) -> Division {
        let dividend = self.absolute(sign, a);
        let divisor = self.absolute(sign, b);

        let mut quotient = constant(0, a.len());
        let mut remainder = Bits::new();
        for position in (0..a.len()).rev() {
            remainder.insert(0, dividend[position]);
            quotient[position] = self.try_subtract(&mut remainder, &divisor);
        }

        let signs_differ = self.xor(sign_bit(a, sign), sign_bit(b, sign));
        let has_divisor = self.any(b);
        let quotient = self.negate_if(signs_differ, &quotient);
        let quotient = self.keep_if(has_divisor, &quotient);
        let remainder = self.negate_if(sign_bit(a, sign), &remainder);
        let remainder = self.keep_if(has_divisor, &remainder);
        Division {
            quotient,
            remainder,
        }
    }

    /// One step: subtracts `divisor` from `remainder` unless it is larger, and says whether it
    /// did. The two may differ in width.
    pub fn try_subtract(&mut self, remainder: &mut Bits, divisor: &[Bit]) -> Bit {
        let width = remainder.len();
        let (low, high) = divisor.split_at(divisor.len().min(width));
        let subtrahend = zero_extend(low, width);

        // A subtraction carries exactly when it does not borrow.
        let difference = self.add_with_carry(remainder, &complement(&subtrahend), Bit::TRUE);
        let is_too_wide = self.any(high);
        let fits = self.and(difference.carry, !is_too_wide);

        *remainder = self.select(fits, &difference.sum, remainder);
        fits
    }
}
