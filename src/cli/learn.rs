//! `pleat learn`: finds the lesson, lists the course, and goes from one lesson to the next.

mod console;
mod player;
mod progress_file;

use super::Stop;
use super::files::Files;
use super::output::Output;
use crate::diagnostic::{Diagnostic, Span};
use crate::render::diagnostics::Severity;
use crate::render::teaching::lesson::{Listed, Notice};
use crate::session::{Host, Session};
use crate::teach::course::{self, LESSONS};
use crate::teach::{Fault, Lesson, Progress};
use console::Console;
use progress_file::ProgressFile;
use std::path::Path;
use std::rc::Rc;

#[derive(Debug, clap::Args)]
pub struct Flags {
    /// A lesson's number or name, or the path of a lesson file; without one, go on where you left off
    #[arg(value_hint = clap::ValueHint::FilePath)]
    lesson: Option<String>,
    /// List the lessons, one a line
    #[arg(long, conflicts_with_all = ["lesson", "restart"])]
    list: bool,
    /// Take the lesson from its start; what you solved stays solved
    #[arg(long)]
    restart: bool,
}

/// A lesson, and where it is from.
pub struct Source {
    pub lesson: Lesson,
    /// What messages call it.
    pub path: String,
    /// What progress calls it: a built-in lesson's name, or a file's identity.
    pub key: String,
    /// Its position in the course, if it is built in.
    position: Option<usize>,
}

impl Source {
    fn title(&self) -> String {
        let title = self.lesson.title.as_ref().unwrap_or(&self.path);
        self.position.map_or_else(
            || title.clone(),
            |at| format!("Lesson {} of {}: {title}", at + 1, LESSONS.len()),
        )
    }
}

pub fn host() -> Rc<dyn Host> {
    Rc::new(Files)
}

/// Shows a fault at its place, and returns the reason to stop.
pub fn refuse_at(fault: &Fault, path: &str, output: &mut Output) -> Stop {
    output.complain(
        &fault.diagnostic,
        Severity::Error,
        Some((&fault.place, path)),
    );
    let (line, _) = fault.place.position(fault.diagnostic.span.start);
    let cause = if output.is_json {
        format!(": {}", fault.diagnostic.full_message())
    } else {
        String::new()
    };
    Stop::refused(format!(
        "{path} cannot be used until line {line} is mended{cause}"
    ))
}

/// The built-in lesson with this number or name, or else the file at this path.
pub fn read_lesson(word: &str, output: &mut Output) -> Result<Source, Stop> {
    if let Some(position) = course::find(word).filter(|_| !Path::new(word).is_file()) {
        return built_in(position, output);
    }
    let (text, key) = Files.read(word, None).map_err(|error| {
        let unread = Diagnostic::new(Span::default(), format!("cannot read {word}: {error}"));
        let help = format!(
            "it is no built-in lesson either: `pleat learn --list` names the {}",
            LESSONS.len()
        );
        let is_path = word.contains(['/', '\\', '.']);
        Stop::Refused(if is_path {
            unread
        } else {
            unread
                .help(help)
                .suggest(word, LESSONS.iter().map(|one| one.name))
        })
    })?;
    let lesson = Lesson::read(&text).map_err(|fault| refuse_at(&fault, word, output))?;
    if lesson.parts.is_empty() {
        return Err(Stop::refused(format!(
            "{word} holds no paragraph, statement or exercise"
        )));
    }
    Ok(Source {
        lesson,
        path: word.to_owned(),
        key,
        position: None,
    })
}

fn built_in(position: usize, output: &mut Output) -> Result<Source, Stop> {
    let (name, text) = (LESSONS[position].name, LESSONS[position].text);
    let path = format!("{name}.lesson");
    let lesson = Lesson::read(text).map_err(|fault| refuse_at(&fault, &path, output))?;
    Ok(Source {
        lesson,
        path,
        key: name.to_owned(),
        position: Some(position),
    })
}

pub fn run(flags: &Flags, session: Session, output: &mut Output) -> Result<(), Stop> {
    let named = flags
        .lesson
        .as_ref()
        .map(|word| read_lesson(word, output))
        .transpose()?;
    let mut progress = if output.is_handout() {
        ProgressFile::unkept()
    } else {
        ProgressFile::open(output)
    };
    let mut console = Console::new(&session, output, !flags.list)?;
    if named.is_none() && !console.output.is_handout() || flags.list {
        list(progress.get(), &mut console);
    }
    let mut source = match named {
        _ if flags.list => return Ok(()),
        Some(source) => Some(source),
        None => next(progress.get(), console.output)?,
    };
    let mut restarts = flags.restart;
    if source.is_none() {
        console.tell(&Notice::Remark(
            "You have solved every exercise. `pleat learn NUMBER` takes a lesson again.",
        ));
    }
    while let Some(current) = source.take() {
        let has_ended = player::play(
            &current,
            &session,
            std::mem::take(&mut restarts),
            &mut progress,
            &mut console,
        )?;
        if !has_ended || current.position.is_none() {
            break;
        }
        source = next(progress.get(), console.output)?;
        let Some(coming) = &source else {
            console.tell(&Notice::Remark(
                "That was the whole course, with every exercise solved.",
            ));
            break;
        };
        let is_again = progress.get().standing(&coming.key).finished;
        let lead = if is_again {
            "You have been through the course. Exercises are open in"
        } else {
            "Next is"
        };
        let how = if console.is_terminal() {
            "Enter starts it, and :quit leaves."
        } else {
            "`pleat learn` starts it."
        };
        console.tell(&Notice::Remark(&format!(
            "{lead} {}. {how}",
            coming.title()
        )));
        if !console.is_terminal() || console.pause()?.is_break() {
            break;
        }
    }
    // Lessons refute claims on purpose.
    console.output.has_failure = console.has_broken_statement;
    Ok(())
}

/// The lesson to go on with, if one is left.
fn next(progress: &Progress, output: &mut Output) -> Result<Option<Source>, Stop> {
    let is_halfway =
        |key: &&String| progress.standing(key).after.is_some() && course::find(key).is_none();
    if let Some(path) = progress
        .last
        .as_ref()
        .filter(is_halfway)
        .filter(|path| Path::new(path).is_file())
    {
        return read_lesson(path, output).map(Some);
    }
    course::next(progress)
        .map(|position| built_in(position, output))
        .transpose()
}

fn list(progress: &Progress, console: &mut Console) {
    for (built_in, number) in LESSONS.iter().zip(1..) {
        let (Ok(lesson), standing) = (
            Lesson::read(built_in.text),
            progress.standing(built_in.name),
        ) else {
            continue;
        };
        console.tell(&Notice::Listed(Listed {
            number,
            name: built_in.name,
            solved: lesson
                .exercises()
                .filter(|exercise| standing.solved.contains(&exercise.name))
                .count(),
            exercises: lesson.exercises().count(),
            is_begun: standing != Default::default(),
            title: lesson.title.unwrap_or_default(),
        }));
    }
}
