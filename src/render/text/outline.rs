//! An expression's parts, one a line, with branches that lead from each to its operands.
//!
//! ```text
//!   x * 2 + y  i32
//!   ├ x * 2    i32
//!   │ ├ x      i32
//!   │ └ 2      i32
//!   └ y        i32
//! ```

use super::omitted;
use crate::render::page::{MARGIN, Page, widest, width};
use crate::render::styled::Style;
use crate::session::answer::{Outline, Part};

/// The space between two columns.
const GAP: usize = 2;

pub fn write(page: &mut Page, outline: &Outline) {
    let parts = &outline.parts;
    let branches = branches(parts);
    let room = page.width * 2 / 5;

    let mut first_width = 0;
    for (part, branch) in parts.iter().zip(&branches) {
        first_width = first_width.max(width(branch) + width(shown(part, branch, room)));
    }
    let type_column = MARGIN + first_width.min(room) + GAP;
    let note_column = type_column + widest(parts.iter().map(|part| &part.ty)) + GAP;

    for (part, branch) in parts.iter().zip(&branches) {
        page.tab(MARGIN).put(Style::Faint, branch);
        page.plain(shown(part, branch, room)).plain(" ");
        page.tab(type_column).put(Style::Type, &part.ty).plain(" ");

        let note_style = match part.facts {
            Some(_) => Style::Plain,
            None => Style::Faint,
        };
        let sharing = match part.same_as {
            Some(_) => "(shared, see above)",
            None => "",
        };
        let note = [(note_style, &*part.note), (Style::Faint, sharing)];
        page.tab(note_column).wrap(note_column, &note);
    }
    omitted(page, outline.parts_omitted, "part");
}

/// A part's whole text if that fits in `room` after its branch, or else its operation alone.
fn shown<'a>(part: &'a Part, branch: &str, room: usize) -> &'a str {
    if width(branch) + width(&part.text) <= room {
        &part.text
    } else {
        &part.label
    }
}

/// What is drawn to the left of each part. That depends on the lines below, so this goes upward.
fn branches(parts: &[Part]) -> Vec<String> {
    let mut branches = vec![String::new(); parts.len()];
    // For each depth, whether a line below belongs to the same user.
    let mut has_later_sibling = Vec::new();
    for (part, branch) in parts.iter().zip(&mut branches).rev() {
        has_later_sibling.resize(part.depth + 1, false);
        for (depth, &goes_on) in has_later_sibling.iter().enumerate().skip(1) {
            let is_own = depth == part.depth;
            branch.push_str(match (is_own, goes_on) {
                (true, true) => "├ ",
                (true, false) => "└ ",
                (false, true) => "│ ",
                (false, false) => "  ",
            });
        }
        has_later_sibling[part.depth] = true;
    }
    branches
}
