//! The classes of wrong rules.

use super::judge;
use crate::mesa::Class::{Approximate, Ordinary, Special, Undefined};
use crate::prove::Verdict::{Proved, Refuted};

#[test]
fn wrong_rules_are_sorted_by_what_would_repair_them() {
    for (text, verdict, class, marks) in [
        ("(('isub', a, b), ('isub', b, a))", Refuted, Ordinary, ""),
        ("(('fsub', ('fadd', a, b), b), a)", Refuted, Ordinary, "~"),
        ("(('~fabs', a), a)", Refuted, Ordinary, ""),
        (
            "(('fabs', a), a, 'options->lower_fabs')",
            Refuted,
            Ordinary,
            "",
        ),
        (
            "(('f2f32', ('u2f64', 'a@64')), ('u2f32', a))",
            Refuted,
            Ordinary,
            "~",
        ),
        (
            "(('flt', 'a@32', float('inf')), ('flt', a, 1.0))",
            Refuted,
            Ordinary,
            "",
        ),
        (
            "(('fisnormal', 'a@32'), ('flt', 1.0, a))",
            Refuted,
            Ordinary,
            "",
        ),
        ("(('fadd', 'a@32', 0.0), a)", Refuted, Special, "nsz"),
        ("(('feq', a, a), True)", Refuted, Special, "nnan"),
        ("(('fmul', 'a@16', 0.0), 0.0)", Refuted, Special, "nsz,nnan"),
        ("(('fmin', '#a(is_nan)', b), a)", Refuted, Special, ""),
        (
            "(('fdiv', a, b), ('fmul', a, ('frcp', b)), 'options->lower_fdiv')",
            Refuted,
            Approximate,
            "~",
        ),
        (
            "(('fmul', a, 3.0), ('fmul', a, 3.01), 'options->lower_it')",
            Refuted,
            Approximate,
            "",
        ),
        (
            "(('f2f16', 'a@32'), ('f2f16_rtz', a), 'options->chop')",
            Refuted,
            Approximate,
            "",
        ),
        ("(('i2i32', ('i2imp', a)), a)", Refuted, Approximate, ""),
        (
            "(('~f2f32', ('f2f16', 'a@32')), a)",
            Proved,
            Approximate,
            "",
        ),
        ("(('udiv', 'a@8', a), 1)", Refuted, Undefined, ""),
        // Saturation makes the sides agree, and is no promise of NIR's.
        (
            "(('bcsel', ('flt', 'a@32', 0.0), 0, ('f2u32', a)), ('f2u32', a))",
            Refuted,
            Undefined,
            "",
        ),
    ] {
        let judgement = judge(text);
        assert_eq!(judgement.outcome.verdict, verdict, "{text}");

        let triage = judgement.triage.expect(text);
        assert_eq!(triage.class, class, "{text}");
        assert_eq!(triage.marks.join(","), marks, "{text}");
    }
}
