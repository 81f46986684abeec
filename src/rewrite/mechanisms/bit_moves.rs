//! Rewrites shifts, masks and conversions of one integer from where each bit ends up.
//!
//! The analysis [`Wiring`] says which bit of the source each bit of the result is. This searches for the shortest way
//! to wire them so: at most one shift (two, to copy a sign), one conversion and two masks. `i32(i8(u32(x) >> 24))` has
//! bits 24 to 31 of `x` at the bottom and copies of bit 31 above them, and so has `x >> 24`.
//!
//! Invariant: a plan is run on the wires before it is taken, and has to give every bit of the target.

use super::common::bits::span_text;
use super::common::build;
use super::{Mechanism, Stage};
use crate::analysis::wiring::{Motion, ONE, Wire, Wiring, is_flipped, source_bit};
use crate::diagnostic::listed;
use crate::ir::Op::{
    self, Add, And, Bitcast, Cast, Lt, Mul, Neg, Not, Or, Rotl, Rotr, Select, Shl, Shr, Sub,
    UnpackHigh, UnpackLow, Xor,
};
use crate::ir::{Families, Id, Type, Value};
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use smallvec::{SmallVec, smallvec};

/// What can move bits. A choice can too, where it tests one.
const MOVERS: Families = Families::BITWISE
    .or(Families::SHIFT)
    .or(Families::CONVERSION)
    .or(Families::LOGIC);

pub static MECHANISM: Mechanism = Mechanism::new(
    "bit-moves",
    "Shifts, masks and conversions that put the same bits in the same places are equal.",
    &[
        Stage::AfterRules
            .on(&[And, Or, Xor, Not, Shl, Shr, Rotl, Rotr], rewire)
            .needing(MOVERS),
        Stage::AfterRules
            .on(&[Cast, Bitcast, UnpackLow, UnpackHigh], rewire)
            .needing(MOVERS),
        Stage::AfterRules
            .on(&[Mul, Neg, Add, Sub, Select], rewire)
            .needing(MOVERS),
    ],
);

type Motions = SmallVec<[Motion; 3]>;

/// Motions, then bitwise operations with constants.
struct Plan {
    motions: Motions,
    masks: SmallVec<[(Op, u64); 2]>,
}

/// The shortest expression with the wiring of another.
pub struct Rewired {
    pub after: Id,
    source: Id,
    wiring: Wiring,
}

fn rewire(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let rewired = rewired(work, site.node)?;
    let is_source = |id: Id| work.arena.under_sign_casts(id) == rewired.source;
    let proposal = if is_source(rewired.after) && !is_source(site.node) {
        Proposal::new(rewired.after)
    } else {
        work.if_smaller(site, rewired.after)?
    };
    Some(proposal.noting(work, |work| {
        describe(&work.text(rewired.source), &rewired.wiring)
    }))
}

pub fn rewired(work: &mut Workspace, id: Id) -> Option<Rewired> {
    let arena = &work.arena;
    let ty = arena.ty(id);
    let moves_bits = |&id: &Id| Wiring::may_open(arena, id);
    if !ty.scalar.is_machine_int() || !moves_bits(&id) || !arena.args(id).iter().any(moves_bits) {
        return None;
    }
    let wiring = Wiring::of(arena, id);
    let source = wiring.source?;
    if source == id || !arena.scalar(source).is_machine_int() {
        return None;
    }

    let after = shortest(work, source, &wiring, ty)?;
    (after != id).then_some(Rewired {
        after,
        source,
        wiring,
    })
}

/// The shortest expression that wires `source` as `target` says, if there is a short one.
pub fn shortest(work: &mut Workspace, source: Id, target: &Wiring, ty: Type) -> Option<Id> {
    /// A comparison and a choice.
    const COST_BY_SIGN: usize = 2;

    let wanted = Wanted::of(target);
    if wanted.carried == 0 {
        return Some(work.arena.int(ty, wanted.ones.into()));
    }
    let start = Wiring::identity(&work.arena, source);
    let plans = candidates(start.width, target)?
        .into_iter()
        .filter_map(|motions| Plan::new(&start, target, wanted, motions));
    let plan = plans.min_by_key(Plan::cost);

    let is_short = plan
        .as_ref()
        .is_some_and(|plan| plan.cost() <= COST_BY_SIGN);
    if !is_short && let Some(choice) = by_sign(work, source, target, ty) {
        return Some(choice);
    }
    Some(plan?.build(work, source, ty))
}

