//! `pleat opt`: a filter that reads a program, and writes it optimized in the form that it came in.

use super::files::Files;
use super::output::Output;
use super::{Stop, placeless};
use crate::diagnostic::{Diagnostic, Span};
use crate::program::passes::{self, Optimized, Pass};
use crate::prove::Verdict;
use crate::render::diagnostics::Severity;
use crate::render::json::Object;
use crate::render::page::Page;
use crate::render::program::trace;
use crate::render::styled::Style;
use crate::session::programs::ProgramFile;
use crate::session::{Host, Report, Session};
use std::io::{self, Read, Write};

/// The most bytes that are read from standard input.
const INPUT_LIMIT: u64 = 256 << 20;

#[derive(Debug, clap::Args)]
pub struct Flags {
    /// A program in pleat's language, Bril's text or Bril's JSON; without one, standard input
    file: Option<String>,
    /// Run only these passes, in this order, until none changes anything
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = pass)]
    passes: Option<Vec<Pass>>,
    /// Write the steps to standard error
    #[arg(long)]
    trace: bool,
    /// Check each step, and fail if one is refuted
    #[arg(long)]
    verify: bool,
}

fn pass(name: &str) -> Result<Pass, String> {
    Pass::read(name.trim(), Span::default()).map_err(|error| error.full_message())
}

fn read(path: Option<&str>) -> io::Result<String> {
    if let Some(path) = path {
        return Ok(Files.read(path, None)?.0);
    }
    let mut text = String::new();
    if io::stdin().take(INPUT_LIMIT).read_to_string(&mut text)? as u64 == INPUT_LIMIT {
        return Err(io::Error::other("it passes the limit of 256 MiB"));
    }
    Ok(text)
}

pub fn run(flags: &Flags, mut session: Session, output: &mut Output) -> Result<(), Stop> {
    let path = flags.file.as_deref().filter(|&path| path != "-");
    let text = read(path).map_err(|error| {
        Stop::refused(format!(
            "cannot read {}: {error}",
            path.unwrap_or("standard input")
        ))
    })?;
    let mut show = |session: &Session, report: Report| output.report(session, &report);
    let Some(file) = session.read_program(path.unwrap_or_default(), &text, &mut show) else {
        return Ok(());
    };
    session.settings.verifies |= flags.verify;
    match optimize(flags, &mut session, &file, output) {
        Ok(result) if output.is_json => {
            output.write_json(&Object::new("optimize").with("result", result))
        }
        Ok(result) => output.streams.write(&result),
        Err(error) => {
            output.has_failure = true;
            output.complain(&error, Severity::Error, None);
        }
    }
    Ok(())
}

fn optimize(
    flags: &Flags,
    session: &mut Session,
    file: &ProgramFile,
    output: &mut Output,
) -> Result<String, Diagnostic> {
    let mut options = session.pass_options();
    options.passes = flags.passes.clone().unwrap_or(options.passes);
    options.detail.steps = if flags.trace || session.settings.verifies {
        session.settings.steps_shown
    } else {
        0
    };
    let (program, traces) = passes::optimize_all(&file.program, &options)?;

    for optimized in &traces {
        let verdicts = session.verify_steps(&file.program, optimized, Span::default())?;
        if flags.trace {
            write_trace(session, optimized, &verdicts, output.streams.width());
        }
        if let Some(position) = verdicts
            .iter()
            .position(|&verdict| verdict == Verdict::Refuted)
        {
            let step = &optimized.steps[position];
            return Err(placeless(format!(
                "step {} in {}, {}, is refuted",
                position + 1,
                optimized.input.name,
                step.rule
            )));
        }
    }
    file.write_alike(&program).map_err(placeless)
}

fn write_trace(session: &Session, optimized: &Optimized, verdicts: &[Verdict], width: usize) {
    let mut page = Page::new(width);
    page.paragraph(
        0,
        Style::Strong,
        &format!("{}: {}", optimized.input.name, trace::gain(optimized)),
    );
    trace::steps(&mut page, optimized, verdicts, session.into());
    trace::held_back_notes(&mut page, optimized);
    // A trace that nobody reads is no reason to lose the program.
    let _ = io::stderr().write_all(page.text().as_str().as_bytes());
}
