//! The inputs that the assumptions rule out, as [`crate::eval::Evaluation::keeps`] has them.
//!
//! A fault is a condition for each lane. It rises from an operand to its user only in the lanes where C would evaluate
//! that operand.

use super::float::is_not_finite;
use super::{LaneFlags, Lowering, Word};
use crate::eval::Hazard;
use crate::ir::derived::Machine;
use crate::ir::{Assumption, Id, Op, Scalar, Swizzle, Value};
use crate::prove::term::{Kind, Sign, Term};
use rustc_hash::FxHashMap;
use smallvec::smallvec;

impl Lowering<'_> {
    /// The lanes in which evaluating `root` as C would breaks a promise, or looks at a NaN's bits.
    pub(super) fn broken_promise(&mut self, root: Id) -> LaneFlags {
        let mut broken = FxHashMap::<Id, LaneFlags>::default();
        for id in self.arena.walk(root) {
            let of_operands: Vec<LaneFlags> = self
                .arena
                .args(id)
                .iter()
                .map(|arg| broken[arg].clone())
                .collect();
            let mut flags = self.inherited(id, &of_operands);
            for lane in 0..self.words[&id].len() {
                let mut faults = self.float_faults(id, lane);
                faults.extend(self.hazards(id, lane));
                faults.push(flags[lane]);
                flags[lane] = self.terms.any(faults);
            }
            broken.insert(id, flags);
        }
        broken[&root].clone()
    }

    /// The lanes of the node that was just lowered that have no value among the real numbers.
    pub(super) fn undefined(&mut self, id: Id, earlier: &FxHashMap<Id, LaneFlags>) -> LaneFlags {
        let arena = self.arena;
        let never = self.terms.truth(false);
        if !self.is_real {
            return smallvec![never; self.words[&id].len().max(1)];
        }
        // A real number can be compared with an infinity, though that is none itself.
        let compares_reals =
            arena.op(id).is_comparison() && arena.scalar(arena.arg(id, 0)).is_float();
        let of_operand = |arg: &Id| {
            let is_bound = compares_reals && arena.op(*arg) == Op::Const;
            if is_bound {
                smallvec![never; earlier[arg].len()]
            } else {
                earlier[arg].clone()
            }
        };
        let of_operands: Vec<LaneFlags> = arena.args(id).iter().map(of_operand).collect();
        let mut flags = self.inherited(id, &of_operands);
        for (lane, gap) in std::mem::take(&mut self.gaps) {
            flags[lane] = self.terms.or(flags[lane], gap);
        }
        for (flag, word) in flags.iter_mut().zip(&self.words[&id]) {
            if is_not_finite(word) {
                *flag = self.terms.truth(true);
            }
        }
        flags
    }

    /// For each lane of `id`, whether evaluating it meets one of its operands' `faults`.
    fn inherited(&mut self, id: Id, faults: &[LaneFlags]) -> LaneFlags {
        let node = self.arena[id];
        let lanes = usize::from(node.ty.lanes.max(1));
        match node.op {
            Op::Vec => faults.iter().flatten().copied().collect(),
            // A lane that the swizzle drops is computed all the same.
            Op::Swizzle => {
                let read: Vec<usize> = Swizzle(node.detail)
                    .lanes(node.ty.lanes)
                    .map(usize::from)
                    .collect();
                let dropped = (0..faults[0].len()).filter(|lane| !read.contains(lane));
                let in_dropped = self.terms.any(dropped.map(|lane| faults[0][lane]));
                read.iter()
                    .map(|&lane| self.terms.or(faults[0][lane], in_dropped))
                    .collect()
            }
            op if op.is_lanewise() => (0..lanes)
                .map(|lane| self.inherited_in_lane(id, faults, lane))
                .collect(),
            _ => smallvec![self.terms.any(faults.iter().flatten().copied()); lanes],
        }
    }

    fn inherited_in_lane(&mut self, id: Id, faults: &[LaneFlags], lane: usize) -> Term {
        let mut met = self.terms.truth(false);
        for (position, fault) in faults.iter().enumerate() {
            let guard = self.words[&self.arena.arg(id, 0)][lane].term();
            let is_evaluated = match self.arena.op(id).guard_of(position) {
                Some(true) => guard,
                Some(false) => self.terms.not(guard),
                None => self.terms.truth(true),
            };
            let is_met = self.terms.and(is_evaluated, fault[lane]);
            met = self.terms.or(met, is_met);
        }
        met
    }

    /// `test` of a lane that is a float, or of both parts of one that is complex.
    fn float_tests(&mut self, test: Kind, id: Id, lane: usize) -> Vec<Term> {
        let word = self.words[&id][lane];
        let floats = word.parts().filter(|_| word.scalar.part().is_float());
        floats.map(|part| self.terms.test(test, &[part])).collect()
    }

    fn float_faults(&mut self, id: Id, lane: usize) -> Vec<Term> {
        let mut faults = match self.arena.op(id) {
            Op::Bitcast => self.float_tests(Kind::IsNan, self.arena.arg(id, 0), lane),
            Op::Copysign => self.float_tests(Kind::IsNan, self.arena.arg(id, 1), lane),
            _ => Vec::new(),
        };
        for (assumption, test) in [
            (Assumption::NoNan, Kind::IsNan),
            (Assumption::NoInf, Kind::IsInf),
        ] {
            if self.assuming.has(assumption) {
                faults.extend(self.float_tests(test, id, lane));
            }
        }
        faults
    }

    fn hazards(&mut self, id: Id, lane: usize) -> Vec<Term> {
        let op = self.arena.op(id);
        let scalar = self.arena.scalar(id);
        let mut found = Vec::new();
        if !scalar.is_int() || !op.needs_only_operands() {
            return found;
        }
        let args = self.arena.args(id);
        let first = self.words[&args[0]][lane];
        let last = self.words[&args[args.len() - 1]][lane];
        if self.assuming.has(Assumption::NoUndefined) {
            found.extend(self.left_undefined_by_c(op, scalar, first, last));
        }
        if self.assuming.has(Assumption::NoOverflow) && Hazard::can_overflow(op, scalar) {
            found.push(self.overflows(op, scalar, first.term(), last.term()));
        }
        found
    }

    fn left_undefined_by_c(
        &mut self,
        op: Op,
        result: Scalar,
        first: Word,
        last: Word,
    ) -> Option<Term> {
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
