//! Circuits for integer arithmetic.

use super::{Bit, Bits, Circuit};
use crate::prove::term::Sign;

/// `value` in two's complement.
pub fn constant(value: i128, width: usize) -> Bits {
    (0..width)
        .map(|at| Bit::FALSE.negated_if(value >> at.min(127) & 1 == 1))
        .collect()
}

pub fn top(word: &[Bit]) -> Bit {
    word[word.len() - 1]
}

pub fn resize(word: &[Bit], sign: Sign, width: usize) -> Bits {
    let fill = if sign == Sign::Signed {
        top(word)
    } else {
        Bit::FALSE
    };
    (0..width)
        .map(|at| word.get(at).copied().unwrap_or(fill))
        .collect()
}

/// `word` with zeros below it, to make `width` bits.
pub fn pad_below(word: &[Bit], width: usize) -> Bits {
    [&constant(0, width.saturating_sub(word.len())), word].concat()
}

pub fn complement(word: &[Bit]) -> Bits {
    word.iter().map(|&bit| !bit).collect()
}

impl Circuit {
    pub fn bitwise(
        &mut self,
        a: &[Bit],
        b: &[Bit],
        gate: impl Fn(&mut Circuit, Bit, Bit) -> Bit,
    ) -> Bits {
        a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect()
    }

    pub fn select(&mut self, condition: Bit, then: &[Bit], otherwise: &[Bit]) -> Bits {
        self.bitwise(then, otherwise, |circuit, then, otherwise| {
            circuit.choose(condition, then, otherwise)
        })
    }

    pub fn keep_if(&mut self, condition: Bit, word: &[Bit]) -> Bits {
        word.iter().map(|&bit| self.and(condition, bit)).collect()
    }

    pub fn equal(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        let differences = self.bitwise(a, b, Circuit::xor);
        !self.any(&differences)
    }

    pub fn less(&mut self, sign: Sign, a: &[Bit], b: &[Bit]) -> Bit {
        (0..a.len()).fold(Bit::FALSE, |less, at| {
            let is_sign = sign == Sign::Signed && at == a.len() - 1;
            self.majority([a[at].negated_if(!is_sign), b[at].negated_if(is_sign), less])
        })
    }

    /// The sum, and the carry out of it.
    pub fn add_carrying(&mut self, a: &[Bit], b: &[Bit], mut carry: Bit) -> (Bits, Bit) {
        let mut sum = Bits::with_capacity(a.len());
        for (&a, &b) in a.iter().zip(b) {
            let half = self.xor(a, b);
            sum.push(self.xor(half, carry));
            carry = self.majority([a, b, carry]);
        }
        (sum, carry)
    }

    pub fn add(&mut self, a: &[Bit], b: &[Bit]) -> Bits {
        self.add_carrying(a, b, Bit::FALSE).0
    }

    pub fn subtract(&mut self, a: &[Bit], b: &[Bit]) -> Bits {
        self.add_carrying(a, &complement(b), Bit::TRUE).0
    }

    pub fn increment_if(&mut self, condition: Bit, word: &[Bit]) -> Bits {
        self.add_carrying(word, &constant(0, word.len()), condition)
            .0
    }

    /// Flips every bit above the lowest one that is set.
    pub fn negate_if(&mut self, condition: Bit, word: &[Bit]) -> Bits {
        let mut any_below = Bit::FALSE;
        let flip = |&bit: &Bit| {
            let flips = self.and(condition, any_below);
            any_below = self.or(any_below, bit);
            self.xor(bit, flips)
        };
        word.iter().map(flip).collect()
    }

    /// The low half of the product.
    pub fn multiply(&mut self, a: &[Bit], b: &[Bit]) -> Bits {
        // The order depends on the low bits first, so that a wider product shares the gates of a narrower one.
        let is_constant = |word: &[Bit]| word.iter().all(|bit| bit.is_constant());
        let (a, b) = if (!is_constant(a), a) < (!is_constant(b), b) {
            (b, a)
        } else {
            (a, b)
        };
        let rows = |word: &[Bit]| word.iter().filter(|&&bit| bit != Bit::FALSE).count();
        if is_constant(b) {
            let negated = self.negate_if(Bit::TRUE, b);
            if rows(&negated) + 1 < rows(b) {
                let product = self.multiply(a, &negated);
                return self.negate_if(Bit::TRUE, &product);
            }
        }
        let mut product = constant(0, a.len());
        for (at, &digit) in b
            .iter()
            .enumerate()
            .filter(|(_, digit)| **digit != Bit::FALSE)
        {
            let row = self.keep_if(digit, &a[..a.len() - at]);
            let sum = self.add(&product[at..], &row);
            product[at..].copy_from_slice(&sum);
        }
        product
    }

