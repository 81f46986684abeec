//! Complex arithmetic, defined on the parts. The operands are `a + bi` and `c + di` throughout.
//!
//! `abs`, `**` and taking a part are core operations.

use super::{Builder, Machine, complex_functions};
use crate::ir::{Op, Scalar};

/// The real and the imaginary part of a number.
pub(super) type Parts<M> = [<M as Machine>::Word; 2];

pub(super) fn expand<M: Machine>(
    builder: &mut Builder<M>,
    op: Op,
    result: Scalar,
    args: &[M::Word],
) -> Option<M::Word> {
    use Op::*;
    if let Some(function) = complex_functions::definition(op) {
        let operand = split(builder, args[0]);
        let parts = function(builder, operand);
        return Some(builder.machine.apply(Complex, result, &parts));
    }
    if !matches!(op, Add | Sub | Mul | Div | Neg | Conj | Eq | Ne | Cast) {
        return None;
    }
    // An operation with one operand has it as both the first and the last.
    let first = split(builder, args[0]);
    let last = split(builder, args[args.len() - 1]);

    if result.is_complex() {
        let parts = arithmetic(builder, op, result, first, last);
        Some(builder.machine.apply(Complex, result, &parts))
    } else {
        Some(test(builder, op, first, last))
    }
}

fn split<M: Machine>(builder: &mut Builder<M>, number: M::Word) -> Parts<M> {
    let real = builder.op(Op::Real, &[number]);
    let imag = builder.op(Op::Imag, &[number]);
    [real, imag]
}

/// The operations that give a complex number.
fn arithmetic<M: Machine>(
    builder: &mut Builder<M>,
    op: Op,
    result: Scalar,
    [a, b]: Parts<M>,
    [c, d]: Parts<M>,
) -> Parts<M> {
    match op {
        Op::Add | Op::Sub => [builder.op(op, &[a, c]), builder.op(op, &[b, d])],
        Op::Mul => {
            let real = builder.join_products(Op::Sub, [a, c], [b, d]);
            let imag = builder.join_products(Op::Add, [a, d], [b, c]);
            [real, imag]
        }
        Op::Div => smith_quotient(builder, [a, b], [c, d]),
        Op::Neg => [builder.op(Op::Neg, &[a]), builder.op(Op::Neg, &[b])],
        Op::Conj => [a, builder.op(Op::Neg, &[b])],
        Op::Cast => [
            builder.cast(a, result.part()),
            builder.cast(b, result.part()),
        ],
        _ => unreachable!("{op:?} gives no complex number"),
    }
}

/// `==`, `!=` and the conversion to `bool`, which is true if either part is not zero.
fn test<M: Machine>(
    builder: &mut Builder<M>,
    op: Op,
    [a, b]: Parts<M>,
    [c, d]: Parts<M>,
) -> M::Word {
    let of_parts = if op == Op::Cast {
        [builder.cast(a, Scalar::Bool), builder.cast(b, Scalar::Bool)]
    } else {
        [builder.test(op, &[a, c]), builder.test(op, &[b, d])]
    };
    let join = if op == Op::Eq { Op::And } else { Op::Or };
    builder.test(join, &of_parts)
}

/// Complex division by Smith's method.
///
/// The textbook quotient divides by `c² + d²`, which overflows long before the quotient does.
/// Smith divides through by the divisor's larger part, so that nothing is squared:
///
/// ```text
/// |c| >= |d|:  r = d / c,  ((a + br) + (b - ar)i) / (c + dr)
/// otherwise:   r = c / d,  ((ar + b) + (br - a)i) / (d + cr)
/// ```
///
/// A machine cannot branch, so both dividends are computed and `?:` chooses.
fn smith_quotient<M: Machine>(
    builder: &mut Builder<M>,
    [a, b]: Parts<M>,
    [c, d]: Parts<M>,
) -> Parts<M> {
    let c_size = builder.op(Op::Abs, &[c]);
    let d_size = builder.op(Op::Abs, &[d]);
    let is_c_larger = builder.test(Op::Ge, &[c_size, d_size]);
    let large = builder.op(Op::Select, &[is_c_larger, c, d]);
    let small = builder.op(Op::Select, &[is_c_larger, d, c]);

    let ratio = builder.op(Op::Div, &[small, large]);
    let a_scaled = builder.op(Op::Mul, &[a, ratio]);
    let b_scaled = builder.op(Op::Mul, &[b, ratio]);
    let small_scaled = builder.op(Op::Mul, &[small, ratio]);
    let divisor = builder.op(Op::Add, &[large, small_scaled]);

    let real_if_c = builder.op(Op::Add, &[a, b_scaled]);
    let real_if_d = builder.op(Op::Add, &[a_scaled, b]);
    let imag_if_c = builder.op(Op::Sub, &[b, a_scaled]);
    let imag_if_d = builder.op(Op::Sub, &[b_scaled, a]);

    let real_dividend = builder.op(Op::Select, &[is_c_larger, real_if_c, real_if_d]);
    let real = builder.op(Op::Div, &[real_dividend, divisor]);
    let imag_dividend = builder.op(Op::Select, &[is_c_larger, imag_if_c, imag_if_d]);
    let imag = builder.op(Op::Div, &[imag_dividend, divisor]);
    [real, imag]
}
