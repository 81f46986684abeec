//! A rule at one choice of types.

use crate::eval;
use crate::ir::{Arena, Id, Ids, Op, Scalar, Signature, Type, Value};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::sync::Arc;

/// The number of a node in an [`Instance`]: first the pattern's nodes, then the others.
pub type Part = u16;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PatternNode {
    pub op: Op,
    pub ty: Type,
    pub args: SmallVec<[Part; 4]>,
    pub payload: Payload,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Payload {
    /// A variable of the rule, which matches any expression. It has no name, so renaming changes nothing.
    Wildcard,
    Detail(u32),
    Constant(Box<Value>),
    /// A function, a field or an option.
    Name(Box<str>),
}

/// The left side of a rule: operands first, the root last.
#[derive(Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pattern {
    pub nodes: Vec<PatternNode>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Instance {
    pub pattern: Arc<Pattern>,
    /// The nodes of the right side and the conditions that the pattern does not have.
    pub others: Vec<PatternNode>,
    pub right: Part,
    /// All of these have to hold.
    pub conditions: SmallVec<[Part; 4]>,
    /// The variables' names, in the order of their nodes, with a space between.
    pub variables: Box<str>,
    /// Whether it is about scalars only, and so applies to vectors lane by lane.
    pub is_lanewise: bool,
    /// Whether it comes from NIR, whose integers have no sign and whose shift counts have one width.
    pub is_nir: bool,
}

/// An operation as patterns see it: `a > b` is `b < a`, and `&&` and `||` are `&` and `|`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View {
    pub op: Op,
    pub is_mirrored: bool,
}

impl View {
    pub fn of(op: Op) -> View {
        let (op, is_mirrored) = match op {
            Op::Gt => (Op::Lt, true),
            Op::Ge => (Op::Le, true),
            Op::LogicAnd => (Op::And, false),
            Op::LogicOr => (Op::Or, false),
            op => (op, false),
        };
        View { op, is_mirrored }
    }

    /// Where the operand that the view has at `position` stands in the node.
    pub fn position(self, position: usize) -> usize {
        if self.is_mirrored {
            1 - position
        } else {
            position
        }
    }
}

/// What the root of a pattern and a node must share to match: the operation, and the type that it computes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Key(pub Op, pub Scalar);

impl Key {
    fn new(op: Op, result: Scalar, first_operand: Option<Scalar>) -> Key {
        let scalar = if op == Op::Select || op.is_opaque() {
            result
        } else {
            first_operand.unwrap_or(result)
        };
        Key(View::of(op).op, scalar.signed())
    }

    pub fn of(arena: &Arena, id: Id) -> Key {
        Key::new(
            arena.op(id),
            arena.scalar(id),
            arena.args(id).first().map(|&arg| arena.scalar(arg)),
        )
    }

    /// The key of a pattern that is one variable.
    pub fn wildcard(scalar: Scalar) -> Key {
        Key::new(Op::Var, scalar, None)
    }
}

impl Instance {
    pub fn left(&self) -> Part {
        self.pattern.nodes.len() as Part - 1
    }

    pub fn node(&self, part: Part) -> &PatternNode {
        let (part, nodes) = (usize::from(part), &self.pattern.nodes);
        nodes
            .get(part)
            .unwrap_or_else(|| &self.others[part - nodes.len()])
    }

    pub fn key(&self) -> Key {
        let root = self.node(self.left());
        Key::new(
            root.op,
            root.ty.scalar,
            root.args.first().map(|&arg| self.node(arg).ty.scalar),
        )
    }

    /// Each variable's node and name.
    pub fn variables(&self) -> impl Iterator<Item = (Part, &str)> {
        (0..=self.left())
            .filter(|&part| self.node(part).payload == Payload::Wildcard)
            .zip(self.variables.split(' '))
    }

    #[inline]
    pub fn is_sign_cast(&self, part: Part) -> bool {
        let node = self.node(part);
        node.op == Op::Cast
            && node.ty.scalar.is_int()
            && self.node(node.args[0]).ty.scalar.signed() == node.ty.scalar.signed()
    }

