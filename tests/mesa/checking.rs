//! `pleat check` on Mesa's rules.

use super::{EXAMPLE, RuleFile, example_line, lacks_python, last_object, objects, pleat, status};
use serde_json::{Value, json};

/// The objects of `report` about the rules on the line of [`EXAMPLE`] that has this text.
fn on_line<'a>(report: &'a [Value], text: &str) -> Vec<&'a Value> {
    let line = example_line(text);
    report
        .iter()
        .filter(|object| object["line"] == line)
        .collect()
}

/// The pass of each of those rules, and its index there.
fn places(report: &[Value], text: &str) -> Value {
    let rules = on_line(report, text).into_iter();
    rules
        .map(|rule| json!([rule["pass"], rule["index"]]))
        .collect()
}

fn lints(report: &[Value]) -> Vec<&Value> {
    report
        .iter()
        .filter(|object| object["kind"] == "lint")
        .collect()
}

#[test]
fn check_gives_each_rule_its_place_and_class() {
    if lacks_python() {
        return;
    }
    let report = objects(&["check", EXAMPLE]);
    for (text, verdict, class) in [
        ("is_pos_power_of_two", "proved", Value::Null),
        ("\"ushr\"", "refuted", json!("ordinary")),
        ("\"fsub\", 0.0", "refuted", json!("special")),
        ("lower_thirds", "refuted", json!("approximate")),
        ("~f2f32", "proved", json!("approximate")),
        ("\"udiv\"", "refuted", json!("undefined")),
        ("\"#b\"", "refuted", json!("preempted")),
    ] {
        let rule = on_line(&report, text)[0];
        assert_eq!(rule["verdict"], verdict, "{text}");
        assert_eq!(rule["class"], class, "{text}");
    }

    assert_eq!(
        places(&report, "(op, a, a)"),
        json!([["tidy", 14], ["tidy", 15]])
    );
    assert_eq!(places(&report, "\"isub\""), json!([["tidy_late", 0]]));

    let kinds: Vec<&Value> = lints(&report)
        .into_iter()
        .map(|lint| &lint["lint"])
        .collect();
    assert_eq!(kinds, ["duplicate", "shadowed"]);
}

#[test]
fn the_report_lists_the_classes_worst_first() {
    if lacks_python() {
        return;
    }
    let output = pleat(&["check", "-q", EXAMPLE]);
    assert_eq!(output.status.code(), Some(1));

    let text = String::from_utf8(output.stdout).unwrap();
    let headings = [
        "Wrong on ordinary values:",
        "Differs only in a zero's",
        "Approximates:",
        "Differs only where NIR is undefined:",
    ];
    let positions = headings
        .iter()
        .map(|heading| text.find(heading).expect(heading));
    assert!(positions.is_sorted(), "{text}");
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
        let summary = last_object(&["check", EXAMPLE, "--only", word]);
        assert_eq!(summary["rules"], rules, "{word}");
    }
    assert_eq!(status(&["check", EXAMPLE, "--only", "fcos"]), Some(2));
}

#[test]
fn check_finds_tuples_that_loop() {
    let rules = "(('iadd', a, a), ('imul', a, 2)),\n(('imul', a, 2), ('iadd', a, a)),\n";
    let file = RuleFile::new("own.rules", rules);

    let report = objects(&["check", &file.path]);
    let lint = lints(&report)[0];
    assert_eq!(lint["lint"], "cycle");
    assert_eq!(lint["rules"], json!(["line-1", "line-2"]));
    assert_eq!(status(&["check", "--deny-lints", &file.path]), Some(1));
}

#[test]
fn require_fails_on_a_misspelt_opcode() {
    if lacks_python() {
        return;
    }
    let rules = "import nir_algebraic\nnir_algebraic.AlgebraicPass('p', [(('fnag', 'a'), 'a')])";
    let file = RuleFile::new("own.py", rules);
    assert_eq!(status(&["check", &file.path]), Some(0));
    assert_eq!(
        status(&["check", &file.path, "--require", "tested"]),
        Some(1)
    );
}
