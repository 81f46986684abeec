use super::{answer, files_in, finish, pleat, root, run, transcript, write};
use serde_json::json;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

#[test]
fn the_example_scripts_print_what_they_did() {
    for path in files_in(&root().join("examples"), "pleat")
        .into_iter()
        .filter(|path| path.parent() == Some(&root().join("examples")))
    {
        let name = path.file_stem().unwrap().to_str().unwrap();
        insta::assert_snapshot!(name, transcript(&[&format!("examples/{name}.pleat")], ""));
    }
}

#[test]
fn each_mistake_gets_its_message() {
    let script = include_str!("mistakes.txt");
    let errors = run(&["--json"], script)
        .objects()
        .into_iter()
        .filter(|object| object["kind"] == "error")
        .count();
    assert_eq!(
        errors,
        script.lines().filter(|line| !line.is_empty()).count() - 1
    );
    insta::assert_snapshot!(transcript(&[], script));
}

#[test]
fn a_step_tells_its_rule_place_and_assumptions() {
    let found = run(
        &["--json", "--full-steps", "--assume", "no-signed-zero"],
        "x, y: f32; y * (x + 0.0)",
    )
    .objects();
    let step = json!({"rule": "fadd-zero", "pass": "main", "path": [1], "before": "x + 0.0", "after": "x", "assumes": ["no-signed-zero"], "expression": "y * x"});
    let whole = json!({"kind": "simplify", "input": "y * (x + 0.0)", "result": "y * x", "type": "f32", "ops_before": 2, "ops_after": 1, "steps": [step]});
    assert_eq!(found, [whole]);
}

#[test]
fn a_script_goes_on_after_a_failure_and_says_so_in_its_status() {
    let finished = run(&["--json", "-q"], "1 + 1\n  2 +* 3\n4 / 0");
    let found = finished.objects();
    assert_eq!(
        (
            finished.status,
            &found[1]["line"],
            &found[1]["column"],
            &found[2]["result"]
        ),
        (1, &json!(2), &json!(6), &json!("0"))
    );
    assert!(
        found[0].get("steps").is_none()
            && found[2]["warnings"][0]
                .as_str()
                .unwrap()
                .contains("division by zero")
    );
    for (script, status) in [
        ("x + 0", 0),
        (":expect x + 0 => x", 0),
        (":expect x + 0 => y", 1),
        (":prove x + 1 => x", 1),
        (":quit\n)", 0),
    ] {
        assert_eq!(run(&[], script).status, status, "{script}");
    }
}

#[test]
fn a_wrong_call_has_status_2() {
    for (arguments, cause) in [
        (&["x + 0"][..], "pleat -e 'x + 0'"),
        (&["missing.pleat"], "cannot read missing.pleat"),
        (&["--assume", "no-nans"], "no-nan"),
        (&["--option", "fuse_fm"], "fuse_fma"),
        (&["src"], "cannot read src"),
    ] {
        let finished = run(arguments, "");
        assert!(
            finished.status == 2 && finished.stderr.contains(cause),
            "{arguments:?}: {}",
            finished.stderr
        );
    }
}

#[test]
fn scripts_run_in_the_order_in_which_they_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let file = write(&folder, "type.pleat", ":type x");
    assert_eq!(
        run(&["-q", "-e", "x: u8", &file, "-", &file], "x: f16").stdout,
        "u8\nf16\n"
    );
}

#[test]
fn a_program_can_hold_a_dialogue_and_hang_up() {
    let mut child = pleat(&["-q"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut ask = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for (question, expected) in [("x", "x"), ("_ + 1 +\n2", "x + 3")] {
        writeln!(ask, "{question}").unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), expected);
    }
    drop(answers);
    while writeln!(ask, "x + 0").is_ok() {}
    let output = child.wait_with_output().unwrap();
    assert_eq!(
        (output.status.code(), &output.stderr[..]),
        (Some(0), &b""[..])
    );
}

#[test]
fn colour_follows_the_flag_and_the_marks_do_without_it() {
    assert!(
        run(&["--color", "always"], "x * 1 + y")
            .stdout
            .contains("\x1b[")
    );
    let plain = finish(
        pleat(&[]).env("COLUMNS", "50"),
        format!("({}) * (x * 1)", vec!["y"; 60].join(" / ")),
    )
    .stdout;
    assert!(plain.contains('‾') && plain.contains('…') && !plain.contains('\x1b'));
    assert!(
        plain
            .lines()
            .take_while(|line| !line.starts_with("  ="))
            .all(|line| line.chars().count() <= 50),
        "{plain}"
    );
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let script = "# \x1b[2J \u{9b}31m\nrule r: a - a => 0\nx - x\n\x1b]0;title\x07\n:load \x1b[1m\n:rule r\n:help \u{202e}x";
    for arguments in [&[][..], &["--json"]] {
        let printed = transcript(arguments, script);
        assert!(
            !printed.contains(|c: char| (c.is_control() && c != '\n') || c == '\u{202e}'),
            "{printed:?}"
        );
    }
}

