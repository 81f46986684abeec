//! An installed SMT solver, run as a process.

use super::child;
use crate::diagnostic::Cancel;
use crate::prove::OutsideSolver;
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// In seconds. The solvers count milliseconds in 32 bits.
const LONGEST_RUN: u64 = 1_000_000;
/// In bytes.
const LONGEST_ANSWER: u64 = 16 << 20;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Kind {
    Z3,
    Cvc5,
    Bitwuzla,
}

impl Kind {
    fn program(self) -> &'static str {
        match self {
            Kind::Z3 => "z3",
            Kind::Cvc5 => "cvc5",
            Kind::Bitwuzla => "bitwuzla",
        }
    }

    /// The command that reads SMT-LIB from its standard input. It stops by itself soon after
    /// `limit`, should pleat no longer be there to stop it.
    fn command(self, limit: Duration) -> Command {
        let seconds = limit.as_secs().min(LONGEST_RUN) + 2;
        let milliseconds = 1000 * seconds;
        let arguments = match self {
            Kind::Z3 => ["-smt2", "-in", &format!("-T:{seconds}")],
            Kind::Cvc5 => [
                "--lang=smt2",
                "--fp-exp",
                &format!("--tlimit={milliseconds}"),
            ],
            Kind::Bitwuzla => ["--lang", "smt2", &format!("--time-limit={milliseconds}")],
        };
        let mut command = Command::new(self.program());
        command.args(arguments);
        command
    }
}

pub struct Solver {
    kind: Kind,
    cancel: Cancel,
}

impl Solver {
    /// The solver, or why it cannot be started.
    pub fn find(kind: Kind, cancel: Cancel) -> Result<Solver, String> {
        let program = kind.program();
        let started = Command::new(program)
            .arg("--version")
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn();
        match started {
            Ok(trial) => {
                // That it starts is all that there was to learn.
                let _ = child::kill(trial);
                Ok(Solver { kind, cancel })
            }
            Err(error) if error.kind() == ErrorKind::NotFound => Err(format!(
                "the solver {program} is not installed, or not on the PATH"
            )),
            Err(error) => Err(format!("cannot start the solver {program}: {error}")),
        }
    }

    /// Files stand in for pipes, so that a solver which reads or writes nothing cannot block us.
    fn answer(&self, script: &str, limit: Duration) -> io::Result<String> {
        let mut input = tempfile::tempfile()?;
        input.write_all(script.as_bytes())?;
        input.rewind()?;
        let mut output = tempfile::tempfile()?;
        let mut command = self.kind.command(limit);
        command.stdin(input);
        command.stdout(output.try_clone()?);
        command.stderr(output.try_clone()?);

        let solver = child::spawn(&mut command)?;
        let start = Instant::now();
        let should_stop = || {
            let says_too_much = output.metadata()?.len() > LONGEST_ANSWER;
            Ok(says_too_much || self.cancel.is_set() || start.elapsed() > limit)
        };
        let Some(status) = child::wait_unless(solver, should_stop)? else {
            return Ok("unknown".to_owned());
        };

        let mut printed = Vec::new();
        output.rewind()?;
        output.take(LONGEST_ANSWER).read_to_end(&mut printed)?;
        if printed.is_empty() {
            let fault = format!("it ended without an answer ({status})");
            return Err(io::Error::other(fault));
        }
        Ok(String::from_utf8_lossy(&printed).into_owned())
    }
}

impl OutsideSolver for Solver {
    fn run(&self, script: &str, limit: Duration) -> Result<String, String> {
        self.answer(script, limit)
            .map_err(|error| format!("{}: {error}", self.kind.program()))
    }
}
