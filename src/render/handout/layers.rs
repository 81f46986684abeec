//! Layered drawing of a directed acyclic graph, by the first steps of Sugiyama's method.
//!
//! Each node goes one level below its lowest user (longest-path layering), so every edge goes
//! down. An edge that skips levels gets a thin dummy node on each, which keeps a lane free for it.
//! In `x * y + -(x * y)`, the product is two levels below the sum, whose edge passes the negation:
//!
//! ```text
//!     +
//!   ┌─┴─┐
//!   ·   -        · is a dummy
//!   └─┬─┘
//!     *
//! ```
//!
//! Each node then becomes the child of one user just above it. That makes a tree, which
//! `tree::layout` can place. Invariant: a child is exactly one level below its parent.

use super::graph::Graph;

pub struct Layers {
    /// The level of each node of the graph.
    pub levels: Vec<usize>,
    /// The tree. The graph's nodes keep their numbers, and the dummies come after them.
    pub children: Vec<Vec<usize>>,
    /// For each node and each of its operands, the dummies on the way there.
    pub routes: Vec<Vec<Vec<usize>>>,
}

impl Layers {
    pub fn of(graph: &Graph) -> Layers {
        let count = graph.nodes.len();
        let mut layers = Layers {
            levels: levels(graph),
            children: vec![Vec::new(); count],
            routes: vec![Vec::new(); count],
        };
        let mut has_parent = vec![false; count];
        for (user, node) in graph.nodes.iter().enumerate() {
            for &operand in &node.operands {
                let route = layers.add_dummies(user, operand);
                if route.is_empty() && !has_parent[operand] {
                    has_parent[operand] = true;
                    layers.children[user].push(operand);
                }
                layers.routes[user].push(route);
            }
        }
        layers
    }

    /// Hangs a chain of dummies under `user`, one for each level between it and `operand`.
    fn add_dummies(&mut self, user: usize, operand: usize) -> Vec<usize> {
        let mut route = Vec::new();
        let mut above = user;
        for _ in self.levels[user] + 1..self.levels[operand] {
            let dummy = self.children.len();
            self.children.push(Vec::new());
            self.children[above].push(dummy);
            route.push(dummy);
            above = dummy;
        }
        route
    }
}

/// Visits the nodes in topological order: a node is ready once all its users have their levels.
fn levels(graph: &Graph) -> Vec<usize> {
    let mut levels = vec![0; graph.nodes.len()];
    let mut users_left = graph.uses();
    let mut ready = vec![0];
    while let Some(user) = ready.pop() {
        for &operand in &graph.nodes[user].operands {
            levels[operand] = levels[operand].max(levels[user] + 1);
            users_left[operand] -= 1;
            if users_left[operand] == 0 {
                ready.push(operand);
            }
        }
    }
    levels
}
