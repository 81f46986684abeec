//! Puts claims, rules and the steps of a trace to the prover.

mod deadline;
mod prover;
mod rules;
mod steps;
mod tuple_lints;

pub use prover::{Proof, Prover, rule_typings};
pub use rules::Subject;
pub(super) use steps::failing_inputs;
pub use tuple_lints::tuple_lints;

use crate::ir::{Arena, Id, Op, Type};

/// The condition that all of `conditions` hold, in every lane. `None` if there are none.
pub(super) fn conjunction(arena: &mut Arena, conditions: &[Id]) -> Option<Id> {
    let mut scalars = conditions.to_vec();
    for condition in &mut scalars {
        if arena.ty(*condition).is_vector() {
            *condition = arena.node(Op::All, Type::BOOL, &[*condition]);
        }
    }

    let (&first, rest) = scalars.split_first()?;
    let mut all = first;
    for &condition in rest {
        all = arena.apply(Op::And, &[all, condition]);
    }
    Some(all)
}
