//! What flags, `:assume` and `:set` change.

use crate::ir::Assumptions;
use crate::program::interpret::Limits;
use crate::prove::Budget;
use crate::rewrite::Detail;
use crate::rule::Dialect;
use crate::syntax;
use std::time::Duration;

/// The prover's budgets, by the names that the user gives them.
pub const BUDGETS: [(&str, Budget); 3] = [
    ("quick", Budget::QUICK),
    ("standard", Budget::STANDARD),
    ("thorough", Budget::THOROUGH),
];

/// The form that is shown beside a value's decimal one, if any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ValueStyle {
    #[default]
    Decimal,
    Hex,
    Bits,
}

impl ValueStyle {
    pub const NAMED: [(&str, ValueStyle); 3] = [
        ("decimal", ValueStyle::Decimal),
        ("hex", ValueStyle::Hex),
        ("bits", ValueStyle::Bits),
    ];

    pub(super) fn from_name(name: &str) -> Option<ValueStyle> {
        let (_, style) = ValueStyle::NAMED.iter().find(|(own, _)| *own == name)?;
        Some(*style)
    }
}

/// How an expression is simplified.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    #[default]
    Greedy,
    Saturate,
    Best,
}

impl Engine {
    pub const NAMED: [(&str, Engine); 3] = [
        ("greedy", Engine::Greedy),
        ("saturate", Engine::Saturate),
        ("best", Engine::Best),
    ];

    pub fn from_name(name: &str) -> Option<Engine> {
        let (_, engine) = Engine::NAMED.iter().find(|(own, _)| *own == name)?;
        Some(*engine)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    pub assumptions: Assumptions,
    /// The language that expressions are read in. [`Settings::set_dialect`] changes it.
    pub dialect: syntax::Dialect,
    /// Those of the assumptions that only the dialect has turned on.
    pub assumed_for_dialect: Assumptions,
    /// Whether an expression starts the stepper.
    pub starts_stepper: bool,
    /// Answers only: no steps and no notes.
    pub is_quiet: bool,
    /// Whether each step keeps the whole expression, however large.
    pub has_full_steps: bool,
    /// Whether a trace names a long part that stands several times. JSON has every field whole, so it does not.
    pub abbreviates: bool,
    /// The most steps, moves or lines that one answer shows.
    pub steps_shown: usize,
    pub values: ValueStyle,
    /// Whether each step of a trace is put to the prover.
    pub verifies: bool,
    /// [`Session::set_engine`](super::Session::set_engine) changes it.
    pub engine: Engine,
    pub budget: Budget,
    /// A limit on the time of each proof, on top of its budget. It needs a host with a clock.
    pub timeout: Option<Duration>,
    /// The version of NIR that a tuple is read for, where no `nir_opcodes.py` tells.
    pub mesa: Dialect,
    /// How far `:call` may go.
    pub limits: Limits,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            assumptions: Assumptions::NONE,
            dialect: syntax::Dialect::Pleat,
            assumed_for_dialect: Assumptions::NONE,
            starts_stepper: false,
            is_quiet: false,
            has_full_steps: false,
            abbreviates: false,
            steps_shown: 1000,
            values: ValueStyle::Decimal,
            verifies: false,
            engine: Engine::Greedy,
            budget: Budget::STANDARD,
            timeout: None,
            mesa: Dialect::default(),
            limits: Limits::default(),
        }
    }
}

impl Settings {
    /// Takes back what the old dialect assumed, and assumes what the new one does.
    pub fn set_dialect(&mut self, dialect: syntax::Dialect) {
        let users_own = self.assumptions.without(self.assumed_for_dialect);
        self.dialect = dialect;
        self.assumed_for_dialect = dialect.assumptions().without(users_own);
        self.assumptions = users_own | dialect.assumptions();
    }

    /// How much of a list of steps or moves to keep, for an answer that is about them.
    pub(super) fn detail(&self) -> Detail {
        Detail {
            steps: self.steps_shown,
            needs_whole: self.has_full_steps,
            abbreviates: self.abbreviates,
        }
    }

    /// The same for an answer that shows no steps when it is quiet.
    pub(super) fn optional_detail(&self) -> Detail {
        if self.is_quiet && !self.verifies {
            Detail::NONE
        } else {
            self.detail()
        }
    }
}
