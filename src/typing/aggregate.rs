//! The typing of vectors, arrays, records, opaque functions and recurrences.

use super::reason::Cause;
use super::{Operand, Term, Typer};
use crate::diagnostic::{Diagnostic, Result, Span, counted, excerpt, listed};
use crate::ir::{Arena, Declared, Id, Ids, Op, Scalar, Swizzle, Type};

pub(super) fn not_a_value(declared: &Declared, span: Span) -> Diagnostic {
    let (what, help) = match declared {
        Declared::Record(_) => ("a record", "read one of its fields, as in `p.field`"),
        Declared::Function(_) => ("a function", "call it, as in `f(x)`"),
        _ => ("an array", "read one of its elements, as in `a[i]`"),
    };
    Diagnostic::new(
        span,
        format!(
            "this is {what}, of type {}, and not a value",
            excerpt(&declared.to_string())
        ),
    )
    .help(help)
}

impl Typer<'_> {
    /// `vec`, `dot`, `any` and `all`.
    pub(super) fn vector_operation(
        &mut self,
        op: Op,
        operands: &[Operand],
        span: Span,
    ) -> Result<Term> {
        if matches!(op, Op::Any | Op::All) {
            let condition = self.condition(&operands[0])?;
            return Ok(Term::Typed(self.arena.node(op, Type::BOOL, &[condition])));
        }
        let scalar = self.common(operands)?;
        self.check_domain(op, scalar, operands, span)?;
        let lanes = if op == Op::Vec {
            self.total_lanes(operands, span)?
        } else {
            1
        };
        let ty = Type::new(scalar, lanes);
        if scalar.is_weak() {
            return Ok(self.pending(op, 0, ty, operands, 0..operands.len(), span));
        }
        let mut args = self.promote_all(op, operands, scalar)?;
        if op == Op::Dot {
            let lanes = self.lanes(operands)?;
            args = args
                .iter()
                .map(|&arg| self.arena.broadcast(arg, lanes))
                .collect();
        }
        Ok(Term::Typed(self.arena.node(op, ty, &args)))
    }

    fn total_lanes(&self, operands: &[Operand], span: Span) -> Result<u8> {
        let total = operands.iter().try_fold(0, |total, operand| {
            Ok(total + usize::from(self.type_of(operand)?.lanes))
        })?;
        let wrong_count = || {
            Diagnostic::new(
                span,
                format!("a vector has 2, 3, 4, 8 or 16 lanes, not {total}"),
            )
        };
        Type::LANE_COUNTS
            .into_iter()
            .find(|&lanes| usize::from(lanes) == total)
            .ok_or_else(wrong_count)
    }

    pub(super) fn subscript(&mut self, operands: &[Operand], span: Span) -> Result<Term> {
        let (base, indices) = (&operands[0], &operands[1..]);
        let Term::Aggregate(array, Declared::Array(element)) = &base.term else {
            return self.lane(base, indices, span);
        };
        let mut args = Ids::from_slice(&[*array]);
        for index in indices {
            let id = self.typed(index)?;
            let ty = self.arena.ty(id);
            if !ty.scalar.is_int() || ty.is_vector() {
                return Err(Diagnostic::new(
                    index.span,
                    format!("an index is an integer, not {ty}"),
                ));
            }
            args.push(id);
        }
        Ok(self.opaque(Op::Index, 0, element, &args))
    }

    fn lane(&mut self, vector: &Operand, indices: &[Operand], span: Span) -> Result<Term> {
        let lanes = self.type_of(vector)?.lanes;
        if lanes == 1 {
            let error = Diagnostic::new(vector.span, "only an array or a vector has elements");
            return Err(error.help("declare one first, as in `a: f32[]` or `v: f32x4`"));
        }
        let constant = match (&indices[0].term, self.weak_of(&indices[0])) {
            (Term::Typed(id), _) => self.arena.value(*id),
            (_, weak) => weak.and_then(|weak| weak.value()),
        };
        let Some(lane) = constant
            .filter(|value| value.scalar.is_int() && indices.len() == 1)
            .map(|value| value.int())
        else {
            return Err(Diagnostic::new(
                indices[0].span,
                "a vector's lane is chosen by one constant integer",
            ));
        };
        if !(0..lanes.into()).contains(&lane) {
            return Err(Diagnostic::new(
                indices[0].span,
                format!(
                    "there is no lane {lane}: the vector has {lanes} lanes, 0 to {}",
                    lanes - 1
                ),
            ));
        }
        self.swizzle(vector, &[lane as u8], span)
    }

    pub(super) fn lookup(&mut self, base: &Operand, field: &str, span: Span) -> Result<Term> {
        let field_span = Span::new(
            span.end.saturating_sub(field.len()).max(span.start),
            span.end,
        );
        let shown = excerpt(field);
        if let Term::Aggregate(record, Declared::Record(fields)) = &base.term {
            let names = || fields.iter().map(|(name, _)| name);
            let Some((_, declared)) = fields.iter().find(|(name, _)| name == field) else {
                let error =
                    Diagnostic::new(field_span, format!("the record has no field `{shown}`"));
                return Err(error
                    .help(format!("it has {}", excerpt(&listed(names(), "and"))))
                    .suggest(field, names()));
            };
            let name = self.arena.intern(field);
            return Ok(self.opaque(Op::Field, name, declared, &[*record]));
        }
        let ty = self.type_of(base)?;
        if !ty.is_vector() {
            let help = match field {
                "real" | "imag" => format!("write `{field}(z)`"),
                _ => format!("declare one first, as in `p: {{{shown}: f64}}` or `v: f32x4`"),
            };
            return Err(
                Diagnostic::new(span, format!("only a record or a vector has `.{shown}`"))
                    .help(help),
            );
        }
        let lanes_in = |letters: &str| {
            field
                .chars()
                .map(|letter| letters.find(letter).map(|lane| lane as u8))
                .collect::<Option<Vec<u8>>>()
        };
        match lanes_in(Swizzle::LETTERS).or_else(|| lanes_in("rgba")) {
            Some(lanes) if lanes.iter().any(|&lane| lane >= ty.lanes) => Err(Diagnostic::new(
                field_span,
                format!(
                    "`.{shown}` reads a lane that is not there: the vector has {} lanes",
                    ty.lanes
                ),
            )),
            Some(lanes) if lanes.len() <= Swizzle::LETTERS.len() => {
                self.swizzle(base, &lanes, span)
            }
            _ => Err(
                Diagnostic::new(field_span, format!("`.{shown}` is not a swizzle"))
                    .help("write one to four of the letters x, y, z and w"),
            ),
        }
    }

    fn swizzle(&mut self, vector: &Operand, lanes: &[u8], span: Span) -> Result<Term> {
        let (ty, detail) = (
            Type::new(self.type_of(vector)?.scalar, lanes.len() as u8),
            Swizzle::new(lanes.iter().copied()).0,
        );
        Ok(match vector.term {
            Term::Typed(id) => Term::Typed(self.arena.detailed(Op::Swizzle, ty, detail, &[id])),
            _ => self.pending(
                Op::Swizzle,
                detail,
                ty,
                std::slice::from_ref(vector),
                0..1,
                span,
            ),
        })
    }

    pub(super) fn opaque_call(
        &mut self,
        name: &str,
        signature: &(Vec<Type>, Declared),
        operands: &[Operand],
        span: Span,
    ) -> Result<Term> {
        let (parameters, result) = signature;
        super::call::check_arity(name, parameters.len(), operands, span)?;
        let mut args = Ids::from_slice(&[self.arena.variable(name, Type::AGGREGATE)]);
        for (operand, parameter) in operands.iter().zip(parameters) {
            let lanes = self.type_of(operand)?.lanes;
            if lanes != 1 && lanes != parameter.lanes {
                return Err(Diagnostic::new(
                    operand.span,
                    format!(
                        "`{name}` takes {parameter} here, and this has {}",
                        counted(lanes.into(), "lane")
                    ),
                ));
            }
            let id = self.convert_because(operand, parameter.scalar, Cause::Parameter)?;
            args.push(self.arena.broadcast(id, parameter.lanes));
        }
        Ok(self.opaque(Op::Call, 0, result, &args))
    }

    fn opaque(&mut self, op: Op, detail: u32, declared: &Declared, args: &[Id]) -> Term {
        let id = self.arena.detailed(op, declared.node_type(), detail, args);
        if let Declared::Value(_) = declared {
            Term::Typed(id)
        } else {
            Term::Aggregate(id, declared.clone())
        }
    }

    pub(super) fn recurrence(
        &mut self,
        name: &str,
        operands: &[Operand],
        span: Span,
    ) -> Result<Term> {
        let ty = Type::new(self.default_of(operands)?, self.lanes(operands)?);
        self.check_domain(Op::Recurrence, ty.scalar, operands, span)?;
        let too_many = || {
            Diagnostic::new(
                span,
                format!(
                    "this statement passes the limit of {} loops",
                    Arena::MAX_LOOPS
                ),
            )
        };
        let own_loop = self.arena.intern_loop(name).ok_or_else(too_many)?;
        let mut terms = self.promote_all(Op::Recurrence, operands, ty.scalar)?;
        terms
            .iter_mut()
            .for_each(|term| *term = self.arena.broadcast(*term, ty.lanes));
        // A step that is itself a recurrence of this loop is another way to write a chain.
        if let Some(step) = terms.last().copied().filter(|&step| {
            self.arena.op(step) == Op::Recurrence && self.arena[step].detail == own_loop
        }) {
            terms.pop();
            terms.extend_from_slice(self.arena.args(step));
        }
        if let Some(varying) = terms
            .iter()
            .position(|&term| self.arena.varies_in(term, own_loop))
        {
            let error = Diagnostic::new(
                operands[varying].span,
                format!("a recurrence's start and steps must not change within its loop `{name}`"),
            );
            return Err(
                error.help("for a step that grows, write a chain, as in `{a, +, b, +, c}<L>`")
            );
        }
        Ok(Term::Typed(self.arena.detailed(
            Op::Recurrence,
            ty,
            own_loop,
            &terms,
        )))
    }

    /// The integer `operand` with the same bits and the given signedness. A `bool` stays.
    pub(super) fn with_sign(&mut self, id: Id, signed: bool) -> Id {
        let scalar: Scalar = self.arena.scalar(id);
        self.arena.reinterpret(
            id,
            if signed {
                scalar.signed()
            } else {
                scalar.unsigned()
            },
        )
    }
}
