//! Bril through `pleat opt` and `:load`.

use super::{answer, run, write};
use serde_json::{Value, json};

const PROGRAM: &str = "
# Prints a table, and some values of the other types.
@main(n: int) {
  one: int = const 1;
  size: int = add n one;
  table: ptr<int> = alloc size;
  i: int = const 0;
.for.cond:
  more: bool = lt i n;
  br more .for.body .for.end;
.for.body:
  in: int = call @triple i;
  place: ptr<int> = ptradd table i;
  store place in;
  back: int = load place;
  print back more;
  i: int = add i one;
  jmp .for.cond;
.for.end:
  free table;
  half: float = const 0.5;
  huge: float = const -2e10;
  letter: char = const 'a';
  code: int = char2int letter;
  bits: int = float2bits half;
  print half huge letter code bits;
}
@triple(x: int): int { three: int = const 3; %0: int = mul x three; ret %0; }
";

/// What `:call main(ARGUMENT)` answers for a program in either notation.
fn call(program: &str, argument: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let path = write(&folder, "program.bril", program);
    answer(&format!(":load {path}\n:call main({argument})"))
}

fn optimized(program: &str) -> String {
    let finished = run(&["opt", "--verify"], program);
    assert_eq!((finished.status, &*finished.stderr), (0, ""));
    finished.stdout
}

#[test]
fn a_program_prints_as_bril_does_and_gets_faster() {
    let before = call(PROGRAM, "2");
    let last = "0.50000000000000000 -2.00000000000000000e+10 a 97 4602678819172646912";
    assert_eq!(before["printed"], json!(["0 true", "3 true", last]));
    assert_eq!(before["executed"], 37);
    let after = call(&optimized(PROGRAM), "2");
    assert_eq!(after["printed"], before["printed"]);
    assert!(after["executed"].as_u64() < before["executed"].as_u64());
}

#[test]
fn a_constant_is_made_on_every_path_to_its_uses() {
    let program = "
        @main(n: int) {
          two: int = const 2;
          one: int = const 1;
          small: bool = lt n two;
          odd: bool = eq n one;
          br small .left .right;
        .left:  print n; jmp .join;
        .right: print odd; jmp .join;
        .join:  br odd .sum .product;
        .sum:     k: int = const 3; x: int = add n k; print x; ret;
        .product: k: int = const 3; y: int = mul n k; print y;
        }";
    let result = optimized(program);
    assert_eq!(call(&result, "1")["printed"], json!(["1", "4"]));
    assert_eq!(call(&result, "5")["printed"], json!(["false", "15"]));
}

#[test]
fn the_output_has_the_form_of_the_input() {
    let instructions = json!([
        {"op": "const", "dest": "a", "type": "int", "value": 4},
        {"op": "mul", "dest": "b", "type": "int", "args": ["a", "a"], "pos": {"row": 1, "col": 1}},
        {"op": "print", "args": ["b"]},
    ]);
    let result: Value = serde_json::from_str(&optimized(
        &json!({"functions": [{"name": "main", "instrs": instructions}]}).to_string(),
    ))
    .unwrap();
    assert_eq!(result["functions"][0]["instrs"][0]["value"], 16);
    assert!(optimized(PROGRAM).starts_with("@main(n: int) {\n"));
    assert_eq!(
        optimized("fn f() -> i32 { return g() }\nfn g() -> i32 { return 2 * 3 }")
            .matches("return 6")
            .count(),
        2
    );
    assert!(
        optimized("x: u8\nblock { y = x * 1 } live y").starts_with("x: u8\nblock {\n    y = x\n")
    );
}

#[test]
fn only_the_named_passes_run_and_the_trace_goes_to_standard_error() {
    let program =
        "@main(a: int) { x: int = add a a; y: int = add a a; z: int = mul a a; print x y; }";
    let finished = run(&["opt", "--passes", "lvn", "--trace"], program);
    assert!(finished.stdout.contains("y: int = id x;") && finished.stdout.contains("mul"));
    assert!(
        finished
            .stderr
            .contains("x already holds the value of a + a")
    );
    assert_eq!(run(&["opt", "--passes", "lvm"], program).status, 2);
}

