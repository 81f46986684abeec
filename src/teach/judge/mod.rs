//! Judges answers by what they mean. An answer is parsed and typed, and never run as a statement of the session.
//! A program is run only in the interpreter, within its budget.

mod asking;
mod breaking;
mod equality;
mod first_step;
mod forms;
mod guards;
mod inputs;
mod moves;
mod predictions;
mod programs;
mod reading;
mod simplifying;

use super::exercise::{Exercise, Fault, Field, Kind, Origin};
use super::mark::Mark;
use crate::diagnostic::{Cancel, Diagnostic, Result, Span};
use crate::rewrite::RuleSet;
use crate::session::programs::Linked;
use crate::session::{Session, Settings, Source};

/// With the prover's budget, this bounds the work that one answer can cause.
const LONGEST_ANSWER: usize = 1000;

/// An exercise with its set-up done. It has a session of its own, so nothing outside the exercise bears on a mark.
pub struct Judge<'a> {
    pub exercise: &'a Exercise,
    session: Session,
    /// The subject, if it is a program.
    program: Option<Linked>,
}

impl<'a> Judge<'a> {
    /// Runs the set-up, and checks that the exercise makes sense.
    pub fn new(
        exercise: &'a Exercise,
        origin: Origin,
        cancel: Cancel,
    ) -> std::result::Result<Judge<'a>, Fault> {
        let mut session = Session::new(Settings::default(), RuleSet::new(true), (origin.host)());
        session.cancel = cancel;
        for field in exercise.all("with") {
            session.within_file(origin.file, |session| set_up(session, field))?;
        }
        let at_subject = |error| exercise.subject.fault(error);
        let mut program = None;
        if exercise.kind.is_on_program() {
            program = Some(
                session
                    .define_program(exercise.subject.value())
                    .map_err(at_subject)?,
            );
        }
        let judge = Judge {
            exercise,
            session,
            program,
        };
        match exercise.kind {
            Kind::Simplify => judge.typed(judge.subject()).map(drop),
            Kind::Type => judge.subject_type().map(drop),
            Kind::Value => judge.subject_value().map(drop),
            Kind::Next | Kind::Reach => judge.first_step().map(drop),
            Kind::Break => judge.check_breakable(),
            Kind::Repair => judge.typed_rule(&[]).map(drop),
            Kind::Live | Kind::Dominators | Kind::Phis | Kind::Optimize => Ok(()),
        }
        .map_err(at_subject)?;
        judge.check_field("goal", |field| judge.goal(field).map(drop))?;
        judge.check_field("covers", |field| {
            judge.typed_rule(&[field.value()]).map(drop)
        })?;
        judge.check_field("about", |field| judge.check_about(field))?;
        judge.check_field("using", simplifying::check_using)?;
        for name in ["at", "of", "for"] {
            judge.check_field(name, |field| judge.check_place(field))?;
        }
        judge.check_field("on", |field| judge.check_input(field))?;
        Ok(judge)
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn judge(&self, answer: &str) -> Mark {
        self.mark(answer).unwrap_or_else(Mark::invalid)
    }

    /// The author's first solution, or else the one that pleat can work out.
    pub fn solution(&self) -> Option<String> {
        if let Some(field) = self.exercise.field("solution") {
            return Some(if self.exercise.kind == Kind::Optimize {
                field.verbatim()
            } else {
                field.prose()
            });
        }
        match self.exercise.kind {
            Kind::Type => Some(self.subject_type().ok()?.ty.to_string()),
            Kind::Value => Some(self.subject_value().ok()?.text()),
            Kind::Next => Some(self.first_step().ok()?.text()),
            Kind::Break => self.breaking_input(),
            Kind::Live | Kind::Dominators | Kind::Phis => self.right_set(),
            Kind::Simplify | Kind::Repair | Kind::Reach | Kind::Optimize => None,
        }
    }

    fn mark(&self, answer: &str) -> Result<Mark> {
        if answer.trim().is_empty() {
            return Ok(Mark::missing());
        }
        if answer.len() > LONGEST_ANSWER {
            let message = format!("the answer passes the limit of {LONGEST_ANSWER} bytes");
            return Err(Diagnostic::new(Span::default(), message));
        }
        let answer = &reading::bare(answer);
        if answer.trim_start().starts_with(':') {
            return Err(reading::error(answer, "a command is no answer"));
        }
        match self.exercise.kind {
            Kind::Simplify => self.mark_simplified(answer),
            Kind::Type => self.mark_type(answer),
            Kind::Value => self.mark_value(answer),
            Kind::Next => self.mark_next(answer),
            Kind::Break => self.mark_input(answer),
            Kind::Repair => self.mark_guard(answer),
            Kind::Reach => self.mark_moves(answer),
            Kind::Live | Kind::Dominators | Kind::Phis => self.mark_set(answer),
            Kind::Optimize => self.mark_program(answer),
        }
    }

    fn subject(&self) -> &str {
        self.exercise.subject.value()
    }

    /// Whether the exercise's set-up gives `name` a meaning.
    pub(super) fn declares(&self, name: &str) -> bool {
        self.session.names().any(|own| own == name)
    }

    fn check_field(
        &self,
        name: &'static str,
        check: impl Fn(&Field) -> Result<()>,
    ) -> std::result::Result<(), Fault> {
        self.exercise
            .all(name)
            .try_for_each(|field| check(field).map_err(|error| field.fault(error)))
    }
}

fn set_up(session: &mut Session, field: &Field) -> std::result::Result<(), Fault> {
    let mut failure = None;
    for statement in Session::splitter().split(field.value()) {
        session.run(&statement, &mut Source::default(), &mut |_, report| {
            failure = failure.take().or(report.answer.err())
        });
    }
    let Some(error) = failure else {
        return Ok(());
    };
    Err(field.fault(Diagnostic {
        help: error.help,
        ..field.error(error.message)
    }))
}
