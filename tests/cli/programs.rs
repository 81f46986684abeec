//! Whole programs at the prompt: the language, its errors, the analyses, and the commands that expressions share.

use super::{answer, installed, run, write};
use serde_json::{Value, json};
use std::process::Command;

const TOTAL: &str = "fn total(a: i32[], n: i32, k: i32) -> i32 {\n    s = 0\n\n    # Each element counts.\n    \
                     for i in 0..n { s += a[i] * (k * 4) }\n    return s\n}\n";

fn value_of(script: &str) -> Value {
    let found = answer(script);
    assert_eq!(found["kind"], "call", "{script}: {found}");
    found["value"].clone()
}

fn column(rows: &Value, field: &str) -> Value {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| row[field].clone())
        .collect()
}

#[test]
fn a_call_counts_each_operation_load_and_jump() {
    let found = answer(&format!("{TOTAL}:call total([1, 2, 3], 3, 2)"));
    assert_eq!(
        [&found["value"], &found["type"], &found["executed"]],
        [&json!("48"), &json!("i32"), &json!(29)]
    );
}

#[test]
fn statements_mean_what_they_do_in_rust() {
    let cases = [
        ("s = 0; for i in 0..n { n -= 1; s += 1 }; return s", "5"),
        (
            "s = 0; for i in 0..n { if i == 1 { continue }; if i == 4 { break }; s += i }; return s",
            "5",
        ),
        ("i = 7; for i in 0..n { }; return i", "7"),
        (
            "s = 0; for i in 0..2 { for i in 0..n { s += i } }; return s",
            "20",
        ),
        ("if n < 0 { -1 } else if n == 0 { 0 } else { 1 }", "1"),
        ("while true { n += 1; if n > 9 { return n } }", "10"),
        (
            "(1) s = 0\n(2) s = s + n\n(3) n = n - 1\n(4) if n > 0 goto (2)\n(5) return s",
            "15",
        ),
        ("goto B; A: return i32(x); B: x = 2.5; goto A", "2"),
        ("print = n; for = 2; return print * for", "10"),
        ("v = vec(n, 1); v *= 2; return v.x + v[1]", "12"),
        ("x: i64 = 1; x <<= 40; return i32(x >> 38) + n / 0", "4"),
    ];
    for (body, expected) in cases {
        assert_eq!(
            value_of(&format!("fn f(n: i32) -> i32 {{ {body} }}\n:call f(5)")),
            expected,
            "{body}"
        );
    }
}

#[test]
fn a_guarded_load_runs_only_where_c_would_run_it() {
    for guarded in [
        "i32(i < 1 && a[i] > 0)",
        "i32(!(i >= 1 || a[i] > 0))",
        "i < 1 ? a[i] : 0",
    ] {
        assert_eq!(
            value_of(&format!(
                "fn f(a: i32[], i: i32) -> i32 {{ return {guarded} }}\n:call f([4], 9)"
            )),
            "0"
        );
    }
}

#[test]
fn calls_run_from_left_to_right_and_arrays_can_be_one() {
    let script = "fn say(x: i32) -> i32 { print x, x > 1; return x }\n\
                  fn f(a: i32[], b: i32[]) -> i32 { b[0] = say(1) + say(1) + say(2); return a[0] }\n:call f([0], a)";
    let found = answer(script);
    assert_eq!(found["printed"], json!(["1 false", "1 false", "2 true"]));
    assert_eq!(found["value"], "4");
    assert_eq!(found["variables"]["a"], "[4]");
}

#[test]
fn a_call_means_the_latest_definition_even_of_a_function_that_came_later() {
    let even = "fn even(n: i32) -> bool { return n == 0 || odd(n - 1) }\n";
    assert_eq!(
        value_of(&format!(
            "{even}fn odd(n: i32) -> bool {{ return n != 0 && even(n - 1) }}\n:call even(7)"
        )),
        "false"
    );
    assert_eq!(answer(&format!("{even}:call even(7)"))["kind"], "error");
    let script = "fn g() -> i8 { return 1 }\nfn f() -> i32 { return g() }\nfn g() -> i32 { return 300 }\n:call f()";
    assert_eq!(value_of(script), "300");
}

