//! Equality saturation: keeps every form that the rules reach, and takes the cheapest.
//!
//! A greedy rewrite destroys the form that it replaces, and with it whatever that form would have led to. Saturation
//! adds the new form beside the old, in an *e-graph*, so it can take steps that gain nothing or even lose. It multiplies
//! out `(a + b) * c - a * c` though that adds a product, and so finds `b * c`.
//!
//! Each search starts from the greedy engine's result, and the engine polishes what it finds. The e-graph's proof that
//! the two forms are equal becomes the steps of the trace.

mod explanation;
mod extraction;
mod graph;
mod node;

pub use graph::Search;

use super::explain::steps::{Detail, Recorder};
use super::rules::RuleSet;
use super::simplify::Run;
use crate::diagnostic::Cancel;
use crate::ir::Id;
use graph::Graph;

/// The searches that one run may make, each from the result of the one before.
const MOST_SEARCHES: usize = 4;
/// The most operations of an input that is searched from, besides the greedy result.
const LARGEST_INPUT: usize = 40;

/// Saturates from the result of `run`, and from its `input` too: a greedy step may have hidden the best way.
/// Returns how the winning search went; `None` if the rules looped, and there was none.
pub fn improve(
    run: &mut Run,
    rules: &RuleSet,
    input: Id,
    empty_recorder: &Recorder,
    cancel: &Cancel,
) -> Option<Search> {
    let work = &run.engine.work;
    let is_input_worth_it = run.engine.steps > 0
        && work.uses.operations() > 0
        && work.arena.count_operations(input) <= LARGEST_INPUT;
    let from_input = is_input_worth_it.then(|| run.fork(input, empty_recorder.clone()));

    let mut search = None;
    if !run.has_looped() {
        search = Some(saturate(run, rules, cancel));
    }
    let Some(mut rival) = from_input else {
        return search;
    };
    let rival_search = saturate(&mut rival, rules, cancel);
    if rival.has_looped() {
        return search;
    }

    // A run whose rules looped loses a tie.
    let rival_cost = rival.cost(rules);
    let cost = run.cost(rules);
    if rival_cost < cost || (rival_cost == cost && search.is_none()) {
        *run = rival;
        return Some(rival_search);
    }
    search
}

/// Searches on from the run's expression, as long as that leads to something cheaper, and then runs all passes.
/// It reports the largest search.
fn saturate(run: &mut Run, rules: &RuleSet, cancel: &Cancel) -> Search {
    let mut largest = Search::default();
    for _ in 0..MOST_SEARCHES {
        let start = run.engine.whole();
        run.engine.restart(start);
        let mut graph = Graph::saturate(&mut run.engine.work, rules, start, cancel);
        if graph.search.nodes >= largest.nodes {
            largest = graph.search;
        }
        let Some(goal) = best_candidate(run, rules, &graph, start) else {
            break;
        };
        let better = explanation::record(run, rules, &mut graph, goal);
        run.engine.restart(better);
        run.go_on(rules);
    }

    let whole = run.engine.whole();
    run.engine.stays_in_main_pass = false;
    run.engine.restart(whole);
    run.go_on(rules);
    largest
}

/// A form in the e-graph, and the cost that the greedy engine brings it to.
#[derive(Clone, Copy)]
struct Goal {
    form: Id,
    cost: u64,
}

/// The candidate that leads to the cheapest result, if that beats `start`. Only the greedy engine knows what holds
/// inside an arm, so each is judged by what that makes of it.
fn best_candidate(run: &Run, rules: &RuleSet, graph: &Graph, start: Id) -> Option<Goal> {
    let mut best = None;
    let mut least_cost = rules.costs.of(&run.engine.work.arena, start);
    for &form in &graph.candidates {
        if let Some(cost) = polished_cost(run, rules, form)
            && cost < least_cost
        {
            best = Some(Goal { form, cost });
            least_cost = cost;
        }
    }
    best
}

/// The cost of what the greedy engine makes of `form`; `None` if its rules loop.
fn polished_cost(run: &Run, rules: &RuleSet, form: Id) -> Option<u64> {
    let mut trial = run.fork(form, Recorder::new(Detail::NONE, &run.engine.work.arena));
    trial.go_on(rules);
    if trial.has_looped() {
        return None;
    }
    Some(trial.cost(rules))
}
