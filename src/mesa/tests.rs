use super::opcodes::Opcode;
use super::options::Formula;
use super::*;
use crate::ir::{Assumptions, Type};
use crate::prove::{Budget, Settings, Verdict};
use crate::rule::{Dialect, RuleInfo};
use crate::typing::defined;

fn judged_in(dialect: &Dialect, text: &str) -> (Verdict, Option<Class>, String) {
    let transform = read(text, 0).unwrap_or_else(|error| panic!("{text}: {error:?}"));
    let judged = judge(
        &transform,
        dialect,
        (Assumptions::NONE, &[]),
        &Settings::new(Budget::STANDARD),
    );
    let (_, outcome, triage) = judged.unwrap_or_else(|error| panic!("{text}: {error:?}"));
    (
        outcome.verdict,
        triage.as_ref().map(|triage| triage.class),
        triage
            .map(|triage| triage.marks.join(","))
            .unwrap_or_default(),
    )
}

fn verdict(text: &str) -> Verdict {
    judged_in(&Dialect::default(), text).0
}

fn fault(text: &str) -> String {
    let compiled = read(text, 0)
        .and_then(|transform| transform.compile(&Dialect::default(), RuleInfo::default()));
    compiled.expect_err(text).message
}

/// The types of the first variable in each case.
fn types(text: &str) -> Vec<String> {
    let first = |case: translate::Case| {
        let arena = &case.claim.arena;
        let variable = arena
            .walk(case.claim.left)
            .into_iter()
            .find(|&id| arena.op(id) == crate::ir::Op::Var);
        arena.ty(variable.unwrap()).to_string()
    };
    read(text, 0)
        .unwrap()
        .cases(&Dialect::default())
        .unwrap()
        .into_iter()
        .map(first)
        .collect()
}

#[test]
fn tuples_read_back() {
    for text in [
        "(('~fadd', 'a@32', 0.0), a)",
        "(('fmul(is_used_once,nsz)', '#b@16(is_finite)', -0.0), ('!fneg', b), 'options->x && !options->y')",
        "(('fdot2', 'v', 'w@float'), ('fadd', 'v.x', 'w.y'))",
        "(('bcsel', 'a@bool32', True, ignore_exact('flt', b, float('-inf'))), ('unpack_64_2x32.y', 0xff))",
    ] {
        assert_eq!(read(text, 0).unwrap().to_string(), text);
    }
    let pasted = "((\"iand\", a,  # a mask\n  (1 << 4) - 1 | ~0 & 0x10,), -2 ** 3 + 0.5 / 2, 'options->' + 'x', TestStatus.XFAIL),";
    assert_eq!(
        read(pasted, 0).unwrap().to_string(),
        "(('iand', a, 31), -7.75, 'options->x')"
    );
    assert!(is_tuple("( ('fneg', a), a)") && !is_tuple("((a + b) * c)"));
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
        assert!(fault(text).contains(cause), "{cause}: {}", fault(text));
    }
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
fn every_opcode_is_defined_at_every_size() {
    for opcode in Opcode::all() {
        let call = format!(
            "('{}', {})",
            opcode.name,
            templates::PARAMETERS[..opcode.sources.len()].join(", ")
        );
        let cases = read(&format!("({call}, {call})"), 0)
            .unwrap()
            .cases(&Dialect::default());
        let cases = cases.unwrap_or_else(|error| panic!("{}: {error:?}", opcode.name));
        assert!(!cases.is_empty(), "{}", opcode.name);
        if let (Some(size), Some(case)) = (opcode.result.size, cases.first()) {
            let ty: Type = case.claim.arena.ty(case.claim.left);
            assert_eq!(
                (ty.scalar.bits(), ty.lanes),
                (size, opcode.result.lanes.unwrap_or(1)),
                "{}",
                opcode.name
            );
        }
    }
    let unlisted: Vec<&str> = defined::names()
        .filter(|name| Opcode::find(name).is_none())
        .collect();
    assert_eq!(unlisted, [""; 0]);
}

