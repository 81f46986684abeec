//! `pleat grade`: scores files of answers, checks the exercises themselves, or prints the sheet for students.

use super::learn::{host, read_lesson, refuse_at};
use super::lines::read_text;
use super::output::Output;
use super::{Stop, files};
use crate::diagnostic::{Diagnostic, Span, counted};
use crate::render::diagnostics::Severity;
use crate::render::json;
use crate::render::teaching::grades;
use crate::session::Session;
use crate::teach::{self, Answers, Exercise, Grading, Judge, Origin, Score};
use rayon::prelude::*;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

const ANSWERS_LIMIT: usize = 1 << 20;

#[derive(Debug, clap::Args)]
pub struct Flags {
    /// A file of exercises, or a lesson's name or number
    #[arg(value_hint = clap::ValueHint::FilePath)]
    exercises: String,
    /// A file of answers for each student, or folders of them
    #[arg(required_unless_present_any = ["check", "sheet"], value_hint = clap::ValueHint::AnyPath)]
    answers: Vec<PathBuf>,
    /// Write CSV, with a row for each student and exercise
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Check that each exercise's solutions pass, and that its wrong answers and those copied from its question fail
    #[arg(long, conflicts_with_all = ["answers", "csv", "sheet"])]
    check: bool,
    /// Print the questions as a file of answers for students to fill in
    #[arg(long, conflicts_with_all = ["answers", "csv", "json"])]
    sheet: bool,
}

pub fn run(flags: &Flags, _: Session, output: &mut Output) -> Result<(), Stop> {
    let source = read_lesson(&flags.exercises, output)?;
    let (exercises, path): (Vec<&Exercise>, _) =
        (source.lesson.exercises().collect(), &*source.path);
    let origin = Origin {
        host,
        file: &source.key,
    };
    if exercises.is_empty() {
        let error = Diagnostic::new(Span::default(), format!("{path} holds no exercise"));
        return Err(Stop::Refused(
            error.help("the exercises come first: pleat grade EXERCISES ANSWERS"),
        ));
    }
    if flags.check {
        check(&exercises, origin, path, output);
        return Ok(());
    }
    let mut questions = Vec::new();
    for exercise in &exercises {
        let judge = Judge::new(exercise, origin, Default::default())
            .map_err(|fault| refuse_at(&fault, path, output))?;
        questions.push(judge.question());
    }
    if flags.sheet {
        output.write(&grades::sheet(source.lesson.title.as_deref(), &questions));
        return Ok(());
    }
    let (mut class, mut unread) = (Vec::new(), Vec::new());
    for (student, text) in flags
        .answers
        .iter()
        .flat_map(|path| read_all(path, &source.key))
    {
        match text {
            Ok(text) => class.push((student, Answers::read(&text, &exercises))),
            Err(error) => unread.push(format!("cannot read {student}: {error}")),
        }
    }
    let scores = scores(&Grading {
        exercises: &exercises,
        class: &class,
        origin,
    });
    if output.is_json {
        scores
            .iter()
            .flat_map(grades::json)
            .for_each(|object| output.write_json(&object));
    } else if flags.csv {
        output.write(&grades::csv(&scores).map_err(|error| Stop::CannotWrite(error.into()))?);
        for (student, note) in scores
            .iter()
            .flat_map(|score| score.notes.iter().map(|note| (&score.student, note)))
        {
            output.complain(
                &Diagnostic::new(Span::default(), format!("{student}: {note}")),
                Severity::Warning,
                None,
            );
        }
    } else {
        let mut page = output.page();
        grades::table(&mut page, &scores);
        output.write(&page.finish());
    }
    // One file that cannot be read does not keep the others from their marks.
    output.flush()?;
    if unread.is_empty() {
        Ok(())
    } else {
        Err(Stop::refused(unread.join("; ")))
    }
}

/// Marks the distinct answers on all cores.
fn scores(grading: &Grading) -> Vec<Score> {
    let submissions = grading.submissions().into_par_iter();
    let marks = submissions.map(|submission| (submission, grading.mark(submission)));
    grading.scores(&marks.collect())
}

fn check(exercises: &[&Exercise], origin: Origin, path: &str, output: &mut Output) {
    let faults: Vec<_> = exercises
        .iter()
        .flat_map(|exercise| teach::check(exercise, origin))
        .collect();
    for fault in &faults {
        if output.is_json {
            let mut object = json::failure(&fault.diagnostic.full_message());
            let (line, column) = fault.place.position(fault.diagnostic.span.start);
            (object["line"], object["column"]) = (line.into(), column.into());
            output.write_json(&object);
        } else {
            output.complain(
                &fault.diagnostic,
                Severity::Error,
                Some((&fault.place, path)),
            );
        }
    }
    output.has_failure |= !faults.is_empty();
    if output.is_json {
        output
            .write_json(&serde_json::json!({"kind": "checked", "exercises": exercises.len(), "faults": faults.len()}));
    } else {
        output.write(&format!(
            "{}, {}\n",
            counted(exercises.len(), "exercise"),
            counted(faults.len(), "fault")
        ));
    }
}

/// The name and text of the file at `path`, or of each in that folder but hidden ones and the exercises.
fn read_all(path: &Path, exercises: &str) -> Vec<(String, io::Result<String>)> {
    let name = |path: &Path| path.to_string_lossy().into_owned();
    if !path.is_dir() {
        return vec![(name(path), read_answers(path))];
    }
    let entries =
        fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = match entries {
        Ok(paths) => paths,
        Err(error) => return vec![(name(path), Err(error))],
    };
    paths.retain(|path| {
        !path
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    });
    paths.retain(|path| path.is_symlink() || files::identity(path) != exercises);
    if paths.is_empty() {
        return vec![(
            name(path),
            Err(io::Error::other("the folder holds no answers")),
        )];
    }
    paths.sort();
    paths
        .iter()
        .map(|path| (name(path), read_answers(path)))
        .collect()
}

/// What a student hands in could be a link to someone else's file, or a pipe that never ends.
fn read_answers(path: &Path) -> io::Result<String> {
    let kind = fs::symlink_metadata(path)?.file_type();
    if !kind.is_file() {
        let what = if kind.is_symlink() {
            "a link"
        } else if kind.is_dir() {
            "a folder"
        } else {
            "no plain file"
        };
        return Err(io::Error::other(format!(
            "it is {what}, and answers are read from plain files only"
        )));
    }
    let text = read_text(File::open(path)?, ANSWERS_LIMIT)?;
    if text.contains('\0') || text.starts_with("%PDF") || text.starts_with("{\\rtf") {
        return Err(io::Error::other("it is not plain text"));
    }
    Ok(text)
}
