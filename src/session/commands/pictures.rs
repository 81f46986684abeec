//! Pictures of expressions and traces.

use super::Command;

pub const COMMANDS: &[Command] = &[];

#[derive(Debug)]
pub enum Picture {}
