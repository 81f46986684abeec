//! Takes out of an operand the work on bits that its user ignores.

use crate::ir::{Assumptions, Id, Ids, Op, Value};
use crate::rewrite::workspace::{Proposal, Site, Workspace};

pub const OPERATIONS: &[Op] = &[
    Op::And,
    Op::Or,
    Op::Shl,
    Op::Shr,
    Op::Cast,
    Op::Mul,
    Op::Lt,
    Op::Ge,
];

const DEEPEST: u32 = 5;

pub fn simplify(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let (arena, node) = (&work.arena, site.node);
    let (op, mut args, own) = (
        arena.op(node),
        arena.operands(node),
        arena.scalar(arena.arg(node, 0)),
    );
    if !own.is_machine_int()
        || arena.args(args[0]).is_empty() && args.iter().all(|&arg| arena.args(arg).is_empty())
    {
        return None;
    }
    let all = own.mask() as u64;
    let mut pruner = Pruner {
        work,
        rests_on: Assumptions::NONE,
    };
    let (position, mask) = (0..args.len())
        .filter(|&at| !pruner.work.arena.args(args[at]).is_empty())
        .collect::<smallvec::SmallVec<[_; 2]>>()
        .into_iter()
        .find_map(|at| {
            pruner.rests_on = Assumptions::NONE;
            let mask = match op {
                Op::Lt | Op::Ge => {
                    (at == 0 && own.is_signed() && pruner.work.arena.int_value(args[1]) == Some(0))
                        .then_some(all ^ all >> 1)?
                }
                _ if !pruner.work.arena.scalar(node).is_machine_int() => return None,
                _ => pruner.demand(
                    node,
                    &args,
                    at,
                    pruner.work.arena.scalar(node).mask() as u64,
                )?,
            };
            let pruned = if mask == all {
                args[at]
            } else {
                pruner.prune(args[at], mask, DEEPEST)
            };
            (std::mem::replace(&mut args[at], pruned) != pruned).then_some((at, mask))
        })?;
    let (rests_on, after) = (pruner.rests_on, work.arena.with_args(node, &args));
    let note = |work: &mut Workspace| {
        format!(
            "Only the bits {mask:#x} of {} matter here.",
            work.text(work.arena.arg(node, position))
        )
    };
    (work.gain(site, after) > 0).then(|| Proposal::new(after).assuming(rests_on).noting(work, note))
}

/// All bits up to the highest of `mask`: those that can carry into it.
fn and_below(mask: u64) -> u64 {
    u64::MAX.checked_shr(mask.leading_zeros()).unwrap_or(0)
}

struct Pruner<'a> {
    work: &'a mut Workspace,
    rests_on: Assumptions,
}

