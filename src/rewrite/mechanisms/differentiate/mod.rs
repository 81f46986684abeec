//! Symbolic differentiation, as rewriting. Only the user asks for it.
//!
//! A derivative that is still to be worked out stands in the expression as a call of `d_dx`. Each step applies one
//! law to such a call, and moves the calls down: `d_dx(x * sin(x))` is `sin(x) + x * d_dx(sin(x))`, by the product rule.
//! `laws` has one for each operation.
//!
//! Invariant: a part that does not depend on the variable is never under a call, and each law is applied to a shared
//! part only once, so the result is no more than a few times as large as the input.

mod laws;

use super::Mechanism;
use crate::diagnostic::{Diagnostic, Result, Span, excerpt};
use crate::ir::{Arena, Id, Op, Table, Type, Value};
use crate::rewrite::workspace::Proposal;
use crate::syntax::print_untyped;

pub static MECHANISM: Mechanism = Mechanism::new(
    "differentiate",
    "The derivative of an operation follows from those of its operands.",
    &[],
);

/// The derivatives of the parts of one expression.
pub struct Derivatives {
    variable: Id,
    /// The function that stands for taking the derivative.
    operator: Id,
    /// Each part's derivative, worked out in full. It is `None` for one that does not vary.
    finished: Table<Option<Id>>,
    /// The parts for which a step has shown the law.
    is_shown: Table<bool>,
}

impl Derivatives {
    /// An error, at `span`, if a part that depends on `variable` has no derivative.
    pub fn new(arena: &mut Arena, root: Id, variable: Id, span: Span) -> Result<Derivatives> {
        let mut name = format!("d_d{}", arena.name(variable));
        while arena.knows_name(&name) {
            name.push('_');
        }
        let mut derivatives = Derivatives {
            variable,
            operator: arena.variable(&name, Type::AGGREGATE),
            finished: Table::default(),
            is_shown: Table::default(),
        };

        for id in arena.walk(root) {
            if id == variable {
                let ty = arena.ty(id);
                derivatives.finished[id] =
                    Some(arena.constant(Value::whole(ty.scalar, 1), ty.lanes));
            } else if laws::passes_change_on(arena, id, |operand| derivatives.varies(operand)) {
                let of_operand = |_: &mut Arena, operand: Id| derivatives.finished[operand];
                let law = laws::apply(arena, id, of_operand)
                    .ok_or_else(|| no_derivative(arena, id, span))?;
                derivatives.finished[id] = Some(law.derivative);
            }
        }
        Ok(derivatives)
    }

    fn varies(&self, id: Id) -> bool {
        self.finished[id].is_some()
    }

    /// `d_dx(id)`.
    pub fn pending(&self, arena: &mut Arena, id: Id) -> Id {
        arena.node(Op::Call, arena.ty(id), &[self.operator, id])
    }

    /// One step for `node`, if it is a derivative that is still to be worked out.
    pub fn step(&mut self, arena: &mut Arena, node: Id) -> Option<Proposal> {
        let [callee, part] = arena.as_op(node, Op::Call)?;
        if callee != self.operator {
            return None;
        }
        let name = arena.name(self.variable).to_owned();
        let (after, note) = match self.finished[part] {
            None => {
                let ty = arena.ty(part);
                let zero = arena.constant(Value::zero(ty.scalar), ty.lanes);
                (
                    zero,
                    format!("A small change of {name} does not change this."),
                )
            }
            Some(one) if part == self.variable => {
                (one, format!("{name} changes just as fast as itself."))
            }
            Some(known) if self.is_shown[part] => {
                (known, "This derivative is worked out above.".to_owned())
            }
            Some(_) => {
                // The variable's own derivative is 1, which needs no step.
                let of_operand = |arena: &mut Arena, operand: Id| match self.finished[operand] {
                    Some(_) if operand != self.variable => Some(self.pending(arena, operand)),
                    known => known,
                };
                let law = laws::apply(arena, part, of_operand)?;
                self.is_shown[part] = true;
                (law.derivative, law.sentence.to_owned())
            }
        };
        let mut proposal = Proposal::new(after);
        proposal.note = note;
        Some(proposal)
    }
}

fn no_derivative(arena: &Arena, id: Id, span: Span) -> Diagnostic {
    let part = excerpt(&print_untyped(arena, id));
    let error = Diagnostic::new(span, format!("pleat knows no derivative of `{part}`"));
    if arena.op(id).is_opaque() {
        error.help("nothing is known of what a declared function or an array gives")
    } else if arena.scalar(id).is_int() {
        error.help("on integers only a polynomial has one; declare the variable as a float, as in `x: f64`")
    } else {
        error
    }
}
