//! The steps of `:best` on mixed boolean-arithmetic (MBA). `search/mba/` makes them, and the engine never does.

use super::Mechanism;

pub static MECHANISM: Mechanism = Mechanism::new(
    "mba",
    "A sum of bitwise terms is fixed by what each bit place counts, and so equals any other sum with that table.",
    &[],
);
