//! What matching needs for Mesa's rules only: their helpers, and a guard against the loops of written-out opcodes.

use super::matcher::{Matcher, has_same_bits};
use crate::ir::{Arena, Id, Ids, Op, Predicate, Signature};
use crate::rule::{Instance, Part, PatternNode, with_sign};

/// How deep one of NIR's opcodes is when it is written out, as far as that matters for seeing a rule loop.
const WRITTEN_OUT_DEPTH: u32 = 4;

impl Matcher<'_> {
    /// What one of NIR's helpers says of how `part` is computed or used, where that can be told.
    pub(super) fn surroundings(&self, helper: Predicate, part: Part) -> Option<bool> {
        let node = self.bound(part)?;
        match helper {
            Predicate::IsProduct => Some(is_float_operation(&self.work.arena, node, Op::Mul)),
            Predicate::IsSign => Some(is_float_operation(&self.work.arena, node, Op::Sign)),
            _ => self.is_used_as(helper, part, node),
        }
    }

    /// What a helper says of the users of `node`, which `part` has matched. It can be told only if there is one.
    fn is_used_as(&self, helper: Predicate, part: Part, node: Id) -> Option<bool> {
        if !self.work.is_unshared(node) {
            return None;
        }
        let above = self.part_above(part);
        let user = match above {
            Some(above) if self.instance.is_sign_cast(above) => {
                return self.surroundings(helper, above);
            }
            Some(above) => self.bound(above),
            None if self.site.copies > 1 => return None,
            None => self.site.user,
        };

        let arena = &self.work.arena;
        let is_float = arena.scalar(node).is_float();
        let user = user.map(|user| arena.op(user));
        let computes = |op: Op| op.is_lanewise() && !matches!(op, Op::Select | Op::Bitcast);
        match helper {
            Predicate::UsedUnsaturated => Some(user != Some(Op::Sat)),
            Predicate::UsedAsFloat => Some(is_float && user.is_some_and(computes)),
            Predicate::OnlyAdded if is_float && matches!(user, Some(Op::Neg | Op::Abs)) => {
                self.surroundings(helper, above?)
            }
            Predicate::OnlyAdded => Some(user == Some(Op::Add)),
            // A step keeps the value of what it rewrites, so it cannot drop the bits that its users ignore.
            Predicate::LowBitsUsed => None,
            Predicate::IsProduct | Predicate::IsSign => self.surroundings(helper, part),
        }
    }

    /// The first part of the pattern that has `part` as an operand.
    fn part_above(&self, part: Part) -> Option<Part> {
        let nodes = &self.instance.pattern.nodes;
        let position = nodes.iter().position(|node| node.args.contains(&part))?;
        Some(position as Part)
    }
}

/// Whether `node` is `op` on floats, under any number of negations.
fn is_float_operation(arena: &Arena, mut node: Id, op: Op) -> bool {
    while let Some([operand]) = arena.as_op(node, Op::Neg) {
        node = operand;
    }
    arena.scalar(node).is_float() && arena.op(node) == op
}

/// The operands of `node`, as `pattern` is to see them. Only a count's low bits matter, so a
/// constant one is read at the width that NIR gives it.
pub fn operands(arena: &mut Arena, instance: &Instance, pattern: &PatternNode, node: Id) -> Ids {
    let mut operands = arena.operands(node);
    if pattern.op.signature() == Signature::Shift
        && let Some(count) = arena.int_value(operands[1])
    {
        let scalar = instance.node(pattern.args[1]).ty.scalar;
        operands[1] = arena.int(arena.ty(operands[1]).with(scalar), count);
    }
    operands
}

/// What takes the place of `before`, where a rule has built `right_side`.
///
/// NIR has opcodes of its own for what pleat writes out, so a rule may lead back to where it began.
/// Then `before` stays.
pub fn replacement(arena: &mut Arena, before: Id, right_side: Id) -> Id {
    let after = with_sign(arena, right_side, arena.scalar(before));
    if contains(arena, after, before, WRITTEN_OUT_DEPTH) {
        before
    } else {
        after
    }
}

/// Whether `whole` or a part near its root computes what `part` does, but for the signs of integers.
fn contains(arena: &Arena, whole: Id, part: Id, depth: u32) -> bool {
    if differ_in_signs_only(arena, whole, part, WRITTEN_OUT_DEPTH) {
        return true;
    }
    let mut operands = arena.args(whole).iter();
    depth > 0 && operands.any(|&operand| contains(arena, operand, part, depth - 1))
}

fn differ_in_signs_only(arena: &Arena, a: Id, b: Id, depth: u32) -> bool {
    let a = arena.under_sign_casts(a);
    let b = arena.under_sign_casts(b);
    if has_same_bits(arena, a, b) {
        return true;
    }
    if depth == 0 || !is_same_operation(arena, a, b) {
        return false;
    }
    let mut pairs = arena.args(a).iter().zip(arena.args(b));
    pairs.all(|(&a, &b)| differ_in_signs_only(arena, a, b, depth - 1))
}

/// Whether two operations give the same bits from the same bits.
fn is_same_operation(arena: &Arena, a: Id, b: Id) -> bool {
    let op = arena.op(a);
    let is_alike = op == arena.op(b)
        && arena[a].detail == arena[b].detail
        && arena.scalar(a).signed() == arena.scalar(b).signed()
        && arena.args(a).len() == arena.args(b).len();
    if !is_alike || arena.args(a).is_empty() {
        return false;
    }
    let from = arena.scalar(arena.arg(a, 0));
    let to = arena.scalar(a);
    let is_narrowing = op == Op::Cast && from.is_int() && to.is_int() && from.bits() > to.bits();
    op.ignores_sign() || is_narrowing || from == arena.scalar(arena.arg(b, 0))
}
