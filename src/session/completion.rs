//! What Tab offers. A half-typed line does not parse, so this goes by the command that it starts with.

use super::Session;
use super::commands::{self, Takes};
use crate::ir::{Assumption, Scalar};
use crate::syntax::is_word_char;
use crate::typing::function_names;

/// The words that are literals.
pub const CONSTANTS: [&str; 4] = ["true", "false", "inf", "nan"];

/// What the word at the cursor could become.
pub enum Completion {
    /// Only the front end knows which files there are.
    Path,
    Words {
        /// Where the word starts.
        start: usize,
        words: Vec<String>,
    },
}

/// What may stand at the cursor.
enum Expected {
    Path,
    /// Names of commands, rules or settings. They may hold `-`, `:` and `.`.
    Labels(Vec<String>),
    Expression,
}

impl Session {
    /// `typed` is all that stands before the cursor.
    pub fn complete(&self, typed: &str) -> Completion {
        let is_label_char = |c: char| is_word_char(c) || matches!(c, '-' | ':' | '.');
        let (before_word, mut words) = match expected(self, last_statement(typed)) {
            Expected::Path => return Completion::Path,
            Expected::Labels(labels) => (typed.trim_end_matches(is_label_char), labels),
            Expected::Expression => (typed.trim_end_matches(is_word_char), names(self)),
        };

        let start = before_word.len();
        words.retain(|word| word.starts_with(&typed[start..]));
        words.sort();
        words.dedup();
        Completion::Words { start, words }
    }
}

/// The statement that `text` ends in.
fn last_statement(text: &str) -> &str {
    let start = text.rfind([';', '\n']).map_or(0, |end| end + 1);
    text[start..].trim_start()
}

/// What may come after the start of a statement.
fn expected(session: &Session, statement: &str) -> Expected {
    let Some(after_colon) = statement.strip_prefix(':') else {
        return after_keywords(session, statement);
    };
    let (name, arguments) = after_colon.split_once(' ').unwrap_or_default();
    let Some(command) = commands::find(name) else {
        let names = commands::all().map(|command| format!(":{}", command.name()));
        return Expected::Labels(names.collect());
    };

    let is_first_argument = !arguments.trim_start().contains(' ');
    let labels = match command.takes {
        Takes::Path => return Expected::Path,
        Takes::Nothing => Vec::new(),
        Takes::Function => session.function_and_pass_names(),
        Takes::Rules => [rule_names(session), owned(session.rules.groups())].concat(),
        Takes::RuleThenExpression if is_first_argument => rule_names(session),
        Takes::Assumptions => or_off(assumption_names()),
        Takes::Options => or_off(owned(session.rules.known_options())),
        Takes::HelpTopic => owned(commands::topics()),
        Takes::Words(words) => owned(words),
        // The names of operations are those of functions.
        Takes::ExpressionThenOperations => return Expected::Expression,
        _ => return after_keywords(session, arguments),
    };
    Expected::Labels(labels)
}

/// An expression goes on, unless a keyword after it has begun a list of labels.
fn after_keywords(session: &Session, text: &str) -> Expected {
    if text.contains(" disable ") || text.contains(" enable ") {
        Expected::Labels(rule_names(session))
    } else if text.contains(" assuming ") || text.contains(" with ") {
        Expected::Labels(assumption_names())
    } else {
        Expected::Expression
    }
}

/// The words of an expression. A function comes with its opening bracket.
fn names(session: &Session) -> Vec<String> {
    let mut names = owned(session.names());
    names.extend(owned(Scalar::ALL.map(Scalar::name)));
    names.extend(owned(CONSTANTS));
    names.extend(function_names().map(|name| format!("{name}(")));
    names
}

fn rule_names(session: &Session) -> Vec<String> {
    let rules = &session.rules;
    owned(rules.ids().map(|rule| rules.name(rule)))
}

fn assumption_names() -> Vec<String> {
    owned(Assumption::ALL.map(Assumption::name))
}

fn or_off(mut labels: Vec<String>) -> Vec<String> {
    labels.push("off".to_owned());
    labels
}

fn owned(words: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    words.into_iter().map(|word| word.to_string()).collect()
}
