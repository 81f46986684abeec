//! The elementary functions of a complex number `a + bi`, defined on its parts.
//!
//! Each is its textbook formula, such as `exp(a) * (cos(b) + i sin(b))`, arranged so that nothing
//! overflows before the result does. Branch cuts, signed zeros and infinities are those of C99 and
//! NumPy: `sqrt(-4 + 0i)` is `2i`, and `sqrt(-4 - 0i)` is `-2i`.
//!
//! Invariant: read as real numbers, all arms of a choice are the exact function, and no arm divides
//! by zero where the function has a value. The prover reads them so under `real-math`.

use super::complex::Parts;
use super::{Builder, Machine};
use crate::ir::{Op, Scalar, Value};

type Definition<M> = fn(&mut Builder<M>, Parts<M>) -> Parts<M>;

pub(super) fn definition<M: Machine>(op: Op) -> Option<Definition<M>> {
    Some(match op {
        Op::Exp => exp,
        Op::Log => log,
        Op::Sqrt => sqrt,
        Op::Sinh => sinh,
        Op::Cosh => cosh,
        Op::Tanh => tanh,
        Op::Sin => sin,
        Op::Cos => cos,
        Op::Tan => tan,
        _ => return None,
    })
}

/// `exp(a) cos(b) + i exp(a) sin(b)`.
fn exp<M: Machine>(builder: &mut Builder<M>, [a, b]: Parts<M>) -> Parts<M> {
    // Where `exp(a)` overflows, it is taken as two factors of `exp(a / 2)`.
    let is_large = builder.is_near_overflow(a);
    let half = builder.scaled(a, 0.5);
    let exponent = builder.choose(is_large, half, a);
    let first = builder.op(Op::Exp, &[exponent]);
    let one = builder.whole(1);
    let second = builder.choose(is_large, first, one);

    let angle = Angle::of(builder, [a, b]);
    let is_negative = builder.compare(Op::Lt, a, 0.0);
    let vanishes = builder.test(Op::And, &[angle.is_lost, is_negative]);
    let side = builder.with_sign(one, b);
    let sine = builder.choose(vanishes, side, angle.sine);

    let real = builder.product([first, angle.cosine, second]);
    let imag = builder.product([first, sine, second]);
    [real, builder.where_zero(b, b, imag)]
}

/// `log|z| + i atan2(b, a)`, where `log|z|` is `log(large) + log1p((small / large)²) / 2`.
fn log<M: Machine>(builder: &mut Builder<M>, [a, b]: Parts<M>) -> Parts<M> {
    let a_size = builder.op(Op::Abs, &[a]);
    let b_size = builder.op(Op::Abs, &[b]);
    let is_no_less = builder.test(Op::Ge, &[a_size, b_size]);
    let is_infinite = builder.test(Op::IsInf, &[a]);
    let is_a_larger = builder.test(Op::Or, &[is_no_less, is_infinite]);
    let large = builder.choose(is_a_larger, a_size, b_size);
    let small = builder.choose(is_a_larger, b_size, a_size);

    let zero = builder.whole(0);
    let quotient = builder.op(Op::Div, &[small, large]);
    let ratio = builder.where_zero(small, zero, quotient);
    let drowns = builder.test(Op::IsInf, &[large]);
    let ratio = builder.choose(drowns, zero, ratio);

    let square = builder.op(Op::Mul, &[ratio, ratio]);
    let doubled_excess = builder.op(Op::Log1p, &[square]);
    let excess = builder.scaled(doubled_excess, 0.5);
    let main = builder.op(Op::Log, &[large]);
    let real = builder.op(Op::Add, &[main, excess]);
    [real, builder.op(Op::Atan2, &[b, a])]
}

