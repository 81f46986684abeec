//! Programs in a session: the functions that have been defined, and the commands on them.
//!
//! | File | Job |
//! | --- | --- |
//! | `library.rs` | Keeps the definitions, and links a function with those that it calls. |
//! | `defining.rs` | Takes in a definition at the prompt, or a file of them. |
//! | `commands.rs`, `calling.rs` | The commands that are for programs alone. |
//! | `shared.rs`, `stepping.rs` | What the commands for expressions do when they are given a function. |
//! | `findings.rs` | The answers. |

mod calling;
mod commands;
mod defining;
pub mod findings;
mod library;
pub(super) mod shared;
pub(super) mod stepping;

pub(super) use commands::COMMANDS;
pub use defining::ProgramFile;
pub(super) use library::Library;
pub use library::Linked;
