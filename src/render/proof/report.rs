//! The report of `pleat check`: an entry for each rule and each lint, and then the totals.

use super::{json, text};
use crate::diagnostic::counted;
use crate::mesa::Class;
use crate::prove::Verdict;
use crate::render::json::{Object, list};
use crate::render::page::Page;
use crate::render::styled::Style;
use crate::rewrite::{Lint, RuleSet};
use crate::session::ValueStyle;
use crate::session::checking::{Proof, Subject};

/// Where an entry's text starts, after the name of its verdict or lint.
const INDENT: usize = 12;
const IN_BASELINE: &str = "(in the baseline)";

const VERDICTS: [Verdict; 5] = [
    Verdict::Proved,
    Verdict::Tested,
    Verdict::Refuted,
    Verdict::Unknown,
    Verdict::Unsupported,
];

/// One entry of the report, which can be written both ways.
pub trait Entry {
    fn write(&self, page: &mut Page);
    fn json(&self) -> Object<'static>;
}

/// A rule with its verdict.
pub struct CheckedRule<'a> {
    pub subject: &'a Subject,
    pub proof: Proof,
    pub is_in_baseline: bool,
}

impl Entry for CheckedRule<'_> {
    /// A proved rule takes one line, which says for which types. Any other gets its grounds.
    fn write(&self, page: &mut Page) {
        let info = &self.subject.info;
        let outcome = &self.proof.outcome;
        page.put(text::style(outcome.verdict), outcome.verdict.name());
        page.tab(INDENT).put(Style::Name, &info.name).plain("  ");
        page.put(Style::Faint, &format!("{}:{}", info.file, info.line));

        if self.is_in_baseline {
            page.plain("  ").put(Style::Faint, IN_BASELINE).end();
        } else if outcome.verdict == Verdict::Proved && self.proof.triage.is_none() {
            let mut coverage = format!("for {}", outcome.coverage());
            if outcome.is_of_floats() {
                coverage += ", as they round and not as real numbers";
            }
            page.plain("  ").wrap(INDENT, &[(Style::Plain, &coverage)]);
        } else {
            page.end().paragraph(INDENT, Style::Plain, &info.text);
            text::proof(page, &self.proof, INDENT, ValueStyle::Decimal);
        }
    }

    fn json(&self) -> Object<'static> {
        let info = &self.subject.info;
        json::verdict(&self.proof)
            .with("rule", &*info.name)
            .with("text", &*info.text)
            .with("file", &*info.file)
            .with("line", info.line)
            .with("pass", &*info.pass)
            .with("index", self.subject.index)
    }
}

/// What stands above the rules of one class, in the report on Mesa's rules.
pub fn class_heading(page: &mut Page, class: Class, rules: usize) {
    let heading = format!("{}: {}", class.heading(), counted(rules, "rule"));
    page.end().put(Style::Strong, &heading).end();
}

/// A lint, with the rules that it speaks of.
pub struct Finding<'a> {
    pub lint: &'a Lint,
    pub rules: &'a RuleSet,
    pub is_in_baseline: bool,
}

impl Entry for Finding<'_> {
    fn write(&self, page: &mut Page) {
        let mut places = Vec::new();
        for &rule in &self.lint.rules {
            let info = self.rules.info(rule);
            places.push(format!("{}:{}", info.file, info.line));
        }
        let places = format!("({})", places.join(", "));

        let mut pieces = vec![(Style::Plain, &*self.lint.message), (Style::Faint, &places)];
        if self.is_in_baseline {
            pieces.push((Style::Faint, IN_BASELINE));
        }
        page.put(Style::Caution, self.lint.kind.name());
        page.tab(INDENT).wrap(INDENT, &pieces);
    }

    fn json(&self) -> Object<'static> {
        let infos = || self.lint.rules.iter().map(|&rule| self.rules.info(rule));
        Object::new("lint")
            .with("lint", self.lint.kind.name())
            .with("rules", list(infos(), |info| info.name.to_string()))
            .with("lines", list(infos(), |info| info.line))
            .with("texts", list(infos(), |info| info.text.to_string()))
            .with("message", &*self.lint.message)
    }
}

/// The totals.
#[derive(Default)]
pub struct Summary {
    /// The verdict of each rule.
    pub verdicts: Vec<Verdict>,
    pub lints: usize,
}

impl Summary {
    fn count(&self, verdict: Verdict) -> usize {
        self.verdicts.iter().filter(|&&own| own == verdict).count()
    }
}

impl Entry for Summary {
    fn write(&self, page: &mut Page) {
        let rules = counted(self.verdicts.len(), "rule");
        let counts = VERDICTS.map(|verdict| format!("{} {}", self.count(verdict), verdict.name()));
        let lints = counted(self.lints, "lint");
        let text = format!("{rules}: {}; {lints}", counts.join(", "));
        page.paragraph(0, Style::Strong, &text);
    }

    fn json(&self) -> Object<'static> {
        let mut object = Object::new("summary").with("rules", self.verdicts.len());
        for verdict in VERDICTS {
            object = object.with(verdict.name(), self.count(verdict));
        }
        object
    }
}
