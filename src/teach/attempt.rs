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

    pub fn respond(&mut self, line: &str) -> Vec<Response> {
        let text = line.trim();
        let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        // Newcomers leave the colon out.
        let is_bare = rest.is_empty() && self.stepping.names().all(|name| name != word);
        let command = word
            .strip_prefix(':')
            .or(is_bare.then_some(word))
            .unwrap_or_default();
        vec![match command {
            "hint" => self.hint(),
            "skip" => Response::Skipped,
            "solution" => match self.judge.solution() {
                Some(solution) => Response::Solution(solution),
                None => Response::Remark(
                    "This exercise comes without a solution; :skip goes on.".to_owned(),
                ),
            },
            "question" => {
                return [Response::Question]
                    .into_iter()
                    .chain(self.is_stepped().then(|| self.step(":step")).flatten())
                    .collect();
            }
            "help" | "?" if rest.is_empty() => Response::Remark(HELP.to_owned()),
            "try" if rest.is_empty() => {
                Response::Remark("Write `:try STATEMENT`, as in `:try 1 + 2`.".to_owned())
            }
            "try" => Response::Experiment(rest.to_owned()),
            "quit" | "exit" => Response::Experiment(":quit".to_owned()),
            "back" | "b" | "undo" if self.is_stepped() && rest.is_empty() => return self.back(),
            "next" | "n" if self.is_stepped() && rest.is_empty() => return self.make_move("1"),
            "apply" if self.is_stepped() => return self.make_move(rest.trim()),
            "run" | "step" | "stop" if self.is_stepped() => Response::Remark(
                "Here you choose each move: type its number. :question lists them again."
                    .to_owned(),
            ),
            _ if text.starts_with(':') => Response::Experiment(text.to_owned()),
            _ if self.is_stepped() && rest.is_empty() && !text.contains(',') => {
                return self.make_move(text);
            }
            _ => Response::Marked(self.judge.judge(text)),
        }]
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
            None => vec![Response::Remark(
                "There is no move to take back.".to_owned(),
            )],
        }
    }

    /// Makes the move with this number, or of this rule.
    fn make_move(&mut self, choice: &str) -> Vec<Response> {
        let numbered = self
            .possible
            .iter()
            .zip(1..)
            .map(|(rule, number): (_, usize)| (rule, number.to_string()));
        let meant: Vec<String> = numbered
            .filter(|(rule, number)| *rule == choice || number == choice)
            .map(|(_, number)| number)
            .collect();
        let [number] = &meant[..] else {
            return vec![Response::Remark(match self.possible.len() {
                0 => "No move is left; :back undoes the last one.".to_owned(),
                _ if !meant.is_empty() => format!(
                    "{choice} applies in several places: type {}.",
                    listed(&meant, "or")
                ),
                1 => "That is not the move on the list: type 1, or :back.".to_owned(),
                count => format!(
                    "That is none of the moves on the list: type a number from 1 to {count}."
                ),
            })];
        };
        let mut responses: Vec<Response> =
            self.step(&format!(":apply {number}")).into_iter().collect();
        self.moves.truncate(
            self.stepping
                .stepping_depth()
                .unwrap_or(0)
                .saturating_sub(1),
        );
        self.moves.push(number.clone());
        let mark = self.judge.judge(&self.moves.join(", "));
        if mark.outcome != Outcome::Wrong {
            responses.push(Response::Marked(mark));
        } else if self.possible.is_empty() {
            responses.push(Response::Remark(
                "This is a dead end, and not the goal. :back undoes a move.".to_owned(),
            ));
        }
        responses
    }

    fn step(&mut self, command: &str) -> Option<Response> {
        let (statement, mut last) = (Session::splitter().split(command).into_iter().next()?, None);
        self.stepping
            .run(&statement, &mut Source::default(), &mut |_, report| {
                last = Some(report)
            });
        if let Ok(Answer::State(state)) = &last.as_ref()?.answer {
            self.possible = state
                .moves
                .kept
                .iter()
                .map(|step| self.stepping.rules.name(step.rule).to_owned())
                .collect();
        }
        last.map(|report| Response::Stepped(Box::new(report)))
    }
}

const HELP: &str = "What you type is your answer. :hint gives the next hint, :solution a solution, :question the \
    question again; :skip goes on, and :quit leaves. Other commands, such as :eval and :tree, run as always, and \
    `:try STATEMENT` runs any statement. `:help NAME` explains a command, function or rule.";
