//! The dialogue of one exercise: the question, then the student's lines and the responses to them.
//!
//! [`Attempt`] decides what each line means. This file only reads the lines and shows the responses.

use super::console::Console;
use crate::cli::Stop;
use crate::render::diagnostics::{Place, Severity};
use crate::render::teaching::lesson::Notice;
use crate::syntax::RawStatement;
use crate::teach::{Attempt, Exercise, Judge, Mark, Question, Response};

/// Where an exercise stands in its lesson, and with this student.
pub struct Turn {
    pub number: usize,
    pub total: usize,
    pub was_solved: bool,
}

/// How an exercise ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Solved,
    /// Skipped, or given up for its solution.
    Passed,
    /// Only shown, since the input has ended.
    Unanswered,
    /// The student left the lesson.
    Left,
}

pub fn ask(judge: Judge, turn: Turn, console: &mut Console) -> Result<Ending, Stop> {
    let mut dialogue = Dialogue {
        exercise: judge.exercise,
        question: judge.question(),
        turn,
        attempt: Attempt::new(judge),
        console,
    };
    dialogue.open();
    dialogue.converse()
}

struct Dialogue<'a, 'output> {
    exercise: &'a Exercise,
    question: Question,
    turn: Turn,
    attempt: Attempt<'a>,
    console: &'a mut Console<'output>,
}

impl Dialogue<'_, '_> {
    fn open(&mut self) {
        self.console.lend(self.attempt.session());
        self.tell_question();
        if let Some(first_position) = self.attempt.start() {
            self.show(first_position, "");
        }
        if !self.console.is_absent() {
            self.tell_how_to_answer();
        }
    }

    fn converse(&mut self) -> Result<Ending, Stop> {
        let sign = if self.question.is_stepped {
            "move » "
        } else {
            "answer » "
        };
        while let Some(line) = self.console.read(sign)? {
            let line = line.trim();
            if line.is_empty() || line.starts_with('#') {
                if self.console.is_terminal() {
                    self.tell_how_to_answer();
                }
                continue;
            }
            for response in self.attempt.respond(line) {
                if let Some(ending) = self.show(response, line) {
                    return Ok(ending);
                }
            }
        }
        if self.console.is_terminal() {
            Ok(Ending::Left)
        } else {
            Ok(Ending::Unanswered)
        }
    }

    /// Shows a response to the student's `line`, and returns the ending if it is one.
    fn show(&mut self, response: Response, line: &str) -> Option<Ending> {
        match response {
            Response::Question => self.tell_question(),
            Response::Remark(text) => self.console.remark(&text),
            Response::Hint {
                number,
                total,
                text,
            } => self.console.tell(&Notice::Hint {
                number,
                total,
                text: &text,
            }),
            Response::Stepped(_) if self.console.output.is_handout() => {}
            Response::Stepped(report) => {
                let session = self.attempt.session();
                self.console.show_moves(session, &report);
                self.console.output.keep(session, *report);
            }
            Response::Marked(mark) => {
                self.tell_mark(&mark, line);
                if mark.is_right() {
                    self.tell_explanation();
                    return Some(Ending::Solved);
                }
            }
            Response::Solution(text) => {
                self.console.tell(&Notice::Solution(&text));
                self.tell_explanation();
                return Some(Ending::Passed);
            }
            Response::Skipped => return Some(Ending::Passed),
            Response::Experiment(text) => {
                if self.console.experiment(&text).is_break() {
                    return Some(Ending::Left);
                }
            }
        }
        None
    }

    fn tell_question(&mut self) {
        self.console.tell(&Notice::Question {
            question: &self.question,
            number: self.turn.number,
            total: self.turn.total,
        });
    }

    fn tell_how_to_answer(&mut self) {
        let mut text = if self.question.is_stepped {
            "Type a move's number; :back undoes one.".to_owned()
        } else {
            format!("Answer with {}.", self.question.form)
        };
        text += " There is also :hint, :skip and :help.";
        if self.turn.was_solved {
            text += " You have solved this before.";
        }
        self.console.remark(&text);
    }

    /// An answer that cannot be read gets a caret, as any statement would.
    fn tell_mark(&mut self, mark: &Mark, answer: &str) {
        let output = &mut *self.console.output;
        if let Some(fault) = &mark.fault
            && !output.is_json
        {
            let statement = RawStatement {
                lines: answer.into(),
                range: 0..answer.len(),
                line: 1,
                comment: String::new(),
                fault: None,
            };
            let place = Place {
                statement: &statement,
                file: "",
            };
            output.complain(fault, Severity::Error, Some(place));
        } else {
            let exercise = &self.exercise.name;
            self.console.tell(&Notice::Marked { exercise, mark });
        }
    }

    fn tell_explanation(&mut self) {
        if let Some(text) = self.exercise.explanation() {
            self.console.tell(&Notice::Explanation(&text));
        }
    }
}