#[test]
fn a_bad_program_gets_an_error_with_its_place() {
    let cases = [
        (
            "fn f(n: i32) -> i32 {\n if n > 0 { x = 1 }\n return x\n}",
            "B0 → B2 (where n > 0 is false)",
            [3, 9],
        ),
        (
            "fn f(n: i32) -> i32 { if n > 0 { return 1 } }",
            "without a value",
            [1, 45],
        ),
        ("fn f() { x = 1; x = 2.5 }", "i32(…)", [1, 21]),
        ("fn f() { goto L2; L1: }", "did you mean `L1`", [1, 15]),
        ("fn f() { break }", "outside any loop", [1, 10]),
        (
            "fn f() { for i in 0..3 { i = 1 } }",
            "cannot be assigned",
            [1, 26],
        ),
        (
            "fn f() { for i in 0..3 { }; print i }",
            "no value outside",
            [1, 35],
        ),
        ("fn f(n: int) { }", "`i32` or `i64`", [1, 9]),
        ("fn f(n: i32) { int x = 0; }", "how C declares", [1, 16]),
        ("fn f(n: i32) {\n n++\n}", "n += 1", [2, 2]),
        (
            "fn f(n: i32) { for (i = 0; i < n; i++) { } }",
            "for i in 0..n",
            [1, 20],
        ),
        ("fn f(n: i32) { print n +* 2 }", "expected", [1, 25]),
        (
            "fn f(n: i32) { A: goto B; B: x = phi(B: n) }",
            "one input for each",
            [1, 30],
        ),
        ("fn f() {\n print 1", "never closed", [1, 8]),
        (
            "for i in 0..3 { s += i; t += s }",
            "belongs in a function",
            [1, 1],
        ),
        ("s += 1", "block { s += 1 }", [1, 1]),
        ("int f(int x) {\n  return x;\n}", "fn add(a: i32", [1, 1]),
        (
            "fn f(a: i32[]) { print a[2] }\n:call f([1])",
            "out of bounds",
            [2, 1],
        ),
        (
            "fn f() { while true { } }\n:set instructions 99\n:call f()",
            ":set instructions",
            [3, 1],
        ),
        ("fn f() { f() }\n:call f()", ":set depth", [2, 1]),
        ("fn f(n: u8) { }\n:call f(300)", "u8", [2, 9]),
        ("fn f(n: i32) -> i32 { n }\nf(3)", ":call f", [2, 1]),
    ];
    for (script, words, place) in cases {
        let found = run(&["--json"], script).objects();
        let [error] = &found[..] else {
            panic!("{script}: {found:?}");
        };
        assert!(
            error["message"].as_str().unwrap().contains(words),
            "{script}: {error}"
        );
        assert_eq!(
            json!([error["line"], error["column"]]),
            json!(place),
            "{script}: {error}"
        );
    }
}

#[test]
fn nesting_past_the_limit_is_an_error() {
    let bodies = [
        "if n > 0 {".repeat(5_000) + &"}".repeat(5_000),
        "if n > 0 { } else ".repeat(5_000) + "{ }",
        format!("print {}true", "a[0] > 0 && ".repeat(5_000)),
        format!("print a{}", "[0]".repeat(5_000)),
    ];
    for body in bodies {
        assert_eq!(
            answer(&format!("fn f(a: i32[], n: i32) {{ {body} }}"))["kind"],
            "error"
        );
    }
}

#[test]
fn the_words_of_programs_stay_free_outside_them() {
    let script =
        "fn, for, block, while, live: u8\nfn + for * block - while\nprint = live\nprint + 0";
    assert_eq!(
        run(&["-q"], script).stdout,
        "fn + for * block - while\nlive\n"
    );
    assert_eq!(answer("fn f() { }\nf: u8\n:ssa f")["kind"], "ssa");
    assert_eq!(
        answer("fn f() { }\nx + 0\n:emit c")["text"]
            .as_str()
            .unwrap()
            .lines()
            .nth(4),
        Some("// x")
    );
}

#[test]
fn a_function_of_one_expression_works_at_any_type() {
    assert_eq!(
        answer("square(x) = x * x\ny: f32\nsquare(y) + square(2)")["result"],
        "y * y + 4.0"
    );
    let script = "twice(x) = x + x\nfn say() -> i32 { print 1; return 4 }\nfn f() -> i32 { return twice(say()) }\n:call f()";
    assert_eq!(answer(script)["printed"], json!(["1"]));
    assert_eq!(answer("f(x) = f(x) + 1")["kind"], "error");
}

