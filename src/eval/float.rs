//! The core operations on floats.
//!
//! `+ - * /` and `sqrt` are computed in `f64` and rounded. That equals one rounding in `f16` and `f32`,
//! because `f64` has more than twice their precision.

use crate::ir::{Op, Scalar, Value};
use rustc_apfloat::Float;
use rustc_apfloat::ieee::Single;

pub(super) fn apply(op: Op, result: Scalar, args: &[Value]) -> Value {
    let (first, last) = (args[0], args[args.len() - 1]);
    let (a, b, sign) = (first.float(), last.float(), Value::sign_bit(first.scalar));
    let value = match op {
        Op::Neg => return Value::from_bits(result, first.bits ^ sign),
        Op::Abs => return Value::from_bits(result, first.bits & !sign),
        Op::Copysign => return Value::from_bits(result, first.bits & !sign | last.bits & sign),
        Op::Cast if result.is_int() => {
            return Value::from_int(result, (a as i128).clamp(result.least(), result.greatest()));
        }
        _ if result == Scalar::Bool => return Value::from_bool(test(op, a, b)),
        Op::Cast => a,
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        Op::Div => a / b,
        Op::Rem => libm::fmod(a, b),
        Op::Sqrt => a.sqrt(),
        Op::Min | Op::Max if a.is_nan() => b,
        Op::Min | Op::Max if b.is_nan() || a.total_cmp(&b).is_lt() == (op == Op::Min) => a,
        Op::Min | Op::Max => b,
        Op::Sign if a.is_nan() => 0.0,
        Op::Sign if a == 0.0 => a,
        Op::Sign => a.signum(),
        Op::Floor => a.floor(),
        Op::Ceil => a.ceil(),
        Op::Trunc => a.trunc(),
        Op::Round => a.round_ties_even(),
        // On a processor with no such instruction, libm's `fmaf` rounds a subnormal result twice.
        Op::Fma if result == Scalar::F32 => {
            let [a, b, c] = [first, args[1], last].map(|value| Single::from_bits(value.bits));
            Value::from_bits(result, a.mul_add(b, c).value.to_bits()).float()
        }
        // For `f16`, the `f64` result is exact wherever it lies near a tie.
        Op::Fma => libm::fma(a, args[1].float(), b),
        _ if result.bits() == 64 => library_f64(op, a, b),
        _ => library_f32(op, a as f32, b as f32).into(),
    };
    Value::from_float(result, value)
}

fn test(op: Op, a: f64, b: f64) -> bool {
    match op {
        Op::Eq => a == b,
        Op::Ne => a != b,
        Op::Lt => a < b,
        Op::Le => a <= b,
        Op::Gt => a > b,
        Op::Ge => a >= b,
        Op::IsNan => a.is_nan(),
        Op::IsInf => a.is_infinite(),
        Op::Cast => a != 0.0,
        _ => unreachable!("{op:?} is no test of floats"),
    }
}

macro_rules! library {
    ($name:ident, $float:ty, $pow:ident, $($op:ident $function:ident),*) => {
        fn $name(op: Op, a: $float, b: $float) -> $float {
            match op {
                Op::Pow => libm::$pow(a, b),
                $(Op::$op => libm::$function(a),)*
                _ => unreachable!("{op:?} is no operation on floats"),
            }
        }
    };
}

library!(library_f64, f64, pow, Exp exp, Exp2 exp2, Log log, Log2 log2, Sin sin, Cos cos, Tan tan, Atan atan);
library!(library_f32, f32, powf, Exp expf, Exp2 exp2f, Log logf, Log2 log2f, Sin sinf, Cos cosf, Tan tanf, Atan atanf);
