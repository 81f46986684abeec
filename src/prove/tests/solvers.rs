//! SMT-LIB: what z3 makes of it, where z3 is installed, and what becomes of a solver's answers.

use super::Claim;
use super::operations::{Operation, operations};
use super::verdicts::{RIGHT, WRONG};
use crate::eval;
use crate::ir::{Arena, Assumptions, Id, Op, Scalar, Type, Value};
use crate::prove::smt::text::{literal, sort};
use crate::prove::{Budget, Method, Outcome, OutsideSolver, Settings, Verdict, smt_lib};
use crate::rule::TypedClaim;
use std::io::{Seek, Write};
use std::process::Command;
use std::time::Duration;

/// About so many inputs of each operation go to z3.
const INPUTS_PER_OPERATION: usize = 24;

/// Only a solver finds its one counterexample.
const NEEDLE: &str = "(a: u32) * 7 == 123456789 => false";

/// What z3 prints, or `None` where it is not installed. Its limit counts work, like the prover's.
fn z3(script: &str) -> Option<String> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(script.as_bytes()).unwrap();
    file.rewind().unwrap();

    let mut command = Command::new("z3");
    command.args(["-in", "rlimit=600000"]).stdin(file);
    let output = command.output().ok()?;
    Some(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// z3 may give such a function any meaning, and so find a model of a right claim.
fn has_uninterpreted_function(script: &str) -> bool {
    script.contains("declare-fun")
}

#[test]
fn z3_contradicts_no_verdict() {
    let mut decided = 0;
    for text in RIGHT.iter().chain(WRONG) {
        let claim = Claim::parse(text);
        let script = smt_lib(&claim.typings[0], claim.assuming).unwrap();
        let Some(output) = z3(&script) else {
            return;
        };

        let is_right = RIGHT.contains(text);
        match output.lines().next().unwrap_or_default() {
            "unsat" => assert!(is_right, "{text}"),
            "sat" => assert!(!is_right || has_uninterpreted_function(&script), "{text}"),
            other => {
                let gave_up = other == "unknown" || other.contains("limit");
                assert!(gave_up, "{text}: {output}");
                continue;
            }
        }
        decided += 1;
    }
    assert!(decided > RIGHT.len() / 2, "{decided}");
}

/// The condition that `node` has the bits of `expected`, or is a NaN if that is one.
fn has_value(arena: &mut Arena, node: Id, expected: Value) -> Id {
    if expected.any_float(f64::is_nan) {
        return arena.node(Op::IsNan, Type::BOOL, &[node]);
    }
    let unsigned = Scalar::int(false, expected.scalar.bits()).unwrap_or(Scalar::Bool);
    let bits = arena.node(Op::Bitcast, unsigned.into(), &[node]);
    let expected_bits = arena.int(unsigned.into(), expected.bits as i128);
    arena.apply(Op::Eq, &[bits, expected_bits])
}

/// A script that is `unsat` if the operation gives the evaluator's result at some chosen inputs.
///
/// The prover would fold an operation on constants before z3 saw it. So the operands are
/// variables, which get their values only in the text of the script.
fn script_at_chosen_inputs(operation: &Operation) -> String {
    let mut arena = Arena::default();
    let truth = arena.int(Type::BOOL, 1);
    let mut all_agree = truth;
    let mut values = Vec::new();

    let inputs = operation.sampled_inputs(40);
    let stride = inputs.len() / INPUTS_PER_OPERATION + 1;
    for row in inputs.iter().step_by(stride) {
        let mut args = Vec::new();
        for &value in row {
            args.push(arena.variable(&format!("x{}", values.len()), value.scalar.into()));
            values.push(value);
        }
        let result = arena.node(operation.op, operation.result.into(), &args);
        let agrees = has_value(&mut arena, result, operation.evaluate(row));
        all_agree = arena.apply(Op::And, &[all_agree, agrees]);
    }

    let claim = TypedClaim::new(arena, all_agree, truth, None);
    let script = smt_lib(&claim, Assumptions::NONE).unwrap();
    with_inputs_defined(script, &values)
}

/// `script` with a value for each input, and with no request for a model.
fn with_inputs_defined(mut script: String, values: &[Value]) -> String {
    for (number, value) in values.iter().enumerate() {
        let sort = sort(value.scalar.bits());
        let literal = literal(value.scalar.bits(), value.bits as u64);
        let declaration = format!("(declare-const x{number} {sort})");
        let definition = format!("(define-fun x{number} () {sort} {literal})");
        script = script.replace(&declaration, &definition);
    }
    if let Some(request) = script.find("(get-value") {
        script.truncate(request);
    }
    script
}

#[test]
fn z3_computes_what_the_evaluator_does() {
    let mut scripts = String::new();
    let mut asked = Vec::new();
    let scalars = [Scalar::Bool, Scalar::I8, Scalar::U16, Scalar::F16];
    for operation in scalars.into_iter().flat_map(operations) {
        // A power is lowered to products and selects, which are asked about on their own.
        if operation.op == Op::Pow {
            continue;
        }
        let script = script_at_chosen_inputs(&operation);
        if !has_uninterpreted_function(&script) {
            scripts += &script;
            scripts += "(reset)\n";
            asked.push(operation);
        }
    }

    let Some(answers) = z3(&scripts) else {
        return;
    };
    assert_eq!(answers.lines().count(), asked.len(), "{answers}");
    for (answer, operation) in answers.lines().zip(asked) {
        assert_eq!(answer, "unsat", "{operation:?}");
    }
}

/// A solver that gives one answer to every script.
struct MockSolver<'a>(Result<&'a str, &'a str>);

impl OutsideSolver for MockSolver<'_> {
    fn run(&self, _: &str, _: Duration) -> Result<String, String> {
        self.0.map(str::to_owned).map_err(str::to_owned)
    }
}

