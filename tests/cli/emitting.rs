//! Emitted functions are compiled and run: the C under the sanitizers, and LLVM's IR through `llc`.

use super::{answer, installed, seeds, write};
use fastrand::Rng;
use std::process::Command;

const SANITIZERS: [&str; 2] = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"];

fn succeed(command: &mut Command) {
    let output = command.output().unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{command:?}: {said}");
}

/// Emits each of `scripts`, in which `TARGET` stands for the language, and runs `driver` with them. It has to end with 0.
fn run_in_both_languages(scripts: &[String], driver: &str) {
    let Some(cc) = installed(&["cc", "gcc", "clang"]) else {
        return;
    };
    let llc = installed(&["llc-19", "llc-20", "llc-21"]);
    let folder = tempfile::tempdir().unwrap();
    let driver = write(
        &folder,
        "driver.c",
        format!("#include <assert.h>\n#include <stdint.h>\n#include <stdlib.h>\n{driver}"),
    );
    for target in ["c"].into_iter().chain(llc.and(Some("llvm"))) {
        let mut objects = Vec::new();
        for (number, script) in scripts.iter().enumerate() {
            let emitted = answer(&script.replace("TARGET", target));
            let text = emitted["text"]
                .as_str()
                .unwrap_or_else(|| panic!("{script}: {emitted}"));
            let source = write(
                &folder,
                &format!("{number}.{}", if target == "c" { "c" } else { "ll" }),
                text,
            );
            let object = folder.path().join(format!("{number}.o"));
            let mut compiler = Command::new(if target == "c" { cc } else { llc.unwrap() });
            match target {
                "c" => compiler.args(["-c", "-Werror"]).args(SANITIZERS),
                _ => compiler.args(["-O0", "-filetype=obj", "-relocation-model=pic"]),
            };
            succeed(compiler.arg("-o").arg(&object).arg(source));
            objects.push(object);
        }
        let program = folder.path().join("program");
        succeed(
            Command::new(cc)
                .args(SANITIZERS)
                .arg(&driver)
                .args(objects)
                .args(["-lm", "-o"])
                .arg(&program),
        );
        succeed(Command::new(program).env("ASAN_OPTIONS", "detect_leaks=0"));
    }
}

#[test]
fn a_guarded_read_is_made_only_under_its_guard() {
    let cases = [
        (":emit TARGET --name=NAME i < n ? a[i] : 0", 7, 0),
        (
            ":emit TARGET --name=NAME i >= n ? -1 : a[i] + a[u32(a[i] == 0)]",
            12,
            -1,
        ),
        (":emit TARGET --name=NAME i32(i < n && a[i] > 0)", 1, 0),
        (":emit TARGET --name=NAME i32(i >= n || a[i] < 0)", 0, 1),
        (
            ":emit TARGET --name=NAME (i < n ? a[i] : 0) > 0 ? a[i] * 2 : 1",
            14,
            1,
        ),
        (
            ":emit TARGET --name=NAME dot(vec(i, 0) < n ? vec(a[i], a[0]) : 0, vec(1, 1))",
            12,
            5,
        ),
        // The optimizer takes these guards away.
        ("i32(i < n && a[i] > 0); :emit TARGET --name=NAME", 1, 0),
        ("i < n ? a[i] & 1 : 0; :emit TARGET --name=NAME", 1, 0),
        (
            "i < n ? (a[i] > 0 ? 3 : 4) : 4; :emit TARGET --name=NAME",
            3,
            4,
        ),
        (
            "i < n ? (a[i] & 1) + 8 : 8; :emit TARGET --name=NAME _",
            9,
            8,
        ),
    ];
    let mut scripts = Vec::new();
    let mut prototypes = String::new();
    let mut checks = String::new();
    for (number, (script, inside, outside)) in cases.into_iter().enumerate() {
        let name = format!("read{number}");
        scripts.push(format!(
            "a: i32[]; i, n: u32; {}",
            script.replace("NAME", &name)
        ));
        prototypes += &format!("int32_t {name}(const int32_t *, uint32_t, uint32_t);\n");
        checks += &format!("assert({name}(a, 1, 2) == {inside});\n");
        checks += &format!(
            "assert({name}(a, 2, 2) == {outside} && {name}(a, 0xf0000000, 2) == {outside});\n"
        );
    }
    run_in_both_languages(
        &scripts,
        &format!(
            "{prototypes}int main(void) {{ int32_t *a = malloc(8); a[0] = 5; a[1] = 7;\n{checks}}}\n"
        ),
    );
}

#[test]
fn a_result_that_lost_a_guard_gives_way_to_its_input() {
    let emitted = |expression: &str| answer(&format!("a: i32[]; i, n: u32; {expression}; :emit c"));
    let kept = emitted("i < n ? a[i] + 0 : 0");
    assert!(
        kept["warnings"].is_null()
            && kept["text"]
                .as_str()
                .unwrap()
                .contains("// i < n ? a[i] : 0\n"),
        "{kept}"
    );
    let eager = "rule eager: (c: bool) ? (x: i32) : 0 => x * i32(c); :disable mul-bool, arms";
    let lost = emitted(&format!("{eager}; i < n ? a[i] : 0"));
    assert!(
        lost["warnings"].to_string().contains("as written"),
        "{lost}"
    );
    assert!(
        lost["text"]
            .as_str()
            .unwrap()
            .contains("// i < n ? a[i] : 0\n"),
        "{lost}"
    );
}

