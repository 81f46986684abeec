//! `pleat grade`.

use super::Stop;
use super::output::Output;
use crate::session::Session;

#[derive(Debug, clap::Args)]
pub struct Flags {}

pub fn run(_: &Flags, _: Session, _: &mut Output) -> Result<(), Stop> {
    Err(Stop::refused("there is nothing to grade"))
}
