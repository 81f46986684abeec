//! The batch evaluator: vectorized interpretation of an expression at many inputs at once.
//!
//! An interpreter spends most of its time finding out what to do. Here each node has a column of
//! values, one row for each input, so an operation is looked at once and then runs as a tight loop.
//!
//! ```text
//! row     x     1    x + 1    x + 1 > x
//!  0      0     1      1        true
//!  1    127     1   -128        false        (x: i8)
//! ```
//!
//! Each entry is what the scalar evaluator gives for that node on that row's input.

mod column;
#[cfg(test)]
mod tests;

pub use column::{Column, apply, entry, number, run, value, wrap};

use super::Hazard;
use super::promises::{breaks_promise, operand_read_as_bits};
use super::zero_signs::without_zero_sign;
use crate::ir::{Arena, Assumption, Assumptions, Id, Notation, Op, Scalar, Value};
use smallvec::SmallVec;

/// A set of a batch's rows, one bit each.
pub type Rows = u64;

/// The rows of a set, from the first to the last.
pub fn each_row(mut rows: Rows) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        if rows == 0 {
            return None;
        }
        let row = rows.trailing_zeros();
        rows ^= 1 << row;
        Some(row as usize)
    })
}

/// An operation, with the numbers of its own column and of its operands'.
struct Instruction {
    column: usize,
    operands: SmallVec<[usize; 3]>,
}

/// Some expressions on real scalars, with a column for each of their nodes.
pub struct Batch<'a> {
    arena: &'a Arena,
    /// The node of each column, in ascending order, so that operands come first.
    nodes: Vec<Id>,
    instructions: Vec<Instruction>,
    /// The columns, end to end, each of `capacity` entries.
    table: Vec<i64>,
    capacity: usize,
    /// The number of rows that the last run computed.
    rows: usize,
}

