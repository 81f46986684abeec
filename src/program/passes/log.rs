//! The trace of the passes: each step as the lines that it changed, and its reason.
//!
//! A pass does not describe its change. It makes it, and the log compares the function with its copy from the step
//! before. So a step cannot show anything but what happened.

use super::Pass;
use crate::ir::{Arena, Assumptions};
use crate::program::block::{Block, BlockId, PerBlock};
use crate::program::function::Function;
use crate::rewrite;
use similar::{Algorithm, ChangeTag};
use std::rc::Rc;

/// The unchanged lines that are shown on each side of a change.
const CONTEXT: usize = 1;
/// Keeping a step costs a look at each statement. Past this many looks, steps are only counted.
const MOST_LOOKS: usize = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Kept,
    Removed,
    Added,
}

/// A stretch of one block, with a change in it.
#[derive(Clone, Debug)]
pub struct Hunk {
    pub block: Rc<str>,
    pub lines: Vec<(Change, String)>,
}

/// The expression optimizer's own steps, inside one step on a statement.
#[derive(Clone, Debug)]
pub struct Rewrites {
    pub arena: Arena,
    pub steps: Vec<rewrite::Step>,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub pass: Pass,
    /// Which of the pass's transformations it is.
    pub rule: String,
    pub hunks: Vec<Hunk>,
    /// Why it is allowed.
    pub note: String,
    pub rewrites: Option<Rewrites>,
    /// The function after the step, if that was asked for.
    pub function: Option<Rc<Function>>,
}

impl Step {
    /// The lines that it changed in this way.
    pub fn lines(&self, change: Change) -> Vec<&str> {
        let lines = self.hunks.iter().flat_map(|hunk| &hunk.lines);
        lines
            .filter(|(own, _)| *own == change)
            .map(|(_, text)| text.as_str())
            .collect()
    }

    pub fn assumes(&self) -> Assumptions {
        let steps = self.rewrites.iter().flat_map(|own| &own.steps);
        steps.fold(Assumptions::NONE, |all, step| all | step.assumes)
    }
}

/// Something that a pass would have liked to do, and why it may not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HeldBack {
    pub pass: Pass,
    pub message: String,
}

/// How much of a trace is wanted.
#[derive(Clone, Copy, Debug, Default)]
pub struct Detail {
    pub steps: usize,
    /// Whether each step keeps the whole function.
    pub keeps_functions: bool,
    /// Whether to note even the obvious reasons for leaving a statement alone.
    pub explains_everything: bool,
}

#[derive(Debug)]
pub struct Log {
    pub steps: Vec<Step>,
    pub omitted: usize,
    pub held_back: Vec<HeldBack>,
    pub detail: Detail,
    /// The function as the last step that was kept left it.
    previous: PerBlock<Block>,
    looks: usize,
}

impl Log {
    pub fn new(function: &Function, detail: Detail) -> Log {
        let previous = if detail.steps > 0 {
            function.blocks.clone()
        } else {
            PerBlock(Vec::new())
        };
        Log {
            steps: Vec::new(),
            omitted: 0,
            held_back: Vec::new(),
            detail,
            previous,
            looks: 0,
        }
    }

    pub fn has_room(&self) -> bool {
        self.steps.len() < self.detail.steps && self.looks < MOST_LOOKS
    }

    /// Keeps all that has changed since the last step as one step.
    pub fn record(
        &mut self,
        function: &mut Function,
        pass: Pass,
        rule: &str,
        note: String,
        rewrites: Option<Rewrites>,
    ) {
        let mut changed = Vec::new();
        for id in function.blocks.ids() {
            self.looks += 1 + function.blocks[id].statements.len();
            if self.previous.0.get(id.0) != Some(&function.blocks[id]) {
                changed.push(id);
            }
        }
        let after: Vec<Vec<String>> = changed.iter().map(|&id| lines_of(function, id)).collect();
        std::mem::swap(&mut function.blocks, &mut self.previous);
        let before: Vec<Vec<String>> = changed.iter().map(|&id| lines_of(function, id)).collect();
        std::mem::swap(&mut function.blocks, &mut self.previous);

        let mut hunks = Vec::new();
        for ((&id, before), after) in changed.iter().zip(&before).zip(&after) {
            let block = &function.blocks[id];
            hunks.extend(differences(&block.name, before, after));
            // Writing a line out takes as long as many comparisons.
            self.looks += 10 * after.len();
            match self.previous.0.get_mut(id.0) {
                Some(own) => own.clone_from(block),
                None => self.previous.0.push(block.clone()),
            }
        }
        let function = self
            .detail
            .keeps_functions
            .then(|| Rc::new(function.clone()));
        self.steps.push(Step {
            pass,
            rule: rule.to_owned(),
            hunks,
            note,
            rewrites,
            function,
        });
    }
}

fn lines_of(function: &Function, id: BlockId) -> Vec<String> {
    let Some(block) = function
        .blocks
        .0
        .get(id.0)
        .filter(|block| !block.is_removed())
    else {
        return Vec::new();
    };
    let mut lines = function.writer().body(id);
    lines.push(function.writer().end(&block.end));
    lines
}

fn differences(block: &Rc<str>, before: &[String], after: &[String]) -> Vec<Hunk> {
    /// Finding the shortest difference is quadratic in the worst case.
    const LONGEST_COMPARED: usize = 2000;
    let algorithm = if before.len() <= LONGEST_COMPARED {
        Algorithm::Myers
    } else {
        Algorithm::Patience
    };
    let operations = similar::capture_diff_slices(algorithm, before, after);
    let mut hunks = Vec::new();
    for group in similar::group_diff_ops(operations, CONTEXT) {
        let mut lines = Vec::new();
        for line in group
            .iter()
            .flat_map(|operation| operation.iter_changes(before, after))
        {
            let change = match line.tag() {
                ChangeTag::Equal => Change::Kept,
                ChangeTag::Delete => Change::Removed,
                ChangeTag::Insert => Change::Added,
            };
            lines.push((change, line.value()));
        }
        hunks.push(Hunk {
            block: block.clone(),
            lines,
        });
    }
    hunks
}
