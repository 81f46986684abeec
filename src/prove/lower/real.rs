//! What `real-math` changes: nothing rounds, and some operations have no value.
//!
//! A term always has a value. So beside each lane goes a condition under which it is undefined:
//! for `a / b` that is `b == 0`, or that `a` or `b` is undefined.

use super::complex::small_whole_number;
use super::{LaneFlags, Lowering, Source, Word};
use crate::eval;
use crate::ir::derived::Machine;
use crate::ir::{Id, Op, Scalar, Value};
use crate::prove::term::{Kind, Rounding, Term};
use smallvec::smallvec;

/// A condition under which the operands of one lane are outside the operation's domain.
pub(super) struct DomainError {
    lane: usize,
    condition: Term,
}

impl Lowering<'_> {
    /// Notes where `op` has no real value, and gives its term if that differs from the float's.
    pub(super) fn real(&mut self, op: Op, result: Scalar, args: &[Word]) -> Option<Term> {
        let first = args[0];
        let last = args[args.len() - 1];
        match op {
            Op::Div | Op::Rem => self.undefined_where_compares(last, Op::Eq),
            Op::Sqrt => self.undefined_where_compares(first, Op::Lt),
            Op::Log | Op::Log2 | Op::Log10 => self.undefined_where_compares(first, Op::Le),
            Op::Asin | Op::Acos => self.undefined_where_size_is(first, Op::Gt, 1.0),
            Op::Atanh => self.undefined_where_size_is(first, Op::Ge, 1.0),
            Op::Acosh => {
                let is_below_one = self.compare_with(Op::Lt, first, 1.0);
                self.undefined_where(is_below_one);
            }
            _ => {}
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
                let multiple = self.apply(Op::Mul, result, &[whole, last]);
                self.apply(Op::Sub, result, &[first, multiple])
            }
            Op::Hypot => {
                let first_square = self.apply(Op::Mul, result, &[first, first]);
                let last_square = self.apply(Op::Mul, result, &[last, last]);
                let sum = self.apply(Op::Add, result, &[first_square, last_square]);
                self.apply(Op::Sqrt, result, &[sum])
            }
            Op::Log1p => {
                let one = self.constant(Value::whole(result, 1));
                let sum = self.apply(Op::Add, result, &[first, one]);
                self.apply(Op::Log, result, &[sum])
            }
            Op::Expm1 => {
                let one = self.constant(Value::whole(result, 1));
                let power = self.apply(Op::Exp, result, &[first]);
                self.apply(Op::Sub, result, &[power, one])
            }
            Op::Pow => self.real_power(first, last)?,
            // Every real number compares with an infinity or a NaN as zero does.
            _ if op.is_comparison() && args.iter().any(Word::is_not_finite) => {
                let value = |word: Word| word.known.unwrap_or(Value::zero(word.scalar));
                self.constant(eval::apply(op, result, &[value(first), value(last)]))
            }
            _ => return None,
        };
        Some(word.term())
    }

    fn undefined_where(&mut self, condition: Term) {
        self.domain_errors.push(DomainError {
            lane: self.lane,
            condition,
        });
    }

    /// The operation has no value where `operand` compares in this way with zero.
    fn undefined_where_compares(&mut self, operand: Word, comparison: Op) {
        let condition = self.compare_with(comparison, operand, 0.0);
        self.undefined_where(condition);
    }

    /// The operation has no value where the size of `operand` compares in this way with `bound`.
    fn undefined_where_size_is(&mut self, operand: Word, comparison: Op, bound: f64) {
        let size = self.apply(Op::Abs, operand.scalar, &[operand]);
        let condition = self.compare_with(comparison, size, bound);
        self.undefined_where(condition);
    }

    /// A product or a root, where the exponent allows. Any other power stays a library function.
    fn real_power(&mut self, base: Word, exponent: Word) -> Option<Word> {
        if let Some(whole) = exponent.known.and_then(small_whole_number) {
            return Some(self.whole_power(base, whole));
        }
        if exponent.known.is_some_and(|value| value.float() == 0.5) {
            return Some(self.apply(Op::Sqrt, base.scalar, &[base]));
        }

        let floor = Kind::FWhole(Rounding::Floor);
        let rounded = self.terms.op(floor, &[exponent.term()]);
        let base_is_negative = self.compare_with(Op::Lt, base, 0.0);
        let has_fraction = self.compare_floats(Op::Ne, rounded, exponent.term());
        let base_is_zero = self.compare_with(Op::Eq, base, 0.0);
        let exponent_is_negative = self.compare_with(Op::Lt, exponent, 0.0);

        let is_root_of_negative = self.terms.and(base_is_negative, has_fraction);
        let divides_by_zero = self.terms.and(base_is_zero, exponent_is_negative);
        self.undefined_where(is_root_of_negative);
        self.undefined_where(divides_by_zero);
        None
    }

    /// The sign that `copysign` finds. A real number does not say which zero its float is, so
    /// that is a new input, and the claim has to hold for both.
    pub(super) fn real_sign_bit(&mut self, word: Word) -> Term {
        if let Some(value) = word.known {
            return self.terms.truth(value.float().is_sign_negative());
        }
        let zero_sign = match self.zero_signs.get(&word.term()) {
            Some(&earlier) => earlier,
            None => self.new_input(Scalar::Bool, Source::ZeroSign),
        };
        self.zero_signs.insert(word.term(), zero_sign);

        let is_zero = self.compare_with(Op::Eq, word, 0.0);
        let is_below_zero = self.compare_with(Op::Lt, word, 0.0);
        self.terms.select(is_zero, zero_sign, is_below_zero)
    }

    /// Where each lane of `id`, which was just lowered, has no value among the real numbers.
    pub(super) fn undefined_lanes(&mut self, id: Id) -> LaneFlags {
        let arena = self.arena;
        let never = self.terms.truth(false);
        if !self.is_real {
            return smallvec![never; self.words[&id].len().max(1)];
        }

        // A real number can be compared with an infinity, though that has no value itself.
        let compares_reals =
            arena.op(id).is_comparison() && arena.scalar(arena.arg(id, 0)).is_float();
        let mut of_operands = Vec::new();
        for &arg in arena.args(id) {
            let mut flags = self.undefined[&arg].clone();
            if compares_reals && arena.op(arg) == Op::Const {
                flags.fill(never);
            }
            of_operands.push(flags);
        }

        let mut flags = self.inherited_faults(id, &of_operands);
        for error in std::mem::take(&mut self.domain_errors) {
            flags[error.lane] = self.terms.or(flags[error.lane], error.condition);
        }
        for (flag, word) in flags.iter_mut().zip(&self.words[&id]) {
            if word.is_not_finite() {
                *flag = self.terms.truth(true);
            }
        }
        flags
    }
}
