//! What the stepper's commands do in a function.

use super::findings::{Finding, State};
use super::library::Linked;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::program::passes::Step;
use crate::program::stepper::Stepper;
use crate::session::arguments::Arguments;
use crate::session::{Answer, Session};

/// What the user asks of a stepper that is running.
#[derive(Clone, Copy)]
pub enum Request {
    Show,
    Next,
    /// The move of this number, from 1.
    Apply(usize),
    Back,
    Run,
}

impl Session {
    pub(super) fn start_program_stepper(&mut self, linked: Linked) -> Result<Answer> {
        let stepper = Stepper::start(linked.program, &linked.function, &self.pass_options())?;
        self.stepping = None;
        self.program_state(stepper, Vec::new())
    }

    /// Makes `stepper` the one that is running, and says where it stands.
    fn program_state(&mut self, stepper: Stepper, just_taken: Vec<Step>) -> Result<Answer> {
        let moves = stepper.moves(&self.pass_options())?;
        let state = State {
            function: stepper.function(),
            depth: stepper.depth(),
            just_taken,
            moves,
        };
        self.program_stepper = Some(stepper);
        Ok(Finding::State(state).into())
    }
}

pub fn start(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let linked = session.last_function(arguments)?;
    session.start_program_stepper(linked)
}

/// Carries out `request` on a copy of the stepper, so that an error leaves it where it was.
pub fn go(
    session: &mut Session,
    mut stepper: Stepper,
    request: Request,
    span: Span,
) -> Result<Answer> {
    let options = session.pass_options();
    let taken = match request {
        Request::Show => Vec::new(),
        Request::Next => stepper.advance(&options, |_| true)?,
        Request::Run => stepper.advance(&options, |step| {
            session.library.breakpoints.contains(&step.pass)
        })?,
        Request::Back if stepper.back() => Vec::new(),
        Request::Back => return Err(Diagnostic::new(span, "there is no step to take back")),
        Request::Apply(1) if stepper.next_step().is_some() => {
            stepper.advance(&options, |_| true)?
        }
        Request::Apply(number) => {
            let moves = stepper.moves(&options)?;
            let Some(chosen) = number
                .checked_sub(1)
                .and_then(|position| moves.get(position))
            else {
                let help = match moves.len() {
                    0 => "no move is left".to_owned(),
                    count => format!("the moves go from 1 to {count}"),
                };
                return Err(Diagnostic::new(span, format!("there is no move {number}")).help(help));
            };
            stepper.take(chosen, &options)?;
            vec![chosen.clone()]
        }
    };
    session.program_state(stepper, taken)
}
