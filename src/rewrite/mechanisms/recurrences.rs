//! Scalar evolution: the laws of chains of recurrences.
//!
//! `{a0, +, a1, +, …}<L>` is `Σ ak · C(n, k)` in iteration `n`, so each law is an identity of integer polynomials,
//! and holds under wrap-around. Of two loops, the one whose name sorts later is taken as the inner one.

use crate::eval::binomial;
use crate::ir::{Arena, Id, Ids, Op, Value};
use crate::rewrite::workspace::{Proposal, Site, Workspace};

pub const OPERATIONS: &[Op] = &[
    Op::Recurrence,
    Op::Add,
    Op::Sub,
    Op::Neg,
    Op::Not,
    Op::Mul,
    Op::Shl,
    Op::Cast,
    Op::Pow,
];

/// The terms that a product may have. Up to here, the binomial factors fit in 32 bits.
const LONGEST_CHAIN: usize = 12;
/// Above this, multiplying out terms that are not constants takes tens of thousands of steps.
const HIGHEST_OPEN_POWER: i128 = 6;

pub fn evolve(work: &mut Workspace, site: Site) -> Option<Proposal> {
    if !work.arena.varies_in_any_loop(site.node) {
        return None;
    }
    let needs = work.ring_laws(site.node)?;
    let (recurrence, terms, law) = law(work, site.node)?;
    let (ty, loop_index) = (work.arena.ty(site.node), work.arena[recurrence].detail);
    let after = if let [only] = terms[..] {
        only
    } else {
        work.arena.detailed(Op::Recurrence, ty, loop_index, &terms)
    };
    Some(
        Proposal::new(after)
            .assuming(needs)
            .noting(work, |_| law.to_owned()),
    )
}

/// The operand that is a recurrence of the innermost loop, by position.
fn innermost(arena: &Arena, node: Id) -> Option<(usize, Id)> {
    let recurrences = arena
        .args(node)
        .iter()
        .copied()
        .enumerate()
        .filter(|&(_, arg)| arena.op(arg) == Op::Recurrence);
    recurrences.rev().max_by_key(|&(_, arg)| arena.name(arg))
}

/// The terms of `id` as a recurrence of the loop of `recurrence`. What does not vary in the loop is one term.
fn terms_in(arena: &Arena, id: Id, recurrence: Id) -> Option<Ids> {
    let own = arena[recurrence].detail;
    let is_invariant = |&id: &Id| !arena.varies_in(id, own);
    if arena.op(id) == Op::Recurrence && arena[id].detail == own {
        arena
            .args(id)
            .iter()
            .all(is_invariant)
            .then(|| arena.operands(id))
    } else {
        is_invariant(&id).then(|| Ids::from_slice(&[id]))
    }
}

