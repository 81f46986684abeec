//! Pictures, lessons and marks, as text and as JSON.

use super::page::Page;
use crate::session::Session;
use crate::session::commands::pictures::Picture;

pub fn picture(_: &mut Page, picture: &Picture, _: &Session) {
    match *picture {}
}

/// The fields of the picture's JSON object, `kind` first, if it has one.
pub fn picture_json(picture: &Picture, _: &Session) -> Option<serde_json::Map<String, serde_json::Value>> {
    match *picture {}
}
