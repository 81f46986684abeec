//! Two polynomials, multiplied out: `x * (y + 1)` and `x * y + x` both have `x * y` once and `x` once.

use super::Section;
use crate::ir::Id;
use crate::rewrite::explain::steps::Change;
use crate::rewrite::mechanisms::common::Shared;
use crate::rewrite::mechanisms::common::draft::Draft;
use crate::rewrite::mechanisms::common::polynomial::{Effort, Monomial, Ring};
use crate::rewrite::mechanisms::common::unknowns::Unknowns;
use crate::rewrite::workspace::Workspace;

pub fn compare(work: &mut Workspace, change: Change) -> Option<Section> {
    work.ring_laws(change.before)?;
    if work.arena.scalar(change.before).is_int() {
        compare_as::<i64>(work, change)
    } else {
        compare_as::<f64>(work, change)
    }
}

fn compare_as<C: Ring>(work: &Workspace, change: Change) -> Option<Section> {
    let effort = Effort::Speculative;
    let scalar = work.arena.scalar(change.before);
    let read = |root: Id| Draft::<C>::read(work, root, Shared::Opened, effort);
    let mut unknowns = Unknowns::new(scalar, effort);
    let before = unknowns.expand(&read(change.before))?;
    let after = unknowns.expand(&read(change.after))?;
    let is_same = |(old, new): (Monomial<C>, Monomial<C>)| {
        old.powers == new.powers && old.coefficient == new.coefficient
    };
    if before.is_number()
        || before.len() != after.len()
        || !before.terms().zip(after.terms()).all(is_same)
    {
        return None;
    }

    let caption = "With every bracket multiplied out, both forms have these terms.";
    let mut section = Section::new("polynomial", caption, &["term", "factor"]);
    for term in before.terms().rev() {
        let powers = Monomial {
            coefficient: C::ONE,
            ..term
        };
        let name = if term.is_number() {
            "(constant)".to_owned()
        } else {
            unknowns.text(work, &unknowns.polynomial([powers]))
        };
        section.rows.push(vec![name, term.coefficient.text(scalar)]);
    }
    Some(section)
}
