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
        (
            "x == 4 || x == 6",
            "true just when x agrees with 0x4 in all but bit 1",
        ),
        (
            "x != 4 && x != 6",
            "false just when x agrees with 0x4 in all but bit 1",
        ),
        (
            "x & 3 == y & 3 && x & 12 == y & 12",
            "true just when x agrees with y in bits 0..3",
        ),
        (
            "x & 3 != y & 3 || x & 12 != y & 12",
            "false just when x agrees with y in bits 0..3",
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

/// Each expression's trace has the words beside it.
fn assert_says(start: &str, cases: &[(&str, &str)]) {
    for (expression, words) in cases {
        let trace = said(&format!("{start}; {expression}"));
        assert!(trace.contains(words), "{expression}: {trace}");
    }
}

#[test]
fn solving_says_what_is_done_to_both_sides() {
    assert_says(
        "x, y: i32; b: u8",
        &[
            ("x + 5 == 12", "Subtract 5 from both sides."),
            ("x + y - 1 == y", "and cancels. Add 1 to both sides."),
            ("x * 3 == 12", "Divide both sides by 3."),
            ("b * 3 == 10", "inverse modulo 2**8: 3 * 171 wraps to 1."),
            ("b * 3 == 10", "10 * 171 wraps to 174."),
            (
                ":assume no-overflow; 7 - x * 2 < y - x * 2",
                "x is on both sides",
            ),
        ],
    );
}

#[test]
fn a_fact_is_in_plain_words_and_names_the_guard_that_it_comes_from() {
    assert_says(
        "x, y: i32; b: u8",
        &[
            (
                "x > 5 ? (x > 3 ? y : 1) : 0",
                "matters only where x > 5 is true. Here x is at least 6,",
            ),
            (
                "x > 5 ? y : (x > 9 ? 1 : x)",
                "matters only where x > 5 is false. Here x is at most 5,",
            ),
            (
                "y > 0 ? (x > 0 ? x % 8 : 9) : x",
                "matters only where x > 0 is true. Here x >= 0.",
            ),
            (
                "x > 5 ? (x * x != y ? (x * x * x != y ? (x > 3 ? y : 1) : 2) : 3) : 0",
                "is true and the conditions further out allow it. Here x is at least 6,",
            ),
            (
                "x < y ? (y < x ? 7 : y) : 1",
                "Here y - x is at least 1, so this is false.",
            ),
            ("x * 4 == 1", "x * 4 is a multiple of 4"),
            ("(x | 1) == 2", "x | 1 is odd"),
            ("b < 256", "b has type u8, which holds 0 to 255"),
        ],
    );
    let shared = said("x: i32; let t = (x & 255) / 8 in x > 0 ? t : -t");
    assert!(
        shared.contains("div-pow2") && !shared.contains("matters only"),
        "{shared}"
    );
}

#[test]
fn a_note_names_the_law_that_its_step_leans_on() {
    assert_says(
        "x, y: i32",
        &[
            ("123 - ~x", "~x is -x - 1."),
            ("x * y / (y * x)", "The commutative law"),
            ("(x & 4) == x", "x has 0 in all but bit 2"),
        ],
    );
}

#[test]
fn two_operands_that_meet_have_one_reason_for_their_conversions() {
    assert_eq!(said("x: i32; u: u32; x < u").matches("promotes").count(), 1);
}

#[test]
fn wrapping_is_named_where_a_step_relies_on_it() {
    assert_says(
        "x: i32; b: u8",
        &[
            ("x >= 1 && x <= 100", "Subtracting 1 turns 1 into 0"),
            ("x < -5 || x > 9", "Adding 5 turns -5 into 0"),
            ("x >= 0 && x <= 100", "a negative number wraps"),
            ("200u8 + 100", "would be 300, which wraps to 44 in u8"),
            ("7 / 2", "rounds toward 0"),
        ],
    );
}

#[test]
fn strength_reduction_accounts_for_each_constant_that_it_shows() {
    assert_says(
        "x: i32; u: u32; :cost cpu",
        &[
            ("x * 8", "8 is 2**3,"),
            ("x * 7", "7 is 2**3 - 1,"),
            ("x / 7", "rounds up to 2454267027"),
            ("x / 7", "wraps to -1840700269"),
            ("u / 7", "wraps to 613566757"),
        ],
    );
}

#[test]
fn a_witness_shows_what_its_cure_rules_out() {
    assert_says(
        "x, y: f32; i, j: i32",
        &[
            (
                "x - x",
                "x = nan, where x - x is nan, not 0.0. Allow it with :assume no-nan",
            ),
            ("x + 0.0", "where x + 0.0 is 0.0, not -0.0."),
            ("x * 0.0", ":assume no-nan, no-signed-zero"),
            ("i + 5 < 12", "where i + 5 overflows."),
            ("i * 6 == 12", "i = -2147483646, where i * 6 overflows."),
            ("min(i, j) + 1 < min(i, j)", "min(i, j) + 1 overflows."),
            ("i / i", "where i / i divides by zero."),
        ],
    );
    let rounding = answer("x, y: f32; x + y - y")["held_back"][0].take();
    for value in rounding["breaks_at"].as_object().unwrap().values() {
        let number: f32 = value.as_str().unwrap().parse().unwrap();
        assert!(number.is_finite() && number != 0.0, "{rounding}");
    }
}

#[test]
fn a_caret_draws_a_warning_just_where_a_power_was_likely_meant() {
    let warns = |text: &str| said(&format!("i, j: i32; {text}")).contains("not a power");
    let powers = "x^2 + 2*x + 1; 2^10; 10 ^ 6; 3^4; 2^i; 2^(n + 1); (x + 1) ^ 2; (i + j)^2; i^3; 3 * i ^ 2 + 1";
    for text in powers.split("; ") {
        assert!(warns(text), "{text}");
    }
    let xors = "i ^ 2; i^255; i^j; x ^ y; x^1; x ^ 0x2; 0b10^0b11; 12 ^ 5; (i + 1) ^ 2; i ^ (2 + j); 2 ^ i";
    for text in xors.split("; ") {
        assert!(!warns(text), "{text}");
    }
}