impl<'a> Batch<'a> {
    /// A batch of `capacity` rows, at most 64, for `nodes`, which include all their operands.
    ///
    /// It is `None` if one of them has no column: a vector, a complex number, an opaque read, a
    /// recurrence, or a weak integer that may need more than 64 bits.
    pub fn new(arena: &'a Arena, nodes: &[Id], capacity: usize) -> Option<Batch<'a>> {
        assert!(capacity <= Rows::BITS as usize);
        if !nodes.iter().all(|&id| has_column(arena, id)) {
            return None;
        }
        let mut batch = Batch {
            arena,
            nodes: nodes.to_vec(),
            instructions: Vec::with_capacity(nodes.len()),
            table: vec![0; nodes.len() * capacity],
            capacity,
            rows: 0,
        };
        batch.nodes.sort_unstable();

        for column in 0..nodes.len() {
            let id = batch.nodes[column];
            if let Some(constant) = arena.value(id) {
                batch.column_mut(id).fill(entry(constant));
            } else if is_weak_arithmetic(arena, id) {
                let constant = batch.weak_constant(id)?;
                batch.column_mut(id).fill(constant);
            } else if arena.op(id) != Op::Var {
                let args = arena.args(id).iter();
                let operands = args.map(|&arg| batch.column_number(arg)).collect();
                batch.instructions.push(Instruction { column, operands });
            }
        }
        Some(batch)
    }

    /// The value of an operation on weak integers, such as `2 * 8`, if it is a constant of 64 bits.
    fn weak_constant(&self, id: Id) -> Option<i64> {
        let mut operands = SmallVec::<[Value; 3]>::new();
        for &arg in self.arena.args(id) {
            if self.arena.op(arg) != Op::Const && !is_weak_arithmetic(self.arena, arg) {
                return None;
            }
            let first_entry = self.table[self.column_number(arg) * self.capacity];
            operands.push(value(first_entry, self.arena.scalar(arg)));
        }
        let result = super::apply(self.arena.op(id), Scalar::WeakInt, &operands);
        i64::try_from(result.int()).ok()
    }

    fn column_number(&self, id: Id) -> usize {
        self.nodes.partition_point(|&node| node < id)
    }

    /// The entries of `id` in the last run.
    pub fn column(&self, id: Id) -> &[i64] {
        let start = self.column_number(id) * self.capacity;
        &self.table[start..start + self.rows]
    }

    /// All the entries of a variable, to be set before a run. They stay until they are set again.
    pub fn column_mut(&mut self, id: Id) -> &mut [i64] {
        let start = self.column_number(id) * self.capacity;
        &mut self.table[start..start + self.capacity]
    }

    /// Computes the first `rows` rows, of which there is at least one.
    pub fn run(&mut self, rows: usize) {
        assert!((1..=self.capacity).contains(&rows));
        self.rows = rows;
        for instruction in &self.instructions {
            let mut starts = [0; 3];
            for (start, operand) in starts.iter_mut().zip(&instruction.operands) {
                *start = operand * self.capacity;
            }
            let starts = &starts[..instruction.operands.len()];
            let (earlier, own) = self.table.split_at_mut(instruction.column * self.capacity);
            let id = self.nodes[instruction.column];
            column::apply_node(self.arena, id, starts, earlier, &mut own[..rows]);
        }
    }

    /// The value of `id` in one row of the last run.
    pub fn value(&self, id: Id, row: usize) -> Value {
        value(self.column(id)[row], self.arena.scalar(id))
    }

    /// The rows in which `condition` is true.
    pub fn rows_where(&self, condition: Id) -> Rows {
        let mut rows = 0;
        for (row, &truth) in self.column(condition).iter().enumerate() {
            rows |= (truth as Rows) << row;
        }
        rows
    }

    /// The rows in which `a` and `b` differ, where all NaNs count as equal, and under
    /// `no-signed-zero` both zeros too. [`Evaluation::allows`](super::Evaluation::allows) is false
    /// in no other row.
    pub fn rows_that_differ(&self, a: Id, b: Id, assumptions: Assumptions) -> Rows {
        let mut rows = 0;
        for (row, (of_a, of_b)) in self.column(a).iter().zip(self.column(b)).enumerate() {
            rows |= Rows::from(of_a != of_b) << row;
        }
        if !self.arena.scalar(a).is_float() {
            return rows;
        }

        let normalize = if assumptions.implied().has(Assumption::NoSignedZero) {
            without_zero_sign
        } else {
            Value::canonical
        };
        keep_rows(rows, |row| {
            normalize(self.value(a, row)) != normalize(self.value(b, row))
        })
    }

    /// Those of the rows `among` for which [`Evaluation::keeps`](super::Evaluation::keeps) holds.
    /// It is the same backward pass, with rows in place of lanes.
    pub fn rows_that_keep(&self, root: Id, assumptions: Assumptions, among: Rows) -> Rows {
        let assumptions = assumptions.implied();
        // For each column, the rows in which C would evaluate it.
        let mut evaluated: Vec<Rows> = vec![0; self.nodes.len()];
        evaluated[self.column_number(root)] = among;

        let mut kept = among;
        for (column, &id) in self.nodes.iter().enumerate().rev() {
            let rows = evaluated[column] & kept;
            if rows == 0 {
                continue;
            }
            kept &= !self.rows_that_break(id, assumptions, rows);

            let args = self.arena.args(id);
            for (position, &arg) in args.iter().enumerate() {
                evaluated[self.column_number(arg)] |= match self.arena.op(id).guard_of(position) {
                    Some(true) => rows & self.rows_where(args[0]),
                    Some(false) => rows & !self.rows_where(args[0]),
                    None => rows,
                };
            }
        }
        kept
    }

    /// Those of the rows `among` in which the node `id` itself breaks a promise or reads a NaN's bits.
    fn rows_that_break(&self, id: Id, assumptions: Assumptions, among: Rows) -> Rows {
        let mut broken = 0;
        if let Some(operand) = operand_read_as_bits(self.arena, id) {
            broken |= keep_rows(among, |row| self.value(operand, row).any_float(f64::is_nan));
        }
        if !assumptions.is_empty() {
            broken |= keep_rows(among, |row| {
                breaks_promise(self.value(id, row), self.hazard(id, row), assumptions)
            });
        }
        broken
    }

    /// The hazard that the node `id` runs into in one row of the last run.
    pub fn hazard(&self, id: Id, row: usize) -> Option<Hazard> {
        let op = self.arena.op(id);
        if !op.needs_only_operands() {
            return None;
        }
        let args = self.arena.args(id).iter();
        let operands: SmallVec<[Value; 3]> = args.map(|&arg| self.value(arg, row)).collect();
        Hazard::of(op, self.arena.scalar(id), &operands)
    }
}

/// Those of `rows` for which `test` holds.
fn keep_rows(rows: Rows, test: impl Fn(usize) -> bool) -> Rows {
    let mut kept = 0;
    for row in each_row(rows) {
        if test(row) {
            kept |= 1 << row;
        }
    }
    kept
}

/// A choice only hands an operand on, and so needs no more bits than that.
fn is_weak_arithmetic(arena: &Arena, id: Id) -> bool {
    arena.scalar(id) == Scalar::WeakInt && !matches!(arena.op(id), Op::Const | Op::Select)
}

/// Whether the values of `id` fit in entries, and follow from variables and operands alone.
pub fn has_column(arena: &Arena, id: Id) -> bool {
    let op = arena.op(id);
    let ty = arena.ty(id);
    if ty.lanes != 1 || ty.scalar.is_complex() {
        return false;
    }
    if ty.scalar == Scalar::WeakInt
        && let Some(number) = arena.int_value(id)
    {
        return i64::try_from(number).is_ok();
    }
    match op {
        Op::Const | Op::Var | Op::MixedCompare => true,
        _ => op.needs_only_operands() && op.notation() != Notation::Condition,
    }
}
