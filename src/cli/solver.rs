//! An installed SMT solver, run as a process.

use crate::diagnostic::Cancel;
use crate::prove::OutsideSolver;
use std::io::{self, Read, Seek, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use wait_timeout::ChildExt;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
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
    timeout: Duration,
    cancel: Cancel,
}

impl Solver {
    /// The solver, or why it cannot be started.
    pub fn find(kind: Kind, timeout: Option<Duration>, cancel: Cancel) -> Result<Solver, String> {
        let (program, arguments): (_, &[_]) = match kind {
            Kind::Z3 => ("z3", &["-smt2", "-in"]),
            Kind::Cvc5 => ("cvc5", &["--lang=smt2", "--fp-exp"]),
            Kind::Bitwuzla => ("bitwuzla", &["--lang", "smt2"]),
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
                return Err(format!("the solver {program} is not installed, or not on the PATH"));
            }
            Err(error) => return Err(format!("cannot start the solver {program}: {error}")),
        }
        Ok(Solver { program, arguments, timeout: timeout.unwrap_or(DEFAULT_TIMEOUT), cancel })
    }

    /// Files stand in for pipes, so that a solver which reads or writes nothing cannot block us.
    fn answer(&self, script: &str) -> io::Result<String> {
        let (mut input, mut output) = (tempfile::tempfile()?, tempfile::tempfile()?);
        input.write_all(script.as_bytes())?;
        input.rewind()?;
        let mut child = Command::new(self.program)
            .args(self.arguments)
            .stdin(input)
            .stdout(output.try_clone()?)
            .stderr(output.try_clone()?)
            .spawn()?;
        let start = Instant::now();
        let status = loop {
            if let Some(status) = child.wait_timeout(Duration::from_millis(50))? {
                break status;
            }
            if self.cancel.is_set() || start.elapsed() > self.timeout || output.metadata()?.len() > LONGEST_ANSWER {
                child.kill().and_then(|()| child.wait())?;
                return Ok("unknown".to_owned());
            }
        };
        let mut printed = Vec::new();
        output.rewind()?;
        output.take(LONGEST_ANSWER).read_to_end(&mut printed)?;
        if printed.is_empty() {
            Err(io::Error::other(format!("it ended without an answer ({status})")))
        } else {
            Ok(String::from_utf8_lossy(&printed).into_owned())
        }
    }
}

impl OutsideSolver for Solver {
    fn run(&self, script: &str) -> Result<String, String> {
        self.answer(script).map_err(|error| format!("{}: {error}", self.program))
    }
}
