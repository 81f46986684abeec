//! The C dialect, held against a C compiler on random expressions and functions, and on real text.

use super::{answer, installed, root, run, seeds, write};
use fastrand::Rng;
use serde_json::Value;
use std::process::Command;

/// `SHOW(E)` prints the type and the value of `E` as pleat does.
const PRELUDE: &str = r#"
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#define TYPE(e) _Generic((e), _Bool: "bool", char: "i8", signed char: "i8", unsigned char: "u8", short: "i16", \
    unsigned short: "u16", int: "i32", unsigned: "u32", long: "i64", long long: "i64", unsigned long: "u64", \
    unsigned long long: "u64", float: "f32", double: "f64")
#define SHOW(e) do { __typeof__(e) r_ = (e); const char *t_ = TYPE(r_); \
    if (*t_ == 'f') printf("%s %.17g\n", t_, (double)r_); \
    else if (*t_ == 'u') printf("%s %llu\n", t_, (unsigned long long)r_); \
    else printf("%s %lld\n", t_, (long long)r_); } while (0)
"#;

const INTEGER_TYPES: [&str; 10] = [
    "char",
    "unsigned char",
    "short",
    "uint16_t",
    "int",
    "unsigned",
    "long",
    "unsigned long long",
    "size_t",
    "int64_t",
];
const LITERALS: [&str; 16] = [
    "0",
    "1",
    "3",
    "017",
    "'A'",
    "'\\377'",
    "0xff",
    "7u",
    "5LL",
    "1ul",
    "0x80000000",
    "2147483648",
    "INT_MIN",
    "UINT_MAX",
    "UCHAR_MAX",
    "sizeof(short)",
];
const VALUES: [&str; 8] = [
    "0",
    "1",
    "-1",
    "100",
    "-128",
    "65535",
    "INT_MAX",
    "0x8000000000000001",
];

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

/// The lines that a C program with these definitions and this `main` prints, or `None` if there is no compiler.
fn compiled(definitions: &str, main: &str) -> Option<Vec<String>> {
    let compiler = installed(&["gcc", "clang", "cc"])?;
    let folder = tempfile::tempdir().unwrap();
    let source = write(
        &folder,
        "test.c",
        format!("{PRELUDE}{definitions}\nint main(void) {{\n{main}}}\n"),
    );
    let program = folder.path().join("test");
    let built = Command::new(compiler)
        .args([
            "-w",
            "-fwrapv",
            "-fsigned-char",
            "-ffp-contract=off",
            &source,
            "-lm",
            "-o",
        ])
        .arg(&program)
        .output()
        .unwrap();
    assert!(
        built.status.success(),
        "{}",
        String::from_utf8_lossy(&built.stderr)
    );
    let printed = String::from_utf8(Command::new(program).output().unwrap().stdout).unwrap();
    Some(printed.lines().map(str::to_owned).collect())
}

/// Whether pleat's `answer` has the type and the value that `SHOW` has `printed`.
fn is_shown_as(answer: &Value, printed: &str) -> bool {
    let (ty, value) = printed.split_once(' ').unwrap();
    let found = answer["value"].as_str().unwrap_or_default();
    let is_same = match ty {
        "f32" => found.parse().map(f32::to_bits) == value.parse().map(f32::to_bits),
        "f64" => found.parse().map(f64::to_bits) == value.parse().map(f64::to_bits),
        _ => found == value,
    };
    answer["type"] == ty && is_same
}

