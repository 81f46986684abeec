//! What all dialects share: limits, damaged input, saved sessions, kernels of several results, and `--dialogue`.

use super::{answer, installed, pleat, root, run, seeds, write};
use fastrand::Rng;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

#[test]
fn each_dialect_has_the_limits_of_nesting_and_takes_a_long_chain() {
    for dialect in ["c", "python"] {
        let last = |text: String| {
            run(&["--json", "-q", "--dialect", dialect], text)
                .objects()
                .remove(0)
        };
        for (opener, closer) in [("(", ")"), ("abs(", ")"), ("- ", "")] {
            let nested = |depth| format!(":type {}x{}", opener.repeat(depth), closer.repeat(depth));
            assert_eq!(last(nested(10_000))["kind"], "type", "{dialect} {opener}");
            assert!(
                last(nested(10_001))["message"]
                    .as_str()
                    .unwrap()
                    .contains("10000")
            );
        }
        assert_eq!(
            last(format!(":type x{}", " + x".repeat(50_000)))["kind"],
            "type"
        );
    }
    let deep = format!(
        ":dialect c\nint f(void) {}{}",
        "{".repeat(5000),
        "}".repeat(5000)
    );
    assert!(answer(&deep)["message"].as_str().unwrap().contains("limit"));
}

#[test]
fn damaged_c_and_python_get_answers_or_errors() {
    const PYTHON: &str = "i: i32; a: f32[]\nx = np.clip(i, None, 3) // 2 if 0 <= i < 6 else a[i % 4]\n\
        Piecewise((x**(1/3), x < y), (Max(1, y, I), True)) + math.log(y, 2)\nx += not -i >> 1 and 2j.imag";
    const PIECES: [&str; 30] = [
        "(", ")", "[", "]", "{", "}", ",", ";", "?", ":", "=", "++", "*", "'", "\\", "/*", "//",
        "\n", "0x", "1e", "é", " if ", " else ", "(int)", "sizeof ", "None", "np.", "void ", "()",
        ".",
    ];
    let functions = std::fs::read_to_string(root().join("examples/c/functions.c")).unwrap();
    let mut samples: Vec<(&str, &str)> = functions.split("\n\n").map(|one| ("c", one)).collect();
    samples.push((
        "c",
        "const int t[2] = {1, 2}, k = 'a'; double f(double);\nk <<= (char)-1.5f ? t[0] : sizeof k",
    ));
    samples.extend([("python", PYTHON); 6]);

    let mut script = String::new();
    for seed in seeds(1500) {
        let mut rng = Rng::with_seed(seed);
        let (dialect, sample) = samples[rng.usize(..samples.len())];
        let mut text = sample.to_owned();
        for _ in 0..rng.u32(1..4) {
            let start = text.floor_char_boundary(rng.usize(..=text.len()));
            let end = text.floor_char_boundary(start + rng.usize(..4));
            text.replace_range(
                start..end,
                if rng.bool() {
                    PIECES[rng.usize(..PIECES.len())]
                } else {
                    ""
                },
            );
        }
        script += &format!(":reset\n:dialect {dialect}\n{text}\n*/\n");
    }
    let finished = run(&["--json", "-q"], script + ":reset\n:eval 6 * 7");
    assert_eq!(finished.stderr, "");
    assert_eq!(finished.objects().pop().unwrap()["value"], "42");
}

#[test]
fn saved_sessions_and_rule_files_keep_their_own_dialect() {
    let folder = tempfile::tempdir().unwrap();
    let saved = folder.path().join("saved.pleat");
    let saved = saved.to_str().unwrap();
    let script = format!(
        "third = i32(0.3)\n:dialect python; half = 1 / 2\n:dialect c; :assume no-undefined off\n\
         unsigned char c = 255; c += 2;\nint twice(int n) {{ return n + n; }}\n:save {saved}"
    );
    run(&[], script);
    let questions = ":eval third + half + c\n:call twice(4)\n:eval 010\n:prove x + 1 > x => 1";
    let answers = run(&["--json", "--dialect", "python", saved, "-"], questions).objects();
    let values: Vec<&Value> = answers[..3].iter().map(|answer| &answer["value"]).collect();
    assert_eq!(values, ["1.5", "8", "8"]);
    assert_eq!(answers[3]["verdict"], "proved");

    let rules = write(
        &folder,
        "own.rules",
        "rule low-bit: (a & 1 == 0) => (a & 1) != 1",
    );
    assert_eq!(run(&["--dialect", "c", "check", &rules], "").status, 0);
}

