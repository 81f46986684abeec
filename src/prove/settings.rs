//! How much work a proof may take, and who may stop or help it.

use std::time::Duration;

/// How long an outside solver may work on one query.
pub const SOLVER_LIMIT: Duration = Duration::from_secs(10);

/// Says whether to stop. It is asked often, so it has to be cheap.
pub type Cancel<'a> = &'a (dyn Fn() -> bool + Sync);

/// The work allowed for a claim at one choice of types. None of it is time, so every machine gives
/// the same verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// The inputs that the search tries. A large claim gets fewer.
    pub samples: u64,
    /// The operations that trying every input may take.
    pub enumeration: u64,
    /// Solver conflicts. Building clauses, propagating and arithmetic reasoning are charged in the
    /// same unit.
    pub conflicts: u64,
    /// The size of the largest circuit.
    pub gates: usize,
    /// Whether to reason in arithmetic, which is slow and can never find a counterexample.
    pub has_arithmetic: bool,
}

impl Budget {
    /// For a rule as it is typed, or a step of a trace.
    pub const QUICK: Budget = Budget {
        samples: 1 << 9,
        enumeration: 1 << 23,
        conflicts: 6_000,
        gates: 60_000,
        has_arithmetic: true,
    };
    pub const STANDARD: Budget = Budget {
        samples: 1 << 12,
        enumeration: 1 << 28,
        conflicts: 200_000,
        gates: 500_000,
        has_arithmetic: true,
    };
    pub const THOROUGH: Budget = Budget {
        samples: 1 << 18,
        enumeration: 1 << 38,
        conflicts: 5_000_000,
        gates: 4_000_000,
        has_arithmetic: true,
    };

    /// The smaller of each allowance.
    pub fn min(self, other: Budget) -> Budget {
        Budget {
            samples: self.samples.min(other.samples),
            enumeration: self.enumeration.min(other.enumeration),
            conflicts: self.conflicts.min(other.conflicts),
            gates: self.gates.min(other.gates),
            has_arithmetic: self.has_arithmetic && other.has_arithmetic,
        }
    }

    /// For an attempt that is unlikely to succeed, or is one of many.
    pub fn reduced(self) -> Budget {
        Budget {
            conflicts: self.conflicts / 8,
            ..self
        }
    }
}

/// An installed SMT solver.
pub trait OutsideSolver: Sync {
    /// Runs an SMT-LIB script and gives all that the solver printed, or `unknown` if that takes
    /// longer than `limit`.
    ///
    /// After `unsat` a solver complains that it has no model, and may exit with a failure. That is
    /// no error.
    fn run(&self, script: &str, limit: Duration) -> Result<String, String>;
}

/// All that a caller decides about a proof.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub budget: Budget,
    pub cancel: Cancel<'a>,
    /// Whether to look for the assumptions under which a refuted claim holds.
    pub find_holds_with: bool,
    /// Asked before the embedded methods, about each typing that the search does not refute.
    pub solver: Option<&'a dyn OutsideSolver>,
}

impl Settings<'_> {
    /// No cancelling, no outside solver and no search for assumptions.
    pub fn new(budget: Budget) -> Self {
        Settings {
            budget,
            cancel: &|| false,
            find_holds_with: false,
            solver: None,
        }
    }
}
