//! The operations on floats, as terms.
//!
//! The same kinds of term serve for a float's bits and, under `real-math`, for a real number.
//! `real.rs` has what differs.

use super::{Lowering, Word};
use crate::ir::derived::Machine;
use crate::ir::{FloatOp, Op, Scalar, Value};
use crate::prove::term::{Kind, Rounding, Sign, Term};

impl Lowering<'_> {
    pub(super) fn float(&mut self, op: Op, result: Scalar, args: &[Word]) -> Term {
        if self.is_real
            && let Some(term) = self.real(op, result, args)
        {
            return term;
        }
        let first = args[0];
        if op == Op::Cast {
            return self.convert_float(first, result);
        }
        let Some(float_op) = FloatOp::of(op) else {
            return self.refuse_operation(op, first.scalar, result);
        };

        let a = first.term();
        let b = args[args.len() - 1].term();
        match float_op {
            FloatOp::Add => self.terms.op(Kind::FAdd, &[a, b]),
            FloatOp::Sub => {
                let negated = self.terms.op(Kind::FNeg, &[b]);
                self.terms.op(Kind::FAdd, &[a, negated])
            }
            FloatOp::Mul => self.terms.op(Kind::FMul, &[a, b]),
            FloatOp::Div => self.terms.op(Kind::FDiv, &[a, b]),
            FloatOp::Rem => self.terms.op(Kind::FRem, &[a, b]),
            FloatOp::Fma => {
                let operands = [a, args[1].term(), args[2].term()];
                self.terms.op(Kind::Fma, &operands)
            }
            FloatOp::Sqrt => self.terms.op(Kind::FSqrt, &[a]),
            FloatOp::Neg => self.terms.op(Kind::FNeg, &[a]),
            FloatOp::Abs => self.terms.op(Kind::FAbs, &[a]),
            FloatOp::Copysign => self.copysign(a, args[1]),
            FloatOp::Sign => self.float_signum(first),
            FloatOp::Min | FloatOp::Max => self.float_extreme(float_op, first.scalar, a, b),

            FloatOp::Floor => self.terms.op(Kind::FWhole(Rounding::Floor), &[a]),
            FloatOp::Ceil => self.terms.op(Kind::FWhole(Rounding::Ceil), &[a]),
            FloatOp::Trunc => self.terms.op(Kind::FWhole(Rounding::Trunc), &[a]),
            FloatOp::Round => self.terms.op(Kind::FWhole(Rounding::Round), &[a]),

            FloatOp::Eq | FloatOp::Ne | FloatOp::Lt | FloatOp::Le | FloatOp::Gt | FloatOp::Ge => {
                self.compare_floats(op, a, b)
            }
            FloatOp::IsNan => self.terms.test(Kind::IsNan, &[a]),
            FloatOp::IsInf => self.terms.test(Kind::IsInf, &[a]),

            FloatOp::Pow | FloatOp::Atan2 => self.terms.op(Kind::Library(op), &[a, b]),
            FloatOp::Hypot => {
                // The library starts by dropping the signs, and by putting the operands in order.
                let a = self.terms.op(Kind::FAbs, &[a]);
                let b = self.terms.op(Kind::FAbs, &[b]);
                self.terms.op(Kind::Library(op), &[a.min(b), a.max(b)])
            }
            FloatOp::Exp
            | FloatOp::Exp2
            | FloatOp::Log
            | FloatOp::Log2
            | FloatOp::Sin
            | FloatOp::Cos
            | FloatOp::Tan
            | FloatOp::Atan
            | FloatOp::Asin
            | FloatOp::Acos
            | FloatOp::Sinh
            | FloatOp::Cosh
            | FloatOp::Tanh
            | FloatOp::Asinh
            | FloatOp::Acosh
            | FloatOp::Atanh
            | FloatOp::Log10
            | FloatOp::Log1p
            | FloatOp::Expm1
            | FloatOp::Cbrt
            | FloatOp::Erf => self.terms.op(Kind::Library(op), &[a]),
        }
    }

    fn convert_float(&mut self, word: Word, result: Scalar) -> Term {
        if result == Scalar::Bool {
            return self.compare_with(Op::Ne, word, 0.0);
        }
        let kind = if result.is_int() {
            Kind::ToInt(Sign::of(result))
        } else {
            Kind::FConvert
        };
        self.terms.make(kind, result.bits(), &[word.term()])
    }

    fn float_constant(&mut self, scalar: Scalar, value: f64) -> Term {
        self.constant(Value::from_float(scalar, value)).term()
    }

    /// Compares `word` with a number, which is rounded to its type unless it is a real number.
    pub(super) fn compare_with(&mut self, op: Op, word: Word, value: f64) -> Term {
        let scalar = if self.is_real {
            Scalar::F64
        } else {
            word.scalar.part()
        };
        let constant = self.float_constant(scalar, value);
        self.compare_floats(op, word.term(), constant)
    }

    pub(super) fn compare_floats(&mut self, op: Op, a: Term, b: Term) -> Term {
        match op {
            Op::Eq => self.terms.test(Kind::FEq, &[a, b]),
            Op::Lt => self.terms.test(Kind::FLess, &[a, b]),
            Op::Gt => self.compare_floats(Op::Lt, b, a),
            Op::Ge => self.compare_floats(Op::Le, b, a),
            Op::Ne => {
                let is_equal = self.compare_floats(Op::Eq, a, b);
                self.terms.not(is_equal)
            }
            Op::Le if self.is_real => {
                let is_greater = self.compare_floats(Op::Gt, a, b);
                self.terms.not(is_greater)
            }
            // A NaN is not greater than anything, and is not less or equal either.
            Op::Le => {
                let is_less = self.compare_floats(Op::Lt, a, b);
                let is_equal = self.compare_floats(Op::Eq, a, b);
                self.terms.any([is_less, is_equal])
            }
            _ => unreachable!("{op:?} is no comparison"),
        }
    }

    fn copysign(&mut self, value: Term, sign_source: Word) -> Term {
        let magnitude = self.terms.op(Kind::FAbs, &[value]);
        let is_negative = if self.is_real {
            self.real_sign_bit(sign_source)
        } else {
            self.terms.is_negative(sign_source.term())
        };
        let negated = self.terms.op(Kind::FNeg, &[magnitude]);
        self.terms.select(is_negative, negated, magnitude)
    }

    /// `x > 0 ? 1 : x < 0 ? -1 : x == 0 ? x : 0`, so a zero keeps its sign and NaN gives 0.
    fn float_signum(&mut self, word: Word) -> Term {
        let x = word.term();
        let zero = self.float_constant(word.scalar, 0.0);
        let is_zero = self.compare_floats(Op::Eq, x, zero);
        let if_zero_or_nan = self.terms.select(is_zero, x, zero);

        let is_negative = self.compare_floats(Op::Lt, x, zero);
        let minus_one = self.float_constant(word.scalar, -1.0);
        let unless_positive = self.terms.select(is_negative, minus_one, if_zero_or_nan);

        let is_positive = self.compare_floats(Op::Gt, x, zero);
        let one = self.float_constant(word.scalar, 1.0);
        self.terms.select(is_positive, one, unless_positive)
    }

    /// `min` or `max`, which ignore a NaN. The operands are sorted, so that `min(x, y)` and
    /// `min(y, x)` are one term.
    fn float_extreme(&mut self, op: FloatOp, scalar: Scalar, x: Term, y: Term) -> Term {
        let a = x.min(y);
        let b = x.max(y);
        let a_is_below = self.is_below(a, b);
        let if_neither_is_nan = if op == FloatOp::Min {
            self.terms.select(a_is_below, a, b)
        } else {
            self.terms.select(a_is_below, b, a)
        };

        let a_is_nan = self.terms.test(Kind::IsNan, &[a]);
        let b_is_nan = self.terms.test(Kind::IsNan, &[b]);
        let nan = self.float_constant(scalar, f64::NAN);
        let if_a_is_nan = self.terms.select(b_is_nan, nan, b);
        let unless_a_is_nan = self.terms.select(b_is_nan, a, if_neither_is_nan);
        self.terms.select(a_is_nan, if_a_is_nan, unless_a_is_nan)
    }

    /// Orders two floats for `min` and `max`, to which -0.0 is below 0.0.
    fn is_below(&mut self, a: Term, b: Term) -> Term {
        let is_less = self.terms.test(Kind::FLess, &[a, b]);
        if self.is_real {
            return is_less;
        }
        let is_equal = self.terms.test(Kind::FEq, &[a, b]);
        let has_sign_bit = self.terms.is_negative(a);
        let wins_tie = self.terms.and(is_equal, has_sign_bit);
        self.terms.or(is_less, wins_tie)
    }
}
