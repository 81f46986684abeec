//! A printed expression as LaTeX mathematics. It keeps the printer's brackets, so it reads as the text does.

use super::tex_text;
use crate::diagnostic::Span;
use crate::syntax::Printed;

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

/// The length of the token at `at`, and its LaTeX.
fn token(text: &str, at: usize) -> (usize, String) {
    let (before, rest) = (&text[..at], &text[at..]);
    let first = rest.chars().next().unwrap_or(' ');
    if first.is_ascii_digit() {
        let mut previous = first;
        let mut is_part = |c: char| {
            let is_exponent_sign =
                matches!(c, '-' | '+') && previous == 'e' && !rest.starts_with("0x");
            previous = c;
            is_word_char(c) || c == '.' || is_exponent_sign
        };
        let number = &rest[..rest.find(|c| !is_part(c)).unwrap_or(rest.len())];
        return (number.len(), number_math(number));
    }
    if is_word_char(first) {
        let word = &rest[..rest.find(|c| !is_word_char(c)).unwrap_or(rest.len())];
        return (
            word.len(),
            word_math(word, rest[word.len()..].starts_with(['(', '<'])),
        );
    }
    // An operator has a space on each side, so these enclose a loop's name or a type.
    let is_angle = !before.ends_with(' ') && !before.is_empty();
    match OPERATORS
        .iter()
        .find(|(spelling, _)| rest.starts_with(spelling))
    {
        _ if first == '<' && is_angle => (1, r"\langle".to_owned()),
        _ if first == '>' && is_angle => (1, r"\rangle".to_owned()),
        Some((spelling, math)) => (spelling.len(), (*math).to_owned()),
        None if "+-<>=()[],.: ".contains(first) => (1, first.to_string()),
        None => (
            first.len_utf8(),
            format!(r"\text{{{}}}", tex_text::words(&first.to_string())),
        ),
    }
}

fn number_math(number: &str) -> String {
    let is_hex = number.starts_with("0x");
    let (digits, suffix) = number.split_at(
        number
            .find(|c| matches!(c, 'i' | 'u') || c == 'f' && !is_hex)
            .unwrap_or(number.len()),
    );
    let digits = match digits.contains(char::is_alphabetic) {
        true => format!(
            r"\mathrm{{{}}}",
            digits.replace('-', "{-}").replace('+', "{+}")
        ),
        false => digits.to_owned(),
    };
    if suffix.is_empty() {
        digits
    } else {
        format!(r"{digits}_{{\mathrm{{{suffix}}}}}")
    }
}

fn word_math(word: &str, is_called: bool) -> String {
    let mut letters = word.chars();
    match (word, letters.next().filter(|_| letters.next().is_none())) {
        ("inf", _) => r"\infty".to_owned(),
        ("let", _) => r"\mathbf{let}\;".to_owned(),
        ("in", _) => r"\;\mathbf{in}\;".to_owned(),
        (_, Some(letter)) if letter.is_ascii_alphabetic() => word.to_owned(),
        _ if is_called || matches!(word, "true" | "false" | "nan") => {
            format!(r"\textup{{{}}}", tex_text::words(word))
        }
        (_, Some(letter)) if tex_text::symbol(letter).is_some() => tex_text::words(word),
        _ => format!(r"\textit{{{}}}", tex_text::words(word)),
    }
}

/// Where the line that starts at `start` ends: before the loosest operator in the fewest brackets, if it must end early.
fn line_end(text: &str, start: usize) -> usize {
    if text.len() - start <= LINE {
        return text.len();
    }
    let (mut depth, mut best) = (0isize, None);
    for (offset, c) in text[start..].char_indices() {
        let before = &text[..start + offset];
        if offset > LINE && best.is_some() {
            break;
        }
        if offset >= LINE / 2 && before.ends_with([' ', '(', '[']) {
            let tightness = ["?:", "&|^<>=!", "+-", "*/%"]
                .iter()
                .position(|operators| operators.contains(c));
            let rank = (
                depth,
                tightness.unwrap_or(usize::MAX),
                std::cmp::Reverse(offset),
            );
            best = Some(best.map_or(rank, |best| rank.min(best)));
        }
        depth += isize::from("([{".contains(c)) - isize::from(")]}".contains(c));
    }
    best.map_or(text.len(), |(.., offset)| start + offset.0)
}

/// The lines of `printed`, with each marked part inside `\changed`.
pub fn lines(printed: &Printed) -> Vec<String> {
    let text = &printed.text;
    let (mut lines, mut line, mut end, mut at) = (Vec::new(), String::new(), line_end(text, 0), 0);
    let (mut marks, mut open) = (
        printed
            .marks
            .iter()
            .filter(|mark| mark.start < mark.end)
            .peekable(),
        None::<&Span>,
    );
    while at < text.len() {
        let (length, math) = token(text, at);
        if at >= end {
            lines.push(line + open.map_or("", |_| "}"));
            // With nothing on its left, an operator would be spaced as a sign.
            let operand = if text[at + length..].starts_with(' ') {
                "{}"
            } else {
                ""
            };
            (line, end) = (
                open.map_or("", |_| r"\changed{").to_owned() + operand,
                line_end(text, at),
            );
        }
        if open.is_none() {
            open = marks
                .next_if(|mark| mark.start <= at)
                .inspect(|_| line += r"\changed{");
        }
        line += &math;
        // A command's name must not run into the next letter.
        if math.starts_with('\\')
            && math.ends_with(char::is_alphabetic)
            && !text[at + length..].starts_with(' ')
        {
            line += " ";
        }
        at += length;
        if open.take_if(|mark| mark.end <= at).is_some() {
            line += "}";
        }
    }
    lines.push(line);
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    fn math(text: &str, marks: &[(usize, usize)]) -> Vec<String> {
        lines(&Printed {
            text: text.to_owned(),
            marks: marks
                .iter()
                .map(|&(start, end)| Span::new(start, end))
                .collect(),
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
        assert!(found.iter().all(|line| line.starts_with(r"\changed{")
            && line.matches('{').count() == line.matches('}').count()));
    }
}
