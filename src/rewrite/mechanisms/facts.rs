//! Replaces a part by the one value that the analyses leave it.

use crate::ir::{Op, Scalar, Value};
use crate::rewrite::workspace::{Proposal, Site, Workspace};

pub fn known_value(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let (arena, node) = (&work.arena, site.node);
    let (op, ty) = (arena.op(node), arena.ty(node));
    if arena.is_literal(node) || ty.lanes == 0 || work.knowledge.is_seen_to_vary(arena, node) {
        return None;
    }
    let facts = work.knowledge.facts(arena, node);
    let (value, rests_on) = match facts.constant() {
        Some(value) => (value, facts.rests_on),
        None if op.is_comparison() => {
            let (truth, rests_on) = work.knowledge.compare_linearly(
                arena,
                op,
                arena.arg(node, 0),
                arena.arg(node, 1),
            )?;
            let after = work.arena.constant(Value::from_bool(truth), ty.lanes);
            return Some(
                Proposal::new(after)
                    .assuming(rests_on)
                    .noting(work, |work| difference_note(work, site)),
            );
        }
        None => return None,
    };
    let after = work.arena.constant(value, ty.lanes);
    let note = |work: &mut Workspace| {
        let is_stated =
            op == Op::Var || (ty.scalar == Scalar::Bool && work.knowledge.is_stated(node));
        let reason = if is_stated {
            String::new()
        } else {
            work.state_facts(node)
        };
        match reason.strip_suffix('.') {
            Some(reason) => format!("{reason}, so this is {}.", work.text(after)),
            None => format!(
                "Here {} is known to be {}.",
                work.text(node),
                work.text(after)
            ),
        }
    };
    Some(Proposal::new(after).assuming(rests_on).noting(work, note))
}

fn difference_note(work: &mut Workspace, site: Site) -> String {
    let (a, b) = (work.arena.arg(site.node, 0), work.arena.arg(site.node, 1));
    let Some((difference, _)) = work.knowledge.difference(&work.arena, a, b) else {
        return String::new();
    };
    let bounds = work.knowledge.bounds(&work.arena, &difference);
    if matches!(work.arena.op(site.node), Op::Eq | Op::Ne)
        && difference.constant % difference.common_factor() != 0
    {
        return format!(
            "The sides differ by {} more than a multiple of {}.",
            difference.constant.rem_euclid(difference.common_factor()),
            difference.common_factor()
        );
    }
    let size = match (bounds.low, bounds.high) {
        (low, high) if low == high => low.to_string(),
        (low, _) if low >= 0 => format!("at least {low}"),
        (_, high) if high <= 0 => format!("at most {high}"),
        _ => {
            return "Case by case through each min, max and division, the sides always compare the same way."
                .to_owned();
        }
    };
    format!("Here the left side minus the right side is {size}.")
}
