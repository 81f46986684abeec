//! Rules as data: from their text to one typed pattern for each type that they stand for.
//!
//! The build script runs this on `rules/*.rules`, so the built-in rules cost nothing at start-up.

mod compile;
mod pattern;

pub use compile::{TypedClaim, compile, from_nir, typed_claims};
pub use pattern::{
    Instance, Key, Part, Pattern, PatternNode, Payload, View, with_plain_count, with_sign,
};

use crate::diagnostic::Span;
use crate::ir::Assumptions;
use crate::syntax::RawStatement;
use crate::typing::Declarations;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

pub const MAIN_PASS: &str = "main";

/// What there is to tell of a rule.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RuleInfo<'a> {
    #[serde(borrow)]
    pub name: Cow<'a, str>,
    #[serde(borrow)]
    pub description: Cow<'a, str>,
    /// All that follows the name.
    #[serde(borrow)]
    pub text: Cow<'a, str>,
    /// Empty for a rule that was typed or piped in.
    #[serde(borrow)]
    pub file: Cow<'a, str>,
    pub line: usize,
    #[serde(borrow)]
    pub pass: Cow<'a, str>,
    pub assuming: Assumptions,
    /// The options that its condition mentions, and whether each has to be on.
    pub options: Vec<(String, bool)>,
    /// The functions that it calls, as they were declared when it was defined.
    #[serde(skip)]
    pub functions: Declarations,
    /// For a rule whose text is one of Mesa's tuples.
    pub dialect: Option<Dialect>,
    /// Why the optimizer cannot run it, if it has no instances.
    pub obstacle: Option<String>,
}

/// How a version of NIR differs from that of Mesa 24.3.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dialect {
    /// Booleans have 32 bits, as until 2018.
    pub has_wide_booleans: bool,
    /// A search for `0.0` does not match `-0.0`, as in 2026.
    pub tells_zeros_apart: bool,
    /// A variable's `#` and helper count at each of its uses and not only the first, and all its uses have the same
    /// lanes, as in 2026.
    pub tests_every_use: bool,
    /// An opcode of the rule that has other sizes in this version.
    pub changed_opcode: Option<String>,
}

impl Dialect {
    /// The versions of Mesa that a user can choose.
    pub const VERSIONS: [(&str, Dialect); 3] = [
        (
            "18",
            Dialect {
                has_wide_booleans: true,
                tells_zeros_apart: false,
                tests_every_use: false,
                changed_opcode: None,
            },
        ),
        (
            "24",
            Dialect {
                has_wide_booleans: false,
                tells_zeros_apart: false,
                tests_every_use: false,
                changed_opcode: None,
            },
        ),
        (
            "26",
            Dialect {
                has_wide_booleans: false,
                tells_zeros_apart: true,
                tests_every_use: true,
                changed_opcode: None,
            },
        ),
    ];

    pub fn of_version(version: &str) -> Option<Dialect> {
        Dialect::VERSIONS
            .into_iter()
            .find(|(own, _)| *own == version)
            .map(|(_, dialect)| dialect)
    }

    pub fn version(&self) -> &'static str {
        let [old, plain, recent] = Dialect::VERSIONS.map(|(version, _)| version);
        match self {
            Dialect {
                has_wide_booleans: true,
                ..
            } => old,
            Dialect {
                tells_zeros_apart: true,
                ..
            } => recent,
            _ => plain,
        }
    }
}

impl RuleInfo<'_> {
    /// What the statement `raw` says of the rule whose name stands at `name_span`.
    pub fn of(
        raw: &RawStatement,
        name: &str,
        name_span: Span,
        file: &str,
        pass: &str,
    ) -> RuleInfo<'static> {
        let claim = raw.text()[name_span.end..]
            .trim_start()
            .trim_start_matches(':');
        let words: Vec<&str> = claim
            .lines()
            .flat_map(|line| line.split('#').next())
            .flat_map(str::split_whitespace)
            .collect();
        RuleInfo {
            name: name.to_owned().into(),
            description: raw.comment.clone().into(),
            text: words.join(" ").into(),
            file: file.to_owned().into(),
            line: raw.line,
            pass: pass.to_owned().into(),
            ..RuleInfo::default()
        }
    }

    /// The name of the rule's file, without folder and ending.
    pub fn topic(&self) -> &str {
        let name = self.file.rsplit(['/', '\\']).next().unwrap_or_default();
        name.rsplit_once('.').map_or(name, |(stem, _)| stem)
    }
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub info: RuleInfo<'static>,
    pub instances: Vec<Instance>,
}

/// The built-in rules as the build script writes them. A shelf is decoded when a node first needs it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Archive<'a> {
    #[serde(borrow)]
    pub rules: Vec<RuleInfo<'a>>,
    /// For each key, an encoded list of a rule's number and one of its instances.
    #[serde(borrow)]
    pub shelves: Vec<(Key, &'a [u8])>,
}
