//! An installed SMT solver, run as a process.

use crate::diagnostic::Cancel;
use crate::prove::OutsideSolver;
use std::io::{self, Read, Seek, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use wait_timeout::ChildExt;

/// In seconds. The solvers count milliseconds in 32 bits.
const LONGEST_RUN: u64 = 1_000_000;
const LONGEST_ANSWER: u64 = 16 << 20;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Kind {
    Z3,
    Cvc5,
    Bitwuzla,
}

pub struct Solver {
    program: &'static str,
    arguments: &'static [&'static str],
    /// The flag that makes it stop by itself after some seconds, should pleat no longer be there to stop it.
    time_limit: fn(u64) -> String,
    cancel: Cancel,
}

impl Solver {
    /// The solver, or why it cannot be started.
    pub fn find(kind: Kind, cancel: Cancel) -> Result<Solver, String> {
        let (program, arguments, time_limit): (_, &[_], fn(u64) -> String) = match kind {
            Kind::Z3 => ("z3", &["-smt2", "-in"], |seconds| format!("-T:{seconds}")),
            Kind::Cvc5 => ("cvc5", &["--lang=smt2", "--fp-exp"], |seconds| {
                format!("--tlimit={seconds}000")
            }),
            Kind::Bitwuzla => ("bitwuzla", &["--lang", "smt2"], |seconds| {
                format!("--time-limit={seconds}000")
            }),
        };
        match Command::new(program)
            .arg("--version")
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
        {
            Ok(mut child) => drop(child.kill().and_then(|()| child.wait())),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Err(format!(
                    "the solver {program} is not installed, or not on the PATH"
                ));
            }
            Err(error) => return Err(format!("cannot start the solver {program}: {error}")),
        }
        Ok(Solver {
            program,
            arguments,
            time_limit,
            cancel,
        })
    }

    /// Files stand in for pipes, so that a solver which reads or writes nothing cannot block us.
    fn answer(&self, script: &str, limit: Duration) -> io::Result<String> {
        let (mut input, mut output) = (tempfile::tempfile()?, tempfile::tempfile()?);
        input.write_all(script.as_bytes())?;
        input.rewind()?;
        let mut command = Command::new(self.program);
        command
            .args(self.arguments)
            .arg((self.time_limit)(limit.as_secs().min(LONGEST_RUN) + 2));
        command
            .stdin(input)
            .stdout(output.try_clone()?)
            .stderr(output.try_clone()?);
        let mut child = super::child::spawn(&mut command)?;
        let start = Instant::now();
        let status = loop {
            if let Some(status) = child.wait_timeout(Duration::from_millis(50))? {
                break status;
            }
            if self.cancel.is_set()
                || start.elapsed() > limit
                || output.metadata()?.len() > LONGEST_ANSWER
            {
                child.kill().and_then(|()| child.wait())?;
                return Ok("unknown".to_owned());
            }
        };
        let mut printed = Vec::new();
        output.rewind()?;
        output.take(LONGEST_ANSWER).read_to_end(&mut printed)?;
        if printed.is_empty() {
            Err(io::Error::other(format!(
                "it ended without an answer ({status})"
            )))
        } else {
            Ok(String::from_utf8_lossy(&printed).into_owned())
        }
    }
}

impl OutsideSolver for Solver {
    fn run(&self, script: &str, limit: Duration) -> Result<String, String> {
        self.answer(script, limit)
            .map_err(|error| format!("{}: {error}", self.program))
    }
}
