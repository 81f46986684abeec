//! A summary of the two levels under a node, which rules out most of the index's candidates in one comparison.
//!
//! A feature is an operation, a constant or a repeated part at some place. Features may share a bit, so a pattern
//! whose features a node includes may still not match; one whose features it lacks never does.

use crate::ir::{Arena, Id, Op, Scalar};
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
    scalar: Option<Scalar>,
    is_literal: bool,
    /// A bit for each of: negative, a power of two, and all ones.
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
        let (mut features, mut seen, mut count) = (
            Features::default(),
            [(0, 0); OPERANDS_SEEN * (OPERANDS_SEEN + 1)],
            0,
        );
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
            if let (0, Some(scalar)) = (depth, part.scalar) {
                features.set(place, 0x100 | scalar.signed() as u64);
                features.0 |= u128::from(part.classes) << 3;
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
                note(
                    graph.describe(inner),
                    place << 10 | place_under(part.view, position),
                    1,
                );
            }
        }
        if let Some(view) = top {
            features.set(!0, view.op as u64);
        }
        features
    }

    /// The six lowest bits stand for repeated parts and for the classes of constants.
    fn set(&mut self, place: u64, what: u64) {
        self.0 |= 1 << ((place << 9 ^ what).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 57).max(6);
    }
}

/// Names an operand's place. Those that may be swapped share one.
#[inline]
fn place_under(user: Option<View>, position: usize) -> u64 {
    user.map_or(0, |view| {
        let position = if view.op.is_commutative() && position < 2 {
            0
        } else {
            view.position(position)
        };
        (view.op as u64) << 2 | position as u64
    })
}

impl Graph for Arena {
    type Node = Id;

    fn operands(&self, node: Id) -> impl Iterator<Item = Id> {
        self.args(node)
            .iter()
            .map(|&arg| self.under_sign_casts(arg))
    }

    #[inline(always)]
    fn describe(&self, node: Id) -> Described {
        let constant = self.value(node).map(|value| value.bits as u64);
        // Constants with the same bits are one value to the matcher, whatever their signs.
        let identity = constant.map_or(node.index() as u64, |bits| !bits.rotate_left(24));
        let (scalar, is_literal) = (self.scalar(node), self.is_literal(node));
        let classes = match constant {
            Some(bits) if scalar.is_machine_int() => {
                let is_negative = bits >> (scalar.bits() - 1) == 1;
                u8::from(is_negative)
                    | u8::from(bits.is_power_of_two()) << 1
                    | u8::from(u128::from(bits) == scalar.mask()) << 2
            }
            _ => 0b111 * u8::from(is_literal),
        };
        Described {
            view: Some(View::of(self.op(node))),
            scalar: Some(scalar),
            is_literal,
            classes,
            constant,
            identity,
        }
    }
}

impl Graph for Instance {
    type Node = Part;

    fn operands(&self, node: Part) -> impl Iterator<Item = Part> {
        self.node(node)
            .args
            .iter()
            .map(|&arg| self.under_sign_casts(arg))
    }

    fn describe(&self, part: Part) -> Described {
        let node = self.node(part);
        let constant = match &node.payload {
            // NIR reads a shift's constant count at another width.
            Payload::Constant(value) if !self.is_nir => Some(value.bits as u64),
            _ => None,
        };
        let view = (node.payload != Payload::Wildcard).then(|| View::of(node.op));
        let is_literal = self.must_be_constant(part);
        let is_classed = is_literal && !self.is_nir && node.ty.scalar.is_machine_int();
        let classes = self
            .conditions
            .iter()
            .filter(|_| is_classed)
            .fold(0, |all, &condition| {
                all | class_asked(self, condition, part)
            });
        // NIR's shift counts have one width, whatever the expression's have.
        let scalar = (!self.is_nir).then_some(node.ty.scalar);
        Described {
            view,
            scalar,
            is_literal,
            classes,
            constant,
            identity: part.into(),
        }
    }
}

/// The class that `condition` asks of the constant `part`, if it is `c < 0`, `popcount(c) == 1` or `~c == 0`.
fn class_asked(instance: &Instance, condition: Part, part: Part) -> u8 {
    let condition = instance.node(condition);
    let &[left, right] = &condition.args[..] else {
        return 0;
    };
    let (Payload::Constant(value), inner) = (&instance.node(right).payload, instance.node(left))
    else {
        return 0;
    };
    match (condition.op, inner.op, value.bits) {
        (Op::Lt, _, 0) if left == part => 1,
        (Op::Eq, Op::Popcount, 1) if inner.args[0] == part => 2,
        (Op::Eq, Op::Not, 0) if inner.args[0] == part => 4,
        _ => 0,
    }
}
