//! Replaces a part by the one value that the abstract interpretation leaves it.
//!
//! This is constant propagation with richer facts than "constant or not". The low four bits of `(x << 4) | 3` are
//! known, so `((x << 4) | 3) & 15` is `3`. In `x > 5 ? x > 0 : c`, the guard decides the inner comparison.

use super::{Mechanism, Stage};
use crate::ir::{Arena, Id, Op, Scalar, Value};
use crate::rewrite::explain::sentence::operand_text;
use crate::rewrite::workspace::{Proposal, Site, Workspace};

pub static MECHANISM: Mechanism = Mechanism::new(
    "known-value",
    "Ranges, known bits and the conditions around a part leave it one value.",
    &[Stage::Facts.on(Op::ALL, known_value)],
);

fn known_value(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let node = site.node;
    let lanes = arena.ty(node).lanes;
    let is_aggregate = lanes == 0;
    if arena.is_literal(node) || is_aggregate || work.knowledge.is_seen_to_vary(arena, node) {
        return None;
    }

    let facts = work.knowledge.facts(arena, node);
    let Some(value) = facts.constant() else {
        return decided_comparison(work, node);
    };
    let after = work.arena.constant(value, lanes);
    let mut proposal = Proposal::new(after).assuming(facts.rests_on);
    proposal.can_wait = is_plain_logic(&work.arena, site);
    Some(proposal.noting(work, |work| facts_note(work, node, after)))
}

/// Whether `site` is logic on variables inside other logic, as in `p || (p && q)`. A law with a name may cover both.
fn is_plain_logic(arena: &Arena, site: Site) -> bool {
    let is_logic = |id: Id| matches!(arena.op(id), Op::LogicAnd | Op::LogicOr | Op::Not);
    let is_variable = |&id: &Id| arena.op(id) == Op::Var;
    arena.scalar(site.node) == Scalar::Bool
        && is_logic(site.node)
        && site.user.is_some_and(is_logic)
        && arena.args(site.node).iter().all(is_variable)
}

/// A comparison that the difference of its sides decides, such as `x + 1 > x` where nothing wraps.
fn decided_comparison(work: &mut Workspace, node: Id) -> Option<Proposal> {
    let arena = &work.arena;
    let op = arena.op(node);
    if !op.is_comparison() {
        return None;
    }
    let [a, b] = arena.as_op(node, op)?;
    let (truth, rests_on) = work.knowledge.compare_linearly(arena, op, a, b)?;
    let lanes = arena.ty(node).lanes;
    let after = work.arena.constant(Value::from_bool(truth), lanes);
    let proposal = Proposal::new(after).assuming(rests_on);
    Some(proposal.noting(work, |work| difference_note(work, op, [a, b], truth)))
}

fn facts_note(work: &mut Workspace, node: Id, value: Id) -> String {
    let is_stated_condition =
        work.arena.scalar(node) == Scalar::Bool && work.knowledge.is_stated(node);
    let value = work.text(value);
    if work.arena.op(node) != Op::Var
        && !is_stated_condition
        && let Some(facts) = work.facts_under(node)
    {
        return format!("Here {facts}, so this is {value}.");
    }
    format!("Here {} is known to be {value}.", work.text(node))
}

fn difference_note(work: &mut Workspace, op: Op, [a, b]: [Id; 2], truth: bool) -> String {
    let Some((difference, _)) = work.knowledge.difference(&work.arena, a, b) else {
        return String::new();
    };
    let modulus = difference.common_factor();
    let residue = difference.constant.rem_euclid(modulus);
    if matches!(op, Op::Eq | Op::Ne) && residue != 0 {
        return format!("The sides differ by {residue} more than a multiple of {modulus}.");
    }

    let bounds = work.knowledge.bounds(&work.arena, &difference);
    let size = if bounds.low == bounds.high {
        bounds.low.to_string()
    } else if bounds.low >= 0 {
        format!("at least {}", bounds.low)
    } else if bounds.high <= 0 {
        format!("at most {}", bounds.high)
    } else {
        return "Case by case through each min, max and division, the sides always compare the same way."
            .to_owned();
    };
    let left = operand_text(work, a);
    let right = operand_text(work, b);
    format!("Here {left} - {right} is {size}, so this is {truth}.")
}
