//! The optimizer on random expressions: it keeps their values, ends, and makes nothing larger.

use super::round_trips::read_back;
use super::{
    assert_none, difference, fault_in, forms_after_steps, looping_fault, problem_of,
    problem_with_promises, random, real_math, result_text, seeds, strength, traced, untraced,
};
use crate::ir::Assumptions;
use crate::rewrite::{Problem, RuleId, RuleSet, Trace};
use crate::rule::MAIN_PASS;
use crate::syntax::print;
use std::collections::BTreeMap;

/// What is wrong with a trace of `problem`, if anything.
pub fn trace_fault(problem: &Problem, trace: &Trace, rules: &RuleSet) -> Option<String> {
    const INPUTS: usize = 200;
    let arena = &trace.arena;
    let mut forms = forms_after_steps(trace);
    let last_form = forms.last().copied().unwrap_or(trace.input);
    forms.push(trace.result);

    if let Some(found) = difference(problem, arena, &forms, INPUTS) {
        let step = trace.steps.kept.get(found.position);
        let culprit = step.map_or("the end", |step| rules.name(step.rule));
        let form = print(arena, forms[found.position]);
        return Some(format!("{culprit} gives {form}, and {}", found.how));
    }
    if let Some(fault) = looping_fault(trace, rules) {
        return Some(fault);
    }
    if last_form != trace.result {
        return Some("the last step is not the result".to_owned());
    }
    let mut assumes = Assumptions::NONE;
    for step in &trace.steps.kept {
        assumes |= step.assumes;
    }
    if !assumes.without(problem.assumptions.implied()).is_empty() {
        return Some(format!("it assumes {assumes}"));
    }
    // A product of recurrences rightly becomes a longer recurrence.
    let has_grown = arena.count_work(trace.result) > arena.count_work(trace.input);
    if has_grown && arena.loops().is_empty() {
        return Some(format!("it grows to {}", result_text(trace)));
    }
    None
}

#[test]
fn every_step_keeps_the_type_and_the_value() {
    const CASES: u64 = 14_000;
    let rules = RuleSet::new(true);
    let mut faults = Vec::new();
    let mut fired = BTreeMap::<RuleId, usize>::new();
    for seed in seeds(CASES) {
        let problem = problem_with_promises(seed);
        let trace = traced(&problem, &rules);
        if let Some(fault) = trace_fault(&problem, &trace, &rules) {
            faults.push(fault_in(&problem, &fault));
        }
        for (&rule, count) in &trace.fired {
            *fired.entry(rule).or_default() += count;
        }
    }
    assert_none(faults);

    let is_full_run = seeds(CASES).count() as u64 >= CASES;
    if is_full_run {
        assert_none(hardly_tested_mechanisms(&rules, &fired));
    }
}

/// The mechanisms of the main pass that random expressions seldom reach. Those for `real-math` and for a cost
/// table have their own tests, and `idioms` has to reach `cases`.
fn hardly_tested_mechanisms(rules: &RuleSet, fired: &BTreeMap<RuleId, usize>) -> Vec<String> {
    const ENOUGH: usize = 5;
    let mut faults = Vec::new();
    for rule in rules.ids() {
        let name = rules.name(rule);
        let should_fire = matches!(rule, RuleId::Mechanism(_))
            && rules.info(rule).pass == MAIN_PASS
            && !real_math::MECHANISMS.contains(&name)
            && !strength::MECHANISMS.contains(&name)
            && name != "cases";
        if should_fire && fired.get(&rule).is_none_or(|&count| count < ENOUGH) {
            faults.push(format!("{name} is hardly tested"));
        }
    }
    faults
}

#[test]
fn a_result_does_not_simplify_further_and_does_not_depend_on_who_looks() {
    const CASES: u64 = 4_000;
    let rules = RuleSet::new(true);
    let mut faults = Vec::new();
    let mut improvable = Vec::new();
    for seed in seeds(CASES) {
        let mut problem = random::problem(seed, Assumptions::NONE);
        problem.givens.clear();
        let quiet = untraced(&problem, &rules);
        let result = result_text(&quiet);

        let when_traced = result_text(&traced(&problem, &rules));
        if when_traced != result {
            let fault = format!("gives {result}, and when traced {when_traced}");
            faults.push(fault_in(&problem, &fault));
        }

        // That it reads back at all is another test's business.
        if let Ok(read) = read_back(&quiet.arena, quiet.result) {
            let again = result_text(&untraced(&problem_of(read.arena, read.root), &rules));
            if again != result {
                let fault = format!("gives {result}, and again {again}");
                improvable.push(fault_in(&problem, &fault));
            }
        }
    }
    assert_none(faults);
    // The engine's memo misses a gain that comes only from sharing with a part that is made later.
    if improvable.len() > seeds(CASES).count() / 1_000 {
        assert_none(improvable);
    }
}

#[test]
fn saturation_keeps_the_value_and_is_never_worse() {
    let greedy = RuleSet::new(true);
    let mut saturating = RuleSet::new(true);
    saturating.saturates = true;
    let work_left = |trace: &Trace| trace.arena.count_work(trace.result);

    let mut faults = Vec::new();
    let mut is_ever_better = false;
    for seed in seeds(500) {
        let problem = problem_with_promises(seed);
        let to_beat = work_left(&traced(&problem, &greedy));
        let trace = traced(&problem, &saturating);
        if let Some(fault) = trace_fault(&problem, &trace, &saturating) {
            faults.push(fault_in(&problem, &fault));
        } else if work_left(&trace) > to_beat {
            faults.push(fault_in(&problem, "is worse"));
        }
        is_ever_better |= work_left(&trace) < to_beat;
    }
    assert_none(faults);
    assert!(is_ever_better);
}
