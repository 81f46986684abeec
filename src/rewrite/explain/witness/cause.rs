//! Says what goes wrong on a witness, in a way that leads to the assumption which rules it out.
//!
//! `i + 1 > i` is false for `i = 2147483647`, and the cure is `no-overflow`. What joins the two is that `i + 1`
//! overflows there. So the
//! cause is the first operation that breaks one of the missing promises. Where none does, as when only the rounding
//! or a zero's sign differs, it is the two values.

use super::value_as_text;
use crate::eval::{Evaluation, Hazard};
use crate::ir::{Arena, Assumption, Assumptions, Id};
use crate::syntax::print;

/// A part that takes more characters than this is not quoted.
const LONGEST_QUOTED: usize = 40;

/// A clause to follow "where". `evaluation` has the values of `original` and of `rewritten` on the witness.
pub fn describe(
    arena: &mut Arena,
    evaluation: &Evaluation,
    original: Id,
    rewritten: Id,
    needs: Assumptions,
) -> String {
    if let Some(breach) = broken_promise(arena, evaluation, original, needs.implied()) {
        return breach;
    }
    let subject = quoted(arena, original, "the expression");
    let right = value_as_text(arena, evaluation.value(original));
    let wrong = value_as_text(arena, evaluation.value(rewritten));
    format!("{subject} is {right}, not {wrong}")
}

fn broken_promise(
    arena: &Arena,
    evaluation: &Evaluation,
    root: Id,
    promises: Assumptions,
) -> Option<String> {
    for (id, hazard) in evaluation.hazards(arena, root) {
        if promises.has(hazard.excluded_by()) {
            let subject = quoted(arena, id, "an operation");
            return Some(format!("{subject} {}", what_it_does(hazard)));
        }
    }

    for id in arena.walk(root) {
        let has_lane = |test: fn(f64) -> bool| {
            let mut lanes = evaluation.value(id).iter();
            lanes.any(|lane| lane.any_float(test))
        };
        let value = if promises.has(Assumption::NoNan) && has_lane(f64::is_nan) {
            "NaN"
        } else if promises.has(Assumption::NoInf) && has_lane(f64::is_infinite) {
            "infinite"
        } else {
            continue;
        };
        // The witness itself shows what a variable is.
        if arena.args(id).is_empty() {
            return None;
        }
        return Some(format!("{} is {value}", quoted(arena, id, "a part")));
    }
    None
}

fn what_it_does(hazard: Hazard) -> &'static str {
    match hazard {
        Hazard::SignedOverflow => "overflows",
        Hazard::DivisionByZero => "divides by zero",
        Hazard::OversizedShift => "shifts by a count that is out of range",
        Hazard::OutOfRange => "converts a float that is out of range",
    }
}

fn quoted(arena: &Arena, id: Id, if_long: &str) -> String {
    let text = print(arena, id);
    if text.len() > LONGEST_QUOTED {
        return if_long.to_owned();
    }
    text
}
