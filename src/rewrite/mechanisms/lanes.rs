//! Follows the lanes of vectors through swizzles, `vec` and lane-wise operations.

use crate::eval;
use crate::ir::{Arena, Id, Ids, Op, Swizzle, Type, Value};
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use smallvec::SmallVec;

/// A scalar, or one lane of a vector.
type Source = (Id, u8);
type Sources = SmallVec<[Source; 4]>;

pub fn simplify(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let (arena, node) = (&work.arena, site.node);
    let (op, ty, &first) = (arena.op(node), arena.ty(node), arena.args(node).first()?);
    if !ty.is_vector() && !arena.ty(first).is_vector() {
        return None;
    }
    let (after, least_gain, note) = match op {
        Op::Dot => return sparse_dot(work, site),
        Op::Any | Op::All => (
            arena.as_op::<1>(first, Op::Splat)?[0],
            0,
            "Every lane holds the same condition.",
        ),
        Op::Swizzle if arena.op(first).is_lanewise() && work.is_unshared(first) => {
            let picked = arena.operands(first).into_iter().map(|operand| {
                let sources: Sources = Swizzle(work.arena[node].detail)
                    .lanes(ty.lanes)
                    .map(|lane| source(&work.arena, operand, lane))
                    .collect();
                assemble(&mut work.arena, &sources)
            });
            let picked: Ids = picked.collect::<Option<_>>()?;
            let operation = work.arena[first];
            (
                work.arena
                    .detailed(operation.op, ty, operation.detail, &picked),
                1,
                "Only these lanes of the operands are needed.",
            )
        }
        Op::Swizzle | Op::Vec => {
            let sources: Sources = (0..ty.lanes)
                .map(|lane| source(arena, node, lane))
                .collect();
            let is_shallower =
                op == Op::Swizzle && matches!(arena.op(first), Op::Swizzle | Op::Vec | Op::Splat);
            (
                assemble(&mut work.arena, &sources)?,
                i64::from(!is_shallower),
                "",
            )
        }
        _ if op.is_lanewise()
            && arena
                .args(node)
                .iter()
                .all(|&arg| matches!(arena.op(arg), Op::Splat | Op::Const)) =>
        {
            let scalars: Ids = arena
                .operands(node)
                .into_iter()
                .map(|arg| lane_node(&mut work.arena, (arg, 0)))
                .collect();
            let scalar = work
                .arena
                .detailed(op, ty.lane(), work.arena[node].detail, &scalars);
            (
                work.arena.broadcast(scalar, ty.lanes),
                0,
                "Every lane computes the same.",
            )
        }
        _ => return None,
    };
    (after != node && work.gain(site, after) >= least_gain)
        .then(|| Proposal::new(after).noting(work, |_| note.to_owned()))
}

/// Where a lane of `id` comes from.
fn source(arena: &Arena, mut id: Id, mut lane: u8) -> Source {
    loop {
        match arena.op(id) {
            Op::Splat => (id, lane) = (arena.arg(id, 0), 0),
            Op::Swizzle => {
                (id, lane) = (
                    arena.arg(id, 0),
                    Swizzle(arena[id].detail)
                        .lanes(lane + 1)
                        .last()
                        .unwrap_or(0),
                )
            }
            Op::Vec => {
                for &part in arena.args(id) {
                    id = part;
                    match lane.checked_sub(arena.ty(part).lanes) {
                        Some(rest) => lane = rest,
                        None => break,
                    }
                }
            }
            _ => return (id, lane),
        }
    }
}

fn lane_node(arena: &mut Arena, (id, lane): Source) -> Id {
    let (id, lane) = source(arena, id, lane);
    match arena.value(id) {
        Some(value) => arena.constant(value, 1),
        None if arena.ty(id).is_vector() => arena.detailed(
            Op::Swizzle,
            arena.ty(id).lane(),
            Swizzle::new([lane]).0,
            &[id],
        ),
        None => id,
    }
}

/// The shortest way to write a value with these lanes.
fn assemble(arena: &mut Arena, sources: &[Source]) -> Option<Id> {
    let (vector, lanes) = (sources.first()?.0, sources.iter().map(|&(_, lane)| lane));
    let ty = Type::new(arena.scalar(vector), sources.len() as u8);
    let is_one_vector = sources.iter().all(|&(id, _)| id == vector)
        && arena.ty(vector).is_vector()
        && arena.op(vector) != Op::Const;
    if is_one_vector && lanes.clone().eq(0..arena.ty(vector).lanes) {
        return Some(vector);
    }
    if is_one_vector
        && ty.lanes <= 4
        && lanes
            .clone()
            .all(|lane| usize::from(lane) < Swizzle::LETTERS.len())
    {
        return Some(arena.detailed(Op::Swizzle, ty, Swizzle::new(lanes).0, &[vector]));
    }
    let parts: Ids = sources
        .iter()
        .map(|&source| lane_node(arena, source))
        .collect();
    Some(if ty.is_vector() {
        arena.node(Op::Vec, ty, &parts)
    } else {
        parts[0]
    })
}

/// A dot product with a constant vector, without the lanes that it multiplies by zero.
fn sparse_dot(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let (needs, [a, b]) = (
        work.ring_laws(site.node)?,
        work.arena.as_op(site.node, Op::Dot)?,
    );
    let (vector, factors) = eval::literal_lanes(&work.arena, b)
        .map(|factors| (a, factors))
        .or_else(|| Some((b, eval::literal_lanes(&work.arena, a)?)))?;
    let scalar = work.arena.scalar(site.node);
    let mut total = None;
    for (&factor, lane) in factors
        .iter()
        .zip(0..)
        .filter(|(factor, _)| eval::convert(**factor, crate::ir::Scalar::Bool).is_true())
    {
        let (term, constant) = (
            lane_node(&mut work.arena, (vector, lane)),
            work.arena.constant(factor, 1),
        );
        let product = if factor == Value::whole(scalar, 1) {
            term
        } else {
            work.build(Op::Mul, &[term, constant])
        };
        total = Some(total.map_or(product, |total| work.build(Op::Add, &[total, product])));
    }
    let after = total.unwrap_or_else(|| work.arena.constant(Value::zero(scalar), 1));
    let is_one_lane = work.arena.op(after) == Op::Swizzle;
    (work.gain(site, after) >= i64::from(!is_one_lane)).then(|| {
        Proposal::new(after)
            .assuming(needs)
            .noting(work, |_| "A lane times zero adds nothing.".to_owned())
    })
}
