//! Fills in a rule's sentence with what its variables have matched, so that it is about this step.

use crate::ir::{Arena, Id, Notation, Op};
use crate::rewrite::workspace::Workspace;
use crate::rule::sentence::{self, Hole, HoleForm, SOME_POWER};
use crate::rule::{Instance, RuleInfo};

/// The sentence for one match. `None` if it has no holes, and so is the same at every step.
pub fn filled_in(
    work: &Workspace,
    info: &RuleInfo,
    instance: &Instance,
    bindings: &[Option<Id>],
) -> Option<String> {
    if info.holes.is_empty() {
        return None;
    }
    let text_of = |hole: Hole| {
        let (part, _) = instance
            .variables()
            .find(|&(_, name)| name == hole.variable)?;
        let node = bindings[usize::from(part)]?;
        Some(match hole.form {
            HoleForm::Prose => work.text(node),
            HoleForm::Operand => operand_text(work, node),
            HoleForm::Power => power_text(&work.arena, node),
        })
    };
    Some(sentence::fill(&info.description, text_of))
}

/// `node` as text that may stand beside any operator.
pub fn operand_text(work: &Workspace, node: Id) -> String {
    let text = work.text(node);
    let is_named = work.abbreviations.iter().any(|one| one.part == node);
    if !is_named && needs_brackets(&work.arena, node) {
        format!("({text})")
    } else {
        text
    }
}

fn needs_brackets(arena: &Arena, node: Id) -> bool {
    let op = arena.op(node);
    if op.is_invisible() {
        return needs_brackets(arena, arena.args(node)[0]);
    }
    if let Some(value) = arena.value(node) {
        let is_negative = if value.scalar.is_float() {
            value.float().is_sign_negative()
        } else {
            value.scalar.is_int() && value.int() < 0
        };
        return is_negative || value.scalar.is_complex();
    }
    matches!(op.notation(), Notation::Infix(_) | Notation::Prefix)
        || matches!(op, Op::Select | Op::MixedCompare)
}

/// "2**3" for the constant 8, and "-2**7" for the least `i8`.
fn power_text(arena: &Arena, node: Id) -> String {
    match arena.int_value(node) {
        Some(number) if number.unsigned_abs().is_power_of_two() => {
            let sign = if number < 0 { "-" } else { "" };
            format!("{sign}2**{}", number.trailing_zeros())
        }
        _ => SOME_POWER.to_owned(),
    }
}
