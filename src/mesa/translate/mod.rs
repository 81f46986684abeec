//! Translates a rule into pleat's typed expressions.
//!
//! `builder.rs` builds both sides for one choice of sizes and lanes. `cases.rs` makes claims of those for the prover,
//! and `compile.rs` makes patterns of them for the optimizer. The other files add what a rule's conditions say.

mod assumptions;
mod builder;
mod cases;
mod compile;
mod conditions;
pub mod logic;
mod promises;
mod signed_zeros;
mod swizzles;
pub mod templates;

pub use builder::MissingLanes;
pub use cases::Case;

use super::inference::{Inference, infer};
use super::notation::Transform;
use crate::diagnostic::{Diagnostic, Result, excerpt};
use crate::rule::{Dialect, TypedClaim};

/// Why a rule has no case and no pattern.
pub const NO_SIZE_FITS: &str = "no bit size fits its search";

/// Infers the rule's sizes and lanes, unless it says something that pleat has no model of.
fn infer_if_modelled(transform: &Transform, dialect: &Dialect) -> Result<Inference> {
    let span = transform.search_root().span;
    if let Some(when) = &transform.when {
        let message = format!("pleat cannot read the C of `when('{}')`", excerpt(when));
        return Err(Diagnostic::new(span, message));
    }
    if let Some(opcode) = &dialect.changed_opcode {
        let message = format!("`{opcode}` has other sizes in this version of NIR than pleat knows");
        return Err(Diagnostic::new(span, message));
    }
    infer(transform, dialect)
}

/// A key that is equal only for claims that are alike. Different choices of sizes or types may build the same claim.
fn fingerprint(claim: &TypedClaim) -> Vec<impl Eq + std::hash::Hash + use<>> {
    let mut ids = claim.nodes_with_alternatives();
    ids.extend(claim.roots());
    ids.into_iter().map(|id| claim.arena[id]).collect()
}
