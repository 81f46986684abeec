//! Finds rules that repeat each other, hide each other, loop, or cannot fire. It asks the real matcher.

use super::index::Shape;
use super::matcher::{Matcher, Mode};
use super::rules::{EXPLORING_PASS, RuleId, RuleSet};
use super::step::Detail;
use super::trace::{Problem, simplify};
use super::workspace::{Site, Workspace};
use crate::diagnostic::{Cancel, Result};
use crate::eval::{self, edges::Trials};
use crate::ir::{Arena, Assumptions, Id, Notation, Op};
use crate::rule::{Instance, View};
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LintKind {
    Duplicate,
    Shadowed,
    Cycle,
    NeverFires,
}

impl LintKind {
    pub fn name(self) -> &'static str {
        ["duplicate", "shadowed", "cycle", "never-fires"][self as usize]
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
        let message = format!(
            "{} {verb} on without end",
            crate::diagnostic::listed(names, "and")
        );
        Lint {
            rules,
            kind: LintKind::Cycle,
            message,
        }
    }
}

/// The findings about `checked`, among all the rules of `rules`.
pub fn lints(rules: &RuleSet, checked: &[RuleId], cancel: &Cancel) -> Result<Vec<Lint>> {
    let mut open = rules.clone();
    // The rule under test says which options are on, so the index must leave no rule out.
    rules
        .known_options()
        .iter()
        .for_each(|name| open.set_option(name, true));
    let mut found = BTreeSet::new();
    for &rule in checked {
        cancel.check()?;
        found.extend(never_fires(rules, rule).or_else(|| shadowed(&open, rule)));
        found.extend(cycle(rules, rule, cancel)?);
    }
    Ok(found.into_iter().collect())
}

fn never_fires(rules: &RuleSet, rule: RuleId) -> Option<Lint> {
    let instances = rules.instances(rule);
    let is_folded = |instance: &Instance| {
        instance.node(instance.left()).op == Op::Const
            && matches!(rule, RuleId::User(_))
            && is_compound(&rules.info(rule).text)
    };
    let reason = match () {
        _ if instances.is_empty() => "its condition is false at every type",
        _ if instances
            .iter()
            .all(|instance| instance.right == instance.left()) =>
        {
            "its two sides are the same"
        }
        _ if instances.iter().all(|instance| is_folded(instance)) => {
            "folding computes its left side first"
        }
        _ => return None,
    };
    Some(Lint {
        rules: vec![rule],
        kind: LintKind::NeverFires,
        message: format!("{} cannot fire: {reason}", rules.name(rule)),
    })
}

/// Whether the left side of a rule's text is more than a literal.
fn is_compound(text: &str) -> bool {
    let mut tree = crate::syntax::Tree::default();
    crate::syntax::parse_argument(text, 0, &mut tree)
        .is_ok_and(|(left, _)| !tree[left].args.is_empty())
}

/// A rule's left side as an expression, in a workspace that knows just what the rule's conditions say.
struct Sample {
    work: Workspace,
    site: Site,
    right: Id,
}

impl Sample {
    fn new(rules: &RuleSet, instance: &Instance, assumptions: Assumptions) -> Sample {
        let mut arena = Arena::default();
        let mut build = |part| instance.build(&mut arena, part, &[], 1);
        let (root, right) = (build(instance.left()), build(instance.right));
        let postulates: Vec<Id> = instance
            .conditions
            .iter()
            .map(|&part| build(part))
            .collect();
        let givens = postulates
            .iter()
            .copied()
            .filter(|&id| !has_terms(&arena, id))
            .collect();
        let mut engine = Problem {
            arena,
            root,
            givens,
            assumptions,
            cancel: Cancel::default(),
        }
        .engine();
        while engine.next_site(rules).is_some() {
            engine.leave_site();
        }
        Sample {
            work: Workspace {
                postulates: Some(postulates),
                ..engine.work
            },
            site: Site {
                node: root,
                user: None,
                copies: 1,
            },
            right,
        }
    }

