//! The inputs that the assumptions rule out, as [`crate::eval::Evaluation::keeps`] has them.
//!
//! An assumption such as `no-undefined` is a promise about what the left side evaluates. A fault is
//! a condition, for one lane of one node, under which that promise is broken. It passes from an
//! operand to its user only where C would evaluate the operand. So the fault of `a / b` is
//! `b == 0`, and that of `c ? a / b : 0` is `c && b == 0`.

use super::integer::MINUS_ONE;
use super::{LaneFlags, Lowering, Word};
use crate::eval::Hazard;
use crate::ir::derived::Machine;
use crate::ir::{Assumption, Id, Op, Scalar, Swizzle, Value};
use crate::prove::term::{Kind, Sign, Term};
use rustc_hash::FxHashMap;
use smallvec::smallvec;

impl Lowering<'_> {
    /// For each lane, whether evaluating `root` breaks a promise, or looks at a NaN's bits.
    pub(super) fn broken_promises(&mut self, root: Id) -> LaneFlags {
        let mut broken = FxHashMap::<Id, LaneFlags>::default();
        for id in self.arena.walk(root) {
            let args = self.arena.args(id);
            let of_operands: Vec<LaneFlags> = args.iter().map(|arg| broken[arg].clone()).collect();

            let mut flags = self.inherited_faults(id, &of_operands);
            for lane in 0..self.words[&id].len() {
                let mut faults = self.float_faults(id, lane);
                faults.extend(self.integer_faults(id, lane));
                faults.push(flags[lane]);
                flags[lane] = self.terms.any(faults);
            }
            broken.insert(id, flags);
        }
        broken[&root].clone()
    }

    /// For each lane of `id`, whether evaluating it meets one of its operands' `faults`.
    pub(super) fn inherited_faults(&mut self, id: Id, faults: &[LaneFlags]) -> LaneFlags {
        let node = self.arena[id];
        let lanes = usize::from(node.ty.lanes.max(1));
        let every_fault = faults.iter().flatten().copied();
        match node.op {
            Op::Vec => every_fault.collect(),
            Op::Swizzle => self.faults_through_swizzle(id, &faults[0]),
            op if op.is_lanewise() => {
                let mut flags = LaneFlags::new();
                for lane in 0..lanes {
                    flags.push(self.inherited_in_lane(id, faults, lane));
                }
                flags
            }
            _ => smallvec![self.terms.any(every_fault); lanes],
        }
    }

    /// A lane that the swizzle drops is computed all the same, so its fault goes to every lane.
    fn faults_through_swizzle(&mut self, id: Id, faults: &LaneFlags) -> LaneFlags {
        let node = self.arena[id];
        let sources = Swizzle(node.detail).lanes(node.ty.lanes);
        let sources: Vec<usize> = sources.map(usize::from).collect();
        let dropped = (0..faults.len()).filter(|lane| !sources.contains(lane));
        let in_dropped = self.terms.any(dropped.map(|lane| faults[lane]));

        let mut flags = LaneFlags::new();
        for source in sources {
            flags.push(self.terms.or(faults[source], in_dropped));
        }
        flags
    }

    fn inherited_in_lane(&mut self, id: Id, faults: &[LaneFlags], lane: usize) -> Term {
        let mut meets_any = self.terms.truth(false);
        for (position, fault) in faults.iter().enumerate() {
            let guard = self.operand(id, 0, lane).term();
            let is_evaluated = match self.arena.op(id).guard_of(position) {
                Some(true) => guard,
                Some(false) => self.terms.not(guard),
                None => self.terms.truth(true),
            };
            let meets_this = self.terms.and(is_evaluated, fault[lane]);
            meets_any = self.terms.or(meets_any, meets_this);
        }
        meets_any
    }

    fn operand(&self, id: Id, position: usize, lane: usize) -> Word {
        self.words[&self.arena.arg(id, position)][lane]
    }

    fn float_faults(&mut self, id: Id, lane: usize) -> Vec<Term> {
        // A NaN's sign and payload are not specified, so no claim has to preserve a look at them.
        let mut faults = match self.arena.op(id) {
            Op::Bitcast => self.test_floats(Kind::IsNan, self.operand(id, 0, lane)),
            Op::Copysign => self.test_floats(Kind::IsNan, self.operand(id, 1, lane)),
            _ => Vec::new(),
        };

        let result = self.words[&id][lane];
        if self.assuming.has(Assumption::NoNan) {
            faults.extend(self.test_floats(Kind::IsNan, result));
        }
        if self.assuming.has(Assumption::NoInf) {
            faults.extend(self.test_floats(Kind::IsInf, result));
        }
        faults
    }

    /// `test` of each float in `word`: none in an integer, and two in a complex number.
    fn test_floats(&mut self, test: Kind, word: Word) -> Vec<Term> {
        let mut tests = Vec::new();
        if word.scalar.part().is_float() {
            for part in word.parts() {
                tests.push(self.terms.test(test, &[part]));
            }
        }
        tests
    }

    fn integer_faults(&mut self, id: Id, lane: usize) -> Vec<Term> {
        let op = self.arena.op(id);
        let scalar = self.arena.scalar(id);
        if !scalar.is_int() || !op.needs_only_operands() {
            return Vec::new();
        }
        let first = self.operand(id, 0, lane);
        let last = self.operand(id, self.arena.args(id).len() - 1, lane);

        let mut faults = Vec::new();
        if self.assuming.has(Assumption::NoUndefined) {
            faults.extend(self.is_undefined_in_c(op, scalar, last));
        }
        if self.assuming.has(Assumption::NoOverflow) && Hazard::can_overflow(op, scalar) {
            faults.push(self.overflows(op, scalar, first.term(), last.term()));
        }
        faults
    }

    /// Where C gives `op` no result, which always depends on its `last` operand alone.
    fn is_undefined_in_c(&mut self, op: Op, result: Scalar, last: Word) -> Option<Term> {
        match op {
            Op::Div | Op::Rem | Op::FloorDiv | Op::Mod => Some(self.compare_to(Op::Eq, last, 0)),
            Op::Shl | Op::Shr if !result.is_weak() => {
                let is_negative = self.compare_to(Op::Lt, last, 0);
                let is_oversized = self.compare_to(Op::Ge, last, result.bits());
                Some(self.terms.any([is_negative, is_oversized]))
            }
            Op::Cast if last.scalar.is_float() => Some(self.is_out_of_range(last, result)),
            _ => None,
        }
    }

    fn compare_to(&mut self, comparison: Op, integer: Word, bound: u32) -> Term {
        let bound = self.constant(Value::from_int(Scalar::WeakInt, bound.into()));
        self.compare_integers(comparison, integer, bound)
    }

    /// Whether the whole part of `float` is no value of the integer type `result`.
    fn is_out_of_range(&mut self, float: Word, result: Scalar) -> Term {
        let whole = self.apply(Op::Trunc, float.scalar, &[float]);
        let cases = [
            self.compare_with(Op::Lt, whole, result.least() as f64),
            self.compare_with(Op::Ge, whole, (result.greatest() + 1) as f64),
            self.terms.test(Kind::IsNan, &[float.term()]),
            self.terms.test(Kind::IsInf, &[float.term()]),
        ];
        self.terms.any(cases)
    }

    /// Whether the true result of a signed operation is outside its type.
    fn overflows(&mut self, op: Op, scalar: Scalar, a: Term, b: Term) -> Term {
        let a_is_least = self.terms.with_constant(Kind::Eq, a, scalar.least() as u64);
        match op {
            Op::Add => self.wraps(Kind::Add, Sign::Signed, a, b),
            Op::Sub => self.wraps(Kind::Sub, Sign::Signed, a, b),
            Op::Mul => {
                let fits = self.terms.test(Kind::ProductFits, &[a, b]);
                self.terms.not(fits)
            }
            Op::Div => {
                let b_is_minus_one = self.terms.with_constant(Kind::Eq, b, MINUS_ONE);
                self.terms.and(a_is_least, b_is_minus_one)
            }
            Op::Neg | Op::Abs => a_is_least,
            _ => self.refuse(
                &format!("the overflow of `{}`", op.spelling()),
                Scalar::Bool,
            ),
        }
    }
}
