//! `:load`: tells a script from a rule file, and runs a script one statement at a time.

use super::rule_files::is_python;
use super::{Answer, Report, Session, Sink, Source};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::mesa;
use crate::program::bril;
use crate::syntax::RawStatement;
use std::io;

const DEEPEST_LOAD: usize = 64;

pub(super) struct File {
    pub text: String,
    /// A name that is the same for every path to the file.
    pub identity: String,
}

/// An error about a file as a whole.
pub(super) fn file_error(message: String) -> Diagnostic {
    Diagnostic::new(Span::default(), message)
}

impl Session {
    /// Loads the file at `path`: as rules if that is what it holds, or else as a script.
    pub fn load(&mut self, path: &str, sink: Sink) -> Result<Answer> {
        let file = self
            .read_file(path)
            .map_err(|error| file_error(format!("cannot read {path}: {error}")))?;
        if self.loading.contains(&file.identity) {
            return Err(file_error(format!("{path} loads itself")));
        }
        if self.loading.len() >= DEEPEST_LOAD {
            let message = format!("files load each other past the limit of {DEEPEST_LOAD} levels");
            return Err(file_error(message));
        }

        if let Some(notation) = bril::Notation::of_file(path, &file.text) {
            self.library.loaded.push(file.identity);
            return Ok(self.load_bril(path, &file.text, notation, sink));
        }
        if is_python(path) || path.ends_with(".rules") {
            return self.load_rules(path, &file.text, sink);
        }
        let statements = self.own_splitter().split(&file.text);
        if !statements.is_empty() && statements.iter().all(is_about_rules) {
            return self.load_rules(path, &file.text, sink);
        }
        self.within_file(&file.identity, |session| {
            session.run_script(path, &statements, sink)
        })
    }

    /// Reads a file. A relative path is looked for beside the file that is being run, if any.
    pub(super) fn read_file(&self, path: &str) -> io::Result<File> {
        let beside = self.loading.last().map(String::as_str);
        let (text, identity) = self.host.read(path, beside)?;
        Ok(File { text, identity })
    }

    /// Runs `action` as part of the file that has this identity, so that `:load` finds its neighbours and sees a circle.
    pub fn within_file<T>(&mut self, identity: &str, action: impl FnOnce(&mut Session) -> T) -> T {
        self.loading.push(identity.to_owned());
        let result = action(self);
        self.loading.pop();
        result
    }

    /// Runs a script's statements. A `:quit` ends only the script, and nobody is told of each
    /// setting or definition that takes effect.
    fn run_script(
        &mut self,
        path: &str,
        statements: &[RawStatement],
        sink: Sink,
    ) -> Result<Answer> {
        let mut source = Source::file(path);
        for statement in statements {
            self.cancel.check()?;
            let mut has_quit = false;
            let mut pass_on = |session: &Session, mut report: Report| match report.answer {
                Ok(Answer::Quit) => has_quit = true,
                Ok(Answer::Done(_)) => {
                    report.answer = Ok(Answer::Nothing);
                    sink(session, report);
                }
                _ => sink(session, report),
            };
            self.run(statement, &mut source, &mut pass_on);
            if has_quit {
                break;
            }
        }
        Ok(Answer::Done(format!("ran {path}")))
    }
}

/// Whether a statement is a rule or a `pass`. Only its first token counts, so that a rule with a
/// fault further on is still reported as part of a rule file.
fn is_about_rules(statement: &RawStatement) -> bool {
    let text = statement.text();
    let keyword = text.split_whitespace().next();
    matches!(keyword, Some("rule" | "pass")) || mesa::is_tuple(text)
}
