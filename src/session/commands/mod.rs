//! The `:commands`. Each file declares its own, with their help and an example that the tests run.

mod analyses;
mod evaluate;
mod experiments;
mod help;
mod loops;
mod names;
mod nir;
mod outline;
pub mod pictures;
mod proving;
mod rules;
mod save;
mod state;
mod stepping;
mod targets;

use super::arguments::Arguments;
use super::{Answer, Session};
use crate::diagnostic::{Diagnostic, Result, Span, excerpt};

pub use help::topics;

/// What follows a command's name, for completion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    Nothing,
    Expression,
    RuleThenExpression,
    Rules,
    Assumptions,
    Options,
    Path,
    HelpTopic,
    Words(&'static [&'static str]),
}

#[derive(Debug)]
pub struct Command {
    /// How it is written, starting with its name.
    pub usage: &'static str,
    /// One sentence, then any more.
    pub help: &'static str,
    pub example: &'static str,
    pub takes: Takes,
    run: fn(&mut Session, &mut Arguments) -> Result<Answer>,
}

/// The commands, under the headings that `:help` shows.
pub const GROUPS: &[(&str, &[&[Command]])] = &[
    (
        "Look at an expression",
        &[
            outline::COMMANDS,
            evaluate::COMMANDS,
            analyses::COMMANDS,
            loops::COMMANDS,
            pictures::COMMANDS,
        ],
    ),
    ("Step by hand", &[stepping::COMMANDS]),
    (
        "Work on rules",
        &[
            rules::COMMANDS,
            experiments::COMMANDS,
            proving::COMMANDS,
            nir::COMMANDS,
        ],
    ),
    ("Search further, and leave the tool", &[targets::COMMANDS]),
    (
        "The session",
        &[
            state::COMMANDS,
            names::COMMANDS,
            save::COMMANDS,
            help::COMMANDS,
        ],
    ),
];

const SHORT_NAMES: [(&str, &str); 7] = [
    ("q", "quit"),
    ("exit", "quit"),
    ("h", "help"),
    ("t", "type"),
    ("n", "next"),
    ("b", "back"),
    ("undo", "back"),
];

impl Command {
    pub fn name(&self) -> &'static str {
        self.usage[1..].split(' ').next().unwrap_or_default()
    }

    pub fn takes_expression(&self) -> bool {
        matches!(self.takes, Takes::Expression | Takes::RuleThenExpression)
    }
}

pub fn all() -> impl Iterator<Item = &'static Command> {
    GROUPS
        .iter()
        .flat_map(|(_, files)| files.iter().copied().flatten())
}

pub fn find(name: &str) -> Option<&'static Command> {
    let name = SHORT_NAMES
        .iter()
        .find(|(short, _)| *short == name)
        .map_or(name, |(_, long)| long);
    all().find(|command| command.name() == name)
}

/// Whether `text` is a command that newcomers type without its colon.
pub(super) fn is_bare(text: &str) -> bool {
    let is_word = |topic: &str| {
        topic.starts_with(|c: char| c.is_alphabetic() || c == ':') && !topic.contains(' ')
    };
    matches!(
        text,
        "help" | "quit" | "exit" | "help()" | "quit()" | "exit()"
    ) || text.strip_prefix("help ").is_some_and(is_word)
}

pub(super) fn run(session: &mut Session, text: &str) -> Result<Answer> {
    let text = if text.starts_with(':') {
        text
    } else {
        text.trim_end_matches("()")
    };
    let mut arguments = Arguments::new(text, usize::from(text.starts_with(':')), ":help");
    let (name, span) = arguments.name("the name of a command")?;
    let command = find(name).ok_or_else(|| {
        let error = Diagnostic::new(
            Span::new(0, span.end),
            format!("unknown command `:{}`", excerpt(name)),
        )
        .help("`:help` lists the commands");
        error.suggest(
            &format!(":{name}"),
            all().map(|command| format!(":{}", command.name())),
        )
    })?;
    (command.run)(session, &mut Arguments::new(text, span.end, command.usage))
}