    pub fn under_sign_casts(&self, mut part: Part) -> Part {
        while self.is_sign_cast(part) {
            part = self.node(part).args[0];
        }
        part
    }

    /// Whether one of the conditions is `const(part)`.
    pub fn must_be_constant(&self, part: Part) -> bool {
        self.conditions
            .iter()
            .map(|&condition| self.node(condition))
            .any(|node| node.op == Op::IsConst && node.args[0] == part)
    }

    /// Builds `part` in `arena`, with `lanes` lanes if the instance is lane-wise. `bound` has what each
    /// node of the pattern matched, perhaps with the other sign. What it computes from constants is folded.
    pub fn build(&self, arena: &mut Arena, part: Part, bound: &[Option<Id>], lanes: u8) -> Id {
        if let Some(&Some(matched)) = bound
            .get(usize::from(part))
            .filter(|_| self.node(part).op != Op::Const)
        {
            return arena.reinterpret(matched, self.node(part).ty.scalar);
        }
        let mut built: SmallVec<[Option<Id>; 32]> =
            smallvec::smallvec![None; usize::from(part) + 1];
        self.build_once(arena, part, bound, lanes, &mut built)
    }

    fn build_once(
        &self,
        arena: &mut Arena,
        part: Part,
        bound: &[Option<Id>],
        lanes: u8,
        built: &mut [Option<Id>],
    ) -> Id {
        let node = self.node(part);
        if let Some(id) = built[usize::from(part)] {
            return id;
        }
        if let Some(&Some(matched)) = bound
            .get(usize::from(part))
            .filter(|_| node.op != Op::Const)
        {
            return arena.reinterpret(matched, node.ty.scalar);
        }
        let ty = if self.is_lanewise {
            Type::new(node.ty.scalar, lanes)
        } else {
            node.ty
        };
        let mut args = Ids::new();
        for &arg in &node.args {
            args.push(self.build_once(arena, arg, bound, lanes, built));
        }
        let id = match &node.payload {
            Payload::Constant(value) => arena.constant(**value, ty.lanes),
            Payload::Detail(_) if self.is_nir && self.is_sign_cast(part) => {
                with_sign(arena, args[0], ty.scalar)
            }
            Payload::Detail(_) if self.is_sign_cast(part) => arena.reinterpret(args[0], ty.scalar),
            Payload::Detail(detail) => arena.detailed(node.op, ty, *detail, &args),
            Payload::Name(name) => {
                let name = arena.intern(name);
                arena.detailed(node.op, ty, name, &args)
            }
            Payload::Wildcard => arena.variable(
                self.variables()
                    .find(|&(own, _)| own == part)
                    .map_or("_", |(_, name)| name),
                ty,
            ),
        };
        let id = eval::fold(arena, id).map_or(id, |(literal, _)| literal);
        let id = if self.is_nir || !bound.is_empty() {
            with_plain_count(arena, id)
        } else {
            id
        };
        built[usize::from(part)] = Some(id);
        id
    }
}

/// The integer `id` as `scalar` of the same width. A conversion goes straight there where that gives the same bits.
pub fn with_sign(arena: &mut Arena, id: Id, scalar: Scalar) -> Id {
    match arena.as_op(arena.under_sign_casts(id), Op::Cast) {
        Some([operand])
            if scalar.is_int()
                && (arena.scalar(operand).is_int() || arena.scalar(operand) == Scalar::Bool) =>
        {
            arena.cast(operand, scalar)
        }
        _ => arena.reinterpret(id, scalar),
    }
}

/// A shift by a constant with the count in the shifted value's type, where a literal that the user writes has it.
pub fn with_plain_count(arena: &mut Arena, id: Id) -> Id {
    let (Signature::Shift, &[value, count]) = (arena.op(id).signature(), arena.args(id)) else {
        return id;
    };
    let Some(count) = arena
        .int_value(count)
        .filter(|&count| arena.scalar(id).holds(count))
    else {
        return id;
    };
    let count = arena.int(arena.ty(id), count);
    arena.with_args(id, &[value, count])
}
