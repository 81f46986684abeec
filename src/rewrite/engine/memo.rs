//! Memoizes the sites at which nothing applied, so that a later sweep looks again only at what has changed.
//!
//! A node never changes, so it can gain a rewrite only from its surroundings: another user, a new fact, or other use
//! counts under it. In `(t + 8) & 7 ^ t * 0`, the product goes, and only the parts above `t` are worth a second look.
//! The use counts of a whole subtree are kept as one hash, as in a Merkle tree.
//!
//! Invariant: the memo only ever spares a search. A stale entry never makes a wrong rewrite. It can cost one that
//! pays only through sharing: `50 - b - b` is not looked at again when a `b * 2` comes to stand elsewhere.

use crate::ir::{Op, Table};
use crate::rewrite::workspace::{Site, Workspace};

#[derive(Clone, Debug, Default)]
pub struct Memo {
    /// For each node, the hash of the use counts under it when it was last a site.
    counts: Table<u32>,
    fruitless: Table<Option<Surroundings>>,
}

/// All that a search at a node depends on, besides the node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Surroundings {
    counts: u32,
    user: Option<Op>,
    knowledge: u32,
}

impl Memo {
    /// Another pass has other rules.
    pub fn clear(&mut self) {
        self.fruitless.clear();
    }

    /// The surroundings of `site` now. It is `None` under a guard, whose facts hold nowhere else.
    pub fn surroundings(&mut self, work: &Workspace, site: Site) -> Option<Surroundings> {
        const MULTIPLIER: u32 = 0x9e37_79b1;
        let mut counts = work.uses.count(site.node);
        for &operand in work.arena.args(site.node) {
            counts = counts.wrapping_mul(MULTIPLIER).rotate_left(15) ^ self.counts[operand];
        }
        self.counts[site.node] = counts;

        if work.knowledge.has_scoped_statements() {
            return None;
        }
        Some(Surroundings {
            counts,
            user: site.user.map(|user| work.arena.op(user)),
            knowledge: work.knowledge.version(),
        })
    }

    pub fn was_fruitless(&self, site: Site, surroundings: Option<Surroundings>) -> bool {
        surroundings.is_some() && self.fruitless[site.node] == surroundings
    }

    pub fn note_fruitless(&mut self, site: Site, surroundings: Option<Surroundings>) {
        self.fruitless[site.node] = surroundings;
    }
}
