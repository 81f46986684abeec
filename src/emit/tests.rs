//! Compiles and runs emitted functions against the evaluator, where a compiler is installed.

use super::{Target, c, emit, lower};
use crate::eval::{Environment, Evaluation, inputs};
use crate::ir::{Assumptions, Op, Scalar, Value};
use crate::syntax::print;
use crate::tests::{assert_none, random, seeds};
use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;
use std::process::Command;

const INPUTS: u64 = 24;

fn installed(names: &[&'static str]) -> Option<&'static str> {
    let found = names
        .iter()
        .copied()
        .find(|name| Command::new(name).arg("--version").output().is_ok());
    assert!(
        found.is_some() || std::env::var_os("PLEAT_REQUIRE_TOOLS").is_none(),
        "none of {names:?} is installed"
    );
    found.or_else(|| {
        eprintln!("skipped: none of {names:?} is installed");
        None
    })
}

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{command:?}: {}",
        String::from_utf8_lossy(&output.stderr)
            .chars()
            .take(3000)
            .collect::<String>()
    );
    String::from_utf8(output.stdout).unwrap()
}

fn parts(lanes: &[Value]) -> Vec<Value> {
    lanes
        .iter()
        .flat_map(|lane| {
            if lane.scalar.is_complex() {
                <[Value; 2]>::from(lane.parts()).to_vec()
            } else {
                vec![*lane]
            }
        })
        .collect()
}

/// Functions for `target`, a C program that prints the bits of their results, and each line's expected value.
fn programs(target: Target, has_f16: bool) -> (String, String, Vec<(Value, String)>) {
    let (mut functions, mut expected, mut declarations) =
        (String::new(), Vec::new(), BTreeSet::new());
    let (mut driver, mut calls) = (
        "#include <stdbool.h>\n#include <stdint.h>\n#include <stdio.h>\n#include <string.h>\n"
            .to_owned(),
        String::new(),
    );
    driver += "#define IN(T, at) (memcpy(&(T){0}, &row[at], sizeof(T)))\nstatic void show(const void *value, size_t size) { unsigned long long bits = 0; memcpy(&bits, value, size); printf(\"%llu\\n\", bits); }\n";
    for seed in seeds(500) {
        let problem = random::problem(seed, Assumptions::NONE);
        let (arena, root, name, order) = (
            &problem.arena,
            problem.root,
            format!("f{seed}"),
            problem.arena.walk(problem.root),
        );
        // A C library need not round these as pleat's does.
        let is_inexact = |id| {
            matches!(
                arena.op(id),
                Op::Exp | Op::Exp2 | Op::Log | Op::Log2 | Op::Sin | Op::Cos | Op::Tan | Op::Atan
            ) || (matches!(arena.op(id), Op::Pow | Op::Abs)
                && !Op::And.domain().has(arena.scalar(arena.arg(id, 0)))
                && (arena.op(id) == Op::Pow || arena.scalar(arena.arg(id, 0)).is_complex()))
        };
        let Ok(function) = lower::lower(arena, root, &name) else {
            continue;
        };
        if order
            .iter()
            .any(|&id| is_inexact(id) || (arena.scalar(id) == Scalar::F16 && !has_f16))
        {
            continue;
        }
        let text = emit(arena, root, target, &name).unwrap();
        text.lines()
            .filter(|line| !line.starts_with("declare") || declarations.insert(line.to_string()))
            .for_each(|line| writeln!(functions, "{line}").unwrap());
        let types: Vec<String> = function
            .parameters
            .iter()
            .map(|&(id, _)| c::type_name(function.arena.scalar(id)))
            .collect();
        let (result, count, mut rows) = (
            c::type_name(function.arena.scalar(function.results[0])),
            function.results.len(),
            Vec::new(),
        );
        for input in 0..INPUTS {
            let mut inputs = Environment {
                iterations: (0..2).map(|index| (index, input * 37)).collect(),
                ..Environment::default()
            };
            let mut bits = rustc_hash::FxHashMap::from_iter(
                arena
                    .loops()
                    .iter()
                    .map(|name| (name.to_string(), u128::from(input * 37))),
            );
            for &id in order.iter().filter(|&&id| arena.op(id) == Op::Var) {
                let lanes: crate::eval::Lanes = (0..arena.ty(id).lanes)
                    .map(|lane| {
                        inputs::pick(
                            arena.scalar(id),
                            input << 20 | (id.index() as u64) << 4 | u64::from(lane),
                        )
                    })
                    .collect();
                for (lane, &value) in lanes.iter().enumerate() {
                    let name = if lanes.len() > 1 {
                        format!("{}_{lane}", arena.name(id))
                    } else {
                        arena.name(id).to_owned()
                    };
                    bits.extend(
                        parts(&[value])
                            .into_iter()
                            .zip(if value.scalar.is_complex() {
                                ["_re", "_im"]
                            } else {
                                ["", ""]
                            })
                            .map(|(part, suffix)| (format!("{name}{suffix}"), part.bits)),
                    );
                }
                inputs.variables.insert(id, lanes);
            }
            let values = Evaluation::run(arena, &order, &inputs).unwrap();
            if values.keeps(arena, root, Assumptions::NONE) {
                rows.push(format!(
                    "{{{}0}}",
                    function
                        .parameters
                        .iter()
                        .map(|&(id, _)| format!("{}u, ", bits[function.arena.name(id)]))
                        .collect::<String>()
                ));
                expected.extend(parts(values.value(root)).into_iter().map(|value| {
                    (
                        value,
                        format!("{} at {}", print(arena, root), rows[rows.len() - 1]),
                    )
                }));
            }
        }
        let arguments: Vec<String> = types
            .iter()
            .enumerate()
            .map(|(at, ty)| format!("*({ty} *)IN({ty}, {at})"))
            .chain((count > 1).then(|| "out".to_owned()))
            .collect();
        let signature: Vec<String> = types
            .iter()
            .cloned()
            .chain((count > 1).then(|| format!("{result} *")))
            .collect();
        writeln!(
            driver,
            "{} {name}({});",
            if count > 1 { "void" } else { &result },
            signature.join(", ")
        )
        .unwrap();
        let call = format!(
            "{}{name}({})",
            if count > 1 { "" } else { "out[0] = " },
            arguments.join(", ")
        );
        let table = format!(
            "static const uint64_t rows[][{}] = {{{}{{0}}}};",
            types.len() + 1,
            rows.iter()
                .map(|row| format!("{row}, "))
                .collect::<String>()
        );
        writeln!(calls, "{{ {table} for (int i = 0; i < {}; i++) {{ const uint64_t *row = rows[i]; {result} out[{count}]; {call}; for (int k = 0; k < {count}; k++) show(&out[k], sizeof *out); }} }}", rows.len()).unwrap();
    }
    (
        functions,
        format!("{driver}int main(void) {{\n{calls}}}\n"),
        expected,
    )
}

