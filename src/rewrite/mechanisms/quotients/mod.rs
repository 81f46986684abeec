//! Index arithmetic: quotients and remainders by constants, as the terms of linear forms.
//!
//! Loops that are split, fused and tiled take an index apart and put it together again. One law undoes most of that:
//! `n % c` is `n - n / c * c`, whichever way the division rounds.
//!
//! | File | Before | After |
//! | --- | --- | --- |
//! | `digits` | `n % 24 / 4 % 3` | `n / 4 % 3` |
//! | `dividends` | `floordiv(i + o * 16, 16)`, with `i` in `0..=15` | `o` |
//! | `sums` | `n / 14 % 9 * 7 + n / 2 % 7` | `n / 2 % 63` |
//! | `periods` | `n % 8 == 0 ? n : n - n % 8 + 8` | `(n + 7) & -8` |
//! | `multiples` | `n % 3 == 0 && n % 5 == 0` | `n % 15 == 0` |
//!
//! Invariant: a sum only has to be right modulo the width, but a dividend has to be right among the whole numbers. So a
//! dividend is only taken apart or made where the analyses show that it does not wrap.

mod digits;
mod dividends;
mod multiples;
mod periods;
mod sums;

use super::{Mechanism, Stage};
use crate::ir::Families;
use crate::ir::Op::*;

/// What can take a digit of a number.
const DIGITS: Families = Families::QUOTIENT
    .or(Families::REMAINDER)
    .or(Families::SHIFT)
    .or(Families::BITWISE);

pub static MECHANISM: Mechanism = Mechanism::new(
    "quotients",
    "A number is its quotient times the divisor, plus its remainder.",
    &[
        Stage::BeforeRules.on(&[And, Or, LogicAnd, LogicOr], multiples::merge_tests),
        Stage::AfterRules.on(&[Div, FloorDiv, Shr, Rem, Mod], digits::merge_nested),
        Stage::AfterRules.on(&[Div, FloorDiv, Shr, Rem, Mod], dividends::split),
        Stage::AfterRules
            .on(&[Add, Sub], sums::recombine)
            .needing(DIGITS),
        Stage::AfterRules
            .on(&[Add, Sub, Neg, Mul, Shl, Select], periods::round)
            .needing(DIGITS),
    ],
);
