//! Says why a rule did not fire, by running the matcher at each place and keeping the nearest miss.

use super::engine::Engine;
use super::index::Candidate;
use super::matcher::{Bound, Matcher, Miss, Mode};
use super::mechanisms::{MECHANISMS, Mechanism};
use super::rules::{RuleId, RuleSet};
use super::trace::Problem;
use super::workspace::{Proposal, Site, Workspace};
use crate::diagnostic::{Result, counted, listed};
use crate::ir::{Arena, Assumption, Assumptions, Id, Op};
use crate::rule::{Instance, Part, Payload, View};
use crate::syntax::{Printed, print, print_marked};
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Shape,
    Type,
    Condition,
    Assumption,
    Option,
    Disabled,
    Fires,
}

impl Reason {
    pub fn name(self) -> &'static str {
        [
            "shape",
            "type",
            "condition",
            "assumption",
            "option",
            "disabled",
            "fires",
        ][self as usize]
    }
}

#[derive(Clone, Debug)]
pub struct Why {
    pub rule: RuleId,
    pub reason: Reason,
    pub message: String,
    /// The expression, with the place that came closest marked.
    pub place: Printed,
}

type Nearness = (u32, u32);

const WRONG_TYPE: Nearness = (1, 0);
const FIRES: Nearness = (9, 0);

struct Finding {
    reason: Reason,
    message: String,
    node: Id,
    nearness: Nearness,
}

pub fn why(problem: Problem, rules: &RuleSet, rule: RuleId) -> Result<Why> {
    let root = problem.root;
    let (arena, mut found) = survey(problem, rules, &[rule], usize::MAX)?;
    Ok(answer(&arena, root, rules, found.remove(0)))
}

/// The rules that came closest in the first parts of the expression, nearest first.
pub fn why_not_any(problem: Problem, rules: &RuleSet, most: usize) -> Result<Vec<Why>> {
    const MOST_SITES: usize = 200;
    let root = problem.root;
    let (arena, mut found) = survey(problem, rules, &rules.ids().collect::<Vec<_>>(), MOST_SITES)?;
    found.retain(|(_, finding)| finding.nearness > (0, 1));
    found.sort_by_key(|(_, finding)| std::cmp::Reverse(finding.nearness));
    Ok(found
        .into_iter()
        .take(most)
        .map(|found| answer(&arena, root, rules, found))
        .collect())
}

/// The nearest miss of each of `asked`.
fn survey(
    problem: Problem,
    rules: &RuleSet,
    asked: &[RuleId],
    most_sites: usize,
) -> Result<(Arena, Vec<(RuleId, Finding)>)> {
    let candidates = |&rule: &RuleId| {
        rules
            .instances(rule)
            .into_iter()
            .map(|instance| Candidate::new(rules, rule, instance))
            .collect()
    };
    let candidates: Vec<Vec<Candidate>> = asked.iter().map(candidates).collect();
    let (root, cancel, mut engine): (_, _, Engine) =
        (problem.root, problem.cancel.clone(), problem.engine());
    let mut nearest: Vec<Option<Finding>> = asked.iter().map(|_| None).collect();
    for _ in 0..most_sites {
        let Some(site) = engine.next_site(rules) else {
            break;
        };
        for ((&rule, candidates), nearest) in asked.iter().zip(&candidates).zip(&mut nearest) {
            let to_beat = nearest.as_ref().map(|finding| finding.nearness);
            let finding = match rule {
                RuleId::Mechanism(number) => {
                    of_mechanism(&mut engine.work, &MECHANISMS[number as usize], site)
                }
                _ => of_rule(&mut engine.work, rules, candidates, site, to_beat),
            };
            *nearest = finding
                .filter(|finding| Some(finding.nearness) > to_beat)
                .or(nearest.take());
        }
        engine.leave_site();
    }
    cancel.check()?;
    let found = asked
        .iter()
        .zip(nearest)
        .map(|(&rule, finding)| (rule, finding.unwrap_or_else(|| nowhere(rules, rule, root))));
    Ok((engine.work.arena, found.collect()))
}

fn answer(arena: &Arena, root: Id, rules: &RuleSet, (rule, finding): (RuleId, Finding)) -> Why {
    let Finding {
        mut reason,
        mut message,
        node,
        nearness,
    } = finding;
    if reason == Reason::Fires && !rules.is_enabled(rule) {
        (reason, message) = (
            Reason::Disabled,
            format!(
                "it matches, but is off; turn it on with :enable {}",
                rules.name(rule)
            ),
        );
    }
    Why {
        rule,
        reason,
        message,
        place: print_marked(arena, root, |_, id| id == node && nearness > (0, 0)),
    }
}

