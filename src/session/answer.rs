//! What statements answer, before it is written in any format.

use super::ValueStyle;
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::{Arena, Id, Scalar, Type, Value};
use crate::prove::Verdict;
use crate::rewrite::{HeldBack, Progress, Steps, Trace, Why};
use crate::syntax::{Printed, RawStatement};
use crate::typing::Findings;
use std::rc::Rc;

/// What came of one statement.
#[derive(Debug)]
pub struct Report {
    pub statement: RawStatement,
    /// The file that holds it, or empty.
    pub source: Rc<str>,
    pub answer: Result<Answer>,
    pub warnings: Vec<Diagnostic>,
}

impl Report {
    /// Whether the statement failed, or something that it claimed is wrong.
    pub fn is_failure(&self) -> bool {
        match &self.answer {
            Ok(Answer::Expect(expectation)) => !expectation.has_passed,
            Ok(Answer::Proof(proof)) => proof.outcome.verdict == Verdict::Refuted,
            Ok(Answer::Simplified(found)) => found.verdicts.contains(&Verdict::Refuted),
            answer => answer.is_err(),
        }
    }
}

#[derive(Debug)]
pub enum Answer {
    Nothing,
    /// A setting or a definition took effect. Only a person at a prompt is told.
    Done(String),
    Quit,
    /// The session is to run this file. No report holds this.
    Load(String),
    Simplified(Box<Simplified>),
    Type {
        ty: String,
        assumed: Assumed,
        parts: Option<Outline>,
    },
    Value(Evaluated),
    Dependencies(Vec<String>),
    Constants {
        constants: Vec<String>,
        marked: Printed,
    },
    Facts(Outline),
    Programs {
        kind: &'static str,
        programs: Vec<Program>,
    },
    Loop(Box<LoopAnalysis>),
    State(Box<State>),
    Why(Why),
    NearMisses(Vec<Why>),
    Expect(Box<Expectation>),
    Comparison(Box<Comparison>),
    Table(Table),
    Proof(Box<super::checking::Proof>),
    /// Text in another language, to be passed on as it is.
    Code {
        kind: &'static str,
        text: String,
    },
    Picture(super::commands::pictures::Picture),
    Help(Vec<Paragraph>),
}

impl Answer {
    pub(super) fn simplified(simplified: Simplified) -> Answer {
        Answer::Simplified(Box::new(simplified))
    }
}

/// The undeclared variables, with the types that they were given.
pub type Assumed = Vec<(String, Scalar)>;

#[derive(Debug)]
pub struct Simplified {
    pub trace: Trace,
    pub findings: Findings,
    pub held_back: Vec<HeldBack>,
    /// One for each step, if they were verified.
    pub verdicts: Vec<Verdict>,
    pub result: Rc<str>,
}

#[derive(Debug)]
pub struct Evaluated {
    pub lanes: Vec<Value>,
    pub ty: Type,
    pub assumed: Assumed,
    pub style: ValueStyle,
}

/// An expression's parts, each before its operands.
#[derive(Debug, Default)]
pub struct Outline {
    pub parts: Vec<Part>,
    pub parts_omitted: usize,
}

#[derive(Debug, Default)]
pub struct Part {
    pub depth: usize,
    pub text: String,
    /// The operation alone, without its operands.
    pub label: String,
    pub ty: String,
    /// Why it has its type, or what is known of its value.
    pub note: String,
    /// For a shared part that was listed already, the position of that line.
    pub same_as: Option<usize>,
    pub facts: Option<crate::analysis::Facts>,
}

/// Definitions, and a result in terms of them.
#[derive(Debug)]
pub struct Program {
    /// What this version is, where an answer has several.
    pub title: &'static str,
    pub definitions: Vec<Definition>,
    pub definitions_omitted: usize,
    pub result: String,
    pub ty: Type,
    pub remark: String,
}

#[derive(Debug)]
pub struct Definition {
    pub name: String,
    pub ty: Type,
    pub value: String,
}

#[derive(Debug)]
pub struct LoopAnalysis {
    pub name: String,
    /// In the order in which they were worked out.
    pub variables: Vec<Evolution>,
    /// Each variable's value at the start of each of the first iterations.
    pub iterations: Table,
}

#[derive(Debug)]
pub struct Evolution {
    pub name: String,
    pub ty: Type,
    pub start: String,
    /// What one iteration adds, in terms of the values at its start.
    pub change: Option<String>,
    /// The change as a recurrence, simplified in steps.
    pub derivation: Option<Trace>,
    /// The recurrence, or why there is none.
    pub recurrence: std::result::Result<String, String>,
}

/// Where the stepper stands.
#[derive(Debug)]
pub struct State {
    pub arena: Arena,
    pub whole: Id,
    pub depth: usize,
    /// What the command did.
    pub progress: Progress,
    pub moves: Steps,
    pub assumed: Assumed,
}

#[derive(Debug)]
pub struct Expectation {
    pub has_passed: bool,
    pub expected: String,
    pub found: Simplified,
}

/// One expression under two settings.
#[derive(Debug)]
pub struct Comparison {
    pub sides: [(String, Trace); 2],
    /// How many steps both traces start with.
    pub shared_steps: usize,
}

#[derive(Debug)]
pub struct Table {
    /// What JSON calls it.
    pub kind: &'static str,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    pub rows_omitted: usize,
    /// What to say in place of no rows.
    pub if_empty: String,
    pub layout: Layout,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Headed,
    Plain,
    /// One row, with a line for each column.
    Record,
}

#[derive(Clone, Debug)]
pub enum Cell {
    Text(String),
    Count(usize),
}

impl Table {
    pub(super) fn new(
        kind: &'static str,
        columns: &[&str],
        rows: impl IntoIterator<Item = Vec<Cell>>,
    ) -> Table {
        let columns = columns.iter().map(ToString::to_string).collect();
        Table {
            kind,
            columns,
            rows: rows.into_iter().collect(),
            rows_omitted: 0,
            if_empty: String::new(),
            layout: Layout::Plain,
        }
    }

    pub(super) fn or(self, if_empty: impl Into<String>) -> Table {
        Table {
            if_empty: if_empty.into(),
            ..self
        }
    }

    pub(super) fn at_most(mut self, rows: usize) -> Table {
        self.rows_omitted = self.rows.drain(rows.min(self.rows.len())..).count();
        self
    }
}

impl<T: Into<String>> From<T> for Cell {
    fn from(text: T) -> Cell {
        Cell::Text(text.into())
    }
}

#[derive(Debug)]
pub enum Paragraph {
    Heading(String),
    Text(String),
    /// Statements to try.
    Example(String),
    /// Terms, each with a line about it.
    Terms(Vec<(String, String)>),
}
