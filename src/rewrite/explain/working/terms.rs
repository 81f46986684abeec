//! Two sums, term by term: `x * 2 + y + x * 3` and `x * 5 + y` both have `x` five times and `y` once.

use super::Section;
use crate::ir::{Id, Scalar};
use crate::rewrite::explain::steps::Change;
use crate::rewrite::mechanisms::common::Shared;
use crate::rewrite::mechanisms::common::coefficient::Coefficient;
use crate::rewrite::mechanisms::common::sum::Sum;
use crate::rewrite::workspace::Workspace;

const MOST_MULTIPLES: usize = 40;

/// One multiple that a sum has of a term, or of 1 if there is no term.
#[derive(Clone, Copy)]
struct Multiple<C> {
    term: Option<Id>,
    factor: C,
}

pub fn compare(work: &mut Workspace, change: Change) -> Option<Section> {
    let mut sum = change.before;
    let op = work.arena.op(change.before);
    if op.is_comparison() {
        if work.arena.op(change.after) != op {
            return None;
        }
        sum = work.arena.arg(change.before, 0);
    }
    work.ring_laws(sum)?;
    let scalar = work.arena.scalar(sum);
    if scalar.is_int() {
        compare_as::<i64>(work, change, scalar)
    } else {
        compare_as::<f64>(work, change, scalar)
    }
}

fn compare_as<C: Coefficient>(work: &Workspace, change: Change, scalar: Scalar) -> Option<Section> {
    let before = multiples::<C>(work, change.before, scalar)?;
    let after = multiples::<C>(work, change.after, scalar)?;
    let mut terms = Vec::new();
    for multiple in before.iter().chain(&after) {
        if !terms.contains(&multiple.term) {
            terms.push(multiple.term);
        }
    }
    // The constant comes last.
    terms.sort_by_key(Option::is_none);
    if terms.iter().all(Option::is_none) {
        return None;
    }

    let caption = if work.arena.op(change.before).is_comparison() {
        "With the right side taken from the left, both comparisons have each term with the same factor."
    } else {
        "Multiplied out, both forms have each term with the same factor."
    };
    let mut section = Section::new("terms", caption, &["term", "before", "after"]);
    for term in terms {
        let old = Tally::of(&before, term, scalar);
        let new = Tally::of(&after, term, scalar);
        if old.total != new.total {
            return None;
        }
        let name = term.map_or("(constant)".to_owned(), |term| work.text(term));
        section.rows.push(vec![name, old.text, new.text]);
    }
    Some(section)
}

/// The multiples in a sum of type `scalar`, or in the left side of a comparison minus its right side.
fn multiples<C: Coefficient>(
    work: &Workspace,
    root: Id,
    scalar: Scalar,
) -> Option<Vec<Multiple<C>>> {
    let arena = &work.arena;
    let sides = match arena.args(root) {
        &[left, right] if arena.op(root).is_comparison() => {
            vec![(left, C::ONE), (right, C::MINUS_ONE)]
        }
        _ => vec![(root, C::ONE)],
    };
    let mut multiples = Vec::new();
    for (side, sign) in sides {
        if arena.scalar(side) != scalar {
            return None;
        }
        let mut sum = Sum::<C>::new(arena.ty(side));
        sum.read_aloud(work, side, sign, Shared::Opened, |term, factor| {
            multiples.push(Multiple { term, factor });
        });
    }
    if multiples.len() > MOST_MULTIPLES {
        return None;
    }
    Some(multiples)
}

/// The multiples of one term, added up.
struct Tally {
    /// As the type shows it, so that floats are compared after rounding.
    total: String,
    /// `2 + 3 = 5`.
    text: String,
}

impl Tally {
    fn of<C: Coefficient>(multiples: &[Multiple<C>], term: Option<Id>, scalar: Scalar) -> Tally {
        let mut total = C::ZERO;
        let mut addends = Vec::new();
        for multiple in multiples.iter().filter(|multiple| multiple.term == term) {
            let factor = multiple.factor;
            total = total.plus(factor, scalar);
            let size = factor.magnitude(scalar).text(scalar);
            addends.push(if addends.is_empty() {
                factor.text(scalar)
            } else if factor.is_negative(scalar) {
                format!("- {size}")
            } else {
                format!("+ {size}")
            });
        }
        let total = total.text(scalar);
        let text = if addends.len() > 1 {
            format!("{} = {total}", addends.join(" "))
        } else {
            total.clone()
        };
        Tally { total, text }
    }
}
