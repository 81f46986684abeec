//! What the prompt does as one types: colour, matching brackets, completion and the type as a hint.

use crate::ir::{Assumption, Scalar, Type};
use crate::render::page::Style;
use crate::session::Session;
use crate::session::commands::{self, Takes};
use crate::typing::function_names;
use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hint, Hinter};
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Context, Result};
use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// Past this length a line is typed at no key, so that pasting stays quick.
const LONGEST_HINTED: usize = 2_000;
const KEYWORDS: [&str; 15] = [
    "let", "in", "as", "if", "assuming", "and", "or", "not", "rule", "pass", "given", "at", "wrt",
    "with", "vs",
];
const CONSTANTS: [&str; 4] = ["true", "false", "inf", "nan"];

pub struct Helper {
    session: Rc<RefCell<Session>>,
    paths: FilenameCompleter,
    /// A line that has been entered is drawn once more, without the bracket at the cursor.
    is_entered: Cell<bool>,
}

impl Helper {
    pub fn new(session: Rc<RefCell<Session>>) -> Helper {
        Helper {
            session,
            paths: FilenameCompleter::new(),
            is_entered: Cell::new(false),
        }
    }
}

impl rustyline::Helper for Helper {}

fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The statement that `text` ends in.
fn last_statement(text: &str) -> &str {
    text.rsplit([';', '\n'])
        .next()
        .unwrap_or_default()
        .trim_start()
}

impl Completer for Helper {
    type Candidate = Pair;

    fn complete(
        &self,
        line: &str,
        position: usize,
        context: &Context,
    ) -> Result<(usize, Vec<Pair>)> {
        let (session, statement) = (self.session.borrow(), last_statement(&line[..position]));
        let (command, rest) = statement
            .strip_prefix(':')
            .map_or((None, statement), |rest| {
                rest.split_once(' ')
                    .map_or((None, statement), |(name, rest)| {
                        (commands::find(name), rest)
                    })
            });
        let rules = || {
            session
                .rules
                .ids()
                .map(|rule| session.rules.name(rule).to_owned())
        };
        let owned =
            |words: &mut dyn Iterator<Item = &str>| words.map(str::to_owned).collect::<Vec<_>>();
        let assumptions = || owned(&mut Assumption::ALL.into_iter().map(Assumption::name));
        let (is_label, words): (bool, Vec<String>) = match command.map(|command| command.takes) {
            None if statement.starts_with(':') => (
                true,
                commands::all()
                    .map(|command| format!(":{}", command.name()))
                    .collect(),
            ),
            Some(Takes::Path) => return self.paths.complete(line, position, context),
            Some(Takes::Nothing) => (true, Vec::new()),
            Some(Takes::Rules) => (true, rules().chain(session.rules.groups()).collect()),
            Some(Takes::RuleThenExpression) if !rest.trim_start().contains(' ') => {
                (true, rules().collect())
            }
            Some(Takes::Assumptions) => (true, [assumptions(), vec!["off".to_owned()]].concat()),
            Some(Takes::Options) => (
                true,
                session
                    .rules
                    .known_options()
                    .into_iter()
                    .chain(["off".to_owned()])
                    .collect(),
            ),
            Some(Takes::HelpTopic) => (true, owned(&mut commands::topics())),
            Some(Takes::Words(words)) => (true, owned(&mut words.iter().copied())),
            _ if rest.contains(" disable ") || rest.contains(" enable ") => {
                (true, rules().collect())
            }
            _ if rest.contains(" assuming ") || rest.contains(" with ") => (true, assumptions()),
            _ => (
                false,
                owned(
                    &mut session
                        .names()
                        .chain(Scalar::ALL.map(Scalar::name))
                        .chain(CONSTANTS),
                )
                .into_iter()
                .chain(function_names().map(|name| format!("{name}(")))
                .collect(),
            ),
        };
        let start = line[..position]
            .trim_end_matches(|c: char| {
                is_word_char(c) || (is_label && matches!(c, '-' | ':' | '.'))
            })
            .len();
        let mut found: Vec<String> = words
            .into_iter()
            .filter(|word| word.starts_with(&line[start..position]))
            .collect();
        found.sort();
        found.dedup();
        Ok((
            start,
            found
                .into_iter()
                .map(|word| Pair {
                    display: word.trim_end_matches('(').to_owned(),
                    replacement: word,
                })
                .collect(),
        ))
    }
}

