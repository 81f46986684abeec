//! A printed expression as LaTeX mathematics.
//!
//! It keeps the printer's brackets, so it reads as the text does.

use super::tex_text;
use crate::diagnostic::Span;
use crate::syntax::Printed;
use std::cmp::Reverse;

/// The characters of an expression that fit on a line beside a rule's name.
const LINE: usize = 64;

/// Longer spellings come before those that they start with.
const OPERATORS: [(&str, &str); 21] = [
    ("**", r"\mathbin{{\ast}{\ast}}"),
    ("<<", r"\ll"),
    (">>", r"\gg"),
    ("<=", r"\le"),
    (">=", r"\ge"),
    ("==", r"\mathrel{{=}{=}}"),
    ("!=", r"\ne"),
    ("&&", r"\land"),
    ("||", r"\lor"),
    ("*", r"\cdot"),
    ("/", r"\mathbin{/}"),
    ("%", r"\mathbin{\%}"),
    ("&", r"\mathbin{\&}"),
    ("|", r"\mathbin{|}"),
    ("^", r"\oplus"),
    ("~", r"{\sim}"),
    ("!", r"\lnot"),
    ("?", r"\mathrel{?}"),
    ("{", r"\{"),
    ("}", r"\}"),
    ("…", r"\ldots"),
];

fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The lines of `printed`, with each marked part inside `\changed`.
pub fn lines(printed: &Printed) -> Vec<String> {
    const OPEN_MARK: &str = r"\changed{";
    let text = &printed.text;
    let marks = printed.marks.iter();
    let mut marks = marks.filter(|mark| mark.start < mark.end).peekable();
    let mut open_mark: Option<&Span> = None;

    let mut lines = Vec::new();
    let mut line = String::new();
    let mut end = line_end(text, 0);
    let mut position = 0;
    while position < text.len() {
        let token = token(text, position);
        let has_space_after = text[position + token.length..].starts_with(' ');

        if position >= end {
            // Braces cannot span lines, so a mark is closed here and opened again.
            let mut next_line = String::new();
            if open_mark.is_some() {
                line += "}";
                next_line += OPEN_MARK;
            }
            // With nothing on its left, an operator would be spaced as a sign.
            if has_space_after {
                next_line += "{}";
            }
            lines.push(line);
            line = next_line;
            end = line_end(text, position);
        }
        if open_mark.is_none()
            && let Some(mark) = marks.next_if(|mark| mark.start <= position)
        {
            line += OPEN_MARK;
            open_mark = Some(mark);
        }

        line += &token.math;
        // A command's name must not run into the next letter.
        let is_command = token.math.starts_with('\\') && token.math.ends_with(char::is_alphabetic);
        if is_command && !has_space_after {
            line += " ";
        }

        position += token.length;
        if open_mark.is_some_and(|mark| mark.end <= position) {
            line += "}";
            open_mark = None;
        }
    }
    lines.push(line);
    lines
}

/// A place to break a line. The least is the best.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Break {
    /// How many more brackets are open than at the start of the line.
    depth: isize,
    /// How tightly the operator after the break binds.
    tightness: usize,
    /// Of two that are as good, the later one fills the line better.
    position: Reverse<usize>,
}

/// Where the line that starts at `start` ends. If it has to end early, that is in its second half,
/// before the loosest operator in the fewest brackets.
fn line_end(text: &str, start: usize) -> usize {
    const LOOSEST_FIRST: [&str; 4] = ["?:", "&|^<>=!", "+-", "*/%"];
    if text.len() - start <= LINE {
        return text.len();
    }
    let mut depth = 0;
    let mut breaks = Vec::new();
    for (offset, character) in text[start..].char_indices() {
        if offset > LINE && !breaks.is_empty() {
            break;
        }
        let position = start + offset;
        if offset >= LINE / 2 && text[..position].ends_with([' ', '(', '[']) {
            let is_looser = |operators: &&&str| !operators.contains(character);
            breaks.push(Break {
                depth,
                tightness: LOOSEST_FIRST.iter().take_while(is_looser).count(),
                position: Reverse(position),
            });
        }
        match character {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth -= 1,
            _ => {}
        }
    }
    let best = breaks.iter().min();
    best.map_or(text.len(), |best| best.position.0)
}

struct Token {
    /// Its bytes in the text.
    length: usize,
    math: String,
}

impl Token {
    fn new(text: &str, math: impl Into<String>) -> Token {
        Token {
            length: text.len(),
            math: math.into(),
        }
    }
}

