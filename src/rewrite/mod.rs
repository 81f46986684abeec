//! The optimizer: rules and mechanisms, the order in which they are tried, and the trace that they leave.
//!
//! [`simplify`] runs the `engine`, which walks the expression and asks `matching` and the `mechanisms` for a rewrite
//! at each node. `explain` records the steps, and says why others were not made.

mod costs;
mod engine;
mod explain;
mod lint;
mod matching;
mod mechanisms;
mod rules;
mod saturation;
mod simplify;
mod stepper;
mod uses;
mod workspace;

pub use costs::Costs;
pub use engine::MOST_NODES_MADE;
pub use explain::abbreviating::{Abbreviated, mention};
pub use explain::held_back::{HeldBack, held_back};
pub use explain::steps::{Detail, Step, Steps};
pub use explain::why::{Reason, Why, why, why_not_any};
pub use explain::working::{Section, working};
#[cfg(test)]
pub use lint::example;
pub use lint::{Lint, LintKind, lints};
pub use mechanisms::truth_table::recipes;
pub use rules::{RuleId, RuleSet};
pub use simplify::{Finder, OutsideStep, Problem, Trace, differentiate, expand, factor, simplify};
pub use stepper::{Progress, Stepper};