    /// The first rule of `pass` for which `is_wanted` holds and that is sure to fire here, and whether it gives the same.
    fn first_to_fire(
        &mut self,
        rules: &RuleSet,
        pass: &str,
        is_wanted: impl Fn(RuleId) -> bool,
    ) -> Option<(RuleId, bool)> {
        let pass = rules.plan().passes.iter().position(|own| **own == *pass)?;
        let candidates = rules.candidates(Shape::of(
            &self.work.arena,
            self.site.node,
            pass,
            self.work.uses.has_sign_casts(),
        ));
        candidates
            .iter()
            .filter(|candidate| is_wanted(candidate.rule))
            .find_map(|candidate| {
                let after = Matcher::new(&mut self.work, rules, candidate, self.site, Mode::Fire)
                    .run()?
                    .after;
                Some((
                    candidate.rule,
                    is_same_up_to_order(&self.work.arena, after, self.right, &mut 10_000),
                ))
            })
    }
}

fn has_terms(arena: &Arena, condition: Id) -> bool {
    arena
        .walk(condition)
        .into_iter()
        .any(|id| arena.op(id).notation() == Notation::Condition)
}

fn is_same_up_to_order(arena: &Arena, a: Id, b: Id, work_left: &mut u32) -> bool {
    let (own, other) = (View::of(arena.op(a)), View::of(arena.op(b)));
    let (first, second) = (arena.args(a), arena.args(b));
    let is_alike = own.op == other.op
        && arena.ty(a) == arena.ty(b)
        && arena[a].detail == arena[b].detail
        && first.len() == second.len();
    *work_left = work_left.saturating_sub(1);
    let is_worth_trying = is_alike && !first.is_empty() && *work_left > 0;
    let mut in_order = |is_swapped: bool| {
        let partner = |at: usize| if is_swapped && at < 2 { 1 - at } else { at };
        (0..first.len()).all(|at| {
            is_same_up_to_order(
                arena,
                first[own.position(at)],
                second[other.position(partner(at))],
                work_left,
            )
        })
    };

    a == b || (is_worth_trying && (in_order(false) || (own.op.is_commutative() && in_order(true))))
}

/// For each of the rule's types, the first wanted rule that takes all that it matches; `None` if some type has none.
fn takers(
    rules: &RuleSet,
    rule: RuleId,
    is_wanted: impl Fn(RuleId) -> bool + Copy,
) -> Option<BTreeSet<(RuleId, bool)>> {
    let info = rules.info(rule);
    rules
        .instances(rule)
        .iter()
        .map(|instance| {
            Sample::new(rules, instance, info.assuming).first_to_fire(rules, &info.pass, is_wanted)
        })
        .collect()
}

fn shadowed(rules: &RuleSet, rule: RuleId) -> Option<Lint> {
    // Saturation tries every rule of its pass, so none hides another there.
    (rules.info(rule).pass != EXPLORING_PASS).then_some(())?;
    let earlier = takers(rules, rule, |other| other < rule)?;
    let covers = |other: RuleId, covered: RuleId| {
        takers(rules, covered, |own| own == other)
            .is_some_and(|found| found.iter().all(|&(_, is_same)| is_same))
    };
    let (name, mut others): (_, Vec<RuleId>) = (
        rules.name(rule),
        earlier.iter().map(|&(other, _)| other).collect(),
    );
    others.dedup();
    let (kind, message) = match others
        .iter()
        .find(|&&other| covers(other, rule) && covers(rule, other))
    {
        Some(&twin) => {
            others = vec![twin];
            (
                LintKind::Duplicate,
                format!(
                    "{name} is {} again, but for names and the order of operands",
                    rules.name(twin)
                ),
            )
        }
        None => {
            let names =
                crate::diagnostic::listed(others.iter().map(|&other| rules.name(other)), "or");
            (
                LintKind::Shadowed,
                format!(
                    "{name} is never reached: {names} comes first, and takes all that it matches"
                ),
            )
        }
    };
    others.push(rule);
    Some(Lint {
        rules: others,
        kind,
        message,
    })
}

