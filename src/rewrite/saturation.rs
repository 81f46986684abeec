//! Equality saturation: keeps every form that the rules reach in an e-graph, and takes the cheapest.
//!
//! egg holds the graph, extracts from it and explains its equalities. The forms of each class go through pleat's own
//! matcher and mechanisms, with only the facts that hold everywhere. So a class joins nothing but expressions that
//! are equal on every input that keeps the user's promises, and an assumption cannot leak from one part to another.

use super::costs::Costs;
use super::moves::{self, Move};
use super::rules::{RuleId, RuleSet};
use super::uses::Uses;
use super::workspace::{Site, Workspace};
use crate::diagnostic::Cancel;
use crate::ir::{Arena, Id, Ids, Op, Table, Type};
use egg::{CostFunction, EGraph, Extractor, FlatTerm, Language, RecExpr};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::rc::Rc;

const MOST_ROUNDS: usize = 8;
const MOST_NODES: usize = 700;
/// The forms that may be put to the matcher.
const MOST_FORMS: usize = 900;
/// An explanation writes expressions as trees, so none may be larger than this as one.
const LARGEST_TREE: u64 = 600;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopReason {
    Saturated,
    RoundLimit,
    NodeLimit,
    TooLarge,
}

/// How a search went.
#[derive(Clone, Copy, Debug)]
pub struct Search {
    pub rounds: usize,
    pub nodes: usize,
    pub stopped: StopReason,
}

impl Search {
    pub fn reason(&self) -> (&'static str, String) {
        match self.stopped {
            StopReason::Saturated => ("saturated", "no rule added anything new".to_owned()),
            StopReason::RoundLimit => (
                "round-limit",
                format!("it reached the limit of {MOST_ROUNDS} rounds"),
            ),
            StopReason::NodeLimit => (
                "node-limit",
                format!("it reached the limit of {MOST_NODES} nodes or {MOST_FORMS} forms tried"),
            ),
            StopReason::TooLarge => (
                "too-large",
                format!("the expression passes the limit of {LARGEST_TREE} parts"),
            ),
        }
    }
}

/// One link of an explanation: the whole expression after it, and the move that it makes, forward or backward.
pub struct Link {
    pub whole: Id,
    /// The part that it gives.
    pub changed: Id,
    pub made: Move,
    pub is_backward: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Node {
    op: Op,
    ty: Type,
    /// A constant's bits, or the node's detail.
    payload: u128,
    operands: SmallVec<[egg::Id; 3]>,
}

impl Language for Node {
    type Discriminant = Op;

    fn discriminant(&self) -> Op {
        self.op
    }

    fn matches(&self, other: &Node) -> bool {
        (self.op, self.ty, self.payload, self.operands.len())
            == (other.op, other.ty, other.payload, other.operands.len())
    }

    fn children(&self) -> &[egg::Id] {
        &self.operands
    }

    fn children_mut(&mut self) -> &mut [egg::Id] {
        &mut self.operands
    }
}

impl Node {
    fn build(&self, arena: &mut Arena, operands: &[Id]) -> Id {
        match self.op {
            Op::Const => arena.constant(
                crate::ir::Value {
                    scalar: self.ty.scalar,
                    bits: self.payload,
                },
                self.ty.lanes,
            ),
            op => arena.detailed(op, self.ty, self.payload as u32, operands),
        }
    }
}

/// A cost in which a shared part counts once: the total, and the nodes that it is over.
#[derive(Clone, Debug)]
struct SharedCost(u64, Rc<[(egg::Id, u64)]>);

impl PartialEq for SharedCost {
    fn eq(&self, other: &SharedCost) -> bool {
        self.0 == other.0
    }
}

impl PartialOrd for SharedCost {
    fn partial_cmp(&self, other: &SharedCost) -> Option<std::cmp::Ordering> {
        self.0.partial_cmp(&other.0)
    }
}

struct Pricing<'a>(&'a EGraph<Node, ()>, Costs);

impl CostFunction<Node> for Pricing<'_> {
    type Cost = SharedCost;

    fn cost<C: FnMut(egg::Id) -> SharedCost>(&mut self, node: &Node, mut cost_of: C) -> SharedCost {
        // Even what is free weighs a little, so that no choice can lead in a circle.
        const SCALE: u64 = 1024;
        let first = node
            .operands
            .first()
            .map(|&operand| self.0[operand].nodes[0].ty.scalar);
        let is_free = first.is_none_or(|first| {
            node.op == Op::Cast && first.is_int() && first.signed() == node.ty.scalar.signed()
        }) || matches!(node.op, Op::Splat | Op::Bitcast);
        let own = if is_free {
            1 + u64::from(node.op == Op::Var)
        } else {
            3 + SCALE * self.1.of_operation(node.op, node.ty.scalar)
        };
        let mut parts: Vec<_> = node
            .operands
            .iter()
            .flat_map(|&operand| cost_of(operand).1.to_vec())
            .collect();
        parts.sort_unstable();
        parts.dedup_by_key(|(class, _)| *class);
        parts.extend(self.0.lookup(node.clone()).map(|class| (class, own)));
        SharedCost(parts.iter().map(|(_, cost)| cost).sum(), parts.into())
    }
}

