//! Two functions of one integer, range by range: `x >= 1 && x <= 100` and `u32(x - 1) <= 99` are both false, then
//! true, then false.

use super::Section;
use crate::analysis::Facts;
use crate::analysis::piecewise::{Line, Stretch, subjects};
use crate::ir::{Arena, Id, Scalar};
use crate::rewrite::explain::sentence::operand_text;
use crate::rewrite::explain::steps::Change;
use crate::rewrite::workspace::Workspace;

const MOST_ROWS: usize = 40;

/// A range of the subject's values on which each form follows one line.
struct Row {
    from: i128,
    to: i128,
    before: Line,
    after: Line,
}

pub fn compare(work: &mut Workspace, change: Change) -> Option<Section> {
    // The subject that lies deepest explains most.
    for subject in subjects(&work.arena, change.before).iter().rev() {
        let known = work.knowledge.facts(&work.arena, subject.id);
        if let Some(before) = subject.function(&work.arena, &known)
            && let Some(after) = function_of(&work.arena, change.after, subject.id, &known)
            && let Some(rows) = side_by_side(&before, &after)
        {
            let result = work.arena.scalar(change.before);
            return Some(table(work, subject.id, result, &rows));
        }
    }
    None
}

/// `root` as a function of `subject`, if it depends on nothing else.
fn function_of(arena: &Arena, root: Id, subject: Id, known: &Facts) -> Option<Vec<Stretch>> {
    let line = match arena.int_value(root) {
        Some(constant) => Line::constant(constant),
        None if root == subject => Line::IDENTITY,
        None => {
            let own = subjects(arena, root);
            let same = own.iter().find(|own| own.id == subject)?;
            return same.function(arena, known);
        }
    };
    let (from, to) = known.range();
    Some(vec![Stretch { from, to, line }])
}

/// The ranges on which neither function breaks. `None` if they are too many, or the two differ at the end of one.
fn side_by_side(before: &[Stretch], after: &[Stretch]) -> Option<Vec<Row>> {
    let mut rows: Vec<Row> = Vec::new();
    for old in before {
        for new in after {
            let from = old.from.max(new.from);
            let to = old.to.min(new.to);
            if from > to {
                continue;
            }
            if [from, to].iter().any(|&x| old.line.at(x) != new.line.at(x)) {
                return None;
            }
            match rows.last_mut() {
                Some(last) if last.before == old.line && last.after == new.line => last.to = to,
                _ => rows.push(Row {
                    from,
                    to,
                    before: old.line,
                    after: new.line,
                }),
            }
        }
    }
    if rows.len() > MOST_ROWS {
        return None;
    }
    Some(rows)
}

fn table(work: &Workspace, subject: Id, result: Scalar, rows: &[Row]) -> Section {
    let name = work.text(subject);
    let operand = operand_text(work, subject);
    let caption = format!("Both forms on each range of the values that {name} can have here.");
    let mut section = Section::new("ranges", caption, &[&name, "before", "after"]);
    for row in rows {
        let values = if row.from == row.to {
            row.from.to_string()
        } else {
            format!("{}..{}", row.from, row.to)
        };
        let text = |line: Line| {
            let value = line.at(row.from);
            if result == Scalar::Bool && value == line.at(row.to) {
                (value != 0).to_string()
            } else if value == line.at(row.to) {
                value.to_string()
            } else {
                line_text(line, &operand)
            }
        };
        section
            .rows
            .push(vec![values, text(row.before), text(row.after)]);
    }
    section
}

/// `2 * x - 1`, or `floordiv(x + 3, 4)`.
fn line_text(line: Line, subject: &str) -> String {
    let mut text = match line.slope {
        1 => subject.to_owned(),
        -1 => format!("-{subject}"),
        slope => format!("{slope} * {subject}"),
    };
    if line.offset != 0 {
        let sign = if line.offset < 0 { '-' } else { '+' };
        text += &format!(" {sign} {}", line.offset.abs());
    }
    if line.divisor != 1 {
        return format!("floordiv({text}, {})", line.divisor);
    }
    text
}
