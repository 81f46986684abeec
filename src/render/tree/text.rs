//! `:tree` as text: drawn from the root down, or as an outline where that would not fit.
//!
//! ```text
//!      +
//!     i32
//!   ┌──┴──┐
//!   x     1
//!  i32   i32
//! ```
//!
//! A shared part is drawn once, with a tag such as `#1` that stands for it elsewhere.

use super::layout::Layout;
use super::{notes, operands, summary};
use crate::render::page::{MARGIN, Page, widest, width};
use crate::render::styled::Style;
use crate::render::text::{assumed_types, outline};
use crate::session::answer::{Outline, Part};
use crate::session::commands::pictures::Drawing;

/// The least space between two nodes.
const GAP: usize = 2;
const DEEPEST_DRAWN: usize = 12;

pub fn draw(page: &mut Page, drawing: &Drawing) {
    let parts = &drawing.outline.parts;
    let tags = Tags::of(parts);
    assumed_types(page, &drawing.assumed);
    match Diagram::fitting(drawing, &tags, page.width) {
        Some(diagram) => {
            diagram.draw(page);
            tags.explain(page, parts);
        }
        None => outline::write(page, &with_notes(drawing)),
    }
    page.paragraph(MARGIN, Style::Faint, &summary(drawing));
}

/// The drawing's outline, with each part's value in its note.
fn with_notes(drawing: &Drawing) -> Outline {
    let mut parts = Vec::new();
    for (position, part) in drawing.outline.parts.iter().enumerate() {
        parts.push(Part {
            text: part.text.clone(),
            label: part.label.clone(),
            ty: part.ty.clone(),
            note: notes(drawing, position).join(", "),
            ..*part
        });
    }
    Outline {
        parts,
        parts_omitted: drawing.outline.parts_omitted,
    }
}

/// The tags of the shared parts.
struct Tags {
    /// Where each shared part first stands, in order.
    firsts: Vec<usize>,
}

impl Tags {
    fn of(parts: &[Part]) -> Tags {
        let mut firsts: Vec<usize> = parts.iter().filter_map(|part| part.same_as).collect();
        firsts.sort_unstable();
        firsts.dedup();
        Tags { firsts }
    }

    fn at(&self, position: usize) -> Option<String> {
        let index = self.firsts.binary_search(&position).ok()?;
        Some(format!("#{}", index + 1))
    }

    /// "#1 is x + 1: one node with 2 uses", for each tag.
    fn explain(&self, page: &mut Page, parts: &[Part]) {
        for (&first, number) in self.firsts.iter().zip(1..) {
            let repeats = parts.iter().filter(|part| part.same_as == Some(first));
            let uses = 1 + repeats.count();
            let tag = format!("#{number}");
            let remark = format!("is {}: one node with {uses} uses", parts[first].text);
            let pieces = [(Style::Caution, &*tag), (Style::Faint, &remark)];
            page.tab(MARGIN).wrap(MARGIN + 2, &pieces);
        }
    }
}

/// The lines that stand for one part, top to bottom.
type Lines = Vec<(Style, String)>;

/// A tree whose nodes have their places. Each list has an entry for each part.
struct Diagram {
    lines: Vec<Lines>,
    operands: Vec<Vec<usize>>,
    centres: Vec<usize>,
}

impl Diagram {
    /// The diagram of `drawing`, if all of it fits on a page.
    fn fitting(drawing: &Drawing, tags: &Tags, page_width: usize) -> Option<Diagram> {
        let parts = &drawing.outline.parts;
        let depth = parts.iter().map(|part| part.depth).max()?;
        if !drawing.is_complete || depth > DEEPEST_DRAWN {
            return None;
        }

        let mut lines = Vec::new();
        let mut widths = Vec::new();
        for position in 0..parts.len() {
            let own = lines_of(drawing, position, tags);
            widths.push(widest(own.iter().map(|(_, text)| text)));
            lines.push(own);
        }

        let operands = operands(parts);
        let layout = Layout::of(&widths, &operands, GAP);
        if MARGIN + layout.width > page_width {
            return None;
        }
        Some(Diagram {
            lines,
            operands,
            centres: layout.centres,
        })
    }

    fn draw(&self, page: &mut Page) {
        let mut level = vec![0];
        loop {
            self.draw_nodes(page, &level);
            let mut below = Vec::new();
            for &node in &level {
                self.draw_fork(page, node);
                below.extend(&self.operands[node]);
            }
            if below.is_empty() {
                return;
            }
            page.end();
            level = below;
        }
    }

    /// Draws the nodes of one level side by side. A short one gets a stem down to its fork.
    fn draw_nodes(&self, page: &mut Page, level: &[usize]) {
        let heights = level.iter().map(|&node| self.lines[node].len());
        for row in 0..heights.max().unwrap_or(0) {
            for &node in level {
                let centre = MARGIN + self.centres[node];
                if let Some((style, text)) = self.lines[node].get(row) {
                    page.tab(centre - width(text) / 2).put(*style, text);
                } else if !self.operands[node].is_empty() {
                    page.tab(centre).put(Style::Faint, "│");
                }
            }
            page.end();
        }
    }

    /// Draws the line that joins `node` to its operands, if it has any.
    fn draw_fork(&self, page: &mut Page, node: usize) {
        let operands = self.operands[node].iter();
        let ends: Vec<usize> = operands.map(|&operand| self.centres[operand]).collect();
        let (Some(&first), Some(&last)) = (ends.first(), ends.last()) else {
            return;
        };
        page.tab(MARGIN + first);
        for column in first..=last {
            let goes_up = column == self.centres[node];
            let goes_down = ends.contains(&column);
            let piece = match (goes_up, goes_down) {
                _ if first == last => "│",
                _ if column == first => "┌",
                _ if column == last => "┐",
                (true, true) => "┼",
                (true, false) => "┴",
                (false, true) => "┬",
                (false, false) => "─",
            };
            page.put(Style::Faint, piece);
        }
    }
}

/// A part's operation, type and notes; or its tag, if it repeats a shared part.
fn lines_of(drawing: &Drawing, position: usize, tags: &Tags) -> Lines {
    let parts = &drawing.outline.parts;
    let part = &parts[position];
    let mut lines = Lines::new();
    if let Some(first) = part.same_as {
        lines.push((Style::Caution, tags.at(first).unwrap_or_default()));
        // Its notes are at its first place, unless more is known here, as inside an arm.
        if part.note == parts[first].note {
            return lines;
        }
    } else {
        lines.push(match tags.at(position) {
            Some(tag) => (Style::Caution, format!("{tag} {}", part.label)),
            None => (Style::Strong, part.label.clone()),
        });
        if !part.ty.is_empty() {
            lines.push((Style::Type, part.ty.clone()));
        }
    }
    for note in notes(drawing, position) {
        lines.push((Style::Literal, note));
    }
    lines
}
