//! Says where a step's facts come from, if that is a condition around it.
//!
//! In `x > 5 && x > 3`, "x is at least 6" would come out of nowhere. It holds because the second operand matters only
//! where `x > 5` is true.

use crate::diagnostic::listed;
use crate::ir::{Arena, Id, Op};
use crate::rewrite::engine::Engine;
use crate::rewrite::engine::moves::Move;
use crate::rewrite::mechanisms::known_value;
use crate::rewrite::rules::RuleId;

const MOST_GUARDS: usize = 2;
/// This many nodes of a part are searched for variables, so that a note costs no more in a large expression.
const MOST_NODES: usize = 64;

/// The note on `made`, a move at the engine's present site, after the guards that bear on it.
pub fn note(engine: &Engine, made: &Move) -> String {
    let note = &made.proposal.note;
    let work = &engine.work;
    // A rule's note gives the facts that its conditions needed.
    let is_of_facts = match made.rule {
        RuleId::Mechanism(_) => made.rule == known_value::MECHANISM.id(),
        RuleId::BuiltIn(_) | RuleId::User(_) => !note.is_empty(),
    };
    if !is_of_facts || !work.knowledge.has_scoped_statements() {
        return note.clone();
    }

    let own = variables(&work.arena, made.before);
    let mut clauses = Vec::new();
    let mut guards = engine.guards().into_iter().filter(|guard| {
        let tested = variables(&work.arena, guard.condition);
        tested.iter().any(|variable| own.contains(variable))
    });
    for guard in guards.by_ref().take(MOST_GUARDS) {
        clauses.push(format!("{} is {}", work.text(guard.condition), guard.truth));
    }
    if clauses.is_empty() {
        return note.clone();
    }
    clauses.reverse();
    if guards.next().is_some() {
        clauses.push("the conditions further out allow it".to_owned());
    }
    format!(
        "This part matters only where {}. {note}",
        listed(clauses, "and")
    )
}

/// The variables nearest under `root`.
fn variables(arena: &Arena, root: Id) -> Vec<Id> {
    let mut nodes = vec![root];
    let mut next = 0;
    while next < nodes.len().min(MOST_NODES) {
        nodes.extend(arena.args(nodes[next]));
        next += 1;
    }
    nodes.retain(|&id| arena.op(id) == Op::Var);
    nodes
}
