//! Weak expressions, whose type comes from what they meet.

use super::{Operand, Operands, Term, Typer};
use crate::diagnostic::{Diagnostic, Result, Span, excerpt};
use crate::eval;
use crate::ir::{Id, Ids, Op, Scalar, Signature, Type, Value};
use crate::syntax::{Number, value_text};
use std::ops::Range;

/// Enough for 16 MiB of `1 + 1 + …`. Twice as many do not fit in 4 GB.
const MOST_WEAK_PARTS: usize = 1 << 23;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct WeakId(u32);

#[derive(Clone, Debug)]
pub(super) struct Weak {
    /// One of the weak scalar types, with the lanes.
    pub ty: Type,
    /// The least and the greatest of the integers that will have to fit.
    pub extremes: (i128, i128),
    span: Span,
    shape: Shape,
}

#[derive(Clone, Debug)]
enum Shape {
    Literal(Number),
    /// Computed as Python would; `node` keeps the computation, for the optimizer to show.
    Constant {
        node: Id,
        value: Value,
        truncates: Option<(Op, Span)>,
    },
    /// Computed in the type that it meets. Only the operands at `weak` are waiting for that.
    Pending(Box<Pending>),
}

#[derive(Clone, Debug)]
struct Pending {
    op: Op,
    detail: u32,
    operands: Operands,
    weak: Range<usize>,
}

/// The weak type of the same kind as `scalar`. They are ordered as they promote.
pub(super) fn weak_kind(scalar: Scalar) -> Scalar {
    match scalar {
        _ if scalar.is_complex() => Scalar::WeakComplex,
        _ if scalar.is_float() => Scalar::WeakFloat,
        _ => Scalar::WeakInt,
    }
}

/// The type that a weak value has when it meets no other.
pub(super) fn default_type(kind: Scalar, (least, greatest): (i128, i128)) -> Scalar {
    match kind {
        Scalar::WeakFloat => Scalar::F64,
        Scalar::WeakComplex => Scalar::Complex128,
        _ => [Scalar::I32, Scalar::I64]
            .into_iter()
            .find(|scalar| scalar.holds(least) && scalar.holds(greatest))
            .unwrap_or(if least < 0 { Scalar::I64 } else { Scalar::U64 }),
    }
}

impl Weak {
    pub fn default_type(&self) -> Scalar {
        default_type(self.ty.scalar, self.extremes)
    }

    /// The value of a weak constant.
    pub fn value(&self) -> Option<Value> {
        match &self.shape {
            Shape::Literal(number) => Some(number.value(self.ty.scalar)),
            Shape::Constant { value, .. } => Some(*value),
            Shape::Pending(_) => None,
        }
    }

    /// The value of a decimal integer literal.
    pub fn plain_int(&self) -> Option<i128> {
        if let Shape::Literal(Number::Int(value)) = self.shape {
            Some(value)
        } else {
            None
        }
    }

    /// Whether every integer in it has a value in `scalar`.
    pub fn fits(&self, scalar: Scalar) -> bool {
        let (least, greatest) = self.extremes;
        match self.shape {
            Shape::Literal(Number::Bits(0..)) => greatest as u128 <= scalar.mask(),
            _ => scalar.holds(least) && scalar.holds(greatest),
        }
    }
}

