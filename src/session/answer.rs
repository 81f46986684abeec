//! What statements answer, before it is written in any format.

use super::ValueStyle;
use super::checking::{General, Guarded, Proof, failing_inputs};
use super::commands::pictures::Picture;
use super::programs::findings::Finding;
use crate::analysis::Facts;
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::{Arena, Id, Scalar, Type, Value};
use crate::prove::{Outcome, Verdict};
use crate::rewrite::{HeldBack, Progress, Step, Steps, Trace, Why};
use crate::search::Best;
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
            Ok(Answer::Explanation(found)) => found.outcome.verdict == Verdict::Refuted,
            Ok(Answer::Simplified(found)) => {
                let of_whole = found.best.iter().map(|best| &best.verdict);
                of_whole
                    .chain(&found.verdicts)
                    .any(|&verdict| verdict == Verdict::Refuted)
            }
            Ok(Answer::Found(found)) => found.verdict() == Verdict::Refuted,
            Ok(Answer::Program(found)) => found.is_failure(),
            answer => answer.is_err(),
        }
    }
}

/// The answer to a statement that did not fail.
#[derive(Debug)]
pub enum Answer {
    /// There is nothing to say, as after a declaration.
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
        /// With `--tree`.
        parts: Option<Outline>,
    },
    Value(Evaluated),
    Dependencies(Vec<String>),
    Constants {
        constants: Vec<String>,
        /// The expression, with each constant part marked.
        marked: Printed,
    },
    Facts(Outline),
    Programs {
        /// What JSON calls it.
        kind: &'static str,
        programs: Vec<Program>,
    },
    /// An answer about a function of statements.
    Program(Box<Finding>),
    Loop(Box<LoopAnalysis>),
    State(Box<State>),
    Explanation(Box<Explanation>),
    Why(Why),
    NearMisses(Vec<Why>),
    Expect(Box<Expectation>),
    Comparison(Box<Comparison>),
    Table(Table),
    Proof(Box<Proof>),
    Found(Box<Found>),
    /// Text in another language, to be passed on as it is.
    Code {
        /// What JSON calls it.
        kind: &'static str,
        text: String,
    },
    Picture(Picture),
    Help(Vec<Paragraph>),
}

impl Answer {
    pub(super) fn simplified(simplified: Simplified) -> Answer {
        Answer::Simplified(Box::new(simplified))
    }
}

/// The undeclared variables, with the types that they were given.
pub type Assumed = Vec<(String, Scalar)>;

/// An expression that has been simplified.
#[derive(Debug)]
pub struct Simplified {
    /// Shared with `_`, which reads its nodes from here.
    pub trace: Rc<Trace>,
    pub findings: Findings,
    /// What further assumptions would gain.
    pub held_back: Vec<HeldBack>,
    /// One for each step, if they were verified.
    pub verdicts: Vec<Verdict>,
    /// The result as text.
    pub result: Rc<str>,
    /// What is known of the result, if `:best` found it.
    pub best: Option<Best>,
}

/// What `:solve`, `:guard` or `:generalize` found.
#[derive(Debug)]
pub enum Found {
    Values(Solved),
    Guard(Guarded),
    Rule(General),
}

impl Found {
    fn verdict(&self) -> Verdict {
        match self {
            Found::Values(solved) => solved.verdict,
            Found::Guard(guarded) => guarded.verdict,
            Found::Rule(general) => general.outcome.verdict,
        }
    }
}

#[derive(Debug)]
pub struct Solved {
    pub unknowns: Vec<String>,
    /// One for each unknown, or none.
    pub values: Vec<Value>,
    /// On the claim at those values. With none, `Refuted` says that none exist.
    pub verdict: Verdict,
    pub assumed: Assumed,
}

/// A value, with one lane unless it is a vector.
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

/// One line of an [`Outline`].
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
    pub facts: Option<Facts>,
}

/// Definitions, and results in terms of them.
#[derive(Debug)]
pub struct Program {
    /// What this version is, where an answer has several.
    pub title: &'static str,
    pub definitions: Vec<Definition>,
    pub definitions_omitted: usize,
    /// At least one.
    pub results: Vec<Output>,
    pub remark: String,
}

/// One result of a [`Program`].
#[derive(Debug)]
pub struct Output {
    pub text: String,
    pub ty: Type,
}

#[derive(Debug)]
pub struct Definition {
    pub name: String,
    pub ty: Type,
    pub value: String,
}

