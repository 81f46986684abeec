//! Differential testing: emitted functions are compiled and run, and have to agree with the evaluator.
//! The tests are skipped where no compiler is installed.

use super::function::Function;
use super::{Target, c, emit, lower};
use crate::eval::{Environment, Evaluation, Lanes, inputs};
use crate::ir::{Arena, Assumptions, Id, Op, Scalar, Value};
use crate::syntax::print;
use crate::tests::{assert_none, random, seeds};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

const INPUTS: u64 = 24;
const C_COMPILERS: [&str; 3] = ["cc", "gcc", "clang"];

const DRIVER_OPENING: &str = r#"#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#define IN(T, at) (*(T *)memcpy(&(T){0}, &row[at], sizeof(T)))
static void show(const void *value, size_t size) {
    unsigned long long bits = 0;
    memcpy(&bits, value, size);
    printf("%llu\n", bits);
}
"#;

fn installed(names: &[&'static str]) -> Option<&'static str> {
    for &name in names {
        if Command::new(name).arg("--version").output().is_ok() {
            return Some(name);
        }
    }
    let is_required = std::env::var_os("PLEAT_REQUIRE_TOOLS").is_some();
    assert!(!is_required, "none of {names:?} is installed");
    eprintln!("skipped: none of {names:?} is installed");
    None
}

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?}: {errors:.3000}");
    String::from_utf8(output.stdout).unwrap()
}

fn compiles_f16(compiler: &str, folder: &Path) -> bool {
    fs::write(
        folder.join("half.c"),
        "_Float16 half(double x) { return x; }",
    )
    .unwrap();
    let mut command = Command::new(compiler);
    command.current_dir(folder).args(["-c", "half.c"]);
    command.output().unwrap().status.success()
}

/// Whether a C library may round `id` otherwise than pleat's does.
fn is_inexact(arena: &Arena, id: Id) -> bool {
    match arena.op(id) {
        Op::Sqrt => arena.scalar(id).is_complex(),
        Op::Pow => !arena.scalar(id).is_int(),
        Op::Abs => arena.scalar(arena.arg(id, 0)).is_complex(),
        op => op.cost_class(arena.scalar(id)) == crate::ir::CostClass::Library,
    }
}

/// The real numbers in `value`, each with the ending that its parameter's name has.
fn parts(value: Value) -> Vec<(&'static str, Value)> {
    if !value.scalar.is_complex() {
        return vec![("", value)];
    }
    let (real, imaginary) = value.parts();
    vec![("_re", real), ("_im", imaginary)]
}

/// One input of an expression, for the evaluator and for the emitted function.
#[derive(Default)]
struct Input {
    environment: Environment,
    /// By the parameter's name.
    bits: FxHashMap<String, u128>,
}

impl Input {
    fn pick(arena: &Arena, nodes: &[Id], number: u64) -> Input {
        let mut input = Input::default();
        let iteration = number * 37;
        input.environment.iterations = (0..2).map(|index| (index, iteration)).collect();
        for name in arena.loops() {
            input.bits.insert(name.to_string(), iteration.into());
        }
        for &id in nodes.iter().filter(|&&id| arena.op(id) == Op::Var) {
            input.pick_variable(arena, id, number);
        }
        input
    }

    fn pick_variable(&mut self, arena: &Arena, id: Id, number: u64) {
        let ty = arena.ty(id);
        let mut lanes = Lanes::new();
        for lane in 0..ty.lanes {
            let seed = number << 20 | (id.index() as u64) << 4 | u64::from(lane);
            let value = inputs::pick(ty.scalar, seed);
            lanes.push(value);

            let mut name = arena.name(id).to_owned();
            if ty.is_vector() {
                name += &format!("_{lane}");
            }
            for (ending, part) in parts(value) {
                self.bits.insert(format!("{name}{ending}"), part.bits);
            }
        }
        self.environment.variables.insert(id, lanes);
    }

    /// The arguments as a row of a C array. The last 0 keeps it from being empty.
    fn row(&self, function: &Function) -> String {
        let mut row = "{".to_owned();
        for parameter in &function.parameters {
            row += &format!("{}u, ", self.bits[function.arena.name(parameter.variable)]);
        }
        row + "0}"
    }
}

/// A line that the driver has to print.
struct Expected {
    value: Value,
    case: String,
}

/// Emitted functions, and the pieces of a C program that prints the bits of their results.
#[derive(Default)]
struct Suite {
    functions: String,
    /// LLVM takes each only once.
    declarations: BTreeSet<String>,
    prototypes: String,
    calls: String,
    expected: Vec<Expected>,
}

