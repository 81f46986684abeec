//! Colours the line that is being typed. It may not parse yet, so this cuts it into tokens by itself.

use super::{CONSTANTS, is_word_char, last_statement};
use crate::cli::paint;
use crate::ir::Type;
use crate::render::page::Piece;
use crate::render::styled::Style;

const KEYWORDS: [&str; 16] = [
    "let", "in", "as", "if", "assuming", "and", "or", "not", "rule", "pass", "given", "at", "wrt",
    "for", "with", "vs",
];

/// `line` with ANSI codes. A bracket at the `cursor` is marked, and so is its partner.
pub fn painted(line: &str, cursor: Option<usize>) -> String {
    let brackets = cursor.and_then(|cursor| matching_brackets(line, cursor));
    let mut painted = String::new();
    let mut position = 0;
    while let Some((mut style, text)) = token(line, position) {
        if brackets.is_some_and(|pair| pair.contains(&position)) {
            style = Style::Marked;
        }
        painted += &paint::span(style, text).to_string();
        position += text.len();
    }
    painted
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
    Some(match first {
        '#' => (Style::Faint, run(|c| c != '\n')),
        ':' if last_statement(before).is_empty() => (Style::Name, run(is_word_char)),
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

/// The positions of the bracket at the cursor, or else just before it, and of its partner.
fn matching_brackets(line: &str, cursor: usize) -> Option<[usize; 2]> {
    let mut open = Vec::new();
    let mut pairs = Vec::new();
    for (position, character) in line.char_indices() {
        if matches!(character, '(' | '[' | '{') {
            open.push(position);
        } else if matches!(character, ')' | ']' | '}')
            && let Some(start) = open.pop()
        {
            pairs.push([start, position]);
        }
    }
    let pair_at = |position: usize| pairs.iter().copied().find(|pair| pair.contains(&position));
    pair_at(cursor).or_else(|| pair_at(cursor.checked_sub(1)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bracket_at_the_cursor_finds_its_partner() {
        let line = "f(a[1], (b)";
        assert_eq!(matching_brackets(line, 3), Some([3, 5]));
        assert_eq!(matching_brackets(line, 6), Some([3, 5]));
        assert_eq!(matching_brackets(line, 11), Some([8, 10]));
        assert_eq!(matching_brackets(line, 1), None);
    }
}