pub struct Graph {
    graph: EGraph<Node, ()>,
    root: Id,
    /// Each expression's own entry, which an explanation can start from.
    entries: FxHashMap<Id, egg::Id>,
    tree_sizes: Table<u64>,
    tried: FxHashSet<Id>,
    /// What joined two classes. egg knows each by its position here.
    reasons: Vec<Move>,
    /// The cheapest form of the root after each round.
    pub candidates: Vec<Id>,
    /// Each candidate as it was extracted. The arena may write it otherwise, as `vec(a, a)` becomes a broadcast.
    extracted: FxHashMap<Id, egg::Id>,
    pub search: Search,
}

impl Graph {
    pub fn saturate(work: &mut Workspace, rules: &RuleSet, root: Id, cancel: &Cancel) -> Graph {
        let search = Search {
            rounds: 0,
            nodes: 0,
            stopped: StopReason::RoundLimit,
        };
        let graph = EGraph::new(()).with_explanations_enabled();
        let mut own = Graph {
            graph,
            root,
            entries: FxHashMap::default(),
            tree_sizes: Table::default(),
            tried: FxHashSet::default(),
            reasons: Vec::new(),
            candidates: Vec::new(),
            extracted: FxHashMap::default(),
            search,
        };
        let Some(root_entry) = own.add(&work.arena, root) else {
            return Graph {
                search: Search {
                    stopped: StopReason::TooLarge,
                    ..search
                },
                ..own
            };
        };
        let mut is_over = false;
        loop {
            own.graph.rebuild();
            let (best, term) = own.cheapest_forms(&mut work.arena, rules.costs, root_entry);
            let candidate = best[&own.graph.find(root_entry)];
            if candidate != root
                && !own.candidates.contains(&candidate)
                && own.new_parts(&work.arena, candidate).is_some()
            {
                own.extracted
                    .insert(candidate, own.graph.add_expr_uncanonical(&term));
                own.candidates.push(candidate);
            }
            own.search.nodes = own.graph.total_number_of_nodes();
            if is_over || own.search.rounds == MOST_ROUNDS || cancel.is_set() {
                return own;
            }
            own.search.rounds += 1;
            let stopped = own.round(work, rules, &best);
            (own.search.stopped, is_over) =
                (stopped.unwrap_or(StopReason::RoundLimit), stopped.is_some());
        }
    }

    /// The parts of `root` that have no entry yet, unless it is too large.
    fn new_parts(&mut self, arena: &Arena, root: Id) -> Option<Vec<Id>> {
        let new = arena.walk_until(&[root], |id| self.entries.contains_key(&id));
        for &id in &new {
            self.tree_sizes[id] = arena
                .args(id)
                .iter()
                .fold(1u64, |size, &arg| size.saturating_add(self.tree_sizes[arg]));
        }
        (self.tree_sizes[root] <= LARGEST_TREE).then_some(new)
    }

    fn add(&mut self, arena: &Arena, root: Id) -> Option<egg::Id> {
        for id in self.new_parts(arena, root)? {
            let (payload, operands) = (
                arena
                    .value(id)
                    .map_or(arena[id].detail.into(), |value| value.bits),
                arena.args(id).iter().map(|arg| self.entries[arg]).collect(),
            );
            self.entries.insert(
                id,
                self.graph.add_uncanonical(Node {
                    op: arena.op(id),
                    ty: arena.ty(id),
                    payload,
                    operands,
                }),
            );
        }
        Some(self.entries[&root])
    }

    /// The cheapest form of each class, and that of `root` in egg's terms.
    fn cheapest_forms(
        &self,
        arena: &mut Arena,
        costs: Costs,
        root: egg::Id,
    ) -> (FxHashMap<egg::Id, Id>, RecExpr<Node>) {
        let extractor = Extractor::new(&self.graph, Pricing(&self.graph, costs));
        let (mut best, mut pending): (FxHashMap<egg::Id, Id>, Vec<_>) = (
            FxHashMap::default(),
            self.graph.classes().map(|class| class.id).collect(),
        );
        while let Some(&class) = pending.last() {
            let (node, waiting) = (extractor.find_best_node(class), pending.len());
            pending.extend(
                node.operands
                    .iter()
                    .filter(|operand| !best.contains_key(operand)),
            );
            if pending.len() == waiting {
                let operands: Ids = node.operands.iter().map(|operand| best[operand]).collect();
                best.insert(class, node.build(arena, &operands));
                pending.pop();
            }
        }
        (best, extractor.find_best(root).1)
    }

