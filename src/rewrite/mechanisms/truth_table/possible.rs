//! Finds the rows of a truth table that can occur, where one leaf says something of another.

use super::{MOST_LEAVES, Rows, rows_where};
use crate::ir::{Arena, Assumptions, Id, Op, Type, Value};
use crate::rewrite::mechanisms::common::bitwise::Inputs;
use crate::rewrite::mechanisms::common::chains::{Pair, pairs};
use crate::rewrite::mechanisms::common::equation::Equation;
use crate::rewrite::workspace::Workspace;
use smallvec::SmallVec;

/// The rows that can occur, and what that rests on.
pub fn possible_rows(work: &mut Workspace, leaves: &[Id]) -> (Rows, Assumptions) {
    let arena = &work.arena;
    let mut possible = rows_of_equations(arena, leaves);
    let mut rests_on = Assumptions::NONE;
    for pair in pairs(leaves.len()) {
        let first = leaves[pair.first];
        let second = leaves[pair.second];
        if let Some(first) = arena.value(first)
            && let Some(second) = arena.value(second)
        {
            possible &= rows_of_constants(pair, first, second);
        }
        if arena.ty(first) != Type::BOOL || !share_an_operand(arena, first, second) {
            continue;
        }

        for truth in [true, false] {
            work.knowledge.enter_guarded();
            work.knowledge.assume(arena, first, truth);
            if let Some((implied, needs)) = work.knowledge.decide(arena, second) {
                possible &= !(rows_where(pair.first, truth) & rows_where(pair.second, !implied));
                rests_on |= needs;
            }
            work.knowledge.leave();
        }
    }
    (possible, rests_on)
}

/// The rows in which no equation fails that follows from those that hold, as `a == c` does from `a == b` and `b == c`.
fn rows_of_equations(arena: &Arena, leaves: &[Id]) -> Rows {
    let mut inputs = Inputs::default();
    let mut equations = SmallVec::<[(Rows, Equation); MOST_LEAVES]>::new();
    for (position, &leaf) in leaves.iter().enumerate() {
        if let Some(equation) = Equation::read(arena, leaf, &mut inputs) {
            equations.push((rows_where(position, equation.holds_if_equal), equation));
        }
    }
    if equations.len() < 2 {
        return Rows::MAX;
    }

    let mut possible = Rows::MAX;
    for row in (0..Rows::BITS).map(|number| 1 << number) {
        let mut excluded = 0;
        for &(equal_in, equation) in &equations {
            if equal_in & row != 0 {
                excluded |= equation.difference;
            }
        }
        for &(equal_in, equation) in &equations {
            if equal_in & row == 0 && equation.follows_without(excluded) {
                possible &= !row;
            }
        }
    }
    possible
}

/// The rows that some bit position of two constants is in.
fn rows_of_constants(pair: Pair, first: Value, second: Value) -> Rows {
    let positions = |value: Value, truth: bool| if truth { value.bits } else { !value.bits };
    let mut rows = 0;
    for own in [false, true] {
        for other in [false, true] {
            if positions(first, own) & positions(second, other) & first.scalar.mask() != 0 {
                rows |= rows_where(pair.first, own) & rows_where(pair.second, other);
            }
        }
    }
    rows
}

fn share_an_operand(arena: &Arena, a: Id, b: Id) -> bool {
    let operands = |id: Id| {
        arena
            .args(id)
            .iter()
            .map(|&arg| arena.under_sign_casts(arg))
    };
    operands(a).any(|own| arena.op(own) != Op::Const && operands(b).any(|other| other == own))
}
