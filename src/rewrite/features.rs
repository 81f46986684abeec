//! A summary of the two levels under a node, which rules out most of the index's candidates in one comparison.
//!
//! A feature is an operation, a constant or a repeated part at some place. Features may share a bit, so a pattern
//! whose features a node includes may still not match; one whose features it lacks never does.

use crate::ir::{Arena, Id, Op};
use crate::rule::{Instance, Part, Payload, View};

#[derive(Clone, Copy, Debug, Default)]
pub struct Features(u128);

/// The operands that are looked at, on each level.
const OPERANDS_SEEN: usize = 3;

/// What expressions and patterns have in common.
trait Graph {
    type Node: Copy;

    /// The operands of `node`, without their sign casts.
    fn operands(&self, node: Self::Node) -> impl Iterator<Item = Self::Node>;
    fn describe(&self, node: Self::Node) -> Described;
}

#[derive(Clone, Copy)]
struct Described {
    /// `None` where any operation will do.
    view: Option<View>,
    is_literal: bool,
    constant: Option<u64>,
    /// Equal for parts that the matcher takes for the same.
    identity: u64,
}

impl Features {
    pub fn of_node(arena: &Arena, id: Id) -> Features {
        Features::of(arena, id)
    }

    pub fn of_pattern(instance: &Instance) -> Features {
        if instance.is_sign_cast(instance.left()) {
            Features::default()
        } else {
            Features::of(instance, instance.left())
        }
    }

    pub fn include(self, needed: Features) -> bool {
        needed.0 & !self.0 == 0
    }

    fn of<G: Graph>(graph: &G, root: G::Node) -> Features {
        let (mut features, mut seen, mut count) =
            (Features::default(), [(0, 0); OPERANDS_SEEN * (OPERANDS_SEEN + 1)], 0);
        let mut note = |part: Described, place: u64, depth: u32| {
            if let Some(view) = part.view {
                features.set(place, view.op as u64);
            }
            if part.is_literal {
                features.set(place, Op::Const as u64);
            }
            if let Some(bits) = part.constant {
                features.set(place, !bits.rotate_left(24));
            }
            for &(identity, other_depth) in &seen[..count] {
                features.0 |= u128::from(identity == part.identity) << (depth + other_depth);
            }
            seen[count] = (part.identity, depth);
            count += 1;
        };
        let top = graph.describe(root).view;
        for (position, operand) in graph.operands(root).take(OPERANDS_SEEN).enumerate() {
            let (part, place) = (graph.describe(operand), place_under(top, position));
            note(part, place, 0);
            for (position, inner) in graph.operands(operand).take(OPERANDS_SEEN).enumerate() {
                note(graph.describe(inner), place << 10 | place_under(part.view, position), 1);
            }
        }
        features
    }

    /// The three lowest bits stand for repeated parts.
    fn set(&mut self, place: u64, what: u64) {
        self.0 |= 1 << ((place << 8 ^ what).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 57).max(3);
    }
}

/// Names an operand's place. Those that may be swapped share one.
fn place_under(user: Option<View>, position: usize) -> u64 {
    user.map_or(0, |view| {
        let position = if view.op.is_commutative() && position < 2 { 0 } else { view.position(position) };
        (view.op as u64) << 2 | position as u64
    })
}

impl Graph for Arena {
    type Node = Id;

    fn operands(&self, node: Id) -> impl Iterator<Item = Id> {
        self.args(node).iter().map(|&arg| self.under_sign_casts(arg))
    }

    #[inline]
    fn describe(&self, node: Id) -> Described {
        let constant = self.value(node).map(|value| value.bits as u64);
        // Constants with the same bits are one value to the matcher, whatever their signs.
        let identity = constant.map_or(node.index() as u64, |bits| !bits.rotate_left(24));
        Described { view: Some(View::of(self.op(node))), is_literal: self.is_literal(node), constant, identity }
    }
}

impl Graph for Instance {
    type Node = Part;

    fn operands(&self, node: Part) -> impl Iterator<Item = Part> {
        self.node(node).args.iter().map(|&arg| self.under_sign_casts(arg))
    }

    fn describe(&self, part: Part) -> Described {
        let node = self.node(part);
        let constant = match &node.payload {
            // NIR reads a shift's constant count at another width.
            Payload::Constant(value) if !self.is_nir => Some(value.bits as u64),
            _ => None,
        };
        let view = (node.payload != Payload::Wildcard).then(|| View::of(node.op));
        Described { view, is_literal: self.must_be_constant(part), constant, identity: part.into() }
    }
}
