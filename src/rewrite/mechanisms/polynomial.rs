//! Multiplies a polynomial out, so that its terms can cancel, and writes it again with few operations.
//!
//! `x * x + 2.0 * x * y + y * y` is a square, and `(x + 1.0) * (x - 1.0) + 1.0` is `x * x`. Rounding changes, so this
//! needs `real-math`.

use super::common::polynomial::Unknowns;
use super::common::redraft::{self, Redraft};
use super::common::{horner, scaling};
use super::{Mechanism, Stage};
use crate::ir::Op::*;
use crate::rewrite::workspace::{Proposal, Site, Workspace};

pub static MECHANISM: Mechanism = Mechanism::new(
    "polynomial",
    "A polynomial can be multiplied out, and written again as a square or with its common factors taken out.",
    &[Stage::AfterRules.on(&[Add, Sub, Mul], multiply_out)],
);

fn multiply_out(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let needs = redraft::real_laws(work, site.node)?;
    let scalar = work.arena.scalar(site.node);
    let (proposal, (unknowns, expanded)) = redraft::best(work, site, |draft| {
        let mut unknowns = Unknowns::new(scalar);
        let expanded = unknowns.expand(draft)?;
        if !unknowns.has_repeat {
            return None;
        }
        Some(Redraft {
            draft: scaling::cheapest(&horner::nest(&expanded, &unknowns)),
            working: (unknowns, expanded),
        })
    })?;
    Some(proposal.assuming(needs).noting(work, |work| {
        format!("Multiplied out, it is {}.", unknowns.text(work, &expanded))
    }))
}
