//! Writes an expression as a function in C or in LLVM's IR, with pleat's exact meaning.

mod c;
mod llvm;
mod lower;
#[cfg(test)]
mod tests;

use crate::ir::{Arena, Id};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    C,
    Llvm,
}

/// The function `name` that computes `root`, or what it has that cannot be written.
pub fn emit(arena: &Arena, root: Id, target: Target, name: &str) -> Result<String, String> {
    let function = lower::lower(arena, root, name)?;
    Ok(match target {
        Target::C => c::write(&function),
        Target::Llvm => llvm::write(&function),
    })
}
