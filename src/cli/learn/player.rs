//! Takes a student through one lesson: its paragraphs, its statements and its exercises.

use super::console::Console;
use super::exercise::{self, Ending, Turn};
use super::progress_file::ProgressFile;
use crate::cli::Stop;
use crate::cli::lesson_file::LessonFile;
use crate::diagnostic::listed;
use crate::render::teaching::lesson::Notice;
use crate::session::{Answer, Session, Source};
use crate::syntax::RawStatement;
use crate::teach::{Judge, Part, Progress};
use std::ops::ControlFlow;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    Over,
    WhereLeftOff,
}

/// Plays `file` in a copy of `session`, and says whether the student came to its end.
pub fn play(
    file: &LessonFile,
    session: &Session,
    start: Start,
    progress: &mut ProgressFile,
    console: &mut Console,
) -> Result<bool, Stop> {
    let judges = file.judges(&session.cancel, console.output)?;
    let first = match progress.get().standing(&file.key).after {
        Some(name) if start == Start::WhereLeftOff => file.lesson.position_after(&name),
        _ => None,
    };
    let first = first.unwrap_or(0);
    console.tell(&Notice::Title(&file.title()));
    if first > 0 {
        console.remark("This is where you left off. With --restart the lesson starts over.");
    }

    let mut player = Player {
        file,
        session: session.clone(),
        source: Source::file(&file.path),
        progress,
        console,
        should_pause: false,
        has_unanswered: false,
    };
    if player.play_from(first, judges)?.is_break() || player.has_unanswered {
        return Ok(false);
    }
    player.finish();
    Ok(true)
}

struct Player<'a, 'output> {
    file: &'a LessonFile,
    /// Where the lesson's own statements run.
    session: Session,
    source: Source,
    progress: &'a mut ProgressFile,
    console: &'a mut Console<'output>,
    /// Whether there is something on the screen that the student should have time to read.
    should_pause: bool,
    /// Whether an exercise was only shown, since nobody was there to answer.
    has_unanswered: bool,
}

impl Player<'_, '_> {
    /// Plays the parts from position `first` on. It breaks if the student leaves.
    fn play_from(&mut self, first: usize, judges: Vec<Judge>) -> Result<ControlFlow<()>, Stop> {
        let total = judges.len();
        let mut judges = judges.into_iter().zip(1..);
        let (skipped, parts) = self.file.lesson.parts.split_at(first);
        for part in skipped {
            match part {
                Part::Paragraph(_) => {}
                // What comes later may need its declarations.
                Part::Statement(statement) => self.run_silently(statement),
                Part::Exercise(_) => drop(judges.next()),
            }
        }

        for (position, part) in parts.iter().enumerate() {
            // Statements that follow each other are shown in one go.
            if !matches!(part, Part::Statement(_)) && self.pause_if_due()?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
            match part {
                Part::Paragraph(text) => self.console.tell(&Notice::Paragraph(text)),
                Part::Statement(statement) => self.show(statement),
                Part::Exercise(_) => {
                    let (judge, number) = judges.next().expect("each exercise has a judge");
                    if self.ask(judge, number, total)? == Ending::Left {
                        return Ok(ControlFlow::Break(()));
                    }
                    // More traces would push the verdict off the screen before it is read.
                    self.should_pause = starts_with_statement(&parts[position + 1..]);
                }
            }
            self.console.output.streams.check()?;
        }
        Ok(ControlFlow::Continue(()))
    }

    fn pause_if_due(&mut self) -> Result<ControlFlow<()>, Stop> {
        if !self.should_pause {
            return Ok(ControlFlow::Continue(()));
        }
        self.should_pause = false;
        self.console.lend(&self.session);
        self.console.pause()
    }

    fn run_silently(&mut self, statement: &RawStatement) {
        self.session.within_file(&self.file.key, |session| {
            session.run(statement, &mut self.source, &mut |_, _| {});
        });
    }

    /// Runs a statement of the lesson as if the student had typed it.
    fn show(&mut self, statement: &RawStatement) {
        let mut typed = String::new();
        if !statement.comment.is_empty() {
            typed += &format!("# {}\n", statement.comment);
        }
        typed += statement.text();
        self.console.tell(&Notice::Typed(&typed));

        self.session.cancel.set(false);
        self.session.within_file(&self.file.key, |session| {
            session.run(statement, &mut self.source, &mut |session, report| {
                let has_answer = !matches!(report.answer, Ok(Answer::Nothing | Answer::Done(_)));
                self.should_pause |= has_answer;
                self.console.has_broken_statement |= report.answer.is_err();
                self.console.output.report(session, &report);
                self.console.output.keep(session, report);
            });
        });
    }

    /// Puts an exercise to the student, and notes how it went.
    fn ask(&mut self, judge: Judge, number: usize, total: usize) -> Result<Ending, Stop> {
        let key = &self.file.key;
        let name = &judge.exercise.name;
        let turn = Turn {
            number,
            total,
            was_solved: self.progress.get().standing(key).solved.contains(name),
        };
        let ending = exercise::ask(judge, turn, self.console)?;
        match ending {
            Ending::Left => {}
            Ending::Unanswered => self.has_unanswered = true,
            Ending::Solved | Ending::Passed => {
                let pass =
                    |progress: &mut Progress| progress.pass(key, name, ending == Ending::Solved);
                self.progress.update(self.console.output, pass);
            }
        }
        Ok(ending)
    }

    /// Notes that the lesson is over, and says which exercises are still open.
    fn finish(&mut self) {
        let LessonFile { lesson, key, .. } = self.file;
        self.console.lend(&self.session);
        self.progress
            .update(self.console.output, |progress| progress.finish(key));

        let total = lesson.exercises().count();
        if total == 0 {
            return;
        }
        let standing = self.progress.get().standing(key);
        let mut open: Vec<&str> = lesson.exercises().map(|one| &*one.name).collect();
        open.retain(|name| !standing.solved.contains(*name));
        let solved = total - open.len();
        let mut text = format!("That ends the lesson, with {solved} of {total} exercises solved.");
        if !open.is_empty() {
            text += &format!(" Still open: {}.", listed(&open, "and"));
        }
        self.console.tell(&Notice::Paragraph(&text));
    }
}

/// Whether a statement is the first of `parts` that is not prose.
fn starts_with_statement(parts: &[Part]) -> bool {
    let is_prose = |part: &Part| matches!(part, Part::Paragraph(_));
    let first = parts.iter().find(|part| !is_prose(part));
    matches!(first, Some(Part::Statement(_)))
}
