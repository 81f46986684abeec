//! Runs the optimizer to its end, and keeps the steps that someone will look at.

use super::engine::Engine;
use super::rules::{RuleId, RuleSet};
use super::saturation::{Graph, Link, Search, only_regroups};
use super::step::{Detail, Recorder, Steps};
use crate::analysis::Knowledge;
use crate::diagnostic::{Cancel, Result};
use crate::eval::Hazard;
use crate::ir::{Arena, Assumptions, Id};
use rustc_hash::FxHashMap;

/// An expression to simplify, and what may be relied on.
#[derive(Clone, Debug)]
pub struct Problem {
    pub arena: Arena,
    pub root: Id,
    /// The user's facts, as conditions.
    pub givens: Vec<Id>,
    pub assumptions: Assumptions,
    pub cancel: Cancel,
}

#[derive(Clone, Debug)]
pub struct Trace {
    pub arena: Arena,
    pub input: Id,
    pub result: Id,
    pub steps: Steps,
    pub fired: FxHashMap<RuleId, usize>,
    /// What the steps rest on, all together.
    pub assumes: Assumptions,
    pub hazards: Vec<(Id, Hazard)>,
    /// Rules that undo each other, or that kept going until the budget ran out.
    pub looping: Vec<RuleId>,
    pub is_out_of_budget: bool,
    /// Whether rewriting stopped at the limit on nodes.
    pub is_out_of_room: bool,
    /// How saturation went, if it was asked for.
    pub search: Option<Search>,
}

impl Problem {
    pub(super) fn engine(self) -> Engine {
        let mut knowledge = Knowledge::default();
        if !self.givens.is_empty() {
            knowledge.assume_all(&self.arena, &self.givens);
        }
        Engine::new(
            self.arena,
            self.root,
            knowledge,
            self.assumptions,
            self.cancel,
        )
    }

    /// The steps that rewriting may take.
    pub(super) fn budget(&self) -> usize {
        // A product of recurrences grows before it shrinks.
        let least = if self.arena.loops().is_empty() {
            2_000
        } else {
            50_000
        };
        least + 40 * self.arena.size()
    }
}

/// Simplifies `problem`, and keeps the steps that `detail` asks for.
pub fn simplify(problem: Problem, rules: &RuleSet, detail: Detail) -> Result<Trace> {
    let (budget, cancel, recorder) = (
        problem.budget(),
        problem.cancel.clone(),
        Recorder::new(detail, &problem.arena),
    );
    let again = Problem {
        arena: Arena::default(),
        givens: problem.givens.clone(),
        cancel: cancel.clone(),
        ..problem
    };
    let mut run = Run::new(problem, recorder.clone(), budget);
    run.engine.stays_in_main_pass = rules.saturates;
    run.go_on(rules);
    cancel.check()?;
    let search = rules
        .saturates
        .then(|| run.search(rules, again.root, &recorder, &cancel))
        .flatten();
    let (looping, is_out_of_budget) = (run.looping(), run.is_out_of_budget);
    if !looping.is_empty()
        && search.is_none()
        && (is_out_of_budget || run.cheapest.0 < run.engine.work.uses.operations())
    {
        // The run repeats itself exactly, so stopping it earlier gives the best expression with its own trace.
        run = Run::new(
            Problem {
                arena: run.engine.work.arena,
                ..again
            },
            recorder,
            run.cheapest.1,
        );
        run.go_on(rules);
    }
    cancel.check()?;
    let (
        result,
        Run {
            engine,
            recorder,
            fired,
            assumes,
            ..
        },
    ) = (run.engine.whole(), run);
    Ok(Trace {
        arena: engine.work.arena,
        input: again.root,
        result,
        steps: recorder.steps,
        fired,
        assumes,
        hazards: engine.hazards,
        looping,
        is_out_of_budget,
        is_out_of_room: engine.is_out_of_room,
        search,
    })
}