/// The positions whose wires pass `test`, as a mask.
fn bits_where(wiring: &Wiring, test: impl Fn(Wire) -> bool) -> u64 {
    let mut mask = 0;
    for (position, &wire) in wiring.bits().iter().enumerate() {
        mask |= u64::from(test(wire)) << position;
    }
    mask
}

fn is_carried(wire: Wire) -> bool {
    source_bit(wire).is_some()
}

/// The bits of a result, by kind.
#[derive(Clone, Copy)]
struct Wanted {
    /// Those that come from the source.
    carried: u64,
    /// Those of them that come flipped.
    flipped: u64,
    /// The constant ones.
    ones: u64,
}

impl Wanted {
    fn of(target: &Wiring) -> Wanted {
        Wanted {
            carried: bits_where(target, is_carried),
            flipped: bits_where(target, is_flipped),
            ones: bits_where(target, |wire| wire == ONE),
        }
    }
}

/// The motions that would put the lowest bit that `target` carries in its place, from a source of this width.
fn candidates(width: usize, target: &Wiring) -> Option<SmallVec<[Motions; 8]>> {
    let source_bits = target.bits().iter().filter_map(|&wire| source_bit(wire));
    let from = source_bits.clone().min()?;
    let top = source_bits.max()?;
    let is_lowest = |&wire: &Wire| source_bit(wire) == Some(from);
    let to = target.bits().iter().position(is_lowest)?;

    let mut candidates = SmallVec::<[Motions; 8]>::new();
    let mut offer = |mut motions: Motions| {
        motions.retain(|motion| !matches!(motion, Motion::Left(0) | Motion::Rotate(0)));
        if !candidates.contains(&motions) {
            candidates.push(motions);
        }
    };
    for is_signed in [false, true] {
        let shift = match to.checked_sub(from) {
            Some(count) => Motion::Left(count),
            None => Motion::Right {
                count: from - to,
                is_signed,
            },
        };
        if width == target.width {
            offer(smallvec![shift]);
            continue;
        }
        for is_signed in [false, true] {
            let resize = Motion::Resize {
                width: target.width,
                is_signed,
            };
            offer(smallvec![resize, shift]);
            offer(smallvec![shift, resize]);
        }
    }

    if width == target.width {
        // Up to the top and down again extends the sign of a field.
        let up = width - 1 - top;
        if up + from > to {
            let down = Motion::Right {
                count: up + from - to,
                is_signed: true,
            };
            offer(smallvec![Motion::Left(up), down]);
        }
        offer(smallvec![Motion::Rotate((to + width - from) % width)]);
    }
    Some(candidates)
}

impl Plan {
    /// `motions` with the masks that finish the job, if they bring every bit of `target` to its place.
    fn new(start: &Wiring, target: &Wiring, wanted: Wanted, motions: Motions) -> Option<Plan> {
        let mut moved = *start;
        for &motion in &motions {
            if let Motion::Left(count) | Motion::Right { count, .. } = motion
                && count >= moved.width
            {
                return None;
            }
            moved = moved.moved(motion);
        }
        for (&wire, &found) in target.bits().iter().zip(moved.bits()) {
            if is_carried(wire) && source_bit(wire) != source_bit(found) {
                return None;
            }
        }

        // These bits of the source arrive where the target has a constant.
        let stray = bits_where(&moved, is_carried) & !wanted.carried;
        let is_covered_by_ones = wanted.flipped == 0 && stray & !wanted.ones == 0;
        let mut masks = SmallVec::new();
        if stray != 0 && !is_covered_by_ones {
            masks.push((And, wanted.carried));
        }
        if wanted.flipped != 0 {
            masks.push((Xor, wanted.ones | wanted.flipped));
        } else if wanted.ones != 0 {
            masks.push((Or, wanted.ones));
        }
        Some(Plan { motions, masks })
    }

    fn cost(&self) -> usize {
        self.motions.len() + self.masks.len()
    }

