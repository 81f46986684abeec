//! Type promotion: the one type that the operands of an operation are converted to.
//!
//! The rules are NumPy 2's. Typed operands promote in pairs from the left, by
//! [`Scalar::promote`]. A weak operand then changes the result only if it is of a higher kind, in
//! the order bool, integer, float, complex. With `n: i16` and `x: f32`:
//!
//! | Operands | Promote to | Why |
//! | --- | --- | --- |
//! | `n + x` | `f32` | `f32` holds every `i16`. |
//! | `n + 1` | `i16` | The literal is of the same kind, so it gives way. |
//! | `n + 0.5` | `f64` | The literal is of a higher kind, so its default type wins. |
//!
//! Each conversion of a typed operand becomes a `Cast` node, and the findings note its cause.

use super::aggregate::not_a_value;
use super::reason::{Cause, Conversion};
use super::settling::Reading;
use super::weak::weak_kind;
use super::{Operand, Term, Typer};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::ir::{Id, Ids, Kinds, Op, Scalar, Type};
use std::slice;

/// The type that `scalar` and the operands before it promote to.
pub(super) fn promote_with(earlier: Option<Scalar>, scalar: Scalar) -> Scalar {
    match earlier {
        Some(earlier) => earlier.promote(scalar),
        None => scalar,
    }
}

