//! The typing of operators and built-in functions: promotion, and the conversions that it needs.

use super::reason::{Cause, Conversion};
use super::weak::{default_type, dropped_fraction, weak_kind};
use super::{Operand, Operands, Term, Typer};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::ir::{Id, Ids, Kinds, Op, Scalar, Signature, Type};

impl Typer<'_> {
    pub(super) fn operation(&mut self, op: Op, operands: &[Operand], span: Span) -> Result<Term> {
        if op == Op::Pow && self.is_negative_power_of_integer(operands) {
            self.warn(dropped_fraction(op, span));
        }
        if let Some(term) = self.on_equal_types(op, operands) {
            return Ok(term);
        }
        let lanes = if op == Op::Vec {
            1
        } else {
            self.lanes(operands)?
        };
        match op.signature() {
            Signature::Same | Signature::Floating | Signature::FloatTest | Signature::Part => {
                self.promoting(op, operands, lanes, span)
            }
            Signature::Comparison => self.comparison(op, operands, lanes, span),
            Signature::Logic => {
                let conditions = [self.condition(&operands[0])?, self.condition(&operands[1])?];
                Ok(self.lanewise(op, Type::new(Scalar::Bool, lanes), &conditions))
            }
            Signature::Shift => self.shift(op, operands, lanes, span),
            Signature::Own => match op {
                Op::Select => self.select(operands, lanes, span),
                Op::Complex | Op::FromReal => self.make_complex(op, operands, lanes, span),
                Op::Pack | Op::UnpackLow | Op::UnpackHigh => self.repack(op, operands, lanes, span),
                _ => self.vector_operation(op, operands, span),
            },
        }
    }

    /// Whether an integer with a type of its own is raised to a negative literal.
    fn is_negative_power_of_integer(&self, operands: &[Operand]) -> bool {
        let [
            Operand {
                term: Term::Typed(base),
                ..
            },
            exponent,
        ] = operands
        else {
            return false;
        };
        let literal = self.weak_of(exponent).and_then(|weak| weak.value());
        self.arena.scalar(*base).is_signed()
            && literal.is_some_and(|value| value.scalar.is_int() && value.int() < 0)
    }

    /// A short cut for the commonest case: an integer with another of its type, or with a literal that fits it.
    fn on_equal_types(&mut self, op: Op, operands: &[Operand]) -> Option<Term> {
        let [
            Operand {
                term: Term::Typed(left),
                ..
            },
            second,
        ] = operands
        else {
            return None;
        };
        let ty = self.arena.ty(*left);
        let is_plain = matches!(op.signature(), Signature::Same | Signature::Comparison)
            && op.domain().has(ty.scalar);
        if !is_plain || !ty.scalar.is_machine_int() || ty.lanes != 1 {
            return None;
        }
        let right = match second.term {
            Term::Typed(right) => Some(right).filter(|&right| self.arena.ty(right) == ty)?,
            _ => self.arena.int(
                ty,
                self.weak_of(second)?
                    .plain_int()
                    .filter(|&value| ty.scalar.holds(value))?,
            ),
        };
        Some(Term::Typed(self.arena.apply(op, &[*left, right])))
    }

    /// The type of an operand that is a value; a weak one has a weak type.
    pub(super) fn type_of(&self, operand: &Operand) -> Result<Type> {
        match &operand.term {
            Term::Typed(id) => Ok(self.arena.ty(*id)),
            Term::Weak(_) => Ok(self.weak_of(operand).map_or(Type::BOOL, |weak| weak.ty)),
            Term::Aggregate(_, declared) => {
                Err(super::aggregate::not_a_value(declared, operand.span))
            }
            Term::OptionName(_) => Err(Diagnostic::new(operand.span, "an option is not a value")),
        }
    }

    /// The lanes that all the vectors among `operands` have.
    pub(super) fn lanes(&self, operands: &[Operand]) -> Result<u8> {
        operands
            .iter()
            .try_fold(1, |lanes, operand| match self.type_of(operand)?.lanes {
                1 => Ok(lanes),
                own if lanes == 1 || lanes == own => Ok(own),
                own => Err(Diagnostic::new(
                    operand.span,
                    format!("a vector of {own} lanes cannot be combined with one of {lanes}"),
                )),
            })
    }

    /// The type that `operands` promote to, pairwise from the left. It is weak only if they all are.
    pub(super) fn common(&self, operands: &[Operand]) -> Result<Scalar> {
        let mut strong: Option<Scalar> = None;
        for operand in operands {
            let scalar = self.type_of(operand)?.scalar;
            if !scalar.is_weak() {
                strong = Some(strong.map_or(scalar, |earlier| earlier.promote(scalar)));
            }
        }
        Ok(match (strong, self.weak_summary(operands)) {
            (Some(Scalar::Bool), Some((kind, extremes))) => default_type(kind, extremes),
            (Some(strong), Some((kind, _))) if kind <= weak_kind(strong) => strong,
            (Some(strong), Some(_)) if strong.is_float() => strong.complex(),
            (Some(_), Some((kind, extremes))) => default_type(kind, extremes),
            (None, Some((kind, _))) => kind,
            (strong, None) => strong.unwrap_or(Scalar::Bool),
        })
    }

    /// Like [`Typer::common`], with the default type in place of a weak one.
    pub(super) fn default_of(&self, operands: &[Operand]) -> Result<Scalar> {
        let common = self.common(operands)?;
        Ok(self
            .weak_summary(operands)
            .filter(|_| common.is_weak())
            .map_or(common, |(kind, extremes)| default_type(kind, extremes)))
    }

    /// The node of `operand`, with the default type if it is weak.
    pub(super) fn typed(&mut self, operand: &Operand) -> Result<Id> {
        let scalar = self.default_of(std::slice::from_ref(operand))?;
        self.convert(operand, scalar)
    }

    pub(super) fn convert(&mut self, operand: &Operand, scalar: Scalar) -> Result<Id> {
        self.type_of(operand)?;
        match operand.term {
            Term::Typed(id) => self.checked_cast(id, scalar, operand.span),
            Term::Weak(weak) => self.settle(weak, scalar, false),
            _ => unreachable!("only values have a type"),
        }
    }

    pub(super) fn checked_cast(&mut self, id: Id, scalar: Scalar, span: Span) -> Result<Id> {
        let from = self.arena.scalar(id);
        if from.is_complex() && !scalar.is_complex() && scalar != Scalar::Bool {
            let error = Diagnostic::new(
                span,
                format!("a complex number cannot be converted to {scalar}"),
            );
            return Err(error.help("take `real(z)`, `imag(z)` or `abs(z)` first"));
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
        let id = self.convert(operand, scalar)?;
        if self.arena.op(id) == Op::Cast && !matches!(operand.term, Term::Typed(own) if own == id) {
            self.findings
                .conversions
                .push(Conversion { node: id, cause });
        }
        Ok(id)
    }

    pub(super) fn condition(&mut self, operand: &Operand) -> Result<Id> {
        self.convert_because(operand, Scalar::Bool, Cause::Condition)
    }

    /// Each of `operands` as a `scalar`.
    pub(super) fn promote_all(
        &mut self,
        op: Op,
        operands: &[Operand],
        scalar: Scalar,
    ) -> Result<Ids> {
        let mut args = Ids::new();
        for operand in operands {
            args.push(match operand.term {
                Term::Typed(id) if self.arena.scalar(id) == scalar => id,
                Term::Weak(weak) if matches!(op, Op::And | Op::Or | Op::Xor) => {
                    self.settle(weak, scalar, true)?
                }
                _ => {
                    let own = self.type_of(operand)?.scalar;
                    let others = operands
                        .iter()
                        .filter_map(|other| self.type_of(other).ok())
                        .map(|ty| ty.scalar)
                        .filter(|&other| other != own);
                    let cause = match others.max().filter(|_| self.common(operands) == Ok(scalar)) {
                        Some(other) => Cause::Promotion(other),
                        None => Cause::NeedsFloat(op),
                    };
                    self.convert_because(operand, scalar, cause)?
                }
            });
        }
        Ok(args)
    }

    /// The node for `op`, with scalar operands broadcast to the result's lanes.
    pub(super) fn lanewise(&mut self, op: Op, ty: Type, args: &[Id]) -> Term {
        let args: Ids = args
            .iter()
            .map(|&arg| self.arena.broadcast(arg, ty.lanes))
            .collect();
        Term::Typed(self.arena.node(op, ty, &args))
    }

    fn promoting(&mut self, op: Op, operands: &[Operand], lanes: u8, span: Span) -> Result<Term> {
        let mut scalar = self.common(operands)?;
        if matches!(op.signature(), Signature::Floating | Signature::FloatTest)
            && weak_kind(scalar) == Scalar::WeakInt
        {
            scalar = if scalar.is_weak() {
                Scalar::WeakFloat
            } else {
                scalar.promote(Scalar::F16)
            };
        }
        self.check_domain(op, scalar, operands, span)?;
        let result = |scalar: Scalar| match op.signature() {
            Signature::FloatTest => Scalar::Bool,
            Signature::Part => scalar.part(),
            _ => scalar,
        };
        if scalar.is_weak() {
            let is_constant = self.are_weak_constants(operands);
            if result(scalar) == scalar || (is_constant && result(scalar).is_weak()) {
                return self.weak_operation(op, scalar, result(scalar), operands, span);
            }
            scalar = default_type(scalar, (0, 0));
        }
        let args = self.promote_all(op, operands, scalar)?;
        Ok(self.lanewise(op, Type::new(result(scalar), lanes), &args))
    }

    fn comparison(&mut self, op: Op, operands: &[Operand], lanes: u8, span: Span) -> Result<Term> {
        let ty = Type::new(Scalar::Bool, lanes);
        let scalar = if self.are_weak_constants(operands) {
            self.common(operands)?
        } else {
            self.default_of(operands)?
        };
        self.check_domain(op, scalar, operands, span)?;
        let are_integers = operands.iter().all(|operand| {
            self.type_of(operand)
                .is_ok_and(|ty| ty.scalar.is_int() || ty.scalar == Scalar::Bool)
        });
        let all_fit = operands
            .iter()
            .filter_map(|operand| self.weak_of(operand))
            .all(|weak| weak.fits(scalar));
        if !are_integers || (!scalar.is_float() && all_fit) {
            let args = self.promote_all(op, operands, scalar)?;
            return Ok(self.lanewise(op, ty, &args));
        }
        // No one type holds both sides, so each keeps its own.
        let mut own_types = Operands::new();
        for operand in operands {
            let id = match self.are_weak_constants(std::slice::from_ref(operand)) {
                true => self.convert(operand, Scalar::WeakInt)?,
                false => self.typed(operand)?,
            };
            own_types.push(Operand {
                term: Term::Typed(id),
                span: operand.span,
            });
        }
        let args: Ids = own_types
            .iter()
            .filter_map(|operand| {
                if let Term::Typed(id) = operand.term {
                    Some(id)
                } else {
                    None
                }
            })
            .collect();
        let (left, right) = (self.arena.scalar(args[0]), self.arena.scalar(args[1]));
        if !left.is_weak() && !right.is_weak() && left.promote(right).is_int() {
            return self.comparison(op, &own_types, lanes, span);
        }
        let args: Ids = args
            .iter()
            .map(|&arg| self.arena.broadcast(arg, lanes))
            .collect();
        Ok(Term::Typed(self.arena.detailed(
            Op::MixedCompare,
            ty,
            op as u32,
            &args,
        )))
    }

    fn shift(&mut self, op: Op, operands: &[Operand], lanes: u8, span: Span) -> Result<Term> {
        for operand in operands {
            self.check_domain(
                op,
                self.type_of(operand)?.scalar,
                std::slice::from_ref(operand),
                operand.span,
            )?;
        }
        let Term::Typed(value) = operands[0].term else {
            return self.weak_operation(op, Scalar::WeakInt, Scalar::WeakInt, operands, span);
        };
        let scalar = self.arena.scalar(value);
        let count = self.shift_count(&operands[1], scalar)?;
        Ok(self.lanewise(op, Type::new(scalar, lanes), &[value, count]))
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
        let ty = Type::new(self.common(&operands[1..])?, lanes);
        if ty.scalar.is_weak() {
            let mut operands = Operands::from(operands);
            operands[0].term = Term::Typed(condition);
            return Ok(self.pending(Op::Select, 0, ty, &operands, 1..3, span));
        }
        let arms = self.promote_all(Op::Select, &operands[1..], ty.scalar)?;
        Ok(self.lanewise(Op::Select, ty, &[condition, arms[0], arms[1]]))
    }

    fn make_complex(
        &mut self,
        op: Op,
        operands: &[Operand],
        lanes: u8,
        span: Span,
    ) -> Result<Term> {
        let common = self.common(operands)?;
        if common.is_complex() {
            let error = Diagnostic::new(
                span,
                format!(
                    "unexpected complex type: `{}` takes real numbers",
                    op.spelling()
                ),
            );
            return Err(error.help("the operand is complex already"));
        }
        if self.are_weak_constants(operands) {
            return self.weak_operation(op, Scalar::WeakFloat, Scalar::WeakComplex, operands, span);
        }
        let part = self.default_of(operands)?.promote(Scalar::F32);
        let args = self.promote_all(op, operands, part)?;
        Ok(self.lanewise(op, Type::new(part.complex(), lanes), &args))
    }

    fn repack(&mut self, op: Op, operands: &[Operand], lanes: u8, span: Span) -> Result<Term> {
        let scalar = self.default_of(operands)?;
        self.check_domain(op, scalar, operands, span)?;
        let bits = if op == Op::Pack {
            scalar.bits() * 2
        } else {
            scalar.bits() / 2
        };
        let no_such_type = || {
            Diagnostic::new(
                span,
                format!(
                    "`{}` of {scalar} would have {bits} bits, and no integer type does",
                    op.spelling()
                ),
            )
        };
        let result = Scalar::int(false, bits).ok_or_else(no_such_type)?;
        let args = self.promote_all(op, operands, scalar)?;
        Ok(self.lanewise(op, Type::new(result, lanes), &args))
    }

    pub(super) fn explicit_conversion(&mut self, operand: &Operand, ty: Type) -> Result<Term> {
        let lanes = self.type_of(operand)?.lanes;
        if ty.is_vector() && lanes != 1 && lanes != ty.lanes {
            return Err(Diagnostic::new(
                operand.span,
                format!("a vector of {lanes} lanes cannot be converted to {ty}"),
            ));
        }
        let id = self.convert(operand, ty.scalar)?;
        Ok(Term::Typed(self.arena.broadcast(id, lanes.max(ty.lanes))))
    }

    pub(super) fn bitcast(&mut self, operand: &Operand, ty: Type, span: Span) -> Result<Term> {
        let (own, bits) = (self.type_of(operand)?, ty.scalar.bits());
        // A weak operand takes the target's width.
        let source = match (own.scalar, self.weak_of(operand)) {
            (Scalar::WeakInt, Some(weak)) => Scalar::int(weak.extremes.0 < 0, bits),
            (Scalar::WeakFloat, _) => Scalar::float(bits),
            _ => None,
        };
        let source = source.map_or_else(|| self.default_of(std::slice::from_ref(operand)), Ok)?;
        for scalar in [source, ty.scalar] {
            if !Kinds::REAL.has(scalar) {
                return Err(Diagnostic::new(
                    span,
                    format!("`bitcast` works on integers and floats, not on {scalar}"),
                ));
            }
        }
        if source.bits() != bits || (ty.is_vector() && ty.lanes != own.lanes) {
            let error = Diagnostic::new(
                span,
                format!(
                    "`bitcast` keeps the bits, and {} and {ty} differ in width",
                    own.with(source)
                ),
            );
            return Err(error.help(format!("write `{}(…)` to convert the value", ty.scalar)));
        }
        let id = self.convert(operand, source)?;
        Ok(Term::Typed(self.arena.node(
            Op::Bitcast,
            own.with(ty.scalar),
            &[id],
        )))
    }

    pub(super) fn check_domain(
        &self,
        op: Op,
        scalar: Scalar,
        operands: &[Operand],
        span: Span,
    ) -> Result<()> {
        if op.domain().has(scalar) {
            return Ok(());
        }
        let name = if op == Op::Recurrence {
            "a recurrence".to_owned()
        } else {
            format!("`{}`", op.spelling())
        };
        let shown = if scalar.is_weak() {
            default_type(scalar, (0, 0))
        } else {
            scalar
        };
        let plain = Diagnostic::new(
            span,
            format!("{name} works on {}, not on {shown}", op.domain().describe()),
        );
        let are_integers = operands
            .iter()
            .all(|operand| self.type_of(operand).is_ok_and(|ty| ty.scalar.is_int()));
        Err(match op {
            _ if scalar == Scalar::Bool => {
                Diagnostic::new(span, format!("{name} does not do arithmetic on bool"))
                    .help("cast first, as in `i32(b)`")
            }
            _ if scalar.is_complex() && op.domain() == Kinds::ORDERED => Diagnostic::new(
                span,
                format!("complex numbers have no order, so {name} does not apply"),
            )
            .help("compare `abs(z)` or `real(z)`"),
            _ if scalar.is_float() && are_integers => Diagnostic::new(
                span,
                format!(
                    "no integer type holds both u64 and a signed type, so {name} does not apply"
                ),
            )
            .help("cast one side"),
            Op::Xor => plain.help("`^` is xor; write `**` for a power"),
            Op::FloorDiv if scalar.is_float() => plain.help("write `floor(x / y)`"),
            Op::Mod if scalar.is_float() => {
                plain.help("write `x % y`, which has the dividend's sign")
            }
            Op::And | Op::Or | Op::Not | Op::Shl | Op::Shr if scalar.is_float() => {
                plain.help("`bitcast<T>(x)` gives a float's bits as an integer")
            }
            _ => plain,
        })
    }
}
