//! The chain of one associative and commutative operation at a site, such as `a & b & c`, and the pairs in it.

use super::Shared;
use crate::algebra::chain::{self, ChainReader, Operands};
use crate::ir::{Id, Op};
use crate::rewrite::workspace::{Site, Workspace};
use crate::rule::View;

/// The longest chain in which every pair of operands is looked at.
pub const MOST_PAIRED: usize = 8;
/// How many links with other users one chain may look into.
const MOST_SHARED_LINKS: usize = 16;

pub struct Chain {
    pub op: Op,
    /// Left to right.
    pub operands: Operands,
}

/// Two positions in a list, the lesser first.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    pub first: usize,
    pub second: usize,
}

/// Each two positions below `count`.
pub fn pairs(count: usize) -> impl Iterator<Item = Pair> {
    (0..count).flat_map(|second| (0..second).map(move |first| Pair { first, second }))
}

impl Chain {
    /// The chain that ends at `site`. It is `None` in the middle of a chain, which is read from its end.
    pub fn at(work: &Workspace, site: Site, shared: Shared) -> Option<Chain> {
        let arena = &work.arena;
        let op = arena.op(site.node);
        let is_link = |id: Id| View::of(arena.op(id)).op == View::of(op).op;
        if site.user.is_some_and(is_link) {
            return None;
        }

        let mut shared_links_left = match shared {
            Shared::KeptWhole => 0,
            Shared::Opened => MOST_SHARED_LINKS,
        };
        let mut operands = Operands::new();
        // A part is the chain's own if it would die with the chain.
        let mut reader = ChainReader::new(site.node, true);
        while let Some((id, is_under_own)) = reader.next_part() {
            let is_own = id == site.node || (is_under_own && work.uses.count(id) <= 1);
            if !is_link(id) || (!is_own && shared_links_left == 0) {
                operands.push(id);
                continue;
            }
            if !is_own {
                shared_links_left -= 1;
            }
            reader.open(arena.args(id).iter().map(|&arg| (arg, is_own)));
        }
        Some(Chain { op, operands })
    }

    pub fn len(&self) -> usize {
        self.operands.len()
    }

    pub fn pairs(&self) -> impl Iterator<Item = Pair> + use<> {
        pairs(self.len())
    }

    pub fn get(&self, pair: Pair) -> [Id; 2] {
        [self.operands[pair.first], self.operands[pair.second]]
    }

    /// The chain with `merged` in the place of the pair's first operand, and without its second.
    pub fn with_merged(&self, work: &mut Workspace, pair: Pair, merged: Id) -> Id {
        let mut operands = Operands::from_slice(&self.operands);
        operands[pair.first] = merged;
        operands.remove(pair.second);
        chain::join(&mut work.arena, self.op, operands).unwrap_or(merged)
    }

    /// The chain without the operand at `position`.
    pub fn without(&self, work: &mut Workspace, position: usize) -> Option<Id> {
        let mut operands = Operands::from_slice(&self.operands);
        operands.remove(position);
        chain::join(&mut work.arena, self.op, operands)
    }
}
