//! Instantiation: building a part of a rule in an arena, with what the pattern matched filled in.
//!
//! If `a / c` has matched `x / 8`, the right side `a >> ctz(c)` is built as `x >> 3`: what a rule
//! computes from constants alone is folded, so that it takes no step of its own.

use super::{Instance, Part, Payload};
use crate::eval;
use crate::ir::{Arena, Id, Ids, Op, Signature, Type};
use smallvec::{SmallVec, smallvec};

impl Instance {
    /// Builds `part` in `arena`, with `lanes` lanes if the instance is lane-wise.
    ///
    /// `bound` has what each node of the pattern matched, perhaps with the other sign. If it is
    /// empty, the rule's variables become variables of the arena.
    pub fn build(&self, arena: &mut Arena, part: Part, bound: &[Option<Id>], lanes: u8) -> Id {
        if let Some(matched) = self.matched(arena, part, bound) {
            return matched;
        }
        let mut builder = Builder {
            instance: self,
            arena,
            bound,
            lanes,
            built: smallvec![None; usize::from(part) + 1],
        };
        builder.build(part)
    }

    /// What `part` matched, with the sign that the rule gives it. A constant is built afresh,
    /// since it may have matched one of another type.
    #[inline]
    fn matched(&self, arena: &mut Arena, part: Part, bound: &[Option<Id>]) -> Option<Id> {
        let matched = (*bound.get(usize::from(part))?)?;
        let node = self.node(part);
        if node.op == Op::Const {
            return None;
        }
        Some(arena.reinterpret(matched, node.ty.scalar))
    }

    fn variable_name(&self, part: Part) -> &str {
        let variable = self.variables().find(|&(own, _)| own == part);
        variable.map_or("_", |(_, name)| name)
    }
}

struct Builder<'a> {
    instance: &'a Instance,
    arena: &'a mut Arena,
    bound: &'a [Option<Id>],
    lanes: u8,
    /// The parts that are done, so that a shared one is built once.
    built: SmallVec<[Option<Id>; 32]>,
}

impl Builder<'_> {
    fn build(&mut self, part: Part) -> Id {
        if let Some(id) = self.built[usize::from(part)] {
            return id;
        }
        let instance = self.instance;
        if let Some(matched) = instance.matched(self.arena, part, self.bound) {
            return matched;
        }

        let mut args = Ids::new();
        for &arg in &instance.node(part).args {
            args.push(self.build(arg));
        }
        let written = self.make_node(part, &args);
        let mut id = eval::folded(self.arena, written);
        // Where nothing is filled in, one of pleat's own rules keeps the counts that it wrote.
        if instance.language.counts_have_one_width() || !self.bound.is_empty() {
            id = with_plain_count(self.arena, id);
        }

        self.built[usize::from(part)] = Some(id);
        id
    }

    /// The node for `part`, on operands that are built already.
    fn make_node(&mut self, part: Part, args: &[Id]) -> Id {
        let instance = self.instance;
        let node = instance.node(part);
        let ty = if instance.is_lanewise {
            Type::new(node.ty.scalar, self.lanes)
        } else {
            node.ty
        };
        match &node.payload {
            Payload::Wildcard => self.arena.variable(instance.variable_name(part), ty),
            Payload::Constant(value) => self.arena.constant(**value, ty.lanes),
            Payload::Name(name) => {
                let name = self.arena.intern(name);
                self.arena.detailed(node.op, ty, name, args)
            }
            Payload::Detail(_) if instance.is_sign_cast(part) => {
                instance.language.with_sign(self.arena, args[0], ty.scalar)
            }
            Payload::Detail(detail) => self.arena.detailed(node.op, ty, *detail, args),
        }
    }
}

/// If `id` shifts by a constant, the same with the count in the type of the shifted value.
/// That is the type of the 3 in a written `x << 3`, so the two are one node.
pub fn with_plain_count(arena: &mut Arena, id: Id) -> Id {
    if arena.op(id).signature() == Signature::Shift
        && let &[value, count] = arena.args(id)
        && let Some(count) = arena.int_value(count)
        && arena.scalar(id).holds(count)
    {
        let count = arena.int(arena.ty(id), count);
        return arena.with_args(id, &[value, count]);
    }
    id
}
