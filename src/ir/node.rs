//! One node of an expression, packed into 20 bytes.

use super::{Op, Type, Value};
use smallvec::SmallVec;
use std::hash::{Hash, Hasher};

/// A node of an [`Arena`](super::Arena). By hash-consing, two ids are equal exactly when their
/// expressions are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(pub(super) u32);

impl Id {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A short list of nodes, such as the operands of one.
pub type Ids = SmallVec<[Id; 4]>;

/// The operands that fit in the node itself. The arena keeps longer lists apart.
pub(super) const INLINE_OPERANDS: usize = 3;

/// The `arity` of a node whose operands are in one of the arena's lists.
const IN_LIST: u8 = u8::MAX;

/// An operation with its type and its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node {
    pub op: Op,
    pub ty: Type,
    /// What `op` leaves open: the number of a variable's or a field's name, the number of a
    /// recurrence's loop, a [`Swizzle`], the operator of a mixed comparison, or which predicate it is.
    pub detail: u32,
    arity: u8,
    /// The operands, or the number of a list of them. Unused slots are zero, so that equal nodes
    /// have equal bytes. A constant keeps its low 96 bits here, and the top 32 in `detail`.
    slots: [Id; INLINE_OPERANDS],
}

/// Where a node's operands are.
pub(super) enum Operands<'a> {
    Inline(&'a [Id]),
    /// In the arena's list of this number.
    InList(usize),
}

impl Node {
    /// A node with at most [`INLINE_OPERANDS`] operands.
    #[inline]
    pub(super) fn inline(op: Op, ty: Type, detail: u32, args: &[Id]) -> Node {
        debug_assert!(args.len() <= INLINE_OPERANDS);
        Node {
            op,
            ty,
            detail,
            arity: args.len() as u8,
            slots: std::array::from_fn(|slot| args.get(slot).copied().unwrap_or(Id(0))),
        }
    }

    /// A node whose operands are the arena's list number `list`.
    pub(super) fn with_list(op: Op, ty: Type, detail: u32, list: u32) -> Node {
        Node {
            op,
            ty,
            detail,
            arity: IN_LIST,
            slots: [Id(list), Id(0), Id(0)],
        }
    }

    #[inline]
    pub(super) fn constant(value: Value, lanes: u8) -> Node {
        let bits_from = |first: u32| (value.bits >> first) as u32;
        Node {
            op: Op::Const,
            ty: Type::new(value.scalar, lanes),
            detail: bits_from(96),
            arity: 0,
            slots: [Id(bits_from(0)), Id(bits_from(32)), Id(bits_from(64))],
        }
    }

    /// A constant's value.
    #[inline]
    pub(super) fn value(&self) -> Option<Value> {
        if self.op != Op::Const {
            return None;
        }
        let [low, middle, high] = self.slots;
        let bits = u128::from(self.detail) << 96
            | u128::from(high.0) << 64
            | u128::from(middle.0) << 32
            | u128::from(low.0);
        Some(Value {
            scalar: self.ty.scalar,
            bits,
        })
    }

    #[inline]
    pub(super) fn operands(&self) -> Operands<'_> {
        match self.arity {
            IN_LIST => Operands::InList(self.slots[0].index()),
            arity => Operands::Inline(&self.slots[..arity.into()]),
        }
    }

    /// A copy of the operands, if they are inline. Copying all slots is quicker than counting.
    #[inline]
    pub(super) fn inline_operands(&self) -> Option<Ids> {
        if self.arity == IN_LIST {
            return None;
        }
        let [a, b, c] = self.slots;
        Some(Ids::from_buf_and_len([a, b, c, c], self.arity.into()))
    }

    /// The operator of a mixed comparison.
    pub fn comparison(&self) -> Op {
        Op::ALL[self.detail as usize]
    }
}

// Two words are hashed in two rounds. A derived hash would take a round for each field.
impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let join = |low: u32, high: u32| u64::from(high) << 32 | u64::from(low);
        let header = u32::from_le_bytes([
            self.op as u8,
            self.ty.scalar as u8,
            self.ty.lanes,
            self.arity,
        ]);
        let [a, b, c] = self.slots;
        state.write_u64(join(header, a.0));
        state.write_u64(join(b.0, self.detail ^ c.0));
    }
}

/// The lanes that a swizzle reads, four bits each, lowest first: `v.zyx` is `0x012`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Swizzle(pub u32);

impl Swizzle {
    /// Lanes past these have no letter, and are read one at a time.
    pub const LETTERS: &str = "xyzw";
    const BITS_PER_LANE: usize = 4;
    const MOST_LANES: usize = 8;

    pub fn new(lanes: impl IntoIterator<Item = u8>) -> Swizzle {
        let mut packed = 0;
        for (position, lane) in lanes.into_iter().take(Swizzle::MOST_LANES).enumerate() {
            packed |= u32::from(lane) << (Swizzle::BITS_PER_LANE * position);
        }
        Swizzle(packed)
    }

    /// The lane that each of the result's `count` lanes reads.
    pub fn lanes(self, count: u8) -> impl Iterator<Item = u8> + Clone {
        (0..usize::from(count))
            .map(move |position| (self.0 >> (Swizzle::BITS_PER_LANE * position) & 0xf) as u8)
    }
}
