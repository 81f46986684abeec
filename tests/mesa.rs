//! Mesa's notation and rule files, through the `pleat` command.

use serde_json::{Value, json};
use std::process::{Command, Output};

const EXAMPLE: &str = "examples/mesa/algebraic.py";

fn pleat(arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_pleat"))
        .args(arguments)
        .output()
        .unwrap()
}

fn objects(arguments: &[&str]) -> Vec<Value> {
    let printed = pleat(&[arguments, &["--json"]].concat()).stdout;
    String::from_utf8(printed)
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// The last answer of a script that starts with no rules.
fn last(script: &str) -> Value {
    objects(&["--no-builtin-rules", "-e", script])
        .pop()
        .unwrap()
}

fn lacks_python() -> bool {
    let is_missing = Command::new("python3").arg("--version").output().is_err();
    if is_missing {
        eprintln!("skipped: python3 is not installed");
    }
    is_missing
}

fn folder(files: &[(&str, &str)]) -> (tempfile::TempDir, String) {
    let folder = tempfile::tempdir().unwrap();
    files
        .iter()
        .for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let first = folder.path().join(files[0].0).to_str().unwrap().to_owned();
    (folder, first)
}

fn example_line(text: &str) -> usize {
    std::fs::read_to_string(EXAMPLE)
        .unwrap()
        .lines()
        .position(|line| line.contains(text))
        .unwrap()
        + 1
}

#[test]
fn a_pasted_tuple_is_shown_as_algebra_and_checked() {
    let shown = last("(('~fadd', 'a@32', 0.0), a)").to_string();
    assert!(
        shown.contains("a + 0.0 => a assuming real-math") && shown.contains("it is proved"),
        "{shown}"
    );
    assert!(
        last("(('fadd', a, 0.0), a),")["warnings"]
            .to_string()
            .contains("it lacks the mark `nsz`")
    );
    let proof = last(":prove (('fadd', 'a@32', 0.0),\n a)");
    assert_eq!(
        (&proof["counterexample"], &proof["marks"]),
        (&json!({"a": "-0.0"}), &json!(["nsz"]))
    );
    let error = last(":prove (('fadd', ('fnag', a), 0.0), a)");
    assert_eq!(
        (&error["kind"], &error["column"]),
        (&json!("error"), &json!(19))
    );
}

#[test]
fn the_version_decides_whether_a_zero_matches_both() {
    const RULE: &str = ":prove (('fadd', a, -0.0), a)";
    let text = String::from_utf8(pleat(&["-e", RULE]).stdout).unwrap();
    assert!(
        text.contains("refuted") && !text.contains("proved for") && text.contains(":set mesa 26"),
        "{text}"
    );
    assert_eq!(last(&format!(":set mesa 26; {RULE}"))["verdict"], "proved");
    assert_eq!(
        objects(&["--mesa", "26", "-e", RULE])[0]["verdict"],
        "proved"
    );
}

#[test]
fn check_finds_tuples_that_loop() {
    let (_folder, path) = folder(&[(
        "own.rules",
        "(('iadd', a, a), ('imul', a, 2)),\n(('imul', a, 2), ('iadd', a, a)),\n",
    )]);
    let lint = objects(&["check", &path])
        .into_iter()
        .find(|object| object["kind"] == "lint")
        .unwrap();
    assert_eq!(
        (&lint["lint"], &lint["rules"]),
        (&json!("cycle"), &json!(["line-1", "line-2"]))
    );
    assert_eq!(
        pleat(&["check", "--deny-lints", &path]).status.code(),
        Some(1)
    );
}

#[test]
fn require_fails_on_a_misspelt_opcode() {
    if lacks_python() {
        return;
    }
    let (_folder, path) = folder(&[(
        "own.py",
        "import nir_algebraic\nnir_algebraic.AlgebraicPass('p', [(('fnag', 'a'), 'a')])",
    )]);
    let status = |flags: &[&str]| pleat(&[&["check", &path], flags].concat()).status.code();
    assert_eq!(
        [status(&[]), status(&["--require", "tested"])],
        [Some(0), Some(1)]
    );
}

#[test]
fn tuples_stand_in_rule_files() {
    let (_folder, path) = folder(&[(
        "own.rules",
        "(('ineg', ('ineg', a)), a),\nrule twice: (('iadd', a, a),\n ('ishl', a, 1))\n",
    )]);
    let found = objects(&[
        "--no-builtin-rules",
        "--rules",
        &path,
        "-e",
        "x: u64; -(-x) + x",
    ])
    .remove(0);
    assert_eq!(
        (
            &found["result"],
            &found["steps"][0]["rule"],
            &found["steps"][1]["rule"]
        ),
        (&json!("x << 1"), &json!("line-1"), &json!("twice"))
    );
}

#[test]
fn a_rule_fires_only_where_its_condition_is_known() {
    for (rule, fires, stays) in [
        (
            "(('~fadd', a, 0.0), a)",
            ":assume real-math; x + 0.0",
            "x + 0.0",
        ),
        (
            "(('fabs', 'a(is_a_number_gt_zero)'), a)",
            "given x > 1.0; abs(x)",
            "abs(x)",
        ),
        (
            "(('umod', a, '#b(is_pos_power_of_two)'), ('iand', a, ('isub', b, 1)))",
            "u % 8",
            "u % 6",
        ),
        ("(('ushr', a, '#b(is_ult_32)'), a)", "u >> 5", "u >> 40"),
        ("(('ushr', 'a@64', 5), a)", "u >> 5", "i64(u) >> 5"),
        (
            "(('ineg', ('imul(is_used_once)', a, b)), a)",
            "-(i * j)",
            "-(i * j) ^ (i * j)",
        ),
        (
            "(('fmul(is_only_used_as_float)', a, 1.0), a)",
            "sqrt(x * 1.0)",
            "bitcast<u32>(x * 1.0)",
        ),
        ("(('fneg', 'a(is_fmul)'), a)", "-(x * y)", "-(x + y)"),
        (
            "(('fadd', ('fmul(is_only_used_by_fadd)', a, b), c), ('ffma', a, b, c))",
            "x * y + y",
            "(x * y + y) / (x * y)",
        ),
        (
            "(('iadd(no_unsigned_wrap)', a, 1), ('ior', a, 1))",
            "(u >> 1) + 1",
            "u + 1",
        ),
        ("(('bcsel', a, b, b), b)", "i < j ? x : x", "i < j ? x : y"),
        (
            "(('ineg', a), a, 'options->p && !options->q')",
            ":option p; -i",
            ":option p, q; -i",
        ),
    ] {
        for (script, is_rewritten) in [(fires, true), (stays, false)] {
            let steps =
                last(&format!("x, y: f32; i, j: i32; u: u64; {rule}; {script}"))["steps"].clone();
            assert_eq!(
                steps
                    .as_array()
                    .unwrap()
                    .iter()
                    .any(|step| step["rule"] == "nir-1"),
                is_rewritten,
                "{rule} on {script}"
            );
        }
    }
    // A plain conversion or product makes none of the promises of a relaxed one, and a step keeps every bit.
    for (rule, stays) in [
        ("(('f2f32', ('f2fmp', a)), a)", "f32(f16(x))"),
        (
            "(('umul24_relaxed', a, b), ('umul24', a, b))",
            "u32(i) * u32(j)",
        ),
        (
            "(('iadd(only_lower_8_bits_used)', ('iand', a, 0xff), b), ('iadd', a, b))",
            "(i & 255) + j",
        ),
        ("(('ineg', a), a, 'options->limit > 4')", "-i"),
        // Written out, these replacements are the search again, or hold it.
        ("(('i2i16', ('u2u32', a)), ('u2u16', a))", "u16(i)"),
        (
            "(('ushr', 'a@32', 16), ('extract_u16', a, 1))",
            "u32(i) >> 16",
        ),
    ] {
        assert_eq!(
            last(&format!("x: f32; i, j: i32; {rule}; {stays}"))["steps"],
            json!([]),
            "{rule}"
        );
        assert_eq!(
            last(&format!("x: f32; i, j: i32; {rule}; {stays}"))["warnings"],
            Value::Null,
            "{rule}"
        );
    }
}

#[test]
fn nir_writes_tuples() {
    for (written, tuple) in [
        (
            "x: f32; :nir x > 0.0 ? sat(x) : 1.5",
            "('bcsel', ('flt', 0.0, 'x@32'), ('fsat', 'x'), 1.5)",
        ),
        (
            "x: u8; n: i64; :nir i32(x >> n)",
            "('u2u32', ('ushr', 'x@8', ('u2u32', 'n@64')))",
        ),
        (":nir a - b + b => a", "(('iadd', ('isub', a, b), b), a)"),
        (
            ":nir (a: f32) + 0.0 => a assuming no-signed-zero",
            "(('fadd(nsz)', 'a@32', 0.0), a)",
        ),
        (
            ":nir -(a - c) => c - a if const(c) && used_once(a - c) && option(flip)",
            "(('ineg', ('isub(is_used_once)', a, '#c')), ('isub', c, a), 'options->flip')",
        ),
        (
            ":nir -((a: f32) + 0.0) => -a assuming no-signed-zero",
            "(('fneg(nsz)', ('fadd(nsz)', 'a@32', 0.0)), ('fneg', a))",
        ),
        ("(('fneg', 'a@16'), a); :nir nir-1", "(('fneg', 'a@16'), a)"),
    ] {
        assert_eq!(last(written)["text"], tuple);
    }
    for (written, cause) in [
        (":nir tan(1.0 * x)", "no opcode for `tan"),
        (":nir a % b => a if a == 5", "no helper for `a == 5`"),
    ] {
        assert!(
            last(written)["message"].as_str().unwrap().contains(cause),
            "{written}"
        );
    }
    assert!(
        last(":nir a % b => a if a == 0")["warnings"]
            .to_string()
            .contains("some of its types are left out")
    );
    assert!(
        last(":nir (a: f32) + -0.0 => a")["warnings"]
            .to_string()
            .contains("as NIR reads it, this rule is refuted")
    );
}

#[test]
fn check_gives_each_rule_its_place_and_class() {
    if lacks_python() {
        return;
    }
    let found = objects(&["check", EXAMPLE]);
    let of_line = |text: &str| {
        found
            .iter()
            .filter(|own| own["line"] == example_line(text))
            .collect::<Vec<_>>()
    };
    for (text, verdict, class) in [
        ("is_pos_power_of_two", "proved", Value::Null),
        ("\"ushr\"", "refuted", json!("ordinary")),
        ("\"fsub\", 0.0", "refuted", json!("special")),
        ("lower_thirds", "refuted", json!("approximate")),
        ("~f2f32", "proved", json!("approximate")),
        ("\"udiv\"", "refuted", json!("undefined")),
        ("\"#b\"", "refuted", json!("preempted")),
    ] {
        assert_eq!(
            (&of_line(text)[0]["verdict"], &of_line(text)[0]["class"]),
            (&json!(verdict), &class),
            "{text}"
        );
    }
    let places = |text| {
        of_line(text)
            .iter()
            .map(|own| (own["pass"].clone(), own["index"].clone()))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        places("(op, a, a)"),
        [(json!("tidy"), json!(14)), (json!("tidy"), json!(15))]
    );
    assert_eq!(places("\"isub\""), [(json!("tidy_late"), json!(0))]);
    let lints: Vec<&Value> = found
        .iter()
        .filter(|own| own["kind"] == "lint")
        .map(|own| &own["lint"])
        .collect();
    assert_eq!(lints, ["duplicate", "shadowed"]);

    let report = pleat(&["check", "-q", EXAMPLE]);
    let text = String::from_utf8(report.stdout).unwrap();
    let headings = [
        "Wrong on ordinary values:",
        "Differs only in a zero's",
        "Approximates:",
        "Differs only where NIR is undefined:",
    ];
    assert!(
        headings
            .map(|heading| text.find(heading).unwrap())
            .is_sorted(),
        "{text}"
    );
    assert_eq!(report.status.code(), Some(1));
}

#[test]
fn only_picks_by_line_pass_or_opcode() {
    if lacks_python() {
        return;
    }
    let line = example_line("(op, a, a)");
    for (word, rules) in [
        (&*line.to_string(), 2),
        (&format!("{line}-999"), 3),
        ("tidy_late", 1),
        ("umin", 2),
        ("fsat,udiv", 2),
    ] {
        assert_eq!(
            objects(&["check", EXAMPLE, "--only", word]).pop().unwrap()["rules"],
            rules,
            "{word}"
        );
    }
    assert_eq!(
        pleat(&["check", EXAMPLE, "--only", "fcos"]).status.code(),
        Some(2)
    );
}

#[test]
fn a_file_runs_in_its_passes_with_options() {
    if lacks_python() {
        return;
    }
    let run = |script: &str| {
        objects(&[
            "--no-builtin-rules",
            "--rules",
            EXAMPLE,
            "-e",
            "i, j: i16; x: f32",
            "-e",
            script,
        ])
        .pop()
        .unwrap()
    };
    let found = run("i * 8 + -(j + 0)");
    let passes: Vec<&Value> = found["steps"]
        .as_array()
        .unwrap()
        .iter()
        .map(|step| &step["pass"])
        .collect();
    assert_eq!(
        (&found["result"], passes),
        (
            &json!("(i << 3) - j"),
            vec![&json!("tidy"), &json!("tidy"), &json!("tidy_late")]
        )
    );
    let [product, saturation] =
        ["is_pos_power_of_two", "lower_fsat"].map(|text| format!("line-{}", example_line(text)));
    assert_eq!(run(":step i * 8")["moves"][0]["rule"], *product);
    assert_eq!(run(&format!(":why {product} i * 6"))["reason"], "condition");
    assert_eq!(
        run(&format!(":option keep_products; :why {product} i * 8"))["reason"],
        "option"
    );
    assert_eq!(
        run(&format!(":why {saturation} sat(x)"))["reason"],
        "option"
    );
    assert_eq!(
        run(":option lower_fsat; sat(x)")["result"],
        "min(max(x, 0.0), 1.0)"
    );
}

#[test]
fn a_recent_file_loses_only_the_rules_that_pleat_does_not_know() {
    const FILE: &str = "\
import argparse, nir_algebraic
from nir_algebraic import TestStatus
from nir_opcodes import opcodes
when = nir_algebraic.TransformCondExpr
def both(op):
    return [tuple([tuple([op, 'a', 'a']), 'a'])]
rules = [
    (('fadd', 'a', -0.0), ('fcanonicalize', 'a'), 'true', TestStatus.XFAIL),
    (('fwarp', 'a'), 'a'),
    (('ineg', 'a(is_lucky)'), 'a'),
    (('ineg', 'a'), 'a', when('a->bit_size == 1')),
    (('ineg', None), 'a'),
    (('uclz', 'a'), 0),
] + both('imin')
parser = argparse.ArgumentParser()
parser.add_argument('--out', required=True)
with open(parser.parse_args().out, 'w') as out:
    out.write(nir_algebraic.AlgebraicPass('new', rules, build_tests=False).render())
";
    const OPCODES: &str = "\
from types import SimpleNamespace
def unary(ty):
    return SimpleNamespace(input_types=[ty], input_sizes=[0], output_type=ty, output_size=0)
opcodes = {'fcanonicalize': unary('float'), 'uclz': unary('uint')}
";
    if lacks_python() {
        return;
    }
    let (folder, path) = folder(&[("new.py", FILE), ("nir_opcodes.py", OPCODES)]);
    let found = objects(&["check", &path]);
    let expected = [
        (8, ""),
        (9, "`fwarp`"),
        (10, "`is_lucky`"),
        (11, "`when("),
        (12, "NoneType"),
        (13, "`uclz`"),
        (14, ""),
    ];
    for (own, (line, cause)) in found.iter().zip(expected) {
        assert_eq!(
            (&own["line"], &own["verdict"]),
            (
                &json!(line),
                &json!(if cause.is_empty() {
                    "proved"
                } else {
                    "unsupported"
                })
            )
        );
        assert!(own["message"].to_string().contains(cause), "{own}");
    }
    assert_eq!(found.last().unwrap()["rules"], expected.len());
    assert_eq!(
        std::fs::read_dir(folder.path()).unwrap().count(),
        2,
        "the checkout stays as it was"
    );
}

#[test]
fn a_file_that_does_not_run_is_a_clear_error() {
    let complaint = |output: Output| {
        (
            output.status.code(),
            String::from_utf8(output.stderr).unwrap(),
        )
    };
    let (status, said) = complaint(
        Command::new(env!("CARGO_BIN_EXE_pleat"))
            .args(["check", EXAMPLE])
            .env("PATH", "")
            .output()
            .unwrap(),
    );
    assert!(
        status == Some(2) && said.contains("python3 is not installed"),
        "{said}"
    );
    if lacks_python() {
        return;
    }
    for (text, cause) in [
        (
            "import nir_opcodes",
            "nir_opcodes.py, which is not in its folder",
        ),
        ("x = 1\nx / 0", "ZeroDivisionError on line 2"),
        ("print 'old'", "is not Python 3 on line 1"),
        ("rules = []", "makes no `nir_algebraic.AlgebraicPass`"),
        ("import os\nos._exit(3)", "ended without an answer"),
    ] {
        let (_folder, path) = folder(&[("broken.py", text)]);
        let (status, said) = complaint(pleat(&["check", &path]));
        assert!(status == Some(2) && said.contains(cause), "{said}");
    }
}
