//! Writes answers as terminal text or as JSON.

pub mod diagnostics;
pub mod handout;
pub mod json;
pub mod page;
pub mod proof;
pub mod teaching;
pub mod text;
pub mod values;
