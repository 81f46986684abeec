//! The script in the editor, run a statement at a time.
//!
//! Each statement that has run is a *cell*, which keeps the session after it. When the script
//! changes, the cells before the first changed statement stay, and the page keeps their answers.

use super::Reply;
use super::files::{self, Texts};
use super::offsets::{self, Offsets};
use super::outputs::{Output, Outputs, painted};
use super::switches::{self, Switches};
use crate::diagnostic::{excerpt, placeless};
use crate::render::styled::Style;
use crate::render::{highlighting, views};
use crate::session::completion::Completion;
use crate::session::{Answer, Session, Source};
use crate::syntax::RawStatement;
use serde::Deserialize;
use serde_json::{Value, json};
use std::rc::Rc;

/// In bytes. A script is sent whole at every key.
const LONGEST_SCRIPT: usize = 1 << 20;
const MOST_STATEMENTS: usize = 2_000;

/// All that a link holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Document {
    pub text: String,
    pub switches: Switches,
    pub files: Texts,
}

#[derive(Clone)]
struct State {
    session: Session,
    source: Source,
}

struct Cell {
    statement: RawStatement,
    after: State,
    outputs: Vec<Rc<Output>>,
}

#[derive(Default)]
pub struct Script {
    document: Document,
    width: usize,
    /// `None` until a script has been started.
    start: Option<State>,
    offsets: Offsets,
    statements: Vec<RawStatement>,
    /// One for each of the first statements.
    cells: Vec<Cell>,
}

impl Script {
    /// Replies with the tokens, each statement's place, and the marks of the cells that stay.
    /// After a refusal none stays.
    pub fn start(&mut self, document: Document, width: usize) -> Reply {
        let started = self.take(document, width);
        if started.is_err() {
            *self = Script::default();
        }
        started
    }

    fn take(&mut self, document: Document, width: usize) -> Reply {
        let too_large = |limit: &str| {
            let error = placeless(format!("this script passes the page's limit of {limit}"));
            error.help("the pleat command has no such limit")
        };
        if document.text.len() > LONGEST_SCRIPT {
            return Err(too_large("1 MiB"));
        }
        let is_alike = (&document.switches, &document.files, width)
            == (&self.document.switches, &self.document.files, self.width);
        let start = match &self.start {
            Some(start) if is_alike => start.clone(),
            _ => State {
                session: document.switches.session(switches::for_page())?,
                source: Source::default(),
            },
        };
        let statements = start.session.own_splitter().split(&document.text);
        if statements.len() > MOST_STATEMENTS {
            return Err(too_large("2,000 statements"));
        }

        let pairs = self.cells.iter().zip(&statements);
        let kept = pairs
            .take_while(|(cell, new)| is_alike && is_same(&cell.statement, new))
            .count();
        self.cells.truncate(kept);
        self.offsets = Offsets::of(&document.text);
        (self.document, self.width, self.start, self.statements) =
            (document, width, Some(start), statements);

        let place = |statement: &RawStatement| {
            [0, statement.range.len()].map(|at| self.offsets.at(statement, at))
        };
        Ok(json!({
            "tokens": tokens(&self.document.text),
            "places": self.statements.iter().map(place).collect::<Vec<_>>(),
            "kept": (0..kept).map(|position| self.marks(position)).collect::<Value>(),
        }))
    }

    /// Runs the next statement. It gives null if there is none.
    pub fn next(&mut self, outputs: &mut Outputs) -> Value {
        let position = self.cells.len();
        let is_quit = |output: &Rc<Output>| matches!(output.report.answer, Ok(Answer::Quit));
        let has_quit = self
            .cells
            .last()
            .is_some_and(|cell| cell.outputs.iter().any(is_quit));
        let (Some(statement), Some(before), false) = (
            self.statements.get(position),
            self.state_before(position),
            has_quit,
        ) else {
            return Value::Null;
        };

        files::open(&self.document.files);
        let mut after = before.clone();
        let earlier = self.cells.iter().flat_map(|cell| &cell.outputs);
        let outputs = outputs.run(&mut after.session, statement, &mut after.source, earlier);
        let heading = statement.text().lines().next().unwrap_or_default();
        let mut reply = json!({"statement": views::code(&excerpt(heading)), "outputs": painted(&outputs, self.width)});
        self.cells.push(Cell {
            statement: statement.clone(),
            after,
            outputs,
        });
        reply["marks"] = self.marks(position);
        reply
    }

    /// The state before a statement, or the latest that is known on the way there.
    fn state_before(&self, position: usize) -> Option<&State> {
        let earlier = &self.cells[..position.min(self.cells.len())];
        earlier
            .last()
            .map(|cell| &cell.after)
            .or(self.start.as_ref())
    }

    /// The errors and warnings of a cell, at their places in the script as it is now.
    fn marks(&self, position: usize) -> Value {
        let statement = &self.statements[position];
        let mut marks = Vec::new();
        for output in &self.cells[position].outputs {
            for (diagnostic, severity) in output.complaints() {
                // One from a loaded file has no place here but the statement that loads it.
                let span = if output.report.source.is_empty() {
                    diagnostic.span
                } else {
                    statement.span()
                };
                marks.push(json!({
                    "from": self.offsets.at(statement, span.start),
                    "to": self.offsets.at(statement, span.end),
                    "severity": severity,
                    "message": diagnostic.full_message(),
                }));
            }
        }
        marks.into()
    }

    /// What the word that `line` ends in could become. The cursor is at `offset`.
    pub fn complete(&self, line: &str, offset: usize) -> Value {
        let is_before = |statement: &&RawStatement| {
            self.offsets.at(statement, statement.range.len()) + offsets::length(line) <= offset
        };
        let position = self.statements.iter().take_while(is_before).count();
        // The line itself may declare what it goes on to use.
        let on_line = line.matches(';').count();
        let Some(state) = self.state_before(position + on_line) else {
            return Value::Null;
        };
        let (start, words) = match state.session.complete(line) {
            Completion::Words { start, words } => (start, words),
            Completion::Path => (
                line.rfind(' ').map_or(0, |space| space + 1),
                self.document.files.keys().cloned().collect(),
            ),
        };
        json!({"typed": offsets::length(&line[start..]), "words": words})
    }

    pub fn type_at(&self, offset: usize) -> Value {
        let typed = self.statements.iter().enumerate().find_map(|(position, statement)| {
            let within = self.offsets.within(statement, offset)?;
            let (span, ty) = self.state_before(position)?.session.type_at(statement.text(), within)?;
            Some(json!({"text": excerpt(statement.text().get(span.start..span.end)?), "type": ty}))
        });
        typed.into()
    }
}

/// A rule's comment is its sentence, and its line may be in its name.
fn is_same(old: &RawStatement, new: &RawStatement) -> bool {
    old.text() == new.text()
        && old.comment == new.comment
        && old.line == new.line
        && old.fault.is_none()
        && new.fault.is_none()
}

/// `[from, to, style]` for each token that is not plain.
fn tokens(text: &str) -> Value {
    let mut tokens = Vec::new();
    let mut from = 0;
    for (_, (style, token)) in highlighting::tokens(text) {
        let to = from + offsets::length(token);
        if style != Style::Plain {
            tokens.push(json!([from, to, style.name()]));
        }
        from = to;
    }
    tokens.into()
}
