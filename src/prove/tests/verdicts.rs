//! Whole claims, and what is said of them.

use super::{Claim, outcome};
use crate::ir::{Arena, Assumption, Assumptions, Op, Scalar, Value};
use crate::prove::{Budget, Counterexample, Settings, Verdict, prove};
use crate::rule::TypedClaim;
use std::sync::atomic::{AtomicUsize, Ordering};

pub(super) const RIGHT: &[&str] = &[
    "(a + b) * (a - b) => a * a - b * b",
    "(a << n) * b => (a * b) << n",
    "a - a / b * b => a % b if b != 0",
    "(a: signed) * c / c => a if c != 0 assuming no-overflow",
    "(a: u64) / c / d => a / (c * d) if mulhi(c, d) == 0",
    "(a: u64) % c % d => a % d if c != 0 && c % d == 0",
    "rotl(rotl((a: u32), (c: u32)), (d: u32)) => rotl(a, c + d)",
    "(a: f16) / c => a * (1.0 / c) if bitcast<u16>(c) & 0x3ff == 0 && 0.001 < abs(c) && abs(c) < 1000.0",
    "(a: unsigned) / c < d => a < c * d if c != 0 && mulhi(c, d) == 0",
    "(a: u64) % c => a & (c - 1) if const(c) && popcount(c) == 1",
    "(a: u32) / 7 => u32(((u64(mulhi(a, 0x24924925)) + u64(a)) >> 3))",
    "min(a, b) + max(a, b) => a + b",
    "rotr(rotl((a: u16), (n: u16)), n) => a",
    "(a: i64) < (b: u64) => a < 0 || u64(a) < b",
    "a * 1.0 => a",
    "a * 2.0 => a + a",
    "-a * -(b: float) => b * a",
    "fma(a, 1.0, b) => a + b",
    "a - (a: float) => 0.0 assuming no-nan",
    "floor(ceil(a)) => ceil(a)",
    "f32(f64((a: f32))) => a",
    "i32(f64((a: i32))) => a",
    "abs(a) => bitcast<f32>(bitcast<u32>((a: f32)) & 0x7fffffff)",
    "exp((a: f64) + b) => exp(b + a)",
    "conj(conj(a)) * b => b * a",
    "(a: complex) / 1.0 => a assuming no-nan, no-signed-zero",
    "dot(v, w) => w.y * v.y + v.x * w.x",
    "table[(i: i32) + j] - table[j + i] => 0",
    "table[(i: i32)] => table[(j: i64)] if i == j",
    "g(a + 0.0) => g((a: f32)) assuming no-signed-zero",
    "{(a: i32), +, b}<L> * {c, +, d}<L> => {a * c, +, a * d + b * c + b * d, +, 2 * b * d}<L>",
    "{(a: f32), +, b}<L> * c => {a * c, +, b * c}<L> assuming real-math",
    "a / b / (c: float) => a / (b * c) assuming real-math",
    "a + c < b + (c: float) => a < b assuming real-math",
    "a * c < b * c => a > b if c < 0.0 assuming real-math",
    "sqrt(a) * sqrt(a) => a assuming real-math",
    "sqrt(a * a) => abs(a) assuming real-math",
    "1.0 / ((a: f16) + 0.0) => 1.0 / a assuming no-signed-zero",
    "copysign(1.0, (a: f32)) => a > 0.0 ? 1.0 : -1.0 assuming real-math",
    "v != 0.0 ? w / v : 0.0 => v != 0.0 ? w * (1.0 / v) : 0.0 assuming real-math",
    "ubfe((a: u32), 8, 8) => extract_u8(a, 1)",
    "ibfe((a: i32), 24, 16) => a >> 24",
    "ibitfield_extract((a: i32), 16, 16) => extract_i16(a, 1)",
    "ubitfield_extract((a: u32), 0, 32) => a",
    "bitfield_insert((a: u32), b, 8, 4) => bfi(bfm(4u32, 8), b, a)",
];

