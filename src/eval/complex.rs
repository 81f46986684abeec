//! The complex operations that `ir::derived` cannot define from real ones: parts, `abs` and `**`.

use crate::ir::{Op, Scalar, Value};

pub(super) fn apply(op: Op, args: &[Value]) -> Value {
    let (real, imag) = args[0].parts();
    match op {
        Op::Real => real,
        Op::Imag => imag,
        Op::Abs => modulus(real, imag),
        Op::Pow => power(args[0], args[1]),
        _ => unreachable!("{op:?} is no operation on complex numbers"),
    }
}

fn modulus(real: Value, imag: Value) -> Value {
    let modulus = match real.scalar {
        Scalar::F32 => libm::hypotf(real.float() as f32, imag.float() as f32).into(),
        _ => libm::hypot(real.float(), imag.float()),
    };
    Value::from_float(real.scalar, modulus)
}

/// `(a + bi) ** (c + di)`: by multiplying where the exponent is whole, and else in polar form.
fn power(base: Value, exponent: Value) -> Value {
    let scalar = base.scalar;
    let (a, b) = float_parts(base);
    let (c, d) = float_parts(exponent);

    let is_whole = d == 0.0 && c.fract() == 0.0 && c.abs() <= u64::MAX as f64;
    if is_whole {
        let product = whole_power(base, c.abs() as u64);
        if c < 0.0 {
            return super::apply(Op::Div, scalar, &[Value::whole(scalar, 1), product]);
        }
        return product;
    }
    if a == 0.0 && b == 0.0 && c > 0.0 {
        return Value::zero(scalar);
    }

    // The power is exp(exponent * log(base)), and log(base) is log_modulus + argument * i.
    let log_modulus = libm::log(libm::hypot(a, b));
    let argument = libm::atan2(b, a);
    let size = libm::exp(c * log_modulus - d * argument);
    let angle = d * log_modulus + c * argument;
    let real = Value::from_float(scalar.part(), size * libm::cos(angle));
    let imag = Value::from_float(scalar.part(), size * libm::sin(angle));
    Value::from_parts(real, imag)
}

fn float_parts(value: Value) -> (f64, f64) {
    let (real, imag) = value.parts();
    (real.float(), imag.float())
}

/// Square-and-multiply. The product does not start from 1, since multiplying an infinite part by
/// the zero in `1 + 0i` would give NaN.
fn whole_power(base: Value, mut exponent: u64) -> Value {
    let multiply = |a: Value, b: Value| super::apply(Op::Mul, base.scalar, &[a, b]);
    let mut product = None;
    let mut square = base;
    while exponent != 0 {
        if exponent & 1 == 1 {
            product = match product {
                Some(earlier) => Some(multiply(earlier, square)),
                None => Some(square),
            };
        }
        square = multiply(square, square);
        exponent >>= 1;
    }
    product.unwrap_or(Value::whole(base.scalar, 1))
}
