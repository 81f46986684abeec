//! What the passes ask about a function in SSA form, beyond its shape.
//!
//! | File | Answers |
//! | --- | --- |
//! | `guards.rs` | Which conditions hold here, because of the branches above? |
//! | `aliases.rs` | Can these two addresses be the same? |
//! | `effects.rs` | What can a call do? |
//! | `evolution.rs` | How does this value change from one iteration of a loop to the next? |

mod aliases;
mod effects;
mod evolution;
mod guards;

pub use aliases::{Aliases, Overlap};
pub use effects::Effects;
pub use evolution::{Chain, Evolution, plus, times};
pub use guards::{Guard, Guards, decide};
