//! Demanded bits: takes out of an operand the work on bits that its user ignores.
//!
//! This is a backward analysis. A mask of the bits that matter goes down from user to operand, and each operation says
//! which bits of its operands can reach those. `(x + 8) & 7` demands three bits of the sum. A carry only moves up, so
//! the 8 cannot change them, and the sum is bypassed: `x & 7`.
//!
//! Invariant: a pruned part agrees with the old one in the demanded bits, and perhaps in no other.

pub mod demand;

use super::common::bitwise::is_bitwise;
use super::common::{bits, build};
use super::{Mechanism, Stage};
use crate::ir::Op::{self, *};
use crate::ir::{Assumptions, Id};
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use demand::{
    KnownBits, all_bits, and_below, bits_compared, demand, is_subset, lowest_bit, sign_bit,
};

pub static MECHANISM: Mechanism = Mechanism::new(
    "demanded-bits",
    "Work on bits that nothing reads can go.",
    &[Stage::AfterRules.on(
        &[And, Or, Shl, Shr, Cast, Mul, Rem, Lt, Le, Gt, Ge],
        simplify,
    )],
);

const DEEPEST: u32 = 5;

fn simplify(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let mut args = work.arena.operands(site.node);
    let scalar = work.arena.scalar(args[0]);
    if !scalar.is_machine_int() {
        return None;
    }

    for position in 0..args.len() {
        let operand = args[position];
        if work.arena.args(operand).is_empty() {
            continue;
        }
        let mut pruner = Pruner {
            work,
            rests_on: Assumptions::NONE,
        };
        let mask = match pruner.demand_of_root(site.node, position) {
            Some(mask) if mask != all_bits(scalar) => mask,
            _ => continue,
        };
        let pruned = pruner.prune(operand, mask, DEEPEST);
        if pruned == operand {
            continue;
        }

        let rests_on = pruner.rests_on;
        args[position] = pruned;
        let after = work.arena.with_args(site.node, &args);
        let proposal = work.if_smaller(site, after)?.assuming(rests_on);
        return Some(proposal.noting(work, |work| {
            let operand = work.text(operand);
            let pruned = work.text(pruned);
            let bits = bits::mask_text(mask);
            format!("The result reads only {bits} of {operand}, and in those it equals {pruned}.")
        }));
    }
    None
}

struct Pruner<'a> {
    work: &'a mut Workspace,
    /// What the known bits that were used rest on.
    rests_on: Assumptions,
}

