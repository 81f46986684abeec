//! The core operations on floats, as IEEE 754 has them, rounding to nearest with ties to even.
//!
//! `+ - * /` and `sqrt` are computed in `f64` and then rounded to the type. In `f16` and `f32` that
//! equals rounding once, because `f64` has more than twice their precision. The functions of the
//! math library come from the `libm` crate, so that they give the same bits on every machine.

use crate::ir::{FloatOp, Scalar, Value};
use rustc_apfloat::Float;
use rustc_apfloat::ieee::Single;

pub(super) fn apply(op: FloatOp, result: Scalar, args: &[Value]) -> Value {
    let first = args[0];
    let last = args[args.len() - 1];
    let a = first.float();
    let b = last.float();
    let sign = Value::sign_bit(first.scalar);
    // `f16` uses the functions of `f32`.
    let library = |in_f32: fn(f32) -> f32, in_f64: fn(f64) -> f64| match result.bits() {
        64 => in_f64(a),
        _ => in_f32(a as f32).into(),
    };

    let unrounded = match op {
        // These three touch the sign bit alone, so a NaN keeps its other bits.
        FloatOp::Neg => return Value::from_bits(result, first.bits ^ sign),
        FloatOp::Abs => return Value::from_bits(result, first.bits & !sign),
        FloatOp::Copysign => {
            return Value::from_bits(result, (first.bits & !sign) | (last.bits & sign));
        }

        FloatOp::Eq => return Value::from_bool(a == b),
        FloatOp::Ne => return Value::from_bool(a != b),
        FloatOp::Lt => return Value::from_bool(a < b),
        FloatOp::Le => return Value::from_bool(a <= b),
        FloatOp::Gt => return Value::from_bool(a > b),
        FloatOp::Ge => return Value::from_bool(a >= b),
        FloatOp::IsNan => return Value::from_bool(a.is_nan()),
        FloatOp::IsInf => return Value::from_bool(a.is_infinite()),

        FloatOp::Add => a + b,
        FloatOp::Sub => a - b,
        FloatOp::Mul => a * b,
        FloatOp::Div => a / b,
        FloatOp::Rem => libm::fmod(a, b),
        FloatOp::Sqrt => a.sqrt(),
        FloatOp::Fma => fused_multiply_add(first, args[1], last),

        FloatOp::Min | FloatOp::Max if a.is_nan() => b,
        FloatOp::Min | FloatOp::Max if b.is_nan() => a,
        // In the total order -0.0 is below 0.0.
        FloatOp::Min => std::cmp::min_by(a, b, f64::total_cmp),
        FloatOp::Max => std::cmp::max_by(a, b, f64::total_cmp),
        FloatOp::Sign if a.is_nan() => 0.0,
        FloatOp::Sign if a == 0.0 => a,
        FloatOp::Sign => a.signum(),

        FloatOp::Floor => a.floor(),
        FloatOp::Ceil => a.ceil(),
        FloatOp::Trunc => a.trunc(),
        FloatOp::Round => a.round_ties_even(),

        FloatOp::Pow if result.bits() == 64 => libm::pow(a, b),
        FloatOp::Pow => libm::powf(a as f32, b as f32).into(),
        FloatOp::Exp => library(libm::expf, libm::exp),
        FloatOp::Exp2 => library(libm::exp2f, libm::exp2),
        FloatOp::Log => library(libm::logf, libm::log),
        FloatOp::Log2 => library(libm::log2f, libm::log2),
        FloatOp::Sin => library(libm::sinf, libm::sin),
        FloatOp::Cos => library(libm::cosf, libm::cos),
        FloatOp::Tan => library(libm::tanf, libm::tan),
        FloatOp::Atan => library(libm::atanf, libm::atan),
        FloatOp::Asin => library(libm::asinf, libm::asin),
        FloatOp::Acos => library(libm::acosf, libm::acos),
        FloatOp::Sinh => library(libm::sinhf, libm::sinh),
        FloatOp::Cosh => library(libm::coshf, libm::cosh),
        FloatOp::Tanh => library(libm::tanhf, libm::tanh),
        FloatOp::Asinh => library(libm::asinhf, libm::asinh),
        // The library gives a number for some negative operands.
        FloatOp::Acosh if a < 1.0 => f64::NAN,
        FloatOp::Acosh => library(libm::acoshf, libm::acosh),
        FloatOp::Atanh => library(libm::atanhf, libm::atanh),
        FloatOp::Log10 => library(libm::log10f, libm::log10),
        FloatOp::Log1p => library(libm::log1pf, libm::log1p),
        FloatOp::Expm1 => library(libm::expm1f, libm::expm1),
        FloatOp::Cbrt => library(libm::cbrtf, libm::cbrt),
        FloatOp::Erf => library(libm::erff, libm::erf),
        FloatOp::Atan2 if result.bits() == 64 => libm::atan2(a, b),
        FloatOp::Atan2 => libm::atan2f(a as f32, b as f32).into(),
        FloatOp::Hypot if result.bits() == 64 => libm::hypot(a, b),
        FloatOp::Hypot => libm::hypotf(a as f32, b as f32).into(),
    };
    Value::from_float(result, unrounded)
}

/// `value` in a type that is not complex. An integer truncates and saturates, and is 0 for NaN.
pub(super) fn convert(value: f64, result: Scalar) -> Value {
    if result == Scalar::Bool {
        Value::from_bool(value != 0.0)
    } else if result.is_int() {
        let truncated = value as i128;
        Value::from_int(result, truncated.clamp(result.least(), result.greatest()))
    } else {
        Value::from_float(result, value)
    }
}

/// An `f64` that rounds to what `a * b + c` gives in the operands' type when it is rounded once.
fn fused_multiply_add(a: Value, b: Value, c: Value) -> f64 {
    if a.scalar != Scalar::F32 {
        // For `f16`, the `f64` result is exact wherever it lies near a tie.
        return libm::fma(a.float(), b.float(), c.float());
    }
    // On a processor with no such instruction, libm's `fmaf` rounds a subnormal result twice.
    let single = |value: Value| Single::from_bits(value.bits);
    let sum = single(a).mul_add(single(b), single(c)).value;
    Value::from_bits(Scalar::F32, sum.to_bits()).float()
}