impl Pruner<'_> {
    /// The bits of `id` that are known to be 0, and those known to be 1.
    fn known(&mut self, id: Id) -> (u64, u64) {
        let facts = self.work.knowledge.facts(&self.work.arena, id);
        self.rests_on |= facts.rests_on;
        facts.int().map_or((0, 0), |bits| (bits.zeros, bits.ones))
    }

    /// The bits of the operand at `position` that can reach the bits `mask` of `id`, on the operands `args`.
    fn demand(&mut self, id: Id, args: &[Id], position: usize, mask: u64) -> Option<u64> {
        let arena = &self.work.arena;
        let (op, scalar, own) = (arena.op(id), arena.scalar(id), arena.scalar(args[position]));
        let (all, width) = (own.mask() as u64, scalar.bits());
        let count = arena
            .value(args[args.len() - 1])
            .map(|count| count.bits as u32 & (width - 1));
        let sign_if = |is_read: bool| {
            if is_read && own.is_signed() {
                all ^ all >> 1
            } else {
                0
            }
        };
        let demanded = match (op, position) {
            _ if !own.is_machine_int() => return None,
            (Op::And, _) => mask & !self.known(args[1 - position]).0,
            (Op::Or, _) => mask & !self.known(args[1 - position]).1,
            (Op::Xor | Op::Not | Op::Select, _) => mask,
            (Op::Add | Op::Sub | Op::Neg, _) => and_below(mask),
            (Op::Mul, _) => and_below(mask)
                .checked_shr(self.known(args[1 - position]).0.trailing_ones())
                .unwrap_or(0),
            (Op::Shl | Op::Shr | Op::Rotl | Op::Rotr, 1) => u64::from(width - 1),
            (Op::Shl, _) => count.map_or(and_below(mask), |count| mask >> count),
            (Op::Shr, _) => count.map_or(!and_below(mask & mask.wrapping_neg()) | mask, |count| {
                mask << count | sign_if(mask & !(all >> count) != 0)
            }),
            (Op::Cast, _) => mask | sign_if(mask & !all != 0),
            _ => return None,
        };
        Some(demanded & all)
    }

    /// An expression that has the bits `mask` of `id`.
    fn prune(&mut self, id: Id, mask: u64, depth: u32) -> Id {
        let (ty, before) = (self.work.arena.ty(id), self.rests_on);
        if self.work.arena.op(id) == Op::Const {
            return id;
        }
        let (zeros, ones) = self.known(id);
        if mask & !(zeros | ones) == 0 {
            return self.work.arena.int(ty, (ones & mask).into());
        }
        self.rests_on = before;
        if depth == 0 || self.work.arena.args(id).is_empty() {
            return id;
        }
        if let Some(inner) = self.bypass(id, mask) {
            return self.prune(inner, mask, depth - 1);
        }
        self.rests_on = before;
        let mut args: Ids = self.work.arena.operands(id);
        // One operand at a time, since what each is asked for depends on what the other has become.
        for at in (0..args.len())
            .filter(|_| self.work.is_unshared(id))
            .collect::<smallvec::SmallVec<[_; 3]>>()
        {
            if let Some(demanded) = self.demand(id, &args, at, mask) {
                args[at] = self.prune(args[at], demanded, depth - 1);
            }
        }
        if self.work.arena.args(id) == &args[..] {
            self.rests_on = before;
            return id;
        }
        super::build::reduced(self.work, id, &args)
    }

    /// An operand, or something under it, that has the bits `mask` of `id` already.
    fn bypass(&mut self, id: Id, mask: u64) -> Option<Id> {
        let arena = &self.work.arena;
        let (op, scalar, args) = (arena.op(id), arena.scalar(id), arena.operands(id));
        let inner = arena.under_sign_casts(args[0]);
        let mut keeps = |own: usize| {
            let ((zeros, ones), (other_zeros, other_ones)) =
                (self.known(args[own]), self.known(args[1 - own]));
            let is_kept = match op {
                Op::And => mask & !(zeros | other_ones) == 0,
                Op::Or => mask & !(ones | other_zeros) == 0,
                Op::Xor => mask & !other_zeros == 0,
                Op::Rem | Op::Mod => {
                    own == 0 && other_ones != 0 && and_below(mask) & !other_zeros == 0
                }
                _ => (op == Op::Add || own == 0) && and_below(mask) & !other_zeros == 0,
            };
            is_kept.then_some(args[own])
        };
        match op {
            Op::And | Op::Or | Op::Xor | Op::Add | Op::Sub | Op::Rem | Op::Mod => {
                keeps(0).or_else(|| keeps(1))
            }
            // Where the bound is taken, it and the operand agree in all these bits.
            Op::Max | Op::Min if scalar.is_unsigned() => {
                let bound = self.work.arena.value(args[1])?.bits;
                let distance = if op == Op::Max {
                    bound
                } else {
                    !bound & scalar.mask()
                };
                (distance < u128::from(mask & mask.wrapping_neg())).then_some(args[0])
            }
            Op::Neg | Op::Abs if mask == 1 => Some(args[0]),
            Op::Mul if mask == 1 && self.known(args[1]).1 & 1 == 1 => Some(args[0]),
            // Narrowed and widened again.
            Op::Cast => {
                let (arena, [wide]) = (&self.work.arena, self.work.arena.as_op(inner, Op::Cast)?);
                let is_kept = arena.scalar(inner).is_machine_int()
                    && arena.scalar(wide).signed() == scalar.signed()
                    && u128::from(mask) <= arena.scalar(inner).mask();
                is_kept.then(|| self.work.arena.reinterpret(wide, scalar))
            }
            // An arithmetic shift keeps the sign.
            Op::Shr if scalar.is_signed() && u128::from(mask) == Value::sign_bit(scalar) => {
                Some(args[0])
            }
            // Shifted away and back.
            Op::Shr | Op::Shl => {
                let arena = &self.work.arena;
                let ([value, first], second) = (
                    arena.as_op(inner, if op == Op::Shr { Op::Shl } else { Op::Shr })?,
                    arena.value(args[1])?.bits,
                );
                let (all, count) = (scalar.mask() as u64, second as u32 & (scalar.bits() - 1));
                let is_kept = arena.value(first)?.bits == second
                    && mask
                        & !(if op == Op::Shr {
                            all >> count
                        } else {
                            all << count
                        })
                        == 0;
                is_kept.then(|| self.work.arena.reinterpret(value, scalar))
            }
            _ => None,
        }
    }
}
