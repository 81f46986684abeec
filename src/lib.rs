//! pleat infers an expression's types, simplifies it, and tells every rewrite that it makes.
//!
//! ```
//! let mut bench = pleat::Workbench::new();
//! bench.run("x: f32; n: i16")?;
//! let simplified = bench.simplify("(x + n) * (3 - 2)")?;
//! assert_eq!((&*simplified.result, &*simplified.ty), ("x + f32(n)", "f32"));
//! let rules: Vec<&str> = simplified.steps.iter().map(|step| &*step.rule).collect();
//! assert_eq!(rules, ["fold", "fmul-one"]);
//! # Ok::<(), pleat::Error>(())
//! ```
//!
//! Expressions, types and values go in and out as text in the pleat language.
//!
//! The default feature `cli` adds the `pleat` command. Without it the library needs no terminal, files or
//! threads, and builds for `wasm32-unknown-unknown`.

mod algebra;
mod analysis;
mod api;
#[cfg(feature = "cli")]
mod cli;
mod diagnostic;
mod emit;
mod eval;
mod ir;
mod mesa;
mod notebook;
mod program;
mod prove;
mod render;
mod rewrite;
mod rule;
mod search;
mod session;
mod syntax;
mod teach;
#[cfg(test)]
mod tests;
mod typing;

pub use api::{Error, Expression, Simplified, Step, TypedExpression, Workbench};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main;

/// What the web page builds on. It is no part of the public API, and any release may change it.
#[doc(hidden)]
pub use notebook::Notebook;

/// What only the command uses. A build without the command exports it, so that a build with it
/// still finds what nothing uses.
#[cfg(not(feature = "cli"))]
#[doc(hidden)]
pub mod front_end {
    pub use crate::mesa::read as read_tuple;
    pub use crate::program::passes::optimize_all;
    pub use crate::render::*;
    pub use crate::rewrite::lints;
    pub use crate::session::programs::ProgramFile;
    pub use crate::session::{Session, checking, commands};
    pub use crate::teach::*;
}