    /// Tries each node on the cheapest forms of its operands, and with each other node in place of one of those.
    fn round(
        &mut self,
        work: &mut Workspace,
        rules: &RuleSet,
        best: &FxHashMap<egg::Id, Id>,
    ) -> Option<StopReason> {
        let plain = |arena: &mut Arena, node: &Node| {
            node.build(
                arena,
                &node
                    .operands
                    .iter()
                    .map(|operand| best[operand])
                    .collect::<Ids>(),
            )
        };
        let mut nodes: Vec<(egg::Id, &Node)> = self
            .graph
            .classes()
            .flat_map(|class| class.nodes.iter().map(move |node| (class.id, node)))
            .collect();
        nodes.sort();
        let mut forms: Vec<Id> = nodes
            .iter()
            .map(|(_, node)| plain(&mut work.arena, node))
            .collect();
        for (_, node) in &nodes {
            for (at, &operand) in node.operands.iter().enumerate() {
                for other in &self.graph[operand].nodes {
                    let mut operands: Ids =
                        node.operands.iter().map(|operand| best[operand]).collect();
                    operands[at] = plain(&mut work.arena, other);
                    forms.push(node.build(&mut work.arena, &operands));
                }
            }
        }
        let mut has_joined = false;
        for form in forms {
            if self.tried.len() >= MOST_FORMS || self.graph.total_size() >= MOST_NODES {
                return Some(StopReason::NodeLimit);
            }
            if !work.arena.args(form).is_empty() && self.tried.insert(form) {
                work.uses = Uses::of(&work.arena, form);
                for made in moves::exploring(
                    work,
                    rules,
                    Site {
                        node: form,
                        user: None,
                        copies: 1,
                    },
                ) {
                    has_joined |= self.join(&work.arena, form, made).unwrap_or(false);
                }
            }
        }
        (!has_joined).then_some(StopReason::Saturated)
    }

    fn join(&mut self, arena: &Arena, form: Id, made: Move) -> Option<bool> {
        let (from, to) = (
            self.add(arena, form)?,
            self.add(arena, made.proposal.after)?,
        );
        // Under real-math two orders of work can round to different constants, and must not make them equal.
        let is_constant = |entry: egg::Id| {
            self.graph[entry]
                .nodes
                .iter()
                .any(|node| node.op == Op::Const)
        };
        if self.graph.find(from) == self.graph.find(to) || (is_constant(from) && is_constant(to)) {
            return None;
        }
        self.reasons.push(made);
        Some(
            self.graph
                .union_trusted(from, to, (self.reasons.len() - 1).to_string()),
        )
    }

    /// The way from the root to one of the candidates.
    pub fn explain(&mut self, arena: &mut Arena, candidate: Id) -> Vec<Link> {
        self.graph.rebuild();
        let mut explanation = self
            .graph
            .explain_id_equivalence(self.entries[&self.root], self.extracted[&candidate]);
        let mut links: Vec<Link> = Vec::new();
        for term in &explanation.make_flat_explanation()[1..] {
            let mut reason = None;
            let whole = read_term(arena, term, &mut reason);
            let Some((number, is_backward, changed)) = reason else {
                continue;
            };
            // A detour that comes back to where it was is cut out.
            match links.iter().position(|link| link.whole == whole) {
                _ if whole == self.root => links.clear(),
                Some(earlier) => links.truncate(earlier + 1),
                None => links.push(Link {
                    whole,
                    changed,
                    made: self.reasons[number].clone(),
                    is_backward,
                }),
            }
        }
        links
    }
}

fn read_term(
    arena: &mut Arena,
    term: &FlatTerm<Node>,
    reason: &mut Option<(usize, bool, Id)>,
) -> Id {
    let operands: Ids = term
        .children
        .iter()
        .map(|child| read_term(arena, child, reason))
        .collect();
    let id = term.node.build(arena, &operands);
    let marked = term
        .forward_rule
        .map(|name| (name, false))
        .or(term.backward_rule.map(|name| (name, true)));
    *reason = marked
        .and_then(|(name, is_backward)| Some((name.as_str().parse().ok()?, is_backward, id)))
        .or(*reason);
    id
}

/// Whether a rule only moves operands about, so that a run of such steps can be shown as one.
pub fn only_regroups(rules: &RuleSet, rule: RuleId) -> bool {
    let name = rules.name(rule);
    !matches!(rule, RuleId::User(_))
        && ["regroup-", "order-terms", "constant-last"]
            .iter()
            .any(|start| name.starts_with(start))
}
