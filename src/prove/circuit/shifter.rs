//! The barrel shifter.
//!
//! A shift by a constant is only wiring. A shift by an unknown count is a stage for each bit of
//! the count: stage k shifts by 2^k if that bit is set, and passes the word on otherwise. A shift
//! by 5, which is `101`, uses the stages for 1 and 4. So a word of n bits takes about n log n
//! multiplexers.
//!
//! A right shift also gives the sticky bit, which float rounding needs: it is set exactly when a
//! set bit fell off the end.

use super::words::{constant, pad_below, with_top};
use super::{Bit, Bits, Circuit};

pub struct Shifted {
    pub word: Bits,
    /// Whether a set bit was shifted out.
    pub sticky: Bit,
}

pub struct Normalised {
    pub word: Bits,
    /// How far the word was shifted left.
    pub distance: Bits,
}

impl Circuit {
    /// Shifts right by a count of any size, and brings in copies of `fill` at the top.
    pub fn shift_right(&mut self, word: &[Bit], count: &[Bit], fill: Bit) -> Shifted {
        // Each high bit of the count shifts everything out, so they share one last stage.
        let width = word.len();
        let (low_count, high_count) = count.split_at(count.len().min(stages_for(width)));
        let is_huge = self.any(high_count);

        let mut word = word.to_vec();
        let mut sticky = Bit::FALSE;
        for (stage, is_taken) in with_top(low_count, is_huge).into_iter().enumerate() {
            let (leaving, kept) = word.split_at(width.min(1 << stage));
            let any_leaving = self.any(leaving);
            let loses_a_bit = self.and(is_taken, any_leaving);
            sticky = self.or(sticky, loses_a_bit);

            let mut shifted = kept.to_vec();
            shifted.resize(width, fill);
            word = self.select(is_taken, &shifted, &word);
        }
        Shifted { word, sticky }
    }

    /// A right shift, seen in a mirror.
    pub fn shift_left(&mut self, word: &[Bit], count: &[Bit]) -> Bits {
        let mirrored: Bits = word.iter().rev().copied().collect();
        let mut shifted = self.shift_right(&mirrored, count, Bit::FALSE).word;
        shifted.reverse();
        shifted
    }

    /// Shifts left until the top bit is set. Zero stays zero.
    ///
    /// The stages run from the largest down, and each is taken if it shifts out only zeros.
    pub fn normalise(&mut self, word: &[Bit]) -> Normalised {
        let width = word.len();
        let stages = stages_for(width);

        let mut word = word.to_vec();
        let mut distance = constant(0, stages);
        for stage in (0..stages).rev() {
            let (kept, leaving) = word.split_at(width - (1 << stage));
            distance[stage] = !self.any(leaving);
            word = self.select(distance[stage], &pad_below(kept, width), &word);
        }
        Normalised { word, distance }
    }
}

/// The bits that a count needs to reach every position of a word.
fn stages_for(width: usize) -> usize {
    width.next_power_of_two().ilog2() as usize
}
