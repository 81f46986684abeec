//! The search for a witness on the batch evaluator, in stages that each cost more than the last.
//!
//! | Stage | Inputs | Finds, for instance |
//! | --- | --- | --- |
//! | Single edges | One variable at an edge value, and the others 0 | `x = 2147483647, y = 0` |
//! | Near overflow | One variable where an operation starts to overflow | `x = -2147483643, y = 0` |
//! | Stock | Random values that are made once and copied | `x = -2147483647, y = -1` |
//! | Generated | Values near the constants, and near inputs that came close | `x = 1001` |
//!
//! An input comes close if the rewritten part has a wrong value on it, even though the whole
//! expression hides that. Where none has after the first stock inputs, the step is probably
//! exact, and the search gives up.

use super::overflow::inputs_near_overflow;
use super::{Confirmed, Question, Witness};
use crate::eval::Hazard;
use crate::eval::batch::{self, Batch, Rows, each_row};
use crate::eval::inputs::{self, Generator, edge_values};
use crate::ir::{Assumption, Id, Value};
use smallvec::smallvec;
use std::ops::Range;

const ROWS: usize = Rows::BITS as usize;

/// The first batch has only the edge values before this one. An integer's ends are among them,
/// and they give most witnesses.
const FIRST_EDGES: usize = 7;
const STOCK_BATCHES_BEFORE_GIVING_UP: u64 = 2;
const STOCK_BATCHES: u64 = 6;
const GENERATED_BATCHES: usize = 3;
/// The generator is told of no more inputs from one batch than this.
const MOST_REMEMBERED: usize = 8;

/// An input on which a suspect is wrong, by the batch evaluator.
struct Failure {
    suspect: usize,
    /// A value for each variable.
    input: Vec<Value>,
}

pub(super) struct Search<'a> {
    question: &'a Question<'a>,
    variables: &'a [Id],
    batch: Batch<'a>,
    /// The failure of the earliest suspect so far.
    best: Option<Failure>,
    /// Some of the inputs that came close.
    close_inputs: Vec<Vec<Value>>,
}

