//! Operations that are defined in terms of simpler ones.
//!
//! The definitions are generic, so the evaluator, the analyses and anything else that gives the core
//! operations a meaning get the same meaning for these.

use super::{Op, Scalar, Value};

/// Something that can compute with the core operations.
pub trait Machine {
    type Word: Copy;

    fn constant(&mut self, value: Value) -> Self::Word;

    /// Applies `op` to `operands`, for a result of type `result`.
    fn apply(&mut self, op: Op, result: Scalar, operands: &[Self::Word]) -> Self::Word;
}

/// Computes `op` from simpler operations, or returns `None` where it is a core operation on `operand` types.
pub fn expand<M: Machine>(
    machine: &mut M,
    op: Op,
    operand: Scalar,
    result: Scalar,
    args: &[M::Word],
) -> Option<M::Word> {
    let mut at = Typed {
        machine,
        scalar: operand.part(),
    };
    if operand.is_complex() {
        return complex(&mut at, op, result, args);
    }
    Some(match (op, args) {
        (Op::Clamp, &[x, low, high]) => {
            let raised = at.op(Op::Max, &[x, low]);
            at.op(Op::Min, &[raised, high])
        }
        (Op::Sat, &[x]) => {
            let (zero, one) = (at.whole(0), at.whole(1));
            at.op(Op::Clamp, &[x, zero, one])
        }
        (Op::Lerp, &[a, b, t]) => {
            let one = at.whole(1);
            let rest = at.op(Op::Sub, &[one, t]);
            at.products(Op::Add, [a, rest], [b, t])
        }
        (Op::Rcp, &[x]) => {
            let one = at.whole(1);
            at.op(Op::Div, &[one, x])
        }
        (Op::Rsqrt, &[x]) => {
            let root = at.op(Op::Sqrt, &[x]);
            at.op(Op::Rcp, &[root])
        }
        (Op::Fract, &[x]) => {
            let whole = at.op(Op::Floor, &[x]);
            at.op(Op::Sub, &[x, whole])
        }
        (Op::Real | Op::Conj, &[x]) => x,
        (Op::Imag, _) => at.whole(0),
        (Op::FromReal, &[x]) => at.machine.apply(Op::Cast, result, &[x]),
        (Op::Cast, &[x]) if result.is_complex() => {
            at.scalar = result.part();
            let parts = [at.op(Op::Cast, &[x]), at.whole(0)];
            at.machine.apply(Op::Complex, result, &parts)
        }
        (Op::Pack, &[low, high]) => {
            at.scalar = result;
            let (low, high, half) = (
                at.op(Op::Cast, &[low]),
                at.op(Op::Cast, &[high]),
                at.whole(operand.bits() as i32),
            );
            let raised = at.op(Op::Shl, &[high, half]);
            at.op(Op::Or, &[low, raised])
        }
        (Op::UnpackLow, &[x]) => at.machine.apply(Op::Cast, result, &[x]),
        (Op::UnpackHigh, &[x]) => {
            let half = at.whole(result.bits() as i32);
            let lowered = at.op(Op::Shr, &[x, half]);
            at.machine.apply(Op::Cast, result, &[lowered])
        }
        _ => return None,
    })
}

/// Complex arithmetic on the parts. `abs`, `**` and taking parts are core operations.
fn complex<M: Machine>(
    at: &mut Typed<M>,
    op: Op,
    result: Scalar,
    args: &[M::Word],
) -> Option<M::Word> {
    if !matches!(
        op,
        Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Neg | Op::Conj | Op::Eq | Op::Ne | Op::Cast
    ) {
        return None;
    }
    let mut parts = |z: M::Word| (at.op(Op::Real, &[z]), at.op(Op::Imag, &[z]));
    let ((a, b), (c, d)) = (parts(args[0]), parts(args[args.len() - 1]));
    let parts = match op {
        Op::Add | Op::Sub => [at.op(op, &[a, c]), at.op(op, &[b, d])],
        Op::Mul => [
            at.products(Op::Sub, [a, c], [b, d]),
            at.products(Op::Add, [a, d], [b, c]),
        ],
        Op::Div => smith_quotient(at, [a, b], [c, d]),
        Op::Neg => [at.op(op, &[a]), at.op(op, &[b])],
        Op::Conj => [a, at.op(Op::Neg, &[b])],
        Op::Cast if result.is_complex() => {
            [a, b].map(|part| at.machine.apply(op, result.part(), &[part]))
        }
        _ => {
            let tests = if op == Op::Cast {
                [a, b].map(|part| at.test(op, &[part]))
            } else {
                [at.test(op, &[a, c]), at.test(op, &[b, d])]
            };
            return Some(at.test(if op == Op::Eq { Op::And } else { Op::Or }, &tests));
        }
    };
    Some(at.machine.apply(Op::Complex, result, &parts))
}

/// Smith's method divides through by the divisor's larger part, so that no square overflows.
fn smith_quotient<M: Machine>(
    at: &mut Typed<M>,
    [a, b]: [M::Word; 2],
    [c, d]: [M::Word; 2],
) -> [M::Word; 2] {
    let sizes = [at.op(Op::Abs, &[c]), at.op(Op::Abs, &[d])];
    let wide = at.test(Op::Ge, &sizes);
    let (large, small) = (
        at.op(Op::Select, &[wide, c, d]),
        at.op(Op::Select, &[wide, d, c]),
    );
    let ratio = at.op(Op::Div, &[small, large]);
    let [a_scaled, b_scaled, small_scaled] =
        [a, b, small].map(|part| at.op(Op::Mul, &[part, ratio]));
    let divisor = at.op(Op::Add, &[large, small_scaled]);
    let real = [
        at.op(Op::Add, &[a, b_scaled]),
        at.op(Op::Add, &[a_scaled, b]),
    ];
    let imag = [
        at.op(Op::Sub, &[b, a_scaled]),
        at.op(Op::Sub, &[b_scaled, a]),
    ];
    [real, imag].map(|[if_wide, if_tall]| {
        let dividend = at.op(Op::Select, &[wide, if_wide, if_tall]);
        at.op(Op::Div, &[dividend, divisor])
    })
}

/// A machine, with the type that most of a definition computes in.
struct Typed<'a, M> {
    machine: &'a mut M,
    scalar: Scalar,
}

impl<M: Machine> Typed<'_, M> {
    fn op(&mut self, op: Op, operands: &[M::Word]) -> M::Word {
        self.machine.apply(op, self.scalar, operands)
    }

    fn test(&mut self, op: Op, operands: &[M::Word]) -> M::Word {
        self.machine.apply(op, Scalar::Bool, operands)
    }

    fn whole(&mut self, value: i32) -> M::Word {
        self.machine.constant(Value::whole(self.scalar, value))
    }

    /// Two products, joined by `op`.
    fn products(&mut self, op: Op, first: [M::Word; 2], second: [M::Word; 2]) -> M::Word {
        let products = [self.op(Op::Mul, &first), self.op(Op::Mul, &second)];
        self.op(op, &products)
    }
}
