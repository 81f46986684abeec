//! Sends answers to standard output, and errors and warnings to standard error.

use super::Stop;
use super::flags::Flags;
use crate::diagnostic::Diagnostic;
use crate::render::diagnostics::{self, Severity};
use crate::render::page::{Page, Style};
use crate::render::{json, text};
use crate::session::{Answer, Report, Session};
use crate::syntax::RawStatement;
use clap::ColorChoice;
use std::env;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};

/// The width of output that goes to no terminal.
const DEFAULT_WIDTH: usize = 100;

pub struct Output {
    stdout: BufWriter<Stdout>,
    pub is_json: bool,
    pub is_coloured: bool,
    are_errors_coloured: bool,
    /// Whether a person is at the prompt, and wants to hear that a setting took effect.
    pub is_interactive: bool,
    pub has_failure: bool,
    /// The width, unless a terminal decides it.
    fixed_width: Option<usize>,
    /// Whether the last answer took several lines, so that a blank line should follow.
    needs_gap: bool,
    has_answers: bool,
    write_error: Option<io::Error>,
}

impl Output {
    pub fn new(flags: &Flags) -> Output {
        let is_wanted = env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
            && env::var_os("TERM").is_none_or(|name| name != "dumb");
        let colours = |is_terminal: bool| {
            flags.color == ColorChoice::Always || (flags.color == ColorChoice::Auto && is_wanted && is_terminal)
        };
        let is_terminal = io::stdout().is_terminal();
        // The pages decide for themselves, and `colored` must not second-guess them.
        colored::control::set_override(true);
        let columns = env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
        Output {
            stdout: BufWriter::with_capacity(1 << 16, io::stdout()),
            is_json: flags.json,
            is_coloured: colours(is_terminal),
            are_errors_coloured: colours(io::stderr().is_terminal()),
            is_interactive: false,
            has_failure: false,
            fixed_width: (!is_terminal).then(|| columns.unwrap_or(DEFAULT_WIDTH)),
            needs_gap: false,
            has_answers: false,
            write_error: None,
        }
    }

    fn width(&self) -> usize {
        self.fixed_width
            .or_else(|| terminal_size::terminal_size().map(|(width, _)| width.0.into()))
            .unwrap_or(80)
            .clamp(20, 1000)
    }

    pub fn page(&self) -> Page {
        Page::new(self.width(), self.is_coloured)
    }

    pub fn write(&mut self, text: &str) {
        if self.write_error.is_none() {
            self.write_error = self.stdout.write_all(text.as_bytes()).err();
        }
    }

    pub fn write_json(&mut self, object: &serde_json::Value) {
        self.write(&format!("{}\n", json::line(object)));
    }

    /// An error if something could not be written.
    pub fn check(&mut self) -> Result<(), Stop> {
        self.write_error.take().map_or(Ok(()), |error| Err(Stop::CannotWrite(error)))
    }

    pub fn flush(&mut self) -> Result<(), Stop> {
        self.check()?;
        self.stdout.flush().map_err(Stop::CannotWrite)
    }

    pub fn report(&mut self, session: &Session, report: &Report) {
        self.has_failure |= report.is_failure();
        if self.is_json {
            return json::objects(report, session).iter().for_each(|object| self.write_json(object));
        }
        let place = Some((&report.statement, &*report.source));
        report.warnings.iter().for_each(|warning| self.complain(warning, Severity::Warning, place));
        let mut page = self.page();
        match &report.answer {
            Err(error) => return self.complain(error, Severity::Error, place),
            Ok(Answer::Done(text)) if self.is_interactive && !session.settings.is_quiet => {
                _ = page.paragraph(2, Style::Faint, text)
            }
            Ok(answer) => text::write(&mut page, answer, session),
        }
        self.write_answer(&page.finish(), session.settings.is_quiet);
    }

    fn write_answer(&mut self, text: &str, is_quiet: bool) {
        if text.is_empty() {
            return;
        }
        let is_long = !is_quiet && text.trim_end().contains('\n');
        if !self.is_interactive && self.has_answers && (is_long || self.needs_gap) {
            self.write("\n");
        }
        self.write(text);
        if self.is_interactive && is_long {
            self.write("\n");
        }
        (self.needs_gap, self.has_answers) = (is_long, true);
    }

    pub fn complain(&mut self, diagnostic: &Diagnostic, severity: Severity, place: Option<(&RawStatement, &str)>) {
        // Both streams may lead to one terminal, so what came before goes first.
        if self.write_error.is_none() {
            self.write_error = self.stdout.flush().err();
        }
        let text = diagnostics::render(diagnostic, severity, place, self.width(), self.are_errors_coloured);
        // There is nowhere left to say that this failed.
        let _ = io::stderr().write_all(text.as_bytes());
    }

    /// Says why the program stops, and returns its exit status.
    pub fn refuse(&mut self, reason: &Diagnostic) -> u8 {
        if self.is_json {
            self.write_json(&json::failure(&reason.full_message()));
        }
        self.complain(reason, Severity::Error, None);
        2
    }
}
