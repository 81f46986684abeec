//! Lets the user make the optimizer's moves one at a time, choose others, and take them back.

use super::engine::Engine;
use super::moves::Move;
use super::rules::{RuleId, RuleSet};
use super::step::{Detail, Recorder, Steps};
use super::trace::Problem;
use crate::analysis::Knowledge;
use crate::diagnostic::{Cancel, Result};
use crate::eval::Hazard;
use crate::ir::{Arena, Id};
use std::mem;

#[derive(Clone, Debug)]
pub struct Stepper {
    /// An arena only grows, so one serves every state. An engine has it only while it runs.
    pub arena: Arena,
    pub input: Id,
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
    pub stopped_before: Option<RuleId>,
    pub looping: Vec<RuleId>,
    pub is_out_of_room: bool,
}

impl Stepper {
    pub fn new(problem: Problem, rules: &RuleSet) -> Stepper {
        let input = problem.root;
        let (budget, cancel, mut engine) =
            (problem.budget(), problem.cancel.clone(), problem.engine());
        engine.work.explains = true;
        let mut arena = mem::take(&mut engine.work.arena);
        let (survey, ()) = lend(&mut arena, engine.clone(), |survey| {
            while survey.next_site(rules).is_some() {
                survey.leave_site();
            }
        });
        Stepper {
            arena,
            input,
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
        lend(&mut self.arena, self.engine.clone(), Engine::whole).1
    }

    /// After the rules have changed, the optimizer has to look at the whole expression again.
    pub fn notice_new_rules(&mut self) {
        let states = mem::take(&mut self.earlier)
            .into_iter()
            .chain([self.engine.clone()]);
        let mut states: Vec<Engine> = states.map(|state| self.at_start_of_sweep(state)).collect();
        self.engine = states.pop().unwrap_or_else(|| self.engine.clone());
        self.earlier = states;
    }

    /// The moves that are possible now, the optimizer's own first.
    pub fn moves(&mut self, rules: &RuleSet, detail: Detail) -> Result<Steps> {
        let mut recorder = Recorder::new(detail, &self.arena);
        self.find_move(rules, |engine, found| {
            recorder.record(engine, rules, found);
            false
        });
        self.cancel.check().map(|()| recorder.steps)
    }

    /// Makes the move at `position` among those possible now, if there is one.
    pub fn apply(&mut self, rules: &RuleSet, position: usize, detail: Detail) -> Result<Progress> {
        let (mut seen, mut recorder, mut fired) =
            (0, Recorder::new(detail, &self.arena), Vec::new());
        let moved = self.find_move(rules, |engine, found| {
            seen += 1;
            if seen > position {
                recorder.record(engine, rules, found);
                fired.push(found.rule);
                engine.apply(found);
            }
            seen > position
        });
        self.cancel.check()?;
        self.move_on(moved);
        Ok(Progress {
            steps: recorder.steps,
            fired,
            hazards: self.take_hazards(),
            ..Progress::default()
        })
    }

    /// Makes the optimizer's own moves until none is left, or until a later one is of a rule for which `breaks` holds.
    pub fn run(
        &mut self,
        rules: &RuleSet,
        detail: Detail,
        breaks: impl Fn(RuleId) -> bool,
    ) -> Result<Progress> {
        let (last_step, mut recorder) = (
            self.depth() + self.budget,
            Recorder::new(detail, &self.arena),
        );
        let (mut fired, mut stopped_before) = (Vec::new(), None);
        let (moved, ()) = lend(&mut self.arena, self.engine.clone(), |engine| {
            while let Some(made) = engine.next_move(rules) {
                if engine.steps == last_step {
                    engine.looping.extend(engine.rules_since(0));
                    break;
                }
                if !fired.is_empty() && breaks(made.rule) {
                    stopped_before = Some(made.rule);
                    break;
                }
                recorder.record(engine, rules, &made);
                fired.push(made.rule);
                engine.apply(&made);
            }
        });
        self.cancel.check()?;
        let (looping, is_out_of_room) = (
            moved.looping.iter().copied().collect(),
            moved.is_out_of_room,
        );
        self.move_on((!fired.is_empty()).then_some(moved));
        Ok(Progress {
            steps: recorder.steps,
            fired,
            hazards: self.take_hazards(),
            stopped_before,
            looping,
            is_out_of_room,
        })
    }

    fn take_hazards(&mut self) -> Vec<(Id, Hazard)> {
        mem::take(&mut self.engine.hazards)
    }

    fn move_on(&mut self, moved: Option<Engine>) {
        self.earlier
            .extend(moved.map(|moved| mem::replace(&mut self.engine, moved)));
        self.engine.work.explains = true;
    }

    /// Takes back the last command that moved, and says whether there was one.
    pub fn back(&mut self) -> bool {
        self.earlier
            .pop()
            .map(|earlier| self.engine = earlier)
            .is_some()
    }

    fn at_start_of_sweep(&mut self, state: Engine) -> Engine {
        if state.steps == 0 {
            return state;
        }
        let restart = |engine: &mut Engine| {
            let whole = engine.whole();
            engine.work.knowledge = self.promises.clone();
            engine.restart(whole);
        };
        lend(&mut self.arena, state, restart).0
    }

    /// Offers `take` each move, with an engine that stands at its site. Returns the engine of the first that it takes.
    fn find_move(
        &mut self,
        rules: &RuleSet,
        mut take: impl FnMut(&mut Engine, &Move) -> bool,
    ) -> Option<Engine> {
        let mut own_choice = None;
        let (engine, is_taken) = lend(&mut self.arena, self.engine.clone(), |engine| {
            let Some(made) = engine.next_move(rules) else {
                return false;
            };
            own_choice = engine
                .next_site(rules)
                .map(|site| (made.rule, site.node, made.proposal.after));
            take(engine, &made)
        });
        if is_taken {
            return Some(engine);
        }
        let survey = self.at_start_of_sweep(self.engine.clone());
        let (engine, is_taken) = lend(&mut self.arena, survey, |engine| {
            while let Some(site) = engine.next_site(rules) {
                for found in engine.all_moves(rules, site) {
                    let is_own_choice = own_choice
                        .take_if(|own| *own == (found.rule, site.node, found.proposal.after))
                        .is_some();
                    if !is_own_choice && take(engine, &found) {
                        return true;
                    }
                }
                engine.leave_site();
            }
            false
        });
        is_taken.then_some(engine)
    }
}

/// Runs `action` on `engine` with the arena in it.
fn lend<T>(
    arena: &mut Arena,
    mut engine: Engine,
    action: impl FnOnce(&mut Engine) -> T,
) -> (Engine, T) {
    mem::swap(arena, &mut engine.work.arena);
    let result = action(&mut engine);
    mem::swap(arena, &mut engine.work.arena);
    (engine, result)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{Assumptions, Op, Scalar};

    #[test]
    fn a_run_tells_when_the_nodes_run_out() {
        let (mut arena, rules) = (Arena::default(), RuleSet::new(true));
        let operands = [
            arena.variable("x", Scalar::I32.into()),
            arena.int(Scalar::I32.into(), 1),
        ];
        let root = arena.apply(Op::Mul, &operands);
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
            assert_eq!(
                stepper
                    .run(&rules, Detail::NONE, |_| false)
                    .unwrap()
                    .is_out_of_room,
                is_out_of_room
            );
        }
    }
}
