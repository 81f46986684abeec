//! Lets the user make the optimizer's moves one at a time, choose others, and take them back.
//!
//! A state is a copy of the engine, stopped between two steps. Taking a move back is returning to an earlier copy.

use super::engine::Engine;
use super::engine::moves::{self, Move};
use super::explain::steps::{Detail, Recorder, Step, Steps};
use super::mechanisms::{Stage, multiply_out};
use super::rules::{MAIN, RuleId, RuleSet};
use super::simplify::{Problem, Trace};
use crate::analysis::Knowledge;
use crate::diagnostic::{Cancel, Result};
use crate::eval::Hazard;
use crate::ir::{Arena, Assumptions, Id};
use rustc_hash::FxHashMap;
use std::mem;
use std::ops::ControlFlow;

#[derive(Clone, Debug)]
pub struct Stepper {
    /// An arena only grows, so one serves every state. An engine has it only while it runs.
    pub arena: Arena,
    pub input: Id,
    givens: Vec<Id>,
    assumptions: Assumptions,
    /// The steps that have led here, as far as they were recorded.
    steps: Vec<Step>,
    engine: Engine,
    /// The state before each command that moved.
    earlier: Vec<Engine>,
    /// What the promises of the input say everywhere, for moves out of the optimizer's order.
    promises: Knowledge,
    budget: usize,
    cancel: Cancel,
}

/// The steps that a command made, and why it stopped.
#[derive(Debug, Default)]
pub struct Progress {
    pub steps: Steps,
    pub fired: Vec<RuleId>,
    pub hazards: Vec<(Id, Hazard)>,
    /// The rule with a breakpoint that would fire next.
    pub stopped_before: Option<RuleId>,
    pub looping: Vec<RuleId>,
    pub is_out_of_room: bool,
}

impl Stepper {
    pub fn new(problem: Problem, rules: &RuleSet) -> Stepper {
        let input = problem.root;
        let givens = problem.givens.clone();
        let assumptions = problem.assumptions;
        let budget = problem.budget();
        let cancel = problem.cancel.clone();
        let mut engine = problem.engine();
        engine.work.explains = true;

        let mut arena = mem::take(&mut engine.work.arena);
        let mut survey = engine.clone();
        with_arena(&mut arena, &mut survey, |survey| survey.skip_sweep(rules));
        Stepper {
            arena,
            input,
            givens,
            assumptions,
            steps: Vec::new(),
            engine,
            earlier: Vec::new(),
            promises: survey.work.knowledge,
            budget,
            cancel,
        }
    }

    /// The steps made so far.
    pub fn depth(&self) -> usize {
        self.engine.steps
    }

    pub fn whole(&mut self) -> Id {
        with_arena(&mut self.arena, &mut self.engine, Engine::whole)
    }

    /// The way from the input to the expression as it stands.
    pub fn trace(&mut self) -> Trace {
        let result = self.whole();
        Trace {
            arena: self.arena.clone(),
            input: self.input,
            result,
            givens: self.givens.clone(),
            assumptions: self.assumptions,
            steps: Steps {
                kept: self.steps.clone(),
                omitted: self.depth() - self.steps.len(),
            },
            fired: FxHashMap::default(),
            hazards: Vec::new(),
            looping: Vec::new(),
            is_out_of_budget: false,
            is_out_of_room: false,
            search: None,
        }
    }

    /// After the rules have changed, the optimizer has to look at the whole expression again.
    pub fn notice_new_rules(&mut self) {
        for state in self.earlier.iter_mut().chain([&mut self.engine]) {
            rewind_sweep(&mut self.arena, state, &self.promises);
        }
    }

    /// The moves that are possible now, the optimizer's own first.
    pub fn moves(&mut self, rules: &RuleSet, detail: Detail) -> Result<Steps> {
        let mut recorder = Recorder::new(detail, &self.arena);
        self.offer_moves(rules, &mut |engine, found| {
            recorder.record(engine, rules, found);
            ControlFlow::Continue(())
        });
        self.cancel.check()?;
        Ok(recorder.steps)
    }

