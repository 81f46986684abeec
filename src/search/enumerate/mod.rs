//! Bottom-up enumeration, with one expression kept for each column of values.
//!
//! Level 0 is the leaves, and level `n` has every operation on earlier entries that makes `n`
//! operations in all. Each is computed on the same few inputs. One whose column has been seen is
//! dropped, since it is *observationally equivalent* to a cheaper one: `x + x` stands for `x * 2`
//! and `x << 1` too. That is what keeps the levels small enough to build.
//!
//! The work is done on bits, outside the arena. Only a result is made into nodes.

mod bank;
mod gate;
mod prices;
mod vocabulary;

pub use bank::{Bank, Leaf, Number, Recipe, combinations};
pub use gate::{Gate, bits_of, sort_of};
pub use prices::Prices;
pub use vocabulary::{common_constants, gates_for, searchable_operations};
