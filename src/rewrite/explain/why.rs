//! Says why a rule did not fire, by running the real matcher at each site and keeping the nearest miss.

use super::reasons;
use crate::diagnostic::Result;
use crate::ir::{Arena, Assumption, Id, Op};
use crate::rewrite::matching::{Candidate, Matcher, Miss, Mode, Nearness};
use crate::rewrite::mechanisms::{MECHANISMS, Mechanism};
use crate::rewrite::rules::{RuleId, RuleSet};
use crate::rewrite::simplify::Problem;
use crate::rewrite::workspace::{Proposal, Site, Workspace};
use crate::rule::View;
use crate::syntax::{Printed, print_marked};
use std::cmp::Reverse;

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
        match self {
            Reason::Shape => "shape",
            Reason::Type => "type",
            Reason::Condition => "condition",
            Reason::Assumption => "assumption",
            Reason::Option => "option",
            Reason::Disabled => "disabled",
            Reason::Fires => "fires",
        }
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

/// What became of a rule at one node.
struct Finding {
    reason: Reason,
    message: String,
    node: Id,
    nearness: Nearness,
}

/// A rule that was asked about, and the nearest that it has come to firing.
struct Inquiry {
    rule: RuleId,
    candidates: Vec<Candidate>,
    nearest: Option<Finding>,
}

pub fn why(problem: Problem, rules: &RuleSet, rule: RuleId) -> Result<Why> {
    let root = problem.root;
    let mut inquiries = [Inquiry::new(rules, rule)];
    let arena = survey(problem, rules, &mut inquiries, usize::MAX)?;
    let [inquiry] = inquiries;
    Ok(inquiry.answer(&arena, root, rules))
}

/// The rules that came closest in the first parts of the expression, nearest first.
pub fn why_not_any(problem: Problem, rules: &RuleSet, most: usize) -> Result<Vec<Why>> {
    const MOST_SITES: usize = 200;
    let root = problem.root;
    let mut inquiries: Vec<Inquiry> = rules.ids().map(|rule| Inquiry::new(rules, rule)).collect();
    let arena = survey(problem, rules, &mut inquiries, MOST_SITES)?;

    // Hundreds of rules match a root and nothing under it.
    inquiries.retain(|inquiry| inquiry.nearness() > Some(Nearness::Shape { matched: 1 }));
    inquiries.sort_by_key(|inquiry| Reverse(inquiry.nearness()));
    let nearest = inquiries.into_iter().take(most);
    Ok(nearest
        .map(|inquiry| inquiry.answer(&arena, root, rules))
        .collect())
}

/// Tries each inquiry at each site, with the facts that the engine would have there. Returns the arena of the findings.
fn survey(
    problem: Problem,
    rules: &RuleSet,
    inquiries: &mut [Inquiry],
    most_sites: usize,
) -> Result<Arena> {
    let cancel = problem.cancel.clone();
    let mut engine = problem.engine();
    for _ in 0..most_sites {
        let Some(site) = engine.next_site(rules) else {
            break;
        };
        for inquiry in inquiries.iter_mut() {
            inquiry.try_at(&mut engine.work, rules, site);
        }
        engine.leave_site();
    }
    cancel.check()?;
    Ok(engine.work.arena)
}

impl Inquiry {
    fn new(rules: &RuleSet, rule: RuleId) -> Inquiry {
        let instances = rules.instances(rule).into_iter();
        let candidates = instances
            .map(|instance| Candidate::new(rules, rule, instance))
            .collect();
        Inquiry {
            rule,
            candidates,
            nearest: None,
        }
    }

    fn nearness(&self) -> Option<Nearness> {
        self.nearest.as_ref().map(|finding| finding.nearness)
    }

    fn try_at(&mut self, work: &mut Workspace, rules: &RuleSet, site: Site) {
        let finding = match self.rule {
            RuleId::Mechanism(number) => try_mechanism(work, MECHANISMS[number as usize], site),
            RuleId::User(_) | RuleId::BuiltIn(_) => self.try_rule(work, rules, site),
        };
        if let Some(finding) = finding
            && Some(finding.nearness) > self.nearness()
        {
            self.nearest = Some(finding);
        }
    }

