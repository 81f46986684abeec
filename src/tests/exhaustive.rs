//! Exhaustive testing: an expression in one or two 8-bit variables is compared with its steps on every input.

use super::{forms_after_steps, variables};
use crate::eval::batch::{self, Batch, Rows};
use crate::rewrite::{Problem, Trace};
use crate::syntax::print;

const ROWS: usize = Rows::BITS as usize;

/// How many bits the variables of `problem` have together.
pub fn input_bits(problem: &Problem) -> u32 {
    let arena = &problem.arena;
    let variables = variables(arena, &[&[problem.root], &problem.givens[..]].concat());
    variables.iter().map(|&id| arena.scalar(id).bits()).sum()
}

/// The first step that changes the value on some input that keeps the facts and promises.
pub fn fault_on_any_input(problem: &Problem, trace: &Trace) -> Option<String> {
    let arena = &trace.arena;
    let forms = forms_after_steps(trace);
    let roots = [&[problem.root], &problem.givens[..], &forms].concat();
    let variables = variables(arena, &roots);
    let mut batch = Batch::new(arena, &arena.walk_all(&roots), ROWS)?;

    for first in (0..1_i64 << input_bits(problem)).step_by(ROWS) {
        // The number of an input has the bits of its variables, end to end.
        let mut position = 0;
        for &variable in &variables {
            let column = batch.column_mut(variable);
            for (number, entry) in (first..).zip(&mut *column) {
                *entry = number >> position;
            }
            batch::wrap(column, arena.scalar(variable));
            position += arena.scalar(variable).bits();
        }
        batch.run(ROWS);

        let mut allowed = Rows::MAX;
        for &given in &problem.givens {
            allowed &= batch.rows_where(given);
        }
        for &form in &forms {
            let differing =
                allowed & batch.rows_that_differ(problem.root, form, problem.assumptions);
            if batch.rows_that_keep(problem.root, problem.assumptions, differing) != 0 {
                let form = print(arena, form);
                return Some(format!(
                    "{form} differs, on an input from number {first} on"
                ));
            }
        }
    }
    None
}
