//! Turns the e-graph's proof of an equality into steps that a person can follow.
//!
//! egg gives a chain of whole expressions, each one rewrite away from the one before. It is right but long: a rule may
//! be used from right to left, a shared part is rewritten once for each use, and moving one term of a sum takes many
//! swaps. So detours are cut out, and each run of links that does one thing becomes one step. The chain is followed
//! only until the greedy engine can go the rest of the way, since that takes the direct steps.

use super::graph::Graph;
use super::node::ENode;
use super::{Goal, polished_cost};
use crate::ir::{Arena, Id, Ids, Op};
use crate::rewrite::engine::moves::Move;
use crate::rewrite::engine::tidying;
use crate::rewrite::explain::steps::Change;
use crate::rewrite::mechanisms::regroup;
use crate::rewrite::rules::{EXPLORING_PASS, RuleId, RuleSet};
use crate::rewrite::simplify::Run;
use crate::rule::{Instance, Part, Payload};
use egg::{FlatTerm, Symbol};

/// One link of the chain.
struct Link {
    /// The whole expression after it.
    whole: Id,
    /// The part that it gives.
    changed: Id,
    made: Move,
    is_backward: bool,
    /// Whether it only moves operands about.
    only_regroups: bool,
}

/// Where egg marks the part of a term that was rewritten.
#[derive(Clone, Copy)]
struct Mark {
    label: Symbol,
    is_backward: bool,
    node: Id,
}

/// Records the way from the root of `graph` towards `goal` as steps of `run`, and returns the form where it ends.
pub fn record(run: &mut Run, rules: &RuleSet, graph: &mut Graph, goal: Goal) -> Id {
    let links = links(&mut run.engine.work.arena, rules, graph, goal.form);
    let mut before = graph.root;
    for group in links.chunk_by(are_one_step) {
        let made = merged(group);
        let after = group[group.len() - 1].whole;
        let rewritten: Vec<Id> = group.iter().map(|link| link.changed).collect();
        run.recorder.record_change(
            &run.engine.work.arena,
            rules,
            Change { before, after },
            &rewritten,
            &made,
        );
        run.count(&made);
        if polished_cost(run, rules, after).is_some_and(|cost| cost <= goal.cost) {
            return after;
        }
        before = after;
    }
    goal.form
}

fn links(arena: &mut Arena, rules: &RuleSet, graph: &mut Graph, candidate: Id) -> Vec<Link> {
    let mut explanation = graph.explain(candidate);
    let mut links: Vec<Link> = Vec::new();
    for term in &explanation.make_flat_explanation()[1..] {
        let mut mark = None;
        let whole = read_term(arena, term, &mut mark);
        let Some(mark) = mark else {
            continue;
        };
        // A detour that comes back to where it was is cut out.
        if whole == graph.root {
            links.clear();
        } else if let Some(earlier) = links.iter().position(|link| link.whole == whole) {
            links.truncate(earlier + 1);
        } else if let Some(made) = graph.reason(mark.label) {
            links.push(Link {
                whole,
                changed: mark.node,
                made: made.clone(),
                is_backward: mark.is_backward,
                only_regroups: only_regroups(rules, made.rule),
            });
        }
    }
    links
}

/// Builds `term` in the arena, and finds its mark.
fn read_term(arena: &mut Arena, term: &FlatTerm<ENode>, mark: &mut Option<Mark>) -> Id {
    let mut operands = Ids::new();
    for child in &term.children {
        operands.push(read_term(arena, child, mark));
    }
    let node = term.node.build(arena, &operands);
    if let Some(label) = term.forward_rule.or(term.backward_rule) {
        let is_backward = term.forward_rule.is_none();
        *mark = Some(Mark {
            label,
            is_backward,
            node,
        });
    }
    node
}

/// Whether both links regroup, or make the same change at two uses of a shared part.
fn are_one_step(a: &Link, b: &Link) -> bool {
    let is_repeat = a.made.rule == b.made.rule && a.changed == b.changed;
    is_repeat || (a.only_regroups && b.only_regroups)
}

/// The one move that stands for a group of links.
fn merged(group: &[Link]) -> Move {
    let last = &group[group.len() - 1];
    let mut made = last.made.clone();
    for link in group {
        made.proposal.assumes |= link.made.proposal.assumes;
    }
    let note = &mut made.proposal.note;
    if last.only_regroups {
        made.rule = regroup::MECHANISM.id();
        "The same operands, in another order and grouping.".clone_into(note);
    } else if last.is_backward {
        if !note.is_empty() {
            note.push(' ');
        }
        note.push_str("Here it is used from right to left.");
    }
    made
}

/// Whether a rule or a mechanism only moves operands about.
fn only_regroups(rules: &RuleSet, rule: RuleId) -> bool {
    match rule {
        RuleId::User(_) => false,
        RuleId::Mechanism(_) => tidying::only_reorders(rule),
        RuleId::BuiltIn(_) => {
            rules.info(rule).pass == EXPLORING_PASS
                && rules
                    .instances(rule)
                    .first()
                    .is_some_and(|instance| is_reassociation(instance))
        }
    }
}

/// Whether both sides are chains of the same variables under one associative operation, as in
/// `a - b + c => a + c - b`.
fn is_reassociation(instance: &Instance) -> bool {
    let link = associative(instance.node(instance.left()).op);
    let left = chained_variables(instance, instance.left(), link);
    left.is_some() && left == chained_variables(instance, instance.right, link)
}

/// The operation whose chains `op` belongs to: a difference is part of a sum.
fn associative(op: Op) -> Op {
    match op {
        Op::Sub => Op::Add,
        Op::Div => Op::Mul,
        op => op,
    }
}

/// The variables of the chain at `root`, sorted; `None` if it has any other operand.
fn chained_variables(instance: &Instance, root: Part, link: Op) -> Option<Vec<Part>> {
    let mut variables = Vec::new();
    let mut pending = vec![root];
    while let Some(part) = pending.pop() {
        let node = instance.node(part);
        if node.payload == Payload::Wildcard {
            variables.push(part);
        } else if associative(node.op) == link {
            pending.extend(&node.args);
        } else {
            return None;
        }
    }
    variables.sort_unstable();
    Some(variables)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rules_that_only_regroup_are_those_named_so() {
        let rules = RuleSet::new(true);
        for rule in rules
            .ids()
            .filter(|rule| matches!(rule, RuleId::BuiltIn(_)))
        {
            let name = rules.name(rule);
            assert_eq!(
                only_regroups(&rules, rule),
                name.starts_with("regroup-"),
                "{name}"
            );
        }
    }
}
