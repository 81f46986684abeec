//! The optimizer: rules and mechanisms, the order in which they are tried, and the trace that they leave.

mod built_in;
mod costs;
mod engine;
mod features;
mod held_back;
mod index;
mod lint;
mod matcher;
mod mechanisms;
mod moves;
mod rules;
mod saturation;
mod step;
mod stepper;
mod trace;
mod uses;
mod why;
mod witness;
mod workspace;

pub use costs::Costs;
pub use engine::MOST_NODES_MADE;
pub use held_back::{HeldBack, held_back};
#[cfg(test)]
pub use lint::example;
pub use lint::{Lint, LintKind, lints};
pub use rules::{RuleId, RuleSet};
pub use step::{Detail, Step, Steps};
pub use stepper::{Progress, Stepper};
pub use trace::{Problem, Trace, simplify};
pub use why::{Reason, Why, why, why_not_any};
