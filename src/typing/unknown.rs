//! Calls, elements and fields of names that nobody has declared, as in `foo(x) + A[i]`.
//!
//! `:deps` and `:constants` ask only about an expression's shape. So for them such a part is an opaque
//! integer, which every operation accepts.

use super::{Operand, Term, Typer};
use crate::diagnostic::Result;
use crate::ir::{Id, Ids, Op, Scalar, Type};

impl Typer<'_> {
    /// The node of `base`, if it may be taken for an array or a record though it is typed as a scalar.
    pub(super) fn unknown_aggregate(&self, base: &Operand) -> Option<Id> {
        let Term::Typed(id) = base.term else {
            return None;
        };
        if !self.setting.allows_unknown_names || self.arena.ty(id).is_vector() {
            return None;
        }
        let mut outermost = id;
        while self.arena.op(outermost).is_opaque() {
            outermost = self.arena.arg(outermost, 0);
        }
        let is_variable = self.arena.op(outermost) == Op::Var;
        if is_variable && !self.declarations.contains_key(self.arena.name(outermost)) {
            return Some(id);
        }
        None
    }

    pub(super) fn unknown_call(&mut self, name: &str, operands: &[Operand]) -> Result<Term> {
        let callee = self.arena.variable(name, Type::AGGREGATE);
        self.unknown_read(Op::Call, 0, callee, operands)
    }

    /// `op` on `base` and `operands`, each of which keeps its type.
    pub(super) fn unknown_read(
        &mut self,
        op: Op,
        detail: u32,
        base: Id,
        operands: &[Operand],
    ) -> Result<Term> {
        let mut args = Ids::from_slice(&[base]);
        for operand in operands {
            args.push(match operand.term {
                Term::Aggregate(id) => id,
                _ => self.typed(operand)?,
            });
        }
        Ok(Term::Typed(self.arena.detailed(
            op,
            Scalar::I32.into(),
            detail,
            &args,
        )))
    }
}
