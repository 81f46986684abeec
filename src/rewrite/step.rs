//! One step of a trace, and how many of them to keep.

use super::engine::Engine;
use super::moves::Move;
use super::rules::{RuleId, RuleSet};
use crate::ir::{Arena, Assumptions, Id};
use crate::syntax::Place;
use std::rc::Rc;

/// Past this many nodes, a step keeps only the part around the change.
const LARGEST_WHOLE: usize = 2_000;
const CONTEXT_LEVELS: usize = 2;
/// What writing out a node costs, next to one position of a path.
const NODE_COST: usize = 10;
const COST_OF_A_STEP: usize = 40_000;

#[derive(Clone, Debug)]
pub struct Step {
    pub rule: RuleId,
    pub pass: Rc<str>,
    pub path: Rc<[u32]>,
    pub before: Id,
    pub after: Id,
    /// The expression after the step: all of it if `is_whole`, or else the part around the change.
    pub context: Id,
    pub is_whole: bool,
    /// The changed part in `context`, and its place; a shared part has changed in all its places.
    pub changed: (Id, Option<Place>),
    pub assumes: Assumptions,
    pub note: String,
}

/// How much of a trace is wanted.
#[derive(Clone, Copy, Debug)]
pub struct Detail {
    pub steps: usize,
    /// Whether each step needs the whole expression, however large.
    pub needs_whole: bool,
}

impl Detail {
    pub const NONE: Detail = Detail {
        steps: 0,
        needs_whole: false,
    };
}

#[derive(Clone, Debug, Default)]
pub struct Steps {
    pub kept: Vec<Step>,
    pub omitted: usize,
}

/// Keeps the first steps. A step can be as large as the expression, so it also stops at a total size, which keeps
/// a trace from growing faster than its input.
#[derive(Clone, Debug)]
pub struct Recorder {
    pub steps: Steps,
    most: usize,
    is_whole: bool,
    allowance: usize,
}

impl Recorder {
    pub fn new(detail: Detail, arena: &Arena) -> Recorder {
        let allowance = detail
            .steps
            .saturating_mul(COST_OF_A_STEP)
            .saturating_add(NODE_COST * arena.size());
        Recorder {
            steps: Steps::default(),
            most: detail.steps,
            is_whole: detail.needs_whole || arena.size() <= LARGEST_WHOLE,
            allowance,
        }
    }

    pub fn has_room(&self) -> bool {
        self.steps.kept.len() < self.most && self.allowance > 0
    }

    /// Notes the step that `made` would be at the engine's present site.
    pub fn record(&mut self, engine: &mut Engine, rules: &RuleSet, made: &Move) {
        if !self.has_room() {
            self.steps.omitted += 1;
            return;
        }
        let (after, path) = (made.proposal.after, engine.path());
        let before = engine.next_site(rules).map_or(after, |site| site.node);
        let is_whole = self.is_whole || path.len() <= CONTEXT_LEVELS;
        let (context, changed, place) = engine.context(
            Some(after),
            if is_whole { usize::MAX } else { CONTEXT_LEVELS },
        );
        let nodes = if engine.work.arena.size() > LARGEST_WHOLE {
            engine
                .work
                .arena
                .walk_until(&[before, context], |_| false)
                .len()
        } else {
            0
        };
        self.allowance = self
            .allowance
            .saturating_sub(path.len() + NODE_COST * nodes);
        let (pass, assumes, note) = (
            rules.plan().passes[made.pass].clone(),
            made.proposal.assumes,
            made.proposal.note.clone(),
        );
        self.steps.kept.push(Step {
            rule: made.rule,
            pass,
            path,
            before,
            after,
            context,
            is_whole,
            changed: (changed, place),
            assumes,
            note,
        });
        engine.work.explains = self.has_room();
    }

    /// Notes a step that is known only by the whole expression before and after it. `sides` are the parts that it
    /// rewrites, which it is not narrowed into.
    pub fn record_change(
        &mut self,
        arena: &Arena,
        rules: &RuleSet,
        [mut before, context]: [Id; 2],
        sides: &[Id],
        made: &Move,
    ) {
        let (mut after, mut path) = (context, Vec::new());
        while (
            arena.op(before),
            arena[before].detail,
            arena.args(before).len(),
        ) == (
            arena.op(after),
            arena[after].detail,
            arena.args(after).len(),
        ) {
            let mut differing = arena
                .args(before)
                .iter()
                .zip(arena.args(after))
                .enumerate()
                .filter(|(_, (old, new))| old != new);
            let (Some((position, (&old, &new))), None) = (differing.next(), differing.next())
            else {
                break;
            };
            if arena.ty(old) != arena.ty(new) || sides.contains(&before) || sides.contains(&after) {
                break;
            }
            (before, after) = (old, new);
            path.push(position as u32);
        }
        if !self.has_room() {
            self.steps.omitted += 1;
            return;
        }
        let (pass, assumes, note) = (
            rules.plan().passes[made.pass].clone(),
            made.proposal.assumes,
            made.proposal.note.clone(),
        );
        self.steps.kept.push(Step {
            rule: made.rule,
            pass,
            path: path.into(),
            before,
            after,
            context,
            is_whole: true,
            changed: (after, None),
            assumes,
            note,
        });
    }
}
