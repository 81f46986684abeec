//! The operations on integers and `bool`s, as terms.

use super::{Lowering, Word};
use crate::eval;
use crate::ir::derived::Machine;
use crate::ir::{IntOp, Op, Scalar, Value};
use crate::prove::bit_functions::BitFunction;
use crate::prove::term::{Kind, Sign, Term};

/// -1 at any width, since a constant is cut to the width of its term.
pub(super) const MINUS_ONE: u64 = u64::MAX;

/// A shift count at the width of what it shifts.
struct Count {
    forward: Term,
    /// Its negation, which modulo the width is `width - count`.
    backward: Term,
}

impl Lowering<'_> {
    pub(super) fn integer(&mut self, op: Op, result: Scalar, args: &[Word]) -> Term {
        let first = args[0];
        let last = args[args.len() - 1];
        if op == Op::Cast {
            return self.convert_integer(first, result);
        }
        let Some(int_op) = IntOp::of(op) else {
            return self.refuse_operation(op, first.scalar, result);
        };

        let a = first.term();
        let b = last.term();
        let sign = first.sign();
        match int_op {
            IntOp::Add => self.terms.op(Kind::Add, &[a, b]),
            IntOp::Sub => self.terms.op(Kind::Sub, &[a, b]),
            IntOp::Mul => self.terms.op(Kind::Mul, &[a, b]),
            IntOp::MulHi => self.terms.op(Kind::MulHigh(sign), &[a, b]),
            IntOp::Div => self.terms.op(Kind::Div(sign), &[a, b]),
            IntOp::Rem => self.terms.op(Kind::Rem(sign), &[a, b]),
            IntOp::FloorDiv => self.floor_quotient(sign, a, b),
            IntOp::Mod => self.floor_remainder(sign, a, b),
            IntOp::Pow => self.power(sign, a, b),
            IntOp::AddSat => self.saturating(Kind::Add, first.scalar, a, b),
            IntOp::SubSat => self.saturating(Kind::Sub, first.scalar, a, b),
            IntOp::Neg => self.terms.negate(a),
            IntOp::Abs => self.absolute(sign, a),
            IntOp::Sign => self.signum(sign, a),
            IntOp::Min | IntOp::Max => self.integer_extreme(int_op, sign, a, b),

            IntOp::Eq | IntOp::Ne | IntOp::Lt | IntOp::Le | IntOp::Gt | IntOp::Ge => {
                self.compare_integers(op, first, last)
            }

            IntOp::Not => self.terms.not(a),
            IntOp::And => self.terms.and(a, b),
            IntOp::Or => self.terms.or(a, b),
            IntOp::Xor => self.terms.op(Kind::Xor, &[a, b]),
            IntOp::Shl => {
                let count = self.count(a, b);
                self.terms.op(Kind::Shl, &[a, count.forward])
            }
            IntOp::Shr => {
                let count = self.count(a, b);
                self.terms.op(Kind::Shr(sign), &[a, count.forward])
            }
            IntOp::Rotl => {
                let count = self.count(a, b);
                self.rotate(a, count.forward, count.backward)
            }
            IntOp::Rotr => {
                let count = self.count(a, b);
                self.rotate(a, count.backward, count.forward)
            }

            IntOp::Popcount => self.of_bits(BitFunction::Popcount, a),
            IntOp::Clz => self.of_bits(BitFunction::Clz, a),
            IntOp::BitReverse => self.of_bits(BitFunction::Reverse, a),
            IntOp::Ctz => {
                let reversed = self.of_bits(BitFunction::Reverse, a);
                self.of_bits(BitFunction::Clz, reversed)
            }
        }
    }

    fn of_bits(&mut self, function: BitFunction, term: Term) -> Term {
        self.terms.op(Kind::OfBits(function), &[term])
    }

    fn absolute(&mut self, sign: Sign, a: Term) -> Term {
        if sign == Sign::Unsigned {
            return a;
        }
        let is_negative = self.terms.is_negative(a);
        let negated = self.terms.negate(a);
        self.terms.select(is_negative, negated, a)
    }

    fn signum(&mut self, sign: Sign, a: Term) -> Term {
        let width = self.terms.width(a);
        let zero = self.terms.constant(width, 0);
        let one = self.terms.constant(width, 1);
        let minus_one = self.terms.constant(width, MINUS_ONE);

        let is_negative = self.terms.test(Kind::Less(sign), &[a, zero]);
        let is_positive = self.terms.test(Kind::Less(sign), &[zero, a]);
        let unless_negative = self.terms.select(is_positive, one, zero);
        match sign {
            Sign::Signed => self.terms.select(is_negative, minus_one, unless_negative),
            Sign::Unsigned => unless_negative,
        }
    }

    /// `min` or `max`. The operands are sorted, so that `min(a, b)` and `min(b, a)` are one term.
    fn integer_extreme(&mut self, op: IntOp, sign: Sign, a: Term, b: Term) -> Term {
        let first = a.min(b);
        let second = a.max(b);
        let is_less = self.terms.test(Kind::Less(sign), &[first, second]);
        if op == IntOp::Min {
            self.terms.select(is_less, first, second)
        } else {
            self.terms.select(is_less, second, first)
        }
    }

    /// Compares integers of any two types by the numbers that they stand for.
    pub(super) fn compare_integers(&mut self, op: Op, a: Word, b: Word) -> Term {
        if let (Some(a), Some(b)) = (a.known, b.known) {
            let holds = eval::apply(op, Scalar::Bool, &[a, b]).is_true();
            return self.terms.truth(holds);
        }
        let opposite = match op {
            Op::Eq | Op::Lt => return self.equal_or_less(op, a, b),
            Op::Gt => return self.equal_or_less(Op::Lt, b, a),
            Op::Ne => self.equal_or_less(Op::Eq, a, b),
            Op::Ge => self.equal_or_less(Op::Lt, a, b),
            Op::Le => self.equal_or_less(Op::Lt, b, a),
            _ => unreachable!("{op:?} is no comparison"),
        };
        self.terms.not(opposite)
    }

    /// `a == b` or `a < b`, where at most one is a constant. That one takes the other's type. If
    /// it does not fit there, it lies beyond all of that type's values, which settles the answer.
    fn equal_or_less(&mut self, op: Op, mut a: Word, mut b: Word) -> Term {
        if let Some(number) = a.known.map(Value::int) {
            if !b.scalar.holds(number) {
                return self.terms.truth(op == Op::Lt && number < 0);
            }
            a = self.constant(Value::from_int(b.scalar, number));
        } else if let Some(number) = b.known.map(Value::int) {
            if !a.scalar.holds(number) {
                return self.terms.truth(op == Op::Lt && number > 0);
            }
            b = self.constant(Value::from_int(a.scalar, number));
        }

        let width = self.terms.width(a.term()).max(self.terms.width(b.term()));
        let wide_a = self.terms.resize(a.term(), a.sign(), width);
        let wide_b = self.terms.resize(b.term(), b.sign(), width);
        let kind_for = |sign: Sign| match op {
            Op::Eq => Kind::Eq,
            _ => Kind::Less(sign),
        };
        if a.sign() == b.sign() {
            return self.terms.test(kind_for(a.sign()), &[wide_a, wide_b]);
        }

        // With mixed signs, a negative operand is the lesser. Otherwise both read as unsigned.
        let as_unsigned = self.terms.test(kind_for(Sign::Unsigned), &[wide_a, wide_b]);
        let a_is_signed = a.sign() == Sign::Signed;
        let signed_operand = if a_is_signed { wide_a } else { wide_b };
        let is_negative = self.terms.is_negative(signed_operand);
        let if_negative = self.terms.truth(op == Op::Lt && a_is_signed);
        self.terms.select(is_negative, if_negative, as_unsigned)
    }

    fn convert_integer(&mut self, word: Word, result: Scalar) -> Term {
        let term = word.term();
        let width = self.width_of(result);
        if result == Scalar::Bool {
            let is_zero = self.terms.with_constant(Kind::Eq, term, 0);
            self.terms.not(is_zero)
        } else if word.scalar == Scalar::Bool {
            let one = self.constant(Value::whole(result, 1));
            let zero = self.constant(Value::whole(result, 0));
            self.terms.select(term, one.term(), zero.term())
        } else if result.is_float() {
            self.terms.make(Kind::FromInt(word.sign()), width, &[term])
        } else {
            self.terms.resize(term, word.sign(), width)
        }
    }

    fn count(&mut self, shifted: Term, count: Term) -> Count {
        let width = self.terms.width(shifted);
        let forward = self.terms.resize(count, Sign::Unsigned, width);
        let backward = self.terms.negate(forward);
        Count { forward, backward }
    }

    fn rotate(&mut self, value: Term, left: Term, right: Term) -> Term {
        let high = self.terms.op(Kind::Shl, &[value, left]);
        let low = self.terms.op(Kind::Shr(Sign::Unsigned), &[value, right]);
        self.terms.or(high, low)
    }

    /// `floordiv(-7, 2)` is -4, one less than the truncated quotient.
    fn floor_quotient(&mut self, sign: Sign, a: Term, b: Term) -> Term {
        let remainder = self.terms.op(Kind::Rem(sign), &[a, b]);
        let quotient = self.terms.op(Kind::Div(sign), &[a, b]);
        if sign == Sign::Unsigned {
            return quotient;
        }
        let is_floor = self.truncation_is_floor(a, b, remainder);
        let adjusted = self.terms.with_constant(Kind::Sub, quotient, 1);
        self.terms.select(is_floor, quotient, adjusted)
    }

    /// `mod(-7, 2)` is 1, one divisor more than the truncated remainder.
    fn floor_remainder(&mut self, sign: Sign, a: Term, b: Term) -> Term {
        let remainder = self.terms.op(Kind::Rem(sign), &[a, b]);
        if sign == Sign::Unsigned {
            return remainder;
        }
        let is_floor = self.truncation_is_floor(a, b, remainder);
        let adjusted = self.terms.op(Kind::Add, &[remainder, b]);
        self.terms.select(is_floor, remainder, adjusted)
    }

    /// Truncating `a / b` rounds down if it is exact, or if the operands have the same sign.
    fn truncation_is_floor(&mut self, a: Term, b: Term, remainder: Term) -> Term {
        let is_exact = self.terms.with_constant(Kind::Eq, remainder, 0);
        let a_is_negative = self.terms.is_negative(a);
        let b_is_negative = self.terms.is_negative(b);
        let same_signs = self.terms.test(Kind::Eq, &[a_is_negative, b_is_negative]);
        self.terms.or(is_exact, same_signs)
    }

    /// Whether the true sum or difference is outside the type. Adding a positive number should
    /// make `a` larger and subtracting it smaller, so a result that went the other way wrapped.
    pub(super) fn wraps(&mut self, kind: Kind, sign: Sign, a: Term, b: Term) -> Term {
        let result = self.terms.op(kind, &[a, b]);
        let went_backwards = if kind == Kind::Add {
            self.terms.test(Kind::Less(sign), &[result, a])
        } else {
            self.terms.test(Kind::Less(sign), &[a, result])
        };
        if sign == Sign::Unsigned {
            return went_backwards;
        }
        let b_is_negative = self.terms.is_negative(b);
        self.terms.op(Kind::Xor, &[went_backwards, b_is_negative])
    }

    /// The sum or difference, or where that wraps, the end of the type that it passed.
    fn saturating(&mut self, kind: Kind, scalar: Scalar, a: Term, b: Term) -> Term {
        let result = self.terms.op(kind, &[a, b]);
        let wraps = self.wraps(kind, Sign::of(scalar), a, b);

        let least = self.constant(Value::least(scalar)).term();
        let greatest = self.constant(Value::greatest(scalar)).term();
        let passes_least = if scalar.is_signed() {
            self.terms.is_negative(a)
        } else {
            self.terms.truth(kind == Kind::Sub)
        };
        let end = self.terms.select(passes_least, least, greatest);
        self.terms.select(wraps, end, result)
    }

    /// Exponentiation by squaring, unrolled for every bit of the exponent.
    fn power(&mut self, sign: Sign, base: Term, exponent: Term) -> Term {
        let width = self.terms.width(base);
        let zero = self.terms.constant(width, 0);
        let one = self.terms.constant(width, 1);

        let mut power = one;
        let mut square = base;
        for position in 0..width {
            let bit = self.terms.with_constant(Kind::And, exponent, 1 << position);
            let is_clear = self.terms.with_constant(Kind::Eq, bit, 0);
            let factor = self.terms.select(is_clear, one, square);
            power = self.terms.op(Kind::Mul, &[power, factor]);
            square = self.terms.op(Kind::Mul, &[square, square]);
        }
        if sign == Sign::Unsigned {
            return power;
        }

        // Only 1 and -1 have a reciprocal that is not truncated to 0, and each is its own.
        let is_one = self.terms.with_constant(Kind::Eq, base, 1);
        let is_minus_one = self.terms.with_constant(Kind::Eq, base, MINUS_ONE);
        let is_unit = self.terms.any([is_one, is_minus_one]);
        let is_negative = self.terms.is_negative(exponent);
        let reciprocal = self.terms.select(is_unit, power, zero);
        self.terms.select(is_negative, reciprocal, power)
    }
}
