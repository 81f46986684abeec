//! An equation which says that the high bits of an integer are all alike, as a range check.
//!
//! `i32(i8(x)) == x` compares bit 7 with each bit above it. They agree just if `x` is in `-128..=127`, which is
//! `u32(x + 128) < 256`.

use crate::analysis::wiring::{Wiring, is_flipped, source_bit};
use crate::ir::{Id, Op};
use crate::rewrite::mechanisms::common::build;
use crate::rewrite::workspace::{Proposal, Site, Workspace};

pub fn as_range_check(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let op = arena.op(site.node);
    let sides: [Id; 2] = arena.as_op(site.node, op)?;
    let may_copy_sign =
        |side: Id| matches!(arena.op(arena.under_sign_casts(side)), Op::Shr | Op::Cast);
    let has_constant = arena.op(sides[1]) == Op::Const;
    if has_constant
        || !sides.into_iter().any(may_copy_sign)
        || !arena.scalar(sides[0]).is_machine_int()
    {
        return None;
    }
    let [left, right] = sides.map(|side| Wiring::of(arena, side));
    let subject = left.source.filter(|_| left.source == right.source)?;
    let scalar = arena.scalar(subject);
    let (sign, others) = bit_compared_with_others(&left, &right)?;
    let above_sign = scalar.mask() >> (sign + 1) << (sign + 1);
    if u128::from(others) != above_sign {
        return None;
    }

    let half = 1 << sign;
    let moved = build::offset(work, subject, half);
    let order = if op == Op::Eq { Op::Lt } else { Op::Ge };
    let after = build::compare(work, order, moved, scalar.unsigned(), 2 * half);
    Some(work.if_smaller(site, after)?.noting(work, |work| {
        let subject = work.text(subject);
        format!(
            "The sides are equal if all bits of {subject} above bit {sign} are copies of it, which is from -{half} to {} as a signed number. Adding {half} turns -{half} into 0, and anything less wraps around to a huge unsigned number.",
            half - 1
        )
    }))
}

/// The one bit that stands opposite a higher one wherever the wirings differ, and the mask of those higher bits.
fn bit_compared_with_others(left: &Wiring, right: &Wiring) -> Option<(usize, u64)> {
    let mut common = None;
    let mut others = 0;
    for (&a, &b) in left.bits().iter().zip(right.bits()) {
        if a == b {
            continue;
        }
        let lower = source_bit(a.min(b))?;
        if is_flipped(a) || is_flipped(b) || *common.get_or_insert(lower) != lower {
            return None;
        }
        others |= 1 << source_bit(a.max(b))?;
    }
    Some((common?, others))
}
