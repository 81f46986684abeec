//! `pleat grade`: scores files of answers, checks the exercises themselves, or prints the sheet for students.

mod hand_ins;

use super::lesson_file::{LessonFile, show_fault};
use super::output::Output;
use super::{Stop, placeless};
use crate::diagnostic::{Cancel, counted};
use crate::render::json::{self, Object};
use crate::render::teaching::{grades, sheet, spreadsheet};
use crate::teach::{self, Answers, Exercise, Fault, Grading, Judge, Question, Score};
use rayon::prelude::*;
use std::path::PathBuf;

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
    /// Print the questions as a file of answers for students to fill in, or with --format as a handout
    #[arg(long, conflicts_with_all = ["answers", "csv", "json"])]
    pub sheet: bool,
}

pub fn run(flags: &Flags, output: &mut Output) -> Result<(), Stop> {
    let file = LessonFile::named(&flags.exercises, output)?;
    let exercises: Vec<&Exercise> = file.lesson.exercises().collect();
    if exercises.is_empty() {
        let error = placeless(format!("{} holds no exercise", file.path));
        let help = "the exercises come first: pleat grade EXERCISES ANSWERS";
        return Err(Stop::Refused(error.help(help)));
    }
    if flags.check {
        check(&file, &exercises, output);
        return Ok(());
    }

    // A faulty exercise stops the grading here, before it could cost anyone a point.
    let judges = file.judges(&Cancel::default(), output)?;
    if flags.sheet {
        let questions: Vec<Question> = judges.iter().map(Judge::question).collect();
        let title = file.lesson.title.as_deref();
        if output.is_handout() {
            for section in sheet::sections(title, &questions) {
                output.write_section(&section);
            }
        } else {
            output.streams.write(&sheet::text(title, &questions));
        }
        return Ok(());
    }
    grade(flags, &file, &exercises, output)
}

fn grade(
    flags: &Flags,
    file: &LessonFile,
    exercises: &[&Exercise],
    output: &mut Output,
) -> Result<(), Stop> {
    let mut class = Vec::new();
    let mut unread = Vec::new();
    for path in &flags.answers {
        for hand_ins::HandIn { student, text } in hand_ins::at(path, &file.key) {
            match text {
                Ok(text) => class.push((student, Answers::read(&text, exercises))),
                Err(error) => unread.push(format!("cannot read {student}: {error}")),
            }
        }
    }

    let scores = scores(&Grading {
        exercises,
        class: &class,
        origin: file.origin(),
    });
    if output.is_json {
        for object in scores.iter().flat_map(grades::json) {
            output.write_json(&object);
        }
    } else if flags.csv {
        write_csv(&scores, output)?;
    } else {
        output.write_page(|page| grades::table(page, &scores));
    }
    output.streams.flush()?;

    // One file that cannot be read has not kept the others from their marks.
    if !unread.is_empty() {
        return Err(Stop::refused(unread.join("; ")));
    }
    Ok(())
}

/// Marks the distinct answers on all cores.
fn scores(grading: &Grading) -> Vec<Score> {
    let submissions = grading.submissions().into_par_iter();
    let marks = submissions.map(|submission| (submission, grading.mark(submission)));
    grading.scores(&marks.collect())
}

/// The notes on a student's file have no column, so they become warnings.
fn write_csv(scores: &[Score], output: &mut Output) -> Result<(), Stop> {
    let table = spreadsheet::csv(scores).map_err(|error| Stop::CannotWrite(error.into()))?;
    output.streams.write(&table);
    for score in scores {
        for note in &score.notes {
            output.warn(format!("{}: {note}", score.student));
        }
    }
    Ok(())
}

/// `--check`: tries each exercise on its own solutions and wrong answers.
fn check(file: &LessonFile, exercises: &[&Exercise], output: &mut Output) {
    let mut faults = Vec::new();
    for exercise in exercises {
        faults.extend(teach::check(exercise, file.origin()));
    }
    output.has_failure |= !faults.is_empty();

    if output.is_json {
        for fault in &faults {
            output.write_json(&fault_json(fault));
        }
        let summary = Object::new("checked")
            .with("exercises", exercises.len())
            .with("faults", faults.len());
        output.write_json(&summary);
    } else {
        for fault in &faults {
            show_fault(fault, &file.path, output);
        }
        let exercises = counted(exercises.len(), "exercise");
        let faults = counted(faults.len(), "fault");
        output.streams.write(&format!("{exercises}, {faults}\n"));
    }
}

fn fault_json(fault: &Fault) -> Object<'static> {
    let (line, column) = fault.place.position(fault.diagnostic.span.start);
    json::failure(&fault.diagnostic.full_message())
        .with("line", line)
        .with("column", column)
}
