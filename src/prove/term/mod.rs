//! The prover's own language: scalar terms over bit-vectors that have a width and no sign.
//!
//! As in SMT-LIB, the sign belongs to the operation: there is one `Add`, and a signed and an
//! unsigned `Div`. A `bool` is one bit and a float is its bits. So `a + b => b + a` is the same
//! terms for `i32` and `u32`, and is proved once. Under `real-math` a float is a term of width
//! [`REAL`].
//!
//! Terms are hash-consed: equal terms are one node, so comparing two is comparing their numbers.
//! A term's operands have smaller numbers than it, so a pass is a loop and needs no recursion.

mod builder;
mod formula;
mod kind;

pub use formula::{Formula, Model};
pub use kind::{Kind, Part, Rounding, Sign};

use crate::ir::Scalar;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::ops::Index;

/// The width of a real number, which has no bits. A real constant is stored as an `f64`.
pub const REAL: u32 = 0;

/// A node of [`Terms`], by its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(u32);

impl Term {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub type Args = SmallVec<[Term; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub kind: Kind,
    pub width: u32,
    pub args: Args,
}

/// A graph of terms in which equal terms are shared.
#[derive(Clone, Debug, Default)]
pub struct Terms {
    nodes: Vec<Node>,
    shared: FxHashMap<Node, Term>,
}

impl Terms {
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn width(&self, term: Term) -> u32 {
        self[term].width
    }

    pub fn is_real(&self, term: Term) -> bool {
        self.width(term) == REAL
    }

    /// The bits of `term`, if it is a constant and no real number.
    pub fn value(&self, term: Term) -> Option<u64> {
        match self[term].kind {
            Kind::Const(bits) if !self.is_real(term) => Some(bits),
            _ => None,
        }
    }

    /// The cone of influence of `roots`: they and every term under them, once each, operands first.
    pub fn cone(&self, roots: &[Term]) -> Vec<Term> {
        let Some(last) = roots.iter().max() else {
            return Vec::new();
        };
        let mut is_reached = vec![false; last.index() + 1];
        for root in roots {
            is_reached[root.index()] = true;
        }

        let mut cone = Vec::new();
        for index in (0..is_reached.len()).rev() {
            if !is_reached[index] {
                continue;
            }
            for arg in &self.nodes[index].args {
                is_reached[arg.index()] = true;
            }
            cone.push(Term(index as u32));
        }
        cone.reverse();
        cone
    }

    /// The conditions that all have to hold for `root` to: `a`, `b` and `c` of `(a & b) & c`.
    pub fn conjuncts(&self, root: Term) -> Vec<Term> {
        let mut conjuncts = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending = vec![root];
        while let Some(term) = pending.pop() {
            if !seen.insert(term) {
                continue;
            }
            if self[term].kind == Kind::And {
                pending.extend(self[term].args.iter().rev());
            } else {
                conjuncts.push(term);
            }
        }
        conjuncts
    }

    /// The term for `node`, which is added only if no equal one exists.
    fn share(&mut self, node: Node) -> Term {
        let nodes = &mut self.nodes;
        *self.shared.entry(node).or_insert_with_key(|node| {
            nodes.push(node.clone());
            Term(nodes.len() as u32 - 1)
        })
    }
}

impl Index<Term> for Terms {
    type Output = Node;

    fn index(&self, term: Term) -> &Node {
        &self.nodes[term.index()]
    }
}

/// `width` bits, all set.
pub fn mask(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

/// The number that `bits` stand for in two's complement.
pub fn signed(bits: u64, width: u32) -> i64 {
    let spare = 64 - width;
    (bits << spare) as i64 >> spare
}

/// The float type of a term of this width.
pub fn float_type(width: u32) -> Scalar {
    Scalar::float(width).unwrap_or(Scalar::F64)
}

/// The type that reads a term of this width with this sign. One bit is a `bool`.
pub fn int_type(sign: Sign, width: u32) -> Scalar {
    Scalar::int(sign == Sign::Signed, width).unwrap_or(Scalar::Bool)
}