#[test]
fn a_saved_session_comes_back() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder
        .path()
        .join("saved.pleat")
        .to_str()
        .unwrap()
        .to_owned();
    let state = "x, y: u8; p: {a: f32[]}; given x < 10; t = x + 1; u = t * 2; t = y\n# Halves.\nrule half: a * 2 / 2 => a if a >= 0 && a < 64\npass tidy\nrule same: a | a => a\n:assume no-nan; :cost gpu, mul = 9; :disable add-zero; :break fold; :set values hex; :set engine saturate";
    let probe = "u / 2; t + 0; :type p.a[0]; :rule half; :assume; :option; :cost; :set; :break";
    let saved = run(&["-q"], format!("{state}\n:save {path}\n{probe}"));
    let restored = run(&["-q"], format!(":load {path}\n{probe}"));
    let without_place = |text: &str| {
        text.lines()
            .filter(|line| !line.starts_with("  file") && !line.starts_with("  line"))
            .collect::<Vec<_>>()
            .join("\n")
    };
    assert_eq!(
        (saved.status, restored.status, without_place(&saved.stdout)),
        (0, 0, without_place(&restored.stdout))
    );

    let contents = std::fs::read_to_string(&path).unwrap();
    assert!(
        answer(&format!(":save {path}"))["message"]
            .as_str()
            .unwrap()
            .contains("--force")
    );
    assert_eq!(std::fs::read_to_string(&path).unwrap(), contents);
    assert_eq!(run(&[], format!(":save --force {path}")).status, 0);
    assert_ne!(std::fs::read_to_string(&path).unwrap(), contents);
}

#[test]
fn a_rule_file_with_faults_reports_each_and_adds_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = write(
        &folder,
        "bad.rules",
        "rule fine: a + 0 => a\nrule unbound: a => b\nrule ill-typed: a < 0 => a + 1.5\nrule fine: a => a",
    );
    let found = run(&["--json"], format!(":load {path}\n:rule fine")).objects();
    assert_eq!(
        found
            .iter()
            .map(|object| object["line"].as_u64().unwrap())
            .collect::<Vec<_>>(),
        [2, 3, 4, 1, 2]
    );
    assert!(found.iter().all(|object| object["kind"] == "error"));
}

#[test]
fn rules_that_loop_are_stopped_and_named() {
    for (rules, expression, best) in [
        (
            "rule ping: a * 2 => a + a; rule pong: a + a => a * 2",
            "x * 2",
            "x * 2",
        ),
        ("rule grow: -a => -(-(-a))", "-x + 1 * 2", "-x + 1 * 2"),
        ("rule wrap: a / b => a / b + 0", "x / y", "x / y"),
    ] {
        let found = run(
            &["--json", "--no-builtin-rules"],
            format!("{rules}; {expression}"),
        )
        .objects()
        .pop()
        .unwrap();
        assert_eq!(found["result"], best);
        assert!(
            found["warnings"][0]
                .as_str()
                .unwrap()
                .contains(&rules[5..9]),
            "{found}"
        );
    }
}

#[test]
fn why_names_each_kind_of_obstacle() {
    let setting = "x: f32; i, j: i32; rule mine: a * c => a << ctz(c) if const(c) && popcount(c) == 1; :disable mul-one\n";
    let reasons = [
        ("mine i * 8", "fires"),
        ("mine i + 8", "shape"),
        ("mine x * 8", "type"),
        ("mine i * 6", "condition"),
        ("fadd-zero x + 0.0", "assumption"),
        ("lower-neg -i", "option"),
        ("mul-one j * 1", "disabled"),
        ("like-terms x + x + x", "assumption"),
    ];
    for (question, reason) in reasons {
        assert_eq!(
            answer(&format!("{setting}:why {question}"))["reason"],
            reason,
            "{question}"
        );
    }
    assert!(
        answer(&format!("{setting}:why mine i * 6"))["message"]
            .as_str()
            .unwrap()
            .contains("c = 6")
    );
    assert!(
        answer(":why recurrence {1, +, 3}<L> / 2")["message"]
            .as_str()
            .unwrap()
            .contains("cannot be computed")
    );
}

#[test]
fn the_man_page_and_completions_name_the_flags() {
    for arguments in [
        &["--man"][..],
        &["--completions", "bash"],
        &["--completions", "zsh"],
        &["--completions", "fish"],
    ] {
        let finished = run(arguments, "");
        assert!(
            finished.status == 0 && finished.stdout.contains("assume"),
            "{arguments:?}"
        );
    }
    assert_eq!(
        run(&["--version"], "").stdout,
        concat!("pleat ", env!("CARGO_PKG_VERSION"), "\n")
    );
}