/// A hint that the right arrow does not copy into the line.
pub struct TypeHint(String);

impl Hint for TypeHint {
    fn display(&self) -> &str {
        &self.0
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for Helper {
    type Hint = TypeHint;

    fn hint(&self, line: &str, position: usize, _: &Context) -> Option<TypeHint> {
        let session = self.session.borrow();
        // Earlier statements of the line have not run, and may change the types.
        let is_plain =
            position == line.len() && line.len() <= LONGEST_HINTED && !line.contains([';', '#']);
        let is_word = line.trim().chars().all(is_word_char)
            && !session.names().any(|name| name == line.trim());
        let ty = (is_plain && !is_word).then(|| session.type_hint(line))??;
        Some(TypeHint(format!("  : {ty}")))
    }
}

impl Validator for Helper {
    fn validate(&self, context: &mut ValidationContext) -> Result<ValidationResult> {
        let mut splitter = Session::splitter();
        context
            .input()
            .split('\n')
            .for_each(|line| splitter.push_line(line, &mut Vec::new()));
        Ok(if splitter.is_open() {
            ValidationResult::Incomplete
        } else {
            ValidationResult::Valid(None)
        })
    }
}

impl Highlighter for Helper {
    fn highlight<'l>(&self, line: &'l str, position: usize) -> Cow<'l, str> {
        let pair = matching_brackets(line, position).filter(|_| !self.is_entered.get());
        let (mut painted, mut at) = (String::new(), 0);
        while at < line.len() {
            let (length, style) = token(line, at);
            let style = if pair.is_some_and(|pair| pair.contains(&at)) {
                Style::Marked
            } else {
                style
            };
            painted.push_str(&style.paint(&line[at..at + length]).to_string());
            at += length;
        }
        painted.into()
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        Style::Faint.paint(hint).to_string().into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        self.is_entered.set(kind == CmdKind::ForcedRefresh);
        true
    }
}

/// The length and the style of the piece of `line` that starts at `at`.
fn token(line: &str, at: usize) -> (usize, Style) {
    let rest = &line[at..];
    let span = |from: usize, is_part: fn(char) -> bool| {
        rest.len() - rest[from..].trim_start_matches(is_part).len()
    };
    let Some(first) = rest.chars().next() else {
        return (0, Style::Plain);
    };
    match first {
        '#' => (span(0, |c| c != '\n'), Style::Faint),
        ':' if last_statement(&line[..at]).is_empty() => (span(1, is_word_char), Style::Name),
        '0'..='9' => (span(0, |c| is_word_char(c) || c == '.'), Style::Literal),
        _ if is_word_char(first) => {
            let word = &rest[..span(0, is_word_char)];
            let style = match word {
                _ if KEYWORDS.contains(&word) => Style::Strong,
                _ if CONSTANTS.contains(&word) => Style::Literal,
                _ if Type::from_name(word).is_some() => Style::Type,
                _ if rest[word.len()..].starts_with('(') => Style::Name,
                _ => Style::Plain,
            };
            (word.len(), style)
        }
        _ => (first.len_utf8(), Style::Plain),
    }
}

/// The bracket at or before the cursor, and its partner.
fn matching_brackets(line: &str, cursor: usize) -> Option<[usize; 2]> {
    let (mut open, mut before_cursor) = (Vec::new(), None);
    for (at, byte) in line.bytes().enumerate() {
        match byte {
            b'(' | b'[' | b'{' => open.push(at),
            b')' | b']' | b'}' => {
                let Some(pair) = open.pop().map(|start| [start, at]) else {
                    continue;
                };
                if pair.contains(&cursor) {
                    return Some(pair);
                }
                before_cursor =
                    before_cursor.or(pair.iter().any(|end| end + 1 == cursor).then_some(pair));
            }
            _ => {}
        }
    }
    before_cursor
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bracket_at_the_cursor_finds_its_partner() {
        let line = "f(a[1], (b)";
        assert_eq!(
            [3, 6, 11, 1].map(|cursor| matching_brackets(line, cursor)),
            [Some([3, 5]), Some([3, 5]), Some([8, 10]), None]
        );
    }
}
