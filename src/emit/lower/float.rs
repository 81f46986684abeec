//! The float operations that C and LLVM lack, or define otherwise at NaN and at the zeros.

use super::Lowering;
use crate::ir::derived::Machine;
use crate::ir::{FloatOp, Id, Ids, Op, Scalar, Value};

impl Lowering {
    /// `op` on floats of type `scalar`, written out. `None` if it is an instruction as it stands.
    pub(super) fn float(&mut self, op: FloatOp, scalar: Scalar, args: &[Id]) -> Option<Id> {
        use FloatOp::*;
        let a = args[0];
        let written_out = match op {
            Min | Max => self.extremum(op, a, args[1]),
            Sign => self.float_sign(a),
            IsNan => self.op(Op::Ne, &[a, a]),
            IsInf => {
                let size = self.op(Op::Abs, &[a]);
                let infinity = self.constant(Value::from_float(scalar, f64::INFINITY));
                self.op(Op::Eq, &[size, infinity])
            }
            _ if scalar == Scalar::F16 => self.in_wider_type(op.into(), args),
            Add | Sub | Mul | Div | Rem | Pow | Neg | Fma | Sqrt | Abs | Copysign => return None,
            Floor | Ceil | Trunc | Round | Eq | Ne | Lt | Le | Gt | Ge => return None,
            Exp | Exp2 | Log | Log2 | Sin | Cos | Tan | Atan => return None,
            Asin | Acos | Atan2 | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh => return None,
            Log10 | Log1p | Expm1 | Cbrt | Hypot | Erf => return None,
        };
        Some(written_out)
    }

    /// `min` or `max`, which ignore a NaN and put -0.0 below 0.0.
    fn extremum(&mut self, op: FloatOp, a: Id, b: Id) -> Id {
        let scalar = self.arena.scalar(a);
        let is_min = op == FloatOp::Min;

        // Equal operands differ at most in the sign of a zero, which their bits settle.
        let word = Scalar::int(false, scalar.bits()).unwrap_or(scalar);
        let bits_of_a = self.raw(Op::Bitcast, word, &[a]);
        let bits_of_b = self.raw(Op::Bitcast, word, &[b]);
        let merged = self.op(
            if is_min { Op::Or } else { Op::And },
            &[bits_of_a, bits_of_b],
        );

        let a_wins = self.op(if is_min { Op::Lt } else { Op::Gt }, &[a, b]);
        let b_is_nan = self.op(Op::Ne, &[b, b]);
        let takes_a = self.op(Op::Or, &[a_wins, b_is_nan]);

        let are_equal = self.op(Op::Eq, &[a, b]);
        let if_equal = self.raw(Op::Bitcast, scalar, &[merged]);
        let otherwise = self.select(takes_a, a, b);
        self.select(are_equal, if_equal, otherwise)
    }

    /// A zero keeps its sign, and NaN, which passes no test, gives 0.
    fn float_sign(&mut self, value: Id) -> Id {
        let minus_one = self.like(value, -1);
        let one = self.like(value, 1);
        let mut sign = self.like(value, 0);
        for (comparison, result) in [(Op::Eq, value), (Op::Lt, minus_one), (Op::Gt, one)] {
            let test = self.with(comparison, value, 0);
            sign = self.select(test, result, sign);
        }
        sign
    }

    /// Neither language has to have arithmetic on `f16`. A wider type, rounded after each operation, gives the same.
    fn in_wider_type(&mut self, op: Op, args: &[Id]) -> Id {
        let wide = if op == Op::Fma {
            Scalar::F64
        } else {
            Scalar::F32
        };
        let mut widened = Ids::new();
        for &arg in args {
            widened.push(self.cast(arg, wide));
        }
        let result = self.op(op, &widened);
        if op.is_comparison() {
            return result;
        }
        self.cast(result, Scalar::F16)
    }
}