/// Operands and operators in turn, with few brackets, so that precedence decides. Nothing divides by zero.
fn integers(rng: &mut Rng, depth: u32) -> String {
    const OPERATORS: [&str; 14] = [
        "+", "-", "*", "&", "|", "^", "<", "<=", ">", ">=", "==", "!=", "&&", "||",
    ];
    if depth == 0 {
        return if rng.bool() {
            pick(rng, &["a", "b", "c"])
        } else {
            pick(rng, &LITERALS)
        }
        .to_owned();
    }
    let [x, y, z] = [(); 3].map(|()| {
        let depth = rng.u32(..depth);
        integers(rng, depth)
    });
    match rng.u32(..14) {
        0 => format!("({x})"),
        1 => format!("{} {x}", pick(rng, &["-", "~", "!", "+"])),
        2 => format!("({}){x}", pick(rng, &INTEGER_TYPES)),
        3 => format!("({})({x})", pick(rng, &INTEGER_TYPES)),
        4 => format!("{x} ? {y} : {z}"),
        5 => format!("{x} {} ((({y}) & 7) + 2)", pick(rng, &["/", "%"])),
        6 => format!("({x} {} (({y}) & 15))", pick(rng, &["<<", ">>"])),
        7 => format!(
            "__builtin_{}(({x}) | 16)",
            pick(rng, &["popcount", "clz", "ctzll", "parity", "ffs"])
        ),
        8 => format!("sizeof(0 + ({x}))"),
        _ => format!("{x} {} {y}", pick(rng, &OPERATORS)),
    }
}

/// The same with floats, none of which is infinite.
fn floats(rng: &mut Rng, depth: u32) -> String {
    if depth == 0 {
        return pick(
            rng,
            &[
                "x", "y", "a", "0.1", "0.1f", "2.5", "3", "1e-3f", "0x1.8p1", "M_PI",
            ],
        )
        .to_owned();
    }
    let [x, y, z] = [(); 3].map(|()| {
        let depth = rng.u32(..depth);
        floats(rng, depth)
    });
    match rng.u32(..10) {
        0 => format!("({})({x})", pick(rng, &["float", "double"])),
        1 => format!("({x} < {y} ? {y} : {z})"),
        2 => format!(
            "{}({x})",
            pick(rng, &["round", "roundf", "floor", "fabsf", "rint", "trunc"])
        ),
        3 => format!("(int)fmod({x}, 100)"),
        4 => format!(
            "{x} {} {}",
            pick(rng, &["/", "*"]),
            pick(rng, &["3", "0.7f", "1.5"])
        ),
        5 => format!("sqrtf(fabs({x}))"),
        _ => format!("{x} {} {y}", pick(rng, &["+", "-"])),
    }
}

#[test]
fn random_expressions_have_the_compilers_types_and_values() {
    let mut main = String::new();
    let mut scripts = Vec::new();
    for seed in seeds(600) {
        let rng = &mut Rng::with_seed(seed);
        let mut declarations = "float x; double y; ".to_owned();
        let mut values = vec![
            format!("x = {}", pick(rng, &["0.5f", "-2.5f", "0.3f"])),
            "y = 1.7".to_owned(),
        ];
        for name in ["a", "b", "c"] {
            let ty = pick(rng, &INTEGER_TYPES);
            declarations += &format!("{ty} {name}; ");
            values.push(format!("{name} = ({ty}){}", pick(rng, &VALUES)));
        }
        let text = if seed % 4 == 0 {
            floats(rng, 3)
        } else {
            integers(rng, 4)
        };
        let values = values.join(", ");
        main += &format!("{{ {declarations} {values}; SHOW({text}); }}\n");
        scripts.push(format!("{declarations} :eval {text} at {values}\n"));
    }
    let Some(printed) = compiled("", &main) else {
        return;
    };
    let answers = run(&["--json", "--dialect", "c"], scripts.concat()).objects();
    assert_eq!(answers.len(), printed.len());
    for ((answer, printed), script) in answers.iter().zip(&printed).zip(&scripts) {
        assert!(
            is_shown_as(answer, printed),
            "{script}C has {printed}, and pleat {answer}"
        );
    }
}

