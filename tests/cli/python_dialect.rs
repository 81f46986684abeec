//! The Python dialect, the library's functions and `:emit python`, held against NumPy and SymPy.

use super::{answer, root, run, seeds};
use std::process::Command;

/// Runs a Python script of the repository with pleat's path and `arguments`, and expects it to succeed.
fn run_python(script: &str, arguments: &[&str]) {
    let probe = Command::new("python3")
        .args(["-c", "import numpy, sympy"])
        .output();
    if !probe.is_ok_and(|output| output.status.success()) {
        assert!(
            std::env::var_os("PLEAT_REQUIRE_TOOLS").is_none(),
            "NumPy or SymPy is not installed"
        );
        return eprintln!("skipped: NumPy or SymPy is not installed");
    }
    let output = Command::new("python3")
        .arg("-B")
        .arg(root().join(script))
        .arg(env!("CARGO_BIN_EXE_pleat"))
        .args(arguments)
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{printed}");
}

fn oracle(check: &str, cases: u64) {
    let seeds = seeds(cases);
    let arguments = [check, &seeds.start.to_string(), &seeds.end.to_string()];
    run_python("tests/cli/numpy_oracle.py", &arguments);
}

#[test]
fn random_expressions_have_numpys_types_and_values() {
    oracle("python_dialect", 2000);
}

#[test]
fn what_sympy_prints_has_sympys_value() {
    oracle("sympy_output", 40);
}

#[test]
fn the_functions_have_numpys_values_at_the_edges() {
    oracle("functions", 50);
}

#[test]
fn emitted_python_gives_pleats_values() {
    oracle("emitted", 12);
}

#[test]
fn the_example_client_runs_the_helmholtz_kernel() {
    run_python("examples/sympy_kernel.py", &[]);
}

#[test]
fn pythons_own_numbers_and_forms_keep_their_meaning() {
    for (text, value) in [
        ("10**-3", "0.001"),
        ("-7 % 4", "1"),
        ("1 // 0.1", "9.0"),
        ("-2**2", "-4"),
        ("2**3**2", "512"),
        ("3 < 4 < 2", "false"),
        ("(3 < 4) < 2", "true"),
        ("not 1 == 2", "true"),
        ("1 if 0 else 2 if 0 else 3", "3"),
        ("0 or 5", "5"),
        ("True + True", "2"),
        ("~(2 > 3)", "-1"),
        ("-(1 < 2 < 3)", "-1"),
        ("bool(7) + (not 0)", "2"),
        ("True & False", "false"),
        ("1 / (3 + False) + np.float32(0)", "0.33333334"),
        ("(np.int8(2) > 1) + True", "true"),
        ("round(2.5)", "2"),
        ("np.clip(7, None, 5)", "5"),
        ("Piecewise((1, False))", "nan"),
        ("re(I * I)", "-1.0"),
        ("(1 + 2j).imag", "2.0"),
        ("math.log(8, 2)", "3.0"),
        ("(100000 if 1 < 2 else 1) * 100000", "10000000000"),
    ] {
        let found = answer(&format!(":dialect python; :eval {text}"));
        assert_eq!(found["value"], value, "{text}");
    }
}

#[test]
fn a_name_is_a_float_an_index_or_a_constant_unless_it_is_declared() {
    let type_of = |script: &str| answer(&format!(":dialect python; {script}"))["type"].clone();
    assert_eq!(type_of(":type x + 1"), "f64");
    assert_eq!(
        type_of("a: f32[]; t = a[2 * i]; :type i + 1 if t else i"),
        "i64"
    );
    assert_eq!(type_of(":type n & 1"), "i64");
    assert_eq!(type_of(":type x * I"), "complex128");
    assert_eq!(type_of("I: u8; :type I + 1"), "u8");
    assert_eq!(type_of("x: f32; :type math.sqrt(x) * x"), "f32");
    assert_eq!(type_of("x: f32; :type np.sqrt(2.0) * x"), "f64");
    assert_eq!(type_of("erf: fn(f64) -> u8; :type erf(x)"), "u8");
}

#[test]
fn a_caret_that_looks_like_a_power_draws_a_warning() {
    assert!(answer(":dialect python; x^2 + y^2")["warnings"][0].is_string());
    assert!(answer(":dialect python; n: u8; n ^ 2")["warnings"].is_null());
}

#[test]
fn a_claim_may_have_a_choice_and_a_condition() {
    let script = "i: i32; :prove abs(i) => i if i > 1 else 1 if i > 0";
    let verdict = &run(&["--json", "--dialect", "python"], script).objects()[0];
    assert_eq!(verdict["verdict"], "proved");
}
