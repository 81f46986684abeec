//! Sends answers to standard output, and errors and warnings to standard error.

use super::Stop;
use super::files::Files;
use super::flags::Flags;
use crate::diagnostic::{Diagnostic, Result as Answered, Span};
use crate::render::diagnostics::{self, Screen, Severity};
use crate::render::handout::{self, Format, LastTrace, Section};
use crate::render::page::{Page, Style};
use crate::render::{json, text};
use crate::session::commands::pictures::{Export, Picture};
use crate::session::{Answer, Host, Report, Session};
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
    /// Whether what was written last ends in a blank line.
    is_after_gap: bool,
    write_error: Option<io::Error>,
    /// What writes the answers, if they go into a document.
    handout: Option<handout::Writer>,
    last_trace: LastTrace,
}

impl Output {
    pub fn new(flags: &Flags) -> Output {
        let is_wanted = env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
            && env::var_os("TERM").is_none_or(|name| name != "dumb");
        let colours = |is_terminal: bool| {
            flags.color == ColorChoice::Always
                || (flags.color == ColorChoice::Auto && is_wanted && is_terminal)
        };
        let is_terminal = io::stdout().is_terminal();
        // The pages decide for themselves, and `colored` must not second-guess them.
        colored::control::set_override(true);
        let columns = env::var("COLUMNS")
            .ok()
            .and_then(|columns| columns.parse().ok());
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
            is_after_gap: false,
            write_error: None,
            handout: handout::Writer::new(flags.format).filter(|_| !flags.json),
            last_trace: LastTrace::default(),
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
        self.is_after_gap = text == "\n";
        if self.write_error.is_none() {
            self.write_error = self.stdout.write_all(text.as_bytes()).err();
        }
    }

    /// Writes a blank line, unless one is there.
    pub fn gap(&mut self) {
        if !self.is_after_gap {
            self.write("\n");
        }
    }

    pub fn write_json(&mut self, object: &impl serde::Serialize) {
        self.write(&(json::line(object) + "\n"));
    }

    /// An error if something could not be written.
    pub fn check(&mut self) -> Result<(), Stop> {
        self.write_error
            .take()
            .map_or(Ok(()), |error| Err(Stop::CannotWrite(error)))
    }

    /// Flushes, and keeps any error for the next check.
    pub fn send(&mut self) {
        if self.write_error.is_none() {
            self.write_error = self.stdout.flush().err();
        }
    }

    pub fn flush(&mut self) -> Result<(), Stop> {
        self.check()?;
        self.stdout.flush().map_err(Stop::CannotWrite)
    }

    /// Ends the document, if the answers went into one, and flushes.
    pub fn finish(&mut self) -> Result<(), Stop> {
        if let Some(writer) = self.handout.take() {
            self.write(&writer.end());
        }
        self.flush()
    }

    pub fn is_handout(&self) -> bool {
        self.handout.is_some()
    }

    /// Adds to the document, if the answers go into one.
    pub fn write_section(&mut self, section: &Section) {
        if let Some(text) = self.handout.as_mut().map(|writer| writer.section(section)) {
            self.write(&text);
        }
    }

    /// Takes over a report that has been shown, in case `:export` asks for it.
    pub fn keep(&mut self, session: &Session, report: Report) {
        self.last_trace.keep(report, session);
    }

    fn export(&self, export: &Export, session: &Session) -> Answered<Answer> {
        let (path, error) = (&export.path, |message: String| {
            Diagnostic::new(Span::default(), message)
        });
        let format = Format::of_file(path).map_err(error)?;
        let section = self.last_trace.section(session).ok_or_else(|| {
            error("there is no trace to export yet".to_owned())
                .help("simplify an expression or draw its `:tree` first")
        })?;
        match Files.write(
            path,
            &handout::document(format, &section),
            export.may_replace,
        ) {
            Ok(()) => Ok(Answer::Done(format!("wrote {path}"))),
            Err(failure) if failure.kind() == io::ErrorKind::AlreadyExists => {
                Err(error(format!("{path} exists already")).help("add --force to replace it"))
            }
            Err(failure) => Err(error(format!("cannot write {path}: {failure}"))),
        }
    }

    pub fn report(&mut self, session: &Session, report: &Report) {
        if let Ok(Answer::Picture(Picture::Export(export))) = &report.answer {
            let (statement, source) = (report.statement.clone(), report.source.clone());
            let answer = self.export(export, session).map_err(|error| Diagnostic {
                span: statement.span(),
                ..error
            });
            return self.report(
                session,
                &Report {
                    statement,
                    source,
                    answer,
                    warnings: Vec::new(),
                },
            );
        }
        self.has_failure |= report.is_failure();
        if self.is_json {
            return json::objects(report, session)
                .iter()
                .for_each(|object| self.write_json(object));
        }
        let place = Some((&report.statement, &*report.source));
        report
            .warnings
            .iter()
            .for_each(|warning| self.complain(warning, Severity::Warning, place));
        if self.is_handout() {
            self.write_section(&Section::of(report, session));
        }
        let mut page = self.page();
        match &report.answer {
            Err(error) => return self.complain(error, Severity::Error, place),
            Ok(_) if self.is_handout() => return,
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

    pub fn complain(
        &mut self,
        diagnostic: &Diagnostic,
        severity: Severity,
        place: Option<(&RawStatement, &str)>,
    ) {
        // Both streams may lead to one terminal, so what came before goes first.
        self.send();
        let screen = Screen {
            width: self.width(),
            is_coloured: self.are_errors_coloured,
            is_terminal: io::stderr().is_terminal(),
        };
        let text = diagnostics::render(diagnostic, severity, place, screen);
        // There is nowhere left to say that this failed. But if the reader has gone, the work has to end, unfinished.
        if let Err(error) = io::stderr().write_all(text.as_bytes())
            && error.kind() == io::ErrorKind::BrokenPipe
        {
            self.has_failure = true;
            self.write_error.get_or_insert(error);
        }
    }

    /// Says why the program stops, and returns its exit status.
    pub fn refuse(&mut self, reason: &Diagnostic) -> u8 {
        if self.is_json {
            self.write_json(&json::failure(&reason.full_message()));
        }
        // What has been written so far should still open.
        if let Some(writer) = self.handout.take().filter(handout::Writer::has_begun) {
            self.write(&writer.end());
        }
        self.complain(reason, Severity::Error, None);
        2
    }
}
