//! Under `real-math` the rounding may change, so the evaluator alone cannot tell whether a result is right.
//!
//! One test compares input and result in exact arithmetic. The other compares them as floats, at
//! inputs where a running error bound shows that the input itself is computed accurately.

use super::{
    assert_none, fault_in, forms_after_steps, looping_fault, random, result_text, seeds, traced,
    untraced, variables,
};
use crate::eval::{Environment, Evaluation};
use crate::ir::Assumption::RealMath;
use crate::ir::{Arena, Id, Op, Value};
use crate::prove::{self, Budget, Verdict};
use crate::rewrite::{RuleSet, Trace};
use crate::rule::TypedClaim;
use crate::syntax::print;
use fastrand::Rng;
use rustc_hash::FxHashMap;
use smallvec::smallvec;

/// The mechanisms that fire under no other assumption.
pub const MECHANISMS: [&str; 3] = ["constant-factor", "polynomial", "fractions"];

#[test]
fn real_math_keeps_the_value_in_exact_arithmetic() {
    let rules = RuleSet::new(true);
    let mut faults = Vec::new();
    for seed in seeds(400) {
        let problem = random::rational_problem(seed, RealMath.into());
        let trace = untraced(&problem, &rules);
        if let Some(fault) = looping_fault(&trace, &rules) {
            faults.push(fault_in(&problem, &fault));
        } else if has_exact_constants(&trace) && is_refuted_exactly(&trace) {
            faults.push(fault_in(
                &problem,
                &format!("gives {}", result_text(&trace)),
            ));
        }
    }
    assert_none(faults);
}

/// Whether each constant of the result is a short binary fraction. One that was rounded, or divided by zero, is not.
fn has_exact_constants(trace: &Trace) -> bool {
    let nodes = trace.arena.walk(trace.result);
    let mut constants = nodes.into_iter().filter_map(|id| trace.arena.value(id));
    constants.all(|constant| (constant.float() * 4096.0).fract() == 0.0)
}

fn is_refuted_exactly(trace: &Trace) -> bool {
    let samples_only = Budget {
        samples: 16,
        conflicts: 0,
        enumeration: 0,
        ..Budget::QUICK
    };
    let claim = TypedClaim::new(trace.arena.clone(), trace.input, trace.result, None);
    let outcome = prove::prove(
        &[claim],
        RealMath.into(),
        &prove::Settings::new(samples_only),
    );
    outcome.verdict == Verdict::Refuted
}

#[test]
fn real_math_changes_a_value_only_by_rounding() {
    let mut rules = RuleSet::new(true);
    let mut faults = Vec::new();
    let mut traces_with = FxHashMap::default();
    for seed in seeds(2_000) {
        rules.saturates = seed % 16 == 0;
        let problem = random::algebraic_problem(seed, RealMath.into());
        let trace = traced(&problem, &rules);
        if let Some(form) = first_far_off(&trace, seed) {
            faults.push(fault_in(
                &problem,
                &format!("gives {}", print(&trace.arena, form)),
            ));
        } else if let Some(fault) = looping_fault(&trace, &rules) {
            faults.push(fault_in(&problem, &fault));
        }
        for &rule in trace.fired.keys() {
            *traces_with.entry(rule).or_insert(0) += 1;
        }
    }
    assert_none(faults);

    for name in MECHANISMS {
        let mechanism = rules.find(name).expect(name);
        let count = traces_with.get(&mechanism).copied().unwrap_or(0);
        assert!(count >= 5, "{name} fired in {count} traces");
    }
}

/// The first form that is far off, at an input where the expression itself is computed accurately.
fn first_far_off(trace: &Trace, seed: u64) -> Option<Id> {
    const INPUTS: usize = 20;
    const MOST_AMPLIFIED: f64 = 100.0;
    let arena = &trace.arena;
    let scalar = arena.scalar(trace.input);
    // A third of the digits have to agree.
    let tolerance = (-f64::from(scalar.precision()) / 3.0).exp2();
    let mut forms = forms_after_steps(trace);
    forms.push(trace.input);
    let order = arena.walk_until(&forms, |_| false);

    let mut rng = Rng::with_seed(seed);
    for _ in 0..INPUTS {
        let mut input = Environment::default();
        for variable in variables(arena, &forms) {
            let value = Value::from_float(scalar, rng.f64() * 5.0 - 2.0);
            input.variables.insert(variable, smallvec![value]);
        }
        let values = Evaluation::run(arena, &order, &input).unwrap();
        let value = |id: Id| values.value(id)[0].float();

        let expected = value(trace.input);
        let is_accurate =
            error_bound(arena, trace.input, &values) < expected.abs() * MOST_AMPLIFIED;
        let is_near = |form: Id| (value(form) - expected).abs() <= expected.abs() * tolerance;
        if is_accurate && let Some(&form) = forms.iter().find(|&&form| !is_near(form)) {
            return Some(form);
        }
    }
    None
}

/// A bound on the rounding error of `root`, as a multiple of the type's relative precision. Each
/// operation passes on the errors of its operands, and adds its own. Infinite where a value is no real number.
fn error_bound(arena: &Arena, root: Id, values: &Evaluation) -> f64 {
    let size = |id: Id| values.value(id)[0].float().abs();
    let mut bounds = FxHashMap::<Id, f64>::default();
    for id in arena.walk(root) {
        let inherited = match (arena.op(id), arena.args(id)) {
            (Op::Mul, &[a, b]) => bounds[&a] * size(b) + bounds[&b] * size(a),
            (Op::Div, &[a, b]) => (bounds[&a] + bounds[&b] * size(id)) / size(b),
            (Op::Sqrt, &[a]) => bounds[&a] / size(id),
            (_, operands) => operands.iter().map(|operand| bounds[operand]).sum(),
        };
        let bound = inherited + size(id);
        bounds.insert(id, if bound.is_nan() { f64::INFINITY } else { bound });
    }
    bounds[&root]
}
