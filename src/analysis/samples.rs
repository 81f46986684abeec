//! The values of integers and conditions at a few fixed inputs.
//!
//! Most questions that the optimizer asks have the answer no, and one input shows that sooner than any reasoning.
//! Samples only ever spare a search or refuse a rewrite, so they cannot make a result wrong.

use super::linear::Linear;
use crate::eval::columns::{Column, number};
use crate::eval::{self, columns};
use crate::ir::{Arena, Id, Op, Scalar};

const COUNT: usize = 8;

/// A column with an entry for each input.
type Row = [i64; COUNT];

/// The inputs at which some statement fails, a bit for each.
pub type Excluded = u8;

#[derive(Clone, Debug, Default)]
pub struct Samples {
    /// For each node so far; `None` where it is no integer, or rests on a float, a vector or a loop.
    rows: Vec<Option<Row>>,
}

impl Samples {
    /// The values of `id` at the inputs that are not `excluded`, each with its input's number.
    pub fn of(
        &mut self,
        arena: &Arena,
        id: Id,
        excluded: Excluded,
    ) -> Option<impl Iterator<Item = (usize, i128)> + use<>> {
        let (row, scalar) = (*self.row(arena, id)?, arena.scalar(id));
        Some(inputs(excluded).map(move |input| (input, number(row[input], scalar))))
    }

    /// Whether `id` has two values.
    pub fn varies(&mut self, arena: &Arena, id: Id, excluded: Excluded) -> bool {
        let (Some(row), Some(first)) = (self.row(arena, id), inputs(excluded).next()) else {
            return false;
        };
        inputs(excluded).any(|input| row[input] != row[first])
    }

    /// Whether `a` is below `b`, equal to it, and above it at some input.
    pub fn orders(&mut self, arena: &Arena, a: Id, b: Id, excluded: Excluded) -> [bool; 3] {
        let mut seen = [false; 3];
        if let (Some(first), Some(second)) = (self.row(arena, a).copied(), self.row(arena, b)) {
            for input in inputs(excluded) {
                let order = number(first[input], arena.scalar(a))
                    .cmp(&number(second[input], arena.scalar(b)));
                seen[(order as i8 + 1) as usize] = true;
            }
        }
        seen
    }

    /// Whether `sum` is less than `least` at some input.
    pub fn goes_below(
        &mut self,
        arena: &Arena,
        sum: &Linear,
        least: i128,
        excluded: Excluded,
    ) -> bool {
        let mut totals = [sum.constant; COUNT];
        for &(id, factor) in &sum.terms {
            let (Some(row), scalar) = (self.row(arena, id), arena.scalar(id)) else {
                return false;
            };
            for (total, &value) in totals.iter_mut().zip(row) {
                *total += number(value, scalar) * factor;
            }
        }
        inputs(excluded).any(|input| totals[input] < least)
    }

    /// The inputs at which the operation `id` wraps; `None` if that cannot be told.
    pub fn wraps_at(&mut self, arena: &Arena, id: Id) -> Option<Excluded> {
        let (op, args) = (arena.op(id), arena.args(id));
        let (own, first, last) = (
            *self.row(arena, id)?,
            self.rows[args.first()?.index()]?,
            self.rows[args.last()?.index()]?,
        );
        let [scalar, of_first, of_last] =
            [id, args[0], args[args.len() - 1]].map(|id| arena.scalar(id));
        let wraps = |input: usize| {
            let (a, b) = (number(first[input], of_first), number(last[input], of_last));
            let exact = match op {
                Op::Add => Some(a + b),
                Op::Sub => Some(a - b),
                _ => eval::exact(op, a, b),
            };
            exact != Some(number(own[input], scalar))
        };
        Some((0..COUNT).fold(0, |all, input| all | u8::from(wraps(input)) << input))
    }

    #[inline]
    fn row(&mut self, arena: &Arena, id: Id) -> Option<&Row> {
        if id.index() >= self.rows.len() {
            self.extend_to(arena, id);
        }
        self.rows[id.index()].as_ref()
    }

    fn extend_to(&mut self, arena: &Arena, id: Id) {
        const USUAL_NODES: usize = 128;
        self.rows
            .reserve(USUAL_NODES.saturating_sub(self.rows.len()));
        for next in arena
            .ids_from(self.rows.len())
            .take_while(|&next| next <= id)
        {
            self.rows.push(self.work_out(arena, next));
        }
    }

    fn work_out(&self, arena: &Arena, id: Id) -> Option<Row> {
        let (node, args) = (arena[id], arena.args(id));
        let scalar = node.ty.scalar;
        if node.ty.lanes != 1 || !(scalar.is_machine_int() || scalar == Scalar::Bool) {
            return None;
        }
        let mut row = [0; COUNT];
        match (node.op, args.len()) {
            (Op::Const, _) => row.fill(arena.int_value(id)? as i64),
            (Op::Var, _) => row = variable(node.detail, scalar),
            (op, count @ 1..=3) if op.needs_only_operands() => {
                let mut operands = [Column {
                    scalar,
                    values: &[],
                }; 3];
                for (operand, &arg) in operands.iter_mut().zip(args) {
                    *operand = Column {
                        scalar: arena.scalar(arg),
                        values: self.rows[arg.index()].as_ref()?,
                    };
                }
                columns::apply(op, scalar, &operands[..count], &mut row);
            }
            _ => return None,
        }
        Some(row)
    }
}

fn inputs(excluded: Excluded) -> impl Iterator<Item = usize> {
    (0..COUNT).filter(move |input| excluded >> input & 1 == 0)
}

/// Small values, which keep promises and meet conditions, then large ones, which make arithmetic wrap.
fn variable(name: u32, scalar: Scalar) -> Row {
    const SIZES: [u32; COUNT] = [3, 3, 5, 5, 9, 15, 64, 4];
    const NEVER_NEGATIVE: usize = 3;
    let mut state = (u64::from(name) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mut row: Row = std::array::from_fn(|input| {
        state = (state ^ state >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let spare = 64 - SIZES[input];
        if input < NEVER_NEGATIVE {
            (state >> spare) as i64
        } else {
            state as i64 >> spare
        }
    });
    row[COUNT - 1] = row[COUNT - 1].wrapping_add(scalar.signed().greatest() as i64);
    columns::wrap(&mut row, scalar);
    row
}