/// The root's larger part is `t = sqrt((|a| + |z|) / 2)`, in which nothing cancels. The other is `|b| / 2t`.
fn sqrt<M: Machine>(builder: &mut Builder<M>, [a, b]: Parts<M>) -> Parts<M> {
    const STEP: f64 = (1u64 << 30) as f64;
    let a_size = builder.op(Op::Abs, &[a]);
    let b_size = builder.op(Op::Abs, &[b]);

    // A power of two keeps the sum from overflowing, and from being subnormal.
    let size = builder.op(Op::Max, &[a_size, b_size]);
    let is_large = builder.compare(Op::Gt, size, 1.0);
    let down = builder.number(1.0 / STEP);
    let up = builder.number(STEP);
    let scale = builder.choose(is_large, down, up);
    let a_scaled = builder.product([a_size, scale, scale]);
    let b_scaled = builder.product([b_size, scale, scale]);

    let modulus = builder.op(Op::Hypot, &[a_scaled, b_scaled]);
    let sum = builder.op(Op::Add, &[a_scaled, modulus]);
    let mean = builder.scaled(sum, 0.5);
    let root = builder.op(Op::Sqrt, &[mean]);
    let larger = builder.op(Op::Div, &[root, scale]);

    let one = builder.whole(1);
    let doubled = builder.scaled(larger, 2.0);
    let divisor = builder.where_zero(larger, one, doubled);
    let smaller = builder.op(Op::Div, &[b_size, divisor]);

    let is_left = builder.compare(Op::Lt, a, 0.0);
    let real = builder.choose(is_left, smaller, larger);
    let imag_size = builder.choose(is_left, larger, smaller);
    let imag = builder.with_sign(imag_size, b);
    let is_infinite = builder.test(Op::IsInf, &[b]);
    [
        builder.choose(is_infinite, b_size, real),
        builder.choose(is_infinite, b, imag),
    ]
}

/// `sinh(a) cos(b) + i cosh(a) sin(b)`.
fn sinh<M: Machine>(builder: &mut Builder<M>, [a, b]: Parts<M>) -> Parts<M> {
    let growth = Hyperbolic::of(builder, a);
    let angle = Angle::of(builder, [a, b]);
    [
        builder.product_keeping_zeros([growth.sinh, angle.cosine, growth.factor]),
        builder.product_keeping_zeros([growth.cosh, angle.sine, growth.factor]),
    ]
}

/// `cosh(a) cos(b) + i sinh(a) sin(b)`.
fn cosh<M: Machine>(builder: &mut Builder<M>, [a, b]: Parts<M>) -> Parts<M> {
    let growth = Hyperbolic::of(builder, a);
    let angle = Angle::of(builder, [a, b]);
    [
        builder.product([growth.cosh, angle.cosine, growth.factor]),
        builder.product_keeping_zeros([growth.sinh, angle.sine, growth.factor]),
    ]
}

/// `(sinh(a) cosh(a) + i sin(b) cos(b)) / (sinh²(a) + cos²(b))`, with all divided by `cosh²(a)`.
fn tanh<M: Machine>(builder: &mut Builder<M>, [a, b]: Parts<M>) -> Parts<M> {
    let angle = Angle::of(builder, [a, b]);
    let one = builder.whole(1);
    let side = builder.with_sign(one, b);
    let sine = builder.choose(angle.is_lost, side, angle.sine);

    let tanh = builder.op(Op::Tanh, &[a]);
    let cosh = builder.op(Op::Cosh, &[a]);
    let sine = builder.op(Op::Div, &[sine, cosh]);
    let cosine = builder.op(Op::Div, &[angle.cosine, cosh]);
    let divisor = builder.join_products(Op::Add, [tanh, tanh], [cosine, cosine]);

    let real = builder.op(Op::Div, &[tanh, divisor]);
    let real = builder.where_zero(b, tanh, real);
    let dividend = builder.op(Op::Mul, &[sine, cosine]);
    let imag = builder.op(Op::Div, &[dividend, divisor]);
    [
        builder.where_zero(a, a, real),
        builder.where_zero(b, b, imag),
    ]
}

/// `-i sinh(iz)`.
fn sin<M: Machine>(builder: &mut Builder<M>, z: Parts<M>) -> Parts<M> {
    let turned = times_i(builder, z);
    let value = sinh(builder, turned);
    over_i(builder, value)
}

/// `cosh(iz)`.
fn cos<M: Machine>(builder: &mut Builder<M>, z: Parts<M>) -> Parts<M> {
    let turned = times_i(builder, z);
    cosh(builder, turned)
}

/// `-i tanh(iz)`.
fn tan<M: Machine>(builder: &mut Builder<M>, z: Parts<M>) -> Parts<M> {
    let turned = times_i(builder, z);
    let value = tanh(builder, turned);
    over_i(builder, value)
}

fn times_i<M: Machine>(builder: &mut Builder<M>, [a, b]: Parts<M>) -> Parts<M> {
    [builder.op(Op::Neg, &[b]), a]
}

fn over_i<M: Machine>(builder: &mut Builder<M>, [a, b]: Parts<M>) -> Parts<M> {
    [b, builder.op(Op::Neg, &[a])]
}

/// The sine and the cosine of `b`.
struct Angle<W> {
    sine: W,
    cosine: W,
    /// Whether `a` is infinite and `b` is no finite number. The result's size is then known, though
    /// its direction is not, so `cosine` is 1.
    is_lost: W,
}

