//! Expressions as a graph in which equal parts are one node.
//!
//! A node's operands always have smaller ids, so a loop over ids visits operands first.

use super::{Op, Scalar, Type, Value};
use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::{Index, IndexMut};
use std::sync::Arc;

/// A node of an [`Arena`]. Two ids are equal exactly when their expressions are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(u32);

impl Id {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub type Ids = SmallVec<[Id; 4]>;

const INLINE_OPERANDS: usize = 3;
const SPILLED: u8 = u8::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node {
    pub op: Op,
    pub ty: Type,
    /// The name of a variable or field, a loop, a [`Swizzle`], or the operator of a mixed comparison.
    pub detail: u32,
    arity: u8,
    /// Operands, or the index of a longer list of them. With `detail`, a constant's bits.
    slots: [Id; INLINE_OPERANDS],
}

/// The lanes that a swizzle reads, four bits each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Swizzle(pub u32);

impl Swizzle {
    /// Lanes past these have no letter, and are read one at a time.
    pub const LETTERS: &str = "xyzw";

    pub fn new(lanes: impl IntoIterator<Item = u8>) -> Swizzle {
        Swizzle(
            lanes
                .into_iter()
                .zip(0..8)
                .map(|(lane, at)| u32::from(lane) << (4 * at))
                .sum(),
        )
    }

