//! Synthesis: finds a cheaper form, a missing constant, a guard or a general rule.
//!
//! All four guess from values and then ask the prover. A counterexample joins the values, and the
//! next guess has to fit it too. That loop is counterexample-guided inductive synthesis (CEGIS).
//!
//! | Folder or file | Finds |
//! | --- | --- |
//! | `enumerate/` | All small expressions, one for each column of values. The others draw on it. |
//! | `best/` | The cheapest form of an expression: a superoptimizer. |
//! | `mba/` | The cheapest sum with the table of a mixed boolean-arithmetic expression. |
//! | `solve.rs`, `bisection.rs` | Constants at which a claim holds. |
//! | `guard/` | A condition under which a claim holds. |
//! | `generalize.rs` | The claim with symbolic constants of which a rewrite is one case. |
//!
//! Invariant: nothing that is found here is given to the user before the prover has seen it.

mod best;
mod bisection;
mod effort;
mod enumerate;
mod generalize;
mod generic_text;
mod guard;
mod mba;
mod question;
mod solve;

pub use best::{Best, best};
pub use effort::{Alone, Crew, Effort};
pub use enumerate::{Prices, searchable_operations};
pub use generalize::{Symbolic, symbolic_forms};
pub use generic_text::{Spelling, generic_text};
pub use guard::{Strength, Wish, find_guard, strength};
pub use question::Question;
pub use solve::{Solution, solve};
