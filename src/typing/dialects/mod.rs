//! Writes the operators and functions of C and Python out in pleat's own, once their operands have types.
//!
//! With `a, b: u8`, C's `a + b` becomes `i32(a) + i32(b)`, and Python's `a / b` becomes `f64(a) / f64(b)`.
//! The nodes that come out are like any others, so nothing after typing knows of a dialect.

mod c;
mod c_library;
mod python;
mod python_library;

pub use c::common_type as common_type_in_c;
pub use c_library::CFunction;

use super::{Operand, Operands, Term, Typer};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::ir::{Declared, Id, Op, Scalar};
use crate::syntax::{Dialect, Foreign, Number, Tree};

/// What to write for `name`, if that is a function of C or Python and not of pleat's.
pub(super) fn hint_for_function(name: &str) -> Option<String> {
    let (dialect, same) = match CFunction::named(name) {
        Some(function) => (Dialect::C, function.own_name()),
        None => (Dialect::Python, python_library::find(name)?.own_name()),
    };
    let switch = format!(
        "read {} with `:dialect {}`",
        dialect.title(),
        dialect.name()
    );
    Some(match same {
        Some(own) => format!("write `{own}`, or {switch}"),
        None => format!("to call it with its own meaning, {switch}"),
    })
}

/// Points to the Python dialect, if `error` is in a statement that has an `np.` or a `math.`.
#[cold]
pub(super) fn with_hint_for_modules(error: Diagnostic, tree: &Tree) -> Diagnostic {
    if !tree.drops_module {
        return error;
    }
    let hint = "`:dialect python` gives `np.` and `math.` their own meaning";
    let help = match &error.help {
        Some(help) => format!("{help}; {hint}"),
        None => hint.to_owned(),
    };
    error.help(help)
}

impl Typer<'_> {
    pub(super) fn foreign(
        &mut self,
        dialect: Dialect,
        foreign: Foreign,
        operands: &[Operand],
        span: Span,
    ) -> Result<Term> {
        match foreign {
            Foreign::Operator(op) if dialect == Dialect::C => self.c_operator(op, operands, span),
            Foreign::Operator(op) => self.python_operator(op, operands, span),
            Foreign::Promotion => Ok(self.integer_promotion(&operands[0])?.term),
            Foreign::Assign(_) | Foreign::PostAssign(_) => {
                let error = Diagnostic::new(span, "this assignment belongs in a function");
                Err(error.help(
                    "at the prompt, an assignment is a whole statement with a name on its left",
                ))
            }
            Foreign::SizeOf => {
                let ty = self.type_of(&operands[0])?;
                let bytes = ty.scalar.bits().div_ceil(8) * u32::from(ty.lanes);
                let term = self.weak_literal(Number::Int(bytes.into()), span);
                Ok(Term::Typed(
                    self.convert(&Operand { term, span }, Scalar::U64)?,
                ))
            }
            Foreign::Call(callee) => {
                let name = self.tree.name(callee);
                if let Some(Declared::Function(signature)) = self.variable(callee).cloned() {
                    return self.opaque_call(name, &signature.0, &signature.1, operands, span);
                }
                match dialect {
                    Dialect::C => self.c_call(name, operands, span),
                    _ => self.python_call(name, operands, span),
                }
            }
        }
    }

    /// Notes, for the trace, how the dialect differs here from pleat's language.
    fn remark(&mut self, remark: &'static str) {
        if !self.findings.remarks.contains(&remark) {
            self.findings.remarks.push(remark);
        }
    }

    /// Each of the `operands` of `op`, promoted to `scalar`.
    pub(super) fn promoted(
        &mut self,
        op: Op,
        operands: &[Operand],
        scalar: Scalar,
    ) -> Result<Operands> {
        let ids = self.promote_all(op, operands, scalar)?;
        Ok(operands
            .iter()
            .zip(ids)
            .map(|(operand, id)| operand.becomes(id))
            .collect())
    }
}

impl Operand {
    /// The node `id`, in this operand's place.
    fn becomes(self, id: Id) -> Operand {
        Operand {
            term: Term::Typed(id),
            span: self.span,
        }
    }
}
