//! Runs files, `-e` and pipes, answering each statement as it ends.

use super::flags::Input;
use super::lines::{LINE_LIMIT, Line, Lines};
use super::output::Output;
use super::{Stop, files, placeless};
use crate::render::handout::Prose;
use crate::session::{Answer, Session, Source};
use crate::syntax::{self, RawStatement, Splitter, Tree};
use std::fs::{self, File};
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::Path;

pub fn run(session: &mut Session, inputs: &[Input], output: &mut Output) -> Result<(), Stop> {
    // A misspelt name stops the call before anything has run.
    for input in inputs {
        if let Input::File(path) = input {
            fs::metadata(path).map_err(|error| unreadable(path, &error))?;
        }
    }
    for input in inputs {
        let flow = match input {
            Input::Stdin => stream(session, io::stdin().lock(), None, output)?,
            Input::Statements(text) => stream(session, text.as_bytes(), None, output)?,
            Input::File(path) => {
                let file = File::open(path).map_err(|error| unreadable(path, &error))?;
                let identity = files::identity(Path::new(path));
                session.within_file(&identity, |session| {
                    stream(session, file, Some(path), output)
                })?
            }
        };
        if flow.is_break() {
            break;
        }
    }
    Ok(())
}

/// The refusal of a file, with a hint for someone who wrote `pleat 'x + 0'`.
fn unreadable(path: &str, error: &io::Error) -> Stop {
    let mut refusal = placeless(format!("cannot read {path}: {error}"));
    let is_usual_in_a_path = |c: char| c.is_alphanumeric() || "._-/\\".contains(c);
    let is_file_name = path.chars().all(is_usual_in_a_path);
    let is_statement =
        path.contains([':', ';']) || syntax::parse_statement(path, &mut Tree::default()).is_ok();
    if is_statement && !is_file_name {
        refusal = refusal.help(format!("to run it as a statement, write pleat -e '{path}'"));
    }
    Stop::Refused(refusal)
}

/// Runs all of `input`, which is the file at `path` if there is one. It breaks off at `:quit`.
fn stream(
    session: &mut Session,
    input: impl Read,
    path: Option<&str>,
    output: &mut Output,
) -> Result<ControlFlow<()>, Stop> {
    let mut reader = Lines::new(input);
    let mut splitter = Session::splitter();
    let mut statements = Vec::new();
    let mut prose = Prose::default();
    let mut source = path.map(Source::file).unwrap_or_default();
    let name = path.unwrap_or("the input");
    while !reader.has_ended() {
        // Whoever writes the input may be waiting for the answers so far.
        output.streams.flush()?;
        let lines = reader.read().map_err(|error| unreadable(name, &error))?;
        for line in lines {
            // `:reset` or a loaded file may have changed it.
            splitter.dialect = session.settings.dialect;
            if output.is_handout()
                && let Line::Text(text) = &line
            {
                for section in prose.before_line(text, &mut splitter) {
                    output.write_section(&section);
                }
            }
            split(&mut splitter, line, &mut statements);
            if output.is_dialogue {
                statements.extend(splitter.finish());
                output.begin_reply();
            }
            let flow = execute_all(session, statements.drain(..), &mut source, output)?;
            if output.is_dialogue {
                output.send_reply()?;
            }
            if flow.is_break() {
                return Ok(flow);
            }
        }
    }
    let flow = execute_all(session, splitter.finish(), &mut source, output)?;
    for section in prose.before_blank() {
        output.write_section(&section);
    }
    Ok(flow)
}

/// Adds the statements that `line` completes.
fn split(splitter: &mut Splitter, line: Line, statements: &mut Vec<RawStatement>) {
    match line {
        Line::Text(text) => splitter.push_line(&text, statements),
        Line::TooLong => {
            let limit = LINE_LIMIT >> 20;
            let fault =
                format!("the line passes the limit of {limit} MiB, and a statement's is 16 MiB");
            splitter.skip_line(fault, statements);
        }
    }
}

fn execute_all(
    session: &mut Session,
    statements: impl IntoIterator<Item = RawStatement>,
    source: &mut Source,
    output: &mut Output,
) -> Result<ControlFlow<()>, Stop> {
    for statement in statements {
        if execute(session, &statement, source, output).is_break() {
            return Ok(ControlFlow::Break(()));
        }
        output.streams.check()?;
    }
    Ok(ControlFlow::Continue(()))
}

/// Runs one statement and shows what comes of it. It breaks at `:quit`.
pub fn execute(
    session: &mut Session,
    statement: &RawStatement,
    source: &mut Source,
    output: &mut Output,
) -> ControlFlow<()> {
    // Answers wait in a buffer only while quick statements follow each other.
    if may_take_long(statement.text()) {
        output.streams.send();
    }
    let mut flow = ControlFlow::Continue(());
    session.run(statement, source, &mut |session, report| {
        if matches!(report.answer, Ok(Answer::Quit)) {
            flow = ControlFlow::Break(());
        }
        output.report(session, &report);
        output.keep(session, report);
        if output.is_interactive {
            output.streams.send();
        }
    });
    flow
}

/// A guess, made before parsing. A command or a new rule may call the prover.
fn may_take_long(statement: &str) -> bool {
    const LONGEST_QUICK: usize = 4096;
    statement.len() > LONGEST_QUICK || statement.starts_with(':') || statement.starts_with("rule ")
}