fn nowhere(rules: &RuleSet, rule: RuleId, root: Id) -> Finding {
    let (reason, message) = match (rule, rules.instances(rule).first()) {
        (RuleId::Mechanism(_), _) => (
            Reason::Shape,
            "it finds nothing to do in any part".to_owned(),
        ),
        (_, Some(instance)) => (
            Reason::Shape,
            format!(
                "no part has the shape `{}`",
                pattern_text(instance, instance.left())
            ),
        ),
        (_, None) => {
            let obstacle = rules.info(rule).obstacle.clone();
            (
                Reason::Condition,
                obstacle.unwrap_or_else(|| "its condition is false at every type".to_owned()),
            )
        }
    };
    Finding {
        reason,
        message,
        node: root,
        nearness: (0, 0),
    }
}

fn fires(work: &Workspace, site: Site, proposal: &Proposal) -> Finding {
    let message = format!(
        "it fires: `{}` becomes `{}`",
        work.text(site.node),
        work.text(proposal.after)
    );
    Finding {
        reason: Reason::Fires,
        message,
        node: site.node,
        nearness: FIRES,
    }
}

fn of_mechanism(work: &mut Workspace, mechanism: &Mechanism, site: Site) -> Option<Finding> {
    let attempt = |work: &mut Workspace| {
        let op = work.arena.op(site.node);
        let mut attempts = mechanism
            .attempts
            .iter()
            .filter(|attempt| attempt.on.contains(&op));
        attempts.find_map(|attempt| {
            (attempt.run)(work, site).filter(|proposal| proposal.after != site.node)
        })
    };
    if let Some(proposal) = attempt(work) {
        return Some(fires(work, site, &proposal));
    }
    let assumed = work.assumptions;
    work.assumptions = (assumed | Assumption::RealMath).implied();
    let needs_real_math = attempt(work).is_some();
    work.assumptions = assumed;
    let (reason, message, nearness) = match needs_real_math {
        true => (
            Reason::Assumption,
            missing(Assumption::RealMath.into()),
            (4, 0),
        ),
        false => (Reason::Shape, (mechanism.obstacle)(work, site)?, (0, 2)),
    };
    Some(Finding {
        reason,
        message,
        node: site.node,
        nearness,
    })
}

fn of_rule(
    work: &mut Workspace,
    rules: &RuleSet,
    candidates: &[Candidate],
    site: Site,
    to_beat: Option<Nearness>,
) -> Option<Finding> {
    let root =
        |candidate: &Candidate| View::of(candidate.instance.node(candidate.instance.left()).op).op;
    let op = View::of(work.arena.op(site.node)).op;
    let (mut nearest, mut has_shape) = (None::<(&Instance, Miss)>, false);
    for candidate in candidates
        .iter()
        .filter(|candidate| [Op::Var, op].contains(&root(candidate)))
    {
        for mode in [Mode::Explain, Mode::ShapeOnly] {
            let mut matcher = Matcher::new(work, rules, candidate, site, mode);
            if let Some(proposal) = matcher.run() {
                return Some(fires(work, site, &proposal));
            }
            has_shape |= matcher.has_shape;
            // A miss of shape is told from the run that ignores types, so that it names a real difference.
            let miss = matcher
                .miss
                .filter(|miss| matches!(miss, Miss::Shape { .. }) == (mode == Mode::ShapeOnly));
            if let Some(miss) = miss.filter(|miss| {
                nearest
                    .as_ref()
                    .is_none_or(|(_, known)| known.nearness() < miss.nearness())
            }) {
                nearest = Some((&candidate.instance, miss));
            }
        }
    }
    if has_shape
        && nearest
            .as_ref()
            .is_none_or(|(_, miss)| miss.nearness() < WRONG_TYPE)
    {
        return Some(Finding {
            reason: Reason::Type,
            message: wrong_type(work, candidates, site.node),
            node: site.node,
            nearness: WRONG_TYPE,
        });
    }
    let (instance, miss) = nearest.filter(|(_, miss)| Some(miss.nearness()) > to_beat)?;
    let (reason, message) = describe(work, instance, &miss, site, candidates[0].assuming);
    let node = if let Miss::Shape { found, .. } = miss {
        found
    } else {
        site.node
    };
    Some(Finding {
        reason,
        message,
        node,
        nearness: miss.nearness(),
    })
}

