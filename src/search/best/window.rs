//! A window: one part of the expression, and the leaves from which a search may build it anew.
//!
//! Replacing a part frees only the operations that nothing else uses, its *maximum fanout-free
//! cone*. A form has to cost less than those. It may use any other part of the expression, which
//! logic synthesis calls resubstitution: a part that stays anyway is free, and a part in the cone
//! costs what it keeps alive.

use super::constants;
use super::samples::Samples;
use crate::ir::{Arena, Id, Op, Scalar, Value};
use crate::search::enumerate::{Bank, Leaf, Prices, common_constants, gates_for, sort_of};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;

/// The most operations of a cone that are counted as freed: one for each bit of [`Leaf::keeps`].
const LARGEST_CONE: usize = 64;
const MOST_PARTS: usize = 28;
/// Of the constants that the window has, the first so many are tried.
const MOST_OWN_CONSTANTS: usize = 6;

/// For each node of an expression, the operations that use it, once for each use.
pub type Users = FxHashMap<Id, Vec<Id>>;

pub fn users(arena: &Arena, root: Id) -> Users {
    let mut users = Users::default();
    for id in arena.walk(root) {
        users.entry(id).or_default();
        for &arg in arena.args(id) {
            users.entry(arg).or_default().push(id);
        }
    }
    users
}

pub struct Window {
    pub target: Id,
    /// What replacing the target saves.
    pub bound: u64,
    /// Those that are no constants.
    parts: Vec<Id>,
    pub constants: Vec<Id>,
    /// The target and the operations that go with it, each before its operands.
    cone: Vec<Id>,
    /// The nodes that decide which types and operations are tried.
    nodes: Vec<Id>,
}

impl Window {
    /// A window whose leaves are the parts nearest under `target`, and others that are made of those.
    pub fn on_parts(arena: &mut Arena, users: &Users, target: Id, prices: &Prices) -> Window {
        let mut nodes = vec![target];
        let mut pending = VecDeque::from([target]);
        while let Some(id) = pending.pop_front() {
            for &arg in arena.args(id) {
                if nodes.len() < MOST_PARTS && !nodes.contains(&arg) {
                    nodes.push(arg);
                    pending.push_back(arg);
                }
            }
        }

        let mut next = 1;
        while next < nodes.len() && nodes.len() < MOST_PARTS {
            for &user in users[&nodes[next]].iter().take(MOST_PARTS) {
                let is_at_hand = |arg: &Id| nodes[1..].contains(arg) || arena.is_literal(*arg);
                if !nodes.contains(&user) && arena.args(user).iter().all(is_at_hand) {
                    nodes.push(user);
                }
            }
            next += 1;
        }

        let parts = nodes[1..].to_vec();
        Window::new(arena, users, parts, nodes, prices)
    }

    /// A window whose only leaves are the parts of `cut`, which every path down from `target` meets.
    pub fn on_cut(
        arena: &mut Arena,
        users: &Users,
        target: Id,
        cut: &[Id],
        prices: &Prices,
    ) -> Window {
        let mut nodes = arena.walk_until(&[target], |id| cut.contains(&id));
        nodes.reverse();
        nodes.extend(cut);
        Window::new(arena, users, cut.to_vec(), nodes, prices)
    }

    /// The first of `nodes` is the target.
    fn new(
        arena: &mut Arena,
        users: &Users,
        mut parts: Vec<Id>,
        nodes: Vec<Id>,
        prices: &Prices,
    ) -> Window {
        let target = nodes[0];
        parts.retain(|&id| !arena.is_literal(id) && !arena.scalar(id).is_weak());
        // Of parts with the same values, the first stays, and the deepest is the plainest.
        parts.sort_unstable();
        let cone = cone(arena, users, target);
        let mut window = Window {
            target,
            bound: cone.iter().map(|&id| prices.of_node(arena, id)).sum(),
            parts,
            constants: Vec::new(),
            cone,
            nodes,
        };

        let own = window.own_constants(arena);
        let types = window.nodes.iter().map(|&id| arena.scalar(id));
        let types = types.filter(|scalar| !scalar.is_weak());
        let common: Vec<Value> = types.flat_map(common_constants).collect();
        for value in common.into_iter().chain(own) {
            window.add_constant(arena, value);
        }
        window
    }

    fn own_constants(&self, arena: &Arena) -> Vec<Value> {
        let values = self.nodes.iter().filter_map(|&id| arena.value(id));
        let typed = values.filter(|value| !value.scalar.is_weak());
        typed.take(MOST_OWN_CONSTANTS).collect()
    }

