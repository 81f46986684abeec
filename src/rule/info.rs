//! What there is to tell of a rule, apart from its patterns.

use super::Dialect;
use super::sentence::{self, Hole};
use crate::diagnostic::Span;
use crate::ir::Assumptions;
use crate::syntax::RawStatement;
use crate::typing::Declarations;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// A rule's name, text and origin. Those of a built-in rule are borrowed from the archive.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RuleInfo<'a> {
    #[serde(borrow)]
    pub name: Cow<'a, str>,
    /// The comment above the rule, which its steps show. See [`sentence`] for its holes.
    #[serde(borrow)]
    pub description: Cow<'a, str>,
    /// The variables that the description has holes for.
    pub holes: Vec<String>,
    /// All that follows the name, on one line and without comments.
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

impl RuleInfo<'_> {
    /// What the statement `raw` says of the rule whose name stands at `name_span`.
    pub fn of(
        raw: &RawStatement,
        name: &str,
        name_span: Span,
        file: &str,
        pass: &str,
    ) -> RuleInfo<'static> {
        let after_name = raw.text()[name_span.end..].trim_start();
        let claim = after_name.trim_start_matches(':');
        RuleInfo {
            name: name.to_owned().into(),
            description: raw.comment.clone().into(),
            text: on_one_line(claim).into(),
            file: file.to_owned().into(),
            line: raw.line,
            pass: pass.to_owned().into(),
            ..RuleInfo::default()
        }
    }

    /// The description with the rule's own letters in its holes, for showing beside its text.
    pub fn general_sentence(&self) -> String {
        sentence::fill(&self.description, |hole: Hole| {
            let is_variable = self.holes.iter().any(|name| name == hole.variable);
            is_variable.then(|| hole.as_letter())
        })
    }

    /// The options that have to be on for the rule to fire.
    pub fn required_options(&self) -> impl Iterator<Item = &str> {
        let required = self.options.iter().filter(|(_, is_required)| *is_required);
        required.map(|(name, _)| name.as_str())
    }

    /// The name of the rule's file, without folder and ending: `bits` for `rules/bits.rules`.
    pub fn topic(&self) -> &str {
        let file_name = self.file.rsplit(['/', '\\']).next().unwrap_or_default();
        match file_name.rsplit_once('.') {
            Some((stem, _ending)) => stem,
            None => file_name,
        }
    }
}

/// `text` without its comments, and with one space between words.
fn on_one_line(text: &str) -> String {
    let mut words = Vec::new();
    for line in text.lines() {
        let code = line.split('#').next().unwrap_or_default();
        words.extend(code.split_whitespace());
    }
    words.join(" ")
}
