//! Strength reduction of `x * c`, `x / c`, `x % c` and `x ** c`, for many constants of each integer type.

use super::{assert_none, fault_in, problem_of, result_text, untraced};
use crate::eval::inputs::pick;
use crate::eval::{Environment, Evaluation};
use crate::ir::{Arena, Assumptions, CostClass, Id, Kinds, Op, Scalar, Value};
use crate::rewrite::{Costs, RuleSet, Trace};
use smallvec::smallvec;

/// The mechanisms of the main pass that fire only under a cost table.
pub const MECHANISMS: [&str; 1] = ["reduce-pow"];

#[test]
fn a_power_by_squaring_keeps_the_value() {
    let mut costs = Costs::model("cpu").unwrap();
    costs[CostClass::Mul] = 1;
    let mut rules = RuleSet::new(true);
    rules.set_costs(costs);

    for scalar in [Scalar::I8, Scalar::U16, Scalar::I64] {
        for exponent in 2..=33 {
            let mut arena = Arena::default();
            let x = arena.variable("x", scalar.into());
            let count = arena.int(scalar.into(), exponent);
            let root = arena.apply(Op::Pow, &[x, count]);
            let trace = untraced(&problem_of(arena, root), &rules);

            let result = result_text(&trace);
            assert!(!result.contains("**"), "{result}");
            assert!(!differs(&trace, x, &telling_inputs(scalar, 1)), "{result}");
        }
    }
}

#[test]
fn cheaper_forms_of_multiplication_and_division_keep_the_value() {
    let mut costs = Costs::model("cpu").unwrap();
    costs[CostClass::Mul] = 40;
    costs[CostClass::Div] = 1000;
    let mut rules = RuleSet::new(true);
    rules.set_costs(costs);

    let mut faults = Vec::new();
    for scalar in Kinds::INT.scalars() {
        for constant in constants(scalar) {
            for op in [Op::Mul, Op::Div, Op::Rem] {
                faults.extend(fault(&rules, op, scalar, constant));
            }
        }
    }
    assert_none(faults);
}

/// Edge values and small numbers. For 8 bits, that is all there are.
fn constants(scalar: Scalar) -> Vec<i128> {
    let mut constants: Vec<i128> = (0..40).map(|seed| pick(scalar, seed).int()).collect();
    let end = if scalar.bits() == 8 { 256 } else { 30 };
    constants.extend((2..end).map(|small| scalar.wrap(small)));
    constants
}

/// What is wrong with the cheaper form of `x op constant`, if anything.
fn fault(rules: &RuleSet, op: Op, scalar: Scalar, constant: i128) -> Option<String> {
    let mut arena = Arena::default();
    let x = arena.variable("x", scalar.into());
    let operand = arena.int(scalar.into(), constant);
    let root = arena.apply(op, &[x, operand]);
    let problem = problem_of(arena, root);
    let trace = untraced(&problem, rules);

    let is_division = |id: Id| matches!(trace.arena.op(id), Op::Div | Op::Rem);
    let still_divides = trace.arena.walk(trace.result).into_iter().any(is_division);
    let may_still_divide = constant == scalar.least();
    if (still_divides && !may_still_divide) || differs(&trace, x, &telling_inputs(scalar, constant))
    {
        return Some(fault_in(
            &problem,
            &format!("gives {}", result_text(&trace)),
        ));
    }
    None
}

/// Inputs near 0 and near the last multiples of `divisor`, where the error of a rounded reciprocal is largest.
fn telling_inputs(scalar: Scalar, divisor: i128) -> Vec<Value> {
    let last_multiple = scalar.greatest() - scalar.greatest() % divisor.abs().max(1);
    let mut inputs = Vec::new();
    for centre in [0, last_multiple, -last_multiple] {
        for offset in -130..130 {
            inputs.push(Value::from_int(scalar, centre + offset));
        }
    }
    inputs
}

/// Whether the result differs from the input for one of these values of `x`.
fn differs(trace: &Trace, x: Id, inputs: &[Value]) -> bool {
    let arena = &trace.arena;
    let order = arena.walk_until(&[trace.input, trace.result], |_| false);
    let mut environment = Environment::default();
    for &input in inputs {
        environment.variables.insert(x, smallvec![input]);
        let values = Evaluation::run(arena, &order, &environment).unwrap();
        if !values.allows(arena, trace.input, trace.result, Assumptions::NONE) {
            return true;
        }
    }
    false
}
