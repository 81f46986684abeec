//! The core operations on complex numbers, as terms, and powers with a small whole exponent.
//!
//! Complex `+ - * /` are derived operations, which reach the prover as operations on their parts.

use super::{Lowering, Word};
use crate::ir::derived::Machine;
use crate::ir::{Op, Scalar, Value};
use crate::prove::term::{Kind, Part, Term};

/// The largest exponent that is multiplied out.
const EXPONENT_LIMIT: f64 = 64.0;

impl Lowering<'_> {
    pub(super) fn complex(&mut self, op: Op, result: Scalar, args: &[Word]) -> Word {
        let z = args[0];
        let term = match op {
            Op::Real => z.term(),
            Op::Imag => z.imag(),
            Op::Abs => self.modulus(z),
            Op::Pow => return self.complex_power(result, z, args[1]),
            _ => self.refuse_operation(op, z.scalar, result),
        };
        Word::new(result, term)
    }

    fn modulus(&mut self, z: Word) -> Term {
        if self.is_real {
            let real_squared = self.terms.op(Kind::FMul, &[z.term(), z.term()]);
            let imag_squared = self.terms.op(Kind::FMul, &[z.imag(), z.imag()]);
            let sum = self.terms.op(Kind::FAdd, &[real_squared, imag_squared]);
            return self.terms.op(Kind::FSqrt, &[sum]);
        }
        // The library's `hypot` starts by dropping the signs. Saying so proves `abs(-z) => abs(z)`.
        let real = self.terms.op(Kind::FAbs, &[z.term()]);
        let imag = self.terms.op(Kind::FAbs, &[z.imag()]);
        let hypot = Kind::ComplexLibrary(Op::Abs, Part::Real);
        self.terms.op(hypot, &[real, imag])
    }

    fn complex_power(&mut self, result: Scalar, base: Word, exponent: Word) -> Word {
        if let Some(whole) = exponent.known.and_then(small_whole_number) {
            return self.whole_power(base, whole);
        }
        if self.is_real {
            let refused = self.refuse("a complex power under real-math", result);
            return Word::new(result, refused);
        }

        let operands = [base.term(), base.imag(), exponent.term(), exponent.imag()];
        let power = |part: Part| Kind::ComplexLibrary(Op::Pow, part);
        let real = self.terms.op(power(Part::Real), &operands);
        let imag = self.terms.op(power(Part::Imaginary), &operands);
        Word::complex(result, real, imag)
    }

    /// Exponentiation by squaring: `z ** 5` is `z * z ** 4`. Floats round at each product, so the
    /// products are taken in the evaluator's order.
    pub(super) fn whole_power(&mut self, base: Word, exponent: i32) -> Word {
        let scalar = base.scalar;
        let mut product = None;
        let mut square = base;
        let mut remaining_bits = exponent.unsigned_abs();
        while remaining_bits != 0 {
            if remaining_bits & 1 == 1 {
                product = Some(match product {
                    Some(product) => self.apply(Op::Mul, scalar, &[product, square]),
                    None => square,
                });
            }
            square = self.apply(Op::Mul, scalar, &[square, square]);
            remaining_bits >>= 1;
        }

        let one = self.constant(Value::whole(scalar, 1));
        let product = product.unwrap_or(one);
        if exponent < 0 {
            self.apply(Op::Div, scalar, &[one, product])
        } else {
            product
        }
    }
}

/// A float or complex exponent as an integer, if it is whole and cheap to multiply out.
pub(super) fn small_whole_number(value: Value) -> Option<i32> {
    if value.scalar.is_complex() {
        let (real, imag) = value.parts();
        if imag.float() != 0.0 {
            return None;
        }
        return small_whole_number(real);
    }
    let number = value.float();
    if number.fract() == 0.0 && number.abs() <= EXPONENT_LIMIT {
        Some(number as i32)
    } else {
        None
    }
}
