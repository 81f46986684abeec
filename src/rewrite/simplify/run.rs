//! An engine with a budget of steps, and the record of those that it has made.

use super::{Problem, Trace};
use crate::ir::{Assumptions, Id};
use crate::rewrite::engine::Engine;
use crate::rewrite::engine::moves::Move;
use crate::rewrite::explain::steps::Recorder;
use crate::rewrite::rules::{RuleId, RuleSet};
use rustc_hash::FxHashMap;

pub struct Run {
    pub engine: Engine,
    pub recorder: Recorder,
    pub fired: FxHashMap<RuleId, usize>,
    pub is_out_of_budget: bool,
    start: Start,
    budget: usize,
    cheapest: Cheapest,
}

/// What the trace keeps of the problem.
#[derive(Clone)]
struct Start {
    input: Id,
    givens: Vec<Id>,
    assumptions: Assumptions,
}

/// The fewest operations so far, and the step that first reached them.
#[derive(Clone, Copy)]
struct Cheapest {
    operations: i64,
    step: usize,
}

impl Run {
    pub fn new(problem: Problem, recorder: Recorder, budget: usize) -> Run {
        let start = Start {
            input: problem.root,
            givens: problem.givens.clone(),
            assumptions: problem.assumptions,
        };
        Run::of_engine(problem.engine(), start, recorder, budget)
    }

    /// A run from `root` that has made no step yet, and knows what this one has learnt.
    pub fn fork(&self, root: Id, recorder: Recorder) -> Run {
        let mut engine = self.engine.clone();
        engine.forget_steps();
        engine.restart(root);
        Run::of_engine(engine, self.start.clone(), recorder, self.budget)
    }

    fn of_engine(mut engine: Engine, start: Start, mut recorder: Recorder, budget: usize) -> Run {
        recorder.begin(&mut engine);
        let cheapest = Cheapest {
            operations: engine.work.uses.operations(),
            step: 0,
        };
        Run {
            engine,
            recorder,
            fired: FxHashMap::default(),
            is_out_of_budget: false,
            start,
            budget,
            cheapest,
        }
    }

    /// Makes the engine's moves until none is left, or the budget is spent.
    pub fn go_on(&mut self, rules: &RuleSet) {
        while let Some(made) = self.engine.next_move(rules) {
            if self.engine.steps >= self.budget {
                self.is_out_of_budget = true;
                self.engine.give_up();
                return;
            }
            self.make(rules, &made);
        }
    }

    /// Records a move at the engine's present site, and makes it.
    pub fn make(&mut self, rules: &RuleSet, made: &Move) {
        self.recorder.record(&mut self.engine, rules, made);
        self.count(made);
        self.engine.apply(made);

        let operations = self.engine.work.uses.operations();
        if operations < self.cheapest.operations {
            self.cheapest = Cheapest {
                operations,
                step: self.engine.steps,
            };
        }
    }

    pub fn into_trace(mut self) -> Trace {
        Trace {
            input: self.start.input,
            givens: self.start.givens,
            assumptions: self.start.assumptions,
            result: self.engine.whole(),
            looping: self.engine.looping(),
            arena: self.engine.work.arena,
            steps: self.recorder.steps,
            fired: self.fired,
            hazards: self.engine.hazards,
            is_out_of_budget: self.is_out_of_budget,
            is_out_of_room: self.engine.is_out_of_room,
            search: None,
        }
    }

    /// Counts a step of the rule of `made`.
    pub fn count(&mut self, made: &Move) {
        *self.fired.entry(made.rule).or_default() += 1;
    }

    pub fn has_looped(&self) -> bool {
        !self.engine.looping().is_empty()
    }

    /// Whether the expression was once smaller than it is now.
    pub fn has_passed_cheapest(&self) -> bool {
        self.cheapest.operations < self.engine.work.uses.operations()
    }

    pub fn step_of_cheapest(&self) -> usize {
        self.cheapest.step
    }

    /// The cost of the expression now.
    pub fn cost(&mut self, rules: &RuleSet) -> u64 {
        let whole = self.engine.whole();
        rules.costs.of(&self.engine.work.arena, whole)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::Cancel;
    use crate::ir::{Arena, Op, Scalar};
    use crate::rewrite::Detail;
    use crate::syntax::print;

    /// A run on `x * 1 ^ y * 1`, to its end, that may make `room` nodes.
    fn run_with_room(room: usize) -> Run {
        let mut arena = Arena::default();
        let ty = Scalar::I32.into();
        let one = arena.int(ty, 1);
        let x = arena.variable("x", ty);
        let y = arena.variable("y", ty);
        let left = arena.apply(Op::Mul, &[x, one]);
        let right = arena.apply(Op::Mul, &[y, one]);
        let root = arena.apply(Op::Xor, &[left, right]);

        let most_nodes = arena.size() + room;
        let recorder = Recorder::new(Detail::NONE, &arena);
        let problem = Problem {
            arena,
            root,
            givens: Vec::new(),
            assumptions: Assumptions::NONE,
            cancel: Cancel::default(),
        };
        let mut run = Run::new(problem, recorder, usize::MAX);
        run.engine.most_nodes = most_nodes;
        run.go_on(&RuleSet::new(true));
        run
    }

    #[test]
    fn rewriting_stops_where_the_nodes_run_out() {
        let cases = [(0, "(x * 1) ^ (y * 1)", true), (100, "x ^ y", false)];
        for (room, expected, is_out_of_room) in cases {
            let mut engine = run_with_room(room).engine;
            let result = engine.whole();
            assert_eq!(print(&engine.work.arena, result), expected);
            assert_eq!(engine.is_out_of_room, is_out_of_room);
        }
    }
}