#[test]
fn the_graph_keeps_labels_and_dominators_leave_out_what_is_unreachable() {
    let function = "fn f(c: bool) { top: if c goto two; one: print 1; two: if c goto one; return; lost: goto one }\n";
    let graph = answer(&format!("{function}:cfg"));
    assert_eq!(
        column(&graph["blocks"], "name"),
        json!(["top", "one", "two", "B3", "lost"])
    );
    assert_eq!(graph["blocks"][0]["successors"], json!(["two", "one"]));
    let tree = answer(&format!("{function}:dominators"));
    assert_eq!(
        column(&tree["blocks"], "idom"),
        json!([null, "top", "top", "two"])
    );
    assert_eq!(tree["loops"], json!([]));
    assert_eq!(tree["irreducible"], json!([["one", "two"]]));
}

#[test]
fn each_dataflow_problem_finds_its_facts() {
    let function = "fn f(a: i32, b: i32) { A: x = a + b; k = 2; L: if x > 9 goto E; M: x = a * b; a = k + 1; goto L; E: print a * b }\n";
    let at_start = |kind: &str, block: usize| {
        answer(&format!("{function}:dataflow {kind}"))["blocks"][block]["in"].clone()
    };
    assert_eq!(at_start("live", 1), json!(["a", "b", "k", "x"]));
    assert_eq!(
        at_start("reaching", 1),
        json!(["d1", "d2", "d3", "d4", "d5"])
    );
    assert_eq!(at_start("available", 3), json!(["x > 9"]));
    assert_eq!(at_start("busy", 1), json!(["x > 9", "a * b"]));
    assert_eq!(
        at_start("constants", 1),
        json!(["a = ?", "b = ?", "k = 2", "x = ?"])
    );
    assert_eq!(at_start("ranges", 3), json!(["k = 2", "x >= 10"]));
    assert_eq!(answer(&format!("{function}:dataflow live"))["rounds"], 3);
}

#[test]
fn proofs_cover_stores_prints_and_errors() {
    let cases = [
        (
            "if x < 0 { return -x }; return x",
            "return abs(x)",
            "proved",
        ),
        ("a[0] = x; return a[0]", "a[0] = x; return x", "proved"),
        (
            "if x > 0 { print x } else { print 0 }; return 0",
            "print max(x, 0); return 0",
            "proved",
        ),
        ("y = a[x]; return 0", "return 0", "proved"),
        ("return 0", "y = a[x]; return 0", "refuted"),
        (
            "a[0] = 1; b[0] = 2; return 0",
            "b[0] = 2; a[0] = 1; return 0",
            "refuted",
        ),
        (
            "if x == 123456 { print 1 }; return 0",
            "return 0",
            "refuted",
        ),
        (
            "if a[1] == x * 7 + 98765 { a[0] = 1 }; return 0",
            "return 0",
            "refuted",
        ),
        (
            "s = 0; for i in 0..x { s += 2 }; return s",
            "return 2 * x",
            "refuted",
        ),
        (
            "s = 0; for i in 0..x { s += 2 }; return s",
            "return 2 * max(x, 0)",
            "tested",
        ),
        ("return 0", "while true { }", "unknown"),
    ];
    for (left, right, verdict) in cases {
        let header = "(a: i32[], b: i32[], x: i32) -> i32";
        let found = answer(&format!(
            ":set budget quick\nfn f{header} {{ {left} }}\nfn g{header} {{ {right} }}\n:prove f => g"
        ));
        assert_eq!(found["verdict"], verdict, "{left} => {right}: {found}");
    }
}

#[test]
fn verifying_catches_a_wrong_rule_inside_a_pass() {
    let folder = tempfile::tempdir().unwrap();
    let rules = write(&folder, "wrong.rules", "rule wrong: a / b * b => a");
    let finished = run(
        &["--json", "--verify", "--rules", &rules],
        "block { q = x / y; r = q * y } live r",
    );
    assert_eq!(finished.status, 1);
    assert_eq!(finished.objects()[0]["steps"][0]["verdict"], "refuted");
}

#[test]
fn the_stepper_takes_the_optimizers_steps_and_can_take_others() {
    let function = "fn f(x: i32) -> i32 { a = x * x; b = x * x; c = x + 1; return a + b }\n";
    let whole = answer(&format!("{function}:opt"));
    assert_eq!(
        answer(&format!("{function}:step f\n:run"))["result"],
        whole["result"]
    );
    let start = answer(&format!("{function}:step f"));
    assert_eq!(start["moves"][0], whole["steps"][0]);
    let position = column(&start["moves"], "pass")
        .as_array()
        .unwrap()
        .iter()
        .position(|pass| pass == "dce")
        .unwrap();
    let other = format!("{function}:step f\n:apply {}\n", position + 1);
    assert!(!answer(&other)["result"].as_str().unwrap().contains("x + 1"));
    assert_eq!(answer(&format!("{other}:back")), start);
    assert_eq!(
        answer(&format!("{function}:break dce\n:step f\n:run"))["moves"][0]["pass"],
        "dce"
    );
}

