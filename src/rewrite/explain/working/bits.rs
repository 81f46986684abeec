//! Two arrangements of one integer's bits, field by field: `(u >> 4) << 4` and `u & 0xfffffff0` have the same wires.

use super::Section;
use crate::analysis::wiring::{ONE, Wire, Wiring, is_flipped, source_bit};
use crate::rewrite::explain::steps::Change;
use crate::rewrite::mechanisms::common::bits::span_text;
use crate::rewrite::workspace::Workspace;

pub fn compare(work: &mut Workspace, change: Change) -> Option<Section> {
    let arena = &work.arena;
    if !arena.scalar(change.before).is_machine_int() {
        return None;
    }
    let before = Wiring::of(arena, change.before);
    let after = Wiring::of(arena, change.after);
    let source = before.source.filter(|&source| source != change.before)?;
    if before.bits() != after.bits() || after.source.is_some_and(|other| other != source) {
        return None;
    }

    let source = work.text(source);
    let caption = "Where each bit of the result comes from, in both forms. Bit 0 is the lowest.";
    let mut section = Section::new("bits", caption, &["result", "comes from"]);
    let mut first = 0;
    while first < before.width {
        let field = field_from(&before.bits()[first..]);
        let place = span_text(first, first + field.len() - 1);
        section.rows.push(vec![place, origin(field, &source)]);
        first += field.len();
    }
    section.rows.reverse();
    Some(section)
}

/// The longest start of `wires` that repeats one wire, or else has neighbouring bits of the source.
fn field_from(wires: &[Wire]) -> &[Wire] {
    let is_next_bit = |&low: &Wire, &high: &Wire| {
        let is_next = source_bit(low).is_some_and(|bit| source_bit(high) == Some(bit + 1));
        is_next && is_flipped(low) == is_flipped(high)
    };
    let copies = wires.chunk_by(|a, b| a == b).next().unwrap_or_default();
    let run = wires.chunk_by(is_next_bit).next().unwrap_or_default();
    if copies.len() > run.len() {
        copies
    } else {
        run
    }
}

fn origin(field: &[Wire], source: &str) -> String {
    let wire = field[0];
    let (Some(first), Some(last)) = (source_bit(wire), source_bit(field[field.len() - 1])) else {
        return format!("always {}", u8::from(wire == ONE));
    };
    let copies = if field.len() > 1 && first == last {
        "copies of "
    } else {
        ""
    };
    let flipped = if is_flipped(wire) { ", flipped" } else { "" };
    format!("{copies}{} of {source}{flipped}", span_text(first, last))
}
