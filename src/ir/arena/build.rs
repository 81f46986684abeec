//! Making nodes. Nothing here simplifies, since every simplification has to be a step of the trace.

use super::Arena;
use crate::ir::node::{INLINE_OPERANDS, Node};
use crate::ir::{Id, Op, Scalar, Type, Value};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

impl Arena {
    pub fn variable(&mut self, name: &str, ty: Type) -> Id {
        let name = self.intern(name);
        self.detailed(Op::Var, ty, name, &[])
    }

    /// `value` in every lane. All NaNs count as equal, so they are one node.
    pub fn constant(&mut self, value: Value, lanes: u8) -> Id {
        self.hash_cons(Node::constant(value.canonical(), lanes))
    }

    /// The integer or `bool` constant `value`, wrapped into `ty`.
    pub fn int(&mut self, ty: Type, value: i128) -> Id {
        self.constant(Value::from_int(ty.scalar, value), ty.lanes)
    }

    /// `op` on `args`, with a result of type `ty`.
    pub fn node(&mut self, op: Op, ty: Type, args: &[Id]) -> Id {
        self.detailed(op, ty, 0, args)
    }

    /// `op` on `args`, for a comparison, a `?:`, or an operation that has its first operand's type.
    pub fn apply(&mut self, op: Op, args: &[Id]) -> Id {
        let ty = match op {
            Op::Select => self.ty(args[1]),
            _ if op.is_comparison() => self.ty(args[0]).with(Scalar::Bool),
            _ => self.ty(args[0]),
        };
        self.node(op, ty, args)
    }

    /// Like [`Arena::node`], for an operation that has a [`Node::detail`].
    pub fn detailed(&mut self, op: Op, ty: Type, detail: u32, args: &[Id]) -> Id {
        if let Some(id) = self.canonical_form(op, ty, args) {
            return id;
        }

        let node = if args.len() <= INLINE_OPERANDS {
            Node::inline(op, ty, detail, args)
        } else {
            Node::with_list(op, ty, detail, self.lists.intern(args))
        };
        let id = self.hash_cons(node);
        if !self.loops.is_empty() {
            self.record_loops(id);
        }
        id
    }

    /// The one form of a literal or a broadcast that could be built in several ways.
    /// `vec(x, x)` and a broadcast of `x` are printed alike, so they have to be one node.
    #[inline]
    fn canonical_form(&mut self, op: Op, ty: Type, args: &[Id]) -> Option<Id> {
        match (op, args) {
            (Op::Vec, &[first, ..]) => {
                let is_broadcast =
                    args.len() == usize::from(ty.lanes) && args.iter().all(|&arg| arg == first);
                if !is_broadcast {
                    return None;
                }
                Some(self.node(Op::Splat, ty, &[first]))
            }
            (Op::Splat, &[lane]) => {
                let value = self.value(lane)?;
                Some(self.constant(value, ty.lanes))
            }
            (Op::Complex, &[real, imag]) => {
                let value = Value::from_parts(self.value(real)?, self.value(imag)?);
                Some(self.constant(value, ty.lanes))
            }
            _ => None,
        }
    }

    /// A node varies in the loops in which its operands do, and a recurrence in its own loop too.
    fn record_loops(&mut self, id: Id) {
        let mut loops = 0;
        for &arg in self.args(id) {
            loops |= self.varies_in[arg];
        }
        if self.op(id) == Op::Recurrence {
            loops |= 1 << self[id].detail;
        }
        self.varies_in[id] = loops;
    }

    /// The operation of `id` on other operands.
    pub fn with_args(&mut self, id: Id, args: &[Id]) -> Id {
        if self.args(id) == args {
            return id;
        }
        let node = self[id];
        self.detailed(node.op, node.ty, node.detail, args)
    }

    /// The node that [`Arena::node`] would give for up to three operands, if it exists already.
    pub fn find(&self, op: Op, ty: Type, args: &[Id]) -> Option<Id> {
        if args.len() > INLINE_OPERANDS {
            return None;
        }
        let node = Node::inline(op, ty, 0, args);
        self.look_up(FxBuildHasher.hash_one(node), &node)
    }

    /// `id` converted to `scalar`, or `id` itself where it has that type already.
    pub fn cast(&mut self, id: Id, scalar: Scalar) -> Id {
        if self.scalar(id) == scalar {
            return id;
        }
        self.node(Op::Cast, self.ty(id).with(scalar), &[id])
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

    /// The condition that all of `conditions` hold, in every lane. `None` if there are none.
    pub fn conjunction(&mut self, conditions: impl IntoIterator<Item = Id>) -> Option<Id> {
        let mut all = None;
        for mut condition in conditions {
            if self.ty(condition).is_vector() {
                condition = self.node(Op::All, Type::BOOL, &[condition]);
            }
            all = Some(match all {
                Some(earlier) => self.apply(Op::LogicAnd, &[earlier, condition]),
                None => condition,
            });
        }
        all
    }

    /// The scalar `id` in each of `lanes` lanes, or `id` itself where it has that many already.
    pub fn broadcast(&mut self, id: Id, lanes: u8) -> Id {
        if self.ty(id).lanes == lanes {
            return id;
        }
        self.node(Op::Splat, Type::new(self.scalar(id), lanes), &[id])
    }
}
