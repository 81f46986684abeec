//! Rewrite rules as data: from a rule's text to one typed pattern for each type that it stands for.
//!
//! ```text
//! rule add-zero: a + 0 => a        text, which `syntax` parses
//!     (a: i8) + 0 => a, ...        a `TypedClaim` for each type (`typings`), which the prover reads
//!         [a, 0, Add(0, 1)]        an `Instance` for each (`flatten`), which the matcher runs
//! ```
//!
//! The build script runs this on `rules/*.rules`, and stores the results in an `archive`.

pub mod archive;
mod claim;
mod compile;
mod dialect;
mod flatten;
mod info;
mod instantiate;
mod language;
mod pattern;
pub mod sentence;
mod signature;
mod typings;
mod view;

pub use claim::TypedClaim;
pub use compile::{compile, from_nir};
pub use dialect::Dialect;
pub use info::RuleInfo;
pub use instantiate::with_plain_count;
pub use language::{Language, with_sign};
pub use pattern::{Instance, Part, Pattern, PatternNode, Payload};
pub use signature::{OPERANDS_SEEN, PatternSignature, first_value_operand};
pub use typings::typed_claims;
pub use view::{Key, View};

/// The pass of a rule that no `pass` statement comes before.
pub const MAIN_PASS: &str = "main";

/// A compiled rule.
#[derive(Clone, Debug)]
pub struct Rule {
    pub info: RuleInfo<'static>,
    /// One for each choice of types at which the rule can fire.
    pub instances: Vec<Instance>,
}
