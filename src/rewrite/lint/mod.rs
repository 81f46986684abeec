//! Finds rules that repeat each other, hide each other, loop, or cannot fire. It asks the real matcher.

mod example;
mod shadowing;

pub use example::example;

use super::explain::steps::Detail;
use super::rules::{RuleId, RuleSet};
use super::simplify::simplify;
use crate::diagnostic::{Cancel, Result, listed};
use crate::ir::Op;
use crate::rule::Instance;
use crate::syntax::{Tree, parse_argument};
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LintKind {
    Duplicate,
    Shadowed,
    Cycle,
    NeverFires,
}

impl LintKind {
    pub fn name(self) -> &'static str {
        match self {
            LintKind::Duplicate => "duplicate",
            LintKind::Shadowed => "shadowed",
            LintKind::Cycle => "cycle",
            LintKind::NeverFires => "never-fires",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lint {
    /// In their order. The last is the one at fault, except in a cycle.
    pub rules: Vec<RuleId>,
    pub kind: LintKind,
    pub message: String,
}

impl Lint {
    /// The finding that these rules, each with its name, loop.
    pub fn cycle<'a>(members: impl Iterator<Item = (RuleId, &'a str)>) -> Lint {
        let (rules, names): (Vec<RuleId>, Vec<&str>) = members.unzip();
        let verb = if rules.len() == 1 { "goes" } else { "go" };
        let message = format!("{} {verb} on without end", listed(names, "and"));
        Lint {
            rules,
            kind: LintKind::Cycle,
            message,
        }
    }
}

/// The findings about `checked`, among all the rules of `rules`.
pub fn lints(rules: &RuleSet, checked: &[RuleId], cancel: &Cancel) -> Result<Vec<Lint>> {
    // The rule under test says which options are on, so the index must leave no rule out.
    let mut with_all_options = rules.clone();
    for name in rules.known_options() {
        with_all_options.set_option(&name, true);
    }

    let mut found = BTreeSet::new();
    for &rule in checked {
        cancel.check()?;
        let unreachable =
            never_fires(rules, rule).or_else(|| shadowing::shadowed(&with_all_options, rule));
        found.extend(unreachable);
        found.extend(cycle(rules, rule, cancel)?);
    }
    Ok(found.into_iter().collect())
}

fn never_fires(rules: &RuleSet, rule: RuleId) -> Option<Lint> {
    let instances = rules.instances(rule);
    let changes_nothing = |instance: &Arc<Instance>| instance.right == instance.left();
    let matches_constant =
        |instance: &Arc<Instance>| instance.node(instance.left()).op == Op::Const;

    let reason = if instances.is_empty() {
        "its condition is false at every type"
    } else if instances.iter().all(changes_nothing) {
        "its two sides are the same"
    } else if instances.iter().all(matches_constant)
        && rule.is_users()
        && is_left_compound(&rules.info(rule).text)
    {
        "folding computes its left side first"
    } else {
        return None;
    };
    Some(Lint {
        rules: vec![rule],
        kind: LintKind::NeverFires,
        message: format!("{} cannot fire: {reason}", rules.name(rule)),
    })
}

/// Whether the user wrote more than a literal on a rule's left side. Its pattern is folded, and cannot tell.
fn is_left_compound(rule_text: &str) -> bool {
    let mut tree = Tree::default();
    let parsed = parse_argument(rule_text, 0, &mut tree);
    parsed.is_ok_and(|(left, _)| !tree[left].args.is_empty())
}

/// Runs the optimizer on an example of the rule's left side, and reports the rules that loop there.
fn cycle(rules: &RuleSet, rule: RuleId, cancel: &Cancel) -> Result<Option<Lint>> {
    const INSTANCES_TRIED: usize = 3;
    let info = rules.info(rule);
    let instances = rules.instances(rule);
    let mut tried = instances.iter().take(INSTANCES_TRIED);
    let Some(mut problem) = tried.find_map(|instance| example(instance, info.assuming)) else {
        return Ok(None);
    };
    problem.cancel = cancel.clone();

    let mut with_options = Cow::Borrowed(rules);
    for (name, is_needed) in &info.options {
        if *is_needed {
            with_options.to_mut().set_option(name, true);
        }
    }
    let trace = simplify(problem, &with_options, Detail::NONE)?;
    if trace.looping.is_empty() {
        return Ok(None);
    }
    let members = trace.looping.iter().map(|&rule| (rule, rules.name(rule)));
    Ok(Some(Lint::cycle(members)))
}