#[test]
fn several_results_share_their_work() {
    let shared = answer(":cse a * b + 1, a * b, c");
    assert_eq!(shared["definitions"][0]["value"], "a * b");
    assert_eq!(shared["results"][1], json!({"result": "t1", "type": "i32"}));
    assert_eq!(
        answer(":hoist i + a * b, i * (a * b) wrt i")["definitions"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    let after = &answer(":ssa (a + b) * 1, (b + a) ^ c")["after"];
    assert_eq!(after["definitions"].as_array().unwrap().len(), 2);
}

#[test]
fn emitted_c_takes_several_results_and_arrays_of_several_indices() {
    let Some(compiler) = installed(&["gcc", "clang", "cc"]) else {
        return;
    };
    let script = "a: f64[]; m: i16[][]; u: complex128[]; i, j: u8\n\
        :emit c --name=kernel a[i, j] * 2, m[j][i], exp(u[i] * 1j) ** 2";
    let main = r#"
        #include <stdio.h>
        int main(void) {
            double a[2][3] = {{0, 1, 2}, {3, 4, 5}}, u[] = {9, 9, 0.25, 0}, first, third[2];
            int16_t m[3][2] = {{0, 1}, {2, 3}, {4, -7}}, second;
            kernel(a[0], 3, 1, 2, m[0], 2, u, &first, &second, third);
            printf("%g %d %.4f %.4f", first, second, third[0], third[1]);
        }"#;
    let folder = tempfile::tempdir().unwrap();
    let source = write(
        &folder,
        "kernel.c",
        answer(script)["text"].as_str().unwrap().to_owned() + main,
    );
    let program = folder.path().join("kernel");
    assert!(
        Command::new(compiler)
            .args([&source, "-lm", "-o"])
            .arg(&program)
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(
        Command::new(program).output().unwrap().stdout,
        b"10 -7 0.8776 0.4794"
    );
}

#[test]
fn dependencies_and_constants_need_no_declarations() {
    assert_eq!(
        answer(":deps foo(x) + A[B[i], j] * p.q")["deps"],
        json!(["A[B[i], j]", "foo(x)", "p.q"])
    );
    assert_eq!(
        answer(":deps --calls=args --subscripts=descend foo(x * 0.5, A[i])")["deps"],
        json!(["A", "i", "x"])
    );
    assert_eq!(
        answer(":constants f(n) * i + A[i] + A[0] wrt i")["constants"],
        json!(["f(n)", "A[0]"])
    );
    assert_eq!(answer("x: f32; :deps x[0]")["kind"], "error");
}

#[test]
fn a_dialogue_answers_each_line_once_and_at_once() {
    let mut child = pleat(&["--dialogue", "-q"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut replies = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut ask = |line: &str| -> Value {
        writeln!(input, "{line}").unwrap();
        serde_json::from_str(&replies.next().unwrap().unwrap()).unwrap()
    };
    for silent in ["x: u8", "", "# a comment", ":assume no-nan"] {
        assert_eq!(ask(silent), json!({"kind": "ok"}));
    }
    for unfinished in ["(x +", "x *", "fn f() {"] {
        assert_eq!(ask(unfinished)["kind"], "error");
    }
    let several = ask(":type x; nothing(1); x + 0; y: u8");
    assert_eq!(several["result"], "x");
    assert_eq!(
        [
            &several["earlier"][0]["kind"],
            &several["earlier"][1]["kind"]
        ],
        ["type", "error"]
    );
    assert!(ask("t = 1 / 2 * 1.0")["warnings"][0].is_string());
    assert_eq!(ask(":dialect c")["kind"], "ok");
    assert_eq!(ask("1 /* unfinished")["kind"], "error");
    assert_eq!(ask(":eval 2")["value"], "2");
    assert_eq!(ask(":quit")["kind"], "ok");
    assert!(replies.next().is_none());
    child.wait().unwrap();
}
