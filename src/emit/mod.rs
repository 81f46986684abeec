//! Writes an expression as a function in C, in LLVM's IR or in Python, with pleat's exact meaning.
//!
//! This is a small compiler back end. `lower` brings the expression down to operations that the
//! languages have, `schedule` puts those in order, and `c`, `llvm` and `python` each spell the result.

mod c;
mod fragment;
mod function;
mod guards;
mod llvm;
mod lower;
mod names;
mod python;
mod schedule;
#[cfg(test)]
mod tests;

pub use c::type_name as c_type_name;
pub use fragment::Fragments;
pub use guards::{has_guarded_read, reads_no_more};
pub use llvm::{extension as llvm_extension, type_name as llvm_type_name};
pub use names::objection_to_name;

use crate::ir::{Arena, Id};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    C,
    Llvm,
    /// With NumPy.
    Python,
}

/// The function `name` that computes `roots`, or what they have that cannot be written.
pub fn emit(arena: &Arena, roots: &[Id], target: Target, name: &str) -> Result<String, String> {
    let function = lower::lower(arena, roots, target, name)?;
    Ok(match target {
        Target::C => c::write(&function),
        Target::Llvm => llvm::write(&function),
        Target::Python => python::write(&function),
    })
}
