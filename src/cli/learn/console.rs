//! The student's side of a lesson: a prompt on a terminal, or lines from a pipe.

use crate::cli::Stop;
use crate::cli::lines::{Line, Lines};
use crate::cli::output::Output;
use crate::cli::repl::{Prompt, run_typed};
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
    Pipe(Lines<Stdin>, VecDeque<Line>),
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
    pub fn new(
        session: &Session,
        output: &'a mut Output,
        takes_input: bool,
    ) -> Result<Console<'a>, Stop> {
        let playground = Rc::new(RefCell::new(session.clone()));
        let keyboard = match io::stdin().is_terminal() {
            _ if !takes_input || output.is_handout() => Keyboard::Absent,
            true => Keyboard::Terminal(Box::new(Prompt::new(&playground, output)?)),
            false => Keyboard::Pipe(Lines::new(io::stdin()), VecDeque::new()),
        };
        output.is_interactive = true;
        Ok(Console {
            output,
            playground,
            keyboard,
            shown: Shown::Nothing,
            has_explained_pause: false,
            has_broken_statement: false,
        })
    }

    pub fn is_terminal(&self) -> bool {
        matches!(self.keyboard, Keyboard::Terminal(_))
    }

    pub fn is_absent(&self) -> bool {
        matches!(self.keyboard, Keyboard::Absent)
    }

    pub fn tell(&mut self, notice: &Notice) {
        if self.output.is_json {
            return self.output.write_json(&notice.json());
        }
        if self.output.is_handout() {
            return notice
                .section()
                .iter()
                .for_each(|section| self.output.write_section(section));
        }
        let (shown, starts_block) = match notice {
            Notice::Listed(_) => (Shown::List, self.shown != Shown::List),
            Notice::Typed(_) => (Shown::Statement, self.shown != Shown::Statement),
            Notice::Title(_) | Notice::Paragraph(_) | Notice::Question { .. } => {
                (Shown::Other, true)
            }
            _ => (Shown::Other, self.shown == Shown::List),
        };
        if starts_block && self.shown != Shown::Nothing {
            self.output.gap();
        }
        let mut page = self.output.page();
        notice.write(&mut page);
        self.output.write(&page.finish());
        self.shown = shown;
    }

    /// Shows the stepper of an exercise, which takes fewer commands than the prompt's.
    pub fn show_moves(&mut self, session: &Session, report: &Report) {
        let (Ok(Answer::State(state)), false) = (&report.answer, self.output.is_json) else {
            return self.output.report(session, report);
        };
        let mut page = self.output.page();
        stepper::position(&mut page, state, session);
        self.output.write(&page.finish());
    }

    /// Lets the student play in a copy of `session` from now on.
    pub fn lend(&mut self, session: &Session) {
        *self.playground.borrow_mut() = session.clone();
    }

    /// Runs the student's own statements. It breaks at `:quit`.
    pub fn experiment(&mut self, text: &str) -> ControlFlow<()> {
        run_typed(
            &mut self.playground.borrow_mut(),
            text,
            &mut Source::default(),
            self.output,
        )
    }

    /// The next line, or `None` at the end of the input.
    pub fn read(&mut self, prompt: &str) -> Result<Option<String>, Stop> {
        // A Ctrl-C that stopped earlier work must not stop the next.
        self.playground.borrow().cancel.set(false);
        let line = loop {
            match &mut self.keyboard {
                Keyboard::Absent => return Ok(None),
                Keyboard::Terminal(terminal) => return terminal.read(prompt, self.output),
                Keyboard::Pipe(reader, waiting) => match waiting.pop_front() {
                    Some(Line::Text(line)) => break line,
                    Some(Line::TooLong) => {
                        return Err(Stop::refused(
                            "a line of the input is too long to be an answer",
                        ));
                    }
                    None => {
                        self.output.flush()?;
                        let mut lines = Vec::new();
                        let has_more = reader.read(&mut lines).map_err(|error| {
                            Stop::refused(format!("cannot read the input: {error}"))
                        })?;
                        waiting.extend(lines);
                        if !has_more && waiting.is_empty() {
                            self.keyboard = Keyboard::Absent;
                        }
                    }
                },
            }
        };
        // A transcript should show what was answered.
        if !self.output.is_json && !line.trim().is_empty() {
            let mut page = self.output.page();
            page.plain(prompt).plain(&line).end();
            self.output.write(&page.finish());
        }
        Ok(Some(line))
    }

    /// On a terminal, waits for Enter and runs whatever else is typed. It breaks if the student leaves.
    pub fn pause(&mut self) -> Result<ControlFlow<()>, Stop> {
        if !self.is_terminal() {
            return Ok(ControlFlow::Continue(()));
        }
        if !std::mem::replace(&mut self.has_explained_pause, true) {
            self.tell(&Notice::Remark(
                "Enter goes on. Or first try statements of your own; :quit leaves.",
            ));
        }
        loop {
            match self.read("more » ")? {
                Some(line) if matches!(line.trim(), "" | ":skip") => {
                    return Ok(ControlFlow::Continue(()));
                }
                Some(line) if matches!(line.trim(), ":hint" | ":solution" | ":question") => {
                    self.tell(&Notice::Remark("No exercise is open. Enter goes on."))
                }
                Some(line)
                    if self
                        .experiment(line.trim().strip_prefix(":try ").unwrap_or(&line))
                        .is_continue() => {}
                _ => return Ok(ControlFlow::Break(())),
            }
        }
    }
}