pub(super) const WRONG: &[&str] = &[
    "a - a / b * b => a % b",
    "(a: signed) * c / c => a if c != 0",
    "(a: unsigned) / c / d => a / (c * d)",
    "(a: signed) / c => a >> ctz(c) if popcount(c) == 1",
    "(a: u64) ^ 0x123456789abcdef == (a >> 7) => false",
    "a + 1 > a => true",
    "a + 0.0 => a",
    "a / 3.0 => a * (1.0 / 3.0)",
    "fma(a, b, c) => a * b + c",
    "i32(f32((a: i32))) => a",
    "a * (b: complex) / b => a",
    "table[(i: i32)] => table[j]",
    "g(a + 0.0) => g((a: f32))",
    "{(a: f32), +, b}<L> * c => {a * c, +, b * c}<L>",
    "{0, +, (a: i32)}<L> * {0, +, a}<L> => {0, +, a * a}<L>",
    "(a: float) => a * b / b assuming real-math",
    "sqrt(a * a) => a assuming real-math",
    "(a: f32) < 1234.5 => true if a * 2.0 > 2468.5 && a * 4.0 < 4938.5 assuming real-math",
    "sin(a) => a assuming real-math",
    "(a: f32) ** 2.0 > 0.0 => true assuming real-math",
    "0.0 / (a: f32) => 0.0 if !isnan(a) assuming no-signed-zero",
    "copysign(1.0, a) => sign((a: f32)) if !isnan(a) assuming no-signed-zero",
    "(a: f32) < 0.0 ? -1.0f32 : 1.0 => copysign(1.0, a) assuming real-math",
    "v != 0.0 ? 1.0 / v : 7.0 => all(v == 0.0) ? 7.0 : 1.0 / v assuming no-inf",
    "a + 1 => a if !option(fast) && used_once(a + 1)",
    "(c: bool) ? a / (b: i32) : 0 => c && b != 0 ? a / b : i32(b == 0) assuming no-undefined",
];

fn counterexample(text: &str) -> Counterexample {
    outcome(text).counterexample.unwrap()
}

#[test]
fn right_claims_are_proved() {
    let mut unproved = RIGHT.to_vec();
    unproved.retain(|text| outcome(text).verdict != Verdict::Proved);
    assert!(unproved.is_empty(), "{unproved:#?}");
}

#[test]
fn parities_are_equal_in_any_order() {
    let verdict = |text: &str| outcome(text).verdict;
    let reversed = "popcount(bitreverse((a: u64))) & 1 => popcount(a) & 1";
    let split = "popcount((a: u64) ^ b) & 1 => (popcount(a) + popcount(b)) & 1";
    let short_of_a_bit = "popcount((a: u64) ^ b) & 1 => (popcount(a) + popcount(b << 1)) & 1";
    assert_eq!(verdict(reversed), Verdict::Proved);
    assert_eq!(verdict(split), Verdict::Proved);
    assert_eq!(verdict(short_of_a_bit), Verdict::Refuted);
}

#[test]
fn wrong_claims_are_refuted_with_sides_that_differ() {
    for text in WRONG {
        let outcome = Claim::parse(text).prove(&Settings::new(Budget::QUICK));
        assert_eq!(outcome.verdict, Verdict::Refuted, "{text}");

        let found = outcome.counterexample.unwrap();
        let left = found.left.last().unwrap();
        let right = found.right.last().unwrap();
        assert_ne!(left.value, right.value, "{text}");
    }
}

#[test]
fn a_counterexample_shows_each_part_and_the_bits_of_its_inputs() {
    let found = counterexample("((x: f32) + 0.0) * 2.0 => x * 2.0");

    let mut parts = Vec::new();
    for part in &found.left {
        parts.push(format!("{} is {}", part.expression, part.value));
    }
    assert_eq!(parts, ["x + 0.0 is 0.0", "(x + 0.0) * 2.0 is 0.0"]);

    let x = &found.inputs[0];
    assert_eq!(x.value, "-0.0");
    assert_eq!(x.hex.as_deref(), Some("0x80000000"));
    assert_eq!(
        x.bits.as_deref(),
        Some("1 00000000 00000000000000000000000")
    );
}

#[test]
fn a_counterexample_is_shrunk() {
    let found = counterexample("(x: u64) / 1000 => 0");
    assert_eq!(found.inputs[0].value, "1024");
}

#[test]
fn a_counterexample_under_real_math_is_exact() {
    let found = counterexample("(x: f64) / 3.0 => x assuming real-math");
    assert_eq!(found.left[0].value, "1/3");
    assert_eq!(found.right[0].value, "1.0");
}