impl Typer<'_> {
    pub(super) fn weak_of(&self, operand: &Operand) -> Option<&Weak> {
        match operand.term {
            Term::Weak(WeakId(index)) => Some(&self.weak[index as usize]),
            _ => None,
        }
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
        self.weak.push(weak);
        Term::Weak(WeakId(self.weak.len() as u32 - 1))
    }

    pub(super) fn weak_literal(&mut self, number: Number, span: Span) -> Term {
        let extremes = if let Number::Int(value) | Number::Bits(value) = number {
            (value, value)
        } else {
            (0, 0)
        };
        self.add_weak(Weak {
            ty: number.weak_type().into(),
            extremes,
            span,
            shape: Shape::Literal(number),
        })
    }

    /// The widest kind among the weak operands, and the extremes of their integers.
    pub(super) fn weak_summary(&self, operands: &[Operand]) -> Option<(Scalar, (i128, i128))> {
        let summaries = operands
            .iter()
            .filter_map(|operand| self.weak_of(operand))
            .map(|weak| (weak.ty.scalar, weak.extremes));
        summaries.reduce(|a, b| (a.0.max(b.0), (a.1.0.min(b.1.0), a.1.1.max(b.1.1))))
    }

    /// An operation on weak operands of `kind`, with a result of type `result`.
    pub(super) fn weak_operation(
        &mut self,
        op: Op,
        kind: Scalar,
        result: Scalar,
        operands: &[Operand],
        span: Span,
    ) -> Result<Term> {
        let needs_width = matches!(
            op,
            Op::MulHi
                | Op::Popcount
                | Op::Clz
                | Op::Ctz
                | Op::Rotl
                | Op::Rotr
                | Op::BitReverse
                | Op::AddSat
                | Op::SubSat
        );
        if needs_width || !self.are_weak_constants(operands) {
            let weak = if op.signature() == Signature::Shift {
                0..1
            } else {
                0..operands.len()
            };
            let ty = Type::new(result, self.lanes(operands)?);
            return Ok(self.pending(op, 0, ty, operands, weak, span));
        }
        let args: Ids = operands
            .iter()
            .map(|operand| self.convert(operand, kind))
            .collect::<Result<_>>()?;
        let values: Vec<Value> = operands
            .iter()
            .filter_map(|operand| self.weak_of(operand)?.value())
            .map(|value| eval::convert(value, kind))
            .collect();
        let mut truncates =
            operands
                .iter()
                .find_map(|operand| match self.weak_of(operand)?.shape {
                    Shape::Constant { truncates, .. } => truncates,
                    _ => None,
                });
        if kind == Scalar::WeakInt {
            let (a, b) = (values[0].int(), values[values.len() - 1].int());
            check_exact(op, a, b, span)?;
            let drops_fraction = match op {
                Op::Div => b != 0 && a.wrapping_rem(b) != 0,
                Op::Pow => b < 0 && a.unsigned_abs() != 1,
                _ => false,
            };
            if drops_fraction {
                truncates = Some((op, span));
            }
        }
        let (node, value) = (
            self.arena.node(op, result.into(), &args),
            eval::apply(op, result, &values),
        );
        let extremes = if result == Scalar::WeakInt {
            (value.int(), value.int())
        } else {
            (0, 0)
        };
        Ok(self.add_weak(Weak {
            ty: result.into(),
            extremes,
            span,
            shape: Shape::Constant {
                node,
                value,
                truncates,
            },
        }))
    }

    pub(super) fn are_weak_constants(&self, operands: &[Operand]) -> bool {
        operands.iter().all(|operand| {
            self.weak_of(operand)
                .is_some_and(|weak| !matches!(weak.shape, Shape::Pending(_)))
        })
    }

    pub(super) fn pending(
        &mut self,
        op: Op,
        detail: u32,
        ty: Type,
        operands: &[Operand],
        weak: Range<usize>,
        span: Span,
    ) -> Term {
        let extremes = self
            .weak_summary(&operands[weak.clone()])
            .map_or((0, 0), |(_, extremes)| extremes);
        let shape = Shape::Pending(Box::new(Pending {
            op,
            detail,
            operands: operands.into(),
            weak,
        }));
        self.add_weak(Weak {
            ty,
            extremes,
            span,
            shape,
        })
    }

    /// Whether the weak `operand` can have the type `scalar` with no conversion.
    pub(super) fn can_settle(&self, operand: &Operand, scalar: Scalar) -> bool {
        scalar != Scalar::Bool
            && self
                .weak_of(operand)
                .is_some_and(|weak| weak.ty.scalar <= weak_kind(scalar))
    }

    /// The node of a weak expression that has met `target`. `is_mask` lets a negative integer be a bit pattern.
    pub(super) fn settle(&mut self, id: WeakId, target: Scalar, is_mask: bool) -> Result<Id> {
        if !matches!(self.weak[id.0 as usize].shape, Shape::Pending(_)) {
            return self.settle_constant(id, target, is_mask);
        }
        let mut stack = vec![(id, target, is_mask)];
        while let Some(&(id, target, is_mask)) = stack.last() {
            let weak = &self.weak[id.0 as usize];
            let (Shape::Pending(pending), false) =
                (&weak.shape, self.settled.contains_key(&(id, target)))
            else {
                stack.pop();
                continue;
            };
            let is_own_kind = target != Scalar::Bool && weak_kind(target) == weak.ty.scalar;
            let own = weak.ty.with(if is_own_kind {
                target
            } else {
                weak.default_type()
            });
            let passes_mask = matches!(pending.op, Op::And | Op::Or | Op::Xor)
                || (is_mask && matches!(pending.op, Op::Select | Op::Vec));
            let waiting = stack.len();
            for operand in &pending.operands[pending.weak.clone()] {
                if let Term::Weak(inner) = operand.term
                    && !self.are_weak_constants(std::slice::from_ref(operand))
                    && !self.settled.contains_key(&(inner, own.scalar))
                {
                    stack.push((inner, own.scalar, passes_mask));
                }
            }
            if stack.len() == waiting {
                let (pending, span) = (pending.clone(), weak.span);
                let node = self.build_pending(&pending, own, passes_mask)?;
                let node = self.checked_cast(node, target, span)?;
                self.settled.insert((id, target), node);
            }
        }
        Ok(self.settled[&(id, target)])
    }

    fn build_pending(&mut self, pending: &Pending, own: Type, is_mask: bool) -> Result<Id> {
        let lanes = if pending.op == Op::Dot {
            self.lanes(&pending.operands)?
        } else {
            own.lanes
        };
        let mut args = Ids::new();
        for (position, operand) in pending.operands.iter().enumerate() {
            let arg = match operand.term {
                Term::Weak(inner) if pending.weak.contains(&position) => {
                    self.settle(inner, own.scalar, is_mask)?
                }
                _ if pending.op.signature() == Signature::Shift => {
                    self.shift_count(operand, own.scalar)?
                }
                _ => self.typed(operand)?,
            };
            args.push(if matches!(pending.op, Op::Vec | Op::Swizzle) {
                arg
            } else {
                self.arena.broadcast(arg, lanes)
            });
        }
        Ok(self.arena.detailed(pending.op, own, pending.detail, &args))
    }

    fn settle_constant(&mut self, id: WeakId, target: Scalar, is_mask: bool) -> Result<Id> {
        let weak = self.weak[id.0 as usize].clone();
        if target != Scalar::Bool && weak.ty.scalar > weak_kind(target) {
            let own = self.settle_constant(id, weak.default_type(), false)?;
            return self.checked_cast(own, target, weak.span);
        }
        if target.is_machine_int() {
            let is_negative_mask =
                is_mask && (!(target.mask() as i128)..0).contains(&weak.extremes.0);
            if !weak.fits(target) && !is_negative_mask {
                return Err(does_not_fit(weak.extremes.0, target, weak.span));
            }
        }
        let Some(wide) = weak.value() else {
            unreachable!("a pending operation is no constant")
        };
        let (node, value) = match weak.shape {
            Shape::Literal(number) if target != Scalar::Bool => {
                let value = number.value(target);
                if matches!(&number, Number::Float(digits) if !digits.ends_with("inf"))
                    && wide.float().is_infinite()
                {
                    self.warn(Diagnostic::new(
                        weak.span,
                        "this number is too large for any float, and becomes infinite",
                    ));
                }
                (self.arena.constant(value, 1), value)
            }
            Shape::Constant {
                node, truncates, ..
            } => {
                if let Some((op, span)) =
                    truncates.filter(|_| !target.is_int() || (wide.bits == 0 && !target.is_weak()))
                {
                    self.warn(dropped_fraction(op, span));
                }
                let op = if target == Scalar::Bool {
                    Op::Cast
                } else {
                    Op::Settle
                };
                (
                    if weak.ty.scalar == target {
                        node
                    } else {
                        self.arena.node(op, target.into(), &[node])
                    },
                    eval::convert(wide, target),
                )
            }
            _ => return Ok(self.arena.constant(eval::convert(wide, target), 1)),
        };
        if value.any_float(f64::is_infinite) && !wide.any_float(f64::is_infinite) {
            self.warn(Diagnostic::new(
                weak.span,
                format!(
                    "{} is too large for {target}, and becomes infinite",
                    excerpt(&value_text(wide))
                ),
            ));
        }
        Ok(node)
    }
}

