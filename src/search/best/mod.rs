//! The superoptimizer: looks for the cheapest expression with the same values, knowing no rule.
//!
//! It starts from what the other engines give. For each part (`sweeps.rs`) it opens a window
//! (`window.rs`), and enumerates forms until one agrees with the part on some inputs (`cegis.rs`).
//! The prover then has the last word (`referee.rs`). So `x == 0 ? 0 : x ^ (1 << ctz(x))` becomes
//! `x & (x - 1)`, the first form of two operations that clears the lowest set bit.
//!
//! Invariant: a result never costs more than that of equality saturation.

mod candidates;
mod cegis;
mod constants;
mod form;
mod goal;
mod holes;
mod pairs;
mod referee;
mod rows;
mod samples;
mod scalars;
mod sieve;
mod sweeps;
mod verdict;
mod window;

use super::{Effort, Prices};
use crate::diagnostic::Result;
use crate::ir::{Arena, Assumption, Assumptions, Families, Id, Op, Value};
use crate::prove::Verdict;
use crate::rewrite::{self, Detail, Problem, RuleSet, Trace};
use crate::syntax::print;
use referee::Referee;
use samples::Premise;
use scalars::StandIns;
use sweeps::{Exhausted, Sweeps, Tier};

/// The most nodes of an expression that is searched. Each takes 5 kB of samples.
const MOST_NODES: usize = 20_000;
/// The most nodes of an input that is searched as it was written, too.
const LARGEST_INPUT: usize = 2_000;

/// What is known of a search's result.
#[derive(Clone, Debug)]
pub struct Best {
    /// On the claim that the result equals the input.
    pub verdict: Verdict,
    pub extent: Extent,
    pub is_interrupted: bool,
    /// The result's operations that the user did not allow.
    pub forbidden: Vec<Op>,
    /// A cheaper form that the prover could neither prove nor refute, as text.
    pub unproved: Option<String>,
}

/// How far the search went without finding anything cheaper.
#[derive(Clone, Debug, Default)]
pub struct Extent {
    /// No cheaper form of these operations and constants costs less than this. 0 says nothing.
    pub below: u64,
    /// Whether that is all the way up to the result's own cost.
    pub is_least: bool,
    pub operations: Vec<Op>,
    pub constants: Vec<Value>,
}

/// A trace that a search is carrying on.
struct Route {
    trace: Trace,
    /// Where each run of the engines began and ended. All other steps are the search's.
    stretches: Vec<(Id, Id)>,
    /// Whether those others are all proved.
    is_proved: bool,
    exhausted: Option<Exhausted>,
    /// The forms that were dismissed for want of a proof.
    unproved: Vec<Id>,
}

impl Route {
    fn from(trace: Trace) -> Route {
        Route {
            stretches: vec![(trace.input, trace.result)],
            trace,
            is_proved: true,
            exhausted: None,
            unproved: Vec::new(),
        }
    }
}

struct Superoptimizer<'a> {
    /// The rules of the greedy engine.
    rules: RuleSet,
    detail: Detail,
    prices: &'a Prices,
}

/// The cheapest form of `problem` that `effort` finds. On Ctrl-C it is the best so far.
pub fn best(
    problem: Problem,
    rules: &RuleSet,
    detail: Detail,
    prices: &Prices,
    effort: &mut Effort,
) -> Result<(Trace, Best)> {
    let mut optimizer = Superoptimizer {
        rules: rules.clone(),
        detail,
        prices,
    };
    optimizer.rules.saturates = false;
    let mut route = optimizer.first_route(problem, effort)?;
    optimizer.improve(&mut route, Tier::Varied, effort);

    let trace = &route.trace;
    let mut forbidden: Vec<Op> = operations(&trace.arena, trace.result).collect();
    forbidden.retain(|&op| !prices.allows(op));
    forbidden.sort_unstable();
    forbidden.dedup();
    let best = Best {
        is_interrupted: effort.cancel.is_set(),
        verdict: verdict::of(&route, effort.budget),
        extent: optimizer.extent(&route),
        forbidden,
        unproved: optimizer.cheapest_unproved(&route),
    };
    Ok((route.trace, best))
}

fn operations(arena: &Arena, root: Id) -> impl Iterator<Item = Op> {
    let nodes = arena.walk(root).into_iter();
    nodes
        .filter(|&id| arena.is_operation(id))
        .map(|id| arena.op(id))
}

