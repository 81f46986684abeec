//! Settling: building the nodes of a weak expression once it has met a type.
//!
//! Here types flow downward, from a user to its operands. With `x: u8`, the sum `x + (p ? 1 : 2)`
//! hands `u8` to the choice, which hands it to both arms. An expression of another kind than the
//! type that it meets is computed in its default type and then cast: `u8(p ? 1.5 : 2.5)` chooses
//! between two `f64`. An integer that does not fit its type is an error, and never wraps.

use super::warnings::dropped_fraction;
use super::weak::{Constant, Pending, Shape, Weak, WeakId, weak_kind};
use super::{Operand, Term, Typer};
use crate::diagnostic::{Diagnostic, Result, Span, excerpt};
use crate::eval;
use crate::ir::{Id, Ids, Op, Scalar, Signature, Type, Value};
use crate::syntax::{Number, value_text};

/// How a negative integer is read where it meets a type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    /// As a number, which has to fit.
    Number,
    /// As a bit pattern: with `x: u8`, `x & -2` is `x & 254`.
    Mask,
}

impl Reading {
    /// How the operands of `op` are read.
    pub fn beside(op: Op) -> Reading {
        match op {
            Op::And | Op::Or | Op::Xor => Reading::Mask,
            _ => Reading::Number,
        }
    }

    /// How the operands of `op` are read, when its result is read in this way.
    fn inside(self, op: Op) -> Reading {
        match op {
            Op::Select | Op::Vec => self,
            _ => Reading::beside(op),
        }
    }
}

/// A pending operation, and the type that it has met.
#[derive(Clone, Copy)]
struct Meeting {
    id: WeakId,
    target: Scalar,
    reading: Reading,
}