/// The outcome for [`NEEDLE`] with an outside solver that gives `answer`.
fn outcome_given(answer: Result<&str, &str>) -> Outcome {
    let solver = MockSolver(answer);
    let settings = Settings {
        solver: Some(&solver),
        ..Settings::new(Budget::QUICK)
    };
    Claim::parse(NEEDLE).prove(&settings)
}

#[test]
fn a_solvers_model_is_replayed() {
    let value = 123456789u32.wrapping_mul(eval::inverse(7) as u32);
    let literals = [
        format!("#x{value:08x}"),
        format!("#b{value:032b}"),
        format!("(_ bv{value} 32)"),
    ];
    for literal in literals {
        let outcome = outcome_given(Ok(&format!("sat\n((x0 {literal}))")));
        assert_eq!(outcome.method, Some(Method::OutsideSolver));

        let found = outcome.counterexample.unwrap();
        assert_eq!(found.inputs[0].value, value.to_string());
    }
}

#[test]
fn nonsense_is_an_error_and_changes_no_verdict() {
    let answers = [
        "",
        "hello",
        "(error \"line 3\")\nunsat",
        "sat",
        "sat ((x0 #x00000001))",
        "sat ((x0 1.5))",
        "sat ((x0",
    ];
    for answer in answers {
        let outcome = outcome_given(Ok(answer));
        assert!(outcome.solver_error.is_some(), "{answer}");
        assert_eq!(outcome.verdict, Verdict::Refuted, "{answer}");
        assert_eq!(outcome.method, Some(Method::Sat), "{answer}");
    }
}

#[test]
fn a_solver_that_cannot_run_is_an_error_and_one_that_cannot_tell_is_not() {
    let missing = outcome_given(Err("no such program"));
    assert_eq!(missing.solver_error.as_deref(), Some("no such program"));

    let undecided = outcome_given(Ok("unknown"));
    assert_eq!(undecided.solver_error, None);
}