fn cycle(rules: &RuleSet, rule: RuleId, cancel: &Cancel) -> Result<Option<Lint>> {
    let (info, mut with_options) = (rules.info(rule), None);
    let Some(problem) = rules
        .instances(rule)
        .iter()
        .take(3)
        .find_map(|instance| example(instance, info.assuming))
    else {
        return Ok(None);
    };
    for (name, _) in info.options.iter().filter(|(_, is_needed)| *is_needed) {
        with_options
            .get_or_insert_with(|| rules.clone())
            .set_option(name, true);
    }
    let trace = simplify(
        Problem {
            cancel: cancel.clone(),
            ..problem
        },
        with_options.as_ref().unwrap_or(rules),
        Detail::NONE,
    )?;
    let looping = trace.looping.iter().map(|&rule| (rule, rules.name(rule)));
    Ok((!trace.looping.is_empty()).then(|| Lint::cycle(looping)))
}

/// An expression that the instance matches: its left side with fitting constants, and its other conditions as facts.
pub fn example(instance: &Instance, assumptions: Assumptions) -> Option<Problem> {
    const INPUTS_TRIED: usize = 4_000;
    let mut arena = Arena::default();
    let left = instance.build(&mut arena, instance.left(), &[], 1);
    let conditions: Vec<Id> = instance
        .conditions
        .iter()
        .map(|&part| instance.build(&mut arena, part, &[], 1))
        .collect();
    let constants: Vec<Id> = conditions
        .iter()
        .filter_map(|&id| arena.as_op(id, Op::IsConst))
        .map(|[variable]| variable)
        .collect();
    let conditions: Vec<Id> = conditions
        .into_iter()
        .filter(|&id| !has_terms(&arena, id))
        .collect();
    let trials = Trials::new(&arena, &[&[left], &conditions[..]].concat());
    let holds = |values: &eval::Evaluation| {
        conditions
            .iter()
            .all(|&id| values.value(id).iter().all(|lane| lane.is_true()))
    };
    // With 0, 1 or -1 for a constant, or two equal ones, some simpler rule would fire instead.
    let is_ordinary = |values: &eval::Evaluation| {
        let plain = |value: &crate::ir::Value| {
            (-1..=1).any(|small| *value == crate::ir::Value::whole(value.scalar, small))
                || value.any_float(|float| float == 0.0 || !float.is_finite())
        };
        let is_repeat = |at: usize| {
            constants[..at]
                .iter()
                .any(|&other| values.value(other) == values.value(constants[at]))
        };
        (0..constants.len())
            .all(|at| !values.value(constants[at]).iter().any(plain) && !is_repeat(at))
    };
    let (_, values) = trials
        .find(INPUTS_TRIED / 2, |values| {
            holds(values) && is_ordinary(values)
        })
        .or_else(|| trials.find(INPUTS_TRIED, holds))?;
    let literals: Vec<(Id, Id)> = constants
        .iter()
        .map(|&id| (id, eval::lanes_to_node(&mut arena, values.value(id))))
        .collect();
    let mut filled = |root: Id| {
        eval::substitute(&mut arena, root, |id| {
            literals
                .iter()
                .find(|(own, _)| *own == id)
                .map(|&(_, literal)| literal)
        })
    };
    let (root, givens): (Id, Vec<Id>) =
        (filled(left), conditions.into_iter().map(filled).collect());
    let givens = givens
        .into_iter()
        .map(|given| eval::fold_all(&mut arena, given))
        .collect();
    Some(Problem {
        arena,
        root,
        givens,
        assumptions,
        cancel: Cancel::default(),
    })
}
