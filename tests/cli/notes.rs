//! What a trace says beside its steps is true.

use super::{answer, transcript};

fn said(script: &str) -> String {
    transcript(&[], script)
        .replace('‾', "")
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn a_held_back_step_is_called_wrong_only_with_a_witness() {
    let exact = said("x: f32; x + x + x");
    assert!(
        exact.contains("found no input that breaks it") && !exact.contains("wrong"),
        "{exact}"
    );
    assert!(said("x: f32; x + 0.0").contains("is wrong for x = -0.0"));
}

#[test]
fn the_witness_of_a_held_back_step_breaks_it() {
    for expression in [
        "x * 0.0",
        "x - x",
        "x / 3.0 * 3.0",
        "1.0 / (x + 0.0)",
        "x * 0.1 * 0.3",
    ] {
        for note in answer(&format!("x: f32; {expression}"))["held_back"]
            .as_array()
            .unwrap()
        {
            let value_of = |form: &str| {
                answer(&format!(
                    "x: f32; :eval f32({form}) at x = {}",
                    note["breaks_at"]["x"].as_str().unwrap()
                ))["value"]
                    .take()
            };
            assert_ne!(
                value_of(expression),
                value_of(note["result"].as_str().unwrap()),
                "{note}"
            );
        }
    }
}

#[test]
fn a_test_of_bits_is_told_the_right_way_round() {
    for (expression, words) in [
        ("x == 4 || x == 6", "the bits 0xfffffffd of x are 0x4"),
        ("x != 4 && x != 6", "the bits 0xfffffffd of x are not 0x4"),
        (
            "x & 3 == y & 3 && x & 12 == y & 12",
            "x and y agree in the bits 0xf",
        ),
        (
            "x & 3 != y & 3 || x & 12 != y & 12",
            "x and y differ somewhere in the bits 0xf",
        ),
    ] {
        let trace = said(&format!("x, y: i32; {expression}"));
        assert!(trace.contains(words), "{trace}");
    }
}

#[test]
fn a_negative_power_of_an_integer_draws_a_warning() {
    for (expression, warns) in [
        ("x * 10**(-3)", true),
        ("x + 2 ** -1 * 4", true),
        ("10 ** -3", true),
        ("x * n ** -2", true),
        ("x * 10.0 ** -3", false),
        ("x * (-1) ** -3", false),
        ("x ** -3", false),
    ] {
        let warnings = answer(&format!("x: f64; n: i32; {expression}"))["warnings"].to_string();
        assert_eq!(warnings.contains("negative power"), warns, "{expression}");
    }
}

#[test]
fn cases_uses_only_the_rules_that_are_on() {
    let result = |enabled: &str| {
        answer(&format!(
            "x: i32; :disable all; :enable {enabled}; x >= 0 ? x : abs(x) + 0"
        ))["result"]
            .take()
    };
    assert_eq!(result("cases"), "x >= 0 ? x : abs(x) + 0");
    assert_eq!(result("cases, add-zero, abs-nonnegative"), "abs(x)");
}

#[test]
fn a_sentence_is_about_the_expression_in_hand() {
    for (expression, words) in [
        ("max(p, q) <= p", "is at most p just when q is."),
        ("max(q, p * q) <= q", "is at most q just when p * q is."),
        ("-(~(p * q))", "~(p * q) is -(p * q) - 1"),
        ("p * 3 * -5", "multiply by 3 * (-5) at once"),
        ("floordiv(p, 8)", "8 is 2**3,"),
        ("~p | ~q", "De Morgan's law"),
    ] {
        let trace = said(&format!("p, q: i32; {expression}"));
        assert!(trace.contains(words), "{trace}");
    }
}

#[test]
fn only_a_rules_variables_in_braces_are_filled_in() {
    let rule = "# Halves {a}, not a or {b}, {0, +, {a}}, {a:power} or {.\nrule r: a * 2 / 2 => a\n";
    let trace = said(&format!("{rule}y * 2 / 2"));
    let filled = "Halves y, not a or {b}, {0, +, y}, a power of two or {.";
    assert!(trace.contains(filled), "{trace}");

    let shown = answer(&format!("{rule}:rule r"))["description"].take();
    let general = "Halves `a`, not a or {b}, {0, +, `a`}, a power of two or {.";
    assert_eq!(shown, general);
}
