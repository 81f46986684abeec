//! Weak literals, as in NumPy 2: a literal has a kind, and takes its type from what it meets.
//!
//! With `x: u8`, the `1` of `x + 1` is a `u8`; with `x: f32` it is an `f32`. An operation on weak
//! operands is weak too, in one of two ways:
//!
//! - A *constant*, such as `300 - 299`, is computed at once: exactly in 128 bits, or in `f64`.
//!   Only its result has to fit, so `x + (300 - 299)` is fine for a `u8`.
//! - A *pending* operation, such as `p ? 1 : 2` or `clz(1)`, has no value until it has a type. It
//!   keeps its operands, and `settling.rs` builds its nodes when it meets one.
//!
//! A weak expression never changes, so a shared one can meet different types at its different uses.

use super::{Operand, Operands, Term, Typer};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval;
use crate::ir::{Id, Ids, Op, Scalar, Signature, Type, Value};
use crate::syntax::Number;
use smallvec::SmallVec;
use std::ops::Range;

/// Enough for 16 MiB of `1 + 1 + …`. Twice as many do not fit in 4 GB.
const MOST_WEAK_PARTS: usize = 1 << 23;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct WeakId(u32);

impl WeakId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An expression that has not met a type yet.
#[derive(Clone, Debug)]
pub(super) struct Weak {
    /// One of the weak scalar types, with the lanes.
    pub ty: Type,
    pub extremes: Extremes,
    pub span: Span,
    pub shape: Shape,
}

#[derive(Clone, Debug)]
pub(super) enum Shape {
    Literal(Number),
    Constant(Constant),
    Pending(Box<Pending>),
}

/// An operation on weak constants.
#[derive(Clone, Copy, Debug)]
pub(super) struct Constant {
    /// The computation, so that the optimizer can show it as a step.
    pub node: Id,
    pub value: Value,
    /// A division or a power in it that dropped a fraction, as `1 / 2` does.
    pub truncation: Option<(Op, Span)>,
}

/// An operation that is computed in the type that it meets.
#[derive(Clone, Debug)]
pub(super) struct Pending {
    pub op: Op,
    pub detail: u32,
    pub operands: Operands,
}

impl Pending {
    pub fn new(op: Op, operands: &[Operand]) -> Pending {
        Pending {
            op,
            detail: 0,
            operands: Operands::from_slice(operands),
        }
    }

    /// The positions of the operands that wait for the type: not a condition, or a shift's count.
    pub fn waiting(&self) -> Range<usize> {
        match (self.op, self.op.signature()) {
            (Op::Select, _) => 1..3,
            (_, Signature::Shift) => 0..1,
            _ => 0..self.operands.len(),
        }
    }
}

/// The least and the greatest of the integers that a weak expression's type will have to hold.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extremes {
    pub least: i128,
    pub greatest: i128,
}

impl Extremes {
    /// For what holds no integer. Every type has a zero.
    pub const ZERO: Extremes = Extremes::of(0);

    const fn of(value: i128) -> Extremes {
        Extremes {
            least: value,
            greatest: value,
        }
    }

    fn join(self, other: Extremes) -> Extremes {
        Extremes {
            least: self.least.min(other.least),
            greatest: self.greatest.max(other.greatest),
        }
    }

    fn fit(self, scalar: Scalar) -> bool {
        scalar.holds(self.least) && scalar.holds(self.greatest)
    }
}

/// Several weak operands taken together.
#[derive(Clone, Copy)]
pub(super) struct Summary {
    /// The highest of their weak types.
    pub kind: Scalar,
    extremes: Extremes,
}

impl Summary {
    pub fn default_type(&self) -> Scalar {
        default_type(self.kind, self.extremes)
    }
}

/// The weak type of the same kind as `scalar`. The weak types are ordered as they promote.
pub(super) fn weak_kind(scalar: Scalar) -> Scalar {
    if scalar.is_complex() {
        Scalar::WeakComplex
    } else if scalar.is_float() {
        Scalar::WeakFloat
    } else {
        Scalar::WeakInt
    }
}

