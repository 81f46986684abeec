//! The `:commands`. Each file declares its own, with their help and an example that the tests run.

mod algebra;
mod analyses;
mod bindings;
mod evaluate;
mod experiments;
mod explain;
mod help;
mod loops;
mod names;
mod nir;
mod outline;
pub mod pictures;
mod proving;
mod rules;
mod save;
mod searching;
mod set;
mod state;
mod stepping;
mod targets;

use super::arguments::{Arguments, Word};
use super::input::Typed;
use super::{Answer, Session};
use crate::diagnostic::{Diagnostic, Result, Span, excerpt};
use crate::ir::Id;
use crate::syntax::Tree;

pub use help::topics;
pub(super) use stepping::Stepping;

/// What follows a command's name, for completion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    Nothing,
    Expression,
    ExpressionThenOperations,
    RuleThenExpression,
    Rules,
    Assumptions,
    Options,
    Path,
    Function,
    HelpTopic,
    Words(&'static [&'static str]),
}

#[derive(Debug)]
pub struct Command {
    /// How it is written, starting with its name.
    pub usage: &'static str,
    /// One sentence, then any more.
    pub help: &'static str,
    /// Statements that show it at work. The tests run them.
    pub example: &'static str,
    pub takes: Takes,
    pub(super) run: fn(&mut Session, &mut Arguments) -> Result<Answer>,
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
    ("Do algebra", &[algebra::COMMANDS]),
    ("Work on a program", &[super::programs::COMMANDS]),
    ("Step by hand", &[stepping::COMMANDS, explain::COMMANDS]),
    (
        "Work on rules",
        &[
            rules::COMMANDS,
            experiments::COMMANDS,
            proving::COMMANDS,
            nir::COMMANDS,
        ],
    ),
    (
        "Search further, and leave the tool",
        &[searching::COMMANDS, targets::COMMANDS],
    ),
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

/// Other names for commands, each with the command's own.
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
        matches!(
            self.takes,
            Takes::Expression | Takes::ExpressionThenOperations | Takes::RuleThenExpression
        )
    }
}

pub fn all() -> impl Iterator<Item = &'static Command> {
    GROUPS.iter().flat_map(|(_, files)| in_group(files))
}

fn in_group(files: &'static [&'static [Command]]) -> impl Iterator<Item = &'static Command> {
    files.iter().copied().flatten()
}

/// The command that has this name or short name, without the colon.
pub fn find(name: &str) -> Option<&'static Command> {
    let name = match SHORT_NAMES.iter().find(|(short, _)| *short == name) {
        Some((_, long)) => long,
        None => name,
    };
    all().find(|command| command.name() == name)
}

/// Whether `text` is a command that newcomers type without its colon, such as `quit()` or `help abs`.
pub(super) fn is_bare(text: &str) -> bool {
    if let Some(topic) = text.strip_prefix("help ") {
        // `help + 1` is an expression.
        let starts_as_word = topic.starts_with(|c: char| c.is_alphabetic() || c == ':');
        return starts_as_word && !topic.contains(' ');
    }
    let name = text.strip_suffix("()").unwrap_or(text);
    matches!(name, "help" | "quit" | "exit")
}

/// Runs a command, which starts with its colon or else is bare.
pub(super) fn run(session: &mut Session, text: &str) -> Result<Answer> {
    let mut arguments = if text.starts_with(':') {
        Arguments::new(text, ":".len(), ":help")
    } else {
        Arguments::new(text.trim_end_matches("()"), 0, ":help")
    };
    let name = arguments.name("the name of a command")?;
    let command = find(name.text).ok_or_else(|| unknown_command(name))?;

    let arguments = Arguments::new(arguments.text, name.span.end, command.usage);
    (command.run)(session, &mut arguments.in_dialect(session.settings.dialect))
}

fn unknown_command(name: Word) -> Diagnostic {
    let message = format!("unknown command `:{}`", excerpt(name.text));
    let known = all().map(|command| format!(":{}", command.name()));
    Diagnostic::new(Span::new(0, name.span.end), message)
        .help("`:help` lists the commands")
        .suggest(&format!(":{}", name.text), known)
}

/// Reads and types an expression that ends the command.
fn typed_argument(session: &mut Session, arguments: &mut Arguments) -> Result<Typed<Id>> {
    let (tree, root) = arguments.last_expression()?;
    session.expression(tree, root)
}

/// The same for one or more expressions, with commas between.
fn typed_results(session: &mut Session, arguments: &mut Arguments) -> Result<Typed<Vec<Id>>> {
    let mut tree = Tree::default();
    let roots = arguments.expressions(&mut tree)?;
    arguments.end()?;
    let input = session.resolve(tree, &roots)?;
    session.typed_results(&input)
}

/// An error if `name` names an expression, where the command needs a variable.
fn check_is_variable(session: &Session, name: Word, help: &str) -> Result<()> {
    if session.scope.named.contains_key(name.text) {
        let message = format!("`{}` names an expression", name.text);
        return Err(Diagnostic::new(name.span, message).help(help));
    }
    Ok(())
}

/// Whether something is being turned on or off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Switch {
    On,
    Off,
}

impl Switch {
    fn of(is_on: bool) -> Switch {
        if is_on { Switch::On } else { Switch::Off }
    }

    fn is_on(self) -> bool {
        self == Switch::On
    }

    fn name(self) -> &'static str {
        match self {
            Switch::On => "on",
            Switch::Off => "off",
        }
    }
}