impl Pruner<'_> {
    fn known(&mut self, id: Id) -> KnownBits {
        let facts = self.work.knowledge.facts(&self.work.arena, id);
        self.rests_on |= facts.rests_on;
        let Some(bits) = facts.int() else {
            return KnownBits::default();
        };
        KnownBits {
            zeros: bits.zeros,
            ones: bits.ones,
        }
    }

    /// The bits of the operand at `position` that `root` reads, where all of `root` matters.
    fn demand_of_root(&mut self, root: Id, position: usize) -> Option<u64> {
        let arena = &self.work.arena;
        let args = arena.operands(root);
        if arena.op(root).is_comparison() {
            let read = bits_compared(arena, root).filter(|_| position == 0)?;
            // A carry brings the low bits of a sum in again, unless it is only the sign that is read.
            let is_promising =
                read.is_power_of_two() || is_bitwise(arena, arena.under_sign_casts(args[0]));
            return is_promising.then_some(read);
        }
        let scalar = arena.scalar(root);
        if !scalar.is_machine_int() {
            return None;
        }
        self.demand(root, &args, position, all_bits(scalar))
    }

    /// The bits of `args[position]` that can reach the bits `mask` of `id`, by what is known of the other operand.
    fn demand(&mut self, id: Id, args: &[Id], position: usize, mask: u64) -> Option<u64> {
        let other = match self.work.arena.op(id) {
            And | Or | Mul => self.known(args[1 - position]),
            Add | Sub if mask & 1 == 0 => self.known(args[1 - position]),
            _ => KnownBits::default(),
        };
        demand(&self.work.arena, id, args, position, mask, other)
    }

    /// An expression that has the bits `mask` of `id`.
    fn prune(&mut self, id: Id, mask: u64, depth: u32) -> Id {
        if self.work.arena.op(id) == Const {
            return id;
        }
        // Facts that were looked up to no effect must not count as assumed.
        let rested_on = self.rests_on;
        let KnownBits { zeros, ones } = self.known(id);
        if is_subset(mask, zeros | ones) {
            let ty = self.work.arena.ty(id);
            return self.work.arena.int(ty, (ones & mask).into());
        }
        self.rests_on = rested_on;
        if depth == 0 || self.work.arena.args(id).is_empty() {
            return id;
        }

        if let Some(inner) = self.bypass(id, mask) {
            return self.prune(inner, mask, depth - 1);
        }
        self.rests_on = rested_on;
        // Another user may demand other bits.
        if !self.work.is_unshared(id) {
            return id;
        }

        // One operand at a time, since what each is asked for depends on what the other has become.
        let mut args = self.work.arena.operands(id);
        for position in 0..args.len() {
            if let Some(demanded) = self.demand(id, &args, position, mask) {
                args[position] = self.prune(args[position], demanded, depth - 1);
            }
        }
        if self.work.arena.args(id) == &args[..] {
            self.rests_on = rested_on;
            return id;
        }
        build::reduced(self.work, id, &args)
    }

    /// An operand, or something under it, that has the bits `mask` of `id` already.
    fn bypass(&mut self, id: Id, mask: u64) -> Option<Id> {
        let arena = &self.work.arena;
        let op = arena.op(id);
        let scalar = arena.scalar(id);
        let args = arena.operands(id);
        let keeps_first = match op {
            And | Or | Xor | Add | Sub | Rem | Mod => {
                return self.unchanged_operand(op, [args[0], args[1]], mask);
            }
            // Where the bound is taken, it and the operand agree in all these bits.
            Max | Min if scalar.is_unsigned() => {
                let bound = arena.value(args[1])?.bits as u64;
                let from_end = if op == Max { bound } else { !bound };
                from_end & all_bits(scalar) < lowest_bit(mask)
            }
            Neg | Abs => mask == 1,
            Mul => mask == 1 && self.known(args[1]).ones & 1 == 1,
            Cast => return self.narrowed_and_widened(id, mask),
            // An arithmetic shift keeps the sign.
            Shr if scalar.is_signed() && mask == sign_bit(scalar) => true,
            Shr | Shl => return self.shifted_and_back(id, mask),
            _ => false,
        };
        keeps_first.then_some(args[0])
    }

    /// The operand whose bits `mask` the other one cannot change.
    fn unchanged_operand(&mut self, op: Op, args: [Id; 2], mask: u64) -> Option<Id> {
        let known = args.map(|arg| self.known(arg));
        for position in 0..2 {
            let own = known[position];
            let other = known[1 - position];
            let adds_nothing = is_subset(and_below(mask), other.zeros);
            let is_unchanged = match op {
                And => is_subset(mask, own.zeros | other.ones),
                Or => is_subset(mask, own.ones | other.zeros),
                Xor => is_subset(mask, other.zeros),
                Add => adds_nothing,
                Sub => position == 0 && adds_nothing,
                // A remainder is the dividend less a multiple of the divisor, unless that is 0.
                _ => position == 0 && adds_nothing && other.ones != 0,
            };
            if is_unchanged {
                return Some(args[position]);
            }
        }
        None
    }

    /// `i32(u8(x))` has the low eight bits of `x`.
    fn narrowed_and_widened(&mut self, id: Id, mask: u64) -> Option<Id> {
        let arena = &mut self.work.arena;
        let scalar = arena.scalar(id);
        let narrowed = arena.under_sign_casts(arena.arg(id, 0));
        let [original] = arena.as_op(narrowed, Cast)?;
        let narrow = arena.scalar(narrowed);
        let is_round_trip = arena.scalar(original).signed() == scalar.signed();
        if !narrow.is_machine_int() || !is_round_trip || !is_subset(mask, all_bits(narrow)) {
            return None;
        }
        Some(arena.reinterpret(original, scalar))
    }

    /// `(x << 4) >> 4` has all but the top four bits of `x`.
    fn shifted_and_back(&mut self, id: Id, mask: u64) -> Option<Id> {
        let arena = &mut self.work.arena;
        let op = arena.op(id);
        let scalar = arena.scalar(id);
        let [shifted, count_back] = arena.as_op(id, op)?;
        let opposite = if op == Shr { Shl } else { Shr };
        let [original, count] = arena.as_op(arena.under_sign_casts(shifted), opposite)?;
        let count = arena.value(count)?.bits;
        if count != arena.value(count_back)?.bits {
            return None;
        }

        let count = count as u32 & (scalar.bits() - 1);
        let surviving = match op {
            Shr => all_bits(scalar) >> count,
            _ => all_bits(scalar) << count,
        };
        is_subset(mask, surviving).then(|| arena.reinterpret(original, scalar))
    }
}
