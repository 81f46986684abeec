//! `:tree`: an expression as a picture. This file reads a drawing for those that write it.

pub mod json;
pub mod layout;
pub mod text;

use super::values;
use crate::diagnostic::counted;
use crate::session::ValueStyle;
use crate::session::answer::Part;
use crate::session::commands::pictures::Drawing;

/// The positions of each part's operands. A part that repeats a shared one has none.
pub fn operands(parts: &[Part]) -> Vec<Vec<usize>> {
    let mut operands = vec![Vec::new(); parts.len()];
    // The parts are in pre-order, so a part's user is the latest one that is a level higher.
    let mut ancestors = Vec::<usize>::new();
    for (position, part) in parts.iter().enumerate() {
        ancestors.truncate(part.depth);
        if let Some(&user) = ancestors.last() {
            operands[user].push(position);
        }
        ancestors.push(position);
    }
    operands
}

/// The facts and the value of the part at `position`, a line each.
pub fn notes(drawing: &Drawing, position: usize) -> Vec<String> {
    let part = &drawing.outline.parts[position];
    let facts = part.note.split(", ").filter(|fact| !fact.is_empty());
    let mut notes: Vec<String> = facts.map(str::to_owned).collect();

    if let Some(lanes) = &drawing.values[position] {
        let value = values::text(lanes);
        if value != part.label {
            notes.push(format!("= {value}"));
        }
        let has_bits = lanes.iter().all(|lane| !lane.scalar.is_weak());
        if has_bits && drawing.style != ValueStyle::Decimal {
            notes.push(values::pattern(lanes, drawing.style));
        }
    }
    notes
}

/// "2 operations; 3 without sharing".
pub fn summary(drawing: &Drawing) -> String {
    let operations = counted(drawing.operations, "operation");
    match drawing.unshared_operations {
        Some(count) if count == drawing.operations as u64 => operations,
        Some(count) => format!("{operations}; {count} without sharing"),
        None => format!("{operations}; more than {} without sharing", u64::MAX),
    }
}