fn wrong_type(work: &Workspace, candidates: &[Candidate], node: Id) -> String {
    let typed = |instance: &Instance| {
        instance
            .variables()
            .next()
            .map_or(instance.left(), |(part, _)| part)
    };
    let types: BTreeSet<_> = candidates
        .iter()
        .map(|candidate| candidate.instance.node(typed(&candidate.instance)).ty)
        .collect();
    let (instance, arena) = (&candidates[0].instance, &work.arena);
    let own: BTreeSet<_> = arena
        .args(node)
        .iter()
        .chain([&node])
        .map(|&id| arena.ty(id))
        .collect();
    let names = |types: BTreeSet<crate::ir::Type>, word: &str| {
        listed(types.iter().map(ToString::to_string), word)
    };
    format!(
        "`{}` has the shape, but computes in {}; in the rule, `{}` is {}",
        work.text(node),
        names(own, "and"),
        pattern_text(instance, typed(instance)),
        names(types, "or")
    )
}

fn describe(
    work: &mut Workspace,
    instance: &Instance,
    miss: &Miss,
    site: Site,
    assuming: Assumptions,
) -> (Reason, String) {
    let pattern = |part: Part| pattern_text(instance, part);
    match *miss {
        Miss::Shape {
            part,
            found,
            earlier: Some(earlier),
            ..
        } => (
            Reason::Shape,
            format!(
                "`{}` would have to be both `{}` and `{}`",
                pattern(part),
                work.text(earlier),
                work.text(found)
            ),
        ),
        Miss::Shape { part, found, .. } => (
            Reason::Shape,
            format!(
                "`{}` has `{}` where the pattern `{}` has `{}`",
                work.text(site.node),
                work.text(found),
                pattern(instance.left()),
                pattern(part)
            ),
        ),
        Miss::Condition {
            part,
            is_false,
            ref bound,
        } => {
            let verdict = if is_false {
                "is false"
            } else {
                "is not known to be true"
            };
            (
                Reason::Condition,
                format!(
                    "the condition `{}` {verdict}{}",
                    pattern(part),
                    bindings(work, instance, part, bound)
                ),
            )
        }
        Miss::NoGain { after } if after == site.node => (
            Reason::Condition,
            "it matches, but would change nothing".to_owned(),
        ),
        Miss::NoGain { after } => {
            let added = counted(-work.gain(site, after) as usize, "operation");
            (
                Reason::Condition,
                format!(
                    "`{}` would add {added}, since what it replaces is still used elsewhere",
                    work.text(after)
                ),
            )
        }
        Miss::Assumption {
            assumption,
            uncovered: Some(id),
        } => (
            Reason::Assumption,
            format!(
                "it needs {} of `{}`, and the promise does not cover that here",
                assumption.name(),
                work.text(id)
            ),
        ),
        Miss::Assumption { .. } => (
            Reason::Assumption,
            missing(assuming.without(work.assumptions)),
        ),
        Miss::Option { part } => match &instance.node(part).payload {
            Payload::Name(name) => (
                Reason::Option,
                format!("it needs the option {name}; turn it on with :option {name}"),
            ),
            _ => (
                Reason::Option,
                format!(
                    "it needs `{}`; `:option` turns options on and off",
                    pattern(part)
                ),
            ),
        },
    }
}

fn missing(assumptions: Assumptions) -> String {
    format!(
        "it needs {}; allow it with :assume {assumptions}",
        listed(assumptions.names(), "and")
    )
}

/// " for c = 6": what the variables of `part` matched.
fn bindings(work: &Workspace, instance: &Instance, part: Part, bound: &Bound) -> String {
    let (mut reached, mut pending) = (BTreeSet::new(), vec![part]);
    while let Some(part) = pending.pop() {
        if reached.insert(part) {
            pending.extend(&instance.node(part).args);
        }
    }
    let variables = instance
        .variables()
        .filter(|(part, _)| reached.contains(part));
    let values: Vec<String> = variables
        .filter_map(|(part, name)| {
            Some(format!("{name} = {}", work.text(bound[usize::from(part)]?)))
        })
        .collect();
    if values.is_empty() {
        String::new()
    } else {
        format!(" for {}", values.join(", "))
    }
}

fn pattern_text(instance: &Instance, part: Part) -> String {
    if let Payload::Constant(value) = &instance.node(part).payload
        && !value.scalar.is_complex()
    {
        return crate::syntax::value_text(**value);
    }
    let mut arena = crate::ir::Arena::default();
    let id = instance.build(&mut arena, part, &[], 1);
    print(&arena, id)
}
