//! What a rule claims: its sizes, its lanes, its helpers, and how versions of NIR differ in those.

use super::{advice, judge_in, rule, verdict};
use crate::ir::Op;
use crate::prove::Verdict;
use crate::rule::Dialect;

/// The type of the first variable in each case of the rule.
fn types(text: &str) -> Vec<String> {
    let mut types = Vec::new();
    for case in rule(text).cases(&Dialect::default()).unwrap() {
        let arena = &case.claim.arena;
        let search = arena.walk(case.claim.left);
        let variable = search.into_iter().find(|&id| arena.op(id) == Op::Var);
        types.push(arena.ty(variable.unwrap()).to_string());
    }
    types
}

#[test]
fn each_legal_size_is_tried() {
    assert_eq!(
        types("(('iadd', a, 0), a)"),
        ["i32", "i16", "i64", "i8", "bool"]
    );
    assert_eq!(types("(('fneg', ('fneg', a)), a)"), ["f32", "f16", "f64"]);
    assert_eq!(types("(('iand', a, 1.0), a)"), ["i32", "i16", "i64"]);
    assert_eq!(types("(('fmul', a, 0.1), a)"), ["f64"]);
    assert_eq!(types("(('extract_u8', a, 3), a)"), ["i32", "i64"]);
    assert_eq!(types("(('fdot3', 'a@16', b), 'a.x')"), ["f16x3"]);

    assert_eq!(verdict("(('ishl', 'a@32', 32), a)"), Verdict::Proved);
    assert_eq!(verdict("(('ishl', a, 32), a)"), Verdict::Refuted);
    assert_eq!(verdict("(('ilt', 'a@1', False), a)"), Verdict::Proved);
}

#[test]
fn conditions_mean_what_they_do_in_nir() {
    for (text, expected) in [
        ("(('fisfinite(ninf)', a), ('feq', a, a))", Verdict::Proved),
        // The two products overflow only where all four halves are the least value.
        (
            "(('sdot_2x16_iadd_sat', '#a', '#b', c), ('iadd_sat', ('sdot_2x16_iadd', a, b, 0), c))",
            Verdict::Refuted,
        ),
        // A range helper lets NaN and -0.0 through.
        ("(('fge', 'a(is_not_negative)', 0), True)", Verdict::Refuted),
        (
            "(('fge', 'a(is_a_number_not_negative)', 0), True)",
            Verdict::Proved,
        ),
        ("(('ige', 'a(is_not_negative)', 0), True)", Verdict::Proved),
        // A float zero in a search matches both zeros, and an integer one only its own bits.
        ("(('bcsel', a, 0.0, 0.0), 0.0)", Verdict::Refuted),
        ("(('bcsel', a, 0, 0), 0)", Verdict::Proved),
        (
            "(('ult', ('iand', a, '#b(is_ult_32)'), 32), True)",
            Verdict::Proved,
        ),
        (
            "(('ult', ('iand', 'b@32', '#b(is_ult_32)'), 32), True)",
            Verdict::Refuted,
        ),
        (
            "(('iadd(only_lower_8_bits_used)', ('iand', 'a@32', 0xff), b), ('iadd', a, b))",
            Verdict::Proved,
        ),
        (
            "(('iadd(only_lower_16_bits_used)', ('iand', 'a@32', 0xff), b), ('iadd', a, b))",
            Verdict::Refuted,
        ),
        (
            "(('ilt', a, ('iadd(no_signed_wrap)', 'a@32', 1)), True)",
            Verdict::Proved,
        ),
        ("(('iand', 'a@bool32', 1.0), ('b2f', a))", Verdict::Proved),
        (
            "(('fabs', 'a@32'), ('iand', a, 0x7fffffff))",
            Verdict::Proved,
        ),
        // Bits that are only passed on may look like NaNs and still differ.
        (
            "(('bcsel', a, 'b@32', ('ior', c, 0x7fc00000)), ('bcsel', a, b, float('nan')))",
            Verdict::Refuted,
        ),
    ] {
        assert_eq!(verdict(text), expected, "{text}");
    }
}

#[test]
fn every_lane_that_nir_can_match_counts() {
    for (text, expected) in [
        (
            "(('fneg', ('vec2', a, b)), ('vec2', ('fneg', a), ('fneg', b)))",
            Verdict::Proved,
        ),
        (
            "(('fneg', ('vec2', a, b)), ('vec2', ('fneg', a), b))",
            Verdict::Refuted,
        ),
        ("(('fneg', ('vec2', a, b)), ('fneg', a))", Verdict::Refuted),
        (
            "(('iadd', ('vec2', a, b), c), ('vec2', ('iadd', a, 'c.x'), ('iadd', b, 'c.y')))",
            Verdict::Proved,
        ),
        (
            "(('iadd', ('vec2', a, b), c), ('vec2', ('iadd', a, 'c.x'), ('iadd', b, 'c.x')))",
            Verdict::Refuted,
        ),
        ("(('iadd', a, b), ('iadd', 'a.x', b))", Verdict::Refuted),
        (
            "(('fneg', ('fsum2', a)), ('fneg', ('fadd', 'a.x', 'a.y')))",
            Verdict::Proved,
        ),
        (
            "(('fdot2_replicated', a, b), ('fdot2_replicated', b, a))",
            Verdict::Proved,
        ),
        // On a vector, the replacement has too few lanes.
        (
            "(('fadd', a, b), ('fsum2', ('vec2', a, b)))",
            Verdict::Refuted,
        ),
        // Past its matched lanes, a variable reads lane 0 of a vector that may be longer.
        ("(('vec2', a, a), a)", Verdict::Refuted),
        ("(('vec2', a, a), 'a.xx')", Verdict::Proved),
        (
            "(('fadd', '#a(is_any_comp_nan)', b), float('nan'))",
            Verdict::Refuted,
        ),
    ] {
        assert_eq!(verdict(text), expected, "{text}");
    }
}

#[test]
fn advice_says_when_lanes_are_the_cause() {
    let too_wide = advice("(('vec2', a, a), a)");
    assert!(too_wide.contains("lane 0 of the vector that a was taken from"));

    let only_on_scalars = advice("(('iadd', a, b), ('iadd', 'a.x', b))");
    assert!(only_on_scalars.contains("right where the root has one lane"));
}

#[test]
fn recent_nir_tells_zeros_apart_and_tests_every_use() {
    let recent = Dialect {
        tells_zeros_apart: true,
        tests_every_use: true,
        ..Dialect::default()
    };
    for text in [
        "(('fadd', a, -0.0), a)",
        "(('ult', ('iand', 'b@32', '#b(is_ult_32)'), 32), True)",
    ] {
        assert_eq!(verdict(text), Verdict::Refuted, "{text}");
        assert_eq!(
            judge_in(&recent, text).outcome.verdict,
            Verdict::Proved,
            "{text}"
        );
    }
}

#[test]
fn a_wide_boolean_is_zero_or_minus_one() {
    let old = Dialect {
        has_wide_booleans: true,
        ..Dialect::default()
    };
    let verdict = |text| judge_in(&old, text).outcome.verdict;
    assert_eq!(verdict("(('ineg', ('b2i', a)), a)"), Verdict::Proved);
    assert_eq!(verdict("(('b2i', a), a)"), Verdict::Refuted);
}