#[test]
fn every_helper_types_under_every_reading() {
    for helper in helpers::HELPERS {
        for opcode in ["ineg", "ufind_msb", "fneg"] {
            let text = format!("(('{opcode}', 'a({})'), ('{opcode}', a))", helper.name);
            let transform = read(&text, 0).unwrap();
            assert!(
                !transform.cases(&Dialect::default()).unwrap().is_empty(),
                "{text}"
            );
            transform
                .compile(&Dialect::default(), RuleInfo::default())
                .unwrap();
        }
    }
}

#[test]
fn opcodes_have_their_meanings() {
    for (call, value) in [
        ("ubfe(0xabcdu32, 4, 32)", "0"),
        ("ufind_msb(0u8)", "-1"),
        ("ufind_msb(0x100000000u64)", "32"),
        ("ifind_msb(-2)", "0"),
        ("ifind_msb_rev(-1)", "-1"),
        ("ufind_msb_rev(1u32)", "31"),
        ("find_lsb(0i16)", "-1"),
        ("uadd_carry(200u8, 56)", "1"),
        ("irhadd(127i8, 126)", "127"),
        ("uabs_isub(-128i8, 127)", "-1"),
        ("imul24(0x800000, 1)", "-8388608"),
        ("shfr(1u32, 0, 33)", "2147483648"),
        ("sudot_4x8_iadd(0xff, 0xff, 1)", "-254"),
        (
            "udot_2x16_uadd_sat(0xffffffffu32, 0xffffffff, 0)",
            "4294967295",
        ),
        ("msad_4x8(0x0500u32, 0x0109, 10)", "14"),
        ("insert_u16(0x12345u32, 1)", "591724544"),
        ("fmulz(-0.0f32, inf)", "0.0"),
        ("fequ(nan, 1.0)", "true"),
        ("fneo(nan, 1.0)", "false"),
        ("slt(1.0f16, 2.0)", "1.0"),
        ("f2f16_rtz(65535.0f32)", "65504.0"),
        ("f2f16_rtz(-0.99999f32)", "-0.9995"),
        ("fquantize2f16(-1e-5f32)", "-0.0"),
        ("ldexp(5e-324, 1074)", "1.0"),
        ("ldexp(-1.0f32, 128)", "-0.0"),
        ("fisnormal(1e-40f32)", "false"),
        ("pack_snorm_4x8(vec(-1.0f32, 0.5, 2.0, nan))", "2172600449"),
        (
            "fdot4(vec(1.0f32, -1e20, 1e20, 1.0), vec(1.0f32, 1.0, 1.0, 1.0))",
            "1.0",
        ),
        ("fsum4(vec(1.0f32, 1e20, -1e20, 1.0))", "1.0"),
        (
            "fdot3(vec(1e20f32, -1e20, 1.0), vec(1.0f32, 1.0, 1.0))",
            "0.0",
        ),
    ] {
        let mut arena = crate::ir::Arena::default();
        let result = templates::build(&mut arena, call, &[])
            .unwrap_or_else(|error| panic!("{call}: {error:?}"));
        assert_eq!(
            crate::syntax::print_untyped(&arena, result),
            value,
            "{call}"
        );
    }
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

fn advice(text: &str) -> String {
    let settings = Settings::new(Budget::STANDARD);
    let (.., triage) = judge(
        &read(text, 0).unwrap(),
        &Dialect::default(),
        (Assumptions::NONE, &[]),
        &settings,
    )
    .unwrap();
    triage.unwrap().advice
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
    assert!(advice("(('vec2', a, a), a)").contains("lane 0 of the vector that a was taken from"));
    assert!(
        advice("(('iadd', a, b), ('iadd', 'a.x', b))")
            .contains("right where the root has one lane")
    );
}

#[test]
fn a_mark_binds_one_instruction_and_advice_names_the_one_that_lacks_it() {
    // Each rule needs every one of its marks.
    for text in [
        "(('iand', ('flt(nnan)', a, 'b@16'), ('flt(nnan)', a, c)), ('flt', a, ('fmin', b, c)))",
        "(('fneg', ('fadd(nsz)', 'a@16', 0.0)), ('fneg', a))",
        "(('inot', ('fisfinite(ninf)', 'a@16')), ('fneu', a, a))",
        "(('vec2', ('fadd(nsz)', 'a@16', 0.0), ('fadd(nsz)', b, 0.0)), ('vec2', a, b))",
        "(('fmul(nsz,nnan)', 'a@16', 0.0), 0.0)",
    ] {
        let transform = read(text, 0).unwrap();
        assert_eq!(verdict(text), Verdict::Proved, "{text}");
        for (at, node) in transform.searched().iter().enumerate() {
            for (position, mark) in node.conditions.iter().enumerate() {
                let mut mutant = transform.clone();
                mutant.nodes[at].conditions.remove(position);
                assert_eq!(verdict(&mutant.to_string()), Verdict::Refuted, "{mutant}");
                let marked = advice(&mutant.to_string());
                let candidates = [at, transform.search]
                    .map(|at| format!("the mark `{mark}` on `{}", &mutant.text(at)[..12]));
                assert!(
                    candidates.iter().any(|words| marked.contains(words)),
                    "{mutant}: {marked}"
                );
            }
        }
    }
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
fn wrapping_is_what_whole_numbers_say() {
    for (opcode, operator) in [("iadd", "+"), ("isub", "-"), ("imul", "*")] {
        for (mark, widen) in [("no_signed_wrap", "i2i32"), ("no_unsigned_wrap", "u2u32")] {
            let wide = format!("('{opcode}', ('{widen}', a), ('{widen}', b))");
            assert_eq!(
                verdict(&format!(
                    "(('{widen}', ('{opcode}({mark})', 'a@8', b)), {wide})"
                )),
                Verdict::Proved,
                "{operator} {mark}"
            );
            // The mark rules out nothing else.
            let narrow = format!("(('ieq', ('{opcode}({mark})', 'a@8', b), 127), False)");
            assert_eq!(verdict(&narrow), Verdict::Refuted, "{operator} {mark}");
        }
    }
}

#[test]
fn tuples_that_go_on_without_end_are_found() {
    let (double, add) = (
        "(('iadd', a, a), ('imul', a, 2))",
        "(('imul', a, 2), ('iadd', a, a))",
    );
    for (rules, expected) in [
        (&[double, add][..], &[&[0, 1][..]][..]),
        (&["(('iadd', a, b), ('iadd', b, a))"], &[&[0]]),
        (&["(('ineg', a), ('ineg', ('iadd', a, 1)))"], &[&[0]]),
        (&["(('imul', a, '#b'), ('imul', a, ('ineg', b)))"], &[&[0]]),
        (
            &["(('iadd', a, a), ('imul', a, 2), 'options->x')", add],
            &[&[0, 1]],
        ),
        (
            &[
                "(('iadd', a, a), ('imul', a, 2), 'options->x')",
                "(('imul', a, 2), ('iadd', a, a), '!options->x')",
            ],
            &[],
        ),
        (
            &[
                "(('iadd', 'a@16', a), ('imul', a, 2))",
                "(('imul', 'a@32', 2), ('iadd', a, a))",
            ],
            &[],
        ),
        // An earlier rule takes the product, surely or perhaps.
        (&["(('imul', a, 2), ('ishl', a, 1))", double, add], &[]),
        (
            &[
                "(('imul', a, '#b(is_pos_power_of_two)'), ('ishl', a, ('find_lsb', b)))",
                double,
                add,
            ],
            &[],
        ),
        (
            &[
                "(('fadd', a, a), ('!fmul', a, 2.0))",
                "(('~fmul', a, 2.0), ('fadd', a, a))",
            ],
            &[],
        ),
        (
            &["(('iadd', '#a', 'b(is_not_const)'), ('isub', b, ('ineg', a)))"],
            &[],
        ),
    ] {
        let entries: Vec<Entry> = rules
            .iter()
            .map(|text| Entry::new("", read(text, 0).unwrap(), &Dialect::default()).unwrap())
            .collect();
        let found = cycles(&entries.iter().collect::<Vec<_>>(), &Default::default());
        assert_eq!(
            found.into_iter().map(Vec::from_iter).collect::<Vec<_>>(),
            expected,
            "{rules:?}"
        );
    }
}

#[test]
fn versions_of_nir_differ() {
    let recent = Dialect {
        tells_zeros_apart: true,
        tests_every_use: true,
        ..Dialect::default()
    };
    for text in [
        "(('fadd', a, -0.0), a)",
        "(('ult', ('iand', 'b@32', '#b(is_ult_32)'), 32), True)",
    ] {
        assert_eq!(
            (verdict(text), judged_in(&recent, text).0),
            (Verdict::Refuted, Verdict::Proved),
            "{text}"
        );
    }
    let old = Dialect {
        has_wide_booleans: true,
        ..Dialect::default()
    };
    assert_eq!(
        judged_in(&old, "(('ineg', ('b2i', a)), a)").0,
        Verdict::Proved
    );
    assert_eq!(judged_in(&old, "(('b2i', a), a)").0, Verdict::Refuted);
}

#[test]
fn wrong_rules_are_sorted_by_what_would_repair_them() {
    use {Class::*, Verdict::*};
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
        assert_eq!(
            judged_in(&Dialect::default(), text),
            (verdict, Some(class), marks.to_owned()),
            "{text}"
        );
    }
}

#[test]
fn c_conditions_become_options() {
    let holds = |text: &str, on: &[&str]| {
        let formula = Formula::read(text).unwrap_or_else(|| panic!("{text}"));
        formula.follows_from(
            &formula
                .names()
                .into_iter()
                .map(|name| (name, on.contains(&name)))
                .collect::<Vec<_>>(),
        )
    };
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
        assert!(
            holds(text, holds_with) && !holds(text, fails_with),
            "{text}"
        );
    }
    assert_eq!(Formula::read("options->limit > 4"), None);
}

