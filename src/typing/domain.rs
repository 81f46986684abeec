//! Checks that an operation applies to a type, and says what to write where it does not.

use super::weak::{Extremes, default_type};
use super::{Operand, Typer};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::ir::{Kinds, Op, Scalar};

impl Typer<'_> {
    /// An error unless `op` works on `scalar`, the type that `operands` promote to.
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
        Err(self.outside_domain(op, scalar, operands, span))
    }

    #[cold]
    fn outside_domain(
        &self,
        op: Op,
        scalar: Scalar,
        operands: &[Operand],
        span: Span,
    ) -> Diagnostic {
        let name = match op {
            Op::Recurrence => "a recurrence".to_owned(),
            _ => format!("`{}`", op.spelling()),
        };
        if scalar == Scalar::Bool {
            let message = format!("{name} does not do arithmetic on bool");
            return Diagnostic::new(span, message).help("cast first, as in `i32(b)`");
        }
        if scalar.is_complex() && op.domain() == Kinds::ORDERED {
            let message = format!("complex numbers have no order, so {name} does not apply");
            return Diagnostic::new(span, message).help("compare `abs(z)` or `real(z)`");
        }
        // Only u64 and a signed type promote from integers to a float.
        if scalar.is_float() && self.are_all_of(Kinds::INT, operands) {
            let message = format!(
                "no integer type holds both u64 and a signed type, so {name} does not apply"
            );
            return Diagnostic::new(span, message).help("cast one side");
        }

        let wanted = op.domain().describe();
        let found = if scalar.is_weak() {
            default_type(scalar, Extremes::ZERO)
        } else {
            scalar
        };
        let error = Diagnostic::new(span, format!("{name} works on {wanted}, not on {found}"));
        match what_to_write(op, scalar) {
            Some(help) => error.help(help),
            None => error,
        }
    }
}

/// What someone who applied `op` to `scalar` probably wants.
fn what_to_write(op: Op, scalar: Scalar) -> Option<&'static str> {
    match op {
        Op::Xor => Some("`^` is xor; write `**` for a power"),
        _ if !scalar.is_float() => None,
        Op::FloorDiv => {
            Some("`:dialect python` reads `x // y` on floats, which is not always `floor(x / y)`")
        }
        Op::Mod => Some(
            "pleat's `%` has the dividend's sign; `:dialect python` reads `x % y` with the divisor's",
        ),
        Op::And | Op::Or | Op::Not | Op::Shl | Op::Shr => {
            Some("`bitcast<T>(x)` gives a float's bits as an integer")
        }
        _ => None,
    }
}
