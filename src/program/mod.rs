//! Whole programs: functions of statements and control flow, their analyses, and the classic passes.
//!
//! A good order to read it in:
//!
//! 1. `block.rs` and `function.rs` are the representation, and `text.rs` writes it out.
//! 2. `reader/` and `bril/` make it from text, and `interpret/` says what it means.
//! 3. `graph/` finds dominators and loops, `dataflow/` solves the textbook problems, and `ssa/` converts to and from
//!    SSA form.
//! 4. `passes/` optimizes, with what `facts/` can tell. `equivalence/` checks that two functions do the same.

pub mod block;
pub mod bril;
mod cost;
pub mod dataflow;
pub mod equivalence;
mod facts;
pub mod function;
pub mod graph;
pub mod interpret;
mod linking;
pub mod native;
pub mod passes;
pub mod reader;
pub mod ssa;
pub mod stepper;
#[cfg(test)]
mod tests;
mod text;
pub mod value_table;

pub use function::{Function, Signature};
pub use linking::Program;
