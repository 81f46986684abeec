//! The typing of vectors, arrays, records, opaque functions and recurrences.

use super::call::check_arity;
use super::reason::Cause;
use super::weak::Pending;
use super::{Operand, Term, Typer};
use crate::diagnostic::{Diagnostic, Result, Span, counted, excerpt, listed};
use crate::ir::{Arena, Declared, Id, Ids, Op, Swizzle, Type};
use std::slice;

/// The letters that shading languages use for the lanes of a colour.
const COLOUR_LETTERS: &str = "rgba";

/// The error for an array, a record or a function where a scalar or a vector has to be.
pub(super) fn not_a_value(declared: &Declared, span: Span) -> Diagnostic {
    let (what, help) = match declared {
        Declared::Record(_) => ("a record", "read one of its fields, as in `p.field`"),
        Declared::Function(_) => ("a function", "call it, as in `f(x)`"),
        _ => ("an array", "read one of its elements, as in `a[i]`"),
    };
    let ty = excerpt(&declared.to_string());
    let message = format!("this is {what}, of type {ty}, and not a value");
    Diagnostic::new(span, message).help(help)
}

impl Typer<'_> {
    /// `vec(…)`, which joins the lanes of all its operands.
    pub(super) fn make_vector(&mut self, operands: &[Operand], span: Span) -> Result<Term> {
        let scalar = self.common(operands)?;
        let ty = Type::new(scalar, self.total_lanes(operands, span)?);
        if scalar.is_weak() {
            return Ok(self.defer(Pending::new(Op::Vec, operands), ty, span));
        }
        let args = self.promote_all(Op::Vec, operands, scalar)?;
        Ok(Term::Typed(self.arena.node(Op::Vec, ty, &args)))
    }

    fn total_lanes(&self, operands: &[Operand], span: Span) -> Result<u8> {
        let mut total = 0;
        for operand in operands {
            total += usize::from(self.type_of(operand)?.lanes);
        }
        match u8::try_from(total) {
            Ok(lanes) if Type::LANE_COUNTS.contains(&lanes) => Ok(lanes),
            _ => {
                let message = format!("a vector has 2, 3, 4, 8 or 16 lanes, not {total}");
                Err(Diagnostic::new(span, message))
            }
        }
    }

    /// `dot(a, b)`, a scalar.
    pub(super) fn dot(&mut self, operands: &[Operand], lanes: u8, span: Span) -> Result<Term> {
        let scalar = self.common(operands)?;
        self.check_domain(Op::Dot, scalar, operands, span)?;
        if scalar.is_weak() {
            return Ok(self.defer(Pending::new(Op::Dot, operands), scalar.into(), span));
        }
        let mut args = self.promote_all(Op::Dot, operands, scalar)?;
        self.broadcast_all(&mut args, lanes);
        Ok(Term::Typed(self.arena.node(Op::Dot, scalar.into(), &args)))
    }

    /// `base[indices]`: an element of an array, or a lane of a vector.
    pub(super) fn subscript(&mut self, operands: &[Operand], span: Span) -> Result<Term> {
        let base = &operands[0];
        let indices = &operands[1..];
        if let Term::Aggregate(array) = base.term
            && let Declared::Array(element) = self.aggregates[&array].clone()
        {
            return self.element(array, &element, indices);
        }
        if let Some(array) = self.unknown_aggregate(base) {
            return self.unknown_read(Op::Index, 0, array, indices);
        }
        self.lane(base, indices, span)
    }

    fn element(&mut self, array: Id, element: &Declared, indices: &[Operand]) -> Result<Term> {
        let mut args = Ids::from_slice(&[array]);
        for index in indices {
            let id = self.typed(index)?;
            let ty = self.arena.ty(id);
            if !ty.scalar.is_int() || ty.is_vector() {
                let message = format!("an index is an integer, not {ty}");
                return Err(Diagnostic::new(index.span, message));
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

        let index = &indices[0];
        let constant = match index.term {
            Term::Typed(id) => self.arena.value(id),
            _ => self.weak_value(index),
        };
        let lane = match constant {
            Some(value) if value.scalar.is_int() && indices.len() == 1 => value.int(),
            _ => {
                let message = "a vector's lane is chosen by one constant integer";
                return Err(Diagnostic::new(index.span, message));
            }
        };
        if !(0..lanes.into()).contains(&lane) {
            let last = lanes - 1;
            let message =
                format!("there is no lane {lane}: the vector has {lanes} lanes, 0 to {last}");
            return Err(Diagnostic::new(index.span, message));
        }
        self.swizzle(vector, &[lane as u8], span)
    }

    /// `base.name`: a field of a record, or lanes of a vector.
    pub(super) fn lookup(&mut self, base: &Operand, name: &str, span: Span) -> Result<Term> {
        let name_start = span.end.saturating_sub(name.len()).max(span.start);
        let name_span = Span::new(name_start, span.end);
        if let Term::Aggregate(record) = base.term
            && let Declared::Record(fields) = self.aggregates[&record].clone()
        {
            return self.field(record, &fields, name, name_span);
        }
        if let Some(record) = self.unknown_aggregate(base) {
            let field = self.arena.intern(name);
            return self.unknown_read(Op::Field, field, record, &[]);
        }
        // Python's `z.real` and `z.imag`.
        if let "real" | "imag" = name {
            return self.call(name, slice::from_ref(base), span);
        }

        let ty = self.type_of(base)?;
        if !ty.is_vector() {
            return Err(has_no_members(name, span));
        }
        let lanes = swizzle_lanes(name, ty.lanes, name_span)?;
        self.swizzle(base, &lanes, span)
    }

    fn field(
        &mut self,
        record: Id,
        fields: &[(String, Declared)],
        name: &str,
        span: Span,
    ) -> Result<Term> {
        if let Some((_, declared)) = fields.iter().find(|(field, _)| field == name) {
            let detail = self.arena.intern(name);
            return Ok(self.opaque(Op::Field, detail, declared, &[record]));
        }
        let names: Vec<&String> = fields.iter().map(|(field, _)| field).collect();
        let message = format!("the record has no field `{}`", excerpt(name));
        let help = format!("it has {}", excerpt(&listed(&names, "and")));
        let error = Diagnostic::new(span, message).help(help);
        Err(error.suggest(name, names))
    }

    fn swizzle(&mut self, vector: &Operand, lanes: &[u8], span: Span) -> Result<Term> {
        let ty = Type::new(self.type_of(vector)?.scalar, lanes.len() as u8);
        let Swizzle(detail) = Swizzle::new(lanes.iter().copied());
        if let Term::Typed(arg) = vector.term {
            let id = self.arena.detailed(Op::Swizzle, ty, detail, &[arg]);
            return Ok(Term::Typed(id));
        }
        let mut pending = Pending::new(Op::Swizzle, slice::from_ref(vector));
        pending.detail = detail;
        Ok(self.defer(pending, ty, span))
    }

    /// A call of a function that was declared, and of which only the type is known.
    pub(super) fn opaque_call(
        &mut self,
        name: &str,
        parameters: &[Type],
        result: &Declared,
        operands: &[Operand],
        span: Span,
    ) -> Result<Term> {
        check_arity(name, parameters.len(), operands, span)?;
        let function = self.arena.variable(name, Type::AGGREGATE);
        let mut args = Ids::from_slice(&[function]);
        for (operand, parameter) in operands.iter().zip(parameters) {
            let lanes = self.type_of(operand)?.lanes;
            if lanes != 1 && lanes != parameter.lanes {
                let found = counted(lanes.into(), "lane");
                let message = format!("`{name}` takes {parameter} here, and this has {found}");
                return Err(Diagnostic::new(operand.span, message));
            }
            let id = self.convert_because(operand, parameter.scalar, Cause::Parameter)?;
            args.push(self.arena.broadcast(id, parameter.lanes));
        }
        Ok(self.opaque(Op::Call, 0, result, &args))
    }

    /// An element, a field or a call that is declared to give `result`.
    fn opaque(&mut self, op: Op, detail: u32, result: &Declared, args: &[Id]) -> Term {
        let id = self.arena.detailed(op, result.node_type(), detail, args);
        self.term_of(id, result.clone())
    }

    /// `{start, +, step}<name>`.
    pub(super) fn recurrence(
        &mut self,
        name: &str,
        operands: &[Operand],
        span: Span,
    ) -> Result<Term> {
        let ty = Type::new(self.default_of(operands)?, self.lanes(operands)?);
        self.check_domain(Op::Recurrence, ty.scalar, operands, span)?;
        let Some(own_loop) = self.arena.intern_loop(name) else {
            let most = Arena::MAX_LOOPS;
            let message = format!("this statement passes the limit of {most} loops");
            return Err(Diagnostic::new(span, message));
        };
        let mut terms = self.promote_all(Op::Recurrence, operands, ty.scalar)?;
        self.broadcast_all(&mut terms, ty.lanes);

        // `{a, +, {b, +, c}<L>}<L>` is another way to write `{a, +, b, +, c}<L>`.
        if let Some(&step) = terms.last()
            && self.arena.op(step) == Op::Recurrence
            && self.arena[step].detail == own_loop
        {
            terms.pop();
            terms.extend_from_slice(self.arena.args(step));
        }

        for (&term, operand) in terms.iter().zip(operands) {
            if self.arena.varies_in(term, own_loop) {
                let message = format!(
                    "a recurrence's start and steps must not change within its loop `{name}`"
                );
                let help = "for a step that grows, write a chain, as in `{a, +, b, +, c}<L>`";
                return Err(Diagnostic::new(operand.span, message).help(help));
            }
        }
        let id = self.arena.detailed(Op::Recurrence, ty, own_loop, &terms);
        Ok(Term::Typed(id))
    }
}

/// The error for `.name` after a scalar.
fn has_no_members(name: &str, span: Span) -> Diagnostic {
    let shown = excerpt(name);
    let help = match name {
        "real" | "imag" => format!("write `{name}(z)`"),
        _ => format!("declare one first, as in `p: {{{shown}: f64}}` or `v: f32x4`"),
    };
    Diagnostic::new(span, format!("only a record or a vector has `.{shown}`")).help(help)
}

/// The lanes that a swizzle such as `.zyx` or `.bgr` reads, of a vector with `available` lanes.
fn swizzle_lanes(letters: &str, available: u8, span: Span) -> Result<Vec<u8>> {
    let shown = excerpt(letters);
    let lanes = lanes_in(Swizzle::LETTERS, letters).or_else(|| lanes_in(COLOUR_LETTERS, letters));
    match lanes {
        Some(lanes) if lanes.iter().any(|&lane| lane >= available) => {
            let message = format!(
                "`.{shown}` reads a lane that is not there: the vector has {available} lanes"
            );
            Err(Diagnostic::new(span, message))
        }
        Some(lanes) if lanes.len() <= Swizzle::LETTERS.len() => Ok(lanes),
        _ => {
            let error = Diagnostic::new(span, format!("`.{shown}` is not a swizzle"));
            Err(error.help("write one to four of the letters x, y, z and w"))
        }
    }
}

/// The position of each of `letters` in `alphabet`, if all are in it.
fn lanes_in(alphabet: &str, letters: &str) -> Option<Vec<u8>> {
    let mut lanes = Vec::new();
    for letter in letters.chars() {
        lanes.push(alphabet.find(letter)? as u8);
    }
    Some(lanes)
}
