//! Chooses the stretch of a long line to show, so that a marked part stays in sight.
//!
//! The mark goes in the middle, unless the line ends before the window would:
//!
//! ```text
//! a + b + c + d + e * 1 + f + g + h + i     becomes     … + d + e * 1 + f + …
//!                 ‾‾‾‾‾                                         ‾‾‾‾‾
//! ```
//!
//! Invariant: the stretch, with an ellipsis at each end that was cut, fits in the room.

use crate::diagnostic::Span;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// The columns of an ellipsis.
const ELLIPSIS: usize = 1;
/// However long the mark is, this much is shown of what comes before it.
const LEAST_BEFORE: usize = 4;

/// The bytes of `text` to show in `room` columns, with the start of `mark` among them.
pub fn around(text: &str, mark: Span, room: usize) -> Span {
    if text.len() <= room || head(text, room).len() == text.len() {
        return Span::new(0, text.len());
    }

    let from_mark = head(&text[mark.start..], room);
    let marked = &from_mark[..from_mark.len().min(mark.end - mark.start)];
    let to_centre = (room - 2 * ELLIPSIS).saturating_sub(marked.width()) / 2;
    let to_fill = (room - ELLIPSIS).saturating_sub(from_mark.width());
    let room_before = to_centre.max(to_fill).max(LEAST_BEFORE);
    let start = mark.start - fitting_bytes(text[..mark.start].chars().rev(), room_before);

    let room = if start > 0 { room - ELLIPSIS } else { room };
    let rest = &text[start..];
    if head(rest, room).len() == rest.len() {
        return Span::new(start, text.len());
    }
    Span::new(start, start + head(rest, room - ELLIPSIS).len())
}

/// The longest start of `text` that fits in `room` columns.
fn head(text: &str, room: usize) -> &str {
    &text[..fitting_bytes(text.chars(), room)]
}

/// The length in bytes of as many of `characters` as fit in `room` columns.
fn fitting_bytes(characters: impl Iterator<Item = char>, room: usize) -> usize {
    let mut columns = 0;
    let mut bytes = 0;
    for character in characters {
        columns += character.width().unwrap_or(1);
        if columns > room {
            break;
        }
        bytes += character.len_utf8();
    }
    bytes
}
