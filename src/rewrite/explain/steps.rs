//! One step of a trace, and how many of them to keep. A step stores ids, and is printed only if someone looks.

use super::abbreviating::{Abbreviator, Renaming};
use super::surroundings;
use crate::ir::{Arena, Assumptions, Id};
use crate::rewrite::engine::Engine;
use crate::rewrite::engine::moves::Move;
use crate::rewrite::mechanisms::differentiate;
use crate::rewrite::rules::{RuleId, RuleSet};
use crate::syntax::{Abbreviation, Place};
use std::rc::Rc;

/// Past this many nodes, a step keeps only the part around the change.
const LARGEST_WHOLE: usize = 2_000;
/// How far above the change that part begins.
const CONTEXT_LEVELS: usize = 2;
/// What writing out a node costs, next to one position of a path.
const NODE_COST: usize = 10;
/// What each step may cost on average.
const COST_OF_A_STEP: usize = 40_000;

#[derive(Clone, Debug)]
pub struct Step {
    pub rule: RuleId,
    pub pass: Rc<str>,
    /// The operand positions that lead from the root to the change.
    pub path: Rc<[u32]>,
    pub before: Id,
    pub after: Id,
    /// The expression after the step: all of it if `is_whole`, or else the part around the change.
    pub context: Id,
    pub is_whole: bool,
    /// The changed part in `context`, and its place; a shared part has changed in all its places.
    pub changed: (Id, Option<Place>),
    pub assumes: Assumptions,
    /// The rule's sentence, if it has holes, with those filled in.
    pub sentence: Option<String>,
    pub note: String,
    /// The names of long parts, if there are any. `sentence` and `note` use those from before the step.
    pub renaming: Option<Renaming>,
}

impl Step {
    /// Whether it applies a law of calculus, and so gives no form that equals the one before.
    pub fn differentiates(&self) -> bool {
        self.rule == differentiate::MECHANISM.id()
    }

    pub fn names_before(&self) -> &[Abbreviation] {
        self.renaming
            .as_ref()
            .map_or(&[], |both| &both.before.names)
    }

    pub fn names_after(&self) -> &[Abbreviation] {
        self.renaming.as_ref().map_or(&[], |both| &both.after.names)
    }
}

/// How much of a trace is wanted.
#[derive(Clone, Copy, Debug)]
pub struct Detail {
    pub steps: usize,
    /// Whether each step needs the whole expression, however large.
    pub needs_whole: bool,
    /// Whether a long part that stands several times gets a name.
    pub abbreviates: bool,
}

impl Detail {
    pub const NONE: Detail = Detail {
        steps: 0,
        needs_whole: false,
        abbreviates: false,
    };
}

#[derive(Clone, Debug, Default)]
pub struct Steps {
    pub kept: Vec<Step>,
    /// How many more were made.
    pub omitted: usize,
}

/// A node, and what it became.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    pub before: Id,
    pub after: Id,
}

/// Keeps the first steps. A step can be as large as the expression, so it also stops at a total size, which keeps
/// a trace from growing faster than its input.
#[derive(Clone, Debug)]
pub struct Recorder {
    pub steps: Steps,
    most_steps: usize,
    keeps_whole: bool,
    abbreviates: bool,
    abbreviator: Option<Abbreviator>,
    /// What the steps that are still to come may cost.
    allowance: usize,
}

impl Recorder {
    pub fn new(detail: Detail, arena: &Arena) -> Recorder {
        let for_steps = detail.steps.saturating_mul(COST_OF_A_STEP);
        Recorder {
            steps: Steps::default(),
            most_steps: detail.steps,
            keeps_whole: detail.needs_whole || arena.size() <= LARGEST_WHOLE,
            abbreviates: detail.abbreviates && arena.size() <= LARGEST_WHOLE,
            abbreviator: None,
            allowance: for_steps.saturating_add(NODE_COST * arena.size()),
        }
    }

    /// An empty recorder for a run that goes on from this one's last step, with its names and what is left of its room.
    pub fn continued(&self) -> Recorder {
        Recorder {
            steps: Steps::default(),
            most_steps: self.most_steps - self.steps.kept.len(),
            abbreviator: self.abbreviator.clone(),
            ..*self
        }
    }

