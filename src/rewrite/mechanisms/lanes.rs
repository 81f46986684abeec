//! Copy propagation for vectors: follows each lane through swizzles, `vec` and broadcasts to where it comes from.
//!
//! `vec(a, b, c).zyx.x` is `c`. A swizzle also moves into a lane-wise operation, so that lanes which nothing reads are
//! not computed: `(vec(a, b) + vec(c, d)).x` is `a + c`.

use super::common::lookahead;
use super::{Mechanism, Stage};
use crate::eval;
use crate::ir::{Arena, Id, Ids, Op, Scalar, Swizzle, Type, Value};
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use smallvec::SmallVec;

pub static MECHANISM: Mechanism = Mechanism::new(
    "lanes",
    "A lane of a vector is read straight from the operand that supplies it.",
    &[Stage::AfterRules.on(Op::ALL, simplify)],
);

/// One lane of a vector, or a scalar as its own lane 0.
#[derive(Clone, Copy, Debug)]
struct Lane {
    of: Id,
    number: u8,
}

type Lanes = SmallVec<[Lane; 4]>;

fn simplify(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let &first = arena.args(site.node).first()?;
    if !arena.ty(site.node).is_vector() && !arena.ty(first).is_vector() {
        return None;
    }
    match arena.op(site.node) {
        Op::Dot => sparse_dot(work, site),
        Op::Any | Op::All => {
            let [condition] = arena.as_op(first, Op::Splat)?;
            let proposal = work.if_no_larger(site, condition)?;
            Some(proposal.saying(work, "Every lane holds the same condition."))
        }
        Op::Swizzle if arena.op(first).is_lanewise() && work.is_unshared(first) => {
            swizzle_operands(work, site, first)
        }
        Op::Swizzle | Op::Vec => reassemble(work, site, first),
        op if op.is_lanewise() => compute_once(work, site),
        _ => None,
    }
}

/// `(a + b).xy` as `a.xy + b.xy`.
fn swizzle_operands(work: &mut Workspace, site: Site, operation: Id) -> Option<Proposal> {
    let arena = &mut work.arena;
    let ty = arena.ty(site.node);
    let numbers = Swizzle(arena[site.node].detail).lanes(ty.lanes);
    let mut args = arena.operands(operation);
    for arg in &mut args {
        let lanes = sources(arena, *arg, numbers.clone());
        *arg = assemble(arena, &lanes)?;
    }
    let model = arena[operation];
    let after = arena.detailed(model.op, ty, model.detail, &args);
    let note = "Only these lanes of the operands are needed.";
    if let Some(proposal) = work.if_smaller(site, after) {
        return Some(proposal.saying(work, note));
    }

    // A constant that differs from lane to lane may be a 0 or a 1 in these.
    let is_constant = |&arg: &Id| work.arena.op(arg) == Op::Const;
    if !args.iter().any(is_constant) {
        return None;
    }
    lookahead::paying_off(work, site, after, |_| note.to_owned())
}

/// A swizzle or a `vec`, straight from the sources of its lanes.
fn reassemble(work: &mut Workspace, site: Site, first: Id) -> Option<Proposal> {
    let arena = &mut work.arena;
    let lanes = sources(arena, site.node, 0..arena.ty(site.node).lanes);
    let after = assemble(arena, &lanes)?;
    let skips_a_copy = arena.op(site.node) == Op::Swizzle
        && matches!(arena.op(first), Op::Swizzle | Op::Vec | Op::Splat);
    if skips_a_copy {
        work.if_no_larger(site, after)
    } else {
        work.if_smaller(site, after)
    }
}

/// An operation on broadcasts, as the broadcast of one operation.
fn compute_once(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &mut work.arena;
    let mut args = arena.operands(site.node);
    let is_uniform = |&arg: &Id| matches!(arena.op(arg), Op::Splat | Op::Const);
    if !args.iter().all(is_uniform) {
        return None;
    }
    for arg in &mut args {
        *arg = read(arena, source(arena, *arg, 0));
    }
    let model = arena[site.node];
    let scalar = arena.detailed(model.op, model.ty.lane(), model.detail, &args);
    let after = arena.broadcast(scalar, model.ty.lanes);
    let proposal = work.if_no_larger(site, after)?;
    Some(proposal.saying(work, "Every lane computes the same."))
}

