//! Lookahead: asks what the other rewrites would make of a form, before proposing it.
//!
//! A greedy optimizer takes no step that adds operations, and so misses those that pay one step later. Reading lane `x`
//! of each operand turns `lerp(v, w, vec(1.0, 0.0)).x` into the larger `lerp(v.x, w.x, 1.0)`, but that is `w.x`.
//!
//! Invariant: the use counts and the facts are as before when it ends. One lookahead never starts another.

use crate::ir::{Assumptions, Id, Ids};
use crate::rewrite::engine::moves::{self, Move};
use crate::rewrite::rules::{MAIN, RuleId, RuleSet};
use crate::rewrite::workspace::{Proposal, Site, Waypoint, Workspace};
use smallvec::SmallVec;

const MOST_STEPS: usize = 8;
/// How many nodes are tried, in all.
const MOST_VISITS: usize = 24;

/// What a few steps would make of `form`, if it stood at `site`. `None` if there is no step.
pub fn simplified(work: &mut Workspace, site: Site, form: Id) -> Option<Proposal> {
    let steps = quiet_steps_from(work, site, form)?;
    Some(Proposal::new(steps.last()?.form).assuming(assumed_by(&steps)))
}

/// The way through `form` and the steps that follow, if it saves an operation in the end. `note` says why `form` is right.
pub fn paying_off(
    work: &mut Workspace,
    site: Site,
    form: Id,
    note: impl FnOnce(&mut Workspace) -> String,
) -> Option<Proposal> {
    let mut steps = quiet_steps_from(work, site, form)?;
    let end = steps.last().map_or(form, |step| step.form);
    if work.gain(site, end) <= 0 {
        return None;
    }

    // Most lookaheads lead nowhere, so the notes on the steps are only written in a second run.
    if work.explains {
        steps = steps_from(work, site, form)?;
    }
    let note = Proposal::new(form).noting(work, note).note;
    let mut waypoints = vec![Waypoint { form, note }];
    for step in &steps {
        waypoints.push(Waypoint {
            form: step.form,
            note: Proposal::new(form)
                .noting(work, |work| step.describe(work))
                .note,
        });
    }
    Some(Proposal::through(site.node, waypoints)?.assuming(assumed_by(&steps)))
}

struct Step {
    made: Move,
    /// What stands at the site afterwards.
    form: Id,
}

impl Step {
    fn describe(&self, work: &Workspace) -> String {
        let Move {
            rule,
            before,
            proposal,
            ..
        } = &self.made;
        let Some(rules) = &work.case_rules else {
            return String::new();
        };
        let info = rules.get().info(*rule);
        let mut sentences = vec![format!(
            "By {}, {} is {}.",
            info.name,
            work.text(*before),
            work.text(proposal.after)
        )];
        if matches!(rule, RuleId::BuiltIn(_)) {
            sentences.push(
                proposal
                    .sentence
                    .as_deref()
                    .unwrap_or(&info.description)
                    .to_owned(),
            );
        }
        if !proposal.note.is_empty() {
            sentences.push(proposal.note.clone());
        }
        sentences.join(" ")
    }
}

fn assumed_by(steps: &[Step]) -> Assumptions {
    let mut assumes = Assumptions::NONE;
    for step in steps {
        assumes |= step.made.proposal.assumes;
    }
    assumes
}

fn quiet_steps_from(work: &mut Workspace, site: Site, form: Id) -> Option<Vec<Step>> {
    let explains = std::mem::replace(&mut work.explains, false);
    let steps = steps_from(work, site, form);
    work.explains = explains;
    steps
}

/// The steps on the parts of `form` that are not in use yet. `None` within another lookahead.
fn steps_from(work: &mut Workspace, site: Site, mut form: Id) -> Option<Vec<Step>> {
    if work.is_looking_ahead {
        return None;
    }
    // Trying other rules makes the workspace adopt them.
    let case_rules = work.case_rules.clone()?;
    let costs = work.costs;
    work.is_looking_ahead = true;

    let mut search = Search {
        rules: case_rules.get(),
        site,
        visited: SmallVec::new(),
    };
    let mut steps = Vec::new();
    while steps.len() < MOST_STEPS
        && let Some(step) = search.next_step(work, form, form, site.user)
    {
        form = step.form;
        steps.push(step);
    }

    work.is_looking_ahead = false;
    work.costs = costs;
    work.case_rules = Some(case_rules);
    Some(steps)
}

struct Search<'a> {
    rules: &'a RuleSet,
    site: Site,
    visited: SmallVec<[Id; MOST_VISITS]>,
}

impl Search<'_> {
    /// The first step within the part `node` of `whole`, operands first. Its form is what `node` becomes.
    fn next_step(
        &mut self,
        work: &mut Workspace,
        whole: Id,
        node: Id,
        user: Option<Id>,
    ) -> Option<Step> {
        let is_new = work.uses.count(node) == 0 && !work.arena.args(node).is_empty();
        if !is_new || self.visited.contains(&node) || self.visited.len() >= MOST_VISITS {
            return None;
        }
        let mut operands: Ids = work.arena.operands(node);
        for position in 0..operands.len() {
            let operand = operands[position];
            if let Some(step) = self.next_step(work, whole, operand, Some(node)) {
                for other in operands.iter_mut().filter(|other| **other == operand) {
                    *other = step.form;
                }
                let form = work.arena.with_args(node, &operands);
                return Some(Step { form, ..step });
            }
        }

        self.visited.push(node);
        let made = work.as_if(self.site, whole, |work| {
            let copies = work.uses.count(node);
            moves::first(work, self.rules, Site { node, user, copies }, MAIN)
        })?;
        let form = made.proposal.after;
        Some(Step { made, form })
    }
}
