//! The greedy engine: a peephole optimizer that runs to a fixed point.
//!
//! A peephole rewrite looks at one node and a few levels under it. A *sweep* walks the expression from its leaves up,
//! and rewrites each node until nothing applies. Sweeps repeat until one changes nothing, which is the fixed point;
//! then the next pass of rules begins. For `(x + 0) * 1`, the first sweep makes `x * 1` and then `x`, and the second
//! finds nothing.
//!
//! Moves that only put operands in order wait until nothing else applies. Most of them are then no longer needed.
//!
//! Invariant: the expression after each step equals the one before, on every input that keeps the user's promises.
//! The engine can stop after any step, be copied and go on, which is all that the stepper needs.

mod context;
mod cycles;
pub mod guards;
mod memo;
pub mod moves;
mod promises;
pub mod tidying;
mod walk;

pub use context::Context;

use super::mechanisms::Stage;
use super::rules::{MAIN, RuleId, RuleSet};
use super::workspace::{Site, Workspace};
use crate::analysis::Knowledge;
use crate::diagnostic::Cancel;
use crate::eval::Hazard;
use crate::ir::{Arena, Assumptions, Id};
use cycles::{Cycles, Form};
use memo::Memo;
use moves::Move;
use std::rc::Rc;
use tidying::{JointMoves, Tidying};
use walk::Walk;

const MOST_HAZARDS: usize = 10;
/// Just under a power of two: past that, the tables would double and no longer fit in 4 GB.
pub const MOST_NODES_MADE: usize = 16_000_000;

#[derive(Clone, Debug)]
pub struct Engine {
    pub work: Workspace,
    walk: Walk,
    cycles: Cycles,
    memo: Memo,
    tidying: Tidying,
    /// The rest of a rewrite that takes several steps.
    sequel: Option<Box<Move>>,
    /// The position of the present pass in the plan.
    pass: usize,
    pub stays_in_main_pass: bool,
    /// How many steps have been made.
    pub steps: usize,
    pub most_nodes: usize,
    /// Whether rewriting stopped at `most_nodes`.
    pub is_out_of_room: bool,
    /// The first operations whose folding met something that C leaves undefined.
    pub hazards: Vec<(Id, Hazard)>,
}

impl Engine {
    /// An engine at the start of its first sweep, over the expression that the user wrote.
    pub fn new(
        arena: Arena,
        root: Id,
        knowledge: Knowledge,
        assumptions: Assumptions,
        cancel: Cancel,
    ) -> Engine {
        let mut work = Workspace::new(arena, knowledge, assumptions);
        let walk = Walk::over_input(&mut work, root, cancel);
        Engine {
            work,
            walk,
            cycles: Cycles::default(),
            memo: Memo::default(),
            tidying: Tidying::NotNeeded,
            sequel: None,
            pass: 0,
            stays_in_main_pass: false,
            steps: 0,
            most_nodes: MOST_NODES_MADE,
            is_out_of_room: false,
            hazards: Vec::new(),
        }
    }

    /// Starts the main pass again from `root`, which equals the expression so far. The user did not write it, so it
    /// promises nothing new.
    pub fn restart(&mut self, root: Id) {
        self.pass = 0;
        self.tidying = Tidying::NotNeeded;
        self.sequel = None;
        self.memo.clear();
        self.cycles.start_pass();
        self.walk.start_sweep(&mut self.work, root);
    }

    pub fn forget_steps(&mut self) {
        self.steps = 0;
        self.cycles = Cycles::default();
        self.hazards.clear();
    }

    /// The optimizer's next move, which is not made yet. `None` at the fixed point of the last pass.
    pub fn next_move(&mut self, rules: &RuleSet) -> Option<Move> {
        if let Some(sequel) = &self.sequel {
            return Some(Move::clone(sequel));
        }
        loop {
            while let Some(site) = self.next_site(rules) {
                let found = self.first_move(rules, site);
                if !self.has_room(found.is_some()) {
                    self.is_out_of_room = true;
                    return None;
                }
                if let Some(found) = found {
                    return Some(found.in_steps());
                }
                self.leave_site();
            }
            if self.walk.is_cancelled() || !self.start_next_sweep(rules) {
                return None;
            }
        }
    }

    fn first_move(&mut self, rules: &RuleSet, site: Site) -> Option<Move> {
        self.cycles.arrive(self.walk.depth(), site.node, self.steps);
        if self.cycles.is_frozen(site.node) {
            return None;
        }
        if self.walk.is_revisiting() {
            if self.pass != MAIN {
                return None;
            }
            return self.move_of_stage(rules, site, Stage::Facts);
        }

        let surroundings = self.memo.surroundings(&self.work, site);
        if let Tidying::Begun(joint_moves) = &mut self.tidying {
            if let Some(joint) = joint_moves.take(site.node) {
                return Some(joint);
            }
            if joint_moves.covers(site.node) {
                return None;
            }
        }
        if self.memo.was_fruitless(site, surroundings) {
            return None;
        }
        self.work.has_put_off_site = false;
        let mut found = moves::first(&mut self.work, rules, site, self.pass);
        if found.as_ref().is_some_and(|found| !found.proposal.can_wait) {
            return found;
        }
        if found.is_none() && self.pass == MAIN {
            found = self.move_of_stage(rules, site, Stage::Tidying);
        }
        if found.is_none() && !self.work.has_put_off_site {
            self.memo.note_fruitless(site, surroundings);
        }
        if found.is_some() && !matches!(self.tidying, Tidying::Begun(_)) {
            self.tidying = Tidying::Waiting;
            return None;
        }
        found
    }

