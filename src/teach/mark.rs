//! What an answer earns, and why.

use crate::diagnostic::Diagnostic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Right,
    Wrong,
    /// It means the right thing, and has too many operations or moves.
    TooLarge,
    /// It is no answer to this exercise: it does not parse, or is of another kind.
    Invalid,
    Missing,
    /// The prover could say nothing, so a person has to look.
    Undecided,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        [
            "right",
            "wrong",
            "too-large",
            "invalid",
            "missing",
            "undecided",
        ][self as usize]
    }
}

/// Ordered from the weaker to the stronger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// A search found no counterexample.
    Tested,
    /// A proof, a counterexample or a direct computation leaves no doubt.
    Proved,
}

impl Evidence {
    pub fn name(self) -> &'static str {
        ["tested", "proved"][self as usize]
    }
}

#[derive(Clone, Debug)]
pub struct Mark {
    pub outcome: Outcome,
    pub evidence: Option<Evidence>,
    /// It does not give the solution away.
    pub reason: String,
    /// For an invalid answer, the fault with its place in the answer.
    pub fault: Option<Diagnostic>,
}

impl Mark {
    pub(super) fn new(
        outcome: Outcome,
        evidence: Option<Evidence>,
        reason: impl Into<String>,
    ) -> Mark {
        Mark {
            outcome,
            evidence,
            reason: reason.into(),
            fault: None,
        }
    }

    pub(super) fn right(reason: impl Into<String>) -> Mark {
        Mark::new(Outcome::Right, Some(Evidence::Proved), reason)
    }

    pub(super) fn wrong(reason: impl Into<String>) -> Mark {
        Mark::new(Outcome::Wrong, Some(Evidence::Proved), reason)
    }

    pub(super) fn invalid(fault: Diagnostic) -> Mark {
        Mark {
            outcome: Outcome::Invalid,
            evidence: None,
            reason: fault.full_message(),
            fault: Some(fault),
        }
    }

    pub(super) fn missing() -> Mark {
        Mark::new(Outcome::Missing, None, "there is no answer")
    }

    pub fn is_right(&self) -> bool {
        self.outcome == Outcome::Right
    }
}
