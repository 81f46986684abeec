//! An expression as nodes and edges. An operation is one node however often it is used; a leaf is drawn at each use.

use crate::diagnostic::excerpt;
use crate::ir::{Arena, Id, Op};
use crate::render::teaching::tree;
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
        builder.add(None, root, false).map(|_| builder.graph)
    }

    pub fn of_drawing(drawing: &Drawing) -> Option<Graph> {
        let (parts, operands) = (
            &drawing.outline.parts,
            tree::operands(&drawing.outline.parts),
        );
        let firsts: Vec<usize> = (0..parts.len())
            .filter(|&at| parts[at].same_as.is_none())
            .collect();
        let position =
            |&at: &usize| firsts.partition_point(|&first| first < parts[at].same_as.unwrap_or(at));
        let node = |&at: &usize| {
            // What is known inside one arm is not known of the node as a whole.
            let is_known_everywhere = parts
                .iter()
                .all(|part| part.same_as != Some(at) || part.note == parts[at].note);
            let notes = tree::notes(drawing, at).into_iter();
            Node {
                label: excerpt(&parts[at].label),
                ty: parts[at].ty.clone(),
                notes: notes
                    .filter(|note| is_known_everywhere || !parts[at].note.contains(note))
                    .collect(),
                operands: operands[at].iter().map(position).collect(),
                is_marked: false,
            }
        };
        (drawing.is_complete && firsts.len() <= MOST_NODES).then(|| Graph {
            nodes: firsts.iter().map(node).collect(),
        })
    }

    pub fn has_mark(&self) -> bool {
        self.nodes.iter().any(|node| node.is_marked)
    }

    /// How many edges lead to each node.
    pub fn uses(&self) -> Vec<usize> {
        let mut uses = vec![0; self.nodes.len()];
        self.nodes
            .iter()
            .flat_map(|node| &node.operands)
            .for_each(|&operand| uses[operand] += 1);
        uses
    }

    fn mark(&mut self, at: usize) {
        if !std::mem::replace(&mut self.nodes[at].is_marked, true) {
            self.nodes[at]
                .operands
                .clone()
                .into_iter()
                .for_each(|operand| self.mark(operand));
        }
    }
}

struct Builder<'a> {
    arena: &'a Arena,
    is_marked: &'a dyn Fn(Place, Id) -> bool,
    graph: Graph,
    drawn: FxHashMap<Id, usize>,
}

impl Builder<'_> {
    /// Each level of recursion adds a node, so the limit on nodes bounds it.
    fn add(&mut self, place: Place, id: Id, is_under_mark: bool) -> Option<usize> {
        let (arena, at) = (self.arena, self.graph.nodes.len());
        let is_marked = is_under_mark || (self.is_marked)(place, id);
        if let Some(&earlier) = self.drawn.get(&id) {
            if is_marked {
                self.graph.mark(earlier);
            }
            return Some(earlier);
        }
        // A weak constant takes its type without a sign in the text, so it gets no node either.
        if let Some([weak]) = arena.as_op(id, Op::Settle) {
            return self.add(Some((id, 0)), weak, is_marked);
        }
        if at == MOST_NODES {
            return None;
        }
        let ty = if arena.ty(id).lanes == 0 {
            String::new()
        } else {
            arena.ty(id).to_string()
        };
        self.graph.nodes.push(Node {
            label: excerpt(&label(arena, id)),
            ty,
            is_marked,
            ..Node::default()
        });
        for (position, &operand) in arena.args(id).iter().enumerate() {
            self.drawn.insert(id, at);
            let operand = self.add(Some((id, position)), operand, is_marked)?;
            self.graph.nodes[at].operands.push(operand);
        }
        Some(at)
    }
}