#[test]
fn a_pass_can_be_asked_about_compared_and_turned_off() {
    let why = answer(&format!("{TOTAL}:why licm total"));
    assert_eq!(why["reason"], "fires");
    assert!(
        why["message"]
            .as_str()
            .unwrap()
            .contains("a[i] stays in the loop at B1, because i changes")
    );
    assert_eq!(answer(&format!("{TOTAL}:why inline"))["reason"], "shape");
    assert_eq!(
        answer(&format!("{TOTAL}:disable licm\n:why licm"))["reason"],
        "disabled"
    );
    let without = answer(&format!("{TOTAL}:disable licm\n:opt"));
    assert!(
        !column(&without["steps"], "pass")
            .as_array()
            .unwrap()
            .contains(&json!("licm"))
    );
    assert_eq!(
        answer(&format!("{TOTAL}:compare total with disable licm"))["sides"][1]["result"],
        without["result"]
    );
}

#[test]
fn a_promise_covers_only_what_was_written() {
    let result = |body: &str| {
        answer(&format!(
            ":assume no-overflow\nfn f(x: i32) -> bool {{ {body} }}\n:opt"
        ))["result"]
            .to_string()
    };
    assert!(result("return x + 1 > x").contains("return true"));
    // The sum is computed only where x is small, so it promises nothing about the comparison above it.
    assert!(!result("if x < 9 { print x + 1 }; return x != 2147483647").contains("return true"));
}

#[test]
fn a_saved_session_has_its_functions() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("saved.pleat");
    let path = path.to_str().unwrap();
    run(
        &[],
        format!(
            "twice(x) = x + x\nfn g(x: i32) -> i32 {{ twice(x) }}\n{TOTAL}:disable licm\n:save {path}"
        ),
    );
    assert_eq!(value_of(&format!(":load {path}\n:call g(4)")), "8");
    assert_eq!(
        answer(&format!(":load {path}\n:why licm"))["reason"],
        "disabled"
    );
}

const EMITTED: &str = "fn int(a: i8[], free: i32) -> i32 { s = 0; for i in 0..free { s += a[i] / (i - 1) }; return s }\n\
    fn start() { a = alloc<i8>(3); a[0] = 5; a[1] = -128; p = &a[1]; p[1] = a[0] << 9; x = 1; y = 2\n\
    for i in 0..3 { t = x; x = y; y = t + popcount(i); print x, y > 2, u8(-y) }; print int(a, 3), sqrt(2.25); free a }\n";

/// What the emitted `start` has to print.
fn printed() -> String {
    run(&["-q"], format!("{EMITTED}:call start()")).stdout
}

#[test]
fn a_program_in_c_prints_what_the_interpreter_does() {
    let Some(compiler) = installed(&["cc", "gcc", "clang"]) else {
        return;
    };
    let folder = tempfile::tempdir().unwrap();
    let code = run(&[], format!("{EMITTED}:emit c start")).stdout;
    let source = write(&folder, "program.c", code + "int main(void) { start(); }\n");
    let binary = folder.path().join("program");
    assert!(
        Command::new(compiler)
            .args([&source, "-Wall", "-Werror", "-lm", "-o"])
            .arg(&binary)
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(
        String::from_utf8(Command::new(binary).output().unwrap().stdout).unwrap(),
        printed()
    );
}

#[test]
fn a_program_in_llvm_prints_what_the_interpreter_does() {
    let Some(interpreter) = installed(&["lli-19", "lli"]) else {
        return;
    };
    let folder = tempfile::tempdir().unwrap();
    let code = run(&[], format!("{EMITTED}:emit llvm start")).stdout;
    let source = write(
        &folder,
        "program.ll",
        code + "define i32 @main() {\n call void @start()\n ret i32 0\n}\n",
    );
    let output = Command::new(interpreter).arg(source).output().unwrap();
    assert_eq!(
        String::from_utf8(output.stdout).unwrap(),
        printed(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}
