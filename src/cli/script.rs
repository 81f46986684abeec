//! Runs files, `-e` and pipes, answering each statement as it ends.

use super::Stop;
use super::files;
use super::flags::Input;
use super::lines::{LINE_LIMIT, Line, Lines};
use super::output::Output;
use crate::diagnostic::{Diagnostic, Span};
use crate::session::{Answer, Session, Source};
use crate::syntax::{self, RawStatement, Tree};
use std::fs::File;
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::Path;

pub fn run(session: &mut Session, inputs: &[Input], output: &mut Output) -> Result<(), Stop> {
    // A misspelt name stops the call before anything has run.
    for input in inputs {
        if let Input::File(path) = input {
            std::fs::metadata(path).map_err(|error| unreadable(path, &error))?;
        }
    }
    for input in inputs {
        let flow = match input {
            Input::Stdin => stream(session, io::stdin().lock(), "", output)?,
            Input::Statements(text) => stream(session, text.as_bytes(), "", output)?,
            Input::File(path) => {
                let file = File::open(path).map_err(|error| unreadable(path, &error))?;
                session.within_file(&files::identity(Path::new(path)), |session| {
                    stream(session, file, path, output)
                })?
            }
        };
        if flow.is_break() {
            break;
        }
    }
    Ok(())
}

fn unreadable(path: &str, error: &io::Error) -> Stop {
    let fault = Diagnostic::new(Span::default(), format!("cannot read {path}: {error}"));
    let is_file_name = path
        .chars()
        .all(|c| c.is_alphanumeric() || "._-/\\".contains(c));
    let is_statement =
        path.contains([':', ';']) || syntax::parse_statement(path, &mut Tree::default()).is_ok();
    Stop::Refused(if is_statement && !is_file_name {
        fault.help(format!("to run it as a statement, write pleat -e '{path}'"))
    } else {
        fault
    })
}

/// Runs all of `reader`. It breaks off at `:quit`.
fn stream(
    session: &mut Session,
    reader: impl Read,
    name: &str,
    output: &mut Output,
) -> Result<ControlFlow<()>, Stop> {
    let (mut reader, mut splitter, mut source) =
        (Lines::new(reader), Session::splitter(), Source::file(name));
    let (mut lines, mut statements, mut has_more) = (Vec::new(), Vec::new(), true);
    while has_more {
        // Whoever writes the input may be waiting for the answers so far.
        output.flush()?;
        has_more = reader.read(&mut lines).map_err(|error| {
            unreadable(if name.is_empty() { "the input" } else { name }, &error)
        })?;
        for line in lines.drain(..) {
            match line {
                Line::Text(text) => splitter.push_line(&text, &mut statements),
                Line::TooLong => splitter.skip_line(
                    format!(
                        "the line passes the limit of {} MiB, and a statement's is 16 MiB",
                        LINE_LIMIT >> 20
                    ),
                    &mut statements,
                ),
            }
        }
        statements.extend((!has_more).then(|| splitter.finish()).flatten());
        for statement in statements.drain(..) {
            if execute(session, &statement, &mut source, output).is_break() {
                return Ok(ControlFlow::Break(()));
            }
            output.check()?;
        }
    }
    Ok(ControlFlow::Continue(()))
}

pub fn execute(
    session: &mut Session,
    statement: &RawStatement,
    source: &mut Source,
    output: &mut Output,
) -> ControlFlow<()> {
    // Answers wait in a buffer only while quick statements follow each other.
    const LONGEST_QUICK: usize = 4096;
    let text = statement.text();
    if text.len() > LONGEST_QUICK || text.starts_with(':') || text.starts_with("rule ") {
        output.send();
    }
    let mut flow = ControlFlow::Continue(());
    session.run(statement, source, &mut |session, report| {
        if matches!(report.answer, Ok(Answer::Quit)) {
            flow = ControlFlow::Break(());
        }
        output.report(session, &report);
        output.keep(session, report);
        if output.is_interactive {
            output.send();
        }
    });
    flow
}