/// The type that a weak value has when it meets no other.
pub(super) fn default_type(kind: Scalar, extremes: Extremes) -> Scalar {
    match kind {
        Scalar::WeakFloat => Scalar::F64,
        Scalar::WeakComplex => Scalar::Complex128,
        _ if extremes.fit(Scalar::I32) => Scalar::I32,
        _ if extremes.fit(Scalar::I64) || extremes.least < 0 => Scalar::I64,
        _ => Scalar::U64,
    }
}

impl Weak {
    pub fn default_type(&self) -> Scalar {
        default_type(self.ty.scalar, self.extremes)
    }

    pub fn is_pending(&self) -> bool {
        matches!(self.shape, Shape::Pending(_))
    }

    /// The value of a literal or a constant, in its weak type.
    pub fn value(&self) -> Option<Value> {
        match &self.shape {
            Shape::Literal(number) => Some(number.value(self.ty.scalar)),
            Shape::Constant(constant) => Some(constant.value),
            Shape::Pending(_) => None,
        }
    }

    /// The value of a decimal integer literal.
    pub fn plain_int(&self) -> Option<i128> {
        match self.shape {
            Shape::Literal(Number::Int(value)) => Some(value),
            _ => None,
        }
    }

    /// Whether every integer in it has a value in `scalar`. `0xff` fits an `i8`, and 255 does not.
    pub fn fits(&self, scalar: Scalar) -> bool {
        match self.shape {
            Shape::Literal(Number::Bits(bits @ 0.., _)) => bits as u128 <= scalar.mask(),
            _ => self.extremes.fit(scalar),
        }
    }
}

