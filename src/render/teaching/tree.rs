//! `:tree`: an expression drawn from its root down, or as an outline where that would not fit.

use super::layout;
use crate::diagnostic::counted;
use crate::render::page::{Page, Style};
use crate::render::{text, values};
use crate::session::ValueStyle;
use crate::session::answer::{Outline, Part};
use crate::session::commands::pictures::Drawing;
use serde_json::{Map, Value, json};
use unicode_width::UnicodeWidthStr;

const MARGIN: usize = 2;
const GAP: usize = 2;
const DEEPEST_DRAWN: usize = 12;

/// The positions of each part's operands. A part that repeats a shared one has none.
pub fn operands(parts: &[Part]) -> Vec<Vec<usize>> {
    let (mut operands, mut ancestors) = (vec![Vec::new(); parts.len()], Vec::<usize>::new());
    for (at, part) in parts.iter().enumerate() {
        ancestors.truncate(part.depth);
        if let Some(&user) = ancestors.last() {
            operands[user].push(at);
        }
        ancestors.push(at);
    }
    operands
}

/// The facts and the value of the part at `at`, a line each.
pub fn notes(drawing: &Drawing, at: usize) -> Vec<String> {
    let (part, mut notes) = (&drawing.outline.parts[at], Vec::new());
    notes.extend(
        part.note
            .split(", ")
            .filter(|fact| !fact.is_empty())
            .map(str::to_owned),
    );
    if let Some(lanes) = &drawing.values[at] {
        notes.extend(
            Some(values::text(lanes))
                .filter(|value| *value != part.label)
                .map(|value| format!("= {value}")),
        );
        let has_bits =
            drawing.style != ValueStyle::Decimal && lanes.iter().all(|lane| !lane.scalar.is_weak());
        notes.extend(has_bits.then(|| values::pattern(lanes, drawing.style)));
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

pub fn draw(page: &mut Page, drawing: &Drawing) {
    let parts = &drawing.outline.parts;
    let mut shared: Vec<usize> = parts.iter().filter_map(|part| part.same_as).collect();
    shared.sort_unstable();
    shared.dedup();
    text::assumed(page, &drawing.assumed);
    if draw_downward(page, drawing, &shared) {
        for (&first, number) in shared.iter().zip(1..) {
            let uses = 1 + parts
                .iter()
                .filter(|part| part.same_as == Some(first))
                .count();
            let remark = format!("is {}: one node with {uses} uses", parts[first].text);
            page.tab(MARGIN).wrap(
                MARGIN + 2,
                &[
                    (Style::Caution, &format!("#{number}")),
                    (Style::Faint, &remark),
                ],
            );
        }
    } else {
        let noted = |(at, part): (usize, &Part)| Part {
            text: part.text.clone(),
            label: part.label.clone(),
            ty: part.ty.clone(),
            note: notes(drawing, at).join(", "),
            ..*part
        };
        let parts = parts.iter().enumerate().map(noted).collect();
        text::listings::outline(
            page,
            &Outline {
                parts,
                parts_omitted: drawing.outline.parts_omitted,
            },
        );
    }
    page.paragraph(MARGIN, Style::Faint, &summary(drawing));
}

/// Draws the tree if it fits, and says whether it did.
fn draw_downward(page: &mut Page, drawing: &Drawing, shared: &[usize]) -> bool {
    let parts = &drawing.outline.parts;
    if !drawing.is_complete
        || parts.is_empty()
        || parts.iter().any(|part| part.depth > DEEPEST_DRAWN)
    {
        return false;
    }
    let tag = |at: usize| {
        shared
            .binary_search(&at)
            .ok()
            .map(|position| format!("#{}", position + 1))
    };
    let lines_of = |(at, part): (usize, &Part)| {
        let noted = notes(drawing, at)
            .into_iter()
            .map(|note| (Style::Literal, note));
        match part.same_as {
            // Inside an arm more may be known of a shared part.
            Some(first) => {
                let own = noted.filter(|_| part.note != parts[first].note);
                tag(first)
                    .map(|tag| (Style::Caution, tag))
                    .into_iter()
                    .chain(own)
                    .collect()
            }
            None => {
                let ty = (!part.ty.is_empty()).then(|| (Style::Type, part.ty.clone()));
                let label = tag(at).map_or((Style::Strong, part.label.clone()), |tag| {
                    (Style::Caution, format!("{tag} {}", part.label))
                });
                [label].into_iter().chain(ty).chain(noted).collect()
            }
        }
    };
    let boxes: Vec<Vec<(Style, String)>> = parts.iter().enumerate().map(lines_of).collect();
    let widths: Vec<usize> = boxes
        .iter()
        .map(|lines| {
            lines
                .iter()
                .map(|(_, text)| text.width())
                .max()
                .unwrap_or(1)
        })
        .collect();
    let operands = operands(parts);
    let (centres, width) = layout::centres(&widths, &operands, GAP);
    if MARGIN + width > page.width {
        return false;
    }
    let mut level = vec![0];
    while !level.is_empty() {
        for row in 0..level.iter().map(|&at| boxes[at].len()).max().unwrap_or(0) {
            for &at in &level {
                match boxes[at].get(row) {
                    Some((style, text)) => page
                        .tab(MARGIN + centres[at] - text.width() / 2)
                        .put(*style, text),
                    None if operands[at].is_empty() => continue,
                    None => page.tab(MARGIN + centres[at]).put(Style::Faint, "│"),
                };
            }
            page.end();
        }
        for &at in level.iter().filter(|&&at| !operands[at].is_empty()) {
            let ends: Vec<usize> = operands[at]
                .iter()
                .map(|&operand| centres[operand])
                .collect();
            page.tab(MARGIN + ends[0])
                .put(Style::Faint, &fork(centres[at], &ends));
        }
        level = level.iter().flat_map(|&at| operands[at].clone()).collect();
        if !level.is_empty() {
            page.end();
        }
    }
    true
}

/// The line that joins a node at the column `stem` to its operands at `ends`.
fn fork(stem: usize, ends: &[usize]) -> String {
    let (first, last) = (ends[0], ends[ends.len() - 1]);
    let piece = |column: usize| match (column == stem, ends.contains(&column)) {
        _ if first == last => '│',
        _ if column == first => '┌',
        _ if column == last => '┐',
        (true, true) => '┼',
        (true, false) => '┴',
        (false, true) => '┬',
        (false, false) => '─',
    };
    (first..=last).map(piece).collect()
}

pub fn json(drawing: &Drawing) -> Map<String, Value> {
    let (parts, operands) = (&drawing.outline.parts, operands(&drawing.outline.parts));
    let object = |fields: Vec<(&str, Option<Value>)>| -> Map<String, Value> {
        fields
            .into_iter()
            .filter_map(|(name, value)| Some((name.to_owned(), value?)))
            .collect()
    };
    let part = |(at, part): (usize, &Part)| {
        object(vec![
            ("label", Some(json!(part.label))),
            ("type", Some(json!(part.ty))),
            ("operands", Some(json!(operands[at]))),
            ("same_as", part.same_as.map(Value::from)),
            ("facts", (!part.note.is_empty()).then(|| json!(part.note))),
            (
                "value",
                drawing.values[at]
                    .as_ref()
                    .map(|lanes| json!(values::text(lanes))),
            ),
        ])
    };
    object(vec![
        ("kind", Some(json!("tree"))),
        ("ops", Some(json!(drawing.operations))),
        ("ops_unshared", Some(json!(drawing.unshared_operations))),
        ("parts", Some(parts.iter().enumerate().map(part).collect())),
        (
            "parts_omitted",
            Some(drawing.outline.parts_omitted)
                .filter(|&count| count > 0)
                .map(Value::from),
        ),
    ])
}
