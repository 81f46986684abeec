//! The integer operations that a machine lacks, or leaves undefined on some inputs, in terms of those that are safe.

use super::Lowering;
use crate::eval;
use crate::ir::derived::Machine;
use crate::ir::{Id, IntOp, Op, Scalar, Value};
use std::ops::RangeInclusive;

impl Lowering {
    /// `op` on integers of type `scalar`, written out. `None` if it is an instruction as it stands.
    pub(super) fn integer(&mut self, op: IntOp, scalar: Scalar, args: &[Id]) -> Option<Id> {
        use IntOp::*;
        let a = args[0];
        let b = args[args.len() - 1];
        let may_trap = || matches!(self.arena.int_value(b), None | Some(0 | -1));
        let written_out = match op {
            Shl | Shr => self.shift(op.into(), a, b),
            Rotl | Rotr => self.rotation(op, a, b),
            Div | Rem if may_trap() => self.guarded_division(op, a, b),
            FloorDiv | Mod => self.floored_division(op, a, b),
            AddSat | SubSat => self.saturating(op, a, b),
            Pow => self.power(a, b),
            Sign => self.sign(a),
            Abs if !scalar.is_signed() => a,
            Add | Sub | Mul | Div | Rem | Neg | MulHi | Abs | Min | Max => return None,
            Not | And | Or | Xor | Popcount | Clz | Ctz | BitReverse => return None,
            Eq | Ne | Lt | Le | Gt | Ge => return None,
        };
        Some(written_out)
    }

    /// The count is taken modulo the width.
    fn shift(&mut self, op: Op, value: Id, count: Id) -> Id {
        let scalar = self.arena.scalar(value);
        let count = self.cast(count, scalar);
        let count = self.with(Op::And, count, i128::from(scalar.bits()) - 1);
        self.raw(op, scalar, &[value, count])
    }

    /// `rotl(x, n)` is `(x << n) | (x >> -n)`, on unsigned bits.
    fn rotation(&mut self, op: IntOp, value: Id, count: Id) -> Id {
        let scalar = self.arena.scalar(value);
        let bits = self.cast(value, scalar.unsigned());
        let count = self.cast(count, scalar.unsigned());
        let back = self.op(Op::Neg, &[count]);
        let [left, right] = if op == IntOp::Rotl {
            [count, back]
        } else {
            [back, count]
        };

        let high = self.op(Op::Shl, &[bits, left]);
        let low = self.op(Op::Shr, &[bits, right]);
        let joined = self.op(Op::Or, &[high, low]);
        self.cast(joined, scalar)
    }

    /// A machine traps on a divisor of 0, and may on -1, so it divides by 1 in their place.
    fn guarded_division(&mut self, op: IntOp, dividend: Id, divisor: Id) -> Id {
        let scalar = self.arena.scalar(dividend);
        let zero = self.like(dividend, 0);
        let one = self.like(dividend, 1);
        let mut is_special = self.with(Op::Eq, divisor, 0);
        if scalar.is_signed() {
            let is_minus_one = self.with(Op::Eq, divisor, -1);
            is_special = self.op(Op::Or, &[is_special, is_minus_one]);
        }
        let safe_divisor = self.select(is_special, one, divisor);
        let plain = self.raw(op.into(), scalar, &[dividend, safe_divisor]);
        // Dividing by 1 leaves no remainder, which is right for 0 and -1 too.
        if op == IntOp::Rem {
            return plain;
        }

        // Dividing by 0 or -1 is multiplying by it.
        let special = if scalar.is_signed() {
            self.op(Op::Mul, &[dividend, divisor])
        } else {
            zero
        };
        self.select(is_special, special, plain)
    }

    /// Truncation has rounded up if it leaves a remainder whose sign is not the divisor's.
    fn floored_division(&mut self, op: IntOp, dividend: Id, divisor: Id) -> Id {
        let quotient = self.op(Op::Div, &[dividend, divisor]);
        let remainder = self.op(Op::Rem, &[dividend, divisor]);
        let truncated = if op == IntOp::Mod {
            remainder
        } else {
            quotient
        };
        if !self.arena.scalar(dividend).is_signed() {
            return truncated;
        }

        let signs = self.op(Op::Xor, &[remainder, divisor]);
        let is_inexact = self.with(Op::Ne, remainder, 0);
        let signs_differ = self.with(Op::Lt, signs, 0);
        let has_rounded_up = self.op(Op::And, &[is_inexact, signs_differ]);
        let corrected = if op == IntOp::Mod {
            self.op(Op::Add, &[remainder, divisor])
        } else {
            self.with(Op::Sub, quotient, 1)
        };
        self.select(has_rounded_up, corrected, truncated)
    }

