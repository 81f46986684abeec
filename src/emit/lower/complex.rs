//! Complex powers, in the evaluator's two ways: by multiplying, or as `exp(exponent * log(base))`.

use super::Lowering;
use crate::ir::derived::Machine;
use crate::ir::{Id, Op, Value};

impl Lowering {
    pub(super) fn complex_power(&mut self, base: Id, exponent: Id) -> Id {
        let Some([real, imaginary]) = self.constant_parts(exponent) else {
            if self.keeps_complex() {
                return self.arena.apply(Op::Pow, &[base, exponent]);
            }
            self.refusal = Some("a complex power needs a constant exponent");
            return base;
        };
        let scalar = self.arena.scalar(base);
        if imaginary == 0.0 && real.fract() == 0.0 && real.abs() <= u64::MAX as f64 {
            let product = self.whole_complex_power(base, real.abs() as u64);
            if real >= 0.0 {
                return product;
            }
            let one = self.constant(Value::whole(scalar, 1));
            return self.op(Op::Div, &[one, product]);
        }

        let logarithm = self.op(Op::Log, &[base]);
        let product = self.op(Op::Mul, &[exponent, logarithm]);
        let power = self.op(Op::Exp, &[product]);
        if real <= 0.0 {
            return power;
        }
        let zero = self.constant(Value::zero(scalar));
        let is_zero = self.op(Op::Eq, &[base, zero]);
        self.select(is_zero, zero, power)
    }

    /// The two parts of a complex constant.
    fn constant_parts(&self, id: Id) -> Option<[f64; 2]> {
        if let Some(value) = self.arena.value(id) {
            let (real, imaginary) = value.parts();
            return Some([real.float(), imaginary.float()]);
        }
        let [kept_apart, imaginary] = self.parts(id);
        let [real] = self.arena.as_op(kept_apart, Op::Bitcast)?;
        let real = self.arena.value(real)?;
        Some([real.float(), self.arena.value(imaginary)?.float()])
    }

    /// Square-and-multiply, with the products in the evaluator's order.
    fn whole_complex_power(&mut self, base: Id, mut exponent: u64) -> Id {
        let mut product = None;
        let mut square = base;
        while exponent != 0 {
            if exponent & 1 == 1 {
                product = Some(match product {
                    Some(earlier) => self.op(Op::Mul, &[earlier, square]),
                    None => square,
                });
            }
            square = self.op(Op::Mul, &[square, square]);
            exponent >>= 1;
        }
        let one = Value::whole(self.arena.scalar(base), 1);
        product.unwrap_or_else(|| self.constant(one))
    }
}
