//! SMT-LIB: what z3 makes of it, where z3 is installed, and what becomes of a solver's answers.

use super::circuits::operations;
use super::{typed, verdicts};
use crate::eval;
use crate::ir::{Arena, Assumptions, Op, Scalar, Value};
use crate::prove::{Budget, Method, Outcome, OutsideSolver, Settings, Verdict, prove, smt_lib};
use crate::rule::TypedClaim;
use std::io::{Seek, Write};
use std::process::Command;

/// What z3 prints, or `None` where it is not installed. Its limit counts work, like the prover's.
fn z3(script: &str) -> Option<String> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(script.as_bytes())
        .and_then(|()| file.rewind())
        .unwrap();
    let output = Command::new("z3")
        .args(["-in", "rlimit=600000"])
        .stdin(file)
        .output()
        .ok()?;
    Some(String::from_utf8_lossy(&output.stdout).into_owned())
}

struct Solver<F>(F);

impl<F: Fn(&str) -> Result<String, String> + Sync> OutsideSolver for Solver<F> {
    fn run(&self, script: &str, _: std::time::Duration) -> Result<String, String> {
        self.0(script)
    }
}

fn ask(text: &str, solver: impl Fn(&str) -> Result<String, String> + Sync) -> Outcome {
    let (typings, assuming) = typed(text);
    prove(
        &typings,
        assuming,
        &Settings {
            solver: Some(&Solver(solver)),
            ..Settings::new(Budget::QUICK)
        },
    )
}

/// Only a solver finds its one counterexample.
const NEEDLE: &str = "(a: u32) * 7 == 123456789 => false";

#[test]
fn z3_contradicts_no_verdict() {
    let mut decided = 0;
    for (claims, wrong) in [(verdicts::RIGHT, "sat"), (verdicts::WRONG, "unsat")] {
        for text in claims {
            let (typings, assuming) = typed(text);
            let script = smt_lib(&typings[0], assuming).unwrap();
            let Some(answer) = z3(&script) else { return };
            let first = answer.lines().next().unwrap_or_default();
            assert!(
                ["sat", "unsat", "unknown"].contains(&first) || first.contains("limit"),
                "{text}: {answer}"
            );
            assert!(
                first != wrong || wrong == "sat" && script.contains("declare-fun"),
                "{text}: {answer}"
            );
            decided += usize::from(first.ends_with("sat"));
        }
    }
    assert!(decided > verdicts::RIGHT.len() / 2, "{decided}");
}

#[test]
fn z3_computes_what_the_evaluator_does() {
    let (mut script, mut asked) = (String::new(), Vec::new());
    for operation in [Scalar::Bool, Scalar::I8, Scalar::U16, Scalar::F16]
        .into_iter()
        .flat_map(operations)
    {
        let (mut arena, inputs) = (Arena::default(), operation.inputs(40));
        let (mut left, mut values) = (arena.int(Scalar::Bool.into(), 1), Vec::new());
        for row in inputs
            .iter()
            .step_by(inputs.len() / 24 + 1)
            .filter(|_| operation.op != Op::Pow)
        {
            let mut variable = |value: Value| {
                values.push(value);
                arena.variable(&format!("x{}", values.len()), value.scalar.into())
            };
            let args: Vec<_> = row.iter().map(|&value| variable(value)).collect();
            let expected = eval::apply(operation.op, operation.result, row);
            let mut result = arena.node(operation.op, operation.result.into(), &args);
            let bits = Scalar::int(false, operation.result.bits()).unwrap_or(Scalar::Bool);
            let is_nan = expected.any_float(f64::is_nan);
            result = arena.node(
                if is_nan { Op::IsNan } else { Op::Bitcast },
                if is_nan { Scalar::Bool } else { bits }.into(),
                &[result],
            );
            let expected = arena.int(
                arena.ty(result),
                if is_nan { 1 } else { expected.bits as i128 },
            );
            let agrees = arena.apply(Op::Eq, &[result, expected]);
            left = arena.apply(Op::And, &[left, agrees]);
        }
        let right = arena.int(Scalar::Bool.into(), 1);
        let mut own = smt_lib(
            &TypedClaim::new(arena, left, right, None),
            Assumptions::NONE,
        )
        .unwrap();
        for (number, value) in values.iter().enumerate() {
            let (sort, literal) = match value.scalar.bits() {
                1 => ("Bool".to_owned(), value.is_true().to_string()),
                width => (
                    format!("(_ BitVec {width})"),
                    format!("(_ bv{} {width})", value.bits),
                ),
            };
            own = own.replace(
                &format!("(declare-const x{number} {sort})"),
                &format!("(define-fun x{number} () {sort} {literal})"),
            );
        }
        if !own.contains("declare-fun") {
            script += &(own.split("(get-value").next().unwrap().to_owned() + "(reset)\n");
            asked.push(operation);
        }
    }
    let Some(answers) = z3(&script) else { return };
    assert_eq!(answers.lines().count(), asked.len(), "{answers}");
    for (answer, operation) in answers.lines().zip(asked) {
        assert_eq!(answer, "unsat", "{operation:?}");
    }
}

#[test]
fn a_solvers_model_is_replayed() {
    let value = 123456789u32.wrapping_mul(eval::inverse(7) as u32);
    for literal in [
        format!("#x{value:08x}"),
        format!("#b{value:032b}"),
        format!("(_ bv{value} 32)"),
    ] {
        let outcome = ask(NEEDLE, |_| Ok(format!("sat\n((x0 {literal}))")));
        assert_eq!(outcome.method, Some(Method::OutsideSolver));
        assert_eq!(
            outcome.counterexample.unwrap().inputs[0].value,
            value.to_string()
        );
    }
}

#[test]
fn nonsense_is_an_error_and_changes_no_verdict() {
    for answer in [
        "",
        "hello",
        "(error \"line 3\")\nunsat",
        "sat",
        "sat ((x0 #x00000001))",
        "sat ((x0 1.5))",
        "sat ((x0",
    ] {
        let outcome = ask(NEEDLE, |_| Ok(answer.to_owned()));
        assert!(outcome.solver_error.is_some(), "{answer}");
        assert_eq!(
            (outcome.verdict, outcome.method),
            (Verdict::Refuted, Some(Method::Sat)),
            "{answer}"
        );
    }
    assert_eq!(
        ask(NEEDLE, |_| Err("no such program".to_owned()))
            .solver_error
            .as_deref(),
        Some("no such program")
    );
    assert_eq!(ask(NEEDLE, |_| Ok("unknown".to_owned())).solver_error, None);
}