/// An expression in which no `int` overflows, since the only signed variables are narrow.
fn tame(rng: &mut Rng, depth: u32) -> String {
    if depth == 0 {
        return pick(
            rng,
            &["a", "b", "c", "d", "1", "7", "200u", "t[b & 3]", "*t"],
        )
        .to_owned();
    }
    let [x, y, z] = [(); 3].map(|()| {
        let depth = rng.u32(..depth);
        tame(rng, depth)
    });
    match rng.u32(..8) {
        0 => format!("({x} ? {y} : {z})"),
        1 => format!("({x} {} 3)", pick(rng, &["*", "/", "%", ">>"])),
        2 => format!("(signed char)({x})"),
        _ => format!(
            "{x} {} {y}",
            pick(rng, &["+", "-", "&", "^", "<", ">", "==", "&&", "||"])
        ),
    }
}

/// A statement that ends, whatever the variables are. `labels` counts those that have been made.
fn statement(rng: &mut Rng, depth: u32, labels: &mut u32) -> String {
    let variable = pick(rng, &["a", "b", "c", "d"]);
    let value = tame(rng, 2);
    if depth == 0 {
        return match rng.u32(..7) {
            0 => format!("{variable}{};", pick(rng, &["++", "--"])),
            1 => format!("t[{variable} & 3] {} {value};", pick(rng, &["=", "+="])),
            2 => "t[c++ & 3] = --d;".to_owned(),
            3 => "a = b = t[1]++ + 1;".to_owned(),
            _ => format!(
                "{variable} {} {value};",
                pick(rng, &["=", "=", "+=", "-=", "^="])
            ),
        };
    }
    let [first, second] = [(); 2].map(|()| {
        let depth = rng.u32(..depth);
        statement(rng, depth, labels)
    });
    match rng.u32(..9) {
        0 => format!("if ({value}) {first} else {second}"),
        1 => format!("if ({value} && {variable}++) {{ {first} }}"),
        2 => format!(
            "for (int i = 0, j = 4; i < j; i++, j--) {{ if ({value}) continue; {first} {variable} += i; }}"
        ),
        3 => format!("{{ int n = 3; while (n--) {{ {first} if ({value}) break; {second} }} }}"),
        4 => format!("{{ char n = 0; do {{ if ({value}) continue; {first} }} while (++n < 3); }}"),
        5 => format!("{{ short {variable} = 5; {first} t[0] ^= {variable}; }}"),
        6 => format!("{{ if ({value}) return {variable}; {first} }}"),
        7 => {
            *labels += 1;
            format!("{{ if ({value}) goto skip{labels}; {first} skip{labels}: {second} }}")
        }
        _ => format!("{{ {first} {second} }}"),
    }
}

/// Checks that each of `calls` gives what the compiler's does, both before and after `:opt`.
fn check_functions(definitions: &str, calls: &[String]) {
    let show = |call: &String| {
        let with_braces = call.replace(']', "}").replace('[', "(int[]){");
        format!("SHOW(({with_braces}));\n")
    };
    let Some(printed) = compiled(definitions, &calls.iter().map(show).collect::<String>()) else {
        return;
    };
    let mut script = format!("{definitions}\n");
    for call in calls {
        script += &format!(":call {call}\n:opt {}\n", call.split('(').next().unwrap());
    }
    let answers = run(&["--json", "--quiet", "--dialect", "c"], script).objects();
    let mut optimized = String::new();
    for (pair, call) in answers.chunks(2).zip(calls) {
        let function = pair[1]["result"]
            .as_str()
            .unwrap_or_else(|| panic!("{call}: {pair:?}"));
        optimized += &format!("{function}\n:call {call}\n");
    }
    let afterwards = run(&["--json"], optimized).objects();

    assert_eq!(
        [answers.len(), afterwards.len()],
        [2 * calls.len(), calls.len()]
    );
    for (index, call) in calls.iter().enumerate() {
        for answer in [&answers[2 * index], &afterwards[index]] {
            let name = format!(" {}(", call.split('(').next().unwrap());
            let head = definitions
                .lines()
                .find(|line| line.contains(&name))
                .unwrap();
            assert!(
                is_shown_as(answer, &printed[index]),
                "{head}\n{call} is {} in C: {answer}",
                printed[index]
            );
        }
    }
}

