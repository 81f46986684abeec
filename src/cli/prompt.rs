//! Reads entries from the terminal with the line editor rustyline, and keeps their history.

use super::editor::Helper;
use super::output::Output;
use super::{Stop, files};
use crate::session::Session;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{ColorMode, CompletionType, Config};
use std::cell::RefCell;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::rc::Rc;

const HISTORY_LENGTH: usize = 10_000;

type Editor = rustyline::Editor<Helper, FileHistory>;

pub struct Prompt {
    editor: Editor,
    /// `None` where history cannot be kept.
    history: Option<PathBuf>,
}

impl Prompt {
    /// From now on, Ctrl-C cancels the work of `session` and no longer ends the process.
    pub fn new(session: &Rc<RefCell<Session>>, output: &mut Output) -> Result<Prompt, Stop> {
        let colours = if output.streams.is_coloured {
            ColorMode::Forced
        } else {
            ColorMode::Disabled
        };
        let mut editor = editor(colours)
            .map_err(|error| Stop::refused(format!("cannot use the terminal: {error}")))?;
        editor.set_helper(Some(Helper::new(session.clone())));

        let cancel = session.borrow().cancel.clone();
        if let Err(error) = ctrlc::set_handler(move || cancel.set(true)) {
            output.warn(format!(
                "Ctrl-C will end pleat, and not only the work in hand: {error}"
            ));
        }
        output.is_interactive = true;

        let mut prompt = Prompt {
            editor,
            history: files::data_file("history"),
        };
        if let Err(error) = prompt.load_history(output) {
            prompt.give_up_history(output, &error);
        }
        Ok(prompt)
    }

    /// The next entry, or `None` at Ctrl-D. Ctrl-C drops the line in hand.
    pub fn read(&mut self, sign: &str, output: &mut Output) -> Result<Option<String>, Stop> {
        loop {
            output.streams.flush()?;
            match self.editor.readline(sign) {
                Ok(text) => {
                    if let Err(error) = self.remember(&text) {
                        self.give_up_history(output, &error);
                    }
                    return Ok(Some(text));
                }
                Err(ReadlineError::Eof) => return Ok(None),
                Err(ReadlineError::Interrupted | ReadlineError::Signal(_)) => {}
                Err(error) if is_not_utf8(&error) => {
                    output.warn("that was not UTF-8, so the line is dropped");
                }
                Err(error) => {
                    let fault = format!("cannot read from the terminal: {error}");
                    return Err(Stop::refused(fault));
                }
            }
        }
    }

    fn load_history(&mut self, output: &mut Output) -> rustyline::Result<()> {
        let Some(path) = self.history.as_deref().filter(|path| path.exists()) else {
            return Ok(());
        };
        match self.editor.load_history(path) {
            Err(error) if is_not_utf8(&error) => set_history_aside(path, output),
            loaded => loaded,
        }
    }

    /// Appends each entry at once, so that two prompts keep each other's, and a crash loses none.
    fn remember(&mut self, text: &str) -> rustyline::Result<()> {
        if text.trim().is_empty() {
            return Ok(());
        }
        let is_new = self.editor.add_history_entry(text)?;
        if is_new && let Some(path) = &self.history {
            // The editor takes a lock to append to a file that exists, but none to create one.
            files::open_or_create(path)?;
            self.editor.append_history(path)?;
        }
        Ok(())
    }

    fn give_up_history(&mut self, output: &mut Output, error: &ReadlineError) {
        if let Some(path) = self.history.take() {
            let path = path.display();
            output.warn(format!("history is not kept: cannot use {path}: {error}"));
        }
    }
}

fn editor(colours: ColorMode) -> rustyline::Result<Editor> {
    let config = Config::builder()
        .max_history_size(HISTORY_LENGTH)?
        .completion_type(CompletionType::List)
        .color_mode(colours)
        .build();
    Editor::with_config(config)
}

fn is_not_utf8(error: &ReadlineError) -> bool {
    matches!(error, ReadlineError::Io(error) if error.kind() == ErrorKind::InvalidData)
}

fn set_history_aside(path: &Path, output: &mut Output) -> rustyline::Result<()> {
    let kept = files::set_aside(path)?;
    let kept = kept.display();
    output.warn(format!(
        "the history was damaged, and is set aside as {kept}"
    ));
    Ok(())
}