    /// The moves that multiply out, which the optimizer never picks.
    pub fn expansions(&mut self, rules: &RuleSet, detail: Detail) -> Result<Steps> {
        let mut recorder = Recorder::new(detail, &self.arena);
        self.offer_expansions(rules, &mut |engine, found| {
            recorder.record(engine, rules, found);
            ControlFlow::Continue(())
        });
        self.cancel.check()?;
        Ok(recorder.steps)
    }

    /// Makes the move at `position` among those possible now, if there is one.
    pub fn apply(&mut self, rules: &RuleSet, position: usize, detail: Detail) -> Result<Progress> {
        self.apply_offered(rules, Stepper::offer_moves, position, detail)
    }

    /// The same, among the [`Stepper::expansions`].
    pub fn expand(&mut self, rules: &RuleSet, position: usize, detail: Detail) -> Result<Progress> {
        self.apply_offered(rules, Stepper::offer_expansions, position, detail)
    }

    fn apply_offered(
        &mut self,
        rules: &RuleSet,
        offer: fn(&mut Stepper, &RuleSet, Taker) -> Option<Engine>,
        position: usize,
        detail: Detail,
    ) -> Result<Progress> {
        let mut recorder = Recorder::new(detail, &self.arena);
        let mut progress = Progress::default();
        let mut to_skip = position;
        let moved = offer(self, rules, &mut |engine, found| {
            if to_skip > 0 {
                to_skip -= 1;
                return ControlFlow::Continue(());
            }
            recorder.record(engine, rules, found);
            progress.fired.push(found.rule);
            engine.apply(found);
            ControlFlow::Break(())
        });
        self.cancel.check()?;

        if let Some(moved) = moved {
            self.move_to(moved, &recorder.steps);
        }
        progress.steps = recorder.steps;
        progress.hazards = mem::take(&mut self.engine.hazards);
        Ok(progress)
    }

    /// Makes the optimizer's own moves until none is left, or until a later one is of a rule for which `breaks` holds.
    pub fn run(
        &mut self,
        rules: &RuleSet,
        detail: Detail,
        breaks: impl Fn(RuleId) -> bool,
    ) -> Result<Progress> {
        let last_step = self.depth() + self.budget;
        let mut recorder = Recorder::new(detail, &self.arena);
        let mut progress = Progress::default();
        let mut moved = self.engine.clone();
        with_arena(&mut self.arena, &mut moved, |engine| {
            while let Some(made) = engine.next_move(rules) {
                if engine.steps == last_step {
                    engine.give_up();
                    break;
                }
                if !progress.fired.is_empty() && breaks(made.rule) {
                    progress.stopped_before = Some(made.rule);
                    break;
                }
                recorder.record(engine, rules, &made);
                progress.fired.push(made.rule);
                engine.apply(&made);
            }
        });
        self.cancel.check()?;

        progress.looping = moved.looping();
        progress.is_out_of_room = moved.is_out_of_room;
        if !progress.fired.is_empty() {
            self.move_to(moved, &recorder.steps);
        }
        progress.steps = recorder.steps;
        progress.hazards = mem::take(&mut self.engine.hazards);
        Ok(progress)
    }

    fn move_to(&mut self, mut moved: Engine, by: &Steps) {
        if self.steps.len() == self.depth() {
            self.steps.extend_from_slice(&by.kept);
        }
        // A recorder that ran out of room has turned the notes off.
        moved.work.explains = true;
        let left = mem::replace(&mut self.engine, moved);
        self.earlier.push(left);
    }

    /// Takes back the last command that moved, and says whether there was one.
    pub fn back(&mut self) -> bool {
        let Some(earlier) = self.earlier.pop() else {
            return false;
        };
        self.engine = earlier;
        self.steps.truncate(self.depth());
        true
    }

