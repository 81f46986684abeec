//! The typing rule of each operator and built-in function.
//!
//! The operator table gives every operation a [`Signature`], and each signature has its rule
//! here. So a new operation needs nothing in this file, unless its signature is `Own`.

use super::weak::{Extremes, Pending, default_type, weak_kind};
use super::{Operand, Operands, Term, Typer};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::ir::{Id, Ids, Kinds, Op, Scalar, Signature, Type};
use std::slice;

impl Typer<'_> {
    pub(super) fn operation(&mut self, op: Op, operands: &[Operand], span: Span) -> Result<Term> {
        if op == Op::Pow {
            self.warn_of_negative_power(operands, span);
        }
        if let [left, right] = operands
            && let Some(id) = self.on_equal_integers(op, left, right)
        {
            return Ok(Term::Typed(id));
        }
        // `vec` alone may join vectors of different lengths.
        if op == Op::Vec {
            return self.make_vector(operands, span);
        }

        let lanes = self.lanes(operands)?;
        match op.signature() {
            Signature::Same | Signature::Floating | Signature::FloatTest | Signature::Part => {
                self.promoting(op, operands, lanes, span)
            }
            Signature::Comparison => self.comparison(op, operands, lanes, span),
            Signature::Logic => self.logic(op, operands, lanes),
            Signature::Shift => self.shift(op, operands, lanes, span),
            Signature::Own => self.with_own_rule(op, operands, lanes, span),
        }
    }

    fn with_own_rule(
        &mut self,
        op: Op,
        operands: &[Operand],
        lanes: u8,
        span: Span,
    ) -> Result<Term> {
        match op {
            Op::Select => self.select(operands, lanes, span),
            Op::Complex | Op::FromReal => self.make_complex(op, operands, lanes, span),
            Op::Pack | Op::UnpackLow | Op::UnpackHigh => self.repack(op, operands, lanes, span),
            Op::Dot => self.dot(operands, lanes, span),
            Op::Any | Op::All => {
                let condition = self.condition(&operands[0])?;
                Ok(Term::Typed(self.arena.node(op, Type::BOOL, &[condition])))
            }
            _ => unreachable!("{op:?} has the signature `Own`, so it needs a typing rule here"),
        }
    }

    /// A short cut for the commonest case: an integer with another of its type, or with a literal
    /// that fits it. It builds the node that the general rules would.
    fn on_equal_integers(&mut self, op: Op, left: &Operand, right: &Operand) -> Option<Id> {
        let ty = match (left.term, right.term) {
            (Term::Typed(id), _) | (_, Term::Typed(id)) => self.arena.ty(id),
            _ => return None,
        };
        if !ty.scalar.is_machine_int() || ty.is_vector() || !op.domain().has(ty.scalar) {
            return None;
        }
        if !matches!(op.signature(), Signature::Same | Signature::Comparison) {
            return None;
        }
        let left = self.without_conversion(left, ty)?;
        let right = self.without_conversion(right, ty)?;
        Some(self.arena.apply(op, &[left, right]))
    }

    /// The node of `operand`, if it has the integer type `ty` or is a decimal literal that fits it.
    fn without_conversion(&mut self, operand: &Operand, ty: Type) -> Option<Id> {
        match operand.term {
            Term::Typed(id) if self.arena.ty(id) == ty => Some(id),
            _ => {
                let value = self.weak_of(operand)?.plain_int()?;
                if !ty.scalar.holds(value) {
                    return None;
                }
                Some(self.arena.int(ty, value))
            }
        }
    }

    /// An operation whose operands are all promoted to one type.
    fn promoting(&mut self, op: Op, operands: &[Operand], lanes: u8, span: Span) -> Result<Term> {
        let mut scalar = self.common(operands)?;
        if matches!(op.signature(), Signature::Floating | Signature::FloatTest) {
            scalar = at_least_float(scalar);
        }
        self.check_domain(op, scalar, operands, span)?;

        if scalar.is_weak() {
            // A pending operation hands its result's type down to its operands, so the two have
            // to agree. A constant is computed at once, and is free of that.
            let result = result_type(op, scalar);
            let stays_weak =
                result == scalar || (result.is_weak() && self.are_weak_constants(operands));
            if stays_weak {
                return self.weak_operation(op, scalar, result, operands, span);
            }
            scalar = default_type(scalar, Extremes::ZERO);
        }
        let mut args = self.promote_all(op, operands, scalar)?;
        let ty = Type::new(result_type(op, scalar), lanes);
        Ok(self.lanewise(op, ty, &mut args))
    }

    fn logic(&mut self, op: Op, operands: &[Operand], lanes: u8) -> Result<Term> {
        let left = self.condition(&operands[0])?;
        let right = self.condition(&operands[1])?;
        Ok(self.lanewise(op, Type::new(Scalar::Bool, lanes), &mut [left, right]))
    }

    fn comparison(&mut self, op: Op, operands: &[Operand], lanes: u8, span: Span) -> Result<Term> {
        let scalar = if self.are_weak_constants(operands) {
            self.common(operands)?
        } else {
            self.default_of(operands)?
        };
        self.check_domain(op, scalar, operands, span)?;

        let holds_both_sides = !scalar.is_float() && self.all_fit(operands, scalar);
        if !holds_both_sides && self.are_all_of(Kinds::BITS, operands) {
            return self.exact_comparison(op, operands, lanes, span);
        }
        let mut args = self.promote_all(op, operands, scalar)?;
        Ok(self.lanewise(op, Type::new(Scalar::Bool, lanes), &mut args))
    }

    /// Compares integers that their common type does not hold, such as a `u8` and 300, or an `i64`
    /// and a `u64`. Each side keeps its own type.
    fn exact_comparison(
        &mut self,
        op: Op,
        operands: &[Operand],
        lanes: u8,
        span: Span,
    ) -> Result<Term> {
        let mut args = Ids::new();
        let mut typed = Operands::new();
        for operand in operands {
            let id = match self.weak_value(operand) {
                Some(_) => self.convert(operand, Scalar::WeakInt)?,
                None => self.typed(operand)?,
            };
            args.push(id);
            typed.push(Operand {
                term: Term::Typed(id),
                span: operand.span,
            });
        }

        // With its default type, a weak side such as `p ? 300 : 0` may have a common type after all.
        let left = self.arena.scalar(args[0]);
        let right = self.arena.scalar(args[1]);
        if !left.is_weak() && !right.is_weak() && left.promote(right).is_int() {
            return self.comparison(op, &typed, lanes, span);
        }

        self.broadcast_all(&mut args, lanes);
        let ty = Type::new(Scalar::Bool, lanes);
        let id = self.arena.detailed(Op::MixedCompare, ty, op as u32, &args);
        Ok(Term::Typed(id))
    }

    /// A shift or a rotation, which has the type of its left side whatever the count's is.
    fn shift(&mut self, op: Op, operands: &[Operand], lanes: u8, span: Span) -> Result<Term> {
        for operand in operands {
            let scalar = self.type_of(operand)?.scalar;
            self.check_domain(op, scalar, slice::from_ref(operand), operand.span)?;
        }
        let Term::Typed(value) = operands[0].term else {
            return self.weak_operation(op, Scalar::WeakInt, Scalar::WeakInt, operands, span);
        };
        let scalar = self.arena.scalar(value);
        let count = self.shift_count(&operands[1], scalar)?;
        Ok(self.lanewise(op, Type::new(scalar, lanes), &mut [value, count]))
    }

    /// A weak count takes the shifted value's type where it can.
    pub(super) fn shift_count(&mut self, count: &Operand, shifted: Scalar) -> Result<Id> {
        if self.weak_of(count).is_some_and(|weak| weak.fits(shifted)) {
            self.convert(count, shifted)
        } else {
            self.typed(count)
        }
    }

    fn select(&mut self, operands: &[Operand], lanes: u8, span: Span) -> Result<Term> {
        let condition = self.condition(&operands[0])?;
        let arms = &operands[1..];
        let ty = Type::new(self.common(arms)?, lanes);
        if ty.scalar.is_weak() {
            let mut pending = Pending::new(Op::Select, operands);
            pending.operands[0].term = Term::Typed(condition);
            return Ok(self.defer(pending, ty, span));
        }
        let arms = self.promote_all(Op::Select, arms, ty.scalar)?;
        Ok(self.lanewise(Op::Select, ty, &mut [condition, arms[0], arms[1]]))
    }

    /// `complex(re, im)` and `fromreal(re)`.
    fn make_complex(
        &mut self,
        op: Op,
        operands: &[Operand],
        lanes: u8,
        span: Span,
    ) -> Result<Term> {
        if self.common(operands)?.is_complex() {
            let name = op.spelling();
            let message = format!("unexpected complex type: `{name}` takes real numbers");
            return Err(Diagnostic::new(span, message).help("the operand is complex already"));
        }
        if self.are_weak_constants(operands) {
            return self.weak_operation(op, Scalar::WeakFloat, Scalar::WeakComplex, operands, span);
        }
        let part = self.default_of(operands)?.promote(Scalar::F32);
        let mut args = self.promote_all(op, operands, part)?;
        Ok(self.lanewise(op, Type::new(part.complex(), lanes), &mut args))
    }

    /// `pack`, which doubles the width, and `unpack_low` and `unpack_high`, which halve it.
    fn repack(&mut self, op: Op, operands: &[Operand], lanes: u8, span: Span) -> Result<Term> {
        let scalar = self.default_of(operands)?;
        self.check_domain(op, scalar, operands, span)?;
        let bits = match op {
            Op::Pack => scalar.bits() * 2,
            _ => scalar.bits() / 2,
        };
        let Some(result) = Scalar::int(false, bits) else {
            let name = op.spelling();
            let message =
                format!("`{name}` of {scalar} would have {bits} bits, and no integer type does");
            return Err(Diagnostic::new(span, message));
        };
        let mut args = self.promote_all(op, operands, scalar)?;
        Ok(self.lanewise(op, Type::new(result, lanes), &mut args))
    }

    pub(super) fn bitcast(&mut self, operand: &Operand, ty: Type, span: Span) -> Result<Term> {
        let target = ty.scalar;
        let source = self.bitcast_source(operand, target.bits())?;
        let from = self.type_of(operand)?.with(source);
        for scalar in [source, target] {
            if !Kinds::REAL.has(scalar) {
                let message = format!("`bitcast` works on integers and floats, not on {scalar}");
                return Err(Diagnostic::new(span, message));
            }
        }
        if source.bits() != target.bits() || (ty.is_vector() && ty.lanes != from.lanes) {
            let message = format!("`bitcast` keeps the bits, and {from} and {ty} differ in width");
            let help = format!("write `{target}(…)` to convert the value");
            return Err(Diagnostic::new(span, message).help(help));
        }

        let arg = self.convert(operand, source)?;
        let id = self.arena.node(Op::Bitcast, from.with(target), &[arg]);
        Ok(Term::Typed(id))
    }

    /// The type whose bits a `bitcast` reads. A weak operand takes the target's width if it can.
    fn bitcast_source(&self, operand: &Operand, bits: u32) -> Result<Scalar> {
        let own = self.type_of(operand)?.scalar;
        let of_that_width = match (own, self.weak_of(operand)) {
            (Scalar::WeakInt, Some(weak)) => Scalar::int(weak.extremes.least < 0, bits),
            (Scalar::WeakFloat, _) => Scalar::float(bits),
            _ => None,
        };
        match of_that_width {
            Some(scalar) => Ok(scalar),
            None => self.default_of(slice::from_ref(operand)),
        }
    }
}

/// The type in which a function of floats computes on a `scalar`: `sqrt` of an `i16` is an `f32`.
pub(super) fn at_least_float(scalar: Scalar) -> Scalar {
    if weak_kind(scalar) != Scalar::WeakInt {
        scalar
    } else if scalar.is_weak() {
        Scalar::WeakFloat
    } else {
        scalar.promote(Scalar::F16)
    }
}

/// The type that `op` gives on operands that were promoted to `scalar`.
fn result_type(op: Op, scalar: Scalar) -> Scalar {
    match op.signature() {
        Signature::FloatTest => Scalar::Bool,
        Signature::Part => scalar.part(),
        _ => scalar,
    }
}
