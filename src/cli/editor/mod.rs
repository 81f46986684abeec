//! What the prompt does as one types. The line editor calls a [`Helper`] through four traits: to
//! complete a word, to hint at the type, to colour the line, and to ask whether Enter ends the entry.

mod highlighting;

use super::paint;
use crate::render::styled::Style;
use crate::session::Session;
use crate::session::completion::Completion;
use crate::syntax::is_word_char;
use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hint, Hinter};
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Context, Result};
use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// A longer line gets no hint, so that pasting stays quick.
const LONGEST_HINTED: usize = 2_000;

pub struct Helper {
    session: Rc<RefCell<Session>>,
    /// A line that has been entered is drawn once more, without a mark on the bracket at the cursor.
    is_entered: Cell<bool>,
}

impl Helper {
    pub fn new(session: Rc<RefCell<Session>>) -> Helper {
        Helper {
            session,
            is_entered: Cell::new(false),
        }
    }
}

impl rustyline::Helper for Helper {}

impl Completer for Helper {
    type Candidate = Pair;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> Result<(usize, Vec<Pair>)> {
        let Completion::Words { start, words } = self.session.borrow().complete(&line[..cursor])
        else {
            return FilenameCompleter::new().complete_path(line, cursor);
        };
        let candidate = |word: String| Pair {
            display: word.trim_end_matches('(').to_owned(),
            replacement: word,
        };
        Ok((start, words.into_iter().map(candidate).collect()))
    }
}

/// A hint that the right arrow does not copy into the line.
pub struct TypeHint(String);

impl Hint for TypeHint {
    fn display(&self) -> &str {
        &self.0
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for Helper {
    type Hint = TypeHint;

    fn hint(&self, line: &str, cursor: usize, _: &Context) -> Option<TypeHint> {
        if cursor < line.len() || line.len() > LONGEST_HINTED {
            return None;
        }
        // Earlier statements of the line have not run, and may change the types.
        if line.contains([';', '#']) {
            return None;
        }
        // One unknown word is more likely the start of something than an undeclared variable.
        let session = self.session.borrow();
        let word = line.trim();
        if word.chars().all(is_word_char) && !session.names().any(|name| name == word) {
            return None;
        }
        let ty = session.type_hint(line)?;
        Some(TypeHint(format!("  : {ty}")))
    }
}

impl Validator for Helper {
    fn validate(&self, context: &mut ValidationContext) -> Result<ValidationResult> {
        let mut splitter = self.session.borrow().own_splitter();
        let mut statements = Vec::new();
        for line in context.input().split('\n') {
            splitter.push_line(line, &mut statements);
        }
        if splitter.is_open() {
            Ok(ValidationResult::Incomplete)
        } else {
            Ok(ValidationResult::Valid(None))
        }
    }
}

impl Highlighter for Helper {
    fn highlight<'l>(&self, line: &'l str, cursor: usize) -> Cow<'l, str> {
        let cursor = if self.is_entered.get() {
            None
        } else {
            Some(cursor)
        };
        highlighting::painted(line, cursor).into()
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        paint::span(Style::Faint, hint).to_string().into()
    }

    /// Any key may move the cursor to a bracket, so the line is always drawn again.
    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        self.is_entered.set(kind == CmdKind::ForcedRefresh);
        true
    }
}
