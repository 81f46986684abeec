//! A student at work on one exercise: answers, hints, and moves in the stepper.

use super::exercise::{Field, Kind};
use super::judge::Judge;
use super::mark::{Mark, Outcome};
use crate::diagnostic::listed;
use crate::session::{Answer, Report, Session, Source};

/// What came of a line that the student typed.
#[derive(Debug)]
pub enum Response {
    Marked(Mark),
    Hint {
        number: usize,
        total: usize,
        text: String,
    },
    /// Where the stepper stands now.
    Stepped(Box<Report>),
    Remark(String),
    /// The question is to be shown again.
    Question,
    Solution(String),
    Skipped,
    /// Statements for the student's own session, which bear on no mark.
    Experiment(String),
}

pub struct Attempt<'a> {
    judge: Judge<'a>,
    hints_given: usize,
    /// A copy of the exercise's session that nothing but moves can reach.
    stepping: Session,
    /// The numbers of the moves made so far.
    moves: Vec<String>,
    /// The rule of each move that is possible now.
    possible: Vec<String>,
}

impl<'a> Attempt<'a> {
    pub fn new(judge: Judge<'a>) -> Attempt<'a> {
        Attempt {
            stepping: judge.session().clone(),
            judge,
            hints_given: 0,
            moves: Vec::new(),
            possible: Vec::new(),
        }
    }

    /// What to show after the question.
    pub fn start(&mut self) -> Option<Response> {
        let command = format!(":step {}", self.judge.exercise.subject.value());
        if self.is_stepped() {
            self.step(&command)
        } else {
            None
        }
    }

    /// The exercise's variables, rules and assumptions.
    pub fn session(&self) -> &Session {
        &self.stepping
    }

    /// The moves so far, as they stand in a file of answers.
    pub fn moves(&self) -> String {
        self.moves.join(", ")
    }

    pub fn respond(&mut self, line: &str) -> Vec<Response> {
        let text = line.trim();
        let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        // Newcomers leave the colon out.
        let is_bare = rest.is_empty() && !self.judge.declares(word);
        let command = match word.strip_prefix(':') {
            Some(command) => Some(command),
            None if is_bare => Some(word),
            None => None,
        };
        if let Some(command) = command {
            if let Some(response) = self.command(command, rest) {
                return vec![response];
            }
            if let Some(responses) = self.stepper_command(command, rest) {
                return responses;
            }
        }

        if text.starts_with(':') {
            vec![Response::Experiment(text.to_owned())]
        } else if self.is_stepped() && rest.is_empty() && !text.contains(',') {
            self.make_move(text)
        } else {
            vec![Response::Marked(self.judge.judge(text))]
        }
    }

    /// Runs `command`, if it is one that every exercise has.
    fn command(&mut self, command: &str, rest: &str) -> Option<Response> {
        Some(match command {
            "hint" => self.hint(),
            "skip" => Response::Skipped,
            "solution" => match self.judge.solution() {
                Some(solution) => Response::Solution(solution),
                None => remark("This exercise comes without a solution; :skip goes on."),
            },
            "question" if !self.is_stepped() => Response::Question,
            "help" | "?" if rest.is_empty() => remark(HELP),
            "try" if rest.is_empty() => remark("Write `:try STATEMENT`, as in `:try 1 + 2`."),
            "try" => Response::Experiment(rest.to_owned()),
            "quit" | "exit" => Response::Experiment(":quit".to_owned()),
            _ => return None,
        })
    }

    /// Runs `command`, if it is one that an exercise in the stepper has.
    fn stepper_command(&mut self, command: &str, rest: &str) -> Option<Vec<Response>> {
        if !self.is_stepped() {
            return None;
        }
        Some(match command {
            "question" => {
                let mut responses = vec![Response::Question];
                responses.extend(self.step(":step"));
                responses
            }
            "back" | "b" | "undo" if rest.is_empty() => self.back(),
            "next" | "n" if rest.is_empty() => self.make_move("1"),
            "apply" => self.make_move(rest.trim()),
            "run" | "step" | "stop" => {
                vec![remark(
                    "Here you choose each move: type its number. :question lists them again.",
                )]
            }
            _ => return None,
        })
    }

    fn is_stepped(&self) -> bool {
        self.judge.exercise.kind == Kind::Reach
    }

    fn hint(&mut self) -> Response {
        let hints: Vec<&Field> = self.judge.exercise.all("hint").collect();
        let Some(hint) = hints.get(self.hints_given) else {
            let none = if hints.is_empty() {
                "This exercise has no hint"
            } else {
                "There is no further hint"
            };
            return Response::Remark(format!(
                "{none}. :solution shows a solution, and :skip goes on without."
            ));
        };
        self.hints_given += 1;
        Response::Hint {
            number: self.hints_given,
            total: hints.len(),
            text: hint.prose(),
        }
    }

    fn back(&mut self) -> Vec<Response> {
        match self.moves.pop() {
            Some(_) => self.step(":back").into_iter().collect(),
            None => vec![remark("There is no move to take back.")],
        }
    }

    /// Makes the move with this number, or of this rule.
    fn make_move(&mut self, choice: &str) -> Vec<Response> {
        let number = match self.number_of(choice) {
            Ok(number) => number,
            Err(complaint) => return vec![Response::Remark(complaint)],
        };
        let mut responses = Vec::from_iter(self.step(&format!(":apply {number}")));
        let depth = self.stepping.stepping_depth().unwrap_or(0);
        self.moves.truncate(depth.saturating_sub(1));
        self.moves.push(number);

        let mark = self.judge.judge(&self.moves());
        if mark.outcome != Outcome::Wrong {
            responses.push(Response::Marked(mark));
        } else if self.possible.is_empty() {
            responses.push(remark(
                "This is a dead end, and not the goal. :back undoes a move.",
            ));
        }
        responses
    }

    /// The number of the one move that `choice` names, or else what to tell the student.
    fn number_of(&self, choice: &str) -> Result<String, String> {
        let mut meant = Vec::new();
        for (index, rule) in self.possible.iter().enumerate() {
            let number = (index + 1).to_string();
            if rule == choice || number == choice {
                meant.push(number);
            }
        }
        Err(match (&meant[..], self.possible.len()) {
            ([only], _) => return Ok(only.clone()),
            ([], 0) => "No move is left; :back undoes the last one.".to_owned(),
            ([], 1) => "That is not the move on the list: type 1, or :back.".to_owned(),
            ([], count) => {
                format!("That is none of the moves on the list: type a number from 1 to {count}.")
            }
            _ => format!(
                "{choice} applies in several places: type {}.",
                listed(&meant, "or")
            ),
        })
    }

    /// Runs one of the stepper's commands.
    fn step(&mut self, command: &str) -> Option<Response> {
        let statement = Session::splitter().split(command).into_iter().next()?;
        let mut last = None;
        let mut keep = |_: &Session, report| last = Some(report);
        self.stepping
            .run(&statement, &mut Source::default(), &mut keep);

        let report: Report = last?;
        if let Ok(Answer::State(state)) = &report.answer {
            let rules = &self.stepping.rules;
            let moves = state.moves.kept.iter();
            self.possible = moves.map(|step| rules.name(step.rule).to_owned()).collect();
        }
        Some(Response::Stepped(Box::new(report)))
    }
}

fn remark(text: &str) -> Response {
    Response::Remark(text.to_owned())
}

const HELP: &str = "What you type is your answer. :hint gives the next hint, :solution a solution, :question the \
    question again; :skip goes on, and :quit leaves. Other commands, such as :eval and :tree, run as always, and \
    `:try STATEMENT` runs any statement. `:help NAME` explains a command, function or rule.";
