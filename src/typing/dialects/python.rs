//! Python's operators, on NumPy 2's scalars and on Python's own numbers.
//!
//! pleat's promotion and weak literals are NumPy's already. What differs is `/`, which never
//! truncates; `//` and `%`, which round down; a negative power; a shift by the width or more; and
//! `and` and `or`, which give one of their operands.
//!
//! A number of Python's own, such as `math.sqrt(x)`, is computed in 64 bits and is then as weak as a literal.

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval;
use crate::ir::{Kinds, Op, Scalar};
use crate::typing::reason::Cause;
use crate::typing::{Operand, Operands, Term, Typer};

/// `a % b` on floats. pleat's `%` has the sign of `a`.
const FLOAT_MODULO: &str =
    "let r = a % b in r == 0 ? copysign(0.0, b) : (r < 0) != (b < 0) ? r + b : r";

/// `a // b` on floats. `floor(a / b)` will not do: `1.0 / 0.1` rounds up to 10, and `1.0 // 0.1` is 9.
const FLOAT_FLOOR_DIVISION: &str = "let r = a % b in let near = (a - r) / b in \
    let q = r != 0 && (r < 0) != (b < 0) ? near - 1 : near in \
    b == 0 ? a / b : q == 0 ? copysign(0.0, a / b) : q - floor(q) > 0.5 ? floor(q) + 1 : floor(q)";

