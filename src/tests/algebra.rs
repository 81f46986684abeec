//! `:expand`, `:factor` and `:diff` on random expressions.

use super::{
    EVERY_STEP, assert_none, difference, fault_in, forms_after_steps, random, result_text, seeds,
    variables,
};
use crate::diagnostic::Span;
use crate::eval::{Environment, Evaluation};
use crate::ir::{Arena, Id, Scalar, Value};
use crate::rewrite::{self, Problem, RuleSet, Trace};
use fastrand::Rng;
use smallvec::smallvec;

fn wrong_step(problem: &Problem, trace: &Trace) -> Option<String> {
    const INPUTS: usize = 100;
    let mut forms = forms_after_steps(trace);
    forms.push(trace.result);
    let found = difference(problem, &trace.arena, &forms, INPUTS)?;
    let fault = format!("at step {}, {}", found.position + 1, found.how);
    Some(fault_in(problem, &fault))
}

/// The problem of going on from the end of `trace`.
fn continued(problem: &Problem, trace: &Trace) -> Problem {
    Problem {
        arena: trace.arena.clone(),
        root: trace.result,
        ..problem.clone()
    }
}

#[test]
fn expanding_and_then_factoring_keep_the_value_at_each_step() {
    let rules = RuleSet::new(true);
    let mut faults = Vec::new();
    let mut factored_count = 0;
    for seed in seeds(1_500) {
        let problem = random::polynomial_problem(seed);
        let (expanded, _) = rewrite::expand(problem.clone(), &rules, EVERY_STEP).unwrap();
        faults.extend(wrong_step(&problem, &expanded));

        for start in [continued(&problem, &expanded), problem] {
            let factored = rewrite::factor(start.clone(), &rules, EVERY_STEP).unwrap();
            faults.extend(wrong_step(&start, &factored));
            factored_count += usize::from(factored.result != start.root);
        }
    }
    assert_none(faults);
    assert!(factored_count * 2 > seeds(1_500).count());
}

#[test]
fn simplifying_a_polynomial_keeps_the_value_at_each_step() {
    let rules = RuleSet::new(true);
    let mut faults = Vec::new();
    for seed in seeds(2_000) {
        let problem = random::polynomial_problem(seed);
        faults.extend(wrong_step(&problem, &super::traced(&problem, &rules)));
    }
    assert_none(faults);
}

#[test]
fn a_derivative_is_the_limit_of_the_difference_quotient() {
    const POINTS: usize = 8;
    let rules = RuleSet::new(true);
    let mut faults = Vec::new();
    let mut compared = 0;
    let mut refused = 0;
    for seed in seeds(1_500) {
        let problem = random::smooth_problem(seed);
        let unknowns = variables(&problem.arena, &[problem.root]);
        let Some(&x) = unknowns.first() else {
            continue;
        };
        let nowhere = Span::default();
        let trace = rewrite::differentiate(problem.clone(), &rules, EVERY_STEP, x, nowhere);
        let Ok(trace) = trace else {
            refused += 1;
            continue;
        };

        let mut rng = Rng::with_seed(seed);
        for _ in 0..POINTS {
            let mut point = Point::default();
            for &unknown in &unknowns {
                point.set(unknown, rng.f64() * 5.0 - 2.0);
            }
            let derivative = point.value(&trace.arena, trace.result);
            let Some(slope) = point.slope(&trace.arena, problem.root, x) else {
                continue;
            };
            compared += 1;
            if !is_near(derivative, slope, 1e-3) {
                let fault = format!("gives {}: {derivative}, not {slope}", result_text(&trace));
                faults.push(fault_in(&problem, &fault));
                break;
            }
        }
    }
    assert_none(faults);
    assert!(compared > seeds(1_500).count());
    assert!(refused * 20 < seeds(1_500).count(), "{refused} refused");
}

fn is_near(a: f64, b: f64, tolerance: f64) -> bool {
    (a - b).abs() <= tolerance * (1.0 + b.abs())
}

/// A value for each variable.
#[derive(Default)]
struct Point(Environment);

impl Point {
    fn set(&mut self, variable: Id, value: f64) {
        let value = Value::from_float(Scalar::F64, value);
        self.0.variables.insert(variable, smallvec![value]);
    }

    fn value(&self, arena: &Arena, root: Id) -> f64 {
        let values = Evaluation::run(arena, &arena.walk(root), &self.0).unwrap();
        values.value(root)[0].float()
    }

    /// The slope of `root` along `x`, where each part is a moderate number and both sides agree on it.
    fn slope(&mut self, arena: &Arena, root: Id, x: Id) -> Option<f64> {
        const STEP: f64 = 1e-7;
        let is_moderate = |part: Id| (1e-3..1e3).contains(&self.value(arena, part).abs());
        if !arena.walk(root).into_iter().all(is_moderate) {
            return None;
        }
        let centre = self.value(arena, x);
        // The centre comes last, which leaves the point where it was.
        let [left, right, middle] = [-STEP, STEP, 0.0].map(|offset| {
            self.set(x, centre + offset);
            self.value(arena, root)
        });
        let from_left = (middle - left) / STEP;
        let from_right = (right - middle) / STEP;
        is_near(from_left, from_right, 1e-4).then_some(from_right)
    }
}