impl Typer<'_> {
    /// Whether `operand` is weak, and of a kind that `scalar` can stand for.
    pub(super) fn can_settle(&self, operand: &Operand, scalar: Scalar) -> bool {
        self.weak_of(operand)
            .is_some_and(|weak| is_kind_within(weak, scalar))
    }

    /// Whether `id` is a literal or a constant that becomes a `scalar` without a `Cast` node.
    pub(super) fn needs_no_cast(&self, id: WeakId, scalar: Scalar) -> bool {
        let weak = &self.weak[id.index()];
        !weak.is_pending() && is_kind_within(weak, scalar)
    }

    /// The node of a weak expression that has met `target`.
    pub(super) fn settle(&mut self, id: WeakId, target: Scalar, reading: Reading) -> Result<Id> {
        if !self.weak[id.index()].is_pending() {
            return self.settle_constant(id, target, reading);
        }

        // Pending operations can be chained too deep for recursion.
        let mut stack = vec![Meeting {
            id,
            target,
            reading,
        }];
        while let Some(&meeting) = stack.last() {
            if self.settled.contains_key(&(meeting.id, meeting.target)) {
                stack.pop();
            } else {
                self.work_on(meeting, &mut stack)?;
            }
        }
        Ok(self.settled[&(id, target)])
    }

    /// Settles a pending operation, or else adds the operands that it waits for to `stack`.
    fn work_on(&mut self, meeting: Meeting, stack: &mut Vec<Meeting>) -> Result<()> {
        let weak = &self.weak[meeting.id.index()];
        let Shape::Pending(pending) = &weak.shape else {
            unreachable!("only pending operations go on the stack")
        };
        let ty = computing_type(weak, meeting.target);
        let reading = meeting.reading.inside(pending.op);

        let height = stack.len();
        for operand in &pending.operands[pending.waiting()] {
            if let Term::Weak(id) = operand.term
                && self.weak[id.index()].is_pending()
                && !self.settled.contains_key(&(id, ty.scalar))
            {
                stack.push(Meeting {
                    id,
                    target: ty.scalar,
                    reading,
                });
            }
        }
        if stack.len() > height {
            return Ok(());
        }

        let span = weak.span;
        let pending = Pending::clone(pending);
        let computed = self.build_pending(&pending, ty, reading)?;
        let node = self.checked_cast(computed, meeting.target, span)?;
        self.settled.insert((meeting.id, meeting.target), node);
        Ok(())
    }

    /// The node of type `ty` for an operation whose pending operands are all settled.
    fn build_pending(&mut self, pending: &Pending, ty: Type, reading: Reading) -> Result<Id> {
        if pending.op == Op::Cast {
            return self.convert(&pending.operands[0], ty.scalar);
        }
        let operand_lanes = match pending.op {
            Op::Vec | Op::Swizzle => None,
            Op::Dot => Some(self.lanes(&pending.operands)?),
            _ => Some(ty.lanes),
        };
        let mut args = Ids::new();
        for (position, operand) in pending.operands.iter().enumerate() {
            let mut arg = match operand.term {
                Term::Weak(id) if pending.waiting().contains(&position) => {
                    self.settle(id, ty.scalar, reading)?
                }
                _ if pending.op.signature() == Signature::Shift => {
                    self.shift_count(operand, ty.scalar)?
                }
                _ => self.typed(operand)?,
            };
            if let Some(lanes) = operand_lanes {
                arg = self.arena.broadcast(arg, lanes);
            }
            args.push(arg);
        }
        Ok(self.arena.detailed(pending.op, ty, pending.detail, &args))
    }

    /// The node of a literal, or of an operation on literals, that has met `target`.
    fn settle_constant(&mut self, id: WeakId, target: Scalar, reading: Reading) -> Result<Id> {
        let weak = &self.weak[id.index()];
        let span = weak.span;
        if target != Scalar::Bool && weak.ty.scalar > weak_kind(target) {
            let own = self.settle_constant(id, weak.default_type(), Reading::Number)?;
            return self.checked_cast(own, target, span);
        }
        if target.is_machine_int() {
            check_fit(weak, target, reading)?;
        }

        match &weak.shape {
            Shape::Literal(number) => Ok(self.settle_literal(&number.clone(), target, span)),
            &Shape::Constant(constant) => Ok(self.settle_computed(constant, target, span)),
            Shape::Pending(_) => unreachable!("a pending operation is no constant"),
        }
    }

    fn settle_literal(&mut self, number: &Number, target: Scalar, span: Span) -> Id {
        if target.is_int() {
            return self.arena.constant(number.value(target), 1);
        }
        let wide = number.value(number.weak_type());
        if target == Scalar::Bool {
            return self.arena.constant(eval::convert(wide, target), 1);
        }

        if number.is_finite_float() && wide.float().is_infinite() {
            let message = "this number is too large for any float, and becomes infinite";
            self.warn(Diagnostic::new(span, message));
        }
        // Read from the digits, not from `wide`, so that it is rounded once.
        let value = number.value(target);
        self.warn_if_too_large(wide, value, span);
        self.arena.constant(value, 1)
    }

    fn settle_computed(&mut self, constant: Constant, target: Scalar, span: Span) -> Id {
        let wide = constant.value;
        if let Some((op, place)) = constant.truncation {
            // `7 / 2` as an integer is most likely meant. `1 / 2`, or either one as a float, is not.
            let is_all_lost = wide.bits == 0 && !target.is_weak();
            if !target.is_int() || is_all_lost {
                self.warn(dropped_fraction(op, place));
            }
        }
        if !target.is_int() {
            self.warn_if_too_large(wide, eval::convert(wide, target), span);
        }

        if wide.scalar == target {
            return constant.node;
        }
        let op = match target {
            Scalar::Bool => Op::Cast,
            _ => Op::Settle,
        };
        self.arena.node(op, target.into(), &[constant.node])
    }

    /// Warns if the finite value `wide` has become infinite as `narrow`.
    fn warn_if_too_large(&mut self, wide: Value, narrow: Value, span: Span) {
        if narrow.any_float(f64::is_infinite) && !wide.any_float(f64::is_infinite) {
            let number = excerpt(&value_text(wide));
            let target = narrow.scalar;
            let message = format!("{number} is too large for {target}, and becomes infinite");
            self.warn(Diagnostic::new(span, message));
        }
    }
}

fn is_kind_within(weak: &Weak, scalar: Scalar) -> bool {
    scalar != Scalar::Bool && weak.ty.scalar <= weak_kind(scalar)
}

/// The type in which a pending operation that has met `target` is computed.
fn computing_type(weak: &Weak, target: Scalar) -> Type {
    if target != Scalar::Bool && weak_kind(target) == weak.ty.scalar {
        weak.ty.with(target)
    } else {
        weak.ty.with(weak.default_type())
    }
}

/// An error unless the integer constant `weak` has a value in the integer type `target`.
fn check_fit(weak: &Weak, target: Scalar, reading: Reading) -> Result<()> {
    let value = weak.extremes.least;
    let negative_masks = !(target.mask() as i128)..0;
    if weak.fits(target) || (reading == Reading::Mask && negative_masks.contains(&value)) {
        return Ok(());
    }

    let least = target.least();
    let greatest = target.greatest();
    let message = format!("{value} does not fit in {target}, which holds {least} to {greatest}");
    let help = if Scalar::I64.holds(value) || Scalar::U64.holds(value) {
        "convert to a type that holds it first"
    } else {
        "no integer type is that wide; write it as a float"
    };
    Err(Diagnostic::new(weak.span, message).help(help))
}
