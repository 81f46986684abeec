//! Finds one wide constant by bisection, for each value of a shift's count.
//!
//! `(x * m) >> s` grows with `m` until it wraps, so a witness tells whether `m` is too small or too
//! large. That finds the 32-bit multiplier of a division in milliseconds, where SAT does not at all.
//! It is only a guess, so that it finds nothing shows nothing.

use super::Effort;
use super::question::{Point, Question};
use crate::ir::Value;
use crate::prove::Verdict;
use std::cmp::Ordering;

/// The most times that the prover may break a guess, at one count.
const MOST_GUESSES: usize = 12;

/// A point at which the claim holds, if it has one constant besides at most one count.
pub fn solve(question: &mut Question, effort: &mut Effort) -> Option<(Point, Verdict)> {
    let arena = &question.claim.arena;
    let counts = question.counts();
    let is_count = |position: usize| {
        counts
            .iter()
            .any(|&(id, _)| id == question.constants[position])
    };
    let (wide, width) = match (&question.constants[..], counts.first()) {
        ([_], None) => (0, 1),
        ([_, _], Some(&(_, width))) => ((0..2).find(|&position| !is_count(position))?, width),
        _ => return None,
    };
    let scalars: Vec<_> = question
        .constants
        .iter()
        .map(|&id| arena.scalar(id))
        .collect();
    if !scalars[wide].is_int() || !arena.scalar(question.claim.left).is_int() {
        return None;
    }

    for count in 0..width {
        let with_count = |&scalar| Value::from_int(scalar, count.into());
        let start: Point = scalars.iter().map(with_count).collect();
        for _ in 0..MOST_GUESSES {
            let Some(point) = fitting_point(question, start.clone(), wide, effort) else {
                break;
            };
            match question.check_at(&point, effort) {
                Verdict::Refuted => {}
                verdict @ (Verdict::Proved | Verdict::Tested) => return Some((point, verdict)),
                Verdict::Unknown | Verdict::Unsupported => break,
            }
        }
    }
    None
}

/// `point`, with a value at the position `wide` that no witness breaks.
fn fitting_point(
    question: &Question,
    mut point: Point,
    wide: usize,
    effort: &mut Effort,
) -> Option<Point> {
    let claim = &question.claim;
    let is_on_left = claim
        .arena
        .walk(claim.left)
        .contains(&question.constants[wide]);
    let scalar = point[wide].scalar;
    let (mut least, mut greatest) = (0, scalar.greatest());
    while least <= greatest && !effort.is_spent() {
        // At most doubling keeps it from leaping to where the product wraps.
        let guess = least.midpoint(greatest).min(2 * least);
        point[wide] = Value::from_int(scalar, guess);
        let order = question.order_of_sides(&point, effort);
        match if is_on_left { order } else { order.reverse() } {
            Ordering::Equal => return Some(point),
            Ordering::Less => least = guess + 1,
            Ordering::Greater => greatest = guess - 1,
        }
    }
    None
}
