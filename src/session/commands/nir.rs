//! Rules in Mesa's notation.

use super::Command;
use crate::diagnostic::Result;
use crate::session::{Answer, Session, Source};
use crate::syntax::RawStatement;

pub const COMMANDS: &[Command] = &[];

impl Session {
    /// Runs a statement that is not in the pleat language; `None` if it is.
    pub(in crate::session) fn foreign_statement(&mut self, _: &RawStatement, _: &Source) -> Option<Result<Answer>> {
        None
    }
}
