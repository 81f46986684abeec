//! A chain with its signs: a sum of added and subtracted terms, a product with its negations, or a plain chain.
//!
//! Any two of its operands can be taken together. In `c - x - y` they make `x + y`, which is subtracted.
//!
//! Invariant: a chain with a pair merged equals the chain, if the operation is associative. On floats, sums and products
//! are so only under `real-math`.

use super::chains::{MOST_PAIRED, Pair, pairs};
use crate::algebra::chain::{self, ChainReader, Summand, Summands};
use crate::ir::{Arena, Assumptions, Id, Op};
use crate::rewrite::workspace::{Site, Workspace};
use crate::rule::View;

pub struct SignedChain {
    /// `Add` for a sum.
    pub op: Op,
    /// Left to right. In a product, "subtracted" means negated.
    pub operands: Summands,
    /// What it takes to regroup it.
    pub needs: Assumptions,
}

/// An operation on two operands of a chain, which may not be a node yet.
#[derive(Clone, Copy)]
pub struct Joint {
    pub op: Op,
    pub operands: [Id; 2],
    is_subtracted: bool,
}

/// The operation of the chains in which `op` is a link.
fn chain_op(op: Op) -> Option<Op> {
    use Op::*;
    match op {
        Add | Sub => Some(Add),
        And | Or | Xor | LogicAnd | LogicOr | Min | Max | Mul => Some(View::of(op).op),
        _ => None,
    }
}

impl SignedChain {
    /// The chain that ends at `site`, if it is short and is more than one operation.
    pub fn at(work: &Workspace, site: Site) -> Option<SignedChain> {
        let arena = &work.arena;
        let kind = chain_op(arena.op(site.node))?;
        let has_signs = matches!(kind, Op::Add | Op::Mul);
        let is_link = |id: Id| chain_op(arena.op(id)) == Some(kind);
        let is_opened = |id: Id| {
            let is_negation = has_signs && arena.op(id) == Op::Neg;
            (is_link(id) || is_negation) && work.uses.count(id) <= 1
        };
        if site.user.is_some_and(is_link)
            || !arena.args(site.node).iter().any(|&arg| is_opened(arg))
        {
            return None;
        }
        let needs = match kind {
            _ if arena.scalar(site.node).is_weak() => return None,
            Op::Add | Op::Mul => work.ring_laws(site.node)?,
            _ => Assumptions::NONE,
        };

        let mut operands = Summands::new();
        let mut reader = ChainReader::new(site.node, false);
        while let Some((term, is_subtracted)) = reader.next_part() {
            match (arena.op(term), arena.args(term)) {
                _ if operands.len() == MOST_PAIRED => return None,
                _ if term != site.node && !is_opened(term) => operands.push(Summand {
                    term,
                    is_subtracted,
                }),
                (Op::Sub, &[a, b]) => reader.open([(a, is_subtracted), (b, !is_subtracted)]),
                (Op::Mul, &[a, b]) => reader.open([(a, is_subtracted), (b, false)]),
                (Op::Neg, &[a]) => reader.open([(a, !is_subtracted)]),
                (_, args) => reader.open(args.iter().map(|&arg| (arg, is_subtracted))),
            }
        }
        let op = if has_signs { kind } else { arena.op(site.node) };
        Some(SignedChain {
            op,
            operands,
            needs,
        })
    }

    pub fn pairs(&self) -> impl Iterator<Item = Pair> + use<> {
        pairs(self.operands.len())
    }

    /// The pair as one operation.
    pub fn joint(&self, pair: Pair) -> Joint {
        let first = self.operands[pair.first];
        let second = self.operands[pair.second];
        let have_one_sign = first.is_subtracted == second.is_subtracted;
        let mut joint = Joint {
            op: self.op,
            operands: [first.term, second.term],
            is_subtracted: first.is_subtracted,
        };
        if self.op == Op::Mul {
            joint.is_subtracted = !have_one_sign;
        } else if !have_one_sign {
            joint.op = Op::Sub;
        }
        if joint.op == Op::Sub && joint.is_subtracted {
            return joint.reversed();
        }
        joint
    }

    /// The chain with `merged`, which is the node of `joint`, in the place of the pair.
    pub fn with_merged(
        &self,
        arena: &mut Arena,
        pair: Pair,
        joint: Joint,
        merged: Id,
    ) -> Option<Id> {
        let mut operands = self.operands.clone();
        operands[pair.first] = Summand {
            term: merged,
            is_subtracted: joint.is_subtracted,
        };
        operands.remove(pair.second);
        if self.op == Op::Add {
            return chain::join_summands(arena, operands);
        }

        let joined = chain::join(arena, self.op, operands.iter().map(|operand| operand.term))?;
        let negations = operands.iter().filter(|operand| operand.is_subtracted);
        if negations.count() % 2 == 1 {
            return Some(arena.apply(Op::Neg, &[joined]));
        }
        Some(joined)
    }
}

impl Joint {
    /// The same with its operands swapped: `b + a` for `a + b`, and `-(b - a)` for `a - b`.
    pub fn reversed(mut self) -> Joint {
        self.operands.swap(0, 1);
        self.is_subtracted ^= self.op == Op::Sub;
        self
    }
}
