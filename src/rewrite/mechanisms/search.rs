//! The steps of `:best` that its enumeration finds. `search/` makes them, and the engine never does.

use super::Mechanism;

pub static MECHANISM: Mechanism = Mechanism::new(
    "search",
    "A search found a cheaper form, and the prover has checked it.",
    &[],
);
