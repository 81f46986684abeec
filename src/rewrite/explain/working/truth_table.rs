//! Two forms as truth tables over the same few *leaves*: conditions, or one bit of each of some integers.
//!
//! A sum of bitwise terms has a table too. Each bit position adds its weight times the same small number, so
//! `(a ^ b) + 2 * (a & b)` and `a + b` are equal because both give 0, 1, 1, 2.

use super::Section;
use crate::algebra::linear::decompose;
use crate::eval;
use crate::ir::{Arena, Id, Op, Scalar};
use crate::rewrite::explain::steps::Change;
use crate::rewrite::workspace::Workspace;
use crate::syntax::value_text;

const MOST_LEAVES: usize = 4;
/// How many levels of operations are read above the leaves.
const DEEPEST: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Inputs {
    Conditions,
    Bits,
}

/// The leaves of a change, and the value of each form in each row.
struct Table {
    inputs: Inputs,
    leaves: Vec<Id>,
    rows: Vec<Row>,
}

struct Row {
    /// The truth of each leaf.
    leaves: Vec<bool>,
    before: String,
    after: String,
}

/// The table, if the two forms agree in every row.
pub fn exact(work: &mut Workspace, change: Change) -> Option<Section> {
    let table = Table::of(work, change)?;
    if table.rows.iter().any(|row| row.before != row.after) {
        return None;
    }
    Some(table.section(work))
}

/// The table of conditions that bear on each other. The step is right, so a row in which the forms differ cannot occur.
pub fn with_dont_cares(work: &mut Workspace, change: Change) -> Option<Section> {
    let table = Table::of(work, change)?;
    if table.inputs == Inputs::Bits {
        return None;
    }
    let mut section = table.section(work);
    section.caption += " The step relies on the marked cases being impossible here.";
    section.columns.push("case".to_owned());
    for (cells, row) in section.rows.iter_mut().zip(&table.rows) {
        let is_possible = row.before == row.after;
        cells.push(if is_possible { "" } else { "impossible" }.to_owned());
    }
    Some(section)
}

impl Table {
    fn of(work: &mut Workspace, change: Change) -> Option<Table> {
        let arena = &work.arena;
        let inputs = if is_decided_by_conditions(arena, change.before, DEEPEST) {
            Inputs::Conditions
        } else if arena.scalar(change.before).is_machine_int() {
            Inputs::Bits
        } else {
            return None;
        };
        let mut reader = Reader {
            arena,
            inputs,
            leaves: Vec::new(),
            has_logic: inputs == Inputs::Conditions,
        };
        reader.read(change.before);
        let count = reader.leaves.len();
        reader.read(change.after);
        let leaves = reader.leaves;
        if !reader.has_logic || leaves.len() > count || !(1..=MOST_LEAVES).contains(&count) {
            return None;
        }

        let mut rows = Vec::new();
        for number in 0..1 << count {
            let truths: Vec<bool> = (0..count).rev().map(|bit| number >> bit & 1 == 1).collect();
            rows.push(Row {
                before: value_in(work, change.before, inputs, &leaves, &truths)?,
                after: value_in(work, change.after, inputs, &leaves, &truths)?,
                leaves: truths,
            });
        }
        Some(Table {
            inputs,
            leaves,
            rows,
        })
    }

    /// Whether some case gives more than one bit.
    fn has_carries(&self) -> bool {
        self.rows
            .iter()
            .any(|row| row.before != "0" && row.before != "1")
    }

    fn section(&self, work: &Workspace) -> Section {
        let caption = match self.inputs {
            Inputs::Conditions => "The truth table: both forms in each case of the conditions.",
            Inputs::Bits if !self.has_carries() => {
                "The truth table: both forms on one bit of each operand. It is the same at every position."
            }
            Inputs::Bits => {
                "The truth table: what one bit of each operand adds to both forms. It is the same at every position."
            }
        };
        let mut section = Section::new("truth-table", caption, &["before", "after"]);
        let names = self.leaves.iter().map(|&leaf| work.text(leaf));
        section.columns.splice(0..0, names);

        let leaf_text = |&truth: &bool| match self.inputs {
            Inputs::Conditions => truth.to_string(),
            Inputs::Bits => u8::from(truth).to_string(),
        };
        for row in &self.rows {
            let mut cells: Vec<String> = row.leaves.iter().map(leaf_text).collect();
            cells.extend([row.before.clone(), row.after.clone()]);
            section.rows.push(cells);
        }
        section
    }
}