    fn try_rule(&self, work: &mut Workspace, rules: &RuleSet, site: Site) -> Option<Finding> {
        let op = View::of(work.arena.op(site.node)).op;
        let mut nearest: Option<(&Candidate, Miss)> = None;
        let nearness = |nearest: &Option<(&Candidate, Miss)>| {
            nearest.as_ref().map(|(_, miss)| miss.nearness())
        };
        let mut has_shape = false;

        for candidate in &self.candidates {
            let instance = &candidate.instance;
            let root = View::of(instance.node(instance.left()).op).op;
            if root != op && root != Op::Var {
                continue;
            }
            for mode in [Mode::Explain, Mode::ShapeOnly] {
                let mut matcher = Matcher::new(work, rules, candidate, site, mode);
                if let Some(proposal) = matcher.run() {
                    return Some(Finding::fires(work, site, &proposal));
                }
                has_shape |= matcher.has_shape;
                let Some(miss) = matcher.miss else {
                    continue;
                };
                // A miss of shape is told from the run that ignores types, so that it names a real difference.
                let is_telling = matches!(miss, Miss::Shape { .. }) == (mode == Mode::ShapeOnly);
                if is_telling && Some(miss.nearness()) > nearness(&nearest) {
                    nearest = Some((candidate, miss));
                }
            }
        }

        if has_shape && nearness(&nearest) < Some(Nearness::Type) {
            return Some(Finding {
                reason: Reason::Type,
                message: reasons::wrong_type(work, &self.candidates, site.node),
                node: site.node,
                nearness: Nearness::Type,
            });
        }
        // Wording a miss takes time, so only one that will be kept is worded.
        if nearness(&nearest) <= self.nearness() {
            return None;
        }
        let (candidate, miss) = nearest?;
        Some(Finding::of_miss(work, candidate, &miss, site))
    }

    fn answer(self, arena: &Arena, root: Id, rules: &RuleSet) -> Why {
        let rule = self.rule;
        let mut finding = self
            .nearest
            .unwrap_or_else(|| Finding::nowhere(rules, rule, root));
        if finding.reason == Reason::Fires && !rules.is_enabled(rule) {
            finding.reason = Reason::Disabled;
            finding.message = format!(
                "it matches, but is off; turn it on with :enable {}",
                rules.name(rule)
            );
        }
        let is_marked = |id: Id| id == finding.node && finding.nearness > Nearness::NOWHERE;
        Why {
            rule,
            reason: finding.reason,
            place: print_marked(arena, root, |_, id| is_marked(id)),
            message: finding.message,
        }
    }
}

/// A mechanism has no pattern to compare, so it is run, and then run again with every assumption on floats.
fn try_mechanism(work: &mut Workspace, mechanism: &Mechanism, site: Site) -> Option<Finding> {
    if let Some(proposal) = run(work, mechanism, site) {
        return Some(Finding::fires(work, site, &proposal));
    }

    let allowed = work.assumptions;
    work.assumptions = (allowed | Assumption::RealMath).implied();
    let needs_real_math = run(work, mechanism, site).is_some();
    work.assumptions = allowed;
    if needs_real_math {
        return Some(Finding {
            reason: Reason::Assumption,
            message: reasons::missing(Assumption::RealMath.into()),
            node: site.node,
            nearness: Nearness::Assumption,
        });
    }

    Some(Finding {
        reason: Reason::Shape,
        message: (mechanism.obstacle)(work, site)?,
        node: site.node,
        nearness: Nearness::Shape { matched: 2 },
    })
}

fn run(work: &mut Workspace, mechanism: &Mechanism, site: Site) -> Option<Proposal> {
    let op = work.arena.op(site.node);
    for attempt in mechanism.attempts {
        if attempt.on.contains(&op)
            && let Some(proposal) = (attempt.run)(work, site)
            && proposal.after != site.node
        {
            return Some(proposal);
        }
    }
    None
}

impl Finding {
    fn fires(work: &Workspace, site: Site, proposal: &Proposal) -> Finding {
        let before = work.text(site.node);
        let after = work.text(proposal.after);
        Finding {
            reason: Reason::Fires,
            message: format!("it fires: `{before}` becomes `{after}`"),
            node: site.node,
            nearness: Nearness::Fires,
        }
    }

    fn of_miss(work: &mut Workspace, candidate: &Candidate, miss: &Miss, site: Site) -> Finding {
        let reason = match miss {
            Miss::Shape { .. } => Reason::Shape,
            Miss::Condition { .. } | Miss::NoGain { .. } => Reason::Condition,
            Miss::Assumption { .. } => Reason::Assumption,
            Miss::Option { .. } => Reason::Option,
        };
        let node = match *miss {
            Miss::Shape { found, .. } => found,
            _ => site.node,
        };
        Finding {
            reason,
            message: reasons::of_miss(work, candidate, miss, site),
            node,
            nearness: miss.nearness(),
        }
    }

    /// For a rule that came near at no site.
    fn nowhere(rules: &RuleSet, rule: RuleId, root: Id) -> Finding {
        let mut reason = Reason::Shape;
        let message = if let RuleId::Mechanism(_) = rule {
            "it finds nothing to do in any part".to_owned()
        } else if let Some(instance) = rules.instances(rule).first() {
            format!(
                "no part has the shape `{}`",
                reasons::pattern_text(instance, instance.left())
            )
        } else {
            reason = Reason::Condition;
            let obstacle = rules.info(rule).obstacle.clone();
            obstacle.unwrap_or_else(|| "its condition is false at every type".to_owned())
        };
        Finding {
            reason,
            message,
            node: root,
            nearness: Nearness::NOWHERE,
        }
    }
}