#[test]
fn random_functions_give_what_the_compilers_do() {
    let mut definitions = String::new();
    let mut calls = Vec::new();
    for seed in seeds(40) {
        let rng = &mut Rng::with_seed(seed);
        let mut labels = 0;
        let body = [(); 3].map(|()| statement(rng, 2, &mut labels)).join(" ");
        definitions += &format!(
            "unsigned long f{seed}(unsigned a, signed char b) {{ unsigned char c = a; short d = b * 9; \
             short t[4] = {{3, -8}}; {body} return a + 3ul * b + 5ul * c + 7ul * d + t[0] + t[1] * 11 + t[2] - t[3]; }}\n"
        );
        calls.push(format!(
            "f{seed}({}, {})",
            pick(rng, &["0", "255", "4294967295"]),
            pick(rng, &["127", "-128", "2"])
        ));
    }
    check_functions(&definitions, &calls);
}

#[test]
fn functions_from_the_slides_give_what_the_compilers_do() {
    let definitions = std::fs::read_to_string(root().join("examples/c/functions.c")).unwrap();
    let calls = [
        "gcd(1071, 462)",
        "binary_search([1, 3, 5, 7, 9, 11], 6, 9)",
        "median([9, 2, 7, 4, 5], 5)",
        "count_primes(100)",
        "crc32([49, 50, 51], 3)",
        "collatz(27)",
        "wraps(127)",
    ];
    check_functions(&definitions, &calls.map(str::to_owned));
}

#[test]
fn the_bit_tricks_do_what_they_claim() {
    let finished = run(&["--json", "--dialect", "c", "examples/c/bit-tricks.c"], "");
    let answers = finished.objects();
    assert_eq!(answers.len(), 22, "{}", finished.stdout);
    for answer in answers {
        assert_eq!(answer["verdict"], "proved", "{answer}");
    }
}

#[test]
fn undefined_behaviour_is_assumed_away_until_the_user_says_otherwise() {
    let result = |script: &str| answer(&format!("x: i32\n{script}"))["result"].clone();
    assert_eq!(result(":dialect c; x + 1 > x"), "1");
    assert_ne!(
        result(":dialect c; :assume no-overflow off; x + 1 > x"),
        "1"
    );
    assert_ne!(result(":dialect c; :dialect pleat; x + 1 > x"), "true");
    assert_eq!(
        result(":assume no-overflow; :dialect c; :dialect pleat; x + 1 > x"),
        "true"
    );
}

#[test]
fn comments_end_no_statement_and_assignments_convert() {
    let script = ":dialect c\nunsigned char c; /* (;\n\n */ int n = 300; // :eval 0\nc = n +\n// more\n ';'; c++\n:eval c";
    assert_eq!(answer(script)["value"], "104");
}

#[test]
fn what_is_not_read_is_named() {
    for (text, word) in [
        ("*(float *)&x", "pointer cast"),
        ("struct point p;", "struct"),
        ("#define N 10", "preprocessor"),
        ("(x, y)", "comma operator"),
        ("long double x;", "long double"),
        ("1.5 % 2", "fmod"),
        ("int f(int x) { switch (x) {} }", "switch"),
        ("int f(int *p) { return *p++; }", "pointer arithmetic"),
        ("int f(void) { static int n; return n; }", "static"),
        ("int f(void) { { int n = 1; } return n; }", "not declared"),
        ("x + (y = 1)", "assignment"),
    ] {
        let error = answer(&format!(":dialect c\n{text}"));
        assert!(
            error["message"].as_str().unwrap().contains(word),
            "{text}: {error}"
        );
    }
}