    pub fn multiply_wide(&mut self, sign: Sign, a: &[Bit], b: &[Bit]) -> Bits {
        let width = a.len() + b.len();
        self.multiply(&resize(a, sign, width), &resize(b, sign, width))
    }

    /// One step of long division: takes `divisor` from `remainder` if it goes, and says whether it did.
    pub fn reduce(&mut self, remainder: &mut Bits, divisor: &[Bit]) -> Bit {
        let (low, high) = divisor.split_at(divisor.len().min(remainder.len()));
        let low = complement(&resize(low, Sign::Unsigned, remainder.len()));
        let ((difference, no_borrow), is_too_wide) = (
            self.add_carrying(remainder, &low, Bit::TRUE),
            self.any(high),
        );
        let goes = self.and(no_borrow, !is_too_wide);
        *remainder = self.select(goes, &difference, remainder);
        goes
    }

    /// The truncated quotient and the remainder. Both are 0 for a zero divisor.
    pub fn divide(&mut self, sign: Sign, a: &[Bit], b: &[Bit]) -> [Bits; 2] {
        let [a_is_negative, b_is_negative] = [a, b].map(|word| {
            if sign == Sign::Signed {
                top(word)
            } else {
                Bit::FALSE
            }
        });
        let (dividend, divisor) = (
            self.negate_if(a_is_negative, a),
            self.negate_if(b_is_negative, b),
        );
        let (mut quotient, mut remainder) = (constant(0, a.len()), Bits::new());
        for at in (0..a.len()).rev() {
            remainder.insert(0, dividend[at]);
            quotient[at] = self.reduce(&mut remainder, &divisor);
        }
        let (signs_differ, has_divisor) = (self.xor(a_is_negative, b_is_negative), self.any(b));
        [(signs_differ, quotient), (a_is_negative, remainder)].map(|(is_negative, size)| {
            let signed = self.negate_if(is_negative, &size);
            self.keep_if(has_divisor, &signed)
        })
    }

    /// Shifts right by a count of any size, and says whether a set bit fell out.
    pub fn shift_right(&mut self, word: &[Bit], count: &[Bit], fill: Bit) -> (Bits, Bit) {
        let stages = count
            .len()
            .min(word.len().next_power_of_two().ilog2() as usize);
        let is_huge = self.any(&count[stages..]);
        let (mut word, mut lost) = (word.to_vec(), Bit::FALSE);
        for (stage, &shifts) in count[..stages].iter().chain([&is_huge]).enumerate() {
            let distance = word.len().min(1 << stage);
            let falling = self.any(&word[..distance]);
            let falls = self.and(shifts, falling);
            lost = self.or(lost, falls);
            word = self.select(
                shifts,
                &[&word[distance..], &vec![fill; distance]].concat(),
                &word,
            );
        }
        (word, lost)
    }

    pub fn shift_left(&mut self, word: &[Bit], count: &[Bit]) -> Bits {
        let reversed: Bits = word.iter().rev().copied().collect();
        self.shift_right(&reversed, count, Bit::FALSE)
            .0
            .into_iter()
            .rev()
            .collect()
    }

    /// Shifts left until the top bit is set, and gives the distance too. Zero stays zero.
    pub fn normalise(&mut self, word: &[Bit]) -> (Bits, Bits) {
        let stages = word.len().next_power_of_two().ilog2() as usize;
        let (mut word, mut distance) = (word.to_vec(), constant(0, stages));
        for stage in (0..stages).rev() {
            let (kept, leaving) = word.split_at(word.len() - (1 << stage));
            distance[stage] = !self.any(leaving);
            word = self.select(distance[stage], &pad_below(kept, word.len()), &word);
        }
        (word, distance)
    }

    pub fn leading_zeros(&mut self, word: &[Bit]) -> Bits {
        let width = word.len();
        let if_set = |count: Bits, at: usize| {
            self.select(word[at], &constant((width - 1 - at) as i128, width), &count)
        };
        (0..width).fold(constant(width as i128, width), if_set)
    }

    /// Adds up halves. The depth of the calls is the logarithm of the width.
    pub fn popcount(&mut self, word: &[Bit]) -> Bits {
        if word.len() == 1 {
            return word.to_vec();
        }
        let (low, high) = word.split_at(word.len() / 2);
        let [low, high] =
            [low, high].map(|half| resize(&self.popcount(half), Sign::Unsigned, word.len()));
        self.add(&low, &high)
    }
}
