//! The operations on integers and `bool`s, as terms.

use super::{Lowering, Word};
use crate::eval;
use crate::ir::derived::Machine;
use crate::ir::{Op, Scalar, Value};
use crate::prove::term::{Kind, Sign, Term};

impl Lowering<'_> {
    pub(super) fn integer(&mut self, op: Op, result: Scalar, args: &[Word]) -> Term {
        let (first, last) = (args[0], args[args.len() - 1]);
        let (a, b, sign, width) = (
            first.term(),
            last.term(),
            first.sign(),
            self.terms.width(first.term()),
        );
        let kind = match op {
            _ if op.is_comparison() => return self.compare_integers(op, first, last),
            Op::Cast => return self.convert_integer(first, result),
            Op::Shl | Op::Shr | Op::Rotl | Op::Rotr => return self.shift(op, first, b),
            Op::FloorDiv | Op::Mod => return self.floor_division(op, sign, a, b),
            Op::AddSat | Op::SubSat => return self.saturating(op, first.scalar, a, b),
            Op::Pow => return self.power(sign, a, b),
            Op::Neg => return self.terms.negate(a),
            Op::Abs if sign == Sign::Unsigned => return a,
            Op::Abs => {
                let (is_negative, negated) = (self.terms.is_negative(a), self.terms.negate(a));
                return self.terms.select(is_negative, negated, a);
            }
            Op::Sign => {
                let [zero, one, minus_one] =
                    [0, 1, u64::MAX].map(|bits| self.terms.constant(width, bits));
                let [below, above] =
                    [[a, zero], [zero, a]].map(|pair| self.terms.test(Kind::Less(sign), &pair));
                let rest = self.terms.select(above, one, zero);
                return if sign == Sign::Signed {
                    self.terms.select(below, minus_one, rest)
                } else {
                    rest
                };
            }
            Op::Min | Op::Max => {
                let (a, b) = (a.min(b), a.max(b));
                let is_less = self.terms.test(Kind::Less(sign), &[a, b]);
                return if op == Op::Min {
                    self.terms.select(is_less, a, b)
                } else {
                    self.terms.select(is_less, b, a)
                };
            }
            Op::Ctz => {
                let reversed = self.terms.op(Kind::Reverse, &[a]);
                return self.terms.op(Kind::Clz, &[reversed]);
            }
            Op::Add => Kind::Add,
            Op::Sub => Kind::Sub,
            Op::Mul => Kind::Mul,
            Op::Div => Kind::Div(sign),
            Op::Rem => Kind::Rem(sign),
            Op::MulHi => Kind::MulHigh(sign),
            Op::Not => Kind::Not,
            Op::And | Op::LogicAnd => Kind::And,
            Op::Or | Op::LogicOr => Kind::Or,
            Op::Xor => Kind::Xor,
            Op::Popcount => Kind::Popcount,
            Op::Clz => Kind::Clz,
            Op::BitReverse => Kind::Reverse,
            _ => return self.refuse(&format!("`{}` on {}", op.spelling(), first.scalar), result),
        };
        self.terms.op(kind, &[a, b][..args.len()])
    }

    /// Compares integers of any two types exactly.
    pub(super) fn compare_integers(&mut self, op: Op, a: Word, b: Word) -> Term {
        match (op, a.known, b.known) {
            (_, Some(a), Some(b)) => self
                .terms
                .truth(eval::apply(op, Scalar::Bool, &[a, b]).is_true()),
            (Op::Gt, ..) => self.compare_integers(Op::Lt, b, a),
            (Op::Ne | Op::Le | Op::Ge, ..) => {
                let opposite = self.compare_integers(op.negated().unwrap_or(op), a, b);
                self.terms.not(opposite)
            }
            (_, Some(value), _) if !b.scalar.holds(value.int()) => {
                self.terms.truth(op == Op::Lt && value.int() < 0)
            }
            (_, _, Some(value)) if !a.scalar.holds(value.int()) => {
                self.terms.truth(op == Op::Lt && value.int() > 0)
            }
            _ => {
                let mut as_type_of = |word: Word, other: Word| {
                    word.known.map_or(word, |value| {
                        self.constant(Value::from_int(other.scalar, value.int()))
                    })
                };
                let (a, b) = (as_type_of(a, b), as_type_of(b, a));
                self.equal_or_less(op, a, b)
            }
        }
    }

    fn equal_or_less(&mut self, op: Op, a: Word, b: Word) -> Term {
        let width = self.terms.width(a.term()).max(self.terms.width(b.term()));
        let wide = [a, b].map(|word| self.terms.resize(word.term(), word.sign(), width));
        let sign = if a.sign() == b.sign() {
            a.sign()
        } else {
            Sign::Unsigned
        };
        let plain = self.terms.test(
            if op == Op::Eq {
                Kind::Eq
            } else {
                Kind::Less(sign)
            },
            &wide,
        );
        if a.sign() == b.sign() {
            return plain;
        }
        let is_negative = self
            .terms
            .is_negative(wide[usize::from(b.sign() == Sign::Signed)]);
        let if_negative = self.terms.truth(op == Op::Lt && a.sign() == Sign::Signed);
        self.terms.select(is_negative, if_negative, plain)
    }

    fn convert_integer(&mut self, word: Word, result: Scalar) -> Term {
        if result == Scalar::Bool {
            let is_zero = self.terms.with_constant(Kind::Eq, word.term(), 0);
            self.terms.not(is_zero)
        } else if word.scalar == Scalar::Bool {
            let [one, zero] = [1, 0].map(|value| self.constant(Value::whole(result, value)).term());
            self.terms.select(word.term(), one, zero)
        } else if result.is_float() {
            self.terms.make(
                Kind::FromInt(word.sign()),
                self.width_of(result),
                &[word.term()],
            )
        } else {
            self.terms
                .resize(word.term(), word.sign(), self.width_of(result))
        }
    }

    fn shift(&mut self, op: Op, word: Word, count: Term) -> Term {
        let (value, width) = (word.term(), self.terms.width(word.term()));
        let count = self.terms.resize(count, Sign::Unsigned, width);
        let back = self.terms.negate(count);
        let (left, right) = match op {
            Op::Shl => return self.terms.op(Kind::Shl, &[value, count]),
            Op::Shr => return self.terms.op(Kind::Shr(word.sign()), &[value, count]),
            Op::Rotl => (count, back),
            _ => (back, count),
        };
        let halves = [(Kind::Shl, left), (Kind::Shr(Sign::Unsigned), right)];
        let [high, low] = halves.map(|(kind, count)| self.terms.op(kind, &[value, count]));
        self.terms.or(high, low)
    }

    fn floor_division(&mut self, op: Op, sign: Sign, a: Term, b: Term) -> Term {
        let remainder = self.terms.op(Kind::Rem(sign), &[a, b]);
        let truncated = if op == Op::Mod {
            remainder
        } else {
            self.terms.op(Kind::Div(sign), &[a, b])
        };
        if sign == Sign::Unsigned {
            return truncated;
        }
        let is_exact = self.terms.with_constant(Kind::Eq, remainder, 0);
        let signs = [a, b].map(|operand| self.terms.is_negative(operand));
        let same_signs = self.terms.test(Kind::Eq, &signs);
        let is_right = self.terms.or(is_exact, same_signs);
        let lowered = if op == Op::Mod {
            self.terms.op(Kind::Add, &[truncated, b])
        } else {
            self.terms.with_constant(Kind::Sub, truncated, 1)
        };
        self.terms.select(is_right, truncated, lowered)
    }

    /// Whether the true sum or difference is outside the type.
    pub(super) fn wraps(&mut self, kind: Kind, sign: Sign, a: Term, b: Term) -> Term {
        let result = self.terms.op(kind, &[a, b]);
        let goes_backwards = self.terms.test(
            Kind::Less(sign),
            &if kind == Kind::Add {
                [result, a]
            } else {
                [a, result]
            },
        );
        if sign == Sign::Unsigned {
            return goes_backwards;
        }
        let should_go_backwards = self.terms.is_negative(b);
        self.terms
            .op(Kind::Xor, &[goes_backwards, should_go_backwards])
    }

    fn saturating(&mut self, op: Op, scalar: Scalar, a: Term, b: Term) -> Term {
        let kind = if op == Op::AddSat {
            Kind::Add
        } else {
            Kind::Sub
        };
        let (result, wraps) = (
            self.terms.op(kind, &[a, b]),
            self.wraps(kind, super::word::sign_of(scalar), a, b),
        );
        let [least, greatest] =
            [Value::least(scalar), Value::greatest(scalar)].map(|end| self.constant(end).term());
        let is_low = if scalar.is_signed() {
            self.terms.is_negative(a)
        } else {
            self.terms.truth(kind == Kind::Sub)
        };
        let end = self.terms.select(is_low, least, greatest);
        self.terms.select(wraps, end, result)
    }

    fn power(&mut self, sign: Sign, base: Term, exponent: Term) -> Term {
        let width = self.terms.width(base);
        let [zero, one] = [0, 1].map(|bits| self.terms.constant(width, bits));
        let (mut power, mut square) = (one, base);
        for bit in 0..width {
            let digit = self.terms.with_constant(Kind::And, exponent, 1 << bit);
            let is_clear = self.terms.with_constant(Kind::Eq, digit, 0);
            let factor = self.terms.select(is_clear, one, square);
            power = self.terms.op(Kind::Mul, &[power, factor]);
            square = self.terms.op(Kind::Mul, &[square, square]);
        }
        if sign == Sign::Unsigned {
            return power;
        }
        // Only 1 and -1 have a reciprocal that is not truncated to 0, and each is its own.
        let units = [1, u64::MAX].map(|unit| self.terms.with_constant(Kind::Eq, base, unit));
        let (is_unit, is_negative) = (self.terms.any(units), self.terms.is_negative(exponent));
        let reciprocal = self.terms.select(is_unit, power, zero);
        self.terms.select(is_negative, reciprocal, power)
    }
}
