//! Under `real-math` the rounding may change, so the evaluator alone cannot tell whether a result is right.

use super::rewriting::traced;
use super::{assert_none, random, script, seeds};
use crate::eval::{Environment, Evaluation};
use crate::ir::Assumption::RealMath;
use crate::ir::{Arena, Id, Op, Value};
use crate::prove::{self, Budget, Verdict};
use crate::rewrite::{Detail, RuleSet, Trace, simplify};
use crate::rule::TypedClaim;
use crate::syntax::print;
use rustc_hash::FxHashMap;

/// Those that fire under no other assumption.
pub const MECHANISMS: [&str; 3] = ["constant-factor", "polynomial", "fractions"];

#[test]
fn real_math_keeps_the_value_in_exact_arithmetic() {
    let (rules, mut faults) = (RuleSet::new(true), Vec::new());
    for seed in seeds(400) {
        let problem = random::rational_problem(seed, RealMath.into());
        let Trace {
            arena,
            input,
            result,
            looping,
            ..
        } = simplify(problem.clone(), &rules, Detail::NONE).unwrap();
        // A constant that was rounded, or divided by zero, has left the exact numbers.
        let is_exact = |id: &Id| {
            arena
                .value(*id)
                .is_none_or(|value| (value.float() * 4096.0).fract() == 0.0)
        };
        let text = print(&arena, result);
        let is_comparable = arena.walk(result).iter().all(is_exact);
        let claim = TypedClaim::new(arena, input, result, None);
        let settings = prove::Settings::new(Budget {
            samples: 16,
            conflicts: 0,
            enumeration: 0,
            ..Budget::QUICK
        });
        if !looping.is_empty()
            || (is_comparable
                && prove::prove(&[claim], RealMath.into(), &settings).verdict == Verdict::Refuted)
        {
            faults.push(format!(
                "{}  —  gives {text} {:?}",
                script(&problem),
                looping
                    .iter()
                    .map(|&rule| rules.name(rule))
                    .collect::<Vec<_>>()
            ));
        }
    }
    assert_none(faults);
}

/// A bound on the rounding error of `root`, in units of the type's last place. Infinite where a promise is broken.
fn error_bound(arena: &Arena, root: Id, values: &Evaluation) -> f64 {
    let (size, mut bounds) = (
        |id: Id| values.value(id)[0].float().abs(),
        FxHashMap::<Id, f64>::default(),
    );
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

/// The first step that is far off on an input where the expression itself computes accurately.
fn strays(trace: &Trace, seed: u64) -> Option<Id> {
    const MOST_AMPLIFIED: f64 = 100.0;
    let (arena, scalar, mut rng) = (
        &trace.arena,
        trace.arena.scalar(trace.input),
        fastrand::Rng::with_seed(seed),
    );
    let tolerance = (-f64::from(scalar.precision()) / 3.0).exp2();
    let forms: Vec<Id> = trace
        .steps
        .kept
        .iter()
        .map(|step| step.context)
        .chain([trace.input])
        .collect();
    let order = arena.walk_until(&forms, |_| false);
    (0..20).find_map(|_| {
        let variables = order.iter().filter(|&&id| arena.op(id) == Op::Var);
        let mut any = || smallvec::smallvec![Value::from_float(scalar, rng.f64() * 5.0 - 2.0)];
        let inputs = Environment {
            variables: variables.map(|&id| (id, any())).collect(),
            ..Default::default()
        };
        let values = Evaluation::run(arena, &order, &inputs).unwrap();
        let (value, bound) = (
            |id: Id| values.value(id)[0].float(),
            error_bound(arena, trace.input, &values),
        );
        let size = value(trace.input).abs();
        let is_near = |form: Id| (value(form) - value(trace.input)).abs() <= size * tolerance;
        forms
            .iter()
            .copied()
            .find(|&form| bound < size * MOST_AMPLIFIED && !is_near(form))
    })
}

#[test]
fn real_math_changes_a_value_only_by_rounding() {
    let (mut rules, mut faults, mut fired) =
        (RuleSet::new(true), Vec::new(), [0; MECHANISMS.len()]);
    for seed in seeds(2_000) {
        rules.saturates = seed % 16 == 0;
        let problem = random::algebraic_problem(seed, RealMath.into());
        let trace = traced(&problem, &rules);
        let stray = strays(&trace, seed).map(|form| format!("gives {}", print(&trace.arena, form)));
        let fault = stray.or_else(|| (!trace.looping.is_empty()).then(|| "loops".to_owned()));
        faults.extend(fault.map(|fault| format!("{}  —  {fault}", script(&problem))));
        for (count, name) in fired.iter_mut().zip(MECHANISMS) {
            *count += trace
                .fired
                .keys()
                .filter(|&&rule| rules.name(rule) == name)
                .count();
        }
    }
    assert_none(faults);
    assert!(
        fired.iter().all(|&count| count >= 5),
        "{MECHANISMS:?} fired {fired:?} times"
    );
}
