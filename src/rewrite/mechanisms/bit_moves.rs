//! Rewrites shifts, masks and conversions of one integer from where each bit ends up, and merges tests of its bits.

use super::{build, chains};
use crate::analysis::wiring::{BitTest, Motion, Wiring, source_bit};
use crate::ir::{Id, Op, Scalar, Type, Value};
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use crate::rule::View;
use smallvec::{SmallVec, smallvec};

pub const MOVES: &[Op] = &[
    Op::And,
    Op::Or,
    Op::Xor,
    Op::Not,
    Op::Cast,
    Op::Bitcast,
    Op::Shl,
    Op::Shr,
    Op::Mul,
    Op::Neg,
    Op::Add,
    Op::Select,
    Op::Rotl,
    Op::Rotr,
    Op::UnpackLow,
    Op::UnpackHigh,
];
pub const TESTS: &[Op] = &[
    Op::Eq,
    Op::Ne,
    Op::Lt,
    Op::Le,
    Op::Gt,
    Op::Ge,
    Op::And,
    Op::Or,
    Op::LogicAnd,
    Op::LogicOr,
];

/// Motions, then bitwise operations with constants.
#[derive(Clone, Debug)]
struct Plan {
    motions: SmallVec<[Motion; 3]>,
    masks: SmallVec<[(Op, u64); 2]>,
}

/// The bits of a result that come from its source, that are constant ones, and that come flipped.
#[derive(Clone, Copy)]
struct Wanted {
    carried: u64,
    ones: u64,
    flipped: u64,
}

pub fn rewire(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let (after, source, target) = rewired(work, site.node)?;
    let is_plainer = work.arena.under_sign_casts(after) == source
        && work.arena.under_sign_casts(site.node) != source;
    (is_plainer || work.gain(site, after) > 0)
        .then(|| Proposal::new(after).noting(work, |work| describe(&work.text(source), &target)))
}

/// The shortest way to get the bits of `id` from their source, with that source and those bits.
pub fn rewired(work: &mut Workspace, id: Id) -> Option<(Id, Id, Wiring)> {
    let (arena, ty) = (&work.arena, work.arena.ty(id));
    if !ty.scalar.is_machine_int()
        || !Wiring::may_open(arena, id)
        || !arena
            .args(id)
            .iter()
            .any(|&arg| Wiring::may_open(arena, arg))
    {
        return None;
    }
    let target = Wiring::of(arena, id);
    let source = target
        .source
        .filter(|&source| source != id && arena.scalar(source).is_machine_int())?;
    let after = match plans(&Wiring::identity(arena, source), &target)
        .into_iter()
        .min_by_key(Plan::cost)
    {
        _ if target.bits().iter().all(|&wire| source_bit(wire).is_none()) => work
            .arena
            .int(ty, bits_where(&target, |wire| wire == 1).into()),
        Some(plan) if plan.cost() <= 2 => plan.build(work, source, ty),
        plan => {
            by_sign(work, source, &target, ty).or_else(|| Some(plan?.build(work, source, ty)))?
        }
    };
    (after != id).then_some((after, source, target))
}

fn bits_where(wiring: &Wiring, holds: impl Fn(u8) -> bool) -> u64 {
    wiring
        .bits()
        .iter()
        .enumerate()
        .fold(0, |bits, (at, &wire)| bits | u64::from(holds(wire)) << at)
}

/// The ways to get `target` from its source with one shift, or two for a sign, one conversion and two masks.
fn plans(source: &Wiring, target: &Wiring) -> SmallVec<[Plan; 8]> {
    let carried = target
        .bits()
        .iter()
        .enumerate()
        .filter_map(|(at, &wire)| Some((at, source_bit(wire)?)));
    let Some((to, from)) = carried.min_by_key(|&(_, bit)| bit) else {
        return SmallVec::new();
    };
    let top = target
        .bits()
        .iter()
        .filter_map(|&wire| source_bit(wire))
        .max()
        .unwrap_or(from);
    let mut shapes: SmallVec<[SmallVec<[Motion; 3]>; 12]> = SmallVec::new();
    for is_signed in [false, true] {
        let shift = if to > from {
            Some(Motion::Left(to - from))
        } else {
            (to < from).then_some(Motion::Right {
                count: from - to,
                is_signed,
            })
        };
        if source.width == target.width {
            shapes.push(shift.into_iter().collect());
            continue;
        }
        for resize in [false, true].map(|is_signed| Motion::Resize {
            width: target.width,
            is_signed,
        }) {
            shapes.extend(
                [[Some(resize), shift], [shift, Some(resize)]]
                    .map(|motions| motions.into_iter().flatten().collect()),
            );
        }
    }
    if source.width == target.width {
        let up = source.width - 1 - top;
        shapes.extend((up + from > to).then(|| {
            smallvec![
                Motion::Left(up),
                Motion::Right {
                    count: up + from - to,
                    is_signed: true
                }
            ]
        }));
        shapes.push(smallvec![Motion::Rotate(
            (to + source.width - from) % source.width
        )]);
    }
    let wanted = Wanted {
        carried: bits_where(target, |wire| wire > 1),
        ones: bits_where(target, |wire| wire == 1),
        flipped: bits_where(target, |wire| wire > 1 && wire & 1 == 1),
    };
    let new_shapes = shapes
        .iter()
        .enumerate()
        .filter(|&(at, shape)| !shapes[..at].contains(shape));
    new_shapes
        .filter_map(|(_, motions)| Plan::new(source, target, wanted, motions.clone()))
        .collect()
}