struct Run {
    engine: Engine,
    recorder: Recorder,
    fired: FxHashMap<RuleId, usize>,
    assumes: Assumptions,
    budget: usize,
    is_out_of_budget: bool,
    /// The fewest operations so far, and the step that first reached them.
    cheapest: (i64, usize),
}

impl Run {
    fn new(problem: Problem, recorder: Recorder, budget: usize) -> Run {
        let mut engine = problem.engine();
        engine.work.explains = recorder.has_room();
        let cheapest = (engine.work.uses.operations(), 0);
        Run {
            engine,
            recorder,
            fired: FxHashMap::default(),
            assumes: Assumptions::NONE,
            budget,
            is_out_of_budget: false,
            cheapest,
        }
    }

    fn go_on(&mut self, rules: &RuleSet) {
        while let Some(made) = self.engine.next_move(rules) {
            if self.engine.steps >= self.budget {
                self.is_out_of_budget = true;
                break;
            }
            self.recorder.record(&mut self.engine, rules, &made);
            *self.fired.entry(made.rule).or_default() += 1;
            self.assumes |= made.proposal.assumes;
            self.engine.apply(&made);
            self.cheapest = self
                .cheapest
                .min((self.engine.work.uses.operations(), self.engine.steps));
        }
    }

    fn looping(&self) -> Vec<RuleId> {
        let mut looping = self.engine.looping.clone();
        looping.extend(if self.is_out_of_budget {
            self.engine.rules_since(0)
        } else {
            Vec::new()
        });
        looping.into_iter().collect()
    }

    /// Saturates from the main pass's result, and from `input` too: a greedy step may have hidden the best way.
    fn search(
        &mut self,
        rules: &RuleSet,
        input: Id,
        recorder: &Recorder,
        cancel: &Cancel,
    ) -> Option<Search> {
        const MOST_OPERATIONS: usize = 40;
        let is_worth_it = self.engine.steps > 0
            && self.engine.work.uses.operations() > 0
            && self.engine.work.arena.count_operations(input) <= MOST_OPERATIONS;
        let other = is_worth_it.then(|| self.fork(input, recorder.clone()));
        let search = self
            .looping()
            .is_empty()
            .then(|| self.saturate(rules, cancel));
        let Some(mut other) = other else {
            return search;
        };
        let other_search = other.saturate(rules, cancel);
        // A run whose rules looped loses a tie.
        if other.looping().is_empty()
            && other.cost(rules) < self.cost(rules) + u64::from(search.is_none())
        {
            *self = other;
            return Some(other_search);
        }
        search
    }

    /// A run from `root` that has made no step yet, and knows what this one has learnt.
    fn fork(&self, root: Id, recorder: Recorder) -> Run {
        let mut engine = self.engine.clone();
        engine.work.explains = recorder.has_room();
        engine.forget_steps();
        engine.restart(root);
        Run {
            engine,
            recorder,
            fired: FxHashMap::default(),
            assumes: Assumptions::NONE,
            is_out_of_budget: false,
            ..*self
        }
    }

    fn cost(&mut self, rules: &RuleSet) -> u64 {
        let result = self.engine.whole();
        rules.costs.of(&self.engine.work.arena, result)
    }

