//! The conditions that an operand may rely on, because its value matters only where they hold.
//!
//! In `x > 0 ? a : b`, the arm `a` is *guarded* by `x > 0`, and `b` by its opposite. The same goes for the second
//! operand of `&&` and `||`. C does not evaluate such an operand where its guard fails.

use crate::ir::{Arena, Id, Op, Scalar};
use crate::rule::View;

#[derive(Clone, Copy, Debug)]
pub struct Guard {
    pub condition: Id,
    /// The value of the condition where the operand matters.
    pub truth: bool,
}

impl Guard {
    /// The condition under which C evaluates the operand of `op` at `position`.
    pub fn of_evaluation(op: Op, operands: &[Id], position: usize) -> Option<Guard> {
        let truth = op.guard_of(position)?;
        Some(Guard {
            condition: operands[0],
            truth,
        })
    }

    /// For either side of a conjunction or a disjunction: it matters only where the other side has not decided.
    ///
    /// The side may still be evaluated elsewhere, so its promises hold outside this guard.
    pub fn of_other_side(arena: &Arena, op: Op, operands: &[Id], position: usize) -> Option<Guard> {
        let truth = match View::of(op).op {
            Op::And => true,
            Op::Or => false,
            _ => return None,
        };
        if arena.scalar(operands[position]) != Scalar::Bool {
            return None;
        }
        Some(Guard {
            condition: operands[1 - position],
            truth,
        })
    }
}