impl Plan {
    fn new(
        source: &Wiring,
        target: &Wiring,
        wanted: Wanted,
        mut motions: SmallVec<[Motion; 3]>,
    ) -> Option<Plan> {
        motions.retain(|motion| !matches!(motion, Motion::Left(0) | Motion::Rotate(0)));
        let moved = motions
            .iter()
            .try_fold(*source, |wiring, &motion| match motion {
                Motion::Left(count) | Motion::Right { count, .. } if count >= wiring.width => None,
                _ => Some(wiring.moved(motion)),
            })?;
        if target
            .bits()
            .iter()
            .zip(moved.bits())
            .any(|(&wanted, &found)| wanted > 1 && wanted / 2 != found / 2)
        {
            return None;
        }
        let Wanted {
            carried,
            ones,
            flipped,
        } = wanted;
        let forced = bits_where(&moved, |wire| wire > 1) & !carried;
        let masks: SmallVec<[(Op, u64); 2]> = match (forced, flipped) {
            (_, 0) if forced & !ones == 0 => smallvec![(Op::Or, ones)],
            (0, _) => smallvec![(Op::Xor, ones | flipped)],
            _ => smallvec![
                (Op::And, carried),
                (if flipped == 0 { Op::Or } else { Op::Xor }, ones | flipped)
            ],
        };
        Some(Plan {
            motions,
            masks: masks
                .into_iter()
                .filter(|&(op, mask)| op == Op::And || mask != 0)
                .collect(),
        })
    }

    fn cost(&self) -> usize {
        self.motions.len() + self.masks.len()
    }

    fn build(&self, work: &mut Workspace, source: Id, ty: Type) -> Id {
        let with_sign = |work: &mut Workspace, id: Id, is_signed: bool| {
            let scalar = work.arena.scalar(id);
            work.arena.reinterpret(
                id,
                if is_signed {
                    scalar.signed()
                } else {
                    scalar.unsigned()
                },
            )
        };
        let moved = self
            .motions
            .iter()
            .fold(source, |id, &motion| match motion {
                Motion::Left(count) => build::with_constant(work, Op::Shl, id, count as i128),
                Motion::Rotate(count) => build::with_constant(work, Op::Rotl, id, count as i128),
                Motion::Right { count, is_signed } => {
                    let id = with_sign(work, id, is_signed);
                    build::with_constant(work, Op::Shr, id, count as i128)
                }
                Motion::Resize { width, is_signed } => {
                    let id = if width > work.arena.scalar(id).bits() as usize {
                        with_sign(work, id, is_signed)
                    } else {
                        id
                    };
                    work.arena.cast(id, ty.scalar)
                }
            });
        let moved = work.arena.reinterpret(moved, ty.scalar);
        self.masks.iter().fold(moved, |id, &(op, mask)| {
            build::with_constant(work, op, id, mask.into())
        })
    }
}

/// Where only the source's top bit gets through, a choice between two constants.
fn by_sign(work: &mut Workspace, source: Id, target: &Wiring, ty: Type) -> Option<Id> {
    let scalar = work.arena.scalar(source);
    if target
        .bits()
        .iter()
        .any(|&wire| source_bit(wire).is_some_and(|bit| bit + 1 != scalar.bits() as usize))
    {
        return None;
    }
    let [if_set, if_clear] = [1, 0].map(|bit| {
        Value::from_bits(
            ty.scalar,
            bits_where(
                target,
                |wire| if wire > 1 { wire & 1 != bit } else { wire == 1 },
            )
            .into(),
        )
    });
    let is_negative = build::compare(work, Op::Lt, source, scalar.signed(), 0);
    Some(build::choose(work, is_negative, if_set, if_clear))
}

