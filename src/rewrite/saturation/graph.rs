//! The e-graph, and the rounds that grow it.
//!
//! An e-graph sorts expressions into *classes* of equal ones, and an operation's operands are classes. So joining the
//! classes of `a * 2` and `a << 1` also makes `a * 2 + b` equal to `(a << 1) + b`, which is congruence closure. egg
//! keeps the graph. Each round writes forms of each class back into the arena, puts them to pleat's own matcher and
//! mechanisms, and joins each form with its rewrites. A round that joins nothing has *saturated* the graph.
//!
//! Invariant: a class holds only expressions that are equal on every input that keeps the user's promises. For that,
//! forms are rewritten with only the facts that hold everywhere, so a guard cannot leak from one part to another.

use super::extraction::Cheapest;
use super::node::{Class, ENode};
use crate::diagnostic::Cancel;
use crate::ir::{Arena, Id, Op, Table};
use crate::rewrite::engine::moves::{self, Move};
use crate::rewrite::rules::RuleSet;
use crate::rewrite::workspace::{Site, Workspace};
use egg::{EGraph, Explanation, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

const MOST_ROUNDS: usize = 8;
const MOST_NODES: usize = 700;
/// The forms that may be put to the matcher.
const MOST_FORMS: usize = 900;
/// An explanation writes expressions as trees, so none may be larger than this as one.
const LARGEST_TREE: u64 = 600;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StopReason {
    Saturated,
    #[default]
    RoundLimit,
    NodeLimit,
    TooLarge,
}

/// How a search went.
#[derive(Clone, Copy, Debug, Default)]
pub struct Search {
    pub rounds: usize,
    pub nodes: usize,
    pub stopped: StopReason,
}

impl Search {
    /// Why it stopped: a word for programs, and a clause for people.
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

pub struct Graph {
    graph: EGraph<ENode, ()>,
    pub root: Id,
    /// Each expression's own entry in the graph, which an explanation can start from.
    entries: FxHashMap<Id, Class>,
    tree_sizes: Table<u64>,
    /// The forms that have been put to the matcher.
    tried: FxHashSet<Id>,
    /// The move that joined two classes, by the label that egg keeps for it.
    reasons: FxHashMap<Symbol, Move>,
    /// The cheapest form of the root after each round.
    pub candidates: Vec<Id>,
    /// Each candidate as it was extracted. The arena may write it otherwise, as `vec(a, a)` becomes a broadcast.
    extracted: FxHashMap<Id, Class>,
    pub search: Search,
}

impl Graph {
    /// Grows the graph of `root` until it is saturated, or meets a limit.
    pub fn saturate(work: &mut Workspace, rules: &RuleSet, root: Id, cancel: &Cancel) -> Graph {
        let mut graph = Graph::empty(root);
        let Some(root_entry) = graph.add(&work.arena, root) else {
            graph.search.stopped = StopReason::TooLarge;
            return graph;
        };

        let mut cheapest = graph.extract(&mut work.arena, rules, root_entry);
        while graph.search.rounds < MOST_ROUNDS && !cancel.is_set() {
            graph.search.rounds += 1;
            let stopped = graph.round(work, rules, &cheapest);
            cheapest = graph.extract(&mut work.arena, rules, root_entry);
            if let Some(reason) = stopped {
                graph.search.stopped = reason;
                break;
            }
        }
        graph
    }

    fn empty(root: Id) -> Graph {
        Graph {
            graph: EGraph::new(()).with_explanations_enabled(),
            root,
            entries: FxHashMap::default(),
            tree_sizes: Table::default(),
            tried: FxHashSet::default(),
            reasons: FxHashMap::default(),
            candidates: Vec::new(),
            extracted: FxHashMap::default(),
            search: Search::default(),
        }
    }

    /// Restores congruence, finds the cheapest forms, and keeps that of the root if it is new.
    fn extract(&mut self, arena: &mut Arena, rules: &RuleSet, root_entry: Class) -> Cheapest {
        self.graph.rebuild();
        let cheapest = Cheapest::extract(&self.graph, root_entry, arena, rules.costs);
        let candidate = cheapest.forms[&self.graph.find(root_entry)];
        let is_new = candidate != self.root && !self.candidates.contains(&candidate);
        if is_new && self.new_parts(arena, candidate).is_some() {
            let entry = self.graph.add_expr_uncanonical(&cheapest.root);
            self.extracted.insert(candidate, entry);
            self.candidates.push(candidate);
        }
        self.search.nodes = self.graph.total_number_of_nodes();
        cheapest
    }

    /// The parts of `root` that have no entry yet, operands first; `None` if it is too large.
    fn new_parts(&mut self, arena: &Arena, root: Id) -> Option<Vec<Id>> {
        let new = arena.walk_until(&[root], |id| self.entries.contains_key(&id));
        for &id in &new {
            let sizes = arena
                .args(id)
                .iter()
                .map(|&operand| self.tree_sizes[operand]);
            self.tree_sizes[id] = sizes.fold(1, u64::saturating_add);
        }
        if self.tree_sizes[root] > LARGEST_TREE {
            return None;
        }
        Some(new)
    }

    fn add(&mut self, arena: &Arena, root: Id) -> Option<Class> {
        for id in self.new_parts(arena, root)? {
            let operands = arena
                .args(id)
                .iter()
                .map(|operand| self.entries[operand])
                .collect();
            let entry = self.graph.add_uncanonical(ENode::new(arena, id, operands));
            self.entries.insert(id, entry);
        }
        Some(self.entries[&root])
    }

    /// Joins each new form with its rewrites, and returns why the search is over, if it is.
    fn round(
        &mut self,
        work: &mut Workspace,
        rules: &RuleSet,
        cheapest: &Cheapest,
    ) -> Option<StopReason> {
        let mut has_joined = false;
        for form in self.forms(&mut work.arena, cheapest) {
            if self.tried.len() >= MOST_FORMS || self.graph.total_size() >= MOST_NODES {
                return Some(StopReason::NodeLimit);
            }
            let is_leaf = work.arena.args(form).is_empty();
            if is_leaf || !self.tried.insert(form) {
                continue;
            }
            work.uses.recount(&work.arena, form);
            for made in moves::exploring(work, rules, Site::root(form)) {
                has_joined |= self.join(&work.arena, form, made);
            }
        }
        if has_joined {
            None
        } else {
            Some(StopReason::Saturated)
        }
    }

    /// Each e-node on the cheapest forms of its operands, and then with each other e-node in place of one of those.
    /// That shows a pattern two levels of choices, at far less cost than all combinations.
    fn forms(&self, arena: &mut Arena, cheapest: &Cheapest) -> Vec<Id> {
        let mut nodes: Vec<(Class, &ENode)> = Vec::new();
        for class in self.graph.classes() {
            nodes.extend(class.nodes.iter().map(|node| (class.id, node)));
        }
        nodes.sort();

        let mut forms = Vec::new();
        for (_, node) in &nodes {
            forms.push(node.build(arena, &cheapest.operands(node)));
        }
        for (_, node) in &nodes {
            for (position, &class) in node.operands.iter().enumerate() {
                for other in &self.graph[class].nodes {
                    let mut operands = cheapest.operands(node);
                    operands[position] = other.build(arena, &cheapest.operands(other));
                    forms.push(node.build(arena, &operands));
                }
            }
        }
        forms
    }

    /// Joins the classes of `form` and of what `made` makes of it, and returns whether that is news.
    fn join(&mut self, arena: &Arena, form: Id, made: Move) -> bool {
        let Some(from) = self.add(arena, form) else {
            return false;
        };
        let Some(to) = self.add(arena, made.proposal.after) else {
            return false;
        };
        if self.graph.find(from) == self.graph.find(to) {
            return false;
        }
        // Under real-math two orders of work can round to different constants, and must not make them equal.
        if self.is_constant(from) && self.is_constant(to) {
            return false;
        }
        let label = Symbol::from(self.reasons.len().to_string());
        self.reasons.insert(label, made);
        self.graph.union_trusted(from, to, label)
    }

    fn is_constant(&self, class: Class) -> bool {
        self.graph[class]
            .nodes
            .iter()
            .any(|node| node.op == Op::Const)
    }

    /// egg's proof that the root equals one of the candidates.
    pub fn explain(&mut self, candidate: Id) -> Explanation<ENode> {
        self.graph.rebuild();
        self.graph
            .explain_id_equivalence(self.entries[&self.root], self.extracted[&candidate])
    }

    /// The move that a proof means by `label`.
    pub fn reason(&self, label: Symbol) -> Option<&Move> {
        self.reasons.get(&label)
    }
}
