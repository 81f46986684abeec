//! Seeded property tests: random programs are run before and after each pass, and after each step.
//!
//! `PLEAT_FUZZ_CASES` and `PLEAT_FUZZ_SEED` run more of them, or others.

mod analyses;
mod passes;
mod random;
mod readers;

use super::equivalence::testing::{describe_input, inputs};
use super::interpret::{Limits, Stop, run};
use super::reader::{self, Definition, Formulas, Source, Surroundings};
use super::{Function, Program};
use crate::diagnostic::{Cancel, Result};
use crate::typing::Declarations;
use rustc_hash::FxHashMap;

fn seeds(default: u64) -> std::ops::Range<u64> {
    let setting = |name: &str| {
        std::env::var(name)
            .ok()
            .map(|text| text.parse::<u64>().unwrap())
    };
    let first = setting("PLEAT_FUZZ_SEED").unwrap_or(0);
    first..first + setting("PLEAT_FUZZ_CASES").unwrap_or(default)
}

/// All the functions of a text in pleat's language.
fn try_read(text: &str) -> Result<Program> {
    let source = Source::new(text);
    let mut outlines = Vec::new();
    for definition in reader::parse(&source)? {
        if let Definition::Function(outline) = definition {
            outlines.push(outline);
        }
    }
    let signatures: FxHashMap<_, _> = outlines
        .iter()
        .rev()
        .map(|own| (source.text(own.name).to_owned(), own.signature()))
        .collect();
    let surroundings = Surroundings {
        signatures: &signatures,
        formulas: &Formulas::default(),
        declarations: &Declarations::default(),
    };
    let mut program = Program::default();
    for outline in outlines.iter().rev() {
        program.define(
            reader::lower(&source, outline, surroundings)
                .map_err(|refusal| refusal.error)?
                .function,
        );
    }
    Ok(program)
}

fn read(text: &str) -> Program {
    try_read(text).unwrap_or_else(|error| {
        panic!(
            "{} at `{}` in\n{text}",
            error.full_message(),
            error.span.of(text)
        )
    })
}

/// A function among those that it calls.
#[derive(Clone, Copy)]
struct Subject<'a> {
    program: &'a Program,
    function: &'a Function,
}

/// Panics unless `after` does what `before` does. Where that stops with an error, `after` has to print as much first.
fn assert_refines(before: Subject, after: Subject, count: u64, context: impl Fn() -> String) {
    let cancel = Cancel::default();
    let limits = |instructions| Limits {
        instructions,
        ..Limits::default()
    };
    for input in inputs(before.function, count) {
        let old = run(
            before.program,
            before.function,
            input.clone(),
            limits(1_500),
            &cancel,
        );
        let patience = if old.ending.is_ok() { 30_000 } else { 3_000 };
        let new = run(
            after.program,
            after.function,
            input.clone(),
            limits(patience),
            &cancel,
        );
        let seen = |run: &super::interpret::Run| {
            let data = run.ending.iter().flatten().chain(&input.arguments);
            data.map(|datum| run.memory.text(datum, before.function.language))
                .collect::<Vec<_>>()
        };
        let is_right = match &old.ending {
            Ok(_) => new.ending.is_ok() && new.printed == old.printed && seen(&new) == seen(&old),
            Err(Stop::Error(_)) if new.ending != Err(Stop::OutOfInstructions) => {
                new.printed.starts_with(&old.printed)
            }
            Err(_) => new
                .printed
                .iter()
                .zip(&old.printed)
                .all(|(one, other)| one == other),
        };
        assert!(
            is_right,
            "at {:?}\nbefore: {:?} {:?} {:?}\nafter: {:?} {:?} {:?}\n{}\n{}\n{}",
            describe_input(before.function, &input),
            old.ending.as_ref().err(),
            old.printed,
            seen(&old),
            new.ending.as_ref().err(),
            new.printed,
            seen(&new),
            before.function.text(),
            after.function.text(),
            context()
        );
    }
}
