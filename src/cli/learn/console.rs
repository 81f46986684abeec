//! The student's side of a lesson: a prompt on a terminal, or lines from a pipe.

use crate::cli::Stop;
use crate::cli::lines::{Line, Lines};
use crate::cli::output::Output;
use crate::cli::prompt::Prompt;
use crate::cli::repl::run_typed;
use crate::render::teaching::lesson::Notice;
use crate::render::text::stepper;
use crate::session::{Answer, Report, Session, Source};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{self, IsTerminal, Stdin};
use std::ops::ControlFlow;
use std::rc::Rc;

enum Keyboard {
    Terminal(Box<Prompt>),
    Pipe(Pipe),
    /// Nobody answers, so the lesson is only shown.
    Absent,
}

/// What was shown last, which decides whether a blank line comes next.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shown {
    Nothing,
    List,
    Statement,
    Other,
}

pub struct Console<'a> {
    pub output: &'a mut Output,
    /// Where the student's own statements run: a copy, so that they cannot upset the lesson or an exercise.
    playground: Rc<RefCell<Session>>,
    keyboard: Keyboard,
    shown: Shown,
    has_explained_pause: bool,
    pub has_broken_statement: bool,
}

impl<'a> Console<'a> {
    /// A console that only shows.
    pub fn unattended(session: &Session, output: &'a mut Output) -> Console<'a> {
        output.is_interactive = true;
        Console {
            output,
            playground: Rc::new(RefCell::new(session.clone())),
            keyboard: Keyboard::Absent,
            shown: Shown::Nothing,
            has_explained_pause: false,
            has_broken_statement: false,
        }
    }

    /// A console that takes answers from standard input.
    pub fn attended(session: &Session, output: &'a mut Output) -> Result<Console<'a>, Stop> {
        let mut console = Console::unattended(session, output);
        console.keyboard = if io::stdin().is_terminal() {
            let prompt = Prompt::new(&console.playground, console.output)?;
            Keyboard::Terminal(Box::new(prompt))
        } else {
            Keyboard::Pipe(Pipe {
                reader: Lines::new(io::stdin()),
                waiting: VecDeque::new(),
            })
        };
        Ok(console)
    }

    pub fn is_terminal(&self) -> bool {
        matches!(self.keyboard, Keyboard::Terminal(_))
    }

    pub fn is_absent(&self) -> bool {
        matches!(self.keyboard, Keyboard::Absent)
    }

    pub fn tell(&mut self, notice: &Notice) {
        if self.output.is_json {
            self.output.write_json(&notice.json());
        } else if !self.output.is_handout() {
            self.tell_as_text(notice);
        } else if let Some(section) = notice.section() {
            self.output.write_section(&section);
        }
    }

    pub fn remark(&mut self, text: &str) {
        self.tell(&Notice::Remark(text));
    }

    fn tell_as_text(&mut self, notice: &Notice) {
        let needs_gap = match notice {
            _ if self.shown == Shown::Nothing => false,
            Notice::Listed(_) => self.shown != Shown::List,
            Notice::Typed(_) => self.shown != Shown::Statement,
            Notice::Title(_) | Notice::Paragraph(_) | Notice::Question { .. } => true,
            _ => self.shown == Shown::List,
        };
        if needs_gap {
            self.output.streams.gap();
        }
        self.output.write_page(|page| notice.write(page));
        self.shown = match notice {
            Notice::Listed(_) => Shown::List,
            Notice::Typed(_) => Shown::Statement,
            _ => Shown::Other,
        };
    }

    /// Shows the stepper of an exercise, which takes fewer commands than the prompt's.
    pub fn show_moves(&mut self, session: &Session, report: &Report) {
        match &report.answer {
            Ok(Answer::State(state)) if !self.output.is_json => {
                self.output
                    .write_page(|page| stepper::position(page, state, &session.rules));
            }
            _ => self.output.report(session, report),
        }
    }

    /// Lets the student play in a copy of `session` from now on.
    pub fn lend(&mut self, session: &Session) {
        *self.playground.borrow_mut() = session.clone();
    }

    /// Runs the student's own statements. It breaks at `:quit`.
    pub fn experiment(&mut self, text: &str) -> ControlFlow<()> {
        let mut playground = self.playground.borrow_mut();
        run_typed(&mut playground, text, &mut Source::default(), self.output)
    }

    /// The next line, or `None` at the end of the input.
    pub fn read(&mut self, sign: &str) -> Result<Option<String>, Stop> {
        // A Ctrl-C that stopped earlier work must not stop the next.
        self.playground.borrow().cancel.set(false);
        let piped = match &mut self.keyboard {
            Keyboard::Absent => return Ok(None),
            Keyboard::Terminal(prompt) => return prompt.read(sign, self.output),
            Keyboard::Pipe(pipe) => pipe.next_line(self.output)?,
        };
        let Some(line) = piped else {
            self.keyboard = Keyboard::Absent;
            return Ok(None);
        };
        // A transcript should show what was answered.
        if !self.output.is_json && !line.trim().is_empty() {
            self.output.write_page(|page| {
                page.plain(sign).plain(&line).end();
            });
        }
        Ok(Some(line))
    }

    /// On a terminal, waits for Enter and runs whatever else is typed. It breaks if the student leaves.
    pub fn pause(&mut self) -> Result<ControlFlow<()>, Stop> {
        if !self.is_terminal() {
            return Ok(ControlFlow::Continue(()));
        }
        if !self.has_explained_pause {
            self.has_explained_pause = true;
            self.remark("Enter goes on. Or first try statements of your own; :quit leaves.");
        }
        while let Some(line) = self.read("more » ")? {
            match line.trim() {
                "" | ":skip" => return Ok(ControlFlow::Continue(())),
                ":hint" | ":solution" | ":question" => {
                    self.remark("No exercise is open. Enter goes on.");
                }
                trimmed => {
                    let statements = trimmed.strip_prefix(":try ").unwrap_or(&line);
                    if self.experiment(statements).is_break() {
                        break;
                    }
                }
            }
        }
        Ok(ControlFlow::Break(()))
    }
}

/// Standard input, when it is no terminal.
struct Pipe {
    reader: Lines<Stdin>,
    /// Lines that came before their question.
    waiting: VecDeque<Line>,
}

impl Pipe {
    fn next_line(&mut self, output: &mut Output) -> Result<Option<String>, Stop> {
        let unreadable = |error| Stop::refused(format!("cannot read the input: {error}"));
        while self.waiting.is_empty() && !self.reader.has_ended() {
            // Whoever writes the answers has to see the question first.
            output.streams.flush()?;
            let lines = self.reader.read().map_err(unreadable)?;
            self.waiting.extend(lines);
        }
        match self.waiting.pop_front() {
            None => Ok(None),
            Some(Line::Text(line)) => Ok(Some(line)),
            Some(Line::TooLong) => Err(Stop::refused(
                "a line of the input is too long to be an answer",
            )),
        }
    }
}