/// "Bits 4..7 are bits 0..3 of x; the others are constant."
fn describe(source: &str, wiring: &Wiring) -> String {
    const MOST_FIELDS: usize = 3;
    let carried: Vec<(usize, u8)> = wiring
        .bits()
        .iter()
        .copied()
        .enumerate()
        .filter(|&(_, wire)| wire > 1)
        .collect();
    let fields: Vec<&[(usize, u8)]> = carried
        .chunk_by(|a, b| b.0 == a.0 + 1 && (b.1 == a.1 + 2 || b.1 == a.1))
        .collect();
    let span = |from: usize, to: usize| {
        if from == to {
            format!("bit {from}")
        } else {
            format!("bits {from}..{to}")
        }
    };
    let field = |field: &&[(usize, u8)]| {
        let ((from, first), (to, last)) = (field[0], field[field.len() - 1]);
        let bits = span(
            source_bit(first).unwrap_or(0),
            source_bit(last).unwrap_or(0),
        );
        format!(
            "{bits} of {source}{} in {}",
            if first & 1 == 1 { ", flipped," } else { "" },
            span(from, to)
        )
    };
    match fields.len() {
        0 => format!("No bit of {source} gets through."),
        1..=MOST_FIELDS => format!(
            "Both forms have {}{}.",
            crate::diagnostic::listed(fields.iter().map(field), "and"),
            if carried.len() < wiring.width {
                ", and constants elsewhere"
            } else {
                ""
            }
        ),
        _ => format!("Both forms put the same bits of {source} in the same places."),
    }
}

pub fn merge_tests(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let (arena, op) = (&work.arena, work.arena.op(site.node));
    if arena.scalar(site.node) != Scalar::Bool {
        return None;
    }
    let (after, test) = if op.is_comparison() {
        let is_wired = arena
            .args(site.node)
            .iter()
            .any(|&arg| Wiring::may_open(arena, arena.under_sign_casts(arg)));
        let has_constant = arena
            .args(site.node)
            .iter()
            .any(|&arg| arena.op(arg) == Op::Const)
            || BitTest::of(arena, site.node)?.other.is_some();
        let test = is_wired.then(|| BitTest::of(arena, site.node))??;
        Some((write(work, test), test))
            .filter(|&(after, _)| work.gain(site, after) >= i64::from(has_constant))?
    } else {
        // `a || b` is the opposite of `!a && !b`.
        let oriented = |test: BitTest| {
            if View::of(op).op == Op::Or {
                test.negated()
            } else {
                test
            }
        };
        let operands = chains::operands(work, site, false)
            .filter(|operands| operands.len() <= chains::MOST_PAIRED)?;
        let tests: SmallVec<[_; 8]> = operands
            .iter()
            .map(|&id| BitTest::of(arena, id).map(oriented))
            .collect();
        chains::pairs(operands.len()).find_map(|(a, b)| {
            let test = oriented(tests[a]?.and(tests[b]?)?);
            let merged = write(work, test);
            let after = chains::with_merged(work, op, &operands, (a, b), merged);
            (work.gain(site, after) > 0).then_some((after, test))
        })?
    };
    Some(Proposal::new(after).noting(work, |work| describe_test(work, test)))
}

fn describe_test(work: &Workspace, test: BitTest) -> String {
    let subject = work.text(test.subject);
    let BitTest { mask, value, .. } = test;
    let (relation, agreement) = if test.holds_if_equal {
        ("are", "agree in")
    } else {
        ("are not", "differ somewhere in")
    };
    match test.other.map(|other| work.text(other)) {
        _ if mask == 0 => format!("The bits of {subject} cannot change the answer."),
        Some(other) if value == 0 => {
            format!("This asks whether {subject} and {other} {agreement} the bits {mask:#x}.")
        }
        Some(other) => {
            format!(
                "This asks whether the bits {mask:#x} of the xor of {subject} and {other} {relation} {value:#x}."
            )
        }
        None => format!("This asks whether the bits {mask:#x} of {subject} {relation} {value:#x}."),
    }
}

fn write(work: &mut Workspace, test: BitTest) -> Id {
    let subject = test.other.map_or(test.subject, |other| {
        work.arena.apply(Op::Xor, &[test.subject, other])
    });
    let (
        ty,
        BitTest {
            mask,
            value,
            holds_if_equal,
            ..
        },
    ) = (work.arena.ty(subject), test);
    let (scalar, either) = (ty.scalar, |op: Op| {
        if holds_if_equal {
            op
        } else {
            op.negated().unwrap_or(op)
        }
    });
    let (low, value, mask) = (
        i128::from(!mask & scalar.mask() as u64),
        i128::from(value),
        i128::from(mask),
    );
    let is_top = low & (low + 1) == 0;
    match test.other {
        _ if mask == 0 => work.arena.int(ty.with(Scalar::Bool), holds_if_equal.into()),
        Some(other) if low == 0 && value == 0 => {
            work.arena.apply(either(Op::Eq), &[test.subject, other])
        }
        _ if low == 0 => build::compare(work, either(Op::Eq), subject, scalar, value),
        _ if is_top && mask.count_ones() == 1 => build::compare(
            work,
            either(if value == 0 { Op::Ge } else { Op::Lt }),
            subject,
            scalar.signed(),
            0,
        ),
        _ if is_top && value == 0 => {
            build::compare(work, either(Op::Lt), subject, scalar.unsigned(), low + 1)
        }
        _ if is_top && value == mask => {
            build::compare(work, either(Op::Ge), subject, scalar.unsigned(), mask)
        }
        _ => {
            let masked = build::with_constant(work, Op::And, subject, mask);
            build::compare(work, either(Op::Eq), masked, scalar, value)
        }
    }
}
