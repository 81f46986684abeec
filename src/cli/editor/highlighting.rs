//! Colours the line that is being typed.

use crate::cli::paint;
use crate::render::highlighting::tokens;
use crate::render::styled::Style;

/// `line` with ANSI codes. A bracket at the `cursor` is marked, and so is its partner.
pub fn painted(line: &str, cursor: Option<usize>) -> String {
    let brackets = cursor.and_then(|cursor| matching_brackets(line, cursor));
    let mut painted = String::new();
    for (position, (mut style, text)) in tokens(line) {
        if brackets.is_some_and(|pair| pair.contains(&position)) {
            style = Style::Marked;
        }
        painted += &paint::span(style, text).to_string();
    }
    painted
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
