//! Turns the parts of a condition that are not about values into variables.
//!
//! `const(c)`, `used_once(x)` and `option(fast)` say when a rule should fire, and have no bearing
//! on whether it is right. Each becomes a `bool` variable, so a proof covers both answers.

use crate::ir::{Arena, Id, Notation, Op, Type};
use crate::rule::TypedClaim;
use std::borrow::Cow;

/// Starts the name of such a variable. The language allows it in no name of the user's.
const PREFIX: char = '#';

pub fn with_free_variables(claim: &TypedClaim) -> Cow<'_, TypedClaim> {
    let is_free = |id: Id| claim.arena.op(id).notation() == Notation::Condition;
    if !claim.nodes().into_iter().any(is_free) {
        return Cow::Borrowed(claim);
    }

    let replace = |arena: &mut Arena, old: Id, new: Id| {
        if is_free(old) {
            arena.variable(&format!("{PREFIX}{}", old.index()), Type::BOOL)
        } else {
            new
        }
    };
    let replace_under = |arena: &mut Arena, root: Id| arena.transform(root, replace);
    Cow::Owned(claim.clone().map(replace_under))
}

/// Whether [`with_free_variables`] made this node.
pub fn is_free_variable(arena: &Arena, id: Id) -> bool {
    arena.op(id) == Op::Var && arena.name(id).starts_with(PREFIX)
}