impl Typer<'_> {
    pub(super) fn weak_of(&self, operand: &Operand) -> Option<&Weak> {
        match operand.term {
            Term::Weak(id) => Some(&self.weak[id.index()]),
            _ => None,
        }
    }

    /// The value of `operand`, if it is a weak literal or constant.
    pub(super) fn weak_value(&self, operand: &Operand) -> Option<Value> {
        self.weak_of(operand)?.value()
    }

    pub(super) fn are_weak_constants(&self, operands: &[Operand]) -> bool {
        operands
            .iter()
            .all(|operand| self.weak_of(operand).is_some_and(|weak| !weak.is_pending()))
    }

    /// Whether the weak ones among `operands` all fit in `scalar`.
    pub(super) fn all_fit(&self, operands: &[Operand], scalar: Scalar) -> bool {
        operands
            .iter()
            .all(|operand| self.weak_of(operand).is_none_or(|weak| weak.fits(scalar)))
    }

    /// The weak ones among `operands` taken together, if there are any.
    pub(super) fn weak_summary(&self, operands: &[Operand]) -> Option<Summary> {
        let mut weak_operands = operands.iter().filter_map(|operand| self.weak_of(operand));
        let first = weak_operands.next()?;
        let mut summary = Summary {
            kind: first.ty.scalar,
            extremes: first.extremes,
        };
        for weak in weak_operands {
            summary.kind = summary.kind.max(weak.ty.scalar);
            summary.extremes = summary.extremes.join(weak.extremes);
        }
        Some(summary)
    }

    pub(super) fn check_weak_limit(&self, span: Span) -> Result<()> {
        if self.weak.len() < MOST_WEAK_PARTS {
            return Ok(());
        }
        let message = format!(
            "the statement passes the limit of {MOST_WEAK_PARTS} literals and operations on them"
        );
        Err(Diagnostic::new(span, message).help("split it into several statements"))
    }

    fn add_weak(&mut self, weak: Weak) -> Term {
        let id = WeakId(self.weak.len() as u32);
        self.weak.push(weak);
        Term::Weak(id)
    }

    pub(super) fn weak_literal(&mut self, number: Number, span: Span) -> Term {
        let extremes = match number {
            Number::Int(value) | Number::Bits(value, _) => Extremes::of(value),
            _ => Extremes::ZERO,
        };
        self.add_weak(Weak {
            ty: number.weak_type().into(),
            extremes,
            span,
            shape: Shape::Literal(number),
        })
    }

    /// A weak expression of type `ty`, whose nodes are built when it meets a type.
    pub(super) fn defer(&mut self, pending: Pending, ty: Type, span: Span) -> Term {
        let summary = self.weak_summary(&pending.operands[pending.waiting()]);
        self.add_weak(Weak {
            ty,
            extremes: summary.map_or(Extremes::ZERO, |summary| summary.extremes),
            span,
            shape: Shape::Pending(Box::new(pending)),
        })
    }

    /// The node `id` as a weak expression, which is converted to the type that it meets.
    pub(super) fn weakened(&mut self, id: Id, span: Span) -> Term {
        let ty = self.arena.ty(id);
        let mut extremes = Extremes::ZERO;
        if ty.scalar.is_int() {
            extremes = Extremes::of(ty.scalar.least()).join(Extremes::of(ty.scalar.greatest()));
        }
        let term = Term::Typed(id);
        let pending = Pending::new(Op::Cast, &[Operand { term, span }]);
        self.add_weak(Weak {
            ty: ty.with(weak_kind(ty.scalar)),
            extremes,
            span,
            shape: Shape::Pending(Box::new(pending)),
        })
    }

    /// An operation on operands of the weak type `kind`, with a result of the weak type `result`.
    pub(super) fn weak_operation(
        &mut self,
        op: Op,
        kind: Scalar,
        result: Scalar,
        operands: &[Operand],
        span: Span,
    ) -> Result<Term> {
        if op.needs_width() || !self.are_weak_constants(operands) {
            let ty = Type::new(result, self.lanes(operands)?);
            return Ok(self.defer(Pending::new(op, operands), ty, span));
        }

        let mut args = Ids::new();
        let mut values = SmallVec::<[Value; 3]>::new();
        let mut truncation = None;
        for operand in operands {
            args.push(self.convert(operand, kind)?);
            let weak = self.weak_of(operand).expect("each operand is weak");
            let value = weak.value().expect("no operand is pending");
            values.push(eval::convert(value, kind));
            if let Shape::Constant(constant) = &weak.shape {
                truncation = truncation.or(constant.truncation);
            }
        }

        if kind == Scalar::WeakInt {
            let first = values[0].int();
            let last = values[values.len() - 1].int();
            check_exact(op, first, last, span)?;
            if drops_fraction(op, first, last) {
                truncation = Some((op, span));
            }
        }

        let constant = Constant {
            node: self.arena.node(op, result.into(), &args),
            value: eval::apply(op, result, &values),
            truncation,
        };
        let extremes = match result {
            Scalar::WeakInt => Extremes::of(constant.value.int()),
            _ => Extremes::ZERO,
        };
        Ok(self.add_weak(Weak {
            ty: result.into(),
            extremes,
            span,
            shape: Shape::Constant(constant),
        }))
    }
}

/// Whether `op` on the integers `a` and `b` truncates what would be a fraction.
fn drops_fraction(op: Op, a: i128, b: i128) -> bool {
    match op {
        Op::Div => b != 0 && a.wrapping_rem(b) != 0,
        Op::Pow => b < 0 && a.unsigned_abs() != 1,
        _ => false,
    }
}

/// An error if `op` on the weak integers `a` and `b` has no exact result in 128 bits.
fn check_exact(op: Op, a: i128, b: i128, span: Span) -> Result<()> {
    use Op::{Abs, Add, Div, FloorDiv, Mul, Neg, Pow, Shl, Shr, Sub};
    let is_shift = matches!(op, Shl | Shr);
    let can_overflow = matches!(op, Add | Sub | Mul | Div | FloorDiv | Pow | Neg | Abs);
    if !(is_shift || can_overflow) || eval::exact(op, a, b).is_some() {
        return Ok(());
    }

    if is_shift && b < 0 {
        let error = Diagnostic::new(span, "a constant cannot be shifted by a negative count");
        return Err(error.help("give it a type, as in `1i32`, to take the count modulo the width"));
    }
    let error = Diagnostic::new(span, "this constant does not fit in 128 bits");
    Err(error.help("write a float, as in `2.0`, or give it a type that wraps, as in `2u64`"))
}
