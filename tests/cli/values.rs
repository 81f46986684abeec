//! Kinds of fault that optimizers have shipped. Each expression is evaluated as written and as simplified by both
//! engines, and all must give the value that was worked out from the language's definition.

use super::{answer, run};

const CASES: &[(&str, &str, &str, &str)] = &[
    // A negation moved across a division.
    ("x: u16", "-(x / 5)", "x = 10", "65534"),
    ("x: i8", "-x / 4", "x = -128", "-32"),
    ("x: i8", "-(x / -128)", "x = -128", "-1"),
    ("x, y: i8", "-x / -y", "x = -128, y = 2", "64"),
    // Division taken as exact, or as rounding down.
    ("x: i16", "x / 4 * 4", "x = -7", "-4"),
    ("x: i16", "x / 8", "x = -1", "0"),
    ("x: i16", "x % 8", "x = -3", "-3"),
    (
        "x: i32",
        ":assume no-overflow; (x * 8 + 3) / 8",
        "x = -1",
        "0",
    ),
    ("x: i8", "x * 6 / 3", "x = 50", "14"),
    ("x, y: i8", "x - x / y * y", "x = 5, y = 0", "5"),
    // A shift count that wraps.
    ("x: u8", "x << 5 << 5", "x = 255", "0"),
    ("x: u8", "x >> 9", "x = 6", "3"),
    ("x: i8", "x >> 5 >> 5", "x = -1", "-1"),
    ("x, n: u8", "x << n + 4", "x = 1, n = 5", "2"),
    ("x: u32", "x >> 35 << 35", "x = 15", "8"),
    // Overflow assumed away.
    ("x: i8", "x + 1 > x", "x = 127", "false"),
    ("x: i8", "abs(x) >= 0", "x = -128", "false"),
    ("x: i8", "min(x + 2, 10) - 2", "x = 127", "127"),
    (
        "x, y: i8",
        ":assume no-overflow; y != 0 && x + y > x || y == 0",
        "x = 127, y = 0",
        "true",
    ),
    // A choice taken for one of its arms.
    ("x, y: i32", "min(x, y) < x", "x = 1, y = 0", "true"),
    ("x, y: i32", "x <= min(x, y)", "x = 1, y = 0", "false"),
    // A promise taken out of the arm that makes it.
    (
        "x, y: i32",
        ":assume no-undefined; (y != 0 ? x / y : 7) + i32(y == 0)",
        "x = 1, y = 0",
        "8",
    ),
    // The sign of a zero, and NaN.
    ("x: f32", "x + 0.0", "x = -0.0", "0.0"),
    ("x: f32", "0.0 - x", "x = 0.0", "0.0"),
    ("x, y: f64", "-(x - y)", "x = 1.0, y = 1.0", "-0.0"),
    ("x, y: f64", "-(y * (x - 2.0))", "x = 2.0, y = 1.0", "-0.0"),
    ("x, y: f64", "-(y * (x * 2.0))", "x = 0.0, y = 1.0", "-0.0"),
    ("x: f32", "-x - 4.0", "x = -4.0", "0.0"),
    ("x: f16", "x * 0.0", "x = -2.0", "-0.0"),
    ("x, y: f32", "x == y ? x : y", "x = 0.0, y = -0.0", "0.0"),
    ("x: f32", "x < 0.0 ? -x : x", "x = -0.0", "-0.0"),
    ("x, y: f32", "!(x < y)", "x = nan, y = 1.0", "true"),
    ("x: f64", "x - x", "x = inf", "nan"),
    ("x: f32", "max(min(x, 1.0), 0.0)", "x = nan", "1.0"),
    // Rounding regrouped, or done in the wrong type.
    ("x: f32", "x + 1e8 - 1e8", "x = 1.0", "0.0"),
    ("x: i32", "i32(f32(x))", "x = 16777217", "16777216"),
    ("x: i32", "f32(x) == 16777216.0", "x = 16777217", "true"),
    ("x: i16", "u8(f32(x))", "x = 300", "255"),
    ("x: f64", "f64(f32(x))", "x = 0.1", "0.10000000149011612"),
    // Signs in conversions and comparisons.
    ("x: i8", "u32(x) < 256", "x = -1", "false"),
    ("x: i8", "i32(u8(x))", "x = -1", "255"),
    ("x: i64; y: u64", "x < y", "x = -1, y = 0", "true"),
    // Brackets that a printer may drop.
    (
        "x, y, z: i32",
        "x - (y & z) - (y - z)",
        "x = 9, y = 6, z = 3",
        "4",
    ),
    ("x, y, z: i32", "x * (y / z)", "x = 4, y = 3, z = 2", "4"),
    ("x, y: f64", "(-x) ** y", "x = 2.0, y = 2.0", "4.0"),
    (
        "x, y, z: f32",
        "x / (y * z)",
        "x = 8.0, y = 2.0, z = 2.0",
        "2.0",
    ),
    ("x, y, z: u8", "x << (y >> z)", "x = 1, y = 4, z = 1", "4"),
    // Recurrences under wrap-around.
    (
        "x: u8",
        "{x, +, 3}<L> * {1u8, +, 7}<L>",
        "x = 5, L = 1000",
        "181",
    ),
];

