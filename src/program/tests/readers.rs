//! Fuzzing of the three readers: damaged text gives an error with a place in it, or a program that can be worked on.

use super::passes::{bril_program, with_options};
use super::random::{Flavour, program};
use super::{seeds, try_read};
use crate::diagnostic::{Cancel, Result};
use crate::program::Program;
use crate::program::bril::{self, Notation};
use crate::program::dataflow::Kind;
use crate::program::equivalence::testing::inputs;
use crate::program::interpret::{Limits, run};
use crate::program::passes::{Pass, optimize_all};
use crate::program::value_table::value_table;

const PIECES: &str = "{ } ( ) [ ] ; : , . .. = == += & && ? # \n \" ' @ < > - é 0 1.5 99999999999999999999 x.1 a z f g L1 L1: \
    if else goto for in while break return print free phi(B0: alloc<i8> undef<i8> let block live fn -> i8[] f32x4 bool true \
    vec(1,2) const id get set undef ret br jmp call .L1 @g ptr<int> int float char 'a' null";

/// `text` with a few of its words dropped, doubled, swapped or replaced.
fn damaged(text: &str, seed: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let pieces: Vec<&str> = PIECES.split(' ').collect();
    let mut words: Vec<&str> = text
        .split_inclusive(|character: char| !character.is_alphanumeric())
        .collect();
    for _ in 0..rng.usize(1..3) {
        let [at, other] = [rng.usize(..words.len()), rng.usize(..words.len())];
        match rng.usize(..6) {
            0 => words[at] = "",
            1 => words.insert(at, words[other]),
            2 => words.swap(at, other),
            3 => words.insert(at, pieces[rng.usize(..pieces.len())]),
            4 => words[at] = pieces[rng.usize(..pieces.len())],
            _ => {
                let end = words[at..]
                    .iter()
                    .position(|word| word.ends_with('\n'))
                    .map_or(at, |length| at + length);
                words.drain(at..end);
            }
        }
    }
    words.concat()
}

fn check(text: &str, read: impl Fn(&str) -> Result<Program>, seed: u64) {
    for variant in 0..20 {
        let text = damaged(text, 20 * seed + variant);
        let program = match read(&text) {
            Ok(program) => program,
            Err(error) => {
                assert!(
                    !error.message.is_empty()
                        && text.get(error.span.start..error.span.end).is_some(),
                    "{error:?} in\n{text}"
                );
                continue;
            }
        };
        for function in program.functions() {
            for input in inputs(function, 2) {
                run(
                    &program,
                    function,
                    input,
                    Limits {
                        instructions: 500,
                        ..Limits::default()
                    },
                    &Cancel::default(),
                );
            }
            Kind::NAMED[variant as usize % Kind::NAMED.len()]
                .1
                .solve(function)
                .unwrap();
            value_table(function, function.block_ids()[0]);
        }
        if variant % 4 == 0 {
            with_options(&Pass::ALL, 10, |options| optimize_all(&program, options)).unwrap();
        }
    }
}

#[test]
fn damaged_programs_never_panic() {
    for seed in seeds(40) {
        check(&program(seed, Flavour::Any), try_read, seed);
    }
}

#[test]
fn damaged_bril_never_panics() {
    for seed in seeds(20) {
        let notation = if seed % 2 == 0 {
            Notation::Text
        } else {
            Notation::Json
        };
        check(
            &bril::write(&bril_program(seed), notation).unwrap(),
            |text| bril::read(text, notation),
            seed,
        );
    }
}