/// What `:loop` found.
#[derive(Debug)]
pub struct LoopAnalysis {
    pub name: String,
    /// In the order in which they were worked out.
    pub variables: Vec<Evolution>,
    /// Each variable's value at the start of each of the first iterations.
    pub iterations: Table,
}

/// How one variable of a loop changes from iteration to iteration.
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
    /// The expression as it stands.
    pub whole: Id,
    /// The number of steps taken so far.
    pub depth: usize,
    /// What the command did.
    pub progress: Progress,
    /// The steps that are possible next.
    pub moves: Steps,
    /// The steps that multiply out, which the optimizer would not take. Their numbers go on from those of `moves`.
    pub expansions: Steps,
    /// Empty unless the stepper has just started.
    pub assumed: Assumed,
}

impl State {
    /// How many moves there are, listed or not.
    pub fn move_count(&self) -> usize {
        self.moves.kept.len() + self.moves.omitted
    }
}

/// One step, opened by `:explain`.
#[derive(Debug)]
pub struct Explanation {
    /// Counted from 1.
    pub number: usize,
    pub step: Step,
    /// The expression that its trace starts from.
    pub input: String,
    /// The part that the step rewrote, and what it became.
    pub before: String,
    pub after: String,
    /// Each name of a long part in those, and what it stands for.
    pub definitions: Vec<(Rc<str>, String)>,
    pub working: Vec<Captioned>,
    /// What the prover says of the step.
    pub outcome: Outcome,
}

impl Explanation {
    /// "proved, by multiplying out".
    pub fn verdict_in_words(&self) -> String {
        let outcome = &self.outcome;
        let verdict = outcome.verdict.name();
        if let (Verdict::Refuted, Some(inputs)) = (outcome.verdict, failing_inputs(outcome)) {
            return format!("{verdict} at {inputs}");
        }
        match (outcome.verdict, outcome.method, &outcome.message) {
            (Verdict::Proved, Some(method), _) => format!("{verdict}, by {}", method.description()),
            (Verdict::Tested, ..) => {
                format!("{verdict}: no proof, and no input found that breaks it")
            }
            (_, _, Some(message)) => format!("{verdict}: {message}"),
            _ => verdict.to_owned(),
        }
    }
}

/// A table, with a sentence on how to read it.
#[derive(Debug)]
pub struct Captioned {
    pub caption: String,
    pub table: Table,
}

/// How an `:expect` went.
#[derive(Debug)]
pub struct Expectation {
    pub has_passed: bool,
    pub expected: String,
    pub found: Simplified,
}

/// One expression under two settings.
#[derive(Debug)]
pub struct Comparison {
    /// Each setting's name, and the trace under it.
    pub sides: [(String, Trace); 2],
    /// How many steps both traces start with.
    pub shared_steps: usize,
}

/// A listing, such as that of the rules or the settings.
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
    /// Rows under the names of the columns.
    Headed,
    /// Rows alone.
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
    /// A plain table with no rows yet.
    pub(super) fn new(kind: &'static str, columns: &[&str]) -> Table {
        Table {
            kind,
            columns: columns.iter().map(ToString::to_string).collect(),
            rows: Vec::new(),
            rows_omitted: 0,
            if_empty: String::new(),
            layout: Layout::Plain,
        }
    }

    pub(super) fn with_layout(self, layout: Layout) -> Table {
        Table { layout, ..self }
    }

    pub(super) fn if_empty(self, text: impl Into<String>) -> Table {
        Table {
            if_empty: text.into(),
            ..self
        }
    }

    pub(super) fn add_row(&mut self, cells: impl IntoIterator<Item = impl Into<Cell>>) {
        self.rows.push(cells.into_iter().map(Into::into).collect());
    }

    /// Keeps the first `most` rows, and counts the others as omitted.
    pub(super) fn truncate(&mut self, most: usize) {
        self.rows_omitted = self.rows.len().saturating_sub(most);
        self.rows.truncate(most);
    }
}

impl<T: Into<String>> From<T> for Cell {
    fn from(text: T) -> Cell {
        Cell::Text(text.into())
    }
}

/// A piece of help.
#[derive(Debug)]
pub enum Paragraph {
    Heading(String),
    Text(String),
    /// Statements to try.
    Example(String),
    /// Terms, each with a line about it.
    Terms(Vec<(String, String)>),
}
