//! Scalar evolution: the algebra of chains of recurrences.
//!
//! `{a0, +, a1, +, …}<L>` is a value that starts at `a0`, and that each iteration of the loop `L` increases by the rest
//! of the chain. Arithmetic on recurrences gives a recurrence: `{0, +, 1}<L> * 4 + p` is `{p, +, 4}<L>`, which a loop
//! can compute with one addition.
//!
//! Invariant: in iteration `n` the chain is `Σ ak · C(n, k)`. So each law is an identity of integer polynomials, and
//! holds under wrap-around. Of two loops, the one whose name sorts later is taken as the inner one.

use super::{Mechanism, Stage};
use crate::eval::binomial;
use crate::ir::Op::{self, *};
use crate::ir::{Arena, Id, Ids, Value};
use crate::rewrite::workspace::{Proposal, Site, Workspace};

pub static MECHANISM: Mechanism = Mechanism {
    obstacle,
    ..Mechanism::new(
        "recurrence",
        "Arithmetic on recurrences gives a recurrence.",
        &[Stage::AfterRules.on(
            &[Recurrence, Add, Sub, Neg, Not, Mul, Shl, Cast, Pow],
            evolve,
        )],
    )
};

/// The terms that a product may have. Up to here, the binomial factors fit in 32 bits.
const LONGEST_CHAIN: usize = 12;
/// Above this, multiplying out terms that are not constants takes tens of thousands of steps.
const HIGHEST_OPEN_POWER: i128 = 6;

/// The terms of a node as a recurrence, and the law that gives them.
struct Evolved {
    terms: Ids,
    law: &'static str,
}

fn evolve(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let node = site.node;
    if !work.arena.varies_in_any_loop(node) {
        return None;
    }
    let needs = work.ring_laws(node)?;
    let (recurrence, evolved) = if work.arena.op(node) == Recurrence {
        (node, without_zero_step(&work.arena, node)?)
    } else {
        let recurrence = innermost(&work.arena, node)?;
        (recurrence, by_law(work, node, recurrence)?)
    };

    let arena = &mut work.arena;
    let loop_index = arena[recurrence].detail;
    let after = match evolved.terms[..] {
        [only] => only,
        _ => arena.detailed(Recurrence, arena.ty(node), loop_index, &evolved.terms),
    };
    let proposal = Proposal::new(after).assuming(needs);
    Some(proposal.saying(work, evolved.law))
}

/// The first operand that is a recurrence of the innermost loop.
fn innermost(arena: &Arena, node: Id) -> Option<Id> {
    let operands = arena.args(node).iter().copied();
    let recurrences = operands.filter(|&arg| arena.op(arg) == Recurrence);
    recurrences.rev().max_by_key(|&arg| arena.name(arg))
}

/// The terms of `id` as a recurrence of the loop of `recurrence`. What does not vary in the loop is one term.
fn terms_in(arena: &Arena, id: Id, recurrence: Id) -> Option<Ids> {
    let loop_index = arena[recurrence].detail;
    let terms = if arena.op(id) == Recurrence && arena[id].detail == loop_index {
        arena.operands(id)
    } else {
        Ids::from_slice(&[id])
    };
    let varies = |&term: &Id| arena.varies_in(term, loop_index);
    if terms.iter().any(varies) {
        return None;
    }
    Some(terms)
}

fn without_zero_step(arena: &Arena, recurrence: Id) -> Option<Evolved> {
    let (&last, rest) = arena.args(recurrence).split_last()?;
    let step = arena.value(last)?;
    if step.bits != 0 && !step.any_float(|step| step == 0.0) {
        return None;
    }
    Some(Evolved {
        terms: Ids::from_slice(rest),
        law: "A step of zero adds nothing.",
    })
}

/// The operation `node`, one of whose operands is `recurrence`, as a recurrence of the same loop.
fn by_law(work: &mut Workspace, node: Id, recurrence: Id) -> Option<Evolved> {
    let arena = &work.arena;
    let op = arena.op(node);
    let scalar = arena.scalar(node);
    let args = arena.args(node);
    let is_first = args[0] == recurrence;
    let mut terms = terms_in(arena, args[0], recurrence)?;
    let others = terms_in(arena, args[args.len() - 1], recurrence)?;
    let has_invariant_operand = terms.len() == 1 || others.len() == 1;

    let law = match op {
        Neg => {
            for term in &mut terms {
                *term = work.build(Neg, &[*term]);
            }
            "Negating a recurrence negates each term."
        }
        Not => {
            terms[0] = work.build(Not, &[terms[0]]);
            for step in &mut terms[1..] {
                *step = work.build(Neg, &[*step]);
            }
            "~x is -x - 1, so the start is flipped and the steps negated."
        }
        Add | Sub => {
            combine(work, op, &mut terms, &others);
            if has_invariant_operand {
                "What does not change in the loop goes into the start."
            } else {
                "Recurrences of one loop combine term by term."
            }
        }
        Shl if is_first && others.len() == 1 => {
            for term in &mut terms {
                *term = work.build(Shl, &[*term, others[0]]);
            }
            "A shift scales each term."
        }
        Mul => {
            terms = product(work, &terms, &others)?;
            if has_invariant_operand {
                "A factor that does not change in the loop scales each term."
            } else {
                "A product of recurrences is a longer chain."
            }
        }
        Pow if is_first && scalar.is_int() => {
            let exponent = arena.int_value(args[1])?;
            terms = power(work, &terms, exponent)?;
            "A power of a recurrence is a longer chain."
        }
        Cast if keeps_only_low_bits(arena, node) => {
            for term in &mut terms {
                *term = work.arena.cast(*term, scalar);
            }
            "The low bits of a sum come from the low bits of its terms."
        }
        _ => return None,
    };
    Some(Evolved { terms, law })
}