    /// The first move of this stage at `site`, which is the present one.
    pub fn move_of_stage(&mut self, rules: &RuleSet, site: Site, stage: Stage) -> Option<Move> {
        // A revisit stands for one use of a shared part, and only a constant there undoes no sharing.
        if self.walk.is_revisiting() && stage != Stage::Facts {
            return None;
        }
        moves::of_stage(&mut self.work, rules, site, stage)
    }

    /// Whether the arena has room to finish the sweep. After a change, each node above it is made anew.
    fn has_room(&self, is_about_to_change: bool) -> bool {
        let mut nodes = self.work.arena.size();
        if is_about_to_change || self.walk.needs_another_sweep() {
            nodes += self.walk.depth();
        }
        nodes <= self.most_nodes
    }

    /// Every move at `site`, which is the present one.
    pub fn all_moves(&mut self, rules: &RuleSet, site: Site) -> Vec<Move> {
        if self.walk.is_revisiting() {
            return Vec::from_iter(self.move_of_stage(rules, site, Stage::Facts));
        }
        let all = moves::all(&mut self.work, rules, site);
        all.into_iter().map(Move::in_steps).collect()
    }

    /// Starts another sweep of this pass or the first of the next, and returns whether there was one to start.
    fn start_next_sweep(&mut self, rules: &RuleSet) -> bool {
        let root = self.walk.root();
        let is_cycle = self.cycles.end_sweep(self.form(root));
        // A promise that the first sweep met late may help a part that it had passed by then.
        let has_learnt = self.walk.is_first_sweep() && self.work.knowledge.has_statements();
        let is_settled = !self.walk.needs_another_sweep() && !has_learnt;
        let is_fixed_point = is_settled && !matches!(self.tidying, Tidying::Waiting);
        self.tidying = match self.tidying {
            Tidying::Waiting if is_settled => {
                Tidying::Begun(JointMoves::of(&mut self.work, rules, root))
            }
            _ => Tidying::NotNeeded,
        };

        if is_fixed_point || is_cycle {
            self.cycles.start_pass();
            let is_last_pass = self.pass + 1 >= rules.plan().ordinary_passes();
            if is_last_pass || self.stays_in_main_pass {
                self.walk.finish();
                return false;
            }
            self.pass += 1;
            self.memo.clear();
        }
        self.walk.start_sweep(&mut self.work, root);
        true
    }

    /// Walks on to the next node whose operands are done. `None` at the end of the sweep.
    pub fn next_site(&mut self, rules: &RuleSet) -> Option<Site> {
        self.walk.next_site(&mut self.work, rules.plan())
    }

    /// Makes a move at the present site.
    pub fn apply(&mut self, made: &Move) {
        let before = made.before;
        self.cycles
            .note_step(self.walk.depth(), self.form(before), made.rule);
        if let Some(hazard) = made.proposal.hazard
            && hazard.warning().is_some()
            && self.hazards.len() < MOST_HAZARDS
        {
            self.hazards.push((before, hazard));
        }
        self.walk.replace_site(&mut self.work, made.proposal.after);
        self.sequel.clone_from(&made.sequel);
        self.steps += 1;
    }

    /// Leaves the node at the present site as it is.
    pub fn leave_site(&mut self) {
        self.cycles.leave(self.walk.depth());
        self.walk.leave_site(&mut self.work);
    }

    /// Ends the sweep with no rewrite. Over the user's expression, that takes in all of its promises.
    pub fn skip_sweep(&mut self, rules: &RuleSet) {
        while self.next_site(rules).is_some() {
            self.leave_site();
        }
    }

    /// Blames the rules of the latest steps for a run that does not end.
    pub fn give_up(&mut self) {
        self.cycles.blame_since(0, self.steps);
    }

    /// The rules that were found to undo each other, or to go on without end.
    pub fn looping(&self) -> Vec<RuleId> {
        self.cycles.looping()
    }

    fn form(&self, node: Id) -> Form {
        Form {
            node,
            operations: self.work.uses.operations(),
            step: self.steps,
        }
    }

    /// The operand positions that lead to the present site, as the expression is written.
    pub fn path(&self) -> Rc<[u32]> {
        self.walk.path(&self.work.arena)
    }

    /// The guards that the present site may rely on, innermost first.
    pub fn guards(&self) -> Vec<guards::Guard> {
        self.walk.guards()
    }

    /// The whole expression now.
    pub fn whole(&mut self) -> Id {
        self.context(None, usize::MAX).root
    }

    /// The expression `levels` above the present site, with `replacement` there.
    pub fn context(&mut self, replacement: Option<Id>, levels: usize) -> Context {
        self.walk.context(&mut self.work.arena, replacement, levels)
    }
}
