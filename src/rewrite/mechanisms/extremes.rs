//! Rewrites of `min` and `max` that rest on their operands not wrapping.

use super::{chains, comparisons::write};
use crate::algebra::linear::Linear;
use crate::ir::{Id, Op};
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use num_integer::gcd;

/// Drops an operand of a chain that another always beats.
pub fn drop_beaten(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let op = work.arena.op(site.node);
    let operands = chains::operands(work, site, true).filter(|operands| {
        (3..=5).contains(&operands.len()) && work.arena.scalar(site.node).is_machine_int()
    })?;
    chains::pairs(operands.len()).find_map(|(a, b)| {
        let (is_first_less, rests_on) =
            work.knowledge
                .order_of(&work.arena, operands[a], operands[b])?;
        let (kept, dropped) = if is_first_less == (op == Op::Min) {
            (operands[a], operands[b])
        } else {
            (operands[b], operands[a])
        };
        let after = chains::with_merged(work, op, &operands, (a, b), kept);
        let note = |work: &mut Workspace| {
            format!(
                "{} is never {} {}.",
                work.text(dropped),
                if op == Op::Min { "below" } else { "above" },
                work.text(kept)
            )
        };
        (work.gain(site, after) > 0)
            .then(|| Proposal::new(after).assuming(rests_on).noting(work, note))
    })
}

/// Takes what both operands add, or are multiplied by, out of a `min` or `max`.
pub fn take_out_common(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let (arena, op, ty) = (
        &work.arena,
        work.arena.op(site.node),
        work.arena.ty(site.node),
    );
    let nodes: [Id; 2] = arena.as_op(site.node, op)?;
    if !ty.scalar.is_machine_int()
        || nodes.iter().all(|&id| {
            !matches!(
                arena.op(id),
                Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::Neg
            )
        })
    {
        return None;
    }
    let [(a, of_a), (b, of_b)] = nodes.map(|id| work.knowledge.exact_form(&work.arena, id));
    let shared = a
        .terms
        .iter()
        .copied()
        .filter(|term| b.terms.contains(term))
        .collect();
    // Beside a lone constant, moving the other's constant out saves nothing yet, but lets it meet those outside.
    let has_lone_constant = a.terms.is_empty() || b.terms.is_empty();
    let common = Linear {
        terms: shared,
        constant: if a.terms.is_empty() {
            b.constant
        } else if b.terms.is_empty() || a.constant != 0 && b.constant != 0 {
            a.constant
        } else {
            0
        },
    };
    let mut parts = [a.plus(-1, &common)?, b.plus(-1, &common)?];
    let factors = || {
        parts
            .iter()
            .flat_map(|part| &part.terms)
            .map(|&(_, factor)| factor)
    };
    let size = factors()
        .chain(parts.iter().map(|part| part.constant))
        .fold(0, |common, factor| gcd(common, factor.abs()))
        .max(1);
    let scale = if has_lone_constant {
        1
    } else if factors().all(|factor| factor < 0) {
        -size
    } else {
        size
    };
    if common == Linear::default() && scale == 1 {
        return None;
    }
    for part in &mut parts {
        part.terms
            .iter_mut()
            .for_each(|(_, factor)| *factor /= scale);
        part.constant /= scale;
    }
    let rests_on = work.knowledge.fits_in(&work.arena, &parts[0], ty.scalar)?
        | work.knowledge.fits_in(&work.arena, &parts[1], ty.scalar)?;
    let operands = [write(work, &parts[0], ty)?, write(work, &parts[1], ty)?];
    let inner = work.arena.apply(
        if (scale > 0) == (op == Op::Min) {
            Op::Min
        } else {
            Op::Max
        },
        &operands,
    );
    let after = write(work, &common.plus(scale, &Linear::term(inner))?, ty)?;
    let is_met = has_lone_constant
        && site.user.is_some_and(|user| {
            matches!(work.arena.op(user), Op::Add | Op::Sub | Op::Min | Op::Max)
                || work.arena.op(user).is_comparison()
        });
    let note = |_: &mut Workspace| {
        "Neither operand wraps, so what they have in common can be done afterwards.".to_owned()
    };
    (work.gain(site, after) >= i64::from(!is_met)).then(|| {
        Proposal::new(after)
            .assuming(rests_on | of_a | of_b)
            .noting(work, note)
    })
}
