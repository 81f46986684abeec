//! A Bloom filter of the two levels under a node, which rules out most of the index's candidates in one comparison.
//!
//! A *feature* is an operation, a constant or a repeated part at some place. Each hashes to one of 128 bits. The
//! pattern `(a << 1) + a` has the features "a shift under a sum", "the count is 1" and "a part stands on both levels".
//! The node `(x << 2) + y` lacks the last two, so the matcher need not run.
//!
//! Invariant: a node that matches a pattern has all of its bits. Features may share a bit, so the converse fails.

use crate::ir::{Arena, Id, Op, Scalar};
use crate::rule::{Instance, Part, Payload, View};

#[derive(Clone, Copy, Debug, Default)]
pub struct Features(u128);

/// The operands that are looked at, on each level.
const OPERANDS_SEEN: usize = 3;
const PARTS_SEEN: usize = OPERANDS_SEEN * (OPERANDS_SEEN + 1);

// The lowest three bits say that a part repeats, and on which levels. The next three are the classes of a constant
// operand. All other features are hashed.
const NEGATIVE: u8 = 1 << 3;
const POWER_OF_TWO: u8 = 1 << 4;
const ALL_ONES: u8 = 1 << 5;
const FIRST_HASHED_BIT: u64 = 6;

/// What expressions and patterns have in common.
trait Graph {
    type Node: Copy;

    /// The operands of `node`, without their sign casts.
    fn operands(&self, node: Self::Node) -> impl Iterator<Item = Self::Node>;
    fn describe(&self, node: Self::Node) -> Description;
}

/// What a node is, or what a part of a pattern asks for. `None` where anything will do.
#[derive(Clone, Copy)]
struct Description {
    view: Option<View>,
    scalar: Option<Scalar>,
    is_literal: bool,
    /// Those of `NEGATIVE`, `POWER_OF_TWO` and `ALL_ONES` that hold.
    classes: u8,
    constant: Option<u64>,
    /// Equal for parts that the matcher takes for the same.
    identity: u64,
}

impl Features {
    pub fn of_node(arena: &Arena, id: Id) -> Features {
        Features::of(arena, arena.under_sign_casts(id))
    }

    pub fn of_pattern(instance: &Instance) -> Features {
        Features::of(instance, instance.under_sign_casts(instance.left()))
    }

    pub fn include(self, needed: Features) -> bool {
        needed.0 & !self.0 == 0
    }

    fn of<G: Graph>(graph: &G, root: G::Node) -> Features {
        const ROOT_PLACE: u64 = !0;
        const PLACE_BITS: u32 = 10;

        let mut collector = Collector::default();
        let top = graph.describe(root).view;
        if let Some(view) = top {
            collector.set(ROOT_PLACE, view.op as u64);
        }
        for (position, operand) in graph.operands(root).take(OPERANDS_SEEN).enumerate() {
            let outer = graph.describe(operand);
            let outer_place = place_under(top, position);
            collector.add(outer, outer_place, 0);
            collector.add_type(outer, outer_place);
            for (position, inner) in graph.operands(operand).take(OPERANDS_SEEN).enumerate() {
                let place = outer_place << PLACE_BITS | place_under(outer.view, position);
                collector.add(graph.describe(inner), place, 1);
            }
        }
        Features(collector.bits)
    }
}

#[derive(Default)]
struct Collector {
    bits: u128,
    /// The identity and the level of each part so far.
    seen: [(u64, u32); PARTS_SEEN],
    seen_count: usize,
}

impl Collector {
    /// Adds the features of a part: an operand of the root at level 0, or an operand of one of those at level 1.
    #[inline]
    fn add(&mut self, part: Description, place: u64, level: u32) {
        if let Some(view) = part.view {
            self.set(place, view.op as u64);
        }
        if part.is_literal {
            self.set(place, Op::Const as u64);
        }
        if let Some(bits) = part.constant {
            self.set(place, scrambled(bits));
        }
        for &(identity, other_level) in &self.seen[..self.seen_count] {
            if identity == part.identity {
                self.bits |= 1 << (level + other_level);
            }
        }
        self.seen[self.seen_count] = (part.identity, level);
        self.seen_count += 1;
    }

