//! Gathering like terms: reads a sum as multiples of its terms, adds up the multiples of each, and writes it again.
//!
//! `x * 2 + y - (x + y) + x * 4` is `(2 - 1 + 4)·x + (1 - 1)·y`, which is `x * 5`.
//!
//! Invariant: only the laws of a ring are used. Integers that wrap obey them exactly; floats need `real-math`.

use super::common::Shared;
use super::common::coefficient::Coefficient;
use super::common::sum::Sum;
use super::{Mechanism, Stage};
use crate::diagnostic::listed;
use crate::ir::{Id, Op, Scalar};
use crate::rewrite::explain::sentence::operand_text;
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use rustc_hash::FxHashMap;

pub static MECHANISM: Mechanism = Mechanism::new(
    "like-terms",
    "Multiples of one term add up to one multiple.",
    &[Stage::AfterRules.on(OPERATIONS, gather)],
);

const OPERATIONS: &[Op] = {
    use Op::*;
    &[Add, Sub, Neg, Not, Mul, Div, Shl]
};

/// A form of the sum, and how it was read.
struct Gathered {
    after: Id,
    gain: i64,
    shared: Shared,
}

fn gather(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let needs = work.ring_laws(site.node)?;
    let proposal = if work.arena.scalar(site.node).is_int() {
        gather_as::<i64>(work, site)?
    } else {
        gather_as::<f64>(work, site)?
    };
    Some(proposal.assuming(needs))
}

fn gather_as<C: Coefficient>(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    let is_sum = |id: Id| arena.ty(id) == arena.ty(site.node) && C::split(arena, id).is_some();
    // A part of a larger sum is gathered with it.
    if site.user.is_some_and(is_sum) || !is_sum(site.node) {
        return None;
    }

    let mut best: Option<Gathered> = None;
    for shared in Shared::BOTH {
        let sum = Sum::<C>::of(work, site.node, shared);
        let least_gain = match &best {
            Some(best) => best.gain + 1,
            None if is_better_multiplied_out(work, site.node, &sum) => 0,
            None => 1,
        };
        if (may_save(&sum) || is_better_multiplied_out(work, site.node, &sum))
            && let Some(after) = sum.write(work)
            && after != site.node
        {
            let gain = work.gain(site, after);
            if gain >= least_gain {
                best = Some(Gathered {
                    after,
                    gain,
                    shared,
                });
            }
        }

        if !sum.has_shared_sum {
            break;
        }
    }

    let best = best?;
    let mut proposal = Proposal::new(best.after);
    proposal.can_wait = best.gain == 0;
    Some(proposal.noting(work, |work| {
        let working = working::<C>(work, site.node, best.shared);
        match flipped_operand(work, site.node) {
            Some(flipped) => format!("~{flipped} is -{flipped} - 1. {working}"),
            None => working,
        }
    }))
}

fn may_save<C: Coefficient>(sum: &Sum<C>) -> bool {
    sum.least_operations() < sum.operations || sum.coefficients().any(|factor| factor == C::ZERO)
}

/// At equal cost, `x * 2 + 2` is preferred to `(x + 1) * 2`, so that equal sums look alike.
fn is_better_multiplied_out<C: Coefficient>(work: &Workspace, node: Id, sum: &Sum<C>) -> bool {
    let scalar = sum.ty.scalar;
    if !sum.has_scaled_sum || sum.has_shared_sum || !scalar.is_int() {
        return false;
    }
    // A flip stays, since `-1 - x` would become `~x` again.
    let is_subtracted = |factor: C| factor == C::ZERO || factor.is_negative(scalar);
    let reads_as_flip = sum.constant == C::MINUS_ONE && sum.coefficients().all(is_subtracted);
    work.arena.op(node) != Op::Not && !reads_as_flip
}

/// The text of `a`, if the sum `node` is `~a` or has that for an operand. Reading a flip as a sum needs a word.
fn flipped_operand(work: &Workspace, node: Id) -> Option<String> {
    let mut parts = [&node].into_iter().chain(work.arena.args(node));
    let [flipped] = parts.find_map(|&part| work.arena.as_op(part, Op::Not))?;
    Some(operand_text(work, flipped))
}

const MOST_SHOWN: usize = 6;

/// The arithmetic on the factors of each term that stands more than once, and on the constants.
fn working<C: Coefficient>(work: &Workspace, node: Id, shared: Shared) -> String {
    let mut sum = Sum::<C>::new(work.arena.ty(node));
    let mut factors = FxHashMap::<Option<Id>, Vec<C>>::default();
    sum.read_aloud(work, node, C::ONE, shared, |term, factor| {
        factors.entry(term).or_default().push(factor);
    });

    let terms = sum.terms.iter().map(|&(term, total)| (Some(term), total));
    let mut clauses = Vec::new();
    for (term, total) in terms.chain([(None, sum.constant)]) {
        let Some(own) = factors.get(&term).filter(|own| own.len() > 1) else {
            continue;
        };
        let subject = match term {
            Some(term) => format!("{} has the factor", work.text(term)),
            None => "the constants give".to_owned(),
        };
        let scalar = sum.ty.scalar;
        let addition = addition(own, scalar);
        clauses.push(format!("{subject} {addition} = {}", total.text(scalar)));
        if clauses.len() == MOST_SHOWN {
            break;
        }
    }

    if clauses.is_empty() {
        let terms = sum.terms.iter().take(MOST_SHOWN);
        let multiple = |&(term, total): &(Id, C)| {
            format!(
                "{} has the factor {}",
                work.text(term),
                total.text(sum.ty.scalar)
            )
        };
        let mut parts: Vec<String> = terms.map(multiple).collect();
        if sum.terms.len() > MOST_SHOWN {
            parts.push("so on".to_owned());
        } else if sum.constant != C::ZERO {
            parts.push(format!(
                "the constant is {}",
                sum.constant.text(sum.ty.scalar)
            ));
        }
        return format!(
            "Multiplied out, both forms are the same sum: {}.",
            listed(parts, "and")
        );
    }
    format!("Here {}.", clauses.join("; "))
}

/// `2 - 1 + 4`.
fn addition<C: Coefficient>(numbers: &[C], scalar: Scalar) -> String {
    let mut text = numbers[0].text(scalar);
    let rest = &numbers[1..];
    for number in rest.iter().take(MOST_SHOWN) {
        let sign = if number.is_negative(scalar) { '-' } else { '+' };
        text += &format!(" {sign} {}", number.magnitude(scalar).text(scalar));
    }
    if rest.len() > MOST_SHOWN {
        text += " + …";
    }
    text
}