/// The warning on a quotient, or a negative power, of integers.
pub(super) fn dropped_fraction(op: Op, span: Span) -> Diagnostic {
    if op == Op::Pow {
        Diagnostic::new(span, "a negative power of an integer drops the fraction")
            .help("write the base as a float, as in `10.0 ** -3`")
    } else {
        Diagnostic::new(span, "dividing two integers drops the fraction")
            .help("write one of them as a float, as in `1.0 / 2`")
    }
}

fn check_exact(op: Op, a: i128, b: i128, span: Span) -> Result<()> {
    let can_fail = matches!(
        op,
        Op::Add
            | Op::Sub
            | Op::Mul
            | Op::Div
            | Op::FloorDiv
            | Op::Pow
            | Op::Neg
            | Op::Abs
            | Op::Shl
            | Op::Shr
    );
    if !can_fail || eval::exact(op, a, b).is_some() {
        return Ok(());
    }
    Err(if matches!(op, Op::Shl | Op::Shr) && b < 0 {
        Diagnostic::new(span, "a constant cannot be shifted by a negative count")
            .help("give it a type, as in `1i32`, to take the count modulo the width")
    } else {
        Diagnostic::new(span, "this constant does not fit in 128 bits")
            .help("write a float, as in `2.0`, or give it a type that wraps, as in `2u64`")
    })
}

fn does_not_fit(value: i128, target: Scalar, span: Span) -> Diagnostic {
    let error = Diagnostic::new(
        span,
        format!(
            "{value} does not fit in {target}, which holds {} to {}",
            target.least(),
            target.greatest()
        ),
    );
    if Scalar::I64.holds(value) || Scalar::U64.holds(value) {
        error.help(format!(
            "convert to a wider type first, or write {} for the same low bits",
            target.wrap(value)
        ))
    } else {
        error.help("no integer type is that wide; write it as a float")
    }
}
