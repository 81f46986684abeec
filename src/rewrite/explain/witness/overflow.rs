//! Inputs that are aimed at the point where an operation starts to overflow, by the secant method.
//!
//! `x + y - 3 < x + y - 2` is false only where `x + y` is exactly -2147483646, which random inputs
//! rarely hit. But two evaluations show how a node depends on a variable. If the node is `c` where
//! all variables are 0, and `c + s` where one of them is 1, it is taken for the line `c + s * x`,
//! and that is solved for the ends of the type. Where the node is no line, an input is wasted.
//!
//! An equation is solved modulo 2^width instead: `x * 6 == 12` also holds at `2 + 2^31`.

use crate::eval::batch::Batch;
use crate::eval::{Hazard, inverse};
use crate::ir::{Arena, Id, Op, Value};
use smallvec::{SmallVec, smallvec};

/// An input in which all variables but one are 0.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Aimed {
    pub variable: Id,
    pub value: Value,
}

type Numbers = SmallVec<[i128; 4]>;

/// A node's value as `offset + slope * variable`.
struct Line {
    variable: Id,
    offset: i128,
    slope: i128,
}

/// Up to `most` inputs on either side of an overflow in one of `nodes`, which come operands first.
///
/// In the last run of `batch`, row 0 has all `variables` at 0, and row `n + 1` differs from it
/// only in having variable `n` at its edge value number 1, which for an integer is 1.
pub(super) fn inputs_near_overflow(
    arena: &Arena,
    batch: &Batch,
    variables: &[Id],
    nodes: &[Id],
    most: usize,
) -> Vec<Aimed> {
    let mut inputs = Vec::new();
    // An overflow near the root is the least likely to be undone by another.
    for &node in nodes.iter().rev() {
        let Some((line, numbers)) = aim_at(arena, batch, variables, node) else {
            continue;
        };
        for number in numbers {
            let input = Aimed {
                variable: line.variable,
                value: Value::from_int(arena.scalar(line.variable), number),
            };
            if !inputs.contains(&input) {
                inputs.push(input);
            }
            if inputs.len() == most {
                return inputs;
            }
        }
    }
    inputs
}

/// The values of a line's variable at which wrapping starts to matter to `node`.
fn aim_at(arena: &Arena, batch: &Batch, variables: &[Id], node: Id) -> Option<(Line, Numbers)> {
    let scalar = arena.scalar(node);
    if Hazard::can_overflow(arena.op(node), scalar) {
        let line = flattest_line(arena, batch, variables, node)?;
        let at_top = line.around(scalar.greatest() + 1);
        let numbers = at_top.chain(line.around(scalar.least())).collect();
        return Some((line, numbers));
    }
    let (Op::Eq | Op::Ne, &[left, right]) = (arena.op(node), arena.args(node)) else {
        return None;
    };
    if !Hazard::can_overflow(arena.op(left), arena.scalar(left)) {
        return None;
    }
    let target = arena.int_value(right)?;
    let line = flattest_line(arena, batch, variables, left)?;
    let numbers = line.wrapped_solutions(target, arena.scalar(left).bits());
    Some((line, numbers))
}

/// The line in the variable that moves `node` in the smallest steps, if any moves it.
fn flattest_line(arena: &Arena, batch: &Batch, variables: &[Id], node: Id) -> Option<Line> {
    let (&at_zero, at_one) = batch.column(node).split_first()?;
    let lines = variables
        .iter()
        .zip(at_one)
        .map(|(&variable, &at_one)| Line {
            variable,
            offset: at_zero.into(),
            slope: i128::from(at_one) - i128::from(at_zero),
        });
    let moves_node = |line: &Line| line.slope != 0 && arena.scalar(line.variable).is_int();
    lines.filter(moves_node).min_by_key(|line| line.slope.abs())
}

impl Line {
    /// Values of the variable at which the line is `target` modulo 2^width, if there are any. The
    /// slope's odd part is divided out by its inverse, and an even slope ignores the top bit.
    fn wrapped_solutions(&self, target: i128, width: u32) -> Numbers {
        let twos = self.slope.trailing_zeros();
        let odd_part = (self.slope >> twos) as u64;
        let distance = ((target - self.offset) >> twos) as u64;
        let solution = i128::from(distance.wrapping_mul(inverse(odd_part)));
        smallvec![solution, solution ^ (1 << (width - 1))]
    }

    /// The two neighbouring values of the variable between which the line reaches `target`:
    /// at one it is below `target`, and at the other it is not.
    fn around(&self, target: i128) -> impl Iterator<Item = i128> + use<> {
        let below = (target - 1 - self.offset).div_euclid(self.slope);
        [below, below + self.slope.signum()].into_iter()
    }
}
