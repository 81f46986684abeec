//! Rewrite rules as data: from a rule's text to one typed pattern for each type that it stands for.
//!
//! ```text
//! rule add-zero: a + 0 => a        text, which `syntax` parses
//!     (a: i8) + 0 => a, ...        a `TypedClaim` for each type (`typings`), which the prover reads
//!         [a, 0, Add(0, 1)]        an `Instance` for each (`flatten`), which the matcher runs
//! ```
//!
//! The build script runs this on `rules/*.rules`, so the built-in rules cost nothing at start-up.

mod claim;
mod compile;
mod dialect;
mod flatten;
mod info;
mod instantiate;
mod pattern;
mod typings;
mod view;

pub use claim::TypedClaim;
pub use compile::{compile, from_nir};
pub use dialect::Dialect;
pub use info::RuleInfo;
pub use instantiate::{with_plain_count, with_sign};
pub use pattern::{Instance, Part, Pattern, PatternNode, Payload};
pub use typings::typed_claims;
pub use view::{Key, View};

use serde::{Deserialize, Serialize};

/// The pass of a rule that no `pass` statement comes before.
pub const MAIN_PASS: &str = "main";

/// A compiled rule.
#[derive(Clone, Debug)]
pub struct Rule {
    pub info: RuleInfo<'static>,
    /// One for each choice of types at which the rule can fire.
    pub instances: Vec<Instance>,
}

/// The built-in rules as the build script writes them.
#[derive(Debug, Serialize, Deserialize)]
pub struct Archive<'a> {
    /// The rules, by number.
    #[serde(borrow)]
    pub rules: Vec<RuleInfo<'a>>,
    /// The instances, in buckets that are sorted by key. A bucket is an encoded list of pairs of a
    /// rule's number and an instance, and is decoded when a node with its key is first met.
    #[serde(borrow)]
    pub shelves: Vec<(Key, &'a [u8])>,
}