fn sources(arena: &Arena, vector: Id, numbers: impl Iterator<Item = u8>) -> Lanes {
    numbers
        .map(|number| source(arena, vector, number))
        .collect()
}

/// Where a lane of `vector` comes from.
fn source(arena: &Arena, vector: Id, number: u8) -> Lane {
    let mut lane = Lane { of: vector, number };
    while let Some(copied) = copied_from(arena, lane) {
        lane = copied;
    }
    lane
}

/// The lane of an operand that `lane` is a copy of.
fn copied_from(arena: &Arena, lane: Lane) -> Option<Lane> {
    let args = arena.args(lane.of);
    let of = *args.first()?;
    match arena.op(lane.of) {
        Op::Splat => Some(Lane { of, number: 0 }),
        Op::Swizzle => {
            let swizzle = Swizzle(arena[lane.of].detail);
            let number = swizzle.lanes(lane.number + 1).last()?;
            Some(Lane { of, number })
        }
        Op::Vec => {
            let mut number = lane.number;
            for &of in args {
                let width = arena.ty(of).lanes;
                if number < width {
                    return Some(Lane { of, number });
                }
                number -= width;
            }
            None
        }
        _ => None,
    }
}

/// The lane as a scalar.
fn read(arena: &mut Arena, lane: Lane) -> Id {
    if let Some(value) = arena.value(lane.of) {
        return arena.constant(value, 1);
    }
    let ty = arena.ty(lane.of);
    if !ty.is_vector() {
        return lane.of;
    }
    let Swizzle(detail) = Swizzle::new([lane.number]);
    arena.detailed(Op::Swizzle, ty.lane(), detail, &[lane.of])
}

/// The shortest way to write a value with these lanes.
fn assemble(arena: &mut Arena, lanes: &[Lane]) -> Option<Id> {
    let vector = lanes.first()?.of;
    let ty = Type::new(arena.scalar(vector), lanes.len() as u8);
    let is_one_vector = lanes.iter().all(|lane| lane.of == vector)
        && arena.ty(vector).is_vector()
        && arena.op(vector) != Op::Const;
    if is_one_vector {
        let numbers = lanes.iter().map(|lane| lane.number);
        if numbers.clone().eq(0..arena.ty(vector).lanes) {
            return Some(vector);
        }
        let letters = Swizzle::LETTERS.len() as u8;
        if ty.lanes <= letters && numbers.clone().all(|number| number < letters) {
            let Swizzle(detail) = Swizzle::new(numbers);
            return Some(arena.detailed(Op::Swizzle, ty, detail, &[vector]));
        }
    }

    let parts: Ids = lanes.iter().map(|&lane| read(arena, lane)).collect();
    if !ty.is_vector() {
        return Some(parts[0]);
    }
    Some(arena.node(Op::Vec, ty, &parts))
}

/// A dot product with a constant vector, without the lanes that it multiplies by zero.
fn sparse_dot(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let needs = work.ring_laws(site.node)?;
    let [a, b] = work.arena.as_op(site.node, Op::Dot)?;
    let (vector, factors) = match eval::literal_lanes(&work.arena, b) {
        Some(factors) => (a, factors),
        None => (b, eval::literal_lanes(&work.arena, a)?),
    };

    let scalar = work.arena.scalar(site.node);
    let mut total = None;
    for (number, &factor) in (0..).zip(&factors) {
        if !eval::convert(factor, Scalar::Bool).is_true() {
            continue;
        }
        let lane = source(&work.arena, vector, number);
        let mut term = read(&mut work.arena, lane);
        if factor != Value::whole(scalar, 1) {
            let factor = work.arena.constant(factor, 1);
            term = work.build(Op::Mul, &[term, factor]);
        }
        total = Some(match total {
            Some(earlier) => work.build(Op::Add, &[earlier, term]),
            None => term,
        });
    }

    let after = total.unwrap_or_else(|| work.arena.constant(Value::zero(scalar), 1));
    let proposal = if work.arena.op(after) == Op::Swizzle {
        work.if_no_larger(site, after)?
    } else {
        work.if_smaller(site, after)?
    };
    let proposal = proposal.assuming(needs);
    Some(proposal.saying(work, "A lane times zero adds nothing."))
}
