//! What rules and mechanisms work on, and what they propose.

use super::rules::CaseRules;
use super::uses::Uses;
use crate::analysis::Knowledge;
use crate::diagnostic::excerpt;
use crate::eval::{self, Hazard};
use crate::ir::{Arena, Assumption, Assumptions, Id, Op, Table};
use crate::syntax::print_untyped;
use std::rc::Rc;

#[derive(Clone, Debug)]
pub struct Workspace {
    pub arena: Arena,
    pub knowledge: Knowledge,
    pub uses: Uses,
    /// With all that they imply.
    pub assumptions: Assumptions,
    pub costs: super::Costs,
    /// Those of the rule set that is running.
    pub case_rules: Option<Rc<CaseRules>>,
    /// Whether anyone will read the notes on steps.
    pub explains: bool,
    /// For each node, the last sweep that found nothing to do there.
    pub settled_in: Table<u32>,
    pub sweep: u32,
    /// Where the expression is a rule's left side and stands for all that it matches: that rule's conditions.
    pub postulates: Option<Vec<Id>>,
}

/// A place where a rewrite may happen.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub node: Id,
    /// The one operation that uses it; `None` for the root and for a shared part.
    pub user: Option<Id>,
    /// The uses of the node that a rewrite replaces.
    pub copies: u32,
}

#[derive(Clone, Debug)]
pub struct Proposal {
    pub after: Id,
    pub assumes: Assumptions,
    /// What there is to say of this one step, beyond the rule's sentence.
    pub note: String,
    pub hazard: Option<Hazard>,
}

impl Proposal {
    pub fn new(after: Id) -> Proposal {
        Proposal {
            after,
            assumes: Assumptions::NONE,
            note: String::new(),
            hazard: None,
        }
    }

    pub fn assuming(self, assumptions: impl Into<Assumptions>) -> Proposal {
        Proposal {
            assumes: self.assumes | assumptions,
            ..self
        }
    }

    /// Adds a note, which is only written if it will be read.
    pub fn noting(
        self,
        work: &mut Workspace,
        note: impl FnOnce(&mut Workspace) -> String,
    ) -> Proposal {
        if work.explains {
            Proposal {
                note: note(work),
                ..self
            }
        } else {
            self
        }
    }
}

impl Workspace {
    pub fn is_settled(&self, id: Id) -> bool {
        self.settled_in[id] == self.sweep
    }

    /// The operations that putting `after` at `site` saves.
    pub fn gain(&mut self, site: Site, after: Id) -> i64 {
        self.uses.gain(&self.arena, site.node, after, site.copies)
    }

    pub fn is_unshared(&self, id: Id) -> bool {
        self.uses.is_unshared(&self.arena, id)
    }

    /// What treating arithmetic on `id`'s type as a ring needs, if that is allowed.
    pub fn ring_laws(&self, id: Id) -> Option<Assumptions> {
        match self.arena.scalar(id) {
            scalar if scalar.is_machine_int() => Some(Assumptions::NONE),
            scalar
                if scalar.is_float()
                    && !scalar.is_weak()
                    && self.assumptions.has(Assumption::RealMath) =>
            {
                Some(Assumption::RealMath.into())
            }
            _ => None,
        }
    }

    /// `op` on `args`, folded if they are all constants.
    pub fn build(&mut self, op: Op, args: &[Id]) -> Id {
        let id = self.arena.apply(op, args);
        eval::fold(&mut self.arena, id).map_or(id, |(literal, _)| literal)
    }

    /// `id` as text that fits in a note.
    pub fn text(&self, id: Id) -> String {
        excerpt(&print_untyped(&self.arena, id))
    }

    /// What is known of the nearest parts under `id` of which anything is, as a sentence.
    pub fn state_facts(&mut self, id: Id) -> String {
        const MOST_FACTS: usize = 3;
        let (mut pending, mut facts) = (
            std::collections::VecDeque::from_iter(self.arena.operands(id)),
            Vec::new(),
        );
        for _ in 0..16 {
            let Some(part) = pending.pop_front().filter(|_| facts.len() < MOST_FACTS) else {
                break;
            };
            let known = self.knowledge.facts(&self.arena, part).describe();
            if known.is_empty() {
                pending.extend(self.arena.operands(part));
            } else if !self.arena.is_literal(part) {
                let fact = format!("{} is {known}", self.text(part));
                facts.extend((!facts.contains(&fact)).then_some(fact));
            }
        }
        if facts.is_empty() {
            String::new()
        } else {
            format!("Here {}.", facts.join("; "))
        }
    }
}
