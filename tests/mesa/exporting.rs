//! `:nir`, which writes expressions and rules as tuples.

use super::{assert_mentions, last_answer};

#[test]
fn nir_writes_tuples() {
    for (script, tuple) in [
        (
            "x: f32; :nir x > 0.0 ? sat(x) : 1.5",
            "('bcsel', ('flt', 0.0, 'x@32'), ('fsat', 'x'), 1.5)",
        ),
        (
            "x: u8; n: i64; :nir i32(x >> n)",
            "('u2u32', ('ushr', 'x@8', ('u2u32', 'n@64')))",
        ),
        (":nir a - b + b => a", "(('iadd', ('isub', a, b), b), a)"),
        (
            ":nir (a: f32) + 0.0 => a assuming no-signed-zero",
            "(('fadd(nsz)', 'a@32', 0.0), a)",
        ),
        (
            ":nir -(a - c) => c - a if const(c) && used_once(a - c) && option(flip)",
            "(('ineg', ('isub(is_used_once)', a, '#c')), ('isub', c, a), 'options->flip')",
        ),
        (
            ":nir -((a: f32) + 0.0) => -a assuming no-signed-zero",
            "(('fneg(nsz)', ('fadd(nsz)', 'a@32', 0.0)), ('fneg', a))",
        ),
        ("(('fneg', 'a@16'), a); :nir nir-1", "(('fneg', 'a@16'), a)"),
    ] {
        assert_eq!(last_answer(script)["text"], tuple);
    }
}

#[test]
fn what_nir_cannot_say_is_an_error() {
    for (script, cause) in [
        (":nir tan(1.0 * x)", "no opcode for `tan"),
        (":nir a % b => a if a == 5", "no helper for `a == 5`"),
    ] {
        assert_mentions(&last_answer(script)["message"], cause);
    }
}

#[test]
fn a_tuple_that_says_less_or_more_than_the_claim_draws_a_warning() {
    let fewer_types = last_answer(":nir a % b => a if a == 0");
    assert_mentions(&fewer_types["warnings"], "some of its types are left out");

    let both_zeros = last_answer(":nir (a: f32) + -0.0 => a");
    assert_mentions(
        &both_zeros["warnings"],
        "as NIR reads it, this rule is refuted",
    );
}
