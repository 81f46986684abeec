//! The `pleat` command: flags, files, the terminal and signals. Nothing else in the crate touches those.

mod check;
mod child;
mod editor;
mod files;
mod flags;
mod grade;
mod learn;
mod lines;
mod output;
mod repl;
mod script;
mod solver;

use crate::diagnostic::{Diagnostic, Span};

use crate::session::{Host, Session};
use files::Files;
use flags::{Flags, Input, Task};
use output::Output;
use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::rc::Rc;

/// Why the program stops early.
#[derive(Debug)]
enum Stop {
    /// A wrong call, or a file that cannot be read.
    Refused(Diagnostic),
    CannotWrite(io::Error),
}

impl Stop {
    fn refused(message: impl Into<String>) -> Stop {
        Stop::Refused(Diagnostic::new(Span::default(), message))
    }
}

/// Runs the `pleat` command with the arguments of this process.
pub fn main() -> ExitCode {
    let (flags, inputs) = Flags::read();
    let mut output = Output::new(&flags);
    let finished = run(&flags, &inputs, &mut output).and_then(|()| output.finish());
    let status = u8::from(output.has_failure);
    ExitCode::from(match finished {
        Ok(()) => status,
        // The reader has seen all that it wanted.
        Err(Stop::CannotWrite(error)) if error.kind() == io::ErrorKind::BrokenPipe => status,
        Err(Stop::CannotWrite(error)) => output.refuse(&Diagnostic::new(
            Span::default(),
            format!("cannot write the output: {error}"),
        )),
        Err(Stop::Refused(reason)) => output.refuse(&reason),
    })
}

fn run(flags: &Flags, inputs: &[Input], output: &mut Output) -> Result<(), Stop> {
    let mut session = session(flags, output)?;
    match &flags.task {
        Some(Task::Check(_) | Task::Grade(_)) if output.is_handout() => {
            return Err(Stop::refused(
                "--format is for traces and lessons; here there is --json, and for grades --csv",
            ));
        }
        Some(Task::Check(own)) => return check::run(own, session, output),
        Some(Task::Learn(own)) => return learn::run(own, session, output),
        Some(Task::Grade(own)) => return grade::run(own, session, output),
        None => {}
    }
    if inputs.is_empty() && io::stdin().is_terminal() {
        return repl::run(session, output);
    }
    script::run(
        &mut session,
        if inputs.is_empty() {
            &[Input::Stdin]
        } else {
            inputs
        },
        output,
    )
}

/// The session that the flags describe.
fn session(flags: &Flags, output: &mut Output) -> Result<Session, Stop> {
    let mut session = Session::new(flags.settings(), flags.rule_set(), Rc::new(Files));
    if let Some(kind) = flags.solver {
        session.solver = Some(std::sync::Arc::new(
            solver::Solver::find(kind, session.cancel.clone()).map_err(Stop::refused)?,
        ));
    }
    for path in &flags.rules {
        let (text, _) = Files
            .read(path, None)
            .map_err(|error| Stop::refused(format!("cannot read {path}: {error}")))?;
        session
            .load_rules(path, &text, &mut |session, report| {
                output.report(session, &report)
            })
            .map_err(Stop::Refused)?;
    }
    for name in &flags.option {
        session.check_option(name).map_err(Stop::Refused)?;
        session.rules.set_option(name, true);
    }
    session.mark_start();
    Ok(session)
}
