//! The front end for programs in pleat's language and in C: from text to a graph of typed blocks.
//!
//! | File | Job |
//! | --- | --- |
//! | `parser.rs`, `outline.rs` | Runs `grammar/program.pest`, which gives statements with the places of their expressions. |
//! | `mistakes.rs` | Says why text did not parse, and how to write what was meant. |
//! | `lowering.rs`, `control.rs` | Turns statements into blocks and edges. |
//! | `assignments.rs`, `effects.rs`, `typing.rs` | Takes loads and calls out of expressions, and types the rest. |
//! | `assigned.rs` | Checks that no variable is read before it has a value. |
//! | `c_parser.rs`, `c_lowering.rs` | The statements of a function in C, and what only they can do. |
//! | `formula.rs` | Functions of one expression. |

mod assigned;
mod assignments;
mod c_lowering;
mod c_parser;
mod control;
mod effects;
mod formula;
mod lowering;
mod mistakes;
mod outline;
mod parser;
mod typing;

pub use formula::{Formula, Formulas};
pub use lowering::{Lowered, Refusal, Surroundings, lower};
pub use mistakes::misplaced;
pub use outline::{Definition, Outline};
pub use parser::{Source, parse};

/// The most statements that one function may have.
pub const MOST_STATEMENTS: usize = 200_000;
