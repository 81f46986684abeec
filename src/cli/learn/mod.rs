//! `pleat learn`: finds the lesson, lists the course, and goes from one lesson to the next.

mod console;
mod exercise;
mod player;
mod progress_file;

use super::Stop;
use super::lesson_file::LessonFile;
use super::output::Output;
use crate::render::teaching::lesson::{Listed, Notice};
use crate::session::Session;
use crate::teach::course::{self, LESSONS};
use crate::teach::{Lesson, Progress};
use console::Console;
use player::Start;
use progress_file::ProgressFile;
use std::path::Path;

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

pub fn run(flags: &Flags, session: &Session, output: &mut Output) -> Result<(), Stop> {
    let named = match &flags.lesson {
        Some(word) => Some(LessonFile::named(word, output)?),
        None => None,
    };
    let is_handout = output.is_handout();
    let mut progress = if is_handout {
        ProgressFile::unkept()
    } else {
        ProgressFile::open(output)
    };
    if flags.list {
        list(progress.get(), &mut Console::unattended(session, output));
        return Ok(());
    }

    let mut console = if is_handout {
        Console::unattended(session, output)
    } else {
        Console::attended(session, output)?
    };
    if named.is_none() && !is_handout {
        list(progress.get(), &mut console);
    }
    let mut coming = match named {
        Some(file) => Some(file),
        None => next_lesson(progress.get(), console.output)?,
    };
    if coming.is_none() {
        console
            .remark("You have solved every exercise. `pleat learn NUMBER` takes a lesson again.");
    }

    let mut start = if flags.restart {
        Start::Over
    } else {
        Start::WhereLeftOff
    };
    while let Some(file) = coming {
        let has_ended = player::play(&file, session, start, &mut progress, &mut console)?;
        if !has_ended || !file.is_built_in() {
            break;
        }
        coming = offer_next(progress.get(), &mut console)?;
        start = Start::WhereLeftOff;
    }
    // Lessons refute claims on purpose, and that is no failure.
    console.output.has_failure = console.has_broken_statement;
    Ok(())
}

/// Says which lesson comes next, and returns it if the student goes on at once.
fn offer_next(progress: &Progress, console: &mut Console) -> Result<Option<LessonFile>, Stop> {
    let Some(next) = next_lesson(progress, console.output)? else {
        console.remark("That was the whole course, with every exercise solved.");
        return Ok(None);
    };
    let lead = if progress.standing(&next.key).finished {
        "You have been through the course. Exercises are open in"
    } else {
        "Next is"
    };
    let title = next.title();
    if !console.is_terminal() {
        console.remark(&format!("{lead} {title}. `pleat learn` starts it."));
        return Ok(None);
    }
    console.remark(&format!(
        "{lead} {title}. Enter starts it, and :quit leaves."
    ));
    if console.pause()?.is_break() {
        return Ok(None);
    }
    Ok(Some(next))
}

/// The lesson to go on with, if one is left. A lesson file that was left halfway comes first.
fn next_lesson(progress: &Progress, output: &mut Output) -> Result<Option<LessonFile>, Stop> {
    if let Some(key) = &progress.last
        && progress.standing(key).after.is_some()
        && course::find(key).is_none()
        && Path::new(key).is_file()
    {
        return LessonFile::named(key, output).map(Some);
    }
    match course::next(progress) {
        Some(position) => LessonFile::built_in(position, output).map(Some),
        None => Ok(None),
    }
}

fn list(progress: &Progress, console: &mut Console) {
    for (built_in, number) in LESSONS.iter().zip(1..) {
        let Ok(lesson) = Lesson::read(built_in.text) else {
            continue;
        };
        let standing = progress.standing(built_in.name);
        let names = lesson.exercises().map(|exercise| &exercise.name);
        let solved = names.filter(|name| standing.solved.contains(*name)).count();
        console.tell(&Notice::Listed(Listed {
            number,
            name: built_in.name,
            solved,
            exercises: lesson.exercises().count(),
            is_begun: standing != Default::default(),
            title: lesson.title.unwrap_or_default(),
        }));
    }
}
