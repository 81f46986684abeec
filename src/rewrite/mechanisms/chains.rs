//! Brings together the operands of a chain such as `a & b & c` that repeat, cancel or are constants.

use crate::eval;
use crate::ir::{Assumptions, Id, Op, Scalar, Value};
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use crate::rule::View;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

pub const OPERATIONS: &[Op] = &[
    Op::And,
    Op::Or,
    Op::Xor,
    Op::LogicAnd,
    Op::LogicOr,
    Op::Min,
    Op::Max,
    Op::Mul,
];

/// How many links that are used elsewhere too one chain may look into.
const SHARED_LINKS: usize = 16;

pub type Operands = SmallVec<[Id; 8]>;

/// The longest chain in which every pair of operands is looked at.
pub const MOST_PAIRED: usize = 8;

/// Each two positions below `count`, the lesser first.
pub fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(|second| (0..second).map(move |first| (first, second)))
}

/// The chain of `operands` with `merged` in place of the first of two, and without the second.
pub fn with_merged(
    work: &mut Workspace,
    op: Op,
    operands: &[Id],
    (first, second): (usize, usize),
    merged: Id,
) -> Id {
    let kept = operands
        .iter()
        .enumerate()
        .filter(|&(at, _)| at != second)
        .map(|(at, &id)| if at == first { merged } else { id });
    kept.reduce(|chain, id| work.arena.apply(op, &[chain, id]))
        .unwrap_or(merged)
}

/// The operands of the chain that ends at `site`, left to right; `None` in the middle of a chain.
pub fn operands(work: &Workspace, site: Site, opens_shared: bool) -> Option<Operands> {
    let (arena, op) = (&work.arena, View::of(work.arena.op(site.node)).op);
    let is_link = |id: Id| View::of(arena.op(id)).op == op;
    if site.user.is_some_and(is_link) {
        return None;
    }
    let (mut found, mut shared_left) =
        (Operands::new(), if opens_shared { SHARED_LINKS } else { 0 });
    let mut pending: SmallVec<[(Id, bool); 8]> = smallvec![(site.node, true)];
    while let Some((id, is_under_own)) = pending.pop() {
        let is_own = id == site.node || (is_under_own && work.uses.count(id) <= 1);
        if is_link(id) && (is_own || shared_left > 0) {
            shared_left -= usize::from(!is_own);
            pending.extend(arena.args(id).iter().rev().map(|&arg| (arg, is_own)));
        } else {
            found.push(id);
        }
    }
    Some(found)
}

pub fn regroup(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let (own, ty) = (work.arena.op(site.node), work.arena.ty(site.node));
    let op = View::of(own).op;
    let needs = if op == Op::Mul {
        work.ring_laws(site.node)?
    } else {
        Assumptions::NONE
    };
    let all =
        operands(work, site, true).filter(|operands| operands.len() > 2 && !ty.scalar.is_weak())?;
    let mut counts = FxHashMap::<Id, usize>::default();
    all.iter()
        .for_each(|&id| *counts.entry(id).or_default() += 1);
    if matches!(op, Op::And | Op::Or)
        && let Some(&negation) = all.iter().find(|&&id| {
            work.arena
                .as_op(id, Op::Not)
                .is_some_and(|[inner]| counts.contains_key(&inner))
        })
    {
        let after = work.arena.int(ty, if op == Op::And { 0 } else { -1 });
        let note = |work: &mut Workspace| {
            format!(
                "It has both {} and {}.",
                work.text(work.arena.arg(negation, 0)),
                work.text(negation)
            )
        };
        return Some(Proposal::new(after).noting(work, note));
    }
    let (mut kept, mut constants, mut repeated) =
        (Operands::new(), SmallVec::<[Value; 2]>::new(), None);
    for &id in &all {
        match (work.arena.value(id), counts.remove(&id)) {
            (Some(value), _) => constants.push(value),
            (_, count) if op == Op::Mul || count == Some(1) => kept.push(id),
            (_, Some(count)) => {
                repeated = Some(id);
                kept.extend((op != Op::Xor || count % 2 == 1).then_some(id));
            }
            _ => {}
        }
    }
    if repeated.is_none() && constants.len() < 2 {
        return None;
    }
    let constant = constants
        .iter()
        .copied()
        .reduce(|a, b| eval::apply(op, ty.scalar, &[a, b]));
    if constant.is_some_and(|constant| op == Op::Mul && leaves_the_reals(constant, ty.scalar)) {
        return None;
    }
    kept.extend(constant.map(|constant| work.arena.constant(constant, ty.lanes)));
    let after = kept
        .into_iter()
        .reduce(|chain, id| work.arena.apply(own, &[chain, id]))
        .unwrap_or_else(|| work.arena.int(ty, 0));
    let note = |work: &mut Workspace| match repeated {
        Some(id) if op == Op::Xor => format!("{} cancels with itself.", work.text(id)),
        Some(id) => format!("{} counts once, however often it stands.", work.text(id)),
        None => "The constants meet.".to_owned(),
    };
    (work.gain(site, after) > 0).then(|| Proposal::new(after).assuming(needs).noting(work, note))
}

/// The chain with two like operands side by side, where `rewrite` makes something smaller of that pair.
pub fn bring_together(
    work: &mut Workspace,
    site: Site,
    mut rewrite: impl FnMut(&mut Workspace, Site) -> Option<Id>,
) -> Option<Proposal> {
    let op = work.arena.op(site.node);
    let is_chain = OPERATIONS.contains(&op)
        && op != Op::Mul
        && work
            .arena
            .args(site.node)
            .iter()
            .any(|&arg| View::of(work.arena.op(arg)).op == View::of(op).op);
    let all = is_chain
        .then(|| operands(work, site, false))?
        .filter(|all| (3..=MOST_PAIRED).contains(&all.len()))?;
    pairs(all.len()).find_map(|(a, b)| {
        let arena = &work.arena;
        let (first, second) = (
            arena.under_sign_casts(all[a]),
            arena.under_sign_casts(all[b]),
        );
        let is_common = |&part: &Id| arena.args(second).contains(&part);
        let is_alike = View::of(arena.op(first)).op == View::of(arena.op(second)).op
            && arena.args(first).iter().any(is_common);
        let pair = is_alike.then(|| work.arena.apply(op, &[all[a], all[b]]))?;
        let regrouped = Some(with_merged(work, op, &all, (a, b), pair))
            .filter(|&regrouped| regrouped != site.node)?;
        // The pair is tried as it would stand, with the use counts that it would have.
        work.uses
            .replace(&work.arena, site.node, regrouped, site.copies);
        let place = Site {
            node: pair,
            user: None,
            copies: 1,
        };
        let saves = rewrite(work, place).is_some_and(|rewritten| work.gain(place, rewritten) > 0);
        work.uses
            .replace(&work.arena, regrouped, site.node, site.copies);
        let note = |work: &mut Workspace| {
            format!(
                "This brings {} and {} together.",
                work.text(all[a]),
                work.text(all[b])
            )
        };
        (saves && work.gain(site, regrouped) >= 0)
            .then(|| Proposal::new(regrouped).noting(work, note))
    })
}

fn leaves_the_reals(product: Value, scalar: Scalar) -> bool {
    scalar.is_float()
        && (!product.float().is_finite()
            || product.bits & !Value::sign_bit(scalar) < 1 << (scalar.precision() - 1))
}
