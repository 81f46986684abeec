//! Tells from its first words whether a statement is a program, or a piece of one.
//!
//! None of these words is reserved. Each pattern here is one that no expression or declaration starts with, such as
//! two words in a row, so a variable called `fn`, `for` or `block` keeps working.

use super::splitter::is_word_char;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opening {
    /// `fn f(`
    Function,
    /// `block {`
    Block,
    /// `for i`, `while c` or `if c`, which belong inside a function.
    Statement,
    /// `int f(`, or `def f(`.
    ForeignFunction,
}

pub fn opening(text: &str) -> Option<Opening> {
    let (first, rest) = first_word(text);
    match first {
        "fn" if is_call(rest) => Some(Opening::Function),
        "block" if rest.starts_with('{') => Some(Opening::Block),
        "for" | "while" | "if" if has_body(rest) => Some(Opening::Statement),
        "int" | "long" | "float" | "double" | "void" | "unsigned" | "static" | "bool" | "def"
        | "function"
            if is_call(rest) || is_call(first_word(rest).1) =>
        {
            Some(Opening::ForeignFunction)
        }
        _ => None,
    }
}

/// Whether `text` starts as a statement of C does that has others inside it, as a loop or a `struct` has.
pub fn opens_c_compound(text: &str) -> bool {
    let (first, rest) = first_word(text);
    match first {
        "for" | "while" | "if" | "else" | "do" | "switch" => true,
        "struct" | "union" | "enum" | "typedef" => true,
        "" => rest.starts_with('{'),
        _ => false,
    }
}

/// The word that `text` starts with, and what follows the spaces after it.
fn first_word(text: &str) -> (&str, &str) {
    let rest = text.trim_start_matches(is_word_char);
    (&text[..text.len() - rest.len()], rest.trim_start())
}

/// Whether `text` starts as `f(` or `f.g(` does.
fn is_call(text: &str) -> bool {
    let (name, _) = first_word(text);
    let after_name = text.trim_start_matches(|c| is_word_char(c) || c == '.');
    !name.is_empty()
        && !matches!(name, "and" | "or" | "in")
        && after_name.trim_start().starts_with('(')
}

/// Whether the first line of `text` has a `{` that follows an operand, and so opens no recurrence.
fn has_body(text: &str) -> bool {
    let line = text.split(['\n', '#']).next().unwrap_or_default();
    let Some((head, _)) = line.split_once('{') else {
        return false;
    };
    let is_one_statement = !head.contains(';') || head.starts_with('(');
    is_one_statement
        && head
            .trim_end()
            .ends_with(|c| is_word_char(c) || matches!(c, ')' | ']'))
}
