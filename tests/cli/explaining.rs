//! `:explain` opens a step, with a working that fits it.

use super::{answer, run};
use serde_json::{Value, json};

/// The rows of the part of the working that has this kind.
fn rows(explanation: &Value, kind: &str) -> Value {
    let parts = explanation["working"].as_array().expect("an explanation");
    let found = parts.iter().find(|part| part["kind"] == kind);
    found.unwrap_or_else(|| panic!("no {kind} in {explanation}"))["rows"].clone()
}

#[test]
fn a_rule_has_its_bindings_its_conditions_and_a_verdict() {
    let found = answer("x: i32; (x & 0xfff) / 8; :explain 1");
    assert_eq!(found["rule"], "div-pow2");
    assert_eq!(found["verdict"], "proved");
    assert_eq!(
        rows(&found, "bindings"),
        json!([["a", "x & 0xfff", "i32"], ["c", "8", "i32"]])
    );
    let conditions = rows(&found, "conditions").to_string();
    assert!(conditions.contains("8 is a constant"), "{conditions}");
    assert!(conditions.contains("is in 0..4095"), "{conditions}");
}

#[test]
fn of_two_alternative_conditions_the_one_that_holds_is_shown() {
    let found = answer(
        "rule r: a ^ b => b ^ a if const(a) || !const(b) && a > 7 || a < 0; (x | -8) ^ y; :explain 1",
    );
    assert_eq!(found["rule"], "r");
    let conditions = rows(&found, "conditions");
    assert_eq!(conditions.as_array().unwrap().len(), 1);
    assert_eq!(conditions[0][0], "a < 0");
}

#[test]
fn a_guard_is_known_at_the_step() {
    for start in [
        "x < 0 ? abs(x) + y : 1",
        ":step x < 0 ? abs(x) + y : 1; :apply 1",
    ] {
        let found = answer(&format!("x, y: i32; {start}; :explain 1"));
        assert_eq!(found["rule"], "abs-nonpositive");
        let conditions = rows(&found, "conditions").to_string();
        assert!(conditions.contains("x is at most -1"), "{conditions}");
    }
}

#[test]
fn an_assumption_is_told_from_a_fact_that_stands_in_for_it() {
    let assumed = answer("x: f32; :assume no-nan; x - x; :assume off; :explain");
    assert_eq!(assumed["verdict"], "proved");
    assert_eq!(
        rows(&assumed, "conditions"),
        json!([["no-nan", "you have assumed it"]])
    );
    let known = answer("n: u8; f32(n) - f32(n); :explain");
    assert!(rows(&known, "conditions").to_string().contains("needless"));
}

#[test]
fn each_normal_form_shows_both_sides() {
    let last_step = |expression: &str| {
        answer(&format!(
            "x, y: i32; u: u8; p, q: bool; {expression}; :explain"
        ))
    };
    assert_eq!(
        rows(&last_step("u >= 1 && u <= 100"), "ranges"),
        json!([
            ["0", "false", "false"],
            ["1..100", "true", "true"],
            ["101..255", "false", "false"]
        ])
    );
    assert_eq!(
        rows(&last_step("((u << 2) >> 4) << 1"), "bits"),
        json!([
            ["bits 5..7", "always 0"],
            ["bits 1..4", "bits 2..5 of u"],
            ["bit 0", "always 0"]
        ])
    );
    assert_eq!(
        rows(&last_step("!p || !q"), "truth-table")[3],
        json!(["true", "true", "false", "false"])
    );
    assert_eq!(
        rows(&last_step("(x & y) + (x | y)"), "truth-table")[3],
        json!(["1", "1", "2", "2"])
    );
    assert_eq!(
        rows(&last_step("x * 2 + y + x * 3"), "terms")[0],
        json!(["x", "2 + 3 = 5", "5"])
    );
}

#[test]
fn a_product_of_sums_is_multiplied_out() {
    let found = answer("x: i32; :expand (x + 1) * (x - 3); :explain 1");
    let terms = json!([["x ** 2", "1"], ["x", "-2"], ["(constant)", "-3"]]);
    assert_eq!(rows(&found, "polynomial"), terms);
}

#[test]
fn a_comparison_is_read_as_the_difference_of_its_sides() {
    let found = answer("x, y: i32; x + y + 3 == y + 5; :explain");
    let rows = rows(&found, "terms");
    assert_eq!(rows[2], json!(["(constant)", "3 - 5 = -2", "-2"]));
}

#[test]
fn a_step_with_no_normal_form_has_examples_that_meet_its_guard() {
    let found = answer("x: i32; :cost cpu; x / 7; :explain 1");
    let examples = rows(&found, "examples");
    assert!(
        examples
            .as_array()
            .unwrap()
            .contains(&json!(["100", "14", "14"])),
        "{examples}"
    );

    let guarded = answer("x, n: i32; x > 0 && x < n ? x % n : 1; :explain 1");
    for row in rows(&guarded, "examples").as_array().unwrap() {
        let x: i32 = row[0].as_str().unwrap().parse().unwrap();
        assert!(x > 0, "{row}");
    }
}

#[test]
fn an_opened_step_names_its_trace() {
    assert_eq!(answer("x + 0; :type y; :explain")["input"], "x + 0");
}

#[test]
fn a_wrong_rule_is_refuted() {
    let finished = run(&["--json"], "rule r: a / 2 => a >> 1\nx / 2\n:explain 1");
    assert_eq!(finished.objects().last().unwrap()["verdict"], "refuted");
    assert_eq!(finished.status, 1);
}

#[test]
fn steps_that_were_not_shown_can_be_opened() {
    let quiet = run(&["--json", "-q"], "(x + 0) * 1\n:explain 2");
    assert_eq!(quiet.objects()[1]["rule"], "mul-one");
    assert_eq!(
        answer(":set steps 1; (x + 0) * 1; :explain 2")["rule"],
        "mul-one"
    );
}

#[test]
fn the_stepper_explains_the_moves_that_stand() {
    let script = ":step (x + 0) * 1; :next; :back; :apply 2; :explain 1";
    assert_eq!(answer(script)["rule"], "mul-one");
    assert_eq!(answer(&format!("{script}; :explain 2"))["kind"], "error");
}

#[test]
fn a_step_that_does_not_exist_is_an_error() {
    for (script, words) in [
        (":explain 1", "no trace"),
        ("x + 0; :explain 0", "from 1 to 1"),
        ("x + 0; :explain 2", "from 1 to 1"),
        ("x; :explain", "no step has been made"),
        ("x + 0; :explain one", "number"),
    ] {
        let message = answer(script)["message"].to_string();
        assert!(message.contains(words), "{script}: {message}");
    }
}

#[test]
fn every_step_of_saturation_can_be_opened() {
    let script = "a, b: i32; :saturate (a + b) * (a - b) + b * b";
    let steps = answer(script)["steps"].take();
    for (position, step) in steps.as_array().unwrap().iter().enumerate() {
        let found = answer(&format!("{script}; :explain {}", position + 1));
        assert_eq!(found["after"], step["after"]);
        assert_eq!(found["verdict"], "proved");
    }
}
