//! An expression as nodes and edges, ready to be drawn.
//!
//! An operation is one node however often it is used, so sharing shows. A leaf is drawn again at
//! each use, since edges from everywhere to `x` would hide the shape.

use crate::diagnostic::excerpt;
use crate::ir::{Arena, Id, Op};
use crate::render::tree;
use crate::rewrite::Step;
use crate::session::commands::pictures::{Drawing, label};
use crate::syntax::Place;
use rustc_hash::FxHashMap;

/// A larger graph could not be read, and would make a long trace huge.
const MOST_NODES: usize = 120;

/// The root is first.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    /// The part that it stands for, in the graph of a trace.
    pub id: Option<Id>,
    pub label: String,
    pub ty: String,
    pub notes: Vec<String>,
    pub operands: Vec<usize>,
    /// Whether it is the changed part or lies under it.
    pub is_marked: bool,
}

impl Graph {
    /// The graph of `root`, unless it is too large.
    pub fn of(arena: &Arena, root: Id, is_marked: impl Fn(Place, Id) -> bool) -> Option<Graph> {
        let mut builder = Builder {
            arena,
            is_marked: &is_marked,
            graph: Graph::default(),
            drawn: FxHashMap::default(),
        };
        builder.add(None, root, false)?;
        Some(builder.graph)
    }

    /// The graph of the expression after `step`, with the change marked.
    pub fn after(arena: &Arena, step: &Step) -> Option<Graph> {
        if !step.is_whole {
            return None;
        }
        let (changed, place) = step.changed;
        let graph = Graph::of(arena, step.context, |own_place, id| {
            id == changed && place.is_none_or(|place| place == own_place)
        })?;
        if graph.nodes.iter().any(|node| node.is_marked) {
            return Some(graph);
        }
        Graph::of(arena, step.context, |_, id| id == changed)
    }

    /// The graph of a `:tree`, unless it is too large.
    pub fn of_drawing(drawing: &Drawing) -> Option<Graph> {
        let parts = &drawing.outline.parts;
        // The parts that become nodes: all but the repeats of shared ones.
        let is_first = |&position: &usize| parts[position].same_as.is_none();
        let firsts: Vec<usize> = (0..parts.len()).filter(is_first).collect();
        if !drawing.is_complete || firsts.len() > MOST_NODES {
            return None;
        }
        let node_of = |&position: &usize| {
            let first = parts[position].same_as.unwrap_or(position);
            firsts.partition_point(|&other| other < first)
        };

        let operands = tree::operands(parts);
        let mut graph = Graph::default();
        for &position in &firsts {
            graph.nodes.push(Node {
                id: None,
                label: excerpt(&parts[position].label),
                ty: parts[position].ty.clone(),
                notes: notes_for_every_use(drawing, position),
                operands: operands[position].iter().map(node_of).collect(),
                is_marked: false,
            });
        }
        Some(graph)
    }

    /// How many edges lead to each node.
    pub fn uses(&self) -> Vec<usize> {
        let mut uses = vec![0; self.nodes.len()];
        for node in &self.nodes {
            for &operand in &node.operands {
                uses[operand] += 1;
            }
        }
        uses
    }

    /// Marks a node and all under it.
    fn mark(&mut self, top: usize) {
        let mut pending = vec![top];
        while let Some(index) = pending.pop() {
            let node = &mut self.nodes[index];
            if !node.is_marked {
                node.is_marked = true;
                pending.extend(&node.operands);
            }
        }
    }
}

/// A part's notes, without its facts if they differ between its uses. What is known inside one arm
/// of a choice is not known of the node as a whole.
fn notes_for_every_use(drawing: &Drawing, position: usize) -> Vec<String> {
    let parts = &drawing.outline.parts;
    let facts = &parts[position].note;
    let mut notes = tree::notes(drawing, position);
    let mut repeats = parts.iter().filter(|part| part.same_as == Some(position));
    if repeats.any(|repeat| repeat.note != *facts) {
        notes.retain(|note| !facts.contains(note));
    }
    notes
}

struct Builder<'a> {
    arena: &'a Arena,
    is_marked: &'a dyn Fn(Place, Id) -> bool,
    graph: Graph,
    /// The operations that have a node already.
    drawn: FxHashMap<Id, usize>,
}

impl Builder<'_> {
    /// Adds `id` and returns its node, unless the graph gets too large.
    /// Each level of recursion adds a node, so the limit on nodes bounds the depth.
    fn add(&mut self, place: Place, id: Id, is_under_mark: bool) -> Option<usize> {
        let arena = self.arena;
        let is_marked = is_under_mark || (self.is_marked)(place, id);
        if let Some(&earlier) = self.drawn.get(&id) {
            if is_marked {
                self.graph.mark(earlier);
            }
            return Some(earlier);
        }
        // A weak constant takes its type without a sign in the text, so that gets no node either.
        if let Some([weak]) = arena.as_op(id, Op::Settle) {
            return self.add(Some((id, 0)), weak, is_marked);
        }

        let index = self.graph.nodes.len();
        if index == MOST_NODES {
            return None;
        }
        let mut node = Node {
            id: Some(id),
            label: excerpt(&label(arena, id)),
            is_marked,
            ..Node::default()
        };
        if arena.ty(id).lanes > 0 {
            node.ty = arena.ty(id).to_string();
        }
        self.graph.nodes.push(node);

        if !arena.args(id).is_empty() {
            self.drawn.insert(id, index);
        }
        for (position, &operand) in arena.args(id).iter().enumerate() {
            let operand = self.add(Some((id, position)), operand, is_marked)?;
            self.graph.nodes[index].operands.push(operand);
        }
        Some(index)
    }
}