fn check(target: Target, compile: impl Fn(&Path, &Path) -> Command) {
    let (Some(compiler), folder) = (
        installed(&["cc", "gcc", "clang"]),
        tempfile::tempdir().unwrap(),
    ) else {
        return;
    };
    let path = |name: &str| folder.path().join(name);
    std::fs::write(path("half.c"), "_Float16 half(double x) { return x; }").unwrap();
    let has_f16 = Command::new(compiler)
        .args(["-c", "-o"])
        .arg(path("half.o"))
        .arg(path("half.c"))
        .output()
        .unwrap()
        .status
        .success();
    let (functions, driver, expected) = programs(target, has_f16);
    let source = path(if target == Target::C {
        "functions.c"
    } else {
        "functions.ll"
    });
    std::fs::write(&source, functions)
        .and_then(|()| std::fs::write(path("driver.c"), driver))
        .unwrap();
    run(&mut compile(&source, &path("functions.o")));
    run(Command::new(compiler)
        .arg(path("driver.c"))
        .arg(path("functions.o"))
        .args(["-lm", "-o"])
        .arg(path("run")));
    let printed = run(&mut Command::new(path("run")));
    assert!(expected.len() > 1_000 && printed.lines().count() == expected.len());
    let found = printed.lines().zip(&expected).map(|(line, (value, case))| {
        (
            Value::from_bits(value.scalar, line.parse().unwrap()),
            value,
            case,
        )
    });
    assert_none(
        found
            .filter(|(found, value, _)| found.canonical() != value.canonical())
            .map(|(found, value, case)| format!("{case}: {found:?}, not {value:?}"))
            .collect(),
    );
}

#[test]
fn emitted_c_computes_what_the_evaluator_does() {
    let Some(compiler) = installed(&["cc", "gcc", "clang"]) else {
        return;
    };
    check(Target::C, |source, object| {
        let mut command = Command::new(compiler);
        command
            .args(["-O1", "-ffp-contract=off", "-c", "-o"])
            .arg(object)
            .arg(source);
        command
    });
}

#[test]
fn emitted_llvm_computes_what_the_evaluator_does() {
    let Some(compiler) = installed(&["llc-19", "llc-20", "llc-21"]) else {
        return;
    };
    check(Target::Llvm, |source, object| {
        let mut command = Command::new(compiler);
        command
            .args(["-O1", "-filetype=obj", "-relocation-model=pic", "-o"])
            .arg(object)
            .arg(source);
        command
    });
}
