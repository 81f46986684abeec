//! Static single assignment (SSA) form: each variable is assigned in one place, which dominates all that read it.
//!
//! There a name stands for one value, so "is this the same `x` as above?" needs no analysis. The passes work on it.
//!
//! | File | Job |
//! | --- | --- |
//! | `construction.rs` | Into SSA form: where phis go, and which version each read sees. |
//! | `coalescing.rs`, `destruction.rs` | Out of it: which versions share a name again, and copies for the rest. |
//! | `definitions.rs` | Where each variable is assigned, and how often it is read. |
//! | `occurrences.rs` | The blocks in which one variable is live. |

mod coalescing;
mod construction;
mod definitions;
mod destruction;
mod occurrences;

pub use construction::{Conversion, Meeting, into_ssa, remove_lone_phis};
pub use definitions::{Definition, Definitions, Expansion, Reach, count_reads};
pub use destruction::{Departure, out_of_ssa};
pub use occurrences::{Liveness, Occurrences};