#[test]
fn the_smallest_set_of_assumptions_is_found() {
    let cases = [
        ("a + 0.0 => a", Some("no-signed-zero")),
        ("a * 0.0 => 0.0", Some("no-nan, no-signed-zero")),
        ("a + b - (b: float) => a", Some("real-math")),
        ("(a: signed) + 1 > a => true", Some("no-overflow")),
        ("a + 1 > a => true", None),
        ("(a: i32) / 0 => 1", None),
    ];
    for (text, expected) in cases {
        let found = outcome(text).holds_with.map(|set| set.to_string());
        assert_eq!(found.as_deref(), expected, "{text}");
    }
}

#[test]
fn a_claim_that_no_input_meets_is_unknown() {
    let vacuous = outcome("a => a + 1 if a < a");
    assert_eq!(vacuous.verdict, Verdict::Unknown);
    assert!(vacuous.typings.iter().all(|typing| typing.is_vacuous));
}

#[test]
fn a_law_of_the_math_library_is_proved_only_by_trying_every_input() {
    let of_reals = outcome("exp(a) * exp(b) => exp(a + b) assuming real-math");
    assert_eq!(of_reals.verdict, Verdict::Tested);

    let typings = outcome("exp(a) < 0.0 => false").typings;
    let by_width: Vec<Verdict> = typings.iter().map(|typing| typing.verdict).collect();
    assert_eq!(
        by_width,
        [Verdict::Proved, Verdict::Tested, Verdict::Tested]
    );
}

#[test]
fn a_claim_that_fails_only_at_irrational_numbers_is_not_proved_of_real_numbers() {
    // Some `f16` has a square that rounds to 2, and no `f32` has.
    let fails_for_floats = outcome("(x: f16) * x == 2.0 => false assuming real-math");
    assert_eq!(fails_for_floats.verdict, Verdict::Tested);

    let holds_for_floats = outcome("(x: f32) * x == 2.0 => false assuming real-math");
    assert_eq!(holds_for_floats.verdict, Verdict::Proved);
    assert!(holds_for_floats.is_of_floats());
}

#[test]
fn the_bits_of_a_real_number_are_unsupported() {
    let outcome = outcome("bitcast<u32>((a: f32) * 3.0) => 1 assuming real-math");
    assert_eq!(outcome.verdict, Verdict::Unsupported);
}

#[test]
fn cancelling_stops_the_solver() {
    let polls = AtomicUsize::new(0);
    let cancel = || polls.fetch_add(1, Ordering::Relaxed) > 8000;
    let settings = Settings {
        cancel: &cancel,
        ..Settings::new(Budget::THOROUGH)
    };

    let hard =
        Claim::parse("popcount((a: u64) ^ b) => popcount(a) + popcount(b) - 2 * popcount(a & b)");
    let outcome = hard.prove(&settings);
    assert!(outcome.is_cancelled);
    assert_eq!(outcome.verdict, Verdict::Tested);
}

/// `deep / 1 => deep`, where `deep` is `x - y + y - y + y` and so on.
fn claim_about_a_large_expression(scalar: Scalar) -> TypedClaim {
    let mut arena = Arena::default();
    let mut deep = arena.variable("x", scalar.into());
    let y = arena.variable("y", scalar.into());
    for _ in 0..10_000 {
        deep = arena.apply(Op::Sub, &[deep, y]);
        deep = arena.apply(Op::Add, &[deep, y]);
    }
    let one = arena.constant(Value::whole(scalar, 1), 1);
    let quotient = arena.apply(Op::Div, &[deep, one]);
    TypedClaim::new(arena, quotient, deep, None)
}

#[test]
fn a_step_deep_in_a_large_expression_is_proved() {
    let cases = [
        (Scalar::I64, Assumption::NoOverflow.into()),
        (Scalar::F32, Assumptions::NONE),
        (Scalar::F64, Assumption::RealMath.into()),
    ];
    for (scalar, assuming) in cases {
        let claim = claim_about_a_large_expression(scalar);
        let outcome = prove(&[claim], assuming, &Settings::new(Budget::QUICK));
        assert_eq!(outcome.verdict, Verdict::Proved, "{scalar}");
    }
}
