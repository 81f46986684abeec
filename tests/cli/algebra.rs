//! `:expand`, `:factor` and `:diff`, and multiplying out in the stepper.

use super::answer;

#[track_caller]
fn assert_gives(command: &str, expected: &str) {
    let found = answer(&format!("x, y: i32; n: i8; f, g: f64; {command}"));
    assert_eq!(found["result"], expected, "{command}: {found}");
}

#[test]
fn expanding_gives_the_terms_by_falling_powers() {
    assert_gives(":expand (x + 1) * (x + 2)", "x ** 2 + 3 * x + 2");
    assert_gives(":expand (x - y) ** 2", "x ** 2 - 2 * x * y + y ** 2");
    assert_gives(":expand abs((x + 1) * (x - 1))", "abs(x ** 2 - 1)");
    // 16 * 16 is 0 in 8 bits.
    assert_gives(":expand (n + 16) * (n - 16)", "n ** 2");
}

#[test]
fn factoring_splits_as_far_as_it_can() {
    assert_gives(":factor 2 * x ** 3 - 2 * x", "2 * x * (x - 1) * (x + 1)");
    assert_gives(":factor 6 * x * x + 5 * x + 1", "(2 * x + 1) * (3 * x + 1)");
    assert_gives(":factor x * y + x + y + 1", "(x + 1) * (y + 1)");
    assert_gives(
        ":factor x ** 4 - y ** 4",
        "(x - y) * (x + y) * (x ** 2 + y ** 2)",
    );
    assert_gives(":factor x * x + 1", "x * x + 1");
}

#[test]
fn a_step_on_floats_says_that_it_assumes_real_math() {
    let found = answer("f: f32; :expand (f + 1) * (f + 2)");
    assert_eq!(found["steps"][0]["assumes"][0], "real-math");
}

#[test]
fn derivatives_are_simplified() {
    assert_gives(":diff 1 / f wrt f", "-1.0 / (f * f)");
    assert_gives(":diff sin(f * g) wrt f", "cos(f * g) * g");
    assert_gives(":diff g wrt f", "0.0");
    assert_gives(":diff x * x + y wrt x", "x * 2");
}

#[test]
fn what_has_no_derivative_is_an_error() {
    for (script, cause) in [
        ("x: i32; :diff x / 2 wrt x", "no derivative of `x / 2`"),
        ("x: f32; :diff x < 1 wrt x", "a condition"),
        ("x: f32; :diff x wrt y", "no variable"),
        ("x: f32; :diff x", "`wrt`"),
        ("x: f32; :diff sqrt(x - x) wrt x", "gives NaN"),
    ] {
        let found = answer(script);
        let message = found["message"].as_str().expect(script);
        assert!(message.contains(cause), "{script}: {message}");
    }
}

#[test]
fn the_stepper_can_multiply_out() {
    let state = answer("x, y: i32; :step (x + 1) * (y + 2) + 0");
    assert_eq!(state["moves"][0]["rule"], "add-zero");
    assert_eq!(state["expansions"][0]["before"], "(x + 1) * (y + 2)");
    assert_gives(":step (x + 1) * (y + 2); :apply 1", "x * y + 2 * x + y + 2");
}

#[test]
fn no_step_of_a_derivative_is_called_refuted() {
    let derivative = "f: f64; :diff f * f * sin(f) + f / 2 wrt f";
    let steps = answer(derivative)["steps"].as_array().unwrap().clone();
    for (position, step) in steps.iter().enumerate() {
        let opened = answer(&format!("{derivative}; :explain {}", position + 1));
        let is_calculus = step["rule"] == "differentiate";
        let expected = if is_calculus { "unknown" } else { "proved" };
        assert_eq!(opened["verdict"], expected, "{opened}");
    }
}

#[test]
fn the_expansions_are_listed_after_the_moves_and_numbered_on() {
    let text = super::run(&[], ":step (x + 1) * (y + 2) ^ 0").stdout;
    let (moves, expansions) = text.split_once("but you can:\n").expect("an offer");
    let number = moves.matches("\n  [").count() + 1;
    assert!(number > 1, "{text}");
    assert!(
        expansions.starts_with(&format!("  [{number}] multiply-out")),
        "{text}"
    );
}
