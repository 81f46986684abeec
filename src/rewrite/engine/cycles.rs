//! Cycle detection, for rules that undo each other, such as `a + b => b + a`.
//!
//! Equal expressions are one node, so a cycle shows as an id that comes back: at one site, or at the root after a
//! sweep. A site's cycle is broken by *freezing* its cheapest form: rewriting goes round once more, and stops there.
//! Rules that grow an expression without end never repeat a form, and are left to the budget of steps.

use crate::ir::Id;
use crate::rewrite::rules::RuleId;
use rustc_hash::FxHashSet;
use std::collections::{BTreeSet, VecDeque};

/// The longest cycle that is looked for at one site, in steps.
const STEPS_REMEMBERED: usize = 256;

/// A node that rewriting passed through.
#[derive(Clone, Copy, Debug)]
pub struct Form {
    pub node: Id,
    /// The size of the whole expression at the time.
    pub operations: i64,
    /// The steps made until then.
    pub step: usize,
}

/// A form that a step replaced, at a site that the walk has not left yet.
#[derive(Clone, Copy, Debug)]
struct Replaced {
    depth: usize,
    form: Form,
}

#[derive(Clone, Debug, Default)]
pub struct Cycles {
    /// The outermost site's first, so that those of the present site are last.
    replaced: Vec<Replaced>,
    /// The root after each sweep of the present pass.
    roots: Vec<Form>,
    latest_rules: VecDeque<RuleId>,
    frozen: FxHashSet<Id>,
    looping: BTreeSet<RuleId>,
}

impl Cycles {
    pub fn start_pass(&mut self) {
        self.roots.clear();
        self.replaced.clear();
    }

    /// Notes that `rule` replaces `form` at the site at `depth`.
    pub fn note_step(&mut self, depth: usize, form: Form, rule: RuleId) {
        self.replaced.push(Replaced { depth, form });
        if self.latest_rules.len() == STEPS_REMEMBERED {
            self.latest_rules.pop_front();
        }
        self.latest_rules.push_back(rule);
    }

    /// Looks for a cycle at the site at `depth`, where `node` stands after `steps` steps.
    pub fn arrive(&mut self, depth: usize, node: Id, steps: usize) {
        let latest_first = self.replaced.iter().rev().take(STEPS_REMEMBERED);
        let at_this_site = latest_first.take_while(|replaced| replaced.depth == depth);
        let recent = &self.replaced[self.replaced.len() - at_this_site.count()..];
        let Some(start) = recent
            .iter()
            .position(|replaced| replaced.form.node == node)
        else {
            return;
        };

        let cycle = recent[start..].iter().map(|replaced| replaced.form);
        if let Some(cheapest) = cycle.min_by_key(|form| form.operations) {
            self.frozen.insert(cheapest.node);
        }
        self.blame_since(recent[start].form.step, steps);
    }

    /// Forgets the forms of the site at `depth`.
    pub fn leave(&mut self, depth: usize) {
        while self
            .replaced
            .last()
            .is_some_and(|replaced| replaced.depth == depth)
        {
            self.replaced.pop();
        }
    }

    /// Notes the root that a sweep ended with, and returns whether steps have led back to it.
    pub fn end_sweep(&mut self, root: Form) -> bool {
        let is_repeat = |earlier: &&Form| earlier.node == root.node && earlier.step < root.step;
        let repeated = self.roots.iter().find(is_repeat).copied();
        if let Some(earlier) = repeated {
            self.blame_since(earlier.step, root.step);
        }
        self.roots.push(root);
        repeated.is_some()
    }

    pub fn is_frozen(&self, node: Id) -> bool {
        !self.frozen.is_empty() && self.frozen.contains(&node)
    }

    /// Counts the rules of the steps from number `first` on as looping, where `steps` have been made.
    pub fn blame_since(&mut self, first: usize, steps: usize) {
        let rules = self.latest_rules.iter().rev().take(steps - first);
        self.looping.extend(rules);
    }

    pub fn looping(&self) -> Vec<RuleId> {
        self.looping.iter().copied().collect()
    }
}
