//! One operation on whole columns: the inner loops of the batch evaluator.

use crate::eval::word::{self, Format};
use crate::ir::{Arena, Id, IntOp, Op, Scalar, Value};
use smallvec::SmallVec;

/// The values of one operand, an entry for each input.
///
/// The entry of an integer or a `bool` is its [word](crate::eval::word), and that of a float is
/// its bits.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    pub scalar: Scalar,
    pub values: &'a [i64],
}

/// The entry for `value`, which has to fit in 64 bits.
pub fn entry(value: Value) -> i64 {
    value.int() as i64
}

/// The value that an entry stands for.
pub fn value(entry: i64, scalar: Scalar) -> Value {
    Value::from_int(scalar, entry.into())
}

/// The number that the entry of an integer or a `bool` stands for.
#[inline]
pub fn number(entry: i64, scalar: Scalar) -> i128 {
    Format::of(scalar).number(entry)
}

/// Wraps each of `entries` into the integer type or `bool` that `scalar` is.
#[inline]
pub fn wrap(entries: &mut [i64], scalar: Scalar) {
    let format = Format::of(scalar);
    for entry in entries {
        *entry = format.wrap(*entry);
    }
}

/// Whether entries of this type are words that [`word::apply`] computes on.
#[inline]
fn is_word(scalar: Scalar) -> bool {
    scalar.is_machine_int() || scalar == Scalar::Bool
}

/// Fills `out` with what [`crate::eval::apply`] gives at each input. There are one to three
/// operands, and none is shorter than `out`.
#[inline]
pub fn apply(op: Op, result: Scalar, operands: &[Column], out: &mut [i64]) {
    let first = operands[0];
    let last = operands[operands.len() - 1];
    let a = &first.values[..out.len()];
    let b = &last.values[..out.len()];
    // Only a mixed comparison has operands that one format cannot order.
    let is_mixed = first.scalar != last.scalar && op.is_comparison();

    if let Some(int_op) = IntOp::of(op)
        && is_word(first.scalar)
        && !is_mixed
    {
        apply_to_words(int_op, Format::of(first.scalar), a, b, out);
    } else if op == Op::Select {
        let if_true = &operands[1].values[..out.len()];
        for row in 0..out.len() {
            out[row] = if a[row] != 0 { if_true[row] } else { b[row] };
        }
    } else if op == Op::Cast && is_word(first.scalar) && result.is_machine_int() {
        out.copy_from_slice(a);
        wrap(out, result);
    } else {
        apply_one_by_one(op, result, operands, out);
    }
}

#[inline]
fn apply_to_words(op: IntOp, format: Format, a: &[i64], b: &[i64], out: &mut [i64]) {
    // Each operation that is named gets its own copy of the loop, in which `op` is a constant.
    macro_rules! with_own_loops {
        ($($common:ident)*) => {
            match op {
                $(IntOp::$common => word_loop(IntOp::$common, format, a, b, out),)*
                rare => word_loop(rare, format, a, b, out),
            }
        };
    }
    with_own_loops!(Add Sub Mul Div Rem Neg Not And Or Xor Shl Shr Eq Ne Lt Le Gt Ge Min Max)
}

#[inline(always)]
fn word_loop(op: IntOp, format: Format, a: &[i64], b: &[i64], out: &mut [i64]) {
    for row in 0..out.len() {
        out[row] = word::apply(op, format, a[row], b[row]);
    }
}

/// Goes through the scalar evaluator, which knows every operation on every type.
pub(super) fn apply_one_by_one(op: Op, result: Scalar, operands: &[Column], out: &mut [i64]) {
    let mut args = [Value::from_bool(false); 3];
    let args = &mut args[..operands.len()];
    for (row, computed) in out.iter_mut().enumerate() {
        for (arg, operand) in args.iter_mut().zip(operands) {
            *arg = value(operand.values[row], operand.scalar);
        }
        *computed = entry(crate::eval::apply(op, result, args));
    }
}

/// The column of the last of `operations`, for a few integer operations that are evaluated once.
///
/// They come operands first, and rest on nothing but constants and `inputs`, which may be any
/// nodes. Otherwise the result is `None`.
pub fn run(
    arena: &Arena,
    operations: impl ExactSizeIterator<Item = Id>,
    inputs: &[(Id, &[i64])],
) -> Option<Vec<i64>> {
    let (_, first_column) = inputs.first()?;
    let rows = first_column.len();
    // The columns of `known` lie end to end in `table`.
    let mut known = SmallVec::<[Id; 32]>::new();
    let mut table = Vec::with_capacity((inputs.len() + 2 * operations.len()) * rows);
    for &(id, column) in inputs {
        known.push(id);
        table.extend_from_slice(column);
    }

    for id in operations.filter(|&id| arena.op(id) != Op::Const) {
        let args = arena.args(id);
        let mut starts = [0; 3];
        let starts = starts.get_mut(..args.len())?;
        for (start, &arg) in starts.iter_mut().zip(args) {
            if let Some(column) = known.iter().position(|&own| own == arg) {
                *start = column * rows;
            } else {
                *start = table.len();
                known.push(arg);
                table.resize(*start + rows, arena.int_value(arg)? as i64);
            }
        }

        let own_start = table.len();
        known.push(id);
        table.resize(own_start + rows, 0);
        let (earlier, out) = table.split_at_mut(own_start);
        apply_node(arena, id, starts, earlier, out);
    }

    table.drain(..table.len() - rows);
    Some(table)
}

/// Applies the operation at `id` to the columns that begin at `starts` in `table`.
#[inline]
pub(super) fn apply_node(arena: &Arena, id: Id, starts: &[usize], table: &[i64], out: &mut [i64]) {
    let result = arena.scalar(id);
    let mut operands = [Column {
        scalar: result,
        values: &[],
    }; 3];
    for (position, &arg) in arena.args(id).iter().enumerate() {
        operands[position] = Column {
            scalar: arena.scalar(arg),
            values: &table[starts[position]..],
        };
    }
    let op = crate::eval::lanes::lane_operation(arena, id);
    apply(op, result, &operands[..starts.len()], out);
}
