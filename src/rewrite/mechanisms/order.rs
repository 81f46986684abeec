//! The one order of a sum's terms: recurrences, then terms by their first variable, then the constant.
//!
//! It depends only on what the terms look like, so the same terms always give the same sum.

use crate::ir::{Arena, Id, Op};
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use smallvec::{SmallVec, smallvec};
use std::cmp::Ordering;

/// Terms, each with whether it is subtracted.
pub type Summands = SmallVec<[(Id, bool); 8]>;

pub fn terms(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let is_sum =
        |id: Id| matches!(arena.op(id), Op::Add | Op::Sub) && arena.ty(id) == arena.ty(site.node);
    let needs = work
        .ring_laws(site.node)
        .filter(|_| !site.user.is_some_and(is_sum))?;
    // Reordering floats changes their rounding, which a mere matter of form does not justify.
    if !needs.is_empty() && !arena.varies_in_any_loop(site.node) {
        return None;
    }
    let (mut summands, mut pending): (Summands, Summands) =
        (Summands::new(), smallvec![(site.node, false)]);
    while let Some((id, is_subtracted)) = pending.pop() {
        match arena.args(id) {
            &[a, b] if is_sum(id) && (id == site.node || work.uses.count(id) <= 1) => {
                pending.push((b, is_subtracted ^ (arena.op(id) == Op::Sub)));
                pending.push((a, is_subtracted));
            }
            _ => summands.push((id, is_subtracted)),
        }
    }
    let after = join(&mut work.arena, summands).filter(|&after| after != site.node)?;
    (work.gain(site, after) >= 0).then(|| Proposal::new(after).assuming(needs))
}

/// The sum of `summands` in order, except that it starts with one that is added.
pub fn join(arena: &mut Arena, mut summands: Summands) -> Option<Id> {
    let is_term_then_constant = matches!(summands[..], [(term, _), (last, _)] if arena.op(last) == Op::Const && arena.op(term) != Op::Const);
    if summands.len() > 1 && !is_term_then_constant {
        let mut keyed: SmallVec<[_; 8]> = summands
            .iter()
            .map(|&(id, is_subtracted)| (rank(arena, id), id, is_subtracted))
            .collect();
        keyed.sort_by(|a, b| {
            a.0.cmp(&b.0)
                .then_with(|| compare_shapes(arena, a.1, b.1))
                .then(a.2.cmp(&b.2))
        });
        summands
            .iter_mut()
            .zip(&keyed)
            .for_each(|(summand, &(_, id, is_subtracted))| *summand = (id, is_subtracted));
    }
    join_as_listed(arena, summands)
}

/// The sum of `summands` as they come, except that it starts with one that is added.
pub fn join_as_listed(arena: &mut Arena, mut summands: Summands) -> Option<Id> {
    let first_added = summands
        .iter()
        .position(|&(_, is_subtracted)| !is_subtracted)
        .unwrap_or(0);
    summands.get_mut(..=first_added)?.rotate_right(1);
    let (first, is_subtracted) = summands[0];
    let start = if is_subtracted {
        arena.apply(Op::Neg, &[first])
    } else {
        first
    };
    Some(
        summands[1..]
            .iter()
            .fold(start, |sum, &(term, is_subtracted)| {
                arena.apply(if is_subtracted { Op::Sub } else { Op::Add }, &[sum, term])
            }),
    )
}

fn rank(arena: &Arena, id: Id) -> (u8, Name<'_>) {
    const DEEPEST: usize = 12;
    let class = match arena.op(id) {
        Op::Recurrence => 0,
        // Beside a recurrence, so that it can take them in.
        _ if arena.varies_in_any_loop(id) => 2,
        Op::Const => 3,
        _ => 1,
    };
    let leftmost = std::iter::successors(Some(id), |&id| {
        arena
            .args(id)
            .iter()
            .copied()
            .find(|&arg| arena.op(arg) != Op::Const)
    });
    let named = leftmost
        .take(DEEPEST)
        .find(|&id| matches!(arena.op(id), Op::Var | Op::Recurrence));
    (class, Name::new(named.map_or("", |id| arena.name(id))))
}

/// A name that sorts `x2` before `x10`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Name<'a>(&'a [u8], usize, &'a [u8]);

impl Name<'_> {
    fn new(name: &str) -> Name<'_> {
        let (stem, digits) = name
            .as_bytes()
            .split_at(name.len() - name.bytes().rev().take_while(u8::is_ascii_digit).count());
        Name(stem, digits.len(), digits)
    }
}

/// Orders by the first difference. Equal parts are one node, so only one path has to be followed. Where that is long,
/// as between the terms of a run of `let`, the older part comes first.
fn compare_shapes(arena: &Arena, mut a: Id, mut b: Id) -> Ordering {
    const DEEPEST: usize = 32;
    for _ in 0..DEEPEST {
        let head = |id: Id| {
            let is_named = matches!(arena.op(id), Op::Var | Op::Field | Op::Recurrence);
            let (name, detail) = if is_named {
                (arena.name(id), 0)
            } else {
                ("", arena[id].detail)
            };
            (
                arena.op(id),
                Name::new(name),
                arena.value(id).map(|value| value.bits),
                detail,
                arena.ty(id),
                arena.args(id).len(),
            )
        };
        let differing = arena
            .args(a)
            .iter()
            .zip(arena.args(b))
            .find(|(a, b)| a != b);
        match (head(a).cmp(&head(b)), differing) {
            (Ordering::Equal, Some((&inner_a, &inner_b))) => (a, b) = (inner_a, inner_b),
            (ordering, _) => return ordering,
        }
    }
    a.cmp(&b)
}

/// Puts a constant second, where the operation allows, so that equal operations look alike.
pub fn constant_last(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let [a, b] = arena.as_op(site.node, arena.op(site.node))?;
    let op = arena.op(site.node).mirrored().filter(|_| {
        arena
            .value(a)
            .is_some_and(|value| value.scalar.is_machine_int())
            && !arena.is_literal(b)
    })?;
    Some(Proposal::new(work.arena.apply(op, &[b, a])))
}