    fn build(&self, work: &mut Workspace, source: Id, ty: Type) -> Id {
        let mut id = source;
        for &motion in &self.motions {
            id = match motion {
                Motion::Left(count) => build::with_constant(work, Shl, id, count as i128),
                Motion::Rotate(count) => build::with_constant(work, Rotl, id, count as i128),
                Motion::Right { count, is_signed } => {
                    let operand = with_sign(work, id, is_signed);
                    build::with_constant(work, Shr, operand, count as i128)
                }
                Motion::Resize { width, is_signed } => {
                    if width > work.arena.scalar(id).bits() as usize {
                        id = with_sign(work, id, is_signed);
                    }
                    work.arena.cast(id, ty.scalar)
                }
            };
        }
        id = work.arena.reinterpret(id, ty.scalar);
        for &(op, mask) in &self.masks {
            id = build::with_constant(work, op, id, mask.into());
        }
        id
    }
}

fn with_sign(work: &mut Workspace, id: Id, is_signed: bool) -> Id {
    let own = work.arena.scalar(id);
    let scalar = if is_signed {
        own.signed()
    } else {
        own.unsigned()
    };
    work.arena.reinterpret(id, scalar)
}

/// Where only the source's top bit gets through, a choice between two constants.
fn by_sign(work: &mut Workspace, source: Id, target: &Wiring, ty: Type) -> Option<Id> {
    let scalar = work.arena.scalar(source);
    let top = scalar.bits() as usize - 1;
    let mut source_bits = target.bits().iter().filter_map(|&wire| source_bit(wire));
    if source_bits.any(|bit| bit != top) {
        return None;
    }
    let wanted = Wanted::of(target);
    let if_clear = wanted.ones | wanted.flipped;
    let if_set = if_clear ^ wanted.carried;
    let [if_set, if_clear] =
        [if_set, if_clear].map(|bits| Value::from_bits(ty.scalar, bits.into()));
    let is_negative = build::compare(work, Lt, source, scalar.signed(), 0);
    Some(build::choose(work, is_negative, if_set, if_clear))
}

/// One bit that comes from the source.
#[derive(Clone, Copy)]
struct Connection {
    from: usize,
    to: usize,
    is_flipped: bool,
}

impl Connection {
    /// Whether `next` goes on with the same field: with the next bit of the source, or with a copy of this one.
    fn continues(&self, next: &Connection) -> bool {
        next.to == self.to + 1
            && next.is_flipped == self.is_flipped
            && (next.from == self.from + 1 || next.from == self.from)
    }
}

/// "Both forms have bits 0..3 of x moved to bits 4..7, and zeros elsewhere."
fn describe(source: &str, wiring: &Wiring) -> String {
    const MOST_FIELDS: usize = 3;
    let mut connections = Vec::new();
    for (to, &wire) in wiring.bits().iter().enumerate() {
        if let Some(from) = source_bit(wire) {
            connections.push(Connection {
                from,
                to,
                is_flipped: is_flipped(wire),
            });
        }
    }

    let mut fields = Vec::new();
    for field in connections.chunk_by(Connection::continues) {
        let first = field[0];
        let last = field[field.len() - 1];
        let from = span_text(first.from, last.from);
        let to = span_text(first.to, last.to);
        let flipped = if first.is_flipped { ", flipped," } else { "" };
        let place = if last.to - first.to > last.from - first.from {
            format!("in {to} (bit {} is copied upward)", last.from)
        } else if first.from == first.to {
            "in place".to_owned()
        } else {
            format!("moved to {to}")
        };
        fields.push(format!("{from} of {source}{flipped} {place}"));
    }

    let elsewhere = if connections.len() == wiring.width {
        ""
    } else if wiring.bits().contains(&ONE) {
        ", and the same constant bits elsewhere"
    } else {
        ", and zeros elsewhere"
    };
    match fields.len() {
        0 => format!("No bit of {source} reaches the result."),
        1..=MOST_FIELDS => format!("Both forms have {}{elsewhere}.", listed(fields, "and")),
        _ => format!(
            "Both forms put the same bits of {source} in the same places, as :explain shows."
        ),
    }
}