impl<'a> Search<'a> {
    /// `None` if a batch cannot hold the expressions.
    pub fn new(question: &'a Question<'a>) -> Option<Search<'a>> {
        Some(Search {
            question,
            variables: question.trials.variables(),
            batch: Batch::new(question.arena, question.trials.nodes(), ROWS)?,
            best: None,
            close_inputs: Vec::new(),
        })
    }

    pub fn run(mut self) -> Option<Confirmed> {
        self.try_single_edges(1..FIRST_EDGES);
        if !self.variables.is_empty() {
            self.try_near_overflow();
            self.try_single_edges(FIRST_EDGES..ROWS);
            self.try_stock();
            self.try_generated();
        }

        let mut failure = self.best.take()?;
        self.shrink(&mut failure);
        self.question.confirm(self.witness(&failure))
    }

    /// The number of suspects that come before that of the best failure.
    fn open_suspects(&self) -> usize {
        match &self.best {
            Some(failure) => failure.suspect,
            None => self.question.suspects.len(),
        }
    }

    /// Tries all zeros, and then each of these edge values in each variable, while there are rows.
    fn try_single_edges(&mut self, numbers: Range<usize>) {
        if self.open_suspects() == 0 {
            return;
        }
        self.zero_variables();
        let mut rows = 1;
        for number in numbers {
            for &variable in self.variables {
                let edges = edge_values(self.question.arena.scalar(variable));
                if rows < ROWS && number < edges.len() {
                    self.batch.column_mut(variable)[rows] = batch::entry(edges[number]);
                    rows += 1;
                }
            }
        }
        self.examine(rows);
    }

    /// Takes its aim from the batch of the first edge values, so it has to come straight after that.
    fn try_near_overflow(&mut self) {
        let arena = self.question.arena;
        let open = &self.question.suspects[..self.open_suspects()];
        // The first suspect's nodes come last here, and so are aimed at first.
        let parts: Vec<Id> = open.iter().rev().map(|suspect| suspect.old_part).collect();
        let nodes = arena.walk_all(&parts);
        let inputs = inputs_near_overflow(arena, &self.batch, self.variables, &nodes, ROWS);
        let can_overflow = |&id: &Id| Hazard::can_overflow(arena.op(id), arena.scalar(id));
        if !nodes.iter().any(can_overflow) {
            return;
        }

        self.zero_variables();
        for (row, input) in inputs.iter().enumerate() {
            self.batch.column_mut(input.variable)[row] = batch::entry(input.value);
        }

        // The rows that are left have all variables at one edge, which `min(x, y) + 1` needs.
        let mut rows = inputs.len();
        for number in (1..FIRST_EDGES).take(ROWS - rows) {
            for &variable in self.variables {
                let edges = edge_values(arena.scalar(variable));
                self.batch.column_mut(variable)[rows] = batch::entry(edges[number % edges.len()]);
            }
            rows += 1;
        }
        self.examine(rows);
    }

    fn zero_variables(&mut self) {
        for &variable in self.variables {
            self.batch.column_mut(variable).fill(0);
        }
    }

    fn try_stock(&mut self) {
        for round in 0..STOCK_BATCHES {
            let is_hopeless =
                round >= STOCK_BATCHES_BEFORE_GIVING_UP && self.close_inputs.is_empty();
            if self.open_suspects() == 0 || is_hopeless {
                return;
            }
            for (position, &variable) in self.variables.iter().enumerate() {
                let scalar = self.question.arena.scalar(variable);
                let seed = round << 32 | position as u64;
                inputs::fill_from_stock(self.batch.column_mut(variable), scalar, seed);
            }
            self.examine(ROWS);
        }
    }

    fn try_generated(&mut self) {
        if self.open_suspects() == 0 || self.close_inputs.is_empty() {
            return;
        }
        let mut generator = self.question.trials.generator();
        for _ in 0..GENERATED_BATCHES {
            for input in self.close_inputs.drain(..) {
                generator.remember(&input);
            }
            self.fill_from(&mut generator);
            self.examine(ROWS);
            if self.open_suspects() == 0 {
                return;
            }
        }
    }

    fn fill_from(&mut self, generator: &mut Generator) {
        for row in 0..ROWS {
            for (&variable, &value) in self.variables.iter().zip(generator.next_input()) {
                self.batch.column_mut(variable)[row] = batch::entry(value);
            }
        }
    }

    /// Runs the batch, and takes note of a better failure and of the inputs that come close.
    fn examine(&mut self, rows: usize) {
        self.batch.run(rows);
        for suspect in 0..self.open_suspects() {
            if let Some(row) = self.first_failing_row(suspect) {
                let input = self.input_in(row);
                self.best = Some(Failure { suspect, input });
                return;
            }
            self.note_close_inputs(suspect);
        }
    }

    fn note_close_inputs(&mut self, suspect: usize) {
        let suspect = self.question.suspects[suspect];
        let assumptions = self.question.problem.assumptions;
        let close = self
            .batch
            .rows_that_differ(suspect.old_part, suspect.new_part, assumptions);
        let room = MOST_REMEMBERED - self.close_inputs.len();
        for row in each_row(close).take(room) {
            self.close_inputs.push(self.input_in(row));
        }
    }

    /// The first row of the last run that is a witness against the suspect at this position.
    fn first_failing_row(&self, suspect: usize) -> Option<usize> {
        let problem = self.question.problem;
        let step = self.question.suspects[suspect];
        let wrong_rows = |form: Id| {
            self.batch
                .rows_that_differ(problem.root, form, problem.assumptions)
        };

        let mut rows = wrong_rows(step.after);
        if rows == 0 {
            return None;
        }
        rows &= !wrong_rows(step.before);
        for &given in &problem.givens {
            rows &= self.batch.rows_where(given);
        }
        rows = self
            .batch
            .rows_that_keep(problem.root, problem.assumptions, rows);

        if !problem.assumptions.implied().has(Assumption::NoSignedZero) {
            return each_row(rows).next();
        }
        // The original then stands for a set of values, which only the scalar evaluator knows.
        each_row(rows).find(|&row| {
            let input = self.input_in(row);
            let witness = self.witness(&Failure { suspect, input });
            self.question.confirm(witness).is_some()
        })
    }

    /// Gives each variable in turn the simplest value at which the suspect is still wrong.
    fn shrink(&mut self, failure: &mut Failure) {
        let nonzero = || failure.input.iter().filter(|value| value.bits != 0);
        let is_edge = |value: &Value| edge_values(value.scalar).contains(value);
        if nonzero().count() <= 1 && nonzero().all(is_edge) {
            // The edge values before this one have had their turn.
            return;
        }

        for (&variable, &value) in self.variables.iter().zip(&failure.input) {
            self.batch.column_mut(variable).fill(batch::entry(value));
        }
        for (&variable, value) in self.variables.iter().zip(&mut failure.input) {
            let candidates = inputs::simpler_values(*value);
            if candidates.is_empty() {
                continue;
            }
            for (entry, &candidate) in self.batch.column_mut(variable).iter_mut().zip(&candidates) {
                *entry = batch::entry(candidate);
            }
            self.batch.run(candidates.len().min(ROWS));
            if let Some(row) = self.first_failing_row(failure.suspect) {
                *value = candidates[row];
            }
            self.batch.column_mut(variable).fill(batch::entry(*value));
        }
    }

    fn input_in(&self, row: usize) -> Vec<Value> {
        let value_of = |&variable: &Id| self.batch.value(variable, row);
        self.variables.iter().map(value_of).collect()
    }

    fn witness(&self, failure: &Failure) -> Witness {
        let mut values = Vec::new();
        for (&variable, &value) in self.variables.iter().zip(&failure.input) {
            // Any NaN is written `nan`, so it is the one that `nan` stands for that has to fail.
            values.push((variable, smallvec![value.canonical()]));
        }
        Witness {
            suspect: failure.suspect,
            values,
        }
    }
}
