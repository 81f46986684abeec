//! An operation on integers or conditions at many inputs at once, which is far quicker than one at a time.

use crate::ir::{Arena, Id, Op, Scalar, Value};
use smallvec::SmallVec;

/// The values of one operand. Each is extended to 64 bits by its type's sign.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    pub scalar: Scalar,
    pub values: &'a [i64],
}

/// The number that an entry of a column stands for.
pub fn number(entry: i64, scalar: Scalar) -> i128 {
    if scalar == Scalar::U64 {
        (entry as u64).into()
    } else {
        entry.into()
    }
}

/// Wraps each of `values` into `scalar`.
#[inline]
pub fn wrap(values: &mut [i64], scalar: Scalar) {
    let spare = 64 - scalar.bits();
    if scalar.is_signed() {
        values
            .iter_mut()
            .for_each(|value| *value = *value << spare >> spare);
    } else {
        values
            .iter_mut()
            .for_each(|value| *value &= (u64::MAX >> spare) as i64);
    }
}

/// Fills `out` with what [`super::apply`] gives at each input. There are one to three operands, none shorter than `out`.
#[inline]
pub fn apply(op: Op, result: Scalar, operands: &[Column], out: &mut [i64]) {
    let (operand, length) = (operands[0].scalar, out.len());
    let (a, b) = (
        &operands[0].values[..length],
        &operands[operands.len() - 1].values[..length],
    );
    let (is_ordered_as_i64, low_bits) = (operand != Scalar::U64, i64::from(operand.bits() - 1));
    macro_rules! each {
        ($operation:expr) => {
            (0..length).for_each(|at| out[at] = $operation(a[at], b[at]))
        };
    }
    match op {
        Op::Add => each!(i64::wrapping_add),
        Op::Sub => each!(i64::wrapping_sub),
        Op::Mul => each!(i64::wrapping_mul),
        Op::Neg => each!(|a: i64, _| a.wrapping_neg()),
        Op::Not => each!(|a: i64, _| !a),
        Op::And | Op::LogicAnd => each!(|a, b| a & b),
        Op::Or | Op::LogicOr => each!(|a, b| a | b),
        Op::Xor => each!(|a, b| a ^ b),
        Op::Eq => each!(|a, b| i64::from(a == b)),
        Op::Ne => each!(|a, b| i64::from(a != b)),
        Op::Cast if result != Scalar::Bool => out.copy_from_slice(a),
        Op::Shl => each!(|a, b| a << (b & low_bits)),
        Op::Select => (0..length).for_each(|at| {
            out[at] = if a[at] != 0 {
                operands[1].values[at]
            } else {
                b[at]
            }
        }),
        Op::Shr if is_ordered_as_i64 => each!(|a, b| a >> (b & low_bits)),
        Op::Min if is_ordered_as_i64 => each!(i64::min),
        Op::Max if is_ordered_as_i64 => each!(i64::max),
        Op::Lt if is_ordered_as_i64 => each!(|a, b| i64::from(a < b)),
        Op::Le if is_ordered_as_i64 => each!(|a, b| i64::from(a <= b)),
        Op::Gt if is_ordered_as_i64 => each!(|a, b| i64::from(a > b)),
        Op::Ge if is_ordered_as_i64 => each!(|a, b| i64::from(a >= b)),
        Op::Div if is_ordered_as_i64 => {
            each!(|a: i64, b| if b == 0 { 0 } else { a.wrapping_div(b) })
        }
        Op::Rem if is_ordered_as_i64 => {
            each!(|a: i64, b| if b == 0 { 0 } else { a.wrapping_rem(b) })
        }
        _ => one_by_one(op, result, operands, out),
    }
    wrap(out, result);
}