impl Typer<'_> {
    /// The type of an operand that is a value; a weak one has a weak type.
    #[inline]
    pub(super) fn type_of(&self, operand: &Operand) -> Result<Type> {
        match operand.term {
            Term::Typed(id) => Ok(self.arena.ty(id)),
            Term::Weak(id) => Ok(self.weak[id.index()].ty),
            Term::Aggregate(id) => Err(not_a_value(&self.aggregates[&id], operand.span)),
            Term::OptionName(_) => Err(Diagnostic::new(operand.span, "an option is not a value")),
        }
    }

    /// Whether each of `operands` is a value of one of `kinds`.
    pub(super) fn are_all_of(&self, kinds: Kinds, operands: &[Operand]) -> bool {
        operands
            .iter()
            .all(|operand| self.type_of(operand).is_ok_and(|ty| kinds.has(ty.scalar)))
    }

    /// The lanes that all the vectors among `operands` have, or 1 if there is no vector.
    pub(super) fn lanes(&self, operands: &[Operand]) -> Result<u8> {
        let mut lanes = 1;
        for operand in operands {
            let own = self.type_of(operand)?.lanes;
            if lanes == 1 {
                lanes = own;
            } else if own != 1 && own != lanes {
                let message =
                    format!("a vector of {own} lanes cannot be combined with one of {lanes}");
                return Err(Diagnostic::new(operand.span, message));
            }
        }
        Ok(lanes)
    }

    /// The type that `operands` promote to. It is weak only if they all are.
    pub(super) fn common(&self, operands: &[Operand]) -> Result<Scalar> {
        let mut strong = None;
        for operand in operands {
            let scalar = self.type_of(operand)?.scalar;
            if !scalar.is_weak() {
                strong = Some(promote_with(strong, scalar));
            }
        }

        let Some(weak) = self.weak_summary(operands) else {
            return Ok(strong.unwrap_or(Scalar::Bool));
        };
        Ok(match strong {
            None => weak.kind,
            Some(Scalar::Bool) => weak.default_type(),
            Some(strong) if weak.kind <= weak_kind(strong) => strong,
            // A float keeps its precision beside a complex literal.
            Some(strong) if strong.is_float() => strong.complex(),
            Some(_) => weak.default_type(),
        })
    }

    /// Like [`Typer::common`], with the default type in place of a weak one.
    pub(super) fn default_of(&self, operands: &[Operand]) -> Result<Scalar> {
        let common = self.common(operands)?;
        if common.is_weak()
            && let Some(weak) = self.weak_summary(operands)
        {
            return Ok(weak.default_type());
        }
        Ok(common)
    }

    /// The node of `operand`, with the default type if it is weak.
    pub(super) fn typed(&mut self, operand: &Operand) -> Result<Id> {
        let scalar = self.default_of(slice::from_ref(operand))?;
        self.convert(operand, scalar)
    }

    /// The node of `operand` as a `scalar`: a typed one is cast, and a weak one takes the type.
    pub(super) fn convert(&mut self, operand: &Operand, scalar: Scalar) -> Result<Id> {
        self.type_of(operand)?;
        match operand.term {
            Term::Typed(id) => self.checked_cast(id, scalar, operand.span),
            Term::Weak(weak) => self.settle(weak, scalar, Reading::Number),
            Term::Aggregate(_) | Term::OptionName(_) => unreachable!("only values have a type"),
        }
    }

    /// Casts `id`, unless that would drop an imaginary part.
    pub(super) fn checked_cast(&mut self, id: Id, scalar: Scalar, span: Span) -> Result<Id> {
        let from = self.arena.scalar(id);
        if from.is_complex() && !scalar.is_complex() && scalar != Scalar::Bool {
            let message = format!("a complex number cannot be converted to {scalar}");
            let help = "take `real(z)`, `imag(z)` or `abs(z)` first";
            return Err(Diagnostic::new(span, message).help(help));
        }
        Ok(self.arena.cast(id, scalar))
    }

    /// Converts an operand that the user did not ask to convert, and notes why.
    pub(super) fn convert_because(
        &mut self,
        operand: &Operand,
        scalar: Scalar,
        cause: Cause,
    ) -> Result<Id> {
        let node = self.convert(operand, scalar)?;
        let is_unchanged = matches!(operand.term, Term::Typed(own) if own == node);
        if !is_unchanged && self.arena.op(node) == Op::Cast {
            self.findings.conversions.push(Conversion { node, cause });
        }
        Ok(node)
    }

    /// The node of `operand` as a `bool`. A number counts as true unless it is zero.
    pub(super) fn condition(&mut self, operand: &Operand) -> Result<Id> {
        self.convert_because(operand, Scalar::Bool, Cause::Condition)
    }

    /// Each of the `operands` of `op` as a `scalar`.
    pub(super) fn promote_all(
        &mut self,
        op: Op,
        operands: &[Operand],
        scalar: Scalar,
    ) -> Result<Ids> {
        let reading = Reading::beside(op);
        let mut args = Ids::new();
        for operand in operands {
            let arg = match operand.term {
                Term::Typed(id) if self.arena.scalar(id) == scalar => id,
                // A constant of the right kind needs no cast, so there is no cause to work out.
                Term::Weak(weak)
                    if reading == Reading::Mask || self.needs_no_cast(weak, scalar) =>
                {
                    self.settle(weak, scalar, reading)?
                }
                _ => {
                    let cause = self.cause_of_promotion(op, operand, operands, scalar)?;
                    self.convert_because(operand, scalar, cause)?
                }
            };
            args.push(arg);
        }
        Ok(args)
    }

    /// Why `operand`, one of the `operands` of `op`, has to become a `scalar`.
    fn cause_of_promotion(
        &self,
        op: Op,
        operand: &Operand,
        operands: &[Operand],
        scalar: Scalar,
    ) -> Result<Cause> {
        let own = self.type_of(operand)?.scalar;
        let mut widest_other = None;
        for other in operands {
            let other = self.type_of(other)?.scalar;
            if other != own {
                widest_other = widest_other.max(Some(other));
            }
        }
        Ok(match widest_other {
            Some(other) if self.common(operands)? == scalar => Cause::Promotion(other),
            _ => Cause::NeedsFloat(op),
        })
    }

    /// Broadcasts each scalar among `args` to `lanes` lanes.
    pub(super) fn broadcast_all(&mut self, args: &mut [Id], lanes: u8) {
        for arg in args {
            *arg = self.arena.broadcast(*arg, lanes);
        }
    }

    /// The node for `op`, with scalar operands broadcast to the result's lanes.
    pub(super) fn lanewise(&mut self, op: Op, ty: Type, args: &mut [Id]) -> Term {
        self.broadcast_all(args, ty.lanes);
        Term::Typed(self.arena.node(op, ty, args))
    }

    /// `x as T` or `T(x)`. A vector is converted lane by lane.
    pub(super) fn explicit_conversion(&mut self, operand: &Operand, ty: Type) -> Result<Term> {
        let lanes = self.type_of(operand)?.lanes;
        if ty.is_vector() && lanes != 1 && lanes != ty.lanes {
            let message = format!("a vector of {lanes} lanes cannot be converted to {ty}");
            return Err(Diagnostic::new(operand.span, message));
        }
        let id = self.convert(operand, ty.scalar)?;
        Ok(Term::Typed(self.arena.broadcast(id, lanes.max(ty.lanes))))
    }
}