impl Typer<'_> {
    pub(super) fn python_operator(
        &mut self,
        op: Op,
        operands: &[Operand],
        span: Span,
    ) -> Result<Term> {
        if matches!(op, Op::LogicAnd | Op::LogicOr) {
            return self.short_circuit(op, operands, span);
        }
        if op == Op::Xor {
            self.warn_of_python_caret(&operands[1], span);
        }
        let common = self.common(operands)?;
        let has_formula = matches!(op, Op::FloorDiv | Op::Mod) && !common.is_int();
        if common.is_weak() && (has_formula || !self.are_weak_constants(operands)) {
            let wide = self.in_64_bits(operands)?;
            let term = self.python_operator(op, &wide, span)?;
            return Ok(self.python_number(term, span));
        }
        // Beside a Python integer, NumPy's `bool` counts as an `i64`.
        let has_bool = operands
            .iter()
            .any(|one| self.are_all_of(Kinds::BOOL, &[*one]));
        if has_bool
            && common.is_int()
            && self.weak_summary(operands).is_some()
            && !op.is_comparison()
        {
            let counted = self.promoted(op, operands, Scalar::I64)?;
            return self.python_operator(op, &counted, span);
        }

        match op {
            Op::Add if common == Scalar::Bool => self.operation(Op::Or, operands, span),
            Op::Mul if common == Scalar::Bool => self.operation(Op::And, operands, span),
            Op::Div if Kinds::BITS.has(common) => {
                self.remark("Python's / is true division");
                self.on_floats(op, operands, span)
            }
            Op::Pow => self.python_power(operands, common, span),
            Op::FloorDiv | Op::Mod => self.rounding_down(op, operands, common, span),
            Op::Shl | Op::Shr if common.is_machine_int() => {
                self.numpy_shift(op, operands, common, span)
            }
            _ => self.operation(op, operands, span),
        }
    }

    /// `x^2` makes an undeclared `x` an integer, where someone who knows SymPy may mean a power.
    fn warn_of_python_caret(&mut self, right: &Operand, span: Span) {
        let exponent = self.weak_of(right).and_then(|weak| weak.plain_int());
        if !self.findings.assumed.is_empty() && matches!(exponent, Some(2..=9)) {
            self.warn(
                Diagnostic::new(span, "`^` is xor, not a power").help("write `**` for a power"),
            );
        }
    }

    /// `op` on integers, computed in `f64`.
    fn on_floats(&mut self, op: Op, operands: &[Operand], span: Span) -> Result<Term> {
        if self.are_weak_constants(operands) {
            return self.weak_operation(op, Scalar::WeakFloat, Scalar::WeakFloat, operands, span);
        }
        let floats = self.all_as(operands, Scalar::F64)?;
        self.operation(op, &floats, span)
    }

    fn python_power(&mut self, operands: &[Operand], common: Scalar, span: Span) -> Result<Term> {
        let base = self.weak_value(&operands[0]);
        let exponent = self.weak_value(&operands[1]);
        if common.is_int() && exponent.is_some_and(|exponent| exponent.int() < 0) {
            self.remark("in Python a negative power is a float");
            return self.on_floats(Op::Pow, operands, span);
        }
        if common == Scalar::WeakFloat
            && let (Some(base), Some(exponent)) = (base, exponent)
            && eval::convert(base, common).float() < 0.0
            && eval::convert(exponent, common).float().fract().abs() > 0.0
        {
            self.remark("in Python a root of a negative number is complex");
            let complex = Scalar::WeakComplex;
            return self.weak_operation(Op::Pow, complex, complex, operands, span);
        }
        self.operation(Op::Pow, operands, span)
    }

    /// `//` and `%`.
    fn rounding_down(
        &mut self,
        op: Op,
        operands: &[Operand],
        common: Scalar,
        span: Span,
    ) -> Result<Term> {
        let formula = if op == Op::Mod {
            self.remark("Python's % has the divisor's sign");
            FLOAT_MODULO
        } else {
            self.remark("Python's // rounds down");
            FLOAT_FLOOR_DIVISION
        };
        if !common.is_float() {
            return self.operation(op, operands, span);
        }
        // NumPy computes on `f16` in `f32`.
        let floats = self.promoted(op, operands, common)?;
        let floats = self.all_as(&floats, common.promote(Scalar::F32))?;
        let term = self.write_out(formula, &floats, span)?;
        Ok(Term::Typed(self.convert(&Operand { term, span }, common)?))
    }

    /// NumPy promotes both sides of a shift, and a large count shifts all bits out.
    fn numpy_shift(
        &mut self,
        op: Op,
        operands: &[Operand],
        common: Scalar,
        span: Span,
    ) -> Result<Term> {
        let promoted = self.promoted(op, operands, common)?;
        let count = self.weak_value(&operands[1]);
        if count.is_some_and(|count| (0..common.bits().into()).contains(&count.int())) {
            return self.operation(op, &promoted, span);
        }
        self.remark("NumPy does not take a shift count modulo the width");
        let formula = match op {
            Op::Shl => "unsigned(b) < bitwidth(a) ? a << b : 0",
            _ if common.is_signed() => "a >> min(unsigned(b), bitwidth(a) - 1)",
            _ => "b < bitwidth(a) ? a >> b : 0",
        };
        self.write_out(formula, &promoted, span)
    }

    fn short_circuit(&mut self, op: Op, operands: &[Operand], span: Span) -> Result<Term> {
        if self.are_all_of(Kinds::BOOL, operands) {
            return self.operation(op, operands, span);
        }
        self.remark("Python's `and` and `or` give one of their operands");
        let formula = if op == Op::LogicAnd {
            "a ? b : a"
        } else {
            "a ? a : b"
        };
        self.write_out(formula, operands, span)
    }

    /// Each of `operands` as a `scalar`, as Python converts it.
    pub(super) fn all_as(&mut self, operands: &[Operand], scalar: Scalar) -> Result<Operands> {
        let mut converted = Operands::new();
        for operand in operands {
            converted.push(operand.becomes(self.convert_because(
                operand,
                scalar,
                Cause::Python,
            )?));
        }
        Ok(converted)
    }

    /// `operands`, with each weak one in the type that NumPy gives a number of Python's.
    pub(super) fn in_64_bits(&mut self, operands: &[Operand]) -> Result<Operands> {
        let mut wide = Operands::from_slice(operands);
        for operand in &mut wide {
            let scalar = match self.weak_of(operand).map(|weak| weak.default_type()) {
                Some(Scalar::I32) => Scalar::I64,
                Some(scalar) => scalar,
                None => continue,
            };
            *operand = operand.becomes(self.convert(operand, scalar)?);
        }
        Ok(wide)
    }

    /// `term` as a number of Python's own, which takes the type of the NumPy scalar that it meets.
    pub(super) fn python_number(&mut self, term: Term, span: Span) -> Term {
        match term {
            Term::Typed(id) if self.arena.scalar(id) != Scalar::Bool => self.weakened(id, span),
            _ => term,
        }
    }
}
