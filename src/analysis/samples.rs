//! The values of integers and conditions at a few fixed inputs.
//!
//! Most questions that the optimizer asks have the answer no, and one input shows that sooner than any reasoning.
//! Samples only ever spare a search that would fail, so they cannot make a result wrong.

use super::linear::Linear;
use crate::eval;
use crate::ir::{Arena, Id, Op, Scalar, Value};

const COUNT: usize = 8;

/// A value at each input, extended to 64 bits by its type's sign.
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
        Some(inputs(excluded).map(move |input| (input, widened(row[input], scalar))))
    }

    /// Whether `a` is below `b`, equal to it, and above it at some input.
    pub fn orders(&mut self, arena: &Arena, a: Id, b: Id, excluded: Excluded) -> [bool; 3] {
        let mut seen = [false; 3];
        if let (Some(first), Some(second)) = (self.row(arena, a).copied(), self.row(arena, b)) {
            for input in inputs(excluded) {
                let order = widened(first[input], arena.scalar(a)).cmp(&widened(second[input], arena.scalar(b)));
                seen[(order as i8 + 1) as usize] = true;
            }
        }
        seen
    }

    /// Whether `sum` is less than `least` at some input.
    pub fn goes_below(&mut self, arena: &Arena, sum: &Linear, least: i128, excluded: Excluded) -> bool {
        let mut totals = [sum.constant; COUNT];
        for &(id, factor) in &sum.terms {
            let (Some(row), scalar) = (self.row(arena, id), arena.scalar(id)) else { return false };
            for (total, &value) in totals.iter_mut().zip(row) {
                *total += widened(value, scalar) * factor;
            }
        }
        inputs(excluded).any(|input| totals[input] < least)
    }

    /// The inputs at which the operation `id` wraps; `None` if that cannot be told.
    pub fn wraps_at(&mut self, arena: &Arena, id: Id) -> Option<Excluded> {
        let (op, args) = (arena.op(id), arena.args(id));
        let (own, first, last) =
            (*self.row(arena, id)?, self.rows[args.first()?.index()]?, self.rows[args.last()?.index()]?);
        let [scalar, of_first, of_last] = [id, args[0], args[args.len() - 1]].map(|id| arena.scalar(id));
        let wraps = |input: usize| {
            let (a, b) = (widened(first[input], of_first), widened(last[input], of_last));
            let exact = match op {
                Op::Add => Some(a + b),
                Op::Sub => Some(a - b),
                _ => eval::exact(op, a, b),
            };
            exact != Some(widened(own[input], scalar))
        };
        Some((0..COUNT).fold(0, |all, input| all | u8::from(wraps(input)) << input))
    }

    fn row(&mut self, arena: &Arena, id: Id) -> Option<&Row> {
        if id.index() >= self.rows.len() {
            self.rows.reserve(64);
            for next in arena.ids_from(self.rows.len()).take_while(|&next| next <= id) {
                self.rows.push(self.work_out(arena, next));
            }
        }
        self.rows[id.index()].as_ref()
    }

    fn work_out(&self, arena: &Arena, id: Id) -> Option<Row> {
        let (node, args) = (arena[id], arena.args(id));
        let scalar = node.ty.scalar;
        if node.ty.lanes != 1 || !(scalar.is_machine_int() || scalar == Scalar::Bool) {
            return None;
        }
        let row = match (node.op, args) {
            (Op::Const, _) => return Some([arena.int_value(id)? as i64; COUNT]),
            (Op::Var, _) => variable(node.detail, scalar),
            (op, &[first, ..]) if op.is_lanewise() && !matches!(op, Op::Recurrence | Op::MixedCompare) => {
                let (a, b) = (self.rows[first.index()].as_ref()?, self.rows[args[args.len() - 1].index()].as_ref()?);
                let is_ordered_as_i64 = arena.scalar(first) != Scalar::U64;
                match op {
                    Op::Add => zip(a, b, i64::wrapping_add),
                    Op::Sub => zip(a, b, i64::wrapping_sub),
                    Op::Mul => zip(a, b, i64::wrapping_mul),
                    Op::And | Op::LogicAnd => zip(a, b, |a, b| a & b),
                    Op::Or | Op::LogicOr => zip(a, b, |a, b| a | b),
                    Op::Xor => zip(a, b, |a, b| a ^ b),
                    Op::Eq => zip(a, b, |a, b| (a == b).into()),
                    Op::Ne => zip(a, b, |a, b| (a != b).into()),
                    Op::Cast if scalar != Scalar::Bool => *a,
                    Op::Min if is_ordered_as_i64 => zip(a, b, i64::min),
                    Op::Max if is_ordered_as_i64 => zip(a, b, i64::max),
                    Op::Lt if is_ordered_as_i64 => zip(a, b, |a, b| (a < b).into()),
                    Op::Le if is_ordered_as_i64 => zip(a, b, |a, b| (a <= b).into()),
                    Op::Gt if is_ordered_as_i64 => zip(a, b, |a, b| (a > b).into()),
                    Op::Ge if is_ordered_as_i64 => zip(a, b, |a, b| (a >= b).into()),
                    Op::Div if is_ordered_as_i64 && !b.contains(&0) => zip(a, b, i64::wrapping_div),
                    Op::Rem if is_ordered_as_i64 && !b.contains(&0) => zip(a, b, i64::wrapping_rem),
                    _ => self.evaluated(arena, id)?,
                }
            }
            _ => return None,
        };
        let spare = 64 - scalar.bits();
        Some(match scalar.is_signed() {
            true => row.map(|value| value << spare >> spare),
            false => row.map(|value| value & scalar.mask() as i64),
        })
    }

    fn evaluated(&self, arena: &Arena, id: Id) -> Option<Row> {
        let (args, mut row) = (arena.args(id), [0; COUNT]);
        let mut values = [Value::zero(Scalar::Bool); 3];
        for (input, result) in row.iter_mut().enumerate() {
            for (value, &arg) in values.iter_mut().zip(args) {
                *value = Value::from_int(arena.scalar(arg), self.rows[arg.index()].as_ref()?[input].into());
            }
            *result = eval::apply(arena.op(id), arena.scalar(id), values.get(..args.len())?).bits as i64;
        }
        Some(row)
    }
}

fn inputs(excluded: Excluded) -> impl Iterator<Item = usize> {
    (0..COUNT).filter(move |input| excluded >> input & 1 == 0)
}

fn widened(value: i64, scalar: Scalar) -> i128 {
    if scalar == Scalar::U64 { (value as u64).into() } else { value.into() }
}

fn zip(a: &Row, b: &Row, operation: impl Fn(i64, i64) -> i64) -> Row {
    std::array::from_fn(|input| operation(a[input], b[input]))
}

/// Small values, which keep promises and meet conditions, then large ones, which make arithmetic wrap.
fn variable(name: u32, scalar: Scalar) -> Row {
    const SIZES: [u32; COUNT] = [3, 5, 7, 10, 14, 64, 64, 4];
    let mut state = (u64::from(name) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mut row = SIZES.map(|bits| {
        state = (state ^ state >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        state as i64 >> (64 - bits)
    });
    row[COUNT - 1] = row[COUNT - 1].wrapping_add(scalar.signed().greatest() as i64);
    row
}
