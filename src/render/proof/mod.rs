//! The prover's verdicts, as text and as JSON, and the report of `pleat check`.

mod counterexample;
pub mod json;
pub mod report;
pub mod text;