/// An expression that means the same in pleat and in C, but that `b` turns a condition into a number.
fn with_calls(rng: &mut Rng, depth: u32, earlier: &mut Vec<String>) -> String {
    if depth == 0 || rng.u8(..6) == 0 {
        let fresh = rng
            .choice(["x", "y", "f(x)", "f(y + 4)", "f(9)"])
            .unwrap()
            .to_owned();
        return rng
            .choice(earlier.iter())
            .filter(|_| rng.bool())
            .cloned()
            .unwrap_or(fresh);
    }
    let [a, b, c] = [(); 3].map(|()| with_calls(rng, depth - 1, earlier));
    let text = match rng.u8(..6) {
        0 | 1 => format!("({a} > 1 ? {b} : {c})"),
        2 => format!("i32({a} > 1 && {b} < 3)"),
        3 => format!("i32({a} > 2 || {b} < 2)"),
        4 => format!("f(({a} & 15) + 16)"),
        _ => format!("({a} + {b})"),
    };
    if text.len() < 100 {
        earlier.push(text.clone());
    }
    text
}

#[test]
fn the_calls_that_are_made_are_those_that_c_makes() {
    let mut scripts = Vec::new();
    let mut prototypes = String::new();
    let mut checks = String::new();
    for seed in seeds(30) {
        let expression = format!(
            "x + y + {}",
            with_calls(&mut Rng::with_seed(seed), 4, &mut Vec::new())
        );
        scripts.push(format!(
            "x, y: i32; f: fn(i32) -> i32; :emit TARGET --name=calls{seed} {expression}"
        ));
        prototypes += &format!("int32_t calls{seed}(int32_t, int32_t);\n");
        checks += &format!("called = 0; value = {expression}; expected = called;\n");
        checks +=
            &format!("called = 0; assert(calls{seed}(x, y) == value && called == expected);\n");
    }
    let driver = format!(
        "{prototypes}#define i32(condition) (condition)\nuint64_t called, expected; int32_t value;\n\
         int32_t f(int32_t x) {{ called |= (uint64_t)1 << x; return x * 7 % 5; }}\n\
         int main(void) {{ for (int x = 0; x < 4; x++) for (int y = 0; y < 4; y++) {{\n{checks}}} }}\n"
    );
    run_in_both_languages(&scripts, &driver);
}

#[test]
fn no_name_of_the_users_clashes() {
    let cases = [
        (
            "t1: i32[]; i: i32",
            "t1[i + 1] + t1[i]",
            "int32_t NAME(int32_t, const int32_t *)",
            "NAME(0, pair) == 12",
        ),
        (
            "NAN: i32[]; INFINITY: i32",
            "NAN[INFINITY]",
            "int32_t NAME(int32_t, const int32_t *)",
            "NAME(1, pair) == 7",
        ),
        (
            "sqrtf: f32[]; x: f32",
            "sqrt(x) + sqrtf[0]",
            "float NAME(const float *, float)",
            "NAME((float[]){1}, 4) == 3",
        ),
        (
            "y0: fn(i32) -> i32; x: i32",
            "y0(x)",
            "int32_t NAME(int32_t)",
            "NAME(1) == 101",
        ),
        (
            "sqrtf: fn(f32) -> f32; x: f32",
            "sqrtf(x) + sqrt(x)",
            "float NAME(float)",
            "NAME(4) == 206",
        ),
        (
            "t1: fn(i32) -> i32; x: i32",
            "t1(x + 1) + t1(x)",
            "int32_t NAME(int32_t)",
            "NAME(1) == 603",
        ),
        (
            "erf: fn(f64) -> f64; x: f64",
            "erf(x)",
            "double NAME(double)",
            "NAME(9) == 1",
        ),
        (
            "L: i32",
            "{0i32, +, 10}<L> + L",
            "int32_t NAME(uint64_t, int32_t)",
            "NAME(2, 3) == 23",
        ),
        (
            "int, math_errhandling, α: i32",
            "int - math_errhandling * α",
            "int32_t NAME(int32_t, int32_t, int32_t)",
            "NAME(2, 9, 3) == 3",
        ),
    ];
    let mut scripts = Vec::new();
    let mut prototypes = String::new();
    let mut checks = String::new();
    for (number, (declarations, expression, prototype, check)) in cases.into_iter().enumerate() {
        let name = format!("named{number}");
        scripts.push(format!(
            "{declarations}; :emit TARGET --name={name} {expression}"
        ));
        prototypes += &format!("{};\n", prototype.replace("NAME", &name));
        checks += &format!("assert({});\n", check.replace("NAME", &name));
    }
    let functions = "int32_t v_y0_(int32_t x) { return x + 100; }\nfloat v_sqrtf_(float x) { return x + 200; }\n\
                     int32_t t1(int32_t x) { return x + 300; }\n";
    run_in_both_languages(
        &scripts,
        &format!(
            "{prototypes}{functions}int main(void) {{ int32_t pair[] = {{5, 7}};\n{checks}}}\n"
        ),
    );
    assert!(
        answer("y0: fn(i32) -> i32; :emit c y0(1)")["text"]
            .as_str()
            .unwrap()
            .contains("// v_y0_ is y0.")
    );
}

#[test]
fn a_function_name_that_cannot_work_is_refused() {
    for (target, name, cause) in [
        ("c", "int", "C reserves"),
        ("c", "main", "C reserves"),
        ("c", "INT32_MAX", "C reserves"),
        ("c", "sin", "C library"),
        ("llvm", "sinf", "C library"),
        ("c", "größe", "ASCII"),
    ] {
        let refusal = answer(&format!("x: f32; :emit {target} --name={name} sin(x)"));
        assert!(
            refusal["message"]
                .as_str()
                .is_some_and(|message| message.contains(cause)),
            "{name}: {refusal}"
        );
    }
}