    /// Searches on from the present expression, as long as that leads to something cheaper, and then runs all passes.
    /// It reports the largest search.
    fn saturate(&mut self, rules: &RuleSet, cancel: &Cancel) -> Search {
        const MOST_SEARCHES: usize = 4;
        let mut searches = Vec::new();
        let search = loop {
            let start = self.engine.whole();
            self.engine.restart(start);
            let mut graph = Graph::saturate(&mut self.engine.work, rules, start, cancel);
            // Only the default engine knows what holds inside an arm, so each candidate is judged by what that makes of it.
            let polished = graph
                .candidates
                .iter()
                .map(|&candidate| (self.cost_when_polished(rules, candidate), candidate))
                .min_by_key(|&(cost, _)| cost);
            let better =
                polished.filter(|&(cost, _)| cost < rules.costs.of(&self.engine.work.arena, start));
            if let Some((_, candidate)) = better {
                let links = graph.explain(&mut self.engine.work.arena, candidate);
                self.follow(rules, start, links);
                self.engine.restart(candidate);
                self.go_on(rules);
            }
            searches.push(graph.search);
            if better.is_none() || searches.len() == MOST_SEARCHES {
                break searches
                    .into_iter()
                    .max_by_key(|search| search.nodes)
                    .unwrap_or(graph.search);
            }
        };
        let whole = self.engine.whole();
        self.engine.stays_in_main_pass = false;
        self.engine.restart(whole);
        self.go_on(rules);
        search
    }

    fn cost_when_polished(&mut self, rules: &RuleSet, candidate: Id) -> u64 {
        let mut trial = self.fork(
            candidate,
            Recorder::new(Detail::NONE, &self.engine.work.arena),
        );
        trial.go_on(rules);
        if trial.looping().is_empty() {
            trial.cost(rules)
        } else {
            u64::MAX
        }
    }

    /// Records an explanation as steps: one for each run of regrouping, and one for all the uses of a shared part.
    fn follow(&mut self, rules: &RuleSet, mut whole: Id, links: Vec<Link>) {
        let is_same_step = |a: &Link, b: &Link| {
            let is_repeat = (a.made.rule, a.changed) == (b.made.rule, b.changed);
            is_repeat || (only_regroups(rules, a.made.rule) && only_regroups(rules, b.made.rule))
        };
        for run in links.chunk_by(is_same_step) {
            let (last, assumes) = (
                &run[run.len() - 1],
                run.iter().fold(Assumptions::NONE, |all, link| {
                    all | link.made.proposal.assumes
                }),
            );
            let mut made = last.made.clone();
            if only_regroups(rules, made.rule) {
                made.rule = rules.find("regroup").unwrap_or(made.rule);
                made.proposal.note = "The same operands, in another order and grouping.".to_owned();
            } else if last.is_backward {
                made.proposal.note =
                    format!("{} Here it is used from right to left.", made.proposal.note)
                        .trim_start()
                        .to_owned();
            }
            made.proposal.assumes = assumes;
            self.recorder.record_change(
                &self.engine.work.arena,
                rules,
                [whole, last.whole],
                &run.iter().map(|link| link.changed).collect::<Vec<_>>(),
                &made,
            );
            *self.fired.entry(made.rule).or_default() += 1;
            (whole, self.assumes) = (last.whole, self.assumes | assumes);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{Op, Scalar};
    use crate::syntax::print;

    #[test]
    fn rewriting_stops_where_the_nodes_run_out() {
        let mut arena = Arena::default();
        let ty = Scalar::I32.into();
        let [x, y] = ["x", "y"].map(|name| arena.variable(name, ty));
        let one = arena.int(ty, 1);
        let [left, right] = [x, y].map(|variable| arena.apply(Op::Mul, &[variable, one]));
        let root = arena.apply(Op::Xor, &[left, right]);
        let with_room = |room: usize| {
            let (givens, assumptions, cancel) = (Vec::new(), Assumptions::NONE, Cancel::default());
            let problem = Problem {
                arena: arena.clone(),
                root,
                givens,
                assumptions,
                cancel,
            };
            let mut run = Run::new(problem, Recorder::new(Detail::NONE, &arena), usize::MAX);
            run.engine.most_nodes = arena.size() + room;
            run.go_on(&RuleSet::new(true));
            let result = run.engine.whole();
            (
                print(&run.engine.work.arena, result),
                run.engine.is_out_of_room,
            )
        };
        assert_eq!(with_room(0), ("x * 1 ^ y * 1".to_owned(), true));
        assert_eq!(with_room(100), ("x ^ y".to_owned(), false));
    }
}
