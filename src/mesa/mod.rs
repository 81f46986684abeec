//! Mesa's notation to and from rules. `docs/mesa.md` describes what it means.

mod building;
mod constants;
mod cycles;
pub mod export;
mod file;
mod helpers;
mod inference;
mod lanes;
mod marks;
mod notation;
mod opcodes;
mod options;
mod overlap;
mod promises;
mod sizes;
mod templates;
#[cfg(test)]
mod tests;
mod transform;
mod translate;
mod triage;
mod variants;

pub use cycles::cycles;
pub use file::{STAND_IN, rules_of};
pub use notation::{is_tuple, read};
pub use overlap::{Earlier, Entry, Overlap};
pub use triage::{Class, Triage, judge};
pub use variants::Preemption;
