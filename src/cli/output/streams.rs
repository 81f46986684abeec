//! Standard output and standard error: their width, their colours, and what to do when one fails.
//!
//! A failed write is kept, and comes out at the next `check` or `flush`. So the many places that
//! write need no error handling, and the few that go on to more work ask first.

use crate::cli::{Stop, paint};
use crate::diagnostic::Diagnostic;
use crate::render::diagnostics::{self, Place, Screen, Severity};
use crate::render::styled::StyledText;
use clap::ColorChoice;
use std::env;
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Stdout, Write};

const BUFFER_SIZE: usize = 1 << 16;
/// The width of output that goes to no terminal, unless `COLUMNS` is set.
const PIPE_WIDTH: usize = 100;
/// The width of a terminal that does not tell.
const TERMINAL_WIDTH: usize = 80;
const NARROWEST: usize = 20;
const WIDEST: usize = 1000;

pub struct Streams {
    stdout: BufWriter<Stdout>,
    pub is_coloured: bool,
    are_errors_coloured: bool,
    /// The width, unless a terminal decides it.
    fixed_width: Option<usize>,
    /// Whether what was written last is a blank line.
    is_after_gap: bool,
    write_error: Option<io::Error>,
}

/// Nobody reads standard error any more.
pub struct ReaderHasGone;

impl Streams {
    pub fn new(colour: ColorChoice) -> Streams {
        // Each stream decides for itself, and `colored` must not second-guess it.
        colored::control::set_override(true);
        let fixed_width = if io::stdout().is_terminal() {
            None
        } else {
            let columns = env::var("COLUMNS").unwrap_or_default();
            Some(columns.parse().unwrap_or(PIPE_WIDTH))
        };
        Streams {
            stdout: BufWriter::with_capacity(BUFFER_SIZE, io::stdout()),
            is_coloured: gets_colour(&io::stdout(), colour),
            are_errors_coloured: gets_colour(&io::stderr(), colour),
            fixed_width,
            is_after_gap: false,
            write_error: None,
        }
    }

    /// A terminal is asked each time, since its window may have been resized.
    pub fn width(&self) -> usize {
        let width = self.fixed_width.unwrap_or_else(terminal_width);
        width.clamp(NARROWEST, WIDEST)
    }

    pub fn write(&mut self, text: &str) {
        self.is_after_gap = text == "\n";
        if self.write_error.is_none() {
            self.write_error = self.stdout.write_all(text.as_bytes()).err();
        }
    }

    pub fn write_styled(&mut self, text: &StyledText) {
        if self.is_coloured {
            self.write(&paint::all(text));
        } else {
            self.write(text.as_str());
        }
    }

    /// Writes a blank line, unless one is there.
    pub fn gap(&mut self) {
        if !self.is_after_gap {
            self.write("\n");
        }
    }

    /// Empties the buffer, and keeps any error for the next check.
    pub fn send(&mut self) {
        if self.write_error.is_none() {
            self.write_error = self.stdout.flush().err();
        }
    }

    /// An error if something could not be written.
    pub fn check(&mut self) -> Result<(), Stop> {
        match self.write_error.take() {
            Some(error) => Err(Stop::CannotWrite(error)),
            None => Ok(()),
        }
    }

    /// Empties the buffer, and checks.
    pub fn flush(&mut self) -> Result<(), Stop> {
        self.send();
        self.check()
    }

    /// Writes an error or a warning to standard error.
    pub(super) fn complain(
        &mut self,
        diagnostic: &Diagnostic,
        severity: Severity,
        place: Option<Place>,
    ) -> Result<(), ReaderHasGone> {
        // Both streams may lead to one terminal, so what came before goes first.
        self.send();
        let screen = Screen {
            width: self.width(),
            is_coloured: self.are_errors_coloured,
            is_terminal: io::stderr().is_terminal(),
        };
        let text = diagnostics::render(diagnostic, severity, place, screen);
        match io::stderr().write_all(text.as_bytes()) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => {
                self.write_error.get_or_insert(error);
                Err(ReaderHasGone)
            }
            // There is nowhere left to tell of any other failure.
            _ => Ok(()),
        }
    }
}

fn gets_colour(stream: &impl IsTerminal, choice: ColorChoice) -> bool {
    let is_refused = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    let is_dumb = env::var_os("TERM").is_some_and(|name| name == "dumb");
    match choice {
        ColorChoice::Always => true,
        ColorChoice::Never => false,
        ColorChoice::Auto => stream.is_terminal() && !is_refused && !is_dumb,
    }
}

fn terminal_width() -> usize {
    match terminal_size::terminal_size() {
        Some((width, _)) => width.0.into(),
        None => TERMINAL_WIDTH,
    }
}
