//! Mesa's rules at work on pleat's expressions.

use super::{EXAMPLE, RuleFile, example_line, lacks_python, last_answer, last_object, step_fields};
use serde_json::Value;

/// Whether `rule`, pasted as the only one, fires in the last statement of `script`.
fn fires(rule: &str, script: &str) -> bool {
    let answer = last_answer(&format!("x, y: f32; i, j: i32; u: u64; {rule}; {script}"));
    step_fields(&answer, "rule").contains(&"nir-1")
}

/// The last answer of a script that has the rules of [`EXAMPLE`] and no others.
fn with_example(script: &str) -> Value {
    let script = format!("i, j: i16; x: f32; {script}");
    last_object(&["--no-builtin-rules", "--rules", EXAMPLE, "-e", &script])
}

#[test]
fn tuples_stand_in_rule_files() {
    let rules = "(('ineg', ('ineg', a)), a),\nrule twice: (('iadd', a, a),\n ('ishl', a, 1))\n";
    let file = RuleFile::new("own.rules", rules);
    let script = "x: u64; -(-x) + x";
    let answer = last_object(&["--no-builtin-rules", "--rules", &file.path, "-e", script]);
    assert_eq!(answer["result"], "x << 1");
    assert_eq!(step_fields(&answer, "rule"), ["line-1", "twice"]);
}

#[test]
fn a_rule_fires_only_where_its_condition_is_known() {
    for (rule, is_rewritten, stays) in [
        (
            "(('~fadd', a, 0.0), a)",
            ":assume real-math; x + 0.0",
            "x + 0.0",
        ),
        (
            "(('fabs', 'a(is_a_number_gt_zero)'), a)",
            "given x > 1.0; abs(x)",
            "abs(x)",
        ),
        (
            "(('umod', a, '#b(is_pos_power_of_two)'), ('iand', a, ('isub', b, 1)))",
            "u % 8",
            "u % 6",
        ),
        ("(('ushr', a, '#b(is_ult_32)'), a)", "u >> 5", "u >> 40"),
        ("(('ushr', 'a@64', 5), a)", "u >> 5", "i64(u) >> 5"),
        (
            "(('ineg', ('imul(is_used_once)', a, b)), a)",
            "-(i * j)",
            "-(i * j) ^ (i * j)",
        ),
        (
            "(('fmul(is_only_used_as_float)', a, 1.0), a)",
            "sqrt(x * 1.0)",
            "bitcast<u32>(x * 1.0)",
        ),
        ("(('fneg', 'a(is_fmul)'), a)", "-(x * y)", "-(x + y)"),
        (
            "(('fadd', ('fmul(is_only_used_by_fadd)', a, b), c), ('ffma', a, b, c))",
            "x * y + y",
            "(x * y + y) / (x * y)",
        ),
        (
            "(('iadd(no_unsigned_wrap)', a, 1), ('ior', a, 1))",
            "(u >> 1) + 1",
            "u + 1",
        ),
        ("(('bcsel', a, b, b), b)", "i < j ? x : x", "i < j ? x : y"),
        (
            "(('ineg', a), a, 'options->p && !options->q')",
            ":option p; -i",
            ":option p, q; -i",
        ),
    ] {
        assert!(fires(rule, is_rewritten), "{rule} on {is_rewritten}");
        assert!(!fires(rule, stays), "{rule} on {stays}");
    }
}

#[test]
fn a_rule_that_does_not_fit_pleats_expressions_stays_idle() {
    // A plain conversion or product makes none of the promises of a relaxed one, and a step keeps every bit.
    for (rule, stays) in [
        ("(('f2f32', ('f2fmp', a)), a)", "f32(f16(x))"),
        (
            "(('umul24_relaxed', a, b), ('umul24', a, b))",
            "u32(i) * u32(j)",
        ),
        (
            "(('iadd(only_lower_8_bits_used)', ('iand', a, 0xff), b), ('iadd', a, b))",
            "(i & 255) + j",
        ),
        ("(('ineg', a), a, 'options->limit > 4')", "-i"),
        // Written out, these replacements are the search again, or hold it.
        ("(('i2i16', ('u2u32', a)), ('u2u16', a))", "u16(i)"),
        (
            "(('ushr', 'a@32', 16), ('extract_u16', a, 1))",
            "u32(i) >> 16",
        ),
    ] {
        let answer = last_answer(&format!("x: f32; i, j: i32; {rule}; {stays}"));
        assert!(step_fields(&answer, "rule").is_empty(), "{rule}");
        assert_eq!(answer["warnings"], Value::Null, "{rule}");
    }
}

#[test]
fn a_file_runs_in_its_passes() {
    if lacks_python() {
        return;
    }
    let answer = with_example("i * 8 + -(j + 0)");
    assert_eq!(answer["result"], "(i << 3) - j");
    assert_eq!(step_fields(&answer, "pass"), ["tidy", "tidy", "tidy_late"]);
}

#[test]
fn the_stepper_and_why_know_a_files_rules() {
    if lacks_python() {
        return;
    }
    let product = format!("line-{}", example_line("is_pos_power_of_two"));
    let stepper = with_example(":step i * 8");
    assert_eq!(stepper["moves"][0]["rule"], product);

    let not_a_power = with_example(&format!(":why {product} i * 6"));
    assert_eq!(not_a_power["reason"], "condition");
    let turned_off = with_example(&format!(":option keep_products; :why {product} i * 8"));
    assert_eq!(turned_off["reason"], "option");
}

#[test]
fn a_lowering_waits_for_its_option() {
    if lacks_python() {
        return;
    }
    let lowering = format!("line-{}", example_line("lower_fsat"));
    let by_default = with_example(&format!(":why {lowering} sat(x)"));
    assert_eq!(by_default["reason"], "option");

    let turned_on = with_example(":option lower_fsat; sat(x)");
    assert_eq!(turned_on["result"], "min(max(x, 0.0), 1.0)");
}
