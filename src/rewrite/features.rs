//! A summary of the two levels under a node, which rules out most of the index's candidates in one comparison.
//!
//! Each feature sets one bit, whichever operand has it. Features may share a bit, so a pattern whose features
//! a node includes may still not match; one whose features it lacks never does.

use crate::ir::{Arena, Id, Op};
use crate::rule::{Instance, Part, Payload, View};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, Default)]
pub struct Features(u128);

/// What expressions and patterns have in common.
trait Graph {
    type Node: Copy + Eq;

    /// The operands of `node`, without their sign casts.
    fn operands(&self, node: Self::Node) -> impl Iterator<Item = Self::Node>;
    /// `None` where any operation will do.
    fn operation(&self, node: Self::Node) -> Option<Op>;
    fn constant(&self, node: Self::Node) -> Option<u128>;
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
        const MOST_COMPARED: usize = 12;
        let (mut features, mut seen) = (Features::default(), SmallVec::<[(G::Node, u32); MOST_COMPARED]>::new());
        let mut note = |node: G::Node, user: Option<Op>| {
            let (depth, op, constant) = (u32::from(user.is_some()), graph.operation(node), graph.constant(node));
            let place = user.map_or(0, |user| user as u64 + 1) << 16;
            if let Some(bits) = constant {
                features.set(place ^ 0xffff ^ (bits as u64 ^ (bits >> 64) as u64).wrapping_mul(0x1_0000_01b3 << 24));
                features.set(place | Op::Const as u64);
            } else if let Some(op) = op {
                features.set(place | op as u64);
            }
            // Constants with the same bits are one value to the matcher, whatever their signs.
            for &(other, other_depth) in &seen {
                if other == node || (constant.is_some() && constant == graph.constant(other)) {
                    features.0 |= 1 << (depth + other_depth);
                }
            }
            if seen.len() < MOST_COMPARED {
                seen.push((node, depth));
            } else {
                features.0 |= 0b111;
            }
            op
        };
        for operand in graph.operands(root) {
            let op = note(operand, None);
            graph.operands(operand).for_each(|inner| _ = note(inner, op));
        }
        features
    }

    /// The three lowest bits stand for a repeated part.
    fn set(&mut self, feature: u64) {
        self.0 |= 1 << (feature.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 57).max(3);
    }
}

impl Graph for Arena {
    type Node = Id;

    fn operands(&self, node: Id) -> impl Iterator<Item = Id> {
        self.args(node).iter().map(|&arg| self.under_sign_casts(arg))
    }

    fn operation(&self, node: Id) -> Option<Op> {
        Some(View::of(self.op(node)).op)
    }

    fn constant(&self, node: Id) -> Option<u128> {
        self.value(node).map(|value| value.bits)
    }
}

impl Graph for Instance {
    type Node = Part;

    fn operands(&self, node: Part) -> impl Iterator<Item = Part> {
        self.node(node).args.iter().map(|&arg| {
            let mut part = arg;
            while self.is_sign_cast(part) {
                part = self.node(part).args[0];
            }
            part
        })
    }

    fn operation(&self, node: Part) -> Option<Op> {
        let node = self.node(node);

        (node.payload != Payload::Wildcard).then(|| View::of(node.op).op)
    }

    fn constant(&self, node: Part) -> Option<u128> {
        match &self.node(node).payload {
            // NIR reads a shift's constant count at another width.
            Payload::Constant(value) if !self.is_nir => Some(value.bits),
            _ => None,
        }
    }
}
