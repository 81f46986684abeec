//! What rules and mechanisms work on, and what they propose.

use super::costs::Costs;
use super::explain::abbreviating::mention;
use super::rules::{CaseRules, RuleSet};
use super::uses::Uses;
use crate::analysis::Knowledge;
use crate::diagnostic::excerpt;
use crate::eval::{self, Hazard};
use crate::ir::{Arena, Assumption, Assumptions, Id, Op, Table};
use crate::syntax::Abbreviation;
use std::collections::VecDeque;
use std::rc::Rc;

/// The expression that is being rewritten, with all that is known of it.
#[derive(Clone, Debug)]
pub struct Workspace {
    pub arena: Arena,
    pub knowledge: Knowledge,
    pub uses: Uses,
    /// What the user allows, with all that it implies.
    pub assumptions: Assumptions,
    pub costs: Costs,
    /// The rules with which the mechanism `cases` simplifies each case.
    pub case_rules: Option<Rc<CaseRules>>,
    /// Whether a mechanism is trying what the other rewrites would make of a form.
    pub is_looking_ahead: bool,
    /// Whether a mechanism has put off the present site until a part elsewhere is rewritten.
    pub has_put_off_site: bool,
    /// Whether anyone will read the notes on steps.
    pub explains: bool,
    /// The names by which notes mention long parts.
    pub abbreviations: Rc<[Abbreviation]>,
    /// For each node, the last sweep that found nothing to do there.
    pub settled_in: Table<u32>,
    /// The number of the present sweep, from 1.
    pub sweep: u32,
    /// For the lints, whose expression is a rule's left side and stands for all that it matches: that rule's conditions.
    pub postulates: Option<Vec<Id>>,
}

/// A place where a rewrite may happen.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub node: Id,
    /// The one operation that uses it; `None` for the root and for a shared part.
    pub user: Option<Id>,
    /// How many uses of the node a rewrite replaces.
    pub copies: u32,
}

impl Site {
    /// The place of a node that nothing uses.
    pub fn root(node: Id) -> Site {
        Site {
            node,
            user: None,
            copies: 1,
        }
    }
}

/// What a rule or a mechanism would put at a site.
#[derive(Clone, Debug)]
pub struct Proposal {
    pub after: Id,
    pub assumes: Assumptions,
    /// The rule's sentence with its holes filled in, if it has any and someone will read it.
    pub sentence: Option<String>,
    /// What there is to say of this one step, beyond the rule's sentence.
    pub note: String,
    /// What folding met that C leaves undefined, such as a division by zero.
    pub hazard: Option<Hazard>,
    /// The forms on the way to `after`, where going there at once would be too much to follow.
    pub waypoints: Vec<Waypoint>,
    /// Whether it should wait until nothing else applies, since a step further up may make it needless.
    pub can_wait: bool,
}

/// A form that equals the site, and what leads to it from the form before.
#[derive(Clone, Debug)]
pub struct Waypoint {
    pub form: Id,
    pub note: String,
}

impl Proposal {
    pub fn new(after: Id) -> Proposal {
        Proposal {
            after,
            assumes: Assumptions::NONE,
            sentence: None,
            note: String::new(),
            hazard: None,
            waypoints: Vec::new(),
            can_wait: false,
        }
    }

    /// The way from `start` through `forms`, without those that repeat the one before. `None` if it ends where it began.
    pub fn through(start: Id, mut forms: Vec<Waypoint>) -> Option<Proposal> {
        forms.dedup_by_key(|waypoint| waypoint.form);
        if forms.last()?.form == start {
            return None;
        }
        forms.retain(|waypoint| waypoint.form != start);
        let end = forms.pop()?;
        let mut proposal = Proposal::new(end.form);
        proposal.note = end.note;
        proposal.waypoints = forms;
        Some(proposal)
    }

    pub fn assuming(mut self, assumptions: impl Into<Assumptions>) -> Proposal {
        self.assumes |= assumptions.into();
        self
    }

    /// Lets the site's user go first, if both are links of a chain of these operations.
    pub fn after_rest_of_chain(mut self, arena: &Arena, site: Site, links: &[Op]) -> Proposal {
        let is_link = |id: Id| links.contains(&arena.op(id));
        self.can_wait = is_link(site.node) && site.user.is_some_and(is_link);
        self
    }

    /// Adds a note, which is only written if it will be read.
    pub fn noting(
        mut self,
        work: &mut Workspace,
        note: impl FnOnce(&mut Workspace) -> String,
    ) -> Proposal {
        if work.explains {
            self.note = note(work);
        }
        self
    }