impl<W: Copy> Angle<W> {
    fn of<M: Machine<Word = W>>(builder: &mut Builder<M>, [a, b]: [W; 2]) -> Angle<W> {
        let sine = builder.op(Op::Sin, &[b]);
        let cosine = builder.op(Op::Cos, &[b]);
        let is_infinite = builder.test(Op::IsInf, &[a]);
        let has_no_sine = builder.test(Op::IsNan, &[sine]);
        let is_lost = builder.test(Op::And, &[is_infinite, has_no_sine]);
        let one = builder.whole(1);
        Angle {
            sine,
            cosine: builder.choose(is_lost, one, cosine),
            is_lost,
        }
    }
}

/// `sinh(a)` and `cosh(a)`, each divided by a `factor` that keeps it from overflowing.
struct Hyperbolic<W> {
    sinh: W,
    cosh: W,
    factor: W,
}

impl<W: Copy> Hyperbolic<W> {
    /// With `h = a / 2`, `sinh(a)` is `2 sinh(h) cosh(h)`, and `cosh(a)` is `(2 cosh(h) - 1 / cosh(h)) cosh(h)`.
    fn of<M: Machine<Word = W>>(builder: &mut Builder<M>, a: W) -> Hyperbolic<W> {
        let size = builder.op(Op::Abs, &[a]);
        let is_large = builder.is_near_overflow(size);
        let half = builder.scaled(a, 0.5);
        let argument = builder.choose(is_large, half, a);
        let sinh = builder.op(Op::Sinh, &[argument]);
        let cosh = builder.op(Op::Cosh, &[argument]);

        let large_sinh = builder.scaled(sinh, 2.0);
        let doubled = builder.scaled(cosh, 2.0);
        let reciprocal = builder.op(Op::Rcp, &[cosh]);
        let large_cosh = builder.op(Op::Sub, &[doubled, reciprocal]);
        let one = builder.whole(1);
        Hyperbolic {
            sinh: builder.choose(is_large, large_sinh, sinh),
            cosh: builder.choose(is_large, large_cosh, cosh),
            factor: builder.choose(is_large, cosh, one),
        }
    }
}

impl<M: Machine> Builder<'_, M> {
    fn number(&mut self, value: f64) -> M::Word {
        self.machine.constant(Value::from_float(self.scalar, value))
    }

    fn scaled(&mut self, word: M::Word, factor: f64) -> M::Word {
        let factor = self.number(factor);
        self.op(Op::Mul, &[word, factor])
    }

    fn compare(&mut self, op: Op, word: M::Word, bound: f64) -> M::Word {
        let bound = self.number(bound);
        self.test(op, &[word, bound])
    }

    /// Whether `exp(exponent)` overflows, or nearly.
    fn is_near_overflow(&mut self, exponent: M::Word) -> M::Word {
        let bound = match self.scalar {
            Scalar::F32 => 88.0,
            _ => 709.0,
        };
        self.compare(Op::Gt, exponent, bound)
    }

    fn choose(&mut self, condition: M::Word, then: M::Word, otherwise: M::Word) -> M::Word {
        self.op(Op::Select, &[condition, then, otherwise])
    }

    /// `tested == 0 ? then : otherwise`.
    fn where_zero(&mut self, tested: M::Word, then: M::Word, otherwise: M::Word) -> M::Word {
        let is_zero = self.compare(Op::Eq, tested, 0.0);
        self.choose(is_zero, then, otherwise)
    }

    /// Like `copysign`, but a NaN counts as positive: a rewrite may change a NaN's sign.
    fn with_sign(&mut self, size: M::Word, sign: M::Word) -> M::Word {
        let is_nan = self.test(Op::IsNan, &[sign]);
        let signed = self.op(Op::Copysign, &[size, sign]);
        self.choose(is_nan, size, signed)
    }

    fn product(&mut self, [first, second, third]: [M::Word; 3]) -> M::Word {
        let partial = self.op(Op::Mul, &[first, second]);
        self.op(Op::Mul, &[partial, third])
    }

    /// A product that is a zero if `first` or `second` is, even where the other is infinite or NaN.
    fn product_keeping_zeros(&mut self, [first, second, positive]: [M::Word; 3]) -> M::Word {
        let zero = self.whole(0);
        let first_sign = self.with_sign(zero, first);
        let second_sign = self.with_sign(zero, second);
        let signed_zero = self.op(Op::Mul, &[first_sign, second_sign]);

        let product = self.product([first, second, positive]);
        let product = self.where_zero(first, signed_zero, product);
        self.where_zero(second, signed_zero, product)
    }
}
