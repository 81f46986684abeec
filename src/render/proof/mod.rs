//! Verdicts and findings, as text and as JSON.

pub mod json;
pub mod text;

use crate::prove::Verdict;

/// How many rules got each verdict.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally([usize; VERDICTS.len()]);

const VERDICTS: [Verdict; 5] = [
    Verdict::Proved,
    Verdict::Tested,
    Verdict::Refuted,
    Verdict::Unknown,
    Verdict::Unsupported,
];

impl Tally {
    pub fn add(&mut self, verdict: Verdict) {
        self.0
            .iter_mut()
            .zip(VERDICTS)
            .for_each(|(count, own)| *count += usize::from(own == verdict));
    }

    fn total(&self) -> usize {
        self.0.iter().sum()
    }

    fn counts(&self) -> impl Iterator<Item = (Verdict, usize)> {
        VERDICTS.into_iter().zip(self.0)
    }
}
