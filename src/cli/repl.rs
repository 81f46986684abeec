//! The prompt.

use super::editor::Helper;
use super::output::Output;
use super::{Stop, script};
use crate::diagnostic::{Diagnostic, Span};
use crate::render::diagnostics::Severity;
use crate::render::page::Style;
use crate::session::{Session, Source};
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{ColorMode, CompletionType, Config};
use std::cell::RefCell;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::rc::Rc;

const HISTORY_LENGTH: usize = 10_000;

pub struct Prompt {
    editor: rustyline::Editor<Helper, FileHistory>,
    /// `None` where history cannot be kept.
    history: Option<PathBuf>,
}

pub fn run(session: Session, output: &mut Output) -> Result<(), Stop> {
    let session = Rc::new(RefCell::new(session));
    let mut prompt = Prompt::new(&session, output)?;
    let mut page = output.page();
    page.put(Style::Strong, concat!("pleat ", env!("CARGO_PKG_VERSION")))
        .plain("   :help lists the commands, Ctrl-D leaves. Try:")
        .end();
    page.tab(2)
        .put(
            Style::Literal,
            "x: f32; n: i16; abs(fromreal(n)) * 1.0 + x * (3 - 2)",
        )
        .end()
        .end();
    if !output.is_json && !session.borrow().settings.is_quiet {
        output.write(&page.finish());
    }
    run_start_up_file(&mut session.borrow_mut(), output);
    let mut source = Source::default();
    loop {
        let depth = session.borrow().stepping_depth();
        let Some(text) = prompt.read(
            &depth.map_or("» ".to_owned(), |depth| format!("step {depth} » ")),
            output,
        )?
        else {
            break;
        };
        if run_typed(&mut session.borrow_mut(), &text, &mut source, output).is_break() {
            break;
        }
    }
    // A slip at the prompt was seen and dealt with there.
    output.has_failure = false;
    Ok(())
}

/// Runs what was typed or pasted. While stepping, a bare Enter is `:next` and a bare number `:apply`.
pub fn run_typed(
    session: &mut Session,
    text: &str,
    source: &mut Source,
    output: &mut Output,
) -> ControlFlow<()> {
    let text = match text.trim() {
        "" if session.stepping_depth().is_some() => if session.has_moves() {
            ":next"
        } else {
            ":stop"
        }
        .to_owned(),
        number
            if session.stepping_depth().is_some()
                && number.bytes().all(|byte| byte.is_ascii_digit()) =>
        {
            format!(":apply {number}")
        }
        _ => text.to_owned(),
    };
    session.cancel.set(false);
    for statement in Session::splitter().split(&text) {
        script::execute(session, &statement, source, output)?;
        if session.cancel.is_set() {
            break;
        }
    }
    session.cancel.set(false);
    ControlFlow::Continue(())
}

fn run_start_up_file(session: &mut Session, output: &mut Output) {
    let Some(path) = dirs::config_dir()
        .map(|folder| folder.join("pleat").join("init.pleat"))
        .filter(|path| path.exists())
    else {
        return;
    };
    match session.load(&path.to_string_lossy(), &mut |session, report| {
        output.report(session, &report)
    }) {
        Ok(_) => session.mark_start(),
        Err(error) => output.complain(&error, Severity::Warning, None),
    }
}

impl Prompt {
    pub fn new(session: &Rc<RefCell<Session>>, output: &mut Output) -> Result<Prompt, Stop> {
        let no_terminal =
            |error: ReadlineError| Stop::refused(format!("cannot use the terminal: {error}"));
        let colours = if output.is_coloured {
            ColorMode::Forced
        } else {
            ColorMode::Disabled
        };
        let config = Config::builder()
            .max_history_size(HISTORY_LENGTH)
            .map_err(no_terminal)?
            .completion_type(CompletionType::List)
            .color_mode(colours)
            .build();
        let mut editor = rustyline::Editor::with_config(config).map_err(no_terminal)?;
        editor.set_helper(Some(Helper::new(session.clone())));
        let cancel = session.borrow().cancel.clone();
        if let Err(error) = ctrlc::set_handler(move || cancel.set(true)) {
            warn(
                output,
                format!("Ctrl-C will end pleat, and not only the work in hand: {error}"),
            );
        }
        output.is_interactive = true;
        let mut prompt = Prompt {
            editor,
            history: dirs::data_dir().map(|folder| folder.join("pleat").join("history")),
        };
        prompt.load_history(output);
        Ok(prompt)
    }

    /// The next entry, or `None` at Ctrl-D. Ctrl-C drops the line in hand.
    pub fn read(&mut self, prompt: &str, output: &mut Output) -> Result<Option<String>, Stop> {
        loop {
            output.flush()?;
            match self.editor.readline(prompt) {
                Ok(text) => {
                    self.remember(&text, output);
                    return Ok(Some(text));
                }
                Err(ReadlineError::Interrupted | ReadlineError::Signal(_)) => {}
                Err(ReadlineError::Io(error))
                    if error.kind() == std::io::ErrorKind::InvalidData =>
                {
                    warn(
                        output,
                        "that was not UTF-8, so the line is dropped".to_owned(),
                    )
                }
                Err(ReadlineError::Eof) => return Ok(None),
                Err(error) => {
                    return Err(Stop::refused(format!(
                        "cannot read from the terminal: {error}"
                    )));
                }
            }
        }
    }

    fn load_history(&mut self, output: &mut Output) {
        let Some(path) = self.history.clone().filter(|path| path.exists()) else {
            return;
        };
        match self.editor.load_history(&path) {
            Ok(()) => {}
            Err(ReadlineError::Io(error)) if error.kind() == std::io::ErrorKind::InvalidData => {
                match super::files::set_aside(&path) {
                    Ok(kept) => warn(
                        output,
                        format!(
                            "the history was damaged, and is set aside as {}",
                            kept.display()
                        ),
                    ),
                    Err(error) => self.give_up_history(output, &error),
                }
            }
            Err(error) => self.give_up_history(output, &error),
        }
    }

    /// Appends each entry at once, so that two prompts keep each other's, and a crash loses none.
    fn remember(&mut self, text: &str, output: &mut Output) {
        if text.trim().is_empty() || !self.editor.add_history_entry(text).unwrap_or(false) {
            return;
        }
        let Some(path) = self.history.clone() else {
            return;
        };
        let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
        // Appending to a file that exists takes a lock; creating one would not.
        let file = folder.and_then(|()| {
            std::fs::File::options()
                .append(true)
                .create(true)
                .open(&path)
        });
        if let Err(error) = file
            .map_err(ReadlineError::Io)
            .and_then(|_| self.editor.append_history(&path))
        {
            self.give_up_history(output, &error);
        }
    }

    fn give_up_history(&mut self, output: &mut Output, error: &dyn std::fmt::Display) {
        if let Some(path) = self.history.take() {
            warn(
                output,
                format!(
                    "history is not kept: cannot use {}: {error}",
                    path.display()
                ),
            );
        }
    }
}

fn warn(output: &mut Output, message: String) {
    output.complain(
        &Diagnostic::new(Span::default(), message),
        Severity::Warning,
        None,
    );
}
