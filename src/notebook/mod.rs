//! What the web page talks to: a request in JSON goes in, and a reply in JSON comes out.
//!
//! The page has an editor where the command has a prompt, so a script is run again at every key.
//! `script.rs` keeps the session after each statement, and runs only what follows a change.
//! `course.rs` does for lessons what `pleat learn` does. `web/page/protocol.ts` has the page's side.

mod catalog;
mod course;
mod files;
mod offsets;
mod outputs;
mod progress;
mod script;
mod switches;
mod transcript;

#[cfg(test)]
mod tests;

use crate::diagnostic::{Diagnostic, placeless};
use crate::render::views;
use outputs::Outputs;
use script::{Document, Script};
use serde::Deserialize;
use serde_json::{Value, json};

/// A reply, or what is wrong with the request.
type Reply = Result<Value, Diagnostic>;

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
enum Request {
    /// The switches, the examples and the formats.
    Catalog,
    /// Takes a script, and runs nothing yet.
    Start {
        document: Document,
        width: usize,
    },
    /// Runs its next statement.
    Next,
    Complete {
        line: String,
        offset: usize,
    },
    TypeAt {
        offset: usize,
    },
    /// A closer look at one frame of an answer.
    Inspect {
        output: u32,
        frame: usize,
    },
    /// Runs a statement where an answer was given, and keeps nothing of it.
    Aside {
        output: u32,
        statement: String,
        width: usize,
    },
    Transcript {
        document: Document,
        format: String,
    },
    /// What to do with a file that the user has opened.
    Classify {
        name: String,
        text: String,
    },
    Lesson {
        source: course::Source,
        width: usize,
    },
    /// The responses to the last of `lines`, which are all that bears on one exercise.
    Attempt {
        source: course::Source,
        exercise: String,
        lines: Vec<course::Line>,
        width: usize,
    },
    AnswerFile {
        source: course::Source,
        answers: course::Answers,
    },
    /// The stored progress after a change, and the list of lessons by it.
    Progress {
        stored: Option<String>,
        change: Option<progress::Change>,
    },
}

/// One page's workbench.
#[derive(Default)]
pub struct Notebook {
    script: Script,
    outputs: Outputs,
    /// The answers of the lesson and of the exercises that are on the page, so that they can be inspected.
    lesson: Vec<std::rc::Rc<outputs::Output>>,
}

impl Notebook {
    /// Gives `{"reply": …}`, or `{"refusal": …}` with a complaint.
    pub fn handle(&mut self, request: &str) -> String {
        let unreadable =
            |error: serde_json::Error| placeless(format!("the request is faulty: {error}"));
        let reply = serde_json::from_str(request)
            .map_err(unreadable)
            .and_then(|request| self.reply(request));
        match reply {
            Ok(reply) => json!({"reply": reply}).to_string(),
            Err(error) => json!({"refusal": views::complaint(&error, "error")}).to_string(),
        }
    }

    fn reply(&mut self, request: Request) -> Reply {
        match request {
            Request::Catalog => Ok(catalog::catalog()),
            Request::Start { document, width } => self.script.start(document, width),
            Request::Next => Ok(self.script.next(&mut self.outputs)),
            Request::Complete { line, offset } => Ok(self.script.complete(&line, offset)),
            Request::TypeAt { offset } => Ok(self.script.type_at(offset)),
            Request::Inspect { output, frame } => self.outputs.inspect(output, frame),
            Request::Aside {
                output,
                statement,
                width,
            } => self.outputs.aside(output, &statement, width),
            Request::Transcript { document, format } => transcript::write(&document, &format),
            Request::Classify { name, text } => Ok(files::classify(&name, &text)),
            Request::Lesson { source, width } => {
                self.lesson.clear();
                course::lesson(&source, width, &mut self.outputs, &mut self.lesson)
            }
            Request::Attempt {
                source,
                exercise,
                lines,
                width,
            } => course::attempt(
                &source,
                &exercise,
                &lines,
                width,
                &mut self.outputs,
                &mut self.lesson,
            ),
            Request::AnswerFile { source, answers } => course::answer_file(&source, &answers),
            Request::Progress { stored, change } => progress::update(stored.as_deref(), change),
        }
    }
}
