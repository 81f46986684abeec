//! Moves constant factors and signs of floats to where they merge: `sqrt(4.0 * x) * 0.5` is `sqrt(x)`.
//!
//! The search is in `common::scaling`. Rounding changes, so this needs `real-math`.

use super::common::redraft::{self, Redraft};
use super::common::scaling;
use super::{Mechanism, Stage};
use crate::ir::Op::*;
use crate::rewrite::workspace::{Proposal, Site, Workspace};

pub static MECHANISM: Mechanism = Mechanism::new(
    "constant-factor",
    "A constant factor or a sign can move through sums, products, quotients and roots, to merge with another.",
    &[Stage::AfterRules.on(&[Add, Sub, Neg, Mul, Div], move_constants)],
);

fn move_constants(work: &mut Workspace, site: Site) -> Option<Proposal> {
    let needs = redraft::real_laws(work, site.node)?;
    let (proposal, ()) = redraft::best(work, site, |draft| {
        Some(Redraft {
            draft: scaling::cheapest(draft),
            working: (),
        })
    })?;
    Some(proposal.assuming(needs))
}
