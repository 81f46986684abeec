//! An equation between bitwise expressions, in one normal form: the truth table of where its sides differ.
//!
//! The equation holds just if no bit position is in a row of that table. `(a | b) == b` is broken only by a position
//! where `a` is 1 and `b` is 0, and so is `(a & ~b) == 0`: they are one equation. An equation with fewer such rows
//! follows from one with more.

use super::bitwise::Inputs;
use crate::ir::{Arena, Id, Op};
use crate::rewrite::mechanisms::truth_table::recipes::Function;

#[derive(Clone, Copy)]
pub struct Equation {
    /// The rows in which the two sides differ.
    pub difference: Function,
    /// It is false for `!=`.
    pub holds_if_equal: bool,
}

impl Equation {
    /// `condition` in the normal form, if it is an `==` or `!=` of integers and `inputs` has room for it.
    pub fn read(arena: &Arena, condition: Id, inputs: &mut Inputs) -> Option<Equation> {
        let op = arena.op(condition);
        if !matches!(op, Op::Eq | Op::Ne) {
            return None;
        }
        let [left, right] = sides(arena, condition, inputs)?;
        Some(Equation {
            difference: left ^ right,
            holds_if_equal: op == Op::Eq,
        })
    }

    /// Whether its sides are equal wherever no bit position is in one of the rows `excluded`.
    pub fn follows_without(self, excluded: Function) -> bool {
        self.difference & !excluded == 0
    }
}

/// The two sides of a comparison of integers, as functions of `inputs`.
pub fn sides(arena: &Arena, comparison: Id, inputs: &mut Inputs) -> Option<[Function; 2]> {
    let [left, right] = arena.as_op(comparison, arena.op(comparison))?;
    if !arena.scalar(left).is_machine_int() {
        return None;
    }
    let mut extended = inputs.clone();
    let sides = [extended.read(arena, left)?, extended.read(arena, right)?];
    *inputs = extended;
    Some(sides)
}