fn keeps_only_low_bits(arena: &Arena, cast: Id) -> bool {
    let from = arena.scalar(arena.arg(cast, 0));
    let to = arena.scalar(cast);
    from.is_int() && to.is_int() && to.bits() <= from.bits()
}

/// Adds `others` to `terms` or subtracts them, term by term.
fn combine(work: &mut Workspace, op: Op, terms: &mut Ids, others: &[Id]) {
    for (position, &other) in others.iter().enumerate() {
        if let Some(term) = terms.get_mut(position) {
            *term = work.build(op, &[*term, other]);
        } else if op == Sub {
            terms.push(work.build(Neg, &[other]));
        } else {
            terms.push(other);
        }
    }
}

fn power(work: &mut Workspace, base: &[Id], exponent: i128) -> Option<Ids> {
    let is_constant = base.iter().all(|&term| work.arena.op(term) == Const);
    let highest = if is_constant {
        LONGEST_CHAIN as i128 - 1
    } else {
        HIGHEST_OPEN_POWER
    };
    if !(2..=highest).contains(&exponent) {
        return None;
    }
    let mut power = Ids::from_slice(base);
    for _ in 1..exponent {
        power = product(work, &power, base)?;
    }
    Some(power)
}

fn product(work: &mut Workspace, left: &[Id], right: &[Id]) -> Option<Ids> {
    let length = left.len() + right.len() - 1;
    let grows = left.len() > 1 && right.len() > 1;
    if grows && length > LONGEST_CHAIN {
        return None;
    }
    (0..length)
        .map(|k| product_term(work, left, right, k))
        .collect()
}

/// Term `k` of a product. `C(n, i) · C(n, j)` is the sum over `k` of `C(k, i) · C(i, k - j) · C(n, k)`.
fn product_term(work: &mut Workspace, left: &[Id], right: &[Id], k: usize) -> Option<Id> {
    let ty = work.arena.ty(left[0]);
    let mut total = None;
    for (i, &a) in left.iter().enumerate().take(k + 1) {
        for (j, &b) in right.iter().enumerate().take(k + 1).skip(k - i) {
            let mut part = work.build(Mul, &[a, b]);
            if i > 0 && j > 0 {
                let factor = binomial(k as u64, i) * binomial(i as u64, k - j);
                if factor != 1 {
                    let factor = Value::whole(ty.scalar, factor as i32);
                    let factor = work.arena.constant(factor, ty.lanes);
                    part = work.build(Mul, &[part, factor]);
                }
            }
            total = Some(match total {
                Some(earlier) => work.build(Add, &[earlier, part]),
                None => part,
            });
        }
    }
    total
}

/// Why an operation on a recurrence stays as it is written.
fn obstacle(work: &mut Workspace, site: Site) -> Option<String> {
    let arena = &work.arena;
    let op = arena.op(site.node);
    if op == Recurrence {
        return None;
    }
    let recurrence = innermost(arena, site.node)?;
    let args = arena.args(site.node);
    let is_irregular = |&&arg: &&Id| terms_in(arena, arg, recurrence).is_none();

    let reason = if let Some(&irregular) = args.iter().find(is_irregular) {
        let part = work.text(irregular);
        let name = arena.name(recurrence);
        format!("`{part}` changes in loop {name} and is no recurrence")
    } else if op == Mul {
        format!("its chain would pass the limit of {LONGEST_CHAIN} terms")
    } else if op == Pow && arena.int_value(args[1]) > Some(1) {
        "its chain would be too large to write out".to_owned()
    } else if op == Cast {
        "the recurrence may wrap or round where the converted value would not".to_owned()
    } else {
        "its value is no polynomial in the iteration".to_owned()
    };
    let whole = work.text(site.node);
    Some(format!(
        "`{whole}` cannot be computed as a recurrence, and stays as written: {reason}"
    ))
}
