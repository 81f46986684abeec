//! The passes keep a program's meaning: each alone, all together, and after every step.

use super::random::{Flavour, program};
use super::{Subject, assert_refines, read, seeds};
use crate::diagnostic::Cancel;
use crate::ir::Assumptions;
use crate::program::bril::{self, Notation};
use crate::program::equivalence::testing::Effort;
use crate::program::equivalence::{Pair, judge};
use crate::program::function::Language;
use crate::program::passes::{Detail, Optimized, Options, Pass, optimize, optimize_all};
use crate::program::ssa::{into_ssa, out_of_ssa};
use crate::program::{Function, Program};
use crate::prove::{self, Budget, Verdict};
use crate::rewrite::RuleSet;

pub fn with_options<T>(passes: &[Pass], steps: usize, action: impl FnOnce(&Options) -> T) -> T {
    thread_local!(static RULES: RuleSet = RuleSet::new(true));
    let detail = Detail {
        steps,
        keeps_functions: true,
        explains_everything: true,
    };
    RULES.with(|rules| {
        action(&Options {
            passes: passes.to_vec(),
            rules,
            assumptions: Assumptions::NONE,
            detail,
            cancel: &Cancel::default(),
        })
    })
}

fn optimized(program: &Program, name: &str, passes: &[Pass], steps: usize) -> Optimized {
    with_options(passes, steps, |options| {
        optimize(program, program.callee(name), options).unwrap()
    })
}

fn assert_same(
    program: &Program,
    before: &Function,
    after: &Function,
    inputs: u64,
    context: impl Fn() -> String,
) {
    assert_refines(
        Subject {
            program,
            function: before,
        },
        Subject {
            program,
            function: after,
        },
        inputs,
        context,
    );
}

/// A random program as Bril, where its divisions can fail.
pub fn bril_program(seed: u64) -> Program {
    let mut as_bril = Program::default();
    for function in read(&program(seed, Flavour::Bril)).functions() {
        let mut function = (**function).clone();
        function.language = Language::Bril;
        as_bril.define(function);
    }
    bril::read(
        &bril::write(&as_bril, Notation::Text).unwrap(),
        Notation::Text,
    )
    .unwrap()
}

fn assert_each_step_is_right(program: &Program, name: &str, passes: &[Pass], seed: u64) {
    let optimized = optimized(program, name, passes, 400);
    let mut before = &optimized.input;
    for step in &optimized.steps {
        let after = step.function.as_ref().unwrap();
        assert_same(program, before, after, 6, || {
            format!("seed {seed}, {passes:?}: {} {}", step.rule, step.note)
        });
        assert!(
            !step.hunks.is_empty(),
            "seed {seed}: {} changes nothing: {}",
            step.rule,
            step.note
        );
        before = after;
    }
    assert_same(program, &optimized.input, &optimized.result, 48, || {
        format!("seed {seed}, {passes:?}")
    });
}

#[test]
fn each_step_of_the_whole_optimizer_keeps_the_meaning() {
    for seed in seeds(60) {
        let program = read(&program(seed, Flavour::Any));
        assert_each_step_is_right(&program, "f", &Pass::ALL, seed);
        assert_each_step_is_right(&program, "r", &Pass::ALL, seed);
    }
}

#[test]
fn each_pass_keeps_the_meaning_alone() {
    for seed in seeds(30) {
        let program = read(&program(seed, Flavour::Any));
        for pass in Pass::ALL {
            let optimized = optimized(&program, "f", &[pass], 0);
            assert_same(&program, &optimized.input, &optimized.result, 24, || {
                format!("seed {seed}, {pass:?}")
            });
        }
    }
}

#[test]
fn passes_keep_the_meaning_in_any_order() {
    for seed in seeds(40) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut passes = Pass::ALL;
        rng.shuffle(&mut passes);
        let program = if seed % 2 == 0 {
            bril_program(seed)
        } else {
            read(&program(seed, Flavour::Any))
        };
        assert_each_step_is_right(&program, "f", &passes[..rng.usize(2..8)], seed);
    }
}

#[test]
fn a_bril_program_gains_no_error_and_can_be_written_back() {
    for seed in seeds(60) {
        let program = bril_program(seed);
        let (result, _) = with_options(&Pass::ALL, 0, |options| {
            optimize_all(&program, options).unwrap()
        });
        let notation = if seed % 2 == 0 {
            Notation::Text
        } else {
            Notation::Json
        };
        let text =
            bril::write(&result, notation).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        let written = bril::read(&text, notation).unwrap();
        let [before, after] = [&program, &written].map(|program| Subject {
            program,
            function: program.callee("f"),
        });
        assert_refines(before, after, 48, || format!("seed {seed}"));
    }
}

#[test]
fn what_is_printed_reads_back_in_ssa_form_and_out_of_it() {
    for seed in seeds(40) {
        let original = read(&program(seed, Flavour::Any));
        let mut ssa = (*optimized(&original, "f", &[Pass::CopyPropagation], 0).result).clone();
        into_ssa(&mut ssa);
        let mut plain = ssa.clone();
        out_of_ssa(&mut plain);
        let best = optimized(&original, "f", &Pass::ALL, 0).result;
        for function in [original.callee("f"), &ssa, &plain, &best] {
            let mut changed = original.clone();
            changed.define(function.clone());
            let again = read(&changed.text());
            assert_eq!(again.callee("f").text(), function.text(), "seed {seed}");
            assert_same(
                &original,
                original.callee("f"),
                again.callee("f"),
                16,
                || format!("seed {seed}"),
            );
        }
    }
}

#[test]
fn showing_the_steps_does_not_change_the_result() {
    for seed in seeds(20) {
        let program = read(&program(seed, Flavour::Any));
        let [quiet, traced] =
            [0, 1000].map(|steps| optimized(&program, "f", &Pass::ALL, steps).result.text());
        assert_eq!(quiet, traced, "seed {seed}");
    }
}

/// With no inputs to try, only the prover can refute, and what it proves is then tested.
#[test]
fn the_prover_agrees_with_the_interpreter() {
    let settings = prove::Settings::new(Budget::QUICK);
    let cancel = Cancel::default();
    let mut verdicts = Vec::new();
    for seed in seeds(30) {
        let text = program(seed, Flavour::WithoutLoops)
            .replace("i32", "i8")
            .replace("i64", "i8");
        let original = read(&text);
        let changes = [
            (" + ", " - "),
            ("a[", "b["),
            (" < ", " <= "),
            ("print", "w ="),
            ("", ""),
        ];
        let (old, new) = changes[seed as usize % changes.len()];
        let other = read(&text.replacen(old, new, 1));
        let right = optimized(&other, "f", &Pass::ALL, 0).result;
        let pair = Pair {
            program: &original,
            left: original.callee("f"),
            right: &right,
            cancel: &cancel,
        };
        let verdict = judge(
            pair,
            Effort {
                inputs: 0,
                instructions: 0,
            },
            &settings,
        )
        .verdict;
        if verdict == Verdict::Proved {
            let tested = judge(pair, Effort::QUICK, &settings);
            assert_eq!(
                tested.verdict,
                Verdict::Proved,
                "seed {seed}: {:?}",
                tested.difference
            );
        }
        assert!(
            verdict != Verdict::Refuted || !old.is_empty(),
            "seed {seed}"
        );
        verdicts.push(verdict);
    }
    assert!(
        verdicts.contains(&Verdict::Proved) && verdicts.contains(&Verdict::Refuted),
        "{verdicts:?}"
    );
}
