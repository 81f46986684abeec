//! The arena: expressions as a directed acyclic graph (DAG), kept by hash-consing.
//!
//! Hash-consing looks a node up in a hash table before making it, and returns the old id if it is
//! there. Operands are made first, so by induction equal expressions have one id, and comparing
//! two expressions is comparing two integers. `(x + 1) * (x + 1)` is four nodes:
//!
//! ```text
//! 0: x      1: 1      2: Add(0, 1)      3: Mul(2, 2)
//! ```
//!
//! Invariants: no two nodes are equal; a node never changes or goes away; and a node's operands
//! have smaller ids than it has, so a loop over ids visits operands first.
//!
//! This file stores and reads nodes. `build` makes them, `walk` traverses them, and `count`
//! measures an expression's size.

mod build;
mod count;
mod interner;
mod walk;

use super::node::{Node, Operands};
use super::{Bases, Families, Id, Ids, Op, Scalar, Table, Type, Value};
use hashbrown::HashTable;
use interner::Interner;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;
use std::ops::Index;
use std::sync::Arc;

/// All the nodes of some expressions.
#[derive(Clone, Debug, Default)]
pub struct Arena {
    nodes: Vec<Node>,
    /// For each node, the families of all operations in its expression.
    families: Vec<Families>,
    /// The hash-consing table: every id, filed under the hash of its node.
    ids: HashTable<Id>,
    /// The lists of operands that are too long to fit in a node.
    lists: Interner<[Id]>,
    /// The names of variables, fields and options.
    names: Interner<str>,
    /// The names of the loops that recurrences belong to.
    loops: Vec<Arc<str>>,
    /// For each node, a bit for each loop in which it varies. Empty until there is a loop.
    varies_in: Table<u64>,
    /// How the user wrote the constants.
    pub bases: Bases,
}

impl Arena {
    pub const MAX_LOOPS: usize = 64;

    pub fn with_capacity(nodes: usize) -> Arena {
        Arena {
            nodes: Vec::with_capacity(nodes),
            families: Vec::with_capacity(nodes),
            ids: HashTable::with_capacity(nodes),
            ..Arena::default()
        }
    }

    /// The id of `node`, which is added if it is new. Every node is made here.
    fn hash_cons(&mut self, node: Node) -> Id {
        let hash = FxBuildHasher.hash_one(node);
        if let Some(id) = self.look_up(hash, &node) {
            return id;
        }

        let id = Id(self.nodes.len() as u32);
        self.nodes.push(node);
        self.families.push(self.summarize(id));
        let rehash = |id: &Id| FxBuildHasher.hash_one(self.nodes[id.index()]);
        self.ids.insert_unique(hash, id, rehash);
        id
    }

    fn summarize(&self, id: Id) -> Families {
        let operands = self.args(id);
        let mut families = Families::of(self.op(id));
        if operands
            .first()
            .is_some_and(|&first| self.scalar(first) == Scalar::Bool)
        {
            families = families.or(Families::LOGIC);
        }
        for &operand in operands {
            families = families.or(self.families(operand));
        }
        families
    }

    /// The families of the operation `id` and of all under it.
    #[inline]
    pub fn families(&self, id: Id) -> Families {
        self.families[id.index()]
    }

    #[inline]
    fn look_up(&self, hash: u64, node: &Node) -> Option<Id> {
        self.ids.find(hash, |&id| self[id] == *node).copied()
    }

    /// The number of nodes.
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    /// The nodes from number `first` on, operands before their users.
    pub fn ids_from(&self, first: usize) -> impl Iterator<Item = Id> + use<> {
        (first as u32..self.nodes.len() as u32).map(Id)
    }

    pub fn op(&self, id: Id) -> Op {
        self[id].op
    }

    pub fn ty(&self, id: Id) -> Type {
        self[id].ty
    }

    /// The type of one lane of `id`.
    pub fn scalar(&self, id: Id) -> Scalar {
        self[id].ty.scalar
    }

    /// The operands of `id`.
    #[inline]
    pub fn args(&self, id: Id) -> &[Id] {
        match self[id].operands() {
            Operands::Inline(args) => args,
            Operands::InList(list) => self.lists.get(list),
        }
    }

    pub fn arg(&self, id: Id, position: usize) -> Id {
        self.args(id)[position]
    }

    /// The operands, copied so that the arena can grow while they are in use.
    #[inline]
    pub fn operands(&self, id: Id) -> Ids {
        self[id]
            .inline_operands()
            .unwrap_or_else(|| Ids::from_slice(self.args(id)))
    }

    /// The operands of `id`, if it is an `op` with `N` of them.
    pub fn as_op<const N: usize>(&self, id: Id, op: Op) -> Option<[Id; N]> {
        if self.op(id) != op {
            return None;
        }
        self.args(id).try_into().ok()
    }

    /// A constant's value, which all of its lanes have.
    #[inline]
    pub fn value(&self, id: Id) -> Option<Value> {
        self[id].value()
    }

    /// The number that a constant integer or `bool` stands for.
    #[inline]
    pub fn int_value(&self, id: Id) -> Option<i128> {
        let value = self.value(id)?;
        if value.scalar.is_int() || value.scalar == Scalar::Bool {
            Some(value.int())
        } else {
            None
        }
    }

    /// Whether `id` is a constant, or a vector of them.
    #[inline]
    pub fn is_literal(&self, id: Id) -> bool {
        match self.op(id) {
            Op::Const => true,
            Op::Vec => self.args(id).iter().all(|&lane| self.op(lane) == Op::Const),
            _ => false,
        }
    }

    /// Whether `id` only reads an integer's bits with the other signedness, like `u32(x)` of an `i32`.
    #[inline]
    pub fn is_sign_cast(&self, id: Id) -> bool {
        self.op(id) == Op::Cast
            && self.scalar(id).is_int()
            && self.scalar(self.arg(id, 0)).signed() == self.scalar(id).signed()
    }

    /// `id` without the sign casts around it.
    #[inline]
    pub fn under_sign_casts(&self, mut id: Id) -> Id {
        while self.is_sign_cast(id) {
            id = self.arg(id, 0);
        }
        id
    }

    /// The name of a variable, a field, an option or a recurrence's loop.
    pub fn name(&self, id: Id) -> &str {
        let number = self[id].detail as usize;
        if self.op(id) == Op::Recurrence {
            &self.loops[number]
        } else {
            self.names.get(number)
        }
    }

    /// The number of `name`, for a node's `detail`.
    pub fn intern(&mut self, name: &str) -> u32 {
        self.names.intern(name)
    }

    pub fn knows_name(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    /// The number of the loop called `name`, or `None` past [`Arena::MAX_LOOPS`].
    pub fn intern_loop(&mut self, name: &str) -> Option<u32> {
        if let Some(number) = self.loops.iter().position(|known| **known == *name) {
            return Some(number as u32);
        }
        if self.loops.len() == Arena::MAX_LOOPS {
            return None;
        }
        self.loops.push(name.into());
        Some(self.loops.len() as u32 - 1)
    }

    /// The loops' names, by number.
    pub fn loops(&self) -> &[Arc<str>] {
        &self.loops
    }

    /// Whether a recurrence of the loop numbered `loop_index` is under `id`.
    pub fn varies_in(&self, id: Id, loop_index: u32) -> bool {
        self.varies_in[id] >> loop_index & 1 == 1
    }

    pub fn varies_in_any_loop(&self, id: Id) -> bool {
        self.varies_in[id] != 0
    }
}

impl Index<Id> for Arena {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.index()]
    }
}