#[test]
fn overlaps_are_those_that_nir_would_have() {
    use Overlap::*;
    for (first, second, expected) in [
        ("(('iadd', a, 0), a)", "(('iadd', a, 0), a)", Some(Exact)),
        ("(('iadd', a, 0), a)", "(('iadd', 0, b), b)", Some(Renamed)),
        (
            "(('iadd', a, 0), a)",
            "(('iadd', 'a@32', 0), a)",
            Some(Shadowed),
        ),
        ("(('iadd', 'a@32', 0), a)", "(('iadd', a, 0), a)", None),
        ("(('isub', a, 0), a)", "(('isub', 0, a), ('ineg', a))", None),
        (
            "(('iand', a, a), a)",
            "(('iand', a, b), ('iand', b, a))",
            None,
        ),
        (
            "(('imul', a, '#b'), a)",
            "(('imul', a, 3), a)",
            Some(Shadowed),
        ),
        (
            "(('imul', a, '#b(is_odd)'), a)",
            "(('imul', a, 4), a)",
            None,
        ),
        ("(('~fadd', a, 0.0), a)", "(('fadd', a, 0.0), a)", None),
        (
            "(('fneg', ('fabs(nsz)', a)), a)",
            "(('fneg(nsz)', ('fabs', a)), a)",
            None,
        ),
        ("(('ineg', a), a, 'options->x')", "(('ineg', a), a)", None),
        (
            "(('ineg', a), a, 'options->x')",
            "(('ineg', a), a, 'options->y && options->x')",
            Some(Shadowed),
        ),
        (
            "(('fneg', ('b2f', a)), 0.0)",
            "(('fneg', ('b2f32', a)), 0.0)",
            Some(Shadowed),
        ),
    ] {
        let mut earlier = Earlier::default();
        let mut add = |text| {
            earlier
                .add(
                    (),
                    Entry::new("", read(text, 0).unwrap(), &Dialect::default()).unwrap(),
                )
                .0
        };
        assert_eq!(
            (add(first), add(second)),
            (None, expected.map(|overlap| ((), overlap))),
            "{first} {second}"
        );
    }
}
