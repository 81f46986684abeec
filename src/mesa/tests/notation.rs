//! Reading and printing tuples and their C conditions.

use super::rule;
use crate::mesa::notation::{Formula, is_tuple, read};
use crate::rule::{Dialect, RuleInfo};

/// The message with which reading or compiling the rule fails.
fn error_of(text: &str) -> String {
    let compiled =
        read(text, 0).and_then(|rule| rule.compile(&Dialect::default(), RuleInfo::default()));
    compiled.expect_err(text).message
}

#[test]
fn tuples_print_as_they_were_read() {
    for text in [
        "(('~fadd', 'a@32', 0.0), a)",
        "(('fmul(is_used_once,nsz)', '#b@16(is_finite)', -0.0), ('!fneg', b), 'options->x && !options->y')",
        "(('fdot2', 'v', 'w@float'), ('fadd', 'v.x', 'w.y'))",
        "(('bcsel', 'a@bool32', True, ignore_exact('flt', b, float('-inf'))), ('unpack_64_2x32.y', 0xff))",
    ] {
        assert_eq!(rule(text).to_string(), text);
    }
}

#[test]
fn pasted_python_is_evaluated() {
    let pasted = r#"(("iand", a,  # a mask
        (1 << 4) - 1 | ~0 & 0x10,), -2 ** 3 + 0.5 / 2, 'options->' + 'x', TestStatus.XFAIL),"#;
    assert_eq!(
        rule(pasted).to_string(),
        "(('iand', a, 31), -7.75, 'options->x')"
    );
}

#[test]
fn rules_are_equal_if_they_print_alike() {
    assert_eq!(
        rule("(('fadd', 'a', 0.5), nan)"),
        rule("(('fadd',a,1/2),nan)")
    );
    assert_ne!(
        rule("(('fadd', a, 0.0), a)"),
        rule("(('fadd', a, -0.0), a)")
    );
    assert_ne!(rule("(('fadd', a, 0.0), a)"), rule("(('fadd', a, 0), a)"));
}

#[test]
fn a_tuple_is_told_from_an_expression() {
    assert!(is_tuple("( ('fneg', a), a)"));
    assert!(!is_tuple("((a + b) * c)"));
}

#[test]
fn faults_are_named() {
    let deep = format!("({}a{}, a)", "('ineg', ".repeat(5000), ")".repeat(5000));
    for (text, cause) in [
        ("(('fad', a, b), a)", "unknown opcode `fad`"),
        ("(('fadd', a), a)", "takes 2 sources, not 1"),
        ("(('fadd', a, 'b(is_nice)'), a)", "unknown helper `is_nice`"),
        ("(('fadd(is_finite)', a, b), a)", "does not belong here"),
        ("(('fneg', a), b)", "`b` is not in the search"),
        ("(('fneg', 'a@24'), a)", "no size of 24 bits"),
        ("(('fneg', 'a b'), a)", "is not a variable"),
        ("(('fneg', a), 'a.y')", "swizzle reads past"),
        ("(('fadd', 'a@16', 'b@32'), a)", "both 16 and 32 bits"),
        (
            "(('fmul', a, b), ('fmulz', a, b))",
            "does not fit every size",
        ),
        (
            "(('bcsel', a, b, 0), ('iand', a, b))",
            "does not fit every size",
        ),
        (
            "(('ine', a, 0), ('flt', 0.0, ('u2f', a)))",
            "follows from nothing",
        ),
        (
            "(('iadd', a, 1 << 64), a)",
            "expected a tuple, a variable or a constant",
        ),
        (
            "(('iadd', a, 1 / 0), a)",
            "expected a tuple, a variable or a constant",
        ),
        ("('fneg', a)", "one side of a rule"),
        ("(('fneg', a), a", "expected `)`"),
        (
            "(('fneg', a), a, when('a->bit_size > 16'))",
            "cannot read the C",
        ),
        (&deep, "passes the limit"),
    ] {
        let message = error_of(text);
        assert!(message.contains(cause), "{cause}: {message}");
    }
}

#[test]
fn c_conditions_become_options() {
    for (text, holds_with, fails_with) in [
        (
            "options->a && !options->b || options->c",
            &["a"][..],
            &["a", "b"][..],
        ),
        ("!options->a & !(options->mask & nir_x)", &[], &["nir_x"]),
        (
            "(options->mask & (nir_x | nir_y)) == nir_x",
            &["nir_x"],
            &["nir_x", "nir_y"],
        ),
        ("(options->mask & (nir_x | nir_y)) != 0", &["nir_y"], &[]),
        (
            "info->stage != MESA_SHADER_VERTEX && !false",
            &[],
            &["MESA_SHADER_VERTEX"],
        ),
        (
            "nir_is_denorm_preserve(info->float_controls_execution_mode, 32)",
            &["denorm_preserve_32"],
            &[],
        ),
    ] {
        let formula = Formula::read(text).expect(text);
        assert!(
            formula.holds_with(|name| holds_with.contains(&name)),
            "{text}"
        );
        assert!(
            !formula.holds_with(|name| fails_with.contains(&name)),
            "{text}"
        );
    }
    assert_eq!(Formula::read("options->limit > 4"), None);
}
