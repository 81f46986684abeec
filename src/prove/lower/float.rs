//! The operations on floats, as terms: on their bits, or under `real-math` on real numbers.

use super::word::{sign_of, small_whole_number};
use super::{Lowering, Source, Word};
use crate::eval;
use crate::ir::derived::Machine;
use crate::ir::{Op, Scalar, Value};
use crate::prove::term::{Kind, Term};

impl Lowering<'_> {
    pub(super) fn float(&mut self, op: Op, result: Scalar, args: &[Word]) -> Term {
        if let Some(term) = self.is_real.then(|| self.real(op, result, args)).flatten() {
            return term;
        }
        let scalar = args[0].scalar;
        let mut operands: Vec<Term> = args.iter().map(Word::term).collect();
        let (a, b) = (operands[0], operands[args.len() - 1]);
        let kind = match op {
            _ if op.is_comparison() => return self.compare_floats(op, a, b),
            Op::IsNan => return self.terms.test(Kind::IsNan, &[a]),
            Op::IsInf => return self.terms.test(Kind::IsInf, &[a]),
            Op::Cast if result == Scalar::Bool => return self.compare_with(Op::Ne, args[0], 0.0),
            Op::Cast if result.is_int() => {
                return self
                    .terms
                    .make(Kind::ToInt(sign_of(result)), result.bits(), &[a]);
            }
            Op::Cast => return self.terms.make(Kind::FConvert, result.bits(), &[a]),
            Op::Min | Op::Max => return self.extreme(op, scalar, a.min(b), a.max(b)),
            Op::Copysign => {
                let size = self.terms.op(Kind::FAbs, &[a]);
                let (is_negative, negated) =
                    (self.sign_bit(args[1]), self.terms.op(Kind::FNeg, &[size]));
                return self.terms.select(is_negative, negated, size);
            }
            Op::Sign => {
                let zero = self.float_constant(scalar, 0.0);
                return [(Op::Eq, None), (Op::Lt, Some(-1.0)), (Op::Gt, Some(1.0))]
                    .into_iter()
                    .fold(zero, |rest, (op, sign)| {
                        let (applies, sign) = (
                            self.compare_floats(op, a, zero),
                            sign.map(|sign| self.float_constant(scalar, sign)),
                        );
                        self.terms.select(applies, sign.unwrap_or(a), rest)
                    });
            }
            Op::Sub => {
                operands[1] = self.terms.op(Kind::FNeg, &[b]);
                Kind::FAdd
            }
            Op::Neg => Kind::FNeg,
            Op::Abs => Kind::FAbs,
            Op::Add => Kind::FAdd,
            Op::Mul => Kind::FMul,
            Op::Div => Kind::FDiv,
            Op::Rem => Kind::FRem,
            Op::Fma => Kind::Fma,
            Op::Sqrt => Kind::FSqrt,
            Op::Floor | Op::Ceil | Op::Trunc | Op::Round => Kind::FWhole(op),
            Op::Pow
            | Op::Exp
            | Op::Exp2
            | Op::Log
            | Op::Log2
            | Op::Sin
            | Op::Cos
            | Op::Tan
            | Op::Atan => Kind::Library(op),
            _ => return self.refuse(&format!("`{}` on {scalar}", op.spelling()), result),
        };
        self.terms.op(kind, &operands)
    }

    /// Notes where `op` has no real value, and gives its term if real numbers allow a simpler one.
    fn real(&mut self, op: Op, result: Scalar, args: &[Word]) -> Option<Term> {
        let (first, last) = (args[0], args[args.len() - 1]);
        let gap = match op {
            Op::Div | Op::Rem => Some((Op::Eq, last)),
            Op::Sqrt => Some((Op::Lt, first)),
            Op::Log | Op::Log2 => Some((Op::Le, first)),
            _ => None,
        };
        if let Some((comparison, operand)) = gap {
            let gap = self.compare_with(comparison, operand, 0.0);
            self.gaps.push((self.lane, gap));
        }
        let word = match op {
            Op::Cast if result.is_float() => first,
            Op::Fma => {
                let product = self.apply(Op::Mul, result, &args[..2]);
                self.apply(Op::Add, result, &[product, last])
            }
            Op::Rem => {
                let quotient = self.apply(Op::Div, result, args);
                let whole = self.apply(Op::Trunc, result, &[quotient]);
                let product = self.apply(Op::Mul, result, &[whole, last]);
                self.apply(Op::Sub, result, &[first, product])
            }
            Op::Pow => return self.real_power(first, last),
            // Every real number compares with an infinity or a NaN as zero does.
            _ if op.is_comparison() && args.iter().any(is_not_finite) => {
                let values =
                    [first, last].map(|word| word.known.unwrap_or(Value::zero(word.scalar)));
                self.constant(eval::apply(op, result, &values))
            }
            _ => return None,
        };
        Some(word.term())
    }

    fn real_power(&mut self, base: Word, exponent: Word) -> Option<Term> {
        if let Some(whole) = exponent.known.and_then(small_whole_number) {
            return Some(self.whole_power(base, whole).term());
        }
        if exponent.known.is_some_and(|value| value.float() == 0.5) {
            return Some(self.apply(Op::Sqrt, base.scalar, &[base]).term());
        }
        let rounded = self.terms.op(Kind::FWhole(Op::Floor), &[exponent.term()]);
        let (is_negative, has_fraction) = (
            self.compare_with(Op::Lt, base, 0.0),
            self.compare_floats(Op::Ne, rounded, exponent.term()),
        );
        let (is_zero, divides) = (
            self.compare_with(Op::Eq, base, 0.0),
            self.compare_with(Op::Lt, exponent, 0.0),
        );
        let gaps = [
            self.terms.and(is_negative, has_fraction),
            self.terms.and(is_zero, divides),
        ];
        self.gaps.extend(gaps.map(|gap| (self.lane, gap)));
        None
    }

    pub(super) fn float_constant(&mut self, scalar: Scalar, value: f64) -> Term {
        self.constant(Value::from_float(scalar, value)).term()
    }

    pub(super) fn compare_with(&mut self, op: Op, word: Word, value: f64) -> Term {
        let constant = self.float_constant(
            if self.is_real {
                Scalar::F64
            } else {
                word.scalar.part()
            },
            value,
        );
        self.compare_floats(op, word.term(), constant)
    }

    fn compare_floats(&mut self, op: Op, a: Term, b: Term) -> Term {
        match op {
            Op::Eq => self.terms.test(Kind::FEq, &[a, b]),
            Op::Lt => self.terms.test(Kind::FLess, &[a, b]),
            Op::Gt => self.compare_floats(Op::Lt, b, a),
            Op::Ge => self.compare_floats(Op::Le, b, a),
            Op::Le if !self.is_real => {
                let cases = [Op::Lt, Op::Eq].map(|op| self.compare_floats(op, a, b));
                self.terms.any(cases)
            }
            _ => {
                let opposite =
                    self.compare_floats(if op == Op::Le { Op::Gt } else { Op::Eq }, a, b);
                self.terms.not(opposite)
            }
        }
    }

    fn sign_bit(&mut self, word: Word) -> Term {
        if !self.is_real {
            return self.terms.is_negative(word.term());
        }
        if let Some(value) = word.known {
            return self.terms.truth(value.float().is_sign_negative());
        }
        // Real numbers do not say which zero a float is, so the claim has to hold for both.
        let known = self.zero_signs.get(&word.term()).copied();
        let zero_sign = known.unwrap_or_else(|| self.input(Scalar::Bool, Source::ZeroSign));
        self.zero_signs.insert(word.term(), zero_sign);
        let is_zero = self.compare_with(Op::Eq, word, 0.0);
        let is_below = self.compare_with(Op::Lt, word, 0.0);
        self.terms.select(is_zero, zero_sign, is_below)
    }

    fn extreme(&mut self, op: Op, scalar: Scalar, a: Term, b: Term) -> Term {
        let mut is_below = self.terms.test(Kind::FLess, &[a, b]);
        if !self.is_real {
            let (is_equal, is_negative) = (
                self.terms.test(Kind::FEq, &[a, b]),
                self.terms.is_negative(a),
            );
            let is_lower_zero = self.terms.and(is_equal, is_negative);
            is_below = self.terms.or(is_below, is_lower_zero);
        }
        let ordered = if op == Op::Min {
            self.terms.select(is_below, a, b)
        } else {
            self.terms.select(is_below, b, a)
        };
        let [a_is_nan, b_is_nan] = [a, b].map(|operand| self.terms.test(Kind::IsNan, &[operand]));
        let nan = self.float_constant(scalar, f64::NAN);
        let (without_a, with_a) = (
            self.terms.select(b_is_nan, nan, b),
            self.terms.select(b_is_nan, a, ordered),
        );
        self.terms.select(a_is_nan, without_a, with_a)
    }
}

pub(super) fn is_not_finite(word: &Word) -> bool {
    word.known
        .is_some_and(|value| value.any_float(|part| !part.is_finite()))
}
