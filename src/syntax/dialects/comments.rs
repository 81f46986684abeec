//! Blanks out C's comments, a line at a time, so that a `;` or a bracket in one ends no statement.

use crate::diagnostic::{Diagnostic, Span};

/// Whether a `/*` is waiting for its `*/`.
#[derive(Clone, Debug, Default)]
pub struct Comments {
    pub is_open: bool,
}

impl Comments {
    /// Gives up on the `*/`, and says whether one was due.
    pub fn abandon(&mut self) -> bool {
        std::mem::take(&mut self.is_open)
    }

    /// `line` with a space for each character of a comment.
    pub fn blank(&mut self, line: &str) -> String {
        let mut code = String::with_capacity(line.len());
        let mut rest = line;
        while let Some(first) = rest.chars().next() {
            let length = if self.is_open {
                self.is_open = !rest.starts_with("*/");
                let length = if self.is_open { first.len_utf8() } else { 2 };
                code += if self.is_open { " " } else { "  " };
                length
            } else if rest.starts_with("//") {
                break;
            } else if rest.starts_with("/*") {
                self.is_open = true;
                code += "  ";
                2
            } else {
                let length = uninterpreted_length(rest).unwrap_or(first.len_utf8());
                code += &rest[..length];
                length
            };
            rest = &rest[length..];
        }
        code
    }
}

/// The length of the character constant, or of pleat's own comment, that `text` starts with.
fn uninterpreted_length(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b'#', b' ', ..] => Some(text.len()),
        [b'\'', b'\\', _, b'\'', ..] => Some(4),
        [b'\'', _, b'\'', ..] => Some(3),
        _ => None,
    }
}

/// Whether `line` is one for the preprocessor, and so no comment of pleat's.
pub fn is_directive(line: &str) -> bool {
    const DIRECTIVES: [&str; 10] = [
        "include", "define", "undef", "if", "ifdef", "ifndef", "elif", "else", "endif", "pragma",
    ];
    let Some(rest) = line.strip_prefix('#') else {
        return false;
    };
    let word = rest.split(|c: char| !c.is_ascii_alphabetic()).next();
    word.is_some_and(|word| DIRECTIVES.contains(&word))
}

pub fn no_preprocessor(span: Span) -> Diagnostic {
    Diagnostic::new(span, "pleat does not run the preprocessor")
        .help("the names of <stdint.h>, <limits.h> and <math.h> are known without it")
}