fn law(work: &mut Workspace, node: Id) -> Option<(Id, Ids, &'static str)> {
    let arena = &work.arena;
    let (op, ty, args) = (arena.op(node), arena.ty(node), arena.operands(node));
    if op == Op::Recurrence {
        let (&last, rest) = args.split_last()?;
        let is_zero = arena
            .value(last)
            .is_some_and(|step| step.bits == 0 || step.any_float(|step| step == 0.0));
        return is_zero.then(|| (node, Ids::from_slice(rest), "A step of zero adds nothing."));
    }
    let (position, recurrence) = innermost(arena, node)?;
    let first = terms_in(arena, args[0], recurrence)?;
    let last = terms_in(arena, args[args.len() - 1], recurrence)?;
    let (terms, law) = match op {
        Op::Neg => (
            first.iter().map(|&term| work.build(op, &[term])).collect(),
            "Negating a recurrence negates each term.",
        ),
        Op::Not => {
            let terms = first
                .iter()
                .enumerate()
                .map(|(at, &term)| work.build(if at == 0 { Op::Not } else { Op::Neg }, &[term]));
            (
                terms.collect(),
                "~x is -x - 1, so the start is flipped and the steps negated.",
            )
        }
        Op::Add | Op::Sub => {
            let terms =
                (0..first.len().max(last.len())).map(|at| match (first.get(at), last.get(at)) {
                    (Some(&a), Some(&b)) => work.build(op, &[a, b]),
                    (None, Some(&b)) if op == Op::Sub => work.build(Op::Neg, &[b]),
                    (a, b) => *a.or(b).unwrap_or(&node),
                });
            let law = if first.len().min(last.len()) == 1 {
                "What does not change in the loop goes into the start."
            } else {
                "Recurrences of one loop combine term by term."
            };
            (terms.collect(), law)
        }
        Op::Shl if position == 0 && last.len() == 1 => (
            first
                .iter()
                .map(|&term| work.build(op, &[term, last[0]]))
                .collect(),
            "A shift scales each term.",
        ),
        Op::Mul if first.len().min(last.len()) == 1 => (
            product(work, &first, &last)?,
            "A factor that does not change in the loop scales each term.",
        ),
        Op::Mul => (
            product(work, &first, &last)?,
            "A product of recurrences is a longer chain.",
        ),
        Op::Pow if position == 0 && ty.scalar.is_int() => {
            let is_constant = first.iter().all(|&term| arena.op(term) == Op::Const);
            let highest = if is_constant {
                LONGEST_CHAIN as i128 - 1
            } else {
                HIGHEST_OPEN_POWER
            };
            let exponent = arena
                .int_value(args[1])
                .filter(|exponent| (2..=highest).contains(exponent))?;
            (
                (1..exponent).try_fold(first.clone(), |power, _| product(work, &power, &first))?,
                "A power of a recurrence is a longer chain.",
            )
        }
        Op::Cast
            if ty.scalar.is_int()
                && arena.scalar(recurrence).is_int()
                && ty.scalar.bits() <= arena.scalar(recurrence).bits() =>
        {
            (
                first
                    .iter()
                    .map(|&term| work.arena.cast(term, ty.scalar))
                    .collect(),
                "The low bits of a sum come from the low bits of its terms.",
            )
        }
        _ => return None,
    };
    Some((recurrence, terms, law))
}

/// `C(n, i) · C(n, j)` is the sum over `k` of `C(k, i) · C(i, k - j) · C(n, k)`.
fn product(work: &mut Workspace, first: &[Id], last: &[Id]) -> Option<Ids> {
    let (ty, length) = (work.arena.ty(first[0]), first.len() + last.len() - 1);
    if length > LONGEST_CHAIN.max(first.len()).max(last.len())
        || (length > LONGEST_CHAIN && first.len().min(last.len()) > 1)
    {
        return None;
    }
    let term = |work: &mut Workspace, k: usize| {
        let mut total = None;
        for (i, &a) in first.iter().enumerate().take(k + 1) {
            for (j, &b) in last.iter().enumerate().take(k + 1).skip(k - i) {
                let mut part = work.build(Op::Mul, &[a, b]);
                let factor = if i == 0 || j == 0 {
                    1
                } else {
                    binomial(k as u64, i) * binomial(i as u64, k - j)
                };
                if factor != 1 {
                    let factor = work
                        .arena
                        .constant(Value::whole(ty.scalar, factor as i32), ty.lanes);
                    part = work.build(Op::Mul, &[part, factor]);
                }
                total = Some(total.map_or(part, |total| work.build(Op::Add, &[total, part])));
            }
        }
        total
    };
    (0..length).map(|k| term(work, k)).collect()
}

/// Why an operation on a recurrence stays as it is written.
pub fn obstacle(work: &mut Workspace, site: Site) -> Option<String> {
    let (arena, node) = (&work.arena, site.node);
    let (_, recurrence) = innermost(arena, node).filter(|_| arena.op(node) != Op::Recurrence)?;
    let varying = arena
        .args(node)
        .iter()
        .find(|&&arg| terms_in(arena, arg, recurrence).is_none());
    let reason = match (arena.op(node), varying) {
        (_, Some(&other)) => {
            format!(
                "`{}` changes in loop {} and is no recurrence",
                work.text(other),
                arena.name(recurrence)
            )
        }
        (Op::Mul, _) => format!("its chain would pass the limit of {LONGEST_CHAIN} terms"),
        (Op::Pow, _)
            if arena
                .int_value(arena.arg(node, 1))
                .is_some_and(|exponent| exponent > 1) =>
        {
            "its chain would be too large to write out".to_owned()
        }
        (Op::Cast, _) => {
            "the recurrence may wrap or round where the converted value would not".to_owned()
        }
        _ => "its value is no polynomial in the iteration".to_owned(),
    };
    Some(format!(
        "`{}` cannot be computed as a recurrence, and stays as written: {reason}",
        work.text(node)
    ))
}
