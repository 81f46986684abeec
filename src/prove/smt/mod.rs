//! Claims as SMT-LIB, and what a solver says of them.

mod read;
mod write;

pub use read::{Reply, read};
pub use write::script;

use super::lower::{Goal, Source};
use crate::ir::Arena;
use crate::syntax::print;

/// The solver's name for an input. The user's own could clash with the words of SMT-LIB.
fn input_name(number: usize) -> String {
    format!("x{number}")
}

/// What each input stands for, in the pleat language.
pub fn input_notes(arena: &Arena, goal: &Goal) -> Vec<String> {
    let note = |source: Source| match source {
        Source::Loop(index) => format!("the iteration of {}", arena.loops()[index as usize]),
        Source::ZeroSign => "whether a zero that `copysign` reads is -0.0".to_owned(),
        Source::Node { id, lane, part } => {
            let (text, ty) = (print(arena, id), arena.ty(id));
            let text = if ty.is_vector() {
                format!("{text}[{lane}]")
            } else {
                text
            };
            match () {
                _ if text.starts_with(super::FREE_TERM) => {
                    "a term that does not bear on the claim's truth".to_owned()
                }
                _ if ty.scalar.is_complex() => {
                    format!("{}({text}): {}", ["real", "imag"][part], ty.scalar.part())
                }
                _ => format!("{text}: {}", ty.scalar),
            }
        }
    };
    goal.inputs
        .iter()
        .map(|input| note(input.source).replace('\n', " "))
        .collect()
}
