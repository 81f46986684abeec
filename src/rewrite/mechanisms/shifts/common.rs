//! Does a shift once, afterwards, where several parts are shifted alike.
//!
//! `(a << 1) | ((b << 1) + 88)` is `(a | (b + 44)) << 1`. Each part is read as another, shifted, and a constant is shifted
//! back. A part may differ from that in the bits that the shift vacates, as long as an `&` clears them in the end:
//! `~(a >> n) & (b >> n)` is `(~a & b) >> n`.
//!
//! Invariant: outside the vacated bits, a part equals its unshifted form, shifted.

use super::distributes;
use crate::eval;
use crate::ir::{Arena, Id, Op, Scalar, Value};
use crate::rewrite::workspace::{Proposal, Site, Workspace};

const DEEPEST: u32 = 3;

pub fn shift_afterwards(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let scalar = arena.scalar(site.node);
    let [left, right] = arena.as_op(site.node, arena.op(site.node))?;
    let model = first_shift(arena, left, DEEPEST - 1)?;
    let shift = Shift::of(arena, model)?;
    if Shift::of(arena, first_shift(arena, right, DEEPEST - 1)?)? != shift {
        return None;
    }

    let whole = shift
        .undo(work, site.node, DEEPEST)
        .filter(|whole| whole.is_exact)?;
    let shifted = work.arena.with_args(model, &[whole.node, shift.count]);
    let shifted = work.arena.reinterpret(shifted, scalar);
    Some(work.if_smaller(site, shifted)?.noting(work, |work| {
        let count = work.text(shift.count);
        format!("The distributive law: each part is shifted by {count}, so that is done once, afterwards.")
    }))
}

/// The shift that the leftmost operands lead to.
fn first_shift(arena: &Arena, id: Id, depth: u32) -> Option<Id> {
    use Op::*;
    let id = arena.under_sign_casts(id);
    match arena.op(id) {
        Shl | Shr => Some(id),
        And | Or | Xor | Not | Add | Sub => {
            first_shift(arena, arena.arg(id, 0), depth.checked_sub(1)?)
        }
        _ => None,
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Shift {
    op: Op,
    count: Id,
    /// The type that is shifted, whose sign says what a shift right brings in.
    scalar: Scalar,
}

/// What a part is before the shift.
struct Unshifted {
    node: Id,
    /// Whether shifting it gives the vacated bits of the part too.
    is_exact: bool,
}

impl Shift {
    fn of(arena: &Arena, id: Id) -> Option<Shift> {
        let op = arena.op(id);
        let scalar = arena.scalar(id);
        (matches!(op, Op::Shl | Op::Shr) && scalar.is_machine_int()).then(|| Shift {
            op,
            count: arena.arg(id, 1),
            scalar,
        })
    }

    fn copies_sign(self) -> bool {
        self.op == Op::Shr && self.scalar.is_signed()
    }

    fn undo(self, work: &mut Workspace, id: Id, depth: u32) -> Option<Unshifted> {
        let arena = &work.arena;
        let id = arena.under_sign_casts(id);
        let op = arena.op(id);
        if Shift::of(arena, id) == Some(self) {
            let node = arena.arg(id, 0);
            return Some(Unshifted {
                node,
                is_exact: true,
            });
        }
        if op == Op::Const {
            return self.undo_constant(&mut work.arena, id);
        }
        if op != Op::Not && !distributes(self.op, op) {
            return None;
        }

        let operands = arena.operands(id);
        let first = self.undo(work, operands[0], depth.checked_sub(1)?)?;
        if op == Op::Not {
            let node = work.arena.apply(op, &[first.node]);
            let is_exact = first.is_exact && self.copies_sign();
            return Some(Unshifted { node, is_exact });
        }
        let second = self.undo(work, operands[1], depth - 1)?;
        let is_exact = match op {
            Op::And if !self.copies_sign() => first.is_exact || second.is_exact,
            // Stray low bits must not carry or borrow.
            Op::Add if !first.is_exact && !second.is_exact => return None,
            Op::Sub if !second.is_exact => return None,
            _ => first.is_exact && second.is_exact,
        };
        let node = work.arena.apply(op, &[first.node, second.node]);
        Some(Unshifted { node, is_exact })
    }

    fn undo_constant(self, arena: &mut Arena, id: Id) -> Option<Unshifted> {
        let constant = Value::from_bits(self.scalar, arena.value(id)?.bits);
        let count = Value::from_bits(self.scalar, arena.value(self.count)?.bits);
        let opposite = if self.op == Op::Shl { Op::Shr } else { Op::Shl };
        let unshifted = eval::apply(opposite, self.scalar, &[constant, count]);
        Some(Unshifted {
            node: arena.constant(unshifted, arena.ty(id).lanes),
            is_exact: eval::apply(self.op, self.scalar, &[unshifted, count]) == constant,
        })
    }
}