    /// The result has wrapped if it lies on the wrong side of `a`.
    fn saturating(&mut self, op: IntOp, a: Id, b: Id) -> Id {
        let scalar = self.arena.scalar(a);
        let is_sum = op == IntOp::AddSat;
        let wrapped = self.op(if is_sum { Op::Add } else { Op::Sub }, &[a, b]);
        let should_go_down = self.with(if is_sum { Op::Lt } else { Op::Gt }, b, 0);
        let went_down = self.op(Op::Lt, &[wrapped, a]);

        let least = self.like(a, scalar.least());
        let greatest = self.like(a, scalar.greatest());
        let has_wrapped = self.op(Op::Xor, &[should_go_down, went_down]);
        let end = self.select(should_go_down, least, greatest);
        self.select(has_wrapped, end, wrapped)
    }

    /// `(x > 0) - (x < 0)`.
    fn sign(&mut self, value: Id) -> Id {
        let scalar = self.arena.scalar(value);
        let is_positive = self.with(Op::Gt, value, 0);
        let is_negative = self.with(Op::Lt, value, 0);
        let plus = self.cast(is_positive, scalar);
        let minus = self.cast(is_negative, scalar);
        self.op(Op::Sub, &[plus, minus])
    }

    /// Exponentiation by squaring, unrolled for each bit that the exponent may have.
    fn power(&mut self, base: Id, exponent: Id) -> Id {
        let one = self.like(base, 1);
        let zero = self.like(base, 0);
        let bits = match self.arena.value(exponent) {
            Some(value) => u128::BITS - value.bits.leading_zeros(),
            None => self.arena.scalar(exponent).bits(),
        };
        let mut product = one;
        let mut square = base;
        for bit in 0..bits {
            let masked = self.with(Op::And, exponent, 1 << bit);
            let is_set = self.with(Op::Ne, masked, 0);
            let multiplied = self.op(Op::Mul, &[product, square]);
            product = self.select(is_set, multiplied, product);
            square = self.op(Op::Mul, &[square, square]);
        }
        if !self.arena.scalar(base).is_signed() {
            return product;
        }

        // Only 1 and -1 have a negative power that is not 0, and for them it is the positive one.
        let size = self.op(Op::Abs, &[base]);
        let is_negative = self.with(Op::Lt, exponent, 0);
        let is_no_unit = self.with(Op::Ne, size, 1);
        let vanishes = self.op(Op::And, &[is_negative, is_no_unit]);
        self.select(vanishes, zero, product)
    }

    /// Compares integers of two types that no one type holds. Where one is negative, its sign decides.
    pub(super) fn compare_exactly(&mut self, op: Op, a: Id, b: Id) -> Id {
        let outcome = |a: i128, b: i128| {
            let values = [a, b].map(|value| Value::from_int(Scalar::WeakInt, value));
            eval::apply(op, Scalar::Bool, &values)
        };
        let left = self.range(a);
        let right = self.range(b);
        if left.end() < right.start() || right.end() < left.start() {
            return self.constant(outcome(*left.start(), *right.start()));
        }

        let is_left_signed = *left.start() < 0;
        let signed = if is_left_signed { a } else { b };
        let if_negative = if is_left_signed {
            outcome(-1, 0)
        } else {
            outcome(0, -1)
        };
        let wide_a = self.cast(a, Scalar::U64);
        let wide_b = self.cast(b, Scalar::U64);
        let is_negative = self.with(Op::Lt, signed, 0);
        let if_negative = self.constant(if_negative);
        let otherwise = self.op(op, &[wide_a, wide_b]);
        self.select(is_negative, if_negative, otherwise)
    }

    /// The values that `id` can have, by its type.
    fn range(&self, id: Id) -> RangeInclusive<i128> {
        let scalar = self.arena.scalar(id);
        match self.arena.int_value(id) {
            Some(value) => value..=value,
            None => scalar.least()..=scalar.greatest(),
        }
    }
}