    /// Offers `take` each move, with an engine that stands at its site, until it breaks. Returns that engine.
    fn offer_moves(&mut self, rules: &RuleSet, take: Taker) -> Option<Engine> {
        let mut own_choice = None;
        let mut engine = self.engine.clone();
        let first = with_arena(&mut self.arena, &mut engine, |engine| {
            let Some(made) = engine.next_move(rules) else {
                return ControlFlow::Continue(());
            };
            own_choice = Some(Choice::of(&made));
            take(engine, &made)
        });
        if first.is_break() {
            return Some(engine);
        }

        let mut survey = self.engine.clone();
        rewind_sweep(&mut self.arena, &mut survey, &self.promises);
        let others = with_arena(&mut self.arena, &mut survey, |engine| {
            while let Some(site) = engine.next_site(rules) {
                for found in engine.all_moves(rules, site) {
                    if own_choice == Some(Choice::of(&found)) {
                        // It was offered above. The same change at another place is another move.
                        own_choice = None;
                    } else {
                        take(engine, &found)?;
                    }
                }
                engine.leave_site();
            }
            ControlFlow::Continue(())
        });
        others.break_value().map(|()| survey)
    }

    /// The same for the moves that multiply out a product.
    fn offer_expansions(&mut self, rules: &RuleSet, take: Taker) -> Option<Engine> {
        let mut survey = self.engine.clone();
        rewind_sweep(&mut self.arena, &mut survey, &self.promises);
        let taken = with_arena(&mut self.arena, &mut survey, |engine| {
            while let Some(site) = engine.next_site(rules) {
                if multiply_out::has_brackets(&engine.work, site.node)
                    && moves::first(&mut engine.work, rules, site, MAIN).is_none()
                    && let Some(found) = engine.move_of_stage(rules, site, Stage::Expanding)
                {
                    take(engine, &found.in_steps())?;
                }
                engine.leave_site();
            }
            ControlFlow::Continue(())
        });
        taken.break_value().map(|()| survey)
    }
}

/// Gets a move and an engine that stands at its site, and breaks if it wants no more.
type Taker<'a> = &'a mut dyn FnMut(&mut Engine, &Move) -> ControlFlow<()>;

/// What tells one move from another.
#[derive(PartialEq, Eq)]
struct Choice {
    rule: RuleId,
    before: Id,
    after: Id,
}

impl Choice {
    fn of(made: &Move) -> Choice {
        Choice {
            rule: made.rule,
            before: made.before,
            after: made.proposal.after,
        }
    }
}

/// Puts `state` at the start of a sweep over its expression, with all of the input's `promises` known.
fn rewind_sweep(arena: &mut Arena, state: &mut Engine, promises: &Knowledge) {
    if state.steps == 0 {
        return;
    }
    with_arena(arena, state, |engine| {
        let whole = engine.whole();
        engine.work.knowledge = promises.clone();
        engine.restart(whole);
    });
}

/// Runs `action` on `engine` with the arena in it.
fn with_arena<T>(
    arena: &mut Arena,
    engine: &mut Engine,
    action: impl FnOnce(&mut Engine) -> T,
) -> T {
    mem::swap(arena, &mut engine.work.arena);
    let result = action(engine);
    mem::swap(arena, &mut engine.work.arena);
    result
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{Op, Scalar};

    #[test]
    fn a_run_tells_when_the_nodes_run_out() {
        let rules = RuleSet::new(true);
        let mut arena = Arena::default();
        let x = arena.variable("x", Scalar::I32.into());
        let one = arena.int(Scalar::I32.into(), 1);
        let root = arena.apply(Op::Mul, &[x, one]);
        let problem = Problem {
            arena,
            root,
            givens: Vec::new(),
            assumptions: Assumptions::NONE,
            cancel: Cancel::default(),
        };

        for (most_nodes, is_out_of_room) in [(3, true), (100, false)] {
            let mut stepper = Stepper::new(problem.clone(), &rules);
            stepper.engine.most_nodes = most_nodes;
            let progress = stepper.run(&rules, Detail::NONE, |_| false).unwrap();
            assert_eq!(progress.is_out_of_room, is_out_of_room);
        }
    }
}
