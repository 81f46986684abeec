//! Pushes a `~` or a negation into an expression that can take it in for free.
//!
//! A constant takes one in by changing, and a `~` or `-` by cancelling. Other operations only hand it on, by laws such
//! as De Morgan's: `~(~a & ~b)` is `a | b`, and `-(y * (x * 2.0))` is `y * (x * -2.0)`. The search goes down a few
//! levels, and succeeds only if every branch ends in a part that absorbs.

mod floats;
mod integers;

use super::{Mechanism, Stage};
use crate::ir::Op::*;

pub use integers::flipped_for_free;

pub static MECHANISM: Mechanism = Mechanism::new(
    "absorb-sign",
    "A flip or a minus sign moves inward, until it cancels with another or merges with a constant.",
    &[
        Stage::AfterRules.on(&[Not, Neg, Select, Sub], integers::absorb),
        Stage::AfterRules.on(&[Eq, Ne, Lt, Le, Gt, Ge], integers::absorb),
        Stage::AfterRules.on(&[Sub], integers::add_the_negation),
        Stage::AfterRules.on(&[Neg, Add, Sub, Mul, Div, Abs], floats::absorb),
        Stage::AfterRules.on(&[Eq, Ne, Lt, Le, Gt, Ge], floats::absorb),
    ],
);

const NEGATION_GOES_INSIDE: &str = "The minus sign moves inward, until it cancels with another, swaps a difference or merges with a constant.";