/// The column of the last of `operations`. They come operands first, and rest on `inputs` and constants alone.
pub fn run(
    arena: &Arena,
    operations: impl ExactSizeIterator<Item = Id>,
    inputs: &[(Id, &[i64])],
) -> Option<Vec<i64>> {
    let length = inputs.first()?.1.len();
    let mut ids: SmallVec<[Id; 32]> = inputs.iter().map(|&(id, _)| id).collect();
    let mut table = Vec::with_capacity((ids.len() + 2 * operations.len()) * length);
    inputs
        .iter()
        .for_each(|(_, values)| table.extend_from_slice(values));
    for id in operations.filter(|&id| arena.op(id) != Op::Const) {
        let (args, mut starts) = (arena.args(id), [0; 3]);
        for (start, &arg) in starts.get_mut(..args.len())?.iter_mut().zip(args) {
            let known = ids.iter().position(|&own| own == arg);
            *start = known.unwrap_or(ids.len()) * length;
            if known.is_none() {
                table.resize(table.len() + length, arena.int_value(arg)? as i64);
                ids.push(arg);
            }
        }
        table.resize(table.len() + length, 0);
        let (earlier, out) = table.split_at_mut(ids.len() * length);
        let column = |at: usize| Column {
            scalar: arena.scalar(*args.get(at).unwrap_or(&id)),
            values: &earlier[starts[at]..],
        };
        apply(
            arena.op(id),
            arena.scalar(id),
            &[0, 1, 2].map(column)[..args.len()],
            out,
        );
        ids.push(id);
    }
    table.drain(..table.len() - length);
    Some(table)
}

fn one_by_one(op: Op, result: Scalar, operands: &[Column], out: &mut [i64]) {
    let mut values = [Value::from_bool(false); 3];
    for (at, entry) in out.iter_mut().enumerate() {
        for (value, operand) in values.iter_mut().zip(operands) {
            *value = Value::from_int(operand.scalar, operand.values[at].into());
        }
        *entry = super::apply(op, result, &values[..operands.len()]).bits as i64;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Kinds;

    fn entries(scalar: Scalar) -> Vec<i64> {
        let ends = [scalar.signed().least(), scalar.signed().greatest()].map(|end| end as i64);
        let near = [0, 7, 8, 32, 64, 0x5a5a_1234_8765_4321, ends[0], ends[1]];
        let mut entries: Vec<i64> = near
            .iter()
            .flat_map(|near| (-2..=2).map(|by| near.wrapping_add(by)))
            .collect();
        wrap(&mut entries, scalar);
        entries
    }

    fn assert_agrees(op: Op, result: Scalar, scalars: &[Scalar]) {
        let count = entries(result).len();
        let stride = |position: usize| {
            if position + 1 == scalars.len() {
                1
            } else {
                count - position
            }
        };
        let values: Vec<Vec<i64>> = (scalars.iter().map(|&scalar| entries(scalar)).enumerate())
            .map(|(position, own)| {
                (0..count * count)
                    .map(|at| own[at / stride(position) % count])
                    .collect()
            })
            .collect();
        let operands: Vec<Column> = scalars
            .iter()
            .zip(&values)
            .map(|(&scalar, values)| Column { scalar, values })
            .collect();
        let (mut found, mut expected) = (vec![0; count * count], vec![0; count * count]);
        apply(op, result, &operands, &mut found);
        one_by_one(op, result, &operands, &mut expected);
        wrap(&mut expected, result);
        assert!(found == expected, "{op:?} of {scalars:?} as {result}");
    }

    #[test]
    fn columns_agree_with_the_evaluator() {
        use Op::*;
        for scalar in Kinds::BITS.scalars() {
            let on_two = [
                Add, Sub, Mul, Div, Rem, And, Or, Xor, Min, Max, Eq, Ne, Lt, Le, Gt, Ge,
            ];
            for op in on_two.into_iter().filter(|op| op.domain().has(scalar)) {
                assert_agrees(
                    op,
                    if op.is_comparison() {
                        Scalar::Bool
                    } else {
                        scalar
                    },
                    &[scalar, scalar],
                );
            }
            for op in [Neg, Not].into_iter().filter(|op| op.domain().has(scalar)) {
                assert_agrees(op, scalar, &[scalar]);
            }
            assert_agrees(Select, scalar, &[Scalar::Bool, scalar, scalar]);
            for other in Kinds::BITS.scalars() {
                assert_agrees(Cast, other, &[scalar]);
                for op in [Shl, Shr]
                    .into_iter()
                    .filter(|_| scalar.is_int() && other.is_int())
                {
                    assert_agrees(op, scalar, &[scalar, other]);
                }
            }
        }
    }
}
