//! The complex operations that `ir::derived` cannot define from real ones.

use crate::ir::{Op, Scalar, Value};

pub(super) fn apply(op: Op, args: &[Value]) -> Value {
    let (real, imag) = args[0].parts();
    match op {
        Op::Real => real,
        Op::Imag => imag,
        Op::Abs if real.scalar == Scalar::F32 => Value::from_float(
            real.scalar,
            libm::hypotf(real.float() as f32, imag.float() as f32).into(),
        ),
        Op::Abs => Value::from_float(real.scalar, libm::hypot(real.float(), imag.float())),
        Op::Pow => power(args[0], args[1]),
        _ => unreachable!("{op:?} is no operation on complex numbers"),
    }
}

fn power(base: Value, exponent: Value) -> Value {
    let scalar = base.scalar;
    let floats = |value: Value| (value.parts().0.float(), value.parts().1.float());
    let ((a, b), (c, d)) = (floats(base), floats(exponent));
    if d == 0.0 && c.fract() == 0.0 && c.abs() <= u64::MAX as f64 {
        let product = whole_power(base, c.abs() as u64);
        return if c < 0.0 {
            super::apply(Op::Div, scalar, &[Value::whole(scalar, 1), product])
        } else {
            product
        };
    }
    if a == 0.0 && b == 0.0 && c > 0.0 {
        return Value::zero(scalar);
    }
    let (log_size, angle) = (libm::log(libm::hypot(a, b)), libm::atan2(b, a));
    let (size, angle) = (
        libm::exp(c * log_size - d * angle),
        d * log_size + c * angle,
    );
    let part = |value: f64| Value::from_float(scalar.part(), size * value);
    Value::from_parts(part(libm::cos(angle)), part(libm::sin(angle)))
}

/// Squares and multiplies. No factor is 1, which would turn an infinite part into NaN.
fn whole_power(mut base: Value, mut exponent: u64) -> Value {
    let multiply = |a: Value, b: Value| super::apply(Op::Mul, a.scalar, &[a, b]);
    let mut product: Option<Value> = None;
    while exponent != 0 {
        if exponent & 1 == 1 {
            product = Some(product.map_or(base, |product| multiply(product, base)));
        }
        base = multiply(base, base);
        exponent >>= 1;
    }
    product.unwrap_or(Value::whole(base.scalar, 1))
}
