//! Writes a session's answers for someone to read: as styled text, as JSON, as a handout, or as
//! views for a web page.
//!
//! Nothing here knows of a terminal. `text` lays an answer out on a [`page::Page`], which gives
//! [`styled::StyledText`]; the command paints that with ANSI codes, and a handout with HTML.

mod code_spans;
mod controls;
pub mod diagnostics;
pub mod handout;
pub mod highlighting;
pub mod json;
mod narration;
pub mod page;
pub mod program;
pub mod proof;
mod search;
mod snapshot;
pub mod styled;
pub mod teaching;
pub mod text;
mod tree;
mod values;
pub mod views;
mod window;

use crate::rewrite::RuleSet;
use crate::session::{Session, Settings};

/// All that rendering needs to know besides the answer.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// An answer refers to rules by their ids; their names and sentences are here.
    pub rules: &'a RuleSet,
    pub settings: &'a Settings,
}

impl<'a> From<&'a Session> for Context<'a> {
    fn from(session: &'a Session) -> Context<'a> {
        Context {
            rules: &session.rules,
            settings: &session.settings,
        }
    }
}
