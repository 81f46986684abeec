//! The marks and promises on single instructions.

use super::{advice, rule, verdict};
use crate::mesa::notation::{NodeIndex, Transform};
use crate::prove::Verdict;

/// Takes one mark off the instruction at `at`, and checks that the rule is then refuted with advice to put it back.
fn assert_mark_is_needed(mut rule: Transform, at: NodeIndex, position: usize) {
    let mark = rule.nodes[at].conditions.remove(position);
    let text = rule.to_string();
    assert_eq!(verdict(&text), Verdict::Refuted, "{text}");

    // The same mark on the root may repair the rule too, and the root is tried first.
    let advice = advice(&text);
    let is_advised_on = |at: NodeIndex| {
        let instruction = &rule.text(at)[..12];
        advice.contains(&format!("the mark `{}` on `{instruction}", mark.name()))
    };
    assert!(
        is_advised_on(at) || is_advised_on(rule.search),
        "{text}: {advice}"
    );
}

#[test]
fn advice_names_the_instruction_that_lacks_a_mark() {
    for text in [
        "(('iand', ('flt(nnan)', a, 'b@16'), ('flt(nnan)', a, c)), ('flt', a, ('fmin', b, c)))",
        "(('fneg', ('fadd(nsz)', 'a@16', 0.0)), ('fneg', a))",
        "(('inot', ('fisfinite(ninf)', 'a@16')), ('fneu', a, a))",
        "(('vec2', ('fadd(nsz)', 'a@16', 0.0), ('fadd(nsz)', b, 0.0)), ('vec2', a, b))",
        "(('fmul(nsz,nnan)', 'a@16', 0.0), 0.0)",
    ] {
        assert_eq!(verdict(text), Verdict::Proved, "{text}");
        let rule = rule(text);
        for (at, node) in rule.search_nodes().iter().enumerate() {
            for position in 0..node.conditions.len() {
                assert_mark_is_needed(rule.clone(), at, position);
            }
        }
    }
}

#[test]
fn a_mark_binds_one_instruction() {
    for (text, expected) in [
        (
            "(('fadd', ('fmul(nsz)', 'a@16', b), 0.0), ('fmul', a, b))",
            Verdict::Refuted,
        ),
        (
            "(('fadd(nsz)', ('frcp', ('fadd', 'a@16', 0.0)), b), ('fadd', ('frcp', a), b))",
            Verdict::Refuted,
        ),
        (
            "(('frcp(nsz)', ('fadd', 'a@16', 0.0)), ('frcp', a))",
            Verdict::Proved,
        ),
        // What an arm promises holds only where it is chosen.
        (
            "(('bcsel', c, ('feq(nnan)', 'a@16', a), ('feq', a, a)), True)",
            Verdict::Refuted,
        ),
        (
            "(('ult', ('iadd(no_unsigned_wrap)', 'a@8', b), a), False)",
            Verdict::Proved,
        ),
        (
            "(('ult', ('iadd(no_signed_wrap)', 'a@8', b), a), False)",
            Verdict::Refuted,
        ),
        (
            "(('ilt', ('iadd(no_signed_wrap)', ('iadd', 'a@8', 1), 1), a), False)",
            Verdict::Refuted,
        ),
        ("(('fabs(nsz)', 'a(is_ge_zero)'), a)", Verdict::Proved),
        ("(('fabs', 'a(is_ge_zero)'), a)", Verdict::Refuted),
    ] {
        assert_eq!(verdict(text), expected, "{text}");
    }
}

#[test]
fn a_promise_not_to_wrap_rules_out_overflow_and_nothing_else() {
    for opcode in ["iadd", "isub", "imul"] {
        for (flag, widen) in [("no_signed_wrap", "i2i32"), ("no_unsigned_wrap", "u2u32")] {
            let narrow = format!("('{opcode}({flag})', 'a@8', b)");
            let wide = format!("('{opcode}', ('{widen}', a), ('{widen}', b))");

            let is_exact = format!("(('{widen}', {narrow}), {wide})");
            assert_eq!(verdict(&is_exact), Verdict::Proved, "{is_exact}");

            let is_never_127 = format!("(('ieq', {narrow}, 127), False)");
            assert_eq!(verdict(&is_never_127), Verdict::Refuted, "{is_never_127}");
        }
    }
}