/// The token that starts at `position`.
fn token(text: &str, position: usize) -> Token {
    let (before, rest) = text.split_at(position);
    let first = &rest[..rest.ceil_char_boundary(1)];
    if rest.starts_with(|c: char| c.is_ascii_digit()) {
        let number = leading_number(rest);
        return Token::new(number, number_math(number));
    }
    if rest.starts_with(is_word_char) {
        let after = rest.trim_start_matches(is_word_char);
        let word = &rest[..rest.len() - after.len()];
        let is_called = after.starts_with(['(', '<']);
        return Token::new(word, word_math(word, is_called));
    }

    // An operator has a space on each side. Without one, these enclose a loop's name or a type.
    let is_attached = !before.is_empty() && !before.ends_with(' ');
    let operator = OPERATORS.iter().find(|(text, _)| rest.starts_with(text));
    match operator {
        _ if is_attached && first == "<" => Token::new(first, r"\langle"),
        _ if is_attached && first == ">" => Token::new(first, r"\rangle"),
        Some((spelling, math)) => Token::new(spelling, *math),
        None if "+-<>=()[],.: ".contains(first) => Token::new(first, first),
        None => Token::new(first, format!(r"\text{{{}}}", tex_text::words(first))),
    }
}

/// The literal that `text` starts with, such as `1e-7f32`.
fn leading_number(text: &str) -> &str {
    let is_hex = text.starts_with("0x");
    for (position, character) in text.char_indices() {
        let follows_exponent = !is_hex && text[..position].ends_with('e');
        let is_sign = follows_exponent && matches!(character, '-' | '+');
        if !(is_word_char(character) || character == '.' || is_sign) {
            return &text[..position];
        }
    }
    text
}

/// A literal with its letters upright, and its type as a subscript.
fn number_math(number: &str) -> String {
    let is_hex = number.starts_with("0x");
    let starts_suffix = |c: char| matches!(c, 'i' | 'u') || (c == 'f' && !is_hex);
    let (digits, suffix) = number.split_at(number.find(starts_suffix).unwrap_or(number.len()));

    let mut math = digits.to_owned();
    if digits.contains(char::is_alphabetic) {
        // The braces keep an exponent's sign from being spaced as an operator.
        let digits = digits.replace('-', "{-}").replace('+', "{+}");
        math = format!(r"\mathrm{{{digits}}}");
    }
    if !suffix.is_empty() {
        math += &format!(r"_{{\mathrm{{{suffix}}}}}");
    }
    math
}

/// Functions and constants are upright, and variables are italic.
fn word_math(word: &str, is_called: bool) -> String {
    let letter = word.parse::<char>().ok();
    let is_upright = is_called || matches!(word, "true" | "false" | "nan");
    match word {
        "inf" => r"\infty".to_owned(),
        "let" => r"\mathbf{let}\;".to_owned(),
        "in" => r"\;\mathbf{in}\;".to_owned(),
        _ if letter.is_some_and(|letter| letter.is_ascii_alphabetic()) => word.to_owned(),
        _ if is_upright => format!(r"\textup{{{}}}", tex_text::words(word)),
        _ if letter.and_then(tex_text::symbol).is_some() => tex_text::words(word),
        _ => format!(r"\textit{{{}}}", tex_text::words(word)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn math(text: &str, marks: &[(usize, usize)]) -> Vec<String> {
        let marks = marks.iter().map(|&(start, end)| Span::new(start, end));
        lines(&Printed {
            text: text.to_owned(),
            marks: marks.collect(),
        })
    }

    #[test]
    fn operators_literals_and_marks_become_mathematics() {
        assert_eq!(
            math("x * 1u8 << 0xf1", &[(4, 7)]),
            [r"x \cdot \changed{1_{\mathrm{u8}}} \ll \mathrm{0xf1}"]
        );
        assert_eq!(
            math("!b && 1e-7f32 < f(x)", &[]),
            [r"\lnot b \land \mathrm{1e{-}7}_{\mathrm{f32}} < f(x)"]
        );
        assert_eq!(
            math("{0, +, 1}<L> >> 1", &[]),
            [r"\{0, +, 1\}\langle L\rangle \gg 1"]
        );
    }

    #[test]
    fn a_mark_is_closed_at_the_end_of_each_line() {
        let text = ["abc"; 40].join(" + ");
        let found = math(&text, &[(0, text.len())]);
        assert!(found.len() > 2);
        for line in found {
            assert!(line.starts_with(r"\changed{"), "{line}");
            assert_eq!(line.matches('{').count(), line.matches('}').count());
        }
    }
}
