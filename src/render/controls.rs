//! Keeps control characters in the user's text from reaching a terminal or a document.
//!
//! A comment or a file's name may hold an escape sequence that clears the screen, or a mark that
//! turns the direction of writing. Each is replaced by a visible character of as many bytes, so
//! that positions in the text stay right.

use std::borrow::Cow;

/// Whether a terminal would obey `c` rather than show it.
pub fn steers_terminal(c: char) -> bool {
    let turns_direction = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    c.is_control() || turns_direction
}

/// Whether each byte of `text` is a character that shows, and takes one column.
pub fn is_printable_ascii(text: &str) -> bool {
    // With no early exit, the compiler tests many bytes at once.
    let is_printable = |byte: u8| (b' '..=b'~').contains(&byte);
    text.bytes()
        .fold(true, |so_far, byte| so_far & is_printable(byte))
}

/// `text` with a visible character in place of each that would steer a terminal.
pub fn harmless(text: &str) -> Cow<'_, str> {
    if text.contains(steers_terminal) {
        text.chars().map(visible).collect()
    } else {
        Cow::Borrowed(text)
    }
}

fn visible(c: char) -> char {
    if !steers_terminal(c) {
        return c;
    }
    if matches!(c, '\t' | '\n' | '\r') {
        return ' ';
    }
    match c.len_utf8() {
        1 => '?',
        2 => '¿',
        _ => char::REPLACEMENT_CHARACTER,
    }
}
