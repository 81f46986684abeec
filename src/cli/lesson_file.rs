//! A lesson or a file of exercises, as `pleat learn` and `pleat grade` find it.

use super::files::Files;
use super::output::Output;
use super::{Stop, placeless};
use crate::diagnostic::Cancel;
use crate::render::diagnostics::{Place, Severity};
use crate::session::Host;
use crate::teach::course::{self, LESSONS};
use crate::teach::{Fault, Judge, Lesson, Origin};
use std::io;
use std::path::Path;
use std::rc::Rc;

pub struct LessonFile {
    pub lesson: Lesson,
    /// What messages call it.
    pub path: String,
    /// What progress calls it: a built-in lesson's name, or a file's identity.
    pub key: String,
    /// Its position in the course, if it is built in.
    position: Option<usize>,
}

impl LessonFile {
    /// The file at the path `word`, or else the built-in lesson with that number or name.
    pub fn named(word: &str, output: &mut Output) -> Result<LessonFile, Stop> {
        if !Path::new(word).is_file()
            && let Some(position) = course::find(word)
        {
            return LessonFile::built_in(position, output);
        }
        let (text, key) = Files
            .read(word, None)
            .map_err(|error| unreadable(word, &error))?;
        let lesson = Lesson::read(&text).map_err(|fault| refuse_at(&fault, word, output))?;
        if lesson.parts.is_empty() {
            let fault = format!("{word} holds no paragraph, statement or exercise");
            return Err(Stop::refused(fault));
        }
        Ok(LessonFile {
            lesson,
            path: word.to_owned(),
            key,
            position: None,
        })
    }

    pub fn built_in(position: usize, output: &mut Output) -> Result<LessonFile, Stop> {
        let built_in = &LESSONS[position];
        let path = format!("{}.lesson", built_in.name);
        let lesson =
            Lesson::read(built_in.text).map_err(|fault| refuse_at(&fault, &path, output))?;
        Ok(LessonFile {
            lesson,
            path,
            key: built_in.name.to_owned(),
            position: Some(position),
        })
    }

    pub fn is_built_in(&self) -> bool {
        self.position.is_some()
    }

    pub fn title(&self) -> String {
        let title = self.lesson.title.as_ref().unwrap_or(&self.path);
        match self.position {
            Some(position) => format!("Lesson {} of {}: {title}", position + 1, LESSONS.len()),
            None => title.clone(),
        }
    }

    /// What its exercises need in order to load files beside it.
    pub fn origin(&self) -> Origin<'_> {
        Origin {
            host: || Rc::new(Files),
            file: &self.key,
        }
    }

    /// A judge for each exercise. One that is faulty is shown, and stops the program.
    pub fn judges(&self, cancel: &Cancel, output: &mut Output) -> Result<Vec<Judge<'_>>, Stop> {
        let mut judges = Vec::new();
        for exercise in self.lesson.exercises() {
            match Judge::new(exercise, self.origin(), cancel.clone()) {
                Ok(judge) => judges.push(judge),
                Err(fault) => return Err(refuse_at(&fault, &self.path, output)),
            }
        }
        Ok(judges)
    }
}

fn unreadable(word: &str, error: &io::Error) -> Stop {
    let refusal = placeless(format!("cannot read {word}: {error}"));
    let is_path = word.contains(['/', '\\', '.']);
    if is_path {
        return Stop::Refused(refusal);
    }
    let count = LESSONS.len();
    let help = format!("it is no built-in lesson either: `pleat learn --list` names the {count}");
    let names = LESSONS.iter().map(|lesson| lesson.name);
    Stop::Refused(refusal.help(help).suggest(word, names))
}

/// Shows a fault at its place in the file at `path`.
pub fn show_fault(fault: &Fault, path: &str, output: &mut Output) {
    let place = Place {
        statement: &fault.place,
        file: path,
    };
    output.complain(&fault.diagnostic, Severity::Error, Some(place));
}

/// Shows a fault, and returns the reason to stop.
fn refuse_at(fault: &Fault, path: &str, output: &mut Output) -> Stop {
    show_fault(fault, path, output);
    let (line, _) = fault.place.position(fault.diagnostic.span.start);
    let mut reason = format!("{path} cannot be used until line {line} is mended");
    // A reader of JSON does not see standard error.
    if output.is_json {
        reason += &format!(": {}", fault.diagnostic.full_message());
    }
    Stop::refused(reason)
}