    fn add_type(&mut self, part: Description, place: u64) {
        // Keeps the types' numbers apart from the operations'.
        const TYPE: u64 = 0x100;
        if let Some(scalar) = part.scalar {
            self.set(place, TYPE | scalar.signed() as u64);
            self.bits |= u128::from(part.classes);
        }
    }

    /// Sets the bit of `what` at `place`, by Fibonacci hashing: the top 7 bits of a product with 2⁶⁴ / φ.
    fn set(&mut self, place: u64, what: u64) {
        let hash = (place << 9 ^ what).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self.bits |= 1 << (hash >> 57).max(FIRST_HASHED_BIT);
    }
}

/// Keeps small constants apart from the numbers of operations and nodes.
fn scrambled(constant: u64) -> u64 {
    !constant.rotate_left(24)
}

/// Names an operand's place. Those that may be swapped share one.
#[inline]
fn place_under(user: Option<View>, position: usize) -> u64 {
    let Some(view) = user else {
        return 0;
    };
    let may_swap = view.op.is_commutative() && position < 2;
    let position = if may_swap { 0 } else { view.position(position) };
    (view.op as u64) << 2 | position as u64
}

impl Graph for Arena {
    type Node = Id;

    fn operands(&self, node: Id) -> impl Iterator<Item = Id> {
        self.args(node)
            .iter()
            .map(|&arg| self.under_sign_casts(arg))
    }

    #[inline(always)]
    fn describe(&self, node: Id) -> Description {
        let scalar = self.scalar(node);
        let is_literal = self.is_literal(node);
        let constant = self.value(node).map(|value| value.bits as u64);
        let classes = match constant {
            Some(bits) if scalar.is_machine_int() => classes_of(bits, scalar),
            _ if is_literal => NEGATIVE | POWER_OF_TWO | ALL_ONES,
            _ => 0,
        };
        Description {
            view: Some(View::of(self.op(node))),
            scalar: Some(scalar),
            is_literal,
            classes,
            constant,
            // Constants with the same bits are one value to the matcher, whatever their signs.
            identity: constant.map_or(node.index() as u64, scrambled),
        }
    }
}

fn classes_of(bits: u64, scalar: Scalar) -> u8 {
    let mut classes = 0;
    if bits >> (scalar.bits() - 1) == 1 {
        classes |= NEGATIVE;
    }
    if bits.is_power_of_two() {
        classes |= POWER_OF_TWO;
    }
    if u128::from(bits) == scalar.mask() {
        classes |= ALL_ONES;
    }
    classes
}

impl Graph for Instance {
    type Node = Part;

    fn operands(&self, node: Part) -> impl Iterator<Item = Part> {
        self.node(node)
            .args
            .iter()
            .map(|&arg| self.under_sign_casts(arg))
    }

    fn describe(&self, part: Part) -> Description {
        let node = self.node(part);
        let mut description = Description {
            view: None,
            scalar: None,
            is_literal: self.must_be_constant(part),
            classes: 0,
            constant: None,
            identity: part.into(),
        };
        if node.payload != Payload::Wildcard {
            description.view = Some(View::of(node.op));
        }
        // A constant count may then match one of another type.
        if self.language.counts_have_one_width() {
            return description;
        }

        description.scalar = Some(node.ty.scalar);
        if let Payload::Constant(value) = &node.payload {
            description.constant = Some(value.bits as u64);
        }
        if description.is_literal && node.ty.scalar.is_machine_int() {
            for &condition in &self.conditions {
                description.classes |= class_asked(self, condition, part).unwrap_or(0);
            }
        }
        description
    }
}

/// The class that `condition` asks of the constant `c`, if it is `c < 0`, `popcount(c) == 1` or `~c == 0`.
fn class_asked(instance: &Instance, condition: Part, c: Part) -> Option<u8> {
    let condition = instance.node(condition);
    let &[left, right] = &condition.args[..] else {
        return None;
    };
    let Payload::Constant(value) = &instance.node(right).payload else {
        return None;
    };
    let inner = instance.node(left);
    match (condition.op, inner.op, value.bits) {
        (Op::Lt, _, 0) if left == c => Some(NEGATIVE),
        (Op::Eq, Op::Popcount, 1) if inner.args[0] == c => Some(POWER_OF_TWO),
        (Op::Eq, Op::Not, 0) if inner.args[0] == c => Some(ALL_ONES),
        _ => None,
    }
}
