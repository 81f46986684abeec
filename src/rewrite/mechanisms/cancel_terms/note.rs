//! Says what was done to both sides of a comparison, by setting its two forms side by side.
//!
//! From `x * 3 + y + 1 == y + 7` to `x == 2`, the term `y` has cancelled, the 1 has left its side, and the factor of
//! `x` has gone from 3 to 1. Each of those is one sentence.

use crate::eval::inverse;
use crate::ir::{Id, Scalar};
use crate::rewrite::mechanisms::common::Shared;
use crate::rewrite::mechanisms::common::sum::Sum;
use crate::rewrite::workspace::Workspace;

/// The most terms of which a note says what became of them.
const MOST_TERMS: usize = 3;

/// The laws that allow the step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arithmetic {
    /// Modulo 2^width, which suits equations only.
    Modular,
    /// On whole numbers, since no side wraps.
    Whole,
}

/// A comparison's two sides as sums.
struct Sides {
    left: Sum<i64>,
    right: Sum<i64>,
    /// The signed type of their width, in which factors and constants are read.
    signed: Scalar,
}

impl Sides {
    fn of(work: &Workspace, comparison: Id) -> Sides {
        let side = |position| Sum::of(work, work.arena.arg(comparison, position), Shared::Opened);
        let left = side(0);
        Sides {
            signed: left.ty.scalar.signed(),
            left,
            right: side(1),
        }
    }

    fn factor_in(&self, side: &Sum<i64>, term: Id) -> i128 {
        let found = side.terms.iter().find(|&&(own, _)| own == term);
        found.map_or(0, |&(_, factor)| self.signed.wrap(factor.into()))
    }

    /// The factor of `term` in the left side minus the right.
    fn net_factor(&self, term: Id) -> i128 {
        let net = self.factor_in(&self.left, term) - self.factor_in(&self.right, term);
        self.signed.wrap(net)
    }

    /// The constant that is on the right, once the left has none.
    fn bound(&self) -> i128 {
        let bound = i128::from(self.right.constant) - i128::from(self.left.constant);
        self.signed.wrap(bound)
    }

    fn terms(&self) -> Vec<Id> {
        let mut terms = Vec::new();
        for &(term, _) in self.left.terms.iter().chain(&self.right.terms) {
            if !terms.contains(&term) {
                terms.push(term);
            }
            if terms.len() > MOST_TERMS {
                break;
            }
        }
        terms
    }
}

pub fn describe(work: &Workspace, before: Id, after: Id, arithmetic: Arithmetic) -> String {
    let old = Sides::of(work, before);
    let new = Sides::of(work, after);
    let scale = Scale::between(&old, &new);

    let mut sentences = Vec::new();
    sentences.extend(moved_terms(work, &old, &new));
    sentences.extend(moved_constant(&old, &new));
    if let Some(scale) = scale
        && (arithmetic == Arithmetic::Whole || scale.is_invertible(&old, &new))
    {
        let scalar = old.left.ty.scalar;
        sentences.push(scale.describe(&old, &new, scalar, arithmetic));
    }
    if sentences.is_empty() {
        sentences.push("Terms cancel or change sides.".to_owned());
    }
    if arithmetic == Arithmetic::Whole {
        sentences.push("That is right since neither side wraps.".to_owned());
    }
    sentences.join(" ")
}

/// A sentence for each term that cancels, or is left on one side only.
fn moved_terms(work: &Workspace, old: &Sides, new: &Sides) -> Vec<String> {
    let terms = old.terms();
    if terms.len() > MOST_TERMS {
        return vec!["Equal terms cancel, and the others may change sides.".to_owned()];
    }
    let mut sentences = Vec::new();
    for term in terms {
        let on_left = old.factor_in(&old.left, term);
        let on_right = old.factor_in(&old.right, term);
        let is_now_left = new.factor_in(&new.left, term) != 0;
        let is_now_right = new.factor_in(&new.right, term) != 0;
        let text = work.text(term);
        if on_left == on_right {
            sentences.push(format!("{text} is on both sides, and cancels."));
        } else if on_left != 0 && on_right != 0 {
            let net = old.net_factor(term);
            sentences.push(format!(
                "{text} is gathered on one side: its factors {on_left} and {on_right} differ by {}.",
                net.abs()
            ));
        } else if (on_left != 0 && is_now_right) || (on_right != 0 && is_now_left) {
            sentences.push(format!(
                "{text} moves to the other side, with the opposite sign."
            ));
        }
    }
    sentences
}

/// What was added to both sides, if one of them has lost its constant.
fn moved_constant(old: &Sides, new: &Sides) -> Option<String> {
    let removed = if old.left.constant != 0 && new.left.constant == 0 {
        old.left.constant
    } else if old.right.constant != 0 && new.right.constant == 0 && new.left.constant != 0 {
        old.right.constant
    } else {
        return None;
    };
    let removed = old.signed.wrap(removed.into());
    if removed < 0 {
        return Some(format!("Add {} to both sides.", -removed));
    }
    Some(format!("Subtract {removed} from both sides."))
}

/// The factor of one term before and after the step, where those differ.
#[derive(Clone, Copy)]
struct Scale {
    old: i128,
    new: i128,
}

impl Scale {
    fn between(old: &Sides, new: &Sides) -> Option<Scale> {
        let is_kept = |&term: &Id| old.net_factor(term) != 0 && new.net_factor(term) != 0;
        let term = old.terms().into_iter().find(is_kept)?;
        let scale = Scale {
            old: old.net_factor(term),
            new: new.net_factor(term),
        };
        (scale.old != scale.new && scale.old % scale.new == 0).then_some(scale)
    }

    /// Whether an inverse leads from `old` to `new`. A factor that has wrapped may suggest a wrong one.
    fn is_invertible(self, old: &Sides, new: &Sides) -> bool {
        let divisor = self.old / self.new;
        divisor % 2 != 0 && old.signed.wrap(new.bound() * divisor) == old.bound()
    }

    fn describe(self, old: &Sides, new: &Sides, scalar: Scalar, arithmetic: Arithmetic) -> String {
        let divisor = self.old / self.new;
        let is_exact = old.bound() == new.bound() * divisor;
        let width = scalar.bits();
        match arithmetic {
            Arithmetic::Modular if divisor == -1 => "Negate both sides.".to_owned(),
            Arithmetic::Modular if is_exact => format!(
                "Divide both sides by {divisor}. Wrapping adds no other solution, since an odd number has an inverse modulo 2**{width}."
            ),
            Arithmetic::Modular => {
                let inverse = scalar.wrap(inverse(divisor as u64).into());
                let bound = scalar.wrap(old.bound());
                let solution = scalar.wrap(new.bound());
                format!(
                    "{divisor} is odd, so it has an inverse modulo 2**{width}: {divisor} * {inverse} wraps to 1. Multiply both sides by that: {bound} * {inverse} wraps to {solution}."
                )
            }
            Arithmetic::Whole => {
                let action = match divisor {
                    -1 => "Negate both sides".to_owned(),
                    _ if is_exact => format!("Divide both sides by {divisor}"),
                    _ => format!("Divide both sides by {divisor} and round to a whole bound"),
                };
                if divisor < 0 {
                    return format!("{action}, which reverses their order.");
                }
                format!("{action}.")
            }
        }
    }
}
