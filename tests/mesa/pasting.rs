//! Tuples that are pasted at the prompt, alone or after `:prove`.

use super::{assert_mentions, last_answer, last_object, pleat};
use serde_json::json;

#[test]
fn a_pasted_tuple_is_shown_as_algebra_and_checked() {
    let right = last_answer("(('~fadd', 'a@32', 0.0), a)");
    assert_mentions(&right, "a + 0.0 => a assuming real-math");
    assert_mentions(&right, "it is proved");

    let wrong = last_answer("(('fadd', a, 0.0), a),");
    assert_mentions(&wrong["warnings"], "it lacks the mark `nsz`");
}

#[test]
fn a_proof_gives_the_counterexample_and_the_lacking_marks() {
    let proof = last_answer(":prove (('fadd', 'a@32', 0.0),\n a)");
    assert_eq!(proof["counterexample"], json!({"a": "-0.0"}));
    assert_eq!(proof["marks"], json!(["nsz"]));
}

#[test]
fn an_error_points_into_the_tuple() {
    let error = last_answer(":prove (('fadd', ('fnag', a), 0.0), a)");
    assert_eq!(error["kind"], "error");
    assert_eq!(error["column"], 19);
}

#[test]
fn the_version_decides_whether_a_zero_matches_both() {
    const PROOF: &str = ":prove (('fadd', a, -0.0), a)";
    let text = String::from_utf8(pleat(&["-e", PROOF]).stdout).unwrap();
    assert!(text.contains("refuted"), "{text}");
    assert!(!text.contains("proved for"), "{text}");
    assert!(text.contains(":set mesa 26"), "{text}");

    let by_setting = last_answer(&format!(":set mesa 26; {PROOF}"));
    assert_eq!(by_setting["verdict"], "proved");
    let by_flag = last_object(&["--mesa", "26", "-e", PROOF]);
    assert_eq!(by_flag["verdict"], "proved");
}

#[test]
fn a_wrong_tuple_is_offered_one_of_mesas_helpers() {
    const TUPLE: &str = "(('umod', a, '#b'), ('iand', a, ('isub', b, 1)))";
    let guard = last_answer(&format!(":guard {TUPLE}"));
    assert_eq!(guard["guard"], "b(is_pos_power_of_two)");

    let refuted = last_answer(&format!(":prove {TUPLE}"));
    let repaired = refuted["repaired"].as_str().unwrap();
    assert_eq!(
        last_answer(&format!(":prove {repaired}"))["verdict"],
        "proved"
    );
}

#[test]
fn a_tuple_that_is_wrong_only_on_one_bit_is_offered_no_helper() {
    let refuted = last_answer(":prove (('ior', ('uge', 1, a), ('ieq', a, 2)), ('uge', 2, a))");
    assert_eq!(refuted["advice"], "No mark repairs it.");
}