    /// Adds a note that is always the same.
    pub fn saying(self, work: &mut Workspace, note: &str) -> Proposal {
        self.noting(work, |_| note.to_owned())
    }
}

impl Workspace {
    pub fn new(arena: Arena, knowledge: Knowledge, assumptions: Assumptions) -> Workspace {
        Workspace {
            arena,
            knowledge,
            uses: Uses::default(),
            assumptions: assumptions.implied(),
            costs: Costs::OPERATIONS,
            case_rules: None,
            abbreviations: Rc::default(),
            is_looking_ahead: false,
            has_put_off_site: false,
            explains: false,
            settled_in: Table::default(),
            sweep: 0,
            postulates: None,
        }
    }

    /// Takes from `rules` what mechanisms need of them.
    pub fn adopt(&mut self, rules: &RuleSet) {
        let case_rules = &rules.plan().case_rules;
        let is_adopted = |own: &Rc<CaseRules>| Rc::ptr_eq(own, case_rules);
        if !self.case_rules.as_ref().is_some_and(is_adopted) {
            self.case_rules = Some(case_rules.clone());
            self.costs = rules.costs;
        }
    }

    /// Whether the present sweep has been to `id`, and found nothing to do there.
    pub fn is_settled(&self, id: Id) -> bool {
        self.settled_in[id] == self.sweep
    }

    /// The operations that putting `after` at `site` saves.
    pub fn gain(&mut self, site: Site, after: Id) -> i64 {
        self.uses.gain(&self.arena, site.node, after, site.copies)
    }

    /// A proposal of `after`, if it saves an operation at `site`.
    pub fn if_smaller(&mut self, site: Site, after: Id) -> Option<Proposal> {
        (self.gain(site, after) > 0).then(|| Proposal::new(after))
    }

    /// A proposal of `after`, if it adds no operation at `site`.
    pub fn if_no_larger(&mut self, site: Site, after: Id) -> Option<Proposal> {
        (self.gain(site, after) >= 0).then(|| Proposal::new(after))
    }

    /// Runs `trial` with the use counts that there would be with `after` at `site`.
    pub fn as_if<T>(&mut self, site: Site, after: Id, trial: impl FnOnce(&mut Self) -> T) -> T {
        self.uses
            .replace(&self.arena, site.node, after, site.copies);
        let outcome = trial(self);
        self.uses
            .replace(&self.arena, after, site.node, site.copies);
        outcome
    }

    pub fn is_unshared(&self, id: Id) -> bool {
        self.uses.is_unshared(&self.arena, id)
    }

    /// What it takes to treat arithmetic on `id`'s type as a ring, if that is allowed. Integers that wrap are one;
    /// floats round, and so need `real-math`.
    pub fn ring_laws(&self, id: Id) -> Option<Assumptions> {
        let scalar = self.arena.scalar(id);
        if scalar.is_machine_int() {
            return Some(Assumptions::NONE);
        }
        let is_machine_float = scalar.is_float() && !scalar.is_weak();
        if is_machine_float && self.assumptions.has(Assumption::RealMath) {
            return Some(Assumption::RealMath.into());
        }
        None
    }

    /// `op` on `args`, folded if they are all constants.
    pub fn build(&mut self, op: Op, args: &[Id]) -> Id {
        let id = self.arena.apply(op, args);
        eval::folded(&mut self.arena, id)
    }

    /// `id` as text that fits in a note.
    pub fn text(&self, id: Id) -> String {
        excerpt(&mention(&self.arena, id, &self.abbreviations))
    }

    /// The facts about the parts nearest under `id`, as clauses, if anything is known.
    pub fn facts_under(&mut self, id: Id) -> Option<String> {
        const MOST_FACTS: usize = 3;
        const MOST_PARTS: usize = 16;

        let mut pending = VecDeque::from_iter(self.arena.operands(id));
        let mut facts = Vec::new();
        for _ in 0..MOST_PARTS {
            let Some(part) = pending.pop_front() else {
                break;
            };
            let known = self.knowledge.facts(&self.arena, part).in_prose();
            if known.is_empty() {
                pending.extend(self.arena.operands(part));
            } else if !self.arena.is_literal(part) {
                let fact = format!("{} is {known}", self.text(part));
                if !facts.contains(&fact) {
                    facts.push(fact);
                }
            }
            if facts.len() == MOST_FACTS {
                break;
            }
        }

        (!facts.is_empty()).then(|| facts.join("; "))
    }
}
