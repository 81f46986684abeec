//! Gathers the multiples of each term of a sum, where that saves an operation.

use super::sum::{Factor, Sum};
use crate::ir::{Id, Op};
use crate::rewrite::workspace::{Proposal, Site, Workspace};

pub fn gather(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let needs = work.ring_laws(site.node)?;
    let proposal = if work.arena.scalar(site.node).is_int() {
        gather_as::<i64>(work, site)
    } else {
        gather_as::<f64>(work, site)
    };
    Some(proposal?.assuming(needs))
}

fn gather_as<F: Factor>(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let arena = &work.arena;
    // A part of a larger sum is gathered with it.
    if site.user.is_some_and(|user| {
        arena.ty(user) == arena.ty(site.node) && F::split(arena, user).is_some()
    }) {
        return None;
    }
    F::split(arena, site.node)?;
    let mut best = None;
    for opens_shared in [false, true] {
        let mut sum = Sum::<F>::new(work.arena.ty(site.node));
        sum.read(work, site.node, F::ONE, |_| opens_shared, |_, _| {});
        // At no cost, the form with all factors multiplied out is preferred: equal sums then look alike.
        // A flip stays, since `-1 - x` would become one again.
        let scalar = sum.ty.scalar;
        let is_flip = work.arena.op(site.node) == Op::Not
            || (sum.constant == F::ONE.negated(scalar)
                && sum
                    .terms
                    .iter()
                    .all(|&(_, factor)| factor == F::ZERO || factor.is_negative(scalar)));
        let is_canonical = sum.has_scaled_sum && !sum.has_shared_sum && scalar.is_int() && !is_flip;
        let may_save = is_canonical
            || sum.least_operations() < sum.operations
            || sum.terms.iter().any(|&(_, factor)| factor == F::ZERO);
        if may_save && let Some(after) = sum.write(work).filter(|&after| after != site.node) {
            let gain = work.gain(site, after);
            if gain > best.map_or(-i64::from(is_canonical), |(gain, _, _)| gain) {
                best = Some((gain, after, opens_shared));
            }
        }
        if let Some(after) = through_remainder(work, &sum) {
            let gain = work.gain(site, after);
            if gain > best.map_or(0, |(gain, _, _)| gain).max(0) {
                return Some(Proposal::new(after).noting(work, |_| {
                    "A dividend is its quotient times the divisor, plus its remainder.".to_owned()
                }));
            }
        }
        if !sum.has_shared_sum {
            break;
        }
    }
    let (_, after, opens_shared) = best?;
    Some(Proposal::new(after).noting(work, |work| working::<F>(work, site.node, opens_shared)))
}

/// The sum with a multiple of `n / c` written as one of `n - n % c`, where that lets something cancel.
fn through_remainder<F: Factor>(work: &mut Workspace, sum: &Sum<F>) -> Option<Id> {
    let (arena, scalar) = (&work.arena, sum.ty.scalar);
    let (at, [dividend, divisor], times) = sum
        .terms
        .iter()
        .enumerate()
        .filter(|_| scalar.is_int() && sum.terms.len() > 1)
        .find_map(|(at, &(term, factor))| {
            let operands: [Id; 2] = arena.as_op(term, Op::Div)?;
            let (size, factor) = (
                arena.int_value(operands[1]).filter(|&size| size > 1)?,
                scalar.signed().wrap(factor.value(scalar)?.int()),
            );
            (factor % size == 0 && factor != 0).then(|| (at, operands, factor / size))
        })?;
    let times = work.arena.int(sum.ty, times);
    let (mut rewritten, (_, times)) = (sum.clone(), F::split(&work.arena, times)?);
    rewritten.terms[at].1 = F::ZERO;
    rewritten.read(work, dividend, times, |_| false, |_, _| {});
    rewritten.add(
        work.arena.apply(Op::Rem, &[dividend, divisor]),
        times.negated(scalar),
    );
    rewritten
        .terms
        .iter()
        .filter(|&&(_, factor)| factor == F::ZERO)
        .nth(1)?;
    rewritten.write(work)
}

/// The arithmetic on the factors of each term that stands more than once, and on the constants.
fn working<F: Factor>(work: &Workspace, node: Id, opens_shared: bool) -> String {
    const MOST_SHOWN: usize = 6;
    let (scalar, mut sum) = (work.arena.scalar(node), Sum::<F>::new(work.arena.ty(node)));
    let mut factors = rustc_hash::FxHashMap::<Option<Id>, Vec<F>>::default();
    sum.read(
        work,
        node,
        F::ONE,
        |_| opens_shared,
        |term, factor| factors.entry(term).or_default().push(factor),
    );
    let totals = sum
        .terms
        .iter()
        .map(|&(term, total)| (Some(term), total))
        .chain([(None, sum.constant)]);
    let lines = totals.filter_map(|(term, total)| {
        let (first, rest) = factors
            .get(&term)?
            .split_first()
            .filter(|(_, rest)| !rest.is_empty())?;
        let signed = |factor: &F| {
            if factor.is_negative(scalar) {
                format!(" - {}", factor.negated(scalar).text(scalar))
            } else {
                format!(" + {}", factor.text(scalar))
            }
        };
        let (shown, more): (String, _) = (
            rest.iter().take(MOST_SHOWN).map(signed).collect(),
            if rest.len() > MOST_SHOWN {
                " + …"
            } else {
                ""
            },
        );
        let subject = term.map_or("the constants give".to_owned(), |term| {
            format!("{} has the factor", work.text(term))
        });
        Some(format!(
            "{subject} {}{shown}{more} = {}",
            first.text(scalar),
            total.text(scalar)
        ))
    });
    match lines.take(MOST_SHOWN).collect::<Vec<_>>().join("; ") {
        lines if lines.is_empty() => {
            "The sum is multiplied out, and terms with equal factors share them.".to_owned()
        }
        lines => format!("Here {lines}."),
    }
}
