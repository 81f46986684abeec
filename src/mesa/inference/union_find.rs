//! Union-find, or disjoint sets, over the nodes of a rule.
//!
//! Each node points to an earlier node of its class, and the first node of a class points to itself and names the
//! class. After `union(3, 5)` and `union(5, 1)`, `find(3)` is 1. The search's nodes come first, so a class has a node
//! of the search exactly if the node that names it is one.

use crate::mesa::notation::NodeIndex;

pub struct UnionFind {
    parents: Vec<NodeIndex>,
}

impl UnionFind {
    /// `count` nodes, each in a class of its own.
    pub fn new(count: usize) -> UnionFind {
        UnionFind {
            parents: (0..count).collect(),
        }
    }

    /// The first node of the class of `at`.
    pub fn find(&self, mut at: NodeIndex) -> NodeIndex {
        while self.parents[at] != at {
            at = self.parents[at];
        }
        at
    }

    pub fn union(&mut self, a: NodeIndex, b: NodeIndex) {
        let a = self.find(a);
        let b = self.find(b);
        self.parents[a.max(b)] = a.min(b);
    }
}
