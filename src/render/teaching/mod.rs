//! Pictures, lessons and marks, as text and as JSON.

pub mod grades;
pub mod layout;
pub mod lesson;
pub mod tree;

use super::page::Page;
use crate::session::Session;
use crate::session::commands::pictures::Picture;

/// `text` in pieces, each with whether it is code, which is what stands between a pair of backticks.
pub fn code_spans(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let has_pairs = text.matches('`').count().is_multiple_of(2) && !text.contains("``");
    text.split(move |c| c == '`' && has_pairs)
        .zip([false, true].into_iter().cycle())
}

pub fn picture(page: &mut Page, picture: &Picture, _: &Session) {
    if let Picture::Tree(drawing) = picture {
        tree::draw(page, drawing);
    }
}

/// The fields of the picture's JSON object, `kind` first, if it has one.
pub fn picture_json(
    picture: &Picture,
    _: &Session,
) -> Option<serde_json::Map<String, serde_json::Value>> {
    match picture {
        Picture::Tree(drawing) => Some(tree::json(drawing)),
        // The command answers this request itself, so only a program that uses the library gets here.
        Picture::Export(_) => super::json::failure("only the pleat command can export")
            .as_object()
            .cloned(),
    }
}