/// Finds the leaves of expressions.
struct Reader<'a> {
    arena: &'a Arena,
    inputs: Inputs,
    leaves: Vec<Id>,
    /// Whether it has met something other than a plain sum.
    has_logic: bool,
}

impl Reader<'_> {
    fn read(&mut self, root: Id) {
        match self.inputs {
            Inputs::Conditions => self.read_conditions(root, DEEPEST),
            Inputs::Bits => self.read_sum(root, DEEPEST),
        }
    }

    fn read_conditions(&mut self, id: Id, depth: u32) {
        if !is_decided_by_conditions(self.arena, id, depth) {
            return self.add_leaf(id);
        }
        for &operand in self.arena.args(id) {
            self.read_conditions(operand, depth - 1);
        }
    }

    /// A sum may only stand above the bitwise operations: under one, its carries would tie the bits together.
    fn read_sum(&mut self, id: Id, depth: u32) {
        let id = self.arena.under_sign_casts(id);
        match decompose(self.arena, id) {
            Some(parts) if depth > 0 => {
                for &(term, _) in parts.terms() {
                    self.read_sum(term, depth - 1);
                }
            }
            _ => self.read_bitwise(id, depth),
        }
    }

    fn read_bitwise(&mut self, id: Id, depth: u32) {
        let arena = self.arena;
        let id = arena.under_sign_casts(id);
        let is_uniform = |bits: u128| bits == 0 || bits == arena.scalar(id).mask();
        if arena.value(id).is_some_and(|value| is_uniform(value.bits)) {
            return;
        }
        if depth == 0 || !matches!(arena.op(id), Op::And | Op::Or | Op::Xor | Op::Not) {
            return self.add_leaf(id);
        }
        self.has_logic = true;
        for &operand in arena.args(id) {
            self.read_bitwise(operand, depth - 1);
        }
    }

    fn add_leaf(&mut self, id: Id) {
        if self.leaves.len() <= MOST_LEAVES && !self.leaves.contains(&id) {
            self.leaves.push(id);
        }
    }
}

/// Whether `id` is a constant, or an operation that constants and conditions alone decide.
fn is_decided_by_conditions(arena: &Arena, id: Id, depth: u32) -> bool {
    if arena.op(id) == Op::Const {
        return true;
    }
    let is_decided = |&operand: &Id| {
        arena.scalar(operand) == Scalar::Bool || is_decided_by_conditions(arena, operand, depth - 1)
    };
    depth > 0 && arena.op(id).needs_only_operands() && arena.args(id).iter().all(is_decided)
}

/// `root` in one row. A leaf that is 1 has all its bits set, which is -1, so a sum's value comes out negated.
fn value_in(
    work: &mut Workspace,
    root: Id,
    inputs: Inputs,
    leaves: &[Id],
    truths: &[bool],
) -> Option<String> {
    let arena = &mut work.arena;
    let mut constants = Vec::new();
    for (&leaf, &truth) in leaves.iter().zip(truths) {
        if inputs == Inputs::Conditions && arena.scalar(leaf) != Scalar::Bool {
            return None;
        }
        constants.push(arena.int(arena.ty(leaf), -i128::from(truth)));
    }
    let constant_for = |id: Id| Some(constants[leaves.iter().position(|&leaf| leaf == id)?]);
    let filled = eval::substitute(arena, root, constant_for);
    let folded = eval::fold_all(arena, filled);

    let value = arena.value(folded)?;
    Some(match inputs {
        Inputs::Conditions => value_text(value),
        Inputs::Bits => value.scalar.signed().wrap(-value.int()).to_string(),
    })
}
