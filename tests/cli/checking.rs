use super::{answer, run, write};
use serde_json::{Value, json};

const RULES: &str = "rule right: a + 0 => a
rule wrong: a + 0.0 => a
rule twin: 0 + x => x
rule hidden: a * b + 0 => b * a
rule never: a - b => 0 if a < b && b < a
pass later
rule ping: a * 2 => a + a
rule pong: a + a => a * 2
";

fn of_kind<'a>(objects: &'a [Value], kind: &'a str) -> impl Iterator<Item = &'a Value> {
    objects.iter().filter(move |object| object["kind"] == kind)
}

#[test]
fn check_gives_each_rule_a_verdict_and_finds_the_lints() {
    let folder = tempfile::tempdir().unwrap();
    let finished = run(
        &["check", "--json", &write(&folder, "mine.rules", RULES)],
        "",
    );
    let objects = finished.objects();
    let verdicts: Vec<_> = of_kind(&objects, "verdict")
        .map(|one| {
            json!([
                one["rule"],
                one["verdict"],
                one["line"],
                one["pass"],
                one["index"]
            ])
        })
        .collect();
    assert_eq!(
        [&verdicts[1], &verdicts[4], &verdicts[6]],
        [
            &json!(["wrong", "refuted", 2, "main", 1]),
            &json!(["never", "unknown", 5, "main", 4]),
            &json!(["pong", "proved", 8, "later", 1])
        ]
    );
    let lints: Vec<_> = of_kind(&objects, "lint")
        .map(|lint| json!([lint["lint"], lint["rules"]]))
        .collect();
    assert_eq!(
        json!(lints),
        json!([
            ["duplicate", ["right", "twin"]],
            ["shadowed", ["right", "hidden"]],
            ["cycle", ["ping", "pong"]],
            ["never-fires", ["never"]]
        ])
    );
    assert_eq!(
        (finished.status, objects.last().unwrap()),
        (
            1,
            &json!({"kind": "summary", "rules": 7, "proved": 5, "tested": 0, "refuted": 1, "unknown": 1, "unsupported": 0})
        )
    );
}

#[test]
fn a_baseline_lets_only_new_findings_fail_and_shards_cover_every_rule() {
    let folder = tempfile::tempdir().unwrap();
    let path = write(&folder, "mine.rules", RULES);
    let baseline = write(
        &folder,
        "baseline.jsonl",
        run(&["check", "--json", &path], "").stdout,
    );
    for (rules, status) in [
        (format!("\n\n{}", RULES.replace("wrong", "renamed")), 0),
        (format!("{RULES}rule new: a - 1 => a"), 1),
    ] {
        assert_eq!(
            run(
                &[
                    "check",
                    "--deny-lints",
                    "--baseline",
                    &baseline,
                    &write(&folder, "changed.rules", rules)
                ],
                ""
            )
            .status,
            status
        );
    }
    let shards = ["1/3", "2/3", "3/3"]
        .map(|shard| run(&["check", "--json", "--shard", shard, &path], "").objects())
        .concat();
    let mut lines: Vec<_> = of_kind(&shards, "verdict")
        .map(|one| one["line"].as_u64().unwrap())
        .collect();
    lines.sort();
    assert_eq!(lines, [1, 2, 3, 4, 5, 7, 8]);
    assert_eq!(run(&["check", "--shard", "4/3", &path], "").status, 2);
}

#[test]
fn a_wrong_rule_draws_a_warning_as_it_is_typed_and_its_step_is_refuted() {
    let finished = run(
        &["--json", "--verify"],
        "rule halve: a / 2 => a >> 1\nx: i8; x / 2 + 0",
    );
    let found = finished.objects();
    assert!(
        found[0]["kind"] == "warning" && found[0]["message"].as_str().unwrap().contains("= -1")
    );
    assert_eq!(
        (finished.status, &found[1]["steps"][0]["verdict"]),
        (1, &json!("refuted"))
    );
}