#[test]
fn simplifying_keeps_the_value_where_optimizers_have_lost_it() {
    for (declarations, statements, input, expected) in CASES {
        let (setting, expression) = statements.rsplit_once("; ").unwrap_or(("", statements));
        let script = format!(
            "{declarations}; {setting}; :eval {expression} at {input}; {expression}; :eval _ at {input}; :saturate {expression}; :eval _ at {input}"
        );
        let values: Vec<_> = run(&["--json", "-q"], script)
            .objects()
            .into_iter()
            .step_by(2)
            .map(|object| object["value"].clone())
            .collect();
        assert_eq!(values, [*expected; 3], "{expression}");
    }
}

#[test]
fn sharing_does_not_blow_up() {
    let lets: String = (1..200)
        .map(|level| format!("let t{level} = t{0} * t{0} + y in ", level - 1))
        .collect();
    let found = answer(&format!("x, y: f64; let t0 = x in {lets}t199"));
    assert!(found["ops_after"] == 398 && found["result"].as_str().unwrap().len() < 10_000);
}

#[test]
fn habits_from_other_languages_are_understood() {
    for (typed, plain) in [
        ("True and not False", "true"),
        ("np.abs(-3)", "3"),
        ("1U + 1", "2"),
        ("float32(1) / 4", "0.25"),
        (">>> 6 × 7 − 2", "40"),
        ("» 1\u{a0}≤\t2", "true"),
    ] {
        assert_eq!(
            run(&["-q"], typed)
                .stdout
                .trim()
                .trim_end_matches("u32")
                .trim_end_matches("f32"),
            plain,
            "{typed}"
        );
    }
}

#[test]
fn a_loop_variable_has_the_value_that_running_the_loop_gives() {
    let script =
        "i, s, q: u8; :loop L (i = 3, s = 1, q = 0) { q += s * i, s += 2 * i + 1, i += 5 }";
    let mut i = 3u8;
    let mut s = 1u8;
    let mut q = 0u8;
    for _ in 0..777 {
        q = q.wrapping_add(s.wrapping_mul(i));
        s = s.wrapping_add(i.wrapping_mul(2)).wrapping_add(1);
        i = i.wrapping_add(5);
    }
    assert_eq!(
        answer(&format!("{script}; :eval vec(i, s, q) at L = 777"))["value"],
        format!("vec({i}, {s}, {q})")
    );
}

#[test]
fn two_comparisons_of_one_pair_are_related() {
    for (condition, result) in [
        ("(a == b) ^ (b != a)", "true"),
        ("(a < b) == (b <= a)", "false"),
        ("(a < b) ^ (a < c)", "(a < b) ^ (a < c)"),
        ("(x < y) ^ (y <= x)", "(x < y) ^ (y <= x)"),
    ] {
        assert_eq!(
            answer(&format!("a, b, c: i8; x, y: f32; {condition}"))["result"],
            result
        );
    }
}

#[test]
fn the_built_in_rules_come_to_an_end() {
    let product = ["{b, +, a}<L>"; 11].join(" * ");
    for expression in [
        "-(a + c << 3) - -~b",
        "{b, +, a}<L> ** 9",
        "{b, +, a, +, c}<L> ** 5",
        &product,
    ] {
        let found = answer(&format!("a, b, c: u32; {expression}"));
        assert!(
            found["kind"] == "simplify" && found.get("warnings").is_none(),
            "{expression}"
        );
    }
}

#[test]
fn saturation_may_find_that_lanes_are_equal() {
    for (expression, operations) in [
        ("vec(a * (b + c), a * b + c * a)", 2),
        ("vec(max(a, min(b, c)), min(max(a, b), max(a, c)))", 2),
        ("vec((a + 1) * b, a * b + b) + vec(a, b)", 4),
    ] {
        assert_eq!(
            answer(&format!("a, b, c: i32; :saturate {expression}"))["ops_after"],
            operations,
            "{expression}"
        );
    }
}

#[test]
fn real_math_does_school_algebra_and_loses_no_small_term() {
    for (expression, result) in [
        ("(x + 1.0) * (x + 1.0) - (x - 1.0) * (x - 1.0)", "x * 4.0"),
        ("x * x + 2.0 * x * y + y * y", "(x + y) * (x + y)"),
        ("(x * x - y * y) / (x - y)", "x + y"),
        ("1.0 - 1.0 / (1.0 + x)", "x / (1.0 + x)"),
        ("sqrt(4.0 * x) * 0.5", "sqrt(x)"),
        ("(2.0 + (2.0 - y)) / 2.0", "2.0 - y * 0.5"),
        // This is x * x + x, whose x would be lost in the coefficient 1e20 + 1.0.
        (
            "(x + 1e20) * (x + 1.0) - x * 1e20 - 1e20",
            "(x + 1e20) * (x + 1.0) - x * 1e20 - 1e20",
        ),
    ] {
        assert_eq!(
            answer(&format!("x, y: f64; :assume real-math; {expression}"))["result"],
            result
        );
    }
}

#[test]
fn a_subnormal_fma_rounds_once() {
    // The product is just below half of the last place, and a sum in `f64` would make a tie of that.
    let value = super::answer(
        ":eval bitcast<u32>(fma(0x1.000002p-75f32, 0x1.fffffcp-76f32, 0x1.000004p-127f32))",
    );
    assert_eq!(value["value"], 0x40_0001.to_string());
}
