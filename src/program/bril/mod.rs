//! Bril, the teaching language of Cornell's CS 6120: its text and its JSON, in and out.
//!
//! | File | Job |
//! | --- | --- |
//! | `form.rs`, `text.rs` | A program as its JSON has it, and the same as text. |
//! | `operations.rs` | Bril's operations in terms of pleat's, and back. |
//! | `import.rs`, `instructions.rs`, `export.rs` | To blocks over the arena, and back to instructions. |
//! | `layout.rs` | The order of the blocks, which decides how many jumps are needed. |

mod export;
mod form;
mod import;
mod instructions;
mod layout;
mod operations;
mod text;

pub use operations::{is_exact_constant, legalize};

use super::linking::Program;
use crate::diagnostic::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Text,
    Json,
}

impl Notation {
    /// The notation that `text` is in, if it is Bril. No program of pleat's own starts as these do.
    pub fn of(text: &str) -> Option<Notation> {
        let mut lines = text
            .lines()
            .map(|line| line.trim_start_matches(crate::syntax::is_space));
        let first = lines.find(|line| !line.is_empty() && !line.starts_with('#'))?;
        if first.starts_with('{') {
            Some(Notation::Json)
        } else if ["@", "from \"", "struct "]
            .iter()
            .any(|start| first.starts_with(start))
        {
            Some(Notation::Text)
        } else {
            None
        }
    }

    /// The same for a file that might also be a script, which can start with the `{` of a recurrence.
    pub fn of_file(path: &str, text: &str) -> Option<Notation> {
        match path.rsplit_once('.') {
            Some((_, "json")) => Some(Notation::Json),
            Some((_, "bril")) => Notation::of(text).or(Some(Notation::Text)),
            _ => Notation::of(text).filter(|&notation| notation == Notation::Text),
        }
    }
}

pub fn read(source: &str, notation: Notation) -> Result<Program> {
    let module = match notation {
        Notation::Text => text::parse(source)?,
        Notation::Json => form::parse(source)?,
    };
    import::program(&module)
}

/// The error says what Bril has no way to say.
pub fn write(program: &Program, notation: Notation) -> std::result::Result<String, String> {
    let module = export::module(program)?;
    Ok(match notation {
        Notation::Text => text::print(&module),
        Notation::Json => {
            serde_json::to_string_pretty(&module).map_err(|error| error.to_string())? + "\n"
        }
    })
}