#[test]
fn steps_that_rest_on_facts_and_promises_are_verified() {
    let found = answer(
        "i, j: i16; given i >= 0; :assume no-overflow; :verify (i + 1 > i) && (j < 5 ? min(j, 9) == j : i % 8 < 8)",
    );
    assert_eq!(found["result"], "true");
    assert!(
        found["steps"]
            .as_array()
            .unwrap()
            .iter()
            .all(|step| step["verdict"] == "proved"),
        "{found}"
    );
}

#[test]
fn a_rounded_constant_refutes_no_step_and_excuses_no_wrong_one() {
    let verdicts = |statements: &str| {
        let finished = run(
            &["--json", "--verify", "--assume", "real-math"],
            format!("x: f64; h: f16; {statements}"),
        );
        let steps = finished.objects().pop().unwrap()["steps"].take();
        (
            finished.status,
            steps
                .as_array()
                .unwrap()
                .iter()
                .map(|step| step["verdict"].clone())
                .collect::<Vec<_>>(),
        )
    };
    for rounding in [
        "x * 0.1 * 0.3",
        "h / 3.0 + h / 7.0",
        "3.0 * x / (1.0 + x / 1.3)",
    ] {
        assert_eq!(
            verdicts(rounding),
            (0, vec![json!("unknown")]),
            "{rounding}"
        );
    }
    let wrong = "rule close: (a: float) + 1.0 => a + 1.001 assuming real-math; x * 0.1 * 0.3 + 1.0";
    assert_eq!(
        verdicts(wrong),
        (1, vec![json!("unknown"), json!("refuted")])
    );
}

#[test]
fn require_fails_on_each_weaker_verdict_unless_the_baseline_has_it() {
    let folder = tempfile::tempdir().unwrap();
    for (rule, statuses) in [
        ("rule proved: a + 0 => a", [0, 0, 0]),
        (
            "rule tested: log(exp((a: f64))) => a assuming real-math",
            [0, 0, 1],
        ),
        ("rule unknown: a - b => 0 if a < b && b < a", [0, 1, 1]),
        (
            "rule unsupported: bitcast<u32>((a: f32) * 3.0) => 1 assuming real-math",
            [0, 1, 1],
        ),
        ("rule refuted: a + 1 => a", [1, 1, 1]),
    ] {
        let path = write(&folder, "one.rules", rule);
        let check = |flags: &[&str]| {
            run(
                &[&["check", "--budget", "quick", &path], flags].concat(),
                "",
            )
        };
        let flags: [&[&str]; 3] = [&[], &["--require", "tested"], &["--require", "proved"]];
        assert_eq!(flags.map(|flags| check(flags).status), statuses, "{rule}");
        let baseline = write(&folder, "baseline.jsonl", check(&["--json"]).stdout);
        assert_eq!(
            check(&["--require", "proved", "--baseline", &baseline]).status,
            0,
            "{rule}"
        );
    }
}

#[test]
fn a_proved_rule_says_for_which_types() {
    let folder = tempfile::tempdir().unwrap();
    for (rule, types) in [
        ("(a & b) ? a : b => b", "for bool"),
        ("a + 0 => a", "for integers"),
        ("a * 1.0 => a", "for floats"),
        ("a >> 32 => a if bitwidth(a) == 32", "for i32 and u32"),
        (
            "c ? (a: signed) : a => a",
            "for c: bool; a: signed integers",
        ),
        (
            "(a: f16) * a == 3.0 => false assuming real-math",
            "for f16, as they round and not as real numbers",
        ),
    ] {
        let report = run(
            &[
                "check",
                &write(&folder, "r.rules", format!("rule r: {rule}")),
            ],
            "",
        )
        .stdout;
        let words = report.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(
            words.starts_with("proved r") && words.contains(&format!("r.rules:1 {types} ")),
            "{report}"
        );
    }
}

#[test]
fn a_claim_that_holds_only_for_floats_says_so() {
    assert!(
        answer("x: f32; :prove x * x == 2.0 => false assuming real-math")["holds_for"].is_string()
    );
    assert!(answer("x: f32; :prove x + 1.0 - 1.0 => x assuming real-math")["holds_for"].is_null());
}
