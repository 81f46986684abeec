//! Checks each node by itself: that pleat knows all that it says, and that it may stand where it does.

use super::sizes::SIZES;
use crate::diagnostic::{Diagnostic, Result, counted, excerpt};
use crate::mesa::nir::{Condition, Opcode};
use crate::mesa::notation::{Node, NodeIndex, Transform, Variable};

/// Checks the node at `at`, and gives its opcode if it is an operation.
pub fn check_node(transform: &Transform, at: NodeIndex) -> Result<Option<&'static Opcode>> {
    let node = &transform.nodes[at];
    if let Some(size) = node.size
        && !SIZES.contains(&size)
    {
        let error = Diagnostic::new(node.span, format!("NIR has no size of {size} bits"));
        return Err(error.help("the sizes are 1, 8, 16, 32 and 64"));
    }
    for condition in &node.conditions {
        check_condition(transform, at, condition)?;
    }

    if let Some(name) = node.opcode_name() {
        return look_up_opcode(node, name).map(Some);
    }
    if at == transform.search {
        return Err(Diagnostic::new(node.span, "a search starts with an opcode"));
    }
    if let Some(variable) = node.variable() {
        check_variable(transform, at, variable)?;
    }
    Ok(None)
}

fn check_condition(transform: &Transform, at: NodeIndex, condition: &Condition) -> Result<()> {
    let node = &transform.nodes[at];
    let is_variable = node.variable().is_some();
    let is_in_search = transform.is_in_search(at);
    let name = condition.name();

    match condition {
        Condition::Helper(_) if is_variable && is_in_search => Ok(()),
        Condition::Flag(_) if !is_variable => Ok(()),
        Condition::Preservation(_) if !is_variable && !is_in_search => Ok(()),
        Condition::Helper(_) | Condition::Flag(_) => {
            let message = format!("the helper `{name}` does not belong here");
            Err(Diagnostic::new(node.span, message))
        }
        Condition::Preservation(_) | Condition::Unknown(_) => {
            let error = Diagnostic::new(node.span, format!("unknown helper `{}`", excerpt(name)));
            Err(error.suggest(name, Condition::searchable_names()))
        }
    }
}

fn look_up_opcode(node: &Node, name: &str) -> Result<&'static Opcode> {
    let Some(opcode) = Opcode::find(name) else {
        let error = Diagnostic::new(node.span, format!("unknown opcode `{}`", excerpt(name)));
        return Err(error.suggest(name, Opcode::all().map(|opcode| opcode.name)));
    };

    let given = node.sources().len();
    if given != opcode.sources.len() {
        let wanted = counted(opcode.sources.len(), "source");
        let message = format!("`{name}` takes {wanted}, not {given}");
        return Err(Diagnostic::new(node.span, message));
    }
    Ok(opcode)
}

fn check_variable(transform: &Transform, at: NodeIndex, variable: &Variable) -> Result<()> {
    let node = &transform.nodes[at];
    let is_in_search = transform.is_in_search(at);

    if transform.first_use(&variable.name).is_none() {
        let message = format!("the variable `{}` is not in the search", variable.name);
        return Err(Diagnostic::new(node.span, message));
    }
    if variable.is_constant && !is_in_search {
        return Err(Diagnostic::new(node.span, "`#` belongs in the search"));
    }
    if !node.swizzle.is_empty() && is_in_search {
        let message = "a variable's swizzle belongs in the replacement";
        return Err(Diagnostic::new(node.span, message));
    }
    Ok(())
}
