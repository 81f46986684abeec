//! Claims as SMT-LIB, the language of outside solvers such as z3, and what a solver says of them.
//!
//! An SMT solver decides formulas over theories. Terms are written in three of those: bit-vectors,
//! IEEE floats and real numbers. The script asserts the miter, so `unsat` is a proof.

mod bit_vectors;
mod floats;
mod read;
mod reals;
pub mod text;
mod write;

pub use read::{Reply, read};
pub use write::script;

use super::free_terms::is_free_variable;
use super::lower::{Goal, Source};
use super::term::Part;
use crate::ir::{Arena, Id};
use crate::syntax::print;

/// The solver's name for an input. The user's own could clash with the words of SMT-LIB.
fn input_name(number: usize) -> String {
    format!("x{number}")
}

/// What each input stands for, in the pleat language and on one line.
pub fn input_notes(arena: &Arena, goal: &Goal) -> Vec<String> {
    let mut notes = Vec::new();
    for input in &goal.inputs {
        let note = match input.source {
            Source::Node { id, lane, part } => node_note(arena, id, lane, part),
            Source::Loop(number) => format!("the iteration of {}", arena.loops()[number as usize]),
            Source::ZeroSign => "whether a zero that `copysign` reads is -0.0".to_owned(),
        };
        notes.push(note.replace('\n', " "));
    }
    notes
}

fn node_note(arena: &Arena, id: Id, lane: usize, part: Part) -> String {
    if is_free_variable(arena, id) {
        return "a term that does not bear on the claim's truth".to_owned();
    }

    let ty = arena.ty(id);
    let mut text = print(arena, id);
    if ty.is_vector() {
        text = format!("{text}[{lane}]");
    }
    if ty.scalar.is_complex() {
        text = match part {
            Part::Real => format!("real({text})"),
            Part::Imaginary => format!("imag({text})"),
        };
    }
    format!("{text}: {}", ty.scalar.part())
}
