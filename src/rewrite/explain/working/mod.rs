//! The working of one step, for `:explain`.
//!
//! A trace keeps little of a step, since most are never asked about. So the engine runs again up to the step, which
//! brings back all that was known there. A rule is then matched once more, for its bindings and its conditions.
//!
//! The two forms are also set side by side in a normal form: a truth table, the wires of their bits, their terms, or
//! their values on each range. Whichever shows them to be equal is used, whoever made the step. If none does,
//! a few examples take its place.

mod bits;
mod examples;
mod polynomials;
mod ranges;
mod rule;
mod terms;
mod truth_table;

use super::steps::{Change, Step};
use crate::diagnostic::{Cancel, Result};
use crate::ir::Assumption;
use crate::rewrite::engine::Engine;
use crate::rewrite::rules::{RuleId, RuleSet};
use crate::rewrite::simplify::Trace;
use crate::rewrite::workspace::{Site, Workspace};
use std::collections::VecDeque;

/// One table of a step's working.
#[derive(Clone, Debug)]
pub struct Section {
    /// What JSON calls it.
    pub kind: &'static str,
    /// How to read the table.
    pub caption: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Section {
    fn new(kind: &'static str, caption: impl Into<String>, columns: &[&str]) -> Section {
        Section {
            kind,
            caption: caption.into(),
            columns: columns.iter().map(ToString::to_string).collect(),
            rows: Vec::new(),
        }
    }

    fn unless_empty(self) -> Option<Section> {
        if self.rows.is_empty() {
            return None;
        }
        Some(self)
    }
}

/// Sets both forms of a change side by side, if it can show that they are equal.
type NormalForm = fn(&mut Workspace, Change) -> Option<Section>;

/// These hold for all values of the operands.
const PLAIN_FORMS: [NormalForm; 4] = [
    truth_table::exact,
    terms::compare,
    bits::compare,
    polynomials::compare,
];
/// These rest on what is known at the step. A truth table with rows that cannot occur proves the least.
const INFORMED_FORMS: [NormalForm; 2] = [ranges::compare, truth_table::with_dont_cares];

/// The working of the step at `position` among those that `trace` has kept.
pub fn working(
    trace: &Trace,
    position: usize,
    rules: &RuleSet,
    cancel: &Cancel,
) -> Result<Vec<Section>> {
    let step = &trace.steps.kept[position];
    let (mut engine, site) = replay(trace, position, rules, cancel)
        .unwrap_or_else(|| revisit(trace, position, rules, cancel));
    cancel.check()?;

    let work = &mut engine.work;
    work.abbreviations = step.names_before().into();
    let change = Change {
        before: step.before,
        after: step.after,
    };
    let mut sections = rule::sections(work, rules, step, site);
    if let Some(section) = side_by_side(&PLAIN_FORMS, work, change) {
        sections.push(section);
        return Ok(sections);
    }
    if step.differentiates() {
        return Ok(sections);
    }
    // A rule's conditions have named the facts that it needs, and the laws of real numbers need none.
    if matches!(step.rule, RuleId::Mechanism(_)) && !step.assumes.has(Assumption::RealMath) {
        sections.extend(known_facts(work, change));
    }
    let table = side_by_side(&INFORMED_FORMS, work, change);
    sections.extend(table.or_else(|| examples::compare(&engine, trace, change)));
    Ok(sections)
}

/// The table of the first of `forms` that shows both sides of `change` to be equal.
fn side_by_side(forms: &[NormalForm], work: &mut Workspace, change: Change) -> Option<Section> {
    for normal_form in forms {
        if let Some(section) = normal_form(work, change) {
            return Some(section);
        }
    }
    None
}

/// The engine as it stood just before the step. It starts on the trace's own arena, so a run that repeats itself makes
/// the same ids. `None` if it takes other steps: those of the stepper and of saturation are not the engine's own.
fn replay(
    trace: &Trace,
    position: usize,
    rules: &RuleSet,
    cancel: &Cancel,
) -> Option<(Engine, Site)> {
    let mut engine = trace.problem(cancel).engine();
    for (at, step) in trace.steps.kept.iter().enumerate() {
        let made = engine.next_move(rules)?;
        if made.rule != step.rule || made.proposal.after != step.after {
            return None;
        }
        if at == position {
            return Some((engine, Site::root(step.before)));
        }
        engine.apply(&made);
    }
    None
}

/// An engine that has walked to the step's place in the expression as it then was, and so knows the guards there.
fn revisit(trace: &Trace, position: usize, rules: &RuleSet, cancel: &Cancel) -> (Engine, Site) {
    let steps = &trace.steps.kept;
    let step = &steps[position];
    let mut engine = trace.problem(cancel).engine();
    if let Some(previous) = steps[..position].last() {
        let Step {
            is_whole, context, ..
        } = *previous;
        engine.skip_sweep(rules);
        engine.restart(if is_whole { context } else { step.before });
    }
    while let Some(site) = engine.next_site(rules) {
        if site.node == step.before && engine.path() == step.path {
            return (engine, site);
        }
        engine.leave_site();
    }
    (engine, Site::root(step.before))
}

/// What the analyses know of the parts nearest under what `change` rewrites.
fn known_facts(work: &mut Workspace, change: Change) -> Option<Section> {
    const MOST_PARTS: usize = 12;
    let caption = "What is known here. A range includes its ends, and ? is an unknown bit.";
    let mut section = Section::new("facts", caption, &["part", "is"]);
    // The facts of the whole matter only if they leave it one value.
    let mut pending = VecDeque::from([change.before]);
    if !work.arena.is_literal(change.after) {
        pending = work.arena.operands(change.before).into_iter().collect();
    }
    let mut seen = Vec::new();
    while seen.len() < MOST_PARTS
        && let Some(part) = pending.pop_front()
    {
        let is_value = work.arena.ty(part).lanes > 0;
        if seen.contains(&part) || work.arena.is_literal(part) || !is_value {
            continue;
        }
        seen.push(part);
        pending.extend(work.arena.operands(part));
        let known = work.knowledge.facts(&work.arena, part).describe();
        if !known.is_empty() {
            section.rows.push(vec![work.text(part), known]);
        }
    }
    // Each fact follows from those of the operands, so those come first.
    section.rows.reverse();
    section.unless_empty()
}