#[test]
fn a_division_is_an_error_that_is_never_added() {
    let program = "@main(d: int) { i: int = const 0; one: int = const 1;
        .test: go: bool = lt i d; br go .body .end; .body: q: int = div one d; print q; i: int = add i one; jmp .test; .end: }";
    assert_eq!(call(&optimized(program), "0")["printed"], json!([]));
    let failing = "@main { z: int = const 0; q: int = div z z; print q; }";
    assert!(
        call(&optimized(failing), "")["message"]
            .as_str()
            .unwrap()
            .contains("division by zero")
    );
}

#[test]
fn set_and_get_swap_at_once_and_are_not_written_back() {
    let program = "@main(n: int) { zero: int = const 0; one: int = const 1; u: int = undef; set x n; set y zero; set w u;
        .loop: x: int = get; y: int = get; w: int = get; print x y; set x y; set y x; set w one;
        go: bool = gt x y; br go .loop .end; .end: }";
    let result = optimized(program);
    assert!(
        !["set ", "get;", "undef"]
            .iter()
            .any(|word| result.contains(word)),
        "{result}"
    );
    assert_eq!(call(&result, "5")["printed"], json!(["5 0", "0 5"]));
}

#[test]
fn a_variable_may_have_no_value_on_a_path_that_does_not_use_it() {
    let program = "@main(c: bool) { one: int = const 1; br c .make .join; .make: p: ptr<int> = alloc one; store p one;
        .join: print c; print c; print c; print c; print c; print c; print c;
        br c .use .end; .use: x: int = load p; print x; free p; .end: }";
    for argument in ["true", "false"] {
        assert_eq!(
            call(&optimized(program), argument)["printed"],
            call(program, argument)["printed"]
        );
    }
}

#[test]
fn bad_bril_is_an_error_that_says_what_and_where() {
    let cases = [
        ("@main {\n  speculate;\n}", "speculation extension"),
        ("from \"lib.bril\" import @f;", "import extension"),
        ("@main { x: any = const 1; }", "dynamic extension"),
        ("@main {\n  x: int = const 1\n}", "expected `;`"),
        ("@main { jmp .end; }", "no label .end"),
        (
            "@main { b: bool = const true; x: int = add b b; }",
            "`b` has the type bool",
        ),
        ("@main { call @f; }", "no function @f"),
        (
            r#"{"functions": [{"name": "main", "instrs": [{"op": "frob"}]}]}"#,
            "`frob` in @main",
        ),
        ("{\"functions\": [", "not Bril's JSON"),
        ("x + 1", "expected a function"),
    ];
    for (program, words) in cases {
        let finished = run(&["opt"], program);
        assert_eq!((finished.status, &*finished.stdout), (1, ""), "{program}");
        assert!(
            finished.stderr.contains(words),
            "{program}: {}",
            finished.stderr
        );
    }
    assert_eq!(run(&["opt", "no-such-file.bril"], "").status, 2);
}

#[test]
fn a_function_of_pleats_is_emitted_if_bril_can_say_it() {
    let emit = |ty: &str, value: &str| {
        answer(&format!(
            "fn main(n: {ty}) {{ for i in 0..n {{ print {value} }} }}\n:emit bril"
        ))
    };
    let text = emit("i64", "(i << 2) % 3 != -i")["text"]
        .as_str()
        .unwrap()
        .to_owned();
    assert_eq!(call(&text, "2")["printed"], json!(["false", "true"]));
    for (ty, value) in [("i32", "i"), ("i64", "i & 1"), ("i64", "n / i")] {
        assert_eq!(emit(ty, value)["kind"], "error");
    }
}
