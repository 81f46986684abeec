//! The `pleat` command: flags, files, the terminal and signals. Nothing else in the crate touches those.
//!
//! [`main`] reads the flags, builds a session from them, and hands it to one of six front ends:
//! `script`, `repl`, `check`, `opt`, `learn` or `grade`. All of them write through `output`.

mod check;
mod child;
mod crew;
mod editor;
mod files;
mod flags;
mod grade;
mod learn;
mod lesson_file;
mod lines;
mod opt;
mod output;
mod paint;
mod prompt;
mod repl;
mod script;
mod solver;

use crate::diagnostic::{Diagnostic, placeless};
use crate::session::{Host, Report, Session};
use files::Files;
use flags::{Flags, Input, Task};
use output::Output;
use solver::Solver;
use std::io::{self, ErrorKind, IsTerminal};
use std::process::ExitCode;
use std::rc::Rc;
use std::sync::Arc;

/// The exit status if a statement failed, or something that was claimed is wrong.
const FAILED: u8 = 1;
/// The exit status after a wrong call, or a file that cannot be read.
const REFUSED: u8 = 2;

/// Why the program stops early.
#[derive(Debug)]
enum Stop {
    /// A wrong call, or a file that cannot be read.
    Refused(Diagnostic),
    CannotWrite(io::Error),
}

impl Stop {
    fn refused(message: impl Into<String>) -> Stop {
        Stop::Refused(placeless(message))
    }
}

/// Runs the `pleat` command with the arguments of this process.
pub fn main() -> ExitCode {
    let (flags, inputs) = Flags::read();
    let mut output = Output::new(&flags);
    let finished = run(&flags, &inputs, &mut output).and_then(|()| output.finish());

    let refusal = match finished {
        Ok(()) => None,
        // The reader has seen all that it wanted.
        Err(Stop::CannotWrite(error)) if error.kind() == ErrorKind::BrokenPipe => None,
        Err(Stop::CannotWrite(error)) => {
            Some(placeless(format!("cannot write the output: {error}")))
        }
        Err(Stop::Refused(reason)) => Some(reason),
    };
    if let Some(reason) = refusal {
        output.refuse(&reason);
        ExitCode::from(REFUSED)
    } else if output.has_failure {
        ExitCode::from(FAILED)
    } else {
        ExitCode::SUCCESS
    }
}

fn run(flags: &Flags, inputs: &[Input], output: &mut Output) -> Result<(), Stop> {
    let mut session = session(flags, output)?;
    match &flags.task {
        Some(Task::Grade(own)) if own.sheet => grade::run(own, output),
        Some(Task::Check(_) | Task::Opt(_) | Task::Grade(_)) if output.is_handout() => {
            Err(Stop::refused(
                "--format is for traces, lessons and sheets; here there is --json, and for grades --csv",
            ))
        }
        Some(Task::Check(own)) => check::run(own, session, output),
        Some(Task::Opt(own)) => opt::run(own, session, output),
        Some(Task::Learn(own)) => learn::run(own, &session, output),
        Some(Task::Grade(own)) => grade::run(own, output),
        None if !inputs.is_empty() => script::run(&mut session, inputs, output),
        None if io::stdin().is_terminal() && !flags.dialogue => repl::run(session, output),
        None => script::run(&mut session, &[Input::Stdin], output),
    }
}

/// The session that the flags describe.
fn session(flags: &Flags, output: &mut Output) -> Result<Session, Stop> {
    let mut session = Session::new(flags.settings(), flags.rule_set(), Rc::new(Files));
    session.set_engine(flags.engine());
    if let Some(kind) = flags.solver {
        let solver = Solver::find(kind, session.cancel.clone()).map_err(Stop::refused)?;
        session.solver = Some(Arc::new(solver));
    }
    for path in &flags.rules {
        load_rules(&mut session, path, output)?;
    }
    for name in &flags.option {
        session.check_option(name).map_err(Stop::Refused)?;
        session.rules.set_option(name, true);
    }
    session.mark_start();
    Ok(session)
}

/// Loads a file of rules that the command line names.
fn load_rules(session: &mut Session, path: &str, output: &mut Output) -> Result<(), Stop> {
    let unreadable = |error| Stop::refused(format!("cannot read {path}: {error}"));
    let (text, _) = Files.read(path, None).map_err(unreadable)?;
    let mut show = |session: &Session, report: Report| output.report(session, &report);
    let loaded = session.load_rules(path, &text, &mut show);
    loaded.map_err(Stop::Refused)?;
    Ok(())
}
