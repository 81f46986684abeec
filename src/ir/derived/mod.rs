//! Derived operations: those that are defined in terms of simpler ones.
//!
//! `clamp(x, lo, hi)` is `min(max(x, lo), hi)`. Each definition is written once, against the trait
//! [`Machine`], and every interpreter of the IR runs it with words of its own: values in the
//! evaluator, facts in the analyses, terms in the prover, code in the emitters. So they cannot
//! disagree on a derived operation, and each needs to know only the core ones.
//! A definition may use other derived operations, but never itself at the same types.

mod complex;
mod complex_functions;

use super::{Op, Scalar, Value};

/// An interpreter of the core operations.
pub trait Machine {
    /// What the interpreter has in place of a value.
    type Word: Copy;

    fn constant(&mut self, value: Value) -> Self::Word;

    /// Applies `op` to `operands`, for a result of type `result`.
    fn apply(&mut self, op: Op, result: Scalar, operands: &[Self::Word]) -> Self::Word;
}

/// Computes `op` from simpler operations, where its first operand has the type `operand`.
/// Returns `None` if it is a core operation on that type.
pub fn expand<M: Machine>(
    machine: &mut M,
    op: Op,
    operand: Scalar,
    result: Scalar,
    args: &[M::Word],
) -> Option<M::Word> {
    let mut builder = Builder {
        machine,
        scalar: operand.part(),
    };
    if operand.is_complex() {
        complex::expand(&mut builder, op, result, args)
    } else {
        expand_real(&mut builder, op, result, args)
    }
}

fn expand_real<M: Machine>(
    builder: &mut Builder<M>,
    op: Op,
    result: Scalar,
    args: &[M::Word],
) -> Option<M::Word> {
    let word = match (op, args) {
        (Op::Clamp, &[x, low, high]) => {
            let raised = builder.op(Op::Max, &[x, low]);
            builder.op(Op::Min, &[raised, high])
        }
        (Op::Sat, &[x]) => {
            let zero = builder.whole(0);
            let one = builder.whole(1);
            builder.op(Op::Clamp, &[x, zero, one])
        }
        (Op::Lerp, &[a, b, t]) => {
            let one = builder.whole(1);
            let rest = builder.op(Op::Sub, &[one, t]);
            builder.join_products(Op::Add, [a, rest], [b, t])
        }
        (Op::Rcp, &[x]) => {
            let one = builder.whole(1);
            builder.op(Op::Div, &[one, x])
        }
        (Op::Rsqrt, &[x]) => {
            let root = builder.op(Op::Sqrt, &[x]);
            builder.op(Op::Rcp, &[root])
        }
        (Op::Fract, &[x]) => {
            let whole = builder.op(Op::Floor, &[x]);
            builder.op(Op::Sub, &[x, whole])
        }

        // A real number is a complex one whose imaginary part is zero.
        (Op::Real | Op::Conj, &[x]) => x,
        (Op::Imag, _) => builder.whole(0),
        (Op::FromReal, &[x]) => builder.cast(x, result),
        (Op::Cast, &[x]) if result.is_complex() => {
            let real = builder.cast(x, result.part());
            let imag = builder.machine.constant(Value::zero(result.part()));
            builder.machine.apply(Op::Complex, result, &[real, imag])
        }

        (Op::Pack, &[low, high]) => {
            let half_width = builder.scalar.bits();
            builder.scalar = result;
            let low = builder.cast(low, result);
            let high = builder.cast(high, result);
            let count = builder.whole(half_width as i32);
            let raised = builder.op(Op::Shl, &[high, count]);
            builder.op(Op::Or, &[low, raised])
        }
        (Op::UnpackLow, &[x]) => builder.cast(x, result),
        (Op::UnpackHigh, &[x]) => {
            let count = builder.whole(result.bits() as i32);
            let lowered = builder.op(Op::Shr, &[x, count]);
            builder.cast(lowered, result)
        }
        _ => return None,
    };
    Some(word)
}

/// A machine, with the real type that most of a definition computes in.
struct Builder<'a, M> {
    machine: &'a mut M,
    scalar: Scalar,
}

impl<M: Machine> Builder<'_, M> {
    /// An operation whose result has the builder's type.
    fn op(&mut self, op: Op, operands: &[M::Word]) -> M::Word {
        self.machine.apply(op, self.scalar, operands)
    }

    /// An operation whose result is a `bool`.
    fn test(&mut self, op: Op, operands: &[M::Word]) -> M::Word {
        self.machine.apply(op, Scalar::Bool, operands)
    }

    fn cast(&mut self, word: M::Word, result: Scalar) -> M::Word {
        self.machine.apply(Op::Cast, result, &[word])
    }

    /// A whole number, in the builder's type.
    fn whole(&mut self, value: i32) -> M::Word {
        self.machine.constant(Value::whole(self.scalar, value))
    }

    /// The product of `first` and the product of `second`, joined by `op`.
    fn join_products(&mut self, op: Op, first: [M::Word; 2], second: [M::Word; 2]) -> M::Word {
        let first = self.op(Op::Mul, &first);
        let second = self.op(Op::Mul, &second);
        self.op(op, &[first, second])
    }
}
