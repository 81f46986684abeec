//! Keeps logic in the words of logic.
//!
//! One rule serves for the bits of integers and for conditions, and is written with `&`, `|` and `^`. Where it rewrites
//! `(p || q) && (p || r)`, its result is spelt `p || (q && r)`. An xor of conditions is spelt `!=`.

use super::matcher::Matcher;
use crate::ir::{Id, Op, Type};
use crate::rule::View;

impl Matcher<'_> {
    /// Whether the site is a condition that the user did not spell with a bitwise operator.
    pub(super) fn is_at_logic(&self) -> bool {
        let arena = &self.work.arena;
        let is_bitwise = matches!(arena.op(self.site.node), Op::And | Op::Or | Op::Xor);
        arena.ty(self.site.node) == Type::BOOL && !is_bitwise
    }

    /// The condition `id`, with the words of logic in all that the rule has made. What it matched stays as it is.
    pub(super) fn spelt_as_logic(&mut self, id: Id) -> Id {
        let arena = &self.work.arena;
        let op = arena.op(id);
        let is_connective = matches!(op, Op::And | Op::Or | Op::Xor | Op::Not);
        if !is_connective || arena.ty(id) != Type::BOOL || self.bindings.contains(&Some(id)) {
            return id;
        }
        let mut operands = arena.operands(id);
        for operand in &mut operands {
            *operand = self.spelt_as_logic(*operand);
        }
        self.work.arena.apply(View::as_logic(op), &operands)
    }
}