impl Suite {
    fn random(target: Target, has_f16: bool) -> Suite {
        let mut suite = Suite::default();
        for seed in seeds(500) {
            let problem = random::problem(seed, Assumptions::NONE);
            let arena = &problem.arena;
            let is_unfit =
                |id| is_inexact(arena, id) || (arena.scalar(id) == Scalar::F16 && !has_f16);
            if arena.walk(problem.root).into_iter().any(is_unfit) {
                continue;
            }
            let name = format!("f{seed}");
            if let Ok(function) = lower::lower(arena, &[problem.root], target, &name) {
                suite.add_code(&emit(arena, &[problem.root], target, &name).unwrap());
                let rows = suite.add_expectations(arena, problem.root, &function);
                suite.add_calls(&function, &rows);
            }
        }
        suite
    }

    fn add_code(&mut self, code: &str) {
        for line in code.lines() {
            if !line.starts_with("declare") || self.declarations.insert(line.to_owned()) {
                self.functions += &format!("{line}\n");
            }
        }
    }

    /// Evaluates `root` on several inputs, and returns their rows.
    fn add_expectations(&mut self, arena: &Arena, root: Id, function: &Function) -> Vec<String> {
        let nodes = arena.walk(root);
        let mut rows = Vec::new();
        for number in 0..INPUTS {
            let input = Input::pick(arena, &nodes, number);
            let values = Evaluation::run(arena, &nodes, &input.environment).unwrap();
            if !values.keeps(arena, root, Assumptions::NONE) {
                continue;
            }
            let row = input.row(function);
            for (_, value) in values.value(root).iter().copied().flat_map(parts) {
                let case = format!("{} at {row}", print(arena, root));
                self.expected.push(Expected { value, case });
            }
            rows.push(row);
        }
        rows
    }

    fn add_calls(&mut self, function: &Function, rows: &[String]) {
        let name = &function.name;
        let parts = &function.outputs[0].parts;
        let result = c::type_name(function.arena.scalar(parts[0]));
        let mut types = Vec::new();
        let mut arguments = Vec::new();
        for (position, parameter) in function.parameters.iter().enumerate() {
            let ty = c::type_name(function.arena.scalar(parameter.variable));
            arguments.push(format!("IN({ty}, {position})"));
            types.push(ty);
        }

        let call = if function.returned().is_none() {
            types.push(format!("{result} *"));
            arguments.push("out".to_owned());
            self.prototypes += &format!("void {name}({});\n", types.join(", "));
            format!("{name}({})", arguments.join(", "))
        } else {
            self.prototypes += &format!("{result} {name}({});\n", types.join(", "));
            format!("out[0] = {name}({})", arguments.join(", "))
        };

        let columns = function.parameters.len() + 1;
        let count = rows.len();
        let table: String = rows.iter().map(|row| format!("{row}, ")).collect();
        let results = parts.len();
        self.calls += &format!(
            "for (int i = 0; i < {count}; i++) {{
                static const uint64_t rows[][{columns}] = {{{table}{{0}}}};
                const uint64_t *row = rows[i];
                {result} out[{results}];
                {call};
                for (int k = 0; k < {results}; k++) show(&out[k], sizeof *out);
            }}\n"
        );
    }

    fn driver(&self) -> String {
        format!(
            "{DRIVER_OPENING}{}int main(void) {{\n{}}}\n",
            self.prototypes, self.calls
        )
    }
}

/// `compile` has to make `functions.o` of the file `source`.
fn check(target: Target, source: &str, compile: &mut Command) {
    let Some(compiler) = installed(&C_COMPILERS) else {
        return;
    };
    let temporary = tempfile::tempdir().unwrap();
    let folder = temporary.path();
    let suite = Suite::random(target, compiles_f16(compiler, folder));
    fs::write(folder.join(source), &suite.functions).unwrap();
    fs::write(folder.join("driver.c"), suite.driver()).unwrap();

    run(compile
        .current_dir(folder)
        .args([source, "-o", "functions.o"]));
    let mut link = Command::new(compiler);
    run(link
        .current_dir(folder)
        .args(["driver.c", "functions.o", "-lm", "-o", "run"]));
    let printed = run(&mut Command::new(folder.join("run")));

    assert!(suite.expected.len() > 1_000);
    assert_eq!(printed.lines().count(), suite.expected.len());
    let mut faults = Vec::new();
    for (line, Expected { value, case }) in printed.lines().zip(&suite.expected) {
        let found = Value::from_bits(value.scalar, line.parse().unwrap());
        if found.canonical() != value.canonical() {
            faults.push(format!("{case}: {found:?}, not {value:?}"));
        }
    }
    assert_none(faults);
}

#[test]
fn emitted_c_computes_what_the_evaluator_does() {
    if let Some(compiler) = installed(&C_COMPILERS) {
        let flags = ["-O1", "-ffp-contract=off", "-c"];
        check(Target::C, "functions.c", Command::new(compiler).args(flags));
    }
}

#[test]
fn emitted_llvm_computes_what_the_evaluator_does() {
    if let Some(compiler) = installed(&["llc-19", "llc-20", "llc-21"]) {
        let flags = ["-O1", "-filetype=obj", "-relocation-model=pic"];
        check(
            Target::Llvm,
            "functions.ll",
            Command::new(compiler).args(flags),
        );
    }
}
