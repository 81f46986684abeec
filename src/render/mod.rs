//! Writes answers as terminal text or as JSON.

pub mod diagnostics;
pub mod json;
pub mod page;
pub mod text;
mod values;