impl Superoptimizer<'_> {
    fn cost(&self, trace: &Trace) -> u64 {
        self.prices.of(&trace.arena, trace.result)
    }

    /// The best of the engines' results, and of a shallow search from the input. The engines may
    /// hide what the input plainly shows, or bring in operations that the user has ruled out.
    fn first_route(&self, problem: Problem, effort: &mut Effort) -> Result<Route> {
        let mut trace = rewrite::simplify(problem.clone(), &self.rules, self.detail)?;
        let mut saturating = self.rules.clone();
        saturating.saturates = true;
        // On Ctrl-C, the greedy result is the best so far.
        if let Ok(saturated) = rewrite::simplify(problem.clone(), &saturating, self.detail)
            && self.cost(&saturated) < self.cost(&trace)
        {
            trace = Trace {
                search: None,
                ..saturated
            };
        }

        let arena = &problem.arena;
        let is_mixed = arena.families(problem.root).overlaps(Families::BITWISE);
        let is_worth_it = (is_mixed || self.prices.is_limited()) && arena.size() <= LARGEST_INPUT;
        if !is_worth_it || self.cost(&trace) == 0 {
            return Ok(Route::from(trace));
        }
        let mut direct = Route::from(Trace::unstarted(problem));
        effort.within(effort.total() / 4, |effort| {
            self.improve(&mut direct, Tier::Shallow, effort)
        });
        let standing = |trace: &Trace, is_proved: bool| (self.cost(trace), !is_proved);
        if standing(&direct.trace, direct.is_proved) < standing(&trace, true) {
            return Ok(direct);
        }
        Ok(Route::from(trace))
    }

    /// Lets the search and the greedy engine take turns, while either gains.
    fn improve(&self, route: &mut Route, last: Tier, effort: &mut Effort) {
        while self.search(route, last, effort)
            && let Ok(polished) = route.trace.resumed(&self.rules, self.detail, effort.cancel)
            && self.cost(&polished) < self.cost(&route.trace)
        {
            route.stretches.push((route.trace.result, polished.result));
            route.trace = polished;
            route.exhausted = None;
        }
    }

    /// Carries `route` on with what the search finds, and says whether it found anything.
    fn search(&self, route: &mut Route, last: Tier, effort: &mut Effort) -> bool {
        let trace = &mut route.trace;
        if trace.arena.walk_all(&[trace.input, trace.result]).len() > MOST_NODES {
            return false;
        }
        let mut stand_ins = StandIns::default();
        let Some(root) = stand_ins.hide(&mut trace.arena, trace.result) else {
            return false;
        };
        let (premise, is_whole_premise) = premise(trace, root, &mut stand_ins);

        let mut sweeps = Sweeps::new(Referee::new(&mut trace.arena, root, premise, self.prices));
        sweeps.run(last, effort);
        let Sweeps {
            steps,
            is_proved,
            exhausted,
            referee: Referee { unproved, .. },
            ..
        } = sweeps;
        for form in unproved {
            let form = stand_ins.reveal(&mut trace.arena, form);
            route.unproved.push(form);
        }
        route.is_proved &= is_proved;
        route.exhausted = exhausted.filter(|_| is_whole_premise);

        let has_found = !steps.is_empty();
        for mut step in steps {
            step.before = stand_ins.reveal(&mut trace.arena, step.before);
            step.after = stand_ins.reveal(&mut trace.arena, step.after);
            trace.add_step(step, &self.rules, self.detail);
        }
        has_found
    }

    fn cheapest_unproved(&self, route: &Route) -> Option<String> {
        let arena = &route.trace.arena;
        let cost = |form: Id| self.prices.of(arena, form);
        let forms = route.unproved.iter().copied();
        let cheapest = forms.min_by_key(|&form| cost(form))?;
        (cost(cheapest) < self.cost(&route.trace)).then(|| print(arena, cheapest))
    }

    fn extent(&self, route: &Route) -> Extent {
        let trace = &route.trace;
        let cost = self.cost(trace);
        let mut extent = Extent {
            is_least: cost == 0,
            ..Extent::default()
        };
        let Some(Exhausted { outcome, constants }) = &route.exhausted else {
            return extent;
        };
        let least_price = outcome.gates.iter().map(|gate| gate.price).min();
        extent.below = cost.min(outcome.exhausted as u64 * least_price.unwrap_or(0));
        extent.is_least = extent.below == cost;
        extent.constants.clone_from(constants);
        extent.operations = outcome.gates.iter().map(|gate| gate.op).collect();
        extent.operations.sort_unstable();
        extent.operations.dedup();
        extent
    }
}

/// What the search may rely on, and whether that is all that the user allows.
fn premise(trace: &mut Trace, root: Id, stand_ins: &mut StandIns) -> (Premise, bool) {
    let arena = &mut trace.arena;
    let givens = trace.givens.iter();
    let givens: Vec<Id> = givens
        .filter_map(|&given| stand_ins.hide_written(arena, given))
        .collect();
    let is_whole = givens.len() == trace.givens.len();
    let mut premise = Premise {
        input: root,
        condition: arena.conjunction(givens),
        assumptions: Assumptions::NONE,
    };

    // The engines may have rewritten a hidden part, and then the input no longer has the same one.
    if let Some(input) = stand_ins.hide_written(arena, trace.input)
        && stand_ins.is_empty()
    {
        premise.input = input;
        premise.assumptions = trace.assumptions;
    }
    // Samples are compared bit for bit, so a form that only these allow is not looked for.
    let is_loose = trace.assumptions.implied().has(Assumption::NoSignedZero);
    let has_floats = arena
        .walk(root)
        .iter()
        .any(|&id| arena.scalar(id).is_float());
    (
        premise,
        is_whole && stand_ins.is_empty() && !(is_loose && has_floats),
    )
}
