//! Gives each token of what is being typed a style. It may not parse yet, so this cuts it up by itself.

use super::page::Piece;
use super::styled::Style;
use crate::ir::Type;
use crate::session::completion::CONSTANTS;
use crate::syntax::is_word_char;

const KEYWORDS: [&str; 23] = [
    "let", "in", "as", "if", "assuming", "and", "or", "not", "rule", "pass", "given", "at", "wrt",
    "for", "with", "vs", "fn", "block", "live", "else", "while", "return", "goto",
];

/// All of `text`, token by token, each with the position at which it starts.
pub fn tokens(text: &str) -> impl Iterator<Item = (usize, Piece<'_>)> {
    let mut position = 0;
    std::iter::from_fn(move || {
        let start = position;
        let piece = token(text, start)?;
        position += piece.1.len();
        Some((start, piece))
    })
}

/// The token that starts at `position`, unless the line ends there.
fn token(line: &str, position: usize) -> Option<Piece<'_>> {
    let (before, rest) = line.split_at(position);
    let first = rest.chars().next()?;
    // The first character, and those after it for which `goes_on` holds.
    let run = |goes_on: fn(char) -> bool| {
        let after = rest[first.len_utf8()..].trim_start_matches(goes_on);
        &rest[..rest.len() - after.len()]
    };
    let starts_statement = || {
        let earlier = before.trim_end_matches([' ', '\t']);
        earlier.is_empty() || earlier.ends_with([';', '\n'])
    };
    Some(match first {
        '#' => (Style::Faint, run(|c| c != '\n')),
        // Inside a statement, `//` may be Python's division.
        '/' if rest.starts_with("//") && starts_statement() => (Style::Faint, run(|c| c != '\n')),
        '/' if rest.starts_with("/*") => (Style::Faint, rest.split_inclusive("*/").next()?),
        ':' if starts_statement() => (Style::Name, run(is_word_char)),
        '0'..='9' => (Style::Literal, run(|c| is_word_char(c) || c == '.')),
        _ if is_word_char(first) => {
            let word = run(is_word_char);
            (word_style(word, &rest[word.len()..]), word)
        }
        _ => (Style::Plain, &rest[..first.len_utf8()]),
    })
}

fn word_style(word: &str, after: &str) -> Style {
    if KEYWORDS.contains(&word) {
        Style::Strong
    } else if CONSTANTS.contains(&word) {
        Style::Literal
    } else if Type::from_name(word).is_some() {
        Style::Type
    } else if after.starts_with('(') {
        Style::Name
    } else {
        Style::Plain
    }
}
