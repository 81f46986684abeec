//! The inputs that the assumptions rule out, as [`crate::eval::Evaluation::keeps`] has them.

use super::float::is_not_finite;
use super::{Lowering, Word};
use crate::eval::Hazard;
use crate::ir::derived::Machine;
use crate::ir::{Assumption, Id, Op, Scalar, Value};
use crate::prove::term::{Kind, Sign, Term};
use rustc_hash::FxHashMap;

impl Lowering<'_> {
    /// Whether evaluating `root` as C would breaks a promise, or looks at a NaN's bits.
    pub(super) fn broken_promise(&mut self, root: Id) -> Term {
        let mut broken = FxHashMap::default();
        for id in self.arena.walk(root) {
            let mut faults = self.float_faults(id);
            let hazards = self.hazards(id);
            faults.extend(hazards);
            for (position, arg) in self.arena.args(id).iter().enumerate() {
                faults.push(self.if_evaluated(id, position, broken[arg]));
            }
            broken.insert(id, self.terms.any(faults));
        }
        broken[&root]
    }

    /// Whether the node that was just lowered has no value among the real numbers.
    pub(super) fn undefined(&mut self, id: Id, earlier: &FxHashMap<Id, Term>) -> Term {
        let mut gaps = std::mem::take(&mut self.gaps);
        if self.is_real {
            gaps.push(self.terms.truth(self.words[&id].iter().any(is_not_finite)));
            let compares_reals =
                self.arena.op(id).is_comparison() && self.arena.scalar(self.arena.arg(id, 0)).is_float();
            for (position, arg) in self.arena.args(id).iter().enumerate() {
                if !(compares_reals && self.arena.op(*arg) == Op::Const) {
                    gaps.push(self.if_evaluated(id, position, earlier[arg]));
                }
            }
        }
        self.terms.any(gaps)
    }

    /// Whether `fault` holds and C would evaluate the operand at `position`, in any lane.
    fn if_evaluated(&mut self, id: Id, position: usize, fault: Term) -> Term {
        let Some(wanted) = self.arena.op(id).guard_of(position) else { return fault };
        let guards = &self.words[&self.arena.arg(id, 0)];
        let lanes: Vec<Term> =
            guards.iter().map(|guard| if wanted { guard.term() } else { self.terms.not(guard.term()) }).collect();
        let is_evaluated = self.terms.any(lanes);
        self.terms.and(is_evaluated, fault)
    }

    fn float_parts(&self, id: Id) -> Vec<Word> {
        let floats = self.words[&id].iter().filter(|word| word.scalar.part().is_float());
        floats.flat_map(|word| word.parts().map(|part| Word::new(word.scalar.part(), part))).collect()
    }

    fn float_faults(&mut self, id: Id) -> Vec<Term> {
        let (op, mut faults) = (self.arena.op(id), Vec::new());
        for (assumption, test) in [(Assumption::NoNan, Kind::IsNan), (Assumption::NoInf, Kind::IsInf)] {
            if self.assuming.has(assumption) {
                faults.extend(self.float_parts(id).iter().map(|part| self.terms.test(test, &[part.term()])));
            }
        }
        let shown = match op {
            // Smith's method gives NaN for a zero divisor, so a zero part shows its sign only in other zeros.
            Op::Div if self.arena.scalar(id).is_complex() => return faults,
            Op::Div | Op::Copysign => self.arena.arg(id, 1),
            Op::Rcp | Op::Rsqrt | Op::Pow | Op::Bitcast => self.arena.arg(id, 0),
            _ => return faults,
        };
        for part in self.float_parts(shown) {
            if self.assuming.has(Assumption::NoSignedZero) {
                faults.push(self.compare_with(Op::Eq, part, 0.0));
            }
            if matches!(op, Op::Bitcast | Op::Copysign) {
                faults.push(self.terms.test(Kind::IsNan, &[part.term()]));
            }
        }
        faults
    }

    fn hazards(&mut self, id: Id) -> Vec<Term> {
        let (op, ty, args) = (self.arena.op(id), self.arena.ty(id), self.arena.args(id));
        let (Some(first), Some(last), true) = (args.first(), args.last(), ty.scalar.is_int() && op.is_lanewise())
        else {
            return Vec::new();
        };
        let mut found = Vec::new();
        for (first, last) in self.words[first].clone().into_iter().zip(self.words[last].clone()) {
            if self.assuming.has(Assumption::NoUndefined) {
                found.extend(self.left_undefined_by_c(op, ty.scalar, first, last));
            }
            if self.assuming.has(Assumption::NoOverflow) && Hazard::can_overflow(op, ty.scalar) {
                found.push(self.overflows(op, ty.scalar, first.term(), last.term()));
            }
        }
        found
    }

    fn left_undefined_by_c(&mut self, op: Op, result: Scalar, first: Word, last: Word) -> Option<Term> {
        let mut compare = |op: Op, bound: u32| {
            let bound = self.constant(Value::from_int(Scalar::WeakInt, bound.into()));
            self.compare_integers(op, last, bound)
        };
        match op {
            Op::Div | Op::Rem | Op::FloorDiv | Op::Mod => Some(compare(Op::Eq, 0)),
            Op::Shl | Op::Shr if !result.is_weak() => {
                let outside = [compare(Op::Lt, 0), compare(Op::Ge, result.bits())];
                Some(self.terms.any(outside))
            }
            Op::Cast if first.scalar.is_float() => {
                let whole = self.apply(Op::Trunc, first.scalar, &[first]);
                let outside = [
                    self.compare_with(Op::Lt, whole, result.least() as f64),
                    self.compare_with(Op::Ge, whole, (result.greatest() + 1) as f64),
                    self.terms.test(Kind::IsNan, &[first.term()]),
                    self.terms.test(Kind::IsInf, &[first.term()]),
                ];
                Some(self.terms.any(outside))
            }
            _ => None,
        }
    }

    fn overflows(&mut self, op: Op, scalar: Scalar, a: Term, b: Term) -> Term {
        let is_least = self.terms.with_constant(Kind::Eq, a, scalar.least() as u64);
        match op {
            Op::Add => self.wraps(Kind::Add, Sign::Signed, a, b),
            Op::Sub => self.wraps(Kind::Sub, Sign::Signed, a, b),
            Op::Mul => {
                let fits = self.terms.test(Kind::ProductFits, &[a, b]);
                self.terms.not(fits)
            }
            Op::Div => {
                let negates = self.terms.with_constant(Kind::Eq, b, u64::MAX);
                self.terms.and(is_least, negates)
            }
            _ => is_least,
        }
    }
}