    /// Gets ready for steps that follow one another, from where `engine` stands.
    pub fn begin(&mut self, engine: &mut Engine) {
        engine.work.explains = self.has_room();
        if self.abbreviates {
            let whole = engine.whole();
            let earlier = self.abbreviator.take();
            let abbreviator =
                earlier.unwrap_or_else(|| Abbreviator::new(&engine.work.arena, whole));
            engine.work.abbreviations = abbreviator.names().clone();
            self.abbreviator = Some(abbreviator);
        }
    }

    fn rename(&mut self, arena: &Arena, whole: Id, change: Change) -> Option<Renaming> {
        self.abbreviator.as_mut()?.follow(arena, whole, change)
    }

    pub fn has_room(&self) -> bool {
        self.steps.kept.len() < self.most_steps && self.allowance > 0
    }

    /// Notes the step that `made` would be at the engine's present site.
    pub fn record(&mut self, engine: &mut Engine, rules: &RuleSet, made: &Move) {
        if !self.has_room() {
            self.steps.omitted += 1;
            return;
        }
        let after = made.proposal.after;
        let before = made.before;
        let note = surroundings::note(engine, made);
        let path = engine.path();
        let is_whole = self.keeps_whole || path.len() <= CONTEXT_LEVELS;
        let levels = if is_whole { usize::MAX } else { CONTEXT_LEVELS };
        let context = engine.context(Some(after), levels);

        let arena = &engine.work.arena;
        let mut cost = path.len();
        if arena.size() > LARGEST_WHOLE {
            cost += NODE_COST * arena.walk_all(&[before, context.root]).len();
        }
        self.allowance = self.allowance.saturating_sub(cost);

        let renaming = self.rename(arena, context.root, Change { before, after });
        if let Some(renaming) = &renaming {
            engine.work.abbreviations = renaming.after.names.clone();
        }

        self.steps.kept.push(Step {
            rule: made.rule,
            pass: rules.plan().passes[made.pass].clone(),
            path,
            before,
            after,
            context: context.root,
            is_whole,
            changed: (context.changed, context.place),
            assumes: made.proposal.assumes,
            sentence: made.proposal.sentence.clone(),
            note,
            renaming,
        });
        engine.work.explains = self.has_room();
    }

    /// Notes a step that is known only by the whole expression before and after it. `rewritten` are the parts that it
    /// rewrites, and it is shown no further down than those.
    pub fn record_change(
        &mut self,
        arena: &Arena,
        rules: &RuleSet,
        whole: Change,
        rewritten: &[Id],
        made: &Move,
    ) {
        if !self.has_room() {
            self.steps.omitted += 1;
            return;
        }
        let mut change = whole;
        let mut path = Vec::new();
        while !rewritten.contains(&change.before)
            && !rewritten.contains(&change.after)
            && let Some((position, inner)) = only_changed_operand(arena, change)
        {
            change = inner;
            path.push(position as u32);
        }
        let renaming = self.rename(arena, whole.after, change);

        self.steps.kept.push(Step {
            rule: made.rule,
            pass: rules.plan().passes[made.pass].clone(),
            path: path.into(),
            before: change.before,
            after: change.after,
            context: whole.after,
            is_whole: true,
            changed: (change.after, None),
            assumes: made.proposal.assumes,
            sentence: made.proposal.sentence.clone(),
            note: made.proposal.note.clone(),
            renaming,
        });
    }
}

/// The one operand in which two nodes differ, with its position, if they are alike otherwise.
fn only_changed_operand(
    arena: &Arena,
    Change { before, after }: Change,
) -> Option<(usize, Change)> {
    let old = arena.args(before);
    let new = arena.args(after);
    if arena.op(before) != arena.op(after)
        || arena[before].detail != arena[after].detail
        || old.len() != new.len()
    {
        return None;
    }
    let mut differing = (0..old.len()).filter(|&position| old[position] != new[position]);
    let position = differing.next()?;
    if differing.next().is_some() || arena.ty(old[position]) != arena.ty(new[position]) {
        return None;
    }
    Some((
        position,
        Change {
            before: old[position],
            after: new[position],
        },
    ))
}