    pub fn add_constant(&mut self, arena: &mut Arena, value: Value) {
        let is_alike =
            |own: Value| own.bits == value.bits && sort_of(own.scalar) == sort_of(value.scalar);
        let mut known = self.constants.iter().filter_map(|&id| arena.value(id));
        if !known.any(is_alike) {
            self.constants.push(arena.constant(value, 1));
        }
    }

    /// Adds `count` of the constants that the window's own suggest, after passing over `skipped`. It says whether there were any.
    pub fn add_derived_constants(
        &mut self,
        arena: &mut Arena,
        skipped: usize,
        count: usize,
    ) -> bool {
        let types: Vec<Scalar> = self.nodes.iter().map(|&id| arena.scalar(id)).collect();
        let usual = self.constants.len();
        for value in constants::derived(&self.own_constants(arena), &types) {
            if self.constants.len() < usual + skipped + count {
                self.add_constant(arena, value);
            }
        }
        let passed_over = self.constants.len().min(usual + skipped);
        self.constants.drain(usual..passed_over);
        self.constants.len() > usual
    }

    pub fn is_on_variables(&self, arena: &Arena) -> bool {
        self.parts.iter().all(|&id| arena.op(id) == Op::Var)
    }

    /// The conditions in the window, each of which a search should see both true and false.
    pub fn conditions(&self, arena: &Arena) -> impl Iterator<Item = Id> {
        let nodes = self.nodes.iter().copied();
        nodes.filter(|&id| arena.scalar(id) == Scalar::Bool && !arena.is_literal(id))
    }

    /// Level 0 of a search at these rows of `samples`.
    pub fn bank(&self, arena: &Arena, samples: &Samples, rows: &[usize], prices: &Prices) -> Bank {
        let mut kept = FxHashMap::<Id, u64>::default();
        for (bit, &id) in self.cone.iter().enumerate().rev() {
            let operands = arena.args(id).iter().filter_map(|arg| kept.get(arg));
            kept.insert(id, operands.fold(1 << bit, |all, own| all | own));
        }
        let leaf = |&node: &Id| Leaf {
            node,
            values: samples.values(arena, node, rows),
            keeps: kept.get(&node).copied().unwrap_or(0),
        };
        let leaves: Vec<Leaf> = self.parts.iter().chain(&self.constants).map(leaf).collect();
        let kept_prices = self.cone.iter().map(|&id| prices.of_node(arena, id));
        let gates = gates_for(arena, &self.nodes, prices);
        Bank::new(arena, gates, &leaves, kept_prices.collect())
    }
}

/// `target` and the operations that only it keeps alive, found by taking their uses away.
fn cone(arena: &Arena, users: &Users, target: Id) -> Vec<Id> {
    let mut cone = vec![target];
    let mut uses_gone = FxHashMap::<Id, usize>::default();
    let mut next = 0;
    while let Some(&id) = cone.get(next) {
        for &arg in arena.args(id) {
            let gone = uses_gone.entry(arg).or_default();
            *gone += 1;
            let is_operation = !arena.args(arg).is_empty();
            if *gone == users[&arg].len() && is_operation && cone.len() < LARGEST_CONE {
                cone.push(arg);
            }
        }
        next += 1;
    }
    cone
}

/// The deepest set of at most `most` parts that `target` is a function of.
///
/// Each set comes from the one before by opening the part that adds the fewest new ones, so paths that
/// meet again end up inside.
pub fn deepest_cut(arena: &Arena, target: Id, most: usize) -> Option<Vec<Id>> {
    const MOST_OPENED: usize = 40;
    let mut deepest = None;
    let mut cut = vec![target];
    let mut seen = FxHashSet::from_iter([target]);
    for _ in 0..MOST_OPENED {
        let is_new = |arg: &&Id| !seen.contains(*arg) && !arena.is_literal(**arg);
        let growth = |&id: &Id| arena.args(id).iter().filter(is_new).count();
        let closed = cut.iter().copied().filter(|&id| arena.op(id) != Op::Var);
        let Some(opened) = closed.min_by_key(|id| (growth(id), std::cmp::Reverse(*id))) else {
            break;
        };
        cut.retain(|&id| id != opened);
        for &arg in arena.args(opened) {
            if !arena.is_literal(arg) && seen.insert(arg) {
                cut.push(arg);
            }
        }
        if cut.len() <= most {
            deepest = Some(cut.clone());
        }
    }
    deepest
}
