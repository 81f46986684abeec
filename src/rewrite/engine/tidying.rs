//! Makes one step of all the moves that only put operands in order.
//!
//! `max(0, y + x)` needs two, and neither teaches anything. So they wait until nothing else applies, and are then made
//! together, at their lowest common ancestor. A shared part gets a step of its own, since it changes at all its uses.
//!
//! Invariant: a joint move gives what its single moves would give, made from the leaves up.

use super::moves::{self, Move};
use crate::eval;
use crate::ir::{Assumptions, Id, Ids};
use crate::rewrite::mechanisms::{Stage, constant_last, order_terms};
use crate::rewrite::rules::{MAIN, RuleId, RuleSet};
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Debug, Default)]
pub enum Tidying {
    #[default]
    NotNeeded,
    /// The present sweep has passed a move by.
    Waiting,
    Begun(JointMoves),
}

/// The joint moves of one sweep.
#[derive(Clone, Debug, Default)]
pub struct JointMoves {
    by_site: FxHashMap<Id, Move>,
    /// The nodes whose own move is a part of one of those.
    covered: FxHashSet<Id>,
}

/// The single moves at and under one node, down to the shared parts.
#[derive(Clone)]
struct Pending {
    tidied: Id,
    /// The lowest node that has them all under it, and what that becomes.
    ancestor: Id,
    tidied_ancestor: Id,
    sites: Vec<Id>,
    rule: RuleId,
    assumes: Assumptions,
}

impl JointMoves {
    pub fn of(work: &mut Workspace, rules: &RuleSet, root: Id) -> JointMoves {
        let nodes = work.arena.walk(root);
        let mut only_user = FxHashMap::default();
        for &node in &nodes {
            for &operand in work.arena.args(node) {
                if work.uses.count(operand) == 1 {
                    only_user.insert(operand, node);
                }
            }
        }

        let mut joint = JointMoves::default();
        let mut waiting = FxHashMap::default();
        for node in nodes {
            let user = only_user.get(&node).copied();
            let Some(pending) = gather(work, rules, node, user, &mut waiting) else {
                continue;
            };
            if user.is_some() {
                waiting.insert(node, pending);
            } else if pending.sites.len() > 1 {
                joint.add(work, pending);
            }
        }
        joint
    }

    fn add(&mut self, work: &mut Workspace, pending: Pending) {
        let places = pending.sites.len();
        let proposal = Proposal::new(pending.tidied_ancestor)
            .assuming(pending.assumes)
            .noting(work, |_| {
                format!("In {places} places the operands go in their usual order: by name, and a constant last.")
            });
        let joint = Move {
            rule: pending.rule,
            pass: MAIN,
            before: pending.ancestor,
            proposal,
            sequel: None,
        };
        self.by_site.insert(pending.ancestor, joint);
        self.covered.extend(pending.sites);
    }

    pub fn take(&mut self, node: Id) -> Option<Move> {
        self.by_site.remove(&node)
    }

    pub fn covers(&self, node: Id) -> bool {
        self.covered.contains(&node)
    }
}

/// Takes the moves under `node` out of `waiting`, and adds its own.
fn gather(
    work: &mut Workspace,
    rules: &RuleSet,
    node: Id,
    user: Option<Id>,
    waiting: &mut FxHashMap<Id, Pending>,
) -> Option<Pending> {
    let mut operands: Ids = work.arena.operands(node);
    let mut parts = Vec::new();
    for operand in &mut operands {
        if let Some(pending) = waiting.remove(operand) {
            *operand = pending.tidied;
            parts.push(pending);
        }
    }

    let mut tidied = node;
    if !parts.is_empty() {
        tidied = eval::rebuild(&mut work.arena, node, &operands);
    }
    let site = Site {
        node: tidied,
        user,
        copies: 1,
    };
    if let Some(own) = moves::of_stage(work, rules, site, Stage::Tidying)
        && only_reorders(own.rule)
    {
        tidied = own.proposal.after;
        parts.push(Pending {
            tidied,
            ancestor: node,
            tidied_ancestor: tidied,
            sites: vec![node],
            rule: own.rule,
            assumes: own.proposal.assumes,
        });
    }

    // The smaller lists go into the largest, so that a long chain is not copied at each link.
    parts.sort_by_key(|part| part.sites.len());
    let mut all = parts.pop()?;
    all.tidied = tidied;
    for part in parts {
        all.ancestor = node;
        all.tidied_ancestor = tidied;
        all.sites.extend(part.sites);
        all.assumes |= part.assumes;
        if part.rule != all.rule {
            all.rule = order_terms::MECHANISM.id();
        }
    }
    Some(all)
}

pub fn only_reorders(rule: RuleId) -> bool {
    rule == order_terms::MECHANISM.id() || rule == constant_last::MECHANISM.id()
}
