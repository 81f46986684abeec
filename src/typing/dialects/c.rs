//! C's integer promotions and usual arithmetic conversions.
//!
//! C has no arithmetic below `int`, so a narrower operand is first *promoted* to it. Then the *usual
//! arithmetic conversions* bring two operands to one type: a float if there is one, else the wider,
//! and of two equally wide the unsigned one. So `-1 < 1u` is `u32(-1) < 1`, which is false.
//!
//! Invariant: the only signed operations that come out are those that C itself would compute, since
//! `no-overflow` makes a promise about each.

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval;
use crate::ir::{Op, Scalar, Value};
use crate::typing::reason::Cause;
use crate::typing::{Operand, Term, Typer};

impl Typer<'_> {
    pub(super) fn c_operator(&mut self, op: Op, operands: &[Operand], span: Span) -> Result<Term> {
        match (op, operands) {
            (Op::Select, [condition, then, otherwise]) => {
                let [then, otherwise] = self.usual_conversions([then, otherwise])?;
                self.operation(op, &[*condition, then, otherwise], span)
            }
            (Op::Shl | Op::Shr, [value, count]) => {
                let value = self.integer_promotion(value)?;
                let mut count = self.integer_promotion(count)?;
                // The count's type does not matter, and pleat gives a constant one the value's.
                let scalar = self.type_of(&value)?.scalar;
                if scalar.is_int() && self.type_of(&count)?.scalar.is_int() {
                    count = self.same_constant_as(&count, scalar)?.unwrap_or(count);
                }
                self.operation(op, &[value, count], span)
            }
            (_, [left, right]) => {
                let converted = self.usual_conversions([left, right])?;
                if op == Op::Rem && self.type_of(&converted[0])?.scalar.is_float() {
                    let error = Diagnostic::new(span, "in C, `%` works on integers");
                    return Err(error.help("write `fmod(x, y)`"));
                }
                self.operation(op, &converted, span)
            }
            _ => {
                let promoted = self.integer_promotion(&operands[0])?;
                self.operation(op, &[promoted], span)
            }
        }
    }

    pub(super) fn integer_promotion(&mut self, operand: &Operand) -> Result<Operand> {
        let typed = operand.becomes(self.typed(operand)?);
        let scalar = self.type_of(&typed)?.scalar;
        self.c_convert(&typed, promoted_type(scalar), Cause::IntegerPromotion)
    }

    fn usual_conversions(&mut self, pair: [&Operand; 2]) -> Result<[Operand; 2]> {
        let typed = [
            pair[0].becomes(self.typed(pair[0])?),
            pair[1].becomes(self.typed(pair[1])?),
        ];
        let left = self.type_of(&typed[0])?.scalar;
        let right = self.type_of(&typed[1])?.scalar;
        let common = common_type(left, right);

        let mut converted = typed;
        for (operand, other) in converted.iter_mut().zip([right, left]) {
            if common.is_int() {
                *operand = self.integer_promotion(operand)?;
            }
            *operand = self.c_convert(
                operand,
                common,
                Cause::UsualConversion(promoted_type(other)),
            )?;
        }
        Ok(converted)
    }

    /// `operand` as a `scalar`. A constant that keeps its value just takes the type.
    pub(super) fn c_convert(
        &mut self,
        operand: &Operand,
        scalar: Scalar,
        cause: Cause,
    ) -> Result<Operand> {
        if let Some(constant) = self.same_constant_as(operand, scalar)? {
            return Ok(constant);
        }
        let typed = operand.becomes(self.typed(operand)?);
        Ok(operand.becomes(self.convert_because(&typed, scalar, cause)?))
    }

    /// The constant of type `scalar` that equals `operand`, if there is one.
    fn same_constant_as(&mut self, operand: &Operand, scalar: Scalar) -> Result<Option<Operand>> {
        let id = self.typed(operand)?;
        match self.arena.value(id) {
            Some(value) if keeps_value(value, scalar) => {
                let lanes = self.arena.ty(id).lanes;
                let constant = self.arena.constant(eval::convert(value, scalar), lanes);
                Ok(Some(operand.becomes(constant)))
            }
            _ => Ok(None),
        }
    }
}

fn keeps_value(value: Value, scalar: Scalar) -> bool {
    if value.scalar.is_complex() || scalar.is_complex() {
        return false;
    }
    if scalar.is_int() {
        return !value.scalar.is_float() && scalar.holds(value.int());
    }
    let converted = eval::convert(value, scalar);
    if value.scalar.is_float() {
        converted.float() == value.float()
    } else {
        scalar.is_float() && converted.float() as i128 == value.int()
    }
}

fn promoted_type(scalar: Scalar) -> Scalar {
    if scalar.is_machine_bits() && scalar.bits() < 32 {
        Scalar::I32
    } else {
        scalar
    }
}

/// The type that the usual arithmetic conversions give two operands.
pub fn common_type(left: Scalar, right: Scalar) -> Scalar {
    let left = promoted_type(left);
    let right = promoted_type(right);
    match (left.is_int(), right.is_int()) {
        (false, false) => left.promote(right),
        (false, true) => left,
        (true, false) => right,
        (true, true) => {
            std::cmp::max_by_key(left, right, |scalar| (scalar.bits(), scalar.is_unsigned()))
        }
    }
}
