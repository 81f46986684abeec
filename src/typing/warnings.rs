//! Warnings about text that is valid, and most likely does not mean what its writer thinks.

use super::{Operand, Term, Typer};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::Op;
use crate::syntax::{Form, Literal, Number, Ref};

const MOST_WARNINGS: usize = 10;

impl Typer<'_> {
    /// Adds a warning, unless the statement has drawn the same one already.
    pub(super) fn warn(&mut self, warning: Diagnostic) {
        let warnings = &mut self.findings.warnings;
        let is_repeated = warnings.iter().any(|old| old.message == warning.message);
        if warnings.len() < MOST_WARNINGS && !is_repeated {
            warnings.push(warning);
        }
    }

    /// Warns of `2j` where there is a variable `j`, and of `x ^ 2`.
    pub(super) fn warn_of_misreadings(&mut self, at: Ref) {
        let node = &self.tree[at];
        match &node.form {
            Form::Literal(literal) if self.looks_like_multiple_of_j(literal) => {
                let message = "this is an imaginary number, not a multiple of the variable `j`";
                self.warn(Diagnostic::new(node.span, message).help("write `* j` to multiply"));
            }
            Form::Operator(Op::Xor) if self.looks_like_power(at) => {
                let message = "`^` is xor, not a power";
                self.warn(Diagnostic::new(node.span, message).help("write `**` for a power"));
            }
            _ => {}
        }
    }

    fn looks_like_multiple_of_j(&self, literal: &Literal) -> bool {
        let ends_in_j = matches!(literal.number, Number::Imaginary(_) | Number::Complex(_));
        ends_in_j && (self.declarations.contains_key("j") || self.tree.has_name("j"))
    }

    /// Warns where a signed integer is raised to a negative constant, as in `i ** -2`.
    pub(super) fn warn_of_negative_power(&mut self, operands: &[Operand], span: Span) {
        if let [base, exponent] = operands
            && let Term::Typed(base) = base.term
            && self.arena.scalar(base).is_signed()
            && let Some(exponent) = self.weak_value(exponent)
            && exponent.scalar.is_int()
            && exponent.int() < 0
        {
            self.warn(dropped_fraction(Op::Pow, span));
        }
    }
}

/// The warning on a quotient, or a negative power, of integers.
pub(super) fn dropped_fraction(op: Op, span: Span) -> Diagnostic {
    if op == Op::Pow {
        Diagnostic::new(span, "a negative power of an integer drops the fraction").help(
            "write the base as a float, as in `10.0 ** -3`, or read Python with `:dialect python`",
        )
    } else {
        Diagnostic::new(span, "dividing two integers drops the fraction").help(
            "write one of them as a float, as in `1.0 / 2`, or read Python with `:dialect python`",
        )
    }
}