    pub fn lanes(self, count: u8) -> impl Iterator<Item = u8> + Clone {
        (0..count).map(move |at| (self.0 >> (4 * at) & 15) as u8)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Arena {
    nodes: Vec<Node>,
    shared: HashTable<Id>,
    lists: Vec<Arc<[Id]>>,
    list_indices: FxHashMap<Arc<[Id]>, u32>,
    names: Vec<Arc<str>>,
    name_indices: FxHashMap<Arc<str>, u32>,
    loops: Vec<Arc<str>>,
    /// For each node, a bit for each loop in which it varies. Empty until there is a loop.
    varies_in: Table<u64>,
}

impl Arena {
    pub const MAX_LOOPS: usize = 64;

    pub fn with_capacity(nodes: usize) -> Arena {
        Arena {
            nodes: Vec::with_capacity(nodes),
            shared: HashTable::with_capacity(nodes),
            ..Arena::default()
        }
    }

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

    pub fn scalar(&self, id: Id) -> Scalar {
        self[id].ty.scalar
    }

    pub fn args(&self, id: Id) -> &[Id] {
        let node = &self[id];
        match node.arity {
            SPILLED => &self.lists[node.slots[0].index()],
            arity => &node.slots[..arity.into()],
        }
    }

    pub fn arg(&self, id: Id, position: usize) -> Id {
        self.args(id)[position]
    }

    /// The operands, copied so that the arena can grow while they are in use.
    #[inline]
    pub fn operands(&self, id: Id) -> Ids {
        match self[id] {
            Node { arity: SPILLED, .. } => Ids::from_slice(self.args(id)),
            Node {
                arity,
                slots: [a, b, c],
                ..
            } => Ids::from_buf_and_len([a, b, c, c], arity.into()),
        }
    }

    /// The operands of `id`, if it is an `op` with `N` of them.
    pub fn as_op<const N: usize>(&self, id: Id, op: Op) -> Option<[Id; N]> {
        if self.op(id) == op {
            self.args(id).try_into().ok()
        } else {
            None
        }
    }

    /// A constant's value, which all of its lanes have.
    #[inline]
    pub fn value(&self, id: Id) -> Option<Value> {
        let node = &self[id];
        (node.op == Op::Const).then(|| {
            let bits = node
                .slots
                .iter()
                .rev()
                .fold(u128::from(node.detail), |bits, slot| {
                    bits << 32 | u128::from(slot.0)
                });
            Value {
                scalar: node.ty.scalar,
                bits,
            }
        })
    }

    /// The number that a constant integer or `bool` stands for.
    #[inline]
    pub fn int_value(&self, id: Id) -> Option<i128> {
        self.value(id)
            .filter(|value| value.scalar.is_int() || value.scalar == Scalar::Bool)
            .map(Value::int)
    }

    /// A constant, or a vector of them.
    #[inline]
    pub fn is_literal(&self, id: Id) -> bool {
        match self.op(id) {
            Op::Const => true,
            Op::Vec => self.args(id).iter().all(|&lane| self.op(lane) == Op::Const),
            _ => false,
        }
    }

    /// Whether `id` only reads the bits of an integer with the other signedness.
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

    /// The name of a variable, a field or a recurrence's loop.
    pub fn name(&self, id: Id) -> &str {
        let node = &self[id];
        let names = if node.op == Op::Recurrence {
            &self.loops
        } else {
            &self.names
        };
        &names[node.detail as usize]
    }

    pub fn intern(&mut self, name: &str) -> u32 {
        if let Some(&index) = self.name_indices.get(name) {
            return index;
        }
        let (name, index) = (Arc::<str>::from(name), self.names.len() as u32);
        self.names.push(name.clone());
        self.name_indices.insert(name, index);
        index
    }

    pub fn knows_name(&self, name: &str) -> bool {
        self.name_indices.contains_key(name)
    }

    /// The number of the loop called `name`, or `None` past [`Arena::MAX_LOOPS`].
    pub fn intern_loop(&mut self, name: &str) -> Option<u32> {
        let index = self
            .loops
            .iter()
            .position(|known| **known == *name)
            .unwrap_or(self.loops.len());
        if index == self.loops.len() && index < Arena::MAX_LOOPS {
            self.loops.push(name.into());
        }
        (index < Arena::MAX_LOOPS).then_some(index as u32)
    }

    pub fn loops(&self) -> &[Arc<str>] {
        &self.loops
    }

    pub fn varies_in(&self, id: Id, loop_index: u32) -> bool {
        self.varies_in[id] >> loop_index & 1 == 1
    }

    pub fn varies_in_any_loop(&self, id: Id) -> bool {
        self.varies_in[id] != 0
    }

    pub fn variable(&mut self, name: &str, ty: Type) -> Id {
        let name = self.intern(name);
        self.detailed(Op::Var, ty, name, &[])
    }

    /// `value` in every lane. All NaNs are equal, so they are one node.
    pub fn constant(&mut self, value: Value, lanes: u8) -> Id {
        let bits = value.canonical().bits;
        let slots = [0, 32, 64].map(|shift| Id((bits >> shift) as u32));
        self.share(Node {
            op: Op::Const,
            ty: Type::new(value.scalar, lanes),
            detail: (bits >> 96) as u32,
            arity: 0,
            slots,
        })
    }

    /// The integer or `bool` constant `value`, wrapped into `ty`.
    pub fn int(&mut self, ty: Type, value: i128) -> Id {
        self.constant(Value::from_int(ty.scalar, value), ty.lanes)
    }

    pub fn node(&mut self, op: Op, ty: Type, args: &[Id]) -> Id {
        self.detailed(op, ty, 0, args)
    }

    /// An operation whose result has its first operand's type, or is a comparison's.
    pub fn apply(&mut self, op: Op, args: &[Id]) -> Id {
        let ty = self.ty(args[usize::from(op == Op::Select)]);
        self.node(
            op,
            if op.is_comparison() {
                ty.with(Scalar::Bool)
            } else {
                ty
            },
            args,
        )
    }

    /// Builds a node. This never simplifies; it only gives each literal and each broadcast one form,
    /// since their different forms are all written alike.
    pub fn detailed(&mut self, op: Op, ty: Type, detail: u32, args: &[Id]) -> Id {
        match (op, args) {
            (Op::Vec, [first, ..])
                if args.len() == usize::from(ty.lanes) && args.iter().all(|arg| arg == first) =>
            {
                return self.node(Op::Splat, ty, &[*first]);
            }
            (Op::Splat, &[lane]) => {
                if let Some(value) = self.value(lane) {
                    return self.constant(value, ty.lanes);
                }
            }
            (Op::Complex, &[real, imag]) => {
                if let (Some(real), Some(imag)) = (self.value(real), self.value(imag)) {
                    return self.constant(Value::from_parts(real, imag), ty.lanes);
                }
            }
            _ => {}
        }
        let mut node = Node {
            op,
            ty,
            detail,
            arity: args.len() as u8,
            slots: [Id(0); INLINE_OPERANDS],
        };
        if args.len() <= INLINE_OPERANDS {
            node.slots = std::array::from_fn(|at| args.get(at).copied().unwrap_or(Id(0)));
        } else {
            (node.arity, node.slots[0]) = (SPILLED, Id(self.intern_list(args)));
        }
        let id = self.share(node);
        if !self.loops.is_empty() {
            let own = if op == Op::Recurrence { 1 << detail } else { 0 };
            self.varies_in[id] = args
                .iter()
                .fold(own, |loops, &arg| loops | self.varies_in[arg]);
        }
        id
    }

    /// The operation of `id` on other operands.
    pub fn with_args(&mut self, id: Id, args: &[Id]) -> Id {
        if self.args(id) == args {
            return id;
        }
        let node = self[id];
        self.detailed(node.op, node.ty, node.detail, args)
    }

    /// The operation `op` on these operands, if it exists.
    pub fn find(&self, op: Op, ty: Type, args: &[Id]) -> Option<Id> {
        let mut node = Node {
            op,
            ty,
            detail: 0,
            arity: args.len() as u8,
            slots: [Id(0); INLINE_OPERANDS],
        };
        node.slots.get_mut(..args.len())?.copy_from_slice(args);
        self.shared
            .find(FxBuildHasher.hash_one(node), |&known| self[known] == node)
            .copied()
    }

    /// `id` converted to `scalar`, with no node where it has that type already.
    pub fn cast(&mut self, id: Id, scalar: Scalar) -> Id {
        if self.scalar(id) == scalar {
            id
        } else {
            self.node(Op::Cast, self.ty(id).with(scalar), &[id])
        }
    }

    /// The bits of the integer `id`, read as `scalar` of the same width, through at most one cast.
    pub fn reinterpret(&mut self, id: Id, scalar: Scalar) -> Id {
        if self.scalar(id) == scalar {
            return id;
        }
        let id = self.under_sign_casts(id);
        match self.value(id) {
            Some(value) => self.constant(Value::from_bits(scalar, value.bits), self.ty(id).lanes),
            None => self.cast(id, scalar),
        }
    }

    /// `id` in every one of `lanes` lanes, unless it is a vector already.
    pub fn broadcast(&mut self, id: Id, lanes: u8) -> Id {
        if self.ty(id).lanes == lanes {
            id
        } else {
            self.node(Op::Splat, Type::new(self.scalar(id), lanes), &[id])
        }
    }

    /// Every node under `root` once: operands first, left to right.
    pub fn walk(&self, root: Id) -> Vec<Id> {
        self.walk_until(&[root], |_| false)
    }

    /// Like [`Arena::walk`], without the nodes for which `is_outside` holds and what lies only under them.
    pub fn walk_until(&self, roots: &[Id], mut is_outside: impl FnMut(Id) -> bool) -> Vec<Id> {
        const USUAL_SIZE: usize = 28;
        let mut seen = FxHashSet::with_capacity_and_hasher(USUAL_SIZE, FxBuildHasher);
        let (mut order, mut stack) = (
            Vec::with_capacity(USUAL_SIZE),
            Vec::with_capacity(USUAL_SIZE),
        );
        stack.extend(roots.iter().rev().map(|&root| (root, false)));
        while let Some((id, operands_done)) = stack.pop() {
            if operands_done {
                order.push(id);
            } else if !is_outside(id) && seen.insert(id) {
                stack.push((id, true));
                stack.extend(self.args(id).iter().rev().map(|&arg| (arg, false)));
            }
        }
        order
    }

    /// Whether `id` counts as an operation. Variables, literals and casts that keep the bits do not.
    #[inline]
    pub fn is_operation(&self, id: Id) -> bool {
        let free = matches!(
            self.op(id),
            Op::Const | Op::Var | Op::Settle | Op::Splat | Op::Bitcast
        );
        !(free || self.is_literal(id) || self.is_sign_cast(id))
    }

    /// The number of distinct operations under `root`.
    pub fn count_operations(&self, root: Id) -> usize {
        self.walk(root)
            .into_iter()
            .filter(|&id| self.is_operation(id))
            .count()
    }

    /// The operations that `id` stands for. Fusing saves no work, so `fma` and `lerp` count as what they compute.
    #[inline]
    pub fn work(&self, id: Id) -> usize {
        match self.op(id) {
            Op::Fma => 2,
            Op::Lerp => 4,
            _ => self.is_operation(id).into(),
        }
    }

    #[cfg(test)]
    pub fn count_work(&self, root: Id) -> usize {
        self.walk(root).into_iter().map(|id| self.work(id)).sum()
    }

    /// Rebuilds `root` from its leaves up. `rewrite` gets each old node, and the same on the new operands.
    pub fn transform(&mut self, root: Id, mut rewrite: impl FnMut(&mut Arena, Id, Id) -> Id) -> Id {
        let mut results = FxHashMap::<Id, Id>::default();
        for id in self.walk(root) {
            let args: Ids = self.args(id).iter().map(|arg| results[arg]).collect();
            let rebuilt = self.with_args(id, &args);
            results.insert(id, rewrite(self, id, rebuilt));
        }
        results[&root]
    }

    fn intern_list(&mut self, args: &[Id]) -> u32 {
        if let Some(&index) = self.list_indices.get(args) {
            return index;
        }
        let (list, index) = (Arc::<[Id]>::from(args), self.lists.len() as u32);
        self.lists.push(list.clone());
        self.list_indices.insert(list, index);
        index
    }

    fn share(&mut self, node: Node) -> Id {
        let (hash, nodes) = (FxBuildHasher.hash_one(node), &mut self.nodes);
        if let Some(&id) = self.shared.find(hash, |id| nodes[id.index()] == node) {
            return id;
        }
        let id = Id(nodes.len() as u32);
        nodes.push(node);
        self.shared
            .insert_unique(hash, id, |id| FxBuildHasher.hash_one(nodes[id.index()]));
        id
    }
}

impl Index<Id> for Arena {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.index()]
    }
}

// A derived hash would take one round for each field.
impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let pair = |low: u32, high: u32| u64::from(high) << 32 | u64::from(low);
        let kind = u32::from_le_bytes([
            self.op as u8,
            self.ty.scalar as u8,
            self.ty.lanes,
            self.arity,
        ]);
        state.write_u64(pair(kind, self.slots[0].0));
        state.write_u64(pair(self.slots[1].0, self.detail ^ self.slots[2].0));
    }
}

impl Node {
    /// The operator of a mixed comparison.
    pub fn comparison(&self) -> Op {
        Op::ALL[self.detail as usize]
    }
}

/// A value for every node of an arena, the default until it is set.
#[derive(Clone, Debug, Default)]
pub struct Table<T> {
    values: Vec<T>,
    default: T,
}

impl<T> Table<T> {
    pub fn clear(&mut self) {
        self.values.clear();
    }
}

impl<T> Index<Id> for Table<T> {
    type Output = T;

    fn index(&self, id: Id) -> &T {
        self.values.get(id.index()).unwrap_or(&self.default)
    }
}

impl<T: Clone> IndexMut<Id> for Table<T> {
    fn index_mut(&mut self, id: Id) -> &mut T {
        if id.index() >= self.values.len() {
            self.grow_to(id);
        }
        &mut self.values[id.index()]
    }
}

impl<T: Clone> Table<T> {
    #[cold]
    fn grow_to(&mut self, id: Id) {
        self.values
            .resize((id.index() + 1).next_multiple_of(64), self.default.clone());
    }
}
