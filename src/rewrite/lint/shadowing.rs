//! Finds a rule that is never reached, because earlier ones take all that it matches. This is *subsumption*.
//!
//! A rule's left side, with its variables left as variables, is the most general expression that it matches. An earlier
//! rule that fires there, knowing only what this one's conditions say, fires on every other as well. So `a - a => 0`
//! shadows `(a * b) - (a * b) => 0`. Two rules that shadow each other, with the same result, are duplicates.

use super::example::is_about_values;
use super::{Lint, LintKind};
use crate::diagnostic::{Cancel, listed};
use crate::ir::{Arena, Assumptions, Id};
use crate::rewrite::matching::{Matcher, Mode, Shape};
use crate::rewrite::rules::{EXPLORING_PASS, RuleId, RuleSet};
use crate::rewrite::simplify::Problem;
use crate::rewrite::workspace::{Site, Workspace};
use crate::rule::{Instance, View};
use std::collections::BTreeSet;

/// The pairs of nodes that comparing two right sides may look at.
const MOST_COMPARISONS: u32 = 10_000;

pub fn shadowed(rules: &RuleSet, rule: RuleId) -> Option<Lint> {
    // Saturation tries every rule of its pass, so none hides another there.
    if rules.info(rule).pass == EXPLORING_PASS {
        return None;
    }
    let takers = takers(rules, rule, |other| other < rule)?;
    let mut earlier: Vec<RuleId> = takers.iter().map(|taker| taker.rule).collect();
    earlier.dedup();

    let name = rules.name(rule);
    let is_twin =
        |&&other: &&RuleId| does_all_of(rules, other, rule) && does_all_of(rules, rule, other);
    if let Some(&twin) = earlier.iter().find(is_twin) {
        let twin_name = rules.name(twin);
        return Some(Lint {
            rules: vec![twin, rule],
            kind: LintKind::Duplicate,
            message: format!(
                "{name} is {twin_name} again, but for names and the order of operands"
            ),
        });
    }

    let names = listed(earlier.iter().map(|&other| rules.name(other)), "or");
    earlier.push(rule);
    Some(Lint {
        rules: earlier,
        kind: LintKind::Shadowed,
        message: format!(
            "{name} is never reached: {names} comes first, and takes all that it matches"
        ),
    })
}

/// A rule that fires on all that an instance of another matches.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Taker {
    rule: RuleId,
    gives_the_same: bool,
}

/// Whether `rule` fires wherever `other` does, with the same result.
fn does_all_of(rules: &RuleSet, rule: RuleId, other: RuleId) -> bool {
    let takers = takers(rules, other, |taker| taker == rule);
    takers.is_some_and(|takers| takers.iter().all(|taker| taker.gives_the_same))
}

/// For each of the rule's types, the first wanted rule that takes all that it matches; `None` if some type has none.
fn takers(
    rules: &RuleSet,
    rule: RuleId,
    is_wanted: impl Fn(RuleId) -> bool,
) -> Option<BTreeSet<Taker>> {
    let info = rules.info(rule);
    let mut takers = BTreeSet::new();
    for instance in rules.instances(rule) {
        let mut general = GeneralMatch::new(rules, &instance, info.assuming);
        takers.insert(general.first_taker(rules, &info.pass, &is_wanted)?);
    }
    Some(takers)
}

/// A rule's left side as an expression, in a workspace that knows just what the rule's conditions say.
struct GeneralMatch {
    work: Workspace,
    left: Id,
    right: Id,
}

impl GeneralMatch {
    fn new(rules: &RuleSet, instance: &Instance, assumptions: Assumptions) -> GeneralMatch {
        let mut arena = Arena::default();
        let mut build = |part| instance.build(&mut arena, part, &[], 1);
        let left = build(instance.left());
        let right = build(instance.right);
        let postulates: Vec<Id> = instance.conditions.iter().copied().map(build).collect();
        let mut givens = postulates.clone();
        givens.retain(|&condition| is_about_values(&arena, condition));

        let problem = Problem {
            arena,
            root: left,
            givens,
            assumptions,
            cancel: Cancel::default(),
        };
        let mut engine = problem.engine();
        engine.skip_sweep(rules);
        let mut work = engine.work;
        work.postulates = Some(postulates);
        GeneralMatch { work, left, right }
    }

    /// The first wanted rule of `pass` that is sure to fire here.
    fn first_taker(
        &mut self,
        rules: &RuleSet,
        pass: &str,
        is_wanted: impl Fn(RuleId) -> bool,
    ) -> Option<Taker> {
        let pass = rules
            .plan()
            .passes
            .iter()
            .position(|name| **name == *pass)?;
        let candidates = rules.candidates(Shape::of(&self.work, self.left, pass));
        let site = Site::root(self.left);
        for candidate in candidates
            .iter()
            .filter(|candidate| is_wanted(candidate.rule))
        {
            let mut matcher = Matcher::new(&mut self.work, rules, candidate, site, Mode::Fire);
            if let Some(proposal) = matcher.run() {
                let mut comparison = Comparison {
                    arena: &self.work.arena,
                    work_left: MOST_COMPARISONS,
                };
                let gives_the_same = comparison.are_same(proposal.after, self.right);
                return Some(Taker {
                    rule: candidate.rule,
                    gives_the_same,
                });
            }
        }
        None
    }
}

/// Compares expressions but for the order of commutative operands, and says no when its work runs out.
struct Comparison<'a> {
    arena: &'a Arena,
    work_left: u32,
}

impl Comparison<'_> {
    fn are_same(&mut self, a: Id, b: Id) -> bool {
        self.work_left = self.work_left.saturating_sub(1);
        if a == b {
            return true;
        }
        let arena = self.arena;
        let view = View::of(arena.op(a));
        let other_view = View::of(arena.op(b));
        let is_alike = view.op == other_view.op
            && arena.ty(a) == arena.ty(b)
            && arena[a].detail == arena[b].detail
            && arena.args(a).len() == arena.args(b).len();
        if !is_alike || arena.args(a).is_empty() || self.work_left == 0 {
            return false;
        }

        let mut others = arena.operands(b);
        if view.is_mirrored != other_view.is_mirrored {
            others.swap(0, 1);
        }
        if self.are_all_same(arena.args(a), &others) {
            return true;
        }
        if !view.op.is_commutative() {
            return false;
        }
        others.swap(0, 1);
        self.are_all_same(arena.args(a), &others)
    }

    fn are_all_same(&mut self, first: &[Id], second: &[Id]) -> bool {
        first.iter().zip(second).all(|(&a, &b)| self.are_same(a, b))
    }
}
