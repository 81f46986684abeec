//! What matching needs for Mesa's rules only: their helpers, and a guard against the loops of written-out opcodes.

use super::{Matcher, is_same};
use crate::ir::{Arena, Id, Op};
use crate::rule::Part;

/// How deep one of NIR's opcodes is when it is written out, as far as that matters for seeing a rule loop.
const WRITTEN_OUT_DEPTH: u32 = 4;

impl Matcher<'_> {
    /// What one of NIR's helpers says of how `part` is computed or used, where that can be told.
    pub(super) fn surroundings(&self, helper: Op, part: Part) -> Option<bool> {
        let arena = &self.work.arena;
        let mut id = self.bound.get(usize::from(part)).copied()??;
        if let Op::IsProduct | Op::IsSign = helper {
            while let Some([operand]) = arena.as_op(id, Op::Neg) {
                id = operand;
            }
            return Some(
                arena.scalar(id).is_float()
                    && arena.op(id)
                        == if helper == Op::IsSign {
                            Op::Sign
                        } else {
                            Op::Mul
                        },
            );
        }
        if !self.work.is_unshared(id) {
            return None;
        }
        let nodes = &self.instance.pattern.nodes;
        let above = nodes
            .iter()
            .position(|node| node.args.contains(&part))
            .map(|at| at as Part);
        let user = match above {
            Some(above) if self.instance.is_sign_cast(above) => {
                return self.surroundings(helper, above);
            }
            Some(above) => self.bound[usize::from(above)],
            None if self.site.copies > 1 => return None,
            None => self.site.user,
        };
        let op = user.map(|user| arena.op(user));
        match helper {
            Op::UsedUnsaturated => Some(op != Some(Op::Sat)),
            Op::UsedAsFloat => Some(
                arena.scalar(id).is_float()
                    && op.is_some_and(|op| {
                        op.is_lanewise() && !matches!(op, Op::Select | Op::Bitcast)
                    }),
            ),
            Op::OnlyAdded
                if matches!(op, Some(Op::Neg | Op::Abs)) && arena.scalar(id).is_float() =>
            {
                self.surroundings(helper, above?)
            }
            Op::OnlyAdded => Some(op == Some(Op::Add)),
            // A step keeps the value of what it rewrites, so it cannot drop the bits that its users ignore.
            _ => None,
        }
    }
}

/// Whether rewriting `before` to `after` would only bring `before` back.
pub fn leads_back(arena: &Arena, after: Id, before: Id) -> bool {
    holds_same_bits(arena, after, before, WRITTEN_OUT_DEPTH)
}

/// Whether `whole` or a part near its root computes what `part` does, but for the signs of integers.
fn holds_same_bits(arena: &Arena, whole: Id, part: Id, depth: u32) -> bool {
    let is_below = |&arg: &Id| holds_same_bits(arena, arg, part, depth - 1);
    differs_in_signs_only(arena, whole, part, WRITTEN_OUT_DEPTH)
        || (depth > 0 && arena.args(whole).iter().any(is_below))
}

fn differs_in_signs_only(arena: &Arena, a: Id, b: Id, depth: u32) -> bool {
    let (a, b) = (arena.under_sign_casts(a), arena.under_sign_casts(b));
    let (op, own, other) = (arena.op(a), arena.args(a), arena.args(b));
    let pairs = || own.iter().copied().zip(other.iter().copied());
    let has_same_operation = || {
        let is_narrowing = op == Op::Cast
            && arena.scalar(own[0]).is_int()
            && arena.scalar(a).is_int()
            && arena.scalar(own[0]).bits() > arena.scalar(a).bits();
        let reads_alike = arena.scalar(own[0]) == arena.scalar(other[0]);
        (op, arena[a].detail, arena.scalar(a).signed())
            == (arena.op(b), arena[b].detail, arena.scalar(b).signed())
            && (op.ignores_sign() || is_narrowing || reads_alike)
    };
    is_same(arena, a, b)
        || (depth > 0
            && !own.is_empty()
            && own.len() == other.len()
            && has_same_operation()
            && pairs().all(|(a, b)| differs_in_signs_only(arena, a, b, depth - 1)))
}
